"""Muon for the inner layers and AdamW for the rest, as one optimiser."""

import torch
from torch import Tensor, nn


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        named = dict(network.named_parameters())
        inner = [name for name in named if named[name].ndim > 1 and "head" not in name]
        self._inner = [named.pop(name) for name in inner]
        self._matrices = [_as_matrix(weight.data) for weight in self._inner]
        self._network = network
        self._parts = (
            torch.optim.Muon(self._matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(named.values(), betas=(0.9, 0.98), weight_decay=0.0, fused=True),
        )

    def step(self, learning_rate: float) -> None:
        nn.utils.clip_grad_norm_(self._network.parameters(), 2.0, foreach=True)
        for matrix, weight in zip(self._matrices, self._inner, strict=True):
            matrix.grad = None if weight.grad is None else _as_matrix(weight.grad)
        for part in self._parts:
            part.param_groups[0]["lr"] = learning_rate
            part.step()


def _as_matrix(weight: Tensor) -> Tensor:
    """A 2D view of a linear or channels-last convolution weight, which is what Muon takes."""
    return weight.movedim(1, -1).view(len(weight), -1)
