"""Measures events and taught poses, in simulation and on real clips.

python benchmarks/gestures.py [--model FOLDER] [--poses quest-poses.jsonl] [REAL_CLIPS]
"""

import argparse
import json
import time
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
from gesture_scenes import letter_stills, stroke

from handcloud import Frame, Gestures, Hand, Result, Tracker, interpret, open_source
from handcloud.errors import HandcloudWarning
from handcloud.interaction.lesson import Lesson
from handcloud.pipeline import Pipeline
from handcloud_training.gesture_takes import Movement, take

FIRST_SEED = 1000
"""The thresholds and the pinch network come from lower ones."""
LATE_STARTS = 0, 2, 5
"""Frames of a real clip that are skipped. Its events should not depend on them."""
TEN_LETTERS = "abcdfilvwy"
CLIPS = ("fist-open", "kinect2-hand", *(f"grasp-cam{number}" for number in (0, 2, 4, 6)))


@dataclass
class Span:
    """An event from its first frame to the frame of its end, if it has one."""

    kind: str
    hand: int
    start: int
    end: int | None = None


def spans_of(results: Iterable[Result]) -> list[Span]:
    spans, under_way = [], {}
    for result in results:
        for event in result.events:
            if event.phase == "start":
                kind = f"{event.kind} {event.direction}" if event.direction else event.kind
                spans.append(Span(kind, event.hand, result.frame))
                under_way[event.hand, event.kind] = spans[-1]
            else:
                under_way.pop((event.hand, event.kind)).end = result.frame
    return spans


def tracked(tracker: Tracker, frames: Iterable[Frame], stills: bool = False) -> list[Result]:
    tracker.reset()
    return [result for _, result in Pipeline(tracker, stills=stills).run(frames)]


def share(part: float, whole: float) -> str:
    return f"{part / max(whole, 1):.1%} ({part} of {whole})"


@dataclass
class Trial:
    movement: Movement
    tips_seen: int
    """How many of the tips of thumb and index finger the camera truly saw."""
    spans: list[Span]
    parted: int
    """The first frame after the pose in which those are 20 mm further apart."""

    @property
    def pinches(self) -> list[Span]:
        return [span for span in self.spans if span.kind == "pinch"]


def simulated_events(tracker: Tracker, takes: int, varied: bool) -> None:
    trials, hands, seconds = [], 0, 0.0
    for seed in range(FIRST_SEED, FIRST_SEED + takes):
        movements, shots = take(seed, varied)
        seen = list(shots)
        results = tracked(tracker, (each.frame for each in seen))
        began = time.process_time()
        spans = spans_of(interpret(results))
        seconds += time.process_time() - began
        hands += sum(len(each.hands) for each in results)
        gaps = np.array([np.linalg.norm(np.subtract(*s.hands[0].joints[[4, 8]])) for s in seen])
        for each in movements:
            own = [span for span in spans if each.begun <= span.start < each.over]
            parted = each.left + int(np.argmax(gaps[each.left :] > gaps[each.left] + 0.02))
            tips_seen = seen[each.reached].hands[0].visible[[4, 8]].sum()
            trials.append(Trial(each, tips_seen, own, parted))

    title = "Varied" if varied else "Plain"
    print(f"{title} movements: {len(trials)}; events take {1e6 * seconds / hands:.0f} µs a hand")
    by_tips = {f"{n} tips seen": [t for t in trials if t.tips_seen == n] for n in (2, 1, 0)}
    for name, some in ({"all sides": trials} | by_tips).items():
        true = [trial for trial in some if trial.movement.kind == "pinch"]
        found, fired = sum(bool(t.pinches) for t in true), sum(len(t.pinches) for t in some)
        print(f"  pinch, {name}: precision {share(found, fired)}, recall {share(found, len(true))}")
    hits = [(t, t.pinches[0]) for t in trials if t.movement.kind == "pinch" and t.pinches]
    prompt = sum(span.start <= t.movement.reached + 2 for t, span in hits)
    print(f"  pinches that start within 2 frames of the touch: {share(prompt, len(hits))}")
    ended = sum(t.movement.left < (span.end or 0) <= t.parted + 2 for t, span in hits)
    print(f"  that last, and end within 2 frames of parting: {share(ended, len(hits))}")
    for kind in sorted({trial.movement.kind for trial in trials}):
        fired_by = (t.spans for t in trials if t.movement.kind == kind)
        counts = Counter(" + ".join(span.kind for span in each) or "nothing" for each in fired_by)
        print(f"  {kind} fires: {', '.join(f'{what} {n}' for what, n in counts.most_common())}")


