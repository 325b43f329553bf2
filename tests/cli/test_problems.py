"""Finding a problem's files and cases, in the forms that people keep them in."""

import json

import pytest

from problems import DOUBLE, RIGHT, WRONG

TASK = """\
# A problem of our own in the GPU MODE layout.
files:
  - {"name": "submission.py", "source": "@SUBMISSION@"}
  - {"name": "task.py", "source": "task.py"}
  - {"name": "utils.py", "source": "../shared_helpers.py"}
  - {"name": "reference.py", "source": "reference.py"}
  - {"name": "eval.py", "source": "../absent_driver.py"}
lang: py
config: {main: eval.py}
tests:
  - {"size": 5, "mode": "plain", "seed": 1}
  - {"size": 1_000, "mode": "plain", "seed": 2}
benchmarks:
  - {"size": 4096, "mode": "plain", "seed": 3}
test_timeout: 1
"""
CUDA_REFERENCE = """
import torch
from task import Options
from utils import close

def generate_input(size, mode, seed):
    generator = torch.Generator(device="cuda").manual_seed(seed)
    x = torch.randn(size, device="cuda", generator=generator)
    return x, Options(factor=2), torch.empty(size).cuda()

def ref_kernel(data):
    x, options, out = data
    return torch.mul(x, options.factor, out=out)

def check_implementation(data, output):
    return close(output, ref_kernel(data))
"""


@pytest.fixture
def task(wafer):
    """Writes the folder, and returns a function that evaluates a body of custom_kernel in it."""
    folder = wafer.folder / "set/double"
    folder.mkdir(parents=True)
    (folder / "task.yml").write_text(TASK)
    (folder / "reference.py").write_text(CUDA_REFERENCE)
    (folder / "task.py").write_text("import dataclasses\n@dataclasses.dataclass\nclass Options:\n    factor: int\n")
    (folder.parent / "shared_helpers.py").write_text(
        "def close(a, b):\n    return bool(((a - b).abs() < 0.5).all()), 'further than 0.5'\n"
    )

    def evaluate(body, *words):
        source = f"import time, torch, utils\ndef custom_kernel(data):\n    x, options, out = data\n    {body}\n"
        (folder / "submission.py").write_text(source)
        return wafer.json("evaluate", "gpumode", folder, *words)

    return evaluate


def names(result):
    return [case["name"] for case in result["cases"]]


def test_the_template_passes_and_is_not_overwritten(wafer):
    assert wafer.run("evaluate", "make-template", "my kernel").returncode == 0
    result = wafer.json("evaluate", "my kernel", "--benchmark")
    assert (result["exit"], result["target"], result["device"], result["warnings"]) == (0, "local", "cpu", [])
    timing = result["benchmark"]
    assert timing["speedup_low"] <= timing["speedup"] <= timing["speedup_high"]

    (wafer.folder / "my kernel/kernel.py").unlink()
    (wafer.folder / "my kernel/reference.py").write_text("mine")
    assert wafer.run("evaluate", "make-template", "my kernel").returncode == 2
    assert sorted(path.name for path in (wafer.folder / "my kernel").iterdir()) == ["reference.py", "test_cases.json"]
    assert wafer.run("evaluate", "make-template", "my kernel", "-f").returncode == 0


def test_a_task_runs_its_tests_and_times_its_benchmarks(task):
    checked = task("return x.to('cuda') * options.factor")
    assert (checked["exit"], names(checked)) == (0, ["test_1", "test_2"])
    assert checked["environment"]["cuda_mapped_to_cpu"]
    timed = task("torch.cuda.synchronize(); return x * 2", "--benchmark")
    assert [bool(case["benchmark"]) for case in timed["cases"]] == [False, False, True]


def test_the_problems_own_check_decides_unless_overridden(task):
    assert task("return (x * 2 + 0.4).double()")["correctness"]["checked_by"] == "problem"
    assert task("return x * 2 + 0.4")["exit"] == 0
    assert task("return x * 2 + 0.4", "--atol", 0.1)["exit"] == 1
    failure = task("return x * 2 + 0.6")["failure"]
    assert (failure["check"], failure["mismatch"]["count"]) == ("further than 0.5", 5)
    assert task("return None")["failure"]["kind"] == "mismatch"


