import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader
from PyQt5.QtCore import QMimeData, QPoint, Qt, QTimer, QUrl
from PyQt5.QtGui import QDragEnterEvent, QDropEvent, QImage
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QApplication, QCheckBox, QFileDialog
from window_driver import FRAMES, PATIENCE_MILLISECONDS

from handcloud import open_source
from handcloud.outputs import FORMATS
from handcloud.sources.files.recording import recorded_hands
from handcloud_app.cli.main import main
from handcloud_app.gui.widgets import export_dialog
from handcloud_app.gui.workers.export import Exported


@pytest.fixture
def camera(clip, tmp_path):
    folder = tmp_path / "stand-in.camera"
    folder.mkdir()
    shutil.copy(clip, folder)
    return folder


def whole_recording(path):
    """Its frames. Only a file that was closed has a summary."""
    with path.open("rb") as file:
        assert make_reader(file).get_summary().statistics.message_count
    with open_source(path) as source:
        frames = list(source)
    assert np.all(np.diff([frame.time for frame in frames]) > 0)
    return frames


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    details = QPoint(300, 300), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(window, kind(*details))


def test_stepping_and_scrubbing_show_those_frames(app, clip):
    for key, index in (("Right", 1), ("Right", 2), ("Left", 1), ("Home", 0)):
        app.press(key)
        app.until(lambda index=index: app.index == index)
    slider = app.timeline.slider
    QTest.mouseClick(slider, Qt.LeftButton, pos=QPoint(round(slider.x_of(8)), 8))
    app.until(lambda: app.index == 8)
    with open_source(clip) as source:
        assert np.array_equal(app.views.snapshot.frame.depth, source.read(8).depth)
    assert not app.timeline.playing


def test_playing_stops_at_the_end_unless_it_loops(app):
    app.press("L")
    app.press("Space")
    app.until(lambda: not app.timeline.playing)
    app.until(lambda: app.index == FRAMES - 1)
    app.press("L")
    app.pause_at(FRAMES - 3)
    app.press("Space")
    app.until(lambda: app.index < FRAMES - 3)


def test_record_stop_and_replay(app, camera, saved):
    app.open(camera)
    assert not app.timeline.isVisible()
    app.record()
    app.press("R")
    app.until(lambda: app.notice.startswith("Saved"))
    [path] = saved.iterdir()
    frames = whole_recording(path)
    assert f"{len(frames)} frames" in app.notice
    assert any(line["hands"] for line in recorded_hands(path))
    app.click(app.window.notices.button)
    app.until(lambda: app.views.snapshot)
    assert (app.window.source.name, app.window.source.length) == (str(path), len(frames))
    assert app.timeline.isVisible()


def test_a_clip_that_loops_is_recorded_with_time_running_forwards(app, saved):
    app.pause_at(FRAMES - 3)
    app.press("R")
    app.press("Space")
    app.until(lambda: 1 < app.index < FRAMES - 3)
    app.press("R")
    app.until(lambda: app.notice.startswith("Saved"))
    assert len(whole_recording(*saved.iterdir())) >= 4


def test_a_lost_camera_is_explained_and_capture_and_recording_resume(app, camera, saved):
    app.open(camera)
    app.record()
    (camera / "unplugged").touch()
    app.until(lambda: app.views.scene_view.message)
    title, text = app.views.scene_view.message
    assert (title, "check its cable" in text) == ("Camera lost", True)
    assert app.views.hands.selected is None
    app.press("Ctrl+P")
    assert not QImage(str(*saved.glob("*.png"))).isNull()

    lost_at = app.views.snapshot.frame.time
    (camera / "unplugged").unlink()
    app.until(
        lambda: app.views.snapshot.frame.time > lost_at + 1 and not app.views.scene_view.message
    )
    app.press("R")
    app.until(lambda: "frames" in app.notice)
    times = [frame.time for frame in whole_recording(*saved.glob("*.mcap"))]
    assert max(np.diff(times)) > 1


def test_closing_while_recording_leaves_a_whole_file_and_no_process(new_app, camera, saved):
    app = new_app(camera)
    app.until(lambda: app.views.snapshot)
    app.record()
    app.press("Ctrl+Q")
    assert whole_recording(*saved.iterdir())
    assert app.window.tracking.worker.process.exitcode == 0
    assert not app.views.scene_view.renderer.process.is_alive()


