"""The workers of one evaluation, and how they share the device."""

from __future__ import annotations

import contextlib
import enum
import os
import signal
from collections.abc import Sequence
from typing import Any

from wafer_harness.channel import Message
from wafer_harness.errors import Crowded
from wafer_harness.job import Job
from wafer_harness.judge import processes
from wafer_harness.judge.blame import BASELINE, KERNEL, ORACLE, Blame
from wafer_harness.judge.worker import Limits, Lost, Worker
from wafer_harness.native.source import is_native
from wafer_harness.tensors import mailbox
from wafer_harness.workers import seeds
from wafer_harness.workers.meter import Meter
from wafer_harness.workers.oracle import VAULT, Oracle
from wafer_harness.workers.role import Kit, Role
from wafer_harness.workers.runner import Runner

# Below this, a copy through the host takes about a millisecond, and sharing device memory is not worth its set-up.
_SHARE_FROM_BYTES = 8 << 20
_ENDING_SIGNALS = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}


class Sharing(enum.Enum):
    TOGETHER = "together"
    """All workers keep their buffers on the device."""
    IN_TURN = "in turn"
    """Each frees its device memory after every step, and tensors wait on the host."""
    ONE_CONTEXT = "one context"
    """Only one worker exists at a time, so each plays a block of rounds before the next one starts."""


