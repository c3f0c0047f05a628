"""A source whose frames can be read in any order: a file, a folder or a simulated scene."""

import os
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext

from handcloud.errors import InputError
from handcloud.frame import Frame
from handcloud.sources.base import Source

DECODERS = min(os.cpu_count() or 1, 4)
"""Threads for a `parallel` reader: decoding a PNG takes longer than tracking it."""
READ_AHEAD = 8


class Reader(ABC):
    """One file format. The constructor takes a path and, by keyword, the options that apply."""

    length: int
    mirrored = False
    """Whether the file says that it holds mirror images."""
    parallel = False
    """Whether several threads may `read` at once."""

    @abstractmethod
    def read(self, index: int) -> Frame:
        """The frame at `0 <= index < length`."""

    def close(self) -> None:  # noqa: B027 (most readers hold nothing open)
        """Releases the file."""


class Clip(Source):
    """Iteration gives every frame from the first, decoded a little ahead on other threads."""

    length: int

    def __init__(self, reader: Reader, name: str, mirrored: bool = False) -> None:
        super().__init__(name, mirrored or reader.mirrored)
        self.length = reader.length
        self._reader = reader
        self._reading = nullcontext() if reader.parallel else threading.Lock()
        self._decoder = ThreadPoolExecutor(DECODERS if reader.parallel else 1, "handcloud-decode")

    def read(self, index: int) -> Frame:
        """The frame at `index`, counted from 0."""
        if not 0 <= index < self.length:
            raise InputError(f"{self.name} has {self.length} frames, so no frame {index}")
        with self._reading:
            return self._unmirror(self._reader.read(index))

    def __iter__(self) -> Iterator[Frame]:
        ahead: deque[Future[Frame]] = deque()
        for index in range(self.length):
            for later in range(index + len(ahead), min(index + READ_AHEAD, self.length)):
                ahead.append(self._decoder.submit(self.read, later))
            frame = ahead.popleft().result()
            self._announce(frame)
            yield frame

    def close(self) -> None:
        self._decoder.shutdown(cancel_futures=True)
        self._reader.close()
