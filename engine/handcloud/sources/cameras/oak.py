"""Luxonis OAK stereo cameras, through depthai 3."""

from contextlib import AbstractContextManager, ExitStack
from datetime import timedelta
from typing import Any

import cv2
import numpy as np

from handcloud.core.camera import Camera
from handcloud.core.frame import Frame
from handcloud.errors import CameraError, InputError, reworded
from handcloud.sources.cameras.oak_sdk import allow_network, depthai
from handcloud.sources.cameras.sdk import (
    Mode,
    choose_address,
    choose_mode,
    is_ip_address,
    mode_details,
)
from handcloud.sources.color import ColorLens, LiveColor, no_color
from handcloud.sources.live import POLL_SECONDS, Device

WIDTHS = (640, 1280)
"""Pixels. The stereo matcher takes no more than 1280."""
RATES = (5, 10, 15, 20, 30, 45, 60)
DEFAULT_FPS = 30
"""The sensors offer more, but the camera does not say how fast its matcher is."""
COLOR_WIDTH = 640
"""Pixels. Beside the depth, that still fits through USB 2."""
PROJECTOR_INTENSITY = 0.6
"""Of 1200 mA: under the 765 mA that the SDK gives as the limit for long exposures."""
QUEUED_FRAMES = 4


def _faults(doing: str) -> AbstractContextManager[None]:
    return reworded(CameraError, doing, RuntimeError, depthai().MessageQueue.QueueException)


def _usb_cameras() -> dict[str, Any]:
    """By device ID. A camera that another program holds is left out."""
    with _faults("depthai cannot search USB"):
        return {info.getDeviceId(): info for info in depthai().Device.getAllAvailableDevices()}


def _whole_view(sensor: Any, width: int) -> tuple[int, int]:
    """(width, height) in the sensor's proportions. The camera wants an even height."""
    return width, 2 * round(width * sensor.height / sensor.width / 2)


def _modes(sensor: Any) -> list[Mode]:
    sizes = [_whole_view(sensor, width) for width in WIDTHS if width <= sensor.width]
    return [
        Mode(width, height, rate)
        for width, height in sizes
        for rate in RATES
        if any(each.width >= width and each.maxFps >= rate for each in sensor.configs)
    ]


def _camera(picture: Any) -> Camera:
    """A pinhole: the camera has removed the distortion that the picture's metadata may list."""
    (fx, _, cx), (_, fy, cy), _ = picture.getTransformation().getIntrinsicMatrix()
    return Camera(picture.getWidth(), picture.getHeight(), fx, fy, cx, cy)


