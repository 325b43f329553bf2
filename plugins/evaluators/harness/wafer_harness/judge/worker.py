"""A worker process as the judge sees it: start it, ask it, and learn how it died."""

from __future__ import annotations

import contextlib
import fcntl
import mmap
import os
import re
import select
import signal
import socket
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field

from wafer_harness import channel, memory_file
from wafer_harness.channel import Message
from wafer_harness.errors import Cancelled, Refusal
from wafer_harness.judge import processes, stacks
from wafer_harness.workers import serve, stack_dump
from wafer_harness.workers.role import Role

_TICK_MS = 50
_LOG_TAIL_BYTES = 16 << 10
_LOG_LIMIT_BYTES = 4 << 20

_exit = os._exit


@dataclass
class Lost(Exception):
    """A worker died ("crash"), hung ("timeout") or was killed by Linux for its memory ("memory")."""

    kind: str
    message: str
    frames: list[stacks.Frame] = field(default_factory=list)


@dataclass(frozen=True)
class Limits:
    call: float
    """Seconds for one stretch of user code."""
    compile: float
    """Seconds for a stretch that is seen to be compiling, and for the harness's own work."""


class Worker:
    """One forked process in a process group of its own. It is stopped whenever it is not being asked."""

    def __init__(
        self, make_role: Callable[[int, memoryview[float]], Role], keep: set[int], sources: dict[str, str]
    ) -> None:
        """`keep` is the descriptors that it may inherit. `sources` collects the user's files that it runs."""
        self.shared_files: list[str] = []
        """PyTorch's counters for shared GPU memory, which a killed process leaves in /dev/shm."""
        self._sources = sources
        self._log = memory_file.create("wafer-log")
        self._dump = memory_file.create("wafer-dump")
        for fd in (self._log, self._dump):
            fcntl.fcntl(fd, fcntl.F_SETFL, os.O_APPEND)
        self._entered = memoryview(mmap.mmap(-1, 8)).cast("d")
        self._kills_before = processes.out_of_memory_kills()
        self._channel, theirs = (end.detach() for end in socket.socketpair())

        self.pid = os.fork()
        if self.pid == 0:
            self._become(make_role, theirs, keep | {theirs, self._log, self._dump})
        os.close(theirs)
        with contextlib.suppress(OSError):
            os.setpgid(self.pid, self.pid)
        self._reader = channel.Reader(self._channel)
        self._poll = select.poll()
        self._poll.register(self._channel, select.POLLIN)
        self._poll.register(0, select.POLLIN)

    def send(self, request: Message) -> None:
        with contextlib.suppress(OSError):  # if it has died, `receive` says how
            channel.send(self._channel, request)
        self._signal(signal.SIGCONT)

    def receive(self, limits: Limits) -> Message:
        """Waits for the reply. Afterwards no thread or child of the worker runs during another's turn."""
        deadline = _Deadline(limits)
        while (message := self._take()) is None:
            ready = dict(self._poll.poll(_TICK_MS))
            if 0 in ready and not os.read(0, 4096):
                raise Cancelled
            if self._channel in ready:
                if not self._reader.fill():
                    raise self._post_mortem()
            elif self._status() is not None:  # a child of its own may hold the channel open
                raise self._post_mortem()
            else:
                self._trim_log()
                self._enforce(deadline)
        self._signal(signal.SIGSTOP)
        return message

    def output(self) -> str:
        """The end of what user code has printed."""
        size = os.fstat(self._log).st_size
        text = os.pread(self._log, _LOG_TAIL_BYTES, max(0, size - _LOG_TAIL_BYTES)).decode(errors="replace")
        return text.partition("\n")[2] or text if size > _LOG_TAIL_BYTES else text

    def close(self) -> None:
        """Frees what the judge holds, once the process has been killed."""
        for fd in (self._channel, self._log, self._dump):
            os.close(fd)
        for name in self.shared_files:
            if re.fullmatch(rf"/torch_{self.pid}_\w+", name):
                with contextlib.suppress(OSError):
                    os.unlink("/dev/shm" + name)

    def _become(self, make_role: Callable[[int, memoryview[float]], Role], own_channel: int, keep: set[int]) -> None:
        try:
            os.setpgid(0, 0)
            processes.die_with_parent()
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                signal.signal(number, signal.SIG_DFL)
            for fd in processes.open_descriptors() - keep:
                os.close(fd)
            serve.redirect(self._log, self._dump)
            serve.serve(make_role(own_channel, self._entered))
        except BaseException:
            traceback.print_exc()
        finally:
            _exit(1)

    def _take(self) -> Message | None:
        try:
            while (message := self._reader.take()) is not None and "source" in message:
                path, text = str(message["source"]), str(message["text"])
                if self._sources.setdefault(path, text) != text:
                    raise Refusal.input(f"{path} changed during the evaluation", "Run it again.")
        except (ValueError, KeyError, RecursionError):
            raise Lost("crash", "wrote into the harness's own channel") from None
        return message

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, number)

    def _status(self) -> os.waitid_result | None:
        # It stays a zombie until the crew ends, so that its number cannot go to another process meanwhile.
        return os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)

    def _frames(self) -> list[stacks.Frame]:
        return stacks.parse(os.pread(self._dump, 1 << 20, 0).decode(errors="replace"))

    def _post_mortem(self) -> Lost:
        patience = time.monotonic() + 2
        while (status := self._status()) is None and time.monotonic() < patience:
            time.sleep(0.002)
        if status is None:
            return Lost("crash", "closed the harness's own channel")
        if status.si_code == os.CLD_EXITED:
            return Lost(
                "crash", f"ended its process with status {status.si_status} instead of returning", self._frames()
            )
        if status.si_status == signal.SIGKILL and processes.out_of_memory_kills() > self._kills_before:
            return Lost("memory", "was killed by Linux for lack of memory")
        name = next((known.name for known in signal.Signals if known == status.si_status), f"signal {status.si_status}")
        return Lost("crash", f"died of {name} ({signal.strsignal(status.si_status)})", self._frames())

    def _enforce(self, deadline: _Deadline) -> None:
        entered = self._entered[0]
        if not deadline.is_due(entered):
            return
        os.ftruncate(self._dump, 0)
        os.kill(self.pid, stack_dump.DUMP_SIGNAL)
        time.sleep(0.1)
        frames = self._frames()
        os.ftruncate(self._dump, 0)
        if self._entered[0] != entered or self._poll.poll(0):
            return
        message = deadline.judge(entered, bool(entered) and stacks.is_compiling(self.pid, frames, self._sources))
        if message:
            raise Lost("timeout", message, frames)

    def _trim_log(self) -> None:
        if os.fstat(self._log).st_size > _LOG_LIMIT_BYTES:
            tail = self.output().encode()
            os.ftruncate(self._log, 0)
            os.write(self._log, tail)


