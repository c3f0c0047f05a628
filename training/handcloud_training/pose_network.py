"""The hierarchical mixture density network (HMDN)."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from handcloud.model.skeleton import JOINTS
from handcloud.perception.crop import CROP_CHANNELS, MASK_SIZE
from handcloud_training.layers import Merge, Residual, convolution, stage

GRID = 8
_PER_CELL = 6  # a score, a 3D vote, visibility, spread
_MASK_PATCH = MASK_SIZE // GRID
_LEAST_SIGMA = 0.008


@dataclass(frozen=True)
class PoseDesign:
    """The network's size. The defaults are a small one, which a CPU can train."""

    widths: tuple[int, int, int] = (32, 64, 128)
    """Channels on the grids of 16×16, 8×8 and 4×4."""
    residuals: tuple[int, int, int] = (1, 2, 0)
    """Blocks on the 8×8 grid, on the 4×4 one, and on the 8×8 one again."""
    whole: int = 256
    """Features of the whole crop."""
    decoder: tuple[int, int] = (96, 160)
    parts: int = 10
    """Gaussians in the mixture for a hidden joint."""

    def widened(self, factor: float) -> "PoseDesign":
        """With `factor` times the channels, in multiples of 16."""
        first, fine, coarse, whole, merged, last = (
            16 * max(round(factor * count / 16), 1)
            for count in (*self.widths, self.whole, *self.decoder)
        )
        return replace(self, widths=(first, fine, coarse), whole=whole, decoder=(merged, last))


class PoseOutput(NamedTuple):
    """For each crop of a batch. Positions and spreads are in crop coordinates."""

    presence: Tensor
    """(batch,) logit that a hand is there."""
    right: Tensor
    """(batch,) logit that it looks like a right hand."""
    mask: Tensor
    """(batch, 32, 32) logits of its pixels."""
    keypoint_maps: Tensor
    """(batch, 21, 64) how much each of 8×8 cells knows about each joint; sums to 1."""
    votes: Tensor
    """(batch, 21, 3, 64) where each cell puts each joint."""
    visibility: Tensor
    """(batch, 21) logits."""
    centre: Tensor
    """(batch, 21, 3) of the Gaussian for a visible joint: the weighted mean of the votes."""
    sigma: Tensor
    """(batch, 21)"""
    part_weights: Tensor
    """(batch, 21, 10) logarithms, of the mixture for a hidden joint."""
    part_centres: Tensor
    """(batch, 21, 3, 10)"""
    part_sigmas: Tensor
    """(batch, 21, 10)"""


class PoseNetwork(nn.Module):
    """A U-net from (batch, 4, 64, 64) crops to a `PoseOutput`."""

    cells: Tensor

    def __init__(self, design: PoseDesign) -> None:
        super().__init__()
        self.design = design
        (first, fine, coarse), (merged, last), whole = design.widths, design.decoder, design.whole
        self.stem = convolution(CROP_CHANNELS, first, 4, 4)
        self.fine = nn.Sequential(Residual(first), *stage(first, fine, design.residuals[0]))
        self.coarse = nn.Sequential(*stage(fine, coarse, design.residuals[1]))
        self.whole = nn.Sequential(
            convolution(coarse, 48, 1),
            nn.Flatten(),
            nn.Linear(48 * 16, whole, bias=False),
            nn.BatchNorm1d(whole),
            nn.ReLU(),
        )
        self.spread = nn.Sequential(
            nn.Linear(whole, 48 * 16), nn.Unflatten(1, (48, 4, 4)), nn.ReLU()
        )
        self.context = convolution(coarse + 48, coarse, 1)
        self.merge = Merge(coarse, fine, merged)
        self.decode = nn.Sequential(
            convolution(merged, merged),
            *(Residual(merged) for _ in range(design.residuals[2])),
            convolution(merged, last, 1),
        )
        self.cell_head = nn.Conv2d(last, JOINTS * _PER_CELL + _MASK_PATCH**2 + 2, 1)
        self.whole_head = nn.Linear(whole, JOINTS * (2 + 5 * design.parts) + 2)
        with torch.no_grad():
            self.cell_head.weight *= 0.2
            self.whole_head.weight *= 0.2
            self.whole_head.bias.normal_(0, 0.3)
        steps = (torch.arange(GRID) + 0.5) * 2 / GRID - 1
        cells = [steps.repeat(GRID), steps.repeat_interleave(GRID), torch.zeros(GRID**2)]
        self.register_buffer("cells", torch.stack(cells), persistent=False)

    def forward(self, crops: Tensor) -> PoseOutput:
        fine = self.fine(self.stem(crops))
        coarse = self.coarse(fine)
        whole = self.whole(coarse)
        coarse = self.context(torch.cat([coarse, self.spread(whole)], dim=1))
        maps = self.cell_head(self.decode(self.merge(coarse, fine))).float().contiguous()
        per_cell, mask, cell_flags = maps.split([JOINTS * _PER_CELL, _MASK_PATCH**2, 2], dim=1)
        count = self.design.parts
        per_joint, flags = self.whole_head(whole).float().split([JOINTS * (2 + 5 * count), 2], 1)

        scores, local = per_cell.reshape(-1, JOINTS, _PER_CELL, GRID**2).split([1, 5], dim=2)
        keypoint_maps = scores.softmax(dim=3)
        offsets, local = local.split([3, 2], dim=2)
        votes = self.cells + 0.3 * offsets
        centre = (keypoint_maps * votes).sum(dim=3)
        single, parts = per_joint.reshape(-1, JOINTS, 2 + 5 * count).split([2, 5 * count], dim=2)
        visibility, spread = (single + (keypoint_maps * local).sum(dim=3)).unbind(dim=2)
        weights, shifts, spreads = parts.reshape(-1, JOINTS, 5, count).split([1, 3, 1], dim=2)
        presence, right = (flags + cell_flags.mean(dim=(2, 3))).unbind(dim=1)
        return PoseOutput(
            presence,
            right,
            functional.pixel_shuffle(mask, _MASK_PATCH).squeeze(1),
            keypoint_maps.squeeze(2),
            votes,
            visibility,
            centre,
            _sigma(spread),
            weights.squeeze(2).log_softmax(dim=2),
            centre.detach().unsqueeze(3) + 0.15 * shifts,
            _sigma(spreads.squeeze(2) + 0.5 * spread.unsqueeze(2)),
        )


def _sigma(raw: Tensor) -> Tensor:
    return _LEAST_SIGMA + 0.06 * raw.clamp(max=3).exp()
