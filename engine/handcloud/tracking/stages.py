"""The stages that a track goes through in a frame: observe, fit and filter."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handcloud.core.clock import DEFAULT_FPS
from handcloud.core.frame import Frame
from handcloud.fitting.fit import NO_JOINTS, Context, fit, fit_to_guess
from handcloud.geometry import unit
from handcloud.model.skeleton import SIDES, placement
from handcloud.perception.observation import Observation
from handcloud.perception.observer import Cut, Observer
from handcloud.tracking.association import is_crowded, same_hand
from handcloud.tracking.filter import Filtered
from handcloud.tracking.finger_outline import with_outlined_fingers
from handcloud.tracking.forearm import wrist_bend
from handcloud.tracking.method import Method
from handcloud.tracking.settings import Settings
from handcloud.tracking.side import SideEvidence, right_log_odds
from handcloud.tracking.size import without_hint
from handcloud.tracking.track import Motion, State, Track


@dataclass(frozen=True)
class Stages:
    """Those of one frame."""

    frame: Frame
    observer: Observer
    settings: Settings
    method: Method
    refine: bool
    number: int
    """Of the frame since the tracker was reset; it seeds the samples."""

    def observed(
        self, tracks: Sequence[Track], neighbours: Sequence[Track], both_sides: bool = False
    ) -> list[Track]:
        """Each track with a new observation. Where its side is due a check, both are cut."""
        settings, cuts = self.settings, {}
        for track in tracks:
            crowded, new = is_crowded(track, neighbours), track.state is State.TENTATIVE
            due = track.state is State.CONFIRMED and track.sides.is_due(crowded, settings)
            for side in SIDES if both_sides or due else [track.side]:
                untangle = new or (crowded and side == track.side)
                cuts[track, side] = Cut(self.frame, track.cube(side), untangle)
        observations = dict(zip(cuts, self.observer(list(cuts.values())), strict=True))
        result = []
        for track in tracks:
            sides, (left, right) = track.sides, (observations.get((track, side)) for side in SIDES)
            if left and right:
                sides = sides.with_view(right_log_odds(left, right, settings), settings)
            result.append(track.with_sides(sides).with_observation(observations[track, sides.side]))
        return result

    def restarted(self, track: Track) -> Track:
        """Placed and sized by its last fit, and otherwise forgetful."""
        sizes = track.sizes.assuming(track.sizes.settled(self.settings).shape.size, self.settings)
        return track.but(sides=SideEvidence(track.side), sizes=sizes, fit=None)

    def recentred(self, tracks: Sequence[Track]) -> list[Track]:
        """The same, with those observed again whose cube turned out to be badly placed."""
        again = [track for track in tracks if self._is_misplaced(track)]
        better = dict(zip(again, self.observed(again, tracks), strict=True))
        return [better.get(track, track) for track in tracks]

    def fitted(self, track: Track, neighbours: Sequence[Track]) -> Track:
        """With the model fitted to its observation, and what that says about its size."""
        observation, settings, method = track.observation, self.settings, self.method
        if not self.refine:
            return track.but(fit=fit_to_guess(observation, track.shape))
        search = None
        if method.sampled_starts:
            search = settings.search._replace(samples=method.sampled_starts, seed=self.number)
        context = self._context(track, neighbours)
        result = fit(self.to_fit(track), track.shape, context, settings.weights, search)
        assert result.size is not None
        size = without_hint(result.size, observation, settings)
        result = result._replace(size=size)
        sizes = track.sizes.with_frame(size, track.sigma, settings)
        if not method.feedback:
            return track.but(fit=result, sizes=sizes)
        centre, direction = placement(result.pose.joints(track.shape))
        return track.but(fit=result, sizes=sizes, centre=centre, direction=direction)

    def read(self, track: Track, neighbours: Sequence[Track]) -> Track:
        """Observed and fitted."""
        return self.fitted(self.observed([track], neighbours)[0], neighbours)

    def to_fit(self, track: Track) -> list[Observation]:
        """One camera has one observation of it."""
        return [track.observation]

    def resized(self, track: Track) -> Track:
        return track.but(sizes=track.sizes.settled(self.settings))

    def filtered(self, track: Track, smoothing: float) -> Track:
        """With its fit smoothed and its motion brought up to date, ready to be reported."""
        assert track.fit is not None
        settings, motion = self.settings, track.motion
        pose, shape, seconds, velocity = track.fit.pose, track.shape, track.unseen, np.zeros(3)
        seen, outlined = track.observation.mixture.visibility, track.outlined
        if self.refine:
            pose, outlined = with_outlined_fingers(self.frame, pose, shape, seen)
        if track.filtered:
            velocity = (motion.velocity + (track.centre - motion.last) / seconds) / 2
        if track.filtered and smoothing:
            sigma = track.observation.sigma
            filtered = track.filtered.towards(pose, sigma, shape, seconds, smoothing, settings)
        else:
            filtered = Filtered.starting_at(pose, shape, settings)
        support = track.log_odds(settings)
        trusted = track.centre if support > 0 else motion.trusted
        memory = track.memory.updated(track.fit.pose.angles, seen, seconds)
        return track.but(
            memory=memory,
            support=support,
            filtered=filtered,
            motion=Motion(track.centre, trusted, velocity),
            unseen=0.0,
            outlined=outlined,
            wrist_bend=wrist_bend(self.frame, filtered.pose, shape.size),
        )

    def _context(self, track: Track, neighbours: Sequence[Track]) -> Context:
        """The hands nearby, and the last fit's angles blended with the remembered ones."""
        settings, seconds = self.settings, max(track.unseen, 1 / DEFAULT_FPS)
        reported = (each for each in neighbours if each.state is State.CONFIRMED)
        near = (each for each in reported if is_crowded(track, [each]))
        joints = [each.observation.joints for each in near if not same_hand(track, each, settings)]
        others = np.concatenate(joints) if joints else NO_JOINTS
        if not (track.fit and self.method.feedback):
            return Context(others=others)
        gap, visibility = seconds - 1 / DEFAULT_FPS, track.observation.mixture.visibility
        steady = settings.steadiness * math.exp(-gap / settings.pose_memory_seconds)
        hidden = track.memory.angle_weights(visibility, seconds, settings)
        weights = hidden + (steady + 1e-12)
        held = steady * track.fit.pose.angles + hidden * track.memory.angles
        return Context(held / weights, weights, others)

    def _is_misplaced(self, track: Track) -> bool:
        settings, cube = self.settings, track.observation.cube
        right, down, _ = unit(track.direction).dot(cube.axes).tolist()
        seen = track.centre.dot(cube.axes).tolist()
        off_centre = math.dist(seen, (0, 0, cube.distance)) / track.shape.size
        return track.observation.presence > settings.least_presence and (
            off_centre > settings.off_centre
            or abs(right) > settings.off_axis
            or down > settings.upside_down
        )
