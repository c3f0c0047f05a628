"""Where frames come from: cameras, files and the simulator."""

from handcloud.sources.base import Source
from handcloud.sources.clip import Clip, Reader
from handcloud.sources.live import Device, LiveSource
from handcloud.sources.registry import find_cameras, open_source
from handcloud.sources.replay import Replay

__all__ = [
    "Clip",
    "Device",
    "LiveSource",
    "Reader",
    "Replay",
    "Source",
    "find_cameras",
    "open_source",
]
