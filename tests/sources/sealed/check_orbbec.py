"""Orbbec cameras. Frames, lenses, settings and errors are the real SDK's; what needs USB is not."""

import time
from itertools import count, islice
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from depth_samples import DEPTH_TO_COLOR, assert_alike, color_picture, picture
from signatures import assert_stands_in

from handcloud.errors import CameraError, InputError
from handcloud.sources import open_source
from handcloud.sources.cameras import orbbec

ob = orbbec._sdk()
REAL_CONTEXT = orbbec._context()
DEPTH, COLOR = ob.OBSensorType.DEPTH_SENSOR, ob.OBSensorType.COLOR_SENSOR
Property = ob.OBPropertyID


def filled(kind, **values):
    made = kind()
    for name, value in values.items():
        setattr(made, name, value)
    return made


class VideoStreamProfile:
    def __init__(self, width, height, fps, pixels):
        self._mode, self._format = (width, height, fps), ob.OBFormat.__members__[pixels]
        focal = 0.9 * width
        pinhole = {"fx": focal, "fy": focal + 1, "cx": width / 2 - 1, "cy": height / 2 + 1}
        self._pinhole = filled(ob.OBCameraIntrinsic, width=width, height=height, **pinhole)
        self._lens = ob.OBCameraDistortion()

    def as_video_stream_profile(self):
        return self

    def get_width(self):
        return self._mode[0]

    def get_height(self):
        return self._mode[1]

    def get_fps(self):
        return self._mode[2]

    def get_format(self):
        return self._format

    def get_intrinsic(self):
        return self._pinhole

    def get_distortion(self):
        return self._lens

    def get_extrinsic_to(self, arg0):
        pose = DEPTH_TO_COLOR.astype(np.float32)
        return filled(ob.OBExtrinsic, rot=pose[:3, :3].copy(), transform=1000 * pose[:3, 3])


class StreamProfileList:
    def __init__(self, profiles):
        self._profiles = profiles

    def __len__(self):
        return len(self._profiles)

    def __getitem__(self, arg0):
        return self._profiles[arg0]


class DeviceInfo:
    def get_name(self):
        return "Orbbec Gemini 335"

    def get_firmware_version(self):
        return "1.6.00"

    def get_connection_type(self):
        return "USB3.2"


class Device:
    def __init__(self, serial, connection="USB3.2"):
        self._serial, self._connection = serial, connection
        self._profiles = {
            DEPTH: [VideoStreamProfile(32, 24, 30, "Y16")],
            COLOR: [VideoStreamProfile(48, 32, 30, "RGB")],
        }
        self._properties = {
            Property.OB_PROP_DEPTH_MIRROR_BOOL: True,
            Property.OB_PROP_COLOR_MIRROR_BOOL: True,
            Property.OB_PROP_LASER_CONTROL_INT: 0,
        }
        self._plugged, self._streams, self._scale, self._color_lead = True, [], 1.0, 0

    def get_device_info(self):
        return DeviceInfo()

    def is_property_supported(self, arg0, arg1):
        return arg0 in self._properties and isinstance(arg1, ob.OBPermissionType)

    def set_bool_property(self, arg0, arg1):
        assert arg0.name.endswith("BOOL")
        self._properties[arg0] = arg1

    def set_int_property(self, arg0, arg1):
        assert arg0.name.endswith("INT")
        self._properties[arg0] = int(arg1)


class DeviceList:
    def __init__(self, devices):
        self._devices = devices

    def __len__(self):
        return len(self._devices)

    def get_device_serial_number_by_index(self, arg0):
        return self._devices[arg0]._serial

    def get_device_connection_type_by_index(self, arg0):
        return self._devices[arg0]._connection

    def get_device_by_serial_number(self, serial_number):
        return next(each for each in self._devices if each._serial == serial_number)


class Context:
    def __init__(self, devices):
        self._devices, self._searches, self._connected = devices, False, None

    def query_devices(self):
        seen = [each for each in self._devices if self._searches or each._connection != "Ethernet"]
        return DeviceList([each for each in seen if each._plugged])

    def enable_net_device_enumeration(self, arg0):
        self._searches = arg0

    def create_net_device(self, address, port):
        self._connected = (address, port)
        return next(each for each in self._devices if each._connection == "Ethernet")


class Config:
    def __init__(self):
        self._streams, self._output_mode = [], None

    def enable_stream(self, arg0):
        self._streams.append(arg0)

    def set_frame_aggregate_output_mode(self, arg0):
        self._output_mode = arg0


def real_frame(kind, profile, data, microseconds, lead=0):
    width, height, _ = profile._mode
    frame = ob.Frame.create_video_frame(kind, profile._format, width, height)
    frame.update_data(data.tobytes().ljust(frame.get_data_size(), b"\0"))  # a JPEG is shorter
    ob.Frame.set_frame_device_timestamp_us(frame, 7_000_000 + microseconds + lead)
    frame.set_system_timestamp_us(1_800_000_000_000_000 + microseconds)
    return frame


