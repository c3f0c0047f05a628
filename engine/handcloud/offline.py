"""Tracks a recording with the help of its later frames."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from handcloud.core.frame import Frame
from handcloud.errors import InputError
from handcloud.pipeline import Pipeline
from handcloud.sources import Replay, Source
from handcloud.sources.clip import Clip
from handcloud.sources.rig import FileRig
from handcloud.tracking.offline.whole_take import PASSES
from handcloud.tracking.result import Result
from handcloud.tracking.rig.tracker import RigTracker
from handcloud.tracking.tracker import Tracker

Step = TypeVar("Step")

_BLOCK_FRAMES = 16
"""Frames are decoded in blocks, each from its first frame on, as files are quickest read so."""


def track_offline(
    take: Source | Sequence[Frame],
    tracker: Tracker | Pipeline | None = None,
    *,
    progress: Callable[[int, int], object] | None = None,
) -> Iterator[Result]:
    """A result for each frame of a recording, with what the whole of it tells of each hand.

    All the work is done on asking for the first result, so the source must be open until then.

    Args:
        take: A file or folder from `open_source`, those of `open_rig`, or a list of frames.
        tracker: It is reset, and its options apply. A `Pipeline` brings calibrations too.
        progress: Called with the steps that are done, and their total.
    """
    if tracker is None:
        tracker = RigTracker(take.rig) if isinstance(take, Source) and take.rig else Tracker()
    pipeline = tracker if isinstance(tracker, Pipeline) else Pipeline(tracker)
    return (result for _, result in run_offline(take, pipeline, progress=progress))


def run_offline(
    take: Source | Sequence[Frame],
    pipeline: Pipeline,
    *,
    limit: int | None = None,
    with_frames: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> Iterator[tuple[Frame | None, Result]]:
    """As `Pipeline.run`, for the first `limit` frames. It costs a pass to give them back."""
    frames = _Take(take, limit, pipeline.setup.correct, progress or (lambda done, total: None))

    def tracked() -> Iterator[tuple[Frame | None, Result]]:
        again = frames.again() if with_frames else None
        for result in frames.counted(pipeline.run_offline(frames)):
            yield next(again) if again else None, result

    return tracked()


class _Take:
    """Corrected frames that can be read many times and backwards, with few of them in memory."""

    def __init__(
        self,
        frames: Source | Sequence[Frame],
        limit: int | None,
        correct: Callable[[Frame], Frame],
        progress: Callable[[int, int], object],
    ) -> None:
        if isinstance(frames, Source) and frames.live:
            raise InputError(f"{frames.name} is live; record it first, and track that offline")
        if not isinstance(frames, Clip | FileRig | Sequence) or isinstance(frames, str):
            raise InputError(
                "offline tracking takes what open_source gives for a file, or a list of frames, "
                f"not {type(frames).__name__}"
            )
        self._frames, self._limit, self._correct, self._progress = frames, limit, correct, progress
        length = (frames.length or 0) if isinstance(frames, Source) else len(frames)
        self._done, self._total = 0, (PASSES + 1) * min(length, limit or length)
        self._intact: list[tuple[Any, float]] = []
        """The place and the repaired time of each frame that the first pass could read."""

    def __iter__(self) -> Iterator[Frame]:
        return self.counted(self.again() if self._intact else self._first_pass())

    def __reversed__(self) -> Iterator[Frame]:
        return self.counted(self.again(-1))

    def again(self, step: int = 1) -> Iterator[Frame]:
        """The frames of the first pass, decoded a block ahead. A `step` of -1 reverses them."""
        with ThreadPoolExecutor(1, "handcloud-decode") as decoder:
            ready = None
            for start in range(0, len(self._intact), _BLOCK_FRAMES)[::step]:
                frames: list[Frame] = ready.result() if ready else []
                ready = decoder.submit(self._block, start)
                yield from frames[::step]
            yield from ready.result()[::step] if ready else ()

    def counted(self, steps: Iterable[Step]) -> Iterator[Step]:
        for step in steps:
            self._done += 1
            self._progress(self._done, self._total)
            yield step

    def _first_pass(self) -> Iterator[Frame]:
        for frame, place in islice(self._with_places(), self._limit):
            if not isinstance(frame, Frame):
                raise InputError(f"a take must hold frames, not {type(frame).__name__}")
            self._intact.append((place, frame.time))
            yield self._correct(frame)

    def _with_places(self) -> Iterator[tuple[Frame, Any]]:
        if isinstance(self._frames, FileRig):
            return self._frames.moments()
        if isinstance(self._frames, Clip):
            replay = Replay(self._frames)
            return ((frame, replay.index) for frame in replay)
        return ((frame, index) for index, frame in enumerate(self._frames))

    def _block(self, start: int) -> list[Frame]:
        frames, block = self._frames, self._intact[start : start + _BLOCK_FRAMES]
        read = frames.__getitem__ if isinstance(frames, Sequence) else frames.read
        return [self._correct(replace(read(place), time=time)) for place, time in block]
