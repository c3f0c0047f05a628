"""Things that are not hands, chosen for how well they fool the shipped pose network."""

from functools import cache

import numpy as np

from handcloud.backends import Network, load_network
from handcloud.model.skeleton import placement
from handcloud.perception.crop import CROP_CHANNELS, CROP_SIZE, Cube, holds_a_surface
from handcloud.simulation.scene import Scene, SimulatedFrame
from handcloud.simulation.sensor import OTHER, SKIN
from handcloud_assets import MODEL_FOLDER, POSE_FILE, eight_bit

CLEARANCE = 0.12
"""Metres from a decoy to the centre of any hand."""
_LOOKS = 3


def random_decoy(rng: np.random.Generator, scene: Scene) -> np.ndarray:
    """(3,) a point on a head, trunk, foot, arm or object."""
    style = rng.random()
    small = [solid for solid in scene.solids if solid.half_size.max() < 0.6]
    if style < 0.45 and small:
        solid = small[int(len(small) * rng.random() ** 2)]
        return solid.centre + solid.frame @ (
            solid.half_size * rng.uniform(-2, 2, 3).clip(-0.9, 0.9)
        )
    if style < 0.62:
        arm = scene.arms[rng.integers(len(scene.arms))]
        return rng.choice(arm.mesh.vertices[arm.mesh.faces[arm.mesh.parts < 0, 0]])
    trunk = scene.trunks[0]
    if style < 0.68:  # a foot
        return rng.choice(trunk.vertices[trunk.vertices[:, 2] < trunk.vertices[:, 2].min() + 0.08])
    faces = trunk.faces[trunk.parts == (SKIN if style < 0.85 else OTHER)]
    return trunk.vertices[faces[rng.integers(len(faces)), 0]]


def false_track(
    rng: np.random.Generator, seen: SimulatedFrame, distance: float
) -> tuple[np.ndarray, np.ndarray, float] | None:
    """Follow what lies `distance` metres along the optical axis as if it were a hand.

    Returns the (3,) centre and direction where it ends up, and the network's logit that a hand
    is there; or None if it ends up on nothing or on a hand.
    """
    centre, direction = np.array([0, 0, distance]), rng.normal(size=3)
    crop = np.empty((1, CROP_CHANNELS, CROP_SIZE, CROP_SIZE), np.float32)
    for _ in range(_LOOKS):
        cube = Cube.around(centre, direction, "right", 1.0)
        cube.cut(seen.frame, crop[0])
        if not holds_a_surface(crop[0]):
            return None
        output = _shipped_network()(crop)
        centre, direction = placement(cube.from_crop(output["centre"][0]))
    if any(np.linalg.norm(placement(hand.joints)[0] - centre) < CLEARANCE for hand in seen.hands):
        return None
    return centre, direction, float(output["presence"][0])


@cache
def _shipped_network() -> Network:
    return load_network("cpu", eight_bit(MODEL_FOLDER / POSE_FILE))
