"""Reads what a compiler has printed."""

from __future__ import annotations

import os
import re

from wafer_harness.errors import Fault, Refusal

_MAX_LOG = 16 << 10
# GCC and Clang write "file:line:column:", and nvcc's front end "file(line):".
_PLACE = r"(?::(?P<line>\d+)(?::(?P<column>\d+))?|\((?P<edg_line>\d+)\))"
_ERROR = re.compile(
    rf"^(?P<file>\S.*?){_PLACE}: (?:fatal |catastrophic )?error(?: #[\w-]+)?: (?P<text>.*)", re.MULTILINE
)
_OTHER_ERROR = re.compile(r"^.*(?:error|fatal|undefined reference).*", re.MULTILINE | re.IGNORECASE)
_CHATTER = re.compile(
    r"^(?:ptxas info|\s+\d+ bytes stack frame|In file included from wafer:|Remark: The warn).*\n?", re.MULTILINE
)
_BAD_OPTION = re.compile(r"Unknown option|unrecognized command-line option|unknown argument|unsupported option")
_BAD_TOOLCHAIN = re.compile(
    r"Unsupported gpu architecture|invalid target ID|unsupported HIP gpu architecture|cannot find ROCm device library"
    r"|bad value .* for .-march|unknown target CPU|unsupported GNU version|cannot find HIP runtime"
    r"|Failed to preprocess host compiler|cannot execute|unable to execute command|No space left"
    r"|(hip/hip_runtime|cuda_runtime)\.h('|: No such file)"
)


def tidy(log: str) -> str:
    """The first of the errors and warnings, without the statistics."""
    text = _CHATTER.sub("", log).strip()
    return text if len(text) <= _MAX_LOG else text[:_MAX_LOG].rpartition("\n")[0] + "\n..."


def failure(log: str, path: str, text: str, program: str, status: int) -> Fault | Refusal:
    """A verdict with the line of the first error, unless the options or the machine are to blame."""
    name = os.path.basename(program)
    error = _ERROR.search(log)
    lines = [error[0]] if error else log.splitlines()
    if line := next(filter(_BAD_OPTION.search, lines), None):
        return Refusal.input(f"{name} does not take one of the flags: {line.strip()}")
    if line := next(filter(_BAD_TOOLCHAIN.search, lines), None):
        return Refusal.environment(
            f"{program} cannot build this: {line.strip()}", "Check --arch, or name another --compiler."
        )
    if status < 0:
        return Refusal.environment(f"{name} was killed by signal {-status}", "It may have run out of memory.")
    if not error:
        other = _OTHER_ERROR.search(log)
        return Fault("compile", other[0].strip() if other else f"{name} exited with status {status}", log=tidy(log))

    missing = re.search("No such file|file not found|cannot open source file", error["text"])
    hint = "-I DIR adds a folder of headers." if missing else None
    if missing and re.search(r"\b(torch|ATen|c10|pybind11)/", error["text"]):
        hint = "A native kernel takes plain pointers in solve(). For PyTorch's headers, use load_inline in a kernel.py."
    # An error in a library's template is shown at the line of the kernel that led there.
    mention = rf"(?m)^{re.escape(path)}{_PLACE}|at line (?P<from_line>\d+) of {re.escape(path)}"
    story = log[: second.start()] if (second := _ERROR.search(log, error.end())) else log
    own = re.search(mention, story) or re.search(mention.replace("(?m)^", ""), story)  # the second finds an #include
    is_beside = error["file"].startswith(os.path.dirname(path) + os.sep)
    file, place = (error["file"], error) if is_beside or not own else (path, own)
    number = int(place["line"] or place["edg_line"] or place["from_line"])
    code = "".join(text.split("\n")[number - 1 : number]).strip()[:300] if file == path else None
    column = int(place["column"]) if place["column"] else None
    return Fault("compile", error["text"], file=file, line=number, column=column, code=code, hint=hint, log=tidy(log))
