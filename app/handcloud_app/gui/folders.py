"""Where the app saves what it makes."""

import itertools
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PyQt5.QtCore import QSettings, QStandardPaths


def save_folder() -> Path:
    """For recordings and screenshots. It may not exist yet."""
    documents = Path(QStandardPaths.writableLocation(QStandardPaths.DocumentsLocation))
    return Path(QSettings().value("folder", str(documents / "handcloud")))


def made_save_folder() -> Path:
    """For a dialog, which would open somewhere else if the folder were absent."""
    with suppress(OSError):
        save_folder().mkdir(parents=True, exist_ok=True)
    return save_folder()


def set_save_folder(folder: str) -> None:
    QSettings().setValue("folder", folder)


def new_file(suffix: str) -> Path:
    """A name in `save_folder`, from the date and time, that is not taken."""
    stem, folder = f"{datetime.now():%Y-%m-%d-%H%M%S}", save_folder()
    stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for each in stems if not (path := folder / f"{each}{suffix}").exists())
