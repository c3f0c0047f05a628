from dataclasses import replace

import numpy as np
import pytest
from PyQt5.QtWidgets import QAction
from window_driver import pixels

from handcloud import Event
from handcloud.outputs.overlay import hand_colour
from handcloud_app.gui.quantities import QUANTITIES
from handcloud_app.gui.widgets.event_list import EventList
from handcloud_app.gui.widgets.plot import SECONDS, Plot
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


def test_the_plot_draws_no_line_across_a_jump(app):
    plot, hand = Plot(), app.views.snapshot.hands[0]
    plot.resize(400, 200)
    plot.selected = hand.id
    drawn = []
    for joined in (True, False):
        plot.add(0, [hand])
        plot.add(SECONDS / 2, [hand], joined)
        drawn.append((pixels(plot)[30:] @ (1, 1, 1) > 400).any(axis=0)[220:380].mean())
    assert drawn[0] == 1 and drawn[1] < 0.2


def test_events_from_later_in_a_clip_go_when_it_loops(qapp):
    events = EventList()
    for time, kind in ((1.0, "pinch"), (5.0, "grab"), (2.0, "point")):
        events.add(time, [Event(kind, "start", 0)])
    assert [each.start.kind for each in events.entries] == ["point", "pinch"]


def test_the_joint_table_is_whole_in_the_smallest_window_and_joins_the_plot_in_a_tall_one(app):
    panel, usual = app.views.hands, app.window.size()
    app.press("J")
    for height, both in ((1, False), (880, True)):
        app.window.resize(1, height)
        app.until(lambda both=both: panel.plot.isVisible() == both)
        app.qtbot.wait(50)  # for the layout
        assert panel.table.visibleRegion().boundingRect().height() >= panel.table.minimumHeight()
    app.press("J")
    app.window.resize(usual)
