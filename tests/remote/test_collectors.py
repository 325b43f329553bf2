"""The profilers' commands, here and over SSH. The profilers themselves are stand-ins."""

import os
import shutil
from pathlib import Path

import pytest

from laptop import PYTHON
from stand_ins import StandIns
from traces import CSV_KERNELS, nsys_export, sums

REPORT = b"NVIDIA Tegra Profiler Report 2026.1\n\0\xff"
NSYS_KERNELS = [("fill(int*)", 1, 300), ("scale(float*)", 1, 200)]
TOOLS = {
    "nsys": "nvidia nsys",
    "ncu": "nvidia ncu",
    "rocprofv3": "amd rocprof-sdk",
    "rocprof-sys-run": "amd rocprof-systems",
}


@pytest.fixture
def tools(tmp_path):
    return StandIns(tmp_path / "tools")


def add_box(laptop, server, tools):
    laptop.add(server, "--python", PYTHON)
    assert laptop.json("config", "set", "targets.box.setup", f"PATH={tools.folder}:$PATH")["exit"] == 0


@pytest.fixture(params=["local", "ssh"])
def equipped(request, laptop, tools):
    if request.param == "ssh":
        add_box(laptop, request.getfixturevalue("server"), tools)
    else:
        laptop.env["PATH"] = f"{tools.folder}:{os.environ['PATH']}"
    return laptop


def files_of(wafer):
    return sorted(str(path.relative_to(wafer.folder)) for path in wafer.folder.rglob("*"))


def test_nsys_runs_in_the_folder_and_its_report_comes_back_with_the_export(equipped, tools):
    equipped.write({"train.py": "import os; print('step', os.environ['A'])"})
    found = equipped.json("nvidia", "nsys", "profile", "-o", "out/a b", "-e", "A=1", "-d", "5", "python train.py")
    assert (found["exit"], sums(found["kernels"]), found["files"]) == (
        0,
        NSYS_KERNELS,
        ["out/a b.nsys-rep", "out/a b.sqlite"],
    )
    assert files_of(equipped) == ["out", "out/a b.nsys-rep", "out/a b.sqlite", "train.py"]
    (call,) = tools.calls()
    assert {"--cuda-graph-trace=node", "--export=sqlite", "--trace=cuda,nvtx", "--duration=5"} <= set(call)
    assert call[-2:] == ["python", "train.py"]
    assert equipped.run("run", "ls -A").stdout.split() == ["out", "train.py"]
    assert sums(equipped.json("nvidia", "nsys", "analyze", "out/a b.nsys-rep")["kernels"]) == NSYS_KERNELS
    assert len(tools.calls()) == 1


def test_extra_flags_replace_ours_and_the_export_is_still_made(equipped, tools):
    finished = equipped.run(
        "nvidia", "nsys", "profile", "--extra=--export none -s 'process-tree'", "echo $((1 + 2)) | cat"
    )
    assert finished.returncode == 0, finished.stderr
    assert finished.stdout.startswith("3\n")
    assert "scale(float*)" in finished.stdout
    assert [call[0] for call in tools.calls()] == ["profile", "export"]


def test_arguments_arrive_as_they_are(equipped):
    words = ["a b", "$HOME", "'", "--flag", ""]
    finished = equipped.run(
        "amd", "rocprof-sdk", "profile", "--", "python", "-c", "import sys; print(sys.argv[1:])", *words
    )
    assert finished.stdout.startswith(f"{words}\n")


def test_rocprofv3_always_writes_a_timeline_and_each_run_is_summarised_alone(equipped, tools):
    words = [
        "amd",
        "rocprof-sdk",
        "profile",
        "-o",
        "out",
        "--format",
        "rocpd",
        "--counters",
        "A,B",
        "--kernel-include=-x|y",
        "true",
    ]
    first, second = equipped.json(*words), equipped.json(*words)
    assert sums(first["kernels"]) == sums(second["kernels"]) == CSV_KERNELS
    assert ["already holds files" in str(run["warnings"]) for run in (first, second)] == [False, True]
    assert all(Path(equipped.folder, file).is_file() for file in first["files"] + second["files"])
    assert "--output-format csv pftrace rocpd --pmc A B --kernel-include-regex=-x|y" in " ".join(tools.calls()[0])


@pytest.mark.parametrize("words", [["run", "--sample", "--wait", "0.5"], ["sample", "--freq", "100", "--device"]])
def test_rocprof_systems_gives_its_timeline_and_timings(equipped, words):
    found = equipped.json("amd", "rocprof-systems", *words, "true")
    assert (found["exit"], sums(found["kernels"]), found["timers"][0]["name"]) == (0, [("add", 1, 4)], "main")
    assert "hunter2" not in str(found)
    again = equipped.json("amd", "rocprof-systems", "analyze", Path(found["files"][0]).parent)
    assert (again["kernels"], again["timers"]) == (found["kernels"], found["timers"])


@pytest.mark.parametrize(
    ("command", "status", "cause"), [("nvidia nsys", 0, "--trace-fork-before-exec"), ("amd rocprof-sdk", 1, "_exit")]
)
def test_a_run_with_no_kernels_says_so_with_the_likely_causes(equipped, command, status, cause):
    found = equipped.json(*command.split(), "profile", "-e", "STAND_IN=idle", "true")
    assert (found["exit"], found["kernels"], found["gpu_work"]) == (status, [], False)
    assert any("no kernels were recorded" in warning for warning in found["warnings"])
    assert cause in " ".join(found["likely_causes"])


