"""What the tracker reports of one hand in one frame."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from handcloud.core.world import WorldFrame
from handcloud.errors import InputError
from handcloud.fitting.sampling import draw_hands
from handcloud.model.derived.bones import as_xyzw, bone_rotations
from handcloud.model.derived.clinical import ClinicalAngles, clinical_angles
from handcloud.model.derived.grip import grab_strength, pinch_strength
from handcloud.model.derived.gripper import Gripper, gripper_of
from handcloud.model.derived.openxr import OpenXrJoints, openxr_joints
from handcloud.model.derived.retargeting import retargeting_points
from handcloud.model.derived.wrist import Bend, forearm_of, wrist_angles
from handcloud.model.hand_pose import HandPose
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import JOINTS
from handcloud.perception.mixture import Mixture
from handcloud.tracking.detail import Detail
from handcloud.tracking.hand_fields import to_json

MAX_SAMPLES = 1_000_000
_IDENTITY = np.eye(4)


@dataclass(frozen=True, eq=False)
class Hand:
    """Plain data. Its coordinates are the optical frame, unless it came from `in_world`."""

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
    """The palm's rotation, the wrist and the angles."""
    shape: HandShape = field(repr=False)
    """Its bones and girth."""
    pixels: np.ndarray = field(repr=False)
    """(21, 2) column and row of each joint in its frame, also after `in_world`."""
    detail: Detail | None = field(default=None, repr=False)
    """What `mask`, `keypoint_maps` and `sample` need. A saved or offline hand has none."""
    world: WorldFrame | None = field(default=None, repr=False)
    """The frame of its positions and rotations, or None for the optical frame."""
    filled: bool = field(default=False, repr=False)
    """Whether it was not found in this frame, and offline tracking inferred it from others."""
    gesture: str | None = field(default=None, repr=False)
    """The name of the taught pose that it is in, or None."""
    outlined: tuple[bool, ...] = field(default=(False,) * 4, repr=False)
    """For each finger from the index on: whether its outline, from the side, gave its DIP angle."""
    wrist_bend: Bend | None = field(default=None, repr=False)
    """Radians of the wrist's flexion and radial deviation, or None if the forearm is not seen."""

    @property
    def coordinates(self) -> str:
        """Either "optical" or "world"."""
        return "optical" if self.world is None else "world"

    @cached_property
    def camera_to_world(self) -> np.ndarray:
        """(4, 4) from the optical frame to its coordinates, metres; NaN if its file did not say."""
        return (_IDENTITY if self.world is None else self.world.camera_to_world).copy()

    @property
    def angles(self) -> np.ndarray:
        """(21,) radians, in the order of `ANGLE_NAMES`."""
        return self.pose.angles

    @cached_property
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
        """The 26 joints of `OPENXR_NAMES`: their `positions`, `xyzw` and `radii`."""
        return openxr_joints(self.joints, self.bone_rotations, self.shape, self.side)

    @cached_property
    def clinical(self) -> ClinicalAngles:
        """The 20 angles of `CLINICAL_NAMES`: their `degrees`, `sigma_degrees` and `seen`."""
        return clinical_angles(self.angles, self.shape, self.sigma, self.visibility, self.outlined)

    @cached_property
    def wrist_angles(self) -> ClinicalAngles:
        """The same for the two of `WRIST_NAMES`. Without a forearm they are 0, and not `seen`."""
        return wrist_angles(self.wrist_bend)

    @property
    def forearm(self) -> np.ndarray | None:
        """(3,) unit vector from elbow to wrist in the hand's coordinates, or None if not seen."""
        return self.pose.rotation @ forearm_of(self.wrist_bend) if self.wrist_bend else None

    @cached_property
    def palm_position(self) -> np.ndarray:
        """(3,) metres: the middle of the middle metacarpal."""
        return self.openxr.positions[0]

    @cached_property
    def palm_xyzw(self) -> np.ndarray:
        """(4,) from the palm to the hand's coordinates: y to the fingers, z out of the back."""
        return self.bone_xyzw[0]

    @cached_property
    def pinch(self) -> float:
        """From 0 to 1 as the tips of thumb and index finger meet."""
        return pinch_strength(self.joints, self.angles, self.shape)

    @cached_property
    def grab(self) -> float:
        """From 0 for a flat hand to 1 for a fist."""
        return grab_strength(self.angles)

    @cached_property
    def gripper(self) -> Gripper:
        """The parallel gripper between thumb and index finger: `position`, `xyzw` and `opening`."""
        return gripper_of(self.joints, self.shape)

    @cached_property
    def retargeting_points(self) -> np.ndarray:
        """(21, 3) metres from the wrist, for dex-retargeting: z to the fingers, x off the palm."""
        return retargeting_points(self.joints, self.side)

    @cached_property
    def box(self) -> np.ndarray:
        """(4,) left, top, right and bottom of the joints in the frame, pixels."""
        return np.sort(self.pixels, axis=0)[:: JOINTS - 1].ravel()

    @property
    def mixture(self) -> Mixture:
        """Where the pose network put each joint, before any fit or smoothing.

        A saved or offline hand has one Gaussian for a seen joint and one alike for a hidden one.
        """
        if self.detail is None:
            weights = np.column_stack([self.visibility, 1 - self.visibility])
            return Mixture(weights, np.stack([self.joints] * 2, 1), np.stack([self.sigma] * 2, 1))
        seen = self.detail.mixture(self.in_world(None).joints)
        return replace(seen, centres=self._from_camera(seen.centres))

    @property
    def network_guess(self) -> tuple[np.ndarray, np.ndarray]:
        """(21, 3) joints before any fit or smoothing, and their (21,) sigma, in metres."""
        mixture = self.mixture
        guess = mixture.centres[:, 0].copy()
        return guess, mixture.sigma_around(guess)

    @property
    def candidates(self) -> np.ndarray:
        """(21, 11, 3) metres: the centres of each joint's mixture; the first is for a seen one.

        A saved or offline hand has (21, 2, 3).
        """
        return self.mixture.centres

    def in_world(self, world: WorldFrame | None) -> "Hand":
        """The same hand in a world frame, or with None in the optical frame."""
        if world is self.world:
            return self
        old, new = (each.camera_to_world if each else _IDENTITY for each in (self.world, world))
        if np.isnan(old).any():
            raise InputError(
                "the hand is in a world frame that its file does not state, so it cannot be moved"
            )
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
        seen = self.in_world(None) if self.detail else self
        mixture = seen.mixture
        mixture = mixture.moved(seen.joints - mixture.centres[:, 0])
        if self.detail:
            mixture = mixture.narrowed(self.detail.narrowing.astype(float))
        hides = self.detail.hides if self.detail else lambda at: np.zeros(at.shape[:-1], bool)
        hands = draw_hands(
            mixture, seen.pose, self.shape, count, np.random.default_rng(seed), hides
        )
        return self._from_camera(hands) if self.detail else hands

    def mask(self) -> np.ndarray:
        """(height, width) bool: the frame's pixels that show this hand."""
        return self._detail_for("mask").mask_in_frame()

    def keypoint_maps(self) -> np.ndarray:
        """(21, height, width) float32: how much each part of the frame says about each joint."""
        return self._detail_for("keypoint maps").keypoint_maps_in_frame()

    def to_dict(self) -> dict[str, Any]:
        """The hand as in a `.jsonl` file: plain values, with lengths rounded to 0.01 mm."""
        return to_json(self)

    def _detail_for(self, what: str) -> Detail:
        if self.detail is None:
            raise InputError(
                f"a hand from a file has no {what}, nor has an offline one or a rig's; "
                "use Tracker.update"
            )
        return self.detail

    def _from_camera(self, points: np.ndarray) -> np.ndarray:
        return self.world.from_camera(points) if self.world else points
