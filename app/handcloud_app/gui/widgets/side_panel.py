"""The source picker, the layer switches, the tracker's settings and its speed."""

from collections.abc import Iterable
from pathlib import Path

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import (
    QAction,
    QCheckBox,
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from handcloud.simulation.video import SCENES
from handcloud.sources.registry import is_simulated
from handcloud_app.gui.settings import Settings, SourceSettings
from handcloud_app.gui.widgets.controls import action, button, check_box, label, switch
from handcloud_app.gui.widgets.selection_panel import SelectionPanel
from handcloud_app.gui.widgets.speed_panel import SpeedPanel
from handcloud_app.gui.workers.calibration import KINDS
from handcloud_app.gui.workers.messages import Found, Opened
from handcloud_app.options import TrackingOptions

_SIMULATED = {f"Simulated: {name}": f"simulated:{name}" for name in SCENES}
_SIMULATED |= {"Simulated: demo": "simulated", "Simulated: four cameras": "simulated:rig"}


class SidePanel(QScrollArea):
    source_chosen = pyqtSignal(str)
    backend_chosen = pyqtSignal(str)

    def __init__(self, switches: Iterable[QAction], options: TrackingOptions) -> None:
        super().__init__(widgetResizable=True, horizontalScrollBarPolicy=Qt.ScrollBarAlwaysOff)
        self._cameras: list[str] | None = None
        self._source = ""
        self.sources = QComboBox(accessibleName="Source", minimumContentsLength=10)
        self.sources.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.sources.setMaxVisibleItems(20)
        self.sources.setPlaceholderText("Choose a source")
        self.sources.activated.connect(lambda: self.source_chosen.emit(self.sources.currentData()))
        self.search = action(self, "Look for cameras", "F5", symbol="refresh")
        self.source_note = label(role="warning", wrap=True)
        self.mirrored = QCheckBox("The source is mirrored")
        self.mirrored.setToolTip("Flips its frames on the way in, so that left and right are true")
        self.color = QCheckBox("Read its colour pictures")
        self.color.setToolTip("To show them. A camera's recording then holds them too")
        self.refine = switch(self, "Refine with the sphere model", "E", "refine", True)
        self.backends = QComboBox(accessibleName="Back end")
        self.backends.textActivated.connect(self.backend_chosen)
        self.calibrations, self.streams = (label(role="muted", wrap=True) for _ in range(2))
        self.streams.hide()
        self.show_calibrations(options)
        self.selection, self.speed = SelectionPanel(options), SpeedPanel()

        layers, boxes = QGridLayout(), [check_box(each) for each in switches]
        for place, box in enumerate(boxes[:-1]):
            layers.addWidget(box, *divmod(place, 2))
        layers.addWidget(boxes[-1], layers.rowCount(), 0, 1, 2)
        content = QWidget()
        column = QVBoxLayout(content, spacing=6)
        column.setContentsMargins(8, 0, 2, 0)
        column.addWidget(label("SOURCE", "heading"))
        column.addLayout(_row(self.sources, button(self.search), wide=0))
        column.addWidget(self.source_note)
        column.addWidget(self.mirrored)
        column.addWidget(self.color)
        column.addWidget(label("SHOW", "heading"))
        column.addLayout(layers)
        column.addWidget(label("TRACKER", "heading"))
        column.addWidget(self.selection)
        column.addWidget(check_box(self.refine))
        column.addLayout(_row(label("Back end", "muted"), self.backends, wide=1))
        column.addWidget(self.calibrations)
        column.addWidget(self.streams)
        column.addWidget(label("SPEED", "heading"))
        column.addWidget(self.speed)
        column.addStretch()
        self.setWidget(content)
        content.setFixedWidth(content.minimumSizeHint().width() + 8)
        self.setFixedWidth(content.width() + self.verticalScrollBar().sizeHint().width())

    def show_found(self, found: Found, backend: str) -> None:
        self._cameras = found.cameras
        self.show_source(self._source)
        self.backends.clear()
        for row, (name, problem) in enumerate({"auto": None, **found.backends}.items()):
            self.backends.addItem(name)
            self.backends.setItemData(row, problem, Qt.ToolTipRole)
            self.backends.model().item(row).setEnabled(not problem)
        self.backends.setCurrentText(backend)

    def show_settings(self, settings: Settings) -> None:
        """Of a source that is being opened."""
        self.show_source(settings.source.name)
        self.show_calibrations(settings.tracking)
        self.mirrored.setChecked(settings.source.mirrored)
        self.color.setChecked(bool(settings.source.options.get("color")))

    def show_opened(self, source: Opened, settings: SourceSettings) -> None:
        self.show_source(source.name)
        if settings.options.get("color") is None:
            self.color.setChecked(bool(source.length) and source.has_color)
        self.color.setEnabled(source.has_color or not source.length or is_simulated(source.name))

    def show_calibrations(self, options: TrackingOptions) -> None:
        paths = {name: getattr(options, kind.option) for name, kind in KINDS.items()}
        lines = [f"{name}: {path.name}" for name, path in paths.items() if path]
        self.calibrations.setText("\n".join(lines) or "No calibration is in use")

    def show_streams(self, urls: list[str]) -> None:
        self.streams.setText("\n".join(["Sending to", *urls]))
        self.streams.setVisible(bool(urls))

    def show_source(self, source: str) -> None:
        self._source = source
        choices = [*((name, name) for name in self._cameras or []), *_SIMULATED.items()]
        if source and source not in (spec for _, spec in choices):
            choices.insert(0, (Path(source).name, source))
        self.sources.clear()
        for text, spec in choices:
            self.sources.addItem(text, spec)
        self.sources.setCurrentIndex(self.sources.findData(source))
        wants_camera = self._cameras == [] and source in ("", "simulated")
        notes = [
            "No camera was found; the command handcloud doctor says why." * wants_camera,
            "This scene is simulated." * is_simulated(source),
        ]
        self.source_note.setText("\n".join(filter(None, notes)))
        self.source_note.setVisible(any(notes))


def _row(*widgets: QWidget, wide: int) -> QHBoxLayout:
    row = QHBoxLayout()
    for place, widget in enumerate(widgets):
        row.addWidget(widget, place == wide)
    return row
