"""Actions, buttons and labels, made the same way everywhere."""

from collections.abc import Callable

from PyQt5.QtCore import QSettings, Qt
from PyQt5.QtGui import QKeySequence
from PyQt5.QtWidgets import QAction, QCheckBox, QLabel, QToolButton, QWidget

from handcloud_app.gui.theme import icon


def action(
    owner: QWidget, text: str, key: str, run: Callable[[], object] | None = None, symbol: str = ""
) -> QAction:
    """An action whose key works anywhere in the window."""
    made = QAction(text, owner)
    made.setShortcut(QKeySequence(key))
    made.setToolTip(f"{text} ({made.shortcut().toString(QKeySequence.NativeText)})")
    if symbol:
        made.setIcon(icon(symbol))
    if run:
        made.triggered.connect(lambda: run())
    owner.addAction(made)
    return made


def switch(owner: QWidget, text: str, key: str, name: str, on: bool, symbol: str = "") -> QAction:
    """An action that is on or off, and is remembered under `name`."""
    made = action(owner, text, key, symbol=symbol)
    made.setCheckable(True)
    made.setChecked(QSettings().value(name, on, bool))
    made.toggled.connect(lambda checked: QSettings().setValue(name, checked))
    return made


def button(source: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(source)
    return made


def check_box(source: QAction) -> QCheckBox:
    made = QCheckBox(source.text(), checked=source.isChecked(), toolTip=source.toolTip())
    made.toggled.connect(source.setChecked)
    source.toggled.connect(made.setChecked)
    return made


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Never read as markup, as it may show a file's name. `role` picks a style of the theme."""
    made = QLabel(text, textFormat=Qt.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02d}"
