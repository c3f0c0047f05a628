"""The 3D view, the depth view and the selected hand, all showing the newest snapshot."""

import numpy as np
from PyQt5.QtCore import Qt
from PyQt5.QtGui import QResizeEvent
from PyQt5.QtWidgets import QSplitter, QVBoxLayout, QWidget

from handcloud_app.gui.figures import Figure, Figures
from handcloud_app.gui.hints import placement_hint
from handcloud_app.gui.scene.content import Content
from handcloud_app.gui.scene.guides import framed_guides
from handcloud_app.gui.widgets.controls import switch
from handcloud_app.gui.widgets.depth_view import DepthView
from handcloud_app.gui.widgets.event_list import event_name
from handcloud_app.gui.widgets.hand_panel import HandPanel
from handcloud_app.gui.widgets.scene_view import SceneView
from handcloud_app.gui.workers.messages import Snapshot
from handcloud_app.gui.zone_handles import box_around

_LAYERS = {
    "skin": ("Skin", "N", True),
    "points": ("Point cloud", "P", True),
    "skeletons": ("Skeletons", "S", True),
    "color": ("Colour", "V", True),
    "clouds": ("Sample clouds", "C", True),
    "guides": ("Guides", "G", True),
    "spheres": ("Spheres", "O", False),
    "zone": ("Zone", "Z", True),
    "masks": ("Masks", "K", True),
    "boxes": ("Boxes", "B", True),
    "labels": ("Labels", "T", True),
    "mirror": ("Mirror", "M", False),
    "close-up": ("Close-up of the selected hand", "F", False),
}
"""Text, key and first state of each switch."""
_LONGEST_STEP = 12
"""Frames that the plot's line may bridge, as a busy window is not shown them all."""
_HALF_BOX = 0.12
"""Metres, of a new zone while there is no hand to fit it to."""
_ROOM = np.array([(-0.15, 0, 0), (0.15, 0, 0)])
"""(2, 3) metres to either side of a lone hand that stay in view, except in close-up."""


class _Column(QWidget):
    """The picture, at most 4:3, over a panel that takes the rest of the height."""

    def __init__(self, picture: QWidget, panel: QWidget) -> None:
        super().__init__()
        self._picture, self._panel = picture, panel
        column = QVBoxLayout(self, spacing=0)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(picture, 1)
        column.addWidget(panel)

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.height() - self._panel.minimumHeight()
        height = self.height() if self._panel.isHidden() else min(3 * self.width() // 4, room)
        self._picture.setMaximumHeight(max(height, self._picture.minimumHeight()))


class Views(QSplitter):
    def __init__(self) -> None:
        super().__init__(Qt.Horizontal, childrenCollapsible=False, handleWidth=8)
        self.scene_view, self.depth_view, self.hands = SceneView(), DepthView(), HandPanel()
        self.snapshot: Snapshot | None = None
        self._steadier = Figures()
        self._figures: list[Figure] = []
        self._doing: dict[int, str] = {}
        self.switches = {
            name: switch(self, text, key, f"view/{name}", on)
            for name, (text, key, on) in _LAYERS.items()
        }
        for each in self.switches.values():
            each.toggled.connect(lambda: self._draw())
        for signal in (self.switches["close-up"].toggled, self.hands.picked):
            signal.connect(lambda: self._draw(reframe=True))
        self.depth_view.picked.connect(self.hands.pick)

        self._right = _Column(self.depth_view, self.hands)
        self.addWidget(self.scene_view)
        self.addWidget(self._right)
        self.setSizes([6200, 4200])

    def show_snapshot(self, snapshot: Snapshot) -> None:
        joined = not self.snapshot or snapshot.index - self.snapshot.index <= _LONGEST_STEP
        self.snapshot, self._figures = snapshot, self._steadier.update(snapshot.hands)
        self._doing = _doing(snapshot)
        self.hands.show_hands(snapshot.hands, self._doing)
        self.hands.plot.add(snapshot.raw.time, snapshot.setup.place(snapshot.hands), joined)
        self._draw()

    def clear(self, simulated: bool = False) -> None:
        """Forgets the source. `simulated` is what the next one is."""
        self.snapshot, self._steadier = None, Figures()
        self.hands.clear()
        for pane in (self.scene_view, self.depth_view):
            pane.simulated, pane.hint = simulated, ""
            pane.clear()

    def say(self, message: tuple[str, str] | None) -> None:
        """Covers the views with a title and a text, or with None uncovers them."""
        self.scene_view.say(message)
        self.depth_view.say(message and (message[0], message[1] * self.scene_view.failed))
        if message:
            self.hands.show_hands([])

    def present(self, presenting: bool) -> None:
        """Leaves only the 3D view, or the depth view if there is none."""
        flat = presenting and self.scene_view.failed
        self.scene_view.setVisible(not flat)
        self._right.setVisible(flat or not presenting)
        self.hands.setVisible(not presenting)
        self.scene_view.present(presenting)
        self._draw()

    def box_around_hands(self) -> tuple[float, ...] | None:
        """A `zone` option for the hands in view, or else for what the 3D view looks at."""
        if not self.snapshot:
            return None
        target = self.scene_view.orbit.target
        points = [each.joints for each in self._figures] or [
            target + _HALF_BOX * np.array([[-1], [1]])
        ]
        return box_around(np.concatenate(points), self.snapshot.setup.world)

    def _draw(self, reframe: bool = False) -> None:
        if not (snapshot := self.snapshot):
            return
        frame, hands, zone = snapshot.frame, snapshot.hands, snapshot.selection.zone
        layers = frozenset(name for name, each in self.switches.items() if each.isChecked())
        content = Content(frame, self._figures, layers, snapshot.rig, snapshot.setup.world, zone)
        self.scene_view.mirrored = self.depth_view.mirrored = "mirror" in layers
        self.depth_view.hint = placement_hint(frame, hands, snapshot.selection)
        self.scene_view.hint = self.depth_view.hint * self._right.isHidden()
        around = [np.zeros((0, 3))]
        if "close-up" in layers:
            hands = [hand for hand in hands if hand is self.hands.selected]
        else:
            around += framed_guides(content)
            around += [hand.joints.mean(axis=0) + _ROOM for hand in hands if len(hands) == 1]
        joints = np.reshape([hand.joints for hand in hands], (-1, 3))
        self.scene_view.follow(frame, joints, np.concatenate(around), reframe)
        self.scene_view.show_content(content, self._doing)
        if not self._right.isHidden():
            self.depth_view.show_content(content, snapshot.hands)


def _doing(snapshot: Snapshot) -> dict[int, str]:
    """Each hand's gesture and events in words, by its ID."""
    words = {hand.id: [hand.gesture] if hand.gesture else [] for hand in snapshot.hands}
    for event in snapshot.held:
        words.get(event.hand, []).append(event_name(event))
    return {hand: " · ".join(each) for hand, each in words.items()}
