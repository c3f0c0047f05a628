"""Learns a pose from the hand in view, and takes it into use."""

import warnings
from pathlib import Path

from PyQt5.QtCore import QTimeLine
from PyQt5.QtWidgets import (
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from handcloud import Hand, HandcloudError
from handcloud.errors import HandcloudWarning, error_text
from handcloud.interaction.gestures import MAX_NAME_LETTERS, check_name
from handcloud.interaction.lesson import HOLD_SECONDS, READY_SECONDS, Lesson
from handcloud_app.gui.folders import made_save_folder, save_folder
from handcloud_app.gui.tracking import Tracking
from handcloud_app.gui.widgets.controls import label
from handcloud_app.gui.widgets.views import Views
from handcloud_app.teaching import known_gestures, teach

_SECONDS = READY_SECONDS + HOLD_SECONDS


class TeachDialog(QDialog):
    """It is not modal, so that the user sees the hand. A paused clip teaches its one frame."""

    def __init__(self, parent: QWidget, tracking: Tracking, views: Views) -> None:
        super().__init__(parent, windowTitle="Teach a pose", minimumWidth=400)
        self._tracking, self._views = tracking, views
        self._frames: list[list[Hand]] = []
        self.name = QLineEdit(placeholderText="Name of the pose", maxLength=MAX_NAME_LETTERS)
        self.start_button = QPushButton("Teach", default=True, clicked=self._start)
        self.headline = label("Name a pose, then show it", role="title", wrap=True)
        self.detail, self._in_use = label(wrap=True), label(role="muted", wrap=True)
        self._bar = QProgressBar(textVisible=False)
        self._clock = QTimeLine(round(1000 * _SECONDS), self)
        self._clock.setUpdateInterval(30)
        self._clock.valueChanged.connect(self._tick)
        self._clock.finished.connect(self._finish)
        self.finished.connect(self._stop)

        top, bottom, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        column.setContentsMargins(18, 16, 18, 16)
        column.setSpacing(10)
        top.addWidget(self.name, 1)
        top.addWidget(self.start_button)
        bottom.addWidget(self._in_use, 1)
        bottom.addWidget(QPushButton("Other file…", autoDefault=False, clicked=self._choose))
        column.addWidget(self.headline)
        column.addLayout(top)
        column.addWidget(self._bar)
        column.addWidget(self.detail, 1)
        column.addLayout(bottom)
        self._path = tracking.settings.tracking.gestures or save_folder() / "signs.json"
        self._use(self._path)

    def _start(self) -> None:
        try:
            check_name(self.name.text().strip())
        except HandcloudError as error:
            self._say("Not learnt", error_text(error))
            return
        self._frames = []
        self.start_button.setEnabled(False)
        self._say("Get ready…")
        self._clock.start()

    def _tick(self) -> None:
        seconds, shown = self._clock.currentTime() / 1000, self._views.snapshot
        self._bar.setValue(round(100 * seconds / _SECONDS))
        if seconds >= READY_SECONDS:
            self._say("Hold it, and turn the hand a little")
            if shown and not (self._frames and self._frames[-1] is shown.hands):
                self._frames.append(shown.hands)

    def _stop(self) -> None:
        self._clock.stop()
        self._bar.reset()
        self.start_button.setEnabled(True)

    def _finish(self) -> None:
        self._stop()
        name, lesson = self.name.text().strip(), Lesson()
        try:
            with warnings.catch_warnings(
                record=True, action="always", category=HandcloudWarning
            ) as cautions:
                for hands in self._frames:
                    lesson.add(hands)
                self._path.parent.mkdir(parents=True, exist_ok=True)
                teach(self._path, name, lesson.hands)
        except (HandcloudError, OSError) as error:
            self._say("Not learnt", error_text(error))
        else:
            self._say(f"Learnt {name}", *(str(each.message) for each in cautions))
            self._use(self._path)

    def _choose(self) -> None:
        title, kinds = "Use and add to", "Gestures (*.json)"
        start, options = str(made_save_folder() / self._path.name), QFileDialog.DontConfirmOverwrite
        if path := QFileDialog.getSaveFileName(self, title, start, kinds, options=options)[0]:
            self._use(Path(path))

    def _use(self, path: Path) -> None:
        try:
            names = known_gestures(path).names
        except HandcloudError as error:
            self._say("That file cannot be used", error_text(error))
            return
        self._path = path
        self._in_use.setText(f"{path.name}: {', '.join(names) or 'no poses yet'}")
        self._in_use.setToolTip(str(path))
        if names or self._tracking.settings.tracking.gestures:
            self._tracking.change(gestures=path if names else None)

    def _say(self, headline: str, *details: str) -> None:
        self.headline.setText(headline)
        self.detail.setText("\n".join(f"{each[0].upper()}{each[1:]}." for each in details))
