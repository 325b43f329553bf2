"""Compiles a kernel into a shared library, unless the cache has it.

An entry's name is a digest of the text, the compiler and its flags. Its record lists the digest of every header that
was read, so a change to any of them builds it again.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import shlex
import shutil
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from wafer_harness import shelf
from wafer_harness.errors import Refusal
from wafer_harness.job import Job
from wafer_harness.native.source import Language
from wafer_harness.native.toolchain import Toolchain
from wafer_harness.native.unit import SHIM, Unit

_RECORD_VERSION = 1
_KEPT_ENTRIES = 300
_VARIABLES = (
    *("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"),
    *("HIPCC_COMPILE_FLAGS_APPEND", "HIP_PATH", "ROCM_PATH"),
)


@dataclass(frozen=True)
class Built:
    library: str
    names: list[str] | None
    """Those of the parameters of `solve`, if there is one."""
    headers: dict[str, str]
    log: str
    command: str
    cached: bool = True


def build(path: str, text: str, toolchain: Toolchain, job: Job) -> Built:
    try:
        entry = shelf.open_entry(
            os.path.join(job.state_folder, "kernels"), _key(path, text, toolchain, job), _KEPT_ENTRIES
        )
        return _look_up(entry) or _compile(path, text, toolchain, job, entry)
    except OSError as error:
        raise Refusal.environment(f"cannot build {path}: {error}") from None


def _key(path: str, text: str, toolchain: Toolchain, job: Job) -> str:
    program = os.stat(toolchain.command[0])
    facts: list[object] = [_RECORD_VERSION, SHIM, path, text, toolchain, job.build.includes]
    facts += [program.st_size, program.st_mtime_ns, [os.environ.get(name) for name in _VARIABLES]]
    if job.build.flags:  # they may name files
        facts += [os.getcwd(), [_digest(word) for word in toolchain.link_flags if not word.startswith("-")]]
    if toolchain.language is Language.CPP:  # the nodes of a cluster share the cache, but not always their CPU
        with open("/proc/cpuinfo") as info:
            facts.append(next((line for line in info if re.match("flags|Features", line)), None))
    return ascii(facts)


def _digest(path: str) -> str:
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()[:24]
    except OSError:
        return ""


def _look_up(entry: str) -> Built | None:
    with contextlib.suppress(OSError, ValueError, TypeError):
        built = Built(**json.loads(Path(entry, "record.json").read_text()))
        if os.path.exists(built.library) and all(_digest(path) == digest for path, digest in built.headers.items()):
            return built
    return None


def _compile(path: str, text: str, toolchain: Toolchain, job: Job, entry: str) -> Built:
    began_ns = time.time_ns()
    with tempfile.TemporaryDirectory(prefix="wafer-") as scratch:
        unit = Unit(path, text, job.build.includes, toolchain, scratch, job.compile_timeout)
        names = unit.parameter_names()
        unit.write(calls_solve=names is not None)
        made = os.path.join(scratch, "kernel.so")
        log = "".join(map(unit.run, toolchain.steps(unit.file, made)))
        headers = {header: _digest(header) for header in unit.headers()}
        # Named by its content, it never replaces a library that another evaluation is about to load.
        library = os.path.join(entry, f"kernel-{_digest(made)}.so")
        draft = os.path.join(entry, f"draft-{os.getpid()}")
        os.replace(shutil.copy(made, draft), library)

    words = [*toolchain.command, *(f"-I{folder}" for folder in job.build.includes), path, *toolchain.link_flags]
    built = Built(library, names, headers, log, shlex.join(words))
    # A header that was saved meanwhile may not be the one that the compiler saw.
    if all(os.stat(header).st_ctime_ns < began_ns for header in headers):
        Path(draft).write_text(json.dumps(asdict(built)))
        os.replace(draft, os.path.join(entry, "record.json"))
    shelf.keep_newest(Path(entry).glob("kernel-*.so"), 4)
    return Built(**{**asdict(built), "cached": False})
