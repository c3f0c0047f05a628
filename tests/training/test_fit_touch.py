import json

import numpy as np
import pytest

from handcloud import Tracker
from handcloud.interaction import touch
from handcloud.interaction.cues import Cues
from handcloud_training.fit_touch import examples_of, fitted
from handcloud_training.gesture_takes import take


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_stored_numbers_tell_the_pinches_that_they_were_fitted_to(monkeypatch):
    movements, shots = take(5000, varied=True)
    tracker = Tracker()
    truths, hands = zip(*((s.hands[0], tracker.update(s.frame)) for s in shots), strict=True)
    examples = list(examples_of(movements, truths, hands))
    stored = json.loads(json.dumps(fitted(10 * examples)))
    monkeypatch.setattr(touch, "_weights", lambda: [np.array(each) for each in stored.values()])
    for movement in movements:
        held = [hand for each in hands[movement.reached : movement.left] for hand in each]
        chance = np.mean([touch.pinch_chance(Cues.of(hand)) for hand in held])
        assert (chance > 0.5) == (movement.kind == "pinch")
