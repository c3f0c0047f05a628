"""What viewers draw: markers for RViz and Foxglove, and points for Rerun, which draws no marker."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from handcloud.model.skeleton import JOINTS
from handcloud.outputs.drawing import BONES, hand_colour
from handcloud.outputs.streams.ros2.cdr import LINE_LIST, POINTS, SPHERE_LIST, Marker
from handcloud.tracking.hand import Hand

_SAMPLES = 20
_RESAMPLE_SECONDS = 0.5
"""Sampling takes longer than all the messages, so in between a cloud moves with its joints."""
_PARTS = {
    "bones": (LINE_LIST, 0.004, 1.0),
    "joints": (SPHERE_LIST, 0.01, 1.0),
    "samples": (POINTS, 0.002, 0.6),
}
"""For each namespace of markers: the shape, metres across and opacity."""
_BONE_ENDS = np.ravel(BONES)
_STARTS, _ENDS = np.eye(JOINTS)[np.transpose(BONES)]
_DOTS = np.linspace(_STARTS, _ENDS, 6)[1:].reshape(-1, JOINTS)
"""(100, 21) the weights of the joints in five points along each bone."""
_NO_POINTS = np.empty((0, 3))


class _Cloud(NamedTuple):
    time: float
    offsets: np.ndarray
    """(samples, 21, 3) metres from each joint, in the palm's axes."""


class Markers:
    """A marker's ID is its hand's."""

    def __init__(self) -> None:
        self._clouds: dict[int, _Cloud] = {}

    def of(
        self, time: float, frame_id: str, hands: Sequence[Hand], gone: Iterable[int]
    ) -> list[Marker]:
        """They show `hands` at `time` seconds, and delete the IDs that are `gone`."""
        shown = {
            hand.id: (hand.joints.take(_BONE_ENDS, 0), hand.joints, self._cloud(hand, time))
            for hand in hands
        }
        self._clouds = {key: cloud for key, cloud in self._clouds.items() if key in shown}
        markers = []
        for number, parts in (dict.fromkeys(gone, (_NO_POINTS,) * 3) | shown).items():
            rgb = [value / 255 for value in hand_colour(number)]
            for (name, (shape, size, alpha)), points in zip(_PARTS.items(), parts, strict=True):
                rgba = (*rgb, alpha)
                markers.append(Marker(frame_id, name, number % 2**31, shape, size, rgba, points))
        return markers

    def _cloud(self, hand: Hand, time: float) -> np.ndarray:
        """(n, 3) metres: where its hidden joints may be."""
        hidden, axes = hand.visibility < 0.5, hand.pose.rotation
        if not hidden.any():
            return _NO_POINTS
        cloud = self._clouds.get(hand.id)
        if not cloud or abs(time - cloud.time) >= _RESAMPLE_SECONDS:
            offsets = (hand.sample(_SAMPLES, seed=0) - hand.joints) @ axes
            cloud = self._clouds[hand.id] = _Cloud(time, offsets)
        return (hand.joints[hidden] + cloud.offsets[:, hidden] @ axes.T).reshape(-1, 3)


def dotted_skeletons(hands: Sequence[Hand]) -> tuple[np.ndarray, np.ndarray]:
    """(n, 3) metres of points along the bones, and their (n, 3) red, green and blue up to 255."""
    points = np.concatenate([_NO_POINTS, *(_DOTS @ hand.joints for hand in hands)])
    colors = np.array([hand_colour(hand.id) for hand in hands], np.uint8).reshape(-1, 3)
    return points, colors.repeat(len(_DOTS), axis=0)
