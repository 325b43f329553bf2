"""`wafer evaluate --target`."""

import signal

import pytest

from laptop import PYTHON, Laptop
from problems import ADD, DOUBLE, RIGHT, RIGHT_SOLVE, is_alive, wait_for


@pytest.fixture(scope="module", autouse=True)
def no_warm_process_is_left(server, tmp_path_factory):
    yield
    Laptop(tmp_path_factory.mktemp("last")).add(server, "--python", PYTHON).run("warm", "stop")


def hanging(wafer):
    """Starts an evaluation, and returns it with the process id of its kernel, which never returns."""
    record = wafer.folder.parent / "pid"
    kernel = f"import os, time\ndef custom_kernel(x):\n open('{record}', 'w').write(str(os.getpid())); time.sleep(600)"
    process = wafer.start("evaluate", wafer.problem(DOUBLE, kernel), "--timeout", "600")
    return process, int(wait_for(lambda: record.exists() and record.read_text()))


def test_it_runs_there_stays_warm_and_sees_each_edit(remote, server):
    folder = remote.problem(DOUBLE, "from helper import custom_kernel", helper=f"print(__file__[:-1].upper())\n{RIGHT}")
    first = remote.json("evaluate", folder, "--benchmark")
    assert (first["exit"], first["target"], first["kernel"]) == (0, "box", f"{folder}/kernel.py")
    assert first["output"].startswith(str(server.home).upper())
    (before,) = remote.json("warm", "status")["processes"]

    (folder / "helper.py").write_text("def custom_kernel(x):\n    return 1 / 0")
    logins = server.logins()
    failure = remote.json("evaluate", folder)["failure"]
    assert server.logins() == logins + 1
    assert (failure["file"], failure["line"]) == (f"{folder}/helper.py", 2)
    assert (str(server.home) in str(failure), "--target box" in failure["replay"]) == (False, True)
    assert "1 / 0" in remote.run("runs", "last", "--sources").stdout

    (folder / "helper.py").unlink()
    assert "No module named 'helper'" in remote.json("evaluate", folder)["failure"]["message"]
    (after,) = remote.json("warm", "status")["processes"]
    assert (after["pid"], after["jobs"]) == (before["pid"], before["jobs"] + 2)
    assert not (remote.home / "state/warm").exists()


def test_files_from_several_folders(remote):
    task = "files: [{name: reference.py, source: ref.py}, {name: utils.py, source: ../utils.py}]\ntests: [{n: 9}]"
    remote.write({"set/p/task.yml": task, "set/p/ref.py": f"import torch, utils\n{DOUBLE}", "set/utils.py": ""})
    remote.write({"mine/new.py": RIGHT, "old/old.py": RIGHT})
    (remote.folder / "link.py").symlink_to(remote.folder / "mine/new.py")
    found = remote.json("evaluate", "set/p", "--impl", "link.py", "--against", "old/old.py")
    assert (found["exit"], found["benchmark"]["against"]) == (0, f"{remote.folder}/old/old.py")


def test_a_small_folder_goes_whole_and_of_a_large_one_the_sources(remote):
    remote.write({"reference.py": DOUBLE + "import torch", "two.txt": "2", ".env": "KEY=secret"})
    check = "import os\nassert not os.path.exists('.env')\nk = int(open('two.txt').read())"
    remote.write({"kernel.py": f"{check}\ndef custom_kernel(x): return k * x"})
    assert remote.json("evaluate")["exit"] == 0
    with open(remote.folder / "weights.pt", "wb") as file:
        file.truncate(1 << 30)
    remote.write({"two.txt": "2\n"})
    assert "two.txt" in remote.json("evaluate")["failure"]["message"]
    assert remote.json("evaluate", "--upload", "two.txt")["exit"] == 0


def test_a_target_that_should_have_a_gpu(remote):
    remote.run("config", "set", "targets.box.gpu_ids", "63")
    found = remote.json("evaluate", remote.problem(DOUBLE, RIGHT), "--no-warm")
    assert (found["exit"], "should have a GPU" in found["error"]["message"]) == (3, True)


@pytest.mark.parametrize("how", ["ctrl-c", "cut", "silence"])
def test_the_kernel_ends_and_the_warm_process_stays(laptop, link, how):
    laptop.run("config", "set", "ssh.silence_seconds", "3")
    process, pid = hanging(laptop)
    (warm,) = laptop.json("warm", "status")["processes"]
    if how == "ctrl-c":
        process.send_signal(signal.SIGINT)
    elif how == "cut":
        link.cut()
    else:
        link.silent = True
    process.communicate()
    assert process.returncode == (130 if how == "ctrl-c" else 3)
    wait_for(lambda: not is_alive(pid))
    assert is_alive(warm["pid"])


def test_watch_outlasts_a_cut_link(laptop, link):
    folder = laptop.problem(DOUBLE, RIGHT)
    process = laptop.start("evaluate", folder, "--watch")
    assert next(line for line in process.stdout if line.strip()).startswith("PASS")
    link.cut()
    (folder / "kernel.py").write_text("def custom_kernel(x): return x")
    assert next(line for line in process.stdout if line.startswith(("FAIL", "ERROR"))).startswith("FAIL")
    process.send_signal(signal.SIGINT)
    process.communicate()


def test_a_native_kernel_is_built_on_the_target_with_its_headers(remote):
    kernel = remote.native(ADD, "#include <deep/sign.h>\n" + RIGHT_SOLVE.replace("b[i]", "SIGN b[i]"))
    for definition, kind in (("+", None), ("-", "mismatch"), ("?", "compile")):
        remote.write({"library/deep/sign.h": f"#define SIGN {definition}"})
        failure = remote.json("evaluate", kernel, "-I", "library")["failure"] or {}
        assert failure.get("kind") == kind
    assert failure["file"] == str(kernel)
    assert not (remote.home / "state/kernels").exists()

    remote.write({"library/deep/sign.h": "#define SIGN +"})
    remote.run("evaluate", kernel, "-I", "library", "--compile-only", "--keep", ".")
    assert "solve:" in (remote.folder / "kernel.native.s").read_text()


def test_a_baseline_runs_there_and_is_cached_here(remote):
    words = ("baseline", "run", "A @ A", "--shape", "A=8x8", "--dtype", "fp32", "--runs", 3, "--target", "box")
    first, again = remote.json(*words), remote.json(*words)
    assert (first["target"], first["flops"], first["operators"][-1]["name"]) == ("box", 1024, "aten::mm")
    assert (first["cached"], again["cached"], again["timing"]) == (False, True, first["timing"])


def test_a_profile_comes_back_and_leaves_nothing_there(remote, server):
    profile = remote.json("evaluate", remote.problem(DOUBLE, RIGHT), "--profile")["profile"]
    assert (profile["notes"], [row["name"] for row in profile["kernels"]]) == ([], ["aten::add"])
    assert (profile["file"].startswith(str(remote.home)), list(server.home.rglob("profiles/*"))) == (True, [])
