"""Azure Kinect recordings, through PyAV and without Microsoft's SDK."""

from array import array
from collections.abc import Iterator
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from tqdm import tqdm

from handcloud.core.frame import Frame
from handcloud.errors import InputError, reworded, warn_of_cut
from handcloud.sources.azure_calibration import azure_color_lens, azure_lens
from handcloud.sources.clip import Reader
from handcloud.sources.color import StoredColor, no_color
from handcloud.sources.files.color_codecs import decode_compressed, decode_raw

_DAMAGE = (av.FFmpegError, StopIteration, ValueError)


class AzureMkvReader(Reader):
    """Times are seconds since the first depth frame."""

    def __init__(self, path: Path, *, color: bool = False) -> None:
        self._path = path
        self._color: StoredColor | None = None
        faults = (av.FFmpegError, UnicodeError, AttributeError)  # the last: an unknown codec
        with reworded(InputError, f"cannot read {path}", *faults), ExitStack() as opened:
            file = opened.enter_context(_open(path))
            self._depth = _Track(file, self._find(file.streams.video, "title", "DEPTH"))
            attached = self._find(file.streams.attachments, "filename", "calibration.json")
            calibration = attached.data.rstrip(b"\0")
            self._lens = azure_lens(calibration, self._depth.size)
            tracks = {self._depth.stream.index: self._depth}
            colors = [s.index for s in file.streams.video if s.metadata.get("title") == "COLOR"]
            self.has_color = bool(colors)
            if color and colors:  # with a place of its own in the file
                again = opened.enter_context(_open(path))
                tracks[colors[0]] = _Track(again, again.streams[colors[0]])
            _index(file, tracks)
            if not self._depth.stamps:
                raise InputError(f"{path} has no depth frames")
            if color:
                if not (colors and tracks[colors[0]].stamps):
                    raise no_color(path, "it was recorded without")
                self._color = self._stored_color(tracks[colors[0]], calibration)
            self._opened = opened.pop_all()
        self.length = len(self._depth.stamps)
        missing = (file.duration or 0) / av.time_base - float(self._depth.seconds(-1))
        if missing > 0.5:
            warn_of_cut(path, self.length, f"the depth of its last {missing:.1f} s is lost")

    def read(self, index: int) -> Frame:
        with reworded(InputError, f"{self._path}: frame {index} is damaged", *_DAMAGE):
            (picture,) = self._depth.packet(index).decode()
        seconds = float(self._depth.seconds(index) - self._depth.seconds(0))
        # Asking for a format would start FFmpeg's scaler, whose threads hang a forked child.
        frame = self._lens.frame(picture.to_ndarray(), seconds)
        return self._color.added_to(frame) if self._color else frame

    def close(self) -> None:
        self._opened.close()

    def _stored_color(self, track: "_Track", calibration: bytes) -> StoredColor:
        encoding = track.stream.metadata.get("K4A_COLOR_MODE", "MJPG").partition("_")[0]

        def decode(number: int) -> np.ndarray:
            name = f"{self._path}: colour picture {number}"
            with reworded(InputError, f"{name} is damaged", *_DAMAGE):
                data = bytes(track.packet(number))
            if encoding == "MJPG":
                return decode_compressed(name, data)
            return decode_raw(name, data, encoding, track.size)

        start = self._depth.seconds(0)
        times = (float(track.seconds(number) - start) for number in range(len(track.stamps)))
        return StoredColor(azure_color_lens(calibration, track.size), times, decode)

    def _find(self, streams: Any, key: str, value: str) -> Any:
        for stream in streams:
            if stream.metadata.get(key) == value:
                return stream
        raise InputError(f"{self._path} is not an Azure Kinect depth recording: it has no {value}")


class _Track:
    """The packets of one stream, by number."""

    def __init__(self, file: Any, stream: Any) -> None:
        self._file, self.stream = file, stream
        self.size = stream.codec_context.width, stream.codec_context.height
        self.stamps = array("q")
        self._following: Iterator[Any] = iter(())
        self._next = -1

    def seconds(self, index: int) -> Fraction:
        return self.stamps[index] * self.stream.time_base

    def packet(self, index: int) -> Any:
        stamp = self.stamps[index]
        if index != self._next:
            self._file.seek(stamp, stream=self.stream)
            self._following = (each for each in self._file.demux(self.stream) if each.size)
        self._next = index + 1
        return next(each for each in self._following if each.pts == stamp)


def _open(path: Path) -> Any:
    return av.open(str(path.absolute()), format="matroska")


def _index(file: Any, tracks: dict[int, _Track]) -> None:
    """Matroska keeps no count, and the camera drops frames now and then."""
    packets = file.demux(*(file.streams[number] for number in tracks))
    for packet in tqdm(packets, "indexing", unit=" pictures", delay=1, disable=None):
        if packet.size:
            tracks[packet.stream.index].stamps.append(packet.pts)
