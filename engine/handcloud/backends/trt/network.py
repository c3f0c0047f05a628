"""Runs a TensorRT engine through one CUDA graph for each shape of input."""

import threading
from pathlib import Path
from typing import Any

from handcloud.backends.replaying import Replay, ReplayingNetwork, Shape
from handcloud.backends.trt.build import BATCHES
from handcloud.backends.trt.engine import INPUT, Engine
from handcloud.backends.trt.gpu import Graph, Stream, Tensors
from handcloud.backends.trt.library import require


class Network(ReplayingNetwork):
    def __init__(self, path: Path) -> None:
        self._stream = Stream()
        self._engine = Engine(path)
        super().__init__(self._engine.input_shape, BATCHES[-1], threading.Lock())

    def _record(self, *shapes: Shape) -> list[Replay]:
        replays = []
        self._stream.wait()  # on a new thread, this makes CUDA's context current for TensorRT
        for shape in shapes:
            context = self._engine.context(shape)
            inputs = Tensors({INPUT: shape})
            outputs = Tensors(
                {name: tuple(context.get_tensor_shape(name)) for name in self._engine.outputs}
            )
            for name, address in (inputs.addresses | outputs.addresses).items():
                require(context.set_tensor_address(name, address), f"place the tensor {name}")
            enqueue = _Enqueue(context, self._engine, self._stream)
            graph = Graph(self._stream, inputs, enqueue, outputs)
            replays.append(Replay(inputs.arrays[INPUT], outputs.arrays, graph.run))
        self._engine.save_kernels()
        return replays


class _Enqueue:
    def __init__(self, context: Any, engine: Engine, stream: Stream) -> None:
        self._context, self._stream = context, stream
        self._engine = engine  # freed after the context

    def __call__(self) -> None:
        require(self._context.execute_async_v3(self._stream.handle), "run the network")
