"""A compiled kernel in this process. shim_head.hpp defines the other side."""

from __future__ import annotations

import contextlib
import ctypes
import re
from collections.abc import Callable, Sequence
from functools import partial

from wafer_harness.errors import Fault
from wafer_harness.native.build import Built
from wafer_harness.native.resources import demangle
from wafer_harness.native.signature import Parameter
from wafer_harness.native.source import Language
from wafer_harness.workers import stack_dump

_MAX_PARAMETERS = 256


class _Slot(ctypes.Structure):
    _fields_ = [("pointer", ctypes.c_void_p), ("integer", ctypes.c_longlong), ("real", ctypes.c_double)]


class _Outcome(ctypes.Structure):
    _fields_ = [("status", ctypes.c_longlong), ("thrown", ctypes.c_char_p), ("launch_error", ctypes.c_char_p)]


class _Parameter(ctypes.Structure):
    _fields_ = [
        ("type", ctypes.c_char_p),
        ("kind", ctypes.c_char),
        ("bytes", ctypes.c_int),
        ("is_pointer", ctypes.c_bool),
        ("is_const", ctypes.c_bool),
    ]


class Library:
    def __init__(self, built: Built, language: Language) -> None:
        _expose_runtime(language)
        try:
            self._library = ctypes.CDLL(built.library)
        except OSError as error:
            message = re.sub(r"\b_Z\w+", lambda name: demangle(name[0]), str(error).removeprefix(built.library + ": "))
            raise Fault("compile", message, hint="Define it, or link its library, as in --flags=-lcublas.") from None
        self._outcome = _Outcome()
        self.parameters = None if built.names is None else self._describe(built.names)
        stack_dump.add_native_frames(self._library.wafer_trace, ctypes.c_int.in_dll(self._library, "wafer_trace_file"))

    def bind(self, values: Sequence[float]) -> Callable[[], object]:
        """A call of `solve` that spends no time on its arguments. A pointer is given as its address."""
        slots = (_Slot * len(values))()
        for slot, value in zip(slots, values, strict=True):
            slot.real = value
            if isinstance(value, int):
                slot.pointer = slot.integer = value
        return partial(self._library.wafer_call, slots, ctypes.byref(self._outcome))

    def check(self) -> None:
        """Raises a Fault if the last call went wrong."""
        if (thrown := self._outcome.thrown) is not None:
            raise Fault("crash", f"threw an exception: {thrown.decode(errors='replace')[:2000]}")
        if error := self._outcome.launch_error:
            hint = "Check the grid, the block and the shared memory of each launch, and that the driver is new enough."
            raise Fault("crash", f"a launch or a call of the runtime failed: {error.decode()}", hint=hint)
        if self._outcome.status:
            raise Fault("crash", f"solve returned the status {self._outcome.status}, where 0 means success")

    def _describe(self, names: list[str]) -> list[Parameter]:
        self._library.wafer_call.restype = None
        found = (_Parameter * _MAX_PARAMETERS)()
        count = self._library.wafer_describe(found, _MAX_PARAMETERS)
        if count != len(names) or count > _MAX_PARAMETERS:
            raise Fault("compile", "the names of solve's parameters cannot be read", hint="Write them out plainly.")
        return [
            Parameter(name, _type_in(each.type), each.kind.decode(), each.bytes, each.is_pointer, each.is_const)
            for name, each in zip(names, found[:count], strict=True)
        ]


def _type_in(function_name: bytes) -> str:
    return function_name.decode(errors="replace").partition("Type = ")[2].removesuffix("]")


def _expose_runtime(language: Language) -> None:
    """Lets the library find NVIDIA's driver, which TMA needs, or the HIP runtime that PyTorch has loaded."""
    names = ["libcuda.so.1"] if language is Language.CUDA else []
    if language is Language.HIP:
        with open("/proc/self/maps", errors="surrogateescape") as maps:
            names = re.findall(r" (/.*/libamdhip64\.so.*)", maps.read())[:1] or ["libamdhip64.so"]
    for name in names:
        with contextlib.suppress(OSError):  # a kernel that needs it says so as it loads
            ctypes.CDLL(name, ctypes.RTLD_GLOBAL)
