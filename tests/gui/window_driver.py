"""Uses a window as a person would, and waits for what they would see."""

import numpy as np
from PyQt5.QtCore import Qt
from PyQt5.QtGui import QImage, QKeySequence
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QApplication
from stand_in_camera import open_any

from handcloud import Camera, Recorder
from handcloud.simulation.video import SimulatedVideo
from handcloud_app.cli.main import build_parser
from handcloud_app.cli.view import window_settings
from handcloud_app.gui.window import Window

FRAMES = 12
CAMERA = Camera(320, 240, 290, 290, 159.5, 119.5)
PATIENCE_MILLISECONDS = 180_000
"""Enough for a busy machine to compile the tracker."""


def write_clip(path, frames=None):
    video = SimulatedVideo("demo", camera=CAMERA)
    with Recorder(path) as recorder:
        for frame in frames or (video.render(index).frame for index in range(FRAMES)):
            recorder.write(frame)
    return path


def pixels(widget):
    """(height, width, 3) RGB, as the widget is drawn."""
    image = widget.grab().toImage().convertToFormat(QImage.Format_RGBX8888)
    flat = np.frombuffer(image.bits().asstring(image.sizeInBytes()), np.uint8)
    return flat.reshape(image.height(), image.width(), 4)[..., :3].astype(int)


class Driver:
    def __init__(self, *arguments, size=(1100, 620)):
        settings = window_settings(build_parser().parse_args(["view", *arguments]))
        self.window = window = Window(settings, open_any)
        self.views, self.timeline, self.side = window.views, window.timeline, window.side
        self._switches = {each: each.isChecked() for each in window.views.switches.values()}
        self._settings = window.tracking.settings
        if size:
            window.resize(*size)
        window.show()

    def use(self, qtbot):
        self.qtbot = qtbot
        return self

    def restore(self):
        self.timeline.set_playing(False)
        self.window.tracking.settings = self._settings
        self.window.tracking.set_source(self._settings.source)
        for switch, checked in self._switches.items():
            switch.setChecked(checked)
        self.views.scene_view.look_from("Angled")

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MILLISECONDS)

    def press(self, key):
        QApplication.setActiveWindow(self.window)
        QTest.keySequence(self.window, QKeySequence(key))

    def click(self, widget):
        QTest.mouseClick(widget, Qt.LeftButton)

    @property
    def index(self):
        return self.views.snapshot and self.views.snapshot.index

    @property
    def notice(self):
        return self.window.notices.text.text() if self.window.notices.isVisible() else ""

    def open(self, source):
        self.window.open(str(source))
        self.until(lambda: self.views.snapshot)

    def pause_at(self, index):
        """The frame is tracked from a fresh start, so it always gives the same hands."""
        self.timeline.set_playing(False)
        for place in (self.timeline.slider.maximum() - 1, index):
            old = self.views.snapshot
            self.timeline.sought.emit(place)
            self.until(
                lambda old=old, at=place: self.views.snapshot is not old and self.index == at
            )

    def scene(self):
        """The 3D picture, once it is up to date."""
        self.until(lambda: self.views.scene_view.settled or self.views.scene_view.failed)
        assert not self.views.scene_view.failed, self.views.scene_view.message
        return pixels(self.views.scene_view)

    def record(self):
        """Starts recording, and returns once some of it is on the disk."""
        self.press("R")
        self.until(lambda: "MB" in self.window.record_button.text())
        self.until(lambda: " 0.0 MB" not in self.window.record_button.text())
