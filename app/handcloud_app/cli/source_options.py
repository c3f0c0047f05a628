"""The arguments of every command that reads a source."""

import argparse
import sys
from pathlib import Path

from handcloud.errors import InputError
from handcloud.sources import Replay, Source, open_source
from handcloud.sources.intrinsics import INTRINSICS_HELP
from handcloud.sources.registry import CAMERAS, FILES, SourceOptions
from handcloud.sources.replay import Pacer
from handcloud.sources.rig import open_rig
from handcloud_calibration import load_rig


def add_source_arguments(
    parser: argparse.ArgumentParser, default: str | None = None, many: bool = False
) -> None:
    """Adds SOURCE and its options. It may be left out if there is a `default`.

    With `many`, they are the list `sources`.
    """
    parser.add_argument(
        "sources" if many else "source",
        metavar="SOURCE",
        nargs=("*" if default else "+") if many else "?" if default else None,
        default=[default] if many and default else default,
        help=f"a camera ({', '.join(CAMERAS)}; add :SERIAL to pick one), simulated[:SCENE], "
        f"a folder, or a file ({' '.join(FILES)})" + (f"; default: {default}" if default else ""),
    )
    add = parser.add_argument_group("source").add_argument
    add("--frames", type=positive_integer, metavar="N", help="stop after N frames")
    add("--color", action="store_true", default=None, help="read and use the colour pictures too")
    add("--mirrored", action="store_true", help="the pictures are mirror images: flip them back")
    add("--realtime", action="store_true", help="play a file at the pace it was recorded at")
    add("--fps", type=float, help="rate that replaces a file's times, or to ask of a camera")
    add("--seed", type=int, help="random seed of the simulated camera")

    add = parser.add_argument_group("what a file lacks").add_argument
    add("--intrinsics", help=INTRINSICS_HELP)
    add("--cropped", action="store_true", default=None, help="accept off-centre intrinsics")
    add("--depth-unit", type=float, metavar="METRES", help="metres a stored unit: 0.001 for mm")
    add("--topic", help="the depth topic of a bag that has several")
    add("--color-topic", metavar="TOPIC", help="the colour topic of a bag that has several")

    add = parser.add_argument_group("cameras").add_argument
    add("--resolution", type=resolution, metavar="WxH", help="depth mode, such as 848x480")
    add("--visual-preset", metavar="NAME", help="RealSense preset, such as high-accuracy")
    add("--emitter", action=argparse.BooleanOptionalAction, help="the pattern projector")


def join_sources(args: argparse.Namespace) -> None:
    """Makes the `sources` the cameras of one `source`, for `open_from_arguments`."""
    args.source, *args.other_cameras = args.sources


def open_from_arguments(args: argparse.Namespace) -> Source:
    options = {name: getattr(args, name) for name in SourceOptions.__annotations__}
    others, rig = getattr(args, "other_cameras", []), getattr(args, "rig", None)
    if others or rig:
        specs = [args.source, *others]
        source = open_rig(specs, rig and load_rig(rig), mirrored=args.mirrored, **options)
        if args.realtime and not source.live:
            source.listeners.append(Pacer())
        return source
    source = open_source(args.source, mirrored=args.mirrored, **options)
    return Replay(source, realtime=True) if args.realtime and not source.live else source


def check_has_frames(source: Source, outputs: list[Path]) -> None:
    """An empty recording gives empty files, but not in place of old ones."""
    for path in outputs:
        if source.length == 0 and path.exists():
            raise InputError(f"{source.name} has no frames, so {path} is left as it is")


def positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 up, not {text}")
    return min(int(text), sys.maxsize)


def resolution(text: str) -> tuple[int, int]:
    width, _, height = text.lower().replace("×", "x").partition("x")
    if not (width.isdecimal() and height.isdecimal()):
        raise argparse.ArgumentTypeError(f"must be like 848x480, not {text}")
    return int(width), int(height)
