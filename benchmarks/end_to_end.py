"""Times what lies around the tracker: start-up, idling, sources, outputs and whole commands.

    python benchmarks/end_to_end.py [--long 300] [--take 3000] [--source FILE]... [--empty CLIP]

Its inputs are simulated and written to a temporary folder. A short and a long one are timed, so
that a cost that grows with the length shows.
"""

import argparse
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from websockets.sync.client import connect

from handcloud import (
    Frame,
    Hand,
    Recorder,
    Tracker,
    open_source,
    open_stream,
    open_writer,
    read_hands,
)
from handcloud.outputs import FORMATS
from handcloud.outputs.reading import READERS
from handcloud.outputs.streams import PROTOCOLS
from handcloud.pipeline import Pipeline
from handcloud.simulation.scene import SimulatedFrame
from handcloud.simulation.video import CAMERA, FPS, SimulatedVideo
from handcloud.sources import Clip
from handcloud.text_table import text_table
from handcloud_app.bench.replays import KEPT_FRAMES, Decoded, ToAndFro
from handcloud_app.bench.report import hardware
from handcloud_app.bench.stages import measure
from handcloud_app.bench.start_up import measure_start_up
from handcloud_app.cli.source_options import positive_integer
from handcloud_app.options import TrackingOptions

SEED = 71
"""Not the one that `simulated` and the tests show."""
SHORT = 30
STREAM_FPS = 90
Tracked = list[tuple[Frame, list[Hand]]]


def seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def ms_each(total_seconds: float, count: int) -> str:
    return f"{1000 * total_seconds / count:.2f}"


