import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np
import pytest
from gpu_fixtures import skip_without_gpu, stand_in_for_cuda  # noqa: F401

from handcloud import Camera
from handcloud.backends import compare, load_network
from handcloud.backends.cache import CacheEntry
from handcloud.backends.errors import BackendError
from handcloud.backends.trt import LIBRARIES
from handcloud.core.camera import MAX_FIELD_OF_VIEW_DEGREES
from handcloud.errors import HandcloudWarning
from handcloud.perception.features import reduced_camera
from handcloud.tracking.tracker import MAX_HANDS
from handcloud_assets import DETECTOR_FILE, MODEL_FOLDER, POSE_FILE

pytest.importorskip(LIBRARIES[0])

import onnx
import tensorrt_stand_in

from handcloud.backends.trt import build, engine
from handcloud.backends.trt.gpu import Gpu
from handcloud.backends.trt.half import to_half
from handcloud.backends.trt.library import IS_RTX, trt

DETECTOR, POSE = MODEL_FOLDER / DETECTOR_FILE, MODEL_FOLDER / POSE_FILE
RTX_4070 = Gpu("GeForce RTX 4070", (8, 9))
rtx_only = pytest.mark.skipif(not IS_RTX, reason="needs tensorrt-rtx")
half_once = cache(to_half)


@pytest.fixture
def builds(cuda, monkeypatch):
    """Stands in for TensorRT's runtime, and lists the engines that get built."""
    built = []
    monkeypatch.setattr(trt, "Runtime", partial(tensorrt_stand_in.Runtime, cuda))
    monkeypatch.setattr(engine, "build_engine", lambda p, _: built.append(p) or half_once(p))
    return built


@pytest.fixture(params=["stand-in", "real GPU"])
def either_tensorrt(request):
    request.getfixturevalue("builds") if request.param == "stand-in" else skip_without_gpu()


@rtx_only
@pytest.mark.parametrize("path", [DETECTOR, POSE], ids=["detector", "pose"])
def test_real_engines_build_and_hold_half_size_weights(path):
    halves = [t for t in onnx.load_from_string(half_once(path)).graph.initializer if t.dims]
    weights = sum(np.prod(t.dims) for t in halves if t.data_type == onnx.TensorProto.FLOAT16)
    assert 0.45 < 2 * weights / path.stat().st_size <= 0.5
    assert len(build.build_engine(path, RTX_4070)) > 2 * weights


@rtx_only
def test_a_gpu_that_tensorrt_rtx_lacks_is_named():
    with pytest.raises(BackendError, match="does not support the Tesla P4; install tensorrt"):
        build.build_engine(DETECTOR, Gpu("Tesla P4", (6, 1)))


@rtx_only
def test_an_operator_that_tensorrt_lacks_is_named(tmp_path, capfd):
    model = onnx.parser.parse_model(
        '<ir_version: 10, opset_import: ["": 18]> g (float[N,4,4] input) => (float[N] out)'
        "{ out = Det(input) }"
    )
    onnx.save(model, tmp_path / "odd.onnx")
    with pytest.raises(BackendError, match=r"cannot read .*odd.onnx: Det: UNSUPPORTED"):
        build.build_engine(tmp_path / "odd.onnx", RTX_4070)
    printed = capfd.readouterr()
    assert "TensorRT: " in printed.err
    assert printed.out == ""


def test_engines_take_the_most_that_the_tracker_can_give():
    focal = 500 / np.tan(np.radians(MAX_FIELD_OF_VIEW_DEGREES - 0.2) / 2)
    assert reduced_camera(Camera(1000, 1000, focal, focal, 500, 500)).width <= build.SIDES[-1]
    assert build.BATCHES[-1] >= 2 * MAX_HANDS


@pytest.mark.parametrize(
    ("path", "shapes"),
    [
        (DETECTOR, [(1, 4, 144, 192), (1, 4, 16, 16), (1, 4, 80, 48), (1, 4, 144, 192)]),
        (POSE, [(count, 4, 64, 64) for count in (4, 3, 1, 33)]),
    ],
    ids=["detector", "pose"],
)
def test_changing_shapes_match_the_cpu_and_earlier_results_stay(either_tensorrt, path, shapes):
    network, reference = load_network("tensorrt", path), load_network("cpu", path)
    batches = [compare.sample(np.random.default_rng(n), shape) for n, shape in enumerate(shapes)]
    for outputs, batch in zip([network(batch) for batch in batches], batches, strict=True):
        assert 0 < compare.difference(outputs, reference(batch)) < compare.TOLERANCE


