"""Simulated takes of one hand that pinches, and does other things that look like it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from handcloud.core.camera import Camera
from handcloud.geometry import X, frame_along, unit
from handcloud.model.skeleton import ANGLE_LIMITS, THUMB_TWIST, usual_thumb_twist
from handcloud.model.spheres import JOINT_RADII
from handcloud.simulation.bodies import TEST_BODIES
from handcloud.simulation.hand_poses import random_pose
from handcloud.simulation.person import Arm, ArmPose, Person
from handcloud.simulation.random_scenes import looking_at, pick
from handcloud.simulation.render import BOX, Solid, Viewpoint
from handcloud.simulation.scene import Scene, SimulatedFrame
from handcloud.simulation.sensor import SENSOR_KINDS, random_sensor
from handcloud.simulation.video import FPS, SENSOR

CAMERA = Camera(256, 256, 475.0, 475.0, 127.5, 127.5)
"""The middle of the simulator's usual picture."""
WRIST, ARM_ANGLES = np.array([0.17, 0.32, -0.04]), np.radians([15, 65, -15, 0])
PLAIN = ("pinch", "pinch", "pinch", "near miss", "fist", "other")
"""The movements of a take, in a random order. "other" is a point or the thumb on another finger."""
VARIED = ("pinch", "pinch", "near miss", "loose fist", "grasp", "idle")
REST, CLOSING, HELD, OPENING = 4, 5, 7, 4
"""Frames of each part of a movement. A varied take closes in 4 to 10."""
NEAR_MISS_GAPS = (0.02, 0.035)
"""Metres between the skin of the two fingertips."""
BLOCK_WIDTHS = (0.015, 0.035)
"""Metres, of what a grasp holds."""


class Movement(NamedTuple):
    kind: str
    begun: int
    reached: int
    """The first frame in which the pose is whole."""
    left: int
    """The last such frame."""
    over: int


def take(
    seed: int, varied: bool = False, bodies: range = TEST_BODIES
) -> tuple[list[Movement], Iterator[SimulatedFrame]]:
    """One hand's movements, seen from any side but along its forearm.

    A `varied` take has other movements, at any speed, and a sensor of any kind.
    """
    rng = np.random.default_rng([21 if varied else 18, seed])
    person, side = some_person(rng, bodies), ("right", "left")[seed % 2]
    rest = _apart(rng, person, "open", 0.05)
    poses, movements = [rest] * REST, []
    for kind in rng.permutation(VARIED if varied else PLAIN).tolist():
        kind = str(rng.choice(["point", "other finger"])) if kind == "other" else kind
        goal, after = _goal(rng, person, kind), _apart(rng, person, "open", 0.05)
        begun, closing = len(poses), int(rng.integers(4, 11)) if varied else CLOSING
        poses += [*glide(poses[-1], goal, closing), *[goal] * HELD]
        poses += [*glide(goal, after, OPENING), *[after] * REST]
        reached = begun + closing - 1
        movements.append(Movement(kind, begun, reached, reached + HELD, len(poses)))
    arm = raised_arm(person, side, rest)
    while (direction := unit(rng.normal(size=3))) @ unit(arm.elbow - arm.joints[0]) > 0.7:
        pass
    view, phases = view_of(rng, arm, direction), rng.uniform(0, 6, 3)
    sensor = random_sensor(rng, pick(rng, SENSOR_KINDS)) if varied else SENSOR

    def arm_at(index: int, pose: np.ndarray) -> Arm:
        sway = 0.012 * np.sin(index / FPS * 3 + phases)
        return person.arm(side, ArmPose(WRIST + sway, ARM_ANGLES, pose))

    def frames() -> Iterator[SimulatedFrame]:
        for index, pose in enumerate(poses):
            grasps = [m for m in movements if m.kind == "grasp" and m.begun <= index < m.over]
            blocks = [_block(arm_at(index, poses[each.reached])) for each in grasps]
            yield Scene([arm_at(index, pose)], [], blocks).observe(view, sensor, rng, index / FPS)

    return movements, frames()


def some_person(rng: np.random.Generator, bodies: range = TEST_BODIES) -> Person:
    return Person(rng, int(rng.choice(bodies)), rng.uniform(0.85, 1.1))


