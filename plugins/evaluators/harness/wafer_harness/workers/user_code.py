"""The border between the harness and the user's code."""

from __future__ import annotations

import contextlib
import importlib
import os
import traceback
from collections.abc import Callable, Iterator
from time import monotonic
from types import ModuleType
from typing import Any

from wafer_harness.devices.device import Device
from wafer_harness.errors import Refusal

_HARNESS = os.path.dirname(os.path.dirname(__file__))
_MAX_MESSAGE = 2000


class UserCodeError(Exception):
    """The user's code raised `error`."""

    def __init__(self, error: BaseException) -> None:
        super().__init__(summarise(error))
        self.error = error

    def to_json(self) -> dict[str, object]:
        """The frames, innermost first, and a traceback without the harness's own."""
        trace = traceback.TracebackException.from_exception(self.error)
        trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith((_HARNESS, "<frozen"))]
        # Triton's interpreter wraps the error, and only its cause has the kernel's line.
        wrapped = trace.__cause__.stack if trace.__cause__ and type(self.error).__name__ == "InterpreterError" else []
        frames = [(frame.filename, frame.lineno) for frame in reversed([*trace.stack, *wrapped])]
        if isinstance(self.error, SyntaxError):
            frames.insert(0, (self.error.filename or "", self.error.lineno))
        missing = self.error.name if isinstance(self.error, ModuleNotFoundError) else None
        text = "".join(trace.format())[-10 * _MAX_MESSAGE :]
        return {"message": str(self), "frames": frames[:200], "traceback": text, "missing_module": missing}


def summarise(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"called sys.exit({error.code!r})"
    if type(error).__name__ == "InterpreterError" and error.__cause__:
        return f"{summarise(error.__cause__)} (in Triton's interpreter)"
    lines = (str(error.msg) if isinstance(error, SyntaxError) else str(error)).strip().splitlines()
    if len(lines) > 1 and lines[0].endswith(":"):  # it only announces the cause
        lines[0] += " " + next(filter(None, map(str.strip, lines[1:])))
    return ": ".join([type(error).__name__, *lines[:1]])[:_MAX_MESSAGE]


class Gate:
    """Lets user code run. `entered`, which the judge shares, holds the time since when it has, or 0."""

    def __init__(self, device: Device, entered: memoryview[float]) -> None:
        self._device = device
        self._entered = entered

    @contextlib.contextmanager
    def __call__(self, as_default: bool = False) -> Iterator[None]:
        self._entered[0] = monotonic()
        try:
            with self._device.around_user_code(as_default):
                yield
            self._device.synchronize()  # an error or a hang on the GPU shows only here
        except BaseException as error:
            raise UserCodeError(error) from None
        finally:
            self._entered[0] = 0.0

    def load(self, name: str) -> ModuleType:
        with self():
            return importlib.import_module(name)


def find_function(module: ModuleType, name: str) -> Callable[..., Any]:
    function: Callable[..., Any] | None = getattr(module, name, None)
    if callable(function):
        return function
    others = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
    found = f"It defines {', '.join(others[:8])}. " if others else ""
    raise Refusal.input(
        f"{module.__file__} defines no {'class' if name[0].isupper() else 'function'} {name}",
        f"{found}'wafer evaluate make-template DIR' writes an example.",
    )
