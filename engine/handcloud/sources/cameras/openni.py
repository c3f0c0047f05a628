"""OpenNI2 cameras, such as the Xtion, Astra and Structure Sensor."""

import atexit
import ctypes.util
import os
import time
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from handcloud.core.frame import Frame
from handcloud.errors import CameraError, MissingSdkError, reworded, warn
from handcloud.sources.cameras.sdk import (
    Mode,
    choose_address,
    choose_mode,
    import_sdk,
    mode_details,
)
from handcloud.sources.color import ColorLens, LiveColor, no_color
from handcloud.sources.files.color_codecs import decode_raw
from handcloud.sources.intrinsics import (
    Intrinsics,
    Statement,
    parse_intrinsics,
    statement_from_view,
)
from handcloud.sources.live import POLL_SECONDS, Device

KINECT2_SCHEME = "freenect2://"
LIBRARY_ADVICE = "OpenNI2 (apt install libopenni2-0, or set OPENNI2_REDIST to its folder)"


def _mend_enums() -> None:
    """The binding makes an enum's members in `__new__`, where Python 3.13's ctypes refuses them."""
    enum_type = import_sdk("openni.utils", "openni").CEnumMeta

    def add_members(enum: Any, *arguments: Any) -> None:
        super(enum_type, enum).__init__(*arguments)
        for name in enum._names_:
            setattr(enum, name, enum(getattr(enum, name)))

    del enum_type.__new__
    enum_type.__init__ = add_members


def _sdk() -> Any:
    try:
        sdk = import_sdk("openni.openni2", "openni", first=LIBRARY_ADVICE)
    except TypeError:
        _mend_enums()
        sdk = import_sdk("openni.openni2", "openni")
    if sdk.is_initialized():
        return sdk
    folder = os.environ.get("OPENNI2_REDIST64") or os.environ.get("OPENNI2_REDIST")
    system_library = ctypes.util.find_library("OpenNI2")
    if not (folder or system_library):
        raise MissingSdkError(f"the OpenNI2 library is missing; install {LIBRARY_ADVICE}")
    with reworded(CameraError, "cannot load OpenNI2", sdk.InitializationError, OSError):
        if not folder and not sdk.loaded_dll_directory:
            # The binding's own search misses versioned names, which are all that Debian has.
            sdk.c_api.load_dll(system_library)
            sdk.loaded_dll_directory = Path()
        with _faults(sdk):
            sdk.initialize(folder)
    # Shutting down unloads drivers whose threads may still run, which crashes the process.
    atexit.unregister(sdk.unload)
    return sdk


def _faults(sdk: Any) -> AbstractContextManager[None]:
    return reworded(CameraError, "OpenNI2 failed", sdk.OpenNIError)


def device_uris() -> list[str]:
    sdk = _sdk()
    with _faults(sdk):
        return [os.fsdecode(uri) for uri in sdk.Device.enumerate_uris()]


def _modes(device: Any, sensor: Any, pixel_format: Any) -> dict[Mode, Any]:
    info = device.get_sensor_info(sensor)
    return {
        Mode(mode.resolutionX, mode.resolutionY, mode.fps): mode
        for mode in (info.videoModes if info else ())
        if mode.pixelFormat == pixel_format
    }


