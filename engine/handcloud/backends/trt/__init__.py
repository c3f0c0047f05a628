"""TensorRT. Importing this package loads none of NVIDIA's libraries."""

import pkgutil
from importlib.util import find_spec
from typing import Any

from handcloud.backends.nvidia import driver_problem


def installed_package() -> str | None:
    """The extra brings `tensorrt_rtx`, so whoever has `tensorrt` as well has chosen it."""
    return next(filter(find_spec, ("tensorrt", "tensorrt_rtx")), None)


def problem() -> str | None:
    if not (installed_package() and all(map(find_spec, ("cuda", "onnx")))):
        return 'run pip install ".[tensorrt]" in the handcloud folder'
    return driver_problem()


def __getattr__(name: str) -> Any:
    if name != "Network":
        raise AttributeError(name)
    return pkgutil.resolve_name(f"{__name__}.network:Network")
