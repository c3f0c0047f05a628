"""The preview process: it looks for hands throughout a file, for the timeline."""

import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from handcloud import HandcloudError
from handcloud.errors import DamagedFrameError
from handcloud.sources import Clip
from handcloud_app.gui.priority import give_way
from handcloud_app.gui.settings import Settings, SourceSettings
from handcloud_app.gui.workers.clips import open_for_window
from handcloud_app.gui.workers.link import Link
from handcloud_app.gui.workers.messages import reporting
from handcloud_app.options import TrackingOptions

_HALVINGS = 9
"""It looks at up to 512 frames, which is one for every other pixel of a usual timeline."""


@dataclass(frozen=True)
class Glimpse:
    """Of one frame, tracked from a fresh start."""

    index: int
    sides: frozenset[str]


def coarse_to_fine(length: int) -> list[int]:
    """Frame numbers, of which the first few already spread over the whole clip."""
    shares = [(0, 0), *((odd, n) for n in range(1, _HALVINGS + 1) for odd in range(1, 2**n, 2))]
    return list(dict.fromkeys(length * odd // 2**n for odd, n in shares))


def preview(link: Link, settings: Settings) -> None:
    """Every hand counts, whatever the user has chosen. Any message from the window ends it."""
    give_way()
    warnings.simplefilter("ignore")  # playback tells of the file's flaws
    with (
        reporting(link),
        suppress(HandcloudError),
        open_for_window(settings.source.with_options(color=False), SourceSettings.open) as clip,
    ):
        given = settings.tracking
        pipeline = TrackingOptions(given.backend, given.model, stills=True).pipeline(clip.rig)
        for index in coarse_to_fine(clip.length or 0):
            if link.receive(0):
                return
            with suppress(DamagedFrameError):
                hands = pipeline.update(cast(Clip, clip).read(index)).hands
                link.send(Glimpse(index, frozenset(hand.side for hand in hands)))
