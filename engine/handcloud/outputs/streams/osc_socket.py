"""OSC bundles over UDP."""

import socket
import struct
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from handcloud.errors import warn
from handcloud.outputs.streams.stream import Address

Message = tuple[str, str, Sequence[Any]]
"""An address, the type tag of each argument (i, f, d or s), and the arguments."""
MAX_BUNDLE_BYTES = 1452
"""With IPv6's and UDP's headers, the 1,500 bytes that VMC allows and Ethernet carries whole."""
_BUNDLE_HEADER = b"#bundle\0" + (1).to_bytes(8)
"""Its time tag means "at once"."""


class OscSocket:
    def __init__(self, address: Address) -> None:
        # IPv4 first: few receivers listen on the IPv6 address that "localhost" also has.
        found = socket.getaddrinfo(address.host, address.port, type=socket.SOCK_DGRAM)
        family, *_, peer = min(found, key=lambda each: each[0] != socket.AF_INET)
        self._peer: Any = peer
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._address, self._warned = address, False

    def send_bundles(self, messages: Iterable[Message], head: Sequence[Message] = ()) -> None:
        """Sends `messages` in order, in as few bundles as hold them. Each starts with `head`."""
        bundle = start = _BUNDLE_HEADER + b"".join(map(_element, head))
        for element in map(_element, messages):
            if len(bundle) + len(element) > MAX_BUNDLE_BYTES:
                self._send(bundle)
                bundle = start
            bundle += element
        self._send(bundle)

    def close(self) -> None:
        self._socket.close()

    def _send(self, bundle: bytes) -> None:
        try:
            self._socket.sendto(bundle, self._peer)
        except OSError as error:
            if not self._warned:
                warn(f"messages to {self._address.host}:{self._address.port} are lost: {error}")
            self._warned = True


def _element(message: Message) -> bytes:
    """A message with its size in front. python-osc packs value by value, which is slow."""
    address, tags, values = message
    packed, at = _string(address) + _string("," + tags), 0
    while (text := tags.find("s", at)) >= 0:
        packed += struct.pack(">" + tags[at:text], *values[at:text]) + _string(values[text])
        at = text + 1
    packed += struct.pack(">" + tags[at:], *values[at:])
    return len(packed).to_bytes(4) + packed


@lru_cache(maxsize=512)
def _string(text: str) -> bytes:
    """With one to four zeros, up to a multiple of four bytes."""
    encoded = text.encode()
    return encoded + bytes(4 - len(encoded) % 4)
