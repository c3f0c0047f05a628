"""Where tracked hands go. A new file format is one module and one line in `FORMATS`."""

import importlib
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol

from handcloud.errors import InputError
from handcloud.frame import Frame
from handcloud.hand import Hand
from handcloud.outputs.destination import blamed_on, check_destination, open_destination

FORMATS = {
    ".jsonl": "jsonl",
    ".csv": "csv_table",
    ".npz": "npz",
    ".bvh": "bvh",
    ".mcap": "mcap_hands",
    ".mp4": "video",
    ".html": "report",
}
"""Each module has a `Writer` that takes an open binary file."""


class Writer(Protocol):
    def write(self, index: int, frame: Frame, hands: Sequence[Hand]) -> None: ...

    def close(self) -> None: ...


class _Named:
    """A writer whose failures say which file it writes."""

    def __init__(self, writer: Writer, path: Path) -> None:
        self._writer, self._path = writer, path

    def write(self, index: int, frame: Frame, hands: Sequence[Hand]) -> None:
        with blamed_on(self._path):
            self._writer.write(index, frame, hands)

    def close(self) -> None:
        with blamed_on(self._path):
            self._writer.close()


def check_output(path: Path, overwrite: bool) -> None:
    """Refuse, before any work is done, a path that `open_writer` would refuse."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"cannot write {path}: the name must end in one of {' '.join(FORMATS)}")
    check_destination(path, overwrite)


@contextmanager
def open_writer(path: str | os.PathLike[str], overwrite: bool = False) -> Iterator[Writer]:
    """A writer of the format that the extension names.

    An old file is replaced when the block ends, also by Ctrl-C, but not if it ends in an error.
    """
    path = Path(path)
    check_output(path, overwrite)
    module = importlib.import_module(f"{__name__}.{FORMATS[path.suffix.lower()]}")
    interruption = None
    with open_destination(path, overwrite) as file:
        with blamed_on(path):
            writer = _Named(module.Writer(file), path)
        with closing(writer):
            try:
                yield writer
            except KeyboardInterrupt as error:
                interruption = error
    if interruption:
        raise interruption