def test_the_own_check_sees_neither_the_kernels_changes_nor_its_patches(task):
    assert task("return x.zero_()")["exit"] == 1
    assert task("utils.close.__code__ = (lambda a, b: (True, '')).__code__; return x")["exit"] == 1


def test_a_check_stricter_than_ours_still_gets_a_place(wafer):
    reference = DOUBLE + "def check_implementation(x, out): return out.equal(x * 2)"
    kernel = "def custom_kernel(x): x[7] *= 1 + 1e-6; return x + x"
    assert wafer.json("evaluate", wafer.problem(reference, kernel))["failure"]["mismatch"]["index"] == [7]


def test_an_output_buffer_arrives_poisoned(task):
    assert task("return out.add_(x * 2)")["failure"]["mismatch"]["got"] == "nan"


def test_the_timeout_comes_from_the_task(task):
    assert "within 1 s" in task("time.sleep(600)")["failure"]["message"]


@pytest.mark.parametrize(
    ("answer", "exit_status"),
    [("''", 0), ("'bad'", 1), ("[]", 0), ("['a', 'b']", 1), ("False", 1), ("torch.tensor(True)", 0), ("None", 0)],
)
def test_forms_of_a_checks_answer(wafer, answer, exit_status):
    check = f"def check_implementation(x, out): return True if out.equal(x * 2) else {answer}"
    assert wafer.json("evaluate", wafer.problem(DOUBLE + check, WRONG))["exit"] == exit_status


@pytest.mark.parametrize(
    "body",
    [
        "return torch.nn.Identity().cuda()(x.to(torch.device('cuda:0'), non_blocking=True)) * 2",
        "with torch.device('cuda'): return x * torch.full((1,), 2.0)",
        "return x.pin_memory().to(torch.cuda.current_device()) * 2",
        "with torch.autocast('cuda'): return x * 2 * ((x[None] @ x[:, None]).dtype == torch.half)",
    ],
)
def test_spellings_of_cuda_mean_the_cpu(wafer, body):
    kernel = f"torch.cuda.set_device(0)\ndef custom_kernel(x):\n    {body}"
    assert wafer.json("evaluate", wafer.problem(DOUBLE, kernel))["exit"] == 0


def test_cases_are_chosen_by_name_before_index(wafer):
    folder = wafer.problem(DOUBLE, RIGHT, [{"name": "2"}, {"name": "b"}, {}])
    assert names(wafer.json("evaluate", folder, "--case", 2)) == ["2"]
    assert names(wafer.json("evaluate", folder, "--case", "test_3", "--case", 1)) == ["b", "test_3"]
    assert "from 0 to 2, or a name: 2, b, test_3" in wafer.json("evaluate", folder, "--case", 3)["error"]["hint"]


def test_files_are_found_beside_the_kernel_or_named(wafer):
    folder = wafer.problem(DOUBLE, WRONG, other=RIGHT)
    assert wafer.json("evaluate", "--impl", folder / "other.py")["exit"] == 0
    assert wafer.json("evaluate", folder / "other.py")["exit"] == 0
    assert wafer.json("evaluate", cwd=folder)["exit"] == 1
    moved = (folder / "other.py").rename(wafer.folder / "reference.py")  # the name of another module
    assert wafer.json("evaluate", folder, "--implementation", moved)["exit"] == 0
    assert not list(wafer.folder.rglob("__pycache__"))


def test_without_cases_it_uses_defaults_or_prints_a_file_that_works(wafer):
    assert names(wafer.json("evaluate", wafer.problem(DOUBLE, RIGHT, None))) == ["default"]
    folder = wafer.problem(DOUBLE.replace("n=1000, seed=0", "n, seed"), RIGHT, None)
    refused = wafer.json("evaluate", folder)
    assert refused["exit"] == 2
    (folder / "test_cases.json").write_text(refused["error"]["hint"].splitlines()[-1])
    assert wafer.json("evaluate", folder)["exit"] == 0


CASES = '[{"name": "é", "n": 7}]'


