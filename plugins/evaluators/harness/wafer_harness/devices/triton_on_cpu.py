"""Runs Triton kernels in Triton's interpreter, which gives their values and says nothing of their speed."""

from __future__ import annotations

import contextlib
import importlib
import os
import re
import sys
from collections.abc import Callable, Sequence
from types import SimpleNamespace

import torch

from wafer_harness.devices.triton_bounds import GuardedMemory

_IMPORT = re.compile(r"^[^#\n]*\b(import|from)\b[^#\n]*\btriton\b", re.MULTILINE)


class _Driver:
    """Stands in for a GPU's driver where code asks it questions. The autotuner takes its first configuration."""

    def get_active_torch_device(self) -> torch.device:
        return torch.device("cpu")

    def get_current_target(self) -> object:
        return SimpleNamespace(backend="cpu", arch=0, warp_size=32)

    def get_benchmarker(self) -> Callable[..., object]:
        return self._pretend_to_time

    @staticmethod
    def _pretend_to_time(call: object, quantiles: Sequence[float] = (), **options: object) -> object:
        return [1.0] * len(quantiles) if quantiles else 1.0


class TritonOnCpu:
    def __init__(self) -> None:
        os.environ["TRITON_INTERPRET"] = "1"
        self._user_files: set[str] = set()
        self._adapted = False
        self._passes_addresses = False

    def notice(self, path: str, text: str) -> None:
        """Hears of each of the user's files before it runs. Code without Triton never pays for its import."""
        self._user_files.add(path)
        self._passes_addresses |= "data_ptr" in text  # then a kernel may rightly reach beyond its arguments
        if self._adapted or not _IMPORT.search(text):
            return
        self._adapted = True
        with contextlib.suppress(ImportError):  # the user's own import says so, at its line
            importlib.import_module("triton.runtime").driver.set_active(_Driver())
            # Wrappers assert it, or fall back to PyTorch without it. Libraries must still hear the truth.
            is_cuda = property(lambda _: sys._getframe(1).f_code.co_filename in self._user_files)
            torch.Tensor.is_cuda = is_cuda  # type: ignore
            with contextlib.suppress(AttributeError):  # a Triton that is built otherwise goes unguarded
                GuardedMemory(importlib.import_module("triton.runtime.interpreter"), lambda: not self._passes_addresses)

    @property
    def has_run(self) -> bool:
        builder = getattr(sys.modules.get("triton.runtime.interpreter"), "interpreter_builder", None)
        return getattr(builder, "grid_dim", None) is not None
