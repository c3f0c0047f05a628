"""The results of a benchmark, as JSON and as tables."""

import json
import os
import platform
from dataclasses import asdict, dataclass

from cpuinfo import get_cpu_info

from handcloud.text_table import text_table
from handcloud_app.bench.stages import Run, Timing
from handcloud_app.bench.start_up import StartUp
from handcloud_app.bench.sweep import Case

TIMES = ("mean ms", "median ms", "p99 ms", "fps")


def hardware() -> str:
    processor = get_cpu_info().get("brand_raw", platform.machine())
    system = f"{platform.system()}, Python {platform.python_version()}"
    return f"{processor}, {os.cpu_count()} logical cores, {system}"


@dataclass(frozen=True)
class Report:
    source: str
    backend: str
    hardware: str
    start_up: StartUp
    run: Run
    sweep: list[Case]

    def json(self) -> str:
        fields = asdict(self)
        run, start_up = fields.pop("run"), fields.pop("start_up")
        fields |= {"start_up_s": start_up["seconds"], "peak_memory_mb": start_up["peak_memory_mb"]}
        return json.dumps(run | fields, indent=2)

    def text(self) -> str:
        run = self.run
        facts = {
            "source": f"{self.source}, {run.width}x{run.height}, {run.frames} frames, "
            f"{run.hands_found:.1f} hands a frame",
            "back end": self.backend,
            "hardware": self.hardware,
            "start-up": f"{self.start_up.seconds:.2f} s to the first result",
            "peak memory": f"{self.start_up.peak_memory_mb:.0f} MB",
        }
        stages = [
            (name, *times(each), f"{each.runs / run.frames:.0%}", f"{each.per_frame_ms:.2f}")
            for name, each in {**run.stages, "tracking": run.tracking, "total": run.total}.items()
        ]
        parts = [
            "\n".join(f"{name:<13}{fact}" for name, fact in facts.items()),
            text_table(("stage", *TIMES, "ran in", "ms a frame"), stages),
        ]
        if self.sweep:
            cases = [
                (f"{c.width}x{c.height}", str(c.hands), f"{c.hands_found:.1f}", *times(c.tracking))
                for c in self.sweep
            ]
            parts.append(text_table(("tracking", "hands", "found", *TIMES), cases))
        return "\n\n".join(parts)


def times(timing: Timing) -> tuple[str, ...]:
    """Mean, median and 99th percentile in milliseconds, and frames a second."""
    if not timing.runs:
        return ("-",) * len(TIMES)
    spans = timing.mean_ms, timing.median_ms, timing.p99_ms
    return *(f"{ms:.2f}" for ms in spans), f"{timing.fps:.0f}"
