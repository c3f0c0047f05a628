"""The main window. It passes orders to the tracking process, and shows what comes back."""

from dataclasses import replace
from pathlib import Path

from PyQt5.QtCore import QByteArray, QPoint, QSettings, QSize, Qt
from PyQt5.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PyQt5.QtWidgets import QDialog, QHBoxLayout, QMainWindow, QVBoxLayout, QWidget

from handcloud.sources.registry import is_simulated
from handcloud_app.gui.folders import new_file
from handcloud_app.gui.opening import Opening
from handcloud_app.gui.presentation import Presentation
from handcloud_app.gui.settings import Settings, SourceSettings
from handcloud_app.gui.tracking import Tracking
from handcloud_app.gui.widgets.calibration_dialog import CalibrationDialog
from handcloud_app.gui.widgets.controls import action
from handcloud_app.gui.widgets.export_dialog import ExportDialog, choose_export_path
from handcloud_app.gui.widgets.notice_bar import NoticeBar
from handcloud_app.gui.widgets.record_button import RecordButton, describe
from handcloud_app.gui.widgets.side_panel import SidePanel
from handcloud_app.gui.widgets.streams_dialog import StreamsDialog
from handcloud_app.gui.widgets.teach_dialog import TeachDialog
from handcloud_app.gui.widgets.timeline import Timeline
from handcloud_app.gui.widgets.toolbar import Toolbar
from handcloud_app.gui.widgets.views import Views
from handcloud_app.gui.workers import messages
from handcloud_app.gui.workers.clips import Opener
from handcloud_app.gui.workers.export import Exported
from handcloud_app.gui.workers.link import Ended
from handcloud_app.gui.workers.session import Session

_NO_SOURCE = "No source", "Pick a camera or a simulated scene, or drop a recording here."


