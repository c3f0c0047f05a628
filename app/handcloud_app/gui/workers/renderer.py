"""The 3D process: Open3D draws each scene in a hidden window, and the picture is sent back."""

import math
import os
import time
from dataclasses import dataclass

import cv2
import numpy as np

from handcloud.errors import HandcloudError, reworded
from handcloud_app.gui.orbit import FOCAL_LENGTH
from handcloud_app.gui.priority import give_way
from handcloud_app.gui.scene.cloud import point_cloud
from handcloud_app.gui.scene.content import BACKGROUND, Scene
from handcloud_app.gui.scene.guides import faint_lines
from handcloud_app.gui.scene.solids import solid_mesh
from handcloud_app.gui.scene.translucent import NEAREST, draw_translucent
from handcloud_app.gui.workers.link import Ended, Link
from handcloud_app.gui.workers.messages import reporting

_REST = 0.3
"""After each picture it sleeps for this share of the processor time that the picture took."""
_FARTHEST = 30.0


@dataclass(frozen=True)
class Rendered:
    picture: np.ndarray
    """(height, width, 3) uint8 RGB."""


def render(link: Link) -> None:
    give_way()
    os.environ.setdefault("LP_NUM_THREADS", "0")  # software OpenGL would take every core
    cv2.setNumThreads(1)
    with reporting(link):
        canvas = _Canvas()
        while not isinstance(scene := link.receive(), Ended):
            began = time.process_time()
            link.send(Rendered(canvas.draw(scene)))
            time.sleep(_REST * (time.process_time() - began))


def _smoothed(picture: np.ndarray, point_size: float) -> np.ndarray:
    """With the cracks between points closed, and the steps of edges softened."""
    side = 2 * math.ceil(point_size / 4) + 1
    closed = cv2.morphologyEx(picture, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    cv2.copyTo(closed, cv2.inRange(picture, BACKGROUND, BACKGROUND), picture)
    return cv2.GaussianBlur(picture, (3, 3), 0.55)


class _Canvas:
    def __init__(self) -> None:
        with reworded(HandcloudError, "Open3D cannot be loaded", ImportError, OSError):
            import open3d

        open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)
        self._open3d = open3d
        self._window = open3d.visualization.Visualizer()
        self._size = (0, 0)
        self._points = open3d.geometry.PointCloud()
        self._lines = open3d.geometry.LineSet()
        self._solids = open3d.geometry.TriangleMesh()

    def draw(self, scene: Scene) -> np.ndarray:
        utility = self._open3d.utility
        vectors = utility.Vector3dVector
        cloud = point_cloud(scene)
        self._points.points, self._points.colors = vectors(cloud.points), vectors(cloud.colours)
        ends, colours = faint_lines(scene)
        self._lines.points, self._lines.colors = vectors(ends.reshape(-1, 3)), vectors(colours)
        numbers = np.arange(2 * len(ends), dtype=np.int32)
        self._lines.lines = utility.Vector2iVector(numbers.reshape(-1, 2))
        vertices, colours, triangles = solid_mesh(scene)
        self._solids.vertices, self._solids.vertex_colors = vectors(vertices), vectors(colours)
        self._solids.triangles = utility.Vector3iVector(triangles.astype(np.int32))
        if scene.size != self._size:
            self._open_window(scene.size)
        for geometry in (self._points, self._lines, self._solids):
            self._window.update_geometry(geometry)
        self._window.get_render_option().point_size = cloud.point_size
        self._aim(scene)
        drawn = self._window.capture_screen_float_buffer(do_render=True)
        picture = cv2.convertScaleAbs(np.asarray(drawn), alpha=255)
        picture = _smoothed(picture, cloud.point_size)
        draw_translucent(picture, scene, cloud)
        return picture

    def _open_window(self, size: tuple[int, int]) -> None:
        """Open3D's window cannot be resized, so each size gets a new one."""
        if any(self._size):
            self._window.destroy_window()
            self._window = self._open3d.visualization.Visualizer()
        self._size = size
        if not self._window.create_window("handcloud", *size, visible=False):
            raise HandcloudError("OpenGL 3.3 is missing. Install a graphics driver, or Mesa")
        for geometry in (self._points, self._lines, self._solids):
            self._window.add_geometry(geometry)
        style = self._window.get_render_option()
        style.background_color = np.divide(BACKGROUND, 255)
        style.light_on, style.mesh_show_back_face = False, True

    def _aim(self, scene: Scene) -> None:
        view = self._window.get_view_control()
        lens = view.convert_to_pinhole_camera_parameters()
        width, height = lens.intrinsic.width, lens.intrinsic.height
        focal = FOCAL_LENGTH * min(width, height)
        lens.intrinsic.set_intrinsics(
            width, height, focal, focal, width / 2 - 0.5, height / 2 - 0.5
        )
        lens.extrinsic = scene.orbit.optical_to_view()
        view.set_constant_z_near(NEAREST)
        view.set_constant_z_far(_FARTHEST)
        view.convert_from_pinhole_camera_parameters(lens, allow_arbitrary=True)
