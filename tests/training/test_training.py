"""Training runs, repeats, resumes, and exports what it trained."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.distributions import Categorical, Independent, MixtureSameFamily, Normal

from handcloud import Tracker
from handcloud.backends import load_network
from handcloud.simulation.bodies import TEST_BODIES
from handcloud.simulation.video import SimulatedVideo
from handcloud_app.cli.main import main
from handcloud_assets import MODEL_FOLDER, eight_bit
from handcloud_training import weights
from handcloud_training.fit_prior import fit_prior
from handcloud_training.optimiser import Optimiser
from handcloud_training.pose_losses import hmdn_losses
from handcloud_training.tasks import TASKS


def batch_of(task, count=16):
    return task.examples(count, TEST_BODIES)


def shipped(name):
    return weights.load(TASKS[name], MODEL_FOLDER / f"{name}.onnx")[0].eval()


@pytest.mark.parametrize("name", TASKS)
def test_torch_and_onnx_runtime_agree(name):
    inputs = batch_of(TASKS[name])["input"]
    if TASKS[name].any_size:
        inputs = inputs[:1, :, :64].contiguous()
    with torch.no_grad():
        expected = shipped(name)(inputs)._asdict()
    for key, value in load_network("cpu", MODEL_FOLDER / f"{name}.onnx")(inputs.numpy()).items():
        np.testing.assert_allclose(value, expected[key], atol=2e-3, err_msg=key)


def test_the_eight_bit_pose_network_is_as_accurate():
    batch, path = batch_of(TASKS["pose"], 200), MODEL_FOLDER / "pose.onnx"
    posed = batch["right"].numpy() > 0
    crops, truth = batch["input"].numpy()[posed], batch["joints"].numpy()[posed]
    exact, fast = (
        np.linalg.norm(load_network("cpu", each)(crops)["centre"] - truth, axis=2).mean()
        for each in (path, eight_bit(path))
    )
    assert fast < 1.05 * exact


def test_the_losses_are_the_likelihoods_of_the_paper():
    batch = batch_of(TASKS["pose"])
    with torch.no_grad():
        out = shipped("pose")(batch["input"])
    losses, seen = hmdn_losses(out, batch["joints"], batch["visible"]), out.visibility.sigmoid()
    constant = 1.5 * np.log(2 * np.pi)
    single = Normal(out.centre, out.sigma[..., None]).log_prob(batch["joints"]).sum(dim=2)
    parts = Independent(Normal(out.part_centres.transpose(2, 3), out.part_sigmas[..., None]), 1)
    multi = MixtureSameFamily(Categorical(logits=out.part_weights), parts).log_prob(batch["joints"])
    torch.testing.assert_close(losses["single"], -seen * (single + constant), atol=1e-3, rtol=1e-4)
    torch.testing.assert_close(
        losses["multi"], (seen - 1) * (multi + constant), atol=1e-3, rtol=1e-4
    )


@pytest.mark.parametrize("name", TASKS)
def test_a_new_network_learns_a_batch(name):
    task, totals = TASKS[name], []
    torch.manual_seed(0)
    batch, network = (
        batch_of(task),
        task.network(type(task.design)()).to(memory_format=torch.channels_last),
    )
    optimiser = Optimiser(network, torch.float32)
    for _ in range(12):
        losses = task.losses(network(batch["input"]), batch)
        network.zero_grad()
        sum(losses.values()).backward()
        optimiser.step(0.004)
        totals.append(losses["distance" if name == "pose" else "box"].item())
    assert totals[-1] < 0.6 * totals[0]


def test_train_resumes_from_the_shipped_weights_repeats_and_gives_a_usable_model(
    tmp_path, monkeypatch
):
    monkeypatch.setitem(TASKS, "pose", replace(TASKS["pose"], batch_size=16))
    for folder in ("a", "b"):
        assert main(["train", "-o", str(tmp_path / folder), "--steps", "3", "--device", "cpu"]) == 0
    first, second = ((tmp_path / folder / "pose.onnx").read_bytes() for folder in ("a", "b"))
    assert first == second
    assert b"site-packages" not in first
    before, samples = weights.load(TASKS["pose"], MODEL_FOLDER / "pose.onnx")
    after, more = weights.load(TASKS["pose"], tmp_path / "a" / "pose.onnx")
    assert more == samples + 48
    assert not torch.equal(before.cell_head.weight, after.cell_head.weight)
    assert len(Tracker(model=tmp_path / "a").update(SimulatedVideo().render(0).frame)) == 2


def test_train_from_scratch_replaces_no_weights(tmp_path, capsys):
    (tmp_path / "pose.onnx").write_text("precious")
    assert main(["train", "-o", str(tmp_path), "--from-scratch"]) == 1
    assert "new folder" in capsys.readouterr().err
    assert (tmp_path / "pose.onnx").read_text() == "precious"


def test_a_wider_network_has_the_square_of_the_weights_and_needs_a_new_start(tmp_path, capsys):
    task = TASKS["pose"]
    assert task.design.widened(1) == task.design
    usual, wide = (task.network(task.design.widened(factor)) for factor in (1, 2))
    assert wide.decode[0][0].weight.numel() == 4 * usual.decode[0][0].weight.numel()
    assert wide.eval()(torch.zeros(1, *task.input_shape)).centre.shape == (1, 21, 3)
    assert main(["train", "-o", str(tmp_path / "new"), "--width", "2"]) == 1
    assert "--from-scratch" in capsys.readouterr().err and not (tmp_path / "new").exists()


def test_a_fitted_prior_puts_the_wrist_below_the_fingers():
    prior = fit_prior(seed=0, crops=100, features=8)
    joints = prior.mean_joints(prior.mean_mask)
    assert joints[0, 1] > 0.2 > joints[9, 1]


def test_the_shipped_model_is_under_20_megabytes():
    assert sum(path.stat().st_size for path in MODEL_FOLDER.iterdir()) < 20e6
