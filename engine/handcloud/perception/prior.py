"""The pictorial-structure prior: a hand's mask says roughly where its joints must be.

Training hands with a similar mask, found as nearest neighbours or by a random forest, give a mean
for each joint and say which are absent. Keypoint evidence far from that mean counts half.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from handcloud.errors import InputError, reworded
from handcloud.jit import brief_kernel
from handcloud.perception.forest import Forest, rank_labels, vote

PRIOR_KINDS = ("neighbours", "forest")
NEIGHBOURS = 10
MOST_ABSENCES = 4
"""A joint that more of the neighbours lack is absent."""
NEAR = 0.35
"""Manhattan distance from the mean, in crop units, within which evidence counts in full."""
FAR_WEIGHT = 0.5
_HALF_FLOATS = ("mean_mask", "components", "features", "joints")


@dataclass(frozen=True)
class KeypointPrior:
    mean_mask: np.ndarray
    """(1024,)"""
    components: np.ndarray
    """(features, 1024) principal components of the training masks."""
    features: np.ndarray
    """(hands, features) of each training hand's mask."""
    joints: np.ndarray
    """(hands, 21, 2) crop coordinates."""
    visible: np.ndarray
    """(hands, 21) bool."""
    forest: Forest | None = None
    """What finds the similar hands; without one, they are the nearest neighbours."""

    @classmethod
    def load(cls, path: Path, kind: str = "neighbours") -> "KeypointPrior":
        """One of the `PRIOR_KINDS`. The first files had no forest, and no absent joints."""
        if kind not in PRIOR_KINDS:
            raise InputError(f"no prior {kind!r}; choose from {', '.join(PRIOR_KINDS)}")
        faults = OSError, EOFError, ValueError, KeyError, BadZipFile
        with (
            reworded(InputError, f"cannot read the prior {path}", *faults),
            np.load(path) as arrays,
        ):
            mean, components, features, joints = (
                arrays[name].astype(np.float32) for name in _HALF_FLOATS
            )
            visible = arrays.get("visible", np.ones(joints.shape[:2], bool))
            forest = None
            if kind == "forest":
                if "roots" not in arrays:
                    raise InputError(f"{path} holds no forest; `handcloud train prior` fits one")
                forest = Forest(*(arrays[name] for name in Forest._fields))
                if not forest.fits(*features.shape):
                    raise ValueError("its forest is damaged")
            return cls(mean, components, features, joints, visible, forest)

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name).astype(np.float16) for name in _HALF_FLOATS}
        arrays |= self.forest._asdict() if self.forest else {}
        np.savez_compressed(path, allow_pickle=False, visible=self.visible, **arrays)

    @cached_property
    def labels(self) -> np.ndarray:
        """(hands, 21) the forest's label of each training hand."""
        return rank_labels(self.joints, self.visible)

    def expect(self, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For a (32, 32) mask of chances: (21, 2) crop coordinates, and which (21,) are present."""
        wanted = self.components @ (mask.ravel() - self.mean_mask)
        if self.forest:
            label, mean = vote(self.forest, self.labels, self.joints, wanted)
            return mean, label > 0
        rows = _nearest(self.features, wanted)
        absences = NEIGHBOURS - self.visible[rows].sum(axis=0)
        return self.joints[rows].sum(axis=0) / NEIGHBOURS, absences <= MOST_ABSENCES

    def mean_joints(self, mask: np.ndarray) -> np.ndarray:
        """(21, 2) crop coordinates, of the training hands most like a (32, 32) mask of chances."""
        return self.expect(mask)[0]

    def weigh(self, mask: np.ndarray, keypoint_maps: np.ndarray, votes: np.ndarray) -> np.ndarray:
        """(21, cells) keypoint maps times the prior, given each cell's (21, 3, cells) votes."""
        return _weighed(keypoint_maps, votes, self.mean_joints(mask))

    def complete(
        self, mask: np.ndarray, joints: np.ndarray, detected: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """(21, 2) `joints`, with the mean for those not (21,) `detected`, and which are present."""
        mean, present = self.expect(mask)
        return np.where(detected[:, None], joints, mean), present


@brief_kernel
def _weighed(keypoint_maps: np.ndarray, votes: np.ndarray, expected: np.ndarray) -> np.ndarray:
    weighed = keypoint_maps.copy()
    for joint in range(len(weighed)):
        total, x, y = 0.0, expected[joint, 0], expected[joint, 1]
        for cell in range(weighed.shape[1]):
            away = abs(votes[joint, 0, cell] - x) + abs(votes[joint, 1, cell] - y)
            weighed[joint, cell] *= 1.0 if away <= NEAR else FAR_WEIGHT
            total += weighed[joint, cell]
        for cell in range(weighed.shape[1]):
            weighed[joint, cell] /= total
    return weighed


@brief_kernel
def _nearest(features: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The rows of the nearest neighbours."""
    rows, distances = np.zeros(NEIGHBOURS, np.int64), np.full(NEIGHBOURS, np.inf)
    worst = 0
    for row in range(len(features)):
        distance = np.float32(0)
        for k in range(len(wanted)):
            distance += (features[row, k] - wanted[k]) ** 2
        if distance < distances[worst]:
            rows[worst], distances[worst] = row, distance
            worst = int(distances.argmax())
    return rows
