"""The interval and the stopping rule, on made-up times."""

import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wafer_harness.judge import stats, stopping
from wafer_harness.judge.samples import Samples

log_ratios = st.lists(st.floats(-5, 5), min_size=6, max_size=60)


def test_ranks_agree_with_the_binomial_distribution():
    assert [stats.outer_rank(count) for count in (5, 6, 20, 100)] == [0, 1, 6, 40]
    for count in range(6, 200):
        rank = stats.outer_rank(count)
        missed = [2 * sum(math.comb(count, k) for k in range(r)) / 2**count for r in (rank, rank + 1)]
        assert missed[0] <= 0.05 < missed[1]


@given(log_ratios, log_ratios)
def test_swapping_the_sides_mirrors_the_interval(first, second):
    low, middle, high = stats.balanced_interval(first, second)
    mirrored = stats.balanced_interval([-value for value in second], [-value for value in first])
    assert low <= middle <= high
    assert mirrored == pytest.approx((-high, -middle, -low), abs=1e-9)


@given(st.lists(log_ratios, min_size=1, max_size=5))
def test_combining_never_widens(cases):
    intervals = [stats.median_interval(case) for case in cases]
    assert stats.combine(intervals).half_width <= max(interval.half_width for interval in intervals) + 1e-9


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(1.011, 1.2, "faster"), (0.8, 0.989, "slower"), (0.992, 1.009, "same"), (1.005, 1.2, "inconclusive")],
)
def test_a_verdict_needs_the_whole_interval(low, high, verdict):
    assert stats.Interval(math.log(low), math.log(low * high) / 2, math.log(high)).verdict(0.01) == verdict


def noisy_pair(rng, number, kernel_ns):
    """Heavy-tailed noise of about 8%, and 10% more for whichever side goes first."""
    kernel_first = number % 2
    noise = [math.exp(rng.gauss(0, 0.06) + (rng.random() < 0.05) * rng.expovariate(1)) for _ in range(2)]
    kernel = {"ns": kernel_ns * noise[0] * (1.1 if kernel_first else 1), "started": 1 - kernel_first}
    return kernel, {"ns": 1e6 * noise[1] * (1 if kernel_first else 1.1), "started": kernel_first}


@pytest.mark.parametrize("pairs", [6, 12, 18, 40, 200])
def test_the_interval_holds_the_truth_95_times_in_100(pairs):
    rng = random.Random(pairs)
    held = 0
    for _ in range(1000):
        samples = Samples(on_gpu=True)
        for number in range(pairs):
            samples.add(*noisy_pair(rng, number, 1e6))
        held += samples.interval().low <= 0 <= samples.interval().high
    assert held >= 935  # two standard errors of this count below 950


def verdict_of_one_run(rng, kernel_ns):
    samples = Samples(on_gpu=False)
    goal = stopping.Goal(half_width=0.005, pairs=12, seconds=0, max_seconds=math.inf)
    while True:
        while not goal.is_reached_by(samples):
            samples.add(*noisy_pair(rng, len(samples.kernel), kernel_ns))
        if stopping.is_settled([samples], 0.01):
            return samples.interval().verdict(0.01)
        goal = goal.widened()


def test_repeated_looks_keep_both_error_rates():
    rng = random.Random(0)
    assert sum(verdict_of_one_run(rng, 1e6) in ("faster", "slower") for _ in range(500)) <= 15
    assert sum(verdict_of_one_run(rng, 1.1e6) == "slower" for _ in range(500)) >= 485


@pytest.mark.parametrize("needed", [0, 500])
def test_page_faults_that_a_side_does_not_need_do_not_count(needed):
    samples = Samples(on_gpu=False)
    for number in range(40):
        extra = 30 * (number < 24)
        kernel = {"ns": 1_000_000 + 20_000 * extra, "started": number % 2, "page_faults": needed + extra}
        samples.add(kernel, {"ns": 2_000_000, "started": 0.5, "page_faults": 0})
    assert samples.interval().middle == pytest.approx(math.log(2))
