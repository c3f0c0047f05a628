"""A strict stand-in for CUDA's runtime, with device memory in NumPy arrays.

Queued work runs only when the stream is synchronised, new memory holds NaN, and every misuse
that CUDA documents for these calls is an error.
"""

import ctypes
import itertools
from functools import partial, wraps

import numpy as np
from cuda.bindings import runtime as cudart

from handcloud.backends.nvidia import driver_problem

Error, Kind = cudart.cudaError_t, cudart.cudaMemcpyKind
_NO_DRIVER = bool(driver_problem())


def api(method):
    """Gives a method the real function's way of returning, and its checks of argument types."""
    real = getattr(cudart, method.__name__)

    @wraps(method)
    def checked(self, *arguments):
        self.calls.append(method.__name__)
        if method.__name__ in self.failing:
            return (Error.cudaErrorMemoryAllocation, None)
        result = method(self, *arguments)
        returned = (Error.cudaSuccess,) if result is None else (Error.cudaSuccess, result)
        if _NO_DRIVER:  # the real function then converts its arguments, and does nothing
            assert len(real(*arguments)) == len(returned)
        return returned

    return checked


class Cuda:
    def __init__(self):
        self.name, self.capability = b"GeForce RTX 4070", (8, 9)
        self.calls, self.failing = [], set()
        self.device, self.pinned, self.streams, self.graphs, self.executables = {}, {}, {}, {}, {}
        self.captures, self._relaxed = {}, False
        self._handles = itertools.count(1 << 40, 1 << 30)

    def __getattr__(self, name):
        value = getattr(cudart, name)
        assert isinstance(value, type | int) or name == "cudaGetErrorString", f"no {name} here"
        return value

    def held(self):
        kinds = self.device, self.pinned, self.streams, self.graphs, self.executables
        return sum(map(len, kinds))

    def floats(self, address, count):
        """A view of device memory, which must lie within one live allocation."""
        (start,) = (at for at, block in self.device.items() if at <= address < at + len(block))
        view = self.device[start][address - start :][: 4 * count].view(np.float32)
        assert len(view) == count
        return view

    def enqueue(self, stream, work):
        assert int(stream) in self.streams
        self.captures.get(int(stream), self.streams[int(stream)]).append(work)

    @api
    def cudaGetDevice(self):
        return 0

    @api
    def cudaGetDeviceProperties(self, device):
        properties = cudart.cudaDeviceProp()
        properties.name = self.name.ljust(256, b"\0")
        properties.major, properties.minor = self.capability
        return properties

    @api
    def cudaMalloc(self, size):
        assert size > 0 and not self.captures
        self.device[address := next(self._handles)] = np.full(size, 255, np.uint8)
        return address

    @api
    def cudaFree(self, address):
        assert self._relaxed or not self.captures
        del self.device[address]

    @api
    def cudaMallocHost(self, size):
        assert size > 0 and not self.captures
        block = np.full(size, 255, np.uint8)
        self.pinned[block.ctypes.data] = block
        return block.ctypes.data

    @api
    def cudaFreeHost(self, address):
        self.pinned.pop(address)[:] = 255

    @api
    def cudaMemcpyAsync(self, target, source, size, kind, stream):
        self.enqueue(stream, partial(self._copy, target, source, size, kind))

    def _copy(self, target, source, size, kind):
        spaces = {
            Kind.cudaMemcpyHostToDevice: (self.device, self.pinned),
            Kind.cudaMemcpyDeviceToHost: (self.pinned, self.device),
            Kind.cudaMemcpyDeviceToDevice: (self.device, self.device),
        }[kind]
        into, out_of = spaces[0][target], spaces[1][source]
        assert size <= min(len(into), len(out_of))
        ctypes.memmove(into.ctypes.data, out_of.ctypes.data, size)

    @api
    def cudaStreamCreateWithFlags(self, flags):
        assert flags == cudart.cudaStreamNonBlocking
        self.streams[handle := next(self._handles)] = []
        return cudart.cudaStream_t(handle)

    @api
    def cudaStreamSynchronize(self, stream):
        assert int(stream) not in self.captures
        while queue := self.streams[int(stream)]:
            queue.pop(0)()

    @api
    def cudaStreamDestroy(self, stream):
        del self.streams[int(stream)]

    @api
    def cudaStreamBeginCapture(self, stream, mode):
        assert int(stream) in self.streams and int(stream) not in self.captures
        self.captures[int(stream)] = []
        self._relaxed = mode == cudart.cudaStreamCaptureMode.cudaStreamCaptureModeRelaxed

    @api
    def cudaStreamEndCapture(self, stream):
        self.graphs[handle := next(self._handles)] = self.captures.pop(int(stream))
        return cudart.cudaGraph_t(handle)

    @api
    def cudaGraphInstantiate(self, graph, flags):
        self.executables[handle := next(self._handles)] = list(self.graphs[int(graph)])
        return cudart.cudaGraphExec_t(handle)

    @api
    def cudaGraphLaunch(self, executable, stream):
        self.streams[int(stream)] += self.executables[int(executable)]

    @api
    def cudaGraphDestroy(self, graph):
        del self.graphs[int(graph)]

    @api
    def cudaGraphExecDestroy(self, executable):
        del self.executables[int(executable)]
