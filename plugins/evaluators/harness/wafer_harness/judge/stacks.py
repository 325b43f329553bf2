"""Reads the stacks that a worker's fault handler wrote."""

from __future__ import annotations

import itertools
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from typing import Any

from wafer_harness.judge.processes import descendants
from wafer_harness.native.unit import plain_name

Frame = tuple[str, int]

_FRAME = re.compile(r'^  File "(.*)", line (\d+) in ', re.MULTILINE)
_NATIVE_FRAME = re.compile(r"^(.*?)(?:\((?:\+(0x[0-9a-f]+)|[^()]*)\))? ?\[(0x[0-9a-f]+)\]$", re.MULTILINE)
_KERNEL_LIBRARY = re.compile(r"/kernel-[0-9a-f]+\.so$")
_ESCAPE = re.compile(r"\\x([0-9a-f]{2})|\\u([0-9a-f]{4})|\\U([0-9a-f]{8})")

_COMPILER_CODE = re.compile(
    r"/torch/(_dynamo/convert_frame|_inductor/(compile_fx|codecache|async_compile)|utils/(cpp_extension|file_baton))\.py"
    r"|/triton/(compiler/|runtime/(autotuner|build)\.py)|/(numba/core|tilelang/engine|cutlass/base_dsl)/"
)
_COMPILER_PROGRAMS = re.compile(r"cc1|cc1plus|clang.*|nvcc|cicc|ptxas|hipcc|ld|ld\..*|lld|ninja")


def parse(dump: str) -> list[Frame]:
    """The frames of every thread, each thread's innermost first."""
    return _native_frames(dump) + [
        (_ESCAPE.sub(lambda code: chr(int(code[0][2:], 16)), file), int(line)) for file, line in _FRAME.findall(dump)
    ]


def _native_frames(dump: str) -> list[Frame]:
    """The lines of a native kernel, from what backtrace_symbols_fd wrote in its signal handler."""
    frames = _NATIVE_FRAME.findall(dump)
    library, offsets = "", []
    for (_, _, before), (file, offset, _) in itertools.pairwise(frames):
        if _KERNEL_LIBRARY.search(file) and offset:
            # A return address lies after its call. Only the frame that the signal interrupted is exact.
            library, exact = file, before == frames[1][2]
            offsets.append(hex(int(offset, 16) - (not exact)))
    if not offsets or not shutil.which("addr2line"):
        return []
    found = subprocess.run(["addr2line", "-i", "-e", library, *offsets], capture_output=True, check=False).stdout
    return [(file, int(line)) for file, line in re.findall(r"(?m)^(/.*):(\d+)", os.fsdecode(found))]


def locate(frames: Iterable[Sequence[Any]], sources: dict[str, str]) -> dict[str, object]:
    """The `file`, `line` and `code` of the innermost frame that is the user's, or nothing."""
    real_names = {plain_name(path): path for path in sources}
    for name, line in frames:
        file = name if name in sources else real_names.get(name)
        if file and line:
            code = sources[file].split("\n")[line - 1 : line]
            return {"file": file, "line": line, "code": "".join(code).strip()[:300]}
    return {}


def is_interpreting(frames: list[Frame]) -> bool:
    return any(file.endswith("/triton/runtime/interpreter.py") for file, _ in frames)


def is_compiling(pid: int, frames: list[Frame], sources: dict[str, str]) -> bool:
    """Whether a worker is in a compiler, or is importing a library for the user's code."""
    if is_interpreting(frames):  # perhaps below the autotuner
        return False
    for file, _ in frames:
        if file in sources:
            break
        if file.startswith("<frozen importlib"):
            return True
    return any(_COMPILER_CODE.search(file) for file, _ in frames) or any(
        _COMPILER_PROGRAMS.fullmatch(process.name) for process in descendants(pid)
    )
