"""What is known about one frame."""

from dataclasses import dataclass, field, replace

import numpy as np

from handcloud.core.camera import Camera
from handcloud.evaluation.joint_sets import OUR_JOINTS, JointSet
from handcloud.model.skeleton import JOINTS


@dataclass(frozen=True, eq=False)
class LabelledHand:
    """The labels of one hand in one frame."""

    side: str
    """Either "left" or "right"."""
    joints: np.ndarray
    """(21, 3) metres, optical frame, in our order. Always finite."""
    visible: np.ndarray | None = None
    """(21,) bool. A dataset's hands always have it."""
    labelled: np.ndarray = field(default_factory=lambda: np.ones(JOINTS, bool))
    """(21,) bool. The other joints are guesses, good only for placing the hand."""
    id: int | None = None
    """Tells the hands of a clip apart. Without it, they are told apart by side."""
    joint_set: JointSet = OUR_JOINTS
    """The points that its dataset labels."""
    own_points: np.ndarray | None = None
    """(n, 3) metres, optical frame: the labels of a `joint_set` that is not ours."""

    @property
    def points(self) -> np.ndarray:
        """(n, 3) metres, optical frame: what is scored, in the order of `joint_set`."""
        return self.joints if self.own_points is None else self.own_points

    def mirrored(self) -> "LabelledHand":
        """The labels for the picture flipped left to right."""
        return replace(
            self,
            side="left" if self.side == "right" else "right",
            joints=self.joints * (-1, 1, 1),
            own_points=None if self.own_points is None else self.own_points * (-1, 1, 1),
        )


@dataclass(frozen=True)
class Truth:
    """The labels of one frame."""

    hands: list[LabelledHand] = field(default_factory=list)
    """Those whose joints are labelled."""
    centres: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))
    """(n, 2) pixels: rough centres of hands whose joints are not labelled."""
    empty: bool = False
    """Whether the frame is known to show no hand."""
    unscored: list[np.ndarray] = field(default_factory=list)
    """(21, 3) metres each, optical frame: hands that are there, but that are not demanded."""
    complete: bool = True
    """False where the dataset may leave a hand in view without a label."""

    @property
    def places_every_hand(self) -> bool:
        """Whether a hand that is reported anywhere else is false."""
        return self.empty or (self.complete and bool(self.hands or self.unscored))

    def mirrored(self, camera: Camera) -> "Truth":
        """The labels of the same frame flipped left to right."""
        return replace(
            self,
            hands=[hand.mirrored() for hand in self.hands],
            centres=self.centres * (-1, 1) + (camera.width - 1, 0),
            unscored=[joints * (-1, 1, 1) for joints in self.unscored],
        )
