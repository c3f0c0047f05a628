"""Which back end is taken, and the check that comes first."""

import json
import shutil
import subprocess
import sys
import warnings
from dataclasses import asdict
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest

from handcloud import backends
from handcloud.backends import (
    check,
    choose_backend,
    compare,
    nvidia,
    onnx_cuda,
    passes,
    pytorch,
    trt,
)
from handcloud.backends.errors import BackendError
from handcloud.errors import HandcloudWarning
from handcloud_assets import DETECTOR_FILE, MODEL_FOLDER, POSE_FILE

PASSED = check.Check(None, [check.Trial(POSE_FILE, [2, 3, 64, 64], 0.0012, 0.25, 1.5)])
PASSING = f"print({json.dumps(asdict(PASSED))!r})"
FAILING = "raise SystemExit(3)"


@pytest.fixture(autouse=True)
def fresh_checks():
    new_process()
    yield
    new_process()


def new_process():
    for kept in (passes.check_once, passes.is_worth_taking, passes._hardware, passes._packages):
        kept.cache_clear()


@pytest.fixture
def child(monkeypatch):
    """Makes TensorRT alone look installed. Call it with the program that does the check."""
    monkeypatch.setattr(trt, "problem", lambda: None)
    monkeypatch.setattr(onnx_cuda, "problem", lambda: "not installed")
    monkeypatch.setattr(pytorch, "problem", lambda: "not installed")
    monkeypatch.setattr(nvidia, "_LIST_GPUS", python("print('GPU-1, RTX 4070, 580.1')"))
    return lambda code: monkeypatch.setattr(check, "_CHILD", python(code))


def python(code):
    return sys.executable, "-S", "-c", code


def next_start(folder=MODEL_FOLDER, name="tensorrt"):
    new_process()
    return choose_backend(name, folder)


