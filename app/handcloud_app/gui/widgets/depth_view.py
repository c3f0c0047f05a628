"""Each camera's depth or colour picture, with the hands over it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from PyQt5.QtCore import QLineF, QPointF, QRectF, QSize, Qt, pyqtSignal
from PyQt5.QtGui import (
    QColor,
    QImage,
    QMouseEvent,
    QPainter,
    QPen,
    QPolygonF,
    QResizeEvent,
    QTransform,
)

from handcloud import Camera, Frame, Hand, WorldFrame
from handcloud.outputs.overlay import depth_picture, hand_colour
from handcloud_app.gui import theme
from handcloud_app.gui.figures import Figure
from handcloud_app.gui.scene.content import BACKGROUND, BONES, Content
from handcloud_app.gui.scene.guides import to_optical
from handcloud_app.gui.widgets.pane import Pane, tag, to_image

_BOX_MARGIN = 10
"""Pixels of the frame around the joints."""
_MASK_OPACITY = 0.22
_CLOUD_SAMPLES = 24
_GAP = 2
"""Pixels between the pictures of a rig."""
_MOST_ENLARGED = 1.2
"""A large picture is thinned before it is shaded, but not so that it must grow by more."""


class _Tile(NamedTuple):
    image: QImage
    size: QSize
    """Of the camera's picture, which `image` may be a thinned copy of."""
    project: Callable[[np.ndarray], np.ndarray]
    """From (n, 3) metres in its camera's optical frame to (n, 2) pixels of that picture."""
    pose: WorldFrame


