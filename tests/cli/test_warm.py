"""The warm process, the choice of Python, and --watch."""

import os
import signal
import stat
import subprocess
import sys

from problems import DOUBLE, RIGHT, WRONG, is_alive, wait_for

REPORTS = "import os\nprint(os.environ.get('COLOUR'), os.getcwd(), oct(os.umask(0)))\n" + RIGHT


def pids(wafer):
    return [process["pid"] for process in wafer.json("warm", "status")["processes"]]


def test_one_private_process_serves_until_it_is_stopped(fresh):
    folder = fresh.problem(DOUBLE, RIGHT)
    assert all(fresh.json("evaluate", folder)["environment"]["warm"] for _ in range(2))
    (process,) = fresh.json("warm", "status")["processes"]
    assert process["jobs"] == 2
    assert stat.S_IMODE((fresh.home / "state/warm").stat().st_mode) == 0o700
    assert fresh.run("warm", "stop").stdout == "Stopped 1 warm process.\n"
    wait_for(lambda: not is_alive(process["pid"]))
    assert pids(fresh) == []


def test_it_exits_when_idle_and_comes_back_after_a_kill(fresh):
    folder = fresh.problem(DOUBLE, RIGHT)
    fresh.run("evaluate", folder)
    (killed,) = pids(fresh)
    os.kill(killed, signal.SIGKILL)
    assert fresh.json("evaluate", folder)["environment"]["warm"]
    (second,) = pids(fresh)
    fresh.run("config", "set", "warm.idle_seconds", "0.2")
    assert fresh.json("evaluate", folder)["exit"] == 0
    wait_for(lambda: not is_alive(second))


def test_it_stays_off_where_it_should(fresh):
    folder = fresh.problem(DOUBLE, RIGHT)
    for words, env in (
        (["--no-warm"], {}),
        ([], {"SLURM_JOB_ID": "1"}),
        ([], {"NV_COMPUTE_PROFILER_PERFWORKS_DIR": "x"}),
    ):
        assert fresh.json("evaluate", folder, *words, env=env)["environment"]["warm"] is False
    assert pids(fresh) == []


def test_a_folder_that_others_can_enter_is_not_used(fresh):
    (fresh.home / "state/warm").mkdir(parents=True)
    (fresh.home / "state/warm").chmod(0o777)
    assert fresh.json("evaluate", fresh.problem(DOUBLE, RIGHT))["environment"]["warm"] is False


def test_several_first_runs_at_once_leave_one_process(fresh):
    folder = fresh.problem(DOUBLE, RIGHT)
    started = [fresh.start("evaluate", folder) for _ in range(3)]
    assert [process.communicate()[0].split()[0] for process in started] == ["PASS"] * 3
    assert len(pids(fresh)) == 1
    assert fresh.json("runs", "list")["total"] == 3


def test_an_edit_of_the_same_size_and_time_is_seen(wafer):
    folder = wafer.problem(DOUBLE, "from helper import custom_kernel", helper=RIGHT)
    helper = folder / "helper.py"
    subprocess.run([sys.executable, "-m", "compileall", "-q", helper], check=True)
    assert wafer.json("evaluate", folder)["exit"] == 0
    before = helper.stat()
    helper.write_text("import torch\n" + WRONG)
    os.utime(helper, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert wafer.json("evaluate", folder)["exit"] == 1


def test_each_run_has_its_callers_environment(wafer):
    folder = wafer.problem(DOUBLE, REPORTS)
    first = wafer.json("evaluate", folder, env={"COLOUR": "red"}, umask=0o022)
    second = wafer.json("evaluate", cwd=folder, umask=0o077)
    assert first["output"].split() == ["red", str(wafer.folder), "0o22"]
    assert second["output"].split() == ["None", str(folder), "0o77"]


def test_a_change_to_what_it_imported_replaces_it(fresh):
    hooks = fresh.folder / "hooks"
    hooks.mkdir()
    folder = fresh.problem(DOUBLE, "import sitecustomize\nprint(sitecustomize.VERSION)\n" + RIGHT)
    for version in ("1", "22"):
        (hooks / "sitecustomize.py").write_text(f"VERSION = {version}")
        result = fresh.json("evaluate", folder, env={"PYTHONPATH": hooks})
        assert (result["output"], result["environment"]["warm"]) == (version + "\n", True)
    assert len(pids(fresh)) == 1
    fresh.run("evaluate", folder, env={"PYTHONPATH": hooks, "OMP_NUM_THREADS": 3})
    assert len(pids(fresh)) == 2


def test_a_python_without_pytorch_is_an_environment_error(fresh):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", fresh.folder / "bare"], check=True)
    folder = fresh.problem(DOUBLE, RIGHT)
    for python, words in ((fresh.folder / "bare", "cannot import PyTorch"), ("/no/python", "named by WAFER_PYTHON")):
        result = fresh.json("evaluate", folder, env={"WAFER_PYTHON": python})
        assert result["exit"] == 3
        assert words in result["error"]["message"]


def test_an_old_pytorch_is_refused(fresh):
    (fresh.folder / "old").mkdir()
    (fresh.folder / "old/torch.py").write_text("__version__ = '2.0.1+cu118'")
    result = fresh.json("evaluate", fresh.problem(DOUBLE, RIGHT), env={"PYTHONPATH": fresh.folder / "old"})
    assert result["exit"] == 3
    assert "version 2.0.1+cu118, and Wafer needs 2.1 or later" in result["error"]["message"]


def test_the_search_prefers_the_active_environment_once_it_has_pytorch(fresh):
    active = fresh.folder / "active"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", active], check=True)
    env = {"WAFER_PYTHON": None, "VIRTUAL_ENV": active, "PATH": f"{os.path.dirname(sys.executable)}:/usr/bin:/bin"}
    env["CONDA_PREFIX"] = None
    assert fresh.json("doctor", env=env)["python"]["source"] == "PATH"
    (packages,) = active.glob("lib/*/site-packages")
    (packages / "more.pth").write_text("\n".join(path for path in sys.path if path.endswith("-packages")))
    assert fresh.json("doctor", env=env)["python"]["source"] == "VIRTUAL_ENV"


def test_watch_follows_saves_and_outlasts_errors(wafer):
    folder = wafer.problem(DOUBLE, "from helper import custom_kernel", helper=RIGHT)
    with wafer.start("evaluate", folder, "--watch") as process:

        def read_report():
            lines = []
            while not (line := process.stdout.readline()).startswith("Watching"):
                assert line, "it stopped watching"
                lines.append(line)
            return "".join(lines).split()[0]

        try:
            assert read_report() == "PASS"
            (folder / "draft").write_text(WRONG)
            (folder / "draft").replace(folder / "helper.py")
            assert read_report() == "FAIL"
            (folder / "test_cases.json").write_text("[{")
            assert read_report() == "ERROR"
            (folder / "test_cases.json").write_text("[{}]")
            assert read_report() == "FAIL"
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130


def test_the_kernel_holds_no_descriptor_of_the_seed(wafer):
    kernel = "import glob, os\nprint(*map(os.path.realpath, glob.glob('/proc/self/fd/*')))\n" + RIGHT
    for words in ([], ["--no-warm"]):
        output = wafer.json("evaluate", wafer.problem(DOUBLE, kernel), *words)["output"]
        assert "mailbox" in output
        assert "seed" not in output
