"""A doubtful track against one rival at a time, over frames until the evidence decides."""

import math
from collections.abc import Sequence

import numpy as np

from handcloud.tracking.memory import Memory
from handcloud.tracking.rivals import is_doubtful, merit, rival_of
from handcloud.tracking.settings import Settings
from handcloud.tracking.stages import Stages
from handcloud.tracking.track import Rival, Track

_NO_CONTEST_YET = Rival(None, 0, seconds=math.inf)


def challenger(track: Track, stages: Stages) -> Track | None:
    """The rival that a track is due to meet in this frame, yet to be observed."""
    settings, rival = stages.settings, track.rival or _NO_CONTEST_YET
    if rival.track:
        moved = rival.track.centre + track.centre - track.motion.last
        return stages.restarted(rival.track.but(centre=moved))
    pause = min(settings.pause_seconds * rival.losses, settings.longest_pause_seconds)
    if stages.refine and is_doubtful(track, settings) and rival.seconds + track.unseen > pause:
        return rival_of(track, _kind(track, rival.turn, settings), settings)
    return None


def contested(track: Track, other: Track | None, tracks: Sequence[Track], stages: Stages) -> Track:
    """A fitted track after this frame of its contest, if it has one. It costs one more crop.

    `other` is its observed `challenger`, if the last frame showed that one was due.
    """
    settings, rival = stages.settings, track.rival or _NO_CONTEST_YET
    seconds = rival.seconds + track.unseen
    if not other and (due := challenger(track, stages)):
        (other,) = stages.observed([due], tracks)
    if not other:
        losses = rival.losses if is_doubtful(track, settings) else 0
        return track.but(rival=Rival(None, rival.turn, losses, seconds=seconds))

    other, seconds = stages.fitted(other, tracks), seconds if rival.track else 0.0
    # Frames of one view err alike, so a lead is averaged and not summed.
    lead = (rival.lead + merit(other, settings) - merit(track, settings)) / 2
    ended = Rival(None, rival.turn + 1, rival.losses + 1)
    # The other side must also outweigh the clearest view, twice, as merit counts both cues.
    held = 2 * track.sides.clearest if other.side != track.side else 0.0
    if lead > settings.winning_lead + held:
        return _overtaken(track, other, settings).but(rival=ended._replace(losses=0))
    gap = np.linalg.norm(other.observation.joints - track.observation.joints, axis=1).max()
    alike = other.side == track.side and gap < settings.same_joints_distance / 2
    if alike or lead < -settings.winning_lead or seconds > settings.contest_seconds:
        return track.but(rival=ended)
    return track.but(rival=Rival(other, rival.turn, rival.losses, lead, seconds))


def _kind(track: Track, turn: int, settings: Settings) -> str:
    kinds = settings.track_rivals
    if track.sides.is_sure(settings):
        return kinds[turn % len(kinds)]
    return kinds[turn // 2 % len(kinds)] if turn % 2 else "other side"


def _overtaken(track: Track, winner: Track, settings: Settings) -> Track:
    """The track with the winner's reading, under its own ID."""
    sizes = track.sizes
    if winner.fit and winner.fit.size:
        sizes = sizes.doubted().with_frame(winner.fit.size, winner.sigma, settings)
    if winner.side != track.side:
        track = track.with_sides(track.sides.overturned(settings))
    return track.but(
        observation=winner.observation,
        fit=winner.fit,
        centre=winner.centre,
        direction=winner.direction,
        sizes=sizes._replace(shape=winner.shape),
        memory=Memory.blank(),
    )
