"""Runs a `Program` in FP16, through CUDA graphs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor

from handcloud.backends.errors import BackendError
from handcloud.backends.pytorch.program import Program
from handcloud.backends.replaying import Replay, ReplayingNetwork, Shape
from handcloud.errors import reworded

_READY_CROPS = 8
"""cuDNN plans every layer anew for each batch size, so larger ones wait until they are needed."""
_WARM_UP_RUNS = 3
"""cuDNN and cuBLAS set themselves up in their first runs, which cannot be captured."""
_LOCK = threading.Lock()
"""For all networks: torch allows one capture at a time in a process, and no replay beside it."""
_FAULTS = RuntimeError, AssertionError


class Network(ReplayingNetwork):
    def __init__(self, path: Path) -> None:
        with reworded(BackendError, "torch could not start CUDA", *_FAULTS), _LOCK:
            self._stream = torch.cuda.Stream()
            with _working_on(self._stream):
                self._program = Program(path, self._stream.device, torch.float16)
        super().__init__(self._program.input_shape, _READY_CROPS, _LOCK)

    def _record(self, *shapes: Shape) -> list[Replay]:
        with _working_on(self._stream), torch.autocast(self._stream.device.type, enabled=False):
            graphs = [_Graph(self._program, shape, self._stream) for shape in shapes]
        return [Replay(graph.input, graph.outputs, graph.run) for graph in graphs]


class _Graph:
    """The network alone is captured. One copy goes before it and one after, of pinned memory."""

    def __init__(self, program: Program, shape: Shape, stream: torch.cuda.Stream) -> None:
        self._program, self._stream = program, stream  # the graph points into its weights
        self._given = torch.zeros(shape, dtype=torch.float32, device=stream.device)
        for _ in range(_WARM_UP_RUNS):
            program(self._given)
        self._graph = torch.cuda.CUDAGraph()
        # The stricter modes fail if the garbage collector frees a dropped tracker's graphs now.
        with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="relaxed"):
            results = program(self._given)
            self._results = torch.cat([each.flatten() for each in results.values()])
        self._done = torch.cuda.Event(blocking=True)  # waiting for the stream would spin
        self._upload, self._download = _pinned_like(self._given), _pinned_like(self._results)
        parts = self._download.split([each.numel() for each in results.values()])
        self.input = self._upload.numpy()
        self.outputs = {
            name: part.view(results[name].shape).numpy()
            for name, part in zip(results, parts, strict=True)
        }

    def run(self) -> None:
        with _working_on(self._stream):
            self._given.copy_(self._upload, non_blocking=True)
            self._graph.replay()
            self._download.copy_(self._results, non_blocking=True)
            self._done.record(self._stream)
            self._done.synchronize()


@contextmanager
def _working_on(stream: torch.cuda.Stream) -> Iterator[None]:
    with (
        reworded(BackendError, "torch failed on the GPU", *_FAULTS),
        torch.inference_mode(),
        torch.cuda.stream(stream),
    ):
        yield


def _pinned_like(tensor: Tensor) -> Tensor:
    return torch.zeros_like(tensor, device="cpu").pin_memory()
