"""Several evaluations on one machine, with simulated GPUs."""

import json

import pytest

from driver import Wafer
from problems import DOUBLE, RIGHT, ROOT, wait_for


@pytest.fixture
def machine(wafer):
    wafer.env.update(
        WAFER_GPU_RUNTIME="simulated_gpu",
        PYTHONPATH=ROOT / "tests/support",
        SIMULATED_FOLDER=wafer.folder,
        WAFER_LOCK_FOLDER=wafer.folder,
        CUDA_VISIBLE_DEVICES=None,
        SIMULATED_GPUS=2,
    )
    return wafer


def hold(wafer, name, *words):
    """Starts an evaluation that keeps its device until the file "go" exists."""
    kernel = f"import os, time\nopen('{name}', 'w').close()\nwhile not os.path.exists('go'): time.sleep(0.02)\n{RIGHT}"
    return wafer.start("evaluate", wafer.problem(DOUBLE, kernel), "--json", *words)


def device_of(process):
    found = json.loads(process.communicate()[0])
    assert (found["status"], found["warnings"]) == ("success", []), found
    return found["environment"]["device"]["name"]


def test_each_takes_a_free_gpu_and_the_rest_queue(machine):
    holders = [hold(machine, name) for name in "ab"]
    wait_for(lambda: all((machine.folder / name).exists() for name in "ab"))
    someone_else = Wafer(machine.folder / "other", machine.folder)
    someone_else.env = {**machine.env, "WAFER_HOME": machine.folder / "other"}
    late = someone_else.json("evaluate", machine.problem(DOUBLE, RIGHT), "--queue-timeout", "0.1", "--no-warm")
    assert (late["exit"], "all 2 GPUs" in late["error"]["message"]) == (3, True)

    third = hold(machine, "c")
    assert "Waiting" in third.stderr.readline()
    assert not (machine.folder / "c").exists()
    (machine.folder / "go").touch()
    assert sorted(map(device_of, holders)) == ["Simulated GPU 0", "Simulated GPU 1"]
    assert device_of(third).startswith("Simulated")


def test_a_killed_evaluation_frees_its_gpu(machine):
    first = hold(machine, "a", "--gpu-id", "1")
    wait_for((machine.folder / "a").exists)
    second = hold(machine, "b", "--gpu-id", "1")
    assert "Waiting" in second.stderr.readline()
    first.kill()
    first.communicate()
    wait_for((machine.folder / "b").exists)
    (machine.folder / "go").touch()
    assert device_of(second) == "Simulated GPU 1"


def test_a_gpu_in_use_is_avoided_or_warned_of(machine):
    folder = machine.problem(DOUBLE, RIGHT)
    assert device_of(machine.start("evaluate", folder, "--json", env={"SIMULATED_IN_USE": "0"})) == "Simulated GPU 1"
    (warning,) = machine.json("evaluate", folder, env={"SIMULATED_IN_USE": "0,1"})["warnings"]
    assert "another process is using GPU 0" in warning


def test_benchmarks_on_the_cpu_take_turns(wafer):
    first = hold(wafer, "a", "--benchmark")
    wait_for((wafer.folder / "a").exists)
    folder = wafer.problem(DOUBLE, RIGHT)
    assert wafer.json("evaluate", folder, "--benchmark", "--queue-timeout", "0")["exit"] == 3
    assert wafer.json("evaluate", folder, "--queue-timeout", "0")["exit"] == 0
    (wafer.folder / "go").touch()
    assert device_of(first)
