"""The CPU as a device: one thread, and for timing one core."""

from __future__ import annotations

import ctypes
import platform
from collections.abc import Callable
from contextlib import AbstractContextManager
from resource import RUSAGE_SELF, getrusage
from time import monotonic_ns

import torch

from wafer_harness.devices.cuda_on_cpu import CudaOnCpu
from wafer_harness.devices.device import Device, Timing
from wafer_harness.devices.triton_on_cpu import TritonOnCpu

# PyDLL keeps the interpreter lock, so a thread of the kernel's cannot finish an output while it is copied.
_libc = ctypes.PyDLL(None)
_memmove = _libc.memmove
_memmove.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t]

_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3


class Cpu(Device):
    def __init__(self) -> None:
        self.place = torch.device("cpu")
        self.cuda = CudaOnCpu()
        self.triton = TritonOnCpu()
        # Spinning OpenMP threads skew a time severalfold, and their number changes the order of a sum.
        torch.set_num_threads(1)
        # Left alone, malloc returns freed memory by rules that depend on a process's history, and one side
        # pays for page faults that the other does not. 32 MiB is the most that glibc accepts.
        if hasattr(_libc, "mallopt"):
            _libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
            _libc.mallopt(_M_TRIM_THRESHOLD, 256 << 20)

    def describe(self) -> dict[str, object]:
        with open("/proc/cpuinfo") as info:
            names = (line.partition(":")[2].strip() for line in info if line.startswith("model name"))
            name = next(names, platform.machine())
        return {"kind": "cpu", "name": name, "method": "wall clock, one thread on one core"}

    def time(self, call: Callable[[], object], strict: bool) -> tuple[object, Timing]:
        faults = getrusage(RUSAGE_SELF).ru_minflt
        started = monotonic_ns()
        output = call()
        ended = monotonic_ns()
        faults = getrusage(RUSAGE_SELF).ru_minflt - faults
        return output, {"ns": ended - started, "started": started, "ended": ended, "page_faults": faults}

    def allocate(self, size: int) -> torch.Tensor:
        return torch.empty(size, dtype=torch.uint8, device="cpu")

    def copy(self, destination: torch.Tensor, source: torch.Tensor) -> None:
        if source.is_contiguous() and source.is_cpu and source.data_ptr():
            _memmove(destination.data_ptr(), source.data_ptr(), destination.nbytes)
        else:
            destination.copy_(source)

    def seed(self, value: int) -> None:
        torch.default_generator.manual_seed(value)

    def around_user_code(self, as_default: bool = False) -> AbstractContextManager[object]:
        return self.cuda.context()
