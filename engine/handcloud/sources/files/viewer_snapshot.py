"""The `.raw` depth snapshots of the RealSense Viewer, each described by a `_metadata.csv`."""

import csv
from pathlib import Path

import numpy as np

from handcloud.errors import InputError
from handcloud.sources.files.decoding import check_size
from handcloud.sources.intrinsics import Statement, size_text


def describe_snapshot(raw: Path) -> Statement:
    """The size and intrinsics in the snapshot's table. The Viewer does not save the unit."""
    table = _table_of(raw)
    try:
        rows = csv.reader(table.read_text("utf-8-sig", "replace").splitlines())
        fields = {row[0].strip().lower(): row[1].strip() for row in rows if len(row) > 1}
        if fields["format"].upper() != "Z16":
            raise InputError(f"the snapshot is {fields['format']}, and depth is Z16")
        size = (int(fields["resolution x"]), int(fields["resolution y"]))
        if min(size) < 1:
            raise ValueError(f"the resolution must be positive, not {size_text(size)}")
        pinhole = [float(fields[key]) for key in ("fx", "fy", "ppx", "ppy")]
    except KeyError as error:
        raise InputError(f"{table} has no comma-separated row {error}") from None
    except (ValueError, csv.Error) as error:
        raise InputError(f"{table}: {error}") from None
    return Statement(str(table), pinhole, size)


def _table_of(raw: Path) -> Path:
    usual = raw.with_name(f"{raw.stem}_metadata.csv")
    if usual.is_file():  # listing a long folder for each of its frames would be slow
        return usual
    for path in raw.parent.iterdir():
        if path.name.lower() in (usual.name.lower(), f"{raw.stem}.csv".lower()):
            return path
    raise InputError(f"{raw} needs the Viewer's {usual.name} beside it")


def read_snapshot(raw: Path) -> np.ndarray:
    """(height, width) uint16."""
    width, height = describe_snapshot(raw).size or (0, 0)
    if raw.stat().st_size != 2 * width * height:
        raise InputError(
            f"{raw} has {raw.stat().st_size} bytes, but {width}x{height} depth takes "
            f"{2 * width * height}"
        )
    check_size(raw, (width, height))
    return np.fromfile(raw, "<u2").reshape(height, width)
