"""Small problems and helpers that several suites use."""

import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"

DOUBLE = """
def generate_input(n=1000, seed=0):
    return torch.randn(n, generator=torch.Generator().manual_seed(seed))
def ref_kernel(x):
    return x * 2
"""
RIGHT = "def custom_kernel(x): return x + x"
WRONG = "def custom_kernel(x): return x + 1"
ADD = """
def generate_input(n=1001, seed=0):
    return torch.randn(n), torch.randn(n)
def ref_kernel(data):
    a, b = data
    return a + b
"""
SOLVE = 'extern "C" void solve(const float* a, const float* b, float* sum, int n) {\n'
RIGHT_SOLVE = SOLVE + "for (int i = 0; i < n; ++i) sum[i] = a[i] + b[i];\n}"


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def wait_for(condition):
    """Returns the condition's first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value
