"""`handcloud record`: saves depth without loss."""

import argparse
from contextlib import suppress
from pathlib import Path

import handcloud
from handcloud.outputs.destination import check_not_source
from handcloud.outputs.recording import Recorder
from handcloud_app.cli.progress import frames_with_progress
from handcloud_app.cli.source_options import (
    add_source_arguments,
    check_has_frames,
    open_from_arguments,
)
from handcloud_app.cli.stopping import terminated_like_ctrl_c


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "record",
        help="record depth to an .mcap file",
        description="Records every depth frame without loss, until Ctrl-C or the end of SOURCE.",
        epilog="examples:\n"
        "  handcloud record realsense -o take1.mcap\n"
        "  handcloud record simulated -o take2.mcap --frames 90 --hands",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.mcap")
    parser.add_argument("--hands", action="store_true", help="also track, and record the hands")
    parser.add_argument("--overwrite", action="store_true", help="replace OUT.mcap if it exists")
    add_source_arguments(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    check_not_source(args.output, args.source)
    with terminated_like_ctrl_c(), open_from_arguments(args) as source:
        check_has_frames(source, [args.output])
        tracker = handcloud.Tracker() if args.hands else None
        # Ctrl-C is the usual way to finish.
        with (
            Recorder(args.output, overwrite=args.overwrite) as recorder,
            suppress(KeyboardInterrupt),
        ):
            recorder.follow(source, args.frames)
            for frame in frames_with_progress(source, args.frames):
                if tracker:
                    recorder.write_hands(frame, tracker.update(frame))
                if recorder.frames == args.frames:
                    break
    print(f"{args.output}: {recorder.frames} frames recorded, {recorder.dropped} dropped")
