import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest

from handcloud.errors import InputError
from handcloud_calibration import load_profile, load_sensor, load_world, save

FIXTURES = Path(__file__).parents[1] / "fixtures"
LOADERS = {"hand": load_profile, "world": load_world, "sensor": load_sensor}


def fixture(kind):
    return FIXTURES / f"{kind}-v1.json"


def test_version_1_opens():
    assert load_profile(fixture("hand")).length == pytest.approx(0.1757, abs=1e-4)
    assert load_world(fixture("world")).from_camera(np.array([0, 0, 1])) == pytest.approx(
        [0, 0.8, 0.03]
    )
    assert astuple(load_sensor(fixture("sensor"))) == (0.98, 0.816, 0.0012, 0.0007, 0.02)


@pytest.mark.parametrize("kind", LOADERS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_saving_gives_back_what_was_loaded_from_a_windows_file(tmp_path, kind, encoding):
    text = fixture(kind).read_text()
    noted = text.replace("{", '{"note": "de José",', 1)
    (tmp_path / "edited.json").write_text(noted, encoding, newline="\r\n")
    save(LOADERS[kind](tmp_path / "edited.json"), tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(text)


def test_an_old_file_is_replaced_only_when_asked(tmp_path):
    path, world = tmp_path / "table.json", load_world(fixture("world"))
    path.write_text("mine")
    with pytest.raises(InputError, match="exists"):
        save(world, path)
    assert path.read_text() == "mine"
    save(world, path, overwrite=True)
    assert load_world(path).camera_position[2] == 0.63
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("kind", "change", "cause"),
    [
        ("hand", {"format": "handcloud-world"}, 'must be "handcloud-hand"'),
        ("hand", {"version": 2}, "version 2"),
        ("hand", {"radii_m": [9.0] * 21}, "in metres"),
        ("hand", {"radii_m": [float("nan")] * 21}, "human size"),
        ("hand", {"offsets_m": [[0, 0.03, 0]] * 20}, "21 rows"),
        ("hand", {"offsets_m": [[0.01, 0.03, 0]] * 21}, "along"),
        ("world", {"camera_to_world": None}, "4 rows"),
        ("sensor", {"depth_scale": 1000}, "depth_scale must be"),
    ],
)
def test_a_wrong_value_is_named(tmp_path, kind, change, cause):
    path = tmp_path / "edited.json"
    path.write_text(json.dumps(json.loads(fixture(kind).read_text()) | change))
    with pytest.raises(InputError, match=f"edited.json: .*{cause}"):
        LOADERS[kind](path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not JSON"),
        (b"\x89PNG", "not JSON"),
        (b"[1]", "JSON object"),
        (b"{}", '"format"'),
        pytest.param(b"[" * 100_000, "not JSON", id="deep"),
        (b'{"format": "handcloud-world", "version": 1}', "lacks 'camera_to_world'"),
        pytest.param(b" " * 2_000_000, "larger than", id="huge"),
    ],
)
def test_a_file_of_another_kind_is_named(tmp_path, content, cause):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_world(tmp_path / "a.json")
