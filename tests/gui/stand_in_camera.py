"""A camera for the tracking process, steered by files. `[kinect:]FOLDER.camera` is its SOURCE."""

import itertools
import threading
import time
from dataclasses import replace
from pathlib import Path

from handcloud import open_source
from handcloud.errors import CameraError
from handcloud.sources import LiveSource
from handcloud.sources.live import Device


class StandIn(Device):
    """Loops the folder's clip.mcap. While it has a file `unplugged`, it is silent and hangs."""

    def __init__(self, address):
        self.address = address
        self._unplugged = Path(address) / "unplugged"
        if self._unplugged.exists():
            raise CameraError("absent")
        with open_source(Path(address) / "clip.mcap") as clip:
            self._frames = itertools.cycle(list(clip))

    @staticmethod
    def find():
        return []

    def read(self):
        time.sleep(1 / 15)
        if not self._unplugged.exists():
            return replace(next(self._frames), time=time.monotonic())

    def close(self):
        if self._unplugged.exists():
            threading.Event().wait()


def open_any(source):
    if source.name.endswith(".camera"):
        return LiveSource(StandIn, source.name.removeprefix("kinect:"), source.name)
    return source.open()
