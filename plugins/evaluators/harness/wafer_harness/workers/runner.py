"""The worker that calls one side: the kernel, or what it is timed against."""

from __future__ import annotations

import contextlib
import gc
import os
from functools import partial
from time import monotonic

import torch

from wafer_harness.channel import Message
from wafer_harness.devices.gpu import Gpu
from wafer_harness.tensors.inputs import Inputs
from wafer_harness.tensors.mailbox import Mailbox
from wafer_harness.tensors.outputs import Outputs
from wafer_harness.workers.reference import CALL_SEED
from wafer_harness.workers.role import KERNEL_MODULE, REFERENCE_MODULE, Kit, Role
from wafer_harness.workers.tamper import Seal, out_of_sight
from wafer_harness.workers.user_code import find_function


class Runner(Role):
    """Copies each round's inputs into buffers of its own, calls, and copies the output away at once."""

    def __init__(self, kit: Kit, kernel: str | None) -> None:
        """Runs the kernel in the file `kernel`, or with None the reference."""
        super().__init__(kit)
        problem = kit.job.problem
        self._entry = (
            (KERNEL_MODULE, problem.kernel_function)
            if kernel
            else (REFERENCE_MODULE, problem.reference_function)
        )
        self._live: Inputs | None = None
        self.make_importable(kernel)

    def load(self) -> Message:
        self._seal = Seal()
        self._function = find_function(self.gate.load(self._entry[0]), self._entry[1])
        self._seal.check()
        return {}

    def share(self, size: int) -> Message:
        """Makes a device buffer for the mailbox, with a few random bytes by which the oracle recognises it."""
        mailbox = self._mailbox(0)
        mailbox.device_buffer = None
        if size and isinstance(self.device, Gpu):
            buffer = self.device.allocate(size)
            proof = list(os.urandom(16))
            self.device.copy(buffer[: len(proof)], torch.tensor(proof, dtype=torch.uint8, device="cpu"))
            self.device.synchronize()
            with contextlib.suppress(RuntimeError):
                handle = self.device.share(buffer)
                mailbox.device_buffer = buffer
                return {"handle": handle, "proof": proof}
        return {}

    def call(
        self, slot: int, refill: bool, timed: bool, strict: bool, warm_seconds: float, core: int | None
    ) -> Message:
        """One call whose output is sent. Before it, calls on the same inputs fill `warm_seconds`."""
        self._seal.pin(core)
        deadline = monotonic() + warm_seconds
        while monotonic() < deadline:
            self._call(slot, True, timed, strict)
        output, timing = self._call(slot, refill, timed, strict)
        with out_of_sight():
            Outputs.capture(output).send(self._mailbox(slot))
        self._seal.check()
        return timing

    def audit(self, slot: int) -> Message:
        """A call whose inputs arrive, and whose output is taken, in the main stream's order and no other.

        Work on another stream that starts before the call or ends after it gives a wrong output here.
        """
        assert isinstance(self.device, Gpu)
        with out_of_sight():
            staged = Inputs.receive(self._mailbox(slot)).clone(self.device)
            live = self._live if self._live and self._live.can_take(staged) else staged.clone(self.device)
            self.device.synchronize()
            self.device.stall()
            live.refill(staged, self.device)
            data = live.build()
            self.device.seed(CALL_SEED)
        with self.gate(not live.layout.names_device):
            output = self._function(data)
            with out_of_sight():
                snapshot = Outputs.capture(output).snapshot(self.device)
        with out_of_sight():
            snapshot.send(self._mailbox(slot))
        return {}

    def tidy(self) -> None:
        if self.kit.frugal:
            self._live = None
        super().tidy()

    def _call(self, slot: int, refill: bool, timed: bool, strict: bool) -> tuple[object, Message]:
        with out_of_sight():
            arrived = Inputs.receive(self._mailbox(slot))
            if refill and self._live and self._live.can_take(arrived):
                self._live.refill(arrived, self.device)
            else:
                self._live = arrived.clone(
                    self.device
                )  # made while the old buffers live, so at new addresses
            call = partial(self._function, self._live.build())
            self.device.seed(CALL_SEED)
            self.device.synchronize()
        gc.disable()
        try:
            with self.gate(not self._live.layout.names_device):
                return self.device.time(call, strict) if timed else (call(), {})
        finally:
            gc.enable()

    def _mailbox(self, slot: int) -> Mailbox:
        (mailboxes,) = self.mailboxes.values()
        return mailboxes[slot]
