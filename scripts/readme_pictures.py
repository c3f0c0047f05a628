"""Makes the README's screenshot and animation from simulated scenes, on a screen of its own.

    python scripts/readme_pictures.py [--frame 252]

Frames are stepped through one by one, so a slow machine leaves none out.
"""

import argparse
import itertools
import math
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from PIL import Image
from PyQt5.QtCore import QSettings
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QWidget
from pyvirtualdisplay import Display

from handcloud import open_source
from handcloud_app.gui.app import make_application
from handcloud_app.gui.settings import Settings, SourceSettings
from handcloud_app.gui.window import Window
from handcloud_app.options import TrackingOptions
from handcloud_calibration import TableCalibration, save

BUDGET_BYTES = 1_000_000
STILL_SCENE, STILL_SIZE = "simulated:table", (1240, 634)
ANIMATED_SCENE, ANIMATED_FRAMES, ANIMATION_SIZE = "simulated", range(20, 160, 2), (800, 420)


def wait_until(window: Window, condition: Callable[[], object]) -> None:
    while not condition():
        if window.views.scene_view.failed or window.notices.isVisible():
            sys.exit(window.notices.text.text() or str(window.views.scene_view.message))
        QTest.qWait(5)


def picture_of(window: Window, widget: QWidget, scratch: Path) -> Image.Image:
    wait_until(window, lambda: window.views.scene_view.settled)
    widget.grab().save(str(scratch / "grab.bmp"))
    return Image.open(scratch / "grab.bmp").convert("RGB")


def go_to(window: Window, index: int) -> None:
    before = window.views.snapshot
    window.timeline.sought.emit(index)
    views = window.views
    wait_until(window, lambda: views.snapshot is not before and views.snapshot.index == index)


def pause(window: Window) -> None:
    wait_until(window, lambda: window.views.snapshot)
    window.timeline.set_playing(False)


def calibrate_table(path: Path) -> Path:
    table = TableCalibration()
    with open_source(STILL_SCENE) as frames:
        for each in itertools.takewhile(lambda _: not table.done, frames):
            table.add(each)
    save(table.finish(), path)
    return path


def screenshot(window: Window, frame: int, scratch: Path) -> Image.Image:
    pause(window)
    for index in range(frame + 1):
        go_to(window, index)
    QTest.qWait(1000)  # for the panels, which refresh more slowly
    return picture_of(window, window, scratch)


def animation(window: Window, scratch: Path) -> list[Image.Image]:
    """The 3D view alone, swinging round the hands."""
    view, pictures = window.views.scene_view, []
    window.tracking.calibrate("world", None)
    window.open(ANIMATED_SCENE)
    pause(window)
    window.views.switches["points"].setChecked(False)
    view.orbit.zoom = 1.3
    view.setFixedSize(*ANIMATION_SIZE)
    for each in view.findChildren(QWidget):
        each.hide()
    for index in range(ANIMATED_FRAMES.start, ANIMATED_FRAMES.stop):
        share = (index - ANIMATED_FRAMES.start) / (ANIMATED_FRAMES.stop - ANIMATED_FRAMES.start)
        view.orbit.yaw = 35 * math.sin(2 * math.pi * share)
        go_to(window, index)
        if index in ANIMATED_FRAMES:
            pictures.append(picture_of(window, view, scratch))
    return pictures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--frame", type=int, default=252, help="of the screenshot")
    parser.add_argument("--folder", type=Path, default=Path(__file__).parents[1] / "docs/images")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    still, moving = args.folder / "app.webp", args.folder / "app-animation.webp"
    Display(size=(1600, 1000), extra_args=["-terminate", "-dpi", "96"]).start()
    os.environ["QT_QPA_PLATFORM"] = "xcb"
    _application = make_application()
    with tempfile.TemporaryDirectory() as scratch:
        QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, scratch)  # the defaults
        options = TrackingOptions(world=calibrate_table(Path(scratch) / "table.json"))
        window = Window(Settings(SourceSettings(STILL_SCENE), options))
        window.resize(*STILL_SIZE)
        window.show()
        screenshot(window, args.frame, Path(scratch)).save(still, quality=90)
        first, *rest = animation(window, Path(scratch))
        window.close()
    milliseconds = round(1000 * ANIMATED_FRAMES.step / 30)
    first.save(moving, save_all=True, append_images=rest, duration=milliseconds, quality=75)
    size = still.stat().st_size + moving.stat().st_size
    print(f"{still} and {moving}: {size / 1e6:.2f} MB of {BUDGET_BYTES / 1e6:g}")
    return int(size > BUDGET_BYTES)


if __name__ == "__main__":
    sys.exit(main())
