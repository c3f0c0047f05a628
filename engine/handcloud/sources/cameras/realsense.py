"""RealSense cameras, through pyrealsense2."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from handcloud.core.camera import Camera
from handcloud.core.depth_unit import tidy_unit
from handcloud.core.frame import Frame
from handcloud.core.rigid import rigid
from handcloud.errors import CameraError, InputError, naming, reworded, warn
from handcloud.sources.cameras.realsense_versions import unknown_cameras
from handcloud.sources.cameras.sdk import (
    Mode,
    choose_address,
    choose_color_mode,
    choose_mode,
    import_sdk,
    mode_details,
)
from handcloud.sources.color import ColorLens, LiveColor, no_color
from handcloud.sources.lens import Lens
from handcloud.sources.live import POLL_SECONDS, Device

PRESETS_FOR_HANDS = ("hand", "short-range")
USB_2 = "is on USB 2, which lacks its fast modes; use a USB 3 cable and port"
QUEUED_FRAMES = 8
"""Half of the SDK's pool: it stops capturing when all of its frames are held."""


def _sdk() -> Any:
    return import_sdk("pyrealsense2", "realsense")


def _depth_cameras() -> dict[str, Any]:
    rs = _sdk()
    return {
        device.get_info(rs.camera_info.serial_number): device
        for device in rs.context().query_devices()
        if device.supports(rs.camera_info.serial_number) and _modes(device, "depth", "z16")
    }


def _modes(device: Any, stream: str, pixel_format: str) -> dict[Mode, tuple[Any, Any]]:
    """The sensor and stream profile of each mode of a stream."""
    rs = _sdk()
    modes, wanted = {}, (getattr(rs.stream, stream), getattr(rs.format, pixel_format))
    for sensor in device.query_sensors():
        for profile in sensor.get_stream_profiles():
            if (profile.stream_type(), profile.format()) == wanted:
                video = profile.as_video_stream_profile()
                modes[Mode(video.width(), video.height(), video.fps())] = (sensor, video)
    return modes


def _camera(profile: Any) -> Camera:
    lens = profile.get_intrinsics()
    pinhole = (lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy)
    return Camera(*pinhole, distortion=lens.coeffs, distortion_model=lens.model.name)


def _color_lens(depth_profile: Any, color_profile: Any) -> ColorLens:
    pose = depth_profile.get_extrinsics_to(color_profile)
    rotation = np.reshape(pose.rotation, (3, 3)).T  # the SDK's is by columns
    return ColorLens(_camera(color_profile), rigid(rotation, pose.translation))


def _on_usb_2(device: Any) -> bool:
    usb = _sdk().camera_info.usb_type_descriptor
    return device.supports(usb) and device.get_info(usb).startswith("2")


def _details(device: Any) -> dict[str, str]:
    info = _sdk().camera_info
    fields = {
        "model": info.name,
        "firmware": info.firmware_version,
        "USB": info.usb_type_descriptor,
    }
    return {name: device.get_info(key) for name, key in fields.items() if device.supports(key)}


def _unknown_cameras() -> list[str]:
    # The wheel's package does not always pass on its extension module's version.
    return unknown_cameras(sys.modules[_sdk().context.__module__].__version__)


@reworded(CameraError, "cannot list RealSense cameras", RuntimeError)
def hindrances() -> list[str]:
    """What slows a camera that is plugged in, or would hide one."""
    slow = [serial for serial, device in _depth_cameras().items() if _on_usb_2(device)]
    return [*(f"{serial} {USB_2}" for serial in slow), *_unknown_cameras()]


