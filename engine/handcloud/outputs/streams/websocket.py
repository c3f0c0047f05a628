"""A WebSocket server that sends each update as JSON."""

import asyncio
import logging
import re
import socket
import threading
from contextlib import suppress

from websockets import ConnectionClosed, Origin
from websockets.asyncio.server import Server, ServerConnection, broadcast, serve

from handcloud.outputs.jsonl import encode
from handcloud.outputs.streams.stream import Address, Update

_LOCAL_PAGES = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")
_SEND_BUFFER_BYTES = 32_768
"""Small, so that a slow reader finds few old messages waiting."""
_MAX_RECEIVED_BYTES = 2**20
"""Of one message from a client, which is thrown away."""
_CLOSE_SECONDS = 0.5
_LOG = logging.getLogger(__name__)
_LOG.addHandler(logging.NullHandler())  # a client's faults are not the user's


class Sender:
    def __init__(self, address: Address) -> None:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        listener = socket.create_server((address.host, address.port), family=family)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(
            target=self._loop.run_forever, name="handcloud-websocket", daemon=True
        )
        self._thread.start()
        starting = _start(listener, address.origins)
        self._server = asyncio.run_coroutine_threadsafe(starting, self._loop).result()

    def send(self, update: Update) -> None:
        asyncio.run_coroutine_threadsafe(self._broadcast(update), self._loop).result()

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _broadcast(self, update: Update) -> None:
        clients = self._server.connections
        if ready := [each for each in clients if not each.transport.get_write_buffer_size()]:
            message = {
                "frame": update.index,
                "time": update.time,
                "unix_time": update.unix_time,
                "hands": [hand.to_dict() for hand in update.hands],
                "lost": [{"id": id_, "side": side} for id_, side in update.lost],
            }
            broadcast(ready, encode(message).decode())

    async def _stop(self) -> None:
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


async def _start(listener: socket.socket, origins: tuple[str, ...]) -> Server:
    # A program that is no browser sends no origin.
    allowed = [None, _LOCAL_PAGES, *map(Origin, origins)]
    return await serve(
        _listen,
        sock=listener,
        origins=allowed,
        compression=None,
        max_size=_MAX_RECEIVED_BYTES,
        logger=_LOG,
    )


async def _listen(client: ServerConnection) -> None:
    with suppress(ConnectionClosed):
        async for _ in client:
            pass
