"""ONNX Runtime on the CPU."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, InvalidProtobuf

from handcloud.errors import InputError, reworded


def problem() -> str | None:
    """ONNX Runtime is part of every install."""
    return None


class Session:
    """A network on one of ONNX Runtime's providers, which is a name or (name, settings).

    `sizes` fix the input's dimensions of those names.
    """

    def __init__(self, path: Path, provider: Any, **sizes: int) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        for name, size in sizes.items():
            options.add_free_dimension_override_by_name(name, size)
        self._session = onnxruntime.InferenceSession(
            path, options, [provider], enable_fallback=False
        )
        self._names = [output.name for output in self._session.get_outputs()]
        self._channels = self._session.get_inputs()[0].shape[1]

    def __call__(self, batch: np.ndarray) -> dict[str, np.ndarray]:
        given = {"input": np.ascontiguousarray(batch[:, : self._channels])}
        return dict(zip(self._names, self._session.run(None, given), strict=True))


class Network(Session):
    """Takes one picture at a time: a batch is no faster, and a fixed shape saves 5%."""

    def __init__(self, path: Path) -> None:
        faults = Fail, InvalidArgument, InvalidProtobuf
        with reworded(InputError, f"{path} is not a usable ONNX network", *faults):
            super().__init__(path, "CPUExecutionProvider", batch=1)

    def __call__(self, batch: np.ndarray) -> dict[str, np.ndarray]:
        if len(batch) == 1:
            return super().__call__(batch)
        results = [self(picture[None]) for picture in batch]
        return {name: np.concatenate([each[name] for each in results]) for name in self._names}
