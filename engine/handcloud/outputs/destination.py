"""Opens files for writing, so that a failure costs nothing that was there before."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from handcloud.errors import InputError


def check_destination(path: Path, overwrite: bool) -> None:
    """Refuse, before any work is done, a file that cannot or should not be written."""
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} exists; choose another name, or give --overwrite")
    in_place = path.exists() and not path.is_file()  # a pipe or a device
    folder_allows = in_place or os.access(os.path.dirname(os.path.realpath(path)), os.W_OK)
    if not folder_allows or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"cannot write {path}: permission denied")


def check_not_source(path: Path, source: str | os.PathLike[str]) -> None:
    """Refuse to write over the file that is being read, or over a part of a ROS 2 bag folder."""
    source = Path(os.path.expanduser(source))
    parts = source.glob("*.mcap") if os.path.isfile(source / "metadata.yaml") else [source]
    if path.exists() and any(os.path.exists(part) and path.samefile(part) for part in parts):
        raise InputError(f"{path} is the source; write to another file")


@contextmanager
def open_destination(path: Path, overwrite: bool) -> Iterator[BinaryIO]:
    """A new file is written in place. An old one is replaced when the block ends without error.

    Until then the new bytes go to NAME.new-XXXXXXXX.EXT, which a failure keeps unless it is
    empty: a camera's frames cannot be had again.
    """
    check_destination(path, overwrite)
    old = path.resolve() if path.is_file() else None
    written = path
    if old:
        descriptor, name = tempfile.mkstemp(old.suffix, f"{old.stem}.new-", old.parent)
        os.close(descriptor)
        written = Path(name)
        with suppress(OSError):  # a memory card has no modes
            shutil.copymode(old, written)
    file = written.open("wb" if overwrite else "xb")
    try:
        yield file
        with blamed_on(path), file:
            file.flush()
            if written.is_file():
                os.fsync(file.fileno())
        if old:
            written.replace(old)
    except BaseException as error:
        with suppress(OSError):
            file.close()
        if written.is_file() and not written.stat().st_size:
            written.unlink()
        elif old:
            error.add_note(f"{path} is unchanged, and what was written is in {written}")
        raise


@contextmanager
def blamed_on(name: object) -> Iterator[None]:
    """The system reports a full disk without saying which file was being written."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(name)
        raise
