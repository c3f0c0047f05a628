"""What a reported hand keeps of its observation, packed small."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from handcloud.core.camera import Camera
from handcloud.core.undistortion import distort, pinhole_of
from handcloud.jit import brief_kernel
from handcloud.perception.crop import Cube
from handcloud.perception.mixture import Mixture
from handcloud.perception.observation import Observation

_SHADOW = np.ones((5, 5), np.uint8)
"""About 2 cm around a surface, where missing depth is taken for its shadow."""
_COVER = 0.015
"""Metres: a surface less far in front of a joint is its own skin."""
_NO_DEPTH = -128
_LEVELS = 255


class Detail(NamedTuple):
    """Positions are in the optical frame."""

    camera: Camera
    cube: Cube
    gaussians: np.ndarray
    """(21, 11, 5) float16: each one's offset from the joint and sigma, in metres, and weight."""
    mask: np.ndarray
    """(32, 32) uint8 over the crop: the chance that a pixel is the hand's, times 255."""
    keypoint_roots: np.ndarray
    """(21, 8, 8) uint8: the roots of the keypoint maps, times 255."""
    nearness: np.ndarray
    """(32, 32) int8: the crop's, times 127; -128 without depth."""
    narrowing: np.ndarray
    """(21,) float16: the share of the mixture's width that the memory of a hidden joint leaves."""

    @classmethod
    def of(
        cls, observation: Observation, joints: np.ndarray, narrowing: np.ndarray, camera: Camera
    ) -> "Detail":
        """For a hand that is reported with these (21, 3) joints."""
        cube, mixture = observation.cube, observation.mixture
        gaussians = _gaussians(mixture.weights, mixture.centres, mixture.sigmas, joints)
        pictures = _pictures(observation.mask, observation.keypoint_maps, observation.crop)
        own_cube = Cube(cube.axes.copy(), cube.distance, cube.half)
        return cls(
            camera, own_cube, gaussians.astype(np.float16), *pictures, narrowing.astype(np.float16)
        )

    def mixture(self, joints: np.ndarray) -> Mixture:
        """The network's, for the hand's (21, 3) joints in metres."""
        values = self.gaussians.astype(float)
        weights = values[..., 4] / values[..., 4].sum(axis=1, keepdims=True)
        return Mixture(weights, values[..., :3] + joints[:, None], values[..., 3].copy())

    def mask_in_frame(self) -> np.ndarray:
        """(height, width) bool."""
        return self._in_frame(self.mask) > _LEVELS // 2

    def keypoint_maps_in_frame(self) -> np.ndarray:
        """(21, height, width) float32."""
        maps = (self.keypoint_roots / np.float32(_LEVELS)) ** 2
        return np.array([self._in_frame(each) for each in maps])

    def _in_frame(self, picture: np.ndarray) -> np.ndarray:
        return distort(self.cube.paste(picture, pinhole_of(self.camera)), self.camera)

    def hides(self, points: np.ndarray) -> np.ndarray:
        """Which (..., 3) points, in metres, a surface or its shadow covers."""
        placed, side = self.cube.to_crop(points), len(self.nearness)
        pixels = ((placed[..., :2] + 1) * side / 2).astype(int).clip(0, side - 1)
        nearness = self.nearness / np.float32(127)
        shaded = np.where(self.nearness == _NO_DEPTH, cv2.dilate(nearness, _SHADOW), nearness)
        return (shaded[pixels[..., 1], pixels[..., 0]] + placed[..., 2]) * self.cube.half > _COVER


@brief_kernel
def _gaussians(
    weights: np.ndarray, centres: np.ndarray, sigmas: np.ndarray, joints: np.ndarray
) -> np.ndarray:
    packed = np.empty((*weights.shape, 5), np.float32)
    for joint, part in np.ndindex(weights.shape):
        for k in range(3):
            packed[joint, part, k] = centres[joint, part, k] - joints[joint, k]
        packed[joint, part, 3], packed[joint, part, 4] = sigmas[joint, part], weights[joint, part]
    return packed


@brief_kernel
def _pictures(
    mask: np.ndarray, keypoint_maps: np.ndarray, crop: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    levels, nearness = np.empty(mask.shape, np.uint8), np.empty(mask.shape, np.int8)
    for row in range(mask.shape[0]):
        for column in range(mask.shape[1]):
            levels[row, column] = np.rint(_LEVELS * mask[row, column])
            near, missing = crop[0, 2 * row, 2 * column], crop[1, 2 * row, 2 * column]
            nearness[row, column] = _NO_DEPTH if missing else np.rint(127 * near)
    roots = np.empty(keypoint_maps.shape, np.uint8)
    for cell in range(roots.size):
        roots.flat[cell] = np.rint(_LEVELS * math.sqrt(keypoint_maps.flat[cell]))
    return levels, roots, nearness
