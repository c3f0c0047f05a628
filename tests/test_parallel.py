"""Jobs that spare cores may take."""

import sys
import threading
from unittest.mock import patch

import pytest
from hypothesis import given, strategies

from handcloud.parallel import Job, keep_to_share, side_by_side


@given(strategies.lists(strategies.integers(), max_size=12))
def test_each_item_is_worked_on_once_and_results_keep_their_order(items):
    calls = []

    def negated(item):
        calls.append(item)
        return -item

    assert side_by_side(negated, items) == [-item for item in items]
    assert sorted(calls) == sorted(items)


def test_jobs_may_start_jobs():
    def row(first):
        return side_by_side(lambda second: first * second, range(8))

    assert side_by_side(row, range(8)) == [[a * b for b in range(8)] for a in range(8)]


@pytest.mark.parametrize("failing", range(3))
def test_a_failure_reaches_the_caller_from_any_thread(failing):
    with pytest.raises(ZeroDivisionError):
        side_by_side(lambda item: 1 / (item - failing), range(3))


def test_the_owner_does_a_job_itself_while_the_spare_cores_are_busy():
    release = threading.Event()
    blockers = [Job(release.wait).offered() for _ in range(8)]
    try:
        assert Job(threading.get_ident).offered().result() == threading.get_ident()
    finally:
        release.set()
    assert all(each.result() for each in blockers)


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no affinity")
@given(strategies.integers(1, 9), strategies.integers(1, 9))
def test_shares_use_every_core_and_overlap_only_if_there_are_too_few(cores, shares):
    with patch("psutil.Process.cpu_affinity", return_value=list(range(cores))) as affinity:
        for number in range(shares):
            keep_to_share(number, shares)
    taken = [core for call in affinity.call_args_list if call.args for core in call.args[0]]
    assert set(taken) == set(range(cores)) and len(taken) == max(cores, shares)