class _Deadline:
    """The time limit of one request. `entered` is when the worker went into user code, or 0 outside it."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._started = time.monotonic()
        self._last_look = 0.0
        self._excused_at = 0.0
        self._was_compiling = False

    def is_due(self, entered: float) -> bool:
        """Whether it is time to look at what the worker is doing."""
        now = time.monotonic()
        period = min(self._limits.call, self._limits.compile)
        return bool(entered and now > max(entered, self._last_look) + period) or now > self._started + self._overall()

    def judge(self, entered: float, compiling: bool) -> str | None:
        """Returns what to say if the worker is out of time. After compiling, a call gets one more full period."""
        now = self._last_look = time.monotonic()
        if compiling and now > entered + self._limits.compile:
            return f"was still compiling after {self._limits.compile:g} s (--compile-timeout)"
        if now > self._started + self._overall():
            return f"did not answer within {self._overall():g} s"
        if compiling or self._was_compiling:
            self._excused_at = now
        self._was_compiling = compiling
        if now > max(entered, self._excused_at) + self._limits.call:
            return f"did not return within {self._limits.call:g} s (--timeout)"
        return None

    def _overall(self) -> float:
        """A request may run user code a few dozen times, and copying gigabytes takes its time too."""
        return self._limits.compile + 30 * self._limits.call + 600
