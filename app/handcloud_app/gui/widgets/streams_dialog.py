"""Starts and stops the streams that send hands to other programs."""

from PyQt5.QtWidgets import (
    QComboBox,
    QDialog,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from handcloud import HandcloudError
from handcloud.outputs.streams import PROTOCOLS, parse_address
from handcloud_app.gui.tracking import Tracking
from handcloud_app.gui.widgets.controls import label
from handcloud_app.gui.workers.messages import Failure, Sending
from handcloud_app.gui.workers.session import Session

_USUAL = {
    "osc": ("OSC", "127.0.0.1:9000", "For TouchDesigner, Max, Pure Data and the like."),
    "vmc": ("VMC", "127.0.0.1:39540", "Moves the hands of a VRM avatar."),
    "ws": ("WebSocket", "127.0.0.1:8765", "Serves JSON to web pages and scripts."),
    "ros2": ("ROS 2", "handcloud", "Publishes topics under this namespace."),
}
"""The name, first address and purpose of each scheme."""


class StreamsDialog(QDialog):
    def __init__(self, parent: QWidget, tracking: Tracking) -> None:
        super().__init__(parent, windowTitle="Stream the hands")
        self._tracking, self._starting = tracking, False
        self.protocol = QComboBox(accessibleName="Protocol")
        for scheme, usual in ({each: (each, "", "") for each in PROTOCOLS} | _USUAL).items():
            self.protocol.addItem(usual[0], (scheme, *usual[1:]))
        self.url = QLineEdit(accessibleName="Address")
        self._purpose, self.problem = (
            label(role="muted", wrap=True),
            label(role="danger", wrap=True),
        )
        self.running = QListWidget(accessibleName="Running streams")
        self.start_button = QPushButton("Start", default=True, clicked=self._start)
        self.stop_button = QPushButton("Stop", autoDefault=False, clicked=self._stop)

        top, bottom, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self, spacing=10)
        for widget in (self.protocol, self.url, self.start_button):
            top.addWidget(widget, widget is self.url)
        bottom.addWidget(label("SENDING TO", "heading"), 1)
        bottom.addWidget(self.stop_button)
        column.setContentsMargins(18, 16, 18, 16)
        column.addLayout(top)
        column.addWidget(self._purpose)
        column.addWidget(self.problem)
        column.addLayout(bottom)
        column.addWidget(self.running, 1)
        self.resize(460, 270)
        self.protocol.currentIndexChanged.connect(self._suggest)
        tracking.said.connect(self._hear)
        self._suggest()
        self._hear(Sending(list(tracking.settings.send)))

    def _suggest(self) -> None:
        scheme, address, purpose = self.protocol.currentData()
        self.url.setText(f"{scheme}://{address}")
        self._purpose.setText(purpose)
        self.problem.clear()

    def _start(self) -> None:
        self.problem.clear()
        try:
            parse_address(url := self.url.text().strip())
        except HandcloudError as error:
            self.problem.setText(str(error))
        else:
            self._starting = True
            self._tracking.call(Session.send_to, url)

    def _stop(self) -> None:
        self._tracking.call(Session.stop_sending, self.running.currentItem().text())

    def _hear(self, message: object) -> None:
        match message:
            case Failure(text) if self._starting:
                self.problem.setText(text)
            case Sending(urls):
                self._starting = False
                self.running.clear()
                self.running.addItems(urls)
                self.running.setCurrentRow(len(urls) - 1)
                self.stop_button.setEnabled(bool(urls))
