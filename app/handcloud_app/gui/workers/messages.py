"""What the workers tell the window."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from handcloud import Event, Frame, Hand, HandcloudError
from handcloud.core.rig import Rig
from handcloud.errors import error_text
from handcloud.pipeline import Setup
from handcloud.tracking.selection import Selection
from handcloud_app.gui.workers.link import Link, Perishable


@dataclass(frozen=True)
class Found:
    cameras: list[str]
    """The `SOURCE` of each camera that is plugged in."""
    backends: dict[str, str | None]
    """Each back end, with the reason if it cannot run."""


@dataclass(frozen=True)
class Opened:
    name: str
    length: int | None
    """Frames, or None for a camera."""
    has_color: bool
    """Whether a file holds colour pictures."""
    cameras: int


@dataclass(frozen=True)
class Sending:
    urls: list[str]


class Closed:
    """The source has failed for good."""


@dataclass(frozen=True)
class Refused:
    """The source could not be opened."""

    name: str
    reason: str


class ReachedEnd:
    """Playback has stopped at the last frame."""


class ReachedLimit:
    """As many frames as `--frames` asks for are tracked."""


@dataclass(frozen=True)
class Snapshot(Perishable):
    index: int
    raw: Frame
    """As the source gave it."""
    hands: list[Hand]
    """In the optical frame."""
    setup: Setup
    selection: Selection
    rig: Rig | None
    held: list[Event]
    """The start of each event that is under way."""

    @property
    def frame(self) -> Frame:
        """As it was tracked."""
        return self.setup.correct(self.raw)


@dataclass(frozen=True)
class Happened:
    """A frame's events. Unlike its snapshot, they are never skipped."""

    time: float
    """Seconds on the source's clock."""
    events: list[Event]


@dataclass(frozen=True)
class Measure:
    """Of one tracked frame. Times are in seconds."""

    index: int
    hands: dict[str, int]
    """The ID of a hand of each side that it has."""
    finished: float
    """By `time.perf_counter`: on Windows, `time.monotonic` can take steps of 16 ms."""
    latency: float
    """From the frame's arrival to its hands."""
    stages: dict[str, float]


@dataclass(frozen=True)
class Recording:
    path: Path
    frames: int
    dropped: int
    seconds: float
    size: int
    """Bytes."""


@dataclass(frozen=True)
class Recorded:
    """Recording has stopped. `recording` is None if that was a failure."""

    recording: Recording | None


@dataclass(frozen=True)
class Status:
    measures: list[Measure]
    """Of every frame since the last status."""
    skipped: int
    problem: str | None
    """Why a camera is sending nothing."""
    recording: Recording | None


@dataclass(frozen=True)
class Progress(Perishable):
    done: int
    total: int


@dataclass(frozen=True)
class Caution:
    text: str


@dataclass(frozen=True)
class Failure:
    text: str

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        if isinstance(error, HandcloudError | OSError):
            return cls(error_text(error))
        places = traceback.extract_tb(error.__traceback__)[-1:]
        where = "".join(f" in {Path(each.filename).name}, line {each.lineno}" for each in places)
        return cls(f"A fault{where}: {error!r}")


@contextmanager
def reporting(link: Link, *then: object) -> Iterator[None]:
    """Sends any error to the window instead of raising it, followed by the messages `then`."""
    try:
        yield
    except Exception as error:
        for message in (Failure.of(error), *then):
            link.send(message)
