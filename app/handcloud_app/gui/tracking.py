"""The window's handle on the tracking process, with the settings that it runs under."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

from PyQt5.QtCore import QObject, pyqtSignal

from handcloud import HandcloudError
from handcloud.sources.registry import CAMERAS
from handcloud_app.gui.camera_memory import remember, remembered
from handcloud_app.gui.settings import Settings, SourceSettings
from handcloud_app.gui.worker import Worker
from handcloud_app.gui.workers.calibration import KINDS
from handcloud_app.gui.workers.clips import Opener
from handcloud_app.gui.workers.link import CLOSING_SECONDS
from handcloud_app.gui.workers.messages import Caution, Found, Sending
from handcloud_app.gui.workers.session import Session, serve
from handcloud_app.options import TrackingOptions

P = ParamSpec("P")


class Tracking(QObject):
    said = pyqtSignal(object)

    def __init__(self, settings: Settings, opener: Opener) -> None:
        super().__init__()
        self.settings = settings
        """The command line's, with whatever the user has changed since."""
        self._given, self._opener = settings, opener
        self._sources = {settings.source.name: settings.source}
        self._found: list[str] = []
        self._opened = ""
        self.start()

    def start(self) -> None:
        self.worker = Worker(serve, self._opener)
        self.worker.said.connect(self._hear)

    def stop(self) -> None:
        """Returns once a recording is whole."""
        self.worker.stop(CLOSING_SECONDS)

    def call(
        self, method: Callable[Concatenate[Session, P], None], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Has a method of `Session` run in the tracking process, and does not wait for it."""
        self.worker.send((method, args, kwargs))

    def change(self, **changes: Any) -> None:
        """Sets the back end or a calibration among the `TrackingOptions`. Tracking starts anew."""
        self.settings = self._with_options(changes)
        self.call(Session.configure, self.settings)

    def adjust(self, changes: dict[str, Any]) -> None:
        """Sets the selection or smoothing among the `TrackingOptions`. Tracking goes on."""
        self.settings = self._with_options(changes)
        self.call(Session.adjust, self.settings)

    def set_refine(self, refine: bool) -> None:
        self.settings = replace(self.settings, refine=refine)
        self.call(Session.adjust, self.settings)

    def set_source(self, source: SourceSettings) -> None:
        """It applies whenever a source of its name is next opened."""
        self._sources[source.name] = source

    def assume_source(self, name: str) -> None:
        """Takes `name` for the source that the command line left out, or gave only the kind of."""
        source = replace(self.source_named(self._given.source.name), name=name)
        self._given = replace(self._given, source=source)
        self.set_source(source)

    def source_named(self, name: str) -> SourceSettings:
        """The command line's source options belong to its own source, and to no other."""
        return self._sources.get(name, SourceSettings(name))

    def settings_for(self, name: str) -> Settings:
        source = self.source_named(name)
        given = name == self._given.source.name and bool(source.options.get("color"))
        color = given and self._given.tracking.color
        return replace(self._with_options({"color": color}), source=source)

    def open(self, name: str) -> None:
        """Another camera brings its own calibrations. A file keeps those in use."""
        self.settings = self.settings_for(name)
        if name != self._opened:
            self._opened = name
            self.settings = self._with_options(self._own_calibrations())
        self.call(Session.open, self.settings)

    def calibrate(self, option: str, path: Path | None) -> None:
        """Takes a calibration into use, or out of it, and remembers that if a camera is open."""
        self.change(**{option: path})
        if self.on_camera:
            source = self.settings.source
            remember(source.title, option, path)
            if source.name == self._given.source.name:
                unset: dict[str, Any] = {option: None}
                self._given = replace(self._given, tracking=replace(self._given.tracking, **unset))

    def _own_calibrations(self) -> dict[str, Path | None]:
        """Those remembered for the source, but for any that the command line gave it."""
        source = self.settings.source
        files: dict[str, Any] = remembered(source.title)
        if not (files or self.on_camera):
            return {}
        for option, path in list(files.items()):
            try:
                TrackingOptions(**{option: files[option]}).setup()
            except HandcloudError as error:
                self.said.emit(
                    Caution(f"This camera's calibration {path.name} is not used: {error}")
                )
                del files[option]
        given = vars(self._given.tracking) if source.name == self._given.source.name else {}
        files |= {
            kind.option: given[kind.option] for kind in KINDS.values() if given.get(kind.option)
        }
        return {"world": None, "sensor": None} | files  # a hand's profile suits any camera

    def _hear(self, message: object) -> None:
        match message:
            case Found(cameras):
                self._found = cameras
            case Sending(urls):
                self.settings = replace(self.settings, send=tuple(urls))
        self.said.emit(message)

    @property
    def on_camera(self) -> bool:
        source = self.settings.source
        return source.name.partition(":")[0] in CAMERAS or source.name in self._found

    def _with_options(self, changes: dict[str, Any]) -> Settings:
        return replace(self.settings, tracking=replace(self.settings.tracking, **changes))
