"""The results of one SOURCE, as the arguments of `handcloud track` ask for them."""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import cv2

from handcloud import Frame, Result
from handcloud.errors import InputError
from handcloud.offline import run_offline
from handcloud.outputs import needs_depth
from handcloud.sources import Source
from handcloud_app.cli.progress import Progress, counted_frames
from handcloud_app.cli.saved_hands import holds_only_hands, saved_results
from handcloud_app.cli.source_options import check_has_frames, open_from_arguments
from handcloud_app.cli.tracker_options import tracking_options


class OpenTake(NamedTuple):
    tracked: Iterable[tuple[Frame | None, Result]]
    live: bool = False


@contextmanager
def open_take(args: argparse.Namespace, progress: Progress) -> Iterator[OpenTake]:
    """For `args.source`. Its frames are tracked as the results are asked for."""
    cv2.setNumThreads(1)  # its idle threads spin, on cores that decoding and encoding need
    if (source := _open_depth(args)) is None:
        yield OpenTake(saved_results(args, progress))
        return
    with source:
        check_has_frames(source, args.output)
        pipeline = tracking_options(args).pipeline_for(source)
        if args.offline:
            drawn = any(map(needs_depth, args.output))
            yield OpenTake(
                run_offline(
                    source, pipeline, limit=args.frames, with_frames=drawn, progress=progress
                )
            )
        else:
            yield OpenTake(pipeline.run(counted_frames(source, args.frames, progress)), source.live)


def _open_depth(args: argparse.Namespace) -> Source | None:
    """None if SOURCE holds saved hands instead."""
    try:
        return open_from_arguments(args)
    except InputError:  # asking first would open every recording twice
        if not args.rig and holds_only_hands(args.source):
            return None
        raise