def simulated_strokes(tracker: Tracker, count: int) -> None:
    right = 0
    for way, shots in map(stroke, range(FIRST_SEED, FIRST_SEED + count)):
        spans = spans_of(tracked(tracker, (each.frame for each in shots)))
        right += [span.kind for span in spans] == [f"swipe {way}"]
    print(f"Strokes that fire just their swipe: {share(right, count)}")


def left_one_out(
    stills: Sequence[tuple[str, list[Hand]]], taught: Iterable[str]
) -> list[str | None]:
    """The name of each still, when the others of the `taught` letters were the examples."""

    def without(letter: str, left_out: int | None) -> Gestures:
        lesson = Lesson()
        for number, (name, hands) in enumerate(stills):
            lesson.add(hands if name == letter and number != left_out else [])
        return Gestures().taught(letter, lesson.hands) if lesson.hands else Gestures()

    whole, names = {letter: without(letter, None) for letter in taught}, []
    for number, (letter, hands) in enumerate(stills):
        each = whole | ({letter: without(letter, number)} if letter in whole else {})
        gestures = Gestures([pose for one in each.values() for pose in one.poses])
        names.append(gestures.name_of(hands[0]) if hands else None)
    return names


def letters(title: str, stills: Sequence[tuple[str, list[Hand]]]) -> None:
    print(f"{title}, leaving one picture out:")
    truth = [letter for letter, _ in stills]
    for taught in (TEN_LETTERS, sorted(set(truth))):
        with warnings.catch_warnings(action="ignore", category=HandcloudWarning):
            answers = list(zip(truth, left_one_out(stills, taught), strict=True))
        known = [(letter, name) for letter, name in answers if letter in taught]
        wrong = Counter(f"{letter}→{name}" for letter, name in known if letter != name)
        print(f"  {len(taught)} taught: right {share(len(known) - wrong.total(), len(known))}")
        print(f"    wrong: {', '.join(f'{what} {n}' for what, n in wrong.items()) or 'none'}")
        if others := [name for letter, name in answers if letter not in taught]:
            print(f"    the others null: {share(others.count(None), len(others))}")


def real_clips(tracker: Tracker, folder: Path) -> None:
    print("Real clips, as kind, hand and frames:")
    for name in CLIPS:
        with open_source(folder / name, mirrored=name == "kinect2-hand") as clip:
            frames = list(clip)
        print(f"  {name}")
        for flipped, first in product((False, True), LATE_STARTS):
            shown = [frame.mirrored() if flipped else frame for frame in frames[first:]]
            spans = spans_of(replace(r, frame=r.frame + first) for r in tracked(tracker, shown))
            told = (f"{span.kind} #{span.hand} {span.start}-{span.end or ''}" for span in spans)
            print(f"    from {first}{', flipped' * flipped}:", "; ".join(told))
    with open_source(folder / "letters") as clip:
        hands = [result.hands for result in tracked(tracker, clip, stills=True)]
    names = json.loads((folder / "letters" / "letters.json").read_bytes())
    letters("Real letters", list(zip(names, hands, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path, nargs="?", help="the folder of real clips")
    parser.add_argument("--model", type=Path, help="weights; default: the shipped ones")
    parser.add_argument("--poses", type=Path, help="named poses, to simulate letters from")
    parser.add_argument("--takes", type=int, default=100, help="each of 6 simulated movements")
    args = parser.parse_args()
    tracker = Tracker("cpu", model=args.model)
    if args.takes:
        simulated_events(tracker, args.takes, varied=False)
        simulated_events(tracker, max(args.takes // 2, 1), varied=True)
        simulated_strokes(tracker, max(args.takes // 4, 1))
    if args.poses:
        names, shots = zip(*letter_stills(args.poses, 5, FIRST_SEED), strict=True)
        results = tracked(tracker, (each.frame for each in shots), stills=True)
        letters("Simulated letters", [(n, r.hands) for n, r in zip(names, results, strict=True)])
    if args.real:
        real_clips(tracker, args.real)


if __name__ == "__main__":
    main()
