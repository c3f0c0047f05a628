"""Checks a back end in a child process, where a driver's crash or hang harms nothing."""

import json
import signal
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from handcloud_assets import DETECTOR_FILE

TIME_LIMIT_SECONDS = 600
"""It includes building TensorRT's engines."""
_DETECTOR_SHARE = 1 / 6
"""Of the frames, while hands are followed."""
_WORTHWHILE_SHARE = 0.6
"""Of the time on one core. Two cores reach this, so a GPU must do better."""
_CHILD = (sys.executable, "-P", "-m", "handcloud.backends.compare")


@dataclass(frozen=True)
class Trial:
    """One network on one shape of input, beside ONNX Runtime on the CPU."""

    network: str
    shape: list[int]
    error: float
    """Of the output that differs most, as a share of its size in float32."""
    ms: float
    cpu_ms: float
    """Of the file that the CPU tracks with: the 8-bit copy, if there is one."""


@dataclass(frozen=True)
class Check:
    problem: str | None = None
    trials: list[Trial] = field(default_factory=list)

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> Self:
        """The reverse of `dataclasses.asdict`."""
        return cls(record["problem"], [Trial(**trial) for trial in record["trials"]])

    @property
    def frame_ms(self) -> tuple[float, float]:
        """The networks' time in a mean frame with two hands: on the back end, and on the CPU."""
        ms = cpu_ms = 0.0
        for trial in self.trials:
            runs = _DETECTOR_SHARE if trial.network == DETECTOR_FILE else trial.shape[0] == 2
            ms, cpu_ms = ms + runs * trial.ms, cpu_ms + runs * trial.cpu_ms
        return ms, cpu_ms

    @property
    def is_faster(self) -> bool:
        """Whether it passed, and tracking would gain by it."""
        ms, cpu_ms = self.frame_ms
        return not self.problem and ms < _WORTHWHILE_SHARE * cpu_ms

    def summary(self) -> str:
        """In one line."""
        if self.problem:
            return f"failed: {self.problem}"
        times = "{:.2f} ms a frame for two hands, CPU {:.2f} ms".format(*self.frame_ms)
        return f"passed: {times}; {'fast enough' if self.is_faster else 'too slow'} for auto"


def check_in_child(backend: str, folder: Path, library: str = "") -> Check:
    """Tries the networks in `folder` on `backend`, with `library` if it has a choice."""
    try:
        child = subprocess.run(
            [*_CHILD, backend, str(folder), library],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            timeout=TIME_LIMIT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return Check(f"its check did not finish in {TIME_LIMIT_SECONDS} s")
    if child.returncode < 0:
        return Check(f"its check crashed ({signal.strsignal(-child.returncode)})")
    if child.returncode or not child.stdout:
        return Check(f"its check ended with status {child.returncode} and no result")
    return Check.from_dict(json.loads(child.stdout))
