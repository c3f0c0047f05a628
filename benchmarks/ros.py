"""Times what ROS 2 adds to a frame of 848x480 with two hands.

    scripts/ros-sandbox python benchmarks/ros.py [--frames 300] [--fps 30]

Another process publishes the depth and subscribes to the hands. The times are this process's CPU
time, with that of ROS's own threads. The hands were tracked beforehand, so that the tracker's
spread stays out of the figure.
"""

import argparse
import itertools
import multiprocessing
import sys
import time
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from multiprocessing.synchronize import Event
from pathlib import Path

from handcloud import Frame, Result, Tracker, open_source, open_stream
from handcloud.pipeline import Pipeline
from handcloud.simulation.video import SimulatedVideo
from handcloud.sources import LiveSource, Source
from handcloud.sources.live import Device
from handcloud.text_table import text_table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "ros2"))
import driver
from std_msgs.msg import String

SEED, RENDERED = 71, 60
WARM_UP = 30
"""Frames in which subscribers connect and kernels load."""


def be_the_robot(frame: Frame, fps: float, done: Event) -> None:
    image, info = driver.image(frame.depth), driver.camera_info(frame.camera)
    with closing(driver.Peer()) as peer:
        peer.listen_to_hands("/standard", raw=True)
        peer.listen_to_hands("/with_json", raw=True, hands=String)
        while not done.is_set():
            for topic, message in (("camera_info", info), ("image_raw", image)):
                peer.publish(f"/depth/{topic}", driver.stamped(message, time.time_ns()))
            peer.spin(1 / fps)
            for heard in peer.heard.values():
                heard.clear()


class DirectCamera(Device):
    """Costs only what every camera does: a frame is made and handed over."""

    def __init__(self, frame: Frame, fps: float, address: str) -> None:
        self._frame, self._fps = frame, fps

    find = staticmethod(list)

    def read(self) -> Frame:
        time.sleep(1 / self._fps)
        return replace(self._frame, time=time.monotonic())

    def close(self) -> None:
        pass


def cpu_ms(source: Source, namespace: str | None, results: list[Result], count: int) -> float:
    """For each frame that is received, with a result sent for it if there is a namespace."""
    # A hand keeps what is derived from it, so each frame needs its own.
    fresh = [
        replace(result, time=number / 30, hands=[replace(hand) for hand in result.hands])
        for number, result in zip(range(WARM_UP + count), itertools.cycle(results + results[::-1]))
    ]
    with source, open_stream(f"ros2://{namespace}") if namespace else nullcontext() as stream:
        for number, (result, frame) in enumerate(zip(fresh, source, strict=False)):
            if number == WARM_UP - 1:
                began = time.process_time()
            if stream:
                stream.write_result(result, frame)
        return 1000 * (time.process_time() - began) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--frames", type=int, default=300)
    parser.add_argument("--fps", type=float, default=30)
    args = parser.parse_args()
    video = SimulatedVideo("demo", SEED)
    frames = [video.render(number).frame for number in range(RENDERED)]
    results = [result for _, result in Pipeline(Tracker()).run(frames) if len(result.hands) == 2]
    camera = LiveSource(partial(DirectCamera, frames[-1], args.fps), "", "direct")
    direct = cpu_ms(camera, None, results, args.frames)
    rows = [("a camera without ROS", f"{direct:.2f}", "")]
    spawn = multiprocessing.get_context("spawn")
    done = spawn.Event()
    robot = spawn.Process(target=be_the_robot, args=(frames[-1], args.fps, done))
    robot.start()
    try:
        cases = {
            "receiving depth": None,
            "and sending, with only /tf subscribed": "unheard",
            "and sending, with all but the JSON subscribed": "standard",
            "and sending, with all subscribed": "with_json",
        }
        for name, namespace in cases.items():
            spent = cpu_ms(open_source("ros2://depth/image_raw"), namespace, results, args.frames)
            rows.append((name, f"{spent:.2f}", f"{spent - direct:.2f}"))
    finally:
        done.set()
        robot.join()
    print(text_table(("work", "CPU ms a frame", "added"), rows))


if __name__ == "__main__":
    main()
