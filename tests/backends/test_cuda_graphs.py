"""Buffers, streams and graphs, with a copy on the GPU in place of a network."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gpu_fixtures import skip_without_gpu, stand_in_for_cuda  # noqa: F401

from handcloud.backends.errors import BackendError
from handcloud.backends.trt import gpu

SHAPES = {"odd": (3, 7), "picture": (2, 3, 16, 16), "single": (1,)}


@pytest.fixture(params=["stand-in", "real GPU"])
def either_cuda(request):
    request.getfixturevalue("cuda") if request.param == "stand-in" else skip_without_gpu()


def copying_graph(stream, after_copy=lambda: None):
    inputs, outputs = gpu.Tensors(SHAPES), gpu.Tensors(SHAPES)
    source, target = inputs.addresses["odd"], outputs.addresses["odd"]
    size = inputs.addresses["single"] + 4 - source

    def enqueue():
        kind = gpu.cudart.cudaMemcpyKind.cudaMemcpyDeviceToDevice
        gpu.call(gpu.cudart.cudaMemcpyAsync, target, source, size, kind, stream.handle)
        after_copy()

    return gpu.Graph(stream, inputs, enqueue, outputs)


def assert_copies(graph, seed):
    rng = np.random.default_rng(seed)
    wanted = {name: rng.random(shape, np.float32) for name, shape in SHAPES.items()}
    for name, values in wanted.items():
        graph.inputs.arrays[name][:] = values
    graph.run()
    np.testing.assert_equal(graph.outputs.arrays, wanted)


def test_graphs_on_one_stream_replay_on_new_inputs_without_enqueuing_again(either_cuda):
    stream, enqueued = gpu.Stream(), []
    graphs = [copying_graph(stream, lambda: enqueued.append(1)) for _ in range(2)]
    for seed in range(6):
        assert_copies(graphs[seed % 2], seed)
    assert len(enqueued) == 4
    assert all(address % 256 == 0 for address in graphs[0].outputs.addresses.values())


def test_a_failure_during_capture_leaves_the_stream_usable(either_cuda):
    stream, runs_left = gpu.Stream(), [1]
    with pytest.raises(IndexError):
        copying_graph(stream, runs_left.pop)
    assert_copies(copying_graph(stream), 0)


def test_buffers_and_graphs_may_be_freed_while_another_graph_is_captured(either_cuda):
    dropped = [copying_graph(gpu.Stream()) for _ in range(2)]
    assert_copies(copying_graph(gpu.Stream(), dropped.pop), 0)
    assert not dropped


def test_a_pinned_array_outlives_its_owner(either_cuda):
    array = gpu.Tensors(SHAPES).arrays["picture"]
    assert not array.any()


def test_a_failed_call_is_named_with_its_cause_and_leaks_nothing(cuda):
    cuda.failing.add("cudaMallocHost")
    with pytest.raises(BackendError, match="cudaMallocHost failed: out of memory"):
        gpu.Tensors(SHAPES)


def test_on_a_real_gpu_another_librarys_kernel_is_captured():
    """As TensorRT does, CuPy gets only the addresses and the stream's handle."""
    skip_without_gpu()
    cupy = pytest.importorskip("cupy")
    square = cupy.RawKernel(
        """extern "C" __global__ void square(const float* given, float* result) {
            int at = blockIdx.x * blockDim.x + threadIdx.x;
            result[at] = given[at] * given[at];
        }""",
        "square",
    )
    stream, inputs, outputs = gpu.Stream(), gpu.Tensors(SHAPES), gpu.Tensors(SHAPES)
    addresses = tuple(np.uint64(each.addresses["picture"]) for each in (inputs, outputs))

    def enqueue():
        with cupy.cuda.ExternalStream(stream.handle):
            square((2 * 3,), (16 * 16,), addresses)

    graph = gpu.Graph(stream, inputs, enqueue, outputs)
    for seed in range(3):
        given = np.random.default_rng(seed).random(SHAPES["picture"], np.float32)
        inputs.arrays["picture"][:] = given
        graph.run()
        np.testing.assert_allclose(outputs.arrays["picture"], given**2, atol=1e-6)


def test_on_a_real_gpu_two_threads_capture_and_replay_at_once():
    def work(seed):
        graph = copying_graph(gpu.Stream())
        for step in range(20):
            assert_copies(graph, 20 * seed + step)
        return graph

    skip_without_gpu()
    with ThreadPoolExecutor(2) as pool:
        for graph in pool.map(work, range(20)):
            assert_copies(graph, 0)


def test_on_a_real_gpu_dropped_memory_comes_back_and_too_much_is_refused():
    skip_without_gpu()
    free = gpu.call(gpu.cudart.cudaMemGetInfo)
    for _ in range(8):
        assert gpu.DeviceMemory(free // 4).address
    with pytest.raises(BackendError, match="cudaMalloc failed: out of memory"):
        gpu.DeviceMemory(100 * free)
    assert_copies(copying_graph(gpu.Stream()), 0)
