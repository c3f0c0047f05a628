"""Proposals of hands from the detector's maps."""

import math
from dataclasses import dataclass

import numpy as np

from handcloud.core.frame import Frame
from handcloud.core.network import Network
from handcloud.jit import kernel
from handcloud.perception.crop import Cube
from handcloud.perception.features import (
    BACKGROUND,
    FOCAL,
    MASK_STRIDE,
    STRIDE,
    features,
    reduced_camera,
    reduced_depth,
)

LEAST_SCORE = 0.15
_SAME_MIDDLE = 4.0
"""Pixels of the reduced frame."""
_DEPTH_QUANTILES = np.array([0.4, 0.1, 0.9])
_DEPTH_STEP = 0.001
_REACH = FOCAL / 4
"""Pixels of the reduced frame from a box's middle, at most, within which its skin is read."""
_LAYER_GAP = 0.07
_OTHER_LAYER = 0.7
"""The share of a box's score that a hand before or behind the main one gets."""
_SKIN_TO_CENTRE = 0.015
_UP = np.array([0.0, -1.0, 0.0])


@dataclass(frozen=True)
class Proposal:
    """A place that may hold a hand. The pose network checks it, and adds mask and keypoint maps."""

    score: float
    right: float
    """Logit that it is a right hand."""
    centre: np.ndarray
    """(3,) metres, optical frame."""
    direction: np.ndarray
    """(3,) from wrist to knuckles, across the line of sight; short when it points along it."""


def propose(network: Network, frame: Frame, limit: int) -> list[Proposal]:
    """At most `limit` proposals, the best first."""
    camera, metres = reduced_camera(frame.camera), reduced_depth(frame)
    maps = {name: each[0] for name, each in network(features(metres)[None]).items()}
    proposals = []
    for score, row, column, u, v, *depths in _hands(
        maps["score"][0], maps["box"], maps["mask"][0], metres, limit
    ).tolist():
        cell = slice(None), int(row), int(column)
        right, in_picture = maps["right"][cell].item(), maps["direction"][cell]
        ray = np.array([(u - camera.cx) / FOCAL, (v - camera.cy) / FOCAL, 1])
        direction = Cube.around(ray, _UP, "right", 1.0).axes[:, :2] @ in_picture
        # Skin well before or behind the rest may be another hand.
        layers = [(_OTHER_LAYER, z) for z in depths if abs(z - depths[0]) > _LAYER_GAP]
        for share, z in [(1, depths[0]), *layers] if depths[0] else []:
            proposals.append(Proposal(share * score, right, ray * (z + _SKIN_TO_CENTRE), direction))
    return sorted(proposals, key=lambda each: -each.score)[:limit]


@kernel
def _hands(
    logits: np.ndarray, boxes: np.ndarray, mask: np.ndarray, metres: np.ndarray, limit: int
) -> np.ndarray:
    """(n, 8) for each hand's best cell: its score, row, column, box middle and `_skin_depths`.

    The best come first. Overlapping hands share one peak, so a cell beside it counts if it points
    elsewhere.
    """
    hands, left, count = np.zeros((limit, 8)), logits.copy(), 0
    while count < limit:
        row, column = divmod(left.argmax(), left.shape[1])
        score, left[row, column] = 1 / (1 + math.exp(-left[row, column])), -np.inf
        if not score > LEAST_SCORE:
            break
        u = (column + 0.5 + boxes[0, row, column]) * STRIDE - 0.5
        v = (row + 0.5 + boxes[1, row, column]) * STRIDE - 0.5
        distinct = True
        for other in range(count):
            distinct &= math.hypot(u - hands[other, 3], v - hands[other, 4]) >= _SAME_MIDDLE
        if distinct:
            for k, value in enumerate((score, float(row), float(column), u, v)):
                hands[count, k] = value
            width, height = math.exp(boxes[2, row, column]), math.exp(boxes[3, row, column])
            _skin_depths(metres, mask, (u, v), (STRIDE * width, STRIDE * height), hands[count, 5:])
            count += 1
    return hands[:count]


@kernel
def _skin_depths(
    metres: np.ndarray,
    mask: np.ndarray,
    middle: tuple[float, float],
    extent: tuple[float, float],
    depths: np.ndarray,
) -> None:
    """Fill in the (3,) `_DEPTH_QUANTILES` of the skin near the middle of a box, if there is any.

    They are in metres, and the box is in a reduced frame's pixels.
    """
    across, down = min(max(0.4 * extent[0], 3), _REACH), min(max(0.4 * extent[1], 3), _REACH)
    top, bottom = int(max(middle[1] - down, 0)), int(min(middle[1] + down + 1, metres.shape[0]))
    left, right = int(max(middle[0] - across, 0)), int(min(middle[0] + across + 1, metres.shape[1]))
    weights, total, count = np.zeros(round(BACKGROUND / _DEPTH_STEP) + 1), 0.0, 0
    for row in range(top, bottom):
        for column in range(left, right):
            if metres[row, column] > 0:
                logit = mask[row // MASK_STRIDE, column // MASK_STRIDE]
                weight = (2 / (1 + math.exp(-logit))) ** 3 + 1e-12
                weights[round(min(metres[row, column], BACKGROUND) / _DEPTH_STEP)] += weight
                total, count = total + weight, count + 1
    for each in range(len(depths) if count >= 4 else 0):
        step, below = 0, weights[0]
        while below < _DEPTH_QUANTILES[each] * total:
            step += 1
            below += weights[step]
        depths[each] = step * _DEPTH_STEP
