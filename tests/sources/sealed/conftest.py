import socket

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise pytest.UsageError("these checks run through test_sealed_sdks.py")
