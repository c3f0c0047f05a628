"""The arguments that choose stored calibrations."""

import argparse
from pathlib import Path

from handcloud_calibration import Setup, load_profile, load_sensor, load_world


def add_setup_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("files from `handcloud calibrate`")
    add = group.add_argument
    add("--profile", type=Path, metavar="FILE", help="the shape of the user's hands")
    add("--world", type=Path, metavar="FILE", help="give results in this table's or robot's frame")
    add_sensor_argument(group)


def add_sensor_argument(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--sensor", type=Path, metavar="FILE", help="correct the depth scale")


def setup_from_arguments(args: argparse.Namespace) -> Setup:
    return Setup(
        args.profile and load_profile(args.profile),
        args.world and load_world(args.world),
        args.sensor and load_sensor(args.sensor),
    )
