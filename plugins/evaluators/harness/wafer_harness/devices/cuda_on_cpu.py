"""Runs code with a hard-coded "cuda" on the CPU.

Intercepting every PyTorch call costs microseconds, which would distort the times of code that never names a
GPU. So the mapping starts only once something has tried to initialise CUDA; the worker then repeats its step.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
import torch.utils._device
from torch.overrides import TorchFunctionMode

NO_GPU = "this use of CUDA has no counterpart on the CPU"

_Generator = torch.Generator
_autocast = torch.autocast.__init__


def _mapped(device: Any) -> Any:
    name = device.type if isinstance(device, torch.device) else device
    return "cpu" if type(name) is int or (isinstance(name, str) and name.startswith("cuda")) else device


class _Mapping(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if func is torch.Tensor.cuda or func is torch.Tensor.pin_memory:
            return args[0]
        if func is torch.Tensor.to and len(args) > 1:
            args = (args[0], _mapped(args[1]), *args[2:])
        if "device" in kwargs:
            kwargs = {**kwargs, "device": _mapped(kwargs["device"])}
        if "pin_memory" in kwargs:
            kwargs = {**kwargs, "pin_memory": False}
        return func(*args, **kwargs)


class _AnyGenerator(type):
    """The type of a stand-in for torch.Generator, whose constructor no function mode sees."""

    def __call__(cls, device: Any = "cpu") -> torch.Generator:
        return _Generator(_mapped(device))

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _Generator)


def _start_autocast(
    self: torch.autocast, device_type: str, dtype: torch.dtype | None = None, *rest: Any, **named: Any
) -> None:
    """Left alone, an autocast for a GPU that is absent turns itself off. Its default type there is fp16."""
    if device_type == "cuda":
        device_type, dtype = "cpu", dtype or torch.float16
    _autocast(self, device_type, dtype, *rest, **named)


class CudaOnCpu:
    def __init__(self) -> None:
        self.wanted = False
        self.enabled = False
        self._patch(torch, Generator=_AnyGenerator("Generator", (), {}))
        self._patch(torch.autocast, __init__=_start_autocast)
        self._patch(torch.cuda, _lazy_init=self._refuse, synchronize=lambda device=None: None)
        # In a build without CUDA, this one fails before it tries to initialise anything.
        self._patch(torch.cuda, set_device=lambda device: self._refuse())

    def enable(self) -> None:
        if self.enabled:
            return
        self.enabled = True
        self._patch(torch.cuda, current_device=lambda: 0, set_device=lambda device: None)
        self._patch(torch.cuda, device=lambda device: nullcontext())
        construct = torch.utils._device.DeviceContext.__init__
        self._patch(torch.utils._device.DeviceContext, __init__=lambda self, device: construct(self, _mapped(device)))

    def context(self) -> AbstractContextManager[object]:
        return _Mapping() if self.enabled else nullcontext()

    def _refuse(self) -> None:
        self.wanted = True
        raise RuntimeError(NO_GPU)

    @staticmethod
    def _patch(owner: object, **replacements: object) -> None:
        for name, value in replacements.items():
            setattr(owner, name, value)
