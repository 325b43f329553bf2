"""What the harness is asked to do. docs/architecture.md gives the JSON form."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Case:
    name: str
    params: dict[str, Any]
    timed: bool
    timeout: float
    """Seconds allowed for one call."""


@dataclass(frozen=True)
class Problem:
    """The user's files, and the names of the functions in them."""

    kernel: str
    reference: str
    cases: list[Case]
    kernel_function: str
    reference_function: str
    input_function: str
    check_function: str
    modules: dict[str, str] = field(default_factory=dict)
    """Files that the others import under a given name, wherever they lie."""


@dataclass(frozen=True)
class Job:
    problem: Problem
    target: str
    compile_timeout: float
    margin: float
    """The percentage within which two times count as the same."""
    benchmark_seconds: float
    """The most time to spend on timing one case."""
    state_folder: str
    queue_timeout: float
    """The most time to wait for a device that other evaluations hold."""
    device: str = "auto"
    needs_gpu: bool = False
    benchmark: bool = False
    against: str | None = None
    seed: int | None = None
    rounds: int | None = None
    resolution: float | None = None
    """The half-width of the interval to reach, as a percentage."""
    rtol: float | None = None
    atol: float | None = None
    precision: str | None = None

    @staticmethod
    def from_json(document: dict[str, Any]) -> Job:
        described = document["problem"]
        problem = Problem(**{**described, "cases": [Case(**case) for case in described["cases"]]})
        given = {key: value for key, value in document.items() if value is not None}
        return Job(**{**given, "problem": problem})
