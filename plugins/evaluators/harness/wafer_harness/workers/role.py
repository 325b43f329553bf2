"""What the oracle and the runners have in common."""

from __future__ import annotations

import gc
import os
from dataclasses import dataclass

from wafer_harness import channel
from wafer_harness.channel import Message
from wafer_harness.devices.choose import open_device
from wafer_harness.devices.cpu import Cpu
from wafer_harness.devices.device import Device
from wafer_harness.job import Job
from wafer_harness.tensors.mailbox import Mailbox
from wafer_harness.workers.sources import Finder
from wafer_harness.workers.user_code import Gate

KERNEL_MODULE = "submission"
REFERENCE_MODULE = "reference"
INPUTS_MODULE = "model_inputs"


@dataclass(frozen=True)
class Kit:
    """What a worker takes with it through the fork."""

    job: Job
    channel: int
    entered: memoryview[float]
    mailboxes: dict[str, list[int]]
    """For each side, one for each round that is in flight."""
    seed_store: int | None
    frugal: bool
    """Whether to keep no tensor on the device between steps."""
    alone: bool
    """Whether no other worker exists that could use the memory which this one frees."""


class Role:
    """A worker's state. The judge calls its public methods by name, starting with `open` and then `load`."""

    device: Device

    def __init__(self, kit: Kit) -> None:
        self.kit = kit

    def open(self) -> Message:
        self.device = open_device(self.kit.job)
        self.gate = Gate(self.device, self.kit.entered)
        self.mailboxes = {side: [Mailbox(fd, self.device) for fd in fds] for side, fds in self.kit.mailboxes.items()}
        return {"device": self.device.describe()}

    def make_importable(self, kernel: str | None) -> None:
        """Lets the problem's files be imported, and a kernel's if one is given."""
        problem = self.kit.job.problem
        modules = {**problem.modules, REFERENCE_MODULE: problem.reference}
        if kernel:
            modules[KERNEL_MODULE] = kernel
        if problem.inputs:
            modules[INPUTS_MODULE] = problem.inputs
        folders = list(dict.fromkeys(os.path.dirname(path) for path in (kernel, problem.reference) if path))
        overrides = problem.cases[0].params if problem.form == "model" else {}
        Finder(modules, folders, overrides, self.report_source).install()

    def report_source(self, path: str, text: str) -> None:
        """Tells the judge of one of the user's files, before it runs."""
        channel.send(self.kit.channel, {"source": path, "text": text})
        if isinstance(self.device, Cpu):
            self.device.triton.notice(path, text)

    def ready(self) -> Message:
        """Does nothing, and so shows that the worker has loaded."""
        return {}

    def tidy(self) -> None:
        """Runs after each step."""
        if self.kit.frugal:
            gc.collect()
            if not self.kit.alone:
                self.device.release()
