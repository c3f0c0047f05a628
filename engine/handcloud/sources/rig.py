"""Several cameras or files as one source of `RigFrame`s."""

import math
import os
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from itertools import tee
from typing import Unpack
from weakref import WeakKeyDictionary

import numpy as np

from handcloud.core.frame import Frame
from handcloud.core.rig import MAX_CAMERAS, Rig, RigFrame, views_of
from handcloud.errors import InputError, warn
from handcloud.sources.base import Source
from handcloud.sources.clip import Clip
from handcloud.sources.instants import Grouper, instants, view_of
from handcloud.sources.live import POLL_SECONDS, Device, LiveSource
from handcloud.sources.registry import SourceOptions, open_source
from handcloud.sources.replay import Replay

_PATIENCE_SECONDS = 0.15
"""For which the others wait for a camera that has fallen silent."""
_MOST_LIVE_OFFSET_SECONDS = 0.5
"""Live cameras share the computer's clock, so they differ only by their delays."""


def open_rig(
    specs: Sequence[str | os.PathLike[str]],
    rig: Rig | None = None,
    *,
    mirrored: bool = False,
    **options: Unpack[SourceOptions],
) -> Source:
    """Opens one source for each camera, in the rig's order, or one that holds them all.

    The options are `open_source`'s, and apply to each. The source's `rig` is the given one, or
    else that of a recording or of the simulator.

    Raises:
        InputError: the sources do not suit each other or the rig.
    """
    if isinstance(specs, str | os.PathLike):
        specs = [specs]
    names = [os.fspath(each) for each in specs]
    if not 1 <= len(names) <= MAX_CAMERAS:
        raise InputError(f"a rig has from 2 to {MAX_CAMERAS} cameras, not {len(names)}")
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{twice} is given twice; cameras of one kind need :SERIAL")
    with ExitStack() as stack:
        sources = [
            stack.enter_context(open_source(each, mirrored=mirrored, **options)) for each in specs
        ]
        _check(sources, rig)
        live = [each for each in sources if isinstance(each, LiveSource)]
        source = _LiveRig(live, rig) if live else FileRig(sources, rig or sources[0].rig)
        stack.pop_all()
    source.cameras = sum(each.cameras for each in sources)
    source.has_color = all(each.has_color for each in sources)
    source.reads_color = sources[0].reads_color
    return source


def _check(sources: Sequence[Source], rig: Rig | None) -> None:
    count = sum(each.cameras for each in sources)
    for each in sources:
        if each.cameras > 1 and len(sources) > 1:
            raise InputError(f"{each.name} holds {each.cameras} cameras, so give it alone")
        if each.live != sources[0].live:
            raise InputError("a rig is either all cameras or all files")
        if each.length == 0:
            raise InputError(f"{each.name} has no frames")
    if rig and len(rig) != count:
        raise InputError(f"the rig has {len(rig)} cameras, but the sources hold {count}")
    if rig and sources[0].live and max(map(abs, rig.clock_offsets)) > _MOST_LIVE_OFFSET_SECONDS:
        raise InputError(
            "the rig's clock offsets are those of files, not of live cameras; "
            "calibrate it with the cameras, or set each clock_offset_s to 0"
        )
    if count == 1:
        raise InputError(f"{sources[0].name} is one camera; a rig needs a source for each")


def _name(sources: Sequence[Source]) -> str:
    return " + ".join(each.name for each in sources)


