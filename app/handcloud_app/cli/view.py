"""`handcloud view`: the desktop app."""

import argparse
import os
import sys
from typing import Any

from handcloud.backends.color_models import load_color_networks
from handcloud.errors import HandcloudError, InputError, reworded
from handcloud.outputs.streams import parse_address
from handcloud.sources.registry import SourceOptions
from handcloud_app.cli.source_options import add_source_arguments
from handcloud_app.cli.stream_options import add_stream_arguments
from handcloud_app.cli.tracker_options import (
    add_pipeline_arguments,
    add_rig_argument,
    tracking_options,
)
from handcloud_app.gui.settings import Settings, SourceSettings


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "view",
        help="show hands live in 3D, record and replay",
        description="Opens the desktop app. F1 lists its keys.",
        epilog="examples:\n  handcloud view\n  handcloud view take1.mcap\n"
        "  handcloud view realsense --color\n"
        "  handcloud view left.bag right.bag --rig rig.json\n"
        "  handcloud view realsense --profile my-hand.json --send osc://127.0.0.1:9000",
    )
    parser.add_argument("--present", action="store_true", help="fill the screen, with no panels")
    add_stream_arguments(parser)
    add_source_arguments(parser, default="the first camera found, else simulated", many=True)
    add_rig_argument(parser)
    add_pipeline_arguments(parser)
    parser.set_defaults(run=run, sources=[])


def has_display() -> bool:
    names = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    return sys.platform != "linux" or any(os.environ.get(name) for name in names)


def window_settings(args: argparse.Namespace) -> Settings:
    options: Any = {name: getattr(args, name) for name in SourceOptions.__annotations__}
    name, *others = args.sources or [""]
    if others and not args.rig:
        raise InputError("several sources need --rig; `handcloud calibrate rig` makes that file")
    source = SourceSettings(name, args.mirrored, options, tuple(others), args.rig)
    tracking, send = tracking_options(args), tuple(args.send)
    return Settings(source, tracking, frames=args.frames, send=send, present=args.present)


def run(args: argparse.Namespace) -> None:
    settings = window_settings(args)
    # Mistakes that the window offers no way to put right are refused before it opens.
    settings.tracking.setup()
    settings.tracking.given_rig()
    for url in args.send:
        parse_address(url)
    if not has_display():
        raise HandcloudError("there is no display for a window; `handcloud track` needs none")
    if settings.tracking.color:
        load_color_networks()
    advice = 'the window needs Qt; run pip install ".[gui]" in the handcloud folder'
    with (
        reworded(
            HandcloudError, "Qt lacks a system library; see docs/troubleshooting.md", ImportError
        ),
        reworded(HandcloudError, advice, ModuleNotFoundError),
    ):
        from handcloud_app.gui.app import view

    view(settings)
