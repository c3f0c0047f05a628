"""The claims of the two papers that handcloud builds on, each checked by a module."""

from importlib import import_module
from typing import TYPE_CHECKING

from handcloud_training.papers.experiment import Experiment

if TYPE_CHECKING:  # it imports scipy.optimize, which `handcloud --help` would wait for
    from handcloud_training.papers.table import Table

__all__ = ["CLAIMS", "Experiment", "check"]

# A claim's module has its name and a `tables(experiment)`. It is imported only when it is checked.
CLAIMS = {
    "hmdn": "the hierarchical mixture beats simpler outputs; trains for about half an hour",
    "loop": "the refiner, its sampled starts and its feedback each lower the error",
    "samples": "drawing whole fingers lowers the least error of N samples",
    "multi-hand": "a prior from the mask gives keypoints to the right hand",
}


def check(claim: str, experiment: Experiment) -> list["Table"]:
    """The measurements for one of the `CLAIMS`."""
    return import_module(f"{__name__}.{claim.replace('-', '_')}").tables(experiment)
