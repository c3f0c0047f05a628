"""A scene, and the labelled frame that a sensor sees of it."""

from dataclasses import dataclass, field

import numpy as np

from handcloud.core.frame import Frame
from handcloud.model.skeleton import JOINTS
from handcloud.model.spheres import JOINT_RADII
from handcloud.simulation.person import Arm
from handcloud.simulation.render import Canvas, Mesh, Solid, Viewpoint
from handcloud.simulation.sensor import SKIN, Sensor

LABELS_PER_HAND = 24
LEAST_SEEN_AREA = 0.0016
"""Square metres of a hand that must be seen for it to count as being there."""
VISIBLE_SHARE = 0.35
"""A joint is visible when this share of its sphere's outline is filled by its own skin."""
TINTS = np.array([(120, 140, 165), (70, 50, 40), (230, 175, 145)])
"""Red, green and blue of each material: other things, hair and skin."""


@dataclass
class SimulatedHand:
    """The truth about one hand in one frame."""

    side: str
    """Either "left" or "right"."""
    size: float
    """Its length, as a multiple of `skeleton.REFERENCE_LENGTH`."""
    joints: np.ndarray
    """(21, 3) metres, optical frame."""
    angles: np.ndarray
    """(21,) radians."""
    visible: np.ndarray
    """(21,) bool."""
    seen_area: float
    """Square metres of the hand that the sensor measured, for a hand of size 1."""


@dataclass(frozen=True)
class SimulatedFrame:
    """A simulated picture and its labels."""

    frame: Frame
    """What the sensor gave."""
    hands: list[SimulatedHand]
    """Every hand of the scene, seen or not."""
    instances: np.ndarray
    """(height, width) uint8: 1 + the index of the hand that each pixel shows, or 0."""


@dataclass
class Scene:
    arms: list[Arm] = field(default_factory=list)
    trunks: list[Mesh] = field(default_factory=list)
    solids: list[Solid] = field(default_factory=list)

    def observe(
        self,
        viewpoint: Viewpoint,
        sensor: Sensor,
        rng: np.random.Generator,
        time: float = 0.0,
        color: bool = False,
    ) -> SimulatedFrame:
        canvas, camera = Canvas(viewpoint), viewpoint.camera
        for index, arm in enumerate(self.arms):
            canvas.draw_mesh(arm.mesh, (index + 1) * LABELS_PER_HAND)
        for trunk in self.trunks:
            canvas.draw_mesh(trunk)
        canvas.draw_solids(self.solids)
        depth = sensor.measure(canvas.depth, np.minimum(canvas.labels, SKIN), camera.fx, rng)

        seen = (canvas.labels >= LABELS_PER_HAND) & (depth > 0)
        areas = np.bincount(
            canvas.labels[seen],
            canvas.depth[seen] ** 2 / (camera.fx * camera.fy),
            minlength=(len(self.arms) + 1) * LABELS_PER_HAND,
        ).reshape(-1, LABELS_PER_HAND)
        hands = [
            SimulatedHand(
                arm.side,
                arm.size,
                viewpoint.to_camera(arm.joints),
                arm.finger_angles,
                area[:JOINTS] > VISIBLE_SHARE * np.pi * (JOINT_RADII * arm.size) ** 2,
                area.sum() / arm.size**2,
            )
            for arm, area in zip(self.arms, areas[1:], strict=True)
        ]
        frame = Frame(depth, camera, time, color=canvas.shaded(TINTS) if color else None)
        return SimulatedFrame(frame, hands, canvas.labels // LABELS_PER_HAND)
