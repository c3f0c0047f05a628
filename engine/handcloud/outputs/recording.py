"""Records depth without loss, and colour as JPEG, on a thread of its own."""

import math
import os
import queue
import sys
import threading
import time
from array import array
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from multiprocessing.util import Finalize
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self
from weakref import WeakKeyDictionary

import numpy as np

from handcloud.core.frame import Frame
from handcloud.core.rig import views_of
from handcloud.errors import HandcloudError, InputError, warn
from handcloud.interaction.events import EventFinder
from handcloud.interruption import uninterrupted
from handcloud.outputs.destination import blamed_on, finishing, open_destination
from handcloud.outputs.disk import force_to_disk
from handcloud.outputs.jsonl import result_record
from handcloud.outputs.reading import saved_result
from handcloud.sources.base import Source
from handcloud.tracking.hand import Hand
from handcloud.tracking.result import Event, Result

if TYPE_CHECKING:
    from handcloud.outputs.recording_writer import EncodedHands

QUEUED_FRAMES = 64
CHUNK_SECONDS = 0.25
"""The most that a chunk spans, on the frames' clock and on the computer's."""
CHUNK_BYTES = 8_000_000
"""Of raw depth. A seek unpacks a whole chunk."""
SYNC_SECONDS = 1.0
"""How often the file is forced to the disk, which bounds what a power cut takes."""
_WARNING_SECONDS = 2.0
"""The shortest time between warnings of dropped frames, so that they can be read."""


