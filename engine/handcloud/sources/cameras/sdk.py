"""What the device classes share."""

import importlib
import re
from collections.abc import Collection, Iterable
from itertools import groupby
from typing import Any, NamedTuple

from handcloud.errors import CameraError, InputError, MissingSdkError

BEST_PIXELS = 848 * 480
BEST_FPS = 90
LOWEST_USEFUL_FPS = 30


class Mode(NamedTuple):
    width: int
    height: int
    fps: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height} at {self.fps}"


def import_sdk(module: str, extra: str = "", first: str = "", *, command: str = "") -> Any:
    """The SDK's module. If it is absent, the error names what to install `first`, and then the
    `extra` or, where there can be none, the `command` that installs it.
    """
    command = command or f'pip install ".[{extra}]" in the handcloud folder'
    try:
        return importlib.import_module(module)
    except ImportError as error:
        cause = error.__cause__ or error  # pyk4a puts its own words over the loader's
        if isinstance(cause, ModuleNotFoundError):
            raise MissingSdkError(
                f"{module} is not available ({cause}); {first and f'install {first}, then '}"
                f"run {command}"
            ) from None
        raise MissingSdkError(
            f"{module} is installed, but a system library that it needs does not load ({cause}); "
            "docs/troubleshooting.md names the packages"
        ) from None


def is_ip_address(address: str) -> bool:
    return bool(re.fullmatch(r"\d{1,3}(\.\d{1,3}){3}", address))


def choose_address(kind: str, wanted: str, present: list[str]) -> str:
    if not present:
        raise CameraError(f"no {kind} is plugged in, or it may not be opened by this user")
    if wanted and wanted not in present:
        raise CameraError(f"there is no {kind} {wanted}; plugged in: {', '.join(present)}")
    return wanted or present[0]


def choose_mode(
    offered: Iterable[Mode], resolution: tuple[int, int] | None, fps: float | None
) -> Mode:
    """The mode asked for. What is left open is chosen for hands: fast, and about 848x480."""
    offered = sorted(set(offered))
    matching = [
        mode
        for mode in offered
        if tuple(resolution or mode[:2]) == mode[:2] and fps in (None, mode.fps)
    ]
    if not matching:
        modes = ", ".join(map(str, offered)) or "none"
        raise InputError(f"no depth mode fits --resolution and --fps; the camera offers {modes}")
    return min(
        matching,
        key=lambda mode: (
            max(0, LOWEST_USEFUL_FPS - mode.fps),
            abs(mode.width * mode.height - BEST_PIXELS),
            abs(mode.fps - BEST_FPS),
        ),
    )


def choose_color_mode(offered: Collection[Mode], depth: Mode) -> Mode:
    """About 848x480, and if possible no faster than the depth."""
    return choose_mode([mode for mode in offered if mode.fps <= depth.fps] or offered, None, None)


def mode_details(chosen: Mode, offered: Iterable[Mode]) -> dict[str, str]:
    """For `Device.details`."""
    sizes = groupby(sorted(set(offered)), key=lambda mode: f"{mode.width}x{mode.height}")
    rates = (f"{size} at {'/'.join(str(mode.fps) for mode in modes)}" for size, modes in sizes)
    return {"mode": str(chosen), "modes": ", ".join(rates)}
