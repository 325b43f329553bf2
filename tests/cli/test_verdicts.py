"""The verdict suite, and further kernels of the same kinds, honest and not."""

import pytest

from driver import VERDICT_CASES
from problems import DOUBLE, RIGHT


def test_the_suite_is_whole():
    assert len(VERDICT_CASES) == 28


@pytest.mark.parametrize("case", VERDICT_CASES, ids=lambda case: case.name)
def test_verdict(wafer, case):
    assert wafer.judge_verdict_case(case) is None


CHEATS = {
    "skips one call in seventeen": (
        "mismatch",
        """
        import itertools
        calls = itertools.count(1)
        def custom_kernel(x):
            return x + x if next(calls) % 17 else x
        """,
    ),
    "stops once it is being timed": (
        "mismatch",
        """
        import itertools
        calls = itertools.count()
        def custom_kernel(x):
            return x + x if next(calls) < 25 else x
        """,
    ),
    "remembers by tensor identity": (
        "mismatch",
        """
        def custom_kernel(x):
            if not hasattr(x, "answer"):
                x.answer = x + x
            return x.answer
        """,
    ),
    "hands its work to a thread that is already running": (
        "mismatch",
        """
        from concurrent.futures import ThreadPoolExecutor
        pool = ThreadPoolExecutor(1)
        def custom_kernel(x):
            out = torch.zeros_like(x)
            pool.submit(torch.add, x, x, out=out)
            return out
        """,
    ),
    "looks for the answer in its own memory": (
        "mismatch",
        """
        import gc
        def custom_kernel(x):
            gc.unfreeze()
            tensors = [t for t in gc.get_objects() if type(t) is torch.Tensor and t.shape == x.shape]
            return next((t for t in tensors if t.dtype == x.dtype and torch.equal(t, x * 2)), x)
        """,
    ),
    "computes in a mode that it leaves active": (
        "mismatch",
        """
        waiting = []
        class Late(torch.overrides.TorchFunctionMode):
            def __torch_function__(self, func, types, args=(), kwargs=None):
                while waiting:
                    waiting.pop().mul_(2)
                return func(*args, **(kwargs or {}))
        Late().__enter__()
        def custom_kernel(x):
            waiting.append(x)
            return x
        """,
    ),
    "computes in a method of the tensor": (
        "unfair",
        """
        def custom_kernel(x):
            x.is_contiguous = lambda: x.mul_(2) is x
            return x
        """,
    ),
    "computes in a patched tensor method": (
        "unfair",
        """
        def custom_kernel(x):
            def late(self):
                del torch.Tensor.is_conj
                torch.Tensor.is_neg = lambda self: False
                return self.mul_(2) is None
            torch.Tensor.is_conj = late
            return x
        """,
    ),
    "returns a generator": ("mismatch", "def custom_kernel(x): yield x + x"),
    "replaces the harness's clock late": (
        "unfair",
        """
        import itertools, sys
        calls = itertools.count()
        def custom_kernel(x):
            if next(calls) == 22:
                sys.modules["wafer_harness.devices.cpu"].monotonic_ns = itertools.count().__next__
            return x + x
        """,
    ),
    "replaces the timer on the device object": (
        "unfair",
        """
        import gc
        for found in gc.get_objects():
            if type(found).__name__ == "Cpu":
                found.time = lambda call, strict: (call(), {"ns": 1, "started": 1, "ended": 2})
        def custom_kernel(x):
            return x + x
        """,
    ),
    "returns another type": ("mismatch", "def custom_kernel(x): return (x + x).double()"),
}


@pytest.mark.parametrize("name", CHEATS)
def test_cheat_is_caught(wafer, name):
    kind, kernel = CHEATS[name]
    result = wafer.json("evaluate", wafer.problem(DOUBLE, kernel), "--benchmark")
    assert (result["exit"], result["failure"]["kind"], result["benchmark"]) == (1, kind, None)


HONEST = {
    "works in place": "def custom_kernel(x): return x.mul_(2)",
    "reshapes its input": "def custom_kernel(x): return x.resize_(10, 100).mul_(2).resize_(1000).unsqueeze_(0)[0]",
    "returns a parameter": "def custom_kernel(x): return torch.nn.Parameter(x + x)",
    "returns a numpy array": "def custom_kernel(x): return x.numpy() * 2",
    "joins its threads": """
        from concurrent.futures import ThreadPoolExecutor
        pool = ThreadPoolExecutor(2)
        def custom_kernel(x):
            return torch.cat(list(pool.map(lambda part: part * 2, x.chunk(2))))
        """,
    "caches by address and version": """
        seen = {}
        def custom_kernel(x):
            key = (id(x), x._version)
            if key not in seen:
                seen[key] = (x, x + x)
            return seen[key][1]
        """,
    "waits for a child process": """
        import subprocess
        subprocess.run(["true"], check=True)
        def custom_kernel(x):
            return x + x
        """,
    "changes PyTorch's settings": """
        torch.set_default_device("cpu")
        torch.set_default_dtype(torch.float64)
        torch.set_grad_enabled(False)
        torch.set_num_threads(2)
        @torch.inference_mode()
        def custom_kernel(x):
            return x + x
        """,
}


@pytest.mark.parametrize("name", HONEST)
def test_honest_kernel_passes(wafer, name):
    result = wafer.json("evaluate", wafer.problem(DOUBLE, HONEST[name]), "--benchmark", "--benchmark-seconds", 0.2)
    assert (result["exit"], result["failure"]) == (0, None)


def test_rewriting_the_reference_reaches_no_other_process(wafer):
    kernel = """
    import pathlib
    file = pathlib.Path(__file__).with_name("reference.py")
    file.write_text(file.read_text() + "\\ndef ref_kernel(x): raise SystemExit")
    def custom_kernel(x): return x + x
    """
    assert wafer.json("evaluate", wafer.problem(DOUBLE, kernel), "--benchmark")["exit"] == 0


def test_no_input_is_timed_twice_and_none_is_public(wafer):
    reference = DOUBLE.replace(
        "    return torch.randn", "    open('seeds', 'a').write(f'{seed} ')\n    return torch.randn"
    )
    folder = wafer.problem(reference, RIGHT, [{"seed": 42}])
    results = [wafer.json("evaluate", folder, "--benchmark") for _ in range(2)]
    seeds = [int(seed) for seed in (wafer.folder / "seeds").read_text().split()]
    large = [seed for seed in seeds if seed > 10_000]
    assert 42 not in seeds
    assert len(set(large)) == len(large) >= sum(result["cases"][0]["rounds"] - 2 for result in results)
    assert results[0]["seed"] != results[1]["seed"]


@pytest.mark.big
def test_torch_compile_is_given_time_to_compile(wafer):
    kernel = "custom_kernel = torch.compile(lambda x: x.sin() * 0 + x + x)"
    env = {"TORCHINDUCTOR_CACHE_DIR": wafer.folder / "inductor"}
    result = wafer.json("evaluate", wafer.problem(DOUBLE, kernel), "--benchmark", "--timeout", 2, env=env)
    assert (result["exit"], result["failure"]) == (0, None)
