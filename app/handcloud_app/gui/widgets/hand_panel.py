"""Selects a hand, and shows what it is doing, a plot of it, and its joints."""

from PyQt5.QtCore import QSize, Qt, QTimer, pyqtSignal
from PyQt5.QtGui import QColor, QResizeEvent
from PyQt5.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QProgressBar,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from handcloud import Hand
from handcloud.outputs.overlay import hand_colour
from handcloud_app.gui import theme
from handcloud_app.gui.widgets.controls import action, button, label, switch
from handcloud_app.gui.widgets.event_list import EventList
from handcloud_app.gui.widgets.joint_table import JointTable
from handcloud_app.gui.widgets.plot import Plot

_REFRESH_MILLISECONDS = 150
"""Faster numbers could not be read."""


class HandPanel(QWidget):
    picked = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._hands: list[Hand] = []
        self._doing: dict[int, str] = {}
        self._wanted = 0
        self.picker = QComboBox(toolTip="Selected hand (H, or click it in the depth view)")
        self.picker.setIconSize(QSize(12, 12))
        self.picker.setMinimumContentsLength(13)
        self.picker.setPlaceholderText("No hand")
        self.picker.activated.connect(lambda: self.pick(self.picker.currentData()))
        self._summary, self.doing = label(role="muted"), label(role="title")
        self.doing.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        self.doing.setAlignment(Qt.AlignRight | Qt.AlignVCenter)
        self.meters = {name: QProgressBar(textVisible=False) for name in ("pinch", "grab")}
        self.plot, self.events, self.table = Plot(), EventList(), JointTable()
        self._refresh = QTimer(singleShot=True, interval=_REFRESH_MILLISECONDS)
        self._refresh.timeout.connect(self._show_selected)
        action(self, "Select the next hand", "H", self._pick_next)
        self.table_switch = switch(self, "Joint table", "J", "view/table", False, "table")
        self.table_switch.toggled.connect(self._show_page)
        self._lay_out()
        self._show_page()
        self._show_selected()

    @property
    def selected(self) -> Hand | None:
        """The one picked last, or while that is out of view the first."""
        return min(self._hands, key=lambda hand: hand.id != self._wanted, default=None)

    def show_hands(self, hands: list[Hand], doing: dict[int, str] | None = None) -> None:
        """`doing` has the words for each hand's gesture and events, by its ID."""
        self._hands, self._doing = hands, doing or {}
        self._show_motion()
        if not self._refresh.isActive():
            self._refresh.start()

    def clear(self) -> None:
        self.show_hands([])
        self.plot.clear()
        self.events.clear()

    def pick(self, hand_id: int) -> None:
        self._wanted = hand_id
        self._show_motion()
        self._show_selected()
        self.picked.emit()

    def _pick_next(self) -> None:
        if hand := self.selected:
            self.pick(self._hands[(self._hands.index(hand) + 1) % len(self._hands)].id)

    def _show_motion(self) -> None:
        hand = self.selected
        if hand and hand.id != self.plot.selected:
            colour = QColor(*hand_colour(hand.id)).name()
            self.doing.setStyleSheet(f"color: {colour}")
            for meter in self.meters.values():
                meter.setStyleSheet(f"QProgressBar::chunk {{ background: {colour} }}")
            self.plot.selected = hand.id
            self.plot.update()
        for name, meter in self.meters.items():
            meter.setValue(round(100 * getattr(hand, name, 0)))
        self.doing.setText(self._doing.get(hand.id, "") if hand else "")

    def _show_selected(self) -> None:
        names = {f"Hand {hand.id}, {hand.side}": hand for hand in self._hands}
        if list(names) != [self.picker.itemText(row) for row in range(self.picker.count())]:
            self.picker.clear()
            for name, each in names.items():
                dot = theme.icon("circle", QColor(*hand_colour(each.id)).name())
                self.picker.addItem(dot, name, each.id)
        hand = self.table.hand = self.selected
        self.picker.setEnabled(bool(hand))
        if hand:
            self.picker.setCurrentIndex(self.picker.findData(hand.id))
            away = f"{hand.joints[:, 2].mean():.2f} m away"
            self._summary.setText(f"{away} · {100 * hand.length:.1f} cm long")
        else:
            self._summary.clear()
        self.table.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_page()

    def _show_page(self) -> None:
        """The table takes the plot's place, unless there is room for both."""
        on, spare = self.table_switch.isChecked(), self.height() - self.minimumHeight()
        self._live.setVisible(not on or spare > self.plot.minimumHeight())
        self.table.setVisible(on)

    def _lay_out(self) -> None:
        top, meters, self._live = QHBoxLayout(), QHBoxLayout(spacing=8), QWidget()
        top.addWidget(self.picker)
        top.addWidget(self._summary, 1, Qt.AlignRight)
        top.addWidget(button(self.table_switch))
        meters.setContentsMargins(4, 0, 4, 0)
        for name, meter in self.meters.items():
            meters.addWidget(label(name.capitalize(), "muted"))
            meters.addWidget(meter, 2)
            meters.addSpacing(6)
        meters.addWidget(self.doing, 3)
        row = QHBoxLayout(self._live)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.plot, 1)
        row.addWidget(self.events)
        column = QVBoxLayout(self, spacing=8)
        column.setContentsMargins(0, 8, 0, 0)
        column.addLayout(top)
        column.addLayout(meters)
        column.addWidget(self.table, 1)
        self.ensurePolished()  # the theme changes sizes
        self.doing.setFixedHeight(self.doing.fontMetrics().height() + 1)  # with words or without
        self.setMinimumSize(column.minimumSize())
        self.setSizePolicy(QSizePolicy.Preferred, QSizePolicy.Ignored)
        column.insertWidget(2, self._live, 100)