@pytest.mark.skipif(not nvidia.driver_problem(), reason="there is an NVIDIA driver")
def test_without_a_gpu_auto_is_silent_and_neither_imports_nor_starts_anything():
    code = """
import sys
from handcloud.backends import choose_backend
sys.addaudithook(lambda event, _: event == "subprocess.Popen" and print(event))
heavy = {"cuda", "tensorrt", "tensorrt_rtx", "torch", "onnx", "handcloud.backends.check"}
print(choose_backend("auto"), heavy & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("cpu set()\n", "")


def test_a_missing_back_end_asked_for_by_name_says_what_to_install(monkeypatch):
    monkeypatch.setattr(trt, "find_spec", lambda _: None)
    with pytest.raises(BackendError, match=r'pip install ".\[tensorrt\]"'):
        choose_backend("tensorrt")


def test_a_back_end_that_passes_is_taken_and_checked_once(child):
    child(PASSING)
    assert choose_backend("auto") == "tensorrt"
    child(FAILING)
    assert next_start() == "tensorrt"
    assert choose_backend("cpu") == "cpu"


@pytest.mark.parametrize("change", ["model", "driver", "choice of GPU", "library", "no nvidia-smi"])
def test_a_pass_holds_only_while_nothing_changes(child, monkeypatch, tmp_path, change):
    shutil.copy(MODEL_FOLDER / POSE_FILE, tmp_path)
    child(PASSING)
    next_start(tmp_path)
    child(FAILING)
    next_start(tmp_path)
    match change:
        case "model":
            (tmp_path / POSE_FILE).write_bytes(b"retrained")
        case "driver":
            monkeypatch.setattr(nvidia, "_LIST_GPUS", python("print('GPU-1, RTX 4070, 590.1')"))
        case "choice of GPU":
            monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "7")
        case "library":
            upgraded = [*passes.distributions(), SimpleNamespace(name="TensorRT", version="99")]
            monkeypatch.setattr(passes, "distributions", lambda: upgraded)
        case "no nvidia-smi":
            monkeypatch.setattr(nvidia, "_LIST_GPUS", [tmp_path / "absent"])
    with pytest.raises(BackendError, match="status 3"):
        next_start(tmp_path)


def test_the_library_that_passes_is_taken_and_remembered(child, monkeypatch):
    monkeypatch.setattr(trt, "LIBRARIES", ["tensorrt", "tensorrt_rtx"])
    child(f"import sys; assert sys.argv[3] == 'tensorrt_rtx'; {PASSING}")
    assert (next_start(), trt.LIBRARIES[0]) == ("tensorrt", "tensorrt_rtx")
    trt.LIBRARIES.sort()
    child(FAILING)
    assert (next_start(), trt.LIBRARIES[0]) == ("tensorrt", "tensorrt_rtx")


@pytest.mark.skipif(not find_spec("tensorrt_rtx"), reason="needs tensorrt-rtx")
def test_an_old_tensorrt_is_named_and_hides_no_other_from_the_real_child(monkeypatch, tmp_path):
    (tmp_path / "tensorrt.py").write_text("__version__ = '8.6.1'")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(trt, "LIBRARIES", ["tensorrt", "tensorrt_rtx"])
    problem = passes.check_again("tensorrt", MODEL_FOLDER).problem
    assert problem.startswith("tensorrt: version 8.6.1 is older than 10.3; tensorrt_rtx: cuda")


def test_auto_passes_over_a_gpu_that_is_no_faster_and_times_it_once(child, monkeypatch):
    slow = check.Check(None, [check.Trial(POSE_FILE, [2, 3, 64, 64], 0.0012, 1.4, 1.5)])
    child(f"print({json.dumps(asdict(slow))!r})")
    assert next_start(name="auto") == "cpu"
    child(PASSING)
    assert (next_start(name="auto"), next_start()) == ("cpu", "tensorrt")
    monkeypatch.setattr(pytorch, "problem", lambda: None)
    assert next_start(name="auto") == "torch"


@pytest.mark.parametrize("has_nvidia_smi", [True, False])
def test_auto_waits_for_a_failing_check_and_warns_only_once(child, monkeypatch, has_nvidia_smi):
    if not has_nvidia_smi:
        monkeypatch.setattr(nvidia, "_LIST_GPUS", python(FAILING))
    child(FAILING)
    with pytest.warns(HandcloudWarning, match="doctor --gpu checks it again"):
        assert next_start(name="auto") == "cpu"
    child(PASSING)
    with warnings.catch_warnings(action="error"):
        assert next_start(name="auto") == "cpu"
    passes.check_again("tensorrt", MODEL_FOLDER)
    assert next_start(name="auto") == "tensorrt"


def test_a_frame_takes_two_crops_and_a_share_of_the_detector():
    trials = [check.Trial(POSE_FILE, [n, 4, 64, 64], 0, 0.1 * n, n) for n in (1, 2, 7)]
    timed = check.Check(None, [check.Trial(DETECTOR_FILE, [1, 4, 144, 192], 0, 0.6, 3), *trials])
    assert timed.summary() == (
        "passed: 0.30 ms a frame for two hands, CPU 2.50 ms; fast enough for auto"
    )


def test_a_back_end_that_failed_is_checked_again_when_asked_for_by_name(child):
    child(FAILING)
    with pytest.raises(BackendError):
        next_start()
    child(PASSING)
    assert next_start() == "tensorrt"


def test_a_pass_is_forgotten_when_the_network_fails_to_load(child, monkeypatch):
    def full_gpu(_):
        raise BackendError("out of memory")

    child(PASSING)
    next_start()
    child(FAILING)
    monkeypatch.setitem(vars(trt), "Network", full_gpu)
    with pytest.raises(BackendError, match="out of memory"):
        backends.load_network("tensorrt", MODEL_FOLDER / POSE_FILE)
    with pytest.raises(BackendError, match="status 3"):
        next_start()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import os, signal; os.kill(os.getpid(), signal.SIGKILL)", r"crashed \(Killed"),
        (f"{PASSING}; raise SystemExit(3)", "ended with status 3"),
        ("import time; time.sleep(60)", "did not finish"),
        ("""print('{"problem": "it differs", "trials": []}')""", "it differs"),
    ],
    ids=["crash", "status", "hang", "mismatch"],
)
def test_after_a_failed_check_auto_says_why_and_a_name_fails(child, monkeypatch, code, cause):
    child(code)
    monkeypatch.setattr(check, "TIME_LIMIT_SECONDS", 0.2 if "sleep" in code else 60)
    with pytest.warns(HandcloudWarning, match=f"tensorrt back end cannot run: .*{cause}"):
        assert choose_backend("auto") == "cpu"
    with pytest.raises(BackendError, match=cause):
        choose_backend("tensorrt")


def test_the_real_child_reports_trials_or_the_cause(tmp_path):
    passed = check.check_in_child("cpu", MODEL_FOLDER)
    assert passed.problem is None
    assert [trial.error for trial in passed.trials] == [0] * 4
    assert "is not a model folder" in check.check_in_child("cpu", tmp_path).problem


@pytest.mark.parametrize("fault", ["scaled", "NaN", "missing", "rows swapped", "stale"])
def test_wrong_outputs_fail_the_comparison(monkeypatch, fault):
    def load(backend, path):
        network, first = backends.load_network("cpu", path), {}

        def faulty(batch):
            outputs = network(first.setdefault(batch.shape, batch) if fault == "stale" else batch)
            good = outputs.pop("mask")
            wrong = {"scaled": 1.05 * good, "NaN": np.nan * good, "rows swapped": good[::-1]}
            return outputs if fault == "missing" else outputs | {"mask": wrong.get(fault, good)}

        return network if backend == "cpu" else faulty

    monkeypatch.setattr(compare, "load_network", load)
    monkeypatch.setattr(compare, "_least_ms", lambda *_: 0)
    assert "differs from the CPU's" in compare.compare("faulty", MODEL_FOLDER).problem


def test_doctor_always_checks_and_later_starts_follow_its_result(child, monkeypatch, capsys):
    from handcloud_app.cli.main import main

    monkeypatch.setattr("handcloud_app.cli.doctor.find_cameras", dict)
    child(PASSING)
    assert main(["doctor", "--gpu"]) == 0
    assert "0.25 ms, CPU   1.50 ms, differs by 0.12%" in capsys.readouterr().out
    child(FAILING)
    assert next_start() == "tensorrt"
    assert main(["doctor", "--gpu"]) == 1
    assert "failed: its check ended" in capsys.readouterr().out
    with pytest.raises(BackendError, match="status 3"):
        next_start()


@pytest.mark.skipif(not onnx_cuda.problem(), reason="the CUDA provider can run")
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_the_cuda_provider_never_falls_back_to_the_cpu_unnoticed(capsys):
    with pytest.raises(BackendError, match="ONNX Runtime"):
        backends.load_network("cuda", MODEL_FOLDER / POSE_FILE)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("name", backends.GPU_BACKENDS)
def test_on_a_real_gpu_the_check_passes(name):
    if problem := backends.available_backends()[name]:
        pytest.skip(problem)
    assert choose_backend(name) == name


@pytest.mark.skipif(bool(nvidia.driver_problem()), reason="there is no NVIDIA driver")
def test_a_real_gpu_is_described_alike_each_time():
    assert "GPU-" in nvidia.gpus_and_driver()
    assert nvidia.gpus_and_driver() == nvidia.gpus_and_driver()
