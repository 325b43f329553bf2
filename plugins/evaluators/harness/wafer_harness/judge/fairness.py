"""Checks a runner's timings against what the judge can see for itself."""

from __future__ import annotations

import statistics
from collections.abc import Sequence

from wafer_harness.devices.device import Timing
from wafer_harness.errors import Fault

# A host that has waited long is slow to make its next call, even one with nothing to wait for. Work that ends
# within this slack gains nothing either: the audit finds it, and strict timing then counts it.
_SYNC_SLACK_NS = 50_000
_SYNC_SLACK_SHARE = 0.02
# What the host may spend around a measurement, beyond what the device saw of it.
_HOST_SLACK_NS = 1_000_000


def check_clock(timing: Timing, asked_ns: int, answered_ns: int) -> None:
    """The monotonic clock is the whole machine's, so a runner's readings must lie within the judge's."""
    if not asked_ns <= timing["started"] <= timing["ended"] <= answered_ns:
        raise Fault("unfair", "was timed by a clock that disagrees with the judge's")


def check_timings(timings: Sequence[Timing]) -> None:
    """Looks for time that escaped the measurement. One round proves nothing, so most must show it."""
    if 2 * sum(map(_leaves_work, timings)) > len(timings):
        leftover = statistics.median(timing["leftover_ns"] for timing in timings)
        raise Fault(
            "unfair",
            f"left {leftover / 1000:,.0f} µs of work running on another stream when it returned",
            hint="Join it before returning: torch.cuda.current_stream().wait_stream(side).",
        )


def understated_share(timings: Sequence[Timing]) -> float:
    """The share of calls for which the host's clock saw far more time than was reported."""
    return sum(map(_is_understated, timings)) / len(timings)


def _leaves_work(timing: Timing) -> bool:
    slack = 2 * timing.get("overhead_ns", 0) + _SYNC_SLACK_NS + _SYNC_SLACK_SHARE * timing["ns"]
    return bool(timing.get("leftover_ns", 0) > slack)


def _is_understated(timing: Timing) -> bool:
    seen_by_device: float = timing.get("queued_ns") or timing["ns"]
    return bool(timing["ended"] - timing["started"] > 2 * seen_by_device + _HOST_SLACK_NS)
