"""Any labelled dataset as frames with their truth."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from handcloud.core.clock import STILLS_SECONDS
from handcloud.core.frame import Frame
from handcloud.errors import InputError, warn
from handcloud.evaluation.labels import Truth
from handcloud.evaluation.layouts import dexycb, folder, icvl, msra, nyu
from handcloud.evaluation.layouts.clip import LabelledClip
from handcloud.evaluation.layouts.simulated import SimulatedClip, simulated_truth
from handcloud.evaluation.layouts.splits import SPLITS, NoSuchSplit, parts_of_split
from handcloud.evaluation.visibility import with_visibility
from handcloud.sources.clip import DECODERS, READ_AHEAD

__all__ = ["Dataset", "Sample", "labelled_frames", "simulated_truth"]

LAYOUTS = (folder, nyu, icvl, msra, dexycb)
"""Each has `find_clips(folder, split)`, which gives none for a folder of another layout."""
_DEEPEST_CLIP = 3


def labelled_frames(
    dataset: str | os.PathLike[str], split: str | None = None, spread: int | None = None
) -> Iterator[tuple[Frame, Truth]]:
    """The frames of a `Dataset` in order: all, or `spread` labelled ones from end to end."""
    with Dataset(dataset, split) as opened:
        for sample in opened.samples(None if spread is None else opened.spread(spread)):
            yield sample.frame, sample.truth


class Sample(NamedTuple):
    frame: Frame
    truth: Truth
    clip: str
    number: int
    """The frame's place in its clip, from 0."""

    def follows(self, last: "Sample | None") -> bool:
        """Whether it continues the video of `last`, so that a tracker may carry on."""
        if last is None or last.clip != self.clip:
            return False
        return self.frame.time - last.frame.time < STILLS_SECONDS

    def mirrored(self) -> "Sample":
        truth = self.truth.mirrored(self.frame.camera)
        return self._replace(frame=self.frame.mirrored(), truth=truth)


class Dataset:
    """`simulated[:SCENE]`, or a folder in one of the `LAYOUTS`, or a folder of such folders.

    `split` is "test", "train" or "all". It chooses only at a dataset's root: a folder within a
    split, and a dataset that has none, is read whole. None is "test", if the root holds that.
    With `color`, frames have their colour pictures, and a dataset without any is refused.
    """

    def __init__(
        self, name: str | os.PathLike[str], split: str | None = None, color: bool = False
    ) -> None:
        if split not in (None, *SPLITS):
            raise InputError(f"the split must be one of {', '.join(SPLITS)}, not {split}")
        kind, _, scene = name.partition(":") if isinstance(name, str) else ("", "", "")
        if kind == "simulated":
            self.clips: list[LabelledClip] = [SimulatedClip(scene or "demo")]
        else:
            self.clips = _open_folder(Path(name).expanduser(), split)
        for clip in self.clips if color else ():
            clip.add_color()
        self._starts = np.cumsum([0, *(clip.length for clip in self.clips)])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, index: int) -> Sample:
        """Decodes one frame, counted through all clips. Its hands all have `visible`."""
        index = range(len(self))[index]
        place = np.searchsorted(self._starts, index, "right") - 1
        clip, number = self.clips[place], int(index - self._starts[place])
        frame, truth = clip.read(number)
        return Sample(frame, with_visibility(truth, frame), clip.name, number)

    def spread(self, count: int) -> list[int]:
        """The indices of at most `count` labelled frames, at even steps. Nothing is decoded."""
        if count < 1:
            raise InputError(f"the number of frames must be 1 or more, not {count}")
        pairs = zip(self._starts, self.clips, strict=False)
        indices = np.concatenate([start + np.array(clip.labelled, int) for start, clip in pairs])
        count = min(count, len(indices))
        return indices[(2 * np.arange(count) + 1) * len(indices) // max(2 * count, 1)].tolist()

    def samples(self, indices: Iterable[int] | None = None) -> Generator[Sample, None, None]:
        """The frames at `indices`, or all, decoded a little ahead on other threads."""
        ahead: deque[Future[Sample]] = deque()
        with ThreadPoolExecutor(DECODERS, "handcloud-labels") as reader:
            for index in range(len(self)) if indices is None else indices:
                ahead.append(reader.submit(self.__getitem__, index))
                if len(ahead) == READ_AHEAD:
                    yield ahead.popleft().result()
            yield from (future.result() for future in ahead)

    def close(self) -> None:
        """Releases the files."""
        for clip in self.clips:
            clip.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _open_folder(root: Path, split: str | None) -> list[LabelledClip]:
    if not root.is_dir():
        raise InputError(f"{root} is not a folder or simulated[:SCENE]")
    try:
        clips = _find_clips(root, split or "test", _DEEPEST_CLIP)
    except NoSuchSplit as error:
        if split:
            raise
        clips = _find_clips(root, "all", _DEEPEST_CLIP)
        if clips:
            warn(f"{error}, so all frames are read")
    if not any(clip.length for clip in clips):
        raise InputError(
            f"{root} has neither labels.jsonl nor presence.jsonl, "
            "and holds no frames in the layout of NYU, ICVL, MSRA or DexYCB"
        )
    return clips


def _find_clips(root: Path, split: str, levels: int) -> list[LabelledClip]:
    for layout in LAYOUTS:
        if clips := layout.find_clips(root, split):
            return clips
    parts = parts_of_split(root, split) if levels else []
    return [clip for part in parts for clip in _find_clips(part, split, levels - 1)]
