"""Measures the figures of docs/report.md: angles, their intervals, tapping and tremor.

python benchmarks/angles.py [--model FOLDER] [--only mallet,poses,totals,rhythms,real] [REAL_CLIPS]
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from angle_scenes import SHARP, Stage, mallet_stage, posed, tapping_fingers

import handcloud
from handcloud import Frame, Hand, Result, Tracker
from handcloud.model.derived.clinical import DIPS, clinical_degrees
from handcloud.model.derived.range_of_motion import (
    SIGMAS_OF_DOUBT,
    AngleSeries,
    Reading,
    steadied,
    total_active_motion,
)
from handcloud.model.derived.wrist import WRIST_NAMES
from handcloud.model.hand_pose import angles_near, palm_near
from handcloud.model.skeleton import FINGERS, KNUCKLES, REFERENCE_OFFSETS
from handcloud.outputs.report.about import About
from handcloud.outputs.report.figures import figures_of
from handcloud.outputs.report.findings import Findings, findings_of
from handcloud.outputs.report.visit import Visit
from handcloud.simulation.hand_poses import FREE_POSES, random_pose, with_free_tips
from handcloud.simulation.random_scenes import pick
from handcloud.simulation.sensor import SENSOR_KINDS, random_sensor
from handcloud_training.gesture_takes import REST, take

MCPS = DIPS - 3
FIST_FRAMES = slice(0, 11)
"""Those of `fist-open` before the hand starts to open."""
FLAT_FRAMES = slice(18, 23)


def tracked(tracker: Tracker, frames: Iterable[Frame]) -> list[Result]:
    tracker.reset()
    return [Result(n, frame.time, tracker.update(frame)) for n, frame in enumerate(frames)]


def findings(results: Iterable[Result]) -> Findings:
    visit = Visit()
    for result in results:
        visit.add(result)
    return findings_of(visit, About(), "right")


def last_hand(tracker: Tracker, frames: Iterable[Frame], side: str = "right") -> Hand | None:
    return next((hand for hand in tracked(tracker, frames)[-1].hands if hand.side == side), None)


def mallet(tracker: Tracker) -> None:
    for degrees in (40, 0):
        readings = []
        for seed in range(100, 160):
            finger, stage = mallet_stage(seed)
            film = stage.film([posed(**{f"{finger}_dip_flexion": degrees})] * 10)
            if hand := last_hand(tracker, (frame for frame, _ in film)):
                dip = handcloud.CLINICAL_NAMES.index(f"{finger}_dip_flexion")
                if hand.clinical.seen[dip]:
                    readings.append(hand.clinical.degrees[[dip, dip - 1]])
        dips, pips = np.transpose(readings)
        print(
            f"DIP of {degrees}°: measured on {len(dips)} of 60 hands, {dips.min():.0f}° to "
            f"{dips.max():.0f}°, mean {dips.mean():.1f}°, {sum(abs(dips - degrees) <= 10)} within "
            f"10°; the straight PIP reads {pips.mean():.1f}°"
        )


def poses(tracker: Tracker) -> None:
    """Held poses from all sides, by sensors of all kinds; half have tips that bend on their own."""
    rng, rows, fists = np.random.default_rng(100), [], []
    for seed in range(100, 260):
        kind = pick(rng, FREE_POSES) if seed % 8 else "tight fist"
        angles = random_pose(rng, kind)
        angles = with_free_tips(rng, angles) if seed % 2 else angles
        sensor = random_sensor(rng, pick(rng, SENSOR_KINDS)) if seed % 3 else SHARP
        view, wrist = rng.normal(size=3) * (1, 0.4, 1), rng.uniform((-50, -25), (50, 15))
        side = "right" if seed % 5 else "left"
        stage = Stage(seed, tuple(view), sensor, tuple(wrist), rng.uniform(0.5, 0.8), side)
        if hand := last_hand(tracker, (frame for frame, _ in stage.film([angles] * 4)), side):
            rows.append(np.concatenate([hand.clinical, hand.wrist_angles], axis=1))
            rows[-1][0] -= (*clinical_degrees(angles), *wrist)
            fists += [rows[-1][0, MCPS]] * kind.endswith("fist")
    errors, sigma, seen = np.transpose(rows, (1, 0, 2))
    groups = {"MCP": MCPS, "PIP": DIPS - 1, "DIP": DIPS, "thumb abduction": [0, 1]}
    groups |= {"thumb MCP": [2], "thumb IP": [3], "wrist flexion": [20], "wrist deviation": [21]}
    for name, columns in groups.items():
        for status, which in (("measured", seen[:, columns] > 0), ("not", seen[:, columns] == 0)):
            error, doubt = errors[:, columns][which], SIGMAS_OF_DOUBT * sigma[:, columns][which]
            print(
                f"{name}, {status}: {which.mean():.0%} of readings, rms "
                f"{np.sqrt(np.mean(error**2)):.1f}°, {np.mean(abs(error) <= doubt):.0%} held"
            )
    print(f"Knuckles of {len(fists)} fists: bias {np.mean(fists):+.1f}°")


def rhythms(tracker: Tracker) -> None:
    for fps in (30, 90):
        for seed, hertz in enumerate((1, 2.3, 4.1, 5.9)):
            times = np.arange(round(fps * max(2.5, 5.6 / hertz))) / fps
            wave = np.cos(2 * np.pi * hertz * times)
            fingers = [tapping_fingers(share) for share in (1 + wave) / 2]
            frames, truth = zip(*Stage(seed, (-1, 0, -0.5)).film(fingers, fps), strict=True)
            gaps = [np.linalg.norm(hand.joints[4] - hand.joints[8]) for hand in truth]
            taps = figures_of(findings(tracked(tracker, frames)))["hands"]["right"]["tapping"]
            shifts = np.outer(wave, (0.004, 0, 0.003))
            film = Stage(seed, (0, 0, -1)).film([posed()] * len(times), fps, shifts)
            frames, truth = zip(*film, strict=True)
            knuckles = [hand.joints[KNUCKLES].mean(axis=0) for hand in truth]
            shake = 2000 * np.linalg.norm(np.polyfit(wave, knuckles, 1)[0])
            tremor = figures_of(findings(tracked(tracker, frames)))["hands"]["right"]["tremor"]
            print(
                f"{hertz} Hz at {fps} frames a second: "
                f"tapping {errors_of(taps, rate_hz=hertz, amplitude_mm=1000 * np.ptp(gaps))}; "
                f"tremor {errors_of(tremor, frequency_hz=hertz, amplitude_mm=shake)}",
                flush=True,
            )


def errors_of(figures: dict | None, **truth: float) -> str:
    if not figures:
        return "not found"
    return ", ".join(f"{key} {figures[key]['value'] / t - 1:+.1%}" for key, t in truth.items())


def degrees_of(joints: np.ndarray) -> np.ndarray:
    """(20,) of a right hand's (21, 3) joints: one formula for labels and tracked hands."""
    return clinical_degrees(angles_near(joints, palm_near(joints, REFERENCE_OFFSETS[9, 1])[0]))


