"""Record3D files, built here as the app's author describes them. None is from the app itself."""

import json
import zipfile

import numpy as np
import pytest
from depth_samples import assert_alike, color_picture, picture, read_all
from hypothesis import given
from hypothesis import strategies as st
from imagecodecs import lzfse_encode

from handcloud.errors import InputError
from handcloud.sources import open_source
from handcloud.sources.files.color_codecs import encode_jpeg

SHAPE = (32, 24)


def metres(number):
    depth = (picture(number, SHAPE) / 1000).astype("<f4")
    return np.where(depth > 0, depth, np.float32("nan"))


def write_r3d(path, count=12, scale=3.75, entries=None, **changes):
    height, width = (round(scale * side) for side in SHAPE)
    k = [100, 0, 0, 0, 101, 0, width / 2 + 1, height / 2 - 2, 1]
    parts = {"metadata": json.dumps({"w": width, "h": height, "K": k, "fps": 60} | changes)}
    for number in reversed(range(count)):
        parts[f"rgbd/{number}.depth"] = lzfse_encode(metres(number).tobytes())
        parts[f"rgbd/{number}.jpg"] = encode_jpeg(color_picture(number, (height, width)))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, data in (parts | (entries or {})).items():
            if data is not None:
                file.writestr(name, data)
    return path


@pytest.mark.parametrize("scale", [1, 3.75])
def test_depth_is_in_order_and_shows_the_colours_view(tmp_path, scale):
    frames = read_all(write_r3d(tmp_path / "a.R3D", scale=scale), color=True)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(12) / 60)
    for number, frame in enumerate(frames):
        np.testing.assert_allclose(frame.metres(), picture(number, SHAPE) / 1000, atol=1e-6)
        assert_alike(frame.color, color_picture(number, frame.color.shape[:2]))
    camera, corner = frame.camera, -0.5
    assert (camera.fx, camera.fy) == pytest.approx((100 / scale, 101 / scale))
    ray = [(corner - camera.cx) / camera.fx, (corner - camera.cy) / camera.fy, 1]
    assert frame.project_to_color(np.array([ray]))[0] == pytest.approx([corner, corner], abs=1e-4)
    assert (frame.color_camera or camera).cx == 12 * scale + 1


def test_stamps_are_used_and_a_missing_frame_leaves_a_gap(tmp_path):
    gone = {"rgbd/1.depth": None, "rgbd/3.jpg": None}
    path = write_r3d(tmp_path / "a.r3d", 4, entries=gone, frameTimestamps=[7, 7.02, 7.04, 7.07])
    frames = read_all(path, color=True)
    assert [frame.time for frame in frames] == pytest.approx([0, 0.04, 0.07])
    assert [frame.color is None for frame in frames] == [False, False, True]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"count": 0}, "no depth frames"),
        ({"entries": {"metadata": None}}, "not a Record3D"),
        ({"entries": {"metadata": "[]"}}, "not a Record3D"),
        ({"fps": 0}, "not a Record3D"),
        ({"K": [700, 0, 0, 0, 700, 0, 360, 480, 1]}, "another size"),
        ({"w": 5000}, "4096"),
        ({"entries": {"rgbd/0.depth": lzfse_encode(bytes(4000))}}, "proportions"),
        ({"entries": {"rgbd/0.depth": lzfse_encode(bytes(4 * 240 * 180))}}, "proportions"),
        ({"entries": {"rgbd/5.depth": b"bvx2 and no more"}}, "frame 5 is damaged"),
        ({"entries": {"rgbd/5.depth": lzfse_encode(bytes(400))}}, "frame 5 is damaged"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, changes, cause):
    with pytest.raises(InputError, match=f"bad.r3d.*{cause}"):
        read_all(write_r3d(tmp_path / "bad.r3d", **changes))


def test_a_huge_part_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr("handcloud.sources.files.record3d.MOST_ENTRY_BYTES", 2**20)
    with pytest.raises(InputError, match="metadata is over 1 MiB"):
        open_source(write_r3d(tmp_path / "a.r3d", padding=" " * 2**20))


@given(place=st.floats(0, 0.999), value=st.integers(0, 255), cut=st.booleans())
def test_damage_anywhere_gives_frames_or_a_clear_error(tmp_path_factory, place, value, cut):
    path = write_r3d(tmp_path_factory.mktemp("r3d") / "a.r3d", 2)
    data = bytearray(path.read_bytes())
    data[at := int(place * len(data))] = value
    path.write_bytes(data[: at + 1] if cut else data)
    try:
        for frame in read_all(path, color=True):
            assert any(np.array_equal(frame.depth, metres(n), equal_nan=True) for n in (0, 1))
    except InputError as error:
        assert "a.r3d" in str(error)
