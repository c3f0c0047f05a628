"""A camera, read by a capture thread that hands over only the newest frame."""

import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from handcloud.core.clock import Clock
from handcloud.core.frame import Frame
from handcloud.errors import CameraError, warn
from handcloud.sources.base import Source

POLL_SECONDS = 0.2
"""The longest that `Device.read` should wait, and the pause between attempts to reconnect."""
SILENCE_SECONDS = 1.0
"""A camera that has streamed counts as lost after this long without a frame."""
START_SECONDS = 5.0
"""How long a camera may take over its first frame."""
STOP_SECONDS = 1.0
"""An SDK that takes longer to stop is left behind."""
CLOCK_JUMP_SECONDS = 0.5


class Device(ABC):
    """One open camera. Its constructor takes an address, or "" for the first camera, and by
    keyword the options that apply. Every method raises CameraError for a fault of the SDK.
    """

    address = ""
    """What finds this camera again after it is unplugged, such as its serial number."""
    mirrored = False
    """Whether it gives mirror images."""
    details: Mapping[str, str] = {}
    """For `handcloud doctor --report`: model, firmware, modes. Nothing that identifies one unit."""

    @staticmethod
    @abstractmethod
    def find() -> list[str]:
        """The address of each camera that is plugged in."""

    @abstractmethod
    def read(self) -> Frame | None:
        """The next frame, on the camera's own clock, or None within `POLL_SECONDS`."""

    def is_paused(self) -> bool:
        """Whether a silent camera is still connected, so that opening it again would not help."""
        return False

    @abstractmethod
    def close(self) -> None:
        """Releases the camera, which may be unplugged by now."""


class LiveSource(Source):
    """Iteration never ends by itself: it waits, with a warning, while the camera is unplugged.

    `close` ends it, from any thread. Frames count from the start of iteration, and times are
    seconds since the first.
    """

    live = True
    details: Mapping[str, str] = {}
    """What the camera says of itself, such as its model and modes."""

    def __init__(
        self, connect: Callable[[str], Device], address: str, name: str, mirrored: bool = False
    ) -> None:
        super().__init__(name, mirrored)
        self._connect = connect
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._newest: Frame | None = None
        self._failure: Exception | None = None
        self._wanted = False
        self._deadline = math.inf
        self._camera_clock, self._clock = _CameraClock(), Clock()
        # Every SDK call is on this thread, so none can keep Ctrl-C from the caller's.
        self._thread = threading.Thread(
            target=self._capture, args=(address,), name="handcloud-capture", daemon=True
        )
        self._thread.start()
        try:
            with self._changed:
                while self._deadline == math.inf:
                    self._wait()
        except BaseException:
            self.close()
            raise

    @property
    def problem(self) -> str | None:
        """Why no frames are coming, or None while all is well."""
        if time.monotonic() < self._deadline:
            return None
        return f"{self.name} is sending no frames; check its cable. Capture resumes when it is back"

    def __iter__(self) -> Iterator[Frame]:
        self._wanted = True
        return self._newest_frames()

    def check(self) -> None:
        """Raises the error that has ended the capture, if any."""
        if self._failure:
            raise self._failure

    def close(self) -> None:
        self._closed.set()
        self._thread.join(STOP_SECONDS + 2 * POLL_SECONDS)

    def _newest_frames(self) -> Iterator[Frame]:
        warned = False
        while not self._closed.is_set():
            with self._changed:
                if self._newest is None:
                    self._wait()
                frame, self._newest = self._newest, None
            if frame:
                warned = False
                yield frame
            elif not warned and (problem := self.problem):
                warned = True
                warn(problem)

    def _wait(self) -> None:
        self.check()
        self._changed.wait(POLL_SECONDS)

    def _capture(self, address: str) -> None:
        try:
            device: Device | None
            device = self._connect(address)
            self.details = device.details
            with self._changed:
                self._deadline = time.monotonic() + START_SECONDS
                self._changed.notify_all()
            while device:
                self._stream(device)
                device = self._reconnect(device.address)
        except Exception as error:
            self._failure = error

    def _stream(self, device: Device) -> None:
        """Returns, with the device closed, when it fails or falls silent or the source closes."""
        self._mirrored |= device.mirrored
        give_up = time.monotonic() + START_SECONDS
        try:
            while not self._closed.is_set() and (time.monotonic() < give_up or device.is_paused()):
                if frame := device.read():
                    give_up = self._deadline = time.monotonic() + SILENCE_SECONDS
                    if self._wanted:
                        self._hand_over(frame)
        except CameraError:
            self._deadline = time.monotonic()
        finally:
            # Some SDKs never return from stopping a camera that is gone.
            closing = threading.Thread(target=_close_quietly, args=(device,), daemon=True)
            closing.start()
            closing.join(STOP_SECONDS)

    def _reconnect(self, address: str) -> Device | None:
        while not self._closed.wait(POLL_SECONDS):
            with suppress(CameraError):
                return self._connect(address)
        return None

    def _hand_over(self, frame: Frame) -> None:
        frame = replace(frame, time=self._camera_clock.convert(frame.time))
        frame = self._unmirror(self._timed(frame, self._clock))
        self._announce(frame)
        with self._changed:
            self.skipped += self._newest is not None
            self._newest = frame
            self._changed.notify_all()


def _close_quietly(device: Device) -> None:
    with suppress(CameraError):
        device.close()


class _CameraClock:
    """Keeps the camera's intervals, and follows the computer's clock where the camera's jumps."""

    def __init__(self) -> None:
        self._start: float | None = None
        self._offset = math.inf
        self._latest = -math.inf

    def convert(self, camera_time: float) -> float:
        now = time.monotonic()
        self._start = self._start or now
        elapsed, seconds = now - self._start, camera_time + self._offset
        if seconds <= self._latest or abs(seconds - elapsed) > CLOCK_JUMP_SECONDS:
            seconds = max(elapsed, self._latest)
            self._offset = seconds - camera_time
        self._latest = seconds
        return seconds
