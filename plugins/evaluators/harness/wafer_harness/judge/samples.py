"""The paired timings of one case."""

from __future__ import annotations

import math
import statistics
from typing import Any

from wafer_harness.devices.device import Timing
from wafer_harness.judge.stats import Interval, balanced_interval

# Two processes that run the same Python differ by up to this much in every call, whatever its length.
_CPU_BIAS_NS = 600
# A clock below this share of its highest reading is throttled, whether or not the driver says why.
_THROTTLED_BELOW = 0.75


class Samples:
    def __init__(self, on_gpu: bool) -> None:
        self.kernel: list[Timing] = []
        self.baseline: list[Timing] = []
        self.seconds = 0.0
        self._bias_ns = 0 if on_gpu else _CPU_BIAS_NS
        self._by_order: tuple[list[float], list[float]] = ([], [])

    def add(self, kernel: Timing, baseline: Timing) -> None:
        self.kernel.append(kernel)
        self.baseline.append(baseline)
        log_ratio = math.log(max(baseline["ns"], 1) / max(kernel["ns"], 1))
        self._by_order[kernel["started"] < baseline["started"]].append(log_ratio)

    def sampling_interval(self) -> Interval:
        """The part of the interval that more rounds would narrow."""
        return balanced_interval(*self._by_order)

    def interval(self) -> Interval:
        shorter = min(statistics.median(timing["ns"] for timing in side) for side in (self.kernel, self.baseline))
        return self.sampling_interval().widened(math.log1p(self._bias_ns / max(shorter, 1)))

    def clocks(self) -> dict[str, Any] | None:
        """The range of the GPU's clocks, and why they were held down. None where they cannot be read."""
        readings = [timing["clocks"] for timing in self.kernel + self.baseline if timing.get("clocks")]
        core = [reading["core_mhz"] for reading in readings if reading["core_mhz"]]
        memory = [reading["memory_mhz"] for reading in readings if reading["memory_mhz"]]
        if not core:
            return None
        reasons = {reason for reading in readings for reason in reading["throttled_by"] or ()}
        if not reasons and min(core) < _THROTTLED_BELOW * max(core):
            reasons = {"an unknown cause"}
        return {
            "core_mhz_min": min(core),
            "core_mhz_max": max(core),
            "memory_mhz": statistics.median_low(memory) if memory else None,
            "throttled_by": sorted(reasons),
        }

    def to_json(self, margin: float) -> dict[str, object]:
        kernel, baseline = ([round(timing["ns"]) for timing in side] for side in (self.kernel, self.baseline))
        return {
            **self.interval().to_json(margin),
            "kernel_ns": round(statistics.median(kernel)),
            "baseline_ns": round(statistics.median(baseline)),
            "pairs": len(kernel),
            "clocks": self.clocks(),
            "samples_ns": {"kernel": kernel, "baseline": baseline},
        }
