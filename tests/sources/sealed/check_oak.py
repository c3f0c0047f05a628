"""OAK cameras. Frames, queues, settings and errors are the SDK's; devices and nodes are not."""

import ctypes
import threading
import time
from datetime import timedelta
from itertools import count, islice

import numpy as np
import pytest
from depth_samples import DEPTH_TO_COLOR, assert_alike, color_picture, picture
from signatures import assert_stands_in, overloads

from handcloud.errors import CameraError, InputError
from handcloud.sources import open_source
from handcloud.sources.cameras import oak, oak_sdk

dai = oak_sdk.depthai()
Socket, RealPipeline = dai.CameraBoardSocket, dai.Pipeline


def has_network():
    protocol = int(dai.XLinkProtocol.X_LINK_TCP_IP)
    return bool(ctypes.CDLL(dai.__file__).XLinkIsProtocolInitialized(protocol))


def sensor(socket, kind, *modes):
    """`modes` are (width, height, most frames a second), the largest first."""
    features, configs = dai.CameraFeatures(), []
    for mode in modes:
        configs.append(config := dai.CameraSensorConfig())
        config.width, config.height, config.maxFps = mode
    features.socket, features.supportedTypes, features.configs = socket, [kind], configs
    features.width, features.height, _ = modes[0]
    return features


def stereo_sensors(*modes):
    return [
        sensor(each, dai.CameraSensorType.MONO, *modes) for each in (Socket.CAM_B, Socket.CAM_C)
    ]


def real_frame(values, kind, seconds, to_color):
    height, width = values.shape[:2]
    matrix = [[0.7 * width, 0, width / 2 - 3], [0, 0.7 * width + 1, height / 2 + 2], [0, 0, 1]]
    centimetres = to_color * [1, 1, 1, 100] / [[1], [1], [1], [100]]
    pose = dai.Extrinsics(centimetres.tolist(), Socket.CAM_A)
    frame = dai.ImgFrame()
    frame.setCvFrame(values, kind)
    frame.setTransformation(
        dai.ImgTransformation(width, height, matrix, dai.CameraModel.Perspective, [], pose)
    )
    frame.setTimestampDevice(timedelta(seconds=seconds))
    return frame


class Unit:
    """One camera on the bus."""

    def __init__(self, identity):
        self.info = dai.DeviceInfo(identity)
        color = sensor(Socket.CAM_A, dai.CameraSensorType.COLOR, (4056, 3040, 30))
        self.sensors = [color, *stereo_sensors((1280, 800, 120), (640, 400, 240))]
        self.plugged, self.open, self.has_projector, self.sends_color = True, False, True, True
        self.intensity, self.farther, self.pipeline = 0, 0, None


UNITS = []


class Device:
    def __init__(self, deviceInfo):
        self._unit = next(each for each in UNITS if str(each.info) == str(deviceInfo))
        self._unit.open = True

    @staticmethod
    def getAllAvailableDevices():
        return [each.info for each in UNITS if each.plugged and each.info.getDeviceId()]

    def setMaxReconnectionAttempts(self, maxAttempts):
        assert maxAttempts == 0

    def getConnectedCameraFeatures(self):
        return self._unit.sensors

    def getAvailableStereoPairs(self):
        pair = dai.StereoPair()
        pair.left, pair.right = Socket.CAM_B, Socket.CAM_C
        return [pair] if len(self._unit.sensors) > 1 else []

    def setIrLaserDotProjectorIntensity(self, intensity):
        self._unit.intensity = intensity
        return self._unit.has_projector

    def getUsbSpeed(self):
        return dai.UsbSpeed.SUPER

    def getProductName(self):
        return "OAK-D-PRO"

    def close(self):
        self._unit.open = False


class Output:
    def __init__(self, size, fps, pixels=None):
        self._size, self._fps, self._pixels, self._queue = size, fps, pixels, None

    def createOutputQueue(self, maxSize=16, blocking=False):
        self._queue = dai.MessageQueue(maxSize=maxSize, blocking=blocking)
        return self._queue


class Camera:
    def build(self, boardSocket):
        self._socket = boardSocket
        return self

    def requestOutput(self, size, type=None, resizeMode=None, fps=None, enableUndistortion=None):
        assert bool(enableUndistortion) == (self._socket == Socket.CAM_A)
        self._output = Output(size, fps, type)
        self._output._socket = self._socket
        return self._output


class StereoDepth:
    def build(self, left, right, presetMode):
        assert (left._socket, right._socket) == (Socket.CAM_B, Socket.CAM_C)
        self._output, self._config = Output(left._size, left._fps), dai.StereoDepthConfig()
        return self

    def enableDistortionCorrection(self, arg0):
        assert arg0

    depth = property(lambda self: self._output)
    initialConfig = property(lambda self: self._config)


class Pipeline:
    def __init__(self, defaultDevice):
        self._unit, self._nodes, self._running = defaultDevice._unit, [], False
        self._unit.pipeline, self._host = self, RealPipeline(createImplicitDevice=False)

    def setAutoCalibrationMode(self, mode):
        self._host.setAutoCalibrationMode(mode)

    def create(self, arg0):
        self._nodes.append({dai.node.Camera: Camera, dai.node.StereoDepth: StereoDepth}[arg0]())
        return self._nodes[-1]

    def start(self):
        self._running = True
        threading.Thread(target=self._send, daemon=True).start()

    def stop(self):
        self._running = False

    def _send(self):
        *colors, depth = [each._output for each in self._nodes if each._output._queue is not None]
        for now in count(5, 0.1):
            if not (self._running and self._unit.plugged):
                return depth._queue.close()
            for color in colors if self._unit.sends_color else ():
                bgr = color_picture(0, color._size[::-1])[..., ::-1].copy()
                color._queue.send(real_frame(bgr, color._pixels, now, np.eye(4)))
            values = picture(self._unit.farther, depth._size[::-1])
            depth._queue.send(real_frame(values, dai.ImgFrame.Type.RAW16, now, DEPTH_TO_COLOR))
            time.sleep(0.01)


