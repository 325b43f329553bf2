"""Judges a job: checks every case, then times those that ask for it."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

from wafer_harness.errors import Crowded, Fault, Refusal
from wafer_harness.job import Job
from wafer_harness.judge import processes
from wafer_harness.judge.blame import KERNEL, ORACLE
from wafer_harness.judge.claim import claim_device
from wafer_harness.judge.crew import Crew
from wafer_harness.judge.measurement import measure
from wafer_harness.judge.profile import profile
from wafer_harness.judge.sanitize import Sanitizer
from wafer_harness.judge.stopping import first_goal, is_settled
from wafer_harness.judge.summary import summarise
from wafer_harness.judge.trial import Trial, fits_device
from wafer_harness.native import source

# What PyTorch's libraries opened as they loaded. A worker inherits these and nothing else of the judge's.
_LIBRARY_DESCRIPTORS = processes.open_descriptors()
_WEAK_IN_EVAL = "it passes with --model-mode eval, but there the test is too weak to count"
_ONLY_IN_EVAL = (
    "it matches only in evaluation mode, where batch norm uses running statistics; "
    "KernelBench's own script uses those of the batch, as --model-mode train does"
)


def evaluate(job: Job, progress: Callable[[str], None], notify: Callable[[str], None], warm: bool) -> dict[str, object]:
    importlib.invalidate_caches()
    # The warm process's socket was among them. It is closed now, and the seed's store may take its number.
    descriptors = _LIBRARY_DESCRIPTORS & processes.open_descriptors()
    if job.measure:
        return measure(job, descriptors, progress, notify)
    if job.device == "auto" and _has_host_code(job):
        job = replace(job, device="cpu")
    with claim_device(job, notify) as warnings:
        crew, trials = _judge(job, descriptors, progress)
        if job.model_mode == "auto" and crew.loaded.get(ORACLE, {}).get("mode_matters") and _wrong_values(trials):
            # KernelBench leaves models in training mode, and other harnesses do not. Solutions exist for both.
            other = replace(job, model_mode="eval")
            other_crew, other_trials = _judge(other, descriptors, progress)
            passes = not any(trial.fault for trial in other_trials)
            # The signal dies out in a deep network whose statistics were never trained.
            if _weaknesses(other_trials) - _weaknesses(trials):
                warnings += [_WEAK_IN_EVAL] * passes
            elif passes or 0 < _wrong_values(other_trials) < _wrong_values(trials) / 2:
                job, crew, trials = other, other_crew, other_trials
                warnings += [_ONLY_IN_EVAL] * (passes and crew.loaded[ORACLE]["batch_norm"])
        result = summarise(job, crew, trials, warm, warnings)
        result["profile"] = None
        if job.profilers is not None and result["status"] == "success" and not job.load_only:
            try:
                result["profile"] = profile(job, crew, trials, progress)
            finally:
                crew.dismiss()
    return result


def _has_host_code(job: Job) -> bool:
    natives = [path for path in (job.problem.kernel, job.against) if path and source.is_native(path)]
    return any(not source.needs_gpu(path, source.read(path)) for path in natives)


def _weaknesses(trials: list[Trial]) -> set[str]:
    return {text for trial in trials for text in trial.weaknesses}


def _wrong_values(trials: list[Trial]) -> int:
    faults = [trial.fault for trial in trials if trial.fault]
    return sum(found["count"] for fault in faults if isinstance(found := fault.details.get("mismatch"), dict))


def _judge(job: Job, descriptors: set[int], progress: Callable[[str], None]) -> tuple[Crew, list[Trial]]:
    crew = Crew(job, descriptors)
    trials = [Trial(job, index, crew, progress) for index in range(len(job.problem.cases))]
    try:
        _attempt(crew, trials[0], partial(crew.ask, ORACLE, "ready"))
        trials = [trial for trial in trials if fits_device(trial.case, crew)]
        sanitizer = Sanitizer(job, crew) if job.sanitize else None
        progress("loading the kernel")
        if not _attempt(crew, trials[0], partial(crew.ask, KERNEL, "ready")) or job.load_only:
            return crew, trials
        _check(crew, trials)
        if sanitizer:
            _sanitize(sanitizer, crew, trials, progress)
        if job.benchmark and not crew.interpreted and not any(trial.fault for trial in trials):
            _benchmark(job, crew, [trial for trial in trials if trial.case.timed])
            if crew.on_gpu or job.counts_work:
                _count_work(crew, trials)
        return crew, trials
    finally:
        crew.dismiss()


def _check(crew: Crew, trials: list[Trial]) -> None:
    for trial in trials:
        if crew.interpreted and trial.case.only_timed:
            continue
        if _attempt(crew, trial, trial.check):
            trial.status = "passed"
        elif crew.interpreted and _wrong_values([trial]) and (trial.narrow_floats or _names_narrow_floats(crew)):
            raise Refusal.environment(
                f"the output in case '{trial.case.name}' differs, but that may be the fault of Triton's interpreter, "
                "whose arithmetic in bf16 and FP8 is not a GPU's",
                "Run it on a GPU with --target, or in fp32 or fp16 here.",
            )
        # Every other case would fail in the same way, or cost as long a wait.
        if trial.fault and trial.fault.kind not in ("mismatch", "crash"):
            return


def _names_narrow_floats(crew: Crew) -> bool:
    return any("tl.bfloat16" in text or "tl.float8" in text for text in crew.sources.values())


def _sanitize(sanitizer: Sanitizer, crew: Crew, trials: list[Trial], progress: Callable[[str], None]) -> None:
    """Looks for the cause of the first failure or, if there is none, at every test."""
    failed = [trial for trial in trials if trial.fault][:1]
    for trial in failed or [trial for trial in trials if not trial.case.only_timed]:
        if trial.fault and trial.fault.kind not in ("mismatch", "crash"):
            return
        progress(f"{trial.case.name}: under the sanitizer")
        number = trial.fault.details.get("round", 0) if trial.fault else 0
        try:
            if not _attempt(crew, trial, partial(sanitizer.check, trial.index, cast(int, number))):
                return
        except Refusal:
            if not trial.fault:  # a verdict stands, although the sanitizer could add nothing to it
                raise


def _benchmark(job: Job, crew: Crew, trials: list[Trial]) -> None:
    """Times every case, then all of them for longer, for as long as the overall answer calls for it."""
    goal = first_goal(job, crew.on_gpu)
    while True:
        for trial in trials:
            if not _attempt(crew, trial, partial(trial.time, goal)) or crew.interpreted:
                return
        samples = [trial.samples for trial in trials if trial.samples]
        goal = goal.widened()
        if is_settled(samples, job.margin / 100) or all(map(goal.is_reached_by, samples)):
            return


def _count_work(crew: Crew, trials: list[Trial]) -> None:
    """Comes last, and changes no verdict if it fails."""
    with contextlib.suppress(Crowded, Fault, Refusal):
        for trial in trials:
            if trial.samples and not trial.fault:
                trial.work = crew.ask(ORACLE, "count", case=trial.index)


def _attempt(crew: Crew, trial: Trial, phase: Callable[[], object]) -> bool:
    """Runs one phase of a trial, in ever more frugal ways while the device is too small. Returns whether it passed."""
    try:
        while True:
            try:
                phase()
                return True
            except Crowded as crowded:
                crew.make_room(crowded)
    except Refusal as refusal:
        if refusal.type == "reference" and ORACLE in crew.loaded:
            refusal.message += f" (case '{trial.case.name}')"
        raise
    except Fault as fault:
        trial.status, trial.fault = "failed", fault
        if fault.kind != "mismatch":
            crew.dismiss()  # a GPU error sticks to its process, and would fail the next case too
        return False
