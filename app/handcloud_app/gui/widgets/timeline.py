"""Play, pause, step, scrub, loop and speed."""

import math

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QComboBox, QHBoxLayout, QWidget

from handcloud_app.gui.settings import Settings
from handcloud_app.gui.theme import icon
from handcloud_app.gui.widgets.controls import action, button, clock, label, switch
from handcloud_app.gui.widgets.scrubber import Scrubber
from handcloud_app.gui.worker import Worker
from handcloud_app.gui.workers.link import Ended
from handcloud_app.gui.workers.messages import Failure
from handcloud_app.gui.workers.player import Playback
from handcloud_app.gui.workers.preview import Glimpse, preview

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
_PREVIEW_FROM = 60
"""Frames. Playing a shorter clip marks it sooner than another process could."""


class Timeline(QWidget):
    steered = pyqtSignal(Playback)
    sought = pyqtSignal(int)
    stepped = pyqtSignal(int)
    said = pyqtSignal(object)
    """A fault in the preview."""

    def __init__(self) -> None:
        super().__init__()
        self.playing = True
        self.preview: Worker | None = None
        self._play = action(self, "Play or pause", "Space", self._toggle, "pause")
        self._loop = switch(self, "Loop", "L", "loop", True, "repeat")
        self._loop.toggled.connect(self._steer)
        first = action(self, "First frame", "Home", lambda: self.sought.emit(0), "skip-backward")
        back = action(self, "Previous frame", "Left", lambda: self._step(-1), "step-backward")
        on = action(self, "Next frame", "Right", lambda: self._step(1), "step-forward")
        action(self, "Slower", "[", lambda: self._change_speed(-1))
        action(self, "Faster", "]", lambda: self._change_speed(1))

        self.slider = Scrubber()
        self.slider.valueChanged.connect(self.sought)
        self.slider.sliderPressed.connect(self._steer)
        self.slider.sliderReleased.connect(self._steer)
        self._place = label(role="muted")
        self._place.setAlignment(Qt.AlignRight | Qt.AlignVCenter)
        self._speed = QComboBox(toolTip="Speed ([ and ])")
        self._speed.addItems([f"{speed:g}×" for speed in SPEEDS])
        self._speed.setCurrentIndex(SPEEDS.index(1))
        self._speed.currentIndexChanged.connect(self._steer)

        row = QHBoxLayout(self, spacing=4)
        row.setContentsMargins(0, 2, 0, 0)
        for each in (first, back, self._play, on):
            row.addWidget(button(each))
        for widget in (self.slider, self._place, button(self._loop), self._speed):
            row.addWidget(widget, widget is self.slider)
        self.start(None)

    def start(self, length: int | None, file: Settings | None = None) -> None:
        """For a clip of `length` frames, or for a camera, which has no timeline.

        A `file` is looked through for hands, once its first frame is on show.
        """
        self.stop_preview()
        self._unseen = file if (length or 0) >= _PREVIEW_FROM else None
        self._earliest = math.inf
        self.slider.blockSignals(True)
        self.slider.start(length or 1)
        self.slider.blockSignals(False)
        widest = f"000:00 · {length} / {length}"
        self._place.setMinimumWidth(self.fontMetrics().horizontalAdvance(widest))
        self.set_playing(True)

    def stop_preview(self) -> None:
        if self.preview:
            self.preview.stop()
        self.preview = None

    def show_frame(self, index: int, time: float) -> None:
        """`time` is seconds on the source's clock."""
        if self._unseen:
            self.preview, self._unseen = Worker(preview, self._unseen), None
            self.preview.said.connect(self._hear)
        self._earliest = min(self._earliest, time)
        self._place.setText(f"{clock(time - self._earliest)} · {index} / {self.slider.maximum()}")
        if not self.slider.isSliderDown():
            self.slider.blockSignals(True)
            self.slider.setValue(index)
            self.slider.blockSignals(False)

    def set_playing(self, playing: bool) -> None:
        self.playing = playing
        self._play.setIcon(icon("pause" if playing else "play"))
        self._steer()

    def _hear(self, message: object) -> None:
        match message:
            case Glimpse(index, sides):
                self.slider.glimpse(index, sides)
            case Failure():
                self.said.emit(message)
            case Ended():
                self.stop_preview()

    def _toggle(self) -> None:
        if not self.playing and self.slider.value() == self.slider.maximum():
            self.sought.emit(0)
        self.set_playing(not self.playing)

    def _step(self, count: int) -> None:
        self.set_playing(False)
        self.stepped.emit(count)

    def _change_speed(self, steps: int) -> None:
        self._speed.setCurrentIndex(
            min(max(self._speed.currentIndex() + steps, 0), len(SPEEDS) - 1)
        )

    def _steer(self) -> None:
        playing = self.playing and not self.slider.isSliderDown()
        speed = SPEEDS[self._speed.currentIndex()]
        self.steered.emit(Playback(playing, self._loop.isChecked(), speed))
