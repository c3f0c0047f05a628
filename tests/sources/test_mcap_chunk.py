import zlib
from dataclasses import replace

import lz4.frame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.data_stream import RecordBuilder
from mcap.records import Channel, Chunk, Message, Metadata, Schema
from mcap.stream_reader import CRCValidationError, breakup_chunk

from handcloud.sources.files.mcap_chunk import records_of
from handcloud.sources.files.mcap_layout import MAX_RECORD_BYTES, RECORD_HEADER


def packed(data):
    return Chunk("lz4", lz4.frame.compress(data), 0, 0, zlib.crc32(data), len(data))


def chunk_of(sizes):
    builder = RecordBuilder()
    Schema(1, b"", "ros2msg", "name").write(builder)
    Channel(1, "/topic", "cdr", {}, 1).write(builder)
    Metadata("foreign to a chunk", {}).write(builder)
    for number, size in enumerate(sizes):
        Message(1, number, (bytes(range(251)) * 600)[:size], number, 0).write(builder)
    return packed(builder.end())


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 150_000), max_size=4))
def test_records_are_those_that_the_library_gives(sizes):
    chunk = chunk_of(sizes)
    assert records_of(chunk) == breakup_chunk(chunk, validate_crc=True)


def test_an_empty_chunk_has_no_records():
    assert records_of(packed(b"")) == []


def test_a_wrong_checksum_is_refused():
    with pytest.raises(CRCValidationError):
        records_of(replace(chunk_of([100]), uncompressed_crc=1))


@pytest.mark.parametrize("lost", [1, 4, 5, 200])
def test_a_cut_frame_is_refused_even_without_a_checksum(lost):
    chunk = chunk_of([100_000])
    with pytest.raises(EOFError):
        records_of(replace(chunk, data=chunk.data[:-lost], uncompressed_crc=0))


def test_a_record_cannot_claim_all_memory():
    with pytest.raises(ValueError, match="more than"):
        records_of(packed(RECORD_HEADER.pack(5, MAX_RECORD_BYTES)))
