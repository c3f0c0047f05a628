"""Lists the window's keyboard shortcuts."""

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QKeySequence
from PyQt5.QtWidgets import QAction, QDialog, QGridLayout, QWidget

from handcloud_app.gui.widgets.controls import label

_MOUSE = {"Drag": "Orbit", "Right drag": "Pan", "Wheel": "Zoom"}
_COLUMNS = 3


class KeysDialog(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window, windowTitle="Keyboard and mouse")
        self.setAttribute(Qt.WA_DeleteOnClose)
        actions = [each for each in window.findChildren(QAction) if not each.shortcut().isEmpty()]
        keys = {each.shortcut().toString(QKeySequence.NativeText): each.text() for each in actions}
        keys |= _MOUSE
        grid = QGridLayout(self, spacing=10)
        grid.setContentsMargins(20, 20, 20, 20)
        for place, (key, text) in enumerate(keys.items()):
            column, row = divmod(place, -(-len(keys) // _COLUMNS))
            grid.addWidget(label(key), row, 3 * column, Qt.AlignRight)
            grid.addWidget(label(text, "muted"), row, 3 * column + 1)
        for column in range(1, _COLUMNS):
            grid.setColumnMinimumWidth(3 * column - 1, 24)
        self.show()
