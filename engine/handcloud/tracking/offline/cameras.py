"""What a rig adds to a whole take: the cameras' lags, and those that were moved."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from handcloud.core.frame import Frame
from handcloud.core.rig import RigFrame
from handcloud.tracking.rig.tracker import RigTracker
from handcloud.tracking.tracker import Tracker

Numbered = Iterable[tuple[int, Frame]]


class MovedCameras:
    """A survey notices a bump late. The one from the other end knows of it by then."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._moved: dict[int, set[int]] = {}

    def noted(self, frames: Numbered) -> Iterator[tuple[int, Frame]]:
        """The same frames, for the tracker to survey."""
        for number, frame in frames:
            yield number, frame
            if isinstance(self._tracker, RigTracker) and (moved := self._tracker.moved_cameras):
                self._moved.setdefault(number, set()).update(moved)

    def left_out(self, frames: Numbered) -> Iterator[tuple[int, Frame]]:
        """Without the depth of the cameras that a survey doubted, unless no other has any."""
        for number, frame in frames:
            if isinstance(frame, RigFrame) and (moved := self._moved.get(number)):
                views = [
                    replace(each, depth=np.zeros_like(each.depth)) if camera in moved else each
                    for camera, each in enumerate(frame.views)
                ]
                if any(each.depth.any() for each in views):
                    frame = replace(frame, depth=views[0].depth, others=views[1:])
            yield number, frame


def played_backwards(frame: Frame, time: float, tracker: Tracker) -> Frame:
    """At that `time`. Colour and other cameras that came after the depth now come before it."""
    frame = replace(frame, time=time, color_offset=-frame.color_offset)
    if isinstance(frame, RigFrame) and isinstance(tracker, RigTracker):
        pairs = zip(frame.lags, tracker.rig.clock_offsets[1:], strict=True)
        return replace(frame, lags=[2 * offset - lag for lag, offset in pairs])
    return frame
