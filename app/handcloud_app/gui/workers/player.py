"""A clip that plays at a camera's pace, steered from another thread."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from handcloud import Frame
from handcloud.core.clock import DEFAULT_FPS
from handcloud.errors import DamagedFrameError, InputError
from handcloud.sources import Replay, Source
from handcloud.sources.clip import warn_of_skip
from handcloud.sources.replay import LONGEST_PAUSE_SECONDS, Follower


@dataclass(frozen=True)
class Playback:
    playing: bool = True
    loop: bool = True
    speed: float = 1.0


class Player(Source):
    """Iteration waits while paused, and ends on `stop`. A slow caller slows it; none is skipped."""

    length: int

    def __init__(
        self, clip: Source, tracker: Follower, playback: Playback, at_end: Callable[[], None]
    ) -> None:
        super().__init__(clip.name, mirrored=False)
        self._replay, self._playback, self._at_end = Replay(clip, tracker=tracker), playback, at_end
        self.length, self.cameras, self.rig = self._replay.length, clip.cameras, clip.rig
        self.has_color = clip.has_color
        if not self.length:
            raise InputError(f"{clip.name} has no frames")
        self.index = 0
        """The number of the frame given last."""
        self._changed = threading.Condition()
        self._wanted: int | None = 0
        self._stopped = self._ended = False
        self._began, self._interval = time.monotonic(), 1 / DEFAULT_FPS

    def steer(self, playback: Playback) -> None:
        with self._changed:
            self._playback, self._ended = playback, False
            self._changed.notify()

    def seek(self, index: int) -> None:
        """Only the last of several quick seeks is carried out."""
        with self._changed:
            self._wanted = max(0, min(index, self.length - 1))
            self._changed.notify()

    def step(self, count: int) -> None:
        with self._changed:
            self.seek((self.index if self._wanted is None else self._wanted) + count)

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()

    def close(self) -> None:
        self._replay.close()

    def __iter__(self) -> Iterator[Frame]:
        last_index, last_time = -2, 0.0
        while self._wait_for_next():
            self._replay.seek(self.index)
            try:
                frame = self._replay.step()
            except DamagedFrameError as error:
                warn_of_skip(error)
                continue
            if self.index == last_index + 1:
                self._interval = min(frame.time - last_time, LONGEST_PAUSE_SECONDS)
            last_index, last_time = self.index, frame.time
            yield frame

    def _wait_for_next(self) -> bool:
        """Moves `index` on once a frame is due. False if stopped."""
        with self._changed:
            while not self._stopped:
                now, due = time.monotonic(), self._began + self._interval / self._playback.speed
                if self._wanted is not None:
                    self.index, self._wanted, self._began = self._wanted, None, now
                    return True
                if not self._playback.playing or self._ended:
                    self._changed.wait()
                elif self.index == self.length - 1 and not self._playback.loop:
                    self._ended = True
                    self._at_end()
                elif now < due:
                    self._changed.wait(due - now)
                else:
                    # It makes up for one slow frame, but does not race after a pause.
                    self._began = max(due, now - 1 / DEFAULT_FPS)
                    self.index = (self.index + 1) % self.length
                    return True
            return False
