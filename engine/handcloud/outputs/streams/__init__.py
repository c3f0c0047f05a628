"""Sends hands to other programs. A new protocol is one module and one line in `PROTOCOLS`."""

import importlib
from urllib.parse import parse_qsl, urlsplit

from handcloud.errors import InputError, reworded
from handcloud.outputs.streams.stream import Address, Stream

PROTOCOLS = {"osc": "osc", "vmc": "vmc", "ws": "websocket"}
"""Each module has a `Sender` that takes an `Address`."""


def parse_address(url: str) -> Address:
    """Of `osc://HOST:PORT`, `vmc://HOST:PORT` or `ws://HOST:PORT[?origin=...]`."""
    with reworded(InputError, f"cannot send to {url}", ValueError):
        parts = urlsplit(url)
        port, options = parts.port, parse_qsl(parts.query, strict_parsing=True)
    if parts.scheme not in PROTOCOLS or not port or parts.path.strip("/"):
        forms = ", ".join(f"{scheme}://HOST:PORT" for scheme in PROTOCOLS)
        raise InputError(f"cannot send to {url}: give one of {forms}")
    if any((parts.scheme, name) != ("ws", "origin") for name, _ in options):
        raise InputError(f"cannot send to {url}: the only option is ws://HOST:PORT?origin=ORIGIN")
    origins = tuple(origin.rstrip("/") for _, origin in options)
    return Address(parts.scheme, parts.hostname or "127.0.0.1", port, origins)


def open_stream(url: str) -> Stream:
    """A stream to `osc://HOST:PORT` or `vmc://HOST:PORT`, or a server at `ws://HOST:PORT`.

    HOST may be left out for this computer.

    Raises:
        InputError: the address is malformed, unknown or in use.
    """
    address = parse_address(url)
    module = importlib.import_module(f"{__name__}.{PROTOCOLS[address.scheme]}")
    with reworded(InputError, f"cannot send to {url}", OSError, ValueError):
        return Stream(module.Sender(address))
