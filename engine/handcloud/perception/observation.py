"""What one view shows of one hand."""

from dataclasses import dataclass

import numpy as np

from handcloud.core.world import WorldFrame
from handcloud.model.skeleton import KNUCKLES, TIPS
from handcloud.perception.crop import CROP_SIZE, HALF_CUBE, MASK_SIZE, Cube
from handcloud.perception.mixture import Mixture


@dataclass(frozen=True, eq=False)
class Observation:
    """The pose network's reading of one cube. Positions are in its camera's optical frame."""

    cube: Cube
    crop: np.ndarray
    """(4, 64, 64) the network's input."""
    presence: float
    """Chance that a hand is there."""
    same_side: float
    """Logit that the hand is of the side that the cube was cut for."""
    mask: np.ndarray
    """(32, 32) over the crop: the chance that a pixel is this hand's."""
    keypoint_maps: np.ndarray
    """(21, 8, 8) over the crop: how much each cell knows about each joint."""
    votes: np.ndarray
    """(21, 3, 64) where each of those cells puts each joint, crop coordinates."""
    mixture: Mixture
    joints: np.ndarray
    """(21, 3) metres: the best single guess."""
    sigma: np.ndarray
    """(21,) metres, for each axis: of the mixture around `joints`."""
    mean_sigma: float
    """Metres: the mean of `sigma`."""
    camera_pose: WorldFrame | None = None
    """Places the camera in the frame that all views share; None if that is its own."""
    rays: np.ndarray | None = None
    """(21, 7) each joint's line of sight in the colour picture: a point on it in metres, its unit
    direction, and its precision per square metre. None without colour."""

    @property
    def relative_sigma(self) -> float:
        """Metres: `mean_sigma`, scaled to a hand of size 1."""
        return self.mean_sigma * HALF_CUBE / self.cube.half

    @property
    def palm_sigma(self) -> float:
        """Metres: the mean over the knuckles."""
        return sum(self.sigma[KNUCKLES].tolist()) / len(KNUCKLES)

    @property
    def tips_outside(self) -> int:
        """How many fingertips lie beyond the border of the camera's picture."""
        cells = (self.cube.to_crop(self.joints[TIPS])[:, :2] + 1) * CROP_SIZE / 2
        columns, rows = cells.astype(int).clip(0, CROP_SIZE - 1).T
        return int(self.crop[3, rows, columns].sum())

    def share_claimed_by(self, other: "Observation") -> float:
        """The share of this hand's pixels that another in the same picture takes for its own."""
        cells = np.argwhere(self.mask > 0.5)[:, ::-1]
        across = (cells + 0.5) * 2 / MASK_SIZE - 1
        rays = self.cube.from_crop(np.column_stack([across, np.zeros(len(cells))]))
        there = np.floor((other.cube.to_crop(rays)[:, :2] + 1) * MASK_SIZE / 2).astype(int)
        columns, rows = there[((there >= 0) & (there < MASK_SIZE)).all(axis=1)].T
        return np.count_nonzero(other.mask[rows, columns] > 0.5) / max(len(cells), 1)
