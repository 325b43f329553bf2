"""Judges a job: checks every case, then times those that ask for it."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from functools import partial

from wafer_harness.errors import Crowded, Fault, Refusal
from wafer_harness.job import Job
from wafer_harness.judge import processes
from wafer_harness.judge.claim import claim_device
from wafer_harness.judge.crew import Crew
from wafer_harness.judge.stopping import first_goal, is_settled
from wafer_harness.judge.summary import summarise
from wafer_harness.judge.trial import Trial

# What PyTorch's libraries opened as they loaded. A worker inherits these and nothing else of the judge's.
_LIBRARY_DESCRIPTORS = processes.open_descriptors()


def evaluate(job: Job, progress: Callable[[str], None], notify: Callable[[str], None], warm: bool) -> dict[str, object]:
    importlib.invalidate_caches()
    # The warm process's socket was among them. It is closed now, and the seed's store may take its number.
    crew = Crew(job, _LIBRARY_DESCRIPTORS & processes.open_descriptors())
    trials = [Trial(job, index, crew, progress) for index in range(len(job.problem.cases))]
    with claim_device(job, notify) as warnings:
        try:
            _judge(job, crew, trials)
        finally:
            crew.dismiss()
    return summarise(job, crew, trials, warm, warnings)


def _judge(job: Job, crew: Crew, trials: list[Trial]) -> None:
    for trial in trials:
        _attempt(crew, trial, trial.check)
        # Every other case would fail in the same way, or cost as long a wait.
        if trial.fault and trial.fault.kind not in ("mismatch", "crash"):
            break
    if job.benchmark and not any(trial.fault for trial in trials):
        _benchmark(job, crew, [trial for trial in trials if trial.case.timed])


def _benchmark(job: Job, crew: Crew, trials: list[Trial]) -> None:
    """Times every case, then all of them for longer, for as long as the overall answer calls for it."""
    goal = first_goal(job, crew.on_gpu)
    while True:
        for trial in trials:
            _attempt(crew, trial, partial(trial.time, goal))
            if trial.fault:
                return
        samples = [trial.samples for trial in trials if trial.samples]
        goal = goal.widened()
        if is_settled(samples, job.margin / 100) or all(map(goal.is_reached_by, samples)):
            return


def _attempt(crew: Crew, trial: Trial, phase: Callable[[], None]) -> None:
    """Runs one phase of a trial, and again in a more frugal way for as long as the device is too small."""
    try:
        while True:
            try:
                phase()
                break
            except Crowded as crowded:
                crew.make_room(crowded)
        trial.status = "passed"
    except Refusal as refusal:
        if refusal.type == "reference":
            refusal.message += f" (case '{trial.case.name}')"
        raise
    except Fault as fault:
        trial.status, trial.fault = "failed", fault
        if fault.kind != "mismatch":
            crew.dismiss()  # a GPU error sticks to its process, and would fail the next case too
