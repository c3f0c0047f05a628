"""The tracking process: a source, a pipeline, a recorder and streams, steered by the window."""

import threading
import time
import warnings
from collections import deque
from contextlib import ExitStack
from copy import copy
from itertools import islice
from pathlib import Path
from weakref import WeakKeyDictionary

from handcloud import Frame, Hand, HandcloudError
from handcloud.backends import available_backends
from handcloud.core.rig import Rig
from handcloud.errors import HandcloudWarning, InputError
from handcloud.interaction.held import Held
from handcloud.pipeline import Pipeline
from handcloud.sources import Source, find_cameras
from handcloud_app.gui.settings import Settings
from handcloud_app.gui.workers import messages
from handcloud_app.gui.workers.clips import Opener, open_for_window
from handcloud_app.gui.workers.link import Ended, Link
from handcloud_app.gui.workers.messages import reporting
from handcloud_app.gui.workers.outlets import Outlets
from handcloud_app.gui.workers.player import Playback, Player
from handcloud_app.gui.workers.take import Take

_STATUS_SECONDS = 0.25
_LAST_FRAME_SECONDS = 2.0
"""How long the end of the app waits for a frame that is being tracked."""


def serve(link: Link, opener: Opener) -> None:
    """Calls each (method of `Session`, args, kwargs) that arrives, until the window ends."""
    session, status_due = Session(link, opener), 0.0
    warnings.simplefilter("ignore")
    warnings.simplefilter("always", HandcloudWarning)
    warnings.showwarning = lambda message, *_, **__: session.warn(str(message))
    while not isinstance(order := link.receive(status_due - time.monotonic()), Ended):
        with reporting(link):
            if order:
                method, args, kwargs = order
                method(session, *args, **kwargs)
            else:
                status_due = time.monotonic() + _STATUS_SECONDS
                session.send_status()
    session.close()


