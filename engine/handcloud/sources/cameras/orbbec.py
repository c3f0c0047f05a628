"""Orbbec Gemini, Femto and Astra cameras, through pyorbbecsdk2."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from handcloud.core.camera import Camera
from handcloud.core.depth_unit import tidy_unit
from handcloud.core.frame import Frame
from handcloud.core.rigid import rigid
from handcloud.errors import CameraError, InputError, reworded
from handcloud.sources.cameras.sdk import (
    Mode,
    choose_address,
    choose_color_mode,
    choose_mode,
    import_sdk,
    is_ip_address,
    mode_details,
)
from handcloud.sources.color import MOST_OFFSET_SECONDS, ColorLens, LiveColor, no_color
from handcloud.sources.files.color_codecs import decode_compressed, decode_raw
from handcloud.sources.lens import Lens
from handcloud.sources.live import POLL_SECONDS, Device

INSTALL = "pip install --no-deps pyorbbecsdk2"
"""Only its examples need what it lists, which would replace numpy, av and OpenCV."""
NETWORK_PORT = 8090
USB_VENDOR = "2bc5"
USB_DEVICES = Path("/sys/bus/usb/devices")
DEPTH_FORMATS = ("Y16", "Z16", "Y14", "Y12", "Y11", "RLE", "RVL")
"""Best first. They name what the cable carries, which the SDK unpacks to 16 bits."""
COLOR_FORMATS = {"RGB": "rgb8", "BGR": "bgr8", "YUYV": "yuyv", "UYVY": "uyvy", "MJPG": "jpeg"}
"""Best first, each with its name in `color_codecs`."""


@contextmanager
def _standard_output_dropped() -> Iterator[None]:
    kept = os.dup(1)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


@cache
def _sdk() -> Any:
    with _standard_output_dropped():  # it prints its folder, where results may be piped
        return import_sdk("pyorbbecsdk", command=INSTALL)


@cache
def _context() -> Any:
    """Kept for good: without a context, the SDK makes one with its default settings."""
    return _sdk().Context(str(Path(__file__).with_name("orbbec_settings.xml")))


def _faults(doing: str) -> AbstractContextManager[None]:
    return reworded(CameraError, doing, _sdk().OBError, RuntimeError)


def _may_be_plugged_in() -> bool:
    """Only Linux tells without the SDK."""
    if sys.platform != "linux":
        return True
    for vendor in USB_DEVICES.glob("*/idVendor"):
        with suppress(OSError):  # it has just been unplugged
            if vendor.read_text("ascii").strip() == USB_VENDOR:
                return True
    return False


def _usb_serials(devices: Any) -> list[str]:
    return [
        devices.get_device_serial_number_by_index(index)
        for index in range(len(devices))
        if devices.get_device_connection_type_by_index(index) != "Ethernet"
    ]


def _modes(pipeline: Any, sensor: Any, formats: Any) -> dict[Mode, Any]:
    """The stream profile of each mode, in the first of `formats` that it comes in."""
    listed = pipeline.get_stream_profile_list(sensor)
    profiles = [listed[index].as_video_stream_profile() for index in range(len(listed))]
    modes: dict[Mode, Any] = {}
    for name in formats:
        for each in profiles:
            if each.get_format().name == name:
                modes.setdefault(Mode(each.get_width(), each.get_height(), each.get_fps()), each)
    return modes


def _camera(profile: Any) -> Camera:
    pinhole, lens = profile.get_intrinsic(), profile.get_distortion()
    # The SDK's point clouds divide by k4 to k6 under either name of this model.
    model = lens.model.name.removesuffix("_K6")
    coefficients = [lens.k1, lens.k2, lens.p1, lens.p2, lens.k3, lens.k4, lens.k5, lens.k6]
    if model == "KANNALA_BRANDT4":
        coefficients = [lens.k1, lens.k2, lens.k3, lens.k4]
    return Camera(
        *(profile.get_width(), profile.get_height()),
        *(pinhole.fx, pinhole.fy, pinhole.cx, pinhole.cy),
        distortion=coefficients,
        distortion_model=model,
    )


class Orbbec(Device):
    """Addressed by its serial number on USB, or by its IP address."""

    @staticmethod
    def find() -> list[str]:
        """A context binds UDP ports whatever its settings, so none is made without need."""
        with _faults("cannot list Orbbec cameras"):
            return _usb_serials(_context().query_devices()) if _may_be_plugged_in() else []

    def __init__(
        self,
        address: str,
        *,
        resolution: tuple[int, int] | None = None,
        fps: float | None = None,
        emitter: bool | None = None,
        color: bool = False,
    ) -> None:
        ob = _sdk()
        self._color: LiveColor | None = None
        self._clock_lead: float | None = None
        """Seconds by which the depth's clock is ahead of the computer's."""
        with _faults("cannot start the Orbbec camera"):
            self._device = self._open(address)
            self._set("OB_PROP_DEPTH_MIRROR_BOOL", False)
            self._set_emitter(emitter)
            self._pipeline = ob.Pipeline(self._device)
            modes = _modes(self._pipeline, ob.OBSensorType.DEPTH_SENSOR, DEPTH_FORMATS)
            mode = choose_mode(modes, resolution, fps)
            self._lens = Lens(_camera(modes[mode]))
            config = ob.Config()
            config.enable_stream(modes[mode])
            if color:
                config.enable_stream(self._prepare_color(mode, modes[mode]))
            # Otherwise the SDK holds depth back until a colour picture matches it.
            config.set_frame_aggregate_output_mode(ob.OBFrameAggregateOutputMode.DISABLE)
            self._pipeline.disable_frame_sync()
            info = self._device.get_device_info()
            self.details = {
                "model": info.get_name(),
                "firmware": info.get_firmware_version(),
                "connection": info.get_connection_type(),
                **mode_details(mode, modes),
            }
            self._pipeline.start(config)

    def read(self) -> Frame | None:
        with _faults("the Orbbec camera failed"):
            frames = self._pipeline.wait_for_frames(round(POLL_SECONDS * 1000))
            if frames is None:
                return None
            if self._color and (picture := frames.get_color_frame()) is not None:
                self._put_color(self._color, picture)
            depth = frames.get_depth_frame()
            if depth is None:
                return None
            frame = self._depth_frame(depth)
        return self._color.added_to(frame) if self._color else frame

    def close(self) -> None:
        # The SDK has no call to close a camera: it holds one for as long as anything refers to it.
        pipeline, self._pipeline, self._device = self._pipeline, None, None
        with _faults("cannot stop the Orbbec camera"):
            pipeline.stop()

    def _open(self, address: str) -> Any:
        context = _context()
        if is_ip_address(address):
            self.address = address
            # A Gemini 335Le opens only once the SDK's own search has seen it.
            context.enable_net_device_enumeration(True)
            return context.create_net_device(address, NETWORK_PORT)
        devices = context.query_devices()
        self.address = choose_address("Orbbec camera", address, _usb_serials(devices))
        return devices.get_device_by_serial_number(self.address)

    def _set(self, name: str, value: bool) -> bool:
        """Whether the camera has that property."""
        ob, device = _sdk(), self._device
        key = getattr(ob.OBPropertyID, name)
        if not device.is_property_supported(key, ob.OBPermissionType.PERMISSION_WRITE):
            return False
        (device.set_bool_property if name.endswith("BOOL") else device.set_int_property)(key, value)
        return True

    def _set_emitter(self, wanted: bool | None) -> None:
        """On by default. The Gemini 330 series has a property of its own for it."""
        names = ("OB_PROP_LASER_CONTROL_INT", "OB_PROP_LASER_BOOL")
        if not any(self._set(name, wanted is not False) for name in names) and wanted is not None:
            raise InputError("--emitter does not apply: this Orbbec camera has none to switch")

    def _prepare_color(self, depth_mode: Mode, depth_profile: Any) -> Any:
        """Returns the colour's stream profile."""
        ob = _sdk()
        try:
            modes = _modes(self._pipeline, ob.OBSensorType.COLOR_SENSOR, COLOR_FORMATS)
        except ob.OBError as error:
            raise no_color("the Orbbec camera", str(error)) from None
        if not modes:
            raise no_color("the Orbbec camera", f"it offers none as {', '.join(COLOR_FORMATS)}")
        self._set("OB_PROP_COLOR_MIRROR_BOOL", False)
        profile = modes[choose_color_mode(modes, depth_mode)]
        pose = depth_profile.get_extrinsic_to(profile)
        lens = ColorLens(_camera(profile), rigid(pose.rot, pose.transform / 1000))
        self._color = LiveColor(lens, "the Orbbec camera")
        return profile

    def _depth_frame(self, depth: Any) -> Frame:
        raw, data = self._lens.raw, depth.get_data()
        if data.size != 2 * raw.width * raw.height:
            raise InputError(
                f"the Orbbec SDK did not unpack this camera's {depth.get_format().name} depth; "
                "reinstall it, or try another --resolution"
            )
        unit = tidy_unit(depth.get_depth_scale() / 1000)
        if unit != raw.depth_unit:
            self._lens = Lens(replace(raw, depth_unit=unit))
        seconds = depth.get_timestamp_us() / 1e6
        self._clock_lead = seconds - depth.get_system_timestamp_us() / 1e6
        return self._lens.frame(data.view("<u2").reshape(raw.height, raw.width), seconds)

    def _put_color(self, color: LiveColor, picture: Any) -> None:
        seconds = picture.get_timestamp_us() / 1e6
        if self._clock_lead is not None:
            arrival = picture.get_system_timestamp_us() / 1e6 + self._clock_lead
            if abs(seconds - arrival) > MOST_OFFSET_SECONDS:  # the colour has a clock of its own
                seconds = arrival
        data, encoding = picture.get_data(), COLOR_FORMATS[picture.get_format().name]
        size = (picture.get_width(), picture.get_height())
        with suppress(InputError):  # a picture that lost a USB packet
            if encoding == "jpeg":
                color.put(decode_compressed("colour", data), seconds)
            else:
                color.put(decode_raw("colour", data, encoding, size), seconds)
