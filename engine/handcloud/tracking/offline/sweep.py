"""One pass through a take that fits each known hand again, on its one side and with its one shape.

A hand starts from the surveys' best sighting of the frame, and from where this pass just had it.
The better start wins. So a sure stretch mends a poor one, and goes on beyond the surveys' ends.
As in live tracking, a hidden finger is held near where this pass last saw it.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from handcloud.core.frame import Frame
from handcloud.model.shape import HandShape
from handcloud.parallel import side_by_side
from handcloud.tracking.association import same_hand
from handcloud.tracking.life_cycle import is_selected
from handcloud.tracking.offline.averaging import AveragingObserver
from handcloud.tracking.offline.settings import OfflineSettings
from handcloud.tracking.offline.smoothing import FIT
from handcloud.tracking.offline.survey import in_frame
from handcloud.tracking.reporting import hand_of
from handcloud.tracking.rivals import merit
from handcloud.tracking.selection import Selection
from handcloud.tracking.settings import Settings
from handcloud.tracking.side import SideEvidence
from handcloud.tracking.size import SizeEvidence
from handcloud.tracking.stages import Stages
from handcloud.tracking.track import Motion, State, Track
from handcloud.tracking.tracker import Tracker


@dataclass(frozen=True, eq=False)
class Subject:
    """One hand of the take."""

    id: int
    sides: SideEvidence
    """Just checked, so that no stage checks it again."""
    shape: HandShape
    sightings: np.ndarray
    """`SIGHTING` rows in order of frame."""

    def track_at(self, centre: np.ndarray, direction: np.ndarray, detector_score: float) -> Track:
        """A track whose side is never checked, and whose shape never changes."""
        evidence = self.sides, SizeEvidence(self.shape, True)
        motion = Motion(centre, centre, np.zeros(3))
        return Track(State.CONFIRMED, self.id, *evidence, detector_score, centre, direction, motion)


class _Latest(NamedTuple):
    """A hand's last fit in this pass."""

    track: Track
    time: float
    velocity: np.ndarray


def sweep(
    frames: Iterable[tuple[int, Frame]],
    subjects: Sequence[Subject],
    tracker: Tracker,
    offline: OfflineSettings,
) -> list[np.ndarray]:
    """Each subject's `FIT` rows, from numbered frames whose times rise.

    A subject's ID is its place in the list.
    """
    rows = [bytearray() for _ in subjects]
    spans = np.reshape([each.sightings["frame"][[0, -1]] for each in subjects], (-1, 2))
    latest: dict[int, _Latest] = {}
    settings = tracker._settings
    tracker.reset()
    for step, (number, frame) in enumerate(frames):
        stages, time, color = tracker._stages(frame, step), frame.time, tracker._color
        patience = settings.keep_lost_seconds
        latest = {id_: each for id_, each in latest.items() if time - each.time < patience}
        due = np.flatnonzero((spans[:, 0] <= number) & (number <= spans[:, 1])).tolist()
        starts, surveyed = [], []
        for subject in (subjects[id_] for id_ in sorted({*due, *latest})):
            if sighted := _from_surveys(subject, number):
                surveyed.append(sighted)
            starts += _starts(subject, sighted, latest.get(subject.id), time, stages, offline)

        tracks = _best_observed(starts, stages, offline)
        if color:
            color.begin(stages.frame, time)
            tracks = color.looked(tracks)
        tracks = [each for each in tracks if each.observation.presence > settings.least_presence]
        tracks = side_by_side(partial(stages.fitted, neighbours=tracks), tracks)
        kept = _believed(tracks, surveyed, tracker.selection, settings)
        if color and (lost := [a for a in surveyed if all(a.id != b.id for b in kept)]):
            found = color.missed(kept, stages, tracker.selection, tracker.profile)
            kept += [stages.fitted(each, kept) for each in _adopted(found, lost, offline)]

        for track in (stages.filtered(each, smoothing=0) for each in kept):
            assert track.id is not None
            before = latest.get(track.id)
            moved = (track.centre - before.track.centre) / (time - before.time) if before else 0
            velocity = ((before.velocity if before else np.zeros(3)) + moved) / 2
            latest[track.id] = _Latest(track, time, velocity)
            rows[track.id] += _row(number, track, stages).tobytes()
    tracker.reset()
    return [np.frombuffer(each, FIT) for each in rows]


