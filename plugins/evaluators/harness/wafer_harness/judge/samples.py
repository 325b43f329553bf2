"""The paired timings of one case."""

from __future__ import annotations

import math
import statistics
from typing import Any

from wafer_harness.devices.device import Timing
from wafer_harness.judge.stats import MIN_SAMPLES, Interval, balanced_interval

# Two processes that run the same Python differ by up to this much in every call, whatever its length.
_CPU_BIAS_NS = 600
# What a page fault can cost in a virtual machine.
_PAGE_FAULT_NS = 20_000
# A clock below this share of its highest reading is throttled, whether or not the driver says why.
_THROTTLED_BELOW = 0.75


class Samples:
    """The speedup rests on the calm pairs: those in which neither side had more page faults than it needs.

    A young process's heap grows for dozens of rounds, and at other rounds on each side. That is no noise which averages
    out: it can give one side 5% over a dozen pairs. If fewer than a third of the pairs are calm, all count.
    """

    def __init__(self, on_gpu: bool) -> None:
        self.kernel: list[Timing] = []
        self.baseline: list[Timing] = []
        self.seconds = 0.0
        self._all: tuple[list[float], list[float]] = ([], [])
        self._calm: tuple[list[float], list[float]] = ([], [])
        self._fewest_faults = (math.inf, math.inf)
        self._bias_ns = 0 if on_gpu else _CPU_BIAS_NS

    def add(self, kernel: Timing, baseline: Timing) -> None:
        self.kernel.append(kernel)
        self.baseline.append(baseline)
        fewest = (min(self._fewest_faults[0], _faults(kernel)), min(self._fewest_faults[1], _faults(baseline)))
        if fewest == self._fewest_faults:
            self._sort(kernel, baseline)
            return
        self._fewest_faults, self._all, self._calm = fewest, ([], []), ([], [])
        for pair in zip(self.kernel, self.baseline, strict=True):
            self._sort(*pair)

    def sampling_interval(self) -> Interval:
        """The part of the interval that more rounds would narrow."""
        calm = sum(map(len, self._calm))
        return balanced_interval(*(self._calm if calm >= max(MIN_SAMPLES, len(self.kernel) / 3) else self._all))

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

    def _sort(self, kernel: Timing, baseline: Timing) -> None:
        log_ratio = math.log(max(baseline["ns"], 1) / max(kernel["ns"], 1))
        order = kernel["started"] < baseline["started"]
        self._all[order].append(log_ratio)
        sides = zip((kernel, baseline), self._fewest_faults, strict=True)
        if all((_faults(timing) - fewest) * _PAGE_FAULT_NS <= timing["ns"] / 100 for timing, fewest in sides):
            self._calm[order].append(log_ratio)


def _faults(timing: Timing) -> float:
    return float(timing.get("page_faults", 0))