class OpenNI(Device):
    """Addressed by its OpenNI URI. That changes on replugging, so a first camera stays unnamed."""

    @staticmethod
    def find() -> list[str]:
        return [uri for uri in device_uris() if not uri.startswith(KINECT2_SCHEME)]

    def __init__(
        self,
        address: str,
        *,
        resolution: tuple[int, int] | None = None,
        fps: float | None = None,
        intrinsics: Intrinsics | None = None,
        color: bool = False,
    ) -> None:
        sdk = self._sdk = _sdk()
        uri = address or choose_address("OpenNI2 camera", "", self.find())
        # With one camera plugged in, whichever comes back is the same one.
        self.address = "" if self.find() == [uri] else uri
        # That driver counts frames, and stamps them as if 30 came each second.
        self._has_clock = not uri.startswith(KINECT2_SCHEME)
        with _faults(sdk), ExitStack() as started:
            device = started.enter_context(sdk.Device(os.fsencode(uri)))
            self._stream = started.enter_context(device.create_stream(sdk.SENSOR_DEPTH))
            modes = _modes(device, sdk.SENSOR_DEPTH, sdk.PIXEL_FORMAT_DEPTH_1_MM)
            color_modes = _modes(device, sdk.SENSOR_COLOR, sdk.PIXEL_FORMAT_RGB888) if color else {}
            if color and not color_modes:
                raise no_color("the OpenNI2 camera", "its driver offers none")
            # Depth is aligned to colour of its own size.
            sizes = {each[:2] for each in (color_modes or modes)}
            mode = choose_mode((each for each in modes if each[:2] in sizes), resolution, fps)
            self.details = mode_details(mode, modes)
            if len(modes) > 1:
                self._stream.set_video_mode(modes[mode])
            self.mirrored = self._is_mirrored(self._stream)
            size = (mode.width, mode.height)
            self._streams = [self._stream]
            if color:
                stream = started.enter_context(device.create_stream(sdk.SENSOR_COLOR))
                if len(color_modes) > 1:
                    stream.set_video_mode(color_modes[choose_mode(color_modes, size, None)])
                self._flips_color = self._is_mirrored(stream) != self.mirrored
                self._streams.insert(0, stream)
            stated = (
                self._own_view(size) if intrinsics is None else parse_intrinsics(intrinsics, size)
            )
            self._lens = stated.lens(size, 0.001)
            self._color = LiveColor(ColorLens(self._lens.raw), "the camera") if color else None
            for stream in self._streams:
                stream.start()
                started.callback(stream.stop)
            if color:
                self._align(device)
            self._started = started.pop_all()

    def read(self) -> Frame | None:
        with _faults(self._sdk):
            if (ready := self._sdk.wait_for_any_stream(self._streams, POLL_SECONDS)) is None:
                return None
            with ready.read_frame() as picture:
                seconds = picture.timestamp / 1e6 if self._has_clock else time.monotonic()
                if self._color and ready is not self._stream:
                    size = (picture.width, picture.height)
                    rgb = decode_raw("the colour", picture.get_buffer_as_uint8(), "rgb8", size)
                    self._color.put(cv2.flip(rgb, 1) if self._flips_color else rgb, seconds)
                    return None
                rows = np.frombuffer(picture.get_buffer_as_uint16(), np.uint16)
                depth = rows.reshape(picture.height, -1)[:, : picture.width]
                frame = self._lens.frame(depth, seconds)
        return self._color.added_to(frame) if self._color else frame

    def close(self) -> None:
        with _faults(self._sdk):
            self._started.close()

    def _align(self, device: Any) -> None:
        """OpenNI2 does not tell where the colour camera is, but can move the depth there."""
        to_color = self._sdk.IMAGE_REGISTRATION_DEPTH_TO_COLOR
        if device.is_image_registration_mode_supported(to_color):
            device.set_image_registration_mode(to_color)
        else:
            warn("the OpenNI2 camera cannot align its depth to its colour, so they may not match")

    def _is_mirrored(self, stream: Any) -> bool:
        with suppress(self._sdk.OpenNIError):  # a driver that cannot mirror has no such property
            return stream.get_mirroring_enabled()
        return False

    def _own_view(self, size: tuple[int, int]) -> Statement:
        """Depth that is aligned to colour has the colour camera's view."""
        view, stream = (0.0, 0.0), self._streams[0]
        with suppress(self._sdk.OpenNIError):
            view = (stream.get_horizontal_fov(), stream.get_vertical_fov())
        return statement_from_view("the OpenNI2 camera", view, size)
