"""Walks a large tensor in pieces, so that work on it needs little extra memory."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

import torch

Index = tuple[int | slice, ...]

# Elements in a piece: on a CPU what fits its cache, on a GPU enough to hide the cost of a launch.
_CPU_ELEMENTS = 1 << 16
_GPU_ELEMENTS = 1 << 24


def pieces(tensor: torch.Tensor, limit: int | None = None) -> Iterator[tuple[int, Index]]:
    """Yields the row-major offset and the index of each piece, in order. Indexing with it copies nothing."""
    limit = limit or (_CPU_ELEMENTS if tensor.is_cpu else _GPU_ELEMENTS)
    shape = tensor.shape
    if tensor.numel() <= limit:
        if tensor.numel():
            yield 0, ()
        return
    axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= limit)
    row = math.prod(shape[axis + 1 :])
    step = limit // row
    for count, outer in enumerate(itertools.product(*map(range, shape[:axis]))):
        for start in range(0, shape[axis], step):
            yield (count * shape[axis] + start) * row, (*outer, slice(start, start + step))
