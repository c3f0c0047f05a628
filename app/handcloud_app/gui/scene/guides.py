"""What gives the 3D view its bearings: the grid, the axes, the cameras and the zone."""

import itertools
import math

import numpy as np

from handcloud import Camera, WorldFrame, Zone
from handcloud.core.zone import FARTHEST_HAND
from handcloud.tracking.working_range import working_range
from handcloud_app.gui.scene.content import BACKGROUND, Content, Scene

Colour = tuple[int, int, int]

AXIS_COLOURS = ((255, 107, 107), (110, 220, 130), (91, 157, 255))
"""Of x, y and z."""
ZONE_COLOUR = (150, 235, 200)
GRID_METRES = 0.1

_CAMERA_COLOUR, _GRID_COLOUR, _RANGE_COLOUR = (214, 222, 240), (190, 204, 236), (52, 62, 86)
_GRID_LIFT = np.array([0, 0, 0.006])
"""Metres above the plane, or the noise of the table's own points would bury it."""
_CAMERA_LENGTH = 0.06
"""Metres."""
_LOOMING = 0.6
"""A camera is left out within this share of the viewpoint's distance, as it would fill the view."""
_OPEN_SIDE = 5.0
"""Metres at which a box's side is drawn if it has no limit."""
_PIECES = 8
"""Of each line, so that it can fade along its length."""
_AROUND = [(k, (k + 1) % 4) for k in range(4)]
_BOX_EDGES = [(a, b) for a, b in itertools.combinations(range(8), 2) if (a ^ b).bit_count() == 1]


def to_optical(points: np.ndarray, world: WorldFrame | None) -> np.ndarray:
    """(..., 3) metres from the world, if there is one."""
    return (points - world.camera_position) @ world.rotation if world else points


def drawn_box(zone: Zone) -> np.ndarray:
    """(2, 3) least and greatest corner, metres in the zone's frame, with no side at infinity."""
    return np.nan_to_num(np.asarray(zone.box), posinf=_OPEN_SIDE, neginf=-_OPEN_SIDE)


def box_corners(zone: Zone) -> np.ndarray:
    """(8, 3) metres."""
    return to_optical(np.array(list(itertools.product(*drawn_box(zone).T))), zone.world)


def framed_guides(content: Content) -> list[np.ndarray]:
    """What the view keeps in sight beside the hands, each as (n, 3) metres."""
    framed = []
    if content.rig and "guides" in content.layers:
        framed.append(np.array([pose.camera_position for pose in content.rig.poses]))
    if content.zone and content.zone.box is not None and "zone" in content.layers:
        framed.append(box_corners(content.zone))
    return framed


def rods_of(scene: Scene) -> list[tuple[np.ndarray, Colour]]:
    """The bold guides, each as (n, 2, 3) ends in metres and a colour."""
    rods: list[tuple[np.ndarray, Colour]] = []
    content, eye, looming = scene.content, scene.orbit.eye, _LOOMING * scene.orbit.distance
    if "guides" in content.layers:
        for frame, pose in content.cameras:
            if math.dist(eye, pose.camera_position) > looming:
                pyramid = _frustum(frame.camera, 0, _CAMERA_LENGTH)[4:]
                rods.append((pose.from_camera(pyramid), _CAMERA_COLOUR))
        for axis, colour in enumerate(AXIS_COLOURS if content.world else ()):
            ends = np.array([[(0, 0, 0), GRID_METRES * np.eye(3)[axis]]]) + _GRID_LIFT
            rods.append((to_optical(ends, content.world), colour))
    if (zone := content.zone) and "zone" in content.layers:
        if zone.box is not None:
            rods.append((box_corners(zone)[_BOX_EDGES], ZONE_COLOUR))
        limits = [z for z in (zone.near, zone.far) if 0 < z <= FARTHEST_HAND]
        rods += [(_frustum(content.frame.camera, z, z)[:4], ZONE_COLOUR) for z in limits]
    return rods


def faint_lines(scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    """(n, 2, 3) ends in metres and (n, 3) RGB from 0 to 1: the grid.

    Without a world frame, they outline the working range while no hand is in it.
    """
    content, orbit, camera = scene.content, scene.orbit, scene.content.frame.camera
    if "guides" not in content.layers or (content.figures and not content.world):
        return np.zeros((0, 2, 3)), np.zeros((0, 3))
    if world := content.world:
        centre = world.from_camera(orbit.target) * (1, 1, 0)
        ends, colour = to_optical(_grid(centre, orbit.reach), world), _GRID_COLOUR
        centre = to_optical(centre, world)
    else:
        ends, colour, centre = _frustum(camera, *working_range(camera)), _RANGE_COLOUR, orbit.target
        shares = np.linspace(0, 1, _PIECES + 1).repeat(2)[1:-1, None]
        ends = (ends[:, :1] + shares * (ends[:, 1:] - ends[:, :1])).reshape(-1, 2, 3)
    strength = 1 - np.linalg.norm(ends.mean(axis=1) - centre, axis=1) / orbit.reach
    shown = strength > 0
    return ends[shown], (BACKGROUND + strength[shown, None] * np.subtract(colour, BACKGROUND)) / 255


def _grid(centre: np.ndarray, reach: float) -> np.ndarray:
    """(n, 2, 3) metres, world frame: the sides of the cells within `reach` of `centre`."""
    steps = np.arange(-(count := min(round(reach / GRID_METRES), 30)), count + 1)
    nodes = np.round(centre / GRID_METRES) + [(x, y, 0) for x in steps for y in steps]
    sides = [np.stack([nodes, nodes + step], axis=1) for step in ((1, 0, 0), (0, 1, 0))]
    return GRID_METRES * np.concatenate(sides) + _GRID_LIFT


def _frustum(camera: Camera, near: float, far: float) -> np.ndarray:
    """(12, 2, 3) metres in the camera's own frame: the near edges, the far ones, the sides."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (camera.width, camera.height)
    points = np.concatenate([camera.unproject(corners, z) for z in (near, far)])
    return points[np.concatenate([_AROUND, np.add(_AROUND, 4), [(k, k + 4) for k in range(4)]])]
