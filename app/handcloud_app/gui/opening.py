"""Gets a source open: it waits for the list of cameras, and asks for what a file lacks."""

from dataclasses import replace

from PyQt5.QtCore import QObject, pyqtSignal
from PyQt5.QtWidgets import QWidget

from handcloud.sources.registry import CAMERAS, SourceOptions
from handcloud_app.gui.tracking import Tracking
from handcloud_app.gui.widgets.intrinsics_dialog import IntrinsicsDialog, asks_for_camera
from handcloud_app.gui.workers.messages import Found, Opened, Refused
from handcloud_app.gui.workers.session import Session


class Opening(QObject):
    began = pyqtSignal(str)
    """The source's name, before it is tried."""
    settled = pyqtSignal()
    """`Tracking.settings` are now those of that source."""
    succeeded = pyqtSignal(Opened)
    failed = pyqtSignal(str)
    """Why, or "" if a dialog says it."""

    def __init__(self, window: QWidget, tracking: Tracking) -> None:
        super().__init__(window)
        self.question: IntrinsicsDialog | None = None
        self._window, self._tracking, self._awaits_cameras = window, tracking, False
        tracking.said.connect(self.hear)

    @property
    def _name(self) -> str:
        return self._tracking.settings.source.name

    def open_first(self) -> None:
        """The source of the settings. A kind of camera, or none, means the first that is found."""
        self._tracking.call(Session.find)
        self._awaits_cameras = self._name in ("", *CAMERAS)
        if not self._awaits_cameras:
            self.open(self._name)

    def open(self, name: str) -> None:
        self._awaits_cameras = False
        self.began.emit(name)
        self._tracking.open(name)
        self.settled.emit()

    def reopen(self, options: SourceOptions | None = None, mirrored: bool | None = None) -> None:
        source = self._tracking.source_named(self._name).with_options(**options or {})
        source = source if mirrored is None else replace(source, mirrored=mirrored)
        self._tracking.set_source(source)
        if not self._awaits_cameras:
            self.open(source.name)

    def hear(self, message: object) -> None:
        match message:
            case Found(cameras) if self._awaits_cameras:
                # Calibrations are remembered by a camera's full name, and not by its kind.
                suited = (each for each in cameras if self._name in ("", each.partition(":")[0]))
                self._tracking.assume_source(name := next(suited, self._name or "simulated"))
                self.open(name)
            case Opened(name) if name == self._name:
                self.succeeded.emit(message)
                if self.question:
                    self.question.accept()
            case Refused(name, reason) if name == self._name:
                self.failed.emit("" if self._ask(reason) else reason)

    def _ask(self, reason: str) -> bool:
        """Puts a refusal to the user in the dialog, if that can help."""
        if self.question and self.question.isVisible() and self.question.source == self._name:
            self.question.show_problem(reason)
        elif asks_for_camera(reason):
            self.question = IntrinsicsDialog(self._window, self._name, reason)
            self.question.answered.connect(self.reopen)
            self.question.open()
        else:
            return False
        return True
