"""What the text of a native kernel says. This module needs no PyTorch."""

from __future__ import annotations

import enum
import os
import re

from wafer_harness.errors import Refusal

_MAX_BYTES = 16 << 20
_COMMENT_OR_LITERAL = re.compile(
    r"""//(?:\\\n|[^\n])*|/\*.*?\*/|R"([^\s()\\]{0,16})\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.DOTALL
)
_SOLVE = re.compile(r"(?<![\w.:])(?<!->)solve\s*\(")
_BODY = re.compile(r"\s*(?:noexcept\s*|->[\w:\s]+|try\s*)*\{")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}")
_NOT_NAMES = re.compile(r"\b(?:const|volatile|__restrict__|__restrict|restrict|__attribute__|struct)\b")
_TYPE_WORDS = {"void", "bool", "char", "short", "int", "long", "unsigned", "signed", "float", "double"}


class Language(enum.Enum):
    CUDA = "CUDA"
    HIP = "HIP"
    CPP = "C++"


_BY_SUFFIX = {".cu": Language.CUDA, ".hip": Language.HIP, **dict.fromkeys((".cpp", ".cc", ".cxx"), Language.CPP)}


def is_native(path: str | None) -> bool:
    return path is not None and os.path.splitext(path)[1] in _BY_SUFFIX


def read(path: str) -> str:
    """The text, in whichever way an editor has saved it. Bytes that are no UTF-8 count as Latin-1."""
    try:
        with open(path, "rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise Refusal.input(f"cannot read {path}: {error.strerror}") from None
    if len(data) > _MAX_BYTES:
        raise Refusal.input(f"{path} is larger than the limit of {_MAX_BYTES >> 20} MiB")
    try:
        text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("latin-1")
    return re.sub("\r\n?", "\n", text)


def needs_gpu(path: str, text: str) -> bool:
    return language_of(path, text, None) is not Language.CPP


def language_of(path: str, text: str, arch: str | None) -> Language:
    """The suffix decides. A C++ file for a GPU, or with GPU code in it, is in that GPU's language."""
    language = _BY_SUFFIX[os.path.splitext(path)[1]]
    if language is not Language.CPP:
        return language
    if re.search(r'^\s*#\s*include\s*[<"]hip/', text, re.MULTILINE):
        return language_for(arch) if language_for(arch) is not Language.CPP else Language.HIP
    if language_for(arch) is Language.CPP and re.search(r"\b__global__\b|<cuda\w*\.h>", _code_of(text)):
        return Language.CUDA
    return language_for(arch)


def language_for(arch: str | None) -> Language:
    name = arch or ""
    return Language.CUDA if name.startswith("sm_") else Language.HIP if name.startswith("gfx") else Language.CPP


def solve_parameters(text: str) -> list[list[str]]:
    """The names of the parameters in each definition of `solve`. One without a name is an empty string."""
    code = _code_of(text)
    found = []
    for match in _SOLVE.finditer(code):
        end = _closing(code, match.end())
        if end is not None and _BODY.match(code, end + 1):
            found.append(_names(code[match.end() : end]))
    return found


def _code_of(text: str) -> str:
    return _COMMENT_OR_LITERAL.sub(" ", text)


def _closing(code: str, start: int) -> int | None:
    depth = 1
    for bracket in re.compile(r"[();]").finditer(code, start):
        depth += 1 if bracket[0] == "(" else -1
        if bracket[0] == ";" or depth == 0:
            return bracket.start() if bracket[0] == ")" else None
    return None


def _names(parameters: str) -> list[str]:
    parameters, count = re.sub(r"(?m)^\s*#.*$", "", parameters), 1
    while count:
        parameters, count = _BRACKETS.subn(" ", parameters)
    if parameters.strip() in ("", "void"):
        return []
    names = []
    for parameter in parameters.split(","):
        words = re.findall(r"[\w:]+", _NOT_NAMES.sub(" ", parameter.partition("=")[0]))
        names.append(words[-1] if len(words) > 1 and words[-1] not in _TYPE_WORDS else "")
    return names
