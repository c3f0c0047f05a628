"""Remembers how the checks ended, so that later starts need no child process."""

import json
import sys
from dataclasses import asdict, replace
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from handcloud.backends import libraries_of, prefer_library
from handcloud.backends.cache import CacheEntry
from handcloud.backends.check import Check, check_in_child
from handcloud.backends.nvidia import gpus_and_driver
from handcloud.errors import warn


@cache
def check_once(backend: str, folder: Path) -> Check:
    """A remembered pass of `backend` on `folder`'s model, or else a new check."""
    known = _recall(backend, folder)
    return known if known and not known.problem else _announced_check(backend, folder)


@cache
def is_worth_taking(backend: str, folder: Path) -> bool:
    """Whether it passes and is faster than the CPU. Here a remembered failure counts too."""
    if not (check := _recall(backend, folder)):
        check = _announced_check(backend, folder)
        if check.problem:
            then = "going on without it; handcloud doctor --gpu checks it again"
            warn(f"the {backend} back end cannot run: {check.problem}; {then}")
    return check.is_faster


def check_again(backend: str, folder: Path) -> Check:
    """Checks each library until one passes. The result replaces the one that was remembered."""
    problems = {}
    for library in tuple(libraries_of(backend)):
        check = check_in_child(backend, folder, library)
        if not check.problem:
            prefer_library(backend, library)
            break
        problems[library] = check.problem
    if check.problem and len(problems) > 1:
        check = replace(check, problem="; ".join(map(": ".join, problems.items())))
    # Where the GPUs are unknown, only what leads to the CPU is safe to remember.
    if _hardware() or check.problem:
        _record(backend, folder).write(json.dumps([library, asdict(check)]).encode())
    else:
        forget(backend, folder)
    return check


def forget(backend: str, folder: Path) -> None:
    _record(backend, folder).delete()


def _announced_check(backend: str, folder: Path) -> Check:
    print(f"handcloud: checking and timing the {backend} back end", file=sys.stderr, flush=True)
    return check_again(backend, folder)


def _recall(backend: str, folder: Path) -> Check | None:
    if not (stored := _record(backend, folder).read()):
        return None
    library, check = json.loads(stored)
    if not check["problem"]:
        prefer_library(backend, library)
    return Check.from_dict(check)


def _record(backend: str, folder: Path) -> CacheEntry:
    conditions = f"{backend} {_hardware()} {_packages()}"
    return CacheEntry(sorted(folder.glob("*.onnx")), conditions, ".check")


@cache
def _hardware() -> str | None:
    return gpus_and_driver()


@cache
def _packages() -> list[str]:
    return sorted({f"{each.name} {each.version}" for each in distributions()})
