"""Files that hold depth pictures and nothing else. A new kind is one class and one line here."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np

from handcloud.errors import InputError, reworded, warn_of_cut
from handcloud.sources.files.decoding import check_size, checked_depth, decode_png
from handcloud.sources.files.viewer_snapshot import read_snapshot


class PictureFile(ABC):
    kind: str
    length = 1
    parallel = False
    """Whether decoding is worth several threads, and safe on them."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def values(self, page: int) -> np.ndarray:
        """(height, width) stored values, through `checked_depth`."""

    def close(self) -> None:  # noqa: B027 (most hold nothing open)
        """Releases the file."""


class Png(PictureFile):
    kind, parallel = "PNG", True

    def values(self, page: int) -> np.ndarray:
        with self.path.open("rb") as file:
            return decode_png(self.path, file)


class Tiff(PictureFile):
    kind, parallel = "TIFF", True

    def __init__(self, path: Path, content: BinaryIO | None = None) -> None:
        from tifffile import TiffFile

        super().__init__(path)
        with self._faults(), ExitStack() as opened:
            self._file: Any = opened.enter_context(TiffFile(content or path))
            pages, handle = self._file.pages, self._file.filehandle
            handle.set_lock(True)
            self.length = len(pages)
            # Beyond 4 GB, ImageJ lists only the first page; the others follow its pixels.
            self._unlisted = self.length == 1 and self._file.series[0].is_truncated
            handle.seek(pages.next_page_offset or 0)
            if self._unlisted:
                self.length = self._file.series[0].size // pages.first.size
            elif any(handle.read(self._file.tiff.offsetsize)):
                warn_of_cut(path, self.length, "the pages after them are lost")
            opened.pop_all()

    def values(self, page: int) -> np.ndarray:
        handle = self._file.filehandle
        with self._faults():
            with handle.lock:
                stored = self._file.pages[0 if self._unlisted else page]
                check_size(self.path, (*stored.shape, *stored.chunks))
                if self._unlisted:
                    start = stored.dataoffsets[0] + page * stored.nbytes
                    values = handle.read_array(
                        self._file.byteorder + stored.dtype.char, stored.size, start
                    )
                    return checked_depth(self.path, values.reshape(stored.shape))
            return checked_depth(self.path, stored.asarray(maxworkers=1))

    def close(self) -> None:
        self._file.close()

    def _faults(self) -> AbstractContextManager[None]:
        # The parser and each of its codecs have their own errors for bad bytes.
        return reworded(InputError, f"{self.path} is damaged, or is not a TIFF picture", Exception)


class Npy(PictureFile):
    kind = "NumPy"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.length = len(self._stack())

    def values(self, page: int) -> np.ndarray:
        return checked_depth(self.path, self._stack()[page])

    def _stack(self) -> np.ndarray:
        """(frames, ...), mapped afresh so that earlier frames leave the memory."""
        problem = f"{self.path} is cut short, or is not a NumPy array of numbers"
        faults = (ValueError, EOFError, SyntaxError, TokenError, OverflowError, TypeError)
        with reworded(InputError, problem, *faults):
            array = np.lib.format.open_memmap(self.path, "r")
        if array.size == 0:
            raise InputError(f"{self.path} holds no pixels")
        return array if array.ndim > 2 and array.shape[2] > 4 else array[None]


class ViewerRaw(PictureFile):
    kind = "raw"

    def values(self, page: int) -> np.ndarray:
        return read_snapshot(self.path)


PICTURE_FILES: dict[str, type[PictureFile]] = {
    ".png": Png,
    ".tif": Tiff,
    ".tiff": Tiff,
    ".npy": Npy,
    ".raw": ViewerRaw,
}