def _believed(
    tracks: Sequence[Track], surveyed: Sequence[Track], selection: Selection, settings: Settings
) -> list[Track]:
    """The fitted tracks that the frame supports. That takes more where no survey saw the hand."""
    sighted = {each.id for each in surveyed}
    kept: list[Track] = []
    for track in sorted(tracks, key=lambda each: (each.id not in sighted, each.sigma)):
        least = settings.keep_log_odds if track.id in sighted else settings.return_log_odds
        if (
            track.log_odds(settings) > least
            and is_selected(track, selection, settings)
            and not any(same_hand(track, other, settings) for other in kept)
        ):
            kept.append(track)
    return kept


def _adopted(
    found: Sequence[Track], lost: Sequence[Track], offline: OfflineSettings
) -> list[Track]:
    """The `lost` tracks that are among those `found` in the colour, with that evidence."""
    adopted = {}
    for track in found:
        own = min(lost, key=lambda each: math.dist(each.centre, track.centre))
        if (
            own.side == track.side
            and math.dist(own.centre, track.centre) < offline.pairing_distance
        ):
            adopted[own.id] = own.with_observation(track.observation).but(color=track.color)
    return list(adopted.values())


def _from_surveys(subject: Subject, number: int) -> Track | None:
    """At the best sighting in that frame: on the subject's side, if there is such a one."""
    right = subject.sides.side == "right"
    rows = in_frame(subject.sightings, number)
    if not len(rows):
        return None
    best = max(rows, key=lambda row: (row["right"] == right, row["merit"]))
    centre, direction = (best[name].astype(float) for name in ("centre", "direction"))
    return subject.track_at(centre, direction, float(rows["detector_score"].max()))


def _starts(
    subject: Subject,
    sighted: Track | None,
    latest: _Latest | None,
    time: float,
    stages: Stages,
    offline: OfflineSettings,
) -> list[Track]:
    if latest is None:
        return [sighted] if sighted else []
    settings, last = stages.settings, latest.track
    seconds = time - latest.time
    centre = last.centre + latest.velocity * min(seconds, settings.coast_seconds)
    # The detector does not run, so its last word on a hand that no survey sees fades.
    faded = last.detector_score * math.exp(-seconds / settings.detector_memory_seconds)
    carried = subject.track_at(centre, last.direction, sighted.detector_score if sighted else faded)
    motion = Motion(centre, centre, latest.velocity)
    known = dict(color=last.color, motion=motion, fit=last.fit, memory=last.memory, unseen=seconds)
    if sighted is None:
        return [carried.but(**known)]
    sighted, carried = sighted.but(**known), carried.but(**known)
    apart = math.dist(centre, sighted.centre) + math.dist(last.direction, sighted.direction) / 2
    return [sighted, carried] if apart > offline.rival_distance else [sighted]


def _best_observed(
    starts: Sequence[Track], stages: Stages, offline: OfflineSettings
) -> list[Track]:
    """For each ID, its best start, observed as the mean of several cubes."""
    cubes = offline.cubes[stages.number % len(offline.cubes)]
    stages = replace(stages, observer=AveragingObserver.like(stages.observer, cubes))
    observed = stages.recentred(stages.observed(starts, starts))
    ranked = sorted(observed, key=lambda each: merit(each, stages.settings))
    return list({each.id: each for each in ranked}.values())


def _row(number: int, track: Track, stages: Stages) -> np.ndarray:
    settings = stages.settings
    hand = hand_of(track, stages.frame.camera, settings)
    support, pose = (track.support, merit(track, settings)), hand.pose
    seen = hand.sigma, hand.visibility, hand.outlined, bool(hand.wrist_bend), hand.wrist_bend or 0
    return np.array((number, *support, pose.rotation, pose.wrist, pose.angles, *seen), FIT)
