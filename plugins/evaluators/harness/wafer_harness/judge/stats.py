"""A speedup with its 95% interval, from pairs of times taken side by side."""

from __future__ import annotations

import functools
import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

MIN_SAMPLES = 6
"""With fewer, not even the smallest and largest sample hold the median 95 times in 100."""


class Interval(NamedTuple):
    """Logarithms of speedups: baseline time over kernel time."""

    low: float
    middle: float
    high: float

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2

    def widened(self, error: float) -> Interval:
        """With an independent error added in quadrature."""
        below, above = math.hypot(self.middle - self.low, error), math.hypot(self.high - self.middle, error)
        return Interval(self.middle - below, self.middle, self.middle + above)

    def verdict(self, margin: float) -> str:
        """Two processes differ by a small lasting bias, so a difference must clear `margin`, a fraction."""
        edge = math.log1p(margin)
        if self.low > edge:
            return "faster"
        if self.high < -edge:
            return "slower"
        return "same" if -edge <= self.low and self.high <= edge else "inconclusive"

    def to_json(self, margin: float) -> dict[str, object]:
        low, middle, high = (float(f"{math.exp(value):.6g}") for value in self)
        return {"speedup": middle, "speedup_low": low, "speedup_high": high, "verdict": self.verdict(margin)}


@functools.cache
def outer_rank(count: int) -> int:
    """The largest k for which the k-th smallest and k-th largest of `count` samples hold the median at 95%."""
    rank, tail, term = 0, 1, 1
    while 40 * tail <= 1 << count:  # the chance of at most `rank` samples below the median is within 2.5%
        rank += 1
        term = term * (count - rank + 1) // rank
        tail += term
    return rank


def median_interval(log_ratios: Sequence[float]) -> Interval:
    """The median and its interval by order statistics, which assume nothing of the distribution."""
    ordered = sorted(log_ratios)
    rank = outer_rank(len(ordered))
    if rank == 0:
        raise ValueError(f"an interval needs {MIN_SAMPLES} samples, not {len(ordered)}")
    return Interval(ordered[rank - 1], statistics.median(ordered), ordered[-rank])


def balanced_interval(one_order: Sequence[float], other_order: Sequence[float]) -> Interval:
    """The same for pairs run in two orders. Going second is worth up to 10% to a short call, which would split
    the samples into two heaps and widen the interval, so each heap is first moved to their common centre."""
    if min(len(one_order), len(other_order)) < MIN_SAMPLES:
        return median_interval([*one_order, *other_order])
    shift = (statistics.median(one_order) - statistics.median(other_order)) / 2
    return median_interval([*(value - shift for value in one_order), *(value + shift for value in other_order)])


def combine(intervals: Sequence[Interval]) -> Interval:
    """The geometric mean of independent speedups. Their errors add in quadrature, each direction apart."""
    middle = statistics.fmean(interval.middle for interval in intervals)
    below = math.hypot(*(interval.middle - interval.low for interval in intervals)) / len(intervals)
    above = math.hypot(*(interval.high - interval.middle for interval in intervals)) / len(intervals)
    return Interval(middle - below, middle, middle + above)
