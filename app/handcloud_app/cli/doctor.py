"""`handcloud doctor`: what is there, and what to install for the rest."""

import argparse
import platform
from collections.abc import Callable
from functools import partial
from importlib.metadata import version

from handcloud.backends import GPU_BACKENDS, available_backends
from handcloud.backends.errors import BackendError
from handcloud.errors import CameraError, InputError
from handcloud.sources import find_cameras
from handcloud_app.cli import doctor_report
from handcloud_app.cli.source_options import add_source_arguments, open_from_arguments
from handcloud_assets import MODEL_FOLDER

_EVERY_CAMERA = "every camera found"
_NOT_SEARCHED = {"ros2": "rclpy ready; topics are not searched for, so give ros2://TOPIC"}


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "doctor",
        help="list cameras, SDKs and back ends",
        description="Lists cameras, SDKs and back ends, and what to install for each one missing.",
        epilog="example:\n  handcloud doctor --gpu\n  handcloud doctor --report > report.txt",
    )
    parser.add_argument(
        "--gpu",
        action="store_true",
        help="check and time the GPU back ends against the CPU; fails unless one passes",
    )
    parser.add_argument(
        "--report",
        action="store_true",
        help="add versions, and the modes and first second of SOURCE, for a bug report; "
        "it holds no pictures, serial numbers, user names or folders",
    )
    add_source_arguments(parser, default=_EVERY_CAMERA)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from handcloud.sources.cameras import realsense

    named = [] if args.source == _EVERY_CAMERA else [args.source]
    if named and not args.report:
        raise InputError(f"to examine {args.source}, add --report")
    cameras = find_cameras()
    specs = [spec for found in cameras.values() if isinstance(found, list) for spec in found]
    shown = doctor_report.censor([*specs, *named]) if args.report else str
    system = f"Python {platform.python_version()}, {platform.platform()}"
    print(f"handcloud {version('handcloud')}, {system}")
    print("\nCameras")
    for kind, found in cameras.items():
        if isinstance(found, CameraError):
            _row(kind, shown(f"unavailable: {found}"))
        else:
            none = _NOT_SEARCHED.get(kind, "SDK ready, no camera found")
            _row(kind, shown(f"found {', '.join(found)}") if found else none)
            for hindrance in realsense.hindrances() if kind == "realsense" else ():
                _row("", shown(hindrance))
    _row("simulated", "ready")
    print("\nBack ends")
    problems = available_backends()
    for name, problem in problems.items():
        installed = "installed; --gpu checks it" if name in GPU_BACKENDS else "ready"
        _row(name, shown(f"unavailable: {problem}") if problem else installed)
    if args.report:
        _report(args, named or specs, shown)
    if args.gpu:
        passes = [_check(name, shown) for name in GPU_BACKENDS if not problems[name]]
        if not any(passes):
            raise BackendError("no GPU back end can run; tracking uses the CPU")


def _report(args: argparse.Namespace, specs: list[str], shown: Callable[[str], str]) -> None:
    print("\nVersions")
    print("  " + ", ".join(f"{name} {number}" for name, number in doctor_report.versions().items()))
    for number, spec in enumerate(specs, 1):
        print(f"\nSource {number}: {doctor_report.label(spec)}", flush=True)
        opener = partial(open_from_arguments, argparse.Namespace(**vars(args) | {"source": spec}))
        for name, value in doctor_report.examine(opener, shown):
            _row(name, value)


def _check(backend: str, shown: Callable[[str], str]) -> bool:
    from handcloud.backends.passes import check_again

    print(f"\nChecking {backend} against the CPU", flush=True)
    check = check_again(backend, MODEL_FOLDER)
    for trial in check.trials:
        times = f"{trial.ms:6.2f} ms, CPU {trial.cpu_ms:6.2f} ms"
        shape = "x".join(map(str, trial.shape))
        _row(trial.network, f"{shape:<13}{times}, differs by {trial.error:.2%}")
    _row("result", shown(check.summary()))
    return not check.problem


def _row(name: str, state: str) -> None:
    print(f"  {name:<14}{state}")
