"""The values of a hand that can be plotted."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from handcloud import Hand
from handcloud.model.derived.clinical import CLINICAL_NAMES
from handcloud.model.derived.wrist import WRIST_NAMES
from handcloud.model.skeleton import JOINT_NAMES

_ACRONYMS = ("cmc", "mcp", "pip", "dip", "ip")


class Quantity(NamedTuple):
    name: str
    unit: str
    of: Callable[[Hand], float]
    """For a hand in the frame of the results. NaN where there is no value."""
    least_span: float
    """Of the plot's axis, so that noise alone does not fill it."""
    limits: tuple[float, float] | None = None
    """Of the axis, if it is fixed."""


def _words(name: str) -> str:
    text = " ".join(each.upper() if each in _ACRONYMS else each for each in name.split("_"))
    return text[0].upper() + text[1:]


def _share(name: str, of: Callable[[Hand], float]) -> Quantity:
    return Quantity(name, "%", lambda hand: 100 * of(hand), 100, (0, 100))


def _length(name: str, of: Callable[[Hand], float]) -> Quantity:
    return Quantity(name, "mm", lambda hand: 1000 * of(hand), 20)


def _distance(hand: Hand) -> float:
    return float(np.linalg.norm(hand.palm_position - hand.camera_to_world[:3, 3]))


def _finger_angle(number: int, hand: Hand) -> float:
    return hand.clinical.degrees[number]


def _wrist_angle(number: int, hand: Hand) -> float:
    return hand.wrist_angles.degrees[number] if hand.wrist_bend else np.nan


def _coordinate(joint: int, axis: int, hand: Hand) -> float:
    return hand.joints[joint, axis]


def _of_joint(joint: int) -> list[Quantity]:
    name = _words(JOINT_NAMES[joint])
    return [
        *(
            _length(f"{name} {axis}", partial(_coordinate, joint, n))
            for n, axis in enumerate("xyz")
        ),
        _share(f"{name} visibility", lambda hand: hand.visibility[joint]),
        _length(f"{name} sigma", lambda hand: hand.sigma[joint]),
    ]


GROUPS: dict[tuple[str, ...], list[Quantity]] = {
    (): [
        _length("Thumb to index", lambda hand: hand.gripper.opening),
        _share("Pinch", lambda hand: hand.pinch),
        _share("Grab", lambda hand: hand.grab),
        Quantity("Speed", "mm/s", lambda hand: 1000 * float(np.linalg.norm(hand.velocity)), 100),
        _length("Distance from the camera", _distance),
        _share("Score", lambda hand: hand.score),
    ],
    ("Angles",): [
        Quantity(_words(name), "°", partial(of, number), 20)
        for names, of in ((CLINICAL_NAMES, _finger_angle), (WRIST_NAMES, _wrist_angle))
        for number, name in enumerate(names)
    ],
    **{("Joints", _words(name)): _of_joint(joint) for joint, name in enumerate(JOINT_NAMES)},
}
"""By the menus that lead to them."""
QUANTITIES = {each.name: each for group in GROUPS.values() for each in group}
