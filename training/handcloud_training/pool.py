"""The pictures that batches are drawn from, kept on the training device and renewed as it goes."""

import sys
from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from handcloud.simulation.bodies import TRAINING_BODIES
from handcloud_training.tasks import Render, Tensors, stacked

_CPU_BYTES = 2e9
_GPU_SHARE = 0.7
"""Of its free memory."""


class _Chunks(IterableDataset):
    def __init__(self, render: Render, seed: tuple[int, ...], size: int) -> None:
        self.render, self.seed, self.size = render, seed, size

    def __iter__(self) -> Iterator[Tensors]:
        cv2.setNumThreads(1)
        worker = get_worker_info()
        if worker:  # its other thread hands the chunks over, and must not wait for this one
            sys.setswitchinterval(0.0001)
        rng = np.random.default_rng([*self.seed, worker.id if worker else 0])
        fresh = self.render(rng, TRAINING_BODIES)
        while True:
            yield stacked(islice(fresh, self.size))


class Pool:
    """`reuse` is how often a picture is drawn on average: rendering costs more than learning."""

    def __init__(
        self,
        render: Render,
        seed: tuple[int, ...],
        batch_size: int,
        reuse: float,
        workers: int,
        device: torch.device,
    ) -> None:
        cv2.setNumThreads(1)  # before forking, or a worker waits for threads that it lacks
        self._chunk, self._reuse = max(batch_size // 4, 1), reuse
        chunks = _Chunks(render, seed, self._chunk)
        ahead = 8 if workers else None
        self._chunks = iter(DataLoader(chunks, None, num_workers=workers, prefetch_factor=ahead))
        first = next(self._chunks)
        room = _CPU_BYTES if device.type == "cpu" else _GPU_SHARE * torch.cuda.mem_get_info()[0]
        self._capacity = self._chunk * int(room / sum(each.nbytes for each in first.values()))
        self._pictures = {
            name: each.new_empty((self._capacity, *each.shape[1:]), device=device)
            for name, each in first.items()
        }
        self._picks = torch.zeros(batch_size, dtype=torch.long, device=device)
        self.rendered, self._wanted, self._steps = 0, 0.0, 0
        self._add(first)

    def advance(self) -> None:
        """Take in new pictures, and choose those of the next batch."""
        # A young pool grows faster, or its first pictures would be learnt by heart.
        self._wanted += len(self._picks) * max(1 / self._reuse, 20 / (20 + self._steps))
        self._steps += 1
        while self.rendered < self._wanted:
            self._add(next(self._chunks))
        self._picks.random_(min(self.rendered, self._capacity))

    def chosen(self) -> dict[str, Tensor]:
        return {name: each.index_select(0, self._picks) for name, each in self._pictures.items()}

    def _add(self, chunk: Tensors) -> None:
        start = self.rendered % self._capacity
        for name, each in chunk.items():
            self._pictures[name][start : start + self._chunk] = each
        self.rendered += self._chunk