def test_a_killed_window_still_leaves_a_whole_recording(qapp, camera, tmp_path):
    script = f"""
import os, signal
from pathlib import Path
from window_driver import Driver
from handcloud_app.gui.app import make_application
from handcloud_app.gui.workers.session import Session

def hear(message):
    if getattr(message, "recording", None) and message.recording.frames:
        os.kill(os.getpid(), signal.SIGKILL)

application = make_application()
tracking = Driver({str(camera)!r}).window.tracking
tracking.call(Session.record, Path({str(tmp_path / "take.mcap")!r}))
tracking.said.connect(hear)
application.exec()
"""
    # The output's pipes stay open until every worker has ended too.
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parent,
        capture_output=True,
        timeout=PATIENCE_MILLISECONDS / 1000,
    )
    assert done.returncode == -signal.SIGKILL
    assert whole_recording(tmp_path / "take.mcap")


def test_a_folder_that_cannot_be_written_is_reported(app, saved):
    saved.write_text("a file in the folder's place")
    app.press("R")
    app.until(lambda: app.notice)
    assert str(saved) in app.notice
    app.until(lambda: app.window.record_button.text() == "Record")


def test_a_dropped_file_opens_and_a_bad_one_is_explained(app, clip, tmp_path):
    bad = tmp_path / "<b>cut.mcap"
    bad.write_text("no recording")
    drop(app.window, bad)
    app.until(lambda: app.views.scene_view.message[0] == "No source")
    assert str(bad) in app.notice
    assert app.window.notices.text.textFormat() == Qt.PlainText
    drop(app.window, clip)
    app.until(lambda: app.views.snapshot)
    assert (app.notice, app.side.sources.currentText()) == ("", "clip.mcap")


def test_the_open_dialog_opens_a_file(app, clip, tmp_path, monkeypatch):
    other = shutil.copy(clip, tmp_path / "other.mcap")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(other), ""))
    app.press("Ctrl+O")
    app.until(lambda: app.window.windowTitle().startswith("other.mcap"))


def test_export_offers_every_format_and_writes_what_track_does(app, clip, tmp_path):
    offered = []

    def choose_csv():
        dialog = app.window.findChild(QFileDialog)
        offered.extend(dialog.nameFilters())
        dialog.filterSelected.emit("CSV (*.csv)")
        dialog.selectFile(str(tmp_path / "exported"))
        dialog.accept()

    QTimer.singleShot(0, choose_csv)
    app.press("Ctrl+E")
    app.until(lambda: app.notice)
    assert [name.split("*")[1][:-1] for name in offered] == list(FORMATS)
    assert app.notice == f"Saved {tmp_path / 'exported.csv'}"
    assert main(["track", str(clip), "-o", str(tmp_path / "tracked.csv")]) == 0
    assert (tmp_path / "exported.csv").read_bytes() == (tmp_path / "tracked.csv").read_bytes()


def test_the_export_dialog_offers_offline_tracking(app, clip, tmp_path):
    def choose_offline():
        dialog = app.window.findChild(QFileDialog)
        dialog.findChild(QCheckBox).click()
        dialog.selectFile(str(tmp_path / "exported.csv"))
        dialog.accept()

    QTimer.singleShot(0, choose_offline)
    app.press("Ctrl+E")
    app.until(lambda: "exported.csv" in (app.notice or ""))
    assert main(["track", str(clip), "--offline", "-o", str(tmp_path / "tracked.csv")]) == 0
    assert (tmp_path / "exported.csv").read_bytes() == (tmp_path / "tracked.csv").read_bytes()


class Listener:
    """Stands for the window's end of a link, and may ask to cancel."""

    def __init__(self, cancel=False):
        self.heard = []
        self.send, self.receive = self.heard.append, lambda _: cancel and self.heard


@pytest.mark.parametrize("suffix", FORMATS)
def test_each_format_is_exported(shared_window, clip, tmp_path, suffix):
    link, path = Listener(), tmp_path / f"hands{suffix}"
    export_dialog.export(link, shared_window.window.tracking.settings_for(str(clip)), path)
    assert isinstance(link.heard[-1], Exported)
    assert list(tmp_path.iterdir()) == [path]
    assert path.stat().st_size > 1000


def test_export_replaces_neither_its_source_nor_a_file_when_cancelled(
    shared_window, clip, tmp_path
):
    settings, old = shared_window.window.tracking.settings_for(str(clip)), tmp_path / "old.jsonl"
    old.write_text("old")
    export_dialog.export(Listener(cancel=True), settings, old)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    link, before = Listener(), clip.read_bytes()
    export_dialog.export(link, settings, clip)
    assert "is the source" in link.heard[-1].text
    assert clip.read_bytes() == before
