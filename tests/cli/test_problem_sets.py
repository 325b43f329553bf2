"""Getting the public sets, and evaluating many solutions. The sets here are small ones of the same layout."""

import signal
import subprocess

import pytest

from problems import ADD, RIGHT_SOLVE, wait_for

MODEL = """import torch
size = 1000
class Model(torch.nn.Module):
    def __init__(self):
        super(Model, self).__init__()
    def forward(self, x): return x * {}
def get_inputs(): return [torch.randn(size)]
def get_init_inputs(): return []
"""
TIMES = "class ModelNew(Model):\n    def forward(self, x): return x * {}"
TASK = """files:
  - {name: submission.py, source: "@SUBMISSION@"}
  - {name: reference.py, source: reference.py}
  - {name: utils.py, source: ../utils.py}
  - {name: eval.py, source: ../eval.py}
config: {main: eval.py}
description: Add two vectors.
tests: [{n: 5}, {n: 70}]
benchmarks: [{n: 900}]
"""
REPOSITORY = {
    "KernelBench/level1/2_Twice.py": MODEL.format(2),
    "KernelBench/level1/10_Ten_times_.py": MODEL.format(10),
    "KernelBench/level2/2_Thrice.py": MODEL.format(3),
    "problems/set/add_py/task.yml": TASK,
    "problems/set/add_py/reference.py": "import torch, utils\n" + ADD,
    "problems/set/utils.py": "",
}
SLEEPER = "import time\ndef custom_kernel(data):\n    time.sleep({})\n    return data[0] + data[1]"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


@pytest.fixture
def checkout(tmp_path):
    return write(tmp_path / "checkout", REPOSITORY)


@pytest.mark.parametrize(
    ("name", "ids"), [("kernelbench", ["level1/2", "level1/10", "level2/2"]), ("gpumode", ["set/add_py"])]
)
def test_a_download_is_whole_or_changes_nothing(fresh, checkout, name, ids):
    for words in (["init"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "problems"]):
        subprocess.run(["git", *words], cwd=checkout, check=True, capture_output=True)
    assert "download" in fresh.json("evaluate", name, "list-problems")["error"]["hint"]
    fresh.run("config", "set", f"{name}.url", checkout.as_uri())
    assert [fresh.json("evaluate", name, "download")["downloaded"] for _ in range(2)] == [True, False]

    fresh.run("config", "set", f"{name}.url", (checkout / "gone").as_uri())
    assert fresh.json("evaluate", name, "download", "--force")["exit"] == 3
    assert fresh.json("evaluate", name, "download", "--force", "--from", checkout / ".git")["exit"] == 2
    assert [problem["id"] for problem in fresh.json("evaluate", name, "list-problems")["problems"]] == ids
    assert fresh.json("evaluate", name, "download", "--force", "--from", checkout)["problems"] == len(ids)
    assert [path.name for path in fresh.home.glob("data/problems/*")] == [name]


def test_templates_from_the_sets_pass_as_they_are(wafer, checkout):
    wafer.run("evaluate", "gpumode", "make-template", "-p", "add", "--from", checkout)
    assert wafer.json("evaluate", "gpumode", "add_py", "--benchmark")["correctness"]["tests_passed"] == 3
    for spelling in ("level1/10", "1/10", "10_Ten_times_.py", "level1/10_Ten_times_"):
        wafer.run("evaluate", "kernelbench", "make-template", spelling, "-o", "ten.py", "-f", "--from", checkout)
        assert (wafer.folder / "ten.py").read_text() == MODEL.format(10)
        (wafer.folder / "ten.py").unlink()
    wafer.run("evaluate", "kernelbench", "make-template", "level2/2", "--from", checkout / "KernelBench")
    assert wafer.json("evaluate", "level2_2_Thrice")["exit"] == 0
    assert wafer.json("evaluate", "kernelbench", "make-template", "level3/2", "--from", checkout)["exit"] == 2


