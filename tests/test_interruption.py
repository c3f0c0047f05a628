"""Signals are sent only within a child process, which prints what it met."""

import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def run(code):
    start = (
        "import os, signal, threading, time\n"
        "from handcloud.interruption import *\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    )
    command = [sys.executable, "-c", start + textwrap.dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.stderr == ""
    return done.returncode, done.stdout.split()


def test_ctrl_c_inside_a_kernel_is_a_keyboard_interrupt():
    """numba calls Python to return arrays, which is where the signal's handler runs."""
    code = """
        import numba, numpy as np
        @numba.njit(nogil=True)
        def kernel(flags):
            flags[0] = 1
            while not np.sort(flags[1:])[0]:
                pass
            return np.zeros(3), np.zeros(3)
        def press(flags):
            while not flags[0]:
                time.sleep(0.001)
            signal.raise_signal(signal.SIGINT)
            flags[1] = 1
        kernel(np.ones(2))
        for guard in (stoppable, plain_interrupts):
            flags = np.zeros(2)
            threading.Thread(target=press, args=(flags,)).start()
            try:
                with guard():
                    kernel(flags)
                    while True:
                        time.sleep(0.01)
            except BaseException as error:
                print(type(error).__name__)
    """
    assert run(code) == (0, ["KeyboardInterrupt"] * 2)


def test_a_signal_that_a_destructor_swallows_is_raised_again():
    code = """
        class Litter:
            def __del__(self):
                signal.raise_signal(signal.SIGINT)
        try:
            with stoppable():
                Litter()
                while True:
                    time.sleep(0.01)
        except KeyboardInterrupt:
            print("stopped")
    """
    assert run(code) == (0, ["stopped"])


def test_signals_wait_for_a_held_block_count_once_and_can_insist():
    code = """
        import handcloud.interruption as module
        with stoppable():
            try:
                with uninterrupted():
                    signal.raise_signal(signal.SIGHUP)
                    print("whole")
                print("too late")
            except KeyboardInterrupt:
                signal.raise_signal(signal.SIGINT)
                print("finished", flush=True)
            module.PATIENCE_SECONDS = -1
            signal.raise_signal(signal.SIGINT)
            print("still here")
    """
    assert run(code) == (130, ["whole", "finished"])


def test_nohup_is_respected():
    code = """
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        with stoppable():
            signal.raise_signal(signal.SIGHUP)
            print("running")
    """
    assert run(code) == (0, ["running"])


def test_a_second_signal_spares_the_exit_of_a_stopped_process():
    program = """
import atexit, signal
from handcloud.interruption import stoppable

atexit.register(signal.raise_signal, signal.SIGTERM)
try:
    with stoppable(last=True):
        signal.raise_signal(signal.SIGTERM)
except KeyboardInterrupt:
    signal.raise_signal(signal.SIGTERM)
    raise SystemExit(130)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 130
