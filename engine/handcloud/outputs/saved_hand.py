"""Rebuilds a `Hand` from the values that a file holds of it."""

import math
from collections.abc import Mapping
from dataclasses import fields
from functools import lru_cache
from typing import Any

import numpy as np

from handcloud.core.world import WorldFrame
from handcloud.errors import InputError
from handcloud.interaction.gestures import check_name
from handcloud.model.derived.bones import mirror
from handcloud.model.derived.clinical import ClinicalAngles
from handcloud.model.derived.gripper import Gripper
from handcloud.model.derived.openxr import OPENXR_NAMES, OpenXrJoints
from handcloud.model.hand_pose import HandPose
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import PARENTS, REFERENCE_OFFSETS, SIDES, pose_skeleton
from handcloud.tracking.hand import Hand
from handcloud.tracking.hand_fields import FIELDS, Field

_OPTIONAL = ("pixels", "camera_to_world")
"""Files of release 0.2.0 lack these. Where they cannot be rebuilt, they are NaN."""
_LATER = {"filled", "gesture", "outlined"} | {
    name for name in FIELDS if name.startswith(("gripper.", "wrist_angles."))
}
"""They also lack these, for which a `Hand` then has its own values."""
_WORDS = {"side": SIDES, "coordinates": ("optical", "world")}
_GROUPS: dict[str, Any] = {
    "clinical": ClinicalAngles,
    "wrist_angles": ClinicalAngles,
    "openxr": OpenXrJoints,
    "gripper": Gripper,
}
_STORED = {field.name for field in fields(Hand)}
_OWN_JOINTS = np.flatnonzero(
    [
        name == "thumb_metacarpal" or not name.endswith(("palm", "metacarpal"))
        for name in OPENXR_NAMES
    ]
)
"""The OpenXR joints that are our 21."""


class UnstatedWorld(WorldFrame):
    """The world frame of a file that does not say where the camera was. Its matrix is NaN."""

    def __post_init__(self) -> None:
        pass


def saved_hand(given: Mapping[str, Any]) -> Hand:
    """From the value of each of `FIELDS`, by name."""
    absent = _LATER - given.keys()
    values = {name: _checked(field, given) for name, field in FIELDS.items() if name not in absent}
    _check_finite(values)
    if values["coordinates"] == "optical":
        values["camera_to_world"], values["world"] = np.eye(4), None
        if "pixels" not in given:
            values["pixels"] = _pixels_from_box(values["joints"], values["box"])
    else:
        values["world"] = _world(values["camera_to_world"].tobytes())
    values["pose"], values["shape"] = _pose_and_shape(values)
    for group, kind in _GROUPS.items():
        parts = [values.pop(f"{group}.{part}", None) for part in kind._fields]
        if all(part is not None for part in parts):
            values[group] = kind(*parts)
    if "outlined" in values:
        values["outlined"] = tuple(values["outlined"].tolist())
    if "wrist_angles" in values and values["wrist_angles"].seen.all():
        values["wrist_bend"] = tuple(np.radians(values["wrist_angles"].degrees).tolist())
    hand = Hand(**{name: values.pop(name) for name in _STORED & values.keys()})
    # The rest fill its cached properties: derived again from rounded numbers, they would differ.
    del values["coordinates"], values["angles"]
    vars(hand).update(values)
    return hand


def _checked(field: Field, given: Mapping[str, Any]) -> Any:
    name = field.name
    if name not in given:
        if name in _OPTIONAL:
            return np.full(field.shape, np.nan)
        raise InputError(f"a hand has no {name}")
    if name == "gesture":
        if given[name] in (None, ""):
            return None
        check_name(given[name])
        return given[name]
    if name in _WORDS:
        if given[name] not in _WORDS[name]:
            raise InputError(f"{name} must be {' or '.join(_WORDS[name])}, not {given[name]!r:.40}")
        return str(given[name])
    try:
        array = np.array(given[name], float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{_expected(field)}: {error}") from error
    if array.shape != field.shape:
        raise InputError(_expected(field))
    if field.decimals is None:
        if not all(map(math.isfinite, array.flat)) or (field.dtype == "i8" and array % 1):
            raise InputError(_expected(field))
        array = array.astype(field.dtype)
    return array if field.shape else array.item()


def _check_finite(values: Mapping[str, Any]) -> None:
    """All floats are looked at together, and one by one only to name a fault."""
    floats = [name for name in values if FIELDS[name].decimals is not None]
    if not np.isfinite(np.concatenate([values[name] for name in floats], axis=None)).all():
        for name in floats:
            if np.any(np.isinf(values[name]) if name in _OPTIONAL else ~np.isfinite(values[name])):
                raise InputError(_expected(FIELDS[name]))


def _expected(field: Field) -> str:
    if field.shape:
        return f"{field.name} must be {'×'.join(map(str, field.shape))} numbers"
    return f"{field.name} must be a {'whole' if field.dtype == 'i8' else 'finite'} number"


@lru_cache
def _world(camera_to_world: bytes) -> WorldFrame:
    matrix = np.frombuffer(camera_to_world).reshape(4, 4)
    return UnstatedWorld(matrix) if np.isnan(matrix).all() else WorldFrame(matrix)


def _pose_and_shape(values: Mapping[str, Any]) -> tuple[HandPose, HandShape]:
    from scipy.spatial.transform import Rotation  # slow to import

    joints, angles = values["joints"], values["angles"]
    rotation = Rotation.from_quat(values["palm_xyzw"]).as_matrix() * mirror(values["side"])
    frames = pose_skeleton(REFERENCE_OFFSETS, angles)[1].take(PARENTS, axis=0)
    offsets = np.einsum("jik,ji->jk", frames, (joints - joints.take(PARENTS, axis=0)) @ rotation)
    radii = values["openxr.radii"][_OWN_JOINTS]
    if not (offsets[1:].any(axis=1).all() and radii.min() > 0):
        raise InputError("a hand has a bone without length or girth")
    return HandPose(rotation, joints[0].copy(), angles), HandShape(offsets, radii)


def _pixels_from_box(joints: np.ndarray, box: np.ndarray) -> np.ndarray:
    """(21, 2) for joints in the optical frame: their box gives the camera's scale and centre."""
    with np.errstate(all="ignore"):
        rays = joints[:, :2] / joints[:, 2:]
        return box[:2] + (box[2:] - box[:2]) * (rays - rays.min(axis=0)) / np.ptp(rays, axis=0)
