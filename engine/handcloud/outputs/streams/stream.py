"""What all protocols share: a thread that sends the newest hands, and says when they are lost."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, Self

from handcloud.core.frame import Frame
from handcloud.errors import HandcloudError
from handcloud.interaction.held import Held
from handcloud.outputs.streams.losses import Losses
from handcloud.outputs.streams.osc_channels import Key
from handcloud.outputs.writer import Writer
from handcloud.tracking.hand import Hand
from handcloud.tracking.result import Event, Result

STALL_SECONDS = 0.5
"""After this long without a frame, every hand counts as lost."""


class Address(NamedTuple):
    scheme: str
    host: str
    port: int
    origins: tuple[str, ...]


@dataclass(frozen=True)
class Update:
    """Everything that is tracked at one moment."""

    index: int
    time: float
    """When the frame was captured, in seconds on the source's clock."""
    unix_time: float
    """When its hands were ready, in seconds on the computer's clock."""
    hands: Sequence[Hand]
    lost: Sequence[Key] = ()
    """The ID and side of each hand that has just gone."""
    events: Sequence[Event] = ()
    """All since the last update, also those of frames that were skipped."""
    held: Sequence[Event] = ()
    """The start of each that is under way."""


class Sender(Protocol):
    def send(self, update: Update) -> None: ...

    def close(self) -> None: ...


class Stream(Writer):
    """A writer that never waits. Closing it reports every hand as lost, and ends its events."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._changed = threading.Condition()
        self._newest: Update | None = None
        self._unsent: list[Event] = []
        self._actors: set[Key] = set()
        """The hands of the frames that those events come from."""
        self._held, self._told = Held(), Held()
        self._closed = False
        self._failure: Exception | None = None
        self._losses = Losses()
        self._thread = threading.Thread(target=self._run, name="handcloud-send", daemon=True)
        self._thread.start()

    def write_result(self, result: Result, frame: Frame | None = None) -> None:
        """Offers a frame's hands, in place of any that are still unsent. No event is dropped."""
        self._raise_failure()
        with self._changed:
            self._newest = Update(result.frame, result.time, time.time(), tuple(result.hands))
            if result.events:
                self._unsent += result.events
                self._actors |= {(hand.id, hand.side) for hand in result.hands}
            self._changed.notify()

    def close(self) -> None:
        """Sends what is left, and then that every hand is lost."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()
        self._raise_failure()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _raise_failure(self) -> None:
        if self._failure:
            raise HandcloudError(f"a stream has stopped: {self._failure}") from self._failure

    def _run(self) -> None:
        last: Update | None = None
        try:
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._newest or self._closed, STALL_SECONDS)
                    newest, self._newest, closed = self._newest, None, self._closed
                    events, self._unsent = self._unsent, []
                    actors, self._actors = self._actors, set()
                if last := newest or (last and replace(last, hands=())):
                    self._send(last, events, actors)
                if closed and not newest:
                    return
        except Exception as error:
            self._failure = error
        finally:
            self._sender.close()

    def _send(self, update: Update, events: list[Event], actors: set[Key]) -> None:
        """What a stall has ended starts again with the next frame, if it is still under way."""
        self._held.follow(events)
        present = {hand.id for hand in update.hands}
        held = [start for start in self._held.starts.values() if start.hand in present]
        keys = ((hand.id, hand.side) for hand in update.hands)
        lost = self._losses.update(time.monotonic(), keys, actors)
        events = self._told.catch_up(events, held)
        self._sender.send(replace(update, lost=lost, events=events, held=held))
