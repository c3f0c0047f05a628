"""OSC bundles over UDP."""

import socket
from collections.abc import Iterable
from typing import Any

from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder
from pythonosc.udp_client import UDPClient

from handcloud.errors import warn
from handcloud.outputs.streams.stream import Address

Message = tuple[str, str, Iterable[Any]]
"""An address, the type tag of each argument, and the arguments."""


class OscSocket:
    def __init__(self, address: Address) -> None:
        # IPv4 first: few receivers listen on the IPv6 address that "localhost" also has.
        found = socket.getaddrinfo(address.host, address.port, type=socket.SOCK_DGRAM)
        family, *_, peer = min(found, key=lambda each: each[0] != socket.AF_INET)
        self._client = UDPClient(str(peer[0]), address.port, family=family)
        self._address, self._warned = address, False

    def send_bundle(self, messages: Iterable[Message]) -> None:
        bundle = OscBundleBuilder(IMMEDIATELY)
        for address, tags, values in messages:
            message = OscMessageBuilder(address)
            for tag, value in zip(tags, values, strict=True):
                message.add_arg(value, tag)
            bundle.add_content(message.build())
        try:
            self._client.send(bundle.build())
        except OSError as error:
            if not self._warned:
                warn(f"messages to {self._address.host}:{self._address.port} are lost: {error}")
            self._warned = True

    def close(self) -> None:
        self._client.close()
