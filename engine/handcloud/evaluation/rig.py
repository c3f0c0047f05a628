"""Scores a rig's hands in each of its views."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, repeat
from weakref import WeakKeyDictionary

import numpy as np

from handcloud.core.frame import Frame
from handcloud.core.rig import RigFrame
from handcloud.core.world import WorldFrame
from handcloud.evaluation.datasets import Sample
from handcloud.evaluation.results import OFFLINE_FRAMES, Results
from handcloud.offline import track_offline
from handcloud.sources.instants import instants
from handcloud.tracking.hand import Hand
from handcloud.tracking.rig.tracker import RigTracker

Moment = tuple[RigFrame, list[Frame | None]]


def evaluate_rig(
    tracker: RigTracker,
    views: Sequence[Iterable[Sample]],
    stills: bool = False,
    offline: bool = False,
) -> list[Results]:
    """The results of each camera, from one labelled clip of each, in the rig's order."""
    labels: WeakKeyDictionary[Frame, Sample] = WeakKeyDictionary()

    def frames(samples: Iterable[Sample]) -> Iterator[Frame]:
        for sample in samples:
            labels[sample.frame] = sample
            yield sample.frame

    rig, results = tracker.rig, [Results() for _ in views]
    to_cameras = [WorldFrame(np.linalg.inv(pose.camera_to_world)) for pose in rig.poses]
    tracker.reset()
    moments = instants([frames(each) for each in views], rig)
    for (moment, taken), known in (
        _offline(moments, tracker) if offline else zip(moments, repeat(None))
    ):
        if stills:
            tracker.reset()
        hands = tracker.update(moment) if known is None else known
        for camera, frame in enumerate(taken):
            if stills:
                results[camera].continuity.cut()
            if frame:
                lag = frame.time - rig.clock_offsets[camera] - moment.time
                seen = [_seen(hand, to_cameras[camera], frame, lag) for hand in hands]
                results[camera].add(
                    labels.pop(frame), [each for each in seen if _shows(frame, each)]
                )
    return results


def _offline(moments: Iterator[Moment], tracker: RigTracker) -> Iterator[tuple[Moment, list[Hand]]]:
    while piece := list(islice(moments, OFFLINE_FRAMES // len(tracker.rig))):
        results = track_offline([frame for frame, _ in piece], tracker)
        yield from zip(piece, (result.hands for result in results), strict=True)


def _seen(hand: Hand, to_camera: WorldFrame, frame: Frame, lag: float) -> Hand:
    """In a camera's optical frame, when it took its frame `lag` seconds later."""
    hand = hand.in_world(to_camera)
    shift = lag * hand.velocity
    joints, pose = hand.joints + shift, replace(hand.pose, wrist=hand.pose.wrist + shift)
    return replace(hand, joints=joints, pose=pose, pixels=frame.camera.project(joints), world=None)


def _shows(frame: Frame, hand: Hand) -> bool:
    """A view's labels say nothing of a hand outside its picture."""
    inside = (hand.pixels >= 0) & (hand.pixels < (frame.camera.width, frame.camera.height))
    return bool((inside.all(axis=1) & (hand.joints[:, 2] > 0)).any())
