"""What the tracker reports of one hand in one frame."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from handcloud.camera import Camera
from handcloud.derived.bones import as_xyzw, bone_rotations
from handcloud.derived.clinical import CLINICAL_NAMES, ClinicalAngles, clinical_angles
from handcloud.derived.grip import grab_strength, pinch_strength
from handcloud.derived.openxr import OpenXrJoints, openxr_joints
from handcloud.derived.retargeting import retargeting_points
from handcloud.errors import InputError
from handcloud.model.hand_pose import HandPose
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import ANGLE_NAMES
from handcloud.pose.estimator import Estimate
from handcloud.pose.fingers import draw_hands
from handcloud.world import WorldFrame

MAX_SAMPLES = 1_000_000


@dataclass(frozen=True, eq=False)
class Hand:
    """Its coordinates are the camera's optical frame, unless it came from `in_world`."""

    id: int
    """The same for as long as the hand is followed."""
    side: str
    """"left" or "right", anatomically."""
    score: float
    """From 0 to 1: how sure the tracker is that this is a hand."""
    side_score: float
    """From 0 to 1: how sure it is of the side."""
    joints: np.ndarray = field(repr=False)
    """(21, 3) metres, in MediaPipe's order."""
    visibility: np.ndarray = field(repr=False)
    """(21,) the chance that the camera sees the skin around each joint."""
    sigma: np.ndarray = field(repr=False)
    """(21,) metres: one standard deviation, for each axis, of the truth around each joint."""
    velocity: np.ndarray = field(repr=False)
    """(3,) of the hand's centre, metres a second."""
    pose: HandPose = field(repr=False)
    shape: HandShape = field(repr=False)
    box: np.ndarray = field(repr=False)
    """(4,) left, top, right and bottom of the joints in the frame, pixels."""
    _estimate: Estimate = field(repr=False)
    _camera: Camera = field(repr=False)
    world: WorldFrame | None = field(default=None, repr=False)
    """The frame of its positions and rotations, or None for the optical frame."""

    @property
    def coordinates(self) -> str:
        """Either "optical" or "world"."""
        return "optical" if self.world is None else "world"

    @property
    def angles(self) -> np.ndarray:
        """(21,) radians, in the order of `ANGLE_NAMES`."""
        return self.pose.angles

    @property
    def length(self) -> float:
        """Metres from the wrist to the end of the straight middle finger."""
        return self.shape.length

    @cached_property
    def bone_rotations(self) -> np.ndarray:
        """(21, 3, 3) from the bone that starts at each joint to the hand's coordinates.

        On both hands y runs along the bone and z out of its back. A tip repeats its last bone.
        """
        return bone_rotations(self.pose, self.shape, self.side)

    @cached_property
    def bone_xyzw(self) -> np.ndarray:
        """(21, 4) `bone_rotations` as unit quaternions."""
        return as_xyzw(self.bone_rotations)

    @cached_property
    def openxr(self) -> OpenXrJoints:
        return openxr_joints(self.joints, self.bone_rotations, self.shape, self.side)

    @cached_property
    def clinical(self) -> ClinicalAngles:
        return clinical_angles(self.angles, self.shape, self.sigma, self.visibility)

    @property
    def palm_position(self) -> np.ndarray:
        """(3,) metres: the middle of the middle metacarpal."""
        return self.openxr.positions[0]

    @property
    def palm_xyzw(self) -> np.ndarray:
        """(4,) from the palm to the hand's coordinates: y to the fingers, z out of the back."""
        return self.bone_xyzw[0]

    @property
    def pinch(self) -> float:
        """From 0 to 1 as the tips of thumb and index finger meet."""
        return pinch_strength(self.joints, self.shape)

    @property
    def grab(self) -> float:
        """From 0 for a flat hand to 1 for a fist."""
        return grab_strength(self.angles)

    @property
    def retargeting_points(self) -> np.ndarray:
        """(21, 3) metres from the wrist, for dex-retargeting: z to the fingers, x off the palm."""
        return retargeting_points(self.joints, self.side)

    @property
    def estimate(self) -> Estimate:
        """All that the pose network made of the hand. It stays in the optical frame."""
        return self._estimate

    @property
    def network_guess(self) -> tuple[np.ndarray, np.ndarray]:
        """(21, 3) joints before any fit or smoothing, and their (21,) spread, in metres."""
        return self._from_camera(self._estimate.joints), self._estimate.spread

    @property
    def candidates(self) -> np.ndarray:
        """(21, 11, 3) metres: the centres of each joint's mixture; the first is for a seen one."""
        return self._from_camera(self._estimate.mixture.centres.copy())

    def in_world(self, world: WorldFrame | None) -> "Hand":
        """The same hand in a world frame, or with None in the optical frame."""
        if world is self.world:
            return self
        old, new = (each.camera_to_world if each else np.eye(4) for each in (self.world, world))
        change = new @ np.linalg.inv(old)
        turn, shift, pose = change[:3, :3], change[:3, 3], self.pose
        return replace(
            self,
            joints=self.joints @ turn.T + shift,
            velocity=turn @ self.velocity,
            pose=HandPose(turn @ pose.rotation, turn @ pose.wrist + shift, pose.angles),
            world=world,
        )

    def sample(self, count: int, seed: int | None = None) -> np.ndarray:
        """(count, 21, 3) metres: hands that it may be, with its bone lengths and joint limits."""
        if not isinstance(count, int | np.integer) or not 0 <= count <= MAX_SAMPLES:
            raise InputError(f"count must be a whole number up to {MAX_SAMPLES}, not {count!r}")
        seen, rng = self.in_world(None), np.random.default_rng(seed)
        mixture = self._estimate.mixture.moved(seen.joints - self._estimate.joints)
        return self._from_camera(
            draw_hands(mixture, seen.pose, self.shape, count, rng, self._estimate.hides)
        )

    def mask(self) -> np.ndarray:
        """(height, width) bool: the frame's pixels that show this hand."""
        return self._estimate.cube.paste(self._estimate.mask, self._camera) > 0.5

    def keypoint_maps(self) -> np.ndarray:
        """(21, height, width) float32: how much each part of the frame says about each joint."""
        cube, maps = self._estimate.cube, self._estimate.keypoint_maps
        return np.array([cube.paste(each, self._camera) for each in maps])

    def to_dict(self) -> dict[str, Any]:
        """Plain numbers for JSON, with lengths rounded to 0.01 mm."""
        clinical = zip(
            CLINICAL_NAMES,
            self.clinical.degrees.round(1).tolist(),
            self.clinical.sigma_degrees.round(1).tolist(),
            self.clinical.seen.tolist(),
            strict=True,
        )
        return {
            "id": self.id,
            "side": self.side,
            "score": round(self.score, 4),
            "side_score": round(self.side_score, 4),
            "coordinates": self.coordinates,
            "joints": self.joints.round(5).tolist(),
            "visibility": self.visibility.round(4).tolist(),
            "sigma": self.sigma.round(5).tolist(),
            "angles": dict(zip(ANGLE_NAMES, self.angles.round(4).tolist(), strict=True)),
            "length": round(self.length, 5),
            "box": self.box.round(1).tolist(),
            "velocity": self.velocity.round(4).tolist(),
            "palm_position": self.palm_position.round(5).tolist(),
            "palm_xyzw": self.palm_xyzw.round(5).tolist(),
            "pinch": round(self.pinch, 3),
            "grab": round(self.grab, 3),
            "clinical": {
                name: {"degrees": degrees, "sigma_degrees": sigma, "seen": seen}
                for name, degrees, sigma, seen in clinical
            },
            "bone_xyzw": self.bone_xyzw.round(5).tolist(),
            "openxr": {key: each.round(5).tolist() for key, each in self.openxr._asdict().items()},
            "retargeting_points": self.retargeting_points.round(5).tolist(),
        }

    def _from_camera(self, points: np.ndarray) -> np.ndarray:
        return self.world.from_camera(points) if self.world else points
