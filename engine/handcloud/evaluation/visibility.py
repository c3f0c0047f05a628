"""Which labelled joints the camera sees, for datasets that do not say."""

from dataclasses import replace

import numpy as np

from handcloud.core.frame import Frame, to_metres
from handcloud.evaluation.labels import Truth
from handcloud.fitting.visibility import AROUND_JOINT, shown_shares
from handcloud.model.skeleton import size_of
from handcloud.model.spheres import JOINT_RADII
from handcloud.simulation.scene import VISIBLE_SHARE

_SAMPLE_METRES = 0.0025


def with_visibility(truth: Truth, frame: Frame) -> Truth:
    hands = [
        replace(hand, visible=visible_joints(frame, hand.joints)) if hand.visible is None else hand
        for hand in truth.hands
    ]
    return replace(truth, hands=hands)


def visible_joints(frame: Frame, joints: np.ndarray) -> np.ndarray:
    """(21,) bool for (21, 3) joints in metres in the optical frame."""
    size = size_of(joints)
    z, lens = _depth_around(frame.undistorted(), joints, size * (JOINT_RADII.max() + AROUND_JOINT))
    return shown_shares(z.astype(float), tuple(lens), joints, size) > VISIBLE_SHARE


def _depth_around(frame: Frame, joints: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """A thinned-out crop of (rows, columns) metres, and its (4,) fx, fy, cx, cy."""
    camera, nearest = frame.camera, max(joints[:, 2].min(), reach)
    margin = 1.3 * reach * camera.fx / nearest
    pixels, corner = camera.project(joints.clip((-np.inf, -np.inf, reach))), frame.depth.shape[::-1]
    left, top = (pixels.min(axis=0) - margin).clip(0, corner).astype(int)
    right, bottom = (pixels.max(axis=0) + margin).clip(0, corner).astype(int)
    step = round(min(max(_SAMPLE_METRES * camera.fx / nearest, 1), camera.width))
    z = to_metres(frame.depth[top:bottom:step, left:right:step].copy(), camera.depth_unit)
    return z, np.array([camera.fx, camera.fy, camera.cx - left, camera.cy - top]) / step
