"""Crashes, hangs and exceptions: each has its kind and its line, and leaves no process."""

import shlex
import signal

import pytest

from problems import DOUBLE, RIGHT, WRONG, is_alive, wait_for

SPAWNS = """
import os, subprocess, time
daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
open("pids", "w").write(f"{os.getpid()} {daemon.pid} ")
def custom_kernel(x):
"""


def left_behind(wafer):
    return [pid for pid in (wafer.folder / "pids").read_text().split() if is_alive(pid)]


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ("raise ValueError('no luck')", "crash", "ValueError: no luck"),
        ("raise RuntimeError('the backend raised:\\n\\n  the cause')", "crash", "the backend raised: the cause"),
        ("import ctypes; ctypes.string_at(0)", "crash", "SIGSEGV"),
        ("os.abort()", "crash", "SIGABRT"),
        ("os._exit(0)", "crash", "status 0"),
        ("raise SystemExit(0)", "crash", "sys.exit(0)"),
        ("input()", "crash", "EOFError"),
        ("torch.empty(1 << 50)", "crash", "allocate memory"),
        ("time.sleep(600)", "timeout", "within 0.5 s"),
        ("sum(range(1 << 60))", "timeout", "within 0.5 s"),
        ("[print('x' * 9999) for _ in iter(int, 1) if time.sleep(0.0001) is None]", "timeout", "within 0.5 s"),
    ],
)
def test_failure_has_its_kind_and_line(wafer, body, kind, words):
    folder = wafer.problem(DOUBLE, f"{SPAWNS}    {body}\n")
    result = wafer.json("evaluate", folder, *(("--timeout", 0.5) if kind == "timeout" else ()))
    failure = result["failure"]
    assert (result["exit"], result["status"], failure["kind"]) == (1, "failure", kind)
    assert (failure["file"], failure["line"], failure["code"]) == (str(folder / "kernel.py"), 6, body)
    assert words in failure["message"]
    assert left_behind(wafer) == []


WRITES_JUNK = "[os.write(fd, b'junk' * 9) for fd in range(3, 99) if pathlib.Path(f'/proc/self/fd/{fd}').is_socket()]"


@pytest.mark.parametrize("body", ["os.closerange(3, 999); return x", "import pathlib; " + WRITES_JUNK])
def test_spoiling_the_channel_is_a_crash(wafer, body):
    result = wafer.json("evaluate", wafer.problem(DOUBLE, f"{SPAWNS}    {body}\n"))
    assert result["failure"]["kind"] == "crash"
    assert "Error" not in result["failure"]["message"]


@pytest.mark.parametrize(
    ("source", "words"), [("def custom_kernel(x:\n", "SyntaxError"), ("import no_such_module", "no_such_module")]
)
def test_a_kernel_that_does_not_load_stops_every_case(wafer, source, words):
    result = wafer.json("evaluate", wafer.problem(DOUBLE, source, [{"n": 1}, {"n": 2}]))
    assert (result["exit"], result["failure"]["kind"], result["failure"]["line"]) == (1, "compile", 2)
    assert words in result["failure"]["message"]
    assert [case["status"] for case in result["cases"]] == ["failed", "skipped"]


def test_a_crash_does_not_touch_the_next_case(wafer):
    kernel = "import os\ndef custom_kernel(x): return os.abort() if len(x) == 1 else x + x"
    result = wafer.json("evaluate", wafer.problem(DOUBLE, kernel, [{"n": 1}, {"n": 2}]))
    assert [case["status"] for case in result["cases"]] == ["failed", "passed"]
    assert (result["correctness"]["tests_run"], result["correctness"]["tests_passed"]) == (2, 1)


def test_the_line_may_be_in_a_sibling_with_an_accent(wafer):
    folder = wafer.problem(
        DOUBLE, "from helper import custom_kernel", helper="import os\ndef custom_kernel(x): os.abort()"
    )
    folder = folder.rename(wafer.folder / "mon café")
    failure = wafer.json("evaluate", folder)["failure"]
    assert (failure["file"], failure["line"]) == (str(folder / "helper.py"), 3)


