"""A table with one row for each hand in each frame."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple

import numpy as np

from handcloud.core.frame import Frame
from handcloud.interaction.held import Held
from handcloud.model.derived.clinical import CLINICAL_NAMES
from handcloud.model.derived.wrist import WRIST_NAMES
from handcloud.model.skeleton import JOINT_NAMES
from handcloud.outputs import writer
from handcloud.tracking.hand_fields import FIELDS, Numbers
from handcloud.tracking.result import Result

_GROUPS: list[tuple[Sequence[str], dict[str, Sequence[str]]]] = [
    ([""], {"score": ["score"], "length": ["length_m"], "pinch": ["pinch"], "grab": ["grab"]}),
    (["palm_"], {"palm_position": ["x_m", "y_m", "z_m"], "palm_xyzw": ["qx", "qy", "qz", "qw"]}),
    (["velocity_"], {"velocity": ["x_m_per_s", "y_m_per_s", "z_m_per_s"]}),
    (
        [f"{angle}_" for angle in CLINICAL_NAMES],
        {
            "clinical.degrees": ["deg"],
            "clinical.sigma_degrees": ["sigma_deg"],
            "clinical.seen": ["seen"],
        },
    ),
    (
        [f"{joint}_" for joint in JOINT_NAMES],
        {"joints": ["x_m", "y_m", "z_m"], "sigma": ["sigma_m"], "visibility": ["visibility"]},
    ),
    (
        ["gripper_"],
        {
            "gripper.position": ["x_m", "y_m", "z_m"],
            "gripper.xyzw": ["qx", "qy", "qz", "qw"],
            "gripper.opening": ["opening_m"],
        },
    ),
    ([""], {"filled": ["filled"]}),
    (
        [f"{angle}_" for angle in WRIST_NAMES],
        {
            "wrist_angles.degrees": ["deg"],
            "wrist_angles.sigma_degrees": ["sigma_deg"],
            "wrist_angles.seen": ["seen"],
        },
    ),
]
"""The order of the columns: for each prefix, the endings that each field fills."""
_MEASURES = {
    prefix + ending: FIELDS[name]
    for prefixes, endings in _GROUPS
    for prefix in prefixes
    for name in endings
    for ending in endings[name]
}
_VALUES = Numbers(name for _, endings in _GROUPS for name in endings)
_PLACES = np.concatenate(
    [
        np.hstack([np.r_[_VALUES.places[name]].reshape(len(prefixes), -1) for name in endings])
        for prefixes, endings in _GROUPS
    ],
    axis=None,
)
"""Of each of `_MEASURES` in `_VALUES`."""
_NAMES = {"frame": "i8", "time_s": "f8", "hand_id": "i8", "side": "U", "coordinates": "U"}
_HELD = {"pinching": "pinch", "grabbing": "grab", "pointing": "point"}
_DOING = dict.fromkeys(_HELD, "?") | {"swiping": "U", "gesture": "U"}
COLUMNS = _NAMES | {name: field.dtype for name, field in _MEASURES.items()} | _DOING
"""The type of each column, as NumPy names it."""
_NONE = "-"
"""In place of a word. An empty cell would make the row count as incomplete."""
_NUMBERS = "".join(f",%.{field.decimals or 0}f" for field in _MEASURES.values())
_ROW = f"%d,%.6f,%d,%s,%s{_NUMBERS},%d,%d,%d,%s,%s\n"


class Row(NamedTuple):
    """The values of `COLUMNS`, in four runs."""

    names: tuple[int, float, int, str, str]
    measures: np.ndarray
    flags: tuple[bool, ...]
    words: tuple[str | None, str | None]
    """The swipe's direction and the gesture."""


def rows_of(result: Result, held: Held) -> Iterator[Row]:
    """One for each hand. `held` has followed the results before, and now this.

    A lost hand has no row for the end of its event, so a row says which are under way.
    """
    held.follow(result.events)
    for hand in result.hands:
        names = result.frame, result.time, hand.id, hand.side, hand.coordinates
        flags = tuple((hand.id, kind) in held.starts for kind in _HELD.values())
        swipe = held.starts.get((hand.id, "swipe"))
        words = swipe.direction if swipe else None, hand.gesture
        yield Row(names, _VALUES.of(hand)[_PLACES], flags, words)


def _text(words: str | None) -> str:
    """Quoted, and after an apostrophe if a spreadsheet would take it for a formula."""
    if not words:
        return _NONE
    guard = "'" if words.lstrip().startswith(("=", "+", "-", "@")) else ""
    return '"' + guard + words.replace('"', '""') + '"'


class Writer(writer.Writer):
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._held = file, Held()
        file.write(f"{','.join(COLUMNS)}\n".encode())
        file.flush()

    def write_result(self, result: Result, frame: Frame | None = None) -> None:
        lines = [
            _ROW % (*names, *measures.tolist(), *flags, swipe or _NONE, _text(gesture))
            for names, measures, flags, (swipe, gesture) in rows_of(result, self._held)
        ]
        self._file.write("".join(lines).encode())
        self._file.flush()

    def close(self) -> None:
        """Every row is already written."""
