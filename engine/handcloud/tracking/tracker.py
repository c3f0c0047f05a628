"""Frames in, hands out."""

import itertools
import math
import warnings
from functools import partial
from numbers import Real
from os import PathLike
from pathlib import Path

from handcloud.backends import Network, choose_backend, load_network
from handcloud.backends.color_models import load_color_networks
from handcloud.core.camera import Camera
from handcloud.core.clock import Clock
from handcloud.core.depth_unit import check_depth_unit
from handcloud.core.frame import Frame
from handcloud.core.zone import Zone
from handcloud.errors import HandcloudWarning, InputError
from handcloud.interruption import plain_interrupts
from handcloud.model.shape import HandShape
from handcloud.parallel import Job, side_by_side
from handcloud.perception.detector import Proposal, propose
from handcloud.perception.observer import Observer
from handcloud.perception.prior import KeypointPrior
from handcloud.timing import StageTimer
from handcloud.tracking.color_stage import ColorStage
from handcloud.tracking.contest import challenger, contested
from handcloud.tracking.hand import Hand
from handcloud.tracking.life_cycle import admitted, confirmed, judged, surviving
from handcloud.tracking.method import Method
from handcloud.tracking.reporting import hand_of
from handcloud.tracking.selection import MAX_HANDS, Selection
from handcloud.tracking.settings import Settings
from handcloud.tracking.stages import Stages
from handcloud.tracking.starts import Refusal, assigned, standing, started, untried
from handcloud.tracking.track import Track
from handcloud_assets import DETECTOR_FILE, MODEL_FOLDER, POSE_FILE, PRIOR_FILE, eight_bit

MAX_SMOOTHING = 10.0


