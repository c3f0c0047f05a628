"""Which sightings are of one hand, with what side and size. It favours no direction of time."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from handcloud.tracking.offline.settings import OfflineSettings
from handcloud.tracking.offline.survey import SIGHTING, in_frame
from handcloud.tracking.settings import Settings
from handcloud.tracking.size import SizeEvidence

_CLEAR_SIDE = 1.0
"""Log-odds from which a fragment's side speaks against a link."""
_MOSTLY = 0.5
"""The share of the shorter fragment for which one survey sees two hands that are really two."""
_MOST_FOLLOWERS = 64
"""Of the fragments that begin after one ends, so many are compared with it."""


@dataclass(frozen=True, eq=False)
class Fragment:
    """Sightings of one hand."""

    sightings: np.ndarray
    """`SIGHTING` rows in order of frame."""

    @cached_property
    def tracks(self) -> set[tuple[bool, int]]:
        """The survey and ID of each live track that made them."""
        return set(self.sightings[["backward", "id"]].tolist())

    @cached_property
    def first(self) -> int:
        return int(self.sightings["frame"][0])

    @cached_property
    def last(self) -> int:
        return int(self.sightings["frame"][-1])

    @cached_property
    def for_right(self) -> float:
        """Log-odds of a right hand. Frames err alike, so it is a mean, led by the clear views."""
        views = self.sightings["for_right"].astype(float)
        weights = views**2 / self.sightings["sigma"] ** 2 + 1e-9
        return float(np.average(views, weights=weights))

    @property
    def side(self) -> str:
        return "right" if self.for_right > 0 else "left"

    def contradicts(self, other: "Fragment") -> bool:
        """Whether they are clearly of different sides."""
        clarity = min(abs(self.for_right), abs(other.for_right))
        return self.side != other.side and clarity > _CLEAR_SIDE

    def size(self, settings: Settings) -> float:
        """A multiple of the reference hand, from the sightings that had the side right."""
        rows = self.sightings[self.sightings["right"] == (self.side == "right")]
        evidence = SizeEvidence.starting_from(None).after(math.inf)  # so it forgets no frame
        for size, sigma in zip(rows["size"].tolist(), rows["sigma"].tolist(), strict=True):
            evidence = evidence.with_frame(size, sigma, settings)
        # Rounded, as the order of a sum changes its last bit, and tracking magnifies that.
        return round(evidence._replace(age=0.0).settled(settings).shape.size, 4)

    def centre_in(self, number: int) -> np.ndarray:
        return in_frame(self.sightings, number)["centre"].mean(axis=0)


def linked(
    surveys: tuple[np.ndarray, np.ndarray],
    times: np.ndarray,
    settings: Settings,
    offline: OfflineSettings,
) -> list[Fragment]:
    """One fragment for each hand, in order of appearance. `times` has each frame's, in seconds."""

    def going_on(before: Fragment, after: Fragment) -> float:
        seconds = times[after.first] - times[before.last]
        if seconds >= offline.link_seconds:
            return math.inf
        followed = len(before.tracks & after.tracks)
        reach = min(offline.link_distance + offline.link_speed * seconds, offline.longest_link)
        moved = math.dist(before.centre_in(before.last), after.centre_in(after.first))
        if before.contradicts(after):
            reach = offline.link_distance if followed else 0.0
        if moved >= reach * (1 + followed):
            return math.inf
        return (after.first - before.last) + moved / reach - followed

    def coming_back(before: Fragment, after: Fragment) -> float:
        seconds = times[after.first] - times[before.last]
        ratio = math.exp(abs(math.log(sizes[before] / sizes[after])))
        if before.side != after.side or ratio > offline.same_size_ratio:
            return math.inf
        moved = math.dist(before.centre_in(before.last), after.centre_in(after.first))
        if moved > offline.longest_link + offline.link_speed * seconds:
            return math.inf
        return seconds + moved / offline.link_speed

    visits = _without_doubles(_chained(list(_fragments(surveys, offline)), going_on))
    visits = [each for each in visits if _is_a_hand(each, times, offline)]
    sizes = {each: each.size(settings) for each in visits}
    return _chained(visits, coming_back)


