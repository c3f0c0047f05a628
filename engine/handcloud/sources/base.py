"""What every source of frames offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Self

from handcloud.core.clock import Clock
from handcloud.core.frame import Frame
from handcloud.core.rig import Rig
from handcloud.errors import naming, warn


class Source(ABC):
    """Frames from a camera or a file. Use it in a `with` block and iterate over it."""

    live = False
    """Whether frames come at a camera's pace, so that a slow caller misses some."""
    length: int | None = None
    """The number of frames, where it is known."""
    has_color = False
    """Whether a file holds colour pictures, also if it was opened without `color`."""
    reads_color = False
    """Whether it was opened with `color`. A frame with no picture near it in time has none."""
    cameras = 1
    """How many it holds. With several, its frames are `RigFrame`s."""
    rig: Rig | None = None
    """Their poses, if they are known."""
    skipped = 0
    """How many frames a live camera gave that a newer one replaced before they were asked for."""

    def __init__(self, name: str, mirrored: bool) -> None:
        self.name = name
        """What it was opened as, for messages."""
        self._mirrored = mirrored
        self.listeners: list[Callable[[Frame], None]] = []
        """Called with every frame, skipped ones too. A live source calls from its own thread."""

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    @abstractmethod
    def close(self) -> None:
        """Releases the camera or file."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _unmirror(self, frame: Frame) -> Frame:
        return frame.mirrored() if self._mirrored else frame

    def _timed(self, frame: Frame, clock: Clock) -> Frame:
        """The next frame of a run, with the time that `clock` gives it."""
        repaired = clock.repairs
        with naming(self.name):
            seconds = clock.tick(frame.time)
        if clock.repairs and not (repaired or self.live):
            warn(
                f"{self.name} has time stamps that are blank, repeat or run back; "
                "those frames are spaced evenly. --fps sets the rate of all frames"
            )
        return frame if seconds == frame.time else replace(frame, time=seconds)

    def _announce(self, frame: Frame) -> None:
        for listener in tuple(self.listeners):
            listener(frame)