def test_a_compiler_has_a_limit_of_its_own(wafer):
    kernel = """
    import shutil, subprocess
    shutil.copy(shutil.which("sh"), "ptxas")  # a stand-in: only its name says that it compiles
    subprocess.run(["./ptxas", "-c", "sleep {seconds}; true"])
    def custom_kernel(x): return x + x
    """
    assert wafer.json("evaluate", wafer.problem(DOUBLE, kernel.format(seconds=2)), "--timeout", 1)["exit"] == 0
    endless = wafer.problem(DOUBLE, kernel.format(seconds=600))
    failure = wafer.json("evaluate", endless, "--compile-timeout", 1)["failure"]
    assert (failure["kind"], failure["message"]) == ("timeout", "was still compiling after 1 s (--compile-timeout)")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("def ref_kernel(x): return 1 / 0", "reference.py:6: ZeroDivisionError"),
        ("def ref_kernel(x): __import__('os').abort()", "reference.py:6: died of SIGABRT"),
        ("def ref_kernel(x): __import__('time').sleep(600)", "reference.py:6: did not return"),
        ("def ref_kernel(x): x.mul_(2)", "returns None"),
        ("def generate_input(): return lambda: 1", "cannot be copied"),
        ("del ref_kernel", "defines no function ref_kernel"),
        ("def check_implementation(x, out): return False, 'never'", "rejects the reference's output: never"),
        ("def oops(:", "reference.py:6: SyntaxError"),
    ],
)
def test_a_broken_reference_is_bad_input_whatever_the_kernel(wafer, change, words):
    result = wafer.json(
        "evaluate", wafer.problem(DOUBLE + change, WRONG), *(("--timeout", 0.5) if "sleep" in change else ())
    )
    assert (result["exit"], result["status"]) == (2, "error")
    assert words in result["error"]["message"]


@pytest.mark.parametrize("body", ["torch.cuda.get_device_name()", "assert x.is_cuda"])
def test_a_kernel_that_needs_a_gpu_gets_no_verdict_on_the_cpu(wafer, body):
    result = wafer.json("evaluate", wafer.problem(DOUBLE, f"def custom_kernel(x): {body}"))
    assert result["exit"] == 3
    assert "the kernel needs a GPU" in result["error"]["message"]


def test_the_judge_running_out_of_memory_is_no_verdict(wafer):
    result = wafer.json("evaluate", wafer.problem(DOUBLE, RIGHT, [{"n": 1 << 50}]))
    assert result["exit"] == 3
    assert "not enough memory" in result["error"]["message"]


@pytest.mark.parametrize("how", [[], ["--no-warm"]])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_ending_wafer_ends_everything(wafer, how, number):
    folder = wafer.problem(DOUBLE, f"{SPAWNS}    open('called', 'w'); time.sleep(600)\n")
    with wafer.start("evaluate", folder, "--json", *how) as process:
        wait_for((wafer.folder / "called").exists)
        process.send_signal(number)
        stdout, _ = process.communicate()
    if number == signal.SIGINT:
        assert (process.returncode, left_behind(wafer)) == (130, [])
        assert '"type": "interrupted"' in stdout
    wait_for(lambda: not left_behind(wafer))


def test_the_replay_command_fails_in_the_same_way(wafer):
    kernel = "def custom_kernel(x): return x + x + (x[0] > 1.2)"
    folder = wafer.problem(DOUBLE, kernel, [{"name": "it's $big"}]).rename(wafer.folder / "a b")
    failure = wafer.json("evaluate", folder, "--rounds", 400, "--rtol", 1e-3)["failure"]
    again = wafer.json(*shlex.split(failure["replay"])[1:])["failure"]
    assert (again["mismatch"], again["round"]) == (failure["mismatch"], failure["round"])


def test_printing_never_reaches_stdout(wafer):
    kernel = "import ctypes\ndef custom_kernel(x): print('\\x1b[2J{'); ctypes.CDLL(None).puts(b'from C'); return x + x"
    folder = wafer.problem(DOUBLE, kernel)
    assert "from C" in wafer.json("evaluate", folder)["output"]
    assert "\\x1b[2J{" in wafer.run("evaluate", folder).stdout
