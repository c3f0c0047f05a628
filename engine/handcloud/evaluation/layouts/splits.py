"""Which part of a dataset is for training, and which for testing."""

import re
from pathlib import Path

from handcloud.errors import InputError

SPLITS = ("test", "train", "all")
_DEXYCB_SEQUENCES = 100


class NoSuchSplit(InputError):
    """A dataset that has splits lacks the one asked for."""


def subfolders(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.iterdir() if not path.name.startswith(".") and path.is_dir()
    )


def chosen(root: Path, split: str, train: list[Path], test: list[Path]) -> list[Path]:
    if paths := {"train": train, "test": test, "all": train + test}[split]:
        return paths
    raise NoSuchSplit(f"{root} holds nothing of the {split} split")


def parts_of_split(root: Path, split: str) -> list[Path]:
    """The folders under `root` that belong to `split`; every one if it is no dataset's root."""
    folders = subfolders(root)

    def named(pattern: str) -> list[Path]:
        return [each for each in folders if re.fullmatch(pattern, each.name, re.IGNORECASE)]

    if split == "all":
        return folders
    if subjects := named(r"\d{8}-subject-\d\d"):
        return chosen(root, split, *_dexycb_s0(subjects))
    if any(root.glob("P[0-8]/*/joint.txt")):  # MSRA leaves out one subject at a time
        return chosen(root, split, named("P[1-8]"), named("P0"))
    train, test = named("train(ing)?"), named("test(ing)?")
    return chosen(root, split, train, test) if train or test else folders


def _dexycb_s0(subjects: list[Path]) -> tuple[list[Path], list[Path]]:
    """Every fifth sequence is held out: for validation in subjects 1 and 2, else for testing."""
    train, test = [], []
    for subject in subjects:
        sequences = subfolders(subject)
        if len(sequences) != _DEXYCB_SEQUENCES:
            raise NoSuchSplit(
                f"DexYCB's splits need all {_DEXYCB_SEQUENCES} sequences of a subject, "
                f"and {subject} has {len(sequences)}"
            )
        held_out = sequences[4::5]
        train += [each for each in sequences if each not in held_out]
        test += held_out if int(subject.name[-2:]) > 2 else []
    return train, test
