"""What the user chooses for every claim."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from handcloud.tracking.method import Method
from handcloud.tracking.tracker import Tracker
from handcloud_assets import MODEL_FOLDER

T = TypeVar("T")


@dataclass(frozen=True)
class Experiment:
    model: Path = MODEL_FOLDER
    backend: str = "auto"
    datasets: Sequence[str] = ()
    """Labelled clips to measure on, beside the simulated ones."""
    scale: float = 1.0
    """The amount of simulated data, as a multiple of the usual."""

    def tracker(self, method: Method | None = None, refine: bool = True) -> Tracker:
        return Tracker(self.backend, model=self.model, refine=refine, method=method)

    def seeds(self, usual: int, title: str) -> Iterable[int]:
        """A seed for each simulated clip or picture, with a progress bar."""
        return with_progress(range(math.ceil(usual * self.scale)), title)


def with_progress(items: Iterable[T], title: str) -> Iterable[T]:
    return tqdm(items, title, disable=None, leave=False)
