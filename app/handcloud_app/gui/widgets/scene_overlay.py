"""What the window paints over the 3D picture: names, the zone's handles, a compass and a legend."""

import numpy as np
from PyQt5.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt5.QtGui import QColor, QPainter, QPen

from handcloud import Zone
from handcloud_app.gui import theme
from handcloud_app.gui.scene.content import Scene
from handcloud_app.gui.scene.guides import AXIS_COLOURS, GRID_METRES, ZONE_COLOUR
from handcloud_app.gui.widgets.pane import MARGIN, plate, tag
from handcloud_app.gui.zone_handles import handles, side_corners

_COMPASS = 22
"""Pixels along each of its axes."""


class Overlay:
    """For the picture of `scene`, which fills `area` of its pane."""

    def __init__(self, scene: Scene, area: QRectF, mirrored: bool) -> None:
        self.scene, self._area, self._mirrored = scene, area, mirrored
        self.size = round(area.width()), round(area.height())

    def in_pane(self, points: np.ndarray) -> np.ndarray:
        """(n, 2) pixels for (n, 3) metres in the optical frame. NaN is behind the viewpoint."""
        x, y, ahead = self.scene.orbit.project(points, self.size).T
        x = self._area.right() - x if self._mirrored else self._area.left() + x
        return np.where(ahead[:, None] > 0.01, np.c_[x, self._area.top() + y], np.nan)

    def handles(self) -> np.ndarray:
        """(6, 2) pixels of the zone's sides, or none."""
        content = self.scene.content
        if content.zone and content.zone.box is not None and "zone" in content.layers:
            return self.in_pane(handles(content.zone))
        return np.zeros((0, 2))

    def paint_names(self, painter: QPainter, doing: dict[int, str], points: int) -> None:
        """What each hand is doing, in a font of so many `points`, and the number of each camera."""
        content = self.scene.content
        if content.rig and "guides" in content.layers:
            places = self.in_pane(np.array([pose.camera_position for pose in content.rig.poses]))
            for number, place in enumerate(places, 1):
                _name(painter, place, str(number), theme.TEXT)
        painter.save()
        font = painter.font()
        font.setPointSize(points)
        painter.setFont(font)
        for figure in content.figures if "labels" in content.layers else ():
            if text := doing.get(figure.hand.id):
                places = self.in_pane(figure.joints)
                above = np.array([places[:, 0].mean(), places[:, 1].min() - points])
                _name(painter, above, text, QColor(*figure.colour).name())
        painter.restore()

    def paint_tools(self, painter: QPainter, side: int | None) -> None:
        """`side` is that of the zone's box to light up."""
        content = self.scene.content
        if content.zone and side is not None and len(self.handles()):
            self._paint_side(painter, content.zone, side)
        painter.setPen(QPen(QColor(theme.CANVAS), 2))
        painter.setBrush(QColor(*ZONE_COLOUR))
        for place in self.handles():
            if np.isfinite(place).all():
                painter.drawEllipse(QPointF(*place), 6, 6)
        if content.world and "guides" in content.layers:
            self._paint_compass(painter, content.world.rotation)
        if content.figures and "clouds" in content.layers:
            self._paint_legend(painter)

    def _paint_side(self, painter: QPainter, zone: Zone, side: int) -> None:
        corners = self.in_pane(side_corners(zone, side))
        if np.isfinite(corners).all():
            painter.setPen(Qt.NoPen)
            painter.setBrush(QColor(*ZONE_COLOUR, 46))
            painter.drawPolygon(*(QPointF(*each) for each in corners))
        text = f"{'xyz'[side % 3]} {'≥≤'[side // 3]} {np.asarray(zone.box).flat[side] + 0:g} m"
        _name(painter, self.handles()[side] - (0, 4), text, QColor(*ZONE_COLOUR).name())

    def _paint_compass(self, painter: QPainter, to_world: np.ndarray) -> None:
        centre = self._area.bottomRight() - QPointF(2.1 * _COMPASS, 3.4 * _COMPASS)
        painter.setPen(Qt.NoPen)
        painter.setBrush(plate())
        painter.drawEllipse(centre, 1.8 * _COMPASS, 1.8 * _COMPASS)
        axes = to_world @ self.scene.orbit.optical_to_view()[:2, :3].T * _COMPASS
        for name, (x, y), colour in zip("xyz", axes, AXIS_COLOURS, strict=True):
            along = QPointF(-x if self._mirrored else x, y)
            painter.setPen(QPen(QColor(*colour), 2, Qt.SolidLine, Qt.RoundCap))
            painter.drawLine(QLineF(centre, centre + along))
            place = QRectF(-8, -8, 16, 16).translated(centre + 1.35 * along)
            painter.drawText(place, Qt.AlignCenter, name)
        area = self._area.adjusted(0, 0, -MARGIN, -MARGIN)
        text = f"{100 * GRID_METRES:g} cm grid"
        tag(painter, area, Qt.AlignRight | Qt.AlignBottom, text, theme.MUTED)

    def _paint_legend(self, painter: QPainter) -> None:
        area = self._area.adjusted(MARGIN, 0, 0, -MARGIN)
        tag(painter, area, Qt.AlignBottom, "     where a hidden joint may be", theme.MUTED)
        middle = area.bottomLeft() + QPointF(6, -painter.fontMetrics().height() / 2)
        painter.setPen(QPen(QColor(theme.TEXT), 2, Qt.SolidLine, Qt.RoundCap))
        for offset in ((-4, 2), (-2, -1), (0, 3), (1, -4), (2, 0), (5, -2)):
            painter.drawPoint(middle + QPointF(*offset))


def _name(painter: QPainter, place: np.ndarray, text: str, colour: str) -> None:
    """Centred just above a (2,) pixel."""
    if np.isfinite(place).all():
        area = QRectF(place[0] - 200, place[1] - 110, 400, 100)
        tag(painter, area, Qt.AlignHCenter | Qt.AlignBottom, text, colour)