def show(titles: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> None:
    print(f"\n{text_table(titles, list(rows))}", flush=True)


def render(scene: str, count: int) -> list[SimulatedFrame]:
    return list(map(SimulatedVideo(scene, SEED).render, range(count)))


def record(path: Path, frames: Iterable[Frame]) -> Path:
    with Recorder(path) as recorder:
        for frame in frames:
            recorder.write(frame)
    return path


def write_inputs(folder: Path, shown: list[SimulatedFrame], length: int) -> dict[str, Path]:
    """The same `length` frames in each kind of file. The folder of pictures has labels."""
    replay = ToAndFro([each.frame for each in shown], length)
    depths = [frame.depth for frame in replay]
    pictures = folder / "pictures"
    pictures.mkdir(parents=True)
    matrix = [CAMERA.fx, 0, 0, 0, CAMERA.fy, 0, CAMERA.cx, CAMERA.cy, 1]
    intrinsics = {"width": CAMERA.width, "height": CAMERA.height, "intrinsic_matrix": matrix}
    for place in (folder, pictures):
        (place / "intrinsic.json").write_text(json.dumps(intrinsics | {"depth_scale": 1000}))
    with (pictures / "labels.jsonl").open("w") as labels:
        for index, (depth, shot) in enumerate(zip(depths, replay.order, strict=True)):
            cv2.imwrite(str(pictures / f"{index:06}.png"), depth)
            hands = [{"side": h.side, "joints": h.joints.tolist()} for h in shown[shot].hands]
            print(json.dumps({"frame": index, "hands": hands}), file=labels)
    np.save(folder / "stack.npy", depths)
    cv2.imwritemulti(str(folder / "stack.tif"), depths)
    recording = record(folder / "take.mcap", replay)
    for bag in ("ros1.bag", "ros2"):
        convert = [sys.executable, "-m", "rosbags.convert", "--src", recording, "--dst"]
        kinds = ["--include-msgtype", "sensor_msgs/msg/Image", "sensor_msgs/msg/CameraInfo"]
        subprocess.run([*convert, folder / bag, *kinds], check=True)
    return {
        "PNG folder": pictures,
        ".npy stack": folder / "stack.npy",
        ".tif stack": folder / "stack.tif",
        ".mcap recording": recording,
        "ROS 1 .bag": folder / "ros1.bag",
        "ROS 2 .db3": folder / "ros2",
    }


def time_source(spec: Path | str, limit: int) -> tuple[str, str]:
    """Milliseconds to open it, and to read each frame."""
    began = time.perf_counter()
    with open_source(spec) as clip:
        opening = time.perf_counter() - began
        assert isinstance(clip, Clip)
        reading = seconds(lambda: sum(1 for _ in Decoded(clip, limit)))
        return f"{1000 * opening:.0f}", ms_each(reading, min(limit, clip.length))


def uncached(tracked: Tracked) -> Tracked:
    """A hand keeps what is derived from it, which would favour the later outputs."""
    return [(frame, [replace(hand) for hand in hands]) for frame, hands in tracked]


def time_file(path: Path, tracked: Tracked) -> str:
    """With opening and closing."""
    tracked, began = uncached(tracked), time.perf_counter()
    with open_writer(path, overwrite=True) as writer:
        for index, (frame, hands) in enumerate(tracked):
            writer.write(index, frame, hands)
    return ms_each(time.perf_counter() - began, len(tracked))


def time_reading(path: Path, frames: int) -> str:
    next(read_hands(path))  # imports its reader
    return ms_each(seconds(list, read_hands(path)), frames)


def time_recorder(path: Path, tracked: Tracked) -> str:
    path.unlink(missing_ok=True)
    return ms_each(seconds(record, path, [frame for frame, _ in tracked]), len(tracked))


def time_stream(scheme: str, tracked: Tracked) -> str:
    """CPU time, as sending has its own thread. A WebSocket's includes that of one client."""
    with ExitStack() as stack:
        kind = socket.SOCK_STREAM if scheme == "ws" else socket.SOCK_DGRAM
        receiver = stack.enter_context(socket.socket(type=kind))
        receiver.bind(("127.0.0.1", 0))
        url = "{}://{}:{}".format(scheme, *receiver.getsockname())
        if scheme == "ws":  # the stream is the server, and takes the port over
            receiver.close()
        stream = stack.enter_context(open_stream(url))
        if scheme == "ws":
            stack.enter_context(connect(url, proxy=None, max_queue=None))
        tracked, began = uncached(tracked), time.process_time()
        for index, (frame, hands) in enumerate(tracked):
            stream.write(index, frame, hands)
            time.sleep(1 / STREAM_FPS)
        return ms_each(time.process_time() - began, len(tracked))


def time_command(*arguments: object) -> str:
    """Seconds for a new process. A refusal is shown, as it may come early."""
    command = [sys.executable, "-m", "handcloud_app.cli.main", *map(str, arguments)]
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        print(done.stderr, file=sys.stderr)
    return f"{time.perf_counter() - began:.2f}{' (failed)' if done.returncode else ''}"


def start_up_and_idle(
    tracker: Tracker, frames: list[Frame], args: argparse.Namespace
) -> Iterator[tuple[str, str]]:
    with open_source(args.empty or "simulated:empty") as source:
        empty = islice(source, min(KEPT_FRAMES, args.long))
        steady = [replace(frame, time=index / FPS) for index, frame in enumerate(empty)]
    measure(Pipeline(tracker), steady)
    cpu, clock = time.process_time(), time.perf_counter()
    idle = measure(Pipeline(tracker), ToAndFro(steady, args.long), paced=True)
    share = (time.process_time() - cpu) / (time.perf_counter() - clock)
    yield f"no hand at {FPS:.0f} fps ({idle.hands_found:.2f} found)", f"{share:.1%} of one core"

    starts = [
        measure_start_up(frames[:2], TrackingOptions(tracker.backend)).seconds for _ in range(3)
    ]
    yield "start to first result", f"{statistics.median(starts):.2f} s"
    if args.first_run:
        with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
            first = measure_start_up(frames[:2], TrackingOptions(tracker.backend))
        yield "the same on the first run", f"{first.seconds:.1f} s"


def calibrations(folder: Path) -> Iterator[tuple[str, str]]:
    """Each ends when it has seen enough, so it has one time."""
    rng, shape = np.random.default_rng(SEED), (CAMERA.height, CAMERA.width)
    wall = [Frame(rng.normal(900, 2, shape).astype(np.uint16), CAMERA, n / FPS) for n in range(60)]
    clips = {
        "hand": (each.frame for each in render("one", 210)),
        "table": ToAndFro([each.frame for each in render("table", 10)], 60),
        "sensor": wall,
    }
    for kind, frames in clips.items():
        clip = record(folder / f"{kind}.mcap", frames)
        yield f"calibrate {kind}", time_command("calibrate", kind, clip, "-o", f"{clip}.json")


def run(args: argparse.Namespace, folder: Path) -> None:
    lengths = (min(SHORT, args.long), args.long)
    shown = render("demo", min(KEPT_FRAMES, args.long))
    frames, tracker = list(ToAndFro([each.frame for each in shown], args.long)), Tracker()
    tracked = [(frame, tracker.update(frame)) for frame in frames]
    print(f"{CAMERA.width}x{CAMERA.height}, two hands, {tracker.backend} back end; {hardware()}")
    show(("measure", "result"), start_up_and_idle(tracker, frames, args))

    inputs = [write_inputs(folder / str(n), shown, length) for n, length in enumerate(lengths)]
    rows = []
    for name, path in inputs[0].items():
        time_source(path, 1)  # imports its reader
        short, long = (time_source(each[name], args.long) for each in inputs)
        rows.append((name, *short, *long))
    rows += [(Path(spec).name, *time_source(spec, SHORT), "", "") for spec in args.source]
    columns = [f"{what}, {n} frames" for n in lengths for what in ("ms to open", "ms a frame")]
    show(("source", *columns), rows)

    outputs: dict[str, Callable[[Tracked], str]] = {
        **{end: partial(time_file, folder / f"hands{end}") for end in FORMATS},
        "depth recording": partial(time_recorder, folder / "depth.mcap"),
        **{f"{scheme}://": partial(time_stream, scheme) for scheme in PROTOCOLS},
    }
    rows = []
    for name, time_output in outputs.items():
        time_output(tracked[:3])  # imports its writer
        rows.append((name, *(time_output(tracked[:length]) for length in lengths)))
    show(("output", *(f"ms a frame, {length} frames" for length in lengths)), rows)
    rows = [(end, time_reading(folder / f"hands{end}", args.long)) for end in READERS]
    show(("read_hands", "ms a frame"), rows)

    alone = (
        n * measure(Pipeline(tracker), frames[:n]).tracking.per_frame_ms / 1000 for n in lengths
    )
    rows = [("Tracker.update alone", *(f"{each:.2f}" for each in alone))]
    for source, end in ((".mcap recording", "jsonl"), ("PNG folder", "npz"), ("PNG folder", "mp4")):
        options = "-o", folder / f"tracked.{end}", "--overwrite"
        taken = (time_command("track", each[source], *options) for each in inputs)
        rows.append((f"track, {source} to .{end}", *taken))
    rows.append(("evaluate", *(time_command("evaluate", each["PNG folder"]) for each in inputs)))
    show(("command", *(f"seconds, {length} frames" for length in lengths)), rows)
    take = record(folder / "long.mcap", ToAndFro([each.frame for each in shown], args.take))
    taken = time_command("track", take, "-o", folder / "long.jsonl")
    show(
        ("command", "seconds"),
        [(f"track, {args.take} frames to .jsonl", taken), *calibrations(folder)],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--long", type=positive_integer, default=300, help="frames in a long input")
    add("--take", type=positive_integer, default=3000, help="frames in the longest recording")
    add("--source", action="append", default=["simulated"], help="another file to time reading")
    add("--empty", metavar="CLIP", help="a clip with no hand, in place of the simulated one")
    add(
        "--first-run",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="also time a start with nothing compiled",
    )
    with tempfile.TemporaryDirectory() as folder:
        run(parser.parse_args(), Path(folder))


if __name__ == "__main__":
    main()
