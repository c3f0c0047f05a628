"""From the detector's proposals to tentative tracks that are ready to be admitted."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from handcloud.core.zone import FARTHEST_HAND
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import other_side
from handcloud.parallel import side_by_side
from handcloud.perception.detector import Proposal
from handcloud.tracking.association import owner_of, same_hand
from handcloud.tracking.life_cycle import confirmed
from handcloud.tracking.rivals import is_doubtful, merit, rival_of
from handcloud.tracking.selection import Selection
from handcloud.tracking.settings import Settings
from handcloud.tracking.side import SideEvidence
from handcloud.tracking.stages import Stages
from handcloud.tracking.track import Track


class Refusal(NamedTuple):
    """A proposal that gave no new hand. Trying it at every detection costs too much."""

    proposal: Proposal
    seconds: float
    """For which it still stands."""


def standing(refusals: Sequence[Refusal], seconds: float) -> list[Refusal]:
    """Those that are left `seconds` later."""
    return [
        Refusal(each.proposal, each.seconds - seconds)
        for each in refusals
        if each.seconds > seconds
    ]


def assigned(
    proposals: Sequence[Proposal],
    tracks: Sequence[Track],
    seconds: float,
    selection: Selection,
    settings: Settings,
) -> tuple[list[Track], list[Proposal]]:
    """Each confirmed track with its best proposal counted, and the proposals worth a new track.

    Those are the likely, wanted ones that no certain track accounts for. `seconds` have passed
    since the detector last ran.
    """
    seen = confirmed(tracks)
    owners = [owner_of(proposal, seen, settings) for proposal in proposals]

    def counted(track: Track) -> Track:
        best = proposals[owners.index(track)] if track in owners else None
        return track.with_detection(best, seconds, settings)

    room = len(seen) < selection.max_hands
    worthwhile = [
        proposal
        for proposal, owner in zip(proposals, owners, strict=True)
        if proposal.score > settings.start_score and proposal.centre[2] < FARTHEST_HAND
        if selection.holds(proposal.centre, settings.zone_margin)
        if (not _is_certain(owner, settings) if owner else room)
    ]
    return [counted(track) if track in seen else track for track in tracks], worthwhile


def untried(
    proposals: Sequence[Proposal], refusals: Sequence[Refusal], settings: Settings
) -> list[Proposal]:
    """Those that have not lately been refused, or have since become likelier."""

    def repeats(new: Proposal, old: Proposal) -> bool:
        near = math.dist(new.centre, old.centre) < settings.refusal_distance
        return near and new.score < old.score + settings.refusal_score

    return [new for new in proposals if not any(repeats(new, old.proposal) for old in refusals)]


def started(
    proposals: Sequence[Proposal],
    tracks: Sequence[Track],
    profile: HandShape | None,
    stages: Stages,
) -> tuple[list[Track], list[Refusal]]:
    """A tentative track, with a side and a size, for each proposal that proves to be a hand.

    A proposal that fails, or finds a hand that is followed already, is refused for a while.
    """
    settings, accepted, refusals = stages.settings, list[Track](), []
    glanced = stages.observed(
        [Track.proposed(each, profile, settings) for each in proposals], tracks
    )
    for proposal, track in zip(proposals, glanced, strict=True):
        known, rounds = [*confirmed(tracks), *accepted], 0
        for least in settings.start_log_odds:
            same = [each for each in known if same_hand(track, each, settings)]
            taken = any(_is_certain(each, settings) for each in same)
            if taken or _log_odds(track, settings) < least:
                break
            rounds += 1
            if rounds < len(settings.start_log_odds):
                track = _resettled(track, tracks, stages)
            elif not same and is_doubtful(track, settings):
                track = _best_of_rivals(track, tracks, stages)
        sideless = max(1 - track.sides.log_odds / settings.sure_side_log_odds, 0)
        shortfall = settings.confirm_log_odds + settings.sideless_log_odds * sideless
        shortfall -= _log_odds(track, settings)
        if rounds == len(settings.start_log_odds) and shortfall < 0:
            accepted.append(track)
        if same or shortfall > 0:
            share = 1 if same else min(shortfall / settings.hopeless_log_odds, 1)
            refusals.append(Refusal(proposal, share * settings.refusal_seconds))
    known = [*confirmed(tracks), *accepted]
    return [_as_partner(each, known, stages) for each in accepted], refusals


def _as_partner(track: Track, known: Sequence[Track], stages: Stages) -> Track:
    """With a doubtful side decided by the one hand beside it, which is likely the same person's."""
    settings = stages.settings
    near = [
        each
        for each in known
        if math.dist(each.centre, track.centre) < settings.partner_distance
        and not same_hand(track, each, settings)
    ]
    if len(near) != 1 or not near[0].sides.is_sure(settings):
        return track
    sides = track.sides.with_hint(other_side(near[0].side), settings.partner_log_odds)
    if sides.side == track.side:
        return track.with_sides(sides)
    return stages.read(track.with_sides(sides), known)


def _log_odds(track: Track, settings: Settings) -> float:
    """Of a new hand. A limb that leaves the picture looks like a palm with its fingers outside."""
    beyond = max(track.observation.tips_outside - settings.usual_tips_outside, 0)
    return track.log_odds(settings) - beyond * settings.tip_outside_log_odds


def _is_certain(track: Track, settings: Settings) -> bool:
    return track.sigma <= settings.uncertain_sigma


def _resettled(track: Track, tracks: Sequence[Track], stages: Stages) -> Track:
    """Observed on both sides and fitted, in a cube that its last reading placed and sized."""
    (observed,) = stages.observed([stages.restarted(track)], tracks, both_sides=True)
    return stages.fitted(observed, tracks)


def _best_of_rivals(track: Track, tracks: Sequence[Track], stages: Stages) -> Track:
    """The best of other starts on the same hand. Those that come near it vote on its side."""
    settings = stages.settings
    starts = [rival_of(track, kind, settings) for kind in settings.start_rivals]
    starts = side_by_side(lambda each: stages.read(each, tracks), starts)
    leader = max(starts, key=lambda each: merit(each, settings))
    if merit(leader, settings) < merit(track, settings) - settings.winning_lead:
        return track
    rivals = [track, _resettled(leader, tracks, stages)]
    merits = np.array([merit(each, settings) for each in rivals])
    weights = np.exp((merits - merits.max()) / settings.vote_temperature)
    for_right = weights @ [each.sides.recent for each in rivals] / weights.sum()
    sides = SideEvidence(track.side).with_view(for_right, settings)
    alike = (each for each in [leader, *rivals] if each.side == sides.side)
    return max(alike, key=lambda each: merit(each, settings)).but(sides=sides)
