"""Compiles a kernel without running it. That needs neither a GPU nor PyTorch."""

from __future__ import annotations

import glob
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from wafer_harness.devices import inventory
from wafer_harness.errors import Fault
from wafer_harness.job import Job
from wafer_harness.native import diagnostics, plan, resources, source
from wafer_harness.native.build import build
from wafer_harness.native.source import Language
from wafer_harness.native.toolchain import Toolchain
from wafer_harness.native.unit import Unit


def compile_only(job: Job, progress: Callable[[str], None]) -> dict[str, object]:
    path = job.problem.kernel
    text = source.read(path)
    result: dict[str, Any] = {"status": "success", "target": job.target, "failure": None}
    result |= {"kernels": [], "builds": [], "assembly": {}, "warnings": []}
    named: list[str | None] = [*dict.fromkeys(job.build.archs)]
    archs = named or [_own_arch(source.language_of(path, text, None))]
    toolchains = [plan.for_arch(path, text, arch, job.build) for arch in archs]
    if archs == [None] and toolchains[0].language is not Language.CPP:
        result["warnings"].append(f"there is no such GPU here and no --arch, so it was built for {toolchains[0].arch}")
    for toolchain in toolchains:
        progress(f"compiling for {toolchain.arch}")
        try:
            _add(result, path, text, toolchain, job)
        except Fault as fault:
            return {**result, "status": "failure", "failure": {**fault.to_json(), "arch": toolchain.arch}}
    return result


def _add(result: dict[str, Any], path: str, text: str, toolchain: Toolchain, job: Job) -> None:
    built = build(path, text, toolchain, job)
    arch = toolchain.arch
    result["builds"].append(
        {"arch": arch, "command": built.command, "cached": built.cached, "log": diagnostics.tidy(built.log)}
    )
    result["language"] = toolchain.language.value
    result["headers"] = [header for header in built.headers if header.startswith(os.path.dirname(path) + os.sep)]
    if built.names is None and arch == result["builds"][0]["arch"]:
        result["warnings"].append(f"{path} defines no function solve, which an evaluation needs")

    assembly = _assemble(path, text, toolchain, job) if job.build.keep or toolchain.language is Language.HIP else ""
    if toolchain.language is Language.CUDA:
        result["kernels"] += resources.from_ptxas(built.log, arch)
    elif toolchain.language is Language.HIP:
        result["kernels"] += resources.from_amd_assembly(assembly, arch)
    if job.build.keep:
        result["assembly"][f"{arch}.{'ptx' if toolchain.language is Language.CUDA else 's'}"] = assembly


def _assemble(path: str, text: str, toolchain: Toolchain, job: Job) -> str:
    with tempfile.TemporaryDirectory(prefix="wafer-") as scratch:
        unit = Unit(path, text, job.build.includes, toolchain, scratch, job.compile_timeout)
        unit.write(calls_solve=False)
        unit.run(toolchain.assembly_step(unit.file, unit.file + ".s"))
        return Path(unit.file + ".s").read_text(errors="replace")


def _own_arch(language: Language) -> str | None:
    """That of this machine's first GPU, if it takes this language."""
    if language is Language.CUDA and glob.glob("/dev/nvidia[0-9]*"):
        query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
        try:
            capability = subprocess.check_output(query, text=True, timeout=30).split()[0].replace(".", "")
        except (OSError, IndexError, subprocess.SubprocessError):
            return None
        return f"sm_{capability}" if capability.isdigit() else None
    return inventory.amd_arch() if language is Language.HIP else None
