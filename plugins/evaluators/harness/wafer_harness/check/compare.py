"""Compares two tensors of one shape, a piece at a time. `got` may be on the host while `want` is on a GPU."""

from __future__ import annotations

import math
from collections.abc import Iterator

import torch

from wafer_harness.check.tolerance import Bounds, is_inexact, widened
from wafer_harness.tensors.pieces import pieces

_INTEGERS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


def paired_pieces(got: torch.Tensor, want: torch.Tensor) -> Iterator[tuple[int, torch.Tensor, torch.Tensor]]:
    for offset, index in pieces(want):
        yield offset, (got[index] if index else got).to(want.device), want[index] if index else want


def identical(got: torch.Tensor, want: torch.Tensor) -> bool:
    """Whether two tensors of one type hold the same bits."""
    return all(torch.equal(_bits(a), _bits(b)) for _, a, b in paired_pieces(got, want))


def errors(got: torch.Tensor, want: torch.Tensor, bounds: Bounds) -> Iterator[tuple[int, torch.Tensor, float]]:
    """Yields each piece's offset, its errors as multiples of what is allowed, and the largest of them.

    A NaN or an infinity has no error opposite its like, and an infinite one opposite anything else.
    """
    for offset, a, b in paired_pieces(got, want):
        if not is_inexact(want.dtype):
            error = torch.where(_bits(a) != _bits(b), math.inf, 0.0)
            yield offset, error, error.max().item()
            continue
        a, b = widened(a), widened(b)
        error = (a - b).abs_().div_(b.abs().mul_(bounds.rtol).add_(bounds.atol))
        worst = error.max().item()
        if not math.isfinite(worst):
            error.nan_to_num_(math.inf, math.inf).masked_fill_((a == b) | (a.isnan() & b.isnan()), 0.0)
            worst = error.max().item()
        yield offset, error, worst


def worst_error(got: torch.Tensor, want: torch.Tensor, bounds: Bounds) -> float:
    """The largest error as a multiple of what is allowed: the tensors match if it is at most 1."""
    return max((worst for _, _, worst in errors(got, want, bounds)), default=0.0)


def scaled_error(got: torch.Tensor, want: torch.Tensor, scale: float) -> tuple[float, float]:
    """The largest and the root mean square of |got - want| / (|want| + scale), where `got` is finite."""
    worst = norm = 0.0
    for _, a, b in paired_pieces(got, want):
        a = widened(a)
        for _, error, _ in errors(a, b, Bounds(1.0, scale)):
            error.masked_fill_(~a.isfinite(), 0.0)
            worst = max(worst, error.max().item())
            norm = math.hypot(norm, torch.linalg.vector_norm(error).item())
    return worst, norm / math.sqrt(max(want.numel(), 1))


def count_below(tensor: torch.Tensor, limit: float) -> int:
    """How many values are not zero, and yet no larger than `limit`."""
    sizes = (widened(tensor[index]).abs() for _, index in pieces(tensor))
    return sum(int(((size > 0) & (size <= limit)).count_nonzero()) for size in sizes)


def non_finite_agree(got: torch.Tensor, want: torch.Tensor) -> bool:
    """Whether NaN, +inf and -inf are in the same places."""
    return all(torch.equal(_non_finite(a), _non_finite(b)) for _, a, b in paired_pieces(got, want))


def _non_finite(piece: torch.Tensor) -> torch.Tensor:
    piece = widened(piece)
    return piece.where(~piece.isfinite(), 0.0).nan_to_num_(1.0, 2.0, 3.0)


def _bits(piece: torch.Tensor) -> torch.Tensor:
    return piece.view(_INTEGERS[piece.element_size()])
