"""The table of `csv_table` as Apache Parquet, with a type for each column."""

from itertools import chain
from typing import BinaryIO

import numpy as np

from handcloud.core.frame import Frame
from handcloud.errors import InputError, reworded
from handcloud.interaction.held import Held
from handcloud.outputs import writer
from handcloud.outputs.csv_table import COLUMNS, Row, rows_of
from handcloud.outputs.disk import Room
from handcloud.tracking.result import Result

with reworded(InputError, '.parquet needs pip install ".[parquet]"', ImportError):
    import pyarrow as pa
    from pyarrow import parquet

_GROUP_ROWS = 4096
"""About a minute of two hands, and 8 MB while it waits to be written."""
_SCHEMA = pa.schema(
    (name, pa.type_for_alias("bool" if kind == "?" else "string" if "U" in kind else kind))
    for name, kind in COLUMNS.items()
)
_ROW_BYTES = 9 * len(COLUMNS)
"""A value takes at most 8 bytes, and a bit that says it is there."""
_GROUP_BYTES = 600 * len(COLUMNS)
"""For the headers of a group's columns, and their part of the file's footer."""


class Writer(writer.Writer):
    """It can be read once it is closed. A frame is taken only once there is room for it."""

    def __init__(self, file: BinaryIO) -> None:
        self._writer = parquet.ParquetWriter(
            file, _SCHEMA, compression="zstd", use_dictionary=False
        )
        self._for_rows, self._for_footer = Room(file), Room(file)
        self._file = file
        self._rows: list[Row] = []
        self._held = Held()

    def write_result(self, result: Result, frame: Frame | None = None) -> None:
        if rows := list(rows_of(result, self._held)):
            self._for_footer.add(0 if self._rows else _GROUP_BYTES)
            self._for_rows.add(len(rows) * _ROW_BYTES)
        self._rows += rows
        if len(self._rows) >= _GROUP_ROWS:
            self._write_group()
            self._for_rows = Room(self._file)

    def close(self) -> None:
        self._for_footer.close()
        with self._writer:
            self._write_group()

    def _write_group(self) -> None:
        self._for_rows.close()
        rows, self._rows = self._rows, []
        if rows:
            names, measures, flags, words = zip(*rows, strict=True)
            before, *after = (zip(*each, strict=True) for each in (names, flags, words))
            columns = list(map(pa.array, chain(before, np.column_stack(measures), *after)))
            self._writer.write_table(pa.table(columns, names=_SCHEMA.names).cast(_SCHEMA))
