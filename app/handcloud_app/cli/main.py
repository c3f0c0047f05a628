"""Parses the command line, runs a command, and reports its problems in one line each."""

import argparse
import atexit
import gc
import importlib
import io
import os
import re
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any, NoReturn

# Modules of this package. `add_parser(subparsers)` sets `run(args)` as a default, and puts an
# example in the epilog. --help imports every one, so heavy imports go inside `run`.
COMMANDS = (
    "view",
    "track",
    "record",
    "calibrate",
    "teach",
    "report",
    "evaluate",
    "bench",
    "train",
    "papers",
    "doctor",
)


class _Parser(argparse.ArgumentParser):
    """Each command's parser is of this class too."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, **settings)
        # By itself, argparse takes a list such as -0.3,-0.2 for an unknown option.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf)")

    def error(self, message: str) -> NoReturn:
        _say("error", f"{message}; see {self.prog} --help")
        self.exit(2)


def build_parser(words: Sequence[str] = ()) -> argparse.ArgumentParser:
    """If `words` start with a command, it knows only that one, which is quicker."""
    parser = _Parser(
        prog="handcloud",
        description="Tracks hands in 3D with a depth camera.",
        epilog="example:\n  handcloud track simulated -o hands.mp4",
    )
    parser.add_argument("--version", action="version", version=version("handcloud"))
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in words[:1] if words and words[0] in COMMANDS else COMMANDS:
        importlib.import_module(f"{__package__}.{name}").add_parser(subparsers)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and returns the exit status."""
    if arguments is None and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # before and after the command: just end
    if arguments is None:  # or Python searches all of numba for garbage as it exits
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
    # Importing handcloud takes long enough for Ctrl-C to fall in it.
    from handcloud.errors import HandcloudError, HandcloudWarning, error_text
    from handcloud.interruption import INTERRUPTED, stoppable

    try:
        words = sys.argv[1:] if arguments is None else arguments
        args = build_parser(words).parse_args(words)
        with (
            warnings.catch_warnings(action="always", category=HandcloudWarning),
            stoppable(last=arguments is None),
        ):
            warnings.showwarning = lambda message, *_, **__: _say("warning", message)
            status = args.run(args) or 0
        print(end="", flush=True)
        return status
    except BrokenPipeError:
        pass  # the reader has left, as `head` does
    except (HandcloudError, OSError) as error:
        _say("error", error_text(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    try:
        print(end="", flush=True)
    except OSError:  # Python would complain again on flushing at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 1


def _say(level: str, message: object) -> None:
    from tqdm import tqdm

    with suppress(OSError):  # the terminal may be gone, and files are still to be finished
        tqdm.write(f"handcloud: {level}: {' '.join(str(message).splitlines())}", file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
