"""An H.264 video of the overlay."""

import io
import math
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction
from typing import Any, BinaryIO

import av
import cv2
import numpy as np

from handcloud.core.frame import Frame
from handcloud.outputs import writer
from handcloud.outputs.overlay import draw_hands
from handcloud.outputs.pace import playing_gap
from handcloud.tracking.hand import Hand
from handcloud.tracking.result import Result

_TICK = Fraction(1, 9000)
_QUEUED_FRAMES = 4


class _Spool(io.BytesIO):
    def seekable(self) -> bool:
        return False

    def move_to(self, file: BinaryIO) -> None:
        data = self.getvalue()
        self.seek(self.truncate(0))
        file.write(data)
        file.flush()


def _fitted(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    """At that size, with black bars: depth stands in for missing colour, whose shape may differ."""
    scale = min(width / picture.shape[1], height / picture.shape[0])
    size = [max(round(scale * side), 1) for side in picture.shape[1::-1]]
    left, top = (width - size[0]) // 2, (height - size[1]) // 2
    bars = top, height - size[1] - top, left, width - size[0] - left
    return cv2.copyMakeBorder(cv2.resize(picture, size), *bars, cv2.BORDER_CONSTANT)


class Writer(writer.Writer):
    """Frames keep their own times. The file is in fragments, so a cut one still plays."""

    def __init__(self, file: BinaryIO) -> None:
        # FFmpeg never meets the disk, as PyAV prints the errors of a file that it is given.
        self._file, self._muxed = file, _Spool()
        flags = {"movflags": "frag_keyframe+empty_moov", "flush_packets": "1"}
        self._container = av.open(self._muxed, "w", format="mp4", options=flags)
        options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "25", "g": "30"}
        self._stream = self._container.add_stream("libx264", 30, options, time_base=_TICK)
        self._codec = self._stream.codec_context
        self._codec.thread_count = 1  # more cost CPU time, and drawing is the slower step
        self._time, self._seconds, self._ticks = math.inf, 0.0, -1
        self._failure: OSError | None = None
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="handcloud-video")
        self._queued: deque[Future[None]] = deque()

    def write_result(self, result: Result, frame: Frame | None = None) -> None:
        """Draws and encodes on another thread, while the caller tracks the next frames."""
        assert frame
        if len(self._queued) == _QUEUED_FRAMES:
            self._queued.popleft().result()
        self._queued.append(self._worker.submit(self._encode, frame, tuple(result.hands)))

    def close(self) -> None:
        with self._container, self._worker:
            for encoding in self._queued:
                encoding.result()
            if self._ticks >= 0:
                self._container.mux(self._stream.encode())
        self._save()

    def _encode(self, frame: Frame, hands: Sequence[Hand]) -> None:
        overlay = draw_hands(frame, [hand.in_world(None) for hand in hands])
        if self._ticks < 0:
            height, width, _ = overlay.shape
            self._codec.width, self._codec.height = width + width % 2, height + height % 2
        else:
            self._seconds += playing_gap(self._time, frame.time)
        self._time, self._ticks = frame.time, max(round(self._seconds / _TICK), self._ticks + 1)
        overlay = _fitted(overlay, self._codec.width, self._codec.height)
        # OpenCV converts in a tenth of FFmpeg's time.
        planes: Any = cv2.cvtColor(overlay, cv2.COLOR_RGB2YUV_I420)
        picture = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
        picture.pts, picture.time_base = self._ticks, _TICK
        self._container.mux(self._stream.encode(picture))
        self._save()

    def _save(self) -> None:
        """No fragment follows one that did not fit."""
        if self._failure:
            raise self._failure
        try:
            self._muxed.move_to(self._file)
        except OSError as error:
            self._failure = error
            raise
