"""Remembers the checks that passed, so that later starts need no child process."""

from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from handcloud.backends.cache import CacheEntry
from handcloud.backends.check import Check, check_in_child
from handcloud.backends.nvidia import gpus_and_driver


@cache
def check_once(backend: str, folder: Path) -> str | None:
    """Why `backend` fails on `folder`'s model, if it does. A failure is kept for this process."""
    record = _record(backend, folder)
    return None if record and record.read() else check_again(backend, folder).problem


def check_again(backend: str, folder: Path) -> Check:
    """Runs the check, whose result replaces the one that was remembered."""
    check = check_in_child(backend, folder)
    if check.problem:
        forget(backend, folder)
    elif record := _record(backend, folder):
        record.write(b"passed")
    return check


def forget(backend: str, folder: Path) -> None:
    if record := _record(backend, folder):
        record.delete()


def _record(backend: str, folder: Path) -> CacheEntry | None:
    if not (hardware := gpus_and_driver()):
        return None
    libraries = sorted({f"{each.name} {each.version}" for each in distributions()})
    return CacheEntry(sorted(folder.glob("*.onnx")), f"{backend} {hardware} {libraries}", ".passed")
