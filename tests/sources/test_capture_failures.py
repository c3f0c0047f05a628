"""What people report of depth cameras and their files.

Unplugging is in test_live.py, and crashes while recording are in test_recording.py.
"""

import json
import time
from itertools import islice

import numpy as np
import pytest
from depth_samples import (
    CAMERA,
    ScriptedDevice,
    assert_same_frames,
    picture,
    sample_frames,
    write_open3d,
)
from test_recording import record

from handcloud import Camera, Frame, open_source
from handcloud.simulation.video import SimulatedVideo
from handcloud.sources import LiveSource
from handcloud_app.cli.main import main


def test_a_scene_gives_the_same_joints_however_it_is_stored(tmp_path, capsys):
    video = SimulatedVideo("demo", camera=Camera(320, 240, 285, 285, 150, 120))
    mm = np.array([video.render(index).frame.depth for index in range(4)])

    def joints(values, *options, cx=150):
        np.save(tmp_path / "scene.npy", values)
        source = [str(tmp_path / "scene.npy"), "--intrinsics", f"285,285,{cx},120"]
        status = main(["track", *source, *map(str, options)])
        output, errors = capsys.readouterr()
        if status:
            return errors
        hands = [hand for line in output.splitlines() for hand in json.loads(line)["hands"]]
        return np.array([hand["joints"] for hand in hands])

    expected = joints(mm, "--depth-unit", 0.001)
    assert len(expected) >= 4
    for same in (
        *(joints(mm * times, "--depth-unit", 0.001 / times) for times in (4, 8, 10)),
        *(
            joints(np.where(mm, mm * np.float32(0.001), hole), "--depth-unit", 1)
            for hole in (np.nan, -np.inf)
        ),
        *(joints(np.where(mm, mm, 65535).astype(t), "--depth-unit", 0.001) for t in ("u2", "f4")),
        joints(mm[..., ::-1], "--depth-unit", 0.001, "--mirrored", cx=169),
    ):
        assert np.linalg.norm(same - expected, axis=2).max() < 0.001
    assert "does not state its depth unit; --depth-unit" in joints(mm)
    assert "implausible; --depth-unit" in joints(mm / 1000, "--depth-unit", 0.001)


@pytest.mark.parametrize("kind", ["folder", "recording"])
def test_a_slow_caller_gets_every_frame_of_a_file_each_time(tmp_path, kind):
    frames = sample_frames(100)
    path = write_open3d(tmp_path, 100) if kind == "folder" else record(tmp_path / "a.mcap", frames)
    with open_source(path) as clip:
        for _ in range(2):
            assert_same_frames([time.sleep(0.002) or frame for frame in clip], frames)


def test_kept_frames_hold_none_of_a_cameras_buffers():
    pool = np.zeros((16, 24, 32), np.uint16)

    class Recycling(ScriptedDevice):
        def read(self):
            if (number := super().read()) is None:
                return None
            pool[number % 16] = picture(number)
            return Frame(pool[number % 16], CAMERA, number / 30)

    device, kept = Recycling(), []
    with LiveSource(lambda _: device, "", "it") as source:
        frames = iter(source)
        for number in range(100):
            device.send(number)
            kept += islice(frames, 1)
    assert np.array_equal([frame.depth for frame in kept], [picture(n) for n in range(100)])
