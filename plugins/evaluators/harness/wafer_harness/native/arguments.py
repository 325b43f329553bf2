"""A problem's data in the flat form that `solve` takes. The oracle makes it, so no runner needs the reference."""

from __future__ import annotations

import numbers
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import torch

from wafer_harness.check.tolerance import is_inexact, widened
from wafer_harness.errors import Refusal
from wafer_harness.tensors.outputs import Outputs
from wafer_harness.tensors.pieces import pieces

_MAX_DEPTH = 32


class Output(NamedTuple):
    name: str
    dtype: torch.dtype
    shape: tuple[int, ...]
    within: str | None
    """The input that the problem uses as this output's buffer."""


class Outline(NamedTuple):
    """All that a native kernel learns of the reference's output."""

    outputs: list[Output]
    tree: Any


class Arguments(NamedTuple):
    tensors: dict[str, torch.Tensor]
    numbers: dict[str, float]
    outline: Outline


def flatten(parts: Mapping[str, object]) -> dict[str, Any]:
    """Each tensor and number in `parts`, in order, under a name that C++ allows."""
    leaves: dict[str, Any] = {}
    for key, part in parts.items():
        for name, leaf in _walk(key, part, 0):
            name = _identifier(name)
            while name in leaves:
                name += "_"
            leaves[name] = leaf
    return leaves


def arguments_of(parts: Mapping[str, object], sizes: Mapping[str, object], outline: Outline) -> Arguments:
    leaves = flatten(parts)
    given = {name: value for name, value in sizes.items() if isinstance(value, (int, float)) and name != "seed"}
    others = {name: leaf for name, leaf in leaves.items() if name not in given and not isinstance(leaf, torch.Tensor)}
    return Arguments(tensors_in(parts), given | others, outline)


def tensors_in(parts: Mapping[str, object]) -> dict[str, torch.Tensor]:
    return {name: leaf for name, leaf in flatten(parts).items() if isinstance(leaf, torch.Tensor)}


def blank_inputs(inputs: Mapping[str, torch.Tensor]) -> list[str]:
    """Those that came from torch.empty, which the harness makes fill them with NaN or the largest integer."""

    def is_blank(piece: torch.Tensor) -> bool:
        if is_inexact(piece.dtype):
            return bool(widened(piece).isnan().all())
        is_integer = piece.dtype in (torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64)
        return is_integer and bool((piece == torch.iinfo(piece.dtype).max).all())

    return [name for name, each in inputs.items() if each.numel() and all(is_blank(each[i]) for _, i in pieces(each))]


def outline_of(expected: Outputs, inputs: Mapping[str, torch.Tensor], blanks: list[str], any_type: bool) -> Outline:
    """`expected` is what the reference has made of these very `inputs`.

    With `any_type`, a blank input may stand for an output of another type, as a problem's own check allows.
    """
    values = expected.build()
    plain = [leaf for _, leaf in _walk("output", values, 0) if not isinstance(leaf, torch.Tensor)]
    if plain or not expected.tensors:
        raise Refusal.input(
            "a native kernel writes only tensors, but the reference returns something else too",
            "Return each number as a tensor, without .item().",
        )
    free = dict(inputs)
    outputs = []
    for name, tensor in zip(flatten({"output": values}), expected.tensors, strict=True):
        sized = [key for key, each in free.items() if each.numel() == tensor.numel()]
        alike = [key for key in sized if free[key].dtype == tensor.dtype]
        candidates = [key for key in alike if _is_same(free[key], tensor)]
        candidates += [key for key in (alike + sized if any_type else alike) if key in blanks]
        within = candidates[0] if candidates else None
        dtype = free.pop(within).dtype if within else tensor.dtype
        outputs.append(Output(name + "_" * (name in inputs), dtype, tuple(tensor.shape), within))
    return Outline(outputs, expected.tree)


def _is_same(a: torch.Tensor, b: torch.Tensor) -> bool:
    in_order = (a.is_contiguous() and b.is_contiguous()) or (a.shape, a.stride()) == (b.shape, b.stride())
    return a.numel() > 0 and a.data_ptr() == b.data_ptr() and in_order


def _identifier(name: str) -> str:
    return re.sub(r"^(?=\d)|\W", "_", name)


def _walk(name: str, value: object, depth: int) -> Iterator[tuple[str, object]]:
    if isinstance(value, (torch.Tensor, bool)):
        yield name, value
    elif isinstance(value, numbers.Real):
        yield name, int(value) if isinstance(value, numbers.Integral) else float(value)
    elif depth < _MAX_DEPTH:
        for key, item in _members(name, value):
            yield from _walk(key, item, depth + 1)


def _members(name: str, value: Any) -> list[tuple[str, object]]:
    if isinstance(value, (tuple, list)):
        return list(zip(getattr(value, "_fields", (f"{name}{i}" for i in range(len(value)))), value, strict=True))
    if isinstance(value, torch.nn.Module):
        value = value.state_dict()
    members = value if isinstance(value, Mapping) else {} if callable(value) else getattr(value, "__dict__", {})
    return [(str(key), item) for key, item in members.items()]
