"""Label files of any length, and the checks that labels must pass."""

from collections.abc import Callable, Iterator
from functools import partial
from json import JSONDecodeError
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from handcloud.errors import InputError
from handcloud.model.skeleton import SIDES

MAX_LINE_BYTES = 1_000_000
_FARTHEST_METRES = 100
_HAND_RADIUS_METRES = 0.25

T = TypeVar("T")


class LabelFile(Generic[T]):
    """A UTF-8 file with a label on each line. It stays on disk: readers keep only offsets."""

    def __init__(self, path: Path, parse: Callable[[str], T]) -> None:
        self.path, self._parse = path, parse

    def scan(self) -> Iterator[tuple[str, int, T]]:
        """For each line that is not blank: its name for messages, its offset and its label."""
        offset, blank = 0, True
        with self.path.open("rb") as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES), b""), 1):
                if line.removeprefix(b"\xef\xbb\xbf").strip():
                    where, blank = f"{self.path} line {number}", False
                    yield where, offset, self._parsed(line, where)
                offset += len(line)
        if blank:
            raise InputError(f"{self.path} is empty")

    def at(self, offset: int) -> T:
        with self.path.open("rb") as file:
            file.seek(offset)
            return self._parsed(file.readline(MAX_LINE_BYTES), f"{self.path}, which has changed,")

    def _parsed(self, line: bytes, where: str) -> T:
        if len(line) == MAX_LINE_BYTES:
            raise InputError(f"{where} is longer than {MAX_LINE_BYTES:,} bytes")
        try:
            return self._parse(line.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError(f"{where} is not UTF-8 text; save the file as UTF-8") from None
        except JSONDecodeError as error:
            raise InputError(f"{where} is not JSON: {error.msg}, column {error.pos + 1}") from None
        except KeyError as error:
            raise InputError(f"{where} has no {error}") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{where} is not a label: {error}") from None


def numbers(values: object, shape: tuple[int, ...], what: str) -> np.ndarray:
    """`values` as finite floats of this `shape`, which they may also have flattened."""
    wanted = f"{what} must be {' × '.join(map(str, shape))} numbers"
    try:
        array = np.array(values)
    except ValueError:
        raise ValueError(wanted) from None
    if array.dtype.kind not in "iuf":
        raise ValueError(wanted)
    if array.shape not in (shape, (np.prod(shape),)):
        raise ValueError(f"{wanted}, not {' × '.join(map(str, array.shape or (1,)))}")
    if not np.isfinite(array).all():
        raise ValueError(f"{what} must be finite, not NaN or infinite")
    return array.astype(float).reshape(shape)


def one_hand(points: np.ndarray) -> np.ndarray:
    """(n, 3) metres in the optical frame, if they can be a hand in view."""
    if abs(points).max() > _FARTHEST_METRES:
        raise ValueError(f"the hand is over {_FARTHEST_METRES} m away; check the unit")
    if points[:, 2].min() <= 0:
        raise ValueError("a joint is not in front of the camera")
    if (reach := abs(points - points.mean(axis=0)).max()) > _HAND_RADIUS_METRES:
        raise ValueError(f"a joint lies {reach:.2f} m from the middle of the hand")
    return points


def checked_side(side: object) -> str:
    if side not in SIDES:
        raise ValueError(f'the side must be "left" or "right", not {side!r:.40}')
    return str(side)
