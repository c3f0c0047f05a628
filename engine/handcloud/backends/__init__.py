"""What runs the networks. A new back end is one module and one line in `_BACKENDS`."""

import importlib
import os
from pathlib import Path

from handcloud.backends.errors import BackendError
from handcloud.core.network import Network
from handcloud.errors import InputError
from handcloud_assets import MODEL_FOLDER

# Otherwise ONNX Runtime, once imported, keeps a device ID and reports its use over the network.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_BACKENDS = {
    "tensorrt": "handcloud.backends.trt",
    "cuda": "handcloud.backends.onnx_cuda",
    "torch": "handcloud.backends.pytorch",
    "cpu": "handcloud.backends.onnx_cpu",
}
"""In order of preference. Each module has `Network(path)` and a quick `problem()`.

A GPU's also has `LIBRARIES`, the installed packages that might run it. It uses the first.
Its networks may be called from several threads at once.
"""
BACKEND_NAMES = ("auto", *_BACKENDS)
GPU_BACKENDS = tuple(name for name in _BACKENDS if name != "cpu")


def available_backends() -> dict[str, str | None]:
    """Each back end's name, with None if all it needs is installed and otherwise what is not."""
    return {name: importlib.import_module(module).problem() for name, module in _BACKENDS.items()}


def choose_backend(name: str, folder: Path = MODEL_FOLDER) -> str:
    """The back end that `name` stands for. A GPU's must have passed its check on `folder`'s model.

    "auto" takes the first that has also measured faster than the CPU.

    Raises:
        BackendError: `name` is not "auto", and that back end is missing or fails its check.
    """
    if name not in BACKEND_NAMES:
        raise InputError(f"unknown back end {name!r}; choose from {', '.join(BACKEND_NAMES)}")
    if name == "cpu":
        return name
    problems = available_backends()
    if name == "auto":
        installed = (each for each in GPU_BACKENDS if not problems[each])
        return next((each for each in installed if _is_worth_taking(each, folder)), "cpu")
    if problem := problems[name] or _failed_check(name, folder):
        raise BackendError(f"the {name} back end cannot run: {problem}")
    return name


def load_network(backend: str, path: Path) -> Network:
    if not path.is_file():
        raise InputError(f"{path.parent} is not a model folder: it has no {path.name}")
    try:
        return importlib.import_module(_BACKENDS[backend]).Network(path)
    except BackendError:
        from handcloud.backends.passes import forget

        forget(backend, path.parent)  # so that the next start checks, and "auto" can pass it over
        raise


def libraries_of(backend: str) -> list[str]:
    """The packages that might run a GPU back end, with the preferred one first."""
    return importlib.import_module(_BACKENDS[backend]).LIBRARIES


def prefer_library(backend: str, library: str) -> None:
    """Call it before the first network is loaded: a process can hold only one TensorRT."""
    libraries_of(backend).sort(key=lambda each: each != library)


def _failed_check(backend: str, folder: Path) -> str | None:
    from handcloud.backends.passes import check_once

    return check_once(backend, folder).problem


def _is_worth_taking(backend: str, folder: Path) -> bool:
    from handcloud.backends.passes import is_worth_taking

    return is_worth_taking(backend, folder)
