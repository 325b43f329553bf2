"""A kernel's text as the compiler gets it: in a scratch folder, between the two halves of the shim."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from wafer_harness.errors import Fault, Refusal
from wafer_harness.judge import processes
from wafer_harness.native import diagnostics, source
from wafer_harness.native.toolchain import Toolchain

SHIM = [(Path(__file__).parent / name).read_text() for name in ("shim_head.hpp", "shim_tail.hpp")]

# nvcc passes paths on through a shell and splits them at commas, and ptxas reads only ASCII.
_AWKWARD = re.compile(r"""[^ -~]|["'`$\\,#]""")


def plain_name(path: str) -> str:
    """The name that compilers and debuggers have for a kernel's file."""
    return _AWKWARD.sub("_", path)


class Unit:
    def __init__(
        self, path: str, text: str, includes: Sequence[str], toolchain: Toolchain, scratch: str, seconds: float
    ) -> None:
        """All commands together may take `seconds`."""
        self.file = os.path.join(scratch, "unit.cu" if toolchain.language is source.Language.CUDA else "unit.cpp")
        self._path = path
        self._text = text
        self._toolchain = toolchain
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._real_names = {plain_name(path): path}
        self._search: list[str] = []
        for number, folder in enumerate([os.path.dirname(path), *includes]):
            if _AWKWARD.search(folder):
                os.symlink(folder, link := os.path.join(scratch, f"include{number:03}"))
                self._real_names[link], folder = folder, link
            # A file beside the kernel must not stand in for a system header, but nvcc has no flag for that.
            beside = number == 0 and toolchain.language is not source.Language.CUDA
            self._search += ["-iquote", folder] if beside else [f"-I{folder}"]

    def write(self, calls_solve: bool) -> None:
        head, tail = SHIM
        switch = "#define WAFER_CALLS_SOLVE\n" if calls_solve else ""
        own = f'#line 1 "{plain_name(self._path)}"\n{self._text}\n\n'
        Path(self.file).write_text(f'{switch}#line 1 "wafer"\n{head}{own}#line 1 "wafer"\n{tail}', "utf-8")

    def parameter_names(self) -> list[str] | None:
        """Those of `solve`, or None if there is none. The preprocessor is asked only where the text leaves a doubt."""
        found = source.solve_parameters(self._text)
        macros = set(re.findall(r"#\s*define\s+(\w+)", self._text))
        conditional = re.search(r"\bsolve\s*\([^){]*#", self._text)
        if len(found) != 1 or conditional or "" in found[0] or macros & set(found[0]):
            self.write(calls_solve=False)
            self.run([*self._toolchain.command, "-E", self.file, "-o", self.file + ".i", *self._host_only()])
            found = source.solve_parameters(Path(self.file + ".i").read_text(errors="replace"))
        return found[-1] if found else None

    def headers(self) -> list[str]:
        """The files that the last compilation read."""
        rule = os.fsdecode(Path(self.file + ".d").read_bytes()).replace("\\\n", " ").partition(": ")[2]
        names = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in re.findall(r"(?:\\ |\S)+", rule))
        paths = {os.path.abspath(self.restore(name)) for name in names} - {self.file, self._path}
        return sorted(filter(os.path.isfile, paths))

    def run(self, command: list[str]) -> str:
        """Returns what the compiler said. Raises a Fault if it fails or takes too long."""
        words = [command[0], *self._search, *command[1:]]
        environment = {**os.environ, "LC_ALL": "C", "TMPDIR": os.path.dirname(self.file)}
        try:
            process = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment
            )
        except OSError as error:
            raise Refusal.environment(f"cannot run {command[0]}: {error.strerror}") from None
        with process:
            try:
                output = process.communicate(timeout=max(self._deadline - time.monotonic(), 0.001))[0]
            except subprocess.TimeoutExpired:
                for pid in [each.pid for each in processes.descendants(process.pid)] + [process.pid]:
                    os.kill(pid, signal.SIGKILL)
                raise Fault("timeout", f"was still compiling after {self._seconds:g} s (--compile-timeout)") from None
        log = self.restore(output.decode(errors="replace")).replace(self.file, self._path)
        if process.returncode != 0:
            raise diagnostics.failure(log, self._path, self._text, command[0], process.returncode)
        return log

    def restore(self, text: str) -> str:
        for name, real in self._real_names.items():
            text = text.replace(name, real)
        return text

    def _host_only(self) -> list[str]:
        return ["--cuda-host-only"] if self._toolchain.language is source.Language.HIP else []
