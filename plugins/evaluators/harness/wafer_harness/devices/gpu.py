"""How a GPU is timed. The vendor's calls are behind `Runtime`, so this logic also runs on a simulated one."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from time import monotonic_ns

import torch

from wafer_harness.devices.device import Device, Timing
from wafer_harness.devices.runtime import Runtime
from wafer_harness.tensors.pieces import pieces

# PyTorch reports only the L2 size, and an MI300X has a 256 MB cache behind that.
_MIN_FLUSH_BYTES = 512 << 20
_CALIBRATION_CALLS = 9
# Long enough for Python to queue a whole kernel behind it.
_STALL_NS = 10_000_000


class Gpu(Device):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.place = runtime.place
        self._flush_bytes = max(_MIN_FLUSH_BYTES, 2 * runtime.cache_bytes())
        self._flush_buffer: torch.Tensor | None = None
        self._empty_kernel: Timing = {}
        self._call_bytes = 0

    def describe(self) -> dict[str, object]:
        method = f"device events, cold cache ({self._flush_bytes >> 20} MiB flushed)"
        return {**self._runtime.describe(), "method": method}

    def prepare_timing(self) -> None:
        if self._flush_buffer is None:
            self._flush_buffer = self.allocate(self._flush_bytes)
            # After a release the allocator's pools, small and large, are empty, and the call would pay the driver.
            for size in (1, self._call_bytes):
                with suppress(torch.cuda.OutOfMemoryError):
                    self.allocate(size)
        if not self._empty_kernel:
            launch = partial(self._runtime.clear, self.allocate(1))
            runs = [self._measure(launch, strict=False)[1] for _ in range(_CALIBRATION_CALLS)]
            self._empty_kernel = {key: statistics.median(run[key] for run in runs) for key in runs[0]}

    def time(self, call: Callable[[], object], strict: bool) -> tuple[object, Timing]:
        """Adds `leftover_ns`, the wait for other streams after the call, and `overhead_ns`, that of an empty
        kernel; also `queued_ns`, the device's view of the whole measurement, and `clocks`."""
        overhead = self._empty_kernel["leftover_ns"]
        reserved = self._runtime.reserved_bytes()
        output, timing = self._measure(call, strict)
        self._call_bytes += max(0, self._runtime.reserved_bytes() - reserved)
        return output, {**timing, "overhead_ns": overhead, "clocks": self._runtime.clocks()}

    def stall(self) -> None:
        """Keeps the main stream busy for a while. Work on a stream that does not wait for it runs early."""
        flush_ns = max(self._empty_kernel["queued_ns"], 50_000)
        for _ in range(1 + int(_STALL_NS / flush_ns)):
            self._flush()

    def allocate(self, size: int) -> torch.Tensor:
        return self._runtime.allocate(size)

    def copy(self, destination: torch.Tensor, source: torch.Tensor) -> None:
        if source.is_contiguous():
            self._runtime.copy(destination, source)
            return
        for _, index in pieces(source):  # on its way to the host, a strided tensor is first copied whole
            self._runtime.copy(destination[index], source[index])

    def seed(self, value: int) -> None:
        torch.default_generator.manual_seed(value)
        self._runtime.seed(value)

    def stream_handle(self) -> int:
        return self._runtime.stream_handle()

    def synchronize(self) -> None:
        self._runtime.synchronize()

    def release(self) -> None:
        self._flush_buffer = None
        self._runtime.release()

    def profiling(self) -> AbstractContextManager[object]:
        return self._runtime.profiling()

    def around_user_code(self, as_default: bool = False) -> AbstractContextManager[object]:
        return self._runtime.as_default() if as_default else nullcontext()

    def share(self, buffer: torch.Tensor) -> object:
        """A handle, as JSON, by which another process opens `buffer`."""
        return self._runtime.share(buffer)

    def unshare(self, handle: object) -> None:
        """Withdraws a handle that nobody opened, so that its buffer can be freed."""
        self._runtime.unshare(handle)

    def open_shared(self, handle: object) -> torch.Tensor:
        return self._runtime.open_shared(handle)

    def _flush(self) -> None:
        assert self._flush_buffer is not None
        self._runtime.clear(self._flush_buffer)

    def _measure(self, call: Callable[[], object], strict: bool) -> tuple[object, Timing]:
        runtime = self._runtime
        first, start, end, last = (runtime.event() for _ in range(4))
        runtime.synchronize()
        runtime.reset_persisting_lines()

        # Python queues the call while the flush still runs, so the events enclose only the device's work.
        started = monotonic_ns()
        runtime.record(first)
        self._flush()
        if strict:
            runtime.synchronize()
        runtime.record(start)
        output = call()
        runtime.record(end)

        end.synchronize()
        drained = monotonic_ns()
        runtime.synchronize()
        ended = monotonic_ns()
        if strict:
            runtime.record(last)
            last.synchronize()
        return output, {
            "ns": start.elapsed_time(last if strict else end) * 1e6,
            "queued_ns": first.elapsed_time(end) * 1e6,
            "leftover_ns": ended - drained,
            "started": started,
            "ended": ended,
        }
