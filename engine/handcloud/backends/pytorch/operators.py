"""ONNX's operators in torch, as far as the networks of `handcloud train` use them.

Each takes a node's inputs in order, and its attributes under ONNX's names, as of opset 18.
Layers with weights compute in the weights' precision, and so does what follows them. `Split`
ends that: both networks split their heads' results, and what they work out from those is float32.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from handcloud.backends.errors import BackendError

WITH_WEIGHTS = ("Conv", "Gemm")
SETTINGS = ("Resize",)
"""Their constant inputs are read in Python, so they stay on the CPU, as all integers do."""


def _require(operator: str, **conditions: bool) -> None:
    if refused := [name for name, holds in conditions.items() if not holds]:
        raise BackendError(f"the torch back end lacks {operator} with this {refused[0]}")


def _conv(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    strides: Sequence[int] = (1, 1),
    pads: Sequence[int] = (0, 0, 0, 0),
    dilations: Sequence[int] = (1, 1),
    group: int = 1,
    auto_pad: bytes = b"NOTSET",
    kernel_shape: Sequence[int] = (),
) -> Tensor:
    _require("Conv", pads=pads[:2] == pads[2:], auto_pad=auto_pad == b"NOTSET")
    x = x.to(weight.dtype, memory_format=torch.channels_last)
    return functional.conv2d(x, weight, bias, strides, pads[:2], dilations, group)


def _gemm(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    alpha: float = 1,
    beta: float = 1,
    transA: int = 0,
    transB: int = 0,
) -> Tensor:
    _require("Gemm", alpha=alpha == 1, beta=beta == 1, transA=not transA)
    return functional.linear(x.to(weight.dtype), weight if transB else weight.T, bias)


def _batch_normalization(
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    mean: Tensor,
    variance: Tensor,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    training_mode: int = 0,
) -> Tensor:
    _require("BatchNormalization", training_mode=not training_mode)
    return functional.batch_norm(x, mean, variance, scale, bias, eps=epsilon)


def _resize(
    x: Tensor, roi: Tensor | None, scales: Tensor, *, mode: bytes = b"nearest", **others: Any
) -> Tensor:
    _require(
        "Resize",
        mode=mode == b"nearest",
        nearest_mode=others.get("nearest_mode") == b"floor",
        coordinate_transformation_mode=others.get("coordinate_transformation_mode")
        == b"asymmetric",
    )
    return functional.interpolate(x, scale_factor=scales.tolist()[2:])


def _depth_to_space(x: Tensor, *, blocksize: int, mode: bytes = b"DCR") -> Tensor:
    _require("DepthToSpace", mode=mode == b"CRD")
    return functional.pixel_shuffle(x, blocksize)


def _reshape(x: Tensor, shape: Tensor, *, allowzero: int = 0) -> Tensor:
    return x.reshape([size or x.shape[axis] for axis, size in enumerate(shape.tolist())])


def _shape(x: Tensor, *, start: int = 0, end: int | None = None) -> Tensor:
    return torch.tensor(x.shape[start:end], device="cpu")


def _slice(x: Tensor, starts: Tensor, ends: Tensor, axes: Tensor) -> Tensor:
    index = [slice(None)] * x.ndim
    for start, end, axis in zip(starts.tolist(), ends.tolist(), axes.tolist(), strict=True):
        index[axis] = slice(start, end)
    return x[tuple(index)]


def _unsqueeze(x: Tensor, axes: Tensor) -> Tensor:
    for axis in sorted(axis % (x.ndim + len(axes)) for axis in axes.tolist()):
        x = x.unsqueeze(axis)
    return x


def _reduction(reduce: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def run(x: Tensor, axes: Tensor, *, keepdims: int = 1, noop_with_empty_axes: int = 0) -> Tensor:
        return reduce(x, axes.tolist(), bool(keepdims))

    return run


OPERATORS: dict[str, Callable[..., Tensor | Sequence[Tensor]]] = {
    "Add": torch.add,
    "BatchNormalization": _batch_normalization,
    "Clip": torch.clamp,
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "Conv": _conv,
    "DepthToSpace": _depth_to_space,
    "Exp": torch.exp,
    "Gemm": _gemm,
    "LogSoftmax": lambda x, axis=-1: x.log_softmax(axis),
    "Min": torch.minimum,
    "Mul": torch.mul,
    "ReduceMean": _reduction(torch.mean),
    "ReduceSum": _reduction(torch.sum),
    "Relu": torch.relu,
    "Reshape": _reshape,
    "Resize": _resize,
    "Shape": _shape,
    "Slice": _slice,
    "Softmax": lambda x, axis=-1: x.softmax(axis),
    "Split": lambda x, sizes, axis=0: x.float().contiguous().split(sizes.tolist(), axis),
    "Squeeze": lambda x, axes=None: x.squeeze() if axes is None else x.squeeze(axes.tolist()),
    "Unsqueeze": _unsqueeze,
}
