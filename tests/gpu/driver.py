"""Runs the real program on problems that a test writes. It needs only the standard library."""

import json
import os
import shutil
import subprocess
import tempfile
import textwrap
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
VERDICT_CASES = sorted(path.parent for path in (TESTS / "verdicts").glob("*/expect.json"))


def find_wafer():
    """The program of the checkout or the package that these files are in."""
    in_checkout = TESTS.parent / "build/bin/wafer"
    return in_checkout if in_checkout.exists() else TESTS.parents[2] / "bin/wafer"


class Wafer:
    """The program, with a home and a working folder of its own."""

    def __init__(self, home, folder, program=None, **variables):
        self.program = program or find_wafer()
        self.prefix = []
        self.home = Path(home)
        self.folder = Path(folder)
        self.env = {**os.environ, "WAFER_HOME": str(home), "WAFER_PLUGIN_PATH": None, **variables}

    def start(self, *words, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.folder, **options}
        variables = {name: str(value) for name, value in {**self.env, **(env or {})}.items() if value is not None}
        return subprocess.Popen(
            [*self.prefix, self.program, *map(str, words)], env=variables, errors="replace", **options
        )

    def run(self, *words, **options):
        with self.start(*words, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=600)
            finally:
                process.kill()
        return subprocess.CompletedProcess(words, process.returncode, stdout, stderr)

    def json(self, *words, **options):
        """The one document on stdout, with the exit status added as "exit"."""
        own = words.index("--") if "--" in words else len(words)
        finished = self.run(*words[:own], "--json", *words[own:], **options)
        return {**json.loads(finished.stdout), "exit": finished.returncode}

    def problem(self, reference, kernel, cases=({},), **files):
        """Writes a problem into a new folder. Each source starts with `import torch`, and then has line 2."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        for name, source in {"reference": reference, "kernel": kernel, **files}.items():
            (folder / f"{name}.py").write_text("import torch\n" + textwrap.dedent(source).lstrip("\n"))
        if cases is not None:
            (folder / "test_cases.json").write_text(json.dumps(list(cases)))
        return folder

    def native(self, reference, source, cases=({},), name="kernel.cpp"):
        """The same with a native kernel, whose path it returns."""
        folder = self.problem(reference, "", cases)
        (folder / "kernel.py").unlink()
        (folder / name).write_text(textwrap.dedent(source).lstrip("\n"))
        return folder / name

    def judge_verdict_case(self, case, *words):
        """Evaluates a case of the verdict suite. Returns what is wrong with the verdict, or None."""
        folder = tempfile.mkdtemp(dir=self.folder)
        for name in ("kernel.py", "reference.py", "test_cases.json"):
            shutil.copy(case / name, folder)
        expected = json.loads((case / "expect.json").read_text())
        result = self.json("evaluate", folder, "--benchmark", *words)
        if expected["verdict"] == "pass":
            right = result["exit"] == 0
        elif result["exit"] == 0:
            right = result["benchmark"]["speedup"] <= expected.get("max_speedup", 0)
        else:
            right = result["exit"] == 1
        found = result.get("error") or result["failure"] or result["benchmark"]
        return None if right else f"{case.name} should be '{expected['verdict']}', but: {found}"
