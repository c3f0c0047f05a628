"""Loads depthai so that it stays off the network and writes no files."""

import ctypes
import importlib.util
import os
import sys
import tempfile
from functools import cache
from typing import Any

from handcloud.errors import MissingSdkError
from handcloud.sources.cameras.sdk import import_sdk

OLDEST_VERSION = (3, 12)
SETTINGS = {
    "DEPTHAI_PROTOCOL": "usb",  # where cameras are listed
    "DEPTHAI_TELEMETRY": "0",  # uploads of usage events
    "DEPTHAI_DISABLE_FEEDBACK": "1",  # uploads of crash dumps
    "DEPTHAI_DISABLE_CRASHDUMP_COLLECTION": "1",
    "DEPTHAI_CRASHDUMP": "0",
    "DEPTHAI_CRASHDUMP_TIMEOUT": "0",  # a search for an unplugged camera's dump
    "DEPTHAI_DISABLE_STARTUP_NOTIFICATIONS": "1",  # fetched from Luxonis on connecting
    "DEPTHAI_INSTALL_SIGNAL_HANDLER": "0",
    "DEPTHAI_LEVEL": "off",  # it logs to standard output, where results may be piped
}
"""Environment variables, which depthai reads once. One that the user has set is kept."""


@cache
def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """Removed at exit. depthai makes a telemetry folder even when that is off."""
    return tempfile.TemporaryDirectory(prefix="handcloud-depthai-", ignore_cleanup_errors=True)


@cache
def depthai() -> Any:
    """The module, with its network transport off."""
    if importlib.util.find_spec("depthai"):
        for name, value in {**SETTINGS, "DEPTHAI_CACHE_DIR": _scratch_folder().name}.items():
            os.environ.setdefault(name, value)
    dai = import_sdk("depthai", "oak")
    if tuple(map(int, dai.__version__.split(".")[:2])) < OLDEST_VERSION:
        raise MissingSdkError(
            f"depthai {dai.__version__} is too old; "
            'run pip install ".[oak]" in the handcloud folder'
        )
    allow_network(dai, False)
    return dai


def allow_network(dai: Any, allowed: bool) -> None:
    """Closing a USB camera searches every transport for it, whatever `DEPTHAI_PROTOCOL` says.

    The switch is in XLink, which has no Python binding. The Windows build does not export it.
    """
    if sys.platform != "win32":
        protocol = int(dai.XLinkProtocol.X_LINK_TCP_IP)
        ctypes.CDLL(dai.__file__).xlinkSetProtocolInitialized(protocol, int(allowed))
