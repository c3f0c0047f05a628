"""The real SDK, with its software device in place of a camera."""

import numpy as np
import pytest
from depth_samples import picture, read_all, wait_until

from handcloud import Camera
from handcloud.errors import CameraError, InputError
from handcloud.sources import find_cameras, open_source

rs = pytest.importorskip("pyrealsense2")

PRESETS = ["Custom", "Default", "Hand", "High Accuracy"]
UNIT = 0.000125


class SoftwareCamera:
    def __init__(self, serial, modes=((32, 24, 30), (64, 48, 30), (64, 48, 90))):
        self.device = rs.software_device()
        self.device.register_info(rs.camera_info.serial_number, serial)
        self.sensor = self.device.add_sensor("Stereo Module")
        self.profiles = [self._add_mode(number, *mode) for number, mode in enumerate(modes)]
        self.sensor.add_read_only_option(rs.option.depth_units, UNIT)
        for option, highest in ((rs.option.visual_preset, 3), (rs.option.emitter_enabled, 1)):
            span = rs.option_range()
            span.min, span.max, span.step, span.default = 0, highest, 1, 0
            self.sensor.add_option(option, span)

    def _add_mode(self, number, width, height, fps):
        lens = rs.intrinsics()
        lens.width, lens.height, lens.model = width, height, rs.distortion.brown_conrady
        lens.fx, lens.fy, lens.ppx, lens.ppy = 60, 61, 30.5, 22.25
        mode = rs.video_stream()
        mode.type, mode.fmt, mode.bpp, mode.uid = rs.stream.depth, rs.format.z16, 2, number
        mode.width, mode.height, mode.fps, mode.intrinsics = width, height, fps, lens
        return self.sensor.add_video_stream(mode)

    def streaming(self):
        return [each.as_video_stream_profile() for each in self.sensor.get_active_streams()]

    def send(self, number):
        (profile,) = self.streaming()
        frame = rs.software_video_frame()
        frame.pixels = picture(number, (profile.height(), profile.width()))
        frame.bpp, frame.stride, frame.profile = 2, 2 * profile.width(), profile
        frame.frame_number, frame.timestamp, frame.depth_units = number, 11.0 * number, UNIT
        self.sensor.on_video_frame(frame)


@pytest.fixture
def usb(monkeypatch):
    """The list of cameras that are plugged in."""
    cameras = []
    monkeypatch.setattr(rs.context, "query_devices", lambda _: [each.device for each in cameras])
    # A software sensor cannot name its values.
    monkeypatch.setattr(rs.sensor, "get_option_value_description", lambda _, __, i: PRESETS[i])
    return cameras


def test_defaults_suit_hands_and_kept_frames_never_change(usb):
    usb.append(camera := SoftwareCamera("111"))
    with open_source("realsense") as source:
        assert camera.streaming()[0].fps() == 90
        assert PRESETS[int(camera.sensor.get_option(rs.option.visual_preset))] == "Hand"
        assert camera.sensor.get_option(rs.option.emitter_enabled) == 1
        frames, kept = iter(source), []
        for number in range(100):
            camera.send(number)
            kept.append(next(frames))
    assert not camera.streaming()
    assert kept[0].camera == Camera(64, 48, 60, 61, 30.5, 22.25, UNIT)
    assert np.array_equal([f.depth for f in kept], [picture(i, (48, 64)) for i in range(100)])


def test_options_choose_the_camera_and_its_settings(usb):
    usb.extend([SoftwareCamera("111"), camera := SoftwareCamera("222")])
    assert find_cameras()["realsense"] == ["realsense:111", "realsense:222"]
    camera.sensor.set_option(rs.option.emitter_enabled, 1)
    options = {"resolution": (32, 24), "visual_preset": "High_Accuracy", "emitter": False}
    with open_source("realsense:222", **options):
        assert (camera.streaming()[0].width(), usb[0].streaming()) == (32, [])
        assert camera.sensor.get_option(rs.option.visual_preset) == 3
        assert camera.sensor.get_option(rs.option.emitter_enabled) == 0


def test_wrong_choices_list_the_right_ones_and_leave_the_camera_free(usb):
    with pytest.raises(CameraError, match="no RealSense is plugged in"):
        open_source("realsense")
    usb.append(camera := SoftwareCamera("111"))
    with pytest.raises(CameraError, match="no RealSense 9; plugged in: 111"):
        open_source("realsense:9")
    with pytest.raises(InputError, match="custom, default, hand, high-accuracy"):
        open_source("realsense", visual_preset="best")
    assert not camera.streaming()


def test_capture_resumes_on_the_same_camera(usb):
    usb.append(SoftwareCamera("111"))
    with open_source("realsense") as source:
        frames = iter(source)
        usb[0].send(0)
        next(frames)
        usb[:] = [SoftwareCamera("222"), returned := SoftwareCamera("111")]
        wait_until(lambda: returned.sensor.get_option(rs.option.emitter_enabled))
        assert "no frames" in source.problem
        returned.send(1)
        assert next(frames).depth[0, 0] == 501
        assert not usb[0].streaming()


@pytest.mark.parametrize("compressed", [False, True])
def test_the_sdks_db3_recordings_open_with_their_own_unit(tmp_path, compressed):
    camera = SoftwareCamera("111", [(64, 48, 30)])
    recorder = rs.recorder(str(tmp_path / "take.db3"), camera.device, compressed)
    sensor, pictures = recorder.query_sensors()[0], rs.frame_queue(9)
    sensor.open(camera.profiles[0])
    sensor.start(pictures)
    for number in range(5):
        camera.send(number)
        pictures.wait_for_frame()
    sensor.stop()
    sensor.close()
    del sensor, recorder, pictures
    frames = read_all(tmp_path / "take.db3")
    assert frames[0].camera == Camera(64, 48, 60, 61, 30.5, 22.25, UNIT)
    assert np.array_equal([f.depth for f in frames], [picture(i, (48, 64)) for i in range(5)])
