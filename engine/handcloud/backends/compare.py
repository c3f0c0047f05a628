"""Compares a back end with ONNX Runtime on the CPU. `check` runs this as a program."""

import json
import os
import sys
import timeit
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np

from handcloud.backends import Network, load_network, prefer_library
from handcloud.backends.check import Check, Trial
from handcloud.errors import HandcloudError
from handcloud.perception.crop import CROP_CHANNELS, CROP_SIZE
from handcloud.perception.features import CHANNELS
from handcloud_assets import DETECTOR_FILE, POSE_FILE, eight_bit

TOLERANCE = 0.02
SHAPES = {
    DETECTOR_FILE: [(1, CHANNELS, 144, 192)],
    POSE_FILE: [(crops, CROP_CHANNELS, CROP_SIZE, CROP_SIZE) for crops in (1, 2, 7)],
}


def compare(backend: str, folder: Path) -> Check:
    trials, rng = [], np.random.default_rng(0)
    for name, shapes in SHAPES.items():
        reference = load_network("cpu", folder / name)
        network = load_network(backend, folder / name)
        quick = eight_bit(folder / name)
        rival = load_network("cpu", quick) if quick.is_file() else reference
        for shape in shapes:
            # Two inputs, so that a replay that ignores its input is caught.
            batches = [sample(rng, shape) for _ in range(2)]
            error = max(difference(network(batch), reference(batch)) for batch in batches)
            times = (_least_ms(each, batches[0]) for each in (network, rival))
            trials.append(Trial(name, list(shape), error, *times))
    worst = max(trials, key=lambda trial: trial.error)
    if worst.error > TOLERANCE:
        excess = f"{worst.error:.1%}, and {TOLERANCE:.0%} is allowed"
        return Check(f"its output for {worst.network} differs from the CPU's by {excess}", trials)
    return Check(None, trials)


def sample(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Smooth float32 pictures from -1 to 1, about the range of both networks' inputs."""
    batch, channels, height, width = shape
    coarse = rng.uniform(-1, 1, (batch * channels, height // 8, width // 8)).astype(np.float32)
    return np.array([cv2.resize(each, (width, height)) for each in coarse]).reshape(shape)


def difference(outputs: dict[str, np.ndarray], reference: dict[str, np.ndarray]) -> float:
    """The largest root-mean-square error of an output, over that output's own size or 1.

    The floor keeps a logit that happens to lie near 0 from counting as a large error.
    """
    errors = []
    for name, wanted in reference.items():
        given = outputs.get(name)
        if given is None or given.shape != wanted.shape or not np.isfinite(given).all():
            return np.inf
        errors.append(np.linalg.norm(given - wanted) / max(float(np.linalg.norm(wanted)), 1))
    return float(max(errors))


def _least_ms(network: Network, batch: np.ndarray) -> float:
    """The result is remembered, so it must not depend on what else the computer is doing."""
    return 1000 * min(timeit.repeat(lambda: network(batch), number=1, repeat=15))


def main(backend: str, folder: str, library: str) -> None:
    if library:
        prefer_library(backend, library)
    # Libraries print from C as well. All of that goes to stderr, and only the result to stdout.
    with open(os.dup(1), "w") as result:
        os.dup2(2, 1)
        try:
            check = compare(backend, Path(folder))
        except Exception as error:
            known = isinstance(error, HandcloudError)
            check = Check(str(error) if known else f"{type(error).__name__}: {error}")
        json.dump(asdict(check), result)


if __name__ == "__main__":
    main(*sys.argv[1:])
