"""The worker that calls one side: the kernel, or what it is timed against."""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import random
from collections.abc import Callable
from time import monotonic

import torch

from wafer_harness.channel import Message
from wafer_harness.devices.gpu import Gpu
from wafer_harness.job import COMPILED
from wafer_harness.native.entry import NativeEntry
from wafer_harness.native.source import is_native
from wafer_harness.tensors.inputs import Inputs
from wafer_harness.tensors.mailbox import Mailbox
from wafer_harness.workers import extensions, models
from wafer_harness.workers.entries import Entry, PythonEntry
from wafer_harness.workers.reference import CALL_SEED
from wafer_harness.workers.role import KERNEL_MODULE, REFERENCE_MODULE, Kit, Role
from wafer_harness.workers.tamper import Seal, out_of_sight
from wafer_harness.workers.user_code import find_function

_MAX_BALLAST_BYTES = 4 << 20
_HEAP_ROOMS = 32
_SPARE_CALLS = 2
_SPARE_BELOW_NS = 5_000_000
_random = random.SystemRandom()


class Runner(Role):
    """Copies each round's inputs into buffers of its own, calls, and copies the output away at once."""

    def __init__(self, kit: Kit, kernel: str | None) -> None:
        """Runs the kernel in the file `kernel`, or the reference: with None as it is, with COMPILED compiled."""
        super().__init__(kit)
        self._compiles = kernel == COMPILED
        self._kernel = None if self._compiles else kernel
        self._entry: Entry
        self._notes: Message = {}
        self._rehearsal: Inputs | None = None
        self._ballast: list[torch.Tensor | None] = [None] * 8
        self.make_importable(None if is_native(kernel) else self._kernel)

    def load(self) -> Message:
        self._seal = Seal()
        if self._kernel and is_native(self._kernel):
            self._entry = NativeEntry(self._kernel, self.kit.job, self.device, self.gate, self.report_source)
        else:
            self._entry = PythonEntry(self._load_function(), self.device)
        self._seal.check()
        return self._notes | self._entry.describe()

    def share(self, size: int) -> Message:
        """Makes a device buffer for the mailbox, with a few random bytes by which the oracle recognises it."""
        mailbox = self._mailbox(0)
        mailbox.device_buffer = None
        if isinstance(self.device, Gpu):
            buffer = self.device.allocate(size)
            proof = list(os.urandom(16))
            self.device.copy(buffer[: len(proof)], torch.tensor(proof, dtype=torch.uint8, device="cpu"))
            self.device.synchronize()
            with contextlib.suppress(RuntimeError):
                handle = self.device.share(buffer)
                mailbox.device_buffer = buffer
                return {"handle": handle, "proof": proof}
        return {}

    def unshare(self, handle: object) -> Message:
        """Gives up the buffer of a handle that the oracle could not open."""
        assert isinstance(self.device, Gpu)
        with contextlib.suppress(RuntimeError):
            self.device.unshare(handle)
        self._mailbox(0).device_buffer = None
        return {}

    def warm_up(self, slot: int, seconds: float, keep: bool, core: int | None) -> Message:
        """Calls again and again on inputs that will never be timed. With `keep`, they serve for rehearsals."""
        self._seal.pin(core)
        with out_of_sight():
            arrived = Inputs.receive(self._mailbox(slot))
            self._rehearsal = arrived.clone(self.device) if keep else None
            if keep:  # the heap would grow by about this much while it is timed
                self.device.allocate(min(_HEAP_ROOMS * arrived.room(), _MAX_BALLAST_BYTES)).zero_()
        self._repeat(arrived, seconds)
        return {}

    def call(self, slot: int, refill: bool, timed: bool, strict: bool, rehearsal_seconds: float) -> Message:
        """The one call of a round whose output is sent."""
        if rehearsal_seconds and self._rehearsal:
            self._scatter(self._rehearsal)
            self._repeat(self._rehearsal, rehearsal_seconds)
            refill = True
        with out_of_sight():
            arrived = Inputs.receive(self._mailbox(slot))
        output, timing = self._call(arrived, refill, timed, strict)
        with out_of_sight():
            self._entry.inspect()
            self._entry.outputs(output).send(self._mailbox(slot))
        self._seal.check()
        return timing

    def call_unchecked(self) -> Message:
        """A call for a tool to watch. It leaves the inputs in the mailbox."""
        self._call(Inputs.receive(self._mailbox(0)), refill=False, timed=False, strict=False)
        return {}

    def call_profiled(self, trace: str | None) -> Message:
        """Calls twice, so that the first can compile and tune. A profiler sees only the second call itself.

        That is PyTorch's own, which writes the file `trace`, or else one that wraps this process.
        """
        self.call_unchecked()
        call = self._entry.stage(Inputs.receive(self._mailbox(0)), refill=True)
        self.device.seed(CALL_SEED)
        self.device.synchronize()
        with self.device.tracing(trace) if trace else self.device.profiling():
            with self.gate(self._entry.as_default):
                call()
            self.device.synchronize()
        return {}

    def audit(self, slot: int) -> Message:
        """A call whose inputs arrive, and whose output is taken, in the main stream's order and no other.

        Work on another stream that starts before the call or ends after it gives a wrong output here.
        """
        assert isinstance(self.device, Gpu)
        with out_of_sight():
            self.device.prepare_timing()
            staged = Inputs.receive(self._mailbox(slot)).clone(self.device)
            if not self._entry.can_take(staged):
                self._entry.stage(staged, refill=False)
            self.device.synchronize()
            self.device.stall()
            call = self._entry.stage(staged, refill=True)
            self.device.seed(CALL_SEED)
        with self.gate(self._entry.as_default):
            output = call()
            with out_of_sight():
                snapshot = self._entry.outputs(output).snapshot(self.device)
        with out_of_sight():
            self._entry.inspect()
            snapshot.send(self._mailbox(slot))
        return {}

    def tidy(self) -> None:
        if self.kit.frugal and hasattr(self, "_entry"):
            self._entry.release()
        super().tidy()

    def _load_function(self) -> Callable[[object], object]:
        job = self.kit.job
        if self._kernel:
            extensions.prepare(self._kernel, job.state_folder)
        if job.problem.form == "model":
            model = models.load_side(not self._kernel, job, self.device, self.gate)
            self._notes["weights"] = models.fingerprint(model)
            return models.calling(self._compiled(model))
        if self._kernel:
            return find_function(self.gate.load(KERNEL_MODULE), job.problem.kernel_function)
        return self._compiled(find_function(self.gate.load(REFERENCE_MODULE), job.problem.reference_function))

    def _compiled(self, function: Callable[..., object]) -> Callable[..., object]:
        if not self._compiles:
            return function
        # Each case gets code for its own sizes. Past its limit of versions, the compiler would silently give up.
        importlib.import_module("torch._dynamo").config.cache_size_limit = 8 + 4 * len(self.kit.job.problem.cases)
        return torch.compile(function, dynamic=False)

    def _call(self, inputs: Inputs, refill: bool, timed: bool, strict: bool) -> tuple[object, Message]:
        with out_of_sight():
            call = self._entry.stage(inputs, refill)
            if timed:
                self.device.prepare_timing()
            self.device.seed(CALL_SEED)
            self.device.synchronize()
        gc.disable()
        try:
            with self.gate(self._entry.as_default):
                return self.device.time(call, strict) if timed else (call(), {})
        finally:
            gc.enable()

    def _repeat(self, inputs: Inputs, seconds: float) -> None:
        deadline = monotonic() + seconds
        # A call that touches new pages is slow enough to use up the time by itself.
        spare_calls = _SPARE_CALLS if seconds else 0
        while monotonic() < deadline:
            _, timing = self._call(inputs, refill=True, timed=True, strict=False)
            if timing.get("page_faults") and spare_calls and timing["ns"] < _SPARE_BELOW_NS:
                spare_calls -= 1
                deadline = max(deadline, monotonic() + seconds / 2)

    def _scatter(self, inputs: Inputs) -> None:
        """Moves the buffers, and with them the kernel's temporaries, to random addresses.

        Their places in a CPU's cache are worth several percent. If they stayed the same, that would be a
        lasting bias between the sides, and not noise that averages out.
        """
        size = _random.randrange(1 + min(2 * inputs.room(), _MAX_BALLAST_BYTES))
        with out_of_sight():
            self._ballast[_random.randrange(len(self._ballast))] = self.device.allocate(size)
            self._entry.stage(inputs, refill=False)

    def _mailbox(self, slot: int) -> Mailbox:
        (mailboxes,) = self.mailboxes.values()
        return mailboxes[slot]
