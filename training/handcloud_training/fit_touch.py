"""Fits the network of `handcloud.interaction.touch` to tracked simulated takes.

python -m handcloud_training.fit_touch [--takes 400] [--model FOLDER] [-o touch.json]
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from handcloud.interaction.cues import Cues
from handcloud.interaction.touch import WEIGHTS_FILE, WIDEST_GAP, features_of
from handcloud.simulation.bodies import TRAINING_BODIES
from handcloud.simulation.scene import SimulatedHand
from handcloud.tracking.hand import Hand
from handcloud.tracking.tracker import Tracker
from handcloud_training.gesture_takes import Movement, gap_of, take

UNITS = 12
DECAY = 1.0
"""Of the weights. A held pose gives many frames that are alike, so it must be strong."""
TOUCH_GAPS = (0.008, 0.018)
"""True metres within which a pinch touches, and beyond which it does not. Between is no example."""

Example = tuple[list[float], bool]


def examples_of(
    movements: Sequence[Movement], truths: Sequence[SimulatedHand], hands: Sequence[list[Hand]]
) -> Iterator[Example]:
    """The features of a take's tracked `hands`, and whether each truly pinches."""
    for movement in movements:
        for frame in range(movement.begun, movement.over):
            gap, pinch = gap_of(truths[frame].joints, truths[frame].size), movement.kind == "pinch"
            for cues in map(Cues.of, hands[frame]):
                if cues.gap < WIDEST_GAP and not (pinch and TOUCH_GAPS[0] < gap < TOUCH_GAPS[1]):
                    yield features_of(cues), pinch and gap <= TOUCH_GAPS[0]


def fitted(examples: Sequence[Example]) -> dict[str, object]:
    """The weights as plain numbers, for features that are not scaled."""
    features, pinches = map(np.array, zip(*examples, strict=True))
    scaler = StandardScaler().fit(features)
    network = MLPClassifier((UNITS,), alpha=DECAY, learning_rate_init=0.003, random_state=0)
    network.fit(scaler.transform(features), pinches)
    first = network.coefs_[0] / scaler.scale_[:, None]
    weights = {
        "first": first,
        "first_bias": network.intercepts_[0] - scaler.mean_ @ first,
        "second": network.coefs_[1][:, 0],
        "second_bias": network.intercepts_[1][0],
    }
    return {name: np.round(each, 6).tolist() for name, each in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--takes", type=int, default=400, help="under the benchmark's seed, 1000")
    parser.add_argument("--model", type=Path, help="weights; default: the shipped ones")
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS_FILE)
    args = parser.parse_args()
    tracker = Tracker("cpu", model=args.model)
    examples: list[Example] = []
    for seed in range(args.takes):
        movements, shots = take(seed, varied=seed % 8 > 5, bodies=TRAINING_BODIES)
        tracker.reset()
        truths, hands = zip(*((s.hands[0], tracker.update(s.frame)) for s in shots), strict=True)
        examples += examples_of(movements, truths, hands)
    args.output.write_text(json.dumps(fitted(examples)) + "\n")


if __name__ == "__main__":
    main()
