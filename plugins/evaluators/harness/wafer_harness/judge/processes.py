"""Makes sure that nothing which user code started outlives the evaluation."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import time
from typing import NamedTuple

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
# A process stuck in the GPU driver cannot be killed at once. It will go when the driver lets it.
_PATIENCE_SECONDS = 5.0

_libc = ctypes.CDLL(None)


class Process(NamedTuple):
    pid: int
    name: str


def adopt_orphans() -> None:
    """A daemon that user code leaves behind becomes this process's child, where it can be found."""
    _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent() -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def current_core() -> int:
    core: int = _libc.sched_getcpu()
    allowed = os.sched_getaffinity(0)
    return core if core in allowed else min(allowed)


def open_descriptors() -> set[int]:
    listed = map(int, os.listdir("/proc/self/fd"))
    return {fd for fd in listed if os.path.lexists(f"/proc/self/fd/{fd}")}  # the listing had one of its own


def descendants(root: int) -> list[Process]:
    children: dict[int, list[Process]] = {}
    for entry in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{entry}/stat", errors="replace") as file:
            head, _, tail = file.read().rpartition(")")
            children.setdefault(int(tail.split()[1]), []).append(Process(int(entry), head.partition("(")[2]))
    found = list(children.get(root, ()))
    for process in found:
        found.extend(children.get(process.pid, ()))
    return found


def kill_descendants(known: list[int]) -> None:
    """Kills and reaps everything below this process. /proc is searched only if `known` was not all."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    victims = known
    while time.monotonic() < deadline:
        for pid in victims:
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        searched_at = time.monotonic()
        while time.monotonic() < searched_at + 0.05:
            try:
                if os.waitpid(-1, os.WNOHANG)[0] == 0:
                    time.sleep(0.0005)
            except ChildProcessError:
                return
        victims = [process.pid for process in descendants(os.getpid())]


def out_of_memory_kills() -> int:
    """How many processes Linux has killed for lack of memory since it started."""
    with contextlib.suppress(OSError), open("/proc/vmstat") as file:
        return next((int(line.split()[1]) for line in file if line.startswith("oom_kill ")), 0)
    return 0