class Tracker:
    """Follows hands through a sequence of depth frames. The same frames give the same results.

    Args:
        backend: "auto", "cpu" or a GPU's.
        max_hands: The most hands at once. Those that are followed keep their places.
        min_score: The least `score` of a reported hand.
        side: "left" or "right" to follow only those hands.
        zone: Where hands count.
        smoothing: 0 for none, 1 for the usual, up to 10 for steady and slow.
        color: Whether to use the frames' colour too. It needs the `color` extra, and fetches
            MediaPipe's networks once.
        model: A folder written by `handcloud train`; the default is the shipped one.
        profile: The shape of every hand; without one, each hand's size is fitted.
        refine: Whether to fit the depth, or follow the network alone.
        method: Varies the other steps, to measure them.
        settings: The thresholds.

    `selection`, `smoothing`, `profile` and `refine` may be set between frames.
    """

    def __init__(
        self,
        backend: str = "auto",
        *,
        max_hands: int = MAX_HANDS,
        min_score: float = 0.0,
        side: str | None = None,
        zone: Zone | None = None,
        smoothing: float = 1.0,
        color: bool = False,
        model: str | PathLike[str] | None = None,
        profile: HandShape | None = None,
        refine: bool = True,
        method: Method | None = None,
        settings: Settings | None = None,
    ) -> None:
        if not isinstance(smoothing, float | Real) or not 0 <= smoothing <= MAX_SMOOTHING:
            raise InputError(f"smoothing must be from 0 to {MAX_SMOOTHING:g}, not {smoothing!r}")
        self.selection = Selection(max_hands, min_score, side, zone)
        """Which hands count: `max_hands`, `min_score`, `side` and `zone`."""
        self.smoothing, self.profile, self.refine = smoothing, profile, refine
        self._method, self._settings = method or Method(), settings or Settings()
        folder = MODEL_FOLDER if model is None else Path(model)
        self.backend = choose_backend(backend, folder)
        """The name of the back end that runs the networks."""
        self._timer, self._checked_unit = StageTimer(), 0.0
        self._detector = self._load(folder / DETECTOR_FILE)
        pose_network = self._load(folder / POSE_FILE)
        kind = self._method.prior
        prior = None if kind is None else KeypointPrior.load(folder / PRIOR_FILE, kind)
        self._observer = Observer(pose_network, prior, self._timer, self.backend != "cpu")
        self._color = (
            ColorStage(*load_color_networks(), self._settings, self._timer) if color else None
        )
        self.reset()

    def _load(self, path: Path) -> Network:
        faster = self.backend == "cpu" and eight_bit(path).is_file()
        return load_network(self.backend, eight_bit(path) if faster else path)

    def reset(self) -> None:
        """Forget every hand, as if the tracker were new."""
        self._tracks: list[Track] = []
        self._refusals: list[Refusal] = []
        self._ids = itertools.count()
        self._numbers = itertools.count()
        self._clock, self._time = Clock(), -math.inf
        self._since_detection = math.inf
        if self._color:
            self._color.reset()

    @property
    def timings(self) -> dict[str, float]:
        """Seconds taken by each stage that ran in the last `update`."""
        return self._timer.seconds

    def update(self, frame: Frame) -> list[Hand]:
        """The hands in the next frame, in order of ID."""
        if not isinstance(frame, Frame):
            raise InputError(f"update takes a Frame(depth, camera), not {type(frame).__name__}")
        with plain_interrupts():
            self._check_unit(frame)
            self._timer.restart()
            last, self._time = self._time, self._clock.tick(frame.time)
            return self._tracked(frame, self._time - last)

    def _tracked(self, frame: Frame, seconds: float) -> list[Hand]:
        """The way of a frame that comes `seconds` after the last."""
        settings, stages = self._settings, self._stages(frame, next(self._numbers))
        search = Job(partial(self._proposals, stages.frame)) if self._is_due(seconds) else None
        tracks = surviving(self._tracks, seconds, settings)
        rivals = [rival for each in confirmed(tracks) if (rival := challenger(each, stages))]
        # The detector takes a spare core beside a single crop, or else beside the fits.
        if search and len(tracks) + len(rivals) == 1:
            search.offered()
        observed = stages.observed(tracks + rivals, tracks)
        if search and len(observed) > 1:
            search.offered()

        tracks, rivals = stages.recentred(observed[: len(tracks)]), observed[len(tracks) :]
        if self._color:
            self._color.begin(stages.frame, self._time)
            tracks = self._color.looked(tracks)
        tracks = self._followed(judged(tracks, self.selection, settings), rivals, stages)
        if search:
            tracks = self._with_new_hands(search.result(), tracks, stages)
        if self._color:
            missed = self._color.missed(tracks, stages, self.selection, self.profile)
            tracks = admitted(missed, tracks, self._ids, self.selection, settings)
        return self._reported(self._followed(tracks, [], stages), frame.camera)

    def _followed(self, tracks: list[Track], rivals: list[Track], stages: Stages) -> list[Track]:
        """With each confirmed track fitted, contested and filtered, unless it has just been."""
        due = [each for each in confirmed(tracks) if each.unseen or not each.filtered]
        if not due:
            return tracks
        with self._timer("refine"):
            seen = side_by_side(lambda each: stages.fitted(stages.resized(each), tracks), due)
        seen = [self._contested(each, rivals, tracks, stages) for each in seen]
        with self._timer("refine"):
            seen = [stages.filtered(track, self.smoothing) for track in seen]
        followed = dict(zip(due, seen, strict=True))
        return [followed.get(each, each) for each in tracks]

    def _contested(
        self, track: Track, rivals: list[Track], tracks: list[Track], stages: Stages
    ) -> Track:
        own = next((rival for rival in rivals if rival.id == track.id), None)
        return contested(track, own, tracks, stages)

    def _reported(self, tracks: list[Track], camera: Camera) -> list[Hand]:
        """Ends a frame."""
        self._tracks = tracks
        with self._timer("refine"):
            hands = (hand_of(track, camera, self._settings) for track in confirmed(tracks))
            return sorted(hands, key=lambda hand: hand.id)

    def _stages(self, frame: Frame, number: int) -> Stages:
        pinhole = frame.undistorted()  # hands are reported for the caller's own camera
        return Stages(pinhole, self._observer, self._settings, self._method, self.refine, number)

    def _is_due(self, seconds: float) -> bool:
        """Whether it is time for the detector."""
        self._since_detection += seconds
        all_seen = len(confirmed(self._tracks)) == len(self._tracks) > 0
        return self._since_detection >= self._settings.detect_seconds / (1 if all_seen else 2)

    def _proposals(self, frame: Frame) -> list[Proposal]:
        with self._timer("detect"):
            return propose(self._detector, frame, MAX_HANDS)

    def _with_new_hands(
        self, proposals: list[Proposal], tracks: list[Track], stages: Stages
    ) -> list[Track]:
        selection, settings = self.selection, self._settings
        tracks, proposals = assigned(proposals, tracks, self._since_detection, selection, settings)
        refusals = standing(self._refusals, self._since_detection)
        proposals = untried(proposals, refusals, settings)
        tentative, refused = started(proposals, tracks, self.profile, stages)
        self._refusals, self._since_detection = refusals + refused, 0.0
        if self._color:
            tentative = self._color.vetted(tentative)
        return admitted(tentative, tracks, self._ids, selection, settings)

    def _check_unit(self, frame: Frame) -> None:
        """Once for each unit: a wrong one would otherwise only ever give no hands."""
        if frame.camera.depth_unit != self._checked_unit and frame.depth.any():
            self._checked_unit = frame.camera.depth_unit
            try:
                check_depth_unit("the frame", [frame], "give its Camera the right depth_unit")
            except InputError as error:
                warnings.warn(str(error), HandcloudWarning, stacklevel=3)
