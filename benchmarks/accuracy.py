"""Accuracy on simulated video of bodies that training never sees, as Markdown tables.

python benchmarks/accuracy.py [video] [range] [crossing] [still] [--model FOLDER]
"""

import argparse
from dataclasses import replace

import numpy as np

from handcloud import Camera, Tracker
from handcloud.evaluation.datasets import simulated_truth
from handcloud.evaluation.scores import Scores
from handcloud.simulation.sensor import SENSOR_KINDS, Sensor, random_sensor
from handcloud.simulation.video import SCENES, SimulatedVideo
from handcloud_training.papers.clips import CAMERA, CLIPS, simulated_clip


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def scored(tracker, clips):
    scores = Scores()
    for clip in clips:
        tracker.reset()
        for frame, truth in clip:
            scores.add(truth, tracker.update(frame), frame.camera)
    return scores.to_dict()


def frames(video, count):
    return [(seen.frame, simulated_truth(seen)) for seen in map(video.render, range(count))]


def video(model):
    """Front, side, back-of-the-hand, table and first-person views, through random sensors."""
    clips = [list(simulated_clip(seed)) for seed in range(CLIPS)]
    columns = ("error_mm", "visible_mm", "hidden_mm", "hidden_best_mm")
    shares = ("found", "side", "visibility", "within_sigma")
    header("", *columns, *shares)
    for name, refine in (("default", True), ("no refiner", False)):
        scores = scored(Tracker(model=model, refine=refine), clips)
        row(name, *(f"{scores[k]:.1f}" for k in columns), *(f"{scores[k]:.1%}" for k in shares))


def working_range(model):
    """One hand at each distance, in the middle of a picture with a focal length of 475 pixels."""
    tracker = Tracker(model=model)
    header("Metres", *(f"{kind}: found, mm, within 2.5 sigma" for kind in SENSOR_KINDS))
    for distance in (0.2, 0.3, 0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0):
        width, height = (640, 480) if distance < 0.4 else (320, 240)
        camera, cells = Camera(width, height, 475, 475, width / 2, height / 2), []
        for kind in SENSOR_KINDS:
            clips = []
            for seed in range(8):
                rng = np.random.default_rng(seed)
                script = SCENES["one"](rng)
                arm = script.motions[0]
                centre = arm.person.arm(arm.side, arm.pose(0)).joints.mean(axis=0)
                position = centre + np.array([0, distance, 0])
                script = replace(script, camera_position=position, camera_target=centre)
                sensor = replace(random_sensor(rng, kind), farthest=8.0)
                clips.append(frames(SimulatedVideo(script, seed, camera, sensor), 5))
            scores = scored(tracker, clips)
            cell = f"{scores['found']:.0%}"
            if scores["found"]:
                cell += f", {scores['error_mm']:.1f}, {scores['within_sigma']:.0%}"
            cells.append(cell)
        row(distance, *cells)


def crossing(model):
    """The hands cross once a second. A switch is a true hand that takes another ID."""
    tracker, switches = Tracker(model=model), 0
    for seed in range(10):
        clip, ids = SimulatedVideo("crossing", seed, CAMERA), {}
        tracker.reset()
        for seen in map(clip.render, range(len(clip))):
            for hand in tracker.update(seen.frame):
                gaps = [
                    np.linalg.norm(hand.joints - each.joints, axis=1).mean() for each in seen.hands
                ]
                if min(gaps) < 0.08:
                    switches += ids.get(np.argmin(gaps), hand.id) != hand.id
                    ids[np.argmin(gaps)] = hand.id
    header("Crossings", "ID switches")
    row(100, switches)


def still(model):
    """Mean distance of a joint from its own mean, after the first 35 of 100 frames."""
    tracker, trembles = Tracker(model=model), []
    for seed in range(6):
        script = SCENES["one"](np.random.default_rng(seed))
        del script.motions[0].keys[1:]
        clip = SimulatedVideo(script, seed, CAMERA, Sensor(noise=0.002 / 0.64))  # 2 mm at 0.63 m
        tracker.reset()
        joints = np.array([tracker.update(frame)[0].joints for frame, _ in frames(clip, 100)])[35:]
        trembles.append(1000 * np.linalg.norm(joints - joints.mean(axis=0), axis=2).mean())
    header("Still hands", "Mean tremble, mm", "Worst hand, mm")
    row(len(trembles), f"{np.mean(trembles):.2f}", f"{max(trembles):.2f}")


if __name__ == "__main__":
    tables = {"video": video, "range": working_range, "crossing": crossing, "still": still}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(tables), help=" ".join(tables))
    parser.add_argument("--model", help="a folder from `handcloud train`")
    args = parser.parse_args()
    for table in args.tables:
        tables[table](args.model)
