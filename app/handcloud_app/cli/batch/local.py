"""Runs takes in processes of this machine. One that dies costs only the take that it had."""

import argparse
import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from handcloud.interruption import stoppable
from handcloud.parallel import keep_to_share
from handcloud_app.cli.batch.job import Outcome, track_take

_STOP_SECONDS = 5.0


def run_locally(
    takes: Sequence[argparse.Namespace], report: Callable[[int, float], None], jobs: int
) -> Generator[tuple[int, Outcome], None, None]:
    """Each take's place in the list with its outcome, as they end."""
    waiting, context = deque(enumerate(takes)), multiprocessing.get_context("spawn")
    idle: list[Any] = []
    busy: dict[Any, int] = {}
    shares: dict[Any, int] = {}
    with ExitStack() as stack:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                if not idle:
                    ours, theirs = context.Pipe()
                    shares[ours] = min(set(range(jobs)) - {shares[each] for each in busy})
                    arguments = theirs, shares[ours], min(jobs, len(takes))
                    process = context.Process(target=_serve, args=arguments, daemon=True)
                    process.start()
                    theirs.close()
                    stack.callback(_stop, process, ours)
                    idle.append(ours)
                worker = idle.pop()
                busy[worker], take = waiting.popleft()
                with suppress(OSError):  # its end is noticed below
                    worker.send(take)
            ready: list[Any] = wait(busy)
            for worker in ready:
                try:
                    message = worker.recv()
                except (EOFError, OSError):
                    yield busy.pop(worker), Outcome(error="its process crashed or was killed")
                    continue
                if isinstance(message, Outcome):
                    idle.append(worker)
                    yield busy.pop(worker), message
                else:
                    report(busy[worker], message)


def _serve(parent: Connection, share: int, shares: int) -> None:
    keep_to_share(share, shares)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and stops us
    with suppress(EOFError, OSError, KeyboardInterrupt), stoppable():
        while True:
            parent.send(track_take(parent.recv(), parent.send))


def _stop(process: Any, worker: Connection) -> None:
    """A worker ends when it finds its pipe closed, which leaves it time to remove its drafts."""
    worker.close()
    process.join(_STOP_SECONDS)
    process.kill()
