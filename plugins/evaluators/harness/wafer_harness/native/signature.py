"""Fits the parameters of `solve` to a problem, or says which signature would fit."""

from __future__ import annotations

import enum
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch

from wafer_harness.errors import Refusal
from wafer_harness.native.arguments import Arguments
from wafer_harness.native.source import Language
from wafer_harness.tensors.outputs import dtype_name

WORKSPACE = "workspace"
WORKSPACE_BYTES = "workspace_bytes"

_STREAMS = ("CUstream_st", "ihipStream_t")
_HALVES = {
    torch.float16: {Language.CUDA: "half", Language.HIP: "half", Language.CPP: "_Float16"},
    torch.bfloat16: {Language.CUDA: "__nv_bfloat16", Language.HIP: "__hip_bfloat16", Language.CPP: "uint16_t"},
}
_NARROW_FLOATS = {
    **dict.fromkeys(("__half", "__half2", "_Float16", "__fp16", "cutlass::half_t"), torch.float16),
    **dict.fromkeys(
        ("__nv_bfloat16", "__nv_bfloat162", "__hip_bfloat16", "hip_bfloat16", "__bf16", "cutlass::bfloat16_t"),
        torch.bfloat16,
    ),
}


class Parameter(NamedTuple):
    """See shim_head.hpp."""

    name: str
    type: str
    kind: str
    bytes: int
    is_pointer: bool
    is_const: bool

    def __str__(self) -> str:
        return f"{'const ' * self.is_const}{self.type}{'*' * self.is_pointer} {self.name}".strip()


class Use(enum.Enum):
    INPUT = enum.auto()
    OUTPUT = enum.auto()
    WORKSPACE = enum.auto()
    STREAM = enum.auto()
    NUMBER = enum.auto()


class Binding(NamedTuple):
    parameter: Parameter
    use: Use
    key: str
    """The name of the input, the output or the number."""


class _Misfit(Exception):
    pass


def fit(path: str, parameters: Sequence[Parameter] | None, arguments: Arguments, language: Language) -> list[Binding]:
    try:
        if parameters is None:
            raise _Misfit("defines no function solve")
        return _bind(parameters, arguments)
    except _Misfit as misfit:
        raise Refusal.input(f"{path} {misfit}", f"This fits the problem:\n{suggest(arguments, language)}") from None


def suggest(arguments: Arguments, language: Language) -> str:
    written = {output.within for output in arguments.outline.outputs}
    words = [
        f"{'const ' * (name not in written)}{_c_type(tensor.dtype, language)}* {name}"
        for name, tensor in arguments.tensors.items()
    ]
    words += [f"{_c_type(out.dtype, language)}* {out.name}" for out in arguments.outline.outputs if not out.within]
    for name, value in arguments.numbers.items():
        whole = "int" if abs(value) < 1 << 31 else "int64_t"
        if name != WORKSPACE_BYTES:
            words.append(
                f"{'bool' if isinstance(value, bool) else whole if isinstance(value, int) else 'float'} {name}"
            )
    return f'extern "C" void solve({", ".join(words)})'


def value_for(parameter: Parameter, value: float) -> float:
    """The number as the parameter takes it."""
    if parameter.kind not in "biu":
        return float(value)
    bits = 1 if parameter.kind == "b" else 8 * parameter.bytes - (parameter.kind == "i")
    if not (float(value).is_integer() and -(1 << bits) * (parameter.kind == "i") <= value < 1 << bits):
        raise _Misfit(f"takes '{parameter}', which cannot hold {value}")
    return int(value)


def _bind(parameters: Sequence[Parameter], arguments: Arguments) -> list[Binding]:
    buffers = iter(_buffers(sum(_special_use(each) is None for each in parameters), arguments))
    written = {output.within for output in arguments.outline.outputs}
    bindings = []
    for parameter in parameters:
        use, key = _special_use(parameter), ""
        if use is Use.NUMBER:
            key = _find_number(parameter, arguments.numbers)
        elif use is None:
            use, key, dtype = next(buffers)
            if not _can_point_to(parameter, dtype):
                raise _Misfit(f"takes '{parameter}' where the problem has {key}, which is {dtype_name(dtype)}")
        bindings.append(Binding(parameter, use, key))

    # Unless every output has a pointer of its own, some are written into inputs.
    in_place = sum(binding.use is Use.OUTPUT for binding in bindings) < len(arguments.outline.outputs)
    for parameter, use, key in bindings:
        if parameter.is_const and (use is Use.OUTPUT or (use is Use.INPUT and in_place and key in written)):
            raise _Misfit(f"takes '{parameter}' where the problem has {key}, which must be written")
    return bindings


def _special_use(parameter: Parameter) -> Use | None:
    if not parameter.is_pointer:
        return Use.NUMBER
    if parameter.type in _STREAMS or (parameter.kind == "v" and parameter.name.lower() == "stream"):
        return Use.STREAM
    return Use.WORKSPACE if parameter.name.lower() == WORKSPACE else None


def _buffers(count: int, arguments: Arguments) -> list[tuple[Use, str, torch.dtype]]:
    inputs = [(Use.INPUT, name, tensor.dtype) for name, tensor in arguments.tensors.items()]
    outputs = arguments.outline.outputs
    apart = [output for output in outputs if not output.within]
    for chosen in (apart, outputs):
        if count == len(inputs) + len(chosen):
            return inputs + [(Use.OUTPUT, output.name, output.dtype) for output in chosen]
    raise _Misfit(
        f"takes {_counted(count, 'pointer')}, but the problem has {_counted(len(inputs), 'input tensor')} "
        + (f"and {_counted(len(apart), 'output')}" if apart else "and writes in place")
    )


def _find_number(parameter: Parameter, numbers: Mapping[str, float]) -> str:
    if parameter.kind == "o" and parameter.type not in _NARROW_FLOATS:
        raise _Misfit(f"takes '{parameter}', which is neither a pointer nor a number")
    alike = [name for name in numbers if name.lower() == parameter.name.lower()]
    key = parameter.name if parameter.name in numbers else alike[0] if len(alike) == 1 else None
    if key is None:
        raise _Misfit(
            f"takes '{parameter}', but the case has {'several numbers' if alike else 'no number'} of that name"
        )
    value_for(parameter, numbers[key])
    return key


def _can_point_to(parameter: Parameter, dtype: torch.dtype) -> bool:
    """A class such as float4 is taken on trust, and so is an integer that holds the bits of a narrow float."""
    if parameter.type in _NARROW_FLOATS:
        return _NARROW_FLOATS[parameter.type] == dtype
    if parameter.kind in "vo":
        return True
    if parameter.kind == "f":
        return (dtype.is_floating_point or dtype.is_complex) and parameter.bytes * (
            1 + dtype.is_complex
        ) == dtype.itemsize
    return (
        parameter.bytes == dtype.itemsize
        and not dtype.is_complex
        and not (dtype.is_floating_point and dtype.itemsize > 2)
    )


def _c_type(dtype: torch.dtype, language: Language) -> str:
    plain = {"float32": "float", "float64": "double", "complex64": "float", "complex128": "double", "bool": "bool"}
    name = dtype_name(dtype)
    if dtype in _HALVES:
        return _HALVES[dtype][language]
    return plain.get(name) or (f"{name}_t" if name.startswith(("int", "uint")) else f"uint{8 * dtype.itemsize}_t")


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
