"""Intrinsics that a user or a side file states."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handcloud.camera import Camera
from handcloud.errors import InputError, naming, warn
from handcloud.json_file import reading_json
from handcloud.sources.presets import PRESETS

Intrinsics = str | os.PathLike[str] | Sequence[float]

INTRINSICS_HELP = f"fx,fy,cx,cy in pixels, an Open3D JSON file, or one of {', '.join(PRESETS)}"


@dataclass(frozen=True)
class Statement:
    """What one place says about a camera. None stands for what it leaves out."""

    origin: str
    pinhole: Sequence[float]
    """(fx, fy, cx, cy), pixels."""
    size: tuple[int, int] | None = None
    """(width, height) that `pinhole` holds for."""
    depth_unit: float | None = None
    fps: float | None = None

    def camera(self, size: tuple[int, int], depth_unit: float) -> Camera:
        """The camera for pictures of (width, height) `size`."""
        if self.size not in (None, size):
            raise InputError(
                f"{self.origin} is for {size_text(self.size)} pictures, but the depth is "
                f"{size_text(size)}; give the depth stream's own with --intrinsics"
            )
        fx, fy, cx, cy = self.pinhole
        with naming(self.origin):
            camera = Camera(*size, fx, fy, cx, cy, depth_unit)
        if not (self.size or (0.1 < cx / size[0] < 0.9 and 0.1 < cy / size[1] < 0.9)):
            warn(
                f"{self.origin} puts the centre of {size_text(size)} pictures at {cx:g},{cy:g}; "
                "unless they are cropped, it is for another size and the joints will be wrong"
            )
        return camera


def size_text(size: Sequence[int]) -> str:
    return "x".join(map(str, size))


def parse_intrinsics(given: Intrinsics, size: tuple[int, int]) -> Statement:
    """The `intrinsics` option, for pictures of (width, height) `size`."""
    if isinstance(given, str) and given.lower() in PRESETS:
        depth_unit, focal_lengths = PRESETS[given.lower()]
        if size not in focal_lengths:
            sizes = ", ".join(map(size_text, focal_lengths))
            raise InputError(
                f"{given} gives {sizes} depth, not {size_text(size)}; use --intrinsics fx,fy,cx,cy"
            )
        focal = focal_lengths[size]
        return Statement(given, (focal, focal, *_centre(size)), size, depth_unit)
    if isinstance(given, str | os.PathLike):
        path = Path(os.path.expanduser(given))
        if path.suffix.lower() == ".json" or os.path.isfile(path):
            return read_open3d_json(path)
        numbers: Sequence[str | float] = os.fspath(given).strip("[]()").replace(",", " ").split()
    else:
        numbers = given
    try:
        fx, fy, cx, cy = map(float, numbers)
    except (TypeError, ValueError):
        raise InputError(f"--intrinsics takes {INTRINSICS_HELP}; not {given!r}") from None
    return Statement("--intrinsics", (fx, fy, cx, cy))


def statement_from_view(origin: str, view: Sequence[float], size: tuple[int, int]) -> Statement:
    """From the horizontal and vertical field of view in radians, which is all OpenNI keeps."""
    if not all(0 < angle < math.pi for angle in view):
        raise InputError(f"{origin} has no field of view; give --intrinsics: {INTRINSICS_HELP}")
    focal = [side / 2 / math.tan(angle / 2) for side, angle in zip(size, view, strict=True)]
    return Statement(origin, (*focal, *_centre(size)), size)


def _centre(size: tuple[int, int]) -> list[float]:
    return [(side - 1) / 2 for side in size]


def read_open3d_json(path: Path) -> Statement:
    """Open3D's `intrinsic.json`: a column-major matrix, and a `depth_scale` that divides."""
    with reading_json(path) as fields:
        matrix = np.array(fields["intrinsic_matrix"], float)
        if matrix.size != 9:
            raise ValueError("intrinsic_matrix must be fx, 0, 0, 0, fy, 0, cx, cy, 1")
        matrix = matrix.reshape(3, 3)
        size = (int(fields["width"]), int(fields["height"]))
        scale, fps = (_positive(fields, key) for key in ("depth_scale", "fps"))
    # The zeros of a camera matrix tell a column-major one from a row-major one.
    if not matrix[:2, 2].any():
        matrix = matrix.T
    pinhole = (matrix[0, 0], matrix[1, 1], matrix[0, 2], matrix[1, 2])
    return Statement(str(path), pinhole, size, scale and 1 / scale, fps)


def _positive(fields: dict, key: str) -> float | None:
    if fields.get(key) is None:
        return None
    if not 0 < float(fields[key]) < math.inf:
        raise ValueError(f"{key} must be positive, not {fields[key]}")
    return float(fields[key])
