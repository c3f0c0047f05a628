"""Frames to measure on. Neither the simulator's time nor a camera's pace is counted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from handcloud import Camera, Frame
from handcloud.errors import InputError
from handcloud.simulation.props import UP
from handcloud.simulation.video import CAMERA, FPS, SCENES, SimulatedVideo
from handcloud.sources import Clip, Source
from handcloud.sources.registry import is_simulated

KEPT_FRAMES = 30
"""How many frames of a camera or of the simulator are kept in memory and replayed."""
_ROW_HEIGHT = 0.4
"""Metres between the two rows of a crowd."""


class ToAndFro:
    """`length` frames that go through `frames` forwards and backwards, while time runs on."""

    def __init__(self, frames: Sequence[Frame], length: int) -> None:
        self._frames, count = frames, len(frames)
        self.order = list(islice(cycle([*range(count), *range(count - 2, 0, -1)]), length))
        """Which of `frames` each one is."""
        span = frames[-1].time - frames[0].time
        self._interval = span / (count - 1) if span > 0 else 1 / FPS

    def __iter__(self) -> Iterator[Frame]:
        for index, which in enumerate(self.order):
            yield replace(self._frames[which], time=index * self._interval)


class Decoded:
    """Up to `length` frames of a file, each decoded when it is asked for, with no reading ahead."""

    def __init__(self, clip: Clip, length: int) -> None:
        self._clip, self._length = clip, min(length, clip.length)

    def __iter__(self) -> Iterator[Frame]:
        return map(self._clip.read, range(self._length))


def replay_of(source: Source, length: int) -> ToAndFro | Decoded:
    """A file is decoded afresh in every pass. Other sources are replayed from memory."""
    if source.length == 0:
        raise InputError(f"{source.name} has no frames")
    if isinstance(source, Clip) and not is_simulated(source.name):
        return Decoded(source, length)
    return ToAndFro(list(islice(source, min(length, KEPT_FRAMES))), length)


def crowd(hands: int, width: int, height: int) -> SimulatedVideo:
    """Up to 8 gesturing hands at 0.9 m. Every picture size spans the same angle vertically."""
    lower, upper = (SCENES["four"](np.random.default_rng(seed)) for seed in (0, 1))
    for person in upper.people:
        person.position = person.position + _ROW_HEIGHT * UP
    motions = [*lower.motions, *upper.motions][:hands]
    script = replace(
        lower,
        people=[*lower.people, *upper.people][: max(1, (hands + 1) // 2)],
        motions=motions,
        camera_position=lower.camera_position + _ROW_HEIGHT / 2 * UP,
        camera_target=lower.camera_target + _ROW_HEIGHT / 2 * UP,
    )
    focal = CAMERA.fy * height / CAMERA.height
    camera = Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)
    return SimulatedVideo(script, camera=camera)
