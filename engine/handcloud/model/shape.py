"""The build of one person's hand."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from handcloud.model.skeleton import REFERENCE_LENGTH, REFERENCE_OFFSETS
from handcloud.model.spheres import JOINT_RADII, sphere_radii


@dataclass(frozen=True, eq=False)
class HandShape:
    """Of a right hand; the left is its mirror image."""

    offsets: np.ndarray
    """(21, 3) each joint in the frame of its parent's bone, metres."""
    radii: np.ndarray
    """(21,) from each joint to the skin, metres."""

    @cached_property
    def length(self) -> float:
        """Metres from the wrist to the end of the straight middle finger."""
        bones = (math.hypot(*bone) for bone in self.offsets[9:13].tolist())
        return sum(bones) + 0.46 * self.radii.item(12)

    @property
    def size(self) -> float:
        """The length as a multiple of the reference hand's."""
        return self.length / REFERENCE_LENGTH

    @cached_property
    def sphere_radii(self) -> np.ndarray:
        """(48,) metres."""
        return sphere_radii(self.radii)

    def scaled(self, factor: float) -> "HandShape":
        return HandShape(self.offsets * factor, self.radii * factor)


REFERENCE_SHAPE = HandShape(REFERENCE_OFFSETS, JOINT_RADII)
