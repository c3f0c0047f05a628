"""Frames in, hands out."""

import itertools
import math
import warnings
from os import PathLike
from pathlib import Path

import numpy as np

from handcloud.backends import Network, choose_backend, load_network
from handcloud.depth_unit import check_depth_unit
from handcloud.detection.detector import Proposal, propose
from handcloud.detection.prior import KeypointPrior
from handcloud.errors import HandcloudWarning, InputError
from handcloud.frame import Frame
from handcloud.hand import Hand
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import SIDES
from handcloud.pose.estimator import Estimator
from handcloud.timing import StageTimer
from handcloud.tracking.matching import (
    is_crowded,
    nearest_lost,
    owner_of,
    same_hand,
    without_duplicates,
)
from handcloud.tracking.method import Method
from handcloud.tracking.smoothing import NOMINAL_INTERVAL
from handcloud.tracking.track import Track
from handcloud_assets import DETECTOR_FILE, MODEL_FOLDER, POSE_FILE, PRIOR_FILE, eight_bit

MAX_HANDS = 32

_DETECT_SECONDS = 0.19
_KEEP_LOST_SECONDS = 0.6
_FARTHEST = 1.8
_START_SCORE = 0.3
_START_BELIEF = 0.8
_KEEP_BELIEF = -1.2
_LEAST_PRESENCE = 0.05
_CLEAR_PRESENCE = 0.9
_DOUBTFUL = 0.014
"""Metres of mean spread above which a track must compete with a fresh start."""


