"""Measures an expression for `wafer baseline`: on a device of its own, with the timer that judges kernels."""

from __future__ import annotations

import statistics
from collections.abc import Callable

import torch

from wafer_harness.channel import Message
from wafer_harness.devices.choose import unused_gpu_warning
from wafer_harness.errors import Crowded, Refusal
from wafer_harness.job import Job, Measure, Variant
from wafer_harness.judge.blame import ORACLE
from wafer_harness.judge.claim import claim_device
from wafer_harness.judge.crew import Crew

_USUAL_TIMEOUT = 120.0
# Shapes that suit a GPU can keep one core busy for hours, and its time says little anyway.
_CPU_CALL_SECONDS = 10.0
_CPU_TIMING_SECONDS = 5.0
_TRACED_CALLS = 5
_TRACED_SECONDS = 0.5


def measure(job: Job, descriptors: set[int], progress: Callable[[str], None], notify: Callable[[str], None]) -> Message:
    asked = job.measure
    assert asked
    with claim_device(job, notify) as warnings:
        crew = Crew(job, descriptors)
        try:
            names = crew.ask(ORACLE, "parse", expression=asked.expression)["names"]
            identity = {"device": crew.device, "torch": str(torch.__version__)}
            result = {"identity": identity, "torch_version_file": torch.version.__file__}
            if identity == asked.known:
                return result
            if not crew.on_gpu and (unused := unused_gpu_warning(job)):
                warnings.append(unused)
            variants = [_measure_variant(crew, asked, variant, progress, warnings) for variant in asked.variants]
            return result | {"names": names, "variants": variants, "warnings": warnings}
        except Crowded as crowded:
            raise crowded.final from None
        finally:
            crew.dismiss()


def _measure_variant(
    crew: Crew, asked: Measure, variant: Variant, progress: Callable[[str], None], warnings: list[str]
) -> Message:
    is_brief = not crew.on_gpu and asked.timeout is None
    timeout = asked.timeout or _USUAL_TIMEOUT
    inputs = {"source": variant.source, "params": asked.params}
    progress(f"{variant.label}: making the inputs")
    crew.call_timeout = timeout
    crew.ask(ORACLE, "prepare", **inputs)

    progress(f"{variant.label}: the first call")
    crew.call_timeout = _CPU_CALL_SECONDS if is_brief else timeout
    try:
        found = crew.ask(ORACLE, "count")
    except Refusal as refusal:
        if not is_brief or "did not return within" not in refusal.message:
            raise
        crew.dismiss()
        crew.call_timeout = timeout
        crew.ask(ORACLE, "prepare", **inputs, sizes_only=True)
        warnings.append(
            f"{variant.label} was counted but not timed, since one call takes over {_CPU_CALL_SECONDS:g} s "
            "on this CPU; --timeout allows more"
        )
        return crew.ask(ORACLE, "count")

    crew.call_timeout = timeout
    if variant.compiles:
        progress(f"{variant.label}: compiling")
        crew.ask(ORACLE, "prepare", **inputs, compiles=True)
        crew.ask(ORACLE, "time", warmup=0, runs=1, seconds=0)
    progress(f"{variant.label}: timing")
    crew.pin_to_one_core()
    seconds = _CPU_TIMING_SECONDS if is_brief else timeout / 2
    found |= crew.ask(ORACLE, "time", warmup=asked.warmup, runs=asked.runs, seconds=seconds)
    if (done := len(found["times_ns"])) < asked.runs:
        warnings.append(
            f"{variant.label}: only {done} of {asked.runs} runs fitted into {seconds:g} s; --timeout allows more"
        )

    if asked.traces:
        progress(f"{variant.label}: tracing")
        calls = int(_TRACED_SECONDS * 1e9 / max(statistics.median(found["times_ns"]), 1))
        try:
            found |= crew.ask(ORACLE, "trace", calls=max(1, min(calls, _TRACED_CALLS)))
        except Refusal as refusal:
            warnings.append(f"{variant.label}: its kernels are not known, since the profiler failed: {refusal.message}")
    crew.dismiss()  # the profiler slows the launches that follow it
    return found
