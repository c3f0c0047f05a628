"""The built wheel, outside the checkout, with only what the plain install brings."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import Distribution, distribution
from pathlib import Path

import cv2
import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from handcloud import Tracker, open_source
from handcloud.simulation.video import SimulatedVideo

ROOT = Path(__file__).parents[1]


def link_requirements(needer, site, extras=()):
    for need in map(Requirement, needer.requires or ()):
        if not need.marker or any(need.marker.evaluate({"extra": each}) for each in ("", *extras)):
            needed = distribution(need.name)
            for name in {file.parts[0] for file in needed.files} - {"..", "__pycache__"}:
                if not (site / name).exists():
                    (site / name).symlink_to(needed.locate_file(name))
            link_requirements(needed, site, need.extras)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install") / "мои программы 手"
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    link_requirements(Distribution.at(*folder.glob("handcloud-*.dist-info")), folder)
    return folder


def python(site, *arguments, **environment):
    """Sees the standard library and `site`, and nothing else."""
    path = f"{site.parent}{os.pathsep}{site}"  # a linked OpenCV fails to load from the first place
    environment = {"PYTHONPATH": path, "HOME": str(site.parent), **environment}
    command = [sys.executable, "-S", *arguments]
    return subprocess.run(command, env=environment, cwd=site.parent, capture_output=True, text=True)


def handcloud(site, *arguments):
    return python(site, "-m", "handcloud_app.cli.main", *arguments, DISPLAY=":absent")


def test_the_plain_install_tracks_a_folder_as_the_checkout_does(site):
    frame, folder = SimulatedVideo("demo").render(0).frame, site.parent / "дубль 1"
    folder.mkdir()
    (folder / "кадр 0.png").write_bytes(cv2.imencode(".png", frame.depth)[1])
    with open_source(folder, intrinsics="d435", depth_unit=0.001) as frames:
        wanted = [hand.to_dict() for hand in Tracker().update(*frames)]
    for compiled in ROOT.glob("engine/handcloud/**/*.nb[ic]"):  # saves half a minute
        copy = site / compiled.relative_to(ROOT / "engine")
        copy.parent.mkdir(exist_ok=True)
        shutil.copy(compiled, copy)

    options = "--intrinsics=d435", "--depth-unit=0.001"
    done = handcloud(site, "track", folder.name, *options, "-o", "руки 1.jsonl")
    assert done.returncode == 0, done.stderr
    assert wanted and json.loads((site.parent / "руки 1.jsonl").read_bytes())["hands"] == wanted


@pytest.mark.parametrize(
    ("command", "extras"),
    [
        ("view", ["gui"]),
        ("train -o model", ["train"]),
        ("doctor", ["realsense", "openni", "azure-kinect", "tensorrt"]),
    ],
)
def test_a_missing_extra_gives_its_install_command(site, command, extras):
    done = handcloud(site, *command.split())
    assert "Traceback" not in done.stderr
    assert all(f'pip install ".[{extra}]"' in done.stdout + done.stderr for extra in extras)


def test_a_name_that_the_output_cannot_spell_is_no_error(site):
    command = "-m", "handcloud_app.cli.main", "record", "simulated", "--frames=1", "-o", "手.mcap"
    done = python(site, *command, PYTHONIOENCODING="cp1252")  # as in a pipe on Windows
    assert done.returncode == 0, done.stderr


def test_kernels_run_where_no_folder_can_be_written(site, tmp_path):
    # Files stand where numba's two cache folders would go, as permissions do not stop root.
    (tmp_path / "__pycache__").touch()
    (tmp_path / ".cache").touch()
    (script := tmp_path / "script.py").write_text(
        "from handcloud.jit import kernel\nprint(kernel(lambda number: 2 * number)(21))"
    )
    done = python(site, script, HOME=str(tmp_path))
    assert done.stdout == "42\n", done.stderr
