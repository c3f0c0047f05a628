"""Sources that other packages add as entry points. They are looked up only for an unknown name."""

from importlib.metadata import entry_points
from typing import Any

from handcloud.errors import CameraError, InputError, reworded
from handcloud.sources.clip import Reader
from handcloud.sources.live import Device

GROUP = "handcloud.sources"


def plugin_cameras() -> list[str]:
    return sorted(name for name in entry_points(group=GROUP).names if not name.startswith("."))


def plugin_extensions() -> list[str]:
    return sorted(name for name in entry_points(group=GROUP).names if name.startswith("."))


def load_plugin(name: str) -> Any:
    """The `Reader` class of an extension such as ".abc", or the `Device` class of a camera."""
    base, error = (Reader, InputError) if name.startswith(".") else (Device, CameraError)
    entry = entry_points(group=GROUP)[name]
    with reworded(error, f"the plug-in {entry.value} does not load", Exception):
        loaded = entry.load()
    if not (isinstance(loaded, type) and issubclass(loaded, base)):
        raise error(
            f"the plug-in {entry.value} is no subclass of handcloud.sources.{base.__name__}"
        )
    return loaded
