"""Play, pause, step, scrub, loop and speed."""

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QComboBox, QHBoxLayout, QWidget

from handcloud_app.gui.theme import icon
from handcloud_app.gui.widgets.controls import action, button, label, switch
from handcloud_app.gui.widgets.scrubber import Scrubber
from handcloud_app.gui.workers.player import Playback

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)


class Timeline(QWidget):
    steered = pyqtSignal(Playback)
    sought = pyqtSignal(int)
    stepped = pyqtSignal(int)

    def __init__(self) -> None:
        super().__init__()
        self.playing = True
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

    def start(self, length: int | None) -> None:
        """For a clip of `length` frames, or for a camera, which has no timeline."""
        self.slider.blockSignals(True)
        self.slider.start(length or 1)
        self.slider.blockSignals(False)
        self._place.setMinimumWidth(self.fontMetrics().horizontalAdvance(f"0{length} / {length}"))
        self.set_playing(True)

    def show_frame(self, index: int) -> None:
        self._place.setText(f"{index} / {self.slider.maximum()}")
        if not self.slider.isSliderDown():
            self.slider.blockSignals(True)
            self.slider.setValue(index)
            self.slider.blockSignals(False)

    def set_playing(self, playing: bool) -> None:
        self.playing = playing
        self._play.setIcon(icon("pause" if playing else "play"))
        self._steer()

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