def encoded(rgb, pixels):
    if pixels == "MJPG":
        return cv2.imencode(".jpg", rgb[..., ::-1])[1]
    conversions = {
        "BGR": cv2.COLOR_RGB2BGR,
        "YUYV": cv2.COLOR_RGB2YUV_YUY2,
        "UYVY": cv2.COLOR_RGB2YUV_UYVY,
    }
    return cv2.cvtColor(rgb, conversions[pixels]) if pixels in conversions else rgb


class Pipeline:
    def __init__(self, device):
        self._device = device

    def get_stream_profile_list(self, arg0):
        if arg0 not in self._device._profiles:
            raise ob.OBError("Sensor not found")
        return StreamProfileList(self._device._profiles[arg0])

    def disable_frame_sync(self):
        pass

    def start(self, arg0):
        assert arg0._output_mode == ob.OBFrameAggregateOutputMode.DISABLE
        self._device._streams, self._sets = arg0._streams, self._frame_sets(*arg0._streams)

    def wait_for_frames(self, arg0):
        time.sleep(0.005)
        if not self._device._plugged:
            raise ob.OBError("Device is deactivated")
        frame_set = ob.Frame.create_frame_set()
        frame_set.push_frame(next(self._sets))
        return frame_set

    def stop(self):
        self._device._streams = []

    def _frame_sets(self, depth, color=None):
        """Each picture comes by itself, as without aggregation."""
        for now in count(0, 10_000):
            values = picture(0, depth._mode[1::-1])
            frame = real_frame(ob.OBFrameType.DEPTH_FRAME, depth, values, now).as_depth_frame()
            frame.set_value_scale(self._device._scale)
            yield frame
            if color:
                data = encoded(color_picture(0, color._mode[1::-1]), color._format.name)
                lead = self._device._color_lead
                yield real_frame(ob.OBFrameType.COLOR_FRAME, color, data, now + 2000, lead)


@pytest.fixture
def bus(monkeypatch, tmp_path):
    for port, vendor in (("usb1", "1d6b"), ("1-2", "2bc5")):
        (tmp_path / port).mkdir()
        (tmp_path / port / "idVendor").write_text(f"{vendor}\n")
    monkeypatch.setattr(orbbec, "USB_DEVICES", tmp_path)
    devices = [Device("CP111"), Device("CP222"), Device("CP333", "Ethernet")]
    context = Context(devices)
    monkeypatch.setattr(orbbec, "_context", lambda: context)
    monkeypatch.setattr(ob, "Pipeline", Pipeline)
    monkeypatch.setattr(ob, "Config", Config)
    return SimpleNamespace(context=context, first=devices[0], second=devices[1])


def third_frame(spec="orbbec", **options):
    with open_source(spec, **options) as source:
        return list(islice(source, 3))[-1]


def test_the_stand_ins_match_the_bindings():
    kinds = (VideoStreamProfile, StreamProfileList, DeviceInfo, Device, DeviceList, Context)
    for stand_in in (*kinds, Config, Pipeline):
        assert_stands_in(stand_in, getattr(ob, stand_in.__name__))
    assert {*orbbec.DEPTH_FORMATS, *orbbec.COLOR_FORMATS} <= set(ob.OBFormat.__members__)
    with pytest.raises(AssertionError, match="takes no"):
        assert_stands_in(type("Wrong", (), {"stop": lambda self, wait: None}), ob.Pipeline)


def test_the_real_context_does_not_search_the_network():
    with pytest.raises(CameraError, match="no Orbbec camera"):
        open_source("orbbec:none")
    with pytest.raises(ob.OBError, match="enumeration is disabled"):
        REAL_CONTEXT.set_gvcp_port_scheme(REAL_CONTEXT.get_gvcp_port_scheme())


def test_only_an_address_leads_to_the_network(bus):
    with open_source("orbbec:CP222"):
        assert bus.second._streams and not bus.first._streams and not bus.context._searches
    assert not bus.second._streams
    third_frame("orbbec:127.0.0.1")
    assert bus.context._connected == ("127.0.0.1", 8090)
    assert orbbec.Orbbec.find() == ["CP111", "CP222"]


def test_listing_starts_the_sdk_only_for_a_device_of_orbbecs(bus, monkeypatch):
    assert orbbec.Orbbec.find() == ["CP111", "CP222"]
    (orbbec.USB_DEVICES / "1-2/idVendor").write_text("8086\n")
    monkeypatch.setattr(orbbec, "_context", pytest.fail)
    assert orbbec.Orbbec.find() == []


@pytest.mark.parametrize("millimetres", [1, 0.2, 0.05])
def test_depth_has_the_frames_unit_and_the_profiles_lens(bus, millimetres):
    bus.first._scale = millimetres
    frame = third_frame()
    np.testing.assert_allclose(frame.metres(), picture() * millimetres / 1000, atol=5e-6)
    camera = frame.camera
    assert (camera.fx, camera.fy, camera.cx, camera.cy) == pytest.approx((28.8, 29.8, 15, 13))
    assert bus.first._properties[Property.OB_PROP_DEPTH_MIRROR_BOOL] is False


