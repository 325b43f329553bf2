"""The worker that draws inputs, runs the reference and compares. No kernel ever shares its process."""

from __future__ import annotations

import contextlib

from wafer_harness.channel import Message
from wafer_harness.check.checker import Checker
from wafer_harness.check.tolerance import Tolerance
from wafer_harness.devices.gpu import Gpu
from wafer_harness.errors import Fault
from wafer_harness.native.buffers import explain_poison
from wafer_harness.tensors.inputs import Inputs
from wafer_harness.tensors.outputs import Outputs
from wafer_harness.workers import models, seeds
from wafer_harness.workers.reference import Reference
from wafer_harness.workers.role import Kit, Role
from wafer_harness.workers.tasks import load_functions

VAULT = "vault"
"""The mailbox in which a frugal oracle keeps its own copy of the inputs."""


class Oracle(Role):
    def __init__(self, kit: Kit, native_sides: list[str]) -> None:
        super().__init__(kit)
        self._native_sides = native_sides
        self._cases: dict[int, tuple[Reference, Checker]] = {}
        self._inputs: Inputs | None = None
        self.make_importable(kernel=None)

    def load(self) -> Message:
        job = self.kit.job
        is_model = job.problem.form == "model"
        self._task = (
            models.load_task(job, self.device, self.gate) if is_model else load_functions(job.problem, self.gate)
        )
        return dict(self._task.traits)

    def examine(self, case: int) -> Message:
        self._inputs = None
        reference, checker = self._parts(case)
        found = checker.examine()
        if self._native_sides:
            reference.outline()
        return found

    def count(self, case: int) -> Message:
        self._inputs = None
        return self._parts(case)[0].count_work()

    def attach(self, side: str, handle: object = None, proof: list[int] | None = None) -> Message:
        """Maps a runner's device buffer, or lets go of it. The oracle's own memory is never shared."""
        mailbox = self.mailboxes[side][0]
        mailbox.device_buffer = None
        if proof and isinstance(self.device, Gpu):
            with contextlib.suppress(RuntimeError):  # containers and WSL may forbid it
                buffer = self.device.open_shared(handle)
                if buffer[: len(proof)].tolist() == proof:
                    mailbox.device_buffer = buffer
        return {"attached": mailbox.device_buffer is not None}

    def draw(self, case: int, number: int, slot: int, sides: list[str]) -> Message:
        self._inputs = None
        reference = self._parts(case)[0]
        inputs = reference.round_inputs(number)
        for side in [*sides, VAULT] if self.kit.frugal else sides:
            (reference.for_native(inputs) if side in self._native_sides else inputs).send(self.mailboxes[side][slot])
        self._inputs = None if self.kit.frugal else inputs
        return {}

    def check(self, case: int, slot: int, side: str) -> Message:
        inputs = self._inputs or Inputs.receive(self.mailboxes[VAULT][slot])
        got = self._receive(side, slot)
        try:
            return self._parts(case)[1].check(inputs, got)
        except Fault as fault:
            if side in self._native_sides:
                explain_poison(fault, got.leaves())
            raise

    def _receive(self, side: str, slot: int) -> Outputs:
        try:
            outputs = Outputs.receive(self.mailboxes[side][slot])
            outputs.leaves()
        except (ValueError, TypeError, LookupError, AttributeError, RuntimeError) as error:
            raise Fault("unfair", "overwrote the memory through which its output is sent") from error
        return outputs

    def _parts(self, case: int) -> tuple[Reference, Checker]:
        if case not in self._cases:
            job = self.kit.job
            assert self.kit.seed_store is not None
            secret = seeds.read_secret(self.kit.seed_store)
            reference = Reference(self._task, job.problem, job.problem.cases[case], secret, self.device, self.gate)
            self._cases[case] = reference, Checker(reference, Tolerance(job.rtol, job.atol, job.precision))
        return self._cases[case]
