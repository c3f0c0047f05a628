"""The 3D view. It asks the renderer for one picture at a time, always of the newest scene."""

import math
import time
from copy import copy
from functools import partial

import numpy as np
from PyQt5.QtCore import QEvent, QPoint, QRectF, QSettings, Qt, QTimer, pyqtSignal
from PyQt5.QtGui import QColor, QImage, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PyQt5.QtWidgets import QFrame, QHBoxLayout

from handcloud import Frame
from handcloud_app.gui import theme
from handcloud_app.gui.orbit import VIEWPOINTS, Orbit, scene_extent
from handcloud_app.gui.scene.content import Content, Scene
from handcloud_app.gui.widgets.controls import action, button
from handcloud_app.gui.widgets.pane import MARGIN, Pane, tag, to_image
from handcloud_app.gui.widgets.scene_overlay import Overlay
from handcloud_app.gui.worker import Worker
from handcloud_app.gui.workers.link import Ended
from handcloud_app.gui.workers.messages import Failure
from handcloud_app.gui.workers.renderer import Rendered, render
from handcloud_app.gui.zone_handles import Drag

_MOST_PIXELS = 2_000_000
_RESIZE_MILLISECONDS, _REMINDER_MILLISECONDS = 200, 4000
_DEGREES_A_PIXEL = 0.4
_WAIT_FOR_HANDS_SECONDS = 3.0
_FARTHEST_FRAMED = 1.2
"""Metres from the hands, along each axis."""
_HANDLE_PIXELS = 12
_SWAY_DEGREES, _SWAY_SECONDS = 20, 16


