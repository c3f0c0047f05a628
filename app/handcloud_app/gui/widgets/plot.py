"""A live plot of one value of every hand, over the last seconds."""

from collections import deque
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PyQt5.QtCore import QLineF, QPointF, QRectF, QSettings, Qt
from PyQt5.QtGui import QColor, QPainter, QPaintEvent, QPen
from PyQt5.QtWidgets import QMenu, QToolButton, QWidget

from handcloud import Hand
from handcloud.outputs.overlay import hand_colour
from handcloud_app.gui import theme
from handcloud_app.gui.quantities import GROUPS, QUANTITIES

SECONDS = 8.0
_AXIS_WIDTH = 40


class _Moment(NamedTuple):
    time: float
    hands: list[Hand]
    """Kept, so that a newly chosen value has its past too."""
    values: dict[int, float]
    """By hand ID."""
    joined: bool
    """Whether a line leads to it from the moment before."""


class Plot(QWidget):
    def __init__(self) -> None:
        super().__init__(minimumHeight=110, minimumWidth=200)
        self.selected: int | None = None
        """The ID of the hand whose line is bold."""
        self._moments: deque[_Moment] = deque()
        self.chooser = QToolButton(self, popupMode=QToolButton.InstantPopup)
        self.chooser.setToolTip("Choose the value to plot")
        self.chooser.setToolButtonStyle(Qt.ToolButtonTextBesideIcon)
        self.chooser.setIcon(theme.icon("chevron-down"))
        menus: dict[tuple[str, ...], QMenu] = {(): QMenu(self)}
        for path, group in GROUPS.items():
            for depth, title in enumerate(path, 1):
                if path[:depth] not in menus:
                    menus[path[:depth]] = menus[path[: depth - 1]].addMenu(title)
            for each in group:
                menus[path].addAction(each.name, partial(self.choose, each.name))
        self.chooser.setMenu(menus[()])
        name = QSettings().value("plot")
        self.choose(name if name in QUANTITIES else next(iter(QUANTITIES)))

    def choose(self, name: str) -> None:
        QSettings().setValue("plot", name)
        self._quantity = QUANTITIES[name]
        self._moments = deque(self._moment(m.time, m.hands, m.joined) for m in self._moments)
        self.chooser.setText(name)
        self.chooser.adjustSize()
        self.update()

    def add(self, time: float, hands: list[Hand], joined: bool = True) -> None:
        """Hands in the frame of the results. Whatever was plotted at `time` or later goes.

        `joined` is False after a jump, across which no line is drawn.
        """
        moments = self._moments
        while moments and moments[-1].time >= time:
            moments.pop()
        while moments and moments[0].time < time - SECONDS:
            moments.popleft()
        moments.append(self._moment(time, [replace(hand, detail=None) for hand in hands], joined))
        self.update()

    def clear(self) -> None:
        self._moments.clear()
        self.update()

    def series(self) -> dict[int, np.ndarray]:
        """For each hand ID, (n, 2) seconds from now and values, with NaN while it was lost."""
        moments = self._moments
        return {
            hand: np.array(
                [(m.time - moments[-1].time, m.values.get(hand, np.nan)) for m in moments]
            )
            for hand in {hand for each in moments for hand in each.values}
        }

    def paintEvent(self, event: QPaintEvent) -> None:
        series, header = self.series(), self.chooser.height()
        values = np.concatenate([[], *(each[:, 1] for each in series.values())])
        low, high = self._limits(values[np.isfinite(values)])
        area = QRectF(self.rect()).adjusted(_AXIS_WIDTH, header + 8, -8, -20)
        with QPainter(self) as painter:
            for share in (0, 0.5, 1):
                y = round(area.bottom() - share * area.height())
                painter.setPen(QColor(theme.RAISED))
                painter.drawLine(QLineF(area.left(), y, area.right(), y))
                painter.setPen(QColor(theme.FAINT))
                place, tick = QRectF(0, y - 10, _AXIS_WIDTH - 6, 20), low + share * (high - low)
                painter.drawText(place, Qt.AlignRight | Qt.AlignVCenter, f"{tick:g}")
            below = QRectF(area.left(), area.bottom() + 2, area.width(), 18)
            painter.drawText(below, Qt.AlignLeft, f"−{SECONDS:g} s")
            painter.drawText(below, Qt.AlignRight, "now")
            painter.setRenderHint(QPainter.Antialiasing)
            scale = area.width() / SECONDS, area.height() / (low - high)
            for hand in sorted(series, key=lambda hand: hand == self.selected):
                places = (series[hand] - (0, low)) * scale + (area.right(), area.bottom())
                self._paint_line(painter, places, hand)
            if self.selected in series and np.isfinite(now := series[self.selected][-1, 1]):
                painter.setPen(QColor(*hand_colour(self.selected)))
                text = f"{round(now)} {self._quantity.unit}".replace(" °", "°")
                place = QRectF(0, 0, area.right(), header)
                painter.drawText(place, Qt.AlignRight | Qt.AlignVCenter, text)

    def _paint_line(self, painter: QPainter, places: np.ndarray, hand: int) -> None:
        bold, pieces = hand == self.selected, np.hstack([places[:-1], places[1:]])
        colour = QColor(*hand_colour(hand), 255 if bold else 120)
        painter.setPen(QPen(colour, 1.8 if bold else 1))
        joined = np.array([each.joined for each in self._moments])[1:]
        whole = pieces[np.isfinite(pieces).all(axis=1) & joined]
        painter.drawLines([QLineF(*each) for each in whole.tolist()])
        if np.isfinite(places[-1]).all():
            painter.setBrush(colour)
            painter.drawEllipse(QPointF(*places[-1]), 2.2, 2.2)

    def _limits(self, values: np.ndarray) -> tuple[float, float]:
        """Whole steps around the values, so that the axis seldom moves."""
        step = self._quantity.least_span
        if self._quantity.limits or not len(values):
            return self._quantity.limits or (0, step)
        low = step * np.floor(values.min() / step)
        return low, max(step * np.ceil(values.max() / step), low + step)

    def _moment(self, time: float, hands: list[Hand], joined: bool) -> _Moment:
        return _Moment(time, hands, {hand.id: self._quantity.of(hand) for hand in hands}, joined)
