"""handcloud's own OSC messages, which docs/outputs.md lists."""

from collections.abc import Iterator, Sequence

from handcloud.outputs.streams.osc_channels import Channels
from handcloud.outputs.streams.osc_socket import Message, OscSocket
from handcloud.outputs.streams.stream import Address, Update
from handcloud.tracking.hand import Hand
from handcloud.tracking.hand_fields import Numbers
from handcloud.tracking.result import KINDS, Event

_ADDRESSES = {
    "score": ["score"],
    "palm": ["palm_position", "palm_xyzw"],
    **{name: [name] for name in ("velocity", "pinch", "grab", "joints", "visibility", "sigma")},
    "rotations": ["bone_xyzw"],
    "angles": ["clinical.degrees"],
}
"""The fields that each message holds."""
_VALUES = Numbers(name for names in _ADDRESSES.values() for name in names)


class Sender(OscSocket):
    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self._channels = Channels()
        self._started_on: dict[tuple[int, str], str] = {}
        """The channel of each event that is under way, by hand ID and kind."""

    def send(self, update: Update) -> None:
        # Doubles are optional in OSC, so they have a message to themselves.
        stamp: list[Message] = [
            ("/handcloud/frame", "ifi", (update.index, update.time, len(update.hands))),
            ("/handcloud/time", "dd", (update.time, update.unix_time)),
        ]
        present = [(hand.id, hand.side) for hand in update.hands]
        busy = {event.hand for event in (*update.events, *update.held)}
        channels = self._channels.assign(present, update.lost, busy)
        by_id = {key[0]: channels[key] for key in (*update.lost, *present) if key in channels}
        news = list(self._events(update.events, by_id))
        for key in update.lost:
            if key in channels:
                news.append((f"/handcloud/{channels[key]}/lost", "i", key[:1]))
        self.send_bundles(news, stamp)
        for hand in update.hands:
            self.send_bundles(_messages(hand, by_id[hand.id], update.held), stamp)

    def _events(self, events: Sequence[Event], channels: dict[int, str]) -> Iterator[Message]:
        """An end goes where its start went, even if the hand has changed its side."""
        for event in events:
            key = event.hand, event.kind
            if event.phase == "end":
                channel = self._started_on.pop(key, None)
            elif channel := channels.get(event.hand):
                self._started_on[key] = channel
            if channel:
                words = event.kind, event.phase, event.direction or ""
                yield f"/handcloud/{channel}/event", "isss", (event.hand, *words)


def _messages(hand: Hand, channel: str, held: Sequence[Event]) -> Iterator[Message]:
    kinds = {start.kind for start in held if start.hand == hand.id}
    flags = (int(kind in kinds) for kind in KINDS)
    yield f"/handcloud/{channel}/held", "i" + "i" * len(KINDS), (hand.id, *flags)
    yield f"/handcloud/{channel}/gesture", "is", (hand.id, hand.gesture or "")
    numbers, places = _VALUES.of(hand).tolist(), _VALUES.places
    for name, fields in _ADDRESSES.items():
        values = numbers[places[fields[0]].start : places[fields[-1]].stop]
        yield f"/handcloud/{channel}/{name}", "i" + "f" * len(values), (hand.id, *values)
