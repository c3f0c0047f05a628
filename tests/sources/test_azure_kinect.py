"""Recordings are written with PyAV. The live camera is a stand-in with pyk4a 1.5's interface."""

import enum
import json
import sys
import time
from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np
import pytest
from depth_samples import (
    DEPTH_TO_COLOR,
    assert_alike,
    assert_same_frames,
    color_picture,
    picture,
    read_all,
)
from hypothesis import given
from hypothesis import strategies as st

from handcloud import Camera
from handcloud.errors import CameraError, HandcloudWarning, InputError, MissingSdkError
from handcloud.sources import find_cameras, open_source
from handcloud.sources.azure_calibration import azure_lens
from handcloud.sources.lens import Lens

K1, K2, K3, K4, K5, K6, P1, P2 = 0.55, -0.02, -0.003, 0.89, 0.086, -0.014, 0.004, -0.006


def calibration(distortion=(K1, K2, K3, K4, K5, K6, 0, 0, P2, P1)):
    lens = {"ModelParameters": [0.5, 0.515625, 0.5, 0.4921875, *distortion]}
    color = {
        "Intrinsics": {"ModelParameters": [0.5, 0.5, 0.5, 0.625, *[0] * 10]},
        "Rt": {
            "Rotation": DEPTH_TO_COLOR[:3, :3].ravel().tolist(),
            "Translation": DEPTH_TO_COLOR[:3, 3].tolist(),
        },
        "SensorWidth": 4096,
        "SensorHeight": 3072,
    }
    cameras = [
        {"Purpose": "CALIBRATION_CameraPurposePhotoVideo", **color},
        {"Purpose": "CALIBRATION_CameraPurposeDepth", "Intrinsics": lens},
    ]
    return json.dumps({"CalibrationInformation": {"Cameras": cameras}})


def write_mkv(path, microseconds, title="DEPTH", color=False):
    with av.open(str(path), "w", options={"allow_raw_vfw": "1"}) as file:
        track = file.add_stream("ffv1", 30, width=320, height=288, pix_fmt="gray16le")
        track.metadata["title"], track.codec_context.gop_size = title, 1
        if color:
            colors = file.add_stream("mjpeg", 30, width=128, height=72, pix_fmt="yuvj422p")
            colors.metadata.update(title="COLOR", K4A_COLOR_MODE="MJPG_720P")
        file.add_attachment("calibration.json", "application/json", calibration([0] * 10).encode())
        for number, stamp in enumerate(microseconds):
            frame = av.VideoFrame.from_ndarray(picture(number, (288, 320)), "gray16le")
            frame.pts, frame.time_base = stamp, Fraction(1, 10**6)
            file.mux(track.encode(frame))
            if color:
                frame = av.VideoFrame.from_ndarray(color_picture(number, (72, 128)), "rgb24")
                frame.pts, frame.time_base = stamp, Fraction(1, 10**6)
                file.mux(colors.encode(frame))
    return path


@pytest.mark.parametrize(
    ("size", "pinhole"),
    [
        ((640, 576), (512, 504, 319.5, 347.5)),
        ((320, 288), (256, 252, 159.5, 173.5)),
        ((512, 512), (256, 252, 255.5, 263.5)),
        ((1024, 1024), (512, 504, 511.5, 527.5)),
    ],
)
def test_each_mode_scales_and_crops_the_calibration(size, pinhole):
    assert azure_lens(calibration([0] * 10), size).camera == Camera(*size, *pinhole)


@pytest.fixture(scope="module")
def raw_pixel_of_each():
    lens = azure_lens(calibration(), (640, 576))
    rows, columns = np.indices((576, 640), np.uint16) + 1
    return lens.camera, *(lens.frame(each, 0).depth.astype(int) - 1 for each in (columns, rows))


@given(st.floats(-0.6, 0.6), st.floats(-0.6, 0.4))
def test_a_point_lands_where_a_pinhole_would_see_it(raw_pixel_of_each, x, y):
    camera, raw_columns, raw_rows = raw_pixel_of_each
    column, row = camera.project(np.array([x, y, 1])).round().astype(int)
    x, y, _ = camera.unproject(np.array([column, row]), 1.0)
    r2 = x * x + y * y
    radial = np.polyval([K3, K2, K1, 1], r2) / np.polyval([K6, K5, K4, 1], r2)
    bent_x = x * radial + 2 * P1 * x * y + P2 * (r2 + 2 * x * x)
    bent_y = y * radial + 2 * P2 * x * y + P1 * (r2 + 2 * y * y)
    assert raw_columns[row, column] == pytest.approx(512 * bent_x + 319.5, abs=0.51)
    assert raw_rows[row, column] == pytest.approx(504 * bent_y + 347.5, abs=0.51)