@pytest.mark.parametrize(
    "entry", ["{name: ../up.py, source: reference.py}", "{name: a.py, source: ../../../../secret}"]
)
def test_a_task_cannot_reach_out_of_its_folders(wafer, checkout, entry):
    write(checkout, {"problems/set/add_py/task.yml": f"files: [{entry}]", "../secret": ""})
    assert wafer.json("evaluate", "gpumode", "make-template", "-p", "add", "--from", checkout)["exit"] == 2


def test_a_batch_ranks_survives_and_scores(wafer):
    files = {
        "reference.py": "import time, torch\n"
        + ADD.replace("    return a + b", "    time.sleep(0.002)\n    return a + b"),
        "slow.py": SLEEPER.format(0.02),
        "deep/er/quick.cpp": RIGHT_SOLVE,
        "wrong.py": "def custom_kernel(data): return data[0]",
        "dies.py": "import os\ndef custom_kernel(data): os.kill(os.getpid(), 9)",
        "hangs.py": SLEEPER.format(600),
        "broken/kernel.py": "def (",
        "gpu.cu": RIGHT_SOLVE,
        "helper.py": "",
    }
    result = wafer.json("evaluate", "batch", write(wafer.folder / "all", files), "--timeout", 2, "--p", 0, "--p", 1)
    outcomes = [
        (row["name"], row["rank"], (row["failure"] or {}).get("kind", row["status"])) for row in result["solutions"]
    ]
    assert outcomes == [
        ("deep/er/quick.cpp", 1, "success"),
        ("slow.py", 2, "success"),
        ("broken/kernel.py", None, "compile"),
        ("dies.py", None, "crash"),
        ("hangs.py", None, "timeout"),
        ("wrong.py", None, "mismatch"),
        ("gpu.cu", None, "error"),
    ]
    assert [(score["fast_p"], score["best_of_problem"]) for score in result["fast_p"]] == [(2 / 7, 1), (1 / 7, 1)]
    assert (result["exit"], "helper.py is left out" in result["warnings"][0]) == (1, True)


def test_a_batch_finds_kernelbench_problems_by_name(wafer, checkout):
    files = {
        "level_1_problem_10_sample_0_kernel.py": TIMES.format(10),
        "level_1_problem_2_sample_1_kernel.py": "I cannot write that kernel.",
        "level2/2/kernel.py": TIMES.format(3),
        "2_Twice.py": TIMES.format(2),
        "unknown.py": TIMES.format(2),
    }
    words = ["--from", checkout, "--no-benchmark", "--set", "size=9", "--set", "only_in_other_problems=1"]
    result = wafer.json("evaluate", "batch", write(wafer.folder / "runs", files), *words)
    assert (result["passed"], result["failed"], result["errors"], len(result["fast_p"])) == (3, 1, 1, 1)


def test_a_batch_resumes_with_what_is_new_or_changed(wafer):
    waits = "import os, time\nopen('started', 'w')\nwhile not os.path.exists('go'): time.sleep(0.01)\n"
    files = {
        "a.py": SLEEPER.format(0),
        "b.py": "import shared\n" + SLEEPER.format(0),
        "c.py": waits + SLEEPER.format(0),
    }
    folder = write(wafer.folder / "all", {**files, "shared.py": "", "reference.py": "import torch" + ADD})
    words = ["evaluate", "batch", folder, "--no-benchmark", "--resume"]
    with wafer.start(*words) as process:
        wait_for((wafer.folder / "started").exists)
        process.send_signal(signal.SIGINT)
        assert "--resume" in process.communicate()[1]
    (wafer.folder / "go").touch()

    def resumed(*more):
        return [row["name"] for row in wafer.json(*words, *more)["solutions"] if row["resumed"]]

    assert resumed() == ["a.py", "b.py"]
    (folder / "shared.py").write_text("# edited")
    assert resumed() == ["a.py", "c.py"]
    assert resumed("-o", "ranking.csv") == ["a.py", "b.py", "c.py"]
    assert "b.py,pass" in (wafer.folder / "ranking.csv").read_text()
    assert (resumed("--rtol", "0.1"), resumed("--case", "absent"), resumed()) == ([], [], ["a.py", "b.py", "c.py"])
