"""The extremes that each clinical angle reaches over time."""

import math
from typing import NamedTuple

import numpy as np

from handcloud.model.derived.clinical import CLINICAL_NAMES, WIDEST_SIGMA
from handcloud.model.derived.wrist import WRIST_NAMES

NAMES = (*CLINICAL_NAMES, *WRIST_NAMES)
STEADYING_SECONDS = 0.17
"""An angle must last for half of this to count, so that one bad frame sets no record."""
SIGMAS_OF_DOUBT = 1.645
"""A stated interval holds the truth nine times in ten."""
_WIDEST_DOUBT = 30.0
"""Degrees either way. An angle with more says no more than a glance would."""
_WIDEST_TOTAL_DOUBT = 65.0
"""The same for a total: a quarter of the normal 260°. Nor may its doubt exceed the total."""
_KNOWN_SHARE = 0.75
"""Of the sigma of an angle that may be anywhere between its limits."""


class AngleSeries(NamedTuple):
    """One hand's angles in n frames, in the order of `NAMES`."""

    times: np.ndarray
    """(n,) seconds."""
    degrees: np.ndarray
    """(n, 22)"""
    sigma_degrees: np.ndarray
    """(n, 22)"""
    seen: np.ndarray
    """(n, 22) bool."""


class Reading(NamedTuple):
    degrees: float
    doubt: float
    """Degrees either way."""
    status: str
    """"measured", "inferred" from the rest of the hand, or "unknown"."""
    frame: int | None = None
    """The row of the series in which it was reached."""


def steadying_frames(interval: float) -> int:
    """How many frames on either side the running median takes, at `interval` seconds a frame."""
    slow_video = int(interval < STEADYING_SECONDS)  # it has bad frames too
    return max(int(STEADYING_SECONDS / 2 / max(interval, 0.001)), slow_video)


def steadied(series: AngleSeries) -> AngleSeries:
    """A running median. Each angle keeps the uncertainty of the frame from which it is taken."""
    half = steadying_frames(float(np.median(np.diff(series.times))))
    frames = np.pad(np.arange(len(series.times)), half, mode="reflect")
    windows = np.lib.stride_tricks.sliding_window_view(frames, 2 * half + 1)
    middles = [np.argsort(each[windows], axis=1)[:, half] for each in series.degrees.T]
    chosen = np.take_along_axis(windows, np.column_stack(middles), axis=1)
    return AngleSeries(series.times, *(np.take_along_axis(a, chosen, 0) for a in series[1:]))


def measured_extremes(series: AngleSeries, name: str) -> list[Reading]:
    """The minimum and maximum over the frames that measure an angle; nothing if none does."""
    return _ends(series, name, np.flatnonzero(series.seen[:, NAMES.index(name)]))


def extremes(series: AngleSeries, name: str) -> list[Reading]:
    """The minimum and the maximum. A guess replaces a measurement only from over a sigma beyond."""
    measured = measured_extremes(series, name)
    if measured and name in WRIST_NAMES:  # nothing infers those
        return measured
    furthest = _ends(series, name, np.arange(len(series.times)))
    return [
        end if sign * (end.degrees - seen.degrees) > end.doubt / SIGMAS_OF_DOUBT else seen
        for sign, end, seen in zip((-1, 1), furthest, measured or furthest, strict=True)
    ]


def has_moved(series: AngleSeries, name: str) -> bool:
    """Whether the measured extremes differ by more than their doubts together."""
    ends = measured_extremes(series, name)
    return bool(ends) and ends[1].degrees - ends[0].degrees > ends[0].doubt + ends[1].doubt


def total_active_motion(series: AngleSeries, finger: str) -> Reading:
    """The greatest flexion of the finger's joints, less what each lacks of being straight."""
    degrees, terms = 0.0, []
    for name in CLINICAL_NAMES:
        if name.startswith(finger) and name.endswith("flexion"):
            least, most = extremes(series, name)
            degrees += max(most.degrees, 0) - max(least.degrees, 0)
            terms += [most, least] if least.degrees > 0 or least.status != "measured" else [most]
    doubt = math.hypot(*(term.doubt for term in terms))
    if doubt > min(max(degrees, _WIDEST_DOUBT), _WIDEST_TOTAL_DOUBT):
        return Reading(degrees, doubt, "unknown")
    measured = all(term.status == "measured" for term in terms)
    return Reading(degrees, doubt, "measured" if measured else "inferred")


def _ends(series: AngleSeries, name: str, frames: np.ndarray) -> list[Reading]:
    column = NAMES.index(name)
    degrees, sigma, seen = (each[:, column] for each in series[1:])
    widest = _WIDEST_DOUBT
    if name in CLINICAL_NAMES:
        widest = min(widest, SIGMAS_OF_DOUBT * _KNOWN_SHARE * math.degrees(WIDEST_SIGMA[column]))
    readings = []
    for sign in (-1, 1) if len(frames) else ():
        end = frames[np.argmax((sign * degrees - sigma)[frames])]  # a vague frame sets no record
        doubt, status = SIGMAS_OF_DOUBT * float(sigma[end]), "measured" if seen[end] else "inferred"
        if doubt > widest or (name in WRIST_NAMES and not seen[end]):
            status = "unknown"
        readings.append(Reading(float(degrees[end]), doubt, status, int(end)))
    return readings
