"""Pairs depth frames with the pictures of a colour stream, which has a pace of its own."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from handcloud.core.camera import Camera
from handcloud.core.frame import Frame
from handcloud.core.undistortion import pinhole_of, prepare, undistort
from handcloud.errors import InputError, warn
from handcloud.sources.statement import size_text

MOST_OFFSET_SECONDS = 0.25
"""A picture further from a frame is not its colour. The slowest streams have 5 a second."""
SILENCE_SECONDS = 3.0
"""A camera's colour starts later than its depth, by about a second."""


def no_color(source: object, reason: str) -> InputError:
    return InputError(f"{source} has no colour: {reason}. Leave out --color")


def scaled_view(depth: Camera, size: tuple[int, ...]) -> Camera:
    """The camera of (width, height) colour that shows exactly what the depth does."""
    width, height = size
    scale = width / depth.width
    if abs(height - scale * depth.height) >= 1:
        raise InputError(
            f"colour of {size_text(size)} cannot be aligned with depth of "
            f"{size_text((depth.width, depth.height))}; it must show the same view"
        )
    if scale == 1:
        return depth
    cx, cy = ((centre + 0.5) * scale - 0.5 for centre in (depth.cx, depth.cy))
    fx, fy = depth.fx * scale, depth.fy * scale
    return replace(depth, width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy)


class ColorLens:
    """Undistorts a colour camera's pictures, and adds them to depth frames.

    Args:
        raw: the camera of the pictures as they come.
        depth_to_color: (4, 4) as a `Frame` has it; None for the depth's own viewpoint.
    """

    def __init__(self, raw: Camera, depth_to_color: np.ndarray | None = None) -> None:
        if depth_to_color is not None and np.array_equal(depth_to_color, np.eye(4)):
            depth_to_color = None
        # The RealSense SDK projects into such a colour camera with the forward formula.
        if depth_to_color is not None and raw.distortion_model == "inverse_brown_conrady":
            raw = replace(raw, distortion_model="modified_brown_conrady")
        self._raw, self._pose = raw.optics(), depth_to_color
        self._camera = pinhole_of(self._raw)
        prepare(self._raw, blend=True)

    def undistorted(self, picture: np.ndarray) -> np.ndarray:
        """`picture` is (height, width, 3) of the raw camera."""
        size, expected = picture.shape[1::-1], (self._raw.width, self._raw.height)
        if size != expected:
            raise InputError(
                f"the colour picture is {size_text(size)}, but its camera's {size_text(expected)}"
            )
        return undistort(picture, self._raw, blend=True)

    def added_to(self, frame: Frame, undistorted: np.ndarray, time: float) -> Frame:
        """`time` is the picture's, on the frame's clock."""
        aligned = self._pose is None and self._camera == frame.camera.optics()
        return replace(
            frame,
            color=undistorted,
            color_camera=None if aligned else self._camera,
            depth_to_color=self._pose,
            color_offset=time - frame.time,
        )


class StoredColor:
    """A file's colour: each frame gets the picture that is nearest in time.

    Args:
        times: seconds of each picture on the frames' clock, read only as far as needed.
        decode: gives a picture's (height, width, 3) by its number.
    """

    def __init__(
        self, lens: ColorLens, times: Iterable[float], decode: Callable[[int], np.ndarray]
    ) -> None:
        self._lens, self._unread, self._times = lens, iter(times), array("d")
        self._picture = lru_cache(maxsize=1)(lambda number: lens.undistorted(decode(number)))

    def added_to(self, frame: Frame) -> Frame:
        times = self._times
        while not times or times[-1] < frame.time:
            if (time := next(self._unread, None)) is None:
                break
            times.append(time)
        number = nearest(times, frame.time)
        if number is None:
            return frame
        return self._lens.added_to(frame, self._picture(number), times[number])


def nearest(times: "array[float]", time: float) -> int | None:
    """Which of the rising `times` is nearest, if any is near enough."""
    after = bisect_left(times, time)
    offsets = {n: abs(times[n] - time) for n in (after - 1, after) if 0 <= n < len(times)}
    near = (n for n in offsets if offsets[n] <= MOST_OFFSET_SECONDS)
    return min(near, key=offsets.__getitem__, default=None)


class LiveColor:
    """A camera's colour: each frame gets the newest picture, as depth never waits for one."""

    def __init__(self, lens: ColorLens | None, name: str) -> None:
        self.lens, self._name = lens, name
        """Where only the pictures tell the lens, it is set before the first `put`."""
        self._newest: tuple[np.ndarray, float] | None = None
        self._silent_since: float | None = None

    def put(self, picture: np.ndarray, time: float) -> None:
        """A raw (height, width, 3) picture, which is copied, and its time on the depth's clock."""
        assert self.lens
        self._newest = self.lens.undistorted(np.array(picture)), time

    def added_to(self, frame: Frame) -> Frame:
        if self.lens and self._newest and abs(self._newest[1] - frame.time) <= MOST_OFFSET_SECONDS:
            self._silent_since = None
            return self.lens.added_to(frame, *self._newest)
        if self._silent_since is None:
            self._silent_since = frame.time
        elif frame.time - self._silent_since > SILENCE_SECONDS:
            self._silent_since = math.inf
            warn(f"{self._name} is sending no colour that is in time with its depth")
        return frame
