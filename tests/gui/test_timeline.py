from dataclasses import replace

import numpy as np
import pytest
from window_driver import FRAMES, pixels, write_clip

from handcloud import open_source
from handcloud.outputs.overlay import hand_colour
from handcloud_app.gui.widgets.scrubber import EMPTY, GLIMPSED, UNPLAYED, Scrubber
from handcloud_app.gui.workers.preview import coarse_to_fine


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


def test_a_file_is_previewed_without_being_played(app, clip, tmp_path):
    with open_source(clip) as source:
        hands = next(iter(source))
    empty = replace(hands, depth=np.zeros_like(hands.depth))
    frames = [replace(hands if 50 <= n < 54 else empty, time=n / 30) for n in range(60)]
    app.window.open(str(write_clip(tmp_path / "late.mcap", frames)))
    app.until(lambda: app.window.source)
    app.timeline.set_playing(False)
    app.until(lambda: app.views.snapshot and not app.timeline.preview)
    slider = app.timeline.slider
    slider.marks[:] = UNPLAYED
    assert slider.lanes(60).tolist() == [[EMPTY] * 50 + [GLIMPSED] * 4 + [EMPTY] * 6] * 2
    slider.mark(51, {"left": 3})
    assert slider.lanes(60)[:, 51].tolist() == [3, EMPTY] and not app.notice


@pytest.mark.parametrize("length", [1, 2, 61, 512, 513, 1_000_003])
def test_a_preview_spreads_evenly_from_its_start_and_is_bounded(length):
    order = coarse_to_fine(length)
    assert len(set(order)) == len(order) == min(length, 512) and max(order) < length
    for count in (4, 32, 512):
        assert np.diff([*sorted(order[:count]), length]).max() <= length / count + 1
