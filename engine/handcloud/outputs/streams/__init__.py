"""Sends hands to other programs. A new protocol is one module and one line in `PROTOCOLS`."""

import importlib
from urllib.parse import parse_qsl, urlsplit

from handcloud.errors import InputError, naming, reworded
from handcloud.outputs.streams.stream import Address, Stream
from handcloud.sources.ros2.names import absolute_name

PROTOCOLS = {"osc": "osc", "vmc": "vmc", "ws": "websocket"}
"""Each module has a `Sender` that takes an `Address`."""


def parse_address(url: str) -> Address:
    """Of `osc://HOST:PORT`, `vmc://HOST:PORT` or `ws://HOST:PORT[?origin=...]`.

    The host of `ros2://NAMESPACE` is the namespace.
    """
    if url.startswith("ros2://"):
        with naming(f"cannot send to {url}"):
            namespace = url.removeprefix("ros2://")
            return Address("ros2", namespace and absolute_name(namespace), 0, ())
    with reworded(InputError, f"cannot send to {url}", ValueError):
        parts = urlsplit(url)
        port, options = parts.port, parse_qsl(parts.query, strict_parsing=True)
    if parts.scheme not in PROTOCOLS or not port or parts.path.strip("/"):
        forms = ", ".join(f"{scheme}://HOST:PORT" for scheme in PROTOCOLS)
        raise InputError(f"cannot send to {url}: give one of {forms}, ros2://NAMESPACE")
    if any((parts.scheme, name) != ("ws", "origin") for name, _ in options):
        raise InputError(f"cannot send to {url}: the only option is ws://HOST:PORT?origin=ORIGIN")
    origins = tuple(origin.rstrip("/") for _, origin in options)
    return Address(parts.scheme, parts.hostname or "127.0.0.1", port, origins)


def open_stream(url: str) -> Stream:
    """A stream to `osc://HOST:PORT` or `vmc://HOST:PORT`, or a server at `ws://HOST:PORT`.

    HOST may be left out for this computer. `ros2://NAMESPACE` publishes to ROS 2.

    Raises:
        InputError: the address is malformed, unknown or in use.
        CameraError: ROS 2 is absent, or does not start.
    """
    address = parse_address(url)
    if address.scheme == "ros2":
        from handcloud.outputs.streams.ros2.publisher import RosStream  # slow to import

        return RosStream(address.host)
    module = importlib.import_module(f"{__name__}.{PROTOCOLS[address.scheme]}")
    with reworded(InputError, f"cannot send to {url}", OSError, ValueError):
        return Stream(module.Sender(address))
