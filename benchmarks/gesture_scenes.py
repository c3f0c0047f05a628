"""The simulated strokes and signs that benchmarks/gestures.py measures on."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from handcloud.geometry import unit
from handcloud.model.hand_pose import angles_near, palm_near
from handcloud.model.skeleton import ANGLE_LIMITS
from handcloud.simulation.hand_poses import random_pose
from handcloud.simulation.person import ArmPose
from handcloud.simulation.random_scenes import looking_at
from handcloud.simulation.scene import Scene, SimulatedFrame
from handcloud.simulation.video import CAMERA, FPS, SENSOR
from handcloud_training.gesture_takes import (
    ARM_ANGLES,
    WRIST,
    glide,
    raised_arm,
    some_person,
    view_of,
)

WAYS = {"left": (1, 0, 0), "right": (-1, 0, 0), "up": (0, 0, 1), "down": (0, 0, -1)}
"""In the body's frame, for a camera that faces it."""


def stroke(seed: int) -> tuple[str, Iterator[SimulatedFrame]]:
    """An open hand that sweeps 30 cm across the picture in 0.23 to 0.4 s, and that direction."""
    rng = np.random.default_rng([20, seed])
    person, way = some_person(rng), list(WAYS)[seed % 4]
    fingers, half = random_pose(rng, "open"), 0.15 * np.array(WAYS[way])
    wrists = [*[WRIST - half] * 8, *glide(WRIST - half, WRIST + half, rng.integers(7, 13))]
    view = looking_at(CAMERA, WRIST + np.array([0, 0.8, 0.08]), WRIST + np.array([0, 0, 0.08]))
    arms = (
        person.arm("right", ArmPose(at, ARM_ANGLES, fingers)) for at in wrists + wrists[-1:] * 6
    )
    return way, (Scene([arm]).observe(view, SENSOR, rng, n / FPS) for n, arm in enumerate(arms))


def letter_stills(poses: Path, each: int, seed: int = 0) -> Iterator[tuple[str, SimulatedFrame]]:
    """Fingerspelt letters from a file of named poses, by other hands and from near the front."""
    rng = np.random.default_rng([19, seed])
    lines = [json.loads(line) for line in poses.read_text("utf-8").splitlines()]
    for letter in "abcdefghiklmnopqrstuvwxy":
        made = [line["hands"][0] for line in lines if f"asl {letter}" in line["names"]]
        for number in range(each):
            hand = made[number % len(made)]
            joints = np.array(hand["joints"]) * (1 if hand["side"] == "right" else -1, 1, 1)
            angles = angles_near(joints, palm_near(joints, 0.094)[0])
            noise = rng.normal(0, np.radians(6), 21)
            noise[5:20:4] /= 2
            arm = raised_arm(some_person(rng), "right", np.clip(angles + noise, *ANGLE_LIMITS.T))
            view = view_of(rng, arm, unit(rng.normal(-arm.back, 0.35)))
            yield letter, Scene([arm]).observe(view, SENSOR, rng)
