"""MediaPipe Hands on the colour of some clips, and handcloud on their depth, on the same cores.

    python -m venv ../mediapipe && ../mediapipe/bin/pip install mediapipe==0.10.21
    python benchmarks/against_mediapipe.py ../mediapipe/bin/python CLIP...

Each CLIP is a folder in Open3D's layout, with `color/` and `depth/`. Frames are decoded beforehand.
The trackers take turns, so that a change in the computer's load reaches both.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from mediapipe_worker import time_clips

from handcloud import Frame, Tracker, open_source
from handcloud.text_table import text_table
from handcloud_app.bench.report import TIMES, hardware, times
from handcloud_app.bench.stages import Timing
from handcloud_app.cli.source_options import positive_integer

MEDIAPIPE_SETTINGS = {
    "MediaPipe, defaults": {},
    "MediaPipe, one hand": {"max_num_hands": 1},
    "MediaPipe, one hand, lite model": {"max_num_hands": 1, "model_complexity": 0},
}


def run_mediapipe(python: Path, settings: dict[str, int], clips: list[Path]) -> list:
    worker = Path(__file__).with_name("mediapipe_worker.py")
    done = subprocess.run([python, worker, json.dumps(settings), *clips], capture_output=True)
    if done.returncode:
        sys.exit(f"MediaPipe failed:\n{done.stderr.decode()}")
    return json.loads(done.stdout)


def decode(clip: Path) -> list[Frame]:
    with open_source(clip) as source:
        frames = list(source)
    if len(frames) != len(list(clip.glob("color/*"))):
        sys.exit(f"{clip} needs a picture in color/ for each depth frame")
    return frames


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", type=Path, help="the Python of an environment with MediaPipe")
    parser.add_argument("clips", type=Path, nargs="+", metavar="CLIP")
    parser.add_argument("--rounds", type=positive_integer, default=3)
    args = parser.parse_args()
    clips, tracker = [decode(clip) for clip in args.clips], Tracker("cpu")

    def count_hands(frame: Frame) -> int:  # from a bare array, as for MediaPipe
        return len(tracker.update(Frame(frame.depth, frame.camera, frame.time)))

    measured = defaultdict(list)
    for _ in range(args.rounds):
        measured["handcloud"] += time_clips(clips, tracker.reset, count_hands)
        for name, settings in MEDIAPIPE_SETTINGS.items():
            measured[name] += run_mediapipe(args.python, settings, args.clips)

    rows, (own_clock, _, own_hands) = [], np.transpose(measured["handcloud"])
    for name, frames in measured.items():
        clock, cpu, hands = np.transpose(frames)
        both = (hands > 0) & (own_hands > 0)
        ratios = (f"{clock[which].sum() / own_clock[which].sum():.1f}" for which in (..., both))
        timing, found = Timing.of(clock.tolist(), len(frames)), f"{np.mean(hands > 0):.0%}"
        rows.append((name, *times(timing), f"{1000 * cpu.mean():.2f}", found, *ratios))
    print(f"{sum(map(len, clips))} frames, {args.rounds} rounds; {hardware()}\n")
    titles = "CPU ms", "with a hand", "ratio", "ratio, both with a hand"
    print(text_table(("tracker", *TIMES, *titles), rows))


if __name__ == "__main__":
    main()
