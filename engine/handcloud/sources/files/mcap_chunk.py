"""The records of an MCAP chunk.

The `mcap` library unpacks a chunk whole, and copies it twice. For LZ4, which handcloud records in,
that fresh memory costs as much as the unpacking, so it is unpacked message by message.
"""

import io
import zlib
from typing import Any

import lz4.frame
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import CRCValidationError, breakup_chunk

from handcloud.sources.files.mcap_layout import MAX_RECORD_BYTES, RECORD_HEADER


def records_of(chunk: Chunk) -> list[McapRecord]:
    """Its messages, channels and schemas. Any fault, such as a wrong checksum, raises."""
    _check_size(chunk.uncompressed_size)
    if chunk.compression != "lz4":
        return breakup_chunk(chunk, validate_crc=True)
    frame, records = _Lz4Frame(chunk.data), list[McapRecord]()
    stream = ReadDataStream(unpacked := io.BufferedReader(frame))
    while unpacked.peek(1):
        opcode, length = RECORD_HEADER.unpack(stream.read(RECORD_HEADER.size))
        _check_size(stream.count + length)
        if opcode == Opcode.MESSAGE:
            records.append(Message.read(stream, length))
        elif opcode == Opcode.CHANNEL:
            records.append(Channel.read(stream))
        elif opcode == Opcode.SCHEMA:
            records.append(Schema.read(stream))
        else:
            stream.read(length)
    if chunk.uncompressed_crc not in (0, frame.checksum):
        raise CRCValidationError(chunk.uncompressed_crc, frame.checksum, chunk)
    return records


def _check_size(size: int) -> None:
    if size > MAX_RECORD_BYTES:
        raise ValueError(f"a chunk of more than {MAX_RECORD_BYTES} bytes")


class _Lz4Frame(io.RawIOBase):
    def __init__(self, packed: bytes) -> None:
        self._context, self._rest = lz4.frame.create_decompression_context(), memoryview(packed)
        self._ended, self.checksum = False, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._ended:
            return 0
        data, used, self._ended = lz4.frame.decompress_chunk(self._context, self._rest, len(buffer))
        if not (data or self._ended):
            raise EOFError("its LZ4 frame is cut short")
        self._rest, self.checksum = self._rest[used:], zlib.crc32(data, self.checksum)
        buffer[: len(data)] = data
        return len(data)
