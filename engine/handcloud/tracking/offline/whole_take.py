"""The hands of a whole take, from `PASSES` readings of its frames."""

from collections import defaultdict
from collections.abc import Iterator, Reversible, Sequence
from dataclasses import replace

import numpy as np

from handcloud.core.camera import Camera
from handcloud.core.clock import Clock
from handcloud.core.frame import Frame
from handcloud.interruption import plain_interrupts
from handcloud.model.hand_pose import HandPose
from handcloud.model.shape import REFERENCE_SHAPE
from handcloud.tracking.confidence import chance_of
from handcloud.tracking.hand import Hand
from handcloud.tracking.offline.cameras import MovedCameras, played_backwards
from handcloud.tracking.offline.linking import linked
from handcloud.tracking.offline.settings import OfflineSettings
from handcloud.tracking.offline.smoothing import Trajectory, trajectories
from handcloud.tracking.offline.survey import survey
from handcloud.tracking.offline.sweep import Subject, sweep
from handcloud.tracking.side import SideEvidence
from handcloud.tracking.tracker import Tracker

PASSES = 4


class _Passes:
    """Gives each frame with its number, and a time that rises alike in either direction."""

    def __init__(self, frames: Reversible[Frame], tracker: Tracker) -> None:
        self._frames, self._tracker = frames, tracker
        self.stamps: list[float] = []
        self.times: list[float] = []
        self.cameras: list[Camera] = []

    def forward(self) -> Iterator[tuple[int, Frame]]:
        self.stamps, self.times, self.cameras, clock = [], [], [], Clock()
        for number, frame in enumerate(self._frames):
            same = self.cameras and self.cameras[-1] == frame.camera
            self.cameras.append(self.cameras[-1] if same else frame.camera)
            self.stamps.append(frame.time)
            self.times.append(clock.tick(frame.time))
            yield number, replace(frame, time=round(self.times[-1] - self.times[0], 6))

    def backward(self) -> Iterator[tuple[int, Frame]]:
        numbers = reversed(range(len(self.times)))
        for number, frame in zip(numbers, reversed(self._frames), strict=True):
            time = round(self.times[-1] - self.times[number], 6)
            yield number, played_backwards(frame, time, self._tracker)


def hands_of_take(
    frames: Reversible[Frame], tracker: Tracker, offline: OfflineSettings | None = None
) -> Iterator[tuple[float, list[Hand]]]:
    """Each frame's time and its hands, in order of ID. The tracker is reset."""
    offline, settings = offline or OfflineSettings(), tracker._settings
    passes, moved = _Passes(frames, tracker), MovedCameras(tracker)
    surveys = (
        survey(moved.noted(passes.forward()), tracker, False),
        survey(moved.noted(passes.backward()), tracker, True),
    )
    times, subjects = np.array(passes.times), []
    for number, hand in enumerate(linked(surveys, times, settings, offline)):
        shape = tracker.profile or REFERENCE_SHAPE.scaled(hand.size(settings))
        views = max(-hand.for_right, 0), max(hand.for_right, 0)
        sides = SideEvidence(hand.side, *views, unchecked=0.0)
        subjects.append(Subject(number, sides, shape, hand.sightings))
    with plain_interrupts():
        forward = sweep(moved.left_out(passes.forward()), subjects, tracker, offline)
        backward = sweep(moved.left_out(passes.backward()), subjects, tracker, offline)
    paths = []
    for subject in subjects:
        fits = np.concatenate([forward.pop(0), backward.pop(0)])
        stretches = trajectories(fits, times, subject.sides.side, tracker.smoothing, offline)
        paths += [(subject, each) for each in stretches]
    reported = _reported(paths, passes.cameras, tracker.selection.max_hands)
    yield from zip(passes.stamps, reported, strict=True)


def _reported(
    paths: Sequence[tuple[Subject, Trajectory]], cameras: Sequence[Camera], most: int
) -> Iterator[list[Hand]]:
    """Where there are too many hands, those that the surveys saw most have the places."""
    beginning = defaultdict(list)
    for subject, path in paths:
        beginning[int(path.fits["frame"][0])].append((subject, path))
    present: list[tuple[Subject, Trajectory]] = []
    ids: dict[Subject, int] = {}
    for number, camera in enumerate(cameras):
        present = [each for each in present if each[1].fits["frame"][-1] >= number]
        present += beginning.pop(number, [])
        present.sort(key=lambda each: -len(each[0].sightings))
        hands = [
            _hand(ids.setdefault(subject, len(ids)), subject, path, number, camera)
            for subject, path in present[:most]
        ]
        yield sorted(hands, key=lambda hand: hand.id)


def _hand(id_: int, subject: Subject, path: Trajectory, number: int, camera: Camera) -> Hand:
    row = number - path.fits["frame"][0]
    fit = path.fits[row]
    pose = HandPose(*(fit[name].astype(float) for name in ("rotation", "wrist", "angles")))
    joints = pose.joints(subject.shape)
    return Hand(
        id_,
        subject.sides.side,
        chance_of(float(fit["log_odds"])),
        subject.sides.score,
        joints,
        fit["visibility"].astype(float),
        fit["sigma"].astype(float),
        path.velocity[row].copy(),
        pose,
        subject.shape.scaled(1),
        camera.project(joints),
        filled=bool(path.filled[row]),
        outlined=tuple(fit["outlined"].tolist()),
        wrist_bend=tuple(fit["wrist_bend"].tolist()) if fit["has_forearm"] else None,
    )
