"""Presentation mode: the 3D view fills the screen, with no panels."""

from collections.abc import Sequence

from PyQt5.QtCore import QMargins, QObject, Qt, pyqtSignal
from PyQt5.QtWidgets import QAction, QMainWindow, QWidget

from handcloud_app.gui.widgets.views import Views


class Presentation(QObject):
    changed = pyqtSignal()

    def __init__(self, window: QMainWindow, views: Views, panels: Sequence[QWidget]) -> None:
        super().__init__(window)
        self.on = False
        self._window, self._views, self._panels = window, views, panels
        self._margins = window.centralWidget().layout().contentsMargins()

    def set(self, on: bool) -> None:
        if on == self.on:
            return
        self.on, window = on, self._window
        if on:
            self._usual_state, self._usual_split = window.windowState(), self._views.saveState()
            # A hidden widget's keys do not work, so the window takes them all on.
            window.addActions([each for each in window.findChildren(QAction) if each.shortcut()])
        for panel in self._panels:
            panel.setVisible(not on)
        window.centralWidget().layout().setContentsMargins(QMargins() if on else self._margins)
        self._views.present(on)
        self._views.restoreState(self._usual_split)
        window.setWindowState(Qt.WindowFullScreen if on else self._usual_state)
        self.changed.emit()

    def toggle(self) -> None:
        self.set(not self.on)
