"""`handcloud doctor --report`."""

import itertools
import re
import time

import numpy as np
import pytest
from depth_samples import CAMERA, color_picture
from hypothesis import given
from hypothesis import strategies as st

from handcloud import Frame
from handcloud.errors import CameraError, warn
from handcloud.sources import Device
from handcloud_app.cli import doctor_report
from handcloud_app.cli.main import main


class Bench(Device):
    """Half of its view is a wall at 0.8 m that flickers by 2 mm. Every tenth frame is lost."""

    find = staticmethod(lambda: ["AB-12x", "CP7K9"])

    def __init__(self, address, *, color=False):
        if address == "CP7K9":
            raise CameraError("CP7K9 at 192.168.7.20 is busy; see /home/mei ling/logs/sdk.txt")
        warn(f"{address} is warm, says mei")
        self.details, self._color = {"model": "Bench 3", "firmware": "5.16.0.1"}, color
        self._numbers = (number for number in itertools.count() if number % 10 != 9)

    def read(self):
        time.sleep(0.002)
        number, depth = next(self._numbers), np.zeros((24, 32), np.uint16)
        depth[:, 16:] = 800 + 2 * (number % 2)
        return Frame(depth, CAMERA, number / 50, color=color_picture() if self._color else None)

    def close(self):
        pass


@pytest.fixture
def report(monkeypatch, capsys):
    monkeypatch.setattr("handcloud.sources.cameras.realsense.RealSense", Bench)
    monkeypatch.setattr("handcloud.sources.cameras.realsense.hindrances", list)
    monkeypatch.setattr("handcloud.sources.live.CLOCK_JUMP_SECONDS", 1e9)
    monkeypatch.setattr("getpass.getuser", lambda: "mei")

    def run(*arguments):
        assert main(["doctor", "--report", *map(str, arguments)]) == 0
        output = capsys.readouterr()
        assert not output.err
        return re.sub(" +", " ", output.out)

    return run


def test_each_camera_gets_its_figures_or_its_fault_and_nothing_private(report):
    text = report("--color")
    assert f"numpy {np.__version__}" in text
    first, second = text.split("Source 1: realsense")[1].split("Source 2: realsense")
    for expected in (
        "model Bench 3",
        "firmware 5.16.0.1",
        "warning *** is warm, says ***",
        "the longest gap is 40 ms",
        "32x24, focal lengths 30 and 31",
        "1 mm a unit",
        "with depth 50%",
        "distance median 0.80 m",
        "change median 2.0 mm",
        "+0 ms from the depth",
    ):
        assert expected in first
    assert float(re.search(r"rate ([\d.]+)", first)[1]) == pytest.approx(45, abs=1)
    assert "error *** at *** is busy; see ***/sdk.txt" in second
    assert not re.search(r"AB-12x|CP7K9|192\.168|\bmei\b|ling|/home", text)


def test_a_silent_camera_does_not_hang_the_report(report, monkeypatch):
    monkeypatch.setattr(Bench, "read", lambda _: time.sleep(0.01))
    monkeypatch.setattr(doctor_report, "START_SECONDS", 0)
    monkeypatch.setattr(doctor_report, "SAMPLE_SECONDS", 0.05)
    text = report("realsense:AB-12x")
    assert "frames none" in text and "Source 2" not in text


@pytest.mark.parametrize("exists", [True, False])
def test_a_files_name_and_folder_stay_out(report, tmp_path, exists):
    path = tmp_path / "patient Okafor.mcap"
    if exists:
        path.write_text("no recording")
    text = report(path)
    assert "Source 1: .mcap\n error" in text
    assert "Okafor" not in text and tmp_path.name not in text


def test_a_source_needs_the_report(capsys):
    assert main(["doctor", "simulated"]) == 1
    assert "add --report" in capsys.readouterr().err


@given(st.from_regex(r"[A-Z]{0,3}[0-9]{6,12}[A-F][0-9A-F]{1,8}", fullmatch=True))
def test_an_unlisted_serial_number_is_hidden_and_modes_are_not(serial):
    censored = doctor_report.censor([])
    assert censored(f"SN:{serial}, 1280x720 at 30") == "SN:***, 1280x720 at 30"
    assert censored(r"no C:\Users\Ann Lee\x.dll") == "no ***/x.dll"
