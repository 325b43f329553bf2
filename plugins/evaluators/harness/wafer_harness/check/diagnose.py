"""Says where and how an output is wrong."""

from __future__ import annotations

import math
from typing import Any

import torch

from wafer_harness.check.compare import errors, identical, paired_pieces, scaled_error, worst_error
from wafer_harness.check.tolerance import LIMITS, Bounds, is_inexact, scale_of, widened
from wafer_harness.errors import Fault
from wafer_harness.tensors.outputs import dtype_name

# Rounding to a 10-bit mantissa leaves a root-mean-square scaled error of 1e-4 to 5e-4, and to bf16 eight times that.
_TF32_TYPICAL_ERROR = 7e-4
# Rounding touches most elements. Fewer wrong ones than this share point to a bug.
_ROUNDING_SHARE = 0.01
_EXACT_HINT = (
    "Integers must be exact, whatever the tolerance. If ties or rounding may rightly differ, "
    "define check_implementation(data, output) in the reference."
)


def structure_fault(got: dict[str, Any], want: dict[str, Any]) -> Fault | None:
    """The first difference between two sets of leaves other than in the values of their tensors."""
    if got.keys() != want.keys():
        return Fault("mismatch", f"returned {_outline(got)}, expected {_outline(want)}")
    for path, expected in want.items():
        found = got[path]
        if isinstance(found, torch.Tensor) and isinstance(expected, torch.Tensor):
            same = found.shape == expected.shape and found.dtype == expected.dtype
        else:
            same = type(found) is type(expected) and found == expected
        if not same:
            return Fault("mismatch", f"{path} is {_outline_leaf(found)}, expected {_outline_leaf(expected)}")
    return None


def value_fault(path: str, got: torch.Tensor, want: torch.Tensor, bounds: Bounds) -> Fault:
    """Describes a tensor with at least one element out of bounds."""
    wrong = _Survey(got, want, bounds)
    index = wrong.unravel(wrong.worst_at)
    found, expected = _number(got[index]), _number(want[index])
    pattern, hint = _find_pattern(wrong, got, want, bounds)
    where = f"{path}[{', '.join(map(str, index))}]" if index else path
    verb = "is" if wrong.count == 1 else "are"
    share = f"{wrong.count:,} of {want.numel():,} values {verb} wrong; " if want.numel() > 1 else ""
    inexact = is_inexact(want.dtype)
    mismatch = {
        "output": path,
        "count": wrong.count,
        "total": want.numel(),
        "index": index,
        "got": found,
        "expected": expected,
        "rtol": bounds.rtol if inexact else 0,
        "atol": float(f"{bounds.atol:.3g}") if inexact else 0,
        "pattern": pattern,
    }
    return Fault("mismatch", f"{share}{where} is {found}, expected {expected}", mismatch=mismatch, hint=hint)


