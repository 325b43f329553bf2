"""Finds the compiler for a language, and says how to call it."""

from __future__ import annotations

import glob
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field

from wafer_harness.errors import Refusal
from wafer_harness.job import Build
from wafer_harness.native.source import Language

# From Hopper on, instructions such as wgmma exist only in the variant that runs on that one architecture.
_FIRST_SPECIFIC_SM = 90
_LINKER_WORD = re.compile(r"-[lL].+|-Wl,.*|[^-].*\.(a|o|so[.0-9]*)")
_GET = {
    Language.CUDA: "Install the CUDA Toolkit, or NVIDIA's packages 'cuda-toolkit[nvcc,cccl,cudart,crt,nvvm]' with pip.",
    Language.HIP: "Install ROCm. docs/native.md says how to do with Clang alone.",
    Language.CPP: "Install your distribution's g++ package.",
}


@dataclass(frozen=True)
class Toolchain:
    """One compiler with its flags for one architecture."""

    language: Language
    arch: str
    command: list[str]
    """Compiles a file that is named after it."""
    link_flags: list[str] = field(default_factory=list)

    def steps(self, unit: str, library: str) -> list[list[str]]:
        """The commands that make a shared library, and list the headers in `unit`.d."""
        listing = ["-MD", "-MF", unit + ".d"]
        if self.language is not Language.HIP:
            return [[*self.command, *listing, "-shared", unit, "-o", library, *self.link_flags]]
        # Linked without HIP's runtime, it binds to the copy that PyTorch has loaded. A second copy would crash.
        link = [find_host_compiler(), "-shared", unit + ".o", "-o", library, *self.link_flags]
        return [[*self.command, *listing, "-c", unit, "-o", unit + ".o"], link]

    def assembly_step(self, unit: str, output: str) -> list[str]:
        flags = {Language.CUDA: ["-ptx"], Language.HIP: ["--cuda-device-only", "-S"], Language.CPP: ["-S"]}
        return [*self.command, *flags[self.language], unit, "-o", output]


def choose(language: Language, arch: str | None, build: Build) -> Toolchain:
    """The user's flags come last, and a default that they replace is left out."""
    try:
        words = [word for flags in build.flags for word in shlex.split(flags)]
    except ValueError as error:
        raise Refusal.input(f"cannot split --flags into words: {error}") from None
    own = [f"-D{definition}" for definition in build.defines] + [w for w in words if not _LINKER_WORD.fullmatch(w)]
    linked = [word for word in words if _LINKER_WORD.fullmatch(word)]

    def unless(pattern: str, *flags: str) -> list[str]:
        return [] if any(re.match(pattern, word) for word in own) else list(flags)

    program = _find(language, build.compiler)
    defaults = unless("-O", "-O3") + unless("--?std", "-std=c++20" if language is Language.CPP else "-std=c++17")
    # Line tables say where it crashed. With DWARF 5, addr2line 2.40 names the wrong file.
    host = ["-fPIC", "-fvisibility=hidden", "-gdwarf-4", "-g1"]
    if language is Language.CPP:
        checks = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-g"] if build.sanitized else []
        target = unless("-march|-mcpu", f"-march={arch or 'native'}")
        return Toolchain(language, arch or "native", [program, *defaults, *host, *target, *checks, *own], linked)

    assert arch is not None
    if language is Language.HIP:
        target = ["-x", "hip", f"--offload-arch={arch}", *_bare_clang_flags(program, arch)]
        return Toolchain(language, arch, [program, *target, *defaults, *host, *own], linked)

    real = arch + "a" if re.fullmatch(r"sm_\d+", arch) and int(arch[3:]) >= _FIRST_SPECIFIC_SM else arch
    target = unless("--?(arch|gencode|gpu-architecture|generate-code)", f"-gencode=arch=compute_{real[3:]},code={real}")
    flags = ["-lineinfo", "--expt-relaxed-constexpr", "--extended-lambda", "-Xptxas=-v", "-Xcompiler=" + ",".join(host)]
    root = os.path.dirname(os.path.dirname(os.path.realpath(program)))
    # NVIDIA's Python packages have "lib" where nvcc expects "lib64".
    folders = [path for path in (f"{root}/lib64", f"{root}/lib") if glob.glob(f"{glob.escape(path)}/libcudart*")]
    search = [flag for path in folders for flag in (f"-L{path}", f"-Xlinker=-rpath,{path}")]
    return Toolchain(language, arch, [program, *target, *defaults, *flags, *own], search + linked)


def find_host_compiler() -> str:
    return _find(Language.CPP, None)


def find_nvidia_tool(name: str) -> str | None:
    """On PATH, in the toolkit that a variable names, or among NVIDIA's Python packages."""
    roots = [os.environ[variable] for variable in ("CUDA_HOME", "CUDA_PATH") if variable in os.environ]
    sites = [*sys.path, os.path.join(_private_compilers(), "cuda")]
    packaged = [path for site in sites for path in _newest_first(f"{glob.escape(site)}/nvidia/cu[0-9]*/bin/{name}")]
    return _first([name, *(f"{root}/bin/{name}" for root in roots), *packaged])


def _find(language: Language, named: str | None) -> str:
    if named:
        if found := shutil.which(named):
            return found
        raise Refusal.environment(f"there is no program '{named}' (--compiler)")
    if language is Language.CUDA:
        found, name = find_nvidia_tool("nvcc"), "nvcc"
    elif language is Language.HIP:
        # The private device libraries are there because the distribution's hipcc is too old for today's GPUs.
        clangs = _newest_first("/usr/bin/clang++-[0-9]*") if _device_libraries() else []
        order = ["/opt/rocm/bin/hipcc", *clangs] if shutil.which("hipcc") == "/usr/bin/hipcc" else []
        found, name = _first([*order, "hipcc", "amdclang++", *clangs]), "hipcc"
    else:
        found, name = _first([os.environ.get("CXX", "c++"), "c++", "g++", "clang++"]), "C++ compiler"
    if not found:
        hint = f"{_GET[language]} --compiler names one elsewhere, and --target another machine."
        raise Refusal.environment(f"there is no {name} on this target", hint)
    return found


def _bare_clang_flags(program: str, arch: str) -> list[str]:
    """What ROCm's own compilers know by themselves."""
    libraries = _device_libraries()
    if not os.path.basename(program).startswith("clang") or not libraries:
        return []
    # HIP 5 reads this macro, which Clang no longer defines.
    wave = f"-D__AMDGCN_WAVEFRONT_SIZE={64 if arch.startswith('gfx9') else 32}"
    root = os.environ.get("ROCM_PATH", "/opt/rocm" if os.path.isdir("/opt/rocm/include") else "/usr")
    quiet = ["-Wno-macro-redefined", "-Wno-deprecated-pragma", "-Wno-unused-command-line-argument"]
    return [f"--rocm-path={root}", f"--rocm-device-lib-path={libraries}", wave, *quiet]


def _device_libraries() -> str | None:
    private = os.path.join(_private_compilers(), "rocm/lib/amdgcn/bitcode")
    return os.environ.get("HIP_DEVICE_LIB_PATH") or (private if os.path.isdir(private) else None)


def _private_compilers() -> str:
    """Where `./dev test --all` installs them."""
    return os.path.join(os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"), "wafer/compilers")


def _newest_first(pattern: str) -> list[str]:
    return sorted(glob.glob(pattern), key=lambda path: list(map(int, re.findall(r"\d+", path))), reverse=True)


def _first(candidates: Iterable[str]) -> str | None:
    return next(filter(None, map(shutil.which, candidates)), None)
