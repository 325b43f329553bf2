"""Gives a second hearing to an output that is out of bounds, so that rounding alone never fails a kernel.

When a sum lands near zero, the output's scale on that seed says nothing of the rounding errors in it. And a
reference in a narrow type may be further from the truth than the kernel is. Both are settled against a float64
run of the reference, with the reference's own errors pooled over several inputs.
"""

from __future__ import annotations

import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import torch

from wafer_harness.check.compare import non_finite_agree, scaled_error, worst_error
from wafer_harness.check.tolerance import Tolerance, as_real, is_inexact, scale_of
from wafer_harness.tensors.inputs import Inputs
from wafer_harness.tensors.outputs import Outputs

# A kernel may be this many times as far from the truth as the reference is.
ALLOWANCE = 4.0
# A reference further than this from its float64 run has met a discontinuity or drawn random numbers.
LARGEST_ROUNDING_ERROR = 0.05
# A reference whose float64 run is this much smaller gives nothing but rounding noise.
_NOISE_RATIO = 1e-3
_POOL_DRAWS = 12
_NUDGES = 4
_SECONDS_FOR_EXTRA_RUNS = 2.0


class Reference(Protocol):
    def spare_inputs(self, number: int) -> Inputs:
        """Inputs of the same case that no kernel sees."""

    def expected(self, inputs: Inputs) -> Outputs: ...

    def exact(self, inputs: Inputs, like: Outputs, nudge: int | None = None) -> Outputs | None:
        """The output in float64, if it can be had. A `nudge` seeds a change of the inputs by one fp32 rounding."""


class _Sample(NamedTuple):
    """The reference's own error on one input."""

    scale: float
    exact_scale: float
    worst: float
    typical: float


@dataclass(frozen=True)
class Ruling:
    accepted: bool
    only_noise: bool = False


class Settler:
    """Settles the rounds of one case, and keeps what it learns of the reference for the later ones."""

    def __init__(self, reference: Reference, tolerance: Tolerance) -> None:
        self._reference = reference
        self._tolerance = tolerance
        self._pool: dict[str, list[_Sample]] | None = None

    def rule(self, path: str, got: torch.Tensor, expected: Outputs, inputs: Inputs) -> Ruling:
        want = as_real(expected.leaves()[path])
        if not is_inexact(want.dtype) or not non_finite_agree(got, want):
            return Ruling(False)
        pool = self._pooled().get(path) or [_sample(want, None)]
        usual_scale = statistics.median(sample.scale for sample in pool)
        scale = max(scale_of(want), usual_scale)
        bounds = self._tolerance.bounds(want.dtype, scale)
        if worst_error(got, want, bounds) <= 1:
            return Ruling(True)

        exact = _leaf(self._reference.exact(inputs, expected), path, want)
        if exact is None:
            return Ruling(False)
        only_noise = all(sample.exact_scale < _NOISE_RATIO * sample.scale for sample in pool)
        worst, typical = scaled_error(got, exact, scale)
        if worst <= bounds.rtol:
            return Ruling(True, only_noise)

        # The error of a draw that itself landed near zero is large only against its own small scale.
        own = [
            (s.worst * min(1, s.scale / usual_scale), s.typical * min(1, s.scale / usual_scale))
            for s in pool
            if s.scale
        ]
        own.append(scaled_error(want, exact, scale))
        if worst <= ALLOWANCE * LARGEST_ROUNDING_ERROR:
            for nudge in _while_time_allows(_NUDGES):
                nudged = _leaf(self._reference.exact(inputs, expected, nudge), path, want)
                own += [] if nudged is None else [scaled_error(nudged, exact, scale)]
        own = [error for error in own if only_noise or error[0] <= LARGEST_ROUNDING_ERROR] or [(0.0, 0.0)]
        own_worst, own_typical = map(max, zip(*own, strict=True))
        return Ruling(worst <= ALLOWANCE * own_worst and typical <= ALLOWANCE * own_typical, only_noise)

    def _pooled(self) -> dict[str, list[_Sample]]:
        if self._pool is None:
            pool: dict[str, list[_Sample]] = {}
            for number in _while_time_allows(_POOL_DRAWS):
                inputs = self._reference.spare_inputs(number)
                expected = self._reference.expected(inputs)
                exact = self._reference.exact(inputs, expected)
                for path, leaf in expected.leaves().items():
                    if isinstance(leaf, torch.Tensor) and is_inexact(as_real(leaf).dtype):
                        pool.setdefault(path, []).append(_sample(as_real(leaf), _leaf(exact, path, as_real(leaf))))
                del inputs, expected, exact
            self._pool = pool
        return self._pool


def _sample(want: torch.Tensor, exact: torch.Tensor | None) -> _Sample:
    scale = scale_of(want)
    if exact is None:
        return _Sample(scale, scale, 0.0, 0.0)
    return _Sample(scale, scale_of(exact), *scaled_error(want, exact, scale))


def _leaf(outputs: Outputs | None, path: str, like: torch.Tensor) -> torch.Tensor | None:
    leaf = outputs.leaves().get(path) if outputs else None
    if not isinstance(leaf, torch.Tensor):
        return None
    leaf = as_real(leaf)
    return leaf if leaf.shape == like.shape and is_inexact(leaf.dtype) else None


def _while_time_allows(count: int) -> Iterator[int]:
    deadline = time.monotonic() + _SECONDS_FOR_EXTRA_RUNS
    for number in range(count):
        yield number
        if time.monotonic() > deadline:
            return
