"""An ONNX file as a sequence of torch operations, on any device."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import onnx
import torch
from torch import Tensor

from handcloud.backends.errors import BackendError
from handcloud.backends.folding import folded
from handcloud.backends.pytorch.operators import OPERATORS, SETTINGS, WITH_WEIGHTS


class _Step(NamedTuple):
    run: Callable[..., Any]
    inputs: list[str]
    outputs: list[str]


class Program:
    """It never waits for the device or copies to it, so a CUDA graph can capture it.

    `precision` is that of the layers with weights.
    """

    def __init__(self, path: Path, device: torch.device, precision: torch.dtype) -> None:
        graph = folded(path).graph
        if unknown := sorted({node.op_type for node in graph.node} - OPERATORS.keys()):
            raise BackendError(f"the torch back end lacks {', '.join(unknown)}, in {path}")
        self._steps = [_step(node) for node in graph.node]
        self._outputs = [output.name for output in graph.output]
        self.input_shape = tuple(d.dim_value for d in graph.input[0].type.tensor_type.shape.dim)
        """With 0 for a free size."""

        reader = {name: node.op_type for node in graph.node for name in node.input}
        self._constants: dict[str, Tensor | None] = {"": None}  # an input that is left out
        for stored in graph.initializer:
            value = torch.from_numpy(onnx.numpy_helper.to_array(stored).copy())
            if reader.get(stored.name) in WITH_WEIGHTS:
                layout = torch.channels_last if value.ndim == 4 else torch.contiguous_format
                value = value.to(precision, memory_format=layout)
            if value.is_floating_point() and reader.get(stored.name) not in SETTINGS:
                value = value.to(device)
            self._constants[stored.name] = value

    def __call__(self, batch: Tensor) -> dict[str, Tensor]:
        """The named float32 outputs for a (batch, channels, height, width) input."""
        values: dict[str, Any] = self._constants | {"input": batch}
        for run, inputs, outputs in self._steps:
            results = run(*(values[name] for name in inputs))
            results = [results] if isinstance(results, Tensor) else results
            values.update(zip(outputs, results, strict=True))
        return {name: values[name].float() for name in self._outputs}


def _step(node: onnx.NodeProto) -> _Step:
    attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    return _Step(partial(OPERATORS[node.op_type], **attributes), [*node.input], [*node.output])
