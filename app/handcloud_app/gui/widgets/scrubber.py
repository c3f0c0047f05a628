"""The timeline's slider. It marks where left and right hands were tracked."""

from collections.abc import Collection

import numpy as np
from PyQt5.QtCore import QLineF, QRectF, Qt
from PyQt5.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PyQt5.QtWidgets import QAbstractSlider, QSizePolicy

from handcloud.model.skeleton import SIDES
from handcloud.outputs.drawing import HAND_COLOURS
from handcloud_app.gui import theme
from handcloud_app.gui.widgets.pane import to_image

UNPLAYED, EMPTY, GLIMPSED = -3, -2, -1
_GREYS = [QColor(each).getRgb()[:3] for each in (theme.CANVAS, theme.RAISED, theme.FAINT)]
_PALETTE = np.array([*HAND_COLOURS, *_GREYS], np.uint8)
"""`UNPLAYED`, `EMPTY` and `GLIMPSED` count from its end."""
_LEFT, _RIGHT, _LANE = 18, 4, 7
"""Pixels before the lanes and after them, and of a lane's height."""


class Scrubber(QAbstractSlider):
    def __init__(self) -> None:
        super().__init__(orientation=Qt.Horizontal, accessibleName="Frame", minimumHeight=28)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Fixed)
        self.setToolTip("Left and right hands: in colour where played, grey where previewed")
        self.start(1)

    def start(self, length: int) -> None:
        self.marks = np.full((len(SIDES), length), UNPLAYED, np.int32)
        """(2, frames) the ID of a left and of a right hand, or `EMPTY`, or `UNPLAYED`."""
        self._glimpses: dict[int, list[int]] = {}
        self.setRange(0, length - 1)

    def mark(self, index: int, hands: dict[str, int]) -> None:
        """`hands` has an ID for each side that the frame has."""
        if index <= self.maximum():
            self.marks[:, index] = [hands.get(side, EMPTY) for side in SIDES]
            self.update()

    def glimpse(self, index: int, sides: Collection[str]) -> None:
        """The sides that a frame has. They stand for the unplayed frames that it is nearest to."""
        self._glimpses[index] = [GLIMPSED if side in sides else EMPTY for side in SIDES]
        self.update()

    def lanes(self, width: int) -> np.ndarray:
        """(2, width) marks. Where a pixel spans many frames, any hand among them shows."""
        starts = np.arange(width) * self.marks.shape[1] // width
        marks = np.maximum.reduceat(self.marks, starts, axis=1)
        if not self._glimpses:
            return marks
        places, seen = map(np.array, zip(*sorted(self._glimpses.items()), strict=True))
        nearest = np.searchsorted((places[:-1] + places[1:]) / 2, starts)
        return np.where(marks == UNPLAYED, seen[nearest].T, marks)

    def x_of(self, index: int) -> float:
        """The middle of a frame, in pixels."""
        return _LEFT + (index + 0.5) * self._span / (self.maximum() + 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        marks = self.lanes(self._span)
        lanes = _PALETTE[np.where(marks < 0, marks, marks % len(HAND_COLOURS))]
        font = self.font()
        font.setPointSize(7)
        with QPainter(self) as painter:
            painter.setFont(font)
            for row, side in enumerate(SIDES):
                top = self.height() // 2 + (2 if row else -2 - _LANE)
                painter.drawImage(QRectF(_LEFT, top, self._span, _LANE), to_image(lanes[row, None]))
                painter.setPen(QColor(theme.MUTED))
                painter.drawText(QRectF(0, top - 4, _LEFT, 15), Qt.AlignCenter, side[0].upper())
            painter.setRenderHint(QPainter.Antialiasing)
            x = self.x_of(self.sliderPosition())
            for colour, width in ((theme.PANEL, 7), (theme.TEXT, 3)):
                painter.setPen(QPen(QColor(colour), width, Qt.SolidLine, Qt.RoundCap))
                painter.drawLine(QLineF(x, 3, x, self.height() - 3))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setValue(int((event.x() - _LEFT) * (self.maximum() + 1) / self._span))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    @property
    def _span(self) -> int:
        return max(self.width() - _LEFT - _RIGHT, 1)
