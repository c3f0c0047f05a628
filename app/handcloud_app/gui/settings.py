"""What the window runs under. Plain values, so that its worker processes can take them."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Unpack

from handcloud.pipeline import Pipeline
from handcloud.sources import Source, open_source
from handcloud.sources.registry import SourceOptions
from handcloud.sources.rig import open_rig
from handcloud_app.options import TrackingOptions
from handcloud_calibration import load_rig


@dataclass(frozen=True)
class SourceSettings:
    name: str = ""
    """A `SOURCE`, or "" for the first camera found."""
    mirrored: bool = False
    options: SourceOptions = field(default_factory=SourceOptions)
    others: tuple[str, ...] = ()
    """The `SOURCE` of each further camera of a rig."""
    rig: Path | None = None

    @property
    def title(self) -> str:
        """The names of all its cameras."""
        return " + ".join((self.name, *self.others))

    def with_options(self, **changes: Unpack[SourceOptions]) -> "SourceSettings":
        return replace(self, options=self.options | changes)

    def each_camera(self) -> list["SourceSettings"]:
        return [replace(self, name=name, others=(), rig=None) for name in (self.name, *self.others)]

    def open(self) -> Source:
        if self.rig:
            names = self.name, *self.others
            return open_rig(names, load_rig(self.rig), mirrored=self.mirrored, **self.options)
        return open_source(self.name, mirrored=self.mirrored, **self.options)


@dataclass(frozen=True)
class Settings:
    source: SourceSettings = field(default_factory=SourceSettings)
    tracking: TrackingOptions = field(default_factory=TrackingOptions)
    refine: bool = True
    """Whether the tracker fits the depth. The window's switch sets it."""
    frames: int | None = None
    """The window closes after so many."""
    send: tuple[str, ...] = ()
    """The URL of each stream."""
    present: bool = False
    """Whether the window starts in presentation mode."""

    def apply_to(self, pipeline: Pipeline) -> None:
        """Sets what may change between frames: the selection, smoothing and refiner."""
        tracker = pipeline.tracker
        tracker.selection = self.tracking.selection(pipeline.setup.world)
        tracker.smoothing, tracker.refine = self.tracking.smoothing, self.refine
