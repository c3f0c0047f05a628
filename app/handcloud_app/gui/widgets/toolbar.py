"""The row of commands at the top of the window."""

from collections.abc import Callable, Sequence

from PyQt5.QtCore import QSize, Qt, pyqtSignal
from PyQt5.QtWidgets import QFileDialog, QSizePolicy, QToolBar, QWidget

from handcloud.sources.registry import FILES
from handcloud_app.gui.folders import save_folder, set_save_folder
from handcloud_app.gui.widgets.controls import action
from handcloud_app.gui.widgets.keys_dialog import KeysDialog

Command = tuple[str, str, Callable[[], object], str]
"""Its text, its key, what it does, and its icon."""


class Toolbar(QToolBar):
    """It has the commands that choose files and list the keys, around those that it is given."""

    source_chosen = pyqtSignal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__("Tools", window, movable=False, iconSize=QSize(18, 18))
        self.setToolButtonStyle(Qt.ToolButtonTextBesideIcon)

    def fill(self, left: Sequence[Command | QWidget], right: Sequence[Command]) -> None:
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Preferred)
        for item in (
            ("Open file", "Ctrl+O", self._choose_file, "file-video-outline"),
            ("Open folder", "Ctrl+Shift+O", self._choose_folder, "folder-open-outline"),
            *left,
            gap,
            *right,
            ("Save folder", "Ctrl+D", self._choose_save_folder, "folder-cog-outline"),
            ("Keys", "F1", self._show_keys, "keyboard-outline"),
        ):
            if isinstance(item, tuple):
                self.addAction(action(self.window(), *item))
            else:
                self.addWidget(item)
        for last in self.actions()[-2:]:
            self.widgetForAction(last).setToolButtonStyle(Qt.ToolButtonIconOnly)

    def _choose_file(self) -> None:
        kinds = f"Depth recordings and pictures ({' '.join(f'*{each}' for each in FILES)})"
        if path := QFileDialog.getOpenFileName(self, "Open a file", str(save_folder()), kinds)[0]:
            self.source_chosen.emit(path)

    def _choose_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "Open a folder of depth pictures"):
            self.source_chosen.emit(path)

    def _choose_save_folder(self) -> None:
        title = "Save recordings and screenshots in"
        if folder := QFileDialog.getExistingDirectory(self, title, str(save_folder())):
            set_save_folder(folder)

    def _show_keys(self) -> None:
        (self.window().findChild(KeysDialog) or KeysDialog(self.window())).raise_()
