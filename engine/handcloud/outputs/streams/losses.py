"""Remembers which hands have just gone."""

from collections.abc import Iterable

from handcloud.outputs.streams.osc_channels import Key

REPEAT_LOST_SECONDS = 1.0
"""A loss is repeated for this long, as a receiver may miss any one message."""


class Losses:
    def __init__(self) -> None:
        self._present: set[Key] = set()
        self._lost_at: dict[Key, float] = {}

    def update(
        self, seconds: float, present: Iterable[Key], between: Iterable[Key] = ()
    ) -> list[Key]:
        """The hands to report as lost. Those `between` were in frames that were skipped."""
        seen, self._present = self._present.union(between), set(present)
        self._lost_at = {
            key: moment
            for key, moment in (self._lost_at | dict.fromkeys(seen, seconds)).items()
            if key not in self._present and abs(seconds - moment) < REPEAT_LOST_SECONDS
        }
        return sorted(self._lost_at)