def _fragments(
    surveys: tuple[np.ndarray, np.ndarray], offline: OfflineSettings
) -> Iterator[Fragment]:
    """The runs of frames through which the same tracks, on the same sides, see one hand."""
    runs: dict[object, list[bytearray]] = defaultdict(list)
    latest: dict[object, int] = {}
    for number in np.union1d(*(each["frame"] for each in surveys)).tolist():
        forward, backward = (in_frame(each, number) for each in surveys)
        for group in _paired(forward, backward, offline):
            key = tuple(row[["backward", "id", "right"]].item() for row in group)
            if latest.get(key) != number - 1:
                runs[key].append(bytearray())
            latest[key] = number
            runs[key][-1] += b"".join(row.tobytes() for row in group)
    for pieces in runs.values():
        yield from (Fragment(np.frombuffer(rows, SIGHTING)) for rows in pieces)


def _paired(
    forward: np.ndarray, backward: np.ndarray, offline: OfflineSettings
) -> Iterator[list[np.void]]:
    """For each hand of one frame, its row from each survey that saw it."""
    gaps = np.linalg.norm(forward["centre"][:, None] - backward["centre"], axis=2)
    alone = [set(range(len(forward))), set(range(len(backward)))]
    for gap, (i, k) in sorted((gap, pair) for pair, gap in np.ndenumerate(gaps)):
        if gap < offline.pairing_distance and i in alone[0] and k in alone[1]:
            alone[0].remove(i)
            alone[1].remove(k)
            yield [forward[i], backward[k]]
    for which, rows in enumerate((forward, backward)):
        yield from ([rows[i]] for i in alone[which])


def _chained(
    fragments: Sequence[Fragment], cost: Callable[[Fragment, Fragment], float]
) -> list[Fragment]:
    """Joins ends to later beginnings, cheapest first, and never at an infinite cost."""
    fragments = sorted(fragments, key=lambda each: each.first)
    firsts, links = [each.first for each in fragments], []
    for i, before in enumerate(fragments):
        start = bisect_right(firsts, before.last)
        for k, after in enumerate(fragments[start : start + _MOST_FOLLOWERS], start):
            if (price := cost(before, after)) < math.inf:
                links.append((price, i, k))
    following: dict[int, int] = {}
    continued = set()
    for _, i, k in sorted(links):
        if i not in following and k not in continued:
            following[i] = k
            continued.add(k)
    chains = [[i] for i in range(len(fragments)) if i not in continued]
    for chain in chains:
        while chain[-1] in following:
            chain.append(following[chain[-1]])
    return [_joined([fragments[i] for i in each]) for each in chains]


def _without_doubles(fragments: Sequence[Fragment]) -> list[Fragment]:
    """Joins those that run side by side only because the surveys placed one hand differently."""
    kept: list[Fragment] = []
    for each in sorted(fragments, key=lambda each: -len(each.sightings)):
        double = next((i for i, other in enumerate(kept) if _are_doubles(each, other)), None)
        if double is None:
            kept.append(each)
        else:
            kept[double] = _joined([kept[double], each])
    return kept


def _are_doubles(one: Fragment, other: Fragment) -> bool:
    """They overlap in time, a track passes through both, and a survey seldom saw them at once."""
    if one.first > other.last or other.first > one.last or one.tracks.isdisjoint(other.tracks):
        return False
    moments = (2 * each.sightings["frame"] + each.sightings["backward"] for each in (one, other))
    together = len(np.intersect1d(*moments)) / min(len(one.sightings), len(other.sightings))
    return together < _MOSTLY and not one.contradicts(other)


def _joined(fragments: Sequence[Fragment]) -> Fragment:
    rows = np.concatenate([each.sightings for each in fragments])
    return Fragment(rows[np.argsort(rows["frame"], kind="stable")])


def _is_a_hand(visit: Fragment, times: np.ndarray, offline: OfflineSettings) -> bool:
    """False hands are brief, or never convincing. A short take cannot tell brief ones."""
    rows = visit.sightings
    step = (times[-1] - times[0]) / (len(times) - 1) if len(times) > 1 else math.inf
    needed = min(2 * offline.brief_seconds / step, len(times) / 2)
    return len(rows) >= needed and np.quantile(rows["log_odds"], 0.75) > offline.least_log_odds