def test_the_trace_of_a_failed_command_is_kept(equipped):
    found = equipped.json("nvidia", "nsys", "profile", "exit 127")
    assert (found["exit"], found["status"], found["exit_code"], sums(found["kernels"])) == (
        1,
        "failure",
        127,
        NSYS_KERNELS,
    )


@pytest.mark.parametrize("tool", TOOLS)
def test_check_finds_a_tool(equipped, tools, tool):
    found = equipped.json(*TOOLS[tool].split(), "check")
    assert (found["exit"], found["path"], found["version"]) == (0, str(tools.folder / tool), "2026.1.2")


@pytest.mark.parametrize("tool", TOOLS)
def test_a_missing_tool_is_an_error_of_the_environment(anywhere, tool):
    if anywhere.json("run", f"command -v {tool}")["exit"] == 0:
        pytest.skip(f"this machine has a real {tool}")
    checked = anywhere.json(*TOOLS[tool].split(), "check")
    assert (checked["exit"], checked["installed"]) == (3, False)
    found = anywhere.json(*TOOLS[tool].split(), "run" if "sys-run" in tool else "profile", "-o", "out/x", "true")
    assert (found["exit"], found["error"]["message"].partition(" on ")[0]) == (3, f"{tool} is not installed")
    assert files_of(anywhere) in ([], ["out"])


@pytest.mark.skipif(shutil.which("nsys") is not None, reason="this machine has a real nsys")
def test_a_report_is_exported_on_the_named_target_once(laptop, server, tools):
    add_box(laptop, server, tools)
    (laptop.folder / "it's.nsys-rep").write_bytes(REPORT)
    missing = laptop.json("trace", "summary", "it's.nsys-rep")
    assert missing["exit"] == 3
    assert "nsys export -t sqlite -f true -o 'it'\\''s.sqlite' 'it'\\''s.nsys-rep'" in missing["error"]["hint"]
    for words in (["--target", "box"], []):
        assert sums(laptop.json("nvidia", "nsys", "analyze", "it's.nsys-rep", *words)["kernels"]) == NSYS_KERNELS
    assert len(tools.calls()) == 1

    (laptop.folder / "it's.nsys-rep").write_bytes(REPORT + b"newer")
    failed = laptop.json("trace", "summary", "it's.nsys-rep", "--target", "box")
    assert (failed["exit"], "from a newer version" in failed["error"]["hint"]) == (3, True)
    assert len(list((laptop.home / "cache/nsys").iterdir())) == 1


def test_an_export_older_than_its_report_is_made_again(laptop, tools):
    (laptop.folder / "a.nsys-rep").write_bytes(REPORT)
    os.utime(nsys_export(laptop.folder / "a.sqlite", with_kernels=False), (0, 0))
    if not shutil.which("nsys"):
        assert any(
            "older than the report" in warning for warning in laptop.json("trace", "summary", "a.nsys-rep")["warnings"]
        )
    found = laptop.json("trace", "summary", "a.nsys-rep", env={"PATH": f"{tools.folder}:{os.environ['PATH']}"})
    assert sums(found["kernels"]) == NSYS_KERNELS


def test_ncu_gets_its_filters_and_its_report_is_found_whatever_its_ending(equipped, tools):
    words = ("-k", "gemm|conv", "--nvtx", "forward", "--extra=-c 3", "-o", "out/run.ncu-rep", "--", "true", "--x")
    found = equipped.json("nvidia", "ncu", "profile", *words)
    assert (found["exit"], found["files"], found["findings"][0]["kind"]) == (0, ["out/run.ncu-repz"], "uncoalesced")
    assert " ".join(tools.calls()[0]).endswith(
        "--set full --import-source yes --target-processes all --kernel-name regex:gemm|conv "
        "--nvtx --nvtx-include forward/ -c 3 true --x"
    )


@pytest.mark.parametrize(
    ("said", "remedy"),
    [
        ("ERR_NVGPUCTRPERM - The user does not have permission", "SYS_ADMIN"),
        ("Profiling failed because a driver resource was unavailable.", "dcgmi"),
        ("Failed to open/create lock file /tmp/nsight-compute-lock", "TMPDIR"),
        ("Could not deploy stock section files to /root", "HOME"),
        ("Cannot lock GPU clock frequencies on MIG!", "--clock-control none"),
        ("Nsight Compute failed to connect to the CUDA driver (stub libcuda.so[.1] on path?).", "stubs"),
        ("Unknown Error on device 0.", "runs without ncu"),
    ],
)
def test_each_failure_of_ncu_gets_its_remedy(laptop, tools, said, remedy):
    env = {"PATH": f"{tools.folder}:{os.environ['PATH']}", "STAND_IN": f"==ERROR== {said}"}
    found = laptop.json("nvidia", "ncu", "profile", "true", env=env)
    assert (found["exit"], remedy in found["error"]["hint"]) == (3, True), found


def test_a_run_of_ncu_with_no_launch_fails_and_shows_the_filter(laptop, tools):
    env = {"PATH": f"{tools.folder}:{os.environ['PATH']}", "STAND_IN": "idle"}
    found = laptop.json("nvidia", "ncu", "profile", "-k", "gemm", "echo ERR_NVGPUCTRPERM", env=env)
    assert (found["exit"], "regex:gemm" in found["likely_causes"][0]) == (1, True)
