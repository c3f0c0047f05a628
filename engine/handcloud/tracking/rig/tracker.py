"""Frames of several cameras in, one set of hands out."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from handcloud.core.frame import Frame
from handcloud.core.rig import Rig, RigFrame, views_of
from handcloud.errors import InputError
from handcloud.parallel import Job
from handcloud.perception.detector import Proposal
from handcloud.tracking.association import owner_of
from handcloud.tracking.hand import Hand
from handcloud.tracking.life_cycle import admitted, confirmed, judged, surviving
from handcloud.tracking.rig.settings import RigSettings
from handcloud.tracking.rig.stages import RigStages
from handcloud.tracking.rig.views import View
from handcloud.tracking.rig.watch import Watch
from handcloud.tracking.selection import Selection
from handcloud.tracking.starts import Refusal, assigned, standing, started, untried
from handcloud.tracking.track import Motion, Track
from handcloud.tracking.tracker import Tracker


class RigTracker(Tracker):
    """Follows hands through `RigFrame`s. They are given in the first camera's optical frame.

    It takes a `Rig` and then the arguments of a `Tracker`, but for `color`.
    """

    def __init__(
        self, rig: Rig, *args: Any, rig_settings: RigSettings | None = None, **options: Any
    ) -> None:
        if options.get("color"):
            raise InputError("a rig is tracked by its depth alone; leave out --color")
        self.rig, self._rig_settings = rig, rig_settings or RigSettings()
        super().__init__(*args, **options)

    def reset(self) -> None:
        """Forget every hand, and which cameras seemed moved."""
        super().reset()
        self._watch = Watch(len(self.rig), self._rig_settings)
        self._unsearched = np.full(len(self.rig), math.inf)
        self._refused: list[list[Refusal]] = [[] for _ in self.rig.poses]

    @property
    def moved_cameras(self) -> list[int]:
        """Those that are left out as they disagree with the rest, counted from 0."""
        return sorted(self._watch.moved)

    def _tracked(self, frame: Frame, seconds: float) -> list[Hand]:
        settings, stages = self._settings, self._stages(frame, next(self._numbers))
        self._watch.compare_surfaces(stages.views, seconds)
        tracks = surviving(self._tracks, seconds, settings)
        searches = {
            view: Job(partial(self._proposals, view.frame)).offered()
            for view in self._to_search(stages.views, tracks, seconds)
        }
        tracks = stages.recentred(stages.observed(tracks, tracks))
        tracks = judged(tracks, self.selection, settings)
        for view, search in searches.items():
            tracks = self._with_hands_from(view, search.result(), tracks, stages)
        readings = [stages.readings[track.observation] for track in confirmed(tracks)]
        self._watch.update([each.verdicts for each in readings], seconds)
        hands = self._reported(self._followed(tracks, [], stages), frame.camera)
        return [replace(hand, detail=None) for hand in hands]

    def _contested(self, track: Track, *_: Any) -> Track:
        """Views take the place of rivals."""
        return track

    def _stages(self, frame: Frame, number: int) -> RigStages:
        shared = self._observer, self._settings, self._method, self.refine, number
        return RigStages(frame.undistorted(), *shared, self._views(frame), self._rig_settings)

    def _views(self, frame: Frame) -> list[View]:
        """Of the cameras that gave depth. If only doubted ones did, those are used."""
        rig, count = self.rig, len(views_of(frame))
        if not isinstance(frame, RigFrame) or count != len(rig):
            raise InputError(f"the rig has {len(rig)} cameras, but the frame is from {count}")
        lags = np.subtract((0.0, *frame.lags), rig.clock_offsets)
        giving = {n: each for n, each in enumerate(frame.views) if each.depth.max() > 0}
        trusted = giving.keys() - self._watch.moved or giving.keys()
        return [
            View(n, each.undistorted(), rig.poses[n], lags[n], n in trusted)
            for n, each in giving.items()
        ]

    def _to_search(
        self, views: Sequence[View], tracks: Sequence[Track], seconds: float
    ) -> list[View]:
        """The cameras take turns, at twice one camera's rate in all. After a gap, all search."""
        self._unsearched += seconds
        usable = [
            view for view in views if view.trusted and not self._watch.at_odds.get(view.camera)
        ]
        interval = self._settings.detect_seconds / 2
        if seconds > self._settings.keep_lost_seconds:
            return usable
        all_seen = len(confirmed(tracks)) == len(tracks) > 0
        if self._unsearched.min() < interval / (1 if all_seen else 3):
            return []
        return sorted(usable, key=lambda view: -self._unsearched[view.camera])[:1]

    def _with_hands_from(
        self, view: View, proposals: list[Proposal], tracks: list[Track], stages: RigStages
    ) -> list[Track]:
        """Hands start in one view as for one camera, and are then judged by all."""
        settings, camera = self._settings, view.camera
        seconds, self._unsearched[camera] = float(self._unsearched[camera]), 0.0
        placed = {view.local(track): track for track in confirmed(tracks)}
        local = list(placed)
        owners = {owner_of(each, local, settings) for each in proposals}
        anywhere = Selection(self.selection.max_hands)
        counted, proposals = assigned(proposals, local, seconds, anywhere, settings)
        for before, after in zip(local, counted, strict=True):
            track = placed[before]
            best = stages.readings[track.observation].consensus.sightings[0].camera
            # A camera with a poor view of a hand says nothing against it.
            if best == camera or (before in owners and after.detector_score > track.detector_score):
                tracks[tracks.index(track)] = track.but(detector_score=after.detector_score)

        refusals = standing(self._refused[camera], seconds)
        wanted = [
            each
            for each in untried(proposals, refusals, settings)
            if self.selection.holds(view.pose.from_camera(each.centre), settings.zone_margin)
        ]
        alone = super()._stages(view.frame, stages.number)
        tentative, refused = started(wanted, local, self.profile, alone)
        self._refused[camera] = refusals + refused
        tentative = [self._joined(track, view, tracks, stages) for track in tentative]
        likely = [each for each in tentative if self._is_likely(each, stages)]
        return admitted(likely, tracks, self._ids, self.selection, settings)

    def _is_likely(self, track: Track, stages: RigStages) -> bool:
        """Each camera is one more chance of a phantom, so a hand that one alone sees needs more."""
        settings = self._settings
        if track.observation.presence <= settings.least_presence:
            return False
        alone = len(stages.readings[track.observation].consensus.sightings) == 1
        least = settings.confirm_log_odds + alone * math.log(len(stages.views))
        return track.log_odds(settings) > least

    def _joined(self, track: Track, view: View, tracks: list[Track], stages: RigStages) -> Track:
        """One camera's new track in the rig's frame, with the side and size that all views give."""
        centre = view.pose.from_camera(track.centre)
        track = track.but(
            centre=centre,
            direction=view.pose.rotation @ track.direction,
            motion=Motion(centre, centre, np.zeros(3)),
        )
        for _ in range(2):
            (track,) = stages.observed([stages.restarted(track)], tracks, both_sides=True)
            if track.observation not in stages.readings:
                break
            track = stages.fitted(track, tracks)
        return track
