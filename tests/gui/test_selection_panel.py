import numpy as np
import pytest
from PyQt5.QtCore import QEvent, QPointF, Qt
from PyQt5.QtGui import QMouseEvent
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QApplication
from window_driver import pixels

from handcloud_app.gui.widgets.selection_panel import SelectionPanel
from handcloud_app.options import TrackingOptions


def enter(field, text):
    field.selectAll()
    QTest.keyClick(field, Qt.Key_Delete)
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key_Return)


@pytest.fixture
def panel(app):
    panel = app.side.selection
    yield panel
    panel.side.setCurrentText("both")
    enter(panel.max_hands, "32")
    enter(panel.zone, "")


def test_the_controls_choose_the_hands_on_show(app, panel):
    def sides():
        return sorted(hand.side for hand in app.views.snapshot.hands)

    assert sides() == ["left", "right"]
    panel.side.setCurrentText("left")
    app.until(lambda: sides() == ["left"])
    enter(panel.zone, "-1,-1,1.2,1,1,2")
    app.until(lambda: not sides())
    assert "limits" in app.views.depth_view.hint
    enter(panel.zone, "")
    panel.side.setCurrentText("both")
    app.until(lambda: len(sides()) == 2)
    enter(panel.max_hands, "1")
    app.until(lambda: len(sides()) == 1)


def test_the_zone_is_drawn_around_the_hands_and_dragged_off_one(app, panel):
    scene = app.views.scene_view
    app.press("X")
    app.until(lambda: app.views.snapshot.selection.zone)
    box, yaw = app.views.snapshot.selection.zone.box, scene.orbit.yaw
    assert len(app.views.snapshot.hands) == 2
    picture, handles = app.scene(), scene.overlay().handles()
    assert (picture @ (-1, 1, 0) > 40).sum() > 500  # its green edges
    start, end = QPointF(*handles[0]), QPointF(*handles[[0, 3]].mean(axis=0))
    QApplication.sendEvent(
        scene, QMouseEvent(QEvent.MouseMove, start, Qt.NoButton, Qt.NoButton, Qt.NoModifier)
    )
    assert ((pixels(scene) - picture)[..., 1] > 10).sum() > 1000  # its side lights up
    QTest.mousePress(scene, Qt.LeftButton, pos=start.toPoint())
    drag = QMouseEvent(QEvent.MouseMove, end, Qt.NoButton, Qt.LeftButton, Qt.NoModifier)
    QApplication.sendEvent(scene, drag)
    QTest.mouseRelease(scene, Qt.LeftButton, pos=end.toPoint())
    app.until(lambda: len(app.views.snapshot.hands) == 1)
    dragged = np.array(panel.zone.text().split(","), float)
    assert np.flatnonzero(dragged != box.ravel()).tolist() == [0] and scene.orbit.yaw == yaw
    app.press("X")
    app.until(lambda: not app.views.snapshot.selection.zone)


def test_it_starts_as_the_command_line_says_and_passes_on_only_good_values(qapp):
    panel, changes = SelectionPanel(TrackingOptions(range=(0.2, 0.9), smoothing=2)), []
    panel.changed.connect(changes.append)
    assert (panel.near.value(), panel.far.value(), panel.smoothing.value()) == (0.2, 0.9, 2)
    panel.near.setValue(1.0)
    enter(panel.zone, "1,2")
    assert not changes
    assert "less than far" in panel.problem.text() and "6 numbers" in panel.problem.text()
    panel.far.setValue(0)
    panel.near.setValue(0)
    panel.smoothing.setValue(0)
    panel.min_score.setValue(0.5)
    far_open = {"range": (1.0, float("inf"))}
    assert changes == [far_open, {"range": None}, {"smoothing": 0}, {"min_score": 0.5}]
    assert "less than far" not in panel.problem.text()