class FileRig(Source):
    """Files whose frames are grouped into moments by their times."""

    def __init__(self, sources: Sequence[Source], rig: Rig | None) -> None:
        super().__init__(_name(sources), mirrored=False)
        self._sources, self.rig = sources, rig
        self.length = max(each.length or 0 for each in sources)
        self._blanks: list[Frame] = []

    def __iter__(self) -> Iterator[Frame]:
        streams: Sequence[Iterable[Frame]] = self._sources
        if len(streams) == 1:  # it is grouped again, as the rig's clock offsets may be new
            streams = [view_of(each, n) for n, each in enumerate(tee(streams[0], self.cameras))]
        for frame, _ in instants(streams, self.rig):
            self._announce(frame)
            yield frame

    def moments(self) -> Iterator[tuple[RigFrame, np.ndarray]]:
        """Each frame, with the (cameras, 2) place from which `read` makes it again.

        A row has the index in the camera's file, or -1 if it gave nothing, and the frame's time.
        """
        indices: WeakKeyDictionary[Frame, int] = WeakKeyDictionary()

        def stream(camera: int) -> Iterator[Frame]:
            replay = Replay(self._file_of(camera))
            for frame in view_of(replay, camera) if replay.cameras > 1 else replay:
                indices[frame] = replay.index
                yield frame

        for frame, taken in instants([stream(n) for n in range(self.cameras)], self.rig):
            places = [indices.pop(each) if each else -1 for each in taken]
            self._blanks = self._blanks or [
                Frame(np.zeros_like(each.depth), each.camera) for each in frame.views
            ]
            yield frame, np.column_stack([places, frame.times])

    def read(self, place: np.ndarray) -> RigFrame:
        """A frame that `moments` has given."""
        read, frames = cache(Clip.read), []
        for camera, (index, seconds) in enumerate(place.tolist()):
            frame = self._blanks[camera]
            if index >= 0:
                views = views_of(read(self._file_of(camera), int(index)))
                frame = views[camera if len(views) > 1 else 0]
            frames.append(replace(frame, time=seconds))
        return RigFrame.of(frames, self.rig)

    def close(self) -> None:
        for source in self._sources:
            source.close()

    def _file_of(self, camera: int) -> Source:
        return self._sources[camera if len(self._sources) > 1 else 0]


class _LiveRig(LiveSource):
    def __init__(self, sources: Sequence[LiveSource], rig: Rig | None) -> None:
        self._sources, self.rig = sources, rig
        device = _Cameras(sources, rig)
        super().__init__(lambda _: device, "", _name(sources))

    @property
    def problem(self) -> str | None:
        return next((each.problem for each in self._sources if each.problem), None)

    def close(self) -> None:
        super().close()
        for source in self._sources:
            source.close()


class _Cameras(Device):
    """Live sources as one device. Their times are put on the computer's clock."""

    def __init__(self, sources: Sequence[LiveSource], rig: Rig | None) -> None:
        self._sources, self._grouper = sources, Grouper(len(sources), rig)
        self._changed, self._start = threading.Condition(), time.monotonic()
        self._shifts = [math.inf] * len(sources)
        self._heard = [self._start] * len(sources)
        self._warned: set[int] = set()
        for camera, source in enumerate(sources):
            source.listeners.append(partial(self._add, camera))
            iter(source)  # starts the hand-over

    @staticmethod
    def find() -> list[str]:
        return []

    def read(self) -> Frame | None:
        for camera, source in enumerate(self._sources):
            source.check()
            if (problem := source.problem) and camera not in self._warned:
                self._warned.add(camera)
                warn(problem)
        with self._changed:
            if self._changed.wait_for(self._is_ready, POLL_SECONDS):
                return self._grouper.take()[0]
        return None

    def close(self) -> None:
        """The sources are their owner's to close."""

    def _is_ready(self) -> bool:
        queues, since = self._grouper.queues, time.monotonic() - _PATIENCE_SECONDS
        waits = any(not q and heard > since for q, heard in zip(queues, self._heard, strict=True))
        return self._grouper.knows_all and any(queues) and not waits

    def _add(self, camera: int, frame: Frame) -> None:
        now = time.monotonic()
        # The frame that arrived soonest tells best when the camera's clock started.
        self._shifts[camera] = min(self._shifts[camera], now - self._start - frame.time)
        frame = replace(frame, time=frame.time + self._shifts[camera])
        with self._changed:
            if not self._grouper.knows_all:
                self._grouper.queues[camera].clear()
            self._grouper.add(camera, frame)
            self._heard[camera] = now
            self._warned.discard(camera)
            self._changed.notify_all()
