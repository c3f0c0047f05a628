"""Runs the tracker over labelled frames, and gathers every score."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from handcloud.evaluation.continuity import Continuity
from handcloud.evaluation.datasets import Sample
from handcloud.evaluation.scores import Scores
from handcloud.evaluation.worst import WorstFrames
from handcloud.tracking.tracker import Tracker


@dataclass(frozen=True)
class Results:
    scores: Scores = field(default_factory=Scores)
    continuity: Continuity = field(default_factory=Continuity)
    worst: WorstFrames = field(default_factory=WorstFrames)

    def extend(self, other: "Results") -> None:
        self.scores.extend(other.scores)
        self.continuity.extend(other.continuity)
        self.worst.extend(other.worst)

    def summary(self) -> dict[str, float | None]:
        """The measures that are one number each, and the counts behind them."""
        return {**self.scores.to_dict(), **self.continuity.to_dict(), **self.scores.counts()}

    def to_dict(self) -> dict[str, Any]:
        """Everything, as plain values for JSON."""
        return {
            **self.summary(),
            "joints": self.scores.joints(),
            "success": self.scores.success(),
            "coverage": self.scores.coverage(),
            "worst_frames": [fault.to_dict() for fault in self.worst.faults],
        }


def evaluate(tracker: Tracker, samples: Iterable[Sample], stills: bool = False) -> Results:
    """The tracker starts afresh with each clip, or with each frame if they are `stills`."""
    results, last = Results(), None
    for sample in samples:
        frame = sample.frame
        if stills or not sample.follows(last):
            tracker.reset()
            results.continuity.cut()
        last = sample
        hands = tracker.update(frame)
        matches = results.scores.add(sample.truth, hands, frame.camera)
        results.continuity.add(matches, frame.time)
        results.worst.add(sample, hands, matches)
    return results