@pytest.mark.parametrize("model", ["BROWN_CONRADY", "BROWN_CONRADY_K6"])
def test_a_femtos_lens_and_the_colours_pose_agree_with_the_sdks_own_geometry(bus, model):
    profile = VideoStreamProfile(640, 576, 30, "Y16")
    k = {"k1": 3.13, "k2": 2.32, "k3": 0.13, "k4": 3.46, "k5": 3.35, "k6": 0.66}
    model = ob.OBCameraDistortionModel.__members__[model]
    profile._lens = filled(ob.OBCameraDistortion, **k, p1=0.004, p2=-0.002, model=model)
    bus.first._profiles[DEPTH] = [profile]
    frame = third_frame(color=True)
    pose = profile.get_extrinsic_to(None)
    for column, row in [(120, 130), (500, 150), (400, 470)]:
        z = float(picture(0, (576, 640))[row, column])
        pixel = filled(ob.OBPoint2f, x=column, y=row)
        seen = ob.transformation2dto2d(
            pixel, z, profile._pinhole, profile._lens, profile._pinhole, ob.OBCameraDistortion(),
            filled(ob.OBExtrinsic, rot=np.eye(3), transform=np.zeros(3)),
        )  # fmt: skip
        ray = np.subtract((seen.x, seen.y), (319, 289)) / (576, 577)
        camera = frame.camera
        u, v = np.round(ray * (camera.fx, camera.fy) + (camera.cx, camera.cy)).astype(int)
        assert frame.depth[v, u] == pytest.approx(z, abs=3)  # within a pixel, on this slope
        point = np.append(ray, 1) * z
        moved = ob.transformation3dto3d(filled(ob.OBPoint3f, x=point[0], y=point[1], z=z), pose)
        ours = 1000 * (frame.depth_to_color @ np.append(point / 1000, 1))[:3]
        assert ours == pytest.approx([moved.x, moved.y, moved.z], abs=0.01)


@pytest.mark.parametrize(
    ("offered", "expected"),
    [
        ([(1280, 800, 30), (848, 480, 30), (848, 480, 90), (848, 100, 100)], "848x480 at 90"),
        ([(1024, 1024, 15), (640, 576, 15), (640, 576, 30), (320, 288, 30)], "640x576 at 30"),
    ],
)
def test_the_mode_suits_hands_and_is_plain_depth(bus, offered, expected):
    formats = ("Y12C4", "RLE", "Y16")
    bus.first._profiles[DEPTH] = [VideoStreamProfile(*m, f) for f in formats for m in offered]
    with open_source("orbbec") as source:
        assert source.details["mode"] == expected and source.details["firmware"] == "1.6.00"
        assert [each._format for each in bus.first._streams] == [ob.OBFormat.Y16]
    with pytest.raises(InputError, match=expected):
        open_source("orbbec", fps=7)


@pytest.mark.parametrize("pixels", orbbec.COLOR_FORMATS)
def test_colour_comes_as_rgb(bus, pixels):
    bus.first._profiles[COLOR] = [VideoStreamProfile(48, 32, 30, pixels)]
    frame = third_frame(color=True)
    assert_alike(frame.color, color_picture(0, (32, 48)))
    assert frame.color_offset == pytest.approx(-0.008)
    assert bus.first._properties[Property.OB_PROP_COLOR_MIRROR_BOOL] is False


def test_colour_on_a_clock_of_its_own_is_timed_by_its_arrival(bus):
    bus.first._color_lead = 90_000_000
    assert third_frame(color=True).color_offset == pytest.approx(-0.008, abs=1e-5)


def test_what_the_camera_lacks_is_refused(bus):
    laser = Property.OB_PROP_LASER_CONTROL_INT
    for emitter, expected in ((None, 1), (False, 0)):
        third_frame(emitter=emitter)
        assert bus.first._properties[laser] == expected
    del bus.first._properties[laser], bus.first._profiles[COLOR]
    with pytest.raises(InputError, match="--emitter"):
        open_source("orbbec", emitter=False)
    with pytest.raises(InputError, match="has no colour"):
        open_source("orbbec", color=True)


def test_the_same_camera_resumes_after_it_was_unplugged(bus, monkeypatch):
    def plug_in(message):
        assert "no frames" in message and not bus.second._streams
        bus.first._scale, bus.first._plugged = 0.5, True

    monkeypatch.setattr("handcloud.sources.live.warn", plug_in)
    with open_source("orbbec") as source:
        frames = iter(source)
        before = next(frames)
        bus.first._plugged = False
        after = next(frame for frame in frames if frame.camera.depth_unit == 0.0005)
    assert after.time > before.time
