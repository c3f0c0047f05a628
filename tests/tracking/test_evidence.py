"""What a track gathers about its side, its size and its hidden fingers."""

from types import SimpleNamespace

import numpy as np
import pytest

from handcloud.model.shape import REFERENCE_SHAPE
from handcloud.tracking.memory import Memory
from handcloud.tracking.settings import Settings
from handcloud.tracking.side import SideEvidence, right_log_odds
from handcloud.tracking.size import SizeEvidence

SETTINGS = Settings()


def after_views(views, evidence=None):
    evidence = evidence or SideEvidence("right")
    for for_right in views:
        evidence = evidence.after(0.1, SETTINGS).with_view(for_right, SETTINGS)
    return evidence


def test_one_unclear_view_never_becomes_sure():
    evidence = after_views([-1.2] * 100)
    assert evidence.side == "left"
    assert evidence.score == pytest.approx(after_views([-1.2]).score, abs=0.01)
    assert not evidence.is_sure(SETTINGS)


def test_a_clear_view_mends_a_wrong_start_at_once():
    assert after_views([-1.5] * 30 + [5]).side == "right"


def test_a_misleading_view_cannot_wear_down_a_clear_one():
    assert after_views([5] * 3 + [-2] * 100).side == "right"


def test_a_track_that_has_jumped_to_the_other_hand_changes_side_and_becomes_sure():
    evidence = after_views([6] * 30 + [-6] * 10)
    assert evidence.side == "left" and evidence.is_sure(SETTINGS)


def test_a_gap_forgets_the_side():
    assert after_views([6]).after(1.0, SETTINGS).score == pytest.approx(0.5, abs=0.01)


def test_a_view_is_only_as_clear_as_its_weaker_cue():
    def view(logit, left_sigma):
        left = SimpleNamespace(same_side=-logit, mean_sigma=left_sigma, presence=1)
        right = SimpleNamespace(same_side=logit, mean_sigma=0.006, presence=1)
        assert right_log_odds(right, left, SETTINGS) == pytest.approx(
            -right_log_odds(left, right, SETTINGS)
        )
        return right_log_odds(left, right, SETTINGS)

    assert view(10, 0.02) > SETTINGS.sure_side_log_odds > view(10, 0.007) > 0
    assert abs(view(10, 0.003)) <= SETTINGS.unclear_side_log_odds


def sized(sizes, sigma=0.006, evidence=None):
    evidence = evidence or SizeEvidence.starting_from(None)
    for size in sizes:
        evidence = evidence.after(1 / 30).with_frame(size, sigma, SETTINGS).settled(SETTINGS)
    return evidence


@pytest.mark.parametrize("size", [0.6, 1.3])
def test_the_size_follows_at_first_and_then_holds_unless_it_proves_wrong(size):
    settled = sized([size] * 35)
    assert settled.shape.size == pytest.approx(size, rel=0.02)
    assert sized([size * 1.02] * 60, evidence=settled).shape is settled.shape
    assert sized([size * 1.1] * 300, evidence=settled).shape.size > size * 1.05


def test_vague_frames_count_little_and_leave_the_size_in_doubt():
    vague, clear = sized([1.3] * 3, 0.02), sized([1.3] * 3)
    assert 0 < 2 * (vague.shape.size - 1) < clear.shape.size - 1 < 0.3
    assert vague.variance(SETTINGS) > 2 * clear.variance(SETTINGS)


def test_a_profile_never_changes():
    profile = REFERENCE_SHAPE.scaled(0.8)
    evidence = sized([1.2] * 60, evidence=SizeEvidence.starting_from(profile))
    assert evidence.assuming(1.2, SETTINGS).shape is profile


def test_a_hidden_finger_is_remembered_less_and_less():
    seen, hidden = np.ones(21), 1.0 - np.isin(np.arange(21), (6, 7, 8))
    memory, holds, widths = Memory.blank().updated(np.full(21, 0.7), seen, 1 / 30), [], []
    for _ in range(30):
        memory = memory.updated(np.zeros(21), hidden, 1 / 30)
        holds.append(memory.angle_weights(hidden, 1 / 30, SETTINGS))
        widths.append(memory.narrowing(np.full(21, 0.02), SETTINGS))
    index_finger = np.isin(np.arange(21), (4, 5, 6, 7))
    assert (memory.angles == 0.7 * index_finger).all()
    assert (np.diff(holds, axis=0)[:, index_finger] < 0).all()
    assert not np.array(holds)[:, ~index_finger].any()
    assert (np.diff(widths, axis=0)[:, 8] > 0).all()
    assert widths[0][8] < 0.6 and widths[-1][8] > 0.95 and widths[0][12] == 1


def test_a_hint_decides_a_doubtful_side_but_not_a_clear_one():
    doubtful, clear = (after_views([each]).with_hint("left", 1.0) for each in (0.3, 3))
    assert doubtful.side == "left" and not doubtful.is_sure(SETTINGS)
    assert clear.side == "right" and clear.score < after_views([3]).score
