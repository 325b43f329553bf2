"""`wafer doctor`, with stand-ins for the vendors' programs."""

import os
import shutil
import sys

import pytest


def stand_in(wafer, name, script):
    folder = wafer.folder / "bin"
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    wafer.env["PATH"] = f"{folder}:{os.environ['PATH']}"


def test_it_finds_python_tools_and_a_gpu_that_pytorch_cannot_use(fresh):
    stand_in(fresh, "nvidia-smi", "echo 'NVIDIA H100 80GB HBM3, 580.65.06'")
    stand_in(
        fresh,
        "nvcc",
        "echo 'nvcc: NVIDIA (R) Cuda compiler driver'; echo 'Cuda compilation tools, release 13.0, V13.0.88'",
    )
    found = fresh.json("doctor")
    tools = {tool["name"]: tool for tool in found["tools"]}
    assert found["ready"]
    assert (found["python"]["source"], tools["nvcc"]["version"]) == ("WAFER_PYTHON", "13.0")
    assert found["gpus"][0] == {"vendor": "nvidia", "name": "NVIDIA H100 80GB HBM3", "driver": "580.65.06"}
    assert "pytorch.org" in found["problems"][0]["hint"]


@pytest.mark.skipif(
    os.path.exists("/usr/local/cuda") or bool(shutil.which("nvcc")), reason="a toolkit's nvcc comes first"
)
def test_it_finds_the_nvcc_of_nvidias_python_packages(fresh):
    nvcc = fresh.folder / "env/lib/python3.12/site-packages/nvidia/cu13/bin/nvcc"
    python = fresh.folder / "env/bin/python"
    for program, script in ((nvcc, "echo 'release 13.7'"), (python, f'exec {sys.executable} "$@"')):
        program.parent.mkdir(parents=True)
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    tools = fresh.json("doctor", env={"WAFER_PYTHON": str(python)})["tools"]
    [found] = [tool for tool in tools if tool["name"] == "nvcc"]
    assert (found["path"], found["version"]) == (str(nvcc), "13.7")


def test_it_works_when_python_and_the_driver_do_not(fresh):
    stand_in(fresh, "nvidia-smi", "echo 'Driver/library version mismatch'; exit 18")
    finished = fresh.run("doctor", env={"WAFER_PYTHON": "/no/python"})
    assert (finished.returncode, finished.stdout.split("  ")[0]) == (0, "NOT READY")
    for words in ("version mismatch", "cannot run /no/python", "pip install torch"):
        assert words in finished.stdout
