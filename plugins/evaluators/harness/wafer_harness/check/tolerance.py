"""How far a value may be from the reference: atol + rtol * |reference|.

By default rtol is the limit of the output's type, and atol is that limit times the output's scale. A fixed
atol would pass zeros for a wide softmax and fail an honest sum of large numbers.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch

from wafer_harness.tensors.outputs import dtype_name
from wafer_harness.tensors.pieces import pieces

# Honest kernels reach 9e-7 in fp32, 6e-4 in fp16 and 7e-3 in bf16, and bf16 arithmetic in an fp32 task gives
# 2.4e-3 or more. TF32 has the mantissa of fp16 but may truncate. An FP8 limit is a little over one step.
LIMITS = {"fp64": 1e-9, "fp32": 1e-4, "tf32": 5e-3, "fp16": 4e-3, "bf16": 3e-2, "fp8": 0.15, "fp8-e5m2": 0.3}
_PRECISIONS = {
    "float64": "fp64",
    "float32": "fp32",
    "float16": "fp16",
    "bfloat16": "bf16",
    "float8_e4m3fn": "fp8",
    "float8_e4m3fnuz": "fp8",
    "float8_e5m2": "fp8-e5m2",
    "float8_e5m2fnuz": "fp8-e5m2",
}
# Masks are filled with values from -1e4 down. One so far above the rest says nothing of their scale.
_SMALLEST_FILL = 1e4 * 0.99
_FILL_GAP = 100.0


class Bounds(NamedTuple):
    rtol: float
    atol: float


@dataclass(frozen=True)
class Tolerance:
    """The user's overrides, each of which may be absent."""

    rtol: float | None = None
    atol: float | None = None
    precision: str | None = None

    @property
    def is_explicit(self) -> bool:
        return self.rtol is not None or self.atol is not None

    def bounds(self, dtype: torch.dtype, scale: float) -> Bounds:
        """The bounds for an output of an inexact type."""
        limit = max(LIMITS[_PRECISIONS[dtype_name(dtype)]], LIMITS.get(self.precision or "", 0.0))
        rtol = limit if self.rtol is None else self.rtol
        if self.atol is not None:
            return Bounds(rtol, self.atol)
        return Bounds(rtol, max(rtol * scale, _smallest_step(dtype) if rtol else 0.0))


def is_inexact(dtype: torch.dtype) -> bool:
    """Integers, booleans and packed types must match bit for bit."""
    return dtype_name(dtype) in _PRECISIONS


def as_real(tensor: torch.Tensor) -> torch.Tensor:
    return torch.view_as_real(tensor) if tensor.is_complex() else tensor


def widened(piece: torch.Tensor) -> torch.Tensor:
    return piece if piece.dtype in (torch.float32, torch.float64) else piece.float()


def scale_of(tensor: torch.Tensor) -> float:
    """The root mean square of the finite values, leaving out a fill value such as -1e9."""
    if tensor.numel() == 0:
        return 0.0
    norm = math.hypot(*(torch.linalg.vector_norm(widened(tensor[index])).item() for _, index in pieces(tensor)))
    # The norm bounds every element, so in this range there is no fill, and no square has overflowed or vanished.
    if 1e-12 < norm < _SMALLEST_FILL:
        return norm / math.sqrt(tensor.numel())

    sizes = (widened(tensor[index]).abs() for _, index in pieces(tensor))
    peak = max(size.nan_to_num_(0.0, 0.0).max().item() for size in sizes)
    if peak == 0:
        return 0.0
    peaks = others = 0
    norm = 0.0
    for _, index in pieces(tensor):
        size = widened(tensor[index]).abs()
        below = size < peak
        peaks += int((size == peak).count_nonzero())
        others += int(below.count_nonzero())
        norm = math.hypot(norm, _norm(size.where(below, 0.0)))
    rest = norm / math.sqrt(max(others, 1))
    if peak >= _SMALLEST_FILL and peaks > 1 and 0 < rest < peak / _FILL_GAP:
        return rest
    return peak * math.sqrt(((norm / peak) ** 2 + peaks) / (peaks + others))


def _norm(sizes: torch.Tensor) -> float:
    largest = sizes.max()
    return float(largest.item() * torch.linalg.vector_norm(sizes / largest).item()) if largest > 0 else 0.0


def _smallest_step(dtype: torch.dtype) -> float:
    """One subnormal step. A GPU may flush the subnormals of fp32 and bf16 to zero, so there it is all of them."""
    limits = torch.finfo(dtype)
    return limits.tiny if limits.tiny < 1e-30 else limits.tiny * limits.eps