def test_undistorting_keeps_the_whole_width_of_the_view(raw_pixel_of_each):
    camera, raw_columns, _ = raw_pixel_of_each
    assert set(raw_columns[round(camera.cy)]) == set(range(640))


def test_undistorting_invents_no_depth_at_an_edge():
    depth = np.where(np.indices((48, 64))[1] < 20, 500, 2000).astype(np.uint16)
    frame = Lens(Camera(64, 48, 50, 50, 32, 24), (-0.2, 0, 0, 0)).frame(depth, 0)
    assert set(frame.depth.ravel()) - {0} == {500, 2000}


def test_mkv_reads_in_order_and_at_random_with_its_gaps(tmp_path):
    with open_source(write_mkv(tmp_path / "a.mkv", [200_000, 300_000, 500_000, 600_000])) as clip:
        frames = list(clip)
        assert_same_frames([clip.read(i) for i in (2, 0, 3, 3)], [frames[i] for i in (2, 0, 3, 3)])
    assert [frame.time for frame in frames] == [0, 0.1, 0.3, 0.4]
    assert np.array_equal([f.depth for f in frames], [picture(i, (288, 320)) for i in range(4)])


def test_mkv_that_was_cut_short_gives_what_is_left(tmp_path):
    path = write_mkv(tmp_path / "a.mkv", range(0, 4_000_000, 200_000))
    whole = read_all(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.warns(HandcloudWarning, match="cut short"):
        frames = read_all(path)
    assert_same_frames(frames, whole[: max(len(frames), 5)])


def test_mkv_gives_its_colour_in_any_order(tmp_path):
    stamps = [200_000, 300_000, 500_000]
    with open_source(write_mkv(tmp_path / "a.mkv", stamps, color=True), color=True) as clip:
        for index in (2, 0, 1):
            assert_alike((frame := clip.read(index)).color, color_picture(index, (72, 128)))
    assert frame.color_camera == Camera(128, 72, 64, 60, 63.5, 35.5)
    assert np.array_equal(frame.depth_to_color, DEPTH_TO_COLOR)
    with pytest.raises(InputError, match="has no colour"):
        open_source(write_mkv(tmp_path / "b.mkv", stamps), color=True)


def test_an_ordinary_video_is_refused(tmp_path):
    with pytest.raises(InputError, match="not an Azure Kinect depth recording"):
        open_source(write_mkv(tmp_path / "a.mkv", [0], title="COLOR"))


def test_the_cameras_own_mkv(real_clips):
    (frame,) = read_all(real_clips / "files" / "recording.mkv")
    metres = frame.metres()
    assert frame.camera.fx == pytest.approx(504.6, abs=0.1)
    assert 0.1 < metres[metres > 0].min() < metres.max() < 10


class K4AException(Exception):
    pass


class K4ATimeoutException(K4AException):
    pass


@pytest.fixture
def k4a(monkeypatch):
    class Calibration:
        """libk4a has already scaled and cropped it for the mode."""

        def get_camera_matrix(self, camera):
            if camera.name == "COLOR":
                return np.array([[610, 0, 640], [0, 611, 365], [0, 0, 1]])
            return np.array([[512, 0, 319.5], [0, 504, 347.5], [0, 0, 1]])

        def get_distortion_coefficients(self, camera):
            return np.array(sdk.distortion if camera.name == "DEPTH" else [0] * 8, float)

        def get_extrinsic_parameters(self, source, target):
            assert (source.name, target.name) == ("DEPTH", "COLOR")
            return DEPTH_TO_COLOR[:3, :3], DEPTH_TO_COLOR[None, :3, 3]

    class PyK4A:
        calibration_raw = calibration([0] * 10) + "\x7f what follows a Femto's text in memory"

        def __init__(self, config=None, device_id=0):
            self.config, self.serial = config, sdk.serials[device_id]
            self.calibration = Calibration()

        def open(self):
            if self.serial == "busy":
                raise K4AException

        def close(self):
            pass

        def start(self):
            sdk.running.append(self)

        def stop(self):
            sdk.running.remove(self)

        def get_capture(self, timeout):
            time.sleep(0.01)
            depth = sdk.captures.pop(0) if sdk.captures else K4ATimeoutException()
            if isinstance(depth, Exception):
                raise depth
            capture = SimpleNamespace(depth=depth, depth_timestamp_usec=1000, color=None)
            if self.config.color_resolution.name == "RES_720P":
                capture.color = np.full((720, 1280, 4), (10, 20, 30, 255), np.uint8)
                capture.color_timestamp_usec = 900
            return capture

    modes = "OFF NFOV_2X2BINNED NFOV_UNBINNED WFOV_2X2BINNED WFOV_UNBINNED"
    sdk = SimpleNamespace(
        PyK4A=PyK4A,
        Config=SimpleNamespace,
        CalibrationType=enum.Enum("CalibrationType", "DEPTH COLOR"),
        ColorResolution=enum.Enum("ColorResolution", "OFF RES_720P"),
        DepthMode=enum.Enum("DepthMode", modes),
        FPS=enum.Enum("FPS", "FPS_5 FPS_15 FPS_30"),
        K4AException=K4AException,
        K4ATimeoutException=K4ATimeoutException,
        connected_device_count=lambda: len(sdk.serials),
        serials=["busy", "111", "222"],
        distortion=[0] * 8,
        running=[],
        captures=[],
    )
    monkeypatch.setitem(sys.modules, "pyk4a", sdk)
    return sdk


def test_live_camera_streams_and_recovers(k4a):
    assert find_cameras()["azure-kinect"] == ["azure-kinect:111", "azure-kinect:222"]
    with open_source("azure-kinect:222") as source:
        (device,) = k4a.running
        config = device.config
        assert device.serial == "222"
        assert (config.depth_mode.name, config.camera_fps.name) == ("NFOV_UNBINNED", "FPS_30")
        frames = iter(source)
        k4a.captures += [
            None,
            K4AException(),
            *[K4ATimeoutException()] * 30,
            picture(0, (576, 640)),
        ]
        with pytest.warns(HandcloudWarning, match="no frames"):
            frame = next(frames)
        assert k4a.running != [device]
    assert frame.camera == Camera(640, 576, 512, 504, 319.5, 347.5)
    assert np.array_equal(frame.depth, picture(0, (576, 640)))
    assert not k4a.running


def test_live_camera_is_undistorted_as_its_recordings_are(k4a):
    k4a.distortion = [K1, K2, P1, P2, K3, K4, K5, K6]
    depth = picture(0, (576, 640))
    with open_source("azure-kinect") as source:
        frames = iter(source)
        k4a.captures.append(depth)
        assert_same_frames([next(frames)], [azure_lens(calibration(), (640, 576)).frame(depth, 0)])


def test_live_camera_gives_colour_when_asked(k4a):
    with open_source("azure-kinect"):
        assert k4a.running[0].config.color_resolution.name == "OFF"
    with open_source("azure-kinect", color=True) as source:
        frames = iter(source)
        k4a.captures.append(picture(0, (576, 640)))
        frame = next(frames)
    assert frame.color[0, 0].tolist() == [30, 20, 10]
    assert frame.color_camera == Camera(1280, 720, 610, 611, 640, 365)
    assert np.array_equal(frame.depth_to_color, DEPTH_TO_COLOR)
    assert frame.color_offset == pytest.approx(-0.0001)


def test_live_camera_refuses_what_it_cannot_do(k4a):
    with pytest.raises(InputError, match="1024x1024 at 15"):
        open_source("azure-kinect", resolution=(1024, 1024), fps=30)
    k4a.serials.clear()
    with pytest.raises(CameraError, match="no Azure Kinect is plugged in"):
        open_source("azure-kinect")


@pytest.mark.parametrize(
    ("kind", "module"),
    [("azure-kinect", "pyk4a"), ("realsense", "pyrealsense2"), ("openni", "openni.openni2")],
)
def test_a_missing_sdk_names_its_extra(monkeypatch, kind, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingSdkError, match=rf'pip install ".\[{kind}\]"'):
        open_source(kind)


def test_a_missing_libk4a_is_named_as_the_loader_names_it(monkeypatch, tmp_path):
    loader = "libk4a.so.1.4: cannot open shared object file"
    (tmp_path / "pyk4a.py").write_text(
        f"raise ImportError('Cannot import k4a_module') from ImportError({loader!r})"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "pyk4a", raising=False)
    with pytest.raises(MissingSdkError, match=f"pyk4a is installed, but .*{loader}"):
        open_source("azure-kinect")
