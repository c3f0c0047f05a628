"""Tracks a hand in each camera by itself, and finds the rig in which those hands are one."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from handcloud.core.frame import Frame
from handcloud.core.rig import Rig, RigFrame
from handcloud.errors import InputError
from handcloud.tracking.hand import Hand
from handcloud.tracking.tracker import Tracker
from handcloud_calibration.procedure import CalibrationError, Procedure
from handcloud_calibration.rig.adjustment import Adjustment
from handcloud_calibration.rig.paths import AGREEMENT, Link, Path, Paths, link
from handcloud_calibration.rig.surfaces import Background

ENOUGH_SIGHTINGS = 450
"""Frames with a hand, of each camera: 15 s."""
_MOST_SIGHTINGS = 1800
"""That are kept of a camera while it waits for the others."""
_LEAST_SUPPORT = 8.0
"""Frames in which two cameras must agree on a hand."""
_LEAST_SHARE = 0.25
"""Of the frames in which both saw one. Unrelated takes agree in less."""
_LEAST_MOTION = 0.02
"""Metres, root mean square, of a joint around its mean place. A still hand tells no time."""
_LEAST_SCORE = 0.7
_HOW = "move one open hand slowly through the space that the cameras share, turning it as you go"


@dataclass(frozen=True, eq=False)
class RigReport:
    """A rig, and how well each camera agrees with the others in it."""

    rig: Rig
    """The cameras' poses and clock offsets."""
    joint_residuals: Sequence[float]
    """Median metres between a camera's joints and another's. Most is each view's own error."""
    surface_residuals: Sequence[float | None]
    """Median metres between its still surfaces and another's; None if it shares none."""


class RigCalibration(Procedure[RigReport]):
    """Takes the `RigFrame`s of `open_rig`. `new_tracker` makes the tracker of each camera."""

    def __init__(self, new_tracker: Callable[[], Tracker] = Tracker) -> None:
        self._new_tracker = new_tracker
        self._cameras: list[_Camera] = []

    @property
    def advice(self) -> str:
        counts = [each.count for each in self._cameras]
        if counts and min(counts) < max(counts) / 2:
            return f"Show your hand to camera {np.argmin(counts) + 1} too."
        return f"{_HOW.capitalize()}."

    @property
    def progress(self) -> float:
        return min(min((each.count for each in self._cameras), default=0) / ENOUGH_SIGHTINGS, 1.0)

    def add(self, frame: Frame) -> None:
        if not isinstance(frame, RigFrame):
            raise InputError("a rig is calibrated from the frames of several cameras")
        self._cameras = self._cameras or [_Camera(self._new_tracker()) for _ in frame.views]
        for camera, view, time in zip(self._cameras, frame.views, frame.times, strict=True):
            camera.add(view if view.time == time else replace(view, time=time))

    def finish(self) -> RigReport:
        paths = [each.paths() for each in self._cameras] or [{}]
        for number, own in enumerate(paths, 1):
            if not own:
                raise CalibrationError(f"camera {number} saw no hand; {_HOW}")
            if max(_motion(path) for path in own.values()) < _LEAST_MOTION:
                raise CalibrationError(f"the hand moved too little in camera {number}; {_HOW}")
        poses, offsets = _chained(paths)
        middles = [np.concatenate([p.joints for p in own.values()]).mean((0, 1)) for own in paths]
        adjustment = Adjustment(poses, offsets, middles[0])
        adjustment.to_hands(paths)
        pairs = zip(self._cameras, middles, strict=True)
        surfaces = [camera.background.surface(middle) for camera, middle in pairs]
        adjustment.to_surfaces(paths, surfaces)
        residuals = adjustment.joint_residuals(paths)
        if max(residuals) > AGREEMENT:
            raise CalibrationError(
                f"camera {np.argmax(residuals) + 1} puts the hand {1000 * max(residuals):.0f} mm "
                "from the others; check that the takes are of one motion, that no camera moved "
                f"or is mirrored, and {_HOW}"
            )
        rig = Rig(adjustment.poses, adjustment.offsets.tolist())
        return RigReport(rig, residuals, adjustment.surface_residuals(surfaces))

    def describe(self, result: RigReport) -> str:
        from handcloud.text_table import text_table  # slow to import

        rig, rows = result.rig, []
        for camera, surface in enumerate(result.surface_residuals):
            rows.append(
                (
                    str(camera + 1),
                    f"{np.linalg.norm(rig.poses[camera].camera_position):.3f}",
                    f"{1000 * rig.clock_offsets[camera]:.0f}",
                    f"{1000 * result.joint_residuals[camera]:.1f}",
                    "-" if surface is None else f"{1000 * surface:.1f}",
                )
            )
        titles = "from the first, m", "clock, ms", "joint residual, mm", "surface residual, mm"
        text = text_table(("camera", *titles), rows)
        if None in result.surface_residuals:
            text += "\nA table with a few boxes that all cameras see makes this more exact."
        return text


class _Camera:
    """What one camera has seen."""

    def __init__(self, tracker: Tracker) -> None:
        tracker.smoothing = 0  # lag would pass for a clock offset
        self.count, self.background, self._tracker = 0, Background(), tracker
        self._sightings: dict[str, dict[float, Hand]] = defaultdict(dict)

    def add(self, frame: Frame) -> None:
        if self.count >= _MOST_SIGHTINGS or not frame.depth.any():
            return
        self.background.add(frame)
        hands = [hand for hand in self._tracker.update(frame) if hand.score > _LEAST_SCORE]
        for hand in sorted(hands, key=lambda each: each.score):
            self._sightings[hand.side][frame.time] = replace(hand, detail=None)
        self.count += bool(hands)

    def paths(self) -> Paths:
        paths = {}
        for side, hands in self._sightings.items():
            if len(times := sorted(hands)) > 1:
                joints, sigma = zip(
                    *((hands[t].joints, hands[t].sigma) for t in times), strict=True
                )
                paths[side] = Path(np.array(times), np.array(joints), np.array(sigma))
        return paths


def _motion(path: Path) -> float:
    return float(np.sqrt(path.joints.var(axis=0).sum(axis=1).mean()))


def _chained(paths: Sequence[Paths]) -> tuple[list[np.ndarray], list[float]]:
    """Rough poses and offsets. Each camera is placed by the best link to one that is placed."""
    links = {}
    for a, b in combinations(range(len(paths)), 2):
        found = link(paths[a], paths[b])
        if found.support >= max(_LEAST_SUPPORT, _LEAST_SHARE * _overlap(paths[a], paths[b], found)):
            links[a, b] = found
            links[b, a] = Link(np.linalg.inv(found.pose), -found.offset, found.support)
    placed = {0: (np.eye(4), 0.0)}
    while missing := [camera for camera in range(len(paths)) if camera not in placed]:
        if not (bridges := [(a, b) for a, b in links if a in placed and b in missing]):
            raise CalibrationError(
                f"camera {missing[0] + 1} and camera 1 share too little of the hand's motion; "
                f"aim them at the same space, and {_HOW}"
            )
        a, b = max(bridges, key=lambda pair: links[pair].support)
        placed[b] = placed[a][0] @ links[a, b].pose, placed[a][1] + links[a, b].offset
    order = range(len(paths))
    return [placed[camera][0] for camera in order], [placed[camera][1] for camera in order]


def _overlap(first: Paths, second: Paths, found: Link) -> int:
    sides = first.keys() & second.keys()
    return sum(int(second[side].at(first[side].times + found.offset)[1].sum()) for side in sides)
