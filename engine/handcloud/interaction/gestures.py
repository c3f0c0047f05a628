"""Poses that were taught by example, and the name of the one that a hand is in.

Poses are compared on the reference hand, in its palm's frame, so side, size, place and direction
do not count. A distance is the root mean square over its joints, in metres.
"""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from handcloud.errors import InputError, warn
from handcloud.model.skeleton import ANGLES, JOINTS, REFERENCE_OFFSETS, pose_skeleton
from handcloud.tracking.hand import Hand

REACH = (0.016, 0.024)
"""The least and greatest distance from a pose at which a hand is in it. Raising the first names
more sloppy hands, and more that are in a pose that was not taught."""
REACH_PER_SPREAD = 2.0
"""Between those, a pose reaches this many times as far as its examples scatter."""
KEEPING = 0.85
"""The distance to the pose that a hand was in counts by this share, so names do not flicker."""
ALIKE = 0.012
"""Poses nearer than this are confused: one pose scatters by 8 mm over hands and views."""
MOST_CONFUSED = 0.2
"""So are two, if more than this share of one's examples lie nearer the other."""
MOST_STRAYS = 1 / 3
"""Of a lesson's examples, this share may be wrong fits and the way into and out of the pose."""
MAX_POSES, MAX_EXAMPLES, MAX_NAME_LETTERS = 100, 40, 40


def check_name(name: object) -> None:
    """Refuses what is no short line of text."""
    if (
        not isinstance(name, str)
        or not name.strip()
        or len(name) > MAX_NAME_LETTERS
        or any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in name)
    ):
        raise InputError(
            f"a pose's name must be one line of 1 to {MAX_NAME_LETTERS} letters, not {name!r:.60}"
        )


@dataclass(frozen=True, eq=False)
class Pose:
    """One way to make a gesture."""

    name: str
    examples: np.ndarray
    """(n, 21) radians, in the order of `ANGLE_NAMES`."""

    def __post_init__(self) -> None:
        check_name(self.name)
        rows = self.examples
        if rows.shape[1:] != (ANGLES,) or not 0 < len(rows) <= MAX_EXAMPLES:
            raise InputError(f"{self.name} must have 1 to {MAX_EXAMPLES} rows of {ANGLES} angles")
        if not (abs(rows) <= math.pi).all():
            raise InputError(f"the angles of {self.name} must be numbers, in radians")

    @cached_property
    def points(self) -> np.ndarray:
        """(n, 63) each example as `_point` gives it."""
        return np.array([_point(angles) for angles in self.examples])

    @cached_property
    def centre(self) -> np.ndarray:
        """(63,) their mean."""
        return self.points.mean(axis=0)

    @cached_property
    def reach(self) -> float:
        """The distance within which a hand is in this pose."""
        variance = np.square(self.points - self.centre).sum() / max(len(self.points) - 1, 1)
        return float(np.clip(REACH_PER_SPREAD * math.sqrt(variance), *REACH))


class Gestures:
    """Named poses. It never changes: teaching gives a new one."""

    def __init__(self, poses: Sequence[Pose] = ()) -> None:
        if len(poses) > MAX_POSES:
            raise InputError(f"there may be {MAX_POSES} poses at most")
        self.poses = tuple(poses)
        """A name has several if it was taught in ways that are unlike."""
        self._centres = np.array([pose.centre for pose in poses])

    @property
    def names(self) -> list[str]:
        """In the order in which they were taught."""
        return list(dict.fromkeys(pose.name for pose in self.poses))

    def name_of(self, hand: Hand, last: str | None = None) -> str | None:
        """The pose that a hand is in, or None. `last` is the answer for its last frame."""
        if not self.poses:
            return None
        distances = _distances(self._centres, _point(hand.angles)).tolist()
        distance, nearest = min(
            (each * KEEPING if pose.name == last else each, number)
            for number, (each, pose) in enumerate(zip(distances, self.poses, strict=True))
        )
        return self.poses[nearest].name if distance < self.poses[nearest].reach else None

    def taught(self, name: str, hands: Sequence[Hand]) -> "Gestures":
        """These and the pose that most of `hands` are in. A known name gains the examples.

        Warns if the hands share no pose, or if theirs is too like one of another name.
        """
        if not hands:
            raise InputError(f"there is no hand to learn {name} from")
        new = Pose(name, _typical(name, np.array([hand.angles for hand in hands])))
        poses = list(self.poses)
        for number, old in enumerate(poses):
            if old.name == name and math.dist(old.centre, new.centre) < REACH[1]:
                examples = _thinned(np.vstack([old.examples, new.examples]), MAX_EXAMPLES)
                poses[number] = new = Pose(name, examples)
                break
        else:
            poses.append(new)
        for other in dict.fromkeys(old.name for old in poses if _are_alike(old, new)):
            warn(f"the pose {name} is too like {other} to be told from it reliably")
        return Gestures(poses)

    def without(self, name: str) -> "Gestures":
        """These, but for any of that name."""
        return Gestures([pose for pose in self.poses if pose.name != name])


def _point(angles: np.ndarray) -> np.ndarray:
    """(63,) for (21,) radians. The distance between two points is that between their poses."""
    return pose_skeleton(REFERENCE_OFFSETS, angles)[0].ravel() / math.sqrt(JOINTS)


def _distances(points: np.ndarray, point: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(points - point).sum(axis=-1))


def _thinned(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).round().astype(int)]


def _typical(name: str, examples: np.ndarray) -> np.ndarray:
    """Of (n, 21) radians, without wrong fits and the way into and out of the pose."""
    examples = _thinned(examples, 5 * MAX_EXAMPLES)
    points = np.array([_point(angles) for angles in examples])
    distances = _distances(points[:, None], points)
    from_middle = distances[np.sort(distances)[:, : len(points) // 2 + 1].sum(axis=1).argmin()]
    near = from_middle < np.clip(3 * np.median(from_middle), REACH[0], 1.5 * REACH[1])
    if np.mean(from_middle > REACH[1]) > MOST_STRAYS:
        warn(f"the hand did not keep one pose for {name}; the most usual one is learnt")
    return _thinned(examples[near], MAX_EXAMPLES)


def _are_alike(first: Pose, second: Pose) -> bool:
    def confused(own: Pose, other: Pose) -> float:
        nearer = _distances(own.points, other.centre) < _distances(own.points, own.centre)
        return float(nearer.mean())

    return first.name != second.name and (
        math.dist(first.centre, second.centre) < ALIKE
        or max(confused(first, second), confused(second, first)) > MOST_CONFUSED
    )
