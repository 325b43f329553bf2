"""Calls the kernel once more, in a new process under a checker: compute-sanitizer, or on a CPU ASan and UBSan."""

from __future__ import annotations

import dataclasses
import os
import re
import subprocess

from wafer_harness.errors import Fault, Refusal
from wafer_harness.job import Job
from wafer_harness.judge import stacks
from wafer_harness.judge.apart import call_apart
from wafer_harness.judge.crew import Crew
from wafer_harness.native import plan, source, toolchain
from wafer_harness.native.unit import plain_name

_FOUND_ERRORS = 86
# A kernel under a sanitizer is this many times slower, or so.
_SLOWDOWN = 20
_MAX_REPORT = 6000
_FRAME = re.compile(r"^ +#\d+ 0x|Host Frame:")
_FINDING = re.compile(
    r"^={9} (?!COMPUTE-SANITIZER|ERROR SUMMARY)(?:Error: )?(?P<nvidia>\S.*)"
    r"|ERROR: AddressSanitizer: (?P<address>[\w-]+)(?:.*\n(?P<access>(?:READ|WRITE) of size \d+))?"
    r"|^.*runtime error: (?P<undefined>.*)",
    re.MULTILINE,
)


class Sanitizer:
    def __init__(self, job: Job, crew: Crew) -> None:
        """Raises a Refusal where there is none for this kernel."""
        self._job = dataclasses.replace(job, build=dataclasses.replace(job.build, sanitized=True))
        self._crew = crew
        self._environment = dict(os.environ)
        if crew.device["kind"] == "cuda":
            self._use_compute_sanitizer()
        elif crew.device["kind"] == "cpu" and source.is_native(job.problem.kernel):
            self._use_address_sanitizer()
        else:
            raise Refusal.environment("--sanitize needs an NVIDIA GPU, or a kernel in C++")

    def check(self, case: int, number: int) -> None:
        """Raises a Fault for what it finds on the inputs of one round."""
        mailbox = self._crew.leave_inputs(case, number)
        limit = self._job.compile_timeout + _SLOWDOWN * self._job.problem.cases[case].timeout
        for name, prefix in self._tools.items():
            request = {"map_cuda": self._crew.maps_cuda}
            status, log = call_apart(self._job, request, mailbox, prefix, self._environment, limit)
            if status is None:
                raise Refusal.environment(f"the sanitizer took over {limit:g} s", "Use a smaller --case.")
            if status == 0:
                continue
            finding = _FINDING.search(log)
            if not finding or (status != _FOUND_ERRORS and not finding["nvidia"]):
                raise Refusal.environment(f"{name} ended with status {status}, and reported no error", log[-2000:])
            report = log[log.rfind("\n", 0, finding.start()) + 1 :]
            what = ", ".join(filter(None, finding.groups()))
            place = stacks.locate(self._frames(report), self._crew.sources)
            raise Fault("crash", f"{name} found: {what[:300]}", **place, log=self._shorten(report), round=number)

    def _use_compute_sanitizer(self) -> None:
        program = toolchain.find_nvidia_tool("compute-sanitizer")
        if not program:
            raise Refusal.environment("--sanitize needs compute-sanitizer", "It comes with the CUDA Toolkit.")
        # PyTorch's allocator would hide the ends of each buffer inside one large block.
        self._environment["PYTORCH_NO_CUDA_MEMORY_CACHING"] = "1"
        options = ["--error-exitcode", str(_FOUND_ERRORS), "--print-limit", "3"]
        # The libraries of a Python kernel make calls that may fail by design.
        quiet = [] if source.is_native(self._job.problem.kernel) else ["--report-api-errors", "no"]
        self._tools = {
            tool: [program, "--tool", tool, *options, *(quiet if tool == "memcheck" else ())]
            for tool in self._job.sanitize
        }

    def _use_address_sanitizer(self) -> None:
        if self._job.sanitize != ["memcheck"]:
            raise Refusal.environment("on a CPU there is only --sanitize, and none of the other tools")
        path = self._job.problem.kernel
        compiler = plan.for_device(path, source.read(path), self._crew.device, self._job.build).command[0]
        runtime = subprocess.check_output([compiler, "-print-file-name=libasan.so"], text=True).strip()
        if not os.path.isabs(runtime) or "clang" in os.path.basename(os.path.realpath(compiler)):
            raise Refusal.environment(f"--sanitize needs GCC with its libasan, and {compiler} is not that")
        # It must be the first library in the process, and must find the real C++ runtime behind it.
        self._environment["LD_PRELOAD"] = f"{runtime} libstdc++.so.6"
        self._environment["ASAN_OPTIONS"] = f"detect_leaks=0:print_legend=0:handle_abort=1:exitcode={_FOUND_ERRORS}"
        self._environment["UBSAN_OPTIONS"] = f"exitcode={_FOUND_ERRORS}"
        self._tools = {"the sanitizer": []}

    def _shorten(self, report: str) -> str:
        """Leaves out the frames of Python and of the harness, and ASan's picture of its own memory."""
        lines = report.partition("Shadow bytes around")[0].splitlines()
        return "\n".join(line for line in lines if not _FRAME.search(line) or self._frames(line))[:_MAX_REPORT]

    def _frames(self, report: str) -> list[stacks.Frame]:
        """Each mention of one of the user's files, which compute-sanitizer gives without its folder."""
        names = {os.path.basename(plain_name(path)): path for path in reversed(self._crew.sources)}
        mentions = re.findall(rf"(?<![\w.-])({'|'.join(map(re.escape, names))}):(\d+)", report)
        return [(names[name], int(line)) for name, line in mentions]