class Oak(Device):
    """Addressed by its device ID on USB, or by its IP address."""

    @staticmethod
    def find() -> list[str]:
        return list(_usb_cameras())

    def __init__(
        self,
        address: str,
        *,
        resolution: tuple[int, int] | None = None,
        fps: float | None = None,
        emitter: bool | None = None,
        color: bool = False,
    ) -> None:
        dai = depthai()
        self._color = LiveColor(None, "the OAK")
        with _faults("cannot start the OAK"), ExitStack() as started:
            device = dai.Device(self._locate(address))
            started.callback(device.close)
            device.setMaxReconnectionAttempts(0)  # `LiveSource` reconnects
            sensors = {each.socket: each for each in device.getConnectedCameraFeatures()}
            pairs = device.getAvailableStereoPairs()
            if not pairs:
                raise InputError("this OAK has no calibrated stereo pair, so it gives no depth")
            modes = _modes(sensors[pairs[0].left])
            mode = choose_mode(modes, resolution, fps or DEFAULT_FPS)
            self._pipeline = dai.Pipeline(device)
            # By default the SDK recalibrates the camera as it starts.
            self._pipeline.setAutoCalibrationMode(dai.Pipeline.AutoCalibrationMode.OFF)
            self._pictures = self._color_queue(sensors, mode) if color else None
            self._depth = self._depth_queue(pairs[0], mode)
            self._pipeline.start()
            started.callback(self._pipeline.stop)
            # On by default: skin has too little texture for stereo.
            intensity = 0.0 if emitter is False else PROJECTOR_INTENSITY
            if not device.setIrLaserDotProjectorIntensity(intensity) and emitter:
                raise InputError("--emitter does not apply: this OAK has none to switch")
            speed = device.getUsbSpeed().name
            self.details = {
                "model": device.getProductName(),
                "connection": "network" if is_ip_address(address) else f"USB, {speed} speed",
                **mode_details(mode, modes),
            }
            self._started = started.pop_all()

    def read(self) -> Frame | None:
        with _faults("the OAK failed"):
            depth = self._depth.get(timedelta(seconds=POLL_SECONDS))
            if depth is None:
                return None
            seconds = depth.getTimestampDevice().total_seconds()
            frame = Frame(depth.getFrame(), _camera(depth), seconds)
            if self._pictures is None:
                return frame
            if (picture := self._pictures.tryGet()) is not None:
                self._put_color(picture, depth)
        return self._color.added_to(frame)

    def close(self) -> None:
        with _faults("cannot stop the OAK"):
            self._started.close()

    def _locate(self, address: str) -> Any:
        """The SDK's `DeviceInfo`."""
        if is_ip_address(address):
            self.address = address
            allow_network(depthai(), True)
            return depthai().DeviceInfo(address)
        cameras = _usb_cameras()
        self.address = choose_address("OAK", address, list(cameras))
        return cameras[self.address]

    def _sensor_node(self, socket: Any) -> Any:
        return self._pipeline.create(depthai().node.Camera).build(socket)

    def _depth_queue(self, pair: Any, mode: Mode) -> Any:
        dai = depthai()
        left, right = (
            self._sensor_node(socket).requestOutput(mode[:2], fps=mode.fps)
            for socket in (pair.left, pair.right)
        )
        # The default preset halves the picture, and smears it in space and time.
        preset = dai.node.StereoDepth.PresetMode.FAST_ACCURACY
        stereo = self._pipeline.create(dai.node.StereoDepth).build(left, right, preset)
        stereo.enableDistortionCorrection(True)
        config = stereo.initialConfig
        config.setExtendedDisparity(True)  # halves the nearest distance
        config.setSubpixel(True)  # without it, depth at 0.5 m comes in steps of 7 mm
        config.setMedianFilter(dai.MedianFilter.MEDIAN_OFF)  # it cannot take that many levels
        config.setDepthUnit(dai.LengthUnit.MILLIMETER)
        return stereo.depth.createOutputQueue(QUEUED_FRAMES, blocking=False)

    def _color_queue(self, sensors: dict[Any, Any], mode: Mode) -> Any:
        dai = depthai()
        sensor = sensors.get(dai.CameraBoardSocket.CAM_A)
        if sensor is None or dai.CameraSensorType.COLOR not in sensor.supportedTypes:
            raise no_color("the OAK", "it has no colour camera beside its stereo pair")
        output = self._sensor_node(sensor.socket).requestOutput(
            _whole_view(sensor, COLOR_WIDTH),
            dai.ImgFrame.Type.NV12,
            fps=min(mode.fps, DEFAULT_FPS),
            enableUndistortion=True,
        )
        return output.createOutputQueue(1, blocking=False)

    def _put_color(self, picture: Any, depth: Any) -> None:
        if not self._color.lens:
            with reworded(InputError, "the OAK's colour camera is not calibrated", RuntimeError):
                pose = depth.getTransformation().getExtrinsicsTransformationMatrixTo(
                    picture.getTransformation(), sourceUnit=depthai().LengthUnit.METER
                )
            self._color.lens = ColorLens(_camera(picture), np.array(pose))
        rgb = cv2.cvtColor(picture.getCvFrame(), cv2.COLOR_BGR2RGB)
        self._color.put(rgb, picture.getTimestampDevice().total_seconds())