class Window(QMainWindow):
    """`opener` opens each source, in the tracking process."""

    def __init__(self, settings: Settings, opener: Opener = SourceSettings.open) -> None:
        super().__init__(windowTitle="handcloud", acceptDrops=True)
        self.tracking = Tracking(settings, opener)
        self.source: messages.Opened | None = None
        self.views, self.timeline, self.notices = Views(), Timeline(), NoticeBar()
        self.side = SidePanel(self.views.switches.values(), settings.tracking)
        self.tracking.settings = replace(settings, refine=self.side.refine.isChecked())
        self.record_button = RecordButton(self.tracking)
        self.opening, self._toolbar = Opening(self, self.tracking), Toolbar(self)
        self._lay_out()
        self.presentation = Presentation(self, self.views, (self._toolbar, self.side))
        self._add_commands()
        self._connect()
        self.resize(QSize(1440, 860).boundedTo(self.screen().availableSize()))
        self.restoreGeometry(QSettings().value("window", QByteArray()))
        self.views.restoreState(QSettings().value("splitter", QByteArray()))
        self._begin()
        self.presentation.set(settings.present)

    def open(self, source: str) -> None:
        self.opening.open(source)

    def stream(self) -> StreamsDialog:
        dialog = self.findChild(StreamsDialog) or StreamsDialog(self, self.tracking)
        dialog.show()
        return dialog

    def export(self) -> None:
        """Tracks the open clip, or for a camera the latest recording, into a file."""
        clip = self.source.name if self.source and self.source.length else self.record_button.last
        if not clip:
            self.notices.tell("There is nothing to export yet. Record first, or open a file.")
        elif choice := choose_export_path(self):
            settings = self.tracking.settings_for(str(clip))
            ExportDialog(self, settings, *choice).said.connect(self.hear)

    def calibrate(self) -> CalibrationDialog:
        dialog = self.findChild(CalibrationDialog)
        if not dialog:
            dialog = CalibrationDialog(self, self.tracking)
            dialog.move(self.views.mapToGlobal(QPoint()))  # so that the depth view stays in sight
            dialog.set_cameras(self.source.cameras if self.source else 1)
            dialog.started.connect(lambda: self.timeline.set_playing(True))
            dialog.changed.connect(
                lambda: self.side.show_calibrations(self.tracking.settings.tracking)
            )
        dialog.show()
        return dialog

    def teach(self) -> TeachDialog:
        dialog = self.findChild(TeachDialog)
        if not dialog:
            dialog = TeachDialog(self, self.tracking, self.views)
            dialog.move(self.views.mapToGlobal(QPoint()))
        dialog.show()
        return dialog

    def screenshot(self) -> None:
        self.notices.hide()
        path = new_file(".png")
        path.parent.mkdir(parents=True, exist_ok=True)
        if not self.grab().save(str(path)):
            raise OSError(f"cannot write {path}")
        self.notices.tell(f"Saved {path}")

    def hear(self, message: object) -> None:
        """Shows a message from a worker."""
        match message:
            case messages.Snapshot() if self.source:
                self.views.say(None)
                self.views.show_snapshot(message)
                self.timeline.show_frame(message.index, message.raw.time)
            case messages.Status() if self.source:
                self.side.speed.show_status(message)
                for measure in message.measures if self.source.length else ():
                    self.timeline.slider.mark(measure.index, measure.hands)
                if message.problem:
                    self.views.say(("Camera lost", f"{message.problem}."))
            case messages.Happened(time, events) if self.source:
                self.views.hands.events.add(time, events)
            case messages.Found():
                self.side.show_found(message, self.tracking.settings.tracking.backend)
            case messages.Closed():
                self._show_no_source()
            case messages.ReachedEnd():
                self.timeline.set_playing(False)
            case messages.ReachedLimit():
                self.close()
            case messages.Recorded(messages.Recording(path, frames, dropped) as recording):
                text = f"Saved {path} · {frames} frames · {describe(recording)}"
                text += f" · {dropped} frames were lost, as the disk was too slow" * (dropped > 0)
                offer = "Replay", lambda: self.open(str(path))
                self.notices.tell(text, "caution" if dropped else "news", offer)
            case Exported(path, cautions):
                text = " · ".join([f"Saved {path}", *cautions])
                self.notices.tell(text, "caution" if cautions else "news")
            case messages.Sending(urls):
                self.side.show_streams(urls)
            case messages.Caution(text):
                self.notices.tell(text, "caution")
            case messages.Failure(text):
                self.notices.tell(text, "error")
            case Ended():
                self._show_no_frames(("Tracking has stopped", "Choose Restart, above."))
                text = "The tracking process has crashed, perhaps in a camera's driver."
                self.notices.tell(text, "error", ("Restart", self._restart))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()[:1]))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(event.mimeData().urls()[0].toLocalFile())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.presentation.set(False)
        QSettings().setValue("window", self.saveGeometry())
        QSettings().setValue("splitter", self.views.saveState())
        self.hide()
        self.views.scene_view.renderer.stop()
        self.timeline.stop_preview()
        for export in self.findChildren(ExportDialog):
            export.stop()
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        self.tracking.stop()

    def _begin(self) -> None:
        self._show_no_frames(("Looking for cameras…", ""))
        self.opening.open_first()
        for url in self.tracking.settings.send:
            self.tracking.call(Session.send_to, url)

    def _show_opening(self, name: str) -> None:
        self.notices.hide()
        self._show_no_frames(("Opening…", Path(name).name))

    def _show_opened(self, source: messages.Opened) -> None:
        self.source, name = source, source.name
        more = f", {source.cameras} cameras" * (source.cameras > 1)
        self.setWindowTitle(f"{Path(name).name}{more} – handcloud")
        self.side.show_opened(source, self.tracking.settings.source)
        self.views.clear(is_simulated(name))
        self.views.say(("Starting…", "The very first start compiles the tracker."))
        self.timeline.start(source.length, None if is_simulated(name) else self.tracking.settings)
        self._show_timeline()
        for dialog in self.findChildren(CalibrationDialog):
            dialog.set_cameras(source.cameras)

    def _show_no_source(self, reason: str = "") -> None:
        self._show_no_frames(_NO_SOURCE)
        self.side.show_source("")
        if reason:
            self.notices.tell(reason, "error")

    def _show_timeline(self) -> None:
        self.timeline.setVisible(
            bool(self.source and self.source.length) and not self.presentation.on
        )

    def _toggle_zone(self) -> None:
        boxed = self.tracking.settings.tracking.zone
        self.side.selection.set_zone(None if boxed else self.views.box_around_hands())
        self.views.switches["zone"].setChecked(True)

    def _restart(self) -> None:
        self.tracking.stop()
        self.tracking.start()
        self._begin()

    def _show_no_frames(self, message: tuple[str, str]) -> None:
        self.source = None
        self.setWindowTitle("handcloud")
        self.timeline.start(None)
        self._show_timeline()
        self.side.speed.clear()
        self.views.clear()
        self.views.say(message)

    def _set_backend(self, backend: str) -> None:
        QSettings().setValue("backend", backend)
        self.tracking.change(backend=backend)

    def _connect(self) -> None:
        call, reopen = self.tracking.call, self.opening.reopen
        self.tracking.said.connect(self.hear)
        self.opening.began.connect(self._show_opening)
        self.opening.settled.connect(lambda: self.side.show_settings(self.tracking.settings))
        self.opening.succeeded.connect(self._show_opened)
        self.opening.failed.connect(self._show_no_source)
        self._toolbar.source_chosen.connect(self.open)
        self.timeline.said.connect(self.hear)
        self.presentation.changed.connect(self._show_timeline)
        self.presentation.changed.connect(self.notices.hide)
        self.timeline.steered.connect(lambda playback: call(Session.steer, playback))
        self.timeline.sought.connect(lambda index: call(Session.seek, index))
        self.timeline.stepped.connect(lambda count: call(Session.step, count))
        self.side.refine.toggled.connect(self.tracking.set_refine)
        self.side.selection.changed.connect(self.tracking.adjust)
        self.side.search.triggered.connect(lambda: call(Session.find))
        self.side.source_chosen.connect(self.open)
        self.side.backend_chosen.connect(self._set_backend)
        self.side.mirrored.clicked.connect(lambda on: reopen(mirrored=on))
        self.side.color.clicked.connect(lambda on: reopen(options={"color": on}))
        self.side.selection.toggle_zone.triggered.connect(self._toggle_zone)
        self.views.scene_view.zone_dragged.connect(self.side.selection.set_zone)

    def _lay_out(self) -> None:
        self.addToolBar(self._toolbar)
        self.setContextMenuPolicy(Qt.NoContextMenu)
        self.setCentralWidget(QWidget(focusPolicy=Qt.ClickFocus))  # takes the keys from a field
        column = QVBoxLayout(spacing=6)
        for widget in (self.notices, self.views, self.timeline):
            column.addWidget(widget, widget is self.views)
        row = QHBoxLayout(self.centralWidget(), spacing=8)
        row.setContentsMargins(8, 0, 0, 8)
        row.addLayout(column, 1)
        row.addWidget(self.side)

    def _add_commands(self) -> None:
        self._toolbar.fill(
            [
                ("Export", "Ctrl+E", self.export, "export-variant"),
                ("Screenshot", "Ctrl+P", self.screenshot, "camera-outline"),
                ("Calibrate", "Ctrl+K", self.calibrate, "ruler-square"),
                ("Teach", "Ctrl+T", self.teach, "hand-peace"),
                ("Stream", "Ctrl+S", self.stream, "access-point"),
                self.record_button,
            ],
            [("Present", "F9", self.presentation.toggle, "presentation-play")],
        )
        action(self, "Full screen", "F11", self._toggle_full_screen)
        action(self, "Stop presenting", "Esc", lambda: self.presentation.set(False))
        action(self, "Quit", "Ctrl+Q", self.close)

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowFullScreen)