def raised_arm(person: Person, side: str, angles: np.ndarray) -> Arm:
    return person.arm(side, ArmPose(WRIST, ARM_ANGLES, angles))


def view_of(rng: np.random.Generator, arm: Arm, direction: np.ndarray) -> Viewpoint:
    centre = arm.joints.mean(axis=0)
    return looking_at(CAMERA, centre + rng.uniform(0.5, 0.8) * direction, centre)


def glide(start: np.ndarray, end: np.ndarray, frames: int) -> list[np.ndarray]:
    shares = np.arange(1, frames + 1) / frames
    return [start + share * share * (3 - 2 * share) * (end - start) for share in shares]


def gap_of(joints: np.ndarray, size: float, joint: int = 8) -> float:
    """Metres from the skin of the thumb's tip to that around another of (21, 3) joints."""
    radii = size * (JOINT_RADII[4] + JOINT_RADII[joint])
    return float(np.linalg.norm(joints[4] - joints[joint]) - radii)


def _gap(person: Person, angles: np.ndarray, joint: int = 8) -> float:
    return gap_of(raised_arm(person, "right", angles).joints, person.hand_size, joint)


def _apart(rng: np.random.Generator, person: Person, kind: str, gap: float) -> np.ndarray:
    while _gap(person, angles := random_pose(rng, kind)) < gap:
        pass
    return angles


def _goal(rng: np.random.Generator, person: Person, kind: str) -> np.ndarray:
    if kind in ("fist", "point"):
        angles = random_pose(rng, str(rng.choice(["fist", "tight fist"])))
        if kind == "point":
            angles[4:8] = np.radians(rng.normal((10, 0, 8, 5), (10, 3, 5, 4)))
        return angles
    if kind == "idle":
        return _apart(rng, person, str(rng.choice(["curled", "sign", "recorded"])), 0.03)
    if kind == "loose fist":  # with the thumb on the index or middle finger
        angles = random_pose(rng, "fist")
        angles[4:20] *= np.tile([rng.uniform(0.4, 0.85), 1, *[rng.uniform(0.75, 0.95)] * 2], 4)
        return _with_gap(person, angles, 0, int(rng.choice((7, 7, 8, 11))), movable=4)
    if kind == "grasp":
        angles, (mcp, pip) = random_pose(rng, "grasp"), rng.uniform((30, 28), (55, 52))
        angles[4:20] = np.radians(rng.normal((mcp, 0, pip, 0.55 * pip), (6, 2, 6, 5), (4, 4))).flat
        return _with_gap(person, angles, rng.uniform(*BLOCK_WIDTHS), movable=4)
    while True:
        angles = random_pose(rng, str(rng.choice(["pinch", "touch"])))
        if kind == "other finger":
            nearest = min(_gap(person, angles, tip) for tip in (12, 16, 20))
            if nearest < 0.005 and _gap(person, angles) > 0.025:
                return angles
        elif _gap(person, angles) < 0.01:
            gap = 0 if kind == "pinch" else rng.uniform(*NEAR_MISS_GAPS)
            return _with_gap(person, angles, gap)


def _with_gap(
    person: Person, angles: np.ndarray, gap: float, joint: int = 8, movable: int = 8
) -> np.ndarray:
    """The nearest pose with the thumb's tip `gap` metres from a joint, by its first angles."""

    def posed(free: np.ndarray) -> np.ndarray:
        moved = np.concatenate([angles[:movable] + free, angles[movable:]])
        moved[THUMB_TWIST] += usual_thumb_twist(*moved[:2]) - usual_thumb_twist(*angles[:2])
        return np.clip(moved, *ANGLE_LIMITS.T)

    def misfit(free: np.ndarray) -> list[float]:
        return [500 * (_gap(person, posed(free), joint) - gap), *free]

    return posed(least_squares(misfit, np.zeros(movable), max_nfev=4 if movable > 4 else 8).x)


def _block(arm: Arm) -> Solid:
    """One that just fits between the tips of thumb and index finger."""
    thumb, index = arm.joints[[4, 8]]
    frame = frame_along(X, index - thumb, index - arm.joints[5])
    half_size = np.array([max(gap_of(arm.joints, arm.size), 0.01) / 2, 0.014, 0.03])
    return Solid(BOX, (thumb + index) / 2 + 0.005 * frame[:, 1], frame, half_size)
