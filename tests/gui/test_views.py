from dataclasses import replace

import numpy as np
import pytest
from PyQt5.QtCore import QEvent, QPoint, QPointF, Qt
from PyQt5.QtGui import QMouseEvent, QWheelEvent
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QAction, QApplication, QLabel
from window_driver import CAMERA, pixels, write_clip

from handcloud import Frame
from handcloud.backends import BACKEND_NAMES
from handcloud.outputs.overlay import hand_colour
from handcloud.tracking.working_range import working_range
from handcloud_app.gui.orbit import FOCAL_LENGTH
from handcloud_app.gui.widgets.keys_dialog import KeysDialog


def patch_at(picture, x, y, reach=2):
    return picture[round(y) - reach : round(y) + reach + 1, round(x) - reach : round(x) + reach + 1]


def with_hidden_joints(app):
    for index in range(app.window.source.length):
        app.pause_at(index)
        if any(hand.visibility.min() < 0.3 for hand in app.views.snapshot.hands):
            return
    pytest.fail("no joint of the clip is hidden")


def test_each_layer_changes_the_views_that_show_it(app):
    with_hidden_joints(app)
    for key, in_scene, in_depth in [
        ("P", True, False),
        ("N", True, False),
        ("S", True, True),
        ("C", True, True),
        ("O", True, False),
        ("K", False, True),
        ("B", False, True),
        ("T", bool(app.views.snapshot.held), True),
    ]:
        before = app.scene(), pixels(app.views.depth_view)
        app.press(key)
        after = app.scene(), pixels(app.views.depth_view)
        app.press(key)
        changed = [not np.array_equal(*pair) for pair in zip(before, after, strict=True)]
        assert changed == [in_scene, in_depth], key


@pytest.mark.parametrize("viewpoint", "1345")
def test_visible_joints_are_drawn_where_they_are_in_3d(app, viewpoint):
    for key in ("P", "C", "N", "F", viewpoint):
        app.press(key)
    picture, hand = app.scene(), app.views.hands.selected
    height, width, _ = picture.shape
    view = app.views.scene_view.orbit.optical_to_view()
    seen = hand.joints[hand.visibility > 0.6] @ view[:3, :3].T + view[:3, 3]
    places = seen[:, :2] / seen[:, 2:] * FOCAL_LENGTH * min(width, height) + (width / 2, height / 2)
    assert len(places) > 3
    assert all(patch_at(picture, *place, reach=1).max(axis=2).min() > 80 for place in places)


def test_presenting_leaves_only_the_3d_view_and_its_keys(app):
    window, scene = app.window, app.views.scene_view
    panels, sizes = (
        (app.side, app.timeline, app.views.hands, app.views.depth_view),
        app.views.sizes(),
    )
    app.press("F9")
    app.until(lambda: scene.size() == window.size())
    assert window.isFullScreen() and not any(each.isVisible() for each in panels)
    app.press("Right")
    app.until(lambda: app.index == 1)
    app.press("Esc")
    app.until(lambda: app.views.sizes() == sizes)
    assert not window.isFullScreen() and all(each.isVisible() for each in panels)
    app.press("Right")
    app.until(lambda: app.index == 2)


def test_dragging_orbits_and_the_wheel_zooms(app):
    scene, start, end = app.views.scene_view, QPointF(200, 200), QPointF(260, 220)
    before, distance = app.scene(), scene.orbit.distance
    QTest.mousePress(scene, Qt.LeftButton, pos=start.toPoint())
    drag = QMouseEvent(QEvent.MouseMove, end, Qt.NoButton, Qt.LeftButton, Qt.NoModifier)
    QApplication.sendEvent(scene, drag)
    QTest.mouseRelease(scene, Qt.LeftButton, pos=end.toPoint())
    assert not np.array_equal(app.scene(), before)
    still = Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False
    QApplication.sendEvent(scene, QWheelEvent(end, end, QPoint(), QPoint(0, 120), *still))
    assert scene.orbit.distance < distance
    app.press("1")
    assert np.array_equal(app.scene(), before)


