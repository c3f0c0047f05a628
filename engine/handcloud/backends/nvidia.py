"""NVIDIA's driver, looked at without starting it in this process."""

import ctypes
import os
import subprocess

_LIST_GPUS = ("nvidia-smi", "--query-gpu=uuid,name,driver_version", "--format=csv,noheader")


def driver_problem() -> str | None:
    """Only loads the driver's library. Starting it can crash, so that is left to the check."""
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return "there is no NVIDIA driver"
    return None


def gpus_and_driver() -> str | None:
    """Text that changes with the GPUs, the choice among them or the driver. None if unknown."""
    try:
        listed = subprocess.check_output(
            _LIST_GPUS, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=10
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return repr([listed, os.getenv("CUDA_VISIBLE_DEVICES"), os.getenv("CUDA_DEVICE_ORDER")])
