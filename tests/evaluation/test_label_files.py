"""Label files as people save them, and damaged ones."""

import json
import random
import re

import numpy as np
import pytest
from dataset_writers import WRITERS, save, write_folder
from scipy.io import loadmat, savemat

from handcloud.errors import InputError
from handcloud.evaluation.datasets import Dataset

TEXT_FILES = {"folder": "labels.jsonl", "icvl": "test_seq_1.txt", "msra": "joint.txt"}
NUMBER = r"(?<=[ \[])-?\d+\.\d+"
pytestmark = pytest.mark.filterwarnings("error", "ignore::handcloud.errors.HandcloudWarning")


def written(root, layout, name):
    WRITERS[layout](root)
    return next(root.rglob(name))


def joints(root):
    with Dataset(root, "all") as dataset:
        return np.array([hand.joints for sample in dataset for hand in sample.truth.hands])


@pytest.mark.parametrize(("layout", "name"), [*TEXT_FILES.items(), ("dexycb", "meta.yml")])
def test_editors_and_windows_change_nothing(tmp_path, layout, name):
    path = written(tmp_path, layout, name)
    clean, text = joints(tmp_path), path.read_text()
    windows = "\ufeff" + text.replace("\n", "\r\n").replace("/", "\\") + "\r\n \r\n"
    for variant in (windows, text.rstrip(), "\ufeff\n" + text):
        save(path, variant)
        assert (joints(tmp_path) == clean).all()


def on_last_line(pattern, replacement):
    def change(text):
        start = text.rstrip().rindex("\n")
        return text[:start] + re.sub(pattern, replacement, text[start:], count=1)

    return change


@pytest.mark.parametrize(("layout", "name"), TEXT_FILES.items())
def test_a_bad_line_is_named(tmp_path, layout, name):
    path = written(tmp_path, layout, name)
    text = path.read_text()
    last = f"line {len(text.splitlines())} "
    for change, message in [
        (lambda text: "", "is empty"),
        (lambda text: "\ufeff\r\n", "is empty"),
        (lambda text: text.encode("utf-16"), "line 1 is not UTF-8"),
        (lambda text: text[:-100], last),
        (lambda text: "[" * 2_000_000, "line 1 is longer"),
        *(
            (on_last_line(NUMBER, value), last)
            for value in ("NaN", "Infinity", "1e308", "null", '"1"', "[1]", "1,5", "9999")
        ),
    ]:
        save(path, change(text))
        with pytest.raises(InputError, match=f"{name} {message}"):
            Dataset(tmp_path)


HAND = {"side": "left", "joints": [[0, 0, 0.5]] * 21}


@pytest.mark.parametrize(
    ("name", "record", "message"),
    [
        ("labels", [], "a line must be an object"),
        ("labels", {"hands": []}, "has no 'frame'"),
        ("labels", {"frame": 1.5, "hands": []}, "frame must be a whole number"),
        ("labels", {"frame": -1, "hands": []}, "frame must be a whole number"),
        ("labels", {"frame": 3, "hands": []}, "the frames are 0 to 2"),
        ("labels", {"frame": 0, "hands": []}, "a second time"),
        ("labels", {"frame": 1, "hands": {}}, "hands must be a list"),
        ("labels", {"frame": 1, "hands": [], "scored": "false"}, "scored must be true or false"),
        *(
            ("labels", {"frame": 1, "hands": [HAND | change]}, message)
            for change, message in [
                ({"side": "Right"}, '"left" or "right"'),
                ({"joints": [[0] * 21] * 3}, "21 × 3 numbers, not 3 × 21"),
                ({"joints": [[0, 0, 500]] * 21}, "check the unit"),
                ({"joints": [[0, 0, -0.5]] * 21}, "not in front"),
                ({"visible": [0.5] * 21}, "true or false"),
            ]
        ),
        ("presence", {"frame": 1, "hands": "0"}, "hands must be a whole number"),
        ("presence", {"frame": 1, "hands": 1, "centres": [[1, 2, 3]]}, "centres must be 1 × 2"),
    ],
)
def test_a_wrong_record_is_explained(tmp_path, name, record, message):
    write_folder(tmp_path)
    (tmp_path / "labels.jsonl").unlink()
    first = {"frame": 0, "hands": [] if name == "labels" else None}
    save(tmp_path / f"{name}.jsonl", f"{json.dumps(first)}\n{json.dumps(record)}\n")
    with pytest.raises(InputError, match=f"{name}.jsonl line 2 .*{message}"):
        Dataset(tmp_path)


def test_an_msra_file_cut_between_lines_is_noticed(tmp_path):
    path = written(tmp_path, "msra", "joint.txt")
    save(path, "\n".join(path.read_text().splitlines()[:-1]))
    with pytest.raises(InputError, match="line 1 counts 3 frames, but 2 follow"):
        Dataset(tmp_path)


def test_a_nan_in_nyu_is_named_by_its_frame(tmp_path):
    path = written(tmp_path, "nyu", "joint_data.mat")
    views = loadmat(path)["joint_xyz"]
    views[0, 1, 5, 0] = np.nan
    savemat(path, {"joint_xyz": views})
    with pytest.raises(InputError, match=r"joint_data.mat frame 2 .*NaN"):
        Dataset(tmp_path)


def damaged(data, rng):
    start = rng.randrange(rng.choice([30, len(data)]))
    end = start + rng.choice([0, 1, 1, 8, len(data)])
    odd = [b"", b"\n", b"\0", b"-", b"e99", b"null", b"[", b": ", b"9" * 30, rng.randbytes(1)]
    return data[:start] + rng.choice(odd) + data[end:]


@pytest.mark.parametrize(
    ("layout", "name"),
    [
        *TEXT_FILES.items(),
        ("nyu", "joint_data.mat"),
        ("nyu", "depth_1_0000001.png"),
        ("msra", "000000_depth.bin"),
        ("dexycb", "meta.yml"),
        ("dexycb", "*_640x480.yml"),
        ("dexycb", "labels_000000.npz"),
    ],
)
def test_fuzzed_files_give_finite_labels_or_one_line_that_names_them(tmp_path, layout, name):
    path, rng, refused = written(tmp_path, layout, name), random.Random(0), 0
    data = path.read_bytes()
    for _ in range(60):
        path.write_bytes(damaged(data, rng))
        try:
            with Dataset(tmp_path, "all") as dataset:
                assert all(np.isfinite(hand.joints).all() for hand in dataset[0].truth.hands)
        except InputError as error:
            assert path.name in str(error) and "\n" not in str(error)
            refused += 1
    assert refused
