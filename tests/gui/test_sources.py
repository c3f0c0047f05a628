"""Rigs, colour, missing intrinsics, and each camera's calibrations."""

import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from window_driver import CAMERA, write_clip

from handcloud import Frame, Recorder, WorldFrame, open_source
from handcloud.core.rig import Rig, RigFrame
from handcloud.core.rigid import rigid
from handcloud_app.cli.main import build_parser, main
from handcloud_app.cli.view import window_settings
from handcloud_app.gui.camera_memory import remembered
from handcloud_app.gui.settings import SourceSettings
from handcloud_app.gui.workers.clips import open_for_window
from handcloud_app.gui.workers.messages import Found
from handcloud_calibration import save

FIXTURES = Path(__file__).parents[1] / "fixtures"
POSES = [WorldFrame(np.eye(4)), WorldFrame(rigid(np.eye(3), (0.3, 0, 0)))]


def numbered(number, time):
    return Frame(np.full((240, 320), 500 + number, np.uint16), CAMERA, time)


def test_the_files_of_a_rig_are_matched_by_time_in_any_order(tmp_path):
    first = write_clip(tmp_path / "a.mcap", [numbered(n, n / 30) for n in range(20)])
    kept = [0, 1, 2, 4, 5, 6, 7, 8]
    second = write_clip(tmp_path / "b.mcap", [numbered(n, (n + 3) / 30) for n in kept])
    save(Rig(POSES, (0, 0.1)), rig := tmp_path / "rig.json")
    arguments = build_parser().parse_args(["view", str(first), str(second), "--rig", str(rig)])
    with open_for_window(window_settings(arguments).source, SourceSettings.open) as source:
        assert (source.length, source.cameras, len(source.rig)) == (20, 2, 2)
        for index in (7, 0, 1, 2, 4, 5, 8, 2):
            assert [each.depth[0, 0] for each in source.read(index).views] == [500 + index] * 2
        assert not source.read(19).others[0].depth.any()


def test_several_sources_without_a_rig_are_refused(capsys):
    assert main(["view", "simulated", "simulated:one"]) == 1
    assert "--rig" in capsys.readouterr().err


def test_a_rig_shows_all_its_cameras_in_both_views(app, clip, tmp_path):
    with open_source(clip) as source:
        frames = [RigFrame.of([each, numbered(900, each.time)], Rig(POSES)) for each in source]
    app.open(write_clip(tmp_path / "rig.mcap", frames[:3]))
    app.pause_at(0)
    assert app.window.windowTitle().startswith("rig.mcap, 2 cameras")
    left, right = (app.views.depth_view.frame_to_pane(camera).dx() for camera in (0, 1))
    assert right - left == pytest.approx(app.views.depth_view.width() / 2, abs=1)
    picture, overlay = app.scene(), app.views.scene_view.overlay()
    for x, y in overlay.in_pane(np.array([each.camera_position for each in POSES])).astype(int):
        assert picture[y - 2 : y + 3, x - 2 : x + 3].min(axis=2).max() > 100


def test_a_files_colour_is_shown_until_it_is_switched_off(app, tmp_path):
    green = np.full((240, 320, 3), (0, 200, 0), np.uint8)
    with Recorder(path := tmp_path / "green.mcap", color=True) as recorder:
        recorder.write(replace(numbered(300, 0), color=green))
    app.open(path)
    app.timeline.set_playing(False)
    assert app.side.color.isChecked() and not app.window.tracking.settings.tracking.color
    assert (app.scene() @ (-1, 1, -1) > 80).mean() > 0.1
    app.side.color.click()
    app.until(lambda: app.views.snapshot)
    assert app.views.snapshot.frame.color is None


def test_a_folder_without_intrinsics_asks_until_the_answer_fits(app, tmp_path):
    (folder := tmp_path / "bare").mkdir()
    cv2.imwrite(str(folder / "0.png"), numbered(300, 0).depth)
    app.window.open(str(folder))
    app.until(lambda: app.window.opening.question and app.window.opening.question.isVisible())
    dialog = app.window.opening.question
    assert dialog.problem.text() == f"{folder} has no intrinsics"
    dialog.model.setCurrentText("kinect2")
    app.click(dialog.open_button)
    app.until(lambda: dialog.problem.text() == "kinect2 gives 512x424 depth, not 320x240")
    app.qtbot.keyClicks(dialog.intrinsics, "300, 301, 160, 120")
    dialog.unit.setCurrentText("1 mm")
    app.click(dialog.open_button)
    app.until(lambda: app.views.snapshot)
    assert (app.views.snapshot.frame.camera.fy, dialog.isVisible(), app.notice) == (301, False, "")


def test_each_camera_brings_back_its_own_calibrations(app, new_app, clip, tmp_path):
    names = []
    for name in "ab":
        (folder := tmp_path / f"{name}.camera").mkdir()
        shutil.copy(clip, folder)
        names.append(f"kinect:{folder}")
    world = shutil.copy(FIXTURES / "world-v1.json", tmp_path / "desk.json")
    app.open(names[0])
    app.window.tracking.calibrate("world", world)
    app.open(names[1])
    assert app.views.snapshot.setup.world is None

    later = new_app("kinect", "--sensor", FIXTURES / "sensor-v1.json")
    later.window.tracking.said.emit(Found(["openni:1", *names], {}))
    later.until(lambda: later.views.snapshot)
    assert later.views.snapshot.setup.world and later.views.snapshot.setup.sensor
    assert later.side.calibrations.text() == "Table: desk.json\nSensor: sensor-v1.json"
    assert remembered(names[0]) == {"world": world}

    world.unlink()
    app.open(names[0])
    assert "desk.json is not used" in app.notice and app.views.snapshot.setup.world is None
    app.window.tracking.calibrate("world", None)
    assert remembered(names[0]) == {}
