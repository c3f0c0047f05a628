"""Asks which camera took a file that does not say."""

import re
from pathlib import Path

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from handcloud.sources.intrinsics_files import INTRINSICS_SUFFIXES
from handcloud.sources.presets import PRESETS
from handcloud_app.gui import theme
from handcloud_app.gui.widgets.controls import label

_FLAGS = "--(intrinsics|depth-unit|cropped)"
_UNITS = {
    "As the file or the model has it": None,
    "1 mm": 0.001,
    "0.25 mm": 0.00025,
    "0.2 mm": 0.0002,
    "0.125 mm": 0.000125,
    "0.1 mm": 0.0001,
    "1 m": 1.0,
}
"""Metres for each stored unit."""


def asks_for_camera(error: str) -> bool:
    """Whether a source's error names one of the options that this dialog sets."""
    return bool(re.search(_FLAGS, error))


def _cause(error: str) -> str:
    """Without its advice for the command line."""
    cause = re.sub(rf"[:;.] ((?![:;.] ).)*{_FLAGS}.*", "", error)
    return re.sub("^--intrinsics", "The intrinsics field", cause)


class IntrinsicsDialog(QDialog):
    """It stays until the file opens, so that a wrong answer can be put right."""

    answered = pyqtSignal(object)
    """The `SourceOptions` to try."""

    def __init__(self, parent: QWidget, source: str, problem: str) -> None:
        super().__init__(parent, windowTitle="Intrinsics", minimumWidth=500)
        self.source = source
        self.model = QComboBox()
        self.model.addItem("Choose one, or give its intrinsics below")
        self.model.addItems(PRESETS)
        self.intrinsics = QLineEdit(placeholderText="fx, fy, cx, cy in pixels, or a file")
        self.model.activated.connect(self.intrinsics.clear)
        self.intrinsics.textEdited.connect(lambda: self.model.setCurrentIndex(0))
        self.unit = QComboBox()
        self.unit.addItems(_UNITS)
        self.cropped = QCheckBox("The pictures were cut or stretched")
        self.problem = label(_cause(problem), "muted", wrap=True)
        buttons = QDialogButtonBox(rejected=self.reject, accepted=self._answer)
        self.open_button = buttons.addButton("Open", QDialogButtonBox.AcceptRole)
        buttons.addButton("Cancel", QDialogButtonBox.RejectRole)
        self.open_button.setDefault(True)

        row = QHBoxLayout()
        row.addWidget(self.intrinsics, 1)
        row.addWidget(QPushButton("File…", autoDefault=False, clicked=self._choose_file))
        form = QFormLayout(self, spacing=10)
        form.setContentsMargins(18, 16, 18, 16)
        form.addRow(label(f"Which camera took “{Path(source).name}”?", "title", wrap=True))
        note = "A model gives typical values, which can be a few percent off."
        form.addRow(label(note, wrap=True))
        form.addRow("Model", self.model)
        form.addRow("Intrinsics", row)
        form.addRow("Depth unit", self.unit)
        form.addRow("", self.cropped)
        form.addRow(self.problem)
        form.addRow(buttons)

    def show_problem(self, text: str) -> None:
        self.problem.setText(_cause(text))
        self.problem.setStyleSheet(f"color: {theme.DANGER}")
        self.adjustSize()

    def _choose_file(self) -> None:
        kinds = f"Intrinsics ({' '.join(f'*{each}' for each in INTRINSICS_SUFFIXES)})"
        folder = str(Path(self.source).parent)
        if path := QFileDialog.getOpenFileName(self, "Intrinsics", folder, kinds)[0]:
            self.intrinsics.setText(path)
            self.model.setCurrentIndex(0)

    def _answer(self) -> None:
        model = self.model.currentText() if self.model.currentIndex() else None
        self.answered.emit(
            {
                "intrinsics": model or self.intrinsics.text().strip() or None,
                "depth_unit": _UNITS[self.unit.currentText()],
                "cropped": self.cropped.isChecked() or None,
            }
        )
