"""The points that each dataset scores, in terms of our 21 joints."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from handcloud.model.skeleton import BASES, FINGERS, JOINT_NAMES, JOINTS


@dataclass(frozen=True, eq=False)
class JointSet:
    names: tuple[str, ...]
    blend: np.ndarray
    """(n, 21) each point as a weighted mean of our joints."""

    @classmethod
    def from_weights(cls, points: Mapping[str, Mapping[int, float]]) -> "JointSet":
        rows = [[weights.get(joint, 0.0) for joint in range(JOINTS)] for weights in points.values()]
        return cls(tuple(points), np.array(rows))

    @cached_property
    def anchors(self) -> np.ndarray:
        """(n,) the joint whose visibility and uncertainty each point takes."""
        return self.blend.argmax(axis=1)


def _ours(*names: str) -> dict[str, dict[int, float]]:
    return {name: {JOINT_NAMES.index(name): 1.0} for name in names}


_PALM = {"palm": {0: 0.35, 9: 0.65}}

OUR_JOINTS = JointSet.from_weights(_ours(*JOINT_NAMES))
NYU_JOINTS = JointSet.from_weights(
    _ours(*(f"{finger}_{joint}" for finger in FINGERS[:0:-1] for joint in ("tip", "pip")))
    | _ours("thumb_tip", "thumb_ip", "thumb_mcp")
    | {"wrist_ulnar": {0: 1, 5: -0.25, 17: 0.25}, "wrist_radial": {0: 1, 5: 0.25, 17: -0.25}}
    | _PALM
)
# ICVL's "root", "middle" and "tip" are the middles of bones: their distances shrink in a fist.
ICVL_JOINTS = JointSet.from_weights(
    _PALM
    | {
        f"{finger}_bone_{bone + 1}": {base + bone: 0.5, base + bone + 1: 0.5}
        for finger, base in zip(FINGERS, BASES.tolist(), strict=True)
        for bone in range(3)
    }
)
