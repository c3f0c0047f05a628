"""Records frames without loss, on a thread of its own."""

import os
import queue
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, Self
from weakref import WeakKeyDictionary

from handcloud.errors import HandcloudError, InputError, warn
from handcloud.frame import Frame
from handcloud.hand import Hand
from handcloud.outputs.destination import blamed_on, open_destination
from handcloud.outputs.jsonl import frame_record
from handcloud.sources.base import Source

QUEUED_FRAMES = 64
CHUNK_SECONDS = 0.25
"""The most that a chunk spans, on the frames' clock and on the computer's."""
CHUNK_BYTES = 8_000_000
"""Of raw depth. A seek unpacks a whole chunk."""


class FileRecorder:
    """Records into a file that the caller opens and closes."""

    def __init__(self, file: BinaryIO) -> None:
        from handcloud.outputs.recording_writer import RecordingWriter  # slow to import

        self.path = Path(file.name)
        self.frames = 0
        """How many frames it has taken."""
        self.dropped = 0
        """How many frames of a live source found the queue full."""
        self._writer = RecordingWriter(file)
        self._queue: queue.SimpleQueue[Frame | dict[str, Any] | None] = queue.SimpleQueue()
        self._room = threading.Semaphore(QUEUED_FRAMES)
        self._taking = threading.Lock()
        self._numbers: WeakKeyDictionary[Frame, int] = WeakKeyDictionary()
        self._saved = 0
        self._closed = False
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="handcloud-record", daemon=True)
        self._thread.start()

    def write(self, frame: Frame) -> None:
        """Adds a frame, waiting for the disk if need be. Do not change its depth afterwards."""
        if self._closed:
            raise InputError(f"the recording {self.path} is closed")
        self._take(frame, wait=True)

    def follow(self, source: Source, limit: int | None = None) -> None:
        """Records the frames of `source` while the caller iterates it, up to `limit` in all.

        That includes those a slow caller skips. A live source is never made to wait.
        """

        def listener(frame: Frame) -> None:
            if limit is None or self.frames < limit:
                self._take(frame, wait=not source.live)

        source.listeners.append(listener)

    def write_hands(self, frame: Frame, hands: Sequence[Hand]) -> None:
        """Adds the hands tracked in `frame`, under its number. Ignored if it was not recorded."""
        self._raise_failure()
        if (number := self._numbers.get(frame)) is not None:
            self._queue.put(frame_record(number, frame, hands))

    def close(self) -> None:
        with self._taking:
            if self._closed:
                return
            self._closed = True
            self._queue.put(None)
        self._thread.join()
        if self.dropped:
            warn(f"{self.path} lacks {self.dropped} frames: writing could not keep up")
        self._raise_failure()

    def _take(self, frame: Frame, wait: bool) -> None:
        self._raise_failure()
        has_room = not self._closed and self._room.acquire(blocking=wait)
        with self._taking:
            if self._closed:
                return
            if has_room:
                self._numbers[frame] = self.frames
                self.frames += 1
                self._queue.put(frame)
            else:
                self.dropped += 1

    def _raise_failure(self) -> None:
        if self._failure:
            raise HandcloudError(
                f"cannot write {self.path}: {self._failure}; {self._saved} frames are saved"
            ) from self._failure

    def _run(self) -> None:
        try:
            self._write_queue()
            self._writer.finish()
        except Exception as error:
            self._failure = error
            self._room.release(QUEUED_FRAMES)  # wakes whoever waits to write

    def _write_queue(self) -> None:
        number, size, deadline = 0, 0, time.monotonic()
        times: list[float] = []  # of the frames in the open chunk
        while True:
            try:
                item = self._queue.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                item = {}  # nothing came, but the chunk is due
            if item is None:
                return
            span = abs(item.time - times[0]) if isinstance(item, Frame) and times else 0
            if span >= CHUNK_SECONDS or size >= CHUNK_BYTES or time.monotonic() >= deadline:
                self._writer.flush()
                self._saved, size, times = number, 0, []
                deadline = time.monotonic() + CHUNK_SECONDS
            if isinstance(item, Frame):
                self._writer.add_frame(number, item)
                self._room.release()
                number, size = number + 1, size + item.depth.nbytes
                times.append(item.time)
            elif item:
                self._writer.add_hands(item)


class Recorder(FileRecorder):
    """Writes an `.mcap` recording. Use it in a `with` block; `close` returns once it is valid.

    An old file is replaced on closing, but not if the block ends in an error.

    Raises:
        InputError: `path` exists and `overwrite` is not set.
        HandcloudError: from any method, once the disk has failed. Earlier frames stay readable.
    """

    def __init__(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        if Path(path).suffix.lower() != ".mcap":
            raise InputError(f"a recording's name must end in .mcap, unlike {path}")
        with ExitStack() as opened, blamed_on(path):
            super().__init__(opened.enter_context(open_destination(Path(path), overwrite)))
            opened.callback(super().close)
            self._opened = opened.pop_all()
        self.path = Path(path)

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if isinstance(error, Exception):
            self._opened.__exit__(kind, error, traceback)
        else:  # Ctrl-C is the usual way to finish
            self.close()
