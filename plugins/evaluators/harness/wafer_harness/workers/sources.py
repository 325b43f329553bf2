"""Imports the user's files, always from their text, and reports each text as it was run."""

from __future__ import annotations

import ast
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from types import CodeType, ModuleType

from wafer_harness.workers import overrides

Report = Callable[[str, str], None]


class _Loader(importlib.machinery.SourceFileLoader):
    """Skips cached bytecode, which looks current after an edit of the same length within the same second."""

    def __init__(self, name: str, path: str, report: Report, replaced: Mapping[str, object]) -> None:
        super().__init__(name, path)
        self.text = ""
        self._replaced = replaced
        self._report = report

    def get_code(self, fullname: str) -> CodeType:
        data = self.get_data(self.path)
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):  # as Windows PowerShell saves it
            data = data.decode("utf-16").encode()
        try:
            text = importlib.util.decode_source(data)
        except (SyntaxError, UnicodeDecodeError):
            text = data.decode(errors="replace")  # compiling says what is wrong
        self.text = text
        self._report(self.path, text)
        code = overrides.apply(ast.parse(data, self.path), self._replaced) if self._replaced else data
        return compile(code, self.path, "exec", dont_inherit=True)


def text_of(module: ModuleType) -> str:
    return module.__loader__.text if isinstance(module.__loader__, _Loader) else ""


def import_with(name: str, preset: Mapping[str, object]) -> ModuleType:
    """Imports a module that starts with these globals."""
    spec = importlib.util.find_spec(name)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    vars(module).update(preset)
    spec.loader.exec_module(module)
    return module


class Finder:
    """Finds the modules that a problem names, then the user's modules in `folders`."""

    def __init__(
        self, modules: dict[str, str], folders: list[str], replaced: Mapping[str, object], report: Report
    ) -> None:
        """`replaced` holds new values for globals of the `modules`."""
        self._modules = modules
        self._replaced = replaced
        self._folders = folders
        self._report = report
        self._packages: set[str] = set()

    def install(self) -> None:
        sys.path[:0] = self._folders
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name in self._modules:
            file = self._modules[name]
            return importlib.util.spec_from_file_location(
                name, file, loader=_Loader(name, file, self._report, self._replaced)
            )
        top = name.partition(".")[0]
        if path is not None and top not in self._packages:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, self._folders if path is None else path)
        if spec is None:
            return None
        self._packages.add(top)
        if not (spec.origin or "").endswith(".py"):
            return None  # a bare folder must not hide an installed package of its name
        if not any(os.path.abspath(spec.origin or "").startswith(folder + os.sep) for folder in self._folders):
            return None
        spec.loader = _Loader(name, str(spec.origin), self._report, {})
        return spec
