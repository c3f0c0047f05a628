"""Where frames come from: cameras, files and the simulator."""

from handcloud.sources.base import Source
from handcloud.sources.clip import Clip
from handcloud.sources.live import LiveSource
from handcloud.sources.registry import find_cameras, open_source
from handcloud.sources.replay import Replay

__all__ = [
    "Clip",
    "LiveSource",
    "Replay",
    "Source",
    "find_cameras",
    "open_source",
]
