"""MCAP files: whole, cut short or damaged."""

import os
from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from mcap.data_stream import ReadDataStream
from mcap.records import Channel, Chunk, McapRecord, Message, Metadata, Schema
from mcap.stream_reader import StreamReader
from rosbags.typesys.msg import normalize_msgtype

from handcloud.errors import DamagedFrameError, InputError, reworded
from handcloud.sources.files.bag import Bag, Topic
from handcloud.sources.files.mcap_chunk import records_of
from handcloud.sources.files.mcap_layout import MAX_RECORD_BYTES, RECORD_HEADER, Block, Layout


class _Places:
    """Where a topic's messages are: 17 bytes for each block that has some."""

    def __init__(self) -> None:
        self.offsets, self.chunks = array("Q"), array("B")
        self.firsts = array("Q", [0])
        """The number of each block's first message, and then the total."""


class McapBag(Bag):
    """A chunk's checksum is tested when it is read, so opening takes no longer for large frames."""

    def __init__(self, path: Path) -> None:
        self.path, self._absolute = path, path.absolute()
        self.metadata = {}
        self._schemas: dict[int, Schema] = {}
        self._channels: dict[int, Channel] = {}
        self._places: dict[str, _Places] = defaultdict(_Places)
        self._records = lru_cache(maxsize=1)(self._read_block)
        self._messages = lru_cache(maxsize=1)(self._by_topic)
        self._files: dict[int, BinaryIO] = {}
        try:
            self.loss = self._scan()
        except BaseException:
            self.close()
            raise
        self.topics = {
            channel.topic: Topic(
                normalize_msgtype(schema.name),
                self._places[channel.topic].firsts[-1],
                schema.data.decode(errors="replace") if schema.encoding == "ros1msg" else None,
            )
            for channel in self._channels.values()
            if channel.message_encoding in ("cdr", "ros1")
            and channel.topic in self._places
            and (schema := self._schemas.get(channel.schema_id))
        }

    def raw_message(self, topic: str, index: int) -> tuple[int, bytes]:
        places = self._places[topic]
        block = bisect_right(places.firsts, index) - 1
        offset, first = places.offsets[block], places.firsts[block]
        messages = self._messages(offset, bool(places.chunks[block])).get(topic, [])
        if len(messages) != places.firsts[block + 1] - first:
            raise DamagedFrameError(f"{self.path} has a wrong index for byte {offset}")
        return messages[index - first].log_time, messages[index - first].data

    def in_file_order(self, *topics: str) -> Iterator[tuple[str, int]]:
        """The topic and index of each message, block by block, and in a block topic by topic."""
        blocks = sorted(
            (offset, topics.index(topic), number)
            for topic in topics
            for number, offset in enumerate(self._places[topic].offsets)
        )
        for _, which, number in blocks:
            firsts = self._places[topics[which]].firsts
            for index in range(firsts[number], firsts[number + 1]):
                yield topics[which], index

    def close(self) -> None:
        self._records.cache_clear()
        self._messages.cache_clear()
        for file in self._files.values():
            file.close()

    @property
    def _file(self) -> BinaryIO:
        """Each process opens its own, as a forked child shares its parent's place in a file."""
        if os.getpid() not in self._files:
            self._files[os.getpid()] = self._absolute.open("rb")
        return self._files[os.getpid()]

    def _scan(self) -> str | None:
        """Finds every message. Returns what is lost, if anything."""
        layout = Layout(self._file)
        if not layout.is_mcap():
            raise InputError(f"{self.path} is not an MCAP file")
        stated = None
        if summary := layout.summary:
            self._schemas, self._channels = summary.schemas, summary.channels
            stated = summary.statistics and Counter(summary.statistics.channel_message_counts)
        found = self._index(layout, use_listings=True)
        # Message indexes have no checksum, so the summary's totals must bear them out.
        if stated and found - stated:
            found = self._index(layout, use_listings=False)
        if stated and stated - found and not layout.damage:
            return f"{(stated - found).total()} of its messages are lost"
        return layout.loss()

    def _index(self, layout: Layout, use_listings: bool) -> Counter[int]:
        """Notes where each topic's messages are. Returns how many each channel has."""
        self._places.clear()
        found = Counter[int]()
        for block in layout.blocks():
            counts = Counter(block.listed)
            # The first chunk is always tested, as a reader cannot open without it.
            if not (use_listings and found and counts and counts.keys() <= self._channels.keys()):
                unpacked = self._take_in(block)
                if unpacked is None or (counts and counts != unpacked):
                    layout.damage.add(block.offset)
                counts = unpacked or Counter()
            by_topic = Counter[str]()
            for channel in counts.keys() & self._channels.keys():
                by_topic[self._channels[channel].topic] += counts[channel]
                found[channel] += counts[channel]
            for topic, count in (+by_topic).items():
                places = self._places[topic]
                places.offsets.append(block.offset)
                places.chunks.append(block.chunk)
                places.firsts.append(places.firsts[-1] + count)
        return found

    def _take_in(self, block: Block) -> Counter[int] | None:
        """Notes a block's definitions, and counts its messages by channel. None if damaged."""
        counts = Counter[int]()
        with suppress(DamagedFrameError):
            for record in self._records(block.offset, block.chunk):
                if isinstance(record, Message):
                    counts[record.channel_id] += 1
                elif isinstance(record, Channel):
                    self._channels.setdefault(record.id, record)
                elif isinstance(record, Schema):
                    self._schemas.setdefault(record.id, record)
                elif isinstance(record, Metadata):
                    self.metadata[record.name] = record.metadata
            return counts
        return None

    def _by_topic(self, offset: int, chunk: bool) -> dict[str, list[Message]]:
        messages = defaultdict(list)
        for record in self._records(offset, chunk):
            if isinstance(record, Message) and (channel := self._channels.get(record.channel_id)):
                messages[channel.topic].append(record)
        return messages

    def _read_block(self, offset: int, chunk: bool) -> list[McapRecord]:
        """The records in the chunk at `offset`, or the one record there."""
        file = self._file
        # The parser and its decompressors each have their own errors for bad bytes.
        with reworded(DamagedFrameError, f"{self.path} is damaged at byte {offset}", Exception):
            if not chunk:
                file.seek(offset)
                reader = StreamReader(file, skip_magic=True, record_size_limit=MAX_RECORD_BYTES)
                return [next(reader.records)]
            file.seek(offset + RECORD_HEADER.size)  # its opcode or length may be wrong
            return records_of(Chunk.read(ReadDataStream(file)))
