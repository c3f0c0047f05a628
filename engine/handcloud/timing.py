"""The time that each stage takes."""

from time import perf_counter


class StageTimer:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        """For each stage that has run since `restart`."""

    def restart(self) -> None:
        self.seconds = {}

    def __call__(self, stage: str) -> "_Lap":
        """A context whose time is added to the stage's."""
        return _Lap(self.seconds, stage)


class _Lap:
    def __init__(self, seconds: dict[str, float], stage: str) -> None:
        self._seconds, self._stage = seconds, stage

    def __enter__(self) -> None:
        self._began = perf_counter()

    def __exit__(self, *_: object) -> None:
        seconds = perf_counter() - self._began
        self._seconds[self._stage] = self._seconds.get(self._stage, 0.0) + seconds
