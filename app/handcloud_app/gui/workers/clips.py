"""Opens a source so that the window can seek in it, and show its colour."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, lru_cache
from typing import cast

import numpy as np

from handcloud import Frame
from handcloud.core.clock import DEFAULT_FPS
from handcloud.core.rig import Rig, RigFrame
from handcloud.errors import InputError, warn
from handcloud.sources import Clip, Source
from handcloud.sources.clip import Reader
from handcloud.sources.instants import view_of
from handcloud.sources.registry import is_simulated
from handcloud_app.gui.settings import SourceSettings

Opener = Callable[[SourceSettings], Source]

_SAME_MOMENT_SECONDS = 0.6 / DEFAULT_FPS
_ABSENT_SECONDS = 0.15
"""A camera with no frame this near to the first camera's has dropped out."""


def open_for_window(settings: SourceSettings, opener: Opener) -> Source:
    """A camera, or a `Clip`. A file's colour is read unless the settings say otherwise."""
    source = opener(settings)
    if source.has_color and not source.live and settings.options.get("color") is None:
        source.close()
        try:
            return open_for_window(settings.with_options(color=True), opener)
        except InputError as error:
            warn(f"the colour is not shown: {error}")
            return open_for_window(settings.with_options(color=False), opener)
    if source.live:
        return source
    if not isinstance(source, Clip):
        source.close()
        with ExitStack() as stack:
            clips = [stack.enter_context(opener(each)) for each in settings.each_camera()]
            source = Clip(RigReader(cast(list[Clip], clips), source.rig), source.name)
            stack.pop_all()
    return Clip(_Remembered(source), source.name) if is_simulated(source.name) else source


class RigReader(Reader):
    """Each frame of the first camera, with those of the others that are nearest in time."""

    def __init__(self, clips: Sequence[Clip], rig: Rig | None) -> None:
        self._clips, self._tracks = clips, []
        for clip in clips:
            read = lru_cache(maxsize=2)(clip.read)
            self._tracks += [_Track(read, clip.length, camera) for camera in range(clip.cameras)]
        self.length, self.cameras, self.rig = clips[0].length, len(self._tracks), rig
        self.has_color = all(each.has_color for each in clips)

    def read(self, index: int) -> Frame:
        first = self._tracks[0].read(index)
        offsets = self.rig.clock_offsets if self.rig else [0.0] * self.cameras
        pairs = zip(self._tracks[1:], offsets[1:], strict=True)
        others = [track.nearest(first.time + offset, index) for track, offset in pairs]
        return RigFrame.of([first, *others], self.rig)

    def close(self) -> None:
        for clip in self._clips:
            clip.close()


class _Track:
    """One camera of a clip."""

    def __init__(self, read: Callable[[int], Frame], length: int, camera: int) -> None:
        self._read, self._last, self._camera, self._lead = read, length - 1, camera, 0

    def read(self, index: int) -> Frame:
        frame = self._read(index)
        return next(view_of([frame], self._camera)) if isinstance(frame, RigFrame) else frame

    def nearest(self, time: float, index: int) -> Frame:
        """It first tries as many frames from `index` as last time, which spares a search."""
        place = min(max(index + self._lead, 0), self._last)
        if abs(self.read(place).time - time) > _SAME_MOMENT_SECONDS:
            after = bisect_left(range(self._last), time, key=lambda n: self.read(n).time)
            place = min(max(after - 1, 0), after, key=lambda n: abs(self.read(n).time - time))
        self._lead, frame = place - index, self.read(place)
        if abs(frame.time - time) > _ABSENT_SECONDS:
            return replace(frame, depth=np.zeros_like(frame.depth), time=time)
        return frame


class _Remembered(Reader):
    """Keeps a simulated scene's frames, as rendering one takes longer than tracking it."""

    def __init__(self, clip: Clip) -> None:
        self.length, self.cameras, self.rig = clip.length, clip.cameras, clip.rig
        self._read = cache(clip.read)

    def read(self, index: int) -> Frame:
        return self._read(index)
