"""Each joint's visibility and the finger angles of one hand."""

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtGui import QColor, QPainter, QPaintEvent
from PyQt5.QtWidgets import QWidget

from handcloud import Hand
from handcloud.model.skeleton import FINGERS
from handcloud.outputs.overlay import hand_colour
from handcloud_app.gui import theme


class JointTable(QWidget):
    _ROWS = (
        ("", "MCP PIP DIP tip MCP PIP DIP abd."),
        *((name, finger) for finger, name in enumerate(FINGERS) if finger),
        ("", "CMC MCP IP tip palm. MCP IP rad."),
        ("thumb", 0),
    )
    """Each has a name, and either headings or the number of a finger."""
    _ANGLE_ORDER = (0, 2, 3, 1)
    """From the order of `CLINICAL_NAMES` within a finger to that of the headings."""
    _NAME_COLUMNS, _GAP_COLUMNS = 1.3, 0.3

    def __init__(self) -> None:
        super().__init__()
        self.hand: Hand | None = None
        self._row_height = self.fontMetrics().height() + 6
        self.setMinimumSize(370, (len(self._ROWS) + 2) * self._row_height)
        self.setToolTip(
            "abd. is abduction; the thumb has palmar and radial abduction.\n"
            "A grey angle is inferred, because its bone is hidden."
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            _write(painter, self._cell(0, 0) | self._cell(0, 3), "Visibility, %", theme.TEXT)
            _write(painter, self._cell(0, 4) | self._cell(0, 7), "Angles", theme.TEXT)
            for row, (name, content) in enumerate((*self._ROWS, ("wrist", None)), 1):
                painter.setPen(QColor(theme.MUTED))
                area = QRectF(0, row * self._row_height, self.width(), self._row_height)
                painter.drawText(area, Qt.AlignVCenter, name)
                if isinstance(content, str):
                    for column, heading in enumerate(content.split()):
                        _write(painter, self._cell(row, column), heading, theme.MUTED)
                elif isinstance(content, int):
                    for column, angle in enumerate(self._ANGLE_ORDER):
                        joint = 4 * content + column + 1
                        self._paint_visibility(painter, self._cell(row, column), joint)
                        self._paint_angle(painter, self._cell(row, column + 4), 4 * content + angle)
                else:
                    self._paint_visibility(painter, self._cell(row, 0), 0)

    def _paint_visibility(self, painter: QPainter, cell: QRectF, joint: int) -> None:
        painter.setPen(Qt.NoPen)
        painter.setBrush(QColor(theme.RAISED))
        painter.drawRoundedRect(cell, 3, 3)
        if self.hand:
            visibility = float(self.hand.visibility[joint])
            painter.setBrush(QColor(*hand_colour(self.hand.id), round(115 * visibility)))
            painter.drawRoundedRect(cell, 3, 3)
            colour = theme.TEXT if visibility > 0.5 else theme.MUTED
            _write(painter, cell, f"{100 * visibility:.0f}", colour)

    def _paint_angle(self, painter: QPainter, cell: QRectF, angle: int) -> None:
        if self.hand:
            degrees, _, seen = (each[angle] for each in self.hand.clinical)
            _write(painter, cell, f"{round(degrees)}°", theme.TEXT if seen else theme.FAINT)

    def _cell(self, row: int, column: int) -> QRectF:
        width = self.width() / (8 + self._NAME_COLUMNS + self._GAP_COLUMNS)
        left = (column + self._NAME_COLUMNS + self._GAP_COLUMNS * (column >= 4)) * width
        return QRectF(left, row * self._row_height, width, self._row_height).adjusted(1, 1, -1, -1)


def _write(painter: QPainter, area: QRectF, text: str, colour: str) -> None:
    painter.setPen(QColor(colour))
    painter.drawText(area, Qt.AlignCenter, text)
