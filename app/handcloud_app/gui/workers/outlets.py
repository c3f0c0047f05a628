"""The streams of the tracking process, which the window starts and stops."""

from collections.abc import Sequence
from dataclasses import replace

from handcloud import Event, Frame, HandcloudError, Result
from handcloud.interaction.held import Held
from handcloud.outputs.streams import open_stream
from handcloud.outputs.streams.stream import Stream
from handcloud_app.gui.workers.link import Link
from handcloud_app.gui.workers.messages import Sending, reporting


class Outlets:
    """`write` is for the tracking thread, and the rest for the thread that takes orders."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._streams: dict[str, tuple[Stream, Held]] = {}

    def start(self, url: str) -> None:
        with reporting(self._link):
            if url not in self._streams:
                self._streams[url] = open_stream(url), Held()
        self._link.send(Sending(list(self._streams)))

    def stop(self, url: str) -> None:
        with reporting(self._link):
            if entry := self._streams.pop(url, None):
                entry[0].close()
        self._link.send(Sending(list(self._streams)))

    def close(self) -> None:
        for url in list(self._streams):
            self.stop(url)

    def write(self, result: Result, frame: Frame, held: Sequence[Event]) -> None:
        """`held` is the start of each event that is under way, which a new stream is told."""
        for url, (stream, told) in self._streams.copy().items():
            events = told.catch_up(result.events, held)
            try:
                stream.write_result(replace(result, events=events), frame)
            except HandcloudError:
                self.stop(url)  # which meets the same failure, and reports it