def clip(tracker: Tracker, folder: Path) -> tuple[list[Result], list[np.ndarray]]:
    """Its results, and the (21, 3) labelled joints of each frame."""
    with handcloud.open_source(str(folder)) as source:
        results = tracked(tracker, source)
    lines = (folder / "labels.jsonl").read_text().splitlines()
    return results, [np.array(json.loads(line)["hands"][0]["joints"]) for line in lines]


def totals_of(results: list[Result], truth: np.ndarray) -> list[tuple[Reading, float]]:
    """Each finger's total active motion, and that of the (frames, 20) true degrees.

    The truth takes the same running median and formula, over the frames that have a hand.
    """
    found = [each for each in results if each.hands]
    degrees = np.pad(truth[[each.frame for each in found]], ((0, 0), (0, len(WRIST_NAMES))))
    times = np.array([each.time for each in found])
    true = steadied(AngleSeries(times, degrees, 0 * degrees, np.ones(degrees.shape, bool)))
    hands = findings(results).hands
    return [
        (total_active_motion(hand.motion.angles, finger), total_active_motion(true, finger).degrees)
        for hand in hands.values()
        for finger in FINGERS
    ]


def held(totals: Sequence[tuple[Reading, float]]) -> str:
    stated = [abs(r.degrees - truth) <= r.doubt for r, truth in totals if r.status != "unknown"]
    return f"{len(stated)} of {len(totals)} totals are stated, and {sum(stated)} hold the truth"


def totals(tracker: Tracker) -> None:
    """Of single movements, from all sides and by sensors of all kinds."""
    pairs = []
    for seed in range(1000, 1060, 2):  # the right hands
        movements, shots = take(seed, varied=True)
        frames, truth = zip(*((each.frame, each.hands[0].angles) for each in shots), strict=True)
        results, degrees = tracked(tracker, frames), np.array(list(map(clinical_degrees, truth)))
        for each in movements:
            if any(result.hands for result in results[each.begun : each.over]):
                pairs += totals_of(results[each.begun - REST : each.over], degrees)
    print(f"Simulated movements: {held(pairs)}")
    print(f"  the thumb's: {held(pairs[:: len(FINGERS)])}")


def fist(tracker: Tracker, folder: Path) -> None:
    """Where the knuckles' angles come from, in the fist and in the flat hand that follows."""
    results, labels = clip(tracker, folder / "fist-open")
    hands = [each.hands[0] for each in results]
    readings = {
        "labels": list(map(degrees_of, labels)),
        "network": [degrees_of(hand.network_guess[0]) for hand in hands],
        "reported": [hand.clinical.degrees for hand in hands],
    }
    for name, degrees in readings.items():
        closed, flat = (np.mean(degrees[part], axis=0)[MCPS] for part in (FIST_FRAMES, FLAT_FRAMES))
        print(f"fist-open, {name}: fist {closed.mean():.1f}° {closed.round()}, ", end="")
        print(f"flat {flat.mean():.1f}°")


def grasps(tracker: Tracker, folder: Path) -> None:
    views = []
    for path in sorted(folder.glob("grasp-cam*")):
        results, labels = clip(tracker, path)
        views.append(totals_of(results, np.array(list(map(degrees_of, labels)))))
        print(path.name, [f"{r.degrees:.0f} ±{r.doubt:.0f} {r.status}" for r, _ in views[-1]])
        print("  labels", [round(truth) for _, truth in views[-1]])
    print(f"Thumb, index and middle: {held([pair for view in views for pair in view[:3]])}")
    print(f"Ring and little, labels guessed: {held([pair for view in views for pair in view[3:]])}")
    medians = np.median([[reading.degrees for reading, _ in view] for view in views], axis=0)
    pairs = [(r, median) for view in views for (r, _), median in zip(view, medians, strict=True)]
    print(f"With the views' median as the truth: {held(pairs)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", nargs="?", type=Path, help="the folder of real clips")
    parser.add_argument("--model", help="a folder of weights")
    parser.add_argument("--only", default="mallet,poses,totals,rhythms,real")
    args = parser.parse_args()
    tracker = Tracker(model=args.model)
    for part in (mallet, poses, totals, rhythms):
        if part.__name__ in args.only:
            part(tracker)
    if args.real and "real" in args.only:
        fist(tracker, args.real)
        grasps(tracker, args.real)


if __name__ == "__main__":
    main()
