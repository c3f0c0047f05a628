"""Depth pictures: one file, a stack in one file, or a folder, also in Open3D's layout."""

from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from handcloud.depth_unit import UNIT_HELP, check_depth_unit
from handcloud.errors import InputError, naming, warn
from handcloud.frame import Frame
from handcloud.sources.clip import Reader
from handcloud.sources.files.picture_files import PICTURE_FILES, PictureFile
from handcloud.sources.files.picture_folder import child, list_pictures
from handcloud.sources.files.viewer_snapshot import describe_snapshot
from handcloud.sources.intrinsics import (
    INTRINSICS_HELP,
    Intrinsics,
    Statement,
    parse_intrinsics,
    read_open3d_json,
)

DEFAULT_FPS = 30.0
OPEN3D_FILES = ("intrinsic.json", "camera_intrinsic.json")


class PictureReader(Reader):
    def __init__(
        self,
        path: Path,
        *,
        intrinsics: Intrinsics | None = None,
        depth_unit: float | None = None,
        fps: float | None = None,
    ) -> None:
        self._files = list_pictures(path) if path.is_dir() else [path]
        with ExitStack() as opened:
            self._first = opened.enter_context(closing(_open(self._files[0])))
            self._stacked = len(self._files) == 1
            self.length = self._first.length if self._stacked else len(self._files)
            self.parallel = self._first.parallel
            height, width = self._values(0).shape

            beside = _statement_beside(self._files[0])
            given = None if intrinsics is None else parse_intrinsics(intrinsics, (width, height))
            statements = [statement for statement in (given, beside) if statement]
            if not statements:
                raise InputError(
                    f"{path} has no intrinsics: add an intrinsic.json, or give --intrinsics with "
                    + INTRINSICS_HELP
                )
            depth_unit = depth_unit or _stated_unit(path, statements)
            self._camera = statements[0].camera((width, height), depth_unit)
            self._fps = fps or next((each.fps for each in statements if each.fps), DEFAULT_FPS)
            check_depth_unit(path, map(self.read, range(0, self.length, self.length // 8 + 1)))
            opened.pop_all()

    def read(self, index: int) -> Frame:
        values = self._values(index)
        with naming(f"{self._files[0]}, frame {index}" if self._stacked else self._files[index]):
            return Frame(values, self._camera, index / self._fps)

    def close(self) -> None:
        self._first.close()

    def _values(self, index: int) -> np.ndarray:
        if self._stacked:
            return self._first.values(index)
        with closing(_open(self._files[index])) as file:
            if file.length > 1:
                raise InputError(f"{file.path} holds several frames; open it alone, not its folder")
            return file.values(0)


def _open(file: Path) -> PictureFile:
    if file.stat().st_size == 0:
        raise InputError(f"{file} is empty")
    return PICTURE_FILES[file.suffix.lower()](file)


def _statement_beside(file: Path) -> Statement | None:
    if file.suffix.lower() == ".raw":
        return describe_snapshot(file)
    folder = file.absolute().parent
    found = child(folder, *OPEN3D_FILES)
    if not found and folder.name.lower() == "depth":
        found = child(folder.parent, *OPEN3D_FILES)
    return read_open3d_json(found) if found else None


def _stated_unit(path: Path, statements: list[Statement]) -> float:
    for statement in reversed(statements):  # the file's own, before a camera model's
        if statement.depth_unit:
            return statement.depth_unit
    if not any(statement.origin.lower().endswith(".json") for statement in statements):
        raise InputError(f"{path} does not state its depth unit; {UNIT_HELP}")
    warn(f"{path} has no depth_scale, so Open3D's default of millimetres is used; {UNIT_HELP}")
    return 0.001
