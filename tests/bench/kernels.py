"""The figures for native kernels and for KernelBench."""

import csv
import itertools
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

DATA = Path(os.environ.get("WAFER_TEST_DATA", Path(__file__).resolve().parents[3] / "shared/data"))

REFERENCE = """
def generate_input(n, seed):
    return torch.randn(n), torch.randn(n)
def ref_kernel(data):
    a, b = data
    return a + b
"""
SOLVE = """// edit {edit}
extern "C" void solve(const float* a, const float* b, float* sum, int n) {{
  for (int i = 0; i < n; ++i) sum[i] = a[i] + b[i];
}}
"""
WITH_LOAD_INLINE = '''
import sys, torch
from torch.utils.cpp_extension import load_inline
binding = """
torch::Tensor add(torch::Tensor a, torch::Tensor b) {
  torch::Tensor sum = torch::empty_like(a);
  solve(a.data_ptr<float>(), b.data_ptr<float>(), sum.data_ptr<float>(), a.numel());
  return sum;
}
"""
module = load_inline("add", open(sys.argv[1]).read() + binding, functions=["add"], extra_cflags=["-O3"])
a, b = torch.randn(4099), torch.randn(4099)
assert torch.allclose(module.add(a, b), a + b)
'''
ZEROS = """
from torch.utils._pytree import tree_map
class ModelNew(Model):
    def forward(self, *inputs):
        return tree_map(torch.zeros_like, super().forward(*inputs))
"""


def bench_native(wafer):
    folder = wafer.problem(REFERENCE, "", [{"n": 4099}])
    (folder / "kernel.py").unlink()
    edits = itertools.count()
    env = {**os.environ, "TORCH_EXTENSIONS_DIR": str(wafer.folder / "extensions")}

    def after_an_edit(check):
        (folder / "kernel.cpp").write_text(SOLVE.format(edit=next(edits)))
        started = time.perf_counter()
        assert check().returncode == 0
        return time.perf_counter() - started

    def evaluate(*words):
        return lambda: wafer.run("evaluate", folder, *words)

    def load_inline():
        return subprocess.run([sys.executable, "-c", WITH_LOAD_INLINE, folder / "kernel.cpp"], env=env)

    after_an_edit(evaluate())
    checks = (load_inline, evaluate(), evaluate("--no-warm"))
    theirs, warm, cold = map(
        statistics.median, zip(*([after_an_edit(c) for c in checks] for _ in range(3)), strict=True)
    )
    detail = f"{theirs:.1f} s, against {warm:.2f} s, or {cold:.1f} s with --no-warm"
    yield "from a C++ edit to its verdict: load_inline / evaluate", theirs / warm, ">=", 10, detail


def bench_kernelbench(wafer):
    checkout = os.environ.get("WAFER_KERNELBENCH")
    if not checkout or not (DATA / "kernelbench_sizes.tsv").exists():
        sys.exit(
            "It needs a checkout of KernelBench in WAFER_KERNELBENCH, and kernelbench_sizes.tsv in WAFER_TEST_DATA."
        )
    with open(DATA / "kernelbench_sizes.tsv") as table:
        names = [row["problem"] for row in csv.DictReader(table, delimiter="\t") if row["measured_cpu_s"]]

    copies, zeros, warned = [], [], []
    for name in names:
        folder = wafer.folder / name.removesuffix(".py")
        wafer.run("evaluate", "kernelbench", "make-template", name, "--from", checkout, "--output", folder)
        (folder / "zeros.py").write_text(ZEROS)
        started = time.perf_counter()
        copy, zero = (wafer.json("evaluate", folder / file, "--timeout", 600) for file in ("kernel.py", "zeros.py"))
        weak = zero["exit"] == 0 and any(text.startswith("weak test") for text in zero["warnings"])
        copies += [name] * (copy["exit"] == 0)
        zeros += [name] * (zero["exit"] == 1 or weak)
        warned += [name] * weak
        seconds = time.perf_counter() - started
        print(f"  {name}: exits {copy['exit']} and {zero['exit']}, {seconds:.0f} s {copy['warnings']}", file=sys.stderr)
    yield "KernelBench: copies of the reference that pass", len(copies), ">=", len(names), f"of {len(names)}"
    yield "KernelBench: zeros that fail or are warned of", len(zeros), ">=", len(names), f"warned of: {warned}"