class SceneView(Pane):
    zone_dragged = pyqtSignal(object)
    """The six numbers of the new box."""

    def __init__(self) -> None:
        super().__init__("3D")
        self.orbit = Orbit()
        self.image = QImage()
        self.pictures = 0
        """How many the renderer has drawn."""
        self._content: Content | None = None
        self._asked: Scene | None = None
        self._drawn: Scene | None = None
        self._drag: Drag | None = None
        self._side: int | None = None
        """Of the zone's box, whose handle is under the pointer or held."""
        self._doing: dict[int, str] = {}
        self._busy = self._stale = self._presenting = self._swaying = False
        self._followed = self._hands_seen = -math.inf
        self._mouse = QPoint()
        self._failure: tuple[str, str] | None = None
        self.setMinimumWidth(380)
        self.setMouseTracking(True)
        self._resizing = QTimer(singleShot=True, interval=_RESIZE_MILLISECONDS)
        self._resizing.timeout.connect(self._redraw)
        self._reminder = QTimer(singleShot=True, interval=_REMINDER_MILLISECONDS)
        self._reminder.timeout.connect(self.update)
        self.renderer = Worker(render)
        self.renderer.said.connect(self._hear)

        self._buttons, corner = QFrame(), QHBoxLayout(self)
        corner.setContentsMargins(6, 6, 6, 6)
        corner.addWidget(self._buttons, 0, Qt.AlignTop | Qt.AlignRight)
        row = QHBoxLayout(self._buttons, spacing=0)
        row.setContentsMargins(0, 0, 0, 0)
        for number, name in enumerate(VIEWPOINTS, 1):
            row.addWidget(button(action(self, name, str(number), partial(self.look_from, name))))
        action(self, "Zoom in", "+", lambda: self._magnify(1.2))
        action(self, "Zoom out", "-", lambda: self._magnify(1 / 1.2))
        name = QSettings().value("viewpoint")
        self._viewpoint = name if name in VIEWPOINTS else "Angled"
        self.orbit.look_from(self._viewpoint)

    @property
    def settled(self) -> bool:
        """Whether the picture on show is of the newest scene."""
        return not (self._busy or self._stale or self.image.isNull())

    @property
    def failed(self) -> bool:
        return self._failure is not None

    def show_content(self, content: Content, doing: dict[int, str]) -> None:
        """`doing` has the words for each hand's gesture and events, by its ID."""
        before, self._content, self._doing = self.orbit.level, content, doing
        self.orbit.stand_in(content.world)
        if not np.allclose(before, self.orbit.level):
            self.orbit.look_from(self._viewpoint)
        if self._swaying:
            turns = (time.monotonic() - self._presented) / _SWAY_SECONDS
            self.orbit.sway = _SWAY_DEGREES * math.sin(2 * math.pi * turns)
        self._redraw()

    def follow(self, frame: Frame, hands: np.ndarray, around: np.ndarray, at_once: bool) -> None:
        """Frames the joints of `hands`, or the scene once there have been none for a while.

        What is `around` them stays in view too. Both are (n, 3) metres in the optical frame.
        """
        now = time.monotonic()
        seconds, self._followed = math.inf if at_once else now - self._followed, now
        if len(hands):
            self._hands_seen = now
        elif now - self._hands_seen > _WAIT_FOR_HANDS_SECONDS:
            hands = scene_extent(frame)
        if len(hands) and not self._drag:
            middle = hands.mean(axis=0)
            near = np.clip(around, middle - _FARTHEST_FRAMED, middle + _FARTHEST_FRAMED)
            self.orbit.follow(np.concatenate([hands, near]), seconds, self.width() / self.height())

    def present(self, presenting: bool) -> None:
        """Hides the controls, and sways the view until the user turns it."""
        self._presenting = self._swaying = presenting
        self._presented, self.orbit.sway = time.monotonic(), 0.0
        self._reminder.start()
        self.caption = "" if presenting else "3D"
        self._buttons.setVisible(not presenting)
        self.update()

    def clear(self) -> None:
        self._content, self._drawn, self.image = None, None, QImage()
        self._followed = self._hands_seen = -math.inf
        self.update()

    def say(self, message: tuple[str, str] | None) -> None:
        super().say(self._failure or message)

    def look_from(self, viewpoint: str) -> None:
        QSettings().setValue("viewpoint", viewpoint)
        self._viewpoint = viewpoint
        self.orbit.look_from(viewpoint)
        self._redraw()

    def overlay(self) -> Overlay | None:
        """For the picture on show."""
        return Overlay(self._drawn, self._area(), self.mirrored) if self._drawn else None

    def paint_content(self, painter: QPainter) -> None:
        if overlay := self.overlay():
            painter.drawImage(self._area(), self.image.mirrored(self.mirrored, False))
            overlay.paint_names(painter, self._doing, 18 if self._presenting else 11)
            if not self._presenting:
                overlay.paint_tools(painter, self._side)
            elif self._reminder.isActive():
                area = QRectF(self.rect()).adjusted(0, MARGIN, 0, 0)
                tag(painter, area, Qt.AlignHCenter, "Esc brings the panels back", theme.MUTED)
        elif not self.message:
            painter.setPen(QColor(theme.MUTED))
            painter.drawText(self.rect(), Qt.AlignCenter, "Starting the 3D view…")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resizing.start()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._mouse, self._swaying = event.pos(), False
        self._drag = self._handle_at(event.pos()) if event.button() == Qt.LeftButton else None
        self._point_at(self._drag)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag = None

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():
            self._point_at(self._handle_at(event.pos()))
            return
        moved = event.pos() - self._mouse
        right, down = -moved.x() if self.mirrored else moved.x(), moved.y()
        if self._drag:
            self.zone_dragged.emit(self._drag.box(right, down))
            return
        if event.buttons() == Qt.LeftButton and not event.modifiers() & Qt.ShiftModifier:
            self.orbit.turn(right * _DEGREES_A_PIXEL, down * _DEGREES_A_PIXEL)
        else:
            side = min(self.width(), self.height())
            self.orbit.slide(right / side, down / side)
        self._mouse = event.pos()
        self._redraw()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._magnify(1.001 ** event.angleDelta().y())

    def _point_at(self, handle: Drag | None) -> None:
        if (side := handle.side if handle else None) != self._side:
            self._side = side
            self.setCursor(Qt.SizeAllCursor if handle else Qt.ArrowCursor)
            self.update()

    def _magnify(self, factor: float) -> None:
        self.orbit.magnify(factor)
        self._redraw()

    def _redraw(self) -> None:
        self._stale = True
        if self._content and not (self._busy or self._failure or self._resizing.isActive()):
            self._busy, self._stale = True, False
            width, height = self.width(), self.height()
            scale = min(self.devicePixelRatioF(), math.sqrt(_MOST_PIXELS / (width * height)))
            size = round(width * scale), round(height * scale)
            self._asked = Scene(self._content, copy(self.orbit), size)
            self.renderer.send(self._asked)

    def _area(self) -> QRectF:
        """Of the pane, that the picture fills."""
        size = self.image.size().scaled(self.size(), Qt.KeepAspectRatio)
        area = QRectF(0, 0, size.width(), size.height())
        area.moveCenter(QRectF(self.rect()).center())
        return area

    def _handle_at(self, place: QPoint) -> Drag | None:
        overlay = self.overlay()
        if not overlay or self._presenting or not (zone := overlay.scene.content.zone):
            return None
        away = np.linalg.norm(overlay.handles() - (place.x(), place.y()), axis=1)
        if not (away < _HANDLE_PIXELS).any():
            return None
        return Drag.of(zone, int(np.nanargmin(away)), overlay.scene.orbit, overlay.size)

    def _hear(self, message: object) -> None:
        match message:
            case Rendered(picture):
                self._busy, self.pictures = False, self.pictures + 1
                if self._content:
                    self.image, self._drawn = to_image(picture), self._asked
                    self.update()
                if self._stale:
                    self._redraw()
            case Failure(text):
                self._fail(text)
            case Ended() if not self._failure:
                self._fail("The graphics driver has stopped the renderer")

    def _fail(self, reason: str) -> None:
        self._failure = "No 3D view", f"{reason}.\nTracking and the depth view go on."
        self.clear()
        self.say(None)
        for each in self.actions():
            each.setEnabled(False)
