"""Observes and fits a track in all views at once. Tracks are in the rig's frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from handcloud.model.skeleton import SIDES
from handcloud.perception.observation import Observation
from handcloud.perception.observer import Cut
from handcloud.tracking.association import is_crowded
from handcloud.tracking.confidence import network_log_odds
from handcloud.tracking.rig.consensus import Consensus
from handcloud.tracking.rig.settings import RigSettings
from handcloud.tracking.rig.views import Sighting, View
from handcloud.tracking.side import right_log_odds
from handcloud.tracking.stages import Stages
from handcloud.tracking.track import State, Track


@dataclass(frozen=True)
class Reading:
    """What all views say of one track."""

    consensus: Consensus
    verdicts: dict[int, bool]
    """For each camera that can tell: whether it puts the hand somewhere else."""


@dataclass(frozen=True)
class RigStages(Stages):
    """Those of one moment. A track's observation stands for the consensus of its views."""

    views: Sequence[View] = ()
    rig_settings: RigSettings = field(default_factory=RigSettings)
    readings: dict[Observation, Reading] = field(default_factory=dict)
    """What lies behind each observation that was made at this moment."""

    def observed(
        self, tracks: Sequence[Track], neighbours: Sequence[Track], both_sides: bool = False
    ) -> list[Track]:
        """All tracks' views go to the observer at once, so that the cores can share them."""
        cuts = {track: self._cuts(track, neighbours, both_sides) for track in tracks}
        groups = (sides for views in cuts.values() for sides in views.values())
        observations = iter(self.observer([cut for sides in groups for cut in sides.values()]))
        return [
            self._combined(
                track,
                {view: {side: next(observations) for side in sides} for view, sides in own.items()},
            )
            for track, own in cuts.items()
        ]

    def to_fit(self, track: Track) -> list[Observation]:
        return self.readings[track.observation].consensus.to_fit()

    def _is_misplaced(self, track: Track) -> bool:
        if not (reading := self.readings.get(track.observation)):
            return False
        best = reading.consensus.sightings[0]
        pose = best.observation.camera_pose
        assert pose
        centre = (track.centre - pose.camera_position) @ pose.rotation
        return super()._is_misplaced(
            track.but(centre=centre, direction=track.direction @ pose.rotation)
        )

    def _cuts(
        self, track: Track, neighbours: Sequence[Track], both_sides: bool
    ) -> dict[View, dict[str, Cut]]:
        """By view and side. There are none unless a trusted camera covers the hand."""
        covering = (view for view in self.views if view.covers(track.centre))
        views = [view.following(track.motion.velocity) for view in covering]
        crowded, new = is_crowded(track, neighbours), track.state is State.TENTATIVE
        both = both_sides or (not new and track.sides.is_due(crowded, self.settings))
        sides = SIDES if both else (track.side,)
        return {
            view: {side: Cut(view.frame, view.cube(track, side), new or crowded) for side in sides}
            for view in (views if any(view.trusted for view in views) else ())
        }

    def _combined(self, track: Track, seen: dict[View, dict[str, Observation]]) -> Track:
        settings, views = self.settings, list(seen)
        if not views:
            unseen = Cut(self.frame, track.cube(track.side), False)
            last = track.observation or self.observer([unseen])[0]
            return track.but(observation=replace(last, presence=0.0))
        if len(seen[views[0]]) == len(SIDES):
            pairs = (seen[view] for view in views if view.trusted)
            votes = [right_log_odds(pair["left"], pair["right"], settings) for pair in pairs]
            # Views err together in part, so they do not quite add up.
            for_right = sum(votes) / math.sqrt(len(votes))
            track = track.with_sides(track.sides.with_view(for_right, settings))
        sightings = {view: self._sighting(view, seen[view][track.side]) for view in views}
        trusted = [sightings[view] for view in views if view.trusted]
        consensus = Consensus.of(trusted, track.motion.velocity, self.rig_settings)
        observation = consensus.observation(self.rig_settings)
        agreeing = {each.camera for each in consensus.sightings}
        denying = [v for v in views if v.camera not in agreeing and self._denies(v, consensus)]
        if sum(view.trusted for view in denying) > len(agreeing):
            observation = replace(observation, presence=0.0)
        verdicts = self._verdicts(list(sightings.values()), consensus)
        verdicts |= {view.camera: True for view in denying}
        self.readings[observation] = Reading(consensus, verdicts)
        return track.with_observation(observation)

    def _sighting(self, view: View, observation: Observation) -> Sighting:
        return Sighting(
            view.camera,
            replace(observation, camera_pose=view.pose),
            view.pose.from_camera(observation.joints),
            network_log_odds(observation, self.settings),
        )

    def _denies(self, view: View, consensus: Consensus) -> bool:
        share = (view.gaps_behind(consensus.joints) > self.rig_settings.seen_through).mean()
        return bool(share >= self.rig_settings.refuting_share)

    def _verdicts(self, sightings: Sequence[Sighting], consensus: Consensus) -> dict[int, bool]:
        """Each clear view is compared with the nearest of the other clear ones that agree."""
        settings, verdicts = self.rig_settings, {}
        agreeing = [each for each in consensus.sightings if each.log_odds > settings.clear_log_odds]
        for each in sightings:
            others = [other.joints for other in agreeing if other.camera != each.camera]
            if others and each.log_odds > settings.clear_log_odds:
                shifts = np.linalg.norm(np.mean(others - each.joints, axis=1), axis=1)
                verdicts[each.camera] = bool(shifts.min() > settings.displaced)
        return verdicts
