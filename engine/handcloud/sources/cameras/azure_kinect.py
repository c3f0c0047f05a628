"""The Azure Kinect and cameras that imitate it, through pyk4a."""

from contextlib import ExitStack, suppress
from typing import Any

import cv2

from handcloud.core.camera import Camera
from handcloud.core.frame import Frame
from handcloud.core.rigid import rigid
from handcloud.errors import CameraError, reworded
from handcloud.sources.cameras.sdk import (
    Mode,
    choose_address,
    choose_mode,
    import_sdk,
    mode_details,
)
from handcloud.sources.color import ColorLens, LiveColor
from handcloud.sources.lens import Lens
from handcloud.sources.live import POLL_SECONDS, Device

DEPTH_MODES = {
    (640, 576): "NFOV_UNBINNED",
    (320, 288): "NFOV_2X2BINNED",
    (512, 512): "WFOV_2X2BINNED",
    (1024, 1024): "WFOV_UNBINNED",
}
MODES = {Mode(*size, fps) for size in DEPTH_MODES for fps in (5, 15, 30)} - {Mode(1024, 1024, 30)}
COLOR_SIZE = (1280, 720)
"""The smallest mode, which already shows a hand in more pixels than depth does."""


def _sdk() -> Any:
    return import_sdk("pyk4a", "azure-kinect", first="the Azure Kinect Sensor SDK (libk4a)")


def _device_numbers() -> dict[str, int]:
    """By serial number. A camera that another program holds cannot be asked, and is left out."""
    k4a = _sdk()
    numbers = {}
    for number in range(k4a.connected_device_count()):
        device = k4a.PyK4A(device_id=number)
        with suppress(k4a.K4AException), ExitStack() as opened:
            device.open()
            opened.callback(device.close)
            numbers[device.serial] = number
    return numbers


class AzureKinect(Device):
    @staticmethod
    def find() -> list[str]:
        return list(_device_numbers())

    def __init__(
        self,
        address: str,
        *,
        resolution: tuple[int, int] | None = None,
        fps: float | None = None,
        color: bool = False,
    ) -> None:
        k4a = self._k4a = _sdk()
        width, height, rate = mode = choose_mode(MODES, resolution, fps)
        self.details = mode_details(mode, MODES)
        numbers = _device_numbers()
        self.address = choose_address("Azure Kinect", address, list(numbers))
        config = k4a.Config(
            color_resolution=k4a.ColorResolution["RES_720P" if color else "OFF"],  # as BGRA
            depth_mode=k4a.DepthMode[DEPTH_MODES[width, height]],
            camera_fps=k4a.FPS[f"FPS_{rate}"],
            synchronized_images_only=False,
        )
        self._device = k4a.PyK4A(config, device_id=numbers[self.address])
        problem = "cannot start the Azure Kinect, which needs USB 3 and OpenGL 4.4"
        with reworded(CameraError, problem, k4a.K4AException):
            self._device.open()
            self._lens = Lens(self._own_camera(k4a.CalibrationType.DEPTH, (width, height)))
            self._color = LiveColor(self._color_lens(), "the Azure Kinect") if color else None
            self._device.start()

    def read(self) -> Frame | None:
        with (
            reworded(CameraError, "the Azure Kinect failed", self._k4a.K4AException),
            suppress(self._k4a.K4ATimeoutException),
        ):
            capture = self._device.get_capture(timeout=round(POLL_SECONDS * 1000))
            if self._color and capture.color is not None:
                picture = cv2.cvtColor(capture.color, cv2.COLOR_BGRA2RGB)
                self._color.put(picture, capture.color_timestamp_usec / 1e6)
            if capture.depth is not None:
                frame = self._lens.frame(capture.depth, capture.depth_timestamp_usec / 1e6)
                return self._color.added_to(frame) if self._color else frame
        return None

    def close(self) -> None:
        with reworded(CameraError, "cannot stop the Azure Kinect", self._k4a.K4AException):
            self._device.stop()

    def _own_camera(self, which: Any, size: tuple[int, int]) -> Camera:
        """Not from `calibration_raw`: an Orbbec Femto's lacks the NUL at which pyk4a stops."""
        calibration = self._device.calibration
        with reworded(CameraError, "the Azure Kinect's calibration is unusable", ValueError):
            (fx, _, cx), (_, fy, cy), _ = calibration.get_camera_matrix(which)
            distortion = calibration.get_distortion_coefficients(which)
            return Camera(*size, fx, fy, cx, cy, distortion=distortion)

    def _color_lens(self) -> ColorLens:
        kinds = self._k4a.CalibrationType
        # pyk4a gives the shift in metres.
        pose = rigid(*self._device.calibration.get_extrinsic_parameters(kinds.DEPTH, kinds.COLOR))
        return ColorLens(self._own_camera(kinds.COLOR, COLOR_SIZE), pose)
