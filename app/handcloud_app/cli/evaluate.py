"""`handcloud evaluate`: scores the whole pipeline against labels."""

import argparse
import json
from collections.abc import Generator
from contextlib import ExitStack, closing
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from handcloud.core.rig import Rig
from handcloud.errors import InputError, warn
from handcloud.evaluation.layouts.splits import SPLITS
from handcloud.evaluation.measures import MEANINGS, columns, measure_text
from handcloud.outputs.destination import blamed_on, check_destination, open_destination
from handcloud.text_table import text_table
from handcloud.tracking.rig.tracker import RigTracker
from handcloud_app.cli.source_options import positive_integer
from handcloud_app.cli.tracker_options import (
    add_rig_argument,
    add_tracker_arguments,
    tracker_from_arguments,
    tracking_options,
)

if TYPE_CHECKING:
    from handcloud.evaluation.datasets import Dataset, Sample


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    measures = "\n".join(f"  {name:16} {meaning}" for name, meaning in MEANINGS.items())
    parser = subparsers.add_parser(
        "evaluate",
        help="score the tracker on labelled clips",
        description=f"Tracks each DATASET from its raw frames, and reports:\n{measures}\n"
        "--json and -o add each joint's error, the success curve, the coverage of sigma,\n"
        "reliability curves and the worst frames.",
        epilog="examples:\n"
        "  handcloud evaluate simulated:table my-labelled-clip/ --json\n"
        "  handcloud evaluate left/ right/ --rig rig.json\n"
        "  handcloud evaluate nyu/dataset --split test --spread 500 -o report.html",
    )
    add = parser.add_argument
    add(
        "datasets",
        nargs="+",
        metavar="DATASET",
        help="simulated[:SCENE], a folder with labels.jsonl or presence.jsonl, a folder of such "
        "folders, or the NYU, ICVL, MSRA or DexYCB dataset",
    )
    add("--json", action="store_true", help="print JSON instead of a table")
    add("-o", "--output", type=Path, metavar="OUT.html", help="also write a report with plots")
    add("--overwrite", action="store_true", help="replace OUT.html if it exists")

    frames = parser.add_argument_group("frames of each dataset")
    add = frames.add_argument
    add("--split", choices=SPLITS, help="of a dataset that has splits; default: test")
    add("--stills", action="store_true", help="treat each frame as unrelated")
    add("--color", action="store_true", help="also use the colour pictures")
    add("--offline", action="store_true", help="use each whole clip, as `track --offline` does")
    add("--flipped", action="store_true", help="mirror the frames and the labels")
    add("--cold-starts", action="store_true", help="measure these too; tracks 3.5 times as much")
    add = frames.add_mutually_exclusive_group().add_argument
    add("--frames", type=positive_integer, metavar="N", help="stop after N frames")
    add("--spread", type=positive_integer, metavar="N", help="N stills from end to end")
    add_rig_argument(parser)
    add_tracker_arguments(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from handcloud.evaluation.datasets import Dataset
    from handcloud.evaluation.results import Results, evaluate
    from handcloud.evaluation.rig import evaluate_rig

    if args.output:
        if args.output.suffix.lower() != ".html":
            raise InputError(f"cannot write {args.output}: the name must end in .html")
        check_destination(args.output, args.overwrite)
    if args.cold_starts and args.spread:
        raise InputError("--cold-starts needs frames that follow each other, so not --spread")
    if args.offline and (args.stills or args.spread or args.cold_starts):
        raise InputError("--offline needs whole clips, so not --stills, --spread or --cold-starts")
    names, rig = _views(args)
    total, rows, stills = Results(), {}, args.stills or bool(args.spread)
    with ExitStack() as stack:
        # All are opened first, so that a bad label is found before hours of tracking.
        opened = {
            name: stack.enter_context(Dataset(name, args.split, args.color)) for name in names
        }
        for dataset in opened.values() if args.model else ():
            _check_unseen(Path(args.model).expanduser(), dataset, args.split)
        tracker = tracking_options(args).pipeline(rig).tracker
        cold = tracker_from_arguments(args) if args.cold_starts else None
        views = [stack.enter_context(closing(_samples(*each, args))) for each in opened.items()]
        if isinstance(tracker, RigTracker):
            if several := [name for name, each in opened.items() if len(each.clips) > 1]:
                raise InputError(f"{several[0]} holds several clips; give one for each camera")
            scored = evaluate_rig(tracker, views, stills, args.offline)
        else:
            scored = [evaluate(tracker, each, stills, cold, args.offline) for each in views]
        for name, results in zip(opened, scored, strict=True):
            rows[name] = results
            total.extend(results)

    if args.output:
        from handcloud.evaluation.report import report_page

        page = report_page(total, rows, _settings(args, tracker.backend))
        with open_destination(args.output, args.overwrite) as file, blamed_on(args.output):
            file.write(page)
    if args.json:
        datasets = {name: results.to_dict() for name, results in rows.items()}
        print(json.dumps({**total.to_dict(), "datasets": datasets}, indent=2))
    else:
        print(_table([(name, each.summary()) for name, each in (*rows.items(), ("all", total))]))


def _views(args: argparse.Namespace) -> tuple[list[str], Rig | None]:
    """The datasets, and the rig whose cameras they are, if any."""
    from handcloud.simulation.rig import SimulatedRig, is_rig

    names, rig = list(dict.fromkeys(args.datasets)), tracking_options(args).given_rig()
    kind, _, scene = names[0].partition(":")
    if len(names) == 1 and kind == "simulated" and is_rig(scene) and "/" not in scene:
        true = SimulatedRig(scene).rig
        names, rig = [f"{names[0]}/{number + 1}" for number in range(len(true))], rig or true
    if rig and len(rig) != len(names):
        raise InputError(f"the rig has {len(rig)} cameras, but there are {len(names)} datasets")
    for name in ("flipped", "cold_starts", "spread") if rig else ():
        if getattr(args, name):
            raise InputError(f"--{name.replace('_', '-')} cannot go with a rig")
    return names, rig


def _check_unseen(model: Path, dataset: "Dataset", split: str | None) -> None:
    """A score on training frames flatters a model, so it takes a `split` that asks for them."""
    from handcloud.evaluation.trained_on import trained_clips

    if not (names := trained_clips(model, dataset)):
        return
    more = f" and {len(names) - 1} more clips" if names[1:] else ""
    problem = f"{model} was trained on {names[0]}{more}, so its scores there are too good"
    if split not in ("train", "all"):
        raise InputError(
            f"{problem}. Keep clips for scoring in a folder named test, beside one named train; "
            "--split all scores these anyway"
        )
    warn(problem)


def _samples(
    name: str, dataset: "Dataset", args: argparse.Namespace
) -> Generator["Sample", None, None]:
    indices = dataset.spread(args.spread) if args.spread else range(len(dataset))[: args.frames]
    with closing(dataset.samples(indices)) as samples:
        for sample in tqdm(samples, name, len(indices), unit=" frames", disable=None, leave=False):
            yield sample.mirrored() if args.flipped else sample


def _settings(args: argparse.Namespace, backend: str) -> str:
    chosen = ("max-hands", "min-score", "side", "range", "zone", "smoothing")
    given = {
        name: getattr(args, name.replace("-", "_"))
        for name in ("split", "frames", "spread", "model", "rig", *chosen)
    }
    options = [
        f"--{name} {','.join(map(str, value)) if isinstance(value, tuple) else value}"
        for name, value in given.items()
        if value is not None
    ]
    flags = ("color", "offline", "stills", "flipped", "cold-starts")
    options += [f"--{name}" for name in flags if getattr(args, name.replace("-", "_"))]
    command = " ".join(["handcloud evaluate", *args.datasets, *options])
    return f"Made by version {version('handcloud')} on the {backend} back end: {command}"


def _table(rows: list[tuple[str, dict[str, float | None]]]) -> str:
    """The last row is the total."""
    names = columns(rows[-1][1])
    lines = [[title, *(measure_text(name, row[name]) for name in names)] for title, row in rows]
    return text_table(["", *names], lines, "plain")
