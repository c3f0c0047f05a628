"""What the two views share: a dark canvas with a caption, a hint, or a message in its place."""

import numpy as np
from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPaintEvent
from PyQt5.QtWidgets import QWidget

from handcloud_app.gui import theme
from handcloud_app.gui.scene.content import BACKGROUND

MARGIN = 12


class Pane(QWidget):
    def __init__(self, caption: str) -> None:
        super().__init__()
        self.setAttribute(Qt.WA_OpaquePaintEvent)
        self.setMinimumSize(300, 200)
        self.caption = caption
        self.simulated = self.mirrored = False
        self.hint = ""
        self.message: tuple[str, str] | None = None
        """A title and a text that cover the view."""

    def say(self, message: tuple[str, str] | None) -> None:
        if message != self.message:
            self.message = message
            self.update()

    def paint_content(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.CANVAS))
            painter.setRenderHints(QPainter.Antialiasing | QPainter.SmoothPixmapTransform)
            painter.save()
            self.paint_content(painter)
            painter.restore()
            if self.message:
                self._paint_message(painter, *self.message)
            elif self.hint:
                area = QRectF(self.rect()).adjusted(2 * MARGIN, 0, -2 * MARGIN, -2 * MARGIN)
                tag(painter, area, Qt.AlignHCenter | Qt.AlignBottom, self.hint, theme.WARNING)
            area = QRectF(self.rect()).adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
            notes = [self.caption, "simulated" * self.simulated, "mirrored" * self.mirrored]
            if any(notes):
                tag(painter, area, Qt.AlignTop, " · ".join(filter(None, notes)), theme.MUTED)

    def _paint_message(self, painter: QPainter, title: str, text: str) -> None:
        veil = QColor(theme.CANVAS)
        veil.setAlpha(215)
        painter.fillRect(self.rect(), veil)
        side, middle = max(3 * MARGIN, self.width() / 2 - 210), self.height() / 2
        above = QRectF(side, 0, self.width() - 2 * side, middle - 14)
        flags = int(Qt.AlignHCenter) | Qt.TextWordWrap
        painter.setPen(QColor(theme.MUTED))
        painter.drawText(above.translated(0, middle - 4), flags, text)
        font = self.font()
        font.setPointSize(13)
        painter.setFont(font)
        painter.setPen(QColor(theme.TEXT))
        painter.drawText(above, flags | int(Qt.AlignBottom), title)
        painter.setFont(self.font())


def plate() -> QColor:
    return QColor(*BACKGROUND, 200)


def tag(painter: QPainter, area: QRectF, place: int, text: str, colour: str) -> None:
    """Text on a dark plate, so that it reads over any picture."""
    flags = int(place) | Qt.TextWordWrap
    taken = QFontMetricsF(painter.font()).boundingRect(area, flags, text)
    painter.setPen(Qt.NoPen)
    painter.setBrush(plate())
    painter.drawRoundedRect(taken.adjusted(-6, -3, 6, 3), 4, 4)
    painter.setPen(QColor(colour))
    painter.drawText(area, flags, text)


def to_image(picture: np.ndarray) -> QImage:
    """A copy of (height, width, 3) uint8 RGB, in the format that Qt draws fastest."""
    height, width, _ = picture.shape
    image = QImage(picture.data, width, height, picture.strides[0], QImage.Format_RGB888)
    return image.convertToFormat(QImage.Format_RGB32)
