"""A WebSocket server that sends updates as JSON, and to each client only the newest hands.

Sockets hold seconds of messages, so a client gets the next only when it has read the last. It
shows that by answering a ping, or, if it connected to `PULL_PATH`, by sending any message.
"""

import asyncio
import logging
import re
import socket
import threading
from collections import deque
from contextlib import suppress
from typing import Any

from websockets import ConnectionClosed, Origin
from websockets.asyncio.server import Server, ServerConnection, broadcast, serve

from handcloud.interaction.held import Held
from handcloud.outputs.jsonl import encode
from handcloud.outputs.streams.stream import Address, Update
from handcloud.tracking.hand_fields import to_json
from handcloud.tracking.result import Event

PULL_PATH = "/pull"
_LOCAL_PAGES = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")
_MAX_RECEIVED_BYTES = 2**20
"""Of one message from a client, which is thrown away."""
_READ_AHEAD_FRAMES = 16
"""Python's `websockets` answers pings until so many frames are unread, which takes seconds."""
_CLOSE_SECONDS = 0.5
_MAX_WAITING_EVENTS = 1000
"""For one client. One that is further behind misses the oldest, each with its start and end."""
_LOG = logging.getLogger(__name__)
_LOG.addHandler(logging.NullHandler())  # a client's faults are not the user's


class _Mailbox:
    """What a client has yet to be sent."""

    def __init__(self) -> None:
        self.unsent = asyncio.Event()
        self.events: deque[Event] = deque(maxlen=_MAX_WAITING_EVENTS)
        self.told = Held()


class Sender:
    def __init__(self, address: Address) -> None:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        listener = socket.create_server((address.host, address.port), family=family)
        # Or a ping would wait up to 40 ms behind the message before it.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._newest: Update | None = None
        self._record: dict[str, Any] | None = None
        self._mailboxes: dict[ServerConnection, _Mailbox] = {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(
            target=self._loop.run_forever, name="handcloud-websocket", daemon=True
        )
        self._thread.start()
        starting = self._start(listener, address.origins)
        self._server = asyncio.run_coroutine_threadsafe(starting, self._loop).result()

    def send(self, update: Update) -> None:
        self._loop.call_soon_threadsafe(self._offer, update)

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self, listener: socket.socket, origins: tuple[str, ...]) -> Server:
        # A program that is no browser sends no origin.
        allowed = [None, _LOCAL_PAGES, *map(Origin, origins)]
        return await serve(
            self._serve,
            sock=listener,
            origins=allowed,
            compression=None,
            max_size=_MAX_RECEIVED_BYTES,
            logger=_LOG,
        )

    def _offer(self, update: Update) -> None:
        self._newest, self._record = update, None
        for mailbox in self._mailboxes.values():
            mailbox.events += update.events
            mailbox.unsent.set()

    async def _serve(self, client: ServerConnection) -> None:
        mailbox, asked = _Mailbox(), asyncio.Event()
        self._mailboxes[client] = mailbox
        if self._newest:
            mailbox.unsent.set()
        feeding = asyncio.create_task(self._feed(client, mailbox, asked))
        try:
            with suppress(ConnectionClosed):
                async for _ in client:
                    asked.set()
        finally:
            feeding.cancel()
            del self._mailboxes[client]

    async def _feed(
        self, client: ServerConnection, mailbox: _Mailbox, asked: asyncio.Event
    ) -> None:
        assert client.request
        pulls = client.request.path == PULL_PATH
        agents = client.request.headers.get_all("User-Agent")
        reads_ahead = not pulls and any(" websockets/" in agent for agent in agents)
        with suppress(ConnectionClosed):
            while True:
                if pulls:
                    await asked.wait()
                await mailbox.unsent.wait()
                asked.clear()
                text = self._next_text(mailbox)
                # Empty fragments fill that library's queue with one message. It adds a last one,
                # which must be the one too many, or a client stops reading in mid-message.
                padded = [text, *[""] * (_READ_AHEAD_FRAMES - 1)]
                await client.send(padded if reads_ahead else text)
                if not pulls:
                    await (await client.ping())

    def _next_text(self, mailbox: _Mailbox) -> str:
        assert self._newest
        self._record = self._record or _as_record(self._newest)
        events = mailbox.told.catch_up(mailbox.events, self._newest.held)
        mailbox.events.clear()
        mailbox.unsent.clear()
        return encode(self._record | {"events": [each.to_dict() for each in events]}).decode()

    async def _stop(self) -> None:
        # The last update says that the hands are lost, so it waits for no answer.
        for client, mailbox in self._mailboxes.items():
            if mailbox.unsent.is_set():
                broadcast([client], self._next_text(mailbox))
        clients = self._server.connections
        self._server.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._server.wait_closed(), _CLOSE_SECONDS)
        for client in clients:
            client.transport.abort()
        unfinished = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)


def _as_record(update: Update) -> dict[str, Any]:
    return {
        "frame": update.index,
        "time": update.time,
        "unix_time": update.unix_time,
        "hands": [to_json(hand, arrays=True) for hand in update.hands],
        "lost": [{"id": id_, "side": side} for id_, side in update.lost],
    }
