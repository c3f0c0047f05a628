"""Guides the user through measuring a hand, the table or the sensor."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import (
    QDialog,
    QDoubleSpinBox,
    QFileDialog,
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from handcloud import HandcloudError
from handcloud_app.gui.folders import made_save_folder, save_folder
from handcloud_app.gui.tracking import Tracking
from handcloud_app.gui.widgets.controls import label
from handcloud_app.gui.worker import Worker
from handcloud_app.gui.workers import calibration
from handcloud_app.gui.workers.link import Ended
from handcloud_app.gui.workers.messages import Failure, Snapshot
from handcloud_calibration import save
from handcloud_calibration.sensor import DISTANCES

_FILES = "Calibrations (*.json)"
_MOST_LETTERS = 200
"""Of a suggested file name."""


class CalibrationDialog(QDialog):
    """It is not modal, so that the user sees the hands while being guided."""

    started = pyqtSignal()
    changed = pyqtSignal()
    """A calibration was taken into use, or out of it."""

    def __init__(self, parent: QWidget, tracking: Tracking) -> None:
        super().__init__(parent, windowTitle="Calibrate")
        self._tracking = tracking
        self._worker: Worker | None = None
        self._result: calibration.Calibrated | None = None
        self.tabs = QTabBar(drawBase=False)
        for name in calibration.KINDS:
            self.tabs.addTab(name)
        self._purpose, self._in_use = label(role="muted", wrap=True), label(role="muted")
        self.distance = QDoubleSpinBox(decimals=3, maximum=DISTANCES[1], singleStep=0.01)
        self.distance.setPrefix("Measured distance to the wall: ")
        self.distance.setSuffix(" m")
        self.distance.setSpecialValueText("Distance to the wall: not measured")
        self.headline, self.detail = label(role="title", wrap=True), label(wrap=True)
        self.detail.setAlignment(Qt.AlignTop)
        self._bar = QProgressBar(textVisible=False)
        self.start_button = QPushButton(clicked=self._start_or_finish)
        self.save_button = QPushButton("Save and use…", clicked=self._save)
        self.load_button = QPushButton("Use a file…", clicked=self._load)
        self.drop_button = QPushButton("Use none", clicked=lambda: self._use(None))

        buttons = QHBoxLayout()
        for button in (self.load_button, self.drop_button, self.start_button, self.save_button):
            button.setAutoDefault(False)
            buttons.addWidget(button)
        buttons.insertStretch(2)
        column = QVBoxLayout(self, spacing=12)
        column.setContentsMargins(18, 12, 18, 16)
        for widget in (self.tabs, self._purpose, self.distance, self._bar, self.headline):
            column.addWidget(widget)
        column.addWidget(self.detail, 1)
        column.addWidget(self._in_use)
        column.addLayout(buttons)
        self.resize(500, 380)
        self.tabs.currentChanged.connect(self._reset)
        self.finished.connect(self._reset)
        tracking.said.connect(self._pass_on)
        self._reset()

    @property
    def _name(self) -> str:
        return self.tabs.tabText(self.tabs.currentIndex())

    @property
    def _option(self) -> str:
        return calibration.KINDS[self._name].option

    def set_cameras(self, count: int) -> None:
        """A sensor calibration is of one camera, so a rig can have none."""
        self.tabs.setTabEnabled(list(calibration.KINDS).index("Sensor"), count == 1)
        self._reset()

    def _reset(self) -> None:
        self._result = None
        self._purpose.setText(calibration.KINDS[self._name].purpose)
        self.distance.setVisible(self._name == "Sensor")
        self._rest("Press Start when you are ready")

    def _rest(self, headline: str, detail: str = "") -> None:
        """Ends any measuring, and shows its outcome."""
        if self._worker:
            self._worker.stop()
        self._worker = None
        self.headline.setText(headline)
        self.detail.setText(detail)
        self._bar.setRange(0, 100)
        self._bar.setValue(100 if self._result else 0)
        path = getattr(self._tracking.settings.tracking, self._option)
        self._in_use.setText(f"In use: {path.name if path else 'none'}")
        self.drop_button.setEnabled(bool(path))
        self.save_button.setEnabled(bool(self._result))
        self.start_button.setEnabled(True)
        self.start_button.setText("Measure again" if self._result else "Start")
        (self.save_button if self._result else self.start_button).setDefault(True)

    def _start_or_finish(self) -> None:
        if self._worker:
            self._worker.send(calibration.Enough())
            return
        self._result = None
        self._rest("Getting ready…")
        self.start_button.setText("Finish now")
        options, distance = self._tracking.settings.tracking, self.distance.value() or None
        self._worker = Worker(calibration.calibrate, self._name, options, distance)
        self._worker.said.connect(self._hear)
        self.started.emit()

    def _pass_on(self, message: object) -> None:
        if self._worker and isinstance(message, Snapshot):
            self._worker.send(message)

    def _hear(self, message: object) -> None:
        match message:
            case calibration.Guidance(advice, progress):
                self.headline.setText(advice)
                self._bar.setValue(round(100 * progress))
            case calibration.Computing():
                self.headline.setText("That is enough. Working out the result…")
                self._bar.setRange(0, 0)
                self.start_button.setEnabled(False)
            case calibration.Calibrated(description=description):
                self._result = message
                self._rest("Done", description)
            case Failure(text):
                self._rest("That did not work", text[:1].upper() + text[1:])
            case Ended():
                self._rest("That did not work", "The calibration process has crashed.")

    def _save(self) -> None:
        # Each camera remembers its file by name, so two must not be offered the same one.
        own = self._tracking.on_camera and self._name != "Hand"
        words = self._name.lower(), *re.findall(r"\w+", self._tracking.settings.source.title * own)
        usual = str(made_save_folder() / f"{'-'.join(words)[:_MOST_LETTERS]}.json")
        if self._result and (name := QFileDialog.getSaveFileName(self, "Save", usual, _FILES)[0]):
            try:
                save(self._result.result, name, overwrite=True)
            except (HandcloudError, OSError) as error:
                self._rest("It is not saved", Failure.of(error).text)
            else:
                self._use(Path(name))

    def _load(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Use", str(save_folder()), _FILES)[0]:
            self._use(Path(name))

    def _use(self, path: Path | None) -> None:
        change: dict[str, Any] = {self._option: path}
        try:
            replace(self._tracking.settings.tracking, **change).setup()
        except HandcloudError as error:
            self._rest("That file cannot be used", str(error))
            return
        self._tracking.calibrate(self._option, path)
        self.changed.emit()
        if path and self._tracking.on_camera:
            self._rest("In use", "The app will use it again whenever it opens this camera.")
        elif path:
            self._rest("In use", f"To use it next time, start with --{self._option} {path}")
        else:
            self._reset()
