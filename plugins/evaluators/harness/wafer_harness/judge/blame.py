"""Turns a worker's failure into a verdict against the kernel, or into a reason why there can be none."""

from __future__ import annotations

import re
import sys

from wafer_harness.channel import Message
from wafer_harness.devices.cuda_on_cpu import NO_GPU
from wafer_harness.errors import Crowded, Fault, Refusal
from wafer_harness.job import Job
from wafer_harness.judge import stacks
from wafer_harness.judge.worker import Lost
from wafer_harness.native.source import is_native

ORACLE = "oracle"
KERNEL = "kernel"
BASELINE = "baseline"

# What Triton, PyTorch and its extension builder say without one. That is no verdict on the kernel.
_NEEDS_GPU = ("active drivers", "CUDA_HOME", "no NVIDIA driver", "not compiled with CUDA", NO_GPU)
_BEYOND_INTERPRETER = "not supported in interpreter|libdevice|tl\\.extra"
_SMALLER = "Use a smaller case (--case), or a machine with more memory."


def _needs_gpu(message: str, code: str) -> bool:
    if message.endswith("Triton's interpreter)") and re.search(_BEYOND_INTERPRETER, f"{message} {code}"):
        return True
    return any(sign in message for sign in _NEEDS_GPU) or (message.startswith("AssertionError") and "cuda" in code)


class Blame:
    def __init__(self, job: Job, sources: dict[str, str]) -> None:
        self.on_gpu = False
        self._job = job
        self._sources = sources
        self._smaller = "Use smaller shapes." if job.measure else _SMALLER

    def for_loss(self, role: str, step: str, lost: Lost) -> Exception:
        if lost.kind == "memory":
            return Refusal.environment(f"{self._subject(role)} {lost.message}", self._smaller)
        if step == "open":
            return Refusal.environment(f"a process {lost.message} while opening the device", "Run 'wafer doctor'.")
        if lost.kind == "timeout" and stacks.is_interpreting(lost.frames):
            return Refusal.environment(
                f"{self._subject(role)} {lost.message}, in Triton's interpreter, which is far slower than a GPU",
                "Use a smaller case (--case or --set), a longer --timeout, or a GPU.",
            )
        hint = (
            {"hint": "--sanitize may find the cause."}
            if lost.kind == "crash" and is_native(self._job.problem.kernel)
            else {}
        )
        return self.for_fault(role, Fault(lost.kind, lost.message, **stacks.locate(lost.frames, self._sources), **hint))

    def for_reply(self, role: str, step: str, reply: Message) -> Exception:
        """The exception for a reply that holds no value."""
        if "refusal" in reply:
            return Refusal(**reply["refusal"])
        if "fault" in reply:
            fault = Fault(**reply["fault"])
            return fault if step == "check" else self.for_fault(role, fault)

        error = reply["error"]
        if error.get("taken"):
            busy = Refusal.environment(f"the GPU is taken by another process: {error['message']}")
            return Crowded(busy, one_context=True)
        if error["no_memory"]:
            own_doing = role == KERNEL and error["user"]
            short = Refusal.environment(
                f"there is not enough memory to judge this case: {error['message']}", self._smaller
            )
            return Crowded(self._raised(step, error) if own_doing else short, one_context=False)
        if step == "open":
            return Refusal.environment(f"cannot open the device: {error['message']}", "Run 'wafer doctor'.")
        place = stacks.locate(error.get("frames", ()), self._sources)
        if not self.on_gpu and _needs_gpu(error["message"], str(place.get("code"))):
            where = f" ({place['file']}:{place['line']})" if place else ""
            return Refusal.environment(
                f"{self._subject(role)} needs a GPU{where}, and this evaluation is on the CPU: {error['message']}",
                "Run it on a machine with one. 'wafer doctor' shows what is here.",
            )
        if not error["user"] and role != KERNEL:
            return Refusal.internal(error["traceback"])
        return self.for_fault(role, self._raised(step, error))

    def for_fault(self, role: str, fault: Fault) -> Fault | Refusal:
        """What would be a verdict against the kernel is bad input if any other side does it."""
        if role == KERNEL:
            return fault
        details = fault.details
        where = f" at {details['file']}:{details['line']}" if "file" in details else ""
        hint = "\n".join(str(details[key]) for key in ("code", "hint") if details.get(key))
        make = Refusal.input if self._job.measure or (role == BASELINE and self._job.against) else Refusal.reference
        return make(f"{self._subject(role)} failed{where}: {fault.message}", hint or None)

    def _raised(self, step: str, error: Message) -> Fault:
        place = stacks.locate(error.get("frames", ()), self._sources)
        hint = None
        if error.get("missing_module"):
            hint = f"The Python in use is {sys.executable}. WAFER_PYTHON names another."
        elif "CUDA error" in error["message"] and is_native(self._job.problem.kernel):
            hint = "--sanitize finds the line."
        elif "CUDA error" in error["message"] or "HIP error" in error["message"]:
            hint = "A GPU reports errors late. Run with CUDA_LAUNCH_BLOCKING=1 to get the line that launched the work."
        elif "on the same device" in error["message"]:
            hint = "A tensor that is made at import stays on the CPU. Move it to the device of the inputs."
        kind = "compile" if step == "load" else "crash"
        return Fault(kind, error["message"], **place, traceback=error["traceback"], hint=hint)

    def _subject(self, role: str) -> str:
        if self._job.measure:
            return "the operation"
        if role == BASELINE and self._job.against:
            return f"the kernel to time against, {self._job.against},"
        return "the kernel" if role == KERNEL else "the reference"
