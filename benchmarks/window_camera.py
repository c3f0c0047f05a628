"""The camera of the window's benchmarks: simulated frames from memory, 30 a second."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from handcloud import Frame, Recorder, open_source
from handcloud.sources import LiveSource, Source
from handcloud.sources.live import Device
from handcloud_app.gui.settings import SourceSettings

FPS = 30
FRAMES = 150


def record_scene(scene: str, path: Path) -> None:
    with open_source(scene) as source, Recorder(path) as recorder:
        for frame in itertools.islice(source, FRAMES):
            recorder.write(frame)


def back_and_forth(frames: list[Frame]) -> Iterator[Frame]:
    """For ever, and so that the hands never jump."""
    return itertools.cycle(frames + frames[-2:0:-1])


class MemoryCamera(Device):
    """Plays a recording for ever."""

    def __init__(self, address: str) -> None:
        self.address = address
        with open_source(address) as clip:
            frames = list(clip)
        self._frames = back_and_forth(frames)
        self._due = time.monotonic()

    @staticmethod
    def find() -> list[str]:
        return []

    def read(self) -> Frame:
        self._due += 1 / FPS
        time.sleep(max(self._due - time.monotonic(), 0))
        return replace(next(self._frames), time=self._due)

    def close(self) -> None:
        """It holds only memory."""


def open_camera(source: SourceSettings) -> Source:
    return LiveSource(MemoryCamera, source.name, source.name)
