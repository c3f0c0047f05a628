import json

import numpy as np
import pytest

from handcloud import Recorder, open_rig, read_hands
from handcloud.evaluation.matching import mean_distance
from handcloud_app.cli.main import main

TAKES = ["a.mcap", "b.mcap"]


@pytest.fixture(scope="module")
def desk(tmp_path_factory, seen):
    """Two takes, and their rig."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("rig"))
        for name, view in zip(TAKES, seen, strict=False):
            with Recorder(name) as recorder:
                for each in view:
                    recorder.write(each.frame)
        assert main(["calibrate", "rig", *TAKES]) == 0
        yield


def joints(path):
    return np.array([result.hands[0].joints for result in read_hands(path)])


@pytest.mark.parametrize("flags", [[], ["--offline"]])
def test_takes_and_their_recording_give_the_same_hands(desk, seen, flags):
    given = [*TAKES, "--rig", "rig.json", "--frames", "6", "--overwrite"]
    assert main(["track", *given, *flags, "-o", "takes.jsonl"]) == 0
    assert mean_distance(joints("takes.jsonl")[5], seen[0][5].hands[0].joints) < 0.015
    assert main(["record", *given, "-o", "both.mcap"]) == 0
    assert main(["track", "both.mcap", *flags, "--overwrite", "-o", "both.jsonl"]) == 0
    assert np.allclose(joints("both.jsonl"), joints("takes.jsonl"), atol=0.001)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["track", "a.mcap", "--rig", "rig.json"], "the rig has 2 cameras"),
        (["record", *TAKES, "-o", "b.mcap", "--overwrite"], "b.mcap"),
        (["record", *TAKES, "-o", "c.mcap", "--hands"], "needs --rig"),
        (["evaluate", "simulated:rig", "--rig", "rig.json"], "there are 4 datasets"),
        (["calibrate", "rig", "a.mcap", "-o", "one.json"], "several cameras"),
    ],
)
def test_what_does_not_suit_is_refused(desk, capsys, words, message):
    assert main(words) != 0
    assert message in capsys.readouterr().err


def test_a_moment_is_read_again_as_it_was_given(desk, seen):
    with Recorder("gaps.mcap") as recorder:
        for each in seen[1][2::2]:
            recorder.write(each.frame)
    with open_rig(["a.mcap", "gaps.mcap"]) as source:
        moments = list(source.moments())
        assert {place[1, 0] < 0 for _, place in moments} == {True, False}
        for frame, (_, place) in reversed(list(zip(source, moments, strict=True))):
            again = source.read(place)
            assert again.times == pytest.approx(frame.times)
            for one, other in zip(again.views, frame.views, strict=True):
                assert np.array_equal(one.depth, other.depth)


@pytest.mark.parametrize("flags", [[], ["--offline"]])
def test_evaluate_scores_each_view(capsys, flags):
    assert main(["evaluate", "simulated:rig-one", "--frames", "2", "--json", *flags]) == 0
    views = json.loads(capsys.readouterr().out)["datasets"]
    assert len(views) == 4
    assert all(each["found"] == 1 and each["error_mm"] < 15 for each in views.values())


def test_bench_takes_a_rig(desk, capsys):
    assert main(["bench", *TAKES, "--rig", "rig.json", "--frames", "3", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["hands_found"] == 1
