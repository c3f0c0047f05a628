"""The multi-hand paper's comparison: keypoints alone, within the mask, and with each prior."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from handcloud.backends import load_network
from handcloud.evaluation.labels import LabelledHand
from handcloud.evaluation.scores import Scores
from handcloud.model.skeleton import placement
from handcloud.perception.crop import MASK_SIZE, Cube
from handcloud.perception.observation import Observation
from handcloud.perception.observer import Cut, Observer, mean_vote
from handcloud.perception.prior import PRIOR_KINDS, KeypointPrior
from handcloud.timing import StageTimer
from handcloud.tracking.method import Method
from handcloud_assets import POSE_FILE, PRIOR_FILE
from handcloud_training.papers.experiment import Experiment
from handcloud_training.papers.table import Means, Row, Table, scores_row
from handcloud_training.papers.two_hands import CAMERA, joined, overlapping

PICTURES = 500
THRESHOLDS = (10, 20, 30, 40, 50)
"""Pixels, of the success curve."""
MASK_THRESHOLD = 0.1
_MISPLACEMENT = 0.008
"""Metres, for each axis, by which a cube misses the hand's centre and direction."""

ALONE, IN_MASK = "Keypoints only", "Keypoints within the mask"
_NAMES = {None: ALONE, "neighbours": "Nearest neighbours", "forest": "Forest"}
_ERRORS = ("Error, px", "False absent, %", "False present, %")
_PAPER = {
    ALONE: (16.2, 1, 0),
    IN_MASK: (12.4, 1, 0),
    _NAMES["neighbours"]: (9.3, 0, 0),
    _NAMES["forest"]: (10.1, 0, 0),
}
"""Its `_ERRORS` on NYU2Hands."""


class Keypoints(NamedTuple):
    """What one method makes of a hand. Positions are (21, 2) crop coordinates."""

    joints: np.ndarray
    """As in the paper: the peaks or, for a joint that the network misses, the prior's mean."""
    present: np.ndarray
    """(21,) bool."""
    peaks: np.ndarray
    """The strongest vote for each joint."""
    means: np.ndarray
    """The weighted mean of the votes, which is what the tracker uses."""


def tables(experiment: Experiment) -> list[Table]:
    path = experiment.model / PRIOR_FILE
    priors = {_NAMES[kind]: KeypointPrior.load(path, kind) for kind in PRIOR_KINDS}
    trackers = {name: experiment.tracker(Method(prior=kind)) for kind, name in _NAMES.items()}
    network = load_network(trackers[ALONE].backend, experiment.model / POSE_FILE)
    observer, results = Observer(network, None, StageTimer()), []
    for title, picture in {"Joined hands": joined, "Overlapping hands": overlapping}.items():
        means, scores = {name: Means() for name in _PAPER}, {name: Scores() for name in trackers}
        for seed in experiment.seeds(PICTURES, title.lower()):
            rng = np.random.default_rng(seed)
            frame, truth = picture(rng)
            for name, tracker in trackers.items():
                tracker.reset()
                scores[name].add(truth, tracker.update(frame), CAMERA)
            # Cubes from the labels: a detector would drop the hands that a prior is meant for.
            cubes = [_cube(rng, label) for label in truth.hands]
            observations = observer([Cut(frame, cube, False) for cube in cubes])
            for observation, label in zip(observations, truth.hands, strict=True):
                for name, keypoints in locate(observation, priors).items():
                    means[name].add(measure(keypoints, observation.cube, label))
        rows = {name: each.row() for name, each in means.items()}
        results += _tables(title, rows, beside_paper=picture is joined)
        rows = {name: scores_row(each) for name, each in scores.items()}
        results.append(Table(f"{title}: the whole tracker", "Method", rows))
    return results


def locate(observation: Observation, priors: dict[str, KeypointPrior]) -> dict[str, Keypoints]:
    """Each method's keypoints, from an observation that no prior has touched."""
    votes, mask = observation.votes, observation.mask
    maps = observation.keypoint_maps.reshape(len(votes), -1)
    detected = observation.mixture.weights[:, 0] > 0.5

    def read(weights: np.ndarray, prior: KeypointPrior | None = None) -> Keypoints:
        peaks = votes[np.arange(len(votes)), :2, weights.argmax(axis=1)]
        joints, present = prior.complete(mask, peaks, detected) if prior else (peaks, detected)
        means = mean_vote(weights / weights.sum(axis=1, keepdims=True), votes)[:, :2]
        return Keypoints(joints, present, peaks, means)

    cells = np.clip((votes[:, :2] + 1) * MASK_SIZE / 2, 0, MASK_SIZE - 1).astype(int)
    inside = maps * (mask[cells[:, 1], cells[:, 0]] > MASK_THRESHOLD)
    return {
        ALONE: read(maps),
        IN_MASK: read(np.where(inside.any(axis=1, keepdims=True), inside, maps)),
        **{name: read(prior.weigh(mask, maps, votes), prior) for name, prior in priors.items()},
    }


def measure(keypoints: Keypoints, cube: Cube, label: LabelledHand) -> dict[str, np.ndarray]:
    """The values of each measure. Every method's error is over the same, truly visible, joints."""
    visible = label.visible
    assert visible is not None

    def pixels_off(joints: np.ndarray) -> np.ndarray:
        rays = cube.from_crop(np.pad(joints, ((0, 0), (0, 1))))
        return np.linalg.norm(CAMERA.project(rays) - CAMERA.project(label.joints), axis=1)[visible]

    errors = pixels_off(keypoints.joints)
    mistakes = errors, 100 * (visible & ~keypoints.present), 100 * (keypoints.present & ~visible)
    return {
        **dict(zip(_ERRORS, mistakes, strict=True)),
        "Without fallback, px": pixels_off(keypoints.peaks),
        "Mean of votes, px": pixels_off(keypoints.means),
        **{f"{limit} px": np.array(100 * (errors < limit).all()) for limit in THRESHOLDS},
    }


def _cube(rng: np.random.Generator, label: LabelledHand) -> Cube:
    centre, direction = rng.normal(placement(label.joints), _MISPLACEMENT)
    return Cube.around(centre, direction, label.side, 1.0)


def _tables(title: str, rows: dict[str, Row], beside_paper: bool) -> list[Table]:
    """The errors, and apart from them the success curve."""
    errors: dict[str, Row] = defaultdict(dict)
    curve: dict[str, Row] = defaultdict(dict)
    for name, row in rows.items():
        paper = dict(zip(_ERRORS, _PAPER[name], strict=True))
        for column, value in row.items():
            (curve if column[0].isdigit() else errors)[name][column] = value
            if beside_paper and column in paper:
                errors[name][f"Paper's {column.lower()}"] = paper[column]
    success = f"{title}: % of hands with every visible joint within"
    return [Table(f"{title}: keypoints", "Method", errors), Table(success, "Method", curve)]