@pytest.fixture
def unit(monkeypatch):
    UNITS[:] = [Unit("14442C10A"), Unit("14442C10B"), Unit("127.0.0.1")]
    monkeypatch.setattr(dai, "Device", Device)
    enum = {"AutoCalibrationMode": RealPipeline.AutoCalibrationMode}
    monkeypatch.setattr(dai, "Pipeline", type("Pipeline", (Pipeline,), enum))
    yield UNITS[0]
    oak_sdk.allow_network(dai, False)


def third_frame(spec="oak", **options):
    with open_source(spec, **options) as source:
        return list(islice(source, 3))[-1]


def test_the_stand_ins_match_the_bindings():
    pairs = {Device: dai.Device, Pipeline: dai.Pipeline, Output: dai.Node.Output}
    for stand_in, real in {
        **pairs,
        Camera: dai.node.Camera,
        StereoDepth: dai.node.StereoDepth,
    }.items():
        assert_stands_in(stand_in, real)
    assert (["deviceInfo"], 1) in overloads(dai.Device.__init__)
    assert (["defaultDevice"], 1) in overloads(dai.Pipeline.__init__)


def test_the_real_sdk_finds_nothing_and_has_no_network():
    with pytest.raises(CameraError, match=r"no OAK|cannot search USB"):
        open_source("oak:none")
    assert not has_network()


def test_the_real_sdk_sends_no_telemetry():
    is_enabled = ctypes.CDLL(dai.__file__)["_ZN3dai7utility9Telemetry18isTelemetryEnabledEv"]
    is_enabled.restype = ctypes.c_bool
    assert not is_enabled()


def test_only_an_address_leads_to_the_network(unit):
    with open_source("oak:14442C10B"):
        assert [each.open for each in UNITS] == [False, True, False] and not has_network()
    with open_source("oak:127.0.0.1") as source:
        assert [each.open for each in UNITS] == [False, False, True] and has_network()
        assert source.details["connection"] == "network"


def test_depth_is_fine_near_and_unsmoothed_and_the_calibration_is_left_alone(unit):
    frame = third_frame()
    np.testing.assert_allclose(frame.metres(), picture(0, (400, 640)) / 1000, atol=1e-6)
    camera = frame.camera
    assert (camera.fx, camera.fy, camera.cx, camera.cy) == pytest.approx((448, 449, 317, 202))
    config = unit.pipeline._nodes[-1].initialConfig
    assert config.algorithmControl.enableExtended and config.algorithmControl.enableSubpixel
    assert unit.pipeline._host.getAutoCalibrationMode() == RealPipeline.AutoCalibrationMode.OFF
    assert frame.color is None and len(unit.pipeline._nodes) == 3


@pytest.mark.parametrize(
    ("native", "options", "expected"),
    [
        ((1280, 800, 120), {}, "640x400 at 30"),
        ((1280, 800, 120), {"resolution": (1280, 800), "fps": 15}, "1280x800 at 15"),
        ((640, 480, 99), {"fps": 60}, "640x480 at 60"),
        ((1920, 1200, 60), {}, "640x400 at 30"),
    ],
)
def test_modes_show_the_sensors_whole_view(unit, native, options, expected):
    unit.sensors = stereo_sensors(native)
    with open_source("oak", **options) as source:
        output = unit.pipeline._nodes[-1].depth
        assert (
            source.details["mode"] == expected == "{}x{} at {}".format(*output._size, output._fps)
        )


def test_colour_comes_as_rgb_with_its_pose_in_metres(unit):
    frame = third_frame(color=True)
    assert_alike(frame.color, color_picture(0, (480, 640)))
    np.testing.assert_allclose(frame.depth_to_color, DEPTH_TO_COLOR, atol=1e-6)
    assert frame.color_camera.cy == 242


def test_colour_that_never_comes_gets_a_warning(unit, monkeypatch):
    said, unit.sends_color = [], False
    monkeypatch.setattr("handcloud.sources.color.warn", said.append)
    with open_source("oak", color=True) as source:
        assert any(said for _ in islice(source, 200))
    assert "no colour" in said[0]


def test_what_the_camera_lacks_is_refused_and_it_is_closed(unit):
    for emitter, expected in ((None, oak.PROJECTOR_INTENSITY), (False, 0)):
        third_frame(emitter=emitter)
        assert unit.intensity == expected
    unit.has_projector, unit.sensors = False, unit.sensors[1:]
    third_frame()
    refused = {"--emitter": {"emitter": True}, "no colour": {"color": True}, "640x400": {"fps": 7}}
    for cause, options in refused.items():
        with pytest.raises(InputError, match=cause):
            open_source("oak", **options)
        assert not unit.open
    unit.sensors = unit.sensors[:1]
    with pytest.raises(InputError, match="no calibrated stereo pair"):
        open_source("oak")


def test_the_same_camera_resumes_after_it_was_unplugged(unit, monkeypatch):
    def plug_in(message):
        assert "no frames" in message and not UNITS[1].open
        unit.farther, unit.plugged = 100, True

    monkeypatch.setattr("handcloud.sources.live.warn", plug_in)
    with open_source("oak") as source:
        frames = iter(source)
        before = next(frames)
        unit.plugged = False
        after = next(frame for frame in frames if frame.depth[0, 0] == 600)
    assert after.time > before.time