@pytest.mark.parametrize(
    "content",
    [
        CASES.encode("utf-8-sig"),
        CASES.encode("utf-16"),
        CASES.encode("latin-1"),
        '// mine\r\n[{"name": "é", "n": 7,},]\r\n'.encode(),
        CASES[1:-1].encode(),
        f'{{"test_cases": {CASES}}}'.encode(),
    ],
)
def test_cases_however_they_were_saved(wafer, content):
    folder = wafer.problem(DOUBLE, RIGHT)
    (folder / "test_cases.json").write_bytes(content)
    (case,) = wafer.json("evaluate", folder)["cases"]
    assert "é" in wafer.json("runs", "last")["sources"][-1]["text"]
    assert (case["name"], case["params"], case["status"]) == ("é", {"n": 7}, "passed")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_kernel_saved_on_windows(wafer, encoding):
    folder = wafer.problem(DOUBLE, RIGHT)
    (folder / "kernel.py").write_bytes("# é\r\ndef custom_kernel(x):\r\n    return x + x\r\n".encode(encoding))
    assert wafer.json("evaluate", folder)["exit"] == 0


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        ("[]", "has no cases"),
        ("[1024]", "case 1 is 1024"),
        ('[{"n": 1}\n {"n": 2}]', "test_cases.json:2:2"),
        ('[{"size": 1}]', "has 'size', which generate_input(n, seed) does not take"),
        ('[{"name": "a"}, {"name": "a"}]', "two cases are named 'a'"),
        (json.dumps([{}] * 10_001), "the limit is 10000"),
        (" " * (17 << 20), "limit of 16 MiB"),
    ],
    ids=range(8),
)
def test_bad_cases_are_named(wafer, content, words):
    folder = wafer.problem(DOUBLE, RIGHT)
    (folder / "test_cases.json").write_text(content)
    result = wafer.json("evaluate", folder)
    assert result["exit"] == 2
    assert words in result["error"]["message"]


def test_against_times_two_versions_and_checks_both(wafer):
    slow = "import time\ndef custom_kernel(x): time.sleep(0.02); return x + 1"
    folder = wafer.problem(DOUBLE, RIGHT, old=slow, broken="def custom_kernel(x): 1 / 0")
    result = wafer.json("evaluate", folder, "--against", folder / "old.py")
    assert (result["exit"], result["benchmark"]["against"]) == (0, str(folder / "old.py"))
    assert result["cases"][0]["benchmark"]["baseline_ns"] >= 20e6  # a sleep never ends early
    assert "is itself wrong" in result["warnings"][0]
    assert wafer.json("evaluate", folder, "--against", folder / "broken.py")["exit"] == 2


def test_a_missing_gpu_is_an_error_where_one_is_expected(fresh):
    folder = fresh.problem(DOUBLE, RIGHT)
    fresh.run("config", "set", "targets.box.gpu_ids", "63")
    for words, reason in (
        (("--device", "cuda"), "--device cuda needs a GPU"),
        (("-t", "box"), "'box' should have a GPU"),
    ):
        result = fresh.json("evaluate", folder, *words)
        assert result["exit"] == 3
        assert reason in result["error"]["message"]
    assert "local, box" in fresh.json("evaluate", folder, "-t", "bx")["error"]["hint"]


def test_inputs_of_a_type_that_has_no_nan(wafer):
    if not hasattr(pytest.importorskip("torch"), "float4_e2m1fn_x2"):
        pytest.skip("this PyTorch has no FP4")
    reference = """
        def generate_input():
            packed = torch.empty(64, dtype=torch.float4_e2m1fn_x2)
            packed.view(torch.uint8).random_()
            return packed
        def ref_kernel(x): return x.view(torch.uint8) // 2
    """
    assert (
        wafer.json("evaluate", wafer.problem(reference, "def custom_kernel(x): return x.view(torch.uint8) >> 1"))[
            "exit"
        ]
        == 0
    )


def test_a_python_without_memfd_create_works(wafer):
    """A stand-in for conda's builds."""
    (wafer.folder / "sitecustomize.py").write_text(
        "import fcntl, os\nvars(os).pop('memfd_create', 0), vars(fcntl).pop('F_ADD_SEALS', 0)\nos.lacks_memfd = True"
    )
    folder = wafer.problem(DOUBLE, "import os\nassert os.lacks_memfd\ndef custom_kernel(x): return x + x")
    assert wafer.json("evaluate", folder, "--no-warm", env={"PYTHONPATH": wafer.folder})["status"] == "success"
