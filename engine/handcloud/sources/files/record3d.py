"""Recordings of the iPhone app Record3D: a ZIP of `metadata`, `rgbd/N.depth` and `rgbd/N.jpg`."""

import math
import re
import zlib
from contextlib import ExitStack
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
import orjson
from imagecodecs import lzfse_decode

from handcloud.core.camera import Camera
from handcloud.core.frame import Frame
from handcloud.errors import InputError, naming, reworded
from handcloud.sources.clip import Reader
from handcloud.sources.color import ColorLens, no_color, scaled_view
from handcloud.sources.files.color_codecs import decode_compressed

MOST_ENTRY_BYTES = 2**27
"""An hour's metadata, with a pose for each frame at 60 a second, is about 50 MB."""
_DEPTH_NAME = re.compile(r"rgbd/(\d{1,9})\.depth")
_DAMAGE = (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


class Record3dReader(Reader):
    """Depth is LZFSE-compressed float32 metres. It shows the colour's view, often smaller."""

    def __init__(self, path: Path, *, color: bool = False) -> None:
        self._path = path
        problem = f"{path} is damaged, or is not a Record3D recording"
        faults = (*_DAMAGE, LookupError, TypeError, ArithmeticError)
        with ExitStack() as opened:
            file = opened.enter_context(path.open("rb"))
            with reworded(InputError, problem, *faults):
                self._zip = ZipFile(file)
                self._names = set(self._zip.namelist())
                matches = filter(None, map(_DEPTH_NAME.fullmatch, self._names))
                self._numbers = sorted((match[1] for match in matches), key=int)
                if not self._numbers:
                    raise InputError(f"{path} has no depth frames")
                metadata = orjson.loads(self._entry("metadata"))
                with naming(path):
                    self._color_camera = _color_camera(metadata)
                self._camera = self._depth_camera()
                self._times = _times(metadata, [int(number) for number in self._numbers])
            self.length = len(self._numbers)
            self.has_color = any(name.endswith(".jpg") for name in self._names)
            if color and not self.has_color:
                raise no_color(path, "it holds no .jpg pictures")
            self._color = ColorLens(self._color_camera) if color else None
            self._opened = opened.pop_all()

    def read(self, index: int) -> Frame:
        number, camera = self._numbers[index], self._camera
        with reworded(InputError, f"{self._path}: frame {index} is damaged", *_DAMAGE):
            depth = self._depth_values(number).reshape(camera.height, camera.width)
            frame = Frame(depth, camera, self._times[index])
            if not (self._color and (name := f"rgbd/{number}.jpg") in self._names):
                return frame
            picture = decode_compressed(f"{self._path}: {name}", self._entry(name))
        with naming(self._path):
            return self._color.added_to(frame, self._color.undistorted(picture), frame.time)

    def close(self) -> None:
        self._opened.close()

    def _entry(self, name: str) -> bytes:
        size = self._zip.getinfo(name).file_size
        if size > MOST_ENTRY_BYTES:
            raise InputError(f"{self._path}: {name} is over {MOST_ENTRY_BYTES >> 20} MiB")
        with self._zip.open(name) as entry:
            return entry.read(size)

    def _depth_values(self, number: str) -> np.ndarray:
        """(pixels,) metres. Decoding stops one value past the colour's size, which is the most."""
        most = self._color_camera.width * self._color_camera.height
        packed = self._entry(f"rgbd/{number}.depth")
        return np.frombuffer(lzfse_decode(packed, out=4 * (most + 1)), "<f4")

    def _depth_camera(self) -> Camera:
        """From the first frame's size, as older versions of the app do not state it."""
        color, count = self._color_camera, self._depth_values(self._numbers[0]).size
        scale = math.sqrt(count / (color.width * color.height))
        width, height = round(color.width * scale), round(color.height * scale)
        if not count or width * height != count:
            raise InputError(f"{self._path}: its depth has not the proportions of its colour")
        return scaled_view(color, (width, height))


def _color_camera(metadata: dict) -> Camera:
    fx, _, _, _, fy, _, cx, cy, _ = metadata["K"]  # by columns
    camera = Camera(metadata["w"], metadata["h"], fx, fy, cx, cy, depth_unit=1.0)
    if not (0 < camera.cx < camera.width and 0 < camera.cy < camera.height):
        raise InputError("its intrinsics are for another size of picture")
    return camera


def _times(metadata: dict, numbers: list[int]) -> list[float]:
    """Seconds since the first frame. Older versions of the app store only a rate."""
    stamps = metadata.get("frameTimestamps") or ()
    if len(stamps) > numbers[-1]:
        return [stamps[number] - stamps[numbers[0]] for number in numbers]
    return [(number - numbers[0]) / metadata["fps"] for number in numbers]
