"""What every calibration offers, so that one command or dialog can guide them all."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from handcloud.core.frame import Frame
from handcloud.errors import HandcloudError

Result = TypeVar("Result")

PATIENCE_SECONDS = 60.0
"""A camera is given this long; a user who follows the advice needs about ten."""


class CalibrationError(HandcloudError):
    """The frames do not allow a result. The message says what to do."""


class Procedure(ABC, Generic[Result]):
    """Show `advice` and `add` frames until it is `done` or the frames run out; then `finish`."""

    @property
    @abstractmethod
    def advice(self) -> str:
        """What the user should do now."""

    @property
    @abstractmethod
    def progress(self) -> float:
        """From 0 to 1."""

    @property
    def done(self) -> bool:
        """Whether it has all the frames that it wants."""
        return self.progress >= 1

    @abstractmethod
    def add(self, frame: Frame) -> None:
        """Takes the next frame, in about the time that tracking it would take."""

    @abstractmethod
    def finish(self) -> Result:
        """The result, for `save`. It takes seconds, so keep it off a window's thread.

        Raises:
            CalibrationError: the frames so far do not allow one.
        """

    @abstractmethod
    def describe(self, result: Result) -> str:
        """A few lines for the user."""