class Tracker:
    """Follows every hand in a sequence of depth frames. The same frames give the same results.

    `model` is a folder written by `handcloud train`; the default is the shipped one. `profile`
    is the shape of every hand; without one, each hand's size is fitted. With `refine` off, poses
    follow the network alone; it may be switched between frames. `method` varies the other steps.
    """

    def __init__(
        self,
        backend: str = "auto",
        *,
        model: str | PathLike[str] | None = None,
        profile: HandShape | None = None,
        refine: bool = True,
        method: Method | None = None,
    ) -> None:
        self.profile, self.refine, self._method = profile, refine, method or Method()
        folder = MODEL_FOLDER if model is None else Path(model)
        self.backend = choose_backend(backend, folder)
        self._timer, self._checked_unit = StageTimer(), 0.0
        self._detector = self._load(folder / DETECTOR_FILE)
        pose_network = self._load(folder / POSE_FILE)
        kind = self._method.prior
        prior = None if kind is None else KeypointPrior.load(folder / PRIOR_FILE, kind)
        self._estimate = Estimator(pose_network, prior, self._timer)
        self.reset()

    def _load(self, path: Path) -> Network:
        faster = self.backend == "cpu" and eight_bit(path).is_file()
        return load_network(self.backend, eight_bit(path) if faster else path)

    def reset(self) -> None:
        """Forget every hand, as if the tracker were new."""
        self._tracks: list[Track] = []
        self._settled = False
        self._ids = itertools.count()
        self._rng = np.random.default_rng(0)
        self._time = self._since_detection = self._since_side_check = math.inf

    @property
    def timings(self) -> dict[str, float]:
        """Seconds taken by each stage that ran in the last `update`."""
        return self._timer.seconds

    def update(self, frame: Frame) -> list[Hand]:
        """The hands in the next frame, in order of ID."""
        if not isinstance(frame, Frame):
            raise InputError(f"update takes a Frame(depth, camera), not {type(frame).__name__}")
        self._check_unit(frame)
        self._timer.restart()
        interval = frame.time - self._time if frame.time > self._time else NOMINAL_INTERVAL
        self._time = frame.time
        self._since_detection += interval
        self._since_side_check += interval
        self._tracks = [track for track in self._tracks if track.unseen < _KEEP_LOST_SECONDS]
        for track in self._tracks:
            track.advance(interval)

        # Looking for new hands and checking the side of known ones take turns, to even the load.
        detect = self._since_detection >= _DETECT_SECONDS / (1 if self._settled else 2)
        check_sides = self._since_side_check >= _DETECT_SECONDS * (2 if detect else 1)
        if check_sides:
            self._since_side_check = 0.0
        self._look(frame, self._look(frame, self._tracks, check_sides))
        # The track of a hidden hand slides onto what hides it, so coming back takes more belief.
        kept = _supported(self._tracks, _KEEP_BELIEF)
        seen = without_duplicates([t for t in kept if t.unseen <= interval or t.belief > 0])
        if detect:
            newcomers = self._start(frame, self._detect(frame, seen), seen)
            seen = self._admit(newcomers, _supported(seen, _KEEP_BELIEF))
        self._settled = len(seen) == len(self._tracks) > 0

        with self._timer("refine"):
            for track in seen:
                track.sizes.settle()
                track.fit(self._rng, self.refine, self._method)
            return sorted((track.report(frame.camera) for track in seen), key=lambda hand: hand.id)

    def _check_unit(self, frame: Frame) -> None:
        """Once for each unit: a wrong one would otherwise only ever give no hands."""
        if frame.camera.depth_unit != self._checked_unit and frame.depth.any():
            self._checked_unit = frame.camera.depth_unit
            try:
                check_depth_unit("the frame", [frame], "give its Camera the right depth_unit")
            except InputError as error:
                warnings.warn(str(error), HandcloudWarning, stacklevel=3)

    def _look(self, frame: Frame, tracks: list[Track], both_sides: bool = False) -> list[Track]:
        """Give each track a new estimate. Returns those that deserve another from a better cube."""
        crowded = {track: is_crowded(track, self._tracks) for track in tracks}
        looks = []
        for track in tracks:
            unsure = track.id is not None and not track.sides.is_sure
            looks += [(track, side) for side in (SIDES if both_sides or unsure else [track.side])]
        cubes = [track.cube(side) for track, side in looks]
        untangle = [
            each.id is None or (crowded[each] and side == each.side) for each, side in looks
        ]
        estimates = dict(zip(looks, self._estimate(frame, cubes, untangle), strict=True))
        misplaced = []
        for track in tracks:
            left, right = (estimates.get((track, side)) for side in SIDES)
            if left and right:
                track.choose_side(left, right, crowded[track])
            if track.look(estimates[track, track.side]):
                misplaced.append(track)
        return _supported(misplaced, -math.inf)

    def _detect(self, frame: Frame, tracks: list[Track]) -> list[Proposal]:
        """The likely proposals that no sure track accounts for. Each track counts its best one."""
        with self._timer("detect"):
            proposals = propose(self._detector, frame, MAX_HANDS)
        owners = [owner_of(proposal, tracks) for proposal in proposals]
        for track in tracks:
            best = proposals[owners.index(track)] if track in owners else None
            track.confirm(best, self._since_detection)
        self._since_detection = 0.0
        return [
            proposal
            for proposal, owner in zip(proposals, owners, strict=True)
            if proposal.score > _START_SCORE and proposal.centre[2] < _FARTHEST
            if owner is None or owner.doubt > _DOUBTFUL
        ]

    def _start(self, frame: Frame, proposals: list[Proposal], seen: list[Track]) -> list[Track]:
        """Tracks for the proposals that the pose network accepts, with a side and a size."""
        tracks = [Track(proposal, self.profile) for proposal in proposals]
        self._look(frame, tracks)
        # The side is still a guess, and a wrong one makes a real hand vague: presence will do.
        likely = _supported(tracks, _KEEP_BELIEF - 1)
        tracks = [t for t in tracks if t in likely or t.estimate.presence > _CLEAR_PRESENCE]
        sure = [each for each in seen if each.doubt <= _DOUBTFUL]
        tracks = [track for track in tracks if not any(same_hand(track, each) for each in sure)]
        self._look(frame, tracks, both_sides=True)
        tracks = _supported(tracks, _KEEP_BELIEF)
        for track in tracks:
            with self._timer("refine"):
                track.fit(self._rng, self.refine, self._method)
                track.sizes.settle()
        self._look(frame, tracks, both_sides=True)
        return _supported(tracks, _START_BELIEF)

    def _admit(self, newcomers: list[Track], seen: list[Track]) -> list[Track]:
        """Give each newcomer a new ID, or that of a lost or worse track of the same hand."""
        for track in without_duplicates(newcomers):
            old = next((other for other in seen if same_hand(track, other)), None)
            if old is not None and track.doubt > 0.8 * old.doubt:
                continue
            lost = [each for each in self._tracks if each not in seen or each.belief < 0]
            if old := old or nearest_lost(track, lost):
                if old.side != track.side and (old in seen or old.sides.is_sure):
                    continue  # one view does not overturn a side; wait until the old track ends
                track.succeed(old)
                self._tracks.remove(old)
                seen = [other for other in seen if other is not old]
            elif len(self._tracks) < MAX_HANDS:
                track.id = next(self._ids)
            else:
                continue
            self._tracks.append(track)
            seen.append(track)
        return seen


def _supported(tracks: list[Track], belief: float) -> list[Track]:
    present = (track for track in tracks if track.estimate.presence > _LEAST_PRESENCE)
    return [track for track in present if track.belief > belief]
