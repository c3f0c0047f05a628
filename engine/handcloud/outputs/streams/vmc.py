"""The Virtual Motion Capture protocol: one left and one right hand for an avatar."""

from collections.abc import Iterator

import numpy as np

from handcloud.interaction.held import Held
from handcloud.model.skeleton import BASES, FINGERS, SIDES
from handcloud.outputs.avatar import avatar_pose, rest_wrist
from handcloud.outputs.pair import Pair
from handcloud.outputs.streams.osc_socket import Message, OscSocket
from handcloud.outputs.streams.stream import Address, Update
from handcloud.tracking.hand import Hand

_BONES = {"Hand": 0} | {
    f"{finger.title()}{part}": base + step
    for finger, base in zip(FINGERS, BASES.tolist(), strict=True)
    for step, part in enumerate(("Proximal", "Intermediate", "Distal"))
}
"""Unity's names, with the joint at which each bone starts."""
_TO_UNITY = np.array([-1.0, 1, 1, 1, -1, -1, 1])
"""For an offset and a quaternion. Unity's axes are the stage's with x reversed."""
_LOADED, _CALIBRATED, _NORMAL_MODE = 1, 3, 0
CAMERA_HEIGHT = 1.2
"""Metres above the avatar's floor, without a world frame: that of an adult's chest."""
FIRST_REACH = 0.3
"""Metres ahead of the avatar at which the first wrist appears: half of an arm's length."""


class Sender(OscSocket):
    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self._pair = Pair()
        self._told = {side: Held() for side in SIDES}
        self._start: float | None = None
        self._camera_position: np.ndarray | None = None

    def send(self, update: Update) -> None:
        hands = self._pair.choose(update.hands)
        if self._start is None:
            self._start = update.time
        for side in SIDES:
            messages: list[Message] = [
                ("/VMC/Ext/OK", "iiii", (_LOADED, _CALIBRATED, _NORMAL_MODE, int(bool(hands)))),
                ("/VMC/Ext/T", "f", (update.time - self._start,)),
                ("/VMC/Thru/handcloud/tracked", "si", (side, int(side in hands))),
                *self._events(update, side, hands.get(side)),
            ]
            if hand := hands.get(side):
                messages.append((f"/VMC/Thru/handcloud/gesture_{side}", "s", (hand.gesture or "",)))
                messages += _bones(hand, self._origin(hand))
            self.send_bundles(messages)

    def _events(self, update: Update, side: str, hand: Hand | None) -> Iterator[Message]:
        """Those of the hand that a side shows, in a form that the protocol passes on."""
        own = (
            [e for e in each if hand and e.hand == hand.id] for each in (update.events, update.held)
        )
        told = self._told[side]
        kept = [start for start in told.starts.values() if hand and start.hand == hand.id]
        for event in told.catch_up((), kept) + told.catch_up(*own):
            name = f"{event.kind}_{event.direction}" if event.direction else event.kind
            yield f"/VMC/Thru/handcloud/{name}", "si", (side, int(event.phase == "start"))

    def _origin(self, hand: Hand) -> np.ndarray:
        """(3,) metres: where the hand's frame starts, from the floor under the avatar."""
        if hand.coordinates == "world":
            return np.zeros(3)
        if self._camera_position is None:
            self._camera_position = np.array([0, CAMERA_HEIGHT, hand.joints[0, 2] + FIRST_REACH])
        return self._camera_position


def _bones(hand: Hand, origin: np.ndarray) -> Iterator[Message]:
    pose = avatar_pose(hand)
    places = (np.hstack(pose) * _TO_UNITY).tolist()
    wrist = origin + places[0][:3]
    yield "/VMC/Ext/Tra/Pos", "sfffffff", (f"handcloud_{hand.side}", *wrist, *places[0][3:])
    # A receiver hangs the hand's bone on its own forearm.
    places[0][:3] = rest_wrist(hand.side) * _TO_UNITY[:3]
    side = hand.side.title()
    for name, joint in _BONES.items():
        yield "/VMC/Ext/Bone/Pos", "sfffffff", (side + name, *places[joint])
