"""How a hand's skin looks: solid where the camera sees it, and clear as glass where not."""

import math

import numpy as np

from handcloud.jit import kernel
from handcloud.model.spheres import sphere_centres
from handcloud_app.gui.figures import Figure
from handcloud_app.gui.scene.content import Mesh, Scene
from handcloud_app.gui.scene.surface import hand_surface

_FADE = (0.25, 0.7)
"""The visibilities at which skin is clear, and solid."""
_SOLID, _OVER_SPHERES = 0.96, 0.2
"""The opacity of skin that is seen, and the same while the spheres inside it are on show."""


def lit_skin(figure: Figure, scene: Scene) -> Mesh:
    """Its colours are red, green and blue from 0 to 255, and opacity from 0 to 1."""
    surface = hand_surface(figure.hand)
    spheres = np.column_stack([sphere_centres(figure.joints), figure.hand.shape.sphere_radii])
    solid = _OVER_SPHERES if "spheres" in scene.content.layers else _SOLID
    seen = np.interp(surface.visibility, _FADE, (0, solid))
    base = np.array(figure.colour, float)
    colours = _shade(
        surface.vertices, surface.normals, seen, spheres, base, scene.orbit.eye, scene.light
    )
    colours[:, 3] *= surface.presence
    return Mesh(surface.vertices, colours, surface.faces)


@kernel
def _shade(
    vertices: np.ndarray,
    normals: np.ndarray,
    solidity: np.ndarray,
    spheres: np.ndarray,
    base: np.ndarray,
    eye: np.ndarray,
    light: np.ndarray,
) -> np.ndarray:
    """Soft light, a sheen, shade between the fingers, and a bright rim that outlines clear skin."""
    colours = np.empty((len(vertices), 4), np.float32)
    for i in range(len(vertices)):
        nx, ny, nz = normals[i, 0], normals[i, 1], normals[i, 2]
        x, y, z = eye[0] - vertices[i, 0], eye[1] - vertices[i, 1], eye[2] - vertices[i, 2]
        away = math.sqrt(x * x + y * y + z * z)
        facing = (nx * x + ny * y + nz * z) / away
        halfway = math.sqrt(2 + 2 * (x * light[0] + y * light[1] + z * light[2]) / away) + 0.01
        rim = (1 - min(max(facing, 0.0), 1.0)) ** 2
        lit = nx * light[0] + ny * light[1] + nz * light[2]
        covered = 0.0
        for s in range(len(spheres) if facing > -0.3 else 0):
            dx, dy = spheres[s, 0] - vertices[i, 0], spheres[s, 1] - vertices[i, 1]
            dz = spheres[s, 2] - vertices[i, 2]
            squared = dx * dx + dy * dy + dz * dz + spheres[s, 3] ** 2
            towards = max(nx * dx + ny * dy + nz * dz, 0.0)
            covered += towards * spheres[s, 3] ** 2 / (squared * math.sqrt(squared))
        open_sky = 1 / (1 + 0.9 * covered)
        diffuse = (0.38 + 0.57 * max(0.22 + 0.78 * lit, 0.0)) * open_sky
        sheen = 34 * max((lit + facing) / halfway, 0.0) ** 20 * open_sky
        clear = 1 - solidity[i] / _SOLID
        for k in range(3):
            pale = 0.72 * base[k] + 0.28 * 255
            # As in flesh, a shadow deepens the colour and does not grey it.
            skin = pale * diffuse * (1 - (1 - diffuse) * (1 - base[k] / 255)) + sheen
            colours[i, k] = min(skin + 0.8 * clear * (pale - skin) + 0.35 * rim * pale, 255)
        colours[i, 3] = solidity[i] + (1 - solidity[i]) * (0.1 + 0.65 * rim)
    return colours
