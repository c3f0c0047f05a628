"""The latest pinches, grabs, points and swipes of all hands."""

from collections import deque
from dataclasses import dataclass

from PyQt5.QtCore import QPointF, QRectF, Qt
from PyQt5.QtGui import QColor, QPainter, QPaintEvent
from PyQt5.QtWidgets import QWidget

from handcloud import Event
from handcloud.outputs.overlay import hand_colour
from handcloud_app.gui import theme

_KEPT = 40


def event_name(event: Event) -> str:
    return f"{event.kind} {event.direction or ''}".strip()


@dataclass
class Entry:
    start: Event
    began: float
    """Seconds on the source's clock."""
    seconds: float | None = None
    """That it lasted, or None while it is under way."""


class EventList(QWidget):
    def __init__(self) -> None:
        super().__init__(minimumWidth=132)
        self.entries: deque[Entry] = deque(maxlen=_KEPT)
        """The newest first."""

    def add(self, time: float, events: list[Event]) -> None:
        """Whatever began after `time` goes, as the clip has looped or been wound back."""
        while self.entries and self.entries[0].began > time:
            self.entries.popleft()
        for event in events:
            for entry in self.entries:
                same = (entry.start.hand, entry.start.kind) == (event.hand, event.kind)
                if same and entry.seconds is None:
                    entry.seconds = time - entry.began
            if event.phase == "start":
                self.entries.appendleft(Entry(event, time))
        self.update()

    def clear(self) -> None:
        self.entries.clear()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        height = self.fontMetrics().height() + 6
        rows = [QRectF(20, 3 + n * height, self.width() - 22, height) for n in range(_KEPT + 1)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            painter.setPen(QColor(theme.MUTED))
            heading = "Events" if self.entries else "No events yet"
            painter.drawText(rows[0].translated(-14, 0), Qt.AlignVCenter, heading)
            for entry, row in zip(self.entries, rows[1:], strict=False):
                if row.bottom() > self.height():
                    break
                held = entry.seconds is None
                painter.setPen(Qt.NoPen)
                painter.setBrush(QColor(*hand_colour(entry.start.hand), 255 if held else 130))
                painter.drawEllipse(QPointF(10, row.center().y()), 3.5, 3.5)
                painter.setPen(QColor(theme.TEXT if held else theme.MUTED))
                painter.drawText(row, Qt.AlignVCenter, event_name(entry.start))
                painter.setPen(QColor(theme.TEXT if held else theme.FAINT))
                painter.drawText(row, Qt.AlignVCenter | Qt.AlignRight, _duration(entry))


def _duration(entry: Entry) -> str:
    return "now" if entry.seconds is None else f"{entry.seconds:.1f} s"
