"""The paired timings of one case, and when there are enough of them."""

from __future__ import annotations

import math
import statistics
from typing import Any

from wafer_harness.devices.device import Timing
from wafer_harness.judge.stats import MIN_SAMPLES, Interval, median_interval

_WANTED_SAMPLES = 20
_MAX_SAMPLES = 5000
# The half-width at which nothing is gained by going on: it fits a 1% margin with room to spare.
_FINE = 0.005
# The half-width that will do once the quick budget is spent. It finds a 10% difference nearly always.
_COARSE = 0.03
# A large difference needs less: a tenth of itself.
_SHARE_OF_DIFFERENCE = 0.1
# A clock below this share of its highest reading is throttled, whether or not the driver says why.
_THROTTLED_BELOW = 0.75


class Samples:
    def __init__(self) -> None:
        self.kernel: list[Timing] = []
        self.baseline: list[Timing] = []
        self._log_ratios: list[float] = []

    def add(self, kernel: Timing, baseline: Timing) -> None:
        self.kernel.append(kernel)
        self.baseline.append(baseline)
        self._log_ratios.append(math.log(max(baseline["ns"], 1) / max(kernel["ns"], 1)))

    def interval(self) -> Interval:
        return median_interval(self._log_ratios)

    def are_enough(
        self, seconds: float, quick_seconds: float, max_seconds: float, resolution: float | None
    ) -> bool:
        """Whether to stop after `seconds`. It looks at the interval's width, so stopping favours no verdict."""
        count = len(self._log_ratios)
        if count < MIN_SAMPLES:
            return False
        if seconds >= max_seconds or count >= _MAX_SAMPLES:
            return True
        if count < _WANTED_SAMPLES:
            return False
        interval = self.interval()
        if resolution is not None:
            return interval.half_width <= resolution
        coarse = max(_COARSE, _SHARE_OF_DIFFERENCE * abs(interval.middle))
        return interval.half_width <= (coarse if seconds >= quick_seconds else _FINE)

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
