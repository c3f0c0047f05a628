"""The report's plots, as SVG."""

import math
from collections.abc import Sequence

import numpy as np

from handcloud.model.derived.range_of_motion import NAMES, AngleSeries
from handcloud.model.derived.tapping import Taps
from handcloud.model.derived.tremor import Tremor
from handcloud.model.derived.wrist import WRIST_NAMES
from handcloud.outputs.plot import Plot

_MOST_POINTS = 900
_GAP_SECONDS = 0.3


def plot_angles(series: AngleSeries, names: Sequence[str], title: str) -> str:
    """A line for each name, of CSS class `line0`, `line1`, ..., solid where it is measured."""
    of_wrist = names[0] in WRIST_NAMES
    low, high = (-90, 90) if of_wrist else (-30, 120)
    plot = Plot(title, (series.times[0], series.times[-1]), (low - 15, high + 8))
    plot.ticks(
        _round_numbers(series.times[0], series.times[-1]), "{:g} s", range(low, high + 1, 30), "{}°"
    )
    shown, joined = _thinned(series.times)
    for number, name in enumerate(names):
        column = NAMES.index(name)
        seen = series.seen[shown, column]
        styles = {"inferred": joined, "seen": joined & seen & np.roll(seen, 1)}
        for style in ["seen"] if of_wrist else styles:
            degrees = series.degrees[shown, column]
            plot.line(series.times[shown], degrees, f"line{number} {style}", styles[style])
    return plot.svg()


def plot_taps(times: np.ndarray, gaps: np.ndarray, taps: Taps) -> str:
    """The (n,) metres between the tips over the trial, with a dot on each hesitation."""
    start, end = taps.starts[0], taps.starts[-1] + taps.seconds[-1]
    during = (times >= start) & (times <= end)
    times, millimetres = times[during], 1000 * gaps[during]
    title = "Distance between the tips of thumb and index finger"
    plot = _from_zero(title, (start, end), "{:g} s", millimetres.max())
    shown, joined = _thinned(times, 4 * _MOST_POINTS)
    plot.line(times[shown], millimetres[shown], "line0 seen", joined)
    for at, seconds in np.column_stack(taps[:2])[taps.hesitant][:_MOST_POINTS]:
        plot.dot(at + seconds / 2, 0, 5, "line1", f"A hesitation of {seconds:.1f} s")
    return plot.svg()


def plot_tremor(tremor: Tremor) -> str:
    """The spectrum, in millimetres from peak to peak."""
    firsts = np.arange(0, len(tremor.spectrum), len(tremor.spectrum) // _MOST_POINTS + 1)
    hertz, millimetres = tremor.frequencies[firsts], np.maximum.reduceat(tremor.spectrum, firsts)
    title = "Spectrum of the hand's position"
    plot = _from_zero(title, (0, hertz[-1]), "{:g} Hz", 1000 * tremor.amplitude)
    plot.line(hertz, 1000 * millimetres, "line0 seen")
    return plot.svg()


def _from_zero(title: str, span: tuple[float, float], x_format: str, millimetres: float) -> Plot:
    step = _round_step(millimetres)
    steps = math.ceil(millimetres / step)
    plot = Plot(title, span, (0, (steps + 0.3) * step))
    plot.ticks(_round_numbers(*span), x_format, step * np.arange(steps + 1), "{:g}")
    return plot


def _round_numbers(start: float, end: float) -> np.ndarray:
    step = _round_step(end - start)
    return step * np.arange(math.ceil(start / step), math.floor(end / step) + 1)


def _round_step(length: float, most: int = 7) -> float:
    """The least of 1, 2 and 5 times a power of ten that covers `length` in `most` steps."""
    decade = 10.0 ** math.floor(math.log10(length / most))
    return next(each * decade for each in (1, 2, 5, 10, 20) if most * each * decade >= length)


def _thinned(times: np.ndarray, most: int = _MOST_POINTS) -> tuple[np.ndarray, np.ndarray]:
    """The indices to draw, and for each whether a line joins it to the one before."""
    shown = np.arange(0, len(times), len(times) // most + 1)
    steps = np.diff(times[shown])
    return shown, np.append(False, steps < max(_GAP_SECONDS, 3 * float(np.median(steps))))
