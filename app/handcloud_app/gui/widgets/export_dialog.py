"""Chooses a file for the tracked hands, and shows the progress of writing it."""

from pathlib import Path

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QCheckBox, QFileDialog, QProgressBar, QProgressDialog, QWidget

from handcloud.outputs import FORMATS
from handcloud_app.gui.folders import made_save_folder
from handcloud_app.gui.settings import Settings
from handcloud_app.gui.widgets.controls import label
from handcloud_app.gui.worker import Worker
from handcloud_app.gui.workers.export import export
from handcloud_app.gui.workers.link import Ended
from handcloud_app.gui.workers.messages import Progress

_CANCEL_SECONDS = 3


def choose_export_path(parent: QWidget) -> tuple[Path, bool] | None:
    """The file, and whether to track offline."""
    suffixes = {f"{suffix[1:].upper()} (*{suffix})": suffix[1:] for suffix in FORMATS}
    dialog = QFileDialog(parent, "Export the tracked hands", str(made_save_folder()))
    dialog.setAttribute(Qt.WA_DeleteOnClose)
    dialog.setOption(QFileDialog.DontUseNativeDialog)  # a native one has no room for the box
    dialog.setAcceptMode(QFileDialog.AcceptSave)
    dialog.setNameFilters(suffixes)
    dialog.setDefaultSuffix(next(iter(suffixes.values())))
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(suffixes[name]))
    dialog.selectFile("hands")
    offline = QCheckBox("Offline: use the whole take. More exact, and about five times slower")
    dialog.layout().addWidget(offline, dialog.layout().rowCount(), 1, 1, -1)
    chosen: list[tuple[Path, bool]] = []
    dialog.fileSelected.connect(lambda name: chosen.append((Path(name), offline.isChecked())))
    return chosen[0] if dialog.exec() else None


class ExportDialog(QProgressDialog):
    said = pyqtSignal(object)
    """The result, or why there is none."""

    def __init__(self, parent: QWidget, settings: Settings, path: Path, offline: bool) -> None:
        super().__init__(parent, windowTitle="Export", autoReset=False)
        self._task = f"Tracking {Path(settings.source.name).name} into {path.name}…"
        self.setLabel(label(self._task))
        self.setBar(QProgressBar(textVisible=False, maximum=0))
        self.setMinimumSize(420, 120)
        self._worker = Worker(export, settings, path, offline)
        self._worker.said.connect(self._hear)
        self.canceled.connect(lambda: self._worker.send(Ended()))
        self.show()

    def stop(self) -> None:
        self._worker.stop(_CANCEL_SECONDS)
        self.reset()
        self.hide()
        self.deleteLater()

    def _hear(self, message: object) -> None:
        match message:
            case Progress(done, total):
                if not self.wasCanceled():
                    self.setMaximum(total)
                    self.setValue(done)
                    self.setLabelText(f"{self._task} {100 * done // max(total, done, 1)}%")
            case Ended():
                self.stop()
            case _:
                self.said.emit(message)
