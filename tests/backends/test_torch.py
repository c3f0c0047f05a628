"""The torch back end. Without a GPU, its operations run on the CPU, in a stand-in's graphs."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
import torch
from torch_cuda_stand_in import Cuda

from handcloud.backends import compare, load_network, pytorch
from handcloud.backends.errors import BackendError
from handcloud.backends.pytorch import network as torch_network
from handcloud.backends.pytorch.program import Program
from handcloud_assets import DETECTOR_FILE, MODEL_FOLDER, POSE_FILE

DETECTOR, POSE = MODEL_FOLDER / DETECTOR_FILE, MODEL_FOLDER / POSE_FILE
CPU = torch.device("cpu")
SHAPES = {
    DETECTOR: [(1, 4, 48, 64), (1, 4, 16, 16), (1, 4, 48, 64)],
    POSE: [(count, 4, 64, 64) for count in (4, 3, 1, 2)],
}
both_networks = pytest.mark.parametrize("path", SHAPES, ids=["detector", "pose"])


@pytest.fixture
def cuda(monkeypatch):
    monkeypatch.setattr(torch_network, "_READY_CROPS", 2)
    monkeypatch.setattr(torch_network, "_WARM_UP_RUNS", 0)
    return Cuda(monkeypatch)


@pytest.fixture(params=["stand-in", "real GPU"])
def either_cuda(request):
    if request.param == "stand-in":
        request.getfixturevalue("cuda")
    elif not torch.cuda.is_available():
        pytest.skip("torch has no GPU")


def batches_for(path):
    return [compare.sample(np.random.default_rng(n), s) for n, s in enumerate(SHAPES[path])]


def small_network(folder, body):
    text = '<ir_version: 10, opset_import: ["": 18]> g (float[N,4,4,4] input) => (out) ' + body
    onnx.save(onnx.parser.parse_model(text), folder / "small.onnx")
    return folder / "small.onnx"


def error_in_float32(path, batch):
    outputs = Program(path, CPU, torch.float32)(torch.tensor(batch))
    arrays = {name: each.numpy() for name, each in outputs.items()}
    return compare.difference(arrays, load_network("cpu", path)(batch))


@both_networks
def test_in_float32_the_operations_give_onnx_runtimes_results(path):
    assert error_in_float32(path, batches_for(path)[0]) < 1e-4


def test_a_clamp_may_also_be_exported_as_clip(tmp_path):
    path = small_network(tmp_path, '<float most = {0.25}> { out = Clip(input, "", most) }')
    assert error_in_float32(path, np.linspace(-1, 1, 64, dtype="f4").reshape(1, 4, 4, 4)) == 0


@both_networks
def test_a_run_reads_no_value_back_and_mixes_no_devices(path):
    """Either would break a capture. Tensors on the meta device have no values, and refuse both."""
    meta = torch.device("meta")
    outputs = Program(path, meta, torch.float16)(torch.zeros(SHAPES[path][0], device=meta))
    assert {(each.device, each.dtype) for each in outputs.values()} == {(meta, torch.float32)}


@pytest.mark.parametrize(
    ("body", "lack"),
    [
        ("{ out = Det(input) }", "Det, in .*small.onnx"),
        ("{ out = DepthToSpace<blocksize = 2>(input) }", "DepthToSpace with this mode"),
        ('<float[4] s = {1, 1, 2, 2}> { out = Resize<mode = "linear">(input, "", s) }', "Resize"),
    ],
)
def test_what_the_table_lacks_is_named(cuda, tmp_path, body, lack):
    with pytest.raises(BackendError, match=f"the torch back end lacks {lack}"):
        load_network("torch", small_network(tmp_path, body))


@both_networks
def test_in_fp16_changing_shapes_match_the_cpu_and_earlier_results_stay(either_cuda, path):
    network, reference = load_network("torch", path), load_network("cpu", path)
    batches = batches_for(path)
    for outputs, batch in zip([network(batch) for batch in batches], batches, strict=True):
        assert 1e-4 < compare.difference(outputs, reference(batch)) < compare.TOLERANCE


def test_a_call_is_one_replay_and_a_shape_is_captured_once(cuda):
    network = load_network("torch", POSE)
    assert (cuda.captures, cuda.replays) == (2, 0)
    for count in (1, 2, 3, 4):
        assert len(network(np.zeros((count, 4, 64, 64), np.float32))["presence"]) == count
    assert (cuda.captures, cuda.replays) == (3, 4)


def test_threads_may_share_networks_also_while_one_captures(either_cuda):
    networks = {path: load_network("torch", path) for path in SHAPES}
    jobs = [(networks[path], batch) for path in SHAPES for batch in batches_for(path)] * 2
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda job: job[0](job[1]), jobs))
    for (network, batch), outputs in zip(jobs, together, strict=True):
        np.testing.assert_equal(outputs, network(batch))


def test_the_callers_torch_settings_change_nothing(either_cuda):
    batch = batches_for(DETECTOR)[0]
    device = "cuda" if torch.cuda.is_available() else "cpu"
    with torch.inference_mode(), torch.autocast(device, torch.bfloat16):
        network = load_network("torch", DETECTOR)
        inside = network(batch)
    np.testing.assert_equal([inside, network(batch)], [load_network("torch", DETECTOR)(batch)] * 2)


def test_hands_are_tracked_as_on_the_cpu(either_cuda, metres_from_the_cpu):
    assert metres_from_the_cpu("torch") < 0.003


@pytest.mark.skipif(torch.cuda.is_available(), reason="torch has a GPU")
def test_without_a_gpu_it_never_falls_back_to_the_cpu():
    with pytest.raises(BackendError, match="torch could not start CUDA"):
        load_network("torch", POSE)


def test_a_build_without_cuda_is_told_from_its_files(monkeypatch, tmp_path):
    monkeypatch.setattr(pytorch, "driver_problem", lambda: None)
    monkeypatch.setattr(pytorch, "find_spec", lambda _: SimpleNamespace(origin=tmp_path / "x.py"))
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libtorch_cpu.so").touch()
    assert "built without CUDA" in pytorch.problem()
    (tmp_path / "lib/libtorch_cuda.so").touch()
    assert pytorch.problem() is None
