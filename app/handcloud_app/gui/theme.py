"""The app's colours and style."""

import qtawesome
from PyQt5.QtGui import QColor, QIcon, QPalette
from PyQt5.QtWidgets import QApplication

from handcloud_app.gui.scene.content import BACKGROUND

CANVAS = QColor(*BACKGROUND).name()
PANEL, RAISED, LINE = "#171a23", "#232835", "#323949"
TEXT, MUTED, FAINT = "#e4e8f0", "#939cb0", "#69728a"
ACCENT, WARNING, DANGER = "#5b9dff", "#ffc45c", "#ff6b6b"

_STYLE = f"""
QToolBar {{ background: {PANEL}; border: 0; padding: 6px 8px; spacing: 0; }}
QToolButton, QPushButton {{ border: 0; border-radius: 5px; padding: 5px 8px; }}
QPushButton {{ background: {RAISED}; padding: 6px 14px; }}
QPushButton:default {{ background: {ACCENT}; color: {CANVAS}; }}
QPushButton:disabled {{ background: {RAISED}; color: {FAINT}; }}
QToolButton:hover, QPushButton:hover:!default {{ background: {LINE}; }}
SceneView QFrame {{ background: {PANEL}; border-radius: 5px; }}
SceneView QToolButton {{ padding: 4px 2px; }}
QFileDialog QToolButton {{ padding: 2px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QToolButton::menu-indicator {{ image: none; }}
QMenu {{ background: {RAISED}; border: 1px solid {LINE}; }}
QMenu::item:selected {{ background: {LINE}; }}
QListWidget {{ border: 0; border-radius: 5px; padding: 4px; outline: 0; }}
QListWidget::item:selected {{ background: {LINE}; color: {TEXT}; }}
QToolButton:checked {{ background: {LINE}; }}
QComboBox, QDoubleSpinBox, QDialog QLineEdit {{ padding: 3px 6px; }}
SelectionPanel QDoubleSpinBox, SelectionPanel QComboBox {{ padding: 1px 2px; }}
QCheckBox {{ spacing: 7px; }}
QCheckBox::indicator {{ width: 10px; height: 10px; border: 2px solid {FAINT}; border-radius: 4px; }}
QCheckBox::indicator:checked {{ background: {ACCENT}; border-color: {ACCENT}; }}
QProgressBar {{ background: {LINE}; border: 0; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 3px; }}
QSplitter::handle {{ background: {PANEL}; }}
QScrollArea {{ border: 0; }}
QScrollBar:vertical {{ background: {PANEL}; width: 10px; padding: 0 2px; }}
QScrollBar::handle:vertical {{ background: {LINE}; border-radius: 3px; min-height: 24px; }}
QScrollBar::add-line:vertical, QScrollBar::sub-line:vertical {{ height: 0; }}
QScrollBar::add-page:vertical, QScrollBar::sub-page:vertical {{ background: none; }}
QTabBar::tab {{ color: {MUTED}; padding: 8px; border-bottom: 2px solid {LINE}; }}
QTabBar::tab:selected {{ color: {TEXT}; border-color: {ACCENT}; }}
QToolTip {{ background: {RAISED}; color: {TEXT}; border: 1px solid {LINE}; padding: 4px; }}
QLabel[role=heading] {{ color: {MUTED}; font-size: 8pt; font-weight: bold; padding-top: 8px; }}
QLabel[role=muted] {{ color: {MUTED}; }}
QLabel[role=title] {{ font-size: 13pt; }}
QLabel[role=warning] {{ color: {WARNING}; }}
QLabel[role=danger] {{ color: {DANGER}; }}
NoticeBar {{ background: {RAISED}; border-radius: 5px; }}
"""


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    palette = QPalette(QColor(RAISED), QColor(PANEL))
    for role in (QPalette.WindowText, QPalette.Text, QPalette.ButtonText):
        palette.setColor(role, QColor(TEXT))
        palette.setColor(QPalette.Disabled, role, QColor(FAINT))
    palette.setColor(QPalette.Base, QColor(RAISED))
    palette.setColor(QPalette.PlaceholderText, QColor(FAINT))
    palette.setColor(QPalette.Highlight, QColor(ACCENT))
    application.setPalette(palette)
    font = application.font()
    font.setPointSize(9)
    application.setFont(font)
    application.setStyleSheet(_STYLE)
    application.setWindowIcon(icon("hand-back-right", ACCENT))


def icon(name: str, colour: str = TEXT) -> QIcon:
    """One of the Material Design icons."""
    return qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=FAINT)