class _Survey:
    """Counts the wrong elements and finds the box that holds them."""

    def __init__(self, got: torch.Tensor, want: torch.Tensor, bounds: Bounds) -> None:
        self.shape = tuple(want.shape)
        self.count = self.zeros = self.non_finite = 0
        self.first = want.numel()
        self.low = list(self.shape)
        self.high = [0] * len(self.shape)
        self.worst_at = 0
        worst = 0.0
        for (offset, error, largest), (_, piece, _) in zip(
            errors(got, want, bounds), paired_pieces(got, want), strict=True
        ):
            if largest <= 1:
                continue
            if largest > worst:
                worst, self.worst_at = largest, offset + int(error.flatten().argmax())
            places = (error.flatten() > 1).nonzero().flatten()
            if is_inexact(piece.dtype):
                values = widened(piece).flatten()[places]
                self.zeros += int((values == 0).count_nonzero())
                self.non_finite += int((~values.isfinite()).count_nonzero())
            self._include(places + offset)

    def _include(self, places: torch.Tensor) -> None:
        self.count += places.numel()
        self.first = min(self.first, int(places[0]))
        for axis in reversed(range(len(self.shape))):
            along = places % self.shape[axis]
            self.low[axis] = min(self.low[axis], int(along.min()))
            self.high[axis] = max(self.high[axis], int(along.max()))
            places = places // self.shape[axis]

    def unravel(self, offset: int) -> tuple[int, ...]:
        return tuple(offset // math.prod(self.shape[axis + 1 :]) % size for axis, size in enumerate(self.shape))


def _find_pattern(
    wrong: _Survey, got: torch.Tensor, want: torch.Tensor, bounds: Bounds
) -> tuple[str | None, str | None]:
    place, hint = _find_place(wrong)
    if wrong.non_finite == wrong.count:
        content: str | None = "every wrong value is NaN or infinite"
        hint = hint or "Look for an overflow, or for memory that is read before it is written."
    elif wrong.zeros == wrong.count:
        content = "every wrong value is zero"
    else:
        content = None
    if place or content:
        return "; ".join(filter(None, (place, content))), hint

    if want.dim() >= 2 and want.shape[-1] == want.shape[-2] and worst_error(got.mT, want, bounds) <= 1:
        return "it is the transpose of the reference", None
    if not is_inexact(want.dtype):
        return None, _EXACT_HINT if 10 * wrong.count <= want.numel() else None
    if want.numel() == 1:
        return None, None
    if (factor := _find_factor(got, want, bounds)) is not None:
        return f"it is {factor:.4g} times the reference", None
    return _find_rounding(got, want) if wrong.count >= _ROUNDING_SHARE * want.numel() else (None, None)


def _find_place(wrong: _Survey) -> tuple[str | None, str | None]:
    shape, total = wrong.shape, math.prod(wrong.shape)
    edge = "Check how the last, partial block is handled."
    # A few wrong values always lie in some box. It is a pattern only if they fill most of it.
    for axis, (low, high, size) in enumerate(zip(wrong.low, wrong.high, shape, strict=True)):
        span = high - low + 1
        if len(shape) < 2 or 2 * span > size or 2 * wrong.count <= span * total // size:
            continue
        noun = ("row", "column")[axis] if len(shape) == 2 else f"slice{'s' * (span > 1)} of dimension {axis}"
        if span == 1:
            name = f"{noun} {low}" if len(shape) == 2 else f"index {low} of dimension {axis}"
            return (
                f"only {name}{', the last,' if high == size - 1 else ''} is wrong",
                edge if high == size - 1 else None,
            )
        noun += "s" * (len(shape) == 2)
        if high == size - 1:
            return f"only the tail is wrong: the last {span:,} {noun}", edge
        return f"only the {noun} from {low} to {high} are wrong", None
    tail = total - wrong.first
    if 2 * tail <= total and 2 * wrong.count > tail:
        return f"only the tail is wrong: from element {wrong.first:,} on", edge
    return None, None


def _find_factor(got: torch.Tensor, want: torch.Tensor, bounds: Bounds) -> float | None:
    """The least-squares factor between the two, if it explains all of the difference."""
    products = squares = 0.0
    for _, a, b in paired_pieces(got, want):
        a, b = a.double(), b.double()
        products += (a * b).nansum().item()
        squares += (b * b).nansum().item()
    factor = products / (squares or math.nan)
    if not math.isfinite(factor) or factor == 0 or abs(factor - 1) < bounds.rtol / 2:
        return None
    explained = all(worst_error(widened(a) / factor, b, bounds) <= 1 for _, a, b in paired_pieces(got, want))
    return factor if explained else None


def _find_rounding(got: torch.Tensor, want: torch.Tensor) -> tuple[str | None, str | None]:
    """The narrowest arithmetic that would explain the errors."""
    worst, typical = scaled_error(got, want, scale_of(want))

    def fits(dtype: torch.dtype) -> bool:
        return dtype != got.dtype and all(identical(a.to(dtype).to(a.dtype), a) for _, a, _ in paired_pieces(got, want))

    if want.dtype == torch.float64 and worst <= LIMITS["fp32"]:
        name, precision = "fp32", "fp32"
    elif (
        worst > LIMITS["bf16"]
        or worst <= LIMITS["fp32"]
        or want.dtype not in (torch.float64, torch.float32, torch.float16)
    ):
        return None, None
    elif fits(torch.bfloat16) or typical > _TF32_TYPICAL_ERROR or worst > LIMITS["tf32"]:
        name, precision = "bf16", "bf16"
    elif want.dtype == torch.float16:
        return None, None
    elif fits(torch.float16):
        name, precision = "fp16", "fp16"
    else:
        name, precision = "TF32", "tf32"
    return (
        f"the error looks like {name} arithmetic",
        f"If that is intended, pass --precision {precision}. A small slip, such as dividing by n - 1, looks the same.",
    )


def _number(element: torch.Tensor) -> float | int | str:
    """A value for JSON, which has no NaN, with no more digits than its type holds."""
    if not is_inexact(element.dtype):
        return (element.view(torch.uint8) if element.is_floating_point() else element).item()
    value = widened(element).item()
    digits = {8: 16, 4: 8}.get(element.element_size(), 5)
    return float(f"{value:.{digits}g}") if math.isfinite(value) else str(value)


def _outline_leaf(leaf: object) -> str:
    if isinstance(leaf, torch.Tensor):
        return f"{dtype_name(leaf.dtype)}[{', '.join(map(str, leaf.shape))}]"
    return f"{leaf!r:.60}"


def _outline(leaves: dict[str, Any]) -> str:
    if "output" in leaves:
        return _outline_leaf(leaves["output"])
    parts = [f"{path.removeprefix('output')} {_outline_leaf(leaf)}" for path, leaf in list(leaves.items())[:6]]
    return f"({', '.join(parts)}{', ...' if len(leaves) > 6 else ''})"
