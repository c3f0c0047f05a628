"""Which files of a folder are its depth frames, and in what order."""

import re
from collections import Counter
from decimal import Decimal
from pathlib import Path

from handcloud.errors import InputError, warn
from handcloud.sources.files.picture_files import PICTURE_FILES

_NUMBER = re.compile(r"(\d+(?:\.\d+)?)")
_NAMED_STRAYS = 3


def list_pictures(folder: Path) -> list[Path]:
    if (inner := child(folder, "depth")) and inner.is_dir():
        folder = inner
    files = [
        file
        for file in folder.iterdir()
        if file.suffix.lower() in PICTURE_FILES and not file.name.startswith(".") and file.is_file()
    ]
    # Tools that save several streams in one folder put the stream in each name.
    named = [file for file in files if "depth" in file.stem.lower()]
    if len(named) > 1 or not _main_series(files):
        files = named or files
    # The RealSense Viewer saves a colourised PNG with each snapshot.
    files = [file for file in files if file.suffix.lower() == ".raw"] or files
    frames = _main_series(files) or files
    kinds = sorted(set(map(_kind, frames)))
    if not kinds:
        raise InputError(f"{folder} holds no depth pictures ({', '.join(PICTURE_FILES)})")
    if len(kinds) > 1:
        raise InputError(f"{folder} mixes {' and '.join(kinds)} files; keep one kind in a folder")
    if strays := sorted(file.name for file in set(files) - set(frames)):
        more = f" and {len(strays) - _NAMED_STRAYS} more" if strays[_NAMED_STRAYS:] else ""
        warn(
            f"{folder}: left out {', '.join(strays[:_NAMED_STRAYS])}{more}, "
            f"as the frames are named like {min(frames).name}"
        )
    return sorted(frames, key=_natural_order)


def child(folder: Path, *names: str) -> Path | None:
    """The first of `names` that is in `folder`, in upper or lower case."""
    children = {path.name.lower(): path for path in folder.iterdir()}
    return next((children[name] for name in names if name in children), None)


def _main_series(files: list[Path]) -> list[Path]:
    """Those whose names differ only in their numbers, if they are several and the majority."""
    patterns = {file: (_NUMBER.sub("0", file.stem.lower()), _kind(file)) for file in files}
    counts = Counter(patterns.values())
    return [file for file in files if counts[patterns[file]] > max(1, len(files) / 2)]


def _kind(file: Path) -> str:
    return PICTURE_FILES[file.suffix.lower()].kind


def _natural_order(file: Path) -> tuple[list[str | Decimal], str]:
    """2 before 10, and the time stamp 1.25 before 1.5."""
    parts = _NUMBER.split(file.stem.lower())
    return [Decimal(part) if place % 2 else part for place, part in enumerate(parts)], file.name