class RealSense(Device):
    @staticmethod
    @reworded(CameraError, "cannot list RealSense cameras", RuntimeError)
    def find() -> list[str]:
        return list(_depth_cameras())

    @reworded(CameraError, "cannot start the RealSense", RuntimeError)
    def __init__(
        self,
        address: str,
        *,
        resolution: tuple[int, int] | None = None,
        fps: float | None = None,
        visual_preset: str | None = None,
        emitter: bool | None = None,
        color: bool = False,
    ) -> None:
        rs = _sdk()
        cameras = _depth_cameras()
        try:
            self.address = choose_address("RealSense", address, list(cameras))
        except CameraError as error:
            raise CameraError("; ".join([str(error), *_unknown_cameras()])) from None
        self._device = cameras[self.address]
        modes = _modes(self._device, "depth", "z16")
        mode = self._choose_mode(list(modes), resolution, fps)
        self._sensor, profile = modes[mode]
        self.details = _details(self._device) | mode_details(mode, modes)
        # One queue takes both streams, so they are read in the order of their arrival.
        self._queue = rs.frame_queue(QUEUED_FRAMES * (2 if color else 1))
        self._color: LiveColor | None = None
        self._depth_clock: tuple[Any, float] | None = None
        """The last depth frame's time stamp domain and seconds."""
        streams = [(self._sensor, [profile])]
        if color:
            sensor, color_profile = self._choose_color(mode)
            if self._is_depth_sensor(sensor):
                streams[0][1].append(color_profile)
            else:
                streams.append((sensor, [color_profile]))
            self._color = LiveColor(_color_lens(profile, color_profile), "the RealSense")
        with ExitStack() as started:
            for sensor, profiles in streams:
                sensor.open(profiles)
                started.callback(sensor.close)
                sensor.start(self._queue)
                started.callback(sensor.stop)
            # A preset may change the emitter and the unit, so it comes first.
            self._set_preset(visual_preset)
            self._set_emitter(emitter)
            unit = tidy_unit(self._sensor.get_option(rs.option.depth_units))
            self._lens = Lens(replace(_camera(profile), depth_unit=unit))
            self._started = started.pop_all()

    @reworded(CameraError, "the RealSense failed", RuntimeError)
    def read(self) -> Frame | None:
        arrived, picture = self._queue.try_wait_for_frame(round(POLL_SECONDS * 1000))
        if not arrived:
            return None
        values, seconds = np.asarray(picture.get_data()), picture.get_timestamp() / 1000
        if not self._color:
            return self._lens.frame(values, seconds)
        domain = picture.get_frame_timestamp_domain()
        if values.ndim == 2:
            self._depth_clock = (domain, seconds)
            return self._color.added_to(self._lens.frame(values, seconds))
        # Without the kernel's metadata, a stream is stamped by the computer's clock instead.
        if self._depth_clock and domain != self._depth_clock[0]:
            seconds = self._depth_clock[1]
        self._color.put(values, seconds)
        return None

    @reworded(CameraError, "cannot stop the RealSense", RuntimeError)
    def close(self) -> None:
        self._started.close()

    def _choose_mode(
        self, modes: list[Mode], resolution: tuple[int, int] | None, fps: float | None
    ) -> Mode:
        if not _on_usb_2(self._device):
            return choose_mode(modes, resolution, fps)
        slow = f"the RealSense {self.address} {USB_2}"
        with naming(slow):
            mode = choose_mode(modes, resolution, fps)
        if not (resolution and fps):
            warn(f"{slow}. It runs in {mode} frames a second")
        return mode

    def _choose_color(self, depth: Mode) -> tuple[Any, Any]:
        """The sensor and profile."""
        modes = _modes(self._device, "color", "rgb8")
        # A D405 takes colour with its depth sensor, which has one mode at a time.
        fitting = [
            mode
            for mode, (sensor, _) in modes.items()
            if mode == depth or not self._is_depth_sensor(sensor)
        ]
        if not fitting:
            reason = f"it offers none beside depth in {depth}"
            raise no_color(f"the RealSense {self.address}", reason)
        return modes[choose_color_mode(fitting, depth)]

    def _is_depth_sensor(self, sensor: Any) -> bool:
        name = _sdk().camera_info.name
        return sensor.get_info(name) == self._sensor.get_info(name)

    def _set_preset(self, wanted: str | None) -> None:
        option = _sdk().option.visual_preset
        offered = {}
        if self._sensor.supports(option):
            span = self._sensor.get_option_range(option)
            for value in range(int(span.min), int(span.max) + 1):
                if name := self._sensor.get_option_value_description(option, value):
                    offered[_preset_key(name)] = value
        if wanted:
            if _preset_key(wanted) not in offered:
                names = ", ".join(offered) or "none"
                raise InputError(f"there is no visual preset {wanted}; the camera offers {names}")
            self._sensor.set_option(option, offered[_preset_key(wanted)])
        elif best := next((name for name in PRESETS_FOR_HANDS if name in offered), None):
            try:
                self._sensor.set_option(option, offered[best])
            except RuntimeError as error:
                warn(f"the RealSense keeps its own settings, not the {best} preset: {error}")

    def _set_emitter(self, wanted: bool | None) -> None:
        """On by default: skin has too little texture for stereo."""
        option = _sdk().option.emitter_enabled
        if self._sensor.supports(option):
            self._sensor.set_option(option, float(wanted is not False))
        elif wanted:
            raise InputError("--emitter does not apply: this RealSense has none to switch")


def _preset_key(name: str) -> str:
    return "-".join(name.lower().replace("_", " ").split())
