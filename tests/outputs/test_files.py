import json

import av
import numpy as np
import pandas as pd
import pytest
from posed_hands import flat_hand, frame_at, random_hand, random_world, write

from handcloud import CLINICAL_NAMES, JOINT_NAMES, Camera, Frame, open_source, open_writer
from handcloud.errors import InputError
from handcloud.sources.files.recording import recorded_hands

HANDS = [random_hand(0, "left"), random_hand(0, "right"), random_hand(1, "right")]
FRAMES = [HANDS[:2], [], HANDS[2:]]
JOINTS = np.array([hand.joints for hand in HANDS])


def test_jsonl_has_a_line_for_each_frame(tmp_path):
    lines = [json.loads(line) for line in write(tmp_path / "a.jsonl", FRAMES).open()]
    assert [len(line["hands"]) for line in lines] == [2, 0, 1]
    hand = lines[2]["hands"][0]
    assert np.array(hand["joints"]) == pytest.approx(JOINTS[2], abs=1e-5)
    assert np.array(hand["openxr"]["xyzw"]) == pytest.approx(HANDS[2].openxr.xyzw, abs=1e-5)
    assert hand["clinical"]["index_pip_flexion"]["degrees"] == pytest.approx(
        np.degrees(hand["angles"]["index_pip_flexion"]), abs=0.06
    )


def test_pandas_reads_the_csv(tmp_path):
    table = pd.read_csv(write(tmp_path / "a.csv", FRAMES))
    assert table[["frame", "hand_id", "side"]].values.tolist() == [
        [0, 0, "left"],
        [0, 1, "right"],
        [2, 1, "right"],
    ]
    assert table.time_s.tolist() == pytest.approx([0, 0, 2 / 30], abs=1e-6)
    for columns, expected in (
        ([f"{joint}_{axis}_m" for joint in JOINT_NAMES for axis in "xyz"], JOINTS[0].ravel()),
        ([f"{joint}_sigma_m" for joint in JOINT_NAMES], HANDS[0].sigma),
        ([f"{angle}_deg" for angle in CLINICAL_NAMES], HANDS[0].clinical.degrees.round(1)),
        ([f"palm_q{axis}" for axis in "xyzw"], HANDS[0].palm_xyzw),
        (["velocity_z_m_per_s", "grab"], [0.3, round(HANDS[0].grab, 3)]),
    ):
        assert table[columns].values[0] == pytest.approx(expected, abs=1e-5)


def test_npz_opens_without_pickle(tmp_path):
    with np.load(write(tmp_path / "a.npz", FRAMES), allow_pickle=False) as file:
        arrays = dict(file)
    assert arrays["frame"].tolist() == [0, 0, 2]
    assert arrays["side"].tolist() == ["left", "right", "right"]
    assert arrays["frame_times"] == pytest.approx(np.arange(3) / 30)
    assert arrays["joints"] == pytest.approx(JOINTS, abs=1e-6)
    assert arrays["openxr_radii"][1] == pytest.approx(HANDS[1].openxr.radii)


def test_mcap_replays_the_frames_and_holds_the_hands(tmp_path):
    path = write(tmp_path / "a.mcap", FRAMES)
    with open_source(path) as frames:
        assert [frame.time for frame in frames] == [0, 1 / 30, 2 / 30]
    assert [len(record["hands"]) for record in recorded_hands(path)] == [2, 0, 1]


def test_a_video_follows_changes_of_size_and_jumps_of_time(tmp_path):
    with open_writer(tmp_path / "a.mp4") as writer:
        for index, (side, time) in enumerate([(33, 7), (64, 7.5), (20, 0), (33, 1e12)]):
            camera = Camera(side, side, 50, 50, 10, 10)
            writer.write(index, Frame(np.full((side, side), 900), camera, time), [])
    with av.open(tmp_path / "a.mp4") as video:
        times, widths = zip(*((f.time, f.width) for f in video.decode(video=0)), strict=True)
    assert times == pytest.approx([0, 0.5, 0.533, 60.533], abs=0.001) and set(widths) == {34}


def test_files_say_which_frame_they_are_in(tmp_path):
    world = random_world(0)
    frames = [[HANDS[0].in_world(world)]]
    row = pd.read_csv(write(tmp_path / "a.csv", frames)).iloc[0]
    assert row.coordinates == "world"
    assert row.wrist_z_m == pytest.approx(world.from_camera(JOINTS[0, 0])[2], abs=1e-5)
    assert json.loads(write(tmp_path / "a.jsonl", frames).read_text())["hands"][0][
        "coordinates"
    ] == ("world")


def test_files_without_hands_are_valid(tmp_path):
    assert pd.read_csv(write(tmp_path / "a.csv", [[]])).empty
    with np.load(write(tmp_path / "a.npz", [[]])) as arrays:
        assert arrays["joints"].shape == (0, 21, 3)
    assert "No hand was followed" in write(tmp_path / "a.html", [[]]).read_text("utf-8")


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".bvh"])
def test_text_formats_are_whole_after_every_frame(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    with open_writer(path) as writer:
        for index in range(3):
            writer.write(index, frame_at(index / 30), [flat_hand()])
        before_closing = path.read_bytes()
    assert before_closing == path.read_bytes()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("old.csv", "exists"), ("a.xlsx", "must end in one of"), ("nowhere/a.csv", "no folder")],
)
def test_a_bad_name_is_refused_and_nothing_is_lost(tmp_path, name, cause):
    (tmp_path / "old.csv").write_text("mine")
    with pytest.raises(InputError, match=cause):
        write(tmp_path / name, FRAMES)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
