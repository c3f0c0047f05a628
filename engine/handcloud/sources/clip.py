"""A source whose frames can be read in any order: a file, a folder or a simulated scene."""

import os
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from weakref import WeakSet

from handcloud.core.clock import Clock
from handcloud.core.frame import Frame
from handcloud.core.rig import Rig
from handcloud.errors import DamagedFrameError, InputError, warn
from handcloud.sources.base import Source

DECODERS = min(os.cpu_count() or 1, 4)
"""Threads for a `parallel` reader: decoding a PNG takes longer than tracking it."""
READ_AHEAD = 8


class Reader(ABC):
    """One file format. The constructor takes a path and, by keyword, the options that apply."""

    length: int
    """The number of frames."""
    mirrored = False
    """Whether the file says that it holds mirror images."""
    has_color = False
    """Whether the file holds colour, asked for or not."""
    cameras = 1
    """How many it holds. With several, its frames are `RigFrame`s."""
    rig: Rig | None = None
    """Their poses, if they are known."""
    parallel = False
    """Whether several threads may `read` at once."""

    @abstractmethod
    def read(self, index: int) -> Frame:
        """The frame at `0 <= index < length`."""

    def close(self) -> None:  # noqa: B027 (most readers hold nothing open)
        """Releases the file."""


class Clip(Source):
    """Iteration gives every intact frame from the first, decoded a little ahead on other threads.

    Args:
        fps: a rate that replaces the reader's times.
        reopen: opens the reader again. A forked child needs its own: an inherited file shares its
            position with the parent's.
    """

    length: int

    def __init__(
        self,
        reader: Reader,
        name: str,
        mirrored: bool = False,
        *,
        fps: float | None = None,
        reopen: Callable[[], Reader] | None = None,
    ) -> None:
        super().__init__(name, mirrored or reader.mirrored)
        self.length, self.has_color = reader.length, reader.has_color
        self.cameras, self.rig = reader.cameras, reader.rig
        if mirrored and self.cameras > 1:
            reader.close()
            raise InputError(f"{name} holds several cameras, which cannot be mirrored")
        self._fps, self._reopen = fps, reopen
        self._reader = reader
        self._inherited: list[Reader] = []
        """Readers of parent processes. They are kept unused, since closing may move their files."""
        self._start_threads()
        _OPEN_CLIPS.add(self)

    def read(self, index: int) -> Frame:
        """The frame at `index`, counted from 0, with its time as it is stored."""
        if not 0 <= index < self.length:
            raise InputError(f"{self.name} has {self.length} frames, so no frame {index}")
        with self._lock:
            if self._reopen and self._reader in self._inherited:
                self._reader = self._reopen()
        with nullcontext() if self._reader.parallel else self._lock:
            frame = self._unmirror(self._reader.read(index))
        return replace(frame, time=index / self._fps) if self._fps else frame

    def __iter__(self) -> Iterator[Frame]:
        ahead: deque[Future[Frame]] = deque()
        clock, decoder = Clock(), self._decoder
        for index in range(self.length):
            if decoder is not self._decoder:  # forked since the last frame
                ahead, decoder = deque(), self._decoder
            for later in range(index + len(ahead), min(index + READ_AHEAD, self.length)):
                ahead.append(decoder.submit(self.read, later))
            try:
                frame = self._timed(ahead.popleft().result(), clock)
            except DamagedFrameError as error:
                warn_of_skip(error)
                continue
            self._announce(frame)
            yield frame

    def close(self) -> None:
        _OPEN_CLIPS.discard(self)
        self._decoder.shutdown(cancel_futures=True)
        if self._reader not in self._inherited:
            self._reader.close()

    def _start_threads(self) -> None:
        self._lock = threading.Lock()
        threads = DECODERS if self._reader.parallel else 1
        self._decoder = ThreadPoolExecutor(threads, "handcloud-decode")


def warn_of_skip(error: DamagedFrameError) -> None:
    warn(f"{error}; the frame is left out")


def _after_fork() -> None:
    """A child has none of its parent's threads, and their locks may be held."""
    for clip in _OPEN_CLIPS:
        clip._inherited.append(clip._reader)
        clip._start_threads()


_OPEN_CLIPS: WeakSet[Clip] = WeakSet()
if hasattr(os, "register_at_fork"):  # Windows does not fork
    os.register_at_fork(after_in_child=_after_fork)
