"""Runs `sealed/`, whose tests load real SDKs, in a network namespace that has only loopback."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from handcloud.errors import MissingSdkError
from handcloud.sources import open_source

HERE = Path(__file__).parent
UNSHARE = ["unshare", "--net", "--map-root-user"]
PACKAGES = {"orbbec": "pyorbbecsdk2", "oak": "depthai"}


def run_sealed(kind, folder, *arguments):
    """Runs Python with the SDK, and with `folder` as its working, home and temporary folder."""
    sdk = Path(sys.prefix, "alternatives", PACKAGES[kind])
    if not sdk.is_dir():
        pytest.skip(f"{sdk.name} is not in .venv/alternatives")
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("no network namespace can be made")
    kept = {key: value for key, value in os.environ.items() if not key.startswith("DEPTHAI")}
    environment = kept | dict.fromkeys(("HOME", "TMPDIR", "XDG_CACHE_HOME"), str(folder))
    environment["PYTHONPATH"] = os.pathsep.join([str(sdk), str(HERE)])
    environment["DEPTHAI_TELEMETRY_URL"] = "http://127.0.0.1:9"  # should it be on by mistake
    command = [*UNSHARE, sys.executable, *arguments]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("kind", PACKAGES)
def test_the_camera_on_the_real_bindings(kind, tmp_path):
    checks = HERE / "sealed" / f"check_{kind}.py"
    output = run_sealed(kind, tmp_path, "-m", "pytest", "-qp", "no:cacheprovider", checks)
    assert " passed" in output and "skipped" not in output


@pytest.mark.parametrize("kind", PACKAGES)
def test_listing_cameras_sends_prints_and_leaves_nothing(kind, tmp_path):
    assert run_sealed(kind, tmp_path, HERE / "sealed" / "listing.py", kind) == "0 packets\n"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("kind", "module", "advice"),
    [("orbbec", "pyorbbecsdk", "--no-deps pyorbbecsdk2$"), ("oak", "depthai", r"\[oak\]")],
)
def test_a_missing_sdk_gets_its_install_line(kind, module, advice, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingSdkError, match=advice):
        open_source(kind)
