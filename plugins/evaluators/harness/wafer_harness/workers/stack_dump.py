"""Makes a worker write its stacks when it crashes, exits or is asked to. judge/stacks.py reads them."""

from __future__ import annotations

import ctypes
import faulthandler
import os
import signal

DUMP_SIGNAL = signal.SIGRTMIN + 4
"""Works even while the worker is stuck in native code."""

_FATAL_SIGNALS = (signal.SIGSEGV, signal.SIGFPE, signal.SIGABRT, signal.SIGBUS, signal.SIGILL)

_libc = ctypes.CDLL(None)
_dumps: list[int] = []


def enable(dump: int) -> None:
    _dumps.append(dump)
    faulthandler.enable(dump)
    faulthandler.register(DUMP_SIGNAL, dump)

    leave = os._exit

    def leave_with_trace(status: int) -> None:
        faulthandler.dump_traceback(dump, all_threads=False)
        leave(status)

    os._exit = leave_with_trace  # type: ignore[assignment]


def add_native_frames(handler: object, descriptor: ctypes.c_int) -> None:
    """Puts a C function, which writes to `descriptor`, behind Python's handlers, so that they pass each signal on."""
    for dump in _dumps:
        descriptor.value = dump
        faulthandler.disable()
        faulthandler.unregister(DUMP_SIGNAL)
        for number in _FATAL_SIGNALS:
            _libc.sysv_signal(number, handler)  # it serves once, and then the signal kills
        _libc.signal(DUMP_SIGNAL, handler)
        faulthandler.enable(dump)
        faulthandler.register(DUMP_SIGNAL, dump, chain=True)
