"""Turns a SOURCE such as `realsense` or `take1.mcap` into an open source.

A new camera or file type is one module and one line here. Modules load on first use, and
other packages' plug-ins only for a name that is unknown here.
"""

import inspect
import os
import pkgutil
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, TypedDict, Unpack

from handcloud.errors import CameraError, InputError, reworded
from handcloud.sources.base import Source
from handcloud.sources.clip import Clip
from handcloud.sources.color import no_color
from handcloud.sources.files.picture_files import PICTURE_FILES
from handcloud.sources.files.picture_folder import is_wildcard
from handcloud.sources.intrinsics import Cropped, Intrinsics
from handcloud.sources.live import LiveSource
from handcloud.sources.plugins import load_plugin, plugin_cameras, plugin_extensions

CAMERAS = {
    "realsense": "cameras.realsense:RealSense",
    "kinect": "cameras.kinect:Kinect",
    "kinect2": "cameras.kinect2:Kinect2",
    "azure-kinect": "cameras.azure_kinect:AzureKinect",
    "openni": "cameras.openni:OpenNI",
    "orbbec": "cameras.orbbec:Orbbec",
    "oak": "cameras.oak:Oak",
    "ros2": "ros2.camera:RosCamera",
}
FILES = {
    **dict.fromkeys((".mcap", ".bag", ".db3"), "files.bag_reader:open_bag_reader"),
    ".mkv": "files.azure_mkv:AzureMkvReader",
    ".oni": "files.oni:OniReader",
    ".r3d": "files.record3d:Record3dReader",
    **dict.fromkeys(PICTURE_FILES, "files.pictures:PictureReader"),
}
_RANGES = {"fps": (0.1, 500), "depth_unit": (1e-9, 1000)}


class SourceOptions(TypedDict, total=False):
    """What a file lacks, or how to set a camera. None means "not given"."""

    color: bool | None
    """Whether to read the colour pictures too. A source that has none is refused."""
    color_topic: str | None
    """The colour topic of a bag that has several."""
    intrinsics: Intrinsics | None
    """(fx, fy, cx, cy) in pixels, a file that holds them, or a camera model such as "d435"."""
    cropped: bool | None
    """Accepts intrinsics that no whole depth camera has, as the pictures were cut or stretched."""
    depth_unit: float | None
    """Metres for each unit of a stored value."""
    fps: float | None
    """A rate that replaces a file's times, or the rate to ask of a camera."""
    topic: str | None
    """The depth topic of a bag that has several."""
    resolution: tuple[int, int] | None
    """(width, height) to ask of a camera."""
    visual_preset: str | None
    """A RealSense visual preset, such as "high-accuracy"."""
    emitter: bool | None
    """Whether a stereo camera projects its pattern."""
    seed: int | None
    """The simulated camera's random seed."""


def open_source(
    spec: str | os.PathLike[str], *, mirrored: bool = False, **options: Unpack[SourceOptions]
) -> Source:
    """Opens `realsense[:SERIAL]`, `kinect`, `kinect2`, `azure-kinect`, `openni`, `orbbec`, `oak`,
    `ros2://TOPIC`, a camera that a plug-in adds, `simulated[:SCENE]`, a folder, a file, or pictures
    such as `take1/*_left.png`. `handcloud.sources.registry.SourceOptions` lists the options.

    `mirrored` declares that the pictures are mirror images; they are flipped on the way in.
    A camera or file that says so itself is flipped once, with or without it.

    Raises:
        InputError: the source cannot be read, or an option does not suit it.
        CameraError: the camera or its SDK is absent.
    """
    if not (spec and isinstance(spec, str | os.PathLike)):
        raise InputError(f"a source is the name of a camera, a folder or a file, not {spec!r}")
    _check_ranges(options)
    cropped, intrinsics = options.pop("cropped", None), options.get("intrinsics")
    if cropped and intrinsics is not None:
        options["intrinsics"] = Cropped(intrinsics)
    elif cropped:  # it is for a file beside the pictures
        options["cropped"] = True
    if not options.get("color"):
        options["color"] = None
        if options.get("color_topic"):
            raise InputError("--color-topic needs --color")
    source = _open(spec, mirrored, options)
    source.reads_color = bool(options["color"])
    return source


