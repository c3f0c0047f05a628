"""Gathers, frame by frame, what a report needs of each hand."""

import math
from array import array
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from handcloud.core.clock import Clock
from handcloud.core.frame import Frame
from handcloud.model.derived.clinical import DIPS
from handcloud.model.derived.grip import INDEX_TIP, THUMB_TIP, TUCKED_DEGREES, finger_curls, tuck
from handcloud.model.derived.range_of_motion import NAMES, AngleSeries, steadied
from handcloud.model.skeleton import JOINTS, KNUCKLES, SIDES
from handcloud.outputs.pair import Pair
from handcloud.outputs.report.album import Album
from handcloud.tracking.hand import Hand
from handcloud.tracking.result import Result

SHORTEST_TRACK_SECONDS = 0.5
_COLUMNS = np.cumsum([1, len(NAMES), len(NAMES), len(NAMES), 3, 1, 3 * JOINTS])


class Motion(NamedTuple):
    """One hand in n frames."""

    angles: AngleSeries
    """Steadied."""
    places: np.ndarray
    """(n, 3) metres in its coordinates: the middle of the knuckles."""
    in_fist: np.ndarray
    """(n,) 1 or 0."""
    joints: np.ndarray
    """(n, 21, 3) metres in the hand frame."""
    seconds: float
    """For which it was followed."""

    @property
    def tip_gaps(self) -> np.ndarray:
        """(n,) metres between the tips of thumb and index finger."""
        return np.linalg.norm(self.joints[:, THUMB_TIP] - self.joints[:, INDEX_TIP], axis=1)


class Visit:
    """Times are seconds from the first frame. Frames before `start` or after `end` are ignored."""

    def __init__(self, start: float = 0.0, end: float = math.inf) -> None:
        self.start, self.end = start, end
        self.first_stamp: float | None = None
        self.now = self.last = 0.0
        """The times of the latest frame, and of the latest that counts."""
        self.frames = self.filled = 0
        self.pair = Pair()
        self.albums = {side: Album(SHORTEST_TRACK_SECONDS) for side in SIDES}
        self._clock = Clock()
        self._tracks: dict[tuple[str, int], array[float]] = defaultdict(lambda: array("d"))

    def add(self, result: Result, frame: Frame | None = None) -> None:
        """With its frame, the report shows the depth at each extreme."""
        stamp = self._clock.tick(result.time)  # frames made in Python have passed no source
        self.first_stamp = stamp if self.first_stamp is None else self.first_stamp
        self.now = stamp - self.first_stamp
        if not self.start <= self.now <= self.end:
            return
        self.frames, self.last = self.frames + 1, self.now
        self.filled += any(hand.filled for hand in result.hands)
        for side, hand in self.pair.choose(result.hands).items():
            angles = _angles(hand)
            in_fist = tuck(finger_curls(hand.angles)) > TUCKED_DEGREES[1]
            joints = (hand.joints - hand.pose.wrist) @ hand.pose.rotation
            parts = [self.now], angles.ravel(), hand.joints[KNUCKLES].sum(0) / 4, [in_fist]
            self._tracks[side, hand.id].frombytes(
                np.concatenate([*parts, joints.ravel()]).tobytes()
            )
            if frame is not None:
                self.albums[side].offer(self.now, frame, hand, angles)

    def motion(self, side: str) -> Motion | None:
        """None if no hand of this side was followed for long enough."""
        tracks = [
            np.reshape(numbers, (-1, _COLUMNS[-1]))
            for (track_side, _), numbers in self._tracks.items()
            if track_side == side and numbers[-_COLUMNS[-1]] - numbers[0] >= SHORTEST_TRACK_SECONDS
        ]
        if not tracks:
            return None
        series, rest = [], []
        for rows in tracks:
            times, degrees, sigma, seen, *others = np.split(rows, _COLUMNS[:-1], axis=1)
            series.append(steadied(AngleSeries(times[:, 0], degrees, sigma, seen > 0)))
            rest.append(others)
        order = np.unique(np.concatenate([each.times for each in series]), return_index=True)[1]
        angles = AngleSeries(*(np.concatenate(each)[order] for each in zip(*series, strict=True)))
        places, in_fist, joints = (np.concatenate(each)[order] for each in zip(*rest, strict=True))
        seconds = len(order) * float(np.median(np.diff(angles.times)))
        return Motion(angles, places, in_fist[:, 0], joints.reshape(-1, JOINTS, 3), seconds)


def _angles(hand: Hand) -> np.ndarray:
    """(3, 22) degrees, their sigma, and 1 for those that are measured."""
    angles = np.concatenate([hand.clinical, hand.wrist_angles], axis=1)
    angles[2, DIPS] *= hand.outlined  # files of release 0.2.0 call any DIP joint in view seen
    return angles