class FileRecorder:
    """Records into a file that the caller opens and closes. `color` is as a `Recorder`'s."""

    def __init__(self, file: BinaryIO, color: bool | None = False) -> None:
        from handcloud.outputs.recording_writer import (
            HandsEncoder,
            RecordingWriter,
        )  # slow to import

        self.path = Path(file.name)
        self.frames = 0
        """How many frames it has taken."""
        self.dropped = 0
        """How many frames of a live source found the queue full."""
        self._writer, self._color = RecordingWriter(file), color
        self._encoder = HandsEncoder()
        self._queue: queue.SimpleQueue[Frame | EncodedHands | tuple[()] | None] = (
            queue.SimpleQueue()
        )
        self._room = threading.Semaphore(QUEUED_FRAMES)
        self._taking = threading.Lock()
        self._numbers: WeakKeyDictionary[Frame, int] = WeakKeyDictionary()
        self._times = array("d")
        self._finder = EventFinder()
        self._unwritten: list[Event] = []
        self._saved = self._cameras = 0
        self._follows_camera = self._misses_frames = False
        self._warned_at = -math.inf
        self._closed = False
        self._failure: Exception | None = None
        self._written = threading.Event()
        # A slow sync must not hold up the queue, so it has a thread of its own.
        self._threads = [
            threading.Thread(target=self._run, name="handcloud-record", daemon=True),
            threading.Thread(target=self._sync, args=(file,), name="handcloud-sync", daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def write(self, frame: Frame) -> None:
        """Adds a frame, waiting for the disk if need be. Do not change its depth afterwards."""
        if self._closed:
            raise InputError(f"the recording {self.path} is closed")
        self._take(frame, wait=True)

    def follow(
        self, source: Source, limit: int | None = None, hands: Iterable[dict[str, Any]] = ()
    ) -> None:
        """Records the frames of `source` while the caller iterates it, up to `limit` in all.

        That includes those a slow caller skips. A live source is never made to wait. `hands` are
        a recorded source's `recorded_hands`, to be kept with their frames.
        """
        self._follows_camera |= source.live
        if self._color is None and source.live:
            self._color = False
            if source.reads_color:
                warn(f"{self.path} gets no colour: a camera's is stored only with color=True")
        elif source.has_color and not source.reads_color:
            warn(f"the colour of {source.name} is left out of {self.path}; --color keeps it")
        first, lines = self.frames, iter(hands)
        line = next(lines, None)

        def listener(frame: Frame) -> None:
            nonlocal line
            if limit is not None and self.frames >= limit:
                self._misses_frames = True
                return
            self._take(frame, wait=not source.live)
            while line and (number := first + line["frame"]) < self.frames:
                self._keep_hands(line | {"frame": number, "time": self._times[number]})
                line = next(lines, None)

        source.listeners.append(listener)

    def write_hands(
        self, frame: Frame, hands: Sequence[Hand], events: Sequence[Event] | None = None
    ) -> None:
        """Adds the hands tracked in a recorded frame, under its number.

        A corrected or copied frame is known by its time. Without `events`, it finds them itself.
        Those of a frame that was dropped go with the next.
        """
        self._raise_failure()
        self._unwritten += self._finder.update(frame.time, hands) if events is None else events
        with self._taking:
            number = self._numbers.get(frame)
            if number is None:
                same = np.flatnonzero(np.frombuffer(self._times) == frame.time)
                number = int(same[-1]) if len(same) else None
        if number is not None:
            result = Result(number, frame.time, [*hands], self._unwritten)
            self._queue.put(self._encoder.encode(result_record(result), result))
            self._unwritten = []
        elif not self._misses_frames and self._times and frame.time > self._times[0]:
            self._misses_frames = True
            warn(f"{self.path} has no frame at {frame.time:g} s; hands without one are left out")

    def close(self) -> None:
        """Writes what is queued, and finishes the file."""
        with self._taking:
            if self._closed:
                return
            self._closed = True
            self._queue.put(None)
        for thread in self._threads:
            thread.join()
        if self.dropped:
            warn(f"{self.path} lacks {self.dropped} frames: writing could not keep up")
        self._raise_failure()

    def _keep_hands(self, line: dict[str, Any]) -> None:
        """A line that cannot be read as hands is still copied."""
        result = None
        with suppress(InputError):
            result = saved_result(str(self.path), line)
        self._queue.put(self._encoder.encode(line, result))

    def _take(self, frame: Frame, wait: bool) -> None:
        self._raise_failure()
        cameras = len(views_of(frame))
        self._cameras = self._cameras or cameras
        if cameras != self._cameras:
            raise InputError(f"{self.path} holds {self._cameras} cameras, not {cameras}")
        has_room = not self._closed and self._room.acquire(blocking=wait)
        with uninterrupted(), self._taking:
            if self._closed:
                return
            if has_room:
                self._numbers[frame] = self.frames
                self._times.append(frame.time)
                self.frames += 1
                self._queue.put(frame)
                return
            self.dropped, self._misses_frames = self.dropped + 1, True
        if time.monotonic() >= self._warned_at + _WARNING_SECONDS:
            self._warned_at = time.monotonic()
            warn(
                f"{self.path} is dropping frames at {frame.time:.1f} s, {self.dropped} so far: "
                "writing cannot keep up"
            )

    def _raise_failure(self) -> None:
        if self._failure:
            raise HandcloudError(
                f"cannot write {self.path}: {self._failure}; {self._saved} frames are saved"
            ) from self._failure

    def _run(self) -> None:
        try:
            self._write_queue()
            self._writer.flush()
            self._saved = self.frames
            self._writer.finish()
        except Exception as error:
            self._failure = error
            self._room.release(QUEUED_FRAMES)  # wakes whoever waits to write
        self._written.set()

    def _sync(self, file: BinaryIO) -> None:
        try:
            while not self._written.wait(SYNC_SECONDS):
                force_to_disk(file)
        except OSError as error:
            self._failure = error

    def _write_queue(self) -> None:
        number, size, deadline = 0, 0, time.monotonic()
        times: list[float] = []  # of the frames in the open chunk
        while True:
            try:
                item = self._queue.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                item = ()  # nothing came, but the chunk is due
            if item is None:
                return
            span = abs(item.time - times[0]) if isinstance(item, Frame) and times else 0
            if span >= CHUNK_SECONDS or size >= CHUNK_BYTES or time.monotonic() >= deadline:
                self._writer.flush()
                self._saved, size, times = number, 0, []
                deadline = time.monotonic() + CHUNK_SECONDS
            if isinstance(item, Frame):
                self._writer.add_frame(number, item, self._color is not False)
                self._room.release()
                number, size = number + 1, size + sum(v.depth.nbytes for v in views_of(item))
                times.append(item.time)
            elif item:
                self._writer.add_hands(item)


class Recorder(FileRecorder):
    """Writes an `.mcap` recording, which is whole once `close` returns or Python exits.

    An old file is replaced on closing, but not if the block ends in an error. Ctrl-C counts as
    one, unless it ends the recording of a camera that the recorder follows.

    Args:
        color: whether to store the colour that frames hold. By default it is stored unless the
            recorder follows a camera, as it shows faces.

    Raises:
        InputError: `path` exists and `overwrite` is not set, or something else is writing it.
        HandcloudError: from any method, once the disk has failed. Earlier frames stay readable.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, overwrite: bool = False, color: bool | None = None
    ) -> None:
        if Path(path).suffix.lower() != ".mcap":
            raise InputError(f"a recording's name must end in .mcap, unlike {path}")
        with ExitStack() as opened:
            with uninterrupted(), blamed_on(path):
                file = opened.enter_context(open_destination(Path(path), overwrite))
                super().__init__(file, color)
                opened.enter_context(finishing(super().close))
            # Unlike `atexit`, it also runs in a worker process, and never in a forked child.
            opened.callback(Finalize(None, self._close_at_exit, exitpriority=0).cancel)
            self.path, self._opened = Path(path), opened.pop_all()

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if isinstance(error, KeyboardInterrupt) and self._follows_camera and self.frames:
            self.close()
        else:
            self._opened.__exit__(kind, error, traceback)

    def _close_at_exit(self) -> None:
        ending = getattr(sys, "last_value", None)  # what the program died of, if anything
        if isinstance(ending, Exception):
            ending = SystemExit()  # it is printed by now, so a note on it would go unread
        self.__exit__(ending and type(ending), ending, None)
