"""Notices a kernel that has changed what measures it."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Iterator

import torch

from wafer_harness.errors import Fault

_CLOCKS = [
    name + unit for name in ("time", "monotonic", "perf_counter", "process_time") for unit in ("", "_ns")
]


@contextlib.contextmanager
def out_of_sight() -> Iterator[None]:
    """Hides the harness's own tensor work from modes that a kernel has left active, which could compute in it."""
    with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
        yield


def _functions(owner: object) -> dict[str, object]:
    return {name: value for name, value in vars(owner).items() if callable(value)}


def _harness_parts() -> Iterator[tuple[str, object]]:
    for name, module in list(sys.modules.items()):
        if name.startswith(("wafer_harness.devices.", "wafer_harness.tensors.", "wafer_harness.workers.")):
            yield name, module
            for value in vars(module).values():
                if isinstance(value, type) and value.__module__ == name:
                    yield f"{name}.{value.__name__}", value


class Seal:
    """Remembers the clocks, the timers and the harness's own code as they were before the kernel's import."""

    def __init__(self) -> None:
        self._core: int | None = None
        self._watched = [(name, vars(owner), _functions(owner)) for name, owner in _harness_parts()]
        for name, owner, attributes in (
            ("time", time, _CLOCKS),
            ("torch.cuda", torch.cuda, ["Event", "synchronize"]),
            ("torch.cuda.Event", torch.cuda.Event, ["record", "synchronize", "elapsed_time"]),
        ):
            self._watched.append((name, vars(owner), {key: vars(owner)[key] for key in attributes}))
        self._tensor_methods = {
            name: getattr(torch.Tensor, name) for name in ("copy_", "zero_", "data_ptr", "is_contiguous")
        }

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
