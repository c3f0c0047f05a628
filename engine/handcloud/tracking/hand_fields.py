"""The one list of what a hand holds in files and streams, and its form in JSON."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from handcloud.model.derived.clinical import CLINICAL_NAMES
from handcloud.model.derived.wrist import WRIST_NAMES
from handcloud.model.skeleton import ANGLE_NAMES


class Field(NamedTuple):
    name: str
    """The attribute of `Hand`; a dot leads to a part of it."""
    shape: tuple[int, ...] = ()
    decimals: int | None = None
    """Kept in text. Lengths have 5, which is 0.01 mm. None for what is no float."""
    dtype: str = "f4"
    """In binary files."""
    keys: tuple[str, ...] = ()
    """If given, JSON has an object with these keys in place of a list."""

    def of(self, hand: object) -> Any:
        return attrgetter(self.name)(hand)


FIELDS = {
    field.name: field
    for field in (
        Field("id", dtype="i8"),
        Field("side", dtype="U5"),
        Field("score", (), 4),
        Field("side_score", (), 4),
        Field("coordinates", dtype="U7"),
        Field("camera_to_world", (4, 4), 6),
        Field("joints", (21, 3), 5),
        Field("visibility", (21,), 4),
        Field("sigma", (21,), 5),
        Field("angles", (21,), 4, keys=ANGLE_NAMES),
        Field("length", (), 5),
        Field("pixels", (21, 2), 1),
        Field("box", (4,), 1),
        Field("velocity", (3,), 4),
        Field("palm_position", (3,), 5),
        Field("palm_xyzw", (4,), 5),
        Field("pinch", (), 3),
        Field("grab", (), 3),
        Field("clinical.degrees", (20,), 1, keys=CLINICAL_NAMES),
        Field("clinical.sigma_degrees", (20,), 1, keys=CLINICAL_NAMES),
        Field("clinical.seen", (20,), dtype="?", keys=CLINICAL_NAMES),
        Field("bone_xyzw", (21, 4), 5),
        Field("openxr.positions", (26, 3), 5),
        Field("openxr.xyzw", (26, 4), 5),
        Field("openxr.radii", (26,), 5),
        Field("retargeting_points", (21, 3), 5),
        Field("gripper.position", (3,), 5),
        Field("gripper.xyzw", (4,), 5),
        Field("gripper.opening", (), 5),
        Field("filled", dtype="?"),
        Field("gesture", dtype="U40"),
        Field("outlined", (4,), dtype="?"),
        Field("wrist_angles.degrees", (2,), 1, keys=WRIST_NAMES),
        Field("wrist_angles.sigma_degrees", (2,), 1, keys=WRIST_NAMES),
        Field("wrist_angles.seen", (2,), dtype="?", keys=WRIST_NAMES),
    )
}


class Numbers:
    """Reads the values of some of `FIELDS` as one flat array, far faster than one by one."""

    def __init__(self, names: Iterable[str]) -> None:
        self.fields = [FIELDS[name] for name in names]
        self._values = attrgetter(*(field.name for field in self.fields))
        self.places: dict[str, slice] = {}
        """Where each field lies in the array."""
        end = 0
        for field in self.fields:
            start, end = end, end + math.prod(field.shape)
            self.places[field.name] = slice(start, end)

    def of(self, hand: object) -> np.ndarray:
        """(n,) float64, in the order of the names. A flag is 0 or 1."""
        return np.concatenate(self._values(hand), axis=None, dtype=float)


_FLOATS = Numbers(name for name, field in FIELDS.items() if field.decimals is not None)
_SCALES = np.concatenate(
    [np.full(f.shape, 10.0 ** (f.decimals or 0)) for f in _FLOATS.fields], None
)
_AS_FIELDS = np.dtype([(field.name, float, field.shape) for field in _FLOATS.fields])
_OTHERS = [name for name, field in FIELDS.items() if field.decimals is None]
_others = attrgetter(*_OTHERS)
_ORDER = [*_FLOATS.places, *_OTHERS]


class _Attribute(NamedTuple):
    name: str
    keys: tuple[str, ...]
    parts: dict[str, int]
    """The place in `_ORDER` of each of its fields, by what follows the dot."""


def _attributes() -> Iterator[_Attribute]:
    for name, (*fields,) in groupby(FIELDS.values(), lambda field: field.name.partition(".")[0]):
        parts = {field.name.partition(".")[2]: _ORDER.index(field.name) for field in fields}
        yield _Attribute(name, fields[0].keys, parts)


_ATTRIBUTES = list(_attributes())
_SHAPED = [at for at, name in enumerate(_ORDER) if FIELDS[name].shape]
_KEYED = [at for at, name in enumerate(_ORDER) if FIELDS[name].keys]


def to_json(hand: object, arrays: bool = False) -> dict[str, Any]:
    """Every field as plain values, nested as `[attribute][key][part]` where it has those.

    With `arrays`, lists of numbers stay arrays, which orjson writes alike and faster.
    """
    rounded = np.rint(_FLOATS.of(hand) * _SCALES) / _SCALES
    values = [*rounded.view(_AS_FIELDS).item(), *_others(hand)]
    for at in _KEYED if arrays else _SHAPED:
        values[at] = np.asarray(values[at]).tolist()
    record: dict[str, Any] = {}
    for name, keys, parts in _ATTRIBUTES:
        if "" in parts:
            value = values[parts[""]]
            record[name] = dict(zip(keys, value, strict=True)) if keys else value
        elif keys:  # the three parts of `ClinicalAngles`
            a, b, c = parts
            rows = zip(keys, values[parts[a]], values[parts[b]], values[parts[c]], strict=True)
            record[name] = {key: {a: x, b: y, c: z} for key, x, y, z in rows}
        else:
            record[name] = {part: values[at] for part, at in parts.items()}
    return record


def from_json(record: Mapping[str, Any]) -> dict[str, Any]:
    """The value of each field that a record of `to_json` has, by name and unchecked."""
    values = {}
    for field in FIELDS.values():
        attribute, _, part = field.name.partition(".")
        if attribute in record:
            value = record[attribute]
            if field.keys:
                values[field.name] = [value[k][part] if part else value[k] for k in field.keys]
            else:
                values[field.name] = value[part] if part else value
    return values
