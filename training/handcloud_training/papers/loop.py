"""What each part of the loop gains: the refiner, its sampled starts and its feedback."""

from handcloud.evaluation.scores import Scores
from handcloud.tracking.method import Method
from handcloud_training.papers.clips import clip_sets
from handcloud_training.papers.experiment import Experiment
from handcloud_training.papers.table import Table, scores_row


def tables(experiment: Experiment) -> list[Table]:
    trackers = {
        "No refiner": experiment.tracker(refine=False),
        "Refiner from the best pose": experiment.tracker(Method(sampled_starts=0, feedback=False)),
        "Also from HMDN samples": experiment.tracker(Method(feedback=False)),
        "Also with feedback (default)": experiment.tracker(),
    }
    results = []
    for title, clips in clip_sets(experiment).items():
        scores, hands = {name: Scores() for name in trackers}, 0
        for clip in clips:
            for tracker in trackers.values():
                tracker.reset()
            for frame, truth in clip:
                hands += len(truth.hands)
                for name, tracker in trackers.items():
                    scores[name].add(truth, tracker.update(frame), frame.camera)
        rows = {name: scores_row(each) for name, each in scores.items()}
        results.append(Table(f"{title}, {hands:,} hands", "Tracker", rows))
    return results
