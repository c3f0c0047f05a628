"""Which calibration files go with each camera, from one run of the app to the next."""

import json
from pathlib import Path

from PyQt5.QtCore import QSettings

_KEY = "calibrations"


def remembered(camera: str) -> dict[str, Path]:
    """The file of each option, such as "world", for a camera's `SOURCE`."""
    return {option: Path(path) for option, path in _all().get(camera, {}).items()}


def remember(camera: str, option: str, path: Path | None) -> None:
    """None forgets it."""
    files = remembered(camera) | {option: path}
    kept = {name: str(each.absolute()) for name, each in files.items() if each}
    QSettings().setValue(_KEY, json.dumps(_all() | {camera: kept}))


def _all() -> dict[str, dict[str, str]]:
    return json.loads(QSettings().value(_KEY, "{}"))
