"""NumPy arrays with one row for each hand in each frame."""

from array import array
from collections.abc import Iterable
from dataclasses import astuple
from operator import attrgetter
from typing import Any, BinaryIO

import numpy as np

from handcloud.core.frame import Frame
from handcloud.model.derived.clinical import CLINICAL_NAMES
from handcloud.model.derived.openxr import OPENXR_NAMES
from handcloud.model.skeleton import ANGLE_NAMES, JOINT_NAMES
from handcloud.outputs import writer
from handcloud.outputs.disk import Room, flushed_or_nothing, scratch_beside
from handcloud.tracking.hand_fields import FIELDS
from handcloud.tracking.result import Result

COLUMNS = {name.replace(".", "_"): field for name, field in FIELDS.items()}
_ROW = np.dtype(
    [("frame", "i8"), ("time", "f8"), *((name, f.dtype, f.shape) for name, f in COLUMNS.items())]
)
_values = attrgetter(*FIELDS)
_EVENT = np.dtype(
    [
        ("frame", "i8"),
        ("time", "f8"),
        ("kind", "U5"),
        ("phase", "U5"),
        ("hand", "i8"),
        ("direction", "U5"),
    ]
)
EVENT_COLUMNS = {f"event_{name}": name for name in _EVENT.names or ()}
_FRAME_BYTES = 16
"""Its number and its time."""
_HEADER_BYTES = 32_000
"""A file without hands takes 17 kB, for its names and headers."""


def _blanked(values: Iterable[Any]) -> list[Any]:
    """An array of words has no None."""
    return ["" if value is None else value for value in values]


class Writer(writer.Writer):
    """Rows wait in a temporary file beside it, so that a long run does not fill the memory.

    A frame is taken only once there is room for it in the final file too.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._numbers, self._times = file, array("q"), array("d")
        self._room, self._scratch = Room(file), scratch_beside(file)
        self._rows, self._count = flushed_or_nothing(self._scratch), 0
        self._events = bytearray()

    def write_result(self, result: Result, frame: Frame | None = None) -> None:
        when = result.frame, result.time
        rows = np.array([(*when, *_blanked(_values(each))) for each in result.hands], _ROW)
        events = np.array([(*when, *_blanked(astuple(each))) for each in result.events], _EVENT)
        size = rows.nbytes + events.nbytes + _FRAME_BYTES
        self._room.add(size + (0 if self._times else _HEADER_BYTES))
        self._rows.write(rows.tobytes())
        self._rows.flush()
        self._count += len(rows)
        self._events += events.tobytes()
        self._numbers.append(result.frame)
        self._times.append(result.time)

    def close(self) -> None:
        self._room.close()
        with self._rows:
            rows = np.empty(0, _ROW)
            if self._count:
                rows = np.memmap(self._scratch, _ROW, "r", shape=self._count)
            columns: dict[str, Any] = {name: rows[name] for name in ("frame", "time", *COLUMNS)}
            events = np.frombuffer(self._events, _EVENT)
            columns |= {column: events[name] for column, name in EVENT_COLUMNS.items()}
            np.savez(
                self._file,
                frame_numbers=np.array(self._numbers, np.int64),
                frame_times=self._times,
                joint_names=JOINT_NAMES,
                angle_names=ANGLE_NAMES,
                clinical_names=CLINICAL_NAMES,
                openxr_names=OPENXR_NAMES,
                **columns,
            )
