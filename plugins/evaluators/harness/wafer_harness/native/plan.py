"""Which language and architecture a native kernel is built for."""

from __future__ import annotations

import re

from wafer_harness.errors import Refusal
from wafer_harness.job import Build
from wafer_harness.native import toolchain
from wafer_harness.native.source import Language, language_for, language_of

USUAL_ARCH = {Language.CUDA: "sm_90", Language.HIP: "gfx942"}
_VENDOR = {Language.CUDA: "an NVIDIA", Language.HIP: "an AMD"}


def for_arch(path: str, text: str, arch: str | None, build: Build) -> toolchain.Toolchain:
    """With no `arch`, a GPU's language gets its usual one."""
    if arch and not re.fullmatch(r"[\w.:+-]+", arch):
        raise Refusal.input(f"--arch takes a name such as sm_90 or gfx942, but got '{arch}'")
    language = language_of(path, text, arch)
    arch = arch or USUAL_ARCH.get(language)
    if language_for(arch) is not language:
        raise Refusal.input(
            f"{path} is {language.value}, which takes an --arch such as {USUAL_ARCH[language]}, not {arch}"
        )
    return toolchain.choose(language, arch, build)


def for_device(path: str, text: str, device: dict[str, object], build: Build) -> toolchain.Toolchain:
    own_arch = None if device["kind"] == "cpu" else str(device["arch"])
    language = language_of(path, text, own_arch)
    if language is not language_for(own_arch):
        raise Refusal.environment(
            f"{path} is {language.value} and needs {_VENDOR[language]} GPU, but this evaluation is on "
            + ("the CPU" if own_arch is None else str(device["name"])),
            "--target runs it on a machine that has one, and --compile-only checks it without.",
        )
    arch = build.archs[0] if build.archs else own_arch
    if len(build.archs) > 1 or language_for(arch) is not language:
        raise Refusal.input(f"--arch {' '.join(build.archs)} does not name this device", "Add --compile-only.")
    return for_arch(path, text, arch, build)