def _open(spec: str | os.PathLike[str], mirrored: bool, options: SourceOptions) -> Source:
    name = os.fspath(spec)
    kind, _, detail = spec.partition(":") if isinstance(spec, str) else ("", "", "")
    if kind in CAMERAS:
        return LiveSource(_bind(CAMERAS[kind], name, options), detail, name, mirrored)
    if kind == "simulated":
        from handcloud.simulation.rig import is_rig  # slow to import

        entry = "simulated:SimulatedRigReader" if is_rig(detail) else "simulated:SimulatedReader"
        return Clip(_bind(entry, name, options)(detail), name, mirrored)
    path = Path(os.path.expanduser(name))
    if kind and not path.exists() and kind in plugin_cameras():
        return LiveSource(_bind(kind, name, options), detail, name, mirrored)
    entry = _reader_for(path)
    fps = None if _takes(entry, "fps") else options.pop("fps", None)
    opener = _bind(entry, name, options)
    return Clip(opener(path), name, mirrored, fps=fps, reopen=partial(opener, path.absolute()))


def is_simulated(spec: str) -> bool:
    return spec.partition(":")[0] == "simulated"


def find_cameras() -> dict[str, list[str] | CameraError]:
    """For each kind of camera, the `SOURCE` of each one plugged in, or why none can be listed."""
    found: dict[str, list[str] | CameraError] = {}
    for kind in dict.fromkeys([*CAMERAS, *plugin_cameras()]):
        try:
            with reworded(CameraError, "cannot list them", Exception):
                addresses = _load(CAMERAS.get(kind, kind)).find()
            found[kind] = [f"{kind}:{address}" for address in addresses]
        except CameraError as error:
            found[kind] = error
    return found


def _reader_for(path: Path) -> str:
    if is_wildcard(path):
        return FILES[".png"]
    if not path.exists():
        names = ", ".join([*CAMERAS, *plugin_cameras(), "simulated"])
        raise InputError(f"{path} is not a file, a folder or one of: {names}")
    if path.is_dir():
        return FILES[".db3" if (path / "metadata.yaml").is_file() else ".png"]
    suffix = path.suffix.lower()
    if suffix not in FILES and suffix not in (added := plugin_extensions()):
        raise InputError(
            f"{path} is of an unknown type; readable are {', '.join([*FILES, *added])}"
        )
    if path.stat().st_size == 0:
        raise InputError(f"{path} is empty")
    return FILES.get(suffix, suffix)


def _load(entry: str) -> Any:
    """The class at a "module:Class" of this package, or that of a plug-in's name."""
    return pkgutil.resolve_name(f"{__package__}.{entry}") if ":" in entry else load_plugin(entry)


def _takes(entry: str, option: str) -> bool:
    return option in inspect.signature(_load(entry)).parameters


def _bind(entry: str, name: str, options: SourceOptions) -> partial[Any]:
    """The class behind `entry` with the given options, which its constructor must name."""
    given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
    if "color" in given and not _takes(entry, "color"):
        raise no_color(name, "only depth is read from this camera")
    for key in given:
        if not _takes(entry, key):
            raise InputError(f"{_flag(key)} does not apply to {name}")
    return partial(_load(entry), **given)


def _check_ranges(options: SourceOptions) -> None:
    for key, (least, most) in _RANGES.items():
        value = options.get(key)
        if not (value is None or (isinstance(value, Real) and least <= float(value) <= most)):
            raise InputError(f"{_flag(key)} must be from {least:g} to {most:g}, not {value!r}")


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")
