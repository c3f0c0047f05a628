"""The controls that choose which hands count, and how steady they are."""

import math
from typing import Any

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QComboBox, QDoubleSpinBox, QGridLayout, QLineEdit, QWidget

from handcloud.core.zone import FARTHEST_HAND
from handcloud.errors import InputError
from handcloud.model.skeleton import SIDES
from handcloud.tracking.selection import MAX_HANDS
from handcloud.tracking.tracker import MAX_SMOOTHING
from handcloud_app.gui.widgets.controls import action, label
from handcloud_app.options import TrackingOptions, parse_option


class SelectionPanel(QWidget):
    changed = pyqtSignal(object)
    """A dict of one field of `TrackingOptions`, with a value that the tracker accepts."""

    def __init__(self, options: TrackingOptions) -> None:
        super().__init__()
        near, far = options.range or (0.0, math.inf)
        self.max_hands = _number("Most hands", options.max_hands, 1, MAX_HANDS, 1, decimals=0)
        self.min_score = _number("Least score", options.min_score, 0, 0.99, 0.05)
        self.smoothing = _number("Smoothing", options.smoothing, 0, MAX_SMOOTHING, 0.5, "off", 1)
        self.near = _number("Nearest depth", near, 0, FARTHEST_HAND - 0.01, 0.05, "any")
        # A spin box has a text only for its least value, so 0 stands for no far limit.
        self.far = _number("Farthest depth", far if far < math.inf else 0, 0, 30, 0.05, "any")
        self.side = QComboBox(accessibleName="Side")
        for side in (None, *SIDES):
            self.side.addItem(side or "both", side)
        self.side.setCurrentText(options.side or "both")
        self.zone = QLineEdit(accessibleName="Zone", placeholderText="Zone, m: x0,y0,z0,x1,y1,z1")
        self._show_zone(options.zone)
        self.toggle_zone = action(
            self, "Box the hands, or lift the box", "X", symbol="cube-outline"
        )
        self.zone.addAction(self.toggle_zone, QLineEdit.TrailingPosition)
        self.zone.setToolTip(
            "The least and the greatest corner, in metres: in the table's frame if one is in use, "
            "or else in the camera's"
        )
        self.problem = label(role="warning", wrap=True)
        self.problem.hide()
        self._problems: dict[str, str] = {}

        self.max_hands.valueChanged.connect(lambda count: self._offer("max_hands", f"{count:.0f}"))
        self.min_score.valueChanged.connect(lambda score: self._offer("min_score", str(score)))
        self.smoothing.valueChanged.connect(lambda amount: self._offer("smoothing", str(amount)))
        self.side.currentIndexChanged.connect(
            lambda: self.changed.emit({"side": self.side.currentData()})
        )
        for limit in (self.near, self.far):
            limit.valueChanged.connect(self._offer_range)
        self.zone.editingFinished.connect(lambda: self._offer("zone", self.zone.text().strip()))
        for control in (self.max_hands, self.min_score, self.smoothing, self.near, self.far):
            control.lineEdit().returnPressed.connect(control.clearFocus)  # the window's keys again
        self.zone.returnPressed.connect(self.zone.clearFocus)
        self._lay_out()

    def set_zone(self, box: tuple[float, ...] | None) -> None:
        """As if it were typed."""
        before = self.zone.text()
        self._show_zone(box)
        if self.zone.text() != before:
            self._offer("zone", self.zone.text())

    def _show_zone(self, box: tuple[float, ...] | None) -> None:
        self.zone.setText(",".join(f"{each + 0:g}" for each in box or ()))
        self.zone.setCursorPosition(0)

    def _offer_range(self) -> None:
        near, far = self.near.value(), self.far.value()
        self._offer("range", f"{near},{far or math.inf}" if near or far else "")

    def _offer(self, name: str, text: str) -> None:
        """An empty text lifts the limit. After a bad one, the last good one stays in force."""
        try:
            value: Any = parse_option(name, text) if text else None
        except InputError as error:
            self._problems[name] = f"The {name} is not applied: {error}"
        else:
            self._problems.pop(name, None)
            self.changed.emit({name: value})
        self.problem.setText("\n".join(self._problems.values()))
        self.problem.setVisible(bool(self._problems))

    def _lay_out(self) -> None:
        rows = {
            "Most hands": [self.max_hands],
            "Least score": [self.min_score],
            "Smoothing": [self.smoothing],
            "Side": [self.side],
            "Range, m": [self.near, self.far],
        }
        grid = QGridLayout(self, spacing=4)
        grid.setContentsMargins(0, 0, 0, 0)
        for row, (title, controls) in enumerate(rows.items()):
            grid.addWidget(label(title, "muted"), row, 0)
            for column, control in enumerate(controls, 1):
                grid.addWidget(control, row, column, 1, 2 // len(controls))
        for row, wide in enumerate((self.zone, self.problem), len(rows)):
            grid.addWidget(wide, row, 0, 1, 3)


def _number(
    name: str,
    value: float,
    least: float,
    most: float,
    step: float,
    least_text: str = "",
    decimals: int = 2,
) -> QDoubleSpinBox:
    """A typed number counts once it is entered, and not digit by digit."""
    box = QDoubleSpinBox(accessibleName=name, toolTip=name, keyboardTracking=False)
    box.setDecimals(decimals)
    box.setRange(least, most)
    box.setSingleStep(step)
    box.setSpecialValueText(least_text)
    box.setValue(value)
    return box
