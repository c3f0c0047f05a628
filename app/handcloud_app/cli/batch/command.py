"""Tracks the takes whose files are missing, under one progress bar, and sums up all of them."""

import argparse
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from tqdm import tqdm

from handcloud.errors import HandcloudError, warn
from handcloud.parallel import usable_cores
from handcloud.text_table import text_table
from handcloud_app.cli.batch.job import Outcome
from handcloud_app.cli.batch.ledger import Ledger
from handcloud_app.cli.batch.local import run_locally
from handcloud_app.cli.batch.plan import planned
from handcloud_app.cli.tracker_options import tracking_options

_BAR = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]"


def run_batch(args: argparse.Namespace) -> None:
    takes, ledger = planned(args), Ledger()
    tracking_options(args).setup()  # a bad file is reported once
    outcomes: dict[int, Outcome] = {}
    for number, take in enumerate(takes):
        if not args.overwrite and (earlier := _without_what_exists(take, ledger)):
            outcomes[number] = earlier
            _tell(take, earlier)
    kept, places = set(outcomes), [n for n in range(len(takes)) if n not in outcomes]
    due, shares = [takes[number] for number in places], [0.0] * len(places)

    with tqdm(total=len(due), bar_format=_BAR, disable=None, leave=False, smoothing=0) as bar:

        def report(place: int, share: float) -> None:
            shares[place] = max(shares[place], share)
            bar.n = min(sum(shares), len(due))
            bar.set_description_str(f"{len(outcomes) - len(kept)}/{len(due)} takes")

        with closing(_run(due, report, args)) as ended:
            for place, outcome in ended:
                outcomes[places[place]] = outcome
                if outcome.figures:
                    ledger.add(due[place], outcome.figures)
                _tell(due[place], outcome)
                report(place, 1.0)

    rows = [_row(take, outcomes[n], n in kept) for n, take in enumerate(takes)]
    print(text_table(["take", "frames", "hands", "tracked", "sigma_mm", "status"], rows, "plain"))
    if failed := sum(bool(each.error) for each in outcomes.values()):
        sys.stdout.flush()
        raise HandcloudError(f"{failed} of {len(takes)} takes failed")


def _without_what_exists(take: argparse.Namespace, ledger: Ledger) -> Outcome | None:
    """Leaves the take only its missing outputs. Gives an outcome if there is nothing to track."""
    old = [path for path in take.output if path.is_file()]
    for path in old:
        if difference := ledger.difference(path, take):
            return Outcome(
                error=f"{path} was made with another {difference}; "
                "choose another folder, or give --overwrite"
            )
    take.output = [path for path in take.output if path not in old]
    return None if take.output else Outcome(next(filter(None, map(ledger.figures, old)), None))


def _run(
    takes: Sequence[argparse.Namespace],
    report: Callable[[int, float], None],
    args: argparse.Namespace,
) -> Generator[tuple[int, Outcome], None, None]:
    if args.cluster and takes:
        from handcloud_app.cli.batch.cluster import run_on_cluster  # needs an extra

        return run_on_cluster(takes, report, args.cluster)
    return run_locally(takes, report, args.jobs or usable_cores())


def _tell(take: argparse.Namespace, outcome: Outcome) -> None:
    for caution in outcome.cautions:
        warn(f"{take.sources[0]}: {caution}")
    if outcome.error:
        problem = " ".join(outcome.error.splitlines())
        tqdm.write(f"handcloud: error: {take.sources[0]}: {problem}", file=sys.stderr)


def _row(take: argparse.Namespace, outcome: Outcome, kept: bool) -> list[str]:
    status = "failed" if outcome.error else "kept" if kept else "done"
    if not (figures := outcome.figures):
        return [take.sources[0], *"----", status]
    share = f"{figures.tracked_frames / figures.frames:.0%}"
    sigma = "-" if figures.mean_sigma is None else f"{1000 * figures.mean_sigma:.1f}"
    return [take.sources[0], str(figures.frames), str(figures.hands), share, sigma, status]
