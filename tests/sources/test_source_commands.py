import os
import re
import signal
import subprocess
import sys
import warnings
from itertools import islice
from pathlib import Path

import cv2
import pytest
from depth_samples import assert_same_frames, picture, read_all, sample_frames, write_open3d

from handcloud import Recorder, Tracker, open_source
from handcloud.errors import HandcloudWarning
from handcloud.sources.files.recording import recorded_hands
from handcloud_app.cli.main import COMMANDS, main

HANDCLOUD = [sys.executable, "-m", "handcloud_app.cli.main"]

HANGING_CAMERA = """
import sys, time, depth_samples
from handcloud.sources import registry
from handcloud_app.cli.main import main

class Stubborn(depth_samples.ScriptedDevice):
    count = 0

    def read(self):
        self.count += 1
        if self.count == 10:
            time.sleep(600)
        time.sleep(0.05)
        return depth_samples.sample_frames(1)[0]

registry._load = lambda entry: Stubborn
sys.exit(main(sys.argv[1:]))
"""


def run(*arguments):
    return main([str(argument) for argument in arguments])


@pytest.fixture
def folder(tmp_path):
    return write_open3d(tmp_path / "clip", count=40)


@pytest.mark.parametrize(
    "command", ["", *COMMANDS, *(f"calibrate {kind}" for kind in ("hand", "table", "sensor"))]
)
def test_every_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        run(*command.split(), "--help")
    assert re.search(rf"examples?:\s+handcloud {command}", capsys.readouterr().out, re.IGNORECASE)


def test_record_copies_a_source_with_its_options(folder, tmp_path, capsys):
    output = tmp_path / "a.mcap"
    assert run("record", folder, "-o", output, "--frames", 5, "--fps", 100, "--realtime") == 0
    assert "5 frames recorded, 0 dropped" in capsys.readouterr().out
    assert_same_frames(read_all(output), sample_frames(5, fps=100))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["clip", "-o", "old.mcap"], "old.mcap exists"),
        (["old.mcap", "-o", "./old.mcap", "--overwrite"], "is the source"),
        (["absent", "-o", "old.mcap", "--overwrite"], "absent is not a file"),
        (["clip", "-o", "nowhere/new.mcap"], "no folder nowhere"),
        (["mixed", "-o", "old.mcap", "--overwrite"], "old.mcap is unchanged"),
        (["none.mcap", "-o", "old.mcap", "--overwrite"], "has no frames"),
        (["bag", "-o", "bag/part.mcap", "--overwrite"], "is the source"),
    ],
)
def test_errors_take_one_line_and_lose_nothing(folder, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(folder.parent)
    run("record", "clip", "-o", "old.mcap")
    before = Path("old.mcap").read_bytes()
    Recorder("none.mcap").close()
    cv2.imwrite(str(write_open3d(Path("mixed")) / "depth" / "000002.png"), picture()[1:])
    Path("bag").mkdir()
    for name in ("metadata.yaml", "part.mcap"):
        Path("bag", name).touch()
    assert run("record", *arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("handcloud: error: ")
    assert message in line
    assert Path("old.mcap").read_bytes() == before


@pytest.mark.parametrize("options", ["--fps x", "--frames 0", "--resolution 5", "--bogus"])
def test_a_wrong_option_takes_one_line(capsys, options):
    with pytest.raises(SystemExit, match="2"):
        run("track", "simulated", *options.split())
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("handcloud: error: ") and options.split()[0] in line


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_standard_output_may_be_closed_or_full(folder):
    reading, writing = os.pipe()
    os.close(reading)
    for target, complaint in ((writing, ""), ("/dev/full", "handcloud: error: .*No space.*\n")):
        with open(target, "wb") as output:
            result = subprocess.run(
                [*HANDCLOUD, "track", folder], stdout=output, stderr=subprocess.PIPE, text=True
            )
        errors = re.sub("handcloud: compiling.*\n", "", result.stderr)
        assert result.returncode == 1 and re.fullmatch(complaint, errors)


def test_a_full_disk_is_an_error_and_what_was_written_replays(folder, tmp_path, capsys):
    resource = pytest.importorskip("resource")
    full, repaired = tmp_path / "full.mcap", tmp_path / "repaired.mcap"
    result = subprocess.run(
        [*HANDCLOUD, "record", folder, "-o", full],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000)),
        capture_output=True,
        text=True,
    )
    saved = int(re.fullmatch(r"handcloud: error: .*; (\d+) frames are saved\n", result.stderr)[1])
    assert (result.returncode, 0 < saved < 40) == (1, True)

    assert run("record", full, "-o", repaired) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert re.match(r"handcloud: warning: .*cut short: \d+ frames are intact; .* lost", line)
    with warnings.catch_warnings(action="error", category=HandcloudWarning):
        frames = read_all(repaired)
    assert_same_frames(frames, sample_frames(max(saved, len(frames))))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_recording_cleanly_though_the_sdk_hangs(tmp_path, how):
    with subprocess.Popen(
        [sys.executable, "-c", HANGING_CAMERA, "record", "realsense", "-o", tmp_path / "a.mcap"],
        cwd=Path(__file__).parent,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert "warning: realsense is sending no frames" in process.stderr.readline()
            process.send_signal(how)
            output, errors = process.communicate(timeout=30)
        finally:
            process.kill()
    assert (process.returncode, errors) == (0, "")
    with warnings.catch_warnings(action="error", category=HandcloudWarning):
        assert f"{len(read_all(tmp_path / 'a.mcap'))} frames recorded" in output


def test_doctor_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pyrealsense2", None)
    assert run("doctor") == 0
    cameras, back_ends = capsys.readouterr().out.split("Back ends")
    assert re.search(r'realsense +unavailable: .*pip install "\.\[realsense\]"', cameras)
    assert all(f"  {kind} " in cameras for kind in ("kinect", "kinect2", "azure-kinect", "openni"))
    assert " ready" in back_ends


def test_tracking_a_recording_gives_exactly_what_its_frames_gave(tmp_path):
    output = tmp_path / "take.mcap"
    assert run("record", "simulated:one", "-o", output, "--frames", 8, "--hands") == 0
    with open_source("simulated:one") as source:
        original = list(islice(source, 8))
    replayed = read_all(output)
    assert_same_frames(replayed, original)
    expected, actual = (list(map(Tracker().update, frames)) for frames in (original, replayed))
    assert any(expected), "the comparison needs a hand"
    for hands, same, line in zip(expected, actual, recorded_hands(output), strict=True):
        assert [hand.joints.tobytes() for hand in hands] == [hand.joints.tobytes() for hand in same]
        assert [hand.to_dict() for hand in same] == line["hands"]


def test_an_unknown_scene_lists_the_scenes(tmp_path, capsys):
    assert run("record", "simulated:nowhere", "-o", tmp_path / "a.mcap") == 1
    assert "demo" in capsys.readouterr().err
    assert not (tmp_path / "a.mcap").exists()
