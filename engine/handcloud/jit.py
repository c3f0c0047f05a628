"""The one way in which handcloud compiles its inner loops."""

import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core import event

P = ParamSpec("P")
R = TypeVar("R")

# Every fast-math flag but those that assume away NaN and infinity, which depth pictures hold.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}
_OPTIONS: dict[str, Any] = dict(fastmath=_FAST_MATH, error_model="numpy", no_cfunc_wrapper=True)

# numba notices a change only in a kernel's own file. Kernels also take code and constants from
# their own folder and from these, so a checksum of all is part of a kernel's name in the cache.
_SHARED = (
    "core/frame.py",
    "fitting/gauss_newton.py",
    "geometry.py",
    "model/*.py",
    "perception/crop.py",
)

_NOT_KEPT = "every run will wait until NUMBA_CACHE_DIR names a folder that can be written"


@cache
def _checksum(folder: Path) -> int:
    shared = (path for pattern in _SHARED for path in Path(__file__).parent.glob(pattern))
    return zlib.crc32(
        b"".join(path.read_bytes() for path in sorted({*shared, *folder.glob("*.py")}))
    )


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, keep the result on disk, and run without the interpreter lock."""
    return _compiled(function, nogil=True)


def brief_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A `kernel` that keeps the lock, as it takes less time than waking another thread: 20 µs."""
    return _compiled(function, nogil=False)


def _compiled(function: Callable[P, R], nogil: bool) -> Callable[P, R]:
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename).parent):x}"
    try:
        compiled = numba.njit(cache=True, nogil=nogil, **_OPTIONS)(function)
    except RuntimeError:  # no folder can be written, and others could plant code in a shared one
        compiled = numba.njit(nogil=nogil, **_OPTIONS)(function)
    return cast(Callable[P, R], compiled)


class _FirstRunNotice(event.Listener):
    """Explains the wait, once. Kernels that come from the cache raise no event."""

    _SLOW = tuple(f"handcloud.{part}" for part in ("fitting", "model", "perception", "simulation"))
    _told = False

    def on_start(self, event: Any) -> None:
        compiled = event.data["dispatcher"]
        module = compiled.py_func.__module__
        if not self._told and module.startswith(self._SLOW) and ".derived." not in module:
            self._told = True
            outlook = "only the first run waits" if compiled.stats.cache_path else _NOT_KEPT
            print(f"handcloud: compiling for this computer; {outlook}", file=sys.stderr)

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())
