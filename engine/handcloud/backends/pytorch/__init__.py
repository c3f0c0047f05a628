"""PyTorch on an NVIDIA GPU. Importing this package does not import torch, which takes seconds."""

import pkgutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from handcloud.backends.nvidia import driver_problem

LIBRARIES = ["torch"]


def problem() -> str | None:
    torch = find_spec("torch")
    if not (torch and torch.origin and find_spec("onnx")):
        return 'run pip install ".[torch]" in the handcloud folder'
    if missing := driver_problem():
        return missing
    if not any(Path(torch.origin).parent.glob("lib/*torch_cuda.*")):
        return "this torch was built without CUDA"
    return None


def __getattr__(name: str) -> Any:
    if name != "Network":
        raise AttributeError(name)
    return pkgutil.resolve_name(f"{__name__}.network:Network")
