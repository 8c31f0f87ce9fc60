"""How a node's process is tied to whatever started it, and ended when it hangs. Linux does the ending."""

import ctypes
import os
import signal
import sys
from pathlib import Path

SUPERVISOR = "TANDEM_SUPERVISOR_PID"
BAD_INPUT = 2
"""The exit status of a node that refused its parameters or files."""

_PR_SET_PDEATHSIG = 1
_SIGEV_SIGNAL = 0


def ending_signals() -> list[signal.Signals]:
    """The signals on which to end cleanly. A closed terminal is one of them, except under `nohup`."""
    hangup = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]
    return [signal.SIGINT, signal.SIGTERM, *hangup]


def end_with_supervisor() -> None:
    """Have the kernel send this process SIGTERM when its supervisor ends, even by SIGKILL."""
    supervisor = os.environ.pop(SUPERVISOR, None)
    if supervisor is not None and sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
        if os.getppid() != int(supervisor):
            sys.exit("the supervisor has already ended")


def is_respawn(ticket: str) -> bool:
    """Use up the empty file that the launcher made for a node's first start. A respawn finds it gone."""
    if not ticket:
        return False
    try:
        Path(ticket).unlink()
    except OSError:
        return True
    return False


class _SignalEvent(ctypes.Structure):
    _fields_ = (
        ("value", ctypes.c_void_p),
        ("signal", ctypes.c_int),
        ("notify", ctypes.c_int),
        ("rest", ctypes.c_byte * 64),
    )


class Fuse:
    """A kernel timer that kills this process unless it is wound in time, so that a hang becomes a respawn.

    It sends SIGKILL, the one signal that also ends a process that is stopped or stuck inside a C library.
    """

    def __init__(self) -> None:
        self._timer = ctypes.c_void_p()
        self._library = ctypes.CDLL("librt.so.1", use_errno=True) if sys.platform == "linux" else None
        event = _SignalEvent(signal=signal.SIGKILL, notify=_SIGEV_SIGNAL)
        monotonic = 1
        if self._library and self._library.timer_create(monotonic, ctypes.byref(event), ctypes.byref(self._timer)):
            raise OSError(ctypes.get_errno(), "cannot create the hang timer")

    def wind(self, seconds: float) -> None:
        """Kill the process `seconds` from now, unless wound again. Zero disarms."""
        if self._library:
            interval_then_delay = (ctypes.c_long * 4)(0, 0, int(seconds), int(seconds % 1 * 1e9))
            self._library.timer_settime(self._timer, 0, interval_then_delay, None)
