"""Lists cameras with an SDK as it is, and prints how many packets it tried to send."""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path

from handcloud.errors import CameraError, MissingSdkError
from handcloud.sources.cameras import oak, oak_sdk, orbbec

orbbec._may_be_plugged_in = lambda: True  # or its SDK would not be started
with suppress(CameraError):  # without a USB bus, depthai cannot list
    try:
        {"oak": oak.Oak, "orbbec": orbbec.Orbbec}[sys.argv[1]].find()
    except MissingSdkError as error:
        sys.exit(str(error))
if sys.argv[1] == "oak":
    dai = oak_sdk.depthai()
    assert not ctypes.CDLL(dai.__file__).XLinkIsProtocolInitialized(
        int(dai.XLinkProtocol.X_LINK_TCP_IP)
    )
    dai.XLinkConnection.getDeviceById("0")  # as the SDK does on closing a camera

names, values = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
counts = dict(zip(names, values, strict=True))
print(int(counts["OutRequests"]) + int(counts["OutNoRoutes"]), "packets")
