"""Runs a reference in float64, although it was written for a narrower type."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

_CASTS: dict[object, torch.dtype] = {
    torch.Tensor.float: torch.float32,
    torch.Tensor.half: torch.float16,
    torch.Tensor.bfloat16: torch.bfloat16,
}
WIDENED = frozenset(_CASTS.values())


class Float64(TorchFunctionMode):
    """Turns the problem's working types into float64 wherever they are named or made.

    A cast to any other type is part of the task, as in a quantiser, and stays.
    """

    def __init__(self, working_types: set[torch.dtype]) -> None:
        super().__init__()
        self._working_types = (working_types & WIDENED) | {torch.float32}

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if _CASTS.get(func) in self._working_types:
            return args[0].double()
        if func is torch.Tensor.view:  # with a type, it reinterprets bits
            return func(*args, **(kwargs or {}))
        result = func(*map(self._widen, args), **{key: self._widen(value) for key, value in (kwargs or {}).items()})
        return self._widen(result) if isinstance(result, torch.Tensor) else result

    def _widen(self, value: Any) -> Any:
        if isinstance(value, torch.dtype) and value in self._working_types:
            return torch.float64
        if isinstance(value, torch.Tensor) and value.dtype in self._working_types:
            return value.double()
        return value
