"""How long do the window's features take, on a short, a large and a long recording?

    python benchmarks/window_features.py [--long 3000]

It needs a display; `xvfb-run -s "-screen 0 1600x1000x24"` gives one. The long recording takes
about 0.4 MB a frame in the temporary folder.
"""

import argparse
import itertools
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from PyQt5.QtCore import QEventLoop, QSettings, QTimer
from window_camera import FPS, back_and_forth

from handcloud import Camera, Recorder
from handcloud.simulation.video import SimulatedVideo
from handcloud_app.gui.app import make_application
from handcloud_app.gui.settings import Settings, SourceSettings
from handcloud_app.gui.widgets.export_dialog import ExportDialog
from handcloud_app.gui.window import Window
from handcloud_app.gui.workers.messages import Snapshot

VGA, HD = Camera(640, 480, 580, 580, 319.5, 239.5), Camera(1280, 720, 900, 900, 639.5, 359.5)
SHORT, PLAYED, JUMPS = 90, 90, 8


def record(path: Path, camera: Camera, length: int) -> Path:
    video = SimulatedVideo("demo", camera=camera)
    frames = back_and_forth([video.render(index).frame for index in range(SHORT)])
    with Recorder(path) as recorder:
        for index, frame in enumerate(itertools.islice(frames, length)):
            recorder.write(replace(frame, time=index / FPS))
    return path


class Stopwatch:
    def __init__(self, window: Window) -> None:
        self._window, self._views, self._shown = window, window.views, 0
        window.tracking.said.connect(self._count)

    def until(self, condition: Callable[[], object]) -> float:
        """Seconds."""
        began, loop, timer = time.perf_counter(), QEventLoop(), QTimer(interval=5)
        timer.timeout.connect(lambda: condition() and loop.quit())
        timer.start()
        loop.exec()
        return time.perf_counter() - began

    def of(self, path: Path) -> dict[str, float]:
        window, views = self._window, self._views
        window.open(str(path))
        times = {"Open, s": self.until(lambda: views.snapshot)}
        times["Whole timeline preview, s"] = self.until(lambda: not window.timeline.preview)
        times |= self._playing()
        window.timeline.set_playing(False)
        places = np.random.default_rng(0).permutation(window.timeline.slider.maximum())[:JUMPS]
        times["Jump, ms"] = 1000 * np.median([self._jump(int(each)) for each in places])
        settings = window.tracking.settings_for(str(path))
        ExportDialog(window, settings, path.with_suffix(".jsonl"), False).said.connect(window.hear)
        times["Export to `.jsonl`, s"] = self.until(lambda: not window.findChild(ExportDialog))
        if not path.with_suffix(".jsonl").exists():
            sys.exit(window.notices.text.text())
        return times

    def _count(self, message: object) -> None:
        self._shown += isinstance(message, Snapshot)

    def _playing(self) -> dict[str, float]:
        scene = self._views.scene_view
        processes = psutil.Process(), psutil.Process(scene.renderer.process.pid)

        def totals() -> np.ndarray:
            seconds = (sum(each.cpu_times()[:2]) for each in processes)
            return np.array([*seconds, self._shown, scene.pictures])

        before, last = totals(), self._shown + PLAYED
        self.until(lambda: self._shown >= last and scene.pictures > before[3] + 5)
        window, renderer, frames, pictures = totals() - before
        return {
            "The window's CPU a frame, ms": 1000 * window / frames,
            "The renderer's CPU a picture, ms": 1000 * renderer / pictures,
        }

    def _jump(self, index: int) -> float:
        self._window.timeline.sought.emit(index)
        return self.until(lambda: self._views.snapshot.index == index)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--long", type=int, default=3000, help="frames of the long recording")
    kinds = (VGA, SHORT), (HD, SHORT), (VGA, parser.parse_args().long)
    with tempfile.TemporaryDirectory() as folder:
        paths = [record(Path(folder) / f"{n}.mcap", *kind) for n, kind in enumerate(kinds)]
        _application = make_application()
        QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, folder)  # the defaults
        window = Window(Settings(SourceSettings(str(paths[0]))))
        window.show()
        watch, scene = Stopwatch(window), window.views.scene_view
        start = watch.until(lambda: scene.pictures or scene.failed)
        if scene.failed:
            sys.exit(str(scene.message))
        columns = [watch.of(path) for path in paths]
        window.close()
    titles = (f"{camera.width}×{camera.height}, {length} frames" for camera, length in kinds)
    print(f"| | {' | '.join(titles)} |\n|---|---|---|---|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{each[name]:.3g}' for each in columns)} |")
    print(f"\nThe first 3D picture came {start:.1f} s after the window.")


if __name__ == "__main__":
    main()
