"""The chance that a hand pinches, from a small network that has learnt the tracker's errors.

Tips that touch are tracked as apart where one is hidden, and a loose fist brings them together.
`python -m handcloud_training.fit_touch` fits the weights to tracked simulated takes.
"""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np

from handcloud.interaction.cues import LOST_THUMB_SIGMA, Cues

WEIGHTS_FILE = Path(__file__).with_name("touch.json")
WIDEST_GAP = 0.03
"""Metres for a hand of size 1. Tips that are tracked further apart have no chance."""
_LEAST_SIGMA = 0.004
"""Metres. One camera reports no less, so the network has learnt nothing below it."""


def features_of(cues: Cues) -> list[float]:
    """The network's 11 inputs."""
    sigmas = (math.log(min(max(s, _LEAST_SIGMA), LOST_THUMB_SIGMA)) for s in cues.sigmas)
    return [cues.gap, cues.index_lead, cues.index_reach, *sigmas, *cues.visibilities, *cues.curls]


def pinch_chance(cues: Cues) -> float:
    """From 0 to 1."""
    if not cues.gap < WIDEST_GAP:
        return 0.0
    first, first_bias, second, second_bias = _weights()
    log_odds = np.maximum(features_of(cues) @ first + first_bias, 0) @ second + second_bias
    return (1 + math.tanh(log_odds / 2)) / 2


@cache
def _weights() -> list[np.ndarray]:
    return [np.array(each) for each in json.loads(WEIGHTS_FILE.read_bytes()).values()]
