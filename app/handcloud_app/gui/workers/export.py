"""The export process: tracks a whole clip into a file, as `handcloud track` does."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from handcloud import Frame
from handcloud.errors import HandcloudWarning
from handcloud.offline import run_offline
from handcloud.outputs import check_output, needs_depth
from handcloud.outputs.destination import check_not_source
from handcloud_app.delivery import deliver_whole
from handcloud_app.gui.settings import Settings
from handcloud_app.gui.workers.link import Link
from handcloud_app.gui.workers.messages import Progress, reporting


@dataclass(frozen=True)
class Exported:
    path: Path
    cautions: list[str]


class _Cancelled(Exception):
    """The window no longer wants the file."""


def export(link: Link, settings: Settings, path: Path, offline: bool = False) -> None:
    """`path` is replaced only by a whole export. Any message from the window cancels it."""
    with (
        reporting(link),
        suppress(_Cancelled),
        warnings.catch_warnings(record=True) as caught,
        settings.source.open() as source,
    ):
        check_output(path, overwrite=True)
        check_not_source(path, settings.source.name)
        pipeline = settings.tracking.pipeline(source.rig)
        settings.apply_to(pipeline)
        if offline:
            drawn, progress = needs_depth(path), partial(_report, link)
            tracked = run_offline(source, pipeline, with_frames=drawn, progress=progress)
        else:
            tracked = pipeline.run(_with_progress(link, source, source.length or 0))
        deliver_whole(tracked, [path], settings.source.name)
        cautions = [str(each.message) for each in caught if each.category is HandcloudWarning]
        link.send(Exported(path, cautions))


def _with_progress(link: Link, frames: Iterable[Frame], total: int) -> Iterator[Frame]:
    for done, frame in enumerate(frames, 1):
        _report(link, done, total)
        yield frame


def _report(link: Link, done: int, total: int) -> None:
    if link.receive(0):
        raise _Cancelled
    link.send(Progress(done, total))
