"""CUDA's memory, streams and graphs. Each is freed with the object that holds it."""

import ctypes
import math
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from cuda.bindings import runtime as cudart

from handcloud.backends.errors import BackendError

_ALIGNMENT = 256
"""Bytes. TensorRT asks it of every tensor's address."""
_FLOAT_BYTES = 4


def call(function: Callable[..., tuple], *arguments: object) -> Any:
    """What a CUDA function returns after its status, which must be success."""
    status, *results = function(*arguments)
    if status != cudart.cudaError_t.cudaSuccess:
        cause = cudart.cudaGetErrorString(status)[1].decode()
        raise BackendError(f"{function.__name__} failed: {cause}")
    return results[0] if results else None


def _held_by(owner: object, handle: Any, free: Callable[[Any], object]) -> Any:
    weakref.finalize(owner, free, handle).atexit = False  # the driver cleans up at exit
    return handle


@dataclass(frozen=True)
class Gpu:
    name: str
    capability: tuple[int, int]

    @classmethod
    def current(cls) -> Self:
        found = call(cudart.cudaGetDeviceProperties, call(cudart.cudaGetDevice))
        return cls(found.name.decode(), (found.major, found.minor))


class Stream:
    def __init__(self) -> None:
        stream = call(cudart.cudaStreamCreateWithFlags, cudart.cudaStreamNonBlocking)
        self.handle = int(_held_by(self, stream, cudart.cudaStreamDestroy))

    def wait(self) -> None:
        call(cudart.cudaStreamSynchronize, self.handle)


class DeviceMemory:
    def __init__(self, size: int) -> None:
        self.size = max(size, _ALIGNMENT)
        self.address = _held_by(self, call(cudart.cudaMalloc, self.size), cudart.cudaFree)


class Tensors:
    """Named float32 arrays in one pinned block, with a twin on the GPU: one copy moves them all."""

    def __init__(self, shapes: Mapping[str, tuple[int, ...]]) -> None:
        offsets, size = {}, 0
        for name, shape in shapes.items():
            offsets[name] = size
            size += _ALIGNMENT * math.ceil(_FLOAT_BYTES * math.prod(shape) / _ALIGNMENT)
        self._device = DeviceMemory(size)
        self._host = call(cudart.cudaMallocHost, size)
        block: Any = (ctypes.c_char * size).from_address(self._host)
        _held_by(block, self._host, cudart.cudaFreeHost)  # every view keeps `block` alive
        ctypes.memset(block, 0, size)
        self.arrays: dict[str, np.ndarray] = {
            name: np.ndarray(shape, np.float32, block, offsets[name])
            for name, shape in shapes.items()
        }
        self.addresses = {name: self._device.address + at for name, at in offsets.items()}
        """On the GPU."""

    def upload(self, stream: Stream) -> None:
        kind, device = cudart.cudaMemcpyKind.cudaMemcpyHostToDevice, self._device
        call(cudart.cudaMemcpyAsync, device.address, self._host, device.size, kind, stream.handle)

    def download(self, stream: Stream) -> None:
        kind, device = cudart.cudaMemcpyKind.cudaMemcpyDeviceToHost, self._device
        call(cudart.cudaMemcpyAsync, self._host, device.address, device.size, kind, stream.handle)


class Graph:
    """An upload, what `enqueue` puts on the stream, and a download, replayed with one launch."""

    def __init__(
        self, stream: Stream, inputs: Tensors, enqueue: Callable[[], None], outputs: Tensors
    ) -> None:
        self.inputs, self.outputs, self._stream = inputs, outputs, stream
        self._enqueue = enqueue  # kept, with all that it holds: the graph points into that
        self._enqueue_all()  # TensorRT finishes its set-up in a first run, which cannot be captured
        stream.wait()
        # The stricter modes fail if the garbage collector frees a dropped tracker's memory now.
        mode = cudart.cudaStreamCaptureMode.cudaStreamCaptureModeRelaxed
        call(cudart.cudaStreamBeginCapture, stream.handle, mode)
        try:
            self._enqueue_all()
        finally:
            graph = call(cudart.cudaStreamEndCapture, stream.handle)
            _held_by(self, graph, cudart.cudaGraphDestroy)
        executable = call(cudart.cudaGraphInstantiate, graph, 0)
        self._executable = _held_by(self, executable, cudart.cudaGraphExecDestroy)

    def run(self) -> None:
        """Returns when `outputs` holds the result for `inputs`."""
        call(cudart.cudaGraphLaunch, self._executable, self._stream.handle)
        self._stream.wait()

    def _enqueue_all(self) -> None:
        self.inputs.upload(self._stream)
        self._enqueue()
        self.outputs.download(self._stream)
