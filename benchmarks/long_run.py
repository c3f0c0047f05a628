"""Do memory and the time a frame stay level while hands come and go, and while trackers do?

    python benchmarks/long_run.py [--frames 100000] [--trackers 100]

It replays a loop of simulated scenes from memory. Times are this process's CPU time. Exits with
status 1 if, after the first tenth, memory grows by more than 10 MB or a frame's time by half.
"""

import argparse
import itertools
import sys
import time
from collections.abc import Iterator
from dataclasses import replace

import psutil

from handcloud import Frame, Tracker
from handcloud.simulation.video import FPS, SimulatedVideo

SCENES = ("demo", "empty", "one", "four", "empty", "crossing", "table", "empty")
SCENE_FRAMES = 25
"""Long enough for an empty scene to end every track."""
STEPS = 10
ALLOWED_GROWTH_MB, ALLOWED_SLOWING = 10, 1.5


def megabytes() -> float:
    return psutil.Process().memory_info().rss / 1e6


def endless(loop: list[Frame]) -> Iterator[Frame]:
    return (replace(frame, time=n / FPS) for n, frame in enumerate(itertools.cycle(loop)))


def one_tracker(loop: list[Frame], count: int) -> bool:
    print("| Frames | IDs so far | Hands a frame | ms a frame | MB |\n|---|---|---|---|---|")
    tracker, frames, each = Tracker(), endless(loop), count // STEPS
    sizes, times, ids = [], [], 0
    for step in range(1, STEPS + 1):
        began, found = time.process_time(), 0
        for frame in itertools.islice(frames, each):
            for hand in tracker.update(frame):
                found, ids = found + 1, max(ids, hand.id + 1)
        times.append(1000 * (time.process_time() - began) / each)
        sizes.append(megabytes())
        print(f"| {step * each} | {ids} | {found / each:.2f} | {times[-1]:.2f} | {sizes[-1]:.1f} |")
    return sizes[-1] - sizes[0] <= ALLOWED_GROWTH_MB and times[-1] <= ALLOWED_SLOWING * times[1]


def many_trackers(loop: list[Frame], count: int) -> bool:
    print("\n| Trackers | MB | Threads |\n|---|---|---|")
    sizes, each = [], count // STEPS
    for step in range(1, STEPS + 1):
        for _ in range(each):
            tracker = Tracker()
            for frame in loop[:SCENE_FRAMES]:
                tracker.update(frame)
        sizes.append(megabytes())
        print(f"| {step * each} | {sizes[-1]:.1f} | {psutil.Process().num_threads()} |")
    return sizes[-1] - sizes[0] <= ALLOWED_GROWTH_MB


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--trackers", type=int, default=100)
    args = parser.parse_args()
    videos = map(SimulatedVideo, SCENES)
    loop = [video.render(index).frame for video in videos for index in range(SCENE_FRAMES)]
    return int(not all([one_tracker(loop, args.frames), many_trackers(loop, args.trackers)]))


if __name__ == "__main__":
    sys.exit(main())
