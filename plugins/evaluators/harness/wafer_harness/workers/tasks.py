"""The functions of a problem, whichever form its files have."""

from __future__ import annotations

import ast
import contextlib
import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from wafer_harness.job import Problem
from wafer_harness.workers.role import REFERENCE_MODULE
from wafer_harness.workers.user_code import Gate, find_function


@dataclass(frozen=True)
class Task:
    """What the oracle calls."""

    generate: Callable[..., object]
    run: Callable[[Any], object]
    run_wide: Callable[[Any], object]
    """The same, for inputs in float64."""
    check: Callable[[Any, Any], object] | None
    name_parts: Callable[[Any], dict[str, object]]
    """The parts of an input by name, for a native kernel."""
    sizes: dict[str, object]
    """Values by name that a case may replace."""
    traits: dict[str, object] = field(default_factory=dict)


def load_functions(problem: Problem, gate: Gate) -> Task:
    module = gate.load(REFERENCE_MODULE)
    generate = find_function(module, problem.input_function)
    run = find_function(module, problem.reference_function)
    check = getattr(module, problem.check_function, None)
    if problem.check_function and not problem.check_is_optional:
        check = find_function(module, problem.check_function)
    parameters = inspect.signature(generate).parameters.values()
    defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
    return Task(generate, run, run, check if callable(check) else None, _PartNames(run), defaults)


class _PartNames:
    """Names the items of a tuple as the reference does, in a line such as `a, b = data`."""

    def __init__(self, reference: Callable[..., object]) -> None:
        self._reference = reference
        self._names: list[str] | None = None

    def __call__(self, data: object) -> dict[str, object]:
        if self._names is None:
            self._names = self._read()
        if isinstance(data, (tuple, list)) and len(data) == len(set(self._names)) == len(self._names):
            return dict(zip(self._names, data, strict=True))
        return {"input": data}

    def _read(self) -> list[str]:
        with contextlib.suppress(OSError, TypeError, SyntaxError, ValueError, StopIteration):
            argument = next(iter(inspect.signature(self._reference).parameters))
            for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(self._reference)))):
                match node:
                    case ast.Assign([ast.Tuple(items)], ast.Name(name)) if name == argument:
                        return [ast.unparse(item) for item in items]
        return []
