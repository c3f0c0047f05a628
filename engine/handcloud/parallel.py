"""Lends spare cores to work that releases the interpreter lock, such as a network.

A job gives the same result on any thread. Its owner does it itself if no spare thread has begun,
so a busy computer loses nothing. Waiting threads sleep.
"""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from typing import Generic, TypeVar

import psutil

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 4
"""With the caller's. A frame seldom has more jobs at once."""
_HAS_AFFINITY = psutil.LINUX or psutil.WINDOWS


def usable_cores() -> int:
    return len(psutil.Process().cpu_affinity()) if _HAS_AFFINITY else psutil.cpu_count()


def keep_to_share(number: int, shares: int) -> None:
    """Confines this process to one of so many `shares` of its cores, before it starts threads.

    Processes whose threads roam over each other's cores are a fifth slower.
    """
    if _HAS_AFFINITY:
        cores = psutil.Process().cpu_affinity()
        psutil.Process().cpu_affinity(cores[number % len(cores) :: shares])


class Job(Generic[R]):
    """Work that is done once, by whichever thread comes to it first."""

    def __init__(self, work: Callable[[], R]) -> None:
        self._work: Callable[[], R] | None = work
        self._lock = threading.Lock()

    def offered(self) -> "Job[R]":
        """Lets a spare core begin."""
        if pool := _pool(os.getpid()):
            with suppress(RuntimeError):  # the main thread has ended, and the pool with it
                pool.submit(self.result)
        return self

    def result(self) -> R:
        """Work that fails on a spare core is done again here, and so raises here."""
        with self._lock:
            if self._work:
                self._result, self._work = self._work(), None
            return self._result


def side_by_side(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`function` of each item, in order. Spare cores work from the front, and the caller back."""
    if len(items) < 2:
        return [function(item) for item in items]
    jobs = [Job(partial(function, item)).offered() for item in items[:-1]]
    return [function(items[-1]), *(job.result() for job in reversed(jobs))][::-1]


@cache
def _pool(process: int) -> ThreadPoolExecutor | None:
    """One for each process, since threads do not survive a fork."""
    spare = min(usable_cores(), _MOST_THREADS) - 1
    return ThreadPoolExecutor(spare, "handcloud-spare") if spare else None
