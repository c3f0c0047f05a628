"""Measures rigs: error, calibration and time, on the simulator and on real clips.

python benchmarks/rig.py [REAL_CLIPS] [--model FOLDER]
"""

import argparse
import json
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from handcloud import Frame, Rig, RigTracker, Tracker, WorldFrame
from handcloud.evaluation.datasets import Dataset, Sample, simulated_truth
from handcloud.evaluation.measures import measure_text
from handcloud.evaluation.results import Results, evaluate
from handcloud.evaluation.rig import evaluate_rig
from handcloud.simulation.rig import SimulatedRig
from handcloud.sources.instants import instants
from handcloud.text_table import text_table
from handcloud_calibration import RigCalibration

Views = list[list[Sample]]
MEASURES = ("error_mm", "found", "side", "false_hands", "within_sigma")
SIMULATED_FRAMES = 90
REAL_RIGS = {"grasp": "grasp-cam*", "flat-hands": "flat-hands/cam*"}


def simulated(scene: str) -> tuple[Rig, Views]:
    rig, views = SimulatedRig(scene, seed=7), []
    for camera, video in enumerate(rig.videos):
        seen = enumerate(map(video.render, range(SIMULATED_FRAMES)))
        views.append(
            [Sample(each.frame, simulated_truth(each), str(camera), n) for n, each in seen]
        )
    return rig.rig, views


def real(folders: Sequence[Path]) -> tuple[Rig, Views]:
    poses, views = [], []
    for folder in folders:
        record = json.loads((folder / "extrinsic.json").read_text("utf-8"))
        poses.append(WorldFrame(record["camera_to_world"]))
        with Dataset(folder) as dataset:
            views.append(list(dataset.samples()))
    return Rig(poses), views


def row(name: str, results: Sequence[Results]) -> list[str]:
    total = Results()
    for each in results:
        total.extend(each)
    summary = total.summary()
    return [name, *(measure_text(measure, summary[measure]) for measure in MEASURES)]


def milliseconds(tracker: Tracker, frames: Sequence[Frame]) -> np.ndarray:
    """(2,) of the processor and of the clock, for each frame: the best of three passes."""
    passes = []
    for _ in range(3):
        tracker.reset()
        began = time.process_time(), time.perf_counter()
        for frame in frames:
            tracker.update(frame)
        passes.append(np.subtract((time.process_time(), time.perf_counter()), began))
    return 1000 * np.min(passes, axis=0) / len(frames)


def pose_errors(found: Rig, true: Rig, views: Views) -> str:
    hand = np.mean([h.joints.mean(axis=0) for each in views[0] for h in each.truth.hands], axis=0)
    degrees, metres = [], []
    for ours, theirs in zip(found.poses, true.poses, strict=True):
        seen = (hand - theirs.camera_position) @ theirs.rotation
        degrees.append(
            np.degrees(Rotation.from_matrix(ours.rotation.T @ theirs.rotation).magnitude())
        )
        metres.append(np.linalg.norm(ours.from_camera(seen) - hand))
    offset = 1000 * max(map(abs, found.clock_offsets))
    return f"{max(degrees):.2f} degrees, {1000 * max(metres):.1f} mm at the hand, {offset:.0f} ms"


def report(name: str, rig: Rig, views: Views, model: Path | None) -> None:
    alone: Callable[[], Tracker] = partial(Tracker, model=model)
    rows = [
        row("each view alone", [evaluate(alone(), view) for view in views]),
        row("true poses", evaluate_rig(RigTracker(rig, model=model), views)),
    ]
    streams, notes = [[sample.frame for sample in view] for view in views], []
    if len(streams[0]) > 1:
        moments, calibration = [each for each, _ in instants(streams, rig)], RigCalibration(alone)
        for moment in moments:
            calibration.add(moment)
        found = calibration.finish().rig
        rows.append(row("calibrate rig", evaluate_rig(RigTracker(found, model=model), views)))
        for poses, kind in ((rig, "true poses"), (found, "calibrate rig")):
            results = evaluate_rig(RigTracker(poses, model=model), views, offline=True)
            rows.append(row(f"{kind}, offline", results))
        together, waited = milliseconds(RigTracker(rig, model=model), moments)
        apart = sum(milliseconds(alone(), stream)[0] for stream in streams)
        notes = [
            f"worst calibrated camera: {pose_errors(found, rig, views)}",
            f"a moment takes {together:.1f} ms of CPU time; the views alone sum to {apart:.1f}",
            f"on all cores: {1000 / waited:.0f} moments a second",
        ]
    print(text_table((name, *MEASURES), rows), *notes, "", sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", nargs="?", type=Path, help="the folder of real clips")
    parser.add_argument("--model", type=Path, help="weights from `handcloud train`")
    args = parser.parse_args()
    for name, pattern in REAL_RIGS.items() if args.real else ():
        report(name, *real(sorted(args.real.glob(pattern))), args.model)
    report("simulated:rig", *simulated("rig"), args.model)


if __name__ == "__main__":
    main()
