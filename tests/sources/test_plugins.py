"""Sources that other packages add."""

import re
import subprocess
import sys
from itertools import islice
from pathlib import Path

import av
import numpy as np
import pytest
from depth_samples import picture, read_all

from handcloud.errors import CameraError, InputError
from handcloud.sources import find_cameras, open_source, plugins
from handcloud_app.cli.main import main

MANUAL = Path(__file__).parents[2] / "docs" / "sources.md"
READER = """
import numpy as np
from handcloud import Camera, Frame
from handcloud.sources import Device, Reader

class Flat(Reader):
    def __init__(self, path):
        self.rows = np.fromfile(path, "<u2").reshape(-1, 24, 32)
        self.length = len(self.rows)

    def read(self, index):
        return Frame(self.rows[index], Camera(32, 24, 30, 30, 16, 12), index / 30)

class Faulty(Device):
    find = staticmethod(lambda: 1 / 0)
"""


def test_the_manuals_camera_installs_and_records(tmp_path, monkeypatch, capsys):
    section = MANUAL.read_text("utf-8").partition("## Your own source")[2]
    for language, name in (("python", "tof.py"), ("toml", "pyproject.toml")):
        (tmp_path / name).write_text(re.search(rf"```{language}\n(.*?)```", section, re.S)[1])
    assert sum(map(bool, (tmp_path / "tof.py").read_text().splitlines())) <= 20
    offline = ["--quiet", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    pip = [sys.executable, "-m", "pip", "install", *offline]
    subprocess.run([*pip, "--target", tmp_path / "site", tmp_path], check=True)
    monkeypatch.syspath_prepend(tmp_path / "site")

    depth = picture(0, (240, 320))
    with av.open(video := str(tmp_path / "device.mkv"), "w") as file:  # stands for /dev/video0
        stream = file.add_stream("ffv1", 30, width=320, height=240, pix_fmt="gray16le")
        for frame in [av.VideoFrame.from_ndarray(depth, "gray16le")] * 20 + [None]:
            file.mux(stream.encode(frame))
    assert main(["record", f"tof:{video}", "--frames=2", "-o", str(tmp_path / "a.mcap")]) == 0
    first, _ = read_all(tmp_path / "a.mcap")
    assert np.array_equal(first.depth, depth) and first.camera.fx == 250

    assert main(["doctor", "--report"]) == 0
    assert re.search(r"\n  tof +SDK ready.*\btof 1\.0", capsys.readouterr().out, re.S)
    with pytest.raises(CameraError, match="cannot open"):
        open_source(f"tof:{tmp_path}/absent")
    with pytest.raises(InputError, match="--fps does not apply to tof"):
        open_source("tof", fps=30)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    names = {
        ".flat": "flat_files:Flat",
        ".npy": "flat_files:Flat",
        "faulty": "flat_files:Faulty",
        "absent": "no_such_module:Camera",
        "wrong": "flat_files:Flat",
        "realsense": "no_such_module:Camera",
    }
    (tmp_path / "flat_files.py").write_text(READER)
    (info := tmp_path / "flat_files-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: flat-files\nVersion: 1\n")
    lines = [f"[{plugins.GROUP}]", *(f"{name} = {value}" for name, value in names.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_a_package_adds_a_file_type(installed):
    np.stack([picture(0), picture(1)]).tofile("take.FLAT")
    assert np.array_equal(read_all("take.FLAT")[1].depth, picture(1))
    Path("take.other").write_text("?")
    with pytest.raises(InputError, match=r"readable are .*\.flat"):
        open_source("take.other")


def test_a_broken_plugin_is_named_and_spoils_nothing_else(installed):
    found = find_cameras()
    assert "no_such_module:Camera does not load" in str(found["absent"])
    assert "no subclass of handcloud.sources.Device" in str(found["wrong"])
    assert "division by zero" in str(found["faulty"])
    assert "no_such_module" not in str(found["realsense"]) and ".flat" not in found
    with pytest.raises(CameraError, match="does not load"):
        open_source("absent:1")
    with pytest.raises(InputError, match=r"one of: .*faulty"):
        open_source("fautly")


def test_known_sources_read_no_entry_points(installed, monkeypatch):
    monkeypatch.setattr(plugins, "entry_points", None)
    np.save("take.npy", picture())
    for spec, options in (
        ("take.npy", {"intrinsics": (30, 30, 16, 12), "depth_unit": 0.001}),
        ("simulated:one", {}),
    ):
        with open_source(spec, **options) as source:
            assert list(islice(source, 1))