class DepthView(Pane):
    picked = pyqtSignal(int)
    """The ID of a hand that was clicked."""

    def __init__(self) -> None:
        super().__init__("Depth")
        self._tiles: list[_Tile] = []
        self._figures: list[Figure] = []
        self._layers: frozenset[str] = frozenset()
        self._shown: tuple[Content, list[Hand]] | None = None

    def show_content(self, content: Content, hands: list[Hand]) -> None:
        """`hands` are those of its figures, with their masks."""
        self._layers, self._shown = content.layers, (content, hands)
        self.caption = "Colour" if self._in_colour(content.frame) else "Depth"
        masked = [hand for hand in hands if hand.detail and "masks" in content.layers]
        room = self.width() * self.devicePixelRatioF() / _columns(len(content.cameras))
        self._tiles = [self._tile(frame, pose, masked, room) for frame, pose in content.cameras]
        self._figures = sorted(content.figures, key=lambda each: -each.joints[0, 2])
        self.update()

    def clear(self) -> None:
        self._tiles, self._figures, self._shown, self.caption = [], [], None, "Depth"
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._shown:
            self.show_content(*self._shown)

    def frame_to_pane(self, camera: int = 0) -> QTransform:
        """From the pixels of a camera's picture to the pane's."""
        count, first = len(self._tiles), self._tiles[0].size
        columns = _columns(count)
        rows = math.ceil(count / columns)
        fit = min(self.width() / columns / first.width(), self.height() / rows / first.height())
        cell, (row, column) = (fit * first.width(), fit * first.height()), divmod(camera, columns)
        width, height = self._tiles[camera].size.width(), self._tiles[camera].size.height()
        gap = _GAP * (count > 1)
        scale = min((cell[0] - gap) / width, (cell[1] - gap) / height)
        centred = QTransform().translate(
            self.width() / 2 + (column - (columns - 1) / 2) * cell[0],
            self.height() / 2 + (row - (rows - 1) / 2) * cell[1],
        )
        centred.scale(-scale if self.mirrored else scale, scale)
        return centred.translate(0.5 - width / 2, 0.5 - height / 2)

    def paint_content(self, painter: QPainter) -> None:
        alone = len(self._tiles) == 1
        for camera, tile in enumerate(self._tiles):
            whole = QRectF(-0.5, -0.5, tile.size.width(), tile.size.height())
            area = self.frame_to_pane(camera).mapRect(whole)
            painter.setClipRect(QRectF(self.rect()) if alone else area)
            painter.drawImage(area, tile.image.mirrored(self.mirrored, False))
            for figure in self._before(camera):
                self._paint_figure(
                    painter, camera, figure, min(1.2 / _columns(len(self._tiles)), 1)
                )
                if alone:
                    self._paint_box(painter, figure)
            if not alone:
                corner = area.adjusted(0, 0, -10, -7)
                tag(painter, corner, Qt.AlignRight | Qt.AlignBottom, str(camera + 1), theme.TEXT)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for camera in range(len(self._tiles)):
            for figure in self._before(camera):
                if self._box(camera, figure).contains(event.localPos()):
                    self.picked.emit(figure.hand.id)

    def _in_colour(self, frame: Frame) -> bool:
        return "color" in self._layers and frame.color is not None

    def _tile(self, frame: Frame, pose: WorldFrame, masked: list[Hand], room: float) -> _Tile:
        """`room` is the most pixels of the screen that it can span."""
        color = frame.color if self._in_colour(frame) else None
        height, width = (frame.depth if color is None else color).shape[:2]
        stride = max(int(_MOST_ENLARGED * width / room), 1)
        kept = np.s_[stride // 2 :: stride, stride // 2 :: stride]
        project: Callable[[np.ndarray], np.ndarray]
        if color is not None:
            picture, project = color[kept].copy(), frame.project_to_color
            masked = [] if frame.color_camera else masked
        else:
            shaded = depth_picture(_thinned(frame, kept, stride))
            picture, project = cv2.max(shaded, BACKGROUND), frame.camera.project
        for hand in masked:
            _tint(picture, hand.mask()[kept], hand_colour(hand.id))
        return _Tile(to_image(picture), QSize(width, height), project, pose)

    def _before(self, camera: int) -> list[Figure]:
        """Those that are not behind it."""
        pose = self._tiles[camera].pose
        return [each for each in self._figures if to_optical(each.joints, pose)[:, 2].min() > 0]

    def _paint_figure(self, painter: QPainter, camera: int, figure: Figure, weight: float) -> None:
        def pen(colour: QColor, width: float) -> None:
            painter.setPen(QPen(colour, weight * width, Qt.SolidLine, Qt.RoundCap))

        colour = QColor(*figure.colour)
        if "clouds" in self._layers:
            painter.setPen(QPen(colour.lighter(125), weight * 1.3))
            painter.drawPoints(self._in_pane(camera, figure.cloud(_CLOUD_SAMPLES)))
        if "skeletons" in self._layers:
            joints, faint = self._in_pane(camera, figure.joints), figure.hidden[BONES[:, 0]]
            for bones, width in ((BONES[faint], 0.9), (BONES[~faint], 2.2)):
                pen(colour, width)
                painter.drawLines([QLineF(joints[a], joints[b]) for a, b in bones.tolist()])
            pen(QColor(Qt.white), 4.5)
            painter.drawPoints(self._in_pane(camera, figure.joints[~figure.hidden]))

    def _paint_box(self, painter: QPainter, figure: Figure) -> None:
        hand, colour, box = figure.hand, QColor(*figure.colour), self._box(0, figure)
        if "boxes" in self._layers:
            painter.setPen(QPen(colour.darker(130), 1))
            painter.setBrush(Qt.NoBrush)
            painter.drawRoundedRect(box, 4, 4)
        if "labels" in self._layers:
            text = f"{hand.id} {hand.side} {hand.score:.2f}"
            width = painter.fontMetrics().horizontalAdvance(text) + 6
            left = np.clip(box.center().x() - width / 2, 6, self.width() - width - 6)
            area = QRectF(left, max(box.top() - 20, 4), width, 16)
            tag(painter, area, Qt.AlignCenter, text, colour.name())

    def _pixels(self, camera: int, points: np.ndarray) -> np.ndarray:
        """For (n, 3) metres in the first camera's optical frame."""
        tile = self._tiles[camera]
        return tile.project(to_optical(points, tile.pose)).clip(-1e4, 1e4)

    def _in_pane(self, camera: int, points: np.ndarray) -> QPolygonF:
        pixels = self._pixels(camera, points).tolist()
        return self.frame_to_pane(camera).map(QPolygonF([QPointF(*pixel) for pixel in pixels]))

    def _box(self, camera: int, figure: Figure) -> QRectF:
        pixels = self._pixels(camera, figure.joints)
        corners = pixels.min(axis=0) - _BOX_MARGIN, pixels.max(axis=0) + _BOX_MARGIN
        return self.frame_to_pane(camera).mapRect(QRectF(*(QPointF(*each) for each in corners)))


def _columns(cameras: int) -> int:
    return math.ceil(math.sqrt(cameras))


def _thinned(frame: Frame, kept: tuple[slice, slice], stride: int) -> Frame:
    depth, camera = frame.depth[kept], frame.camera
    fx, fy, cx, cy = np.divide((camera.fx, camera.fy, camera.cx, camera.cy), stride)
    height, width = depth.shape
    return Frame(depth, Camera(width, height, fx, fy, cx, cy, camera.depth_unit), frame.time)


def _tint(picture: np.ndarray, mask: np.ndarray, colour: tuple[int, int, int]) -> None:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    window = np.s_[top : top + height, left : left + width]
    part, inside = picture[window], mask[window]
    part[inside] = part[inside] + _MASK_OPACITY * np.subtract(colour, part[inside])