def test_the_mirror_flips_the_picture_and_not_the_data(app):
    depth = app.views.depth_view
    app.press("T")
    plain, hands = pixels(depth), app.views.snapshot.hands
    app.press("M")
    below_caption = np.s_[50:]
    assert np.abs(pixels(depth)[:, ::-1] - plain)[below_caption].mean() < 1
    assert np.abs(pixels(depth) - plain)[below_caption].mean() > 1
    app.pause_at(0)
    for before, after in zip(hands, app.views.snapshot.hands, strict=True):
        assert before.side == after.side
        assert np.array_equal(before.joints, after.joints)


def test_declaring_the_source_mirrored_flips_the_data(app):
    plain = app.views.snapshot.frame.depth
    QTest.mouseClick(app.side.mirrored, Qt.LeftButton, pos=QPoint(6, 8))
    app.until(lambda: app.views.snapshot)
    app.pause_at(0)
    assert np.array_equal(app.views.snapshot.frame.depth, plain[:, ::-1])


def test_a_hand_has_its_ids_colour_and_a_click_selects_it(app):
    depth, panel = app.views.depth_view, app.views.hands
    assert len(app.views.snapshot.hands) >= 2
    for hand in app.views.snapshot.hands[::-1]:
        centre = depth.frame_to_pane().map(QPointF(*(hand.box[:2] + hand.box[2:]) / 2))
        around = patch_at(pixels(depth), centre.x(), centre.y(), 25)
        assert np.abs(around - hand_colour(hand.id)).max(axis=2).min() < 20
        table = pixels(panel.table)
        QTest.mouseClick(depth, Qt.LeftButton, pos=centre.toPoint())
        assert panel.selected is hand
        assert panel.picker.currentText() == f"Hand {hand.id}, {hand.side}"
        assert not np.array_equal(pixels(panel.table), table)


def test_an_empty_scene_gives_the_cameras_working_range(app, tmp_path):
    wall = Frame(np.full((240, 320), 900, np.uint16), CAMERA)
    app.open(write_clip(tmp_path / "wall.mcap", [wall]))
    assert "{:.2f} to {:.2f} m".format(*working_range(CAMERA)) in app.views.depth_view.hint
    app.press("Space")
    assert app.scene()[50:-100].max() > 60  # the wall's points


def test_the_refiner_switch_changes_the_hands(app):
    refined = app.views.snapshot.hands[0].joints
    app.press("E")
    app.pause_at(0)
    unrefined = app.views.snapshot.hands[0].joints
    app.press("E")
    app.pause_at(0)
    assert not np.allclose(unrefined, refined, atol=1e-4)
    assert np.array_equal(app.views.snapshot.hands[0].joints, refined)


def test_choosing_a_back_end_tracks_the_frame_again(app):
    before, backends = app.views.snapshot, app.side.backends
    assert [backends.itemText(row) for row in range(backends.count())] == list(BACKEND_NAMES)
    backends.textActivated.emit("cpu")
    app.until(lambda: app.views.snapshot is not before)
    assert (app.window.tracking.settings.tracking.backend, app.index) == ("cpu", 0)


def test_the_side_panel_shows_the_speed(app):
    app.press("Space")
    values = app.side.speed.values
    app.until(lambda: values["Frames a second"].text().isdigit())
    for name in ("Latency", "estimate", "refine"):
        assert float(values[name].text().removesuffix(" ms")) > 0
    assert values["Skipped frames"].text() == "0"


def test_no_key_does_two_things_and_f1_lists_them(app):
    keys = [each.shortcut().toString() for each in app.window.findChildren(QAction)]
    keys = list(filter(None, keys))
    assert len(keys) == len(set(keys)) > 25
    for _ in range(2):
        app.press("F1")
    (dialog,) = app.window.findChildren(KeysDialog)
    assert set(keys) <= {each.text() for each in dialog.findChildren(QLabel)}
    dialog.close()


def test_colour_takes_the_place_of_depth_until_it_is_switched_off(app):
    snapshot, view = app.views.snapshot, app.views.depth_view
    green = np.full((*snapshot.raw.depth.shape, 3), (0, 200, 0), np.uint8)
    app.views.show_snapshot(replace(snapshot, raw=replace(snapshot.raw, color=green)))
    assert view.caption == "Colour" and (pixels(view) == (0, 200, 0)).all(axis=2).mean() > 0.3
    app.press("V")
    assert view.caption == "Depth" and not (pixels(view) == (0, 200, 0)).all(axis=2).any()
