"""The registers, spills and shared memory of each kernel, as its compiler reports them."""

from __future__ import annotations

import contextlib
import re
import subprocess
from typing import Any

Kernel = dict[str, Any]

_BYTES_PER_REGISTER = 4


def from_ptxas(log: str, arch: str) -> list[Kernel]:
    """Reads what `ptxas -v` printed."""
    kernels = []
    for name, section in re.findall(r"Compiling entry function '([^']+)'(.*?Used \d+ registers[^\n]*)", log, re.DOTALL):
        own = re.search(rf"Function properties for {re.escape(name)}\n(.*)", section)
        frame, used = own[1] if own else "", section.rpartition("\n")[2]
        kernels.append(
            {
                **_names(name, arch),
                "registers": _figure(r"Used (\d+) registers", used),
                "spill_bytes": _figure(r"(\d+) bytes spill stores", frame),
                "shared_bytes": _figure(r"(\d+) bytes smem", used) or 0,  # it is silent where there is none
                "stack_bytes": _figure(r"(\d+) bytes stack frame", frame),
            }
        )
    return sorted(kernels, key=lambda kernel: str(kernel["name"]))


def from_amd_assembly(assembly: str, arch: str) -> list[Kernel]:
    """Reads the metadata at the end of an AMDGPU listing. A kernel's keys are those indented by four columns."""
    metadata = assembly.partition("amdhsa.kernels:")[2].partition("\namdhsa.")[0]
    kernels = []
    for section in re.split(r"(?m)^  - ", metadata)[1:]:
        fields = dict(re.findall(r"(?m)^(?:    )?\.(\w+): +(\S+)", section))
        kernels.append(
            {
                **_names(fields["name"].strip("'\""), arch),
                "registers": int(fields["vgpr_count"]),
                "spill_bytes": _BYTES_PER_REGISTER * int(fields.get("vgpr_spill_count", 0)),
                "shared_bytes": int(fields["group_segment_fixed_size"]),
                "stack_bytes": int(fields["private_segment_fixed_size"]),
                "scalar_registers": int(fields["sgpr_count"]),
                "scalar_spills": int(fields.get("sgpr_spill_count", 0)),
            }
        )
    return sorted(kernels, key=lambda kernel: str(kernel["name"]))


def short_name(mangled: str) -> str:
    """The name with its namespaces and template arguments, but without the return type and the parameters."""
    name = demangle(mangled).replace("(anonymous namespace)::", "").removeprefix("void ")
    depth = 0
    for index in reversed(range(len(name))) if name.endswith(")") else ():
        depth += {")": 1, "(": -1}.get(name[index], 0)
        if depth == 0:
            return name[:index]
    return name


def demangle(mangled: str) -> str:
    """c++filt comes with every compiler. The C++ runtime's own function gives up on a name as long as CUTLASS's."""
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        if mangled.startswith("_Z"):
            return subprocess.check_output(["c++filt", "--no-recurse-limit", mangled], text=True, timeout=10).strip()
    return mangled


def _names(mangled: str, arch: str) -> Kernel:
    return {"name": short_name(mangled), "mangled_name": mangled, "arch": arch}


def _figure(pattern: str, text: str) -> int | None:
    found = re.search(pattern, text)
    return int(found[1]) if found else None
