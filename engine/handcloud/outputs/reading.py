"""Reads back the hands that `open_writer` and `Recorder` saved."""

import math
import os
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import orjson

from handcloud.errors import InputError, naming, reworded, warn_of_cut
from handcloud.outputs.npz_reader import npz_frames
from handcloud.outputs.saved_events import saved_event
from handcloud.outputs.saved_hand import saved_hand
from handcloud.tracking.hand_fields import from_json
from handcloud.tracking.result import Result

MAX_LINE_BYTES = 4_000_000
"""A line with the tracker's 32 hands takes under 300 kB."""


def read_hands(path: str | os.PathLike[str]) -> Iterator[Result]:
    """The results in a `.jsonl`, `.mcap` or `.npz` file, read one frame at a time.

    Raises:
        InputError: at once if there is no such file, and on reaching a part that is unusable.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() not in READERS:
        raise InputError(f"cannot read hands from {path}: it must end in {' or '.join(READERS)}")
    if not path.exists() or path.is_dir():
        raise InputError(f"cannot read hands from {path}: there is no such file")
    return _results(path)


def _results(path: Path) -> Iterator[Result]:
    with reworded(InputError, f"cannot read {path}", OSError):
        yield from READERS[path.suffix.lower()](path)


def _jsonl_results(path: Path) -> Iterator[Result]:
    frames = 0
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), 1):
            where = f"{path}, line {number}"
            if len(line) == MAX_LINE_BYTES:
                raise InputError(f"{where} is longer than {MAX_LINE_BYTES:,} bytes")
            if line.isspace():
                continue
            try:
                record = orjson.loads(line.removeprefix(BOM_UTF8))
            except orjson.JSONDecodeError as error:
                if line.endswith(b"\n") or not frames:
                    raise InputError(f"{where} is not JSON: {error.msg}") from None
                warn_of_cut(path, frames, "its last line is left out")
                return
            frames += 1
            yield saved_result(where, record)


def _mcap_results(path: Path) -> Iterator[Result]:
    from handcloud.sources.files.recording import recorded_hands  # slow to import

    record = None
    for record in recorded_hands(path):
        yield saved_result(f"{path}, frame {record['frame']}", record)
    if record is None:
        raise InputError(f"{path} holds no tracked hands; track its frames first")


def _npz_results(path: Path) -> Iterator[Result]:
    for number, time, hands, events in npz_frames(path):
        with naming(f"{path}, frame {number}"):
            result = _result(number, time, hands, events)
        yield result


READERS = {".jsonl": _jsonl_results, ".mcap": _mcap_results, ".npz": _npz_results}


def saved_result(where: str, record: Any) -> Result:
    """From a parsed line of `.jsonl` output. An error names `where` it is from."""
    with naming(where):
        if not isinstance(record, dict) or not isinstance(record.get("hands"), list):
            raise InputError('it must be an object with "frame", "time" and a list of "hands"')
        hands, events = map(from_json, record["hands"]), record.get("events", [])
        return _result(record.get("frame"), record.get("time"), hands, events)


def _result(number: Any, time: Any, hands: Iterable[Mapping[str, Any]], events: Any) -> Result:
    if type(number) is not int or not 0 <= number < 2**63:
        raise InputError(f"frame must be a whole number from 0 up, not {number!r:.40}")
    if type(time) not in (int, float) or not math.isfinite(time):
        raise InputError(f"time must be a number of seconds, not {time!r:.40}")
    if not isinstance(events, list):
        raise InputError(f"events must be a list, not {events!r:.40}")
    found = [saved_event(each) for each in events]
    with reworded(InputError, "a hand is incomplete", LookupError, TypeError, ValueError):
        return Result(number, float(time), [saved_hand(each) for each in hands], found)
