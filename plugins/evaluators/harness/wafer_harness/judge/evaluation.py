"""Judges a job: checks every case, then times those that ask for it."""

from __future__ import annotations

import importlib
from collections.abc import Callable

from wafer_harness.devices.choose import narrow_visible_gpus
from wafer_harness.errors import Crowded, Fault
from wafer_harness.job import Job
from wafer_harness.judge import processes
from wafer_harness.judge.crew import Crew
from wafer_harness.judge.summary import summarise
from wafer_harness.judge.trial import Trial

# What PyTorch's libraries opened as they loaded. A worker inherits these and nothing else of the judge's.
_LIBRARY_DESCRIPTORS = processes.open_descriptors()


def evaluate(job: Job, progress: Callable[[str], None], warm: bool) -> dict[str, object]:
    narrow_visible_gpus(job.device)
    importlib.invalidate_caches()
    crew = Crew(job, _LIBRARY_DESCRIPTORS)
    trials = [Trial(job, index, crew, progress) for index in range(len(job.problem.cases))]
    try:
        for trial in trials:
            _attempt(crew, trial, trial.check)
            # Every other case would fail in the same way, or cost as long a wait.
            if trial.fault and trial.fault.kind not in ("mismatch", "crash"):
                break
        for trial in trials:
            if trial.case.timed and not any(other.fault for other in trials):
                _attempt(crew, trial, trial.time)
    finally:
        crew.dismiss()
    return summarise(job, crew, trials, warm)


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
    except Fault as fault:
        trial.status, trial.fault = "failed", fault
        if fault.kind != "mismatch":
            crew.dismiss()  # a GPU error sticks to its process, and would fail the next case too
