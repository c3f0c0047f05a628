"""Simulated scenes in smooth motion: the `simulated` source."""

from collections.abc import Callable
from dataclasses import astuple, dataclass, field

import numpy as np

from handcloud.core.camera import Camera
from handcloud.errors import InputError
from handcloud.geometry import Z, turned
from handcloud.simulation import props
from handcloud.simulation.bodies import TEST_BODIES
from handcloud.simulation.hand_poses import FREE_POSES, TABLE_POSES, random_pose
from handcloud.simulation.person import ArmPose, Person
from handcloud.simulation.props import UP
from handcloud.simulation.random_scenes import EYES, looking_at, pick, reaching
from handcloud.simulation.render import Solid, Viewpoint
from handcloud.simulation.scene import Scene, SimulatedFrame
from handcloud.simulation.sensor import Sensor

FPS = 30.0
KEY_SECONDS = 1.0
_KEYS = 10
CAMERA = Camera(640, 480, 475.0, 475.0, 319.5, 239.5)
SENSOR = Sensor(
    waviness=0.0007, blur=0.002, baselines=(0.03,), edge_loss=0.4, ripple=0.001, noise=0.0012
)


@dataclass(frozen=True)
class Motion:
    """An arm that glides through key poses, one a second, and then back to the first."""

    person: Person
    side: str
    keys: list[ArmPose]

    def pose(self, time: float) -> ArmPose:
        key, share = divmod(time / KEY_SECONDS, 1)
        share = share * share * (3 - 2 * share)
        pair = (astuple(self.keys[int(key + step) % len(self.keys)]) for step in (0, 1))
        return ArmPose(*(a + share * (b - a) for a, b in zip(*pair, strict=True)))


@dataclass(frozen=True)
class Script:
    """Who does what where. Positions are (3,) metres in the world."""

    people: list[Person]
    motions: list[Motion]
    camera_position: np.ndarray
    camera_target: np.ndarray
    solids: list[Solid] = field(default_factory=list)


class SimulatedVideo:
    """Ten seconds of one of the `SCENES`, or of a script, by bodies that training never sees."""

    fps = FPS
    """Frames a second."""

    def __init__(
        self,
        scene: str | Script = "demo",
        seed: int = 0,
        camera: Camera = CAMERA,
        sensor: Sensor = SENSOR,
    ) -> None:
        if seed < 0:
            raise InputError(f"the seed must be 0 or more, not {seed}")
        if isinstance(scene, str):
            if scene not in SCENES:
                raise InputError(f"no simulated scene {scene!r}; choose from {', '.join(SCENES)}")
            scene = SCENES[scene](np.random.default_rng(seed))
        self.camera, self._script, self._seed, self._sensor = camera, scene, seed, sensor
        self._viewpoint = looking_at(camera, scene.camera_position, scene.camera_target)
        self._trunks = [person.trunk() for person in scene.people]

    @property
    def script(self) -> Script:
        """Who does what where."""
        return self._script

    @property
    def viewpoint(self) -> Viewpoint:
        """The camera, and its pose in the scene."""
        return self._viewpoint

    def __len__(self) -> int:
        return round(_KEYS * KEY_SECONDS * FPS)

    def render(self, index: int, color: bool = False) -> SimulatedFrame:
        """Frame number `index`, with the truth about its hands. `color` adds a shaded picture."""
        time = index / FPS
        arms = [each.person.arm(each.side, each.pose(time)) for each in self._script.motions]
        rng = np.random.default_rng([self._seed, index])
        scene = Scene(arms, self._trunks, self._script.solids)
        return scene.observe(self._viewpoint, self._sensor, rng, time, color)


WALL = props.slab(np.array([0, -1.1, 0]), turned(np.eye(3), (0, -np.pi / 2)), (5, 3, 0.1))


def _person(rng: np.random.Generator) -> Person:
    return Person(rng, int(rng.choice(TEST_BODIES)), rng.uniform(0.9, 1.1))


def _showing(rng: np.random.Generator, wrist: tuple[float, float, float]) -> ArmPose:
    """A raised hand with its palm roughly forwards."""
    angles = np.radians(rng.normal((15, 65, -22, 0), (5, 28, 12, 7)))
    return ArmPose(rng.normal(wrist, 0.025), angles, random_pose(rng, pick(rng, FREE_POSES)))


def _gestures(rng: np.random.Generator, person: Person, side: str, aside: float = 0.17) -> Motion:
    return Motion(person, side, [_showing(rng, (aside, 0.3, -0.04)) for _ in range(_KEYS)])


def _from_the_front(people: list[Person], motions: list[Motion], distance: float = 0.95) -> Script:
    return Script(people, motions, np.array([0, distance, 0.08]), 0.06 * UP, [WALL])


def _facing(*sides: str) -> Callable[[np.random.Generator], Script]:
    def script(rng: np.random.Generator) -> Script:
        person = _person(rng)
        return _from_the_front([person], [_gestures(rng, person, side) for side in sides])

    return script


def _crossing(rng: np.random.Generator) -> Script:
    person = _person(rng)
    motions = [
        Motion(person, side, [_showing(rng, (x, y, -0.06)) for x in (0.16, -0.07) * (_KEYS // 2)])
        for side, y in (("right", 0.41), ("left", 0.27))
    ]
    return _from_the_front([person], motions, 1.0)


def _four(rng: np.random.Generator) -> Script:
    people = [_person(rng), _person(rng)]
    for person, sign in zip(people, (-1, 1), strict=True):
        person.position = np.array([0.28 * sign, 0, 0])
        person.rotation = turned(np.eye(3), (Z, 0.15 * sign))
    motions = [_gestures(rng, each, side, 0.12) for each in people for side in ("right", "left")]
    return _from_the_front(people, motions, 1.2)


def _at_a_table(position: np.ndarray) -> Callable[[np.random.Generator], Script]:
    def script(rng: np.random.Generator) -> Script:
        person, motions = _person(rng), []
        for side in ("right", "left"):
            keys = [
                reaching(rng, random_pose(rng, pick(rng, TABLE_POSES)), -0.26) for _ in range(_KEYS)
            ]
            for key in keys:
                key.wrist[:2] = rng.normal((0.15, 0.36), 0.025)
            motions.append(Motion(person, side, keys))
        top = np.array([0, 0.65, -0.38])
        things = props.clutter(rng, np.array([0, 0.85, -0.38]), np.eye(3), 0.2, 3)
        solids = [props.slab(top, np.eye(3), (0.9, 0.5, 0.02)), WALL, *things]
        return Script([person], motions, position, np.array([0, 0.43, -0.28]), solids)

    return script


SCENES: dict[str, Callable[[np.random.Generator], Script]] = {
    "demo": _facing("right", "left"),
    "one": _facing("right"),
    "crossing": _crossing,
    "four": _four,
    "table": _at_a_table(np.array([0.1, 0.95, 0.25])),
    "first-person": _at_a_table(EYES),
    "empty": _facing(),
}
