"""The worker that runs one expression for `wafer baseline`. There is no kernel to distrust, so it needs no oracle."""

from __future__ import annotations

import ast
import contextlib
import gc
import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from time import monotonic
from typing import Any

import torch

from wafer_harness.channel import Message
from wafer_harness.devices.cpu import Cpu
from wafer_harness.devices.gpu import Gpu
from wafer_harness.errors import Refusal
from wafer_harness.workers import work
from wafer_harness.workers.memory import is_out_of_memory
from wafer_harness.workers.role import Role
from wafer_harness.workers.user_code import UserCodeError

CALL_RANGE = "wafer baseline call"
"""The range around each call in the trace."""

# A GPU needs this long under load to reach its working clocks.
_GPU_WARM_SECONDS = 0.2
_MAX_TRACE_BYTES = 24 << 20


class Meter(Role):
    _call: Callable[[], object] | None = None

    def load(self) -> Message:
        return {}

    def parse(self, expression: str) -> Message:
        """Gives the names that the expression uses."""
        try:
            tree = ast.parse(expression, mode="eval")
        except (SyntaxError, ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, SyntaxError) else error
            raise Refusal.input(f"the operation is not one Python expression: {cause}") from None
        return {"names": sorted({node.id for node in ast.walk(tree) if isinstance(node, ast.Name)})}

    def prepare(self, source: str, params: Message, compiles: bool = False, sizes_only: bool = False) -> Message:
        """Makes the inputs of a reference.py. With `sizes_only` they hold no data, and a call takes no time."""
        self._call = None
        gc.collect()
        self.device.release()
        module: dict[str, Any] = {"__name__": "reference"}
        with self._running(), torch.device("meta") if sizes_only else contextlib.nullcontext():
            exec(compile(source, "<expression>", "exec"), module)
            self.device.seed(0)
            data = module["generate_input"](**params)
            function = torch.compile(module["ref_kernel"], dynamic=False) if compiles else module["ref_kernel"]
        self._call = partial(function, data)
        return {}

    def count(self) -> Message:
        assert self._call
        with self._running():
            found = work.record(self._call)
        if found.pop("is_uncalled"):
            raise Refusal.input(
                "the operation gives a function, and does not call it", "Add its arguments in brackets."
            )
        return found

    def time(self, warmup: int, runs: int, seconds: float) -> Message:
        """Stops early when the time is up, but not before one run."""
        started = monotonic()
        least = _GPU_WARM_SECONDS if warmup and isinstance(self.device, Gpu) else 0
        done = 0
        while (done < warmup and monotonic() < started + seconds / 5) or monotonic() < started + least:
            self._time_once()
            done += 1
        times = [self._time_once()]
        while len(times) < runs and monotonic() < started + seconds:
            times.append(self._time_once())
        return {"times_ns": [round(ns) for ns in times]}

    def trace(self, calls: int) -> Message:
        """The profiler's JSON of a few calls, which find the caches as the timed ones did."""
        assert self._call
        call = self._call

        def in_range() -> object:
            with torch.profiler.record_function(CALL_RANGE):
                return call()

        with tempfile.TemporaryDirectory() as folder, self._running():
            path = os.path.join(folder, "trace.json")
            with self.device.tracing(path):
                for _ in range(calls):
                    self.device.time(in_range, strict=False)
            with open(path, errors="replace") as file:
                text = file.read(_MAX_TRACE_BYTES + 1)
        if len(text) > _MAX_TRACE_BYTES:
            raise Refusal.input(f"its trace is larger than {_MAX_TRACE_BYTES >> 20} MiB")
        return {"trace": text, "trace_range": CALL_RANGE}

    def _time_once(self) -> float:
        assert self._call
        self.device.prepare_timing()
        gc.disable()
        try:
            with self._running():
                return float(self.device.time(self._call, strict=False)[1]["ns"])
        finally:
            gc.enable()

    @contextlib.contextmanager
    def _running(self) -> Iterator[None]:
        """Runs user code with the device as the default one, and puts its failure into one line."""
        try:
            with self.gate(as_default=True):
                yield
        except UserCodeError as error:
            if isinstance(self.device, Cpu) and self.device.cuda.wanted and not self.device.cuda.enabled:
                raise  # the step is repeated with "cuda" mapped to the CPU
            raise _refusal(error, str(self.device.describe()["name"])) from None


def _refusal(error: UserCodeError, device: str) -> Refusal:
    if isinstance(error.error, NameError) and error.error.name:
        name = error.error.name
        return Refusal.input(f"the operation uses '{name}', which is not defined", f"Add --shape {name}=SIZE,SIZE")
    if is_out_of_memory(error) or "size calculation overflowed" in str(error):
        return Refusal.environment(f"the tensors do not fit into the memory of {device}", "Use smaller shapes.")
    return Refusal.input(f"the operation failed: {error}")