def test_threads_may_share_a_network(either_tensorrt):
    network = load_network("tensorrt", POSE)
    batches = [compare.sample(np.random.default_rng(n), (1, 4, 64, 64)) for n in range(8)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(network, batches))
    np.testing.assert_equal(together, [network(batch) for batch in batches])


def test_hands_are_tracked_as_on_the_cpu(either_tensorrt, metres_from_the_cpu):
    assert metres_from_the_cpu("tensorrt") < 0.003


def test_plain_tensorrt_needs_no_runtime_configuration_which_jetpack_6_lacks(builds, monkeypatch):
    monkeypatch.setattr(engine, "IS_RTX", False)
    monkeypatch.delattr(tensorrt_stand_in.Engine, "create_runtime_config", raising=False)
    batch = compare.sample(np.random.default_rng(0), (1, 4, 32, 32))
    outputs, reference = (load_network(name, DETECTOR)(batch) for name in ("tensorrt", "cpu"))
    assert 0 < compare.difference(outputs, reference) < compare.TOLERANCE


def test_a_batch_of_any_size_is_one_launch_and_allocates_nothing(cuda, builds):
    network = load_network("tensorrt", POSE)
    cuda.calls.clear()
    for count in (1, 5, 64):
        assert len(network(np.zeros((count, 4, 64, 64), np.float32))["presence"]) == count
    assert cuda.calls == ["cudaGraphLaunch", "cudaStreamSynchronize"] * 3
    assert len(cuda.streams) == 1
    with pytest.raises(BackendError, match=r"could not take an input of shape \(128, 4"):
        network(np.zeros((65, 4, 64, 64), np.float32))


def test_an_engine_is_built_once_for_each_model_gpu_and_version(
    cuda, builds, monkeypatch, tmp_path, capsys
):
    path = shutil.copy(DETECTOR, tmp_path / DETECTOR_FILE)
    changes = [
        lambda: None,
        lambda: setattr(cuda, "name", b"GeForce RTX 4090"),
        lambda: monkeypatch.setattr(trt, "__version__", "99"),
        lambda: onnx.save(onnx.compose.add_prefix(onnx.load(path), "x", rename_inputs=False), path),
    ]
    for count, change in enumerate(changes, 1):
        change()
        load_network("tensorrt", path)
        load_network("tensorrt", path)
        assert len(builds) == count
        message = f"building a TensorRT engine of detector.onnx for the {cuda.name.decode()};"
        assert capsys.readouterr().err.count(message) == 1


@pytest.mark.parametrize("damage", ["emptied", "cut short", "one bit", "refused"])
def test_a_damaged_or_stale_engine_is_rebuilt(builds, cache_folder, damage):
    load_network("tensorrt", DETECTOR)
    (file,) = cache_folder.glob("*.engine")
    good = file.read_bytes()
    if damage == "refused":
        entry = CacheEntry([], "", "")
        entry.path = file
        entry.write(b"stale")
    else:
        flipped = good[:-1] + bytes([good[-1] ^ 1])
        file.write_bytes({"emptied": b"", "cut short": good[:999], "one bit": flipped}[damage])
    load_network("tensorrt", DETECTOR)
    assert len(builds) == 2
    assert file.read_bytes() == good


@rtx_only
def test_compiled_kernels_are_kept_for_the_next_start(cuda, builds):
    for _ in range(2):
        load_network("tensorrt", DETECTOR)(np.zeros((1, 4, 32, 32), np.float32))
    assert cuda.calls.count("compile") == 1


def test_a_cache_that_cannot_be_written_costs_only_time(builds, cache_folder):
    cache_folder.write_text("a file is in the way")
    with pytest.warns(HandcloudWarning, match="every start will be slow"):
        outputs = load_network("tensorrt", DETECTOR)(np.ones((1, 4, 32, 32), np.float32))
    assert outputs["score"].shape == (1, 1, 4, 4)
