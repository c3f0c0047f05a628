"""What the pose network is trained to do."""

from torch import Tensor
from torch.nn import functional

from handcloud_training.pose_network import PoseOutput

_PALM_AXIS = slice(0, 10, 9)


def log_densities(output: PoseOutput, joints: Tensor) -> tuple[Tensor, Tensor]:
    """(batch, 21) of the joints in the single Gaussian and in the mixture, less a constant."""
    single = _log_gaussian((joints - output.centre).square().sum(dim=2), output.sigma)
    to_parts = (joints.unsqueeze(3) - output.part_centres).square().sum(dim=2)
    multi = (output.part_weights + _log_gaussian(to_parts, output.part_sigmas)).logsumexp(dim=2)
    return single, multi


def hmdn_losses(
    output: PoseOutput, joints: Tensor, visible: Tensor, soft: bool = True
) -> dict[str, Tensor]:
    """The three (batch, 21) terms of Ye and Kim: equations 8, 11 and 12, or if hard 8 to 10."""
    chance = output.visibility.detach().sigmoid() if soft else visible
    single, multi = log_densities(output, joints)
    return {
        "visibility": _cross_entropy(output.visibility, visible),
        "single": -chance * single,
        "multi": -(1 - chance) * multi,
    }


def pose_losses(output: PoseOutput, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    """Weighted terms to be summed. A hand that looks like a left one only teaches where it is."""
    present, right, joints = batch["present"], batch["right"], batch["joints"]
    posed = right.unsqueeze(1) * batch["labelled"]
    miss = joints - output.centre
    distance, to_votes = _length(miss, 2), _length(joints.unsqueeze(3) - output.votes, 2)
    ends = posed[:, 1:].unflatten(1, (5, 4))
    bones = (
        ends[..., 1:] * ends[..., :-1] * _length(miss[:, 1:].unflatten(1, (5, 4)).diff(dim=2), 3)
    )
    paper = hmdn_losses(output, joints, batch["visible"])
    return {
        "distance": (posed * distance).mean(),
        "bones": 0.5 * bones.mean(),
        "votes": 0.15 * (posed * (output.keypoint_maps * to_votes).sum(dim=2)).mean(),
        "mirrored": 0.3 * ((present - right).unsqueeze(1) * distance[:, _PALM_AXIS]).mean(),
        "visibility": 0.06 * (posed * paper["visibility"]).mean(),
        "single": 0.008 * (posed * paper["single"]).mean(),
        "multi": 0.008 * (posed * paper["multi"]).mean(),
        "presence": 0.06 * _cross_entropy(output.presence, present).mean(),
        "side": 0.06 * (present * _cross_entropy(output.right, right)).mean(),
        "mask": 0.15 * (batch["masked"] * _cross_entropy(output.mask, batch["mask"])).mean(),
    }


def _length(vectors: Tensor, dim: int) -> Tensor:
    return (vectors.square().sum(dim=dim) + 1e-5).sqrt()


def _log_gaussian(squared_distance: Tensor, sigma: Tensor) -> Tensor:
    return -0.5 * squared_distance / sigma**2 - 3 * sigma.log()


def _cross_entropy(logits: Tensor, truth: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
