from dataclasses import replace

import numpy as np
import pytest
from PyQt5.QtWidgets import QAction
from window_driver import FRAMES, pixels

from handcloud import Event
from handcloud.outputs.overlay import hand_colour
from handcloud_app.gui.quantities import QUANTITIES
from handcloud_app.gui.widgets.plot import SECONDS, Plot
from handcloud_app.gui.widgets.scrubber import EMPTY, UNPLAYED, Scrubber
from handcloud_app.gui.workers.messages import Happened


def test_pinch_grab_gesture_and_events_are_shown(app):
    panel, snapshot = app.views.hands, app.views.snapshot
    hand = replace(panel.selected, gesture="<b>wave")
    start = Event("swipe", "start", hand.id, "left")
    app.window.hear(replace(snapshot, hands=[hand], held=[start]))
    assert panel.doing.text() == "<b>wave · swipe left"
    assert panel.meters["pinch"].value() == round(100 * hand.pinch)
    assert panel.meters["grab"].value() == round(100 * hand.grab) > 0
    app.window.hear(Happened(1.0, [start]))
    under_way = pixels(panel.events)
    app.window.hear(Happened(1.5, [replace(start, phase="end")]))
    assert (panel.events.entries[0].start, panel.events.entries[0].seconds) == (start, 0.5)
    assert not np.array_equal(pixels(panel.events), under_way)


def test_the_plot_has_the_past_of_any_value_that_is_chosen(app):
    plot, hand = Plot(), app.views.snapshot.hands[0]
    moved = replace(hand, joints=hand.joints + 0.01)
    for time, hands in ((0, [hand]), (SECONDS, [hand]), (SECONDS + 1, []), (SECONDS + 2, [moved])):
        plot.add(time, hands)
    for name in QUANTITIES:
        plot.choose(name)
        assert np.isfinite(plot.series()[hand.id][0, 1]) or name.startswith("Wrist ")
    next(each for each in plot.findChildren(QAction) if each.text() == "Index tip z").trigger()
    z = 1000 * hand.joints[8, 2]
    expected = np.array([(-2, z), (-1, np.nan), (0, z + 10)])
    assert plot.series()[hand.id] == pytest.approx(expected, nan_ok=True)
    plot.selected = hand.id
    assert (pixels(plot) == hand_colour(hand.id)).all(axis=2).any()
    plot.add(SECONDS + 0.5, [moved])  # a jump back
    assert plot.series()[hand.id][:, 0].tolist() == [-0.5, 0]


def test_the_timeline_marks_the_frames_that_were_played(app):
    marks = app.timeline.slider.marks
    app.press("Space")
    app.until(lambda: (marks != UNPLAYED).all())
    assert marks.shape == (2, FRAMES) and (marks >= 0).all()


def test_one_frame_with_a_hand_shows_on_a_long_timeline(qapp):
    slider = Scrubber()
    slider.resize(400, 28)
    slider.start(100_000)
    slider.marks[:] = EMPTY
    slider.mark(70_001, {"right": 8})
    rows, columns = np.nonzero((pixels(slider) == hand_colour(8)).all(axis=2))
    assert columns == pytest.approx(slider.x_of(70_001), abs=1.5)
    assert len(rows) and rows.min() > 14
