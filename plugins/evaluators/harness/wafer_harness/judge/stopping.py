"""When to stop timing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from wafer_harness.job import Job
from wafer_harness.judge.samples import Samples
from wafer_harness.judge.stats import MIN_SAMPLES, combine

# The fewest from which each order has an estimate of its own.
_USUAL_PAIRS = 2 * MIN_SAMPLES
_MAX_PAIRS = 5000
# A half-width that fits a 1% margin with room to spare. Nothing is gained by going on from there.
_FINE = 0.005
# On a GPU a second is usually enough to get there. On a CPU it could take minutes.
_GPU_STRIVING_SECONDS = 1.0
# An overall half-width that finds a 10% difference nearly always, and one at which any doubt is given up.
_COARSE = 0.05
_FINAL = 0.018
# A passing disturbance can favour one side by this much for a dozen pairs.
_SLIGHT = 0.1
# Once sampling error is below this share of the half-width, bias has much of the rest, and rounds do not help.
_MOSTLY_NOISE = 0.85


@dataclass(frozen=True)
class Goal:
    """A case is timed until its interval is within `half_width`, or it has had both `pairs` and `seconds`."""

    half_width: float
    pairs: int
    seconds: float
    max_seconds: float
    """After this long, the fewest samples that give an interval will do."""

    def is_reached_by(self, samples: Samples) -> bool:
        count = len(samples.kernel)
        if count >= MIN_SAMPLES and samples.seconds >= self.max_seconds:
            return True
        if count >= self.pairs and samples.seconds >= self.seconds:
            return True
        return count >= _MAX_PAIRS or (
            count >= _USUAL_PAIRS and samples.sampling_interval().half_width <= self.half_width
        )

    def widened(self) -> Goal:
        return replace(self, pairs=self.pairs * 3 // 2, seconds=self.seconds * 1.5)


def first_goal(job: Job, on_gpu: bool) -> Goal:
    if job.resolution:
        return Goal(job.resolution / 100, _MAX_PAIRS, 0, job.benchmark_seconds)
    return Goal(_FINE, _USUAL_PAIRS, _GPU_STRIVING_SECONDS if on_gpu else 0, job.benchmark_seconds)


def is_settled(cases: Sequence[Samples], margin: float) -> bool:
    """Whether the overall interval is narrow enough, and the difference either plain or too small to pursue.

    Going on after a narrow "faster", as well as after a near miss, keeps the repeated looks from finding
    differences that are not there.
    """
    overall = combine([case.interval() for case in cases])
    sampling = combine([case.sampling_interval() for case in cases]).half_width
    beyond_margin = abs(overall.middle) - math.log1p(margin)
    few_pairs = sum(len(case.kernel) for case in cases) < 2 * _USUAL_PAIRS
    if few_pairs and overall.verdict(margin) in ("faster", "slower") and beyond_margin < _SLIGHT:
        return False
    if sampling <= max(_FINAL, _MOSTLY_NOISE * overall.half_width):
        return True
    narrow = sampling <= max(_COARSE, abs(overall.middle) / 3)
    return narrow and not overall.half_width / 3 < beyond_margin < 2 * overall.half_width
