"""`handcloud doctor --report`: figures for a bug report, with nothing that identifies anyone."""

import getpass
import os
import re
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import distributions
from itertools import pairwise
from pathlib import Path

import numpy as np

from handcloud.core.camera import Camera
from handcloud.core.frame import Frame
from handcloud.errors import HandcloudError, HandcloudWarning, error_text
from handcloud.sources import LiveSource, Source
from handcloud.sources.live import START_SECONDS
from handcloud.sources.plugins import GROUP
from handcloud.sources.registry import FILES

SAMPLE_SECONDS = 1.0
_LIBRARIES = re.compile(
    r"av|depthai|imagecodecs|mcap|numba|numpy|onnxruntime.*|opencv.*|openni|pyk4a|pyorbbecsdk.*"
    r"|pyrealsense2.*|rosbags"
)
_SHORTEST_SECRET = 3
"""Characters. A shorter address is a position in a list."""
_FOLDERS = r"(?<![\w./])(?!//)(?:~|[A-Za-z]:)?[/\\]+(?:[^/\\\n:;,'\"]+[/\\]+)+"
_PATTERNS = (
    r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)",  # IP addresses
    r"\b(?!\d+x\d+\b)(?=(?:[A-Za-z]*\d){4})[A-Za-z\d]{8,}\b",  # what looks like a serial number
)


def censor(specs: Iterable[str]) -> Callable[[str], str]:
    """What takes out of a message the addresses and paths of `specs`, and the user's name."""
    secrets = set()
    for spec in specs:
        path = Path(spec)
        secrets |= {spec, path.name} if _is_path(spec) else {spec.partition(":")[2]}
    with suppress(OSError, KeyError, RuntimeError):  # a container's user may have neither
        secrets.add(getpass.getuser())
        secrets.add(str(Path.home()))
    words = sorted((each for each in secrets if len(each) >= _SHORTEST_SECRET), key=len)
    known = [rf"(?<![^\W_]){re.escape(each)}(?![^\W_])" for each in reversed(words)]

    def censored(message: str) -> str:
        message = re.sub(_FOLDERS, "***/", message)
        return re.sub("|".join([*known, *_PATTERNS]), "***", message)

    return censored


def _is_path(spec: str) -> bool:
    return os.path.exists(os.path.expanduser(spec)) or bool(
        re.match(r"([A-Za-z]:)?[^:]*[/\\.]", spec)
    )


def label(spec: str) -> str:
    """The kind of a source, without its address or name."""
    if not _is_path(spec):
        return spec.partition(":")[0]
    return suffix if (suffix := Path(spec).suffix.lower()) in FILES else "files"


def versions() -> dict[str, str]:
    """Of the libraries that read cameras and files, and of plug-ins."""
    return {
        each.name: each.version
        for each in sorted(distributions(), key=lambda each: each.name.lower())
        if _LIBRARIES.fullmatch(each.name) or each.entry_points.select(group=GROUP)
    }


def examine(opener: Callable[[], Source], censored: Callable[[str], str]) -> list[tuple[str, str]]:
    """Rows on a source's modes and first second, and on whatever went wrong."""
    rows: list[tuple[str, str]] = []
    frames: list[Frame] = []
    with warnings.catch_warnings(record=True, action="always", category=HandcloudWarning) as caught:
        try:
            with opener() as source:
                rows += source.details.items() if isinstance(source, LiveSource) else ()
                _sample(source, frames)
        except (HandcloudError, OSError) as error:
            rows.append(("error", censored(error_text(error))))
    rows += [("warning", censored(str(each.message))) for each in caught or ()]
    return [*rows, *_statistics(frames)] if frames else [*rows, ("frames", "none")]


def _sample(source: Source, frames: list[Frame]) -> None:
    """Adds every frame of the first second, also those that a live source skips."""
    source.listeners.append(frames.append)
    patience = threading.Timer(START_SECONDS + 2 * SAMPLE_SECONDS, source.close)
    if source.live:
        patience.start()
    try:
        for frame in source:
            if frame.time - frames[0].time >= SAMPLE_SECONDS:
                break
    finally:
        patience.cancel()


def _statistics(frames: Sequence[Frame]) -> Iterator[tuple[str, str]]:
    last, gaps = frames[-1], np.diff([frame.time for frame in frames])
    yield "frames", f"{len(frames)} in {gaps.sum():.2f} s"
    if gaps.size:
        yield (
            "rate",
            f"{1 / gaps.mean():.1f} a second; the longest gap is {1000 * gaps.max():.0f} ms",
        )
    yield "camera", f"{_optics(last.camera)}; {1000 * last.camera.depth_unit:g} mm a unit"
    # Every fourth row and column is plenty for percentiles.
    depths = [each.metres()[::4, ::4] for each in frames if each.depth.shape == last.depth.shape]
    valid = np.stack(depths) > 0
    yield "with depth", f"{valid.mean():.0%} of pixels"
    if valid.any():
        near, median, far = np.percentile(np.stack(depths)[valid], (5, 50, 95))
        yield "distance", f"median {median:.2f} m; 90% from {near:.2f} to {far:.2f} m"
    changes = [abs(new - old)[(new > 0) & (old > 0)] for old, new in pairwise(depths)]
    if any(each.size for each in changes):
        change = 1000 * np.median(np.concatenate(changes))
        repeats = sum(np.array_equal(old.depth, new.depth) for old, new in pairwise(frames))
        yield "change", f"median {change:.1f} mm a frame; {repeats} frames repeat the last"
    if colored := [frame for frame in frames if frame.color is not None]:
        offset = 1000 * np.median([frame.color_offset for frame in colored])
        yield "colour", f"in {len(colored)} frames, {offset:+.0f} ms from the depth"
        yield "colour camera", _optics(colored[-1].color_camera or colored[-1].camera)
        if (pose := colored[-1].depth_to_color) is not None:
            yield "colour shift", f"{np.round(1000 * pose[:3, 3]).tolist()} mm"


def _optics(camera: Camera) -> str:
    """Whole pixels: the decimals of a calibration would identify the unit."""
    return (
        f"{camera.width}x{camera.height}, focal lengths {camera.fx:.0f} and {camera.fy:.0f}, "
        f"centre {camera.cx:.0f},{camera.cy:.0f}"
    )
