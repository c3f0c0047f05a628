"""One line of JSON for each frame."""

from typing import Any, BinaryIO

import orjson

from handcloud.core.frame import Frame
from handcloud.outputs import writer
from handcloud.tracking.hand_fields import to_json
from handcloud.tracking.result import Result


def result_record(result: Result) -> dict[str, Any]:
    """For `encode`: lists of numbers are arrays."""
    hands = [to_json(hand, arrays=True) for hand in result.hands]
    events = [event.to_dict() for event in result.events]
    return {"frame": result.frame, "time": result.time, "hands": hands, "events": events}


def encode(record: dict[str, Any]) -> bytes:
    return orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY)


class Writer(writer.Writer):
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write_result(self, result: Result, frame: Frame | None = None) -> None:
        self._file.write(encode(result_record(result)) + b"\n")
        self._file.flush()

    def close(self) -> None:
        """Every line is already written."""
