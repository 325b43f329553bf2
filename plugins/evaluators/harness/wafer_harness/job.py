"""What the harness is asked to do. docs/plugin-api.md gives the JSON form."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

from wafer_harness.native.source import is_native

COMPILED = "torch.compile"


@dataclass(frozen=True)
class Case:
    name: str
    params: dict[str, Any]
    timed: bool
    timeout: float
    """Seconds allowed for one call."""
    only_timed: bool = False
    """Whether it is here for its time, and is no test."""
    only_on: str | None = None
    """The kind of device that it is sized for: "cpu" or "gpu"."""


@dataclass(frozen=True)
class Problem:
    """The user's files, and the names of the functions in them."""

    kernel: str
    reference: str = ""
    cases: list[Case] = field(default_factory=list)
    kernel_function: str = ""
    reference_function: str = ""
    input_function: str = ""
    check_function: str = ""
    check_is_optional: bool = False
    """Whether the reference may lack that function."""
    form: str = "functions"
    """With "model", the first two names are of classes, and the one case's values replace globals."""
    inputs: str | None = None
    """A file with a model's input functions, in place of the reference's."""
    modules: dict[str, str] = field(default_factory=dict)
    """Files that the others import under a given name, wherever they lie."""


@dataclass(frozen=True)
class Build:
    """How native kernels are compiled."""

    compiler: str | None = None
    archs: list[str] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)
    defines: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    """Each is split as a shell would."""
    workspace_mib: float = 64
    keep: bool = False
    """Whether to return the PTX or assembly."""
    sanitized: bool = False


@dataclass(frozen=True)
class Variant:
    label: str
    source: str
    """The text of a reference.py."""
    compiles: bool


@dataclass(frozen=True)
class Measure:
    """An expression to time, in place of a kernel to judge."""

    expression: str
    params: dict[str, Any]
    variants: list[Variant]
    warmup: int
    runs: int
    traces: bool
    timeout: float | None = None
    known: object = None
    """The identity of the machine for which the caller has an answer. On that one, nothing is run."""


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
    """Another kernel's file, or COMPILED."""
    seed: int | None = None
    rounds: int | None = None
    resolution: float | None = None
    """The half-width of the interval to reach, as a percentage."""
    rtol: float | None = None
    atol: float | None = None
    precision: str | None = None
    build: Build = field(default_factory=Build)
    sanitize: list[str] = field(default_factory=list)
    """The tools of compute-sanitizer to run."""
    model_mode: str = "auto"
    lenient_set: bool = False
    """Whether a model may lack some of the globals that its case replaces."""
    load_only: bool = False
    counts_work: bool = False
    """Whether to record the reference's work on a CPU too. On a GPU a benchmark always does."""
    measure: Measure | None = None
    profilers: list[dict[str, Any]] | None = None
    """If a profile is wanted, the plans of the collectors: `device`, `words` and `plugin`."""

    @property
    def has_native_side(self) -> bool:
        return is_native(self.problem.kernel) or is_native(self.against)

    @staticmethod
    def from_json(document: dict[str, Any]) -> Job:
        known = {each.name for each in fields(Problem)}  # an evaluator may have been written for a later version
        described = {key: value for key, value in document["problem"].items() if key in known and value is not None}
        problem = Problem(**{**described, "cases": [Case(**case) for case in described.get("cases", ())]})
        given = {key: value for key, value in document.items() if value is not None}
        build = Build(**{key: value for key, value in given.get("build", {}).items() if value is not None})
        if asked := given.get("measure"):
            given["measure"] = Measure(**{**asked, "variants": [Variant(**variant) for variant in asked["variants"]]})
        return Job(**{**given, "problem": problem, "build": build})