class Session:
    """Frames are tracked on a thread of their own, so that no order holds them up."""

    def __init__(self, link: Link, opener: Opener) -> None:
        self._link, self._opener = link, opener
        self._pipeline: Pipeline | None = None
        self._settings = Settings()
        self._rig: Rig | None = None
        self._outlets = Outlets(link)
        self._told = Held()
        self._source: Source | None = None
        self._thread: threading.Thread | None = None
        self._take: Take | None = None
        self._recording = threading.Lock()
        self._playback = Playback()
        self._arrivals: WeakKeyDictionary[Frame, float] = WeakKeyDictionary()
        self._measures: deque[messages.Measure] = deque()

    def find(self) -> None:
        listed = [specs for specs in find_cameras().values() if isinstance(specs, list)]
        cameras = [spec for specs in listed for spec in specs]
        self._link.send(messages.Found(cameras, available_backends()))

    def configure(self, settings: Settings) -> None:
        """Starts a new pipeline. If that fails, the old one goes on."""
        self._pipeline = settings.tracking.pipeline(self._rig)
        self.adjust(settings)

    def adjust(self, settings: Settings) -> None:
        """Changes the selection, smoothing and refiner. Hands keep their IDs."""
        self._settings = settings
        if not self._playback.playing:
            self.step(0)

    def send_to(self, url: str) -> None:
        self._outlets.start(url)

    def stop_sending(self, url: str) -> None:
        self._outlets.stop(url)

    def open(self, settings: Settings) -> None:
        self._close_source()
        name = settings.source.name
        try:
            source = self._prepared(settings)
        except Exception as error:
            self._link.send(messages.Refused(name, messages.Failure.of(error).text))
            return
        self._link.send(messages.Opened(name, source.length, source.has_color, source.cameras))
        self._source = source
        self._thread = threading.Thread(
            target=self._follow, args=(source, settings.frames), daemon=True
        )
        self._thread.start()

    def close(self) -> None:
        self._close_source(_LAST_FRAME_SECONDS)
        self._outlets.close()

    def steer(self, playback: Playback) -> None:
        self._playback = playback
        if isinstance(self._source, Player):
            self._source.steer(playback)

    def seek(self, index: int) -> None:
        if isinstance(self._source, Player):
            self._source.seek(index)

    def step(self, count: int) -> None:
        """With 0, the frame on show is tracked again."""
        if isinstance(self._source, Player):
            self._source.step(count)

    def record(self, path: Path) -> None:
        with reporting(self._link, messages.Recorded(None)):
            if not self._source:
                raise InputError("there is no source to record")
            self._take = Take(path, self._source)

    def stop_recording(self) -> None:
        with self._recording, reporting(self._link, messages.Recorded(None)):
            take, self._take = self._take, None
            if take:
                take.close()
                self._link.send(messages.Recorded(take.state()))

    def send_status(self) -> None:
        measures = [self._measures.popleft() for _ in range(len(self._measures))]
        skipped, take = self._source.skipped if self._source else 0, self._take
        recording = take.state() if take else None
        self._link.send(messages.Status(measures, skipped, self._problem(), recording))

    def warn(self, text: str) -> None:
        if text != self._problem():
            self._link.send(messages.Caution(text))

    def reset(self) -> None:
        assert self._pipeline
        self._pipeline.reset()

    def update(self, frame: Frame) -> list[Hand]:
        """Tracks a frame that is not shown, to warm the tracker after a jump."""
        return self._adjusted_pipeline().update(frame).hands

    def _prepared(self, settings: Settings) -> Source:
        """The open source, with a pipeline that suits it."""
        with ExitStack() as stack:
            source = stack.enter_context(open_for_window(settings.source, self._opener))
            self._rig = source.rig
            self.configure(settings)
            if source.cameras > 1 and not source.rig:
                self.warn("only the first camera is tracked, as the file has no rig; give --rig")
            if source.live:
                source.listeners.append(self._note_arrival)
            else:
                source = Player(source, self, self._playback, self._note_end)
                source.reads_color = settings.tracking.color  # for a recording of it
            stack.pop_all()
        return source

    def _adjusted_pipeline(self) -> Pipeline:
        """For the tracking thread, so that no frame sees half of a change."""
        pipeline = self._pipeline
        assert pipeline
        self._settings.apply_to(pipeline)
        return pipeline

    def _close_source(self, patience: float | None = None) -> None:
        self.stop_recording()
        source, self._source = self._source, None
        if isinstance(source, Player):
            source.stop()  # its thread closes it, once it has stopped reading
        elif source:
            source.close()
        if self._thread:
            self._thread.join(patience)
        self._measures.clear()

    def _problem(self) -> str | None:
        return getattr(self._source, "problem", None)

    def _note_arrival(self, frame: Frame) -> None:
        self._arrivals[frame] = time.perf_counter()

    def _note_end(self) -> None:
        self._link.send(messages.ReachedEnd())

    def _follow(self, source: Source, limit: int | None) -> None:
        with reporting(self._link, messages.Closed()), source:
            for count, frame in enumerate(islice(source, limit)):
                self._track(source.index if isinstance(source, Player) else count, frame)
            if source is self._source:
                self._link.send(messages.ReachedLimit())
        self.stop_recording()

    def _track(self, index: int, frame: Frame) -> None:
        arrival = self._arrivals.pop(frame, time.perf_counter())
        pipeline = self._adjusted_pipeline()
        result = pipeline.update(frame, index)
        now = time.perf_counter()
        sides = {hand.side: hand.id for hand in reversed(result.hands)}
        stages, held = pipeline.tracker.timings, pipeline.interpreter.held
        self._measures.append(messages.Measure(index, sides, now, now - arrival, stages))
        # Copies, as a stream's thread adds cached values to a hand while it would be pickled.
        shown = [copy(hand.in_world(None)) for hand in result.hands]
        self._outlets.write(result, frame, held)
        # Frames after a jump are not shown, and a new pipeline knows nothing of the old one's.
        if events := self._told.catch_up(result.events, held):
            self._link.send(messages.Happened(result.time, events))
        if take := self._take:
            try:
                take.add(frame, result.hands)
            except HandcloudError:
                self.stop_recording()  # which meets the same failure, and reports it
        selection = pipeline.tracker.selection
        setup, rig = pipeline.setup, self._rig
        self._link.send(messages.Snapshot(index, frame, shown, setup, selection, rig, held))
