"""Stops a program from outside, at a moment when that breaks nothing."""

import atexit
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from traceback import walk_stack
from types import FrameType
from typing import Any

STOP_SIGNALS = tuple(
    each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
)
"""Ctrl-C, `kill`, a closed terminal, and Ctrl-Break on Windows."""
INTERRUPTED = 128 + signal.SIGINT
"""The exit status of a command that was stopped."""
PATIENCE_SECONDS = 10.0
"""Signals that follow the first sooner are ignored: a closing terminal sends two, and people press
twice. A later one means that finishing hangs, and ends the process."""
_RETRY_SECONDS = 0.02
_FRAGILE = ("numba.core.serialize", "llvmlite.")
"""Modules that machine code calls back, without checking for an exception."""


class _Stop:
    """Raises one KeyboardInterrupt on the main thread for any number of signals."""

    def __init__(self) -> None:
        self.holds = 0
        self.asked_at: float | None = None
        self.owed = False
        """Whether a signal has come whose exception is still to be raised."""

    def hear(self, _: int, frame: FrameType | None) -> None:
        if self.asked_at is None:
            self.asked_at, self.owed = time.monotonic(), True
        elif (self.holds or not self.owed) and time.monotonic() > self.asked_at + PATIENCE_SECONDS:
            os._exit(INTERRUPTED)
        modules = (each.f_globals.get("__name__", "") for each, _ in walk_stack(frame))
        if not any(module.startswith(_FRAGILE) for module in modules):
            self.raise_if_due()
        elif self.owed and not self.holds:
            self.retry()

    def raise_if_due(self) -> None:
        if self.owed and not self.holds:
            self.owed = False
            raise KeyboardInterrupt

    def retry(self) -> None:
        def knock() -> None:
            if self.owed and self is _stop:
                signal.raise_signal(signal.SIGTERM)

        self.owed = True
        threading.Timer(_RETRY_SECONDS, knock).start()


_stop = _Stop()


@contextmanager
def stoppable(last: bool = False) -> Iterator[None]:
    """Each of `STOP_SIGNALS` raises KeyboardInterrupt in the block, once. For the main thread.

    Ctrl-C or a hang-up that the process was told to ignore, as by `nohup`, stays ignored. If the
    block is the process's `last` work and was stopped, further signals spare its exit too.
    """
    global _stop
    outer, usual_hook = _stop, sys.unraisablehook
    stop = _stop = _Stop()

    def swallowed(report: Any) -> None:  # by a destructor, or a callback from C
        if isinstance(report.exc_value, KeyboardInterrupt):
            stop.retry()
        else:
            usual_hook(report)

    usual_handlers = {
        number: signal.signal(number, stop.hear)
        for number in STOP_SIGNALS
        if number == signal.SIGTERM or signal.getsignal(number) != signal.SIG_IGN
    }
    sys.unraisablehook = swallowed
    try:
        with plain_interrupts():
            yield
    finally:
        stop.holds += 1
        _stop, sys.unraisablehook = outer, usual_hook
        for number, handler in usual_handlers.items():
            if last and stop.asked_at is not None:
                atexit.register(signal.signal, number, signal.SIG_IGN)  # or Python resets it
            else:
                signal.signal(number, handler)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Within `stoppable`, a signal waits until this block has ended."""
    stop = _stop if threading.current_thread() is threading.main_thread() else _Stop()
    stop.holds += 1
    try:
        yield
    finally:
        stop.holds -= 1
    stop.raise_if_due()


@contextmanager
def plain_interrupts() -> Iterator[None]:
    """Raises as KeyboardInterrupt what a library made of one, such as numba's SystemError."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, KeyboardInterrupt):
            cause = cause.__cause__
        if cause:
            raise KeyboardInterrupt from None
        raise


@contextmanager
def ended_by_ctrl_c(is_finished: Callable[[], bool]) -> Iterator[None]:
    """Ctrl-C is the block's normal end if the work `is_finished` then, as a camera's run is."""
    try:
        with plain_interrupts():
            yield
    except KeyboardInterrupt:
        if not is_finished():
            raise
