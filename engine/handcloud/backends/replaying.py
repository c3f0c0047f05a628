"""Runs a network through one CUDA graph for each shape of input, from any thread."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np

Shape = tuple[int, ...]


class Replay(NamedTuple):
    """A graph with the arrays that it reads and writes."""

    input: np.ndarray
    outputs: dict[str, np.ndarray]
    run: Callable[[], None]
    """Returns when `outputs` holds the result for `input`."""


class ReplayingNetwork(ABC):
    """A batch is padded to a power of two, so that few graphs serve every number of hands.

    Args:
        input_shape: With 0 or less for a free size.
        ready: If only the batch is free, graphs for so many crops are made now.
        lock: Held through each call, as calls share their buffers.
    """

    def __init__(self, input_shape: Shape, ready: int, lock: AbstractContextManager[Any]) -> None:
        self._channels, self._lock = input_shape[1], lock
        self._replays: dict[Shape, Replay] = {}
        if min(rest := input_shape[1:]) > 0:
            with lock:
                self._add(*sorted({(_padded(count), *rest) for count in range(1, ready + 1)}))

    def __call__(self, batch: np.ndarray) -> dict[str, np.ndarray]:
        count, batch = len(batch), batch[:, : self._channels]
        shape = (_padded(count), *batch.shape[1:])
        with self._lock:
            if shape not in self._replays:
                self._add(shape)
            replay = self._replays[shape]
            replay.input[:count] = batch
            replay.run()
            return {name: array[:count].copy() for name, array in replay.outputs.items()}

    @abstractmethod
    def _record(self, *shapes: Shape) -> list[Replay]:
        """One for each shape of input."""

    def _add(self, *shapes: Shape) -> None:
        self._replays.update(zip(shapes, self._record(*shapes), strict=True))


def _padded(count: int) -> int:
    return 1 << (count - 1).bit_length()
