"""The main window. It passes orders to the tracking process, and shows what comes back."""

from dataclasses import replace
from pathlib import Path

from PyQt5.QtCore import QByteArray, QPoint, QSettings, QSize, Qt
from PyQt5.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PyQt5.QtWidgets import (
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QMainWindow,
    QSizePolicy,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from handcloud.sources.registry import CAMERAS, FILES, SourceOptions, is_simulated
from handcloud_app.gui.folders import new_file, save_folder, set_save_folder
from handcloud_app.gui.presentation import Presentation
from handcloud_app.gui.settings import Settings, SourceSettings
from handcloud_app.gui.tracking import Tracking
from handcloud_app.gui.widgets.calibration_dialog import CalibrationDialog
from handcloud_app.gui.widgets.controls import action
from handcloud_app.gui.widgets.export_dialog import ExportDialog, choose_export_path
from handcloud_app.gui.widgets.intrinsics_dialog import IntrinsicsDialog, asks_for_camera
from handcloud_app.gui.widgets.keys_dialog import KeysDialog
from handcloud_app.gui.widgets.notice_bar import NoticeBar
from handcloud_app.gui.widgets.record_button import RecordButton, describe
from handcloud_app.gui.widgets.side_panel import SidePanel
from handcloud_app.gui.widgets.streams_dialog import StreamsDialog
from handcloud_app.gui.widgets.teach_dialog import TeachDialog
from handcloud_app.gui.widgets.timeline import Timeline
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
        self.question: IntrinsicsDialog | None = None
        self.views, self.timeline, self.notices = Views(), Timeline(), NoticeBar()
        self.side = SidePanel(self.views.switches.values(), settings.tracking)
        self.tracking.settings = replace(settings, refine=self.side.refine.isChecked())
        self.record_button = RecordButton(self.tracking)
        self._lay_out()
        bar = self.addToolBar("Tools")
        self.presentation = Presentation(self, self.views, (bar, self.side))
        self._fill_toolbar(bar)
        self._connect()
        self.resize(QSize(1440, 860).boundedTo(self.screen().availableSize()))
        self.restoreGeometry(QSettings().value("window", QByteArray()))
        self.views.restoreState(QSettings().value("splitter", QByteArray()))
        self._begin()
        self.presentation.set(settings.present)

    def open(self, source: str) -> None:
        self._awaits_cameras = False
        self.notices.hide()
        self._show_no_frames(("Opening…", Path(source).name))
        self.tracking.open(source)
        settings = self.tracking.settings
        self.side.show_source(source)
        self.side.show_calibrations(settings.tracking)
        self.side.mirrored.setChecked(settings.source.mirrored)
        self.side.color.setChecked(bool(settings.source.options.get("color")))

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
                self.timeline.show_frame(message.index)
            case messages.Status() if self.source:
                self.side.speed.show_status(message)
                for measure in message.measures if self.source.length else ():
                    self.timeline.slider.mark(measure.index, measure.hands)
                if message.problem:
                    self.views.say(("Camera lost", f"{message.problem}."))
            case messages.Happened(time, events) if self.source:
                self.views.hands.events.add(time, events)
            case messages.Found(cameras):
                self.side.show_found(message, self.tracking.settings.tracking.backend)
                if self._awaits_cameras:
                    self._open_first(cameras)
            case messages.Opened(name) if name == self.tracking.settings.source.name:
                self._show_opened(message)
            case messages.Refused(name, reason) if name == self.tracking.settings.source.name:
                self.hear(messages.Closed())
                self._explain_refusal(name, reason)
            case messages.Closed():
                self._show_no_frames(_NO_SOURCE)
                self.side.show_source("")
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
        for export in self.findChildren(ExportDialog):
            export.stop()
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        self.tracking.stop()

    def _begin(self) -> None:
        self._show_no_frames(("Looking for cameras…", ""))
        self.tracking.call(Session.find)
        # A kind of camera, such as "realsense", does not say whose calibrations to use.
        name = self.tracking.settings.source.name
        self._awaits_cameras = name in ("", *CAMERAS)
        if not self._awaits_cameras:
            self.open(name)
        for url in self.tracking.settings.send:
            self.tracking.call(Session.send_to, url)

    def _open_first(self, cameras: list[str]) -> None:
        kind = self.tracking.settings.source.name
        suited = (each for each in cameras if kind in ("", each.partition(":")[0]))
        self.tracking.assume_source(name := next(suited, kind or "simulated"))
        self.open(name)

    def _show_opened(self, source: messages.Opened) -> None:
        self.source, name = source, source.name
        more = f", {source.cameras} cameras" * (source.cameras > 1)
        self.setWindowTitle(f"{Path(name).name}{more} – handcloud")
        self.side.show_source(name)
        if self.tracking.settings.source.options.get("color") is None:
            self.side.color.setChecked(bool(source.length) and source.has_color)
        self.side.color.setEnabled(source.has_color or not source.length or is_simulated(name))
        self.views.clear(is_simulated(name))
        self.views.say(("Starting…", "The very first start compiles the tracker."))
        self.timeline.start(source.length)
        self._show_timeline()
        for dialog in self.findChildren(CalibrationDialog):
            dialog.set_cameras(source.cameras)
        if self.question:
            self.question.accept()

    def _explain_refusal(self, name: str, reason: str) -> None:
        if self.question and self.question.isVisible() and self.question.source == name:
            self.question.show_problem(reason)
        elif asks_for_camera(reason):
            self.question = IntrinsicsDialog(self, name, reason)
            self.question.answered.connect(lambda options: self._reopen(options=options))
            self.question.open()
        else:
            self.notices.tell(reason, "error")

    def _reopen(self, options: SourceOptions | None = None, mirrored: bool | None = None) -> None:
        source = self.tracking.source_named(self.tracking.settings.source.name)
        source = source.with_options(**options or {})
        self.tracking.set_source(source if mirrored is None else replace(source, mirrored=mirrored))
        if not self._awaits_cameras:
            self.open(source.name)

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

    def _choose_file(self) -> None:
        kinds = f"Depth recordings and pictures ({' '.join(f'*{each}' for each in FILES)})"
        if path := QFileDialog.getOpenFileName(self, "Open a file", str(save_folder()), kinds)[0]:
            self.open(path)

    def _choose_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "Open a folder of depth pictures"):
            self.open(path)

    def _choose_save_folder(self) -> None:
        title = "Save recordings and screenshots in"
        if folder := QFileDialog.getExistingDirectory(self, title, str(save_folder())):
            set_save_folder(folder)

    def _connect(self) -> None:
        call = self.tracking.call
        self.tracking.said.connect(self.hear)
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
        self.side.mirrored.clicked.connect(lambda on: self._reopen(mirrored=on))
        self.side.color.clicked.connect(lambda on: self._reopen(options={"color": on}))
        self.side.selection.toggle_zone.triggered.connect(self._toggle_zone)
        self.views.scene_view.zone_dragged.connect(self.side.selection.set_zone)

    def _lay_out(self) -> None:
        self.setCentralWidget(QWidget(focusPolicy=Qt.ClickFocus))  # takes the keys from a field
        column = QVBoxLayout(spacing=6)
        for widget in (self.notices, self.views, self.timeline):
            column.addWidget(widget, widget is self.views)
        row = QHBoxLayout(self.centralWidget(), spacing=8)
        row.setContentsMargins(8, 0, 0, 8)
        row.addLayout(column, 1)
        row.addWidget(self.side)

    def _fill_toolbar(self, bar: QToolBar) -> None:
        bar.setMovable(False)
        bar.setIconSize(QSize(18, 18))
        bar.setToolButtonStyle(Qt.ToolButtonTextBesideIcon)
        self.setContextMenuPolicy(Qt.NoContextMenu)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Preferred)
        for item in (
            ("Open file", "Ctrl+O", self._choose_file, "file-video-outline"),
            ("Open folder", "Ctrl+Shift+O", self._choose_folder, "folder-open-outline"),
            ("Export", "Ctrl+E", self.export, "export-variant"),
            ("Screenshot", "Ctrl+P", self.screenshot, "camera-outline"),
            ("Calibrate", "Ctrl+K", self.calibrate, "ruler-square"),
            ("Teach", "Ctrl+T", self.teach, "hand-peace"),
            ("Stream", "Ctrl+S", self.stream, "access-point"),
            self.record_button,
            gap,
            ("Present", "F9", self.presentation.toggle, "presentation-play"),
            ("Save folder", "Ctrl+D", self._choose_save_folder, "folder-cog-outline"),
            ("Keys", "F1", self._show_keys, "keyboard-outline"),
        ):
            bar.addAction(action(self, *item)) if isinstance(item, tuple) else bar.addWidget(item)
        for last in bar.actions()[-2:]:
            bar.widgetForAction(last).setToolButtonStyle(Qt.ToolButtonIconOnly)
        action(self, "Full screen", "F11", self._toggle_full_screen)
        action(self, "Stop presenting", "Esc", lambda: self.presentation.set(False))
        action(self, "Quit", "Ctrl+Q", self.close)

    def _show_keys(self) -> None:
        (self.findChild(KeysDialog) or KeysDialog(self)).raise_()

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowFullScreen)