class Crew:
    """Starts workers when they are first asked, and ends them together. Only one works at any moment."""

    def __init__(self, job: Job, library_descriptors: set[int]) -> None:
        self.sides = [KERNEL, BASELINE] if job.benchmark else [KERNEL]
        self.sharing = Sharing.TOGETHER
        self.device: Message = {}
        self.sources: dict[str, str] = {}
        self.blame = Blame(job, self.sources)
        self.maps_cuda = False
        self.interpreted = False
        """Whether a Triton kernel has run in the interpreter."""
        self.loaded: dict[str, Message] = {}
        """What each worker said as it first loaded."""
        self.shared_device_memory = False
        self.kernel_output = ""
        self.call_timeout = max(case.timeout for case in job.problem.cases)
        self.timing_core: int | None = None
        self._all_cores = os.sched_getaffinity(0)
        self._job = job
        self._library_descriptors = library_descriptors
        self._seed_store = seeds.create_store(job.seed)
        self._workers: dict[str, Worker] = {}
        self._unloaded: list[str] = []
        self._mailboxes: dict[str, list[int]] = {}
        self._shared_bytes = 0
        self._sharing_refused = False
        processes.adopt_orphans()

    @property
    def on_gpu(self) -> bool:
        return bool(self.device) and self.device["kind"] != "cpu"

    def ask(self, role: str, step: str, **arguments: Any) -> Message:
        """Runs one step in a worker and returns its value. Raises a Fault, a Refusal or Crowded."""
        if role not in self._workers:
            is_alone = self.sharing is Sharing.ONE_CONTEXT or self._job.measure
            self._start([role] if is_alone else [ORACLE, *self.sides])
        # The kernel comes last, so that nothing it does to the files can reach the others.
        while role in self._unloaded:
            first = self._unloaded.pop(0)
            self.loaded.setdefault(first, self.ask(first, "load"))
        self._send(role, step, arguments)
        return self._receive(role, step)

    def prepare(self, slots: int, room: int) -> None:
        """Makes mailboxes for `slots` rounds at once, of `room` bytes each."""
        if slots > max(1, len(self._mailboxes.get(KERNEL, ()))):
            self.dismiss()
            self._make_mailboxes(slots)
        if self.on_gpu and self.sharing is Sharing.TOGETHER and room >= max(_SHARE_FROM_BYTES, self._shared_bytes + 1):
            for side in self.sides:
                if not self._sharing_refused:
                    self._share(side, room)
            self._shared_bytes = room

    def leave_inputs(self, case: int, number: int) -> int:
        """Ends the workers, and returns a mailbox in host memory that holds one round's inputs for the kernel."""
        self.dismiss()
        self.ask(ORACLE, "draw", case=case, number=number, slot=0, sides=[KERNEL])
        self.dismiss(keep_mailboxes=True)
        return self._mailboxes[KERNEL][0]

    def pin_to_one_core(self) -> None:
        """For timing on the CPU. Only one process works at a time, so they lose nothing by sharing a core."""
        if self.on_gpu or self.timing_core is not None:
            return
        self.timing_core = processes.current_core()
        self._allow_cores({self.timing_core})

    def make_room(self, crowded: Crowded) -> None:
        """Moves to a more frugal way of sharing the GPU, or raises the final outcome if there is none."""
        self.dismiss()
        if self.sharing is Sharing.ONE_CONTEXT or self.device.get("kind") == "cpu":
            raise crowded.final
        first_step = self.sharing is Sharing.TOGETHER and not crowded.one_context
        self.sharing = Sharing.IN_TURN if first_step else Sharing.ONE_CONTEXT

    def dismiss(self, keep_mailboxes: bool = False) -> None:
        """Kills every worker and whatever it started."""
        masked = signal.pthread_sigmask(signal.SIG_BLOCK, _ENDING_SIGNALS)
        try:
            if self.timing_core is not None:  # several cores tear the processes down sooner
                self._allow_cores(self._all_cores)
                self.timing_core = None
            processes.kill_descendants([worker.pid for worker in self._workers.values()])
            if KERNEL in self._workers:
                self.kernel_output = self._workers[KERNEL].output() or self.kernel_output
            while self._workers:
                self._workers.popitem()[1].close()
            self._shared_bytes = 0
            while self._mailboxes and not keep_mailboxes:
                for fd in self._mailboxes.popitem()[1]:
                    os.close(fd)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, masked)

    def reveal_seed(self) -> int:
        """The secret seed. No runner may be started after this."""
        return seeds.read_secret(self._seed_store)

    def _share(self, side: str, size: int) -> None:
        self.ask(ORACLE, "attach", side=side)
        offer = self.ask(side, "share", size=size)
        self._workers[side].shared_files += offer.get("handle", {}).get("files", [])
        if self.ask(ORACLE, "attach", side=side, **offer)["attached"]:
            self.shared_device_memory = True
            return
        self._sharing_refused = True
        if offer:
            self.ask(side, "unshare", handle=offer["handle"])

    def _allow_cores(self, cores: set[int]) -> None:
        for pid in (0, *(worker.pid for worker in self._workers.values())):
            with contextlib.suppress(ProcessLookupError):
                os.sched_setaffinity(pid, cores)

    def _make_mailboxes(self, slots: int) -> None:
        owners = self.sides if self.sharing is Sharing.TOGETHER else [*self.sides, VAULT]
        self._mailboxes = {owner: [mailbox.create() for _ in range(slots)] for owner in owners}

    def _start(self, roles: Sequence[str]) -> None:
        if self._workers:
            self.dismiss(keep_mailboxes=True)
        if not self._mailboxes:
            self._make_mailboxes(1)
        for role in roles:
            self._workers[role] = self._fork(role)
            self._send(role, "open", {})  # so that it opens the device while the next one is forked
        self._unloaded = [role for role in (ORACLE, BASELINE, KERNEL) if role in roles]
        for role in roles:
            self.device = self._receive(role, "open")["device"]
        self.blame.on_gpu = self.on_gpu

    def _fork(self, role: str) -> Worker:
        job = self._job
        mailboxes = self._mailboxes if role == ORACLE else {role: self._mailboxes[role]}
        seed_store = self._seed_store if role == ORACLE else None

        def make_role(channel: int, entered: memoryview[float]) -> Role:
            frugal, alone = self.sharing is not Sharing.TOGETHER, self.sharing is Sharing.ONE_CONTEXT
            kit = Kit(job, channel, entered, mailboxes, seed_store, frugal, alone)
            if job.measure:
                return Meter(kit)
            files = {KERNEL: job.problem.kernel, BASELINE: job.against}
            if role == ORACLE:
                return Oracle(kit, [side for side, file in files.items() if is_native(file)])
            return Runner(kit, files[role])

        keep = {fd for fds in mailboxes.values() for fd in fds} | ({seed_store} if seed_store else set())
        return Worker(make_role, keep | self._library_descriptors, self.sources)

    def _send(self, role: str, step: str, arguments: Message) -> None:
        self._workers[role].send({"step": step, "arguments": arguments, "map_cuda": self.maps_cuda})

    def _receive(self, role: str, step: str) -> Message:
        try:
            reply = self._workers[role].receive(Limits(self.call_timeout, self._job.compile_timeout))
        except Lost as lost:
            raise self.blame.for_loss(role, step, lost) from None
        if "value" not in reply:
            raise self.blame.for_reply(role, step, reply)
        self.maps_cuda |= bool(reply.get("map_cuda"))
        self.interpreted |= bool(reply.get("interpreted"))
        return dict(reply["value"])
