"""Notices a kernel that has changed what measures it."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import time
import types
from collections.abc import Iterator, Mapping

import torch

from wafer_harness.errors import Fault

_CLOCK_NAMES = ("time", "monotonic", "perf_counter", "process_time", "thread_time", "clock_gettime")
_CLOCKS = [name + unit for name in _CLOCK_NAMES for unit in ("", "_ns")]
# What the harness does with an output between the end of the timing and the copy.
_TENSOR_METHODS = ("copy_", "zero_", "data_ptr", "is_contiguous", "is_conj", "is_neg", "shape", "dtype", "nbytes")
_FUNCTION_TYPES = (types.FunctionType, types.BuiltinFunctionType, staticmethod)
# An owner's name, its attributes as they are, and its functions as they were.
_Watch = tuple[str, Mapping[str, object], dict[str, object]]


@contextlib.contextmanager
def out_of_sight() -> Iterator[None]:
    """Hides the harness's own tensor work from modes that a kernel has left active, which could compute in it."""
    with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
        yield


def _functions(owner: object) -> dict[str, object]:
    return {name: value for name, value in vars(owner).items() if isinstance(value, _FUNCTION_TYPES)}


def _harness_parts() -> Iterator[tuple[str, object]]:
    for name, module in list(sys.modules.items()):
        if name.startswith(("wafer_harness.devices.", "wafer_harness.tensors.", "wafer_harness.workers.")):
            yield name, module
            for value in vars(module).values():
                if isinstance(value, type) and value.__module__ == name:
                    yield f"{name}.{value.__name__}", value


@functools.cache
def remember_harness() -> list[_Watch]:
    """Called once before the warm process forks: walking the modules afterwards would copy their pages."""
    return [(name, vars(owner), _functions(owner)) for name, owner in _harness_parts()]


class Seal:
    """Remembers the clocks, the timers and the harness's own code as they were before the kernel's import."""

    def __init__(self) -> None:
        self._core: int | None = None
        self._watched = list(remember_harness())
        for name, owner, attributes in (
            ("time", time, _CLOCKS),
            ("torch.cuda", torch.cuda, ["Event", "synchronize"]),
            ("torch.cuda.Event", torch.cuda.Event, ["record", "synchronize", "elapsed_time"]),
        ):
            self._watched.append((name, vars(owner), {key: vars(owner)[key] for key in attributes}))
        self._watched.append(("sys.modules", sys.modules, {"time": time}))
        self._tensor_methods = {name: getattr(torch.Tensor, name) for name in _TENSOR_METHODS}

    def pin(self, core: int | None) -> None:
        """Keeps this process on one core from now on."""
        if core is not None and core != self._core:
            os.sched_setaffinity(0, {core})
            self._core = core

    def check(self) -> None:
        for owner, now, before in self._watched:
            if not before.items() <= now.items():
                name = next(key for key, value in before.items() if now.get(key) is not value)
                raise Fault("unfair", f"replaced {owner}.{name}, which takes part in measuring it")
        for name, method in self._tensor_methods.items():
            if getattr(torch.Tensor, name) is not method:
                raise Fault("unfair", f"replaced torch.Tensor.{name}, which takes part in measuring it")
        if self._core is not None and os.sched_getaffinity(0) != {self._core}:
            raise Fault("unfair", "left the one core on which both sides are timed")
