"""The argument that streams hands to other programs."""

import argparse


def add_stream_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds `args.send`, a list of URLs for `handcloud.open_stream`."""
    parser.add_argument(
        "--send",
        action="append",
        default=[],
        metavar="URL",
        help="stream to osc://HOST:PORT, vmc://HOST:PORT or ros2://NAMESPACE, or serve JSON at "
        "ws://127.0.0.1:PORT; may be repeated",
    )
