"""`handcloud train`: trains a network on simulated scenes, and on a user's labelled frames."""

import argparse
import math
import shutil
from dataclasses import fields, replace
from pathlib import Path

from handcloud.errors import HandcloudError, InputError
from handcloud.evaluation.layouts.splits import SPLITS
from handcloud_app.cli.source_options import positive_integer
from handcloud_assets import DETECTOR_FILE, MODEL_FOLDER, POSE_FILE, PRIOR_FILE

_FILES = {"pose": POSE_FILE, "detector": DETECTOR_FILE, "prior": PRIOR_FILE}
_LEAST_CROPS = 32
"""More than the features that the prior reduces a mask to."""
_MAX_WIDTH = 4
"""Such a network has about 16 times the shipped one's weights."""


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "train",
        help="train the pose network, the detector or the keypoint prior",
        description="Trains one part of a model folder on simulated scenes. A new folder starts as "
        "a copy of the\nshipped model; an existing one carries on from where it is.",
        epilog="example:\n  handcloud train pose -o my-model --minutes 60\n"
        "  handcloud train -o lab-model --data my-labelled-clips/\n"
        "  handcloud track simulated --model my-model -o hands.mp4",
    )
    add = parser.add_argument
    add("part", nargs="?", choices=_FILES, default="pose", help="default: pose")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="the model folder")
    add("--data", nargs="+", metavar="DATASET", help="labelled frames, as `evaluate` takes them")
    add("--split", choices=SPLITS, default="train", help="default: train")
    add("--data-share", type=_share, default=0.5, help="the rest is simulated; default: 0.5")
    add("--minutes", type=_positive, default=30, help="default: 30")
    add("--steps", type=positive_integer, help="train this many steps instead, repeatably")
    add("--seed", type=int, default=0)
    add("--device", choices=("cpu", "cuda"), help="default: cuda where there is one")
    add("--workers", type=int, default=0, help="extra processes that render scenes")
    add("--reuse", type=_positive, default=10, help="crops from each picture; default: 10")
    add(
        "--learning-rate",
        type=_positive,
        help="default: 0.0002, or 0.003 from scratch",
    )
    add(
        "--cooldown",
        type=_share,
        default=0.6,
        help="share of the run in which that rate falls to 0",
    )
    add("--piece", type=_piece, default=(1, 1), metavar="K/N", help="N runs share one cooldown")
    add("--crops", type=positive_integer, default=6000, help="for the prior; default: 6000")
    add("--from-scratch", action="store_true", help="start from random weights, in a new folder")
    add("--width", type=_positive, help="times the channels of a pose network --from-scratch")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    if min(args.seed, args.workers) < 0:
        raise InputError("--seed and --workers must be 0 or more")
    if args.crops < _LEAST_CROPS:
        raise InputError(f"--crops must be {_LEAST_CROPS} or more")
    args.learning_rate = args.learning_rate or (0.003 if args.from_scratch else 0.0002)
    if args.data and args.part != "pose":
        raise InputError("--data trains only the pose network: datasets leave hands unlabelled")
    if args.width and not (args.part == "pose" and args.from_scratch and args.width <= _MAX_WIDTH):
        raise InputError(f"--width is for pose with --from-scratch, and at most {_MAX_WIDTH}")
    try:
        from handcloud_training import distributed
        from handcloud_training.fit_prior import fit_prior
        from handcloud_training.labelled_data import MixedWindows
        from handcloud_training.loop import Schedule, train
        from handcloud_training.quantise import quantise
        from handcloud_training.tasks import TASKS
    except ModuleNotFoundError as error:
        message = f'training needs {error.name}; in the checkout, run: pip install ".[train]"'
        raise HandcloudError(message) from error

    path, task = args.output / _FILES[args.part], TASKS.get(args.part)
    if task and args.width:
        task = replace(task, design=task.design.widened(args.width))
    if task and args.data:
        mixed = MixedWindows(task.render, args.data, args.split, args.data_share)
        mixed.check()
        task = replace(task, render=mixed)
    with distributed.process_group(args.device) as device:
        if is_rank_zero := distributed.rank() == 0:
            if args.from_scratch and path.exists():
                raise InputError(f"--from-scratch would replace {path}; choose a new folder")
            _fill(args.output)
        if task:
            schedule = Schedule(
                **{each.name: getattr(args, each.name) for each in fields(Schedule)}
            )
            train(task, None if args.from_scratch else path, path, schedule, device)
    if is_rank_zero:
        if not task:
            fit_prior(args.seed, args.crops).save(path)
        elif args.piece[0] == args.piece[1]:
            quantise(task, path)
        print(f"wrote {path}")


def _fill(folder: Path) -> None:
    """Give a model folder the shipped files that it lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in _FILES.values():
        if not (folder / name).exists():
            for shipped in MODEL_FOLDER.glob(f"{Path(name).stem}.*"):
                shutil.copyfile(shipped, folder / shipped.name)


def _piece(text: str) -> tuple[int, int]:
    number, _, count = text.partition("/")
    if not (number.isdecimal() and count.isdecimal() and 1 <= int(number) <= int(count)):
        raise argparse.ArgumentTypeError(f"must be like 1/3, 2/3 or 3/3, not {text}")
    return int(number), int(count)


def _share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"must be from 0 to 1, not {text}")
    return float(text)


def _positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be above 0, not {text}")
    return float(text)
