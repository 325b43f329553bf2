"""The result of an evaluation, as JSON. docs/evaluate.md lists its keys."""

from __future__ import annotations

import os
import platform
import sys
from collections.abc import Iterator

import torch

from wafer_harness.devices.choose import unused_gpu_warning
from wafer_harness.job import Job
from wafer_harness.judge import stats
from wafer_harness.judge.blame import KERNEL, ORACLE
from wafer_harness.judge.crew import Crew, Sharing
from wafer_harness.judge.trial import Trial

# Blocks of calls that lie seconds apart drift against each other in a way that no interval of theirs shows.
_ONE_CONTEXT_MARGIN = 5.0
# The variables that change results or times. Others are left out, because they may hold secrets.
_VARIABLES = (
    *("CUDA_VISIBLE_DEVICES", "CUDA_LAUNCH_BLOCKING", "CUBLAS_WORKSPACE_CONFIG", "NVIDIA_TF32_OVERRIDE"),
    *("HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION", "OMP_NUM_THREADS"),
    *("PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_ALLOC_CONF", "TORCH_CUDA_ARCH_LIST", "TRITON_INTERPRET"),
)


def summarise(job: Job, crew: Crew, trials: list[Trial], warm: bool, warnings: list[str]) -> dict[str, object]:
    failed = next((trial for trial in trials if trial.fault), None)
    margin = max(job.margin, _ONE_CONTEXT_MARGIN if crew.sharing is Sharing.ONE_CONTEXT else 0)
    return {
        "status": "failure" if failed else "success",
        "target": job.target,
        "device": crew.device["kind"],
        "correctness": {
            "passed": None if job.load_only and not failed else not failed,
            "tests_run": sum(trial.status != "skipped" for trial in trials),
            "tests_passed": sum(trial.status == "passed" for trial in trials),
            "checked_by": "problem" if any(trial.own_check for trial in trials) else "tolerance",
        },
        "failure": _failure(failed) if failed else None,
        "benchmark": None if failed or crew.interpreted else _benchmark(job, crew, trials, margin),
        "cases": [_case(trial, margin) for trial in trials],
        "build": crew.loaded.get(KERNEL, {}).get("build"),
        "sanitized": bool(job.sanitize),
        "model_mode": job.model_mode.replace("auto", "train") if job.problem.form == "model" else None,
        "seed": crew.reveal_seed(),
        "output": crew.kernel_output,
        "environment": _environment(crew, warm),
        "warnings": [*warnings, *_warnings(job, crew, trials)],
        "sources": [{"path": path, "text": text} for path, text in crew.sources.items()],
    }


def _failure(trial: Trial) -> dict[str, object] | None:
    return {**trial.fault.to_json(), "case": trial.case.name} if trial.fault else None


def _case(trial: Trial, margin: float) -> dict[str, object]:
    return {
        "name": trial.case.name,
        "params": trial.case.params,
        "status": trial.status,
        "passed": trial.status == "passed",
        "rounds": trial.rounds,
        "settled_rounds": trial.settled_rounds,
        "tolerance_used": trial.tolerance_used and float(f"{trial.tolerance_used:.3g}"),
        "failure": _failure(trial),
        "benchmark": {**trial.samples.to_json(margin / 100), "strict": trial.strict} if trial.samples else None,
        "work": trial.work,
    }


def _benchmark(job: Job, crew: Crew, trials: list[Trial], margin: float) -> dict[str, object] | None:
    intervals = [trial.samples.interval() for trial in trials if trial.samples]
    if not intervals:
        return None
    return {
        **stats.combine(intervals).to_json(margin / 100),
        "against": job.against or "reference",
        "margin_pct": margin,
        "method": crew.device["method"],
    }


def _environment(crew: Crew, warm: bool) -> dict[str, object]:
    return {
        "device": {key: value for key, value in crew.device.items() if key != "method"},
        "cuda_mapped_to_cpu": crew.maps_cuda,
        "triton_interpreted": crew.interpreted,
        "sharing": crew.sharing.value,
        "hand_over": "device" if crew.shared_device_memory else "host",
        "warm": warm,
        "python": platform.python_version(),
        "python_path": sys.executable,
        "torch": str(torch.__version__),
        "host": os.uname().nodename,
        "system": f"{os.uname().sysname} {os.uname().release}",
        "variables": {name: os.environ[name] for name in _VARIABLES if name in os.environ},
    }


def _warnings(job: Job, crew: Crew, trials: list[Trial]) -> Iterator[str]:
    cases_by_warning: dict[str, list[str]] = {}
    for trial in trials:
        for text in _case_warnings(job, crew, trial):
            cases_by_warning.setdefault(text, []).append(trial.case.name)
    for text, names in cases_by_warning.items():
        yield f"{text} ({'every case' if len(names) == len(trials) > 1 else ', '.join(names)})"

    if not crew.on_gpu and (text := unused_gpu_warning(job) or ""):
        yield text
    if crew.loaded.get(ORACLE, {}).get("unshrunk"):
        yield "the problem has none of the globals that --set names"
    ours, theirs = (crew.loaded.get(role, {}).get("weights") for role in (KERNEL, ORACLE))
    if ours and theirs and ours != theirs and any(trial.fault and trial.fault.kind == "mismatch" for trial in trials):
        yield "ModelNew's weights differ from Model's; create the same parameters, in the same order and way"
    if job.benchmark and crew.interpreted:
        yield "there is no speedup, because Triton's interpreter says nothing of a GPU's times"
    if job.benchmark and crew.sharing is Sharing.ONE_CONTEXT:
        yield "the GPU takes one process at a time, so the sides were timed in blocks and the margin is wider"


def _case_warnings(job: Job, crew: Crew, trial: Trial) -> Iterator[str]:
    for weakness in trial.weaknesses:
        yield f"weak test: {weakness}"
    if trial.baseline_fault:
        yield f"{job.against} is itself wrong: {trial.baseline_fault.message}"
    if not trial.samples:
        return
    if trial.strict and crew.sharing is Sharing.TOGETHER:
        yield "work on another stream is not ordered with the current one, so both sides' times include their launches"
    if trial.kept_waiting:
        yield "both sides had to wait for the device, so something else is using it"
    clocks = trial.samples.clocks()
    if clocks and clocks["throttled_by"]:
        yield f"the GPU was throttled by {' and '.join(clocks['throttled_by'])}"
    if job.resolution and trial.samples.sampling_interval().half_width > job.resolution / 100:
        yield f"timing reached --benchmark-seconds, or 5,000 pairs, before a resolution of {job.resolution:g}%"
    elif job.resolution and trial.samples.interval().half_width > 1.1 * job.resolution / 100:
        yield f"calls this short cannot be told apart to {job.resolution:g}% on a CPU"
