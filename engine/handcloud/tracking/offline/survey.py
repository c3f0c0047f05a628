"""The live tracker's run through a take, kept as one small row for each hand in each frame."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

import numpy as np

from handcloud.core.frame import Frame
from handcloud.tracking.life_cycle import confirmed
from handcloud.tracking.rivals import merit
from handcloud.tracking.tracker import Tracker

SIGHTING = np.dtype(
    [
        ("frame", "i4"),
        ("backward", "?"),  # which survey it is from
        ("id", "i4"),
        ("right", "?"),
        ("for_right", "f4"),  # log-odds of a right hand, in this view alone
        ("log_odds", "f4"),  # of a hand
        ("merit", "f4"),
        ("detector_score", "f4"),
        ("sigma", "f4"),  # metres, scaled to a hand of size 1
        ("size", "f4"),  # as this frame alone suggests it, `without_hint`
        ("centre", "f4", 3),  # metres, optical frame
        ("direction", "f4", 3),  # metres from the wrist to the knuckles
    ]
)


def survey(frames: Iterable[tuple[int, Frame]], tracker: Tracker, backward: bool) -> np.ndarray:
    """`SIGHTING` rows in order of frame, from numbered frames whose times rise."""
    rows, settings = bytearray(), tracker._settings
    tracker.reset()
    for number, frame in frames:
        tracker.update(frame)
        for track in confirmed(tracker._tracks):
            size = track.fit.size if track.fit and track.fit.size else track.shape.size
            side = track.side == "right", track.sides.recent
            support = track.log_odds(settings), merit(track, settings), track.detector_score
            place = track.sigma, size, track.centre, track.direction
            rows += np.array(
                (number, backward, track.id, *side, *support, *place), SIGHTING
            ).tobytes()
    tracker.reset()
    sightings = np.frombuffer(rows, SIGHTING)
    return sightings[np.argsort(sightings["frame"], kind="stable")]


def in_frame(rows: np.ndarray, number: int) -> np.ndarray:
    """Those of one frame, from rows in order of frame."""
    frames = rows["frame"]
    return rows[bisect_left(frames, number) : bisect_right(frames, number)]
