"""A full disk, a read-only home, a closed pipe, a kill in the middle of a write and two commands at once."""

import fcntl
import json
import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from driver import Wafer
from problems import BUILD, wait_for
from traces import kernel, save, training_step

# A limit on a file's size stands in for a full disk: the write that reaches it is cut short, and the next one fails.
# Unless its signal is ignored, that ends the program on the spot, as kill -9 does.
KILLED_IN_A_WRITE = ["prlimit", "--fsize=16", "--core=0"]
FULL_DISK = ["env", "--ignore-signal=XFSZ", *KILLED_IN_A_WRITE]
NO_UNNAMED_FILES = ["env", f"LD_PRELOAD={BUILD / 'tests/libno_unnamed_files.so'}"]

# Each command keeps its last word in a file that it replaces.
WRITERS = {
    "settings": "config set targets.box.gpu_ids 1{}",
    "corpus": "corpus add notes notes{} --force",
    "export": "trace export -o home/out.json trace{}.json",
    "report": "trace report -o home/out.md trace{}.json",
}
ONE_FILE = pytest.mark.parametrize("writer", ["settings", "export", "report"], indirect=True)


def words(writer: str, version: int) -> list[str]:
    return WRITERS[writer].format(version).split()


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def has_open_in(pid: int, folder: Path) -> bool:
    with suppress(OSError):  # a file is closed, or the process ends, during the listing
        return any(link.readlink().parent == folder for link in Path(f"/proc/{pid}/fd").iterdir())
    return False


@pytest.fixture(params=WRITERS)
def writer(request: pytest.FixtureRequest, fresh: Wafer) -> str:
    """A command that has written its first version."""
    for version in range(2):
        save(fresh, f"# Notes\n\nversion {version}", f"notes{version}/a.md")
        save(fresh, [kernel(f"version {version}", 1, 2)], f"trace{version}.json")
    assert fresh.json(*words(request.param, 0))["exit"] == 0
    return request.param


@contextmanager
def under(wafer: Wafer, prefix: list[str]) -> Iterator[None]:
    wafer.prefix = prefix
    yield
    wafer.prefix = []


@contextmanager
def read_only_home(wafer: Wafer) -> Iterator[None]:
    subprocess.run(["chmod", "-R", "a-w", wafer.home], check=True)
    with under(wafer, ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []):
        yield
    subprocess.run(["chmod", "-R", "u+w", wafer.home], check=True)


def test_a_write_that_fails_says_why_and_changes_nothing(fresh: Wafer, writer: str) -> None:
    before = contents(fresh.home)
    too_large = "disk I/O error" if writer == "corpus" else "File too large"  # SQLite has its own words
    for fault, cause in ((under(fresh, FULL_DISK), too_large), (read_only_home(fresh), "Permission denied")):
        with fault:
            found = fresh.json(*words(writer, 1))
        assert (found["exit"], found["error"]["type"]) == (3, "environment"), found
        assert cause in found["error"]["message"] and "/" in found["error"]["message"]
        assert contents(fresh.home) == before


def test_a_kill_in_a_write_leaves_the_old_files_and_blocks_nothing(fresh: Wafer, writer: str) -> None:
    before = contents(fresh.home)
    with under(fresh, KILLED_IN_A_WRITE):
        assert fresh.run(*words(writer, 1)).returncode == -signal.SIGXFSZ
    assert before.items() <= contents(fresh.home).items()
    assert fresh.json(*words(writer, 1))["exit"] == 0
    assert not before.items() <= contents(fresh.home).items()


@ONE_FILE
def test_a_kill_in_a_write_leaves_no_draft(fresh: Wafer, writer: str) -> None:
    try:
        os.close(os.open(fresh.home, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("this file system has no O_TMPFILE")
    before = contents(fresh.home)
    with under(fresh, KILLED_IN_A_WRITE):
        assert fresh.run(*words(writer, 1)).returncode == -signal.SIGXFSZ
    assert contents(fresh.home) == before


@ONE_FILE
def test_without_unnamed_files_only_a_kill_leaves_a_draft(fresh: Wafer, writer: str) -> None:
    before = contents(fresh.home)
    with under(fresh, [*NO_UNNAMED_FILES, *FULL_DISK]):
        assert fresh.json(*words(writer, 1))["exit"] == 3
    assert contents(fresh.home) == before
    with under(fresh, NO_UNNAMED_FILES):
        assert fresh.json(*words(writer, 1))["exit"] == 0
    after = contents(fresh.home)
    assert after.keys() == before.keys() and after != before
    with under(fresh, [*NO_UNNAMED_FILES, *KILLED_IN_A_WRITE]):
        assert fresh.run(*words(writer, 0)).returncode == -signal.SIGXFSZ
    ((draft, _),) = contents(fresh.home).items() - after.items()
    assert draft.name.startswith(".") and draft not in after


@ONE_FILE
@pytest.mark.parametrize("mode", [0o600, 0o666], ids=oct)
def test_a_replaced_file_keeps_its_permissions(fresh: Wafer, writer: str, mode: int) -> None:
    before = contents(fresh.home)
    for path in before:
        path.chmod(mode)
    assert fresh.json(*words(writer, 1))["exit"] == 0
    assert contents(fresh.home) != before
    assert {path.stat().st_mode & 0o777 for path in before} == {mode}


def test_a_closed_pipe_does_not_undo_the_work(fresh: Wafer, writer: str) -> None:
    before = contents(fresh.home)
    reader, pipe = os.pipe()
    os.close(reader)
    assert fresh.run(*words(writer, 1), "--verbose", stdout=pipe, stderr=pipe).returncode == 0
    os.close(pipe)
    assert not before.items() <= contents(fresh.home).items()


def test_kill_9_during_an_export_leaves_a_whole_file(fresh: Wafer) -> None:
    events = [kernel("k", ts, 1) for ts in range(20_000)]
    save(fresh, events)
    old = save(fresh, "[]", "out/trace.json")
    with fresh.start("trace", "export", "trace", "-o", old) as process:
        while process.poll() is None and not has_open_in(process.pid, old.parent):
            continue
        process.kill()
    left = json.loads(old.read_text())
    assert left == [] or sum(event["ph"] == "X" for event in left["traceEvents"]) == len(events)


def test_exports_at_once_leave_one_of_them_whole(fresh: Wafer) -> None:
    sources = [save(fresh, [kernel(f"k{n}", ts, 1) for ts in range(1000 * n)], f"{n}.json") for n in range(1, 5)]
    started = [fresh.start("trace", "export", source, "-o", "out/trace.json") for source in sources]
    assert [process.communicate()[1] for process in started] == [""] * 4
    (left,) = (fresh.folder / "out").iterdir()
    names = [event["name"] for event in json.loads(left.read_text())["traceEvents"] if event["ph"] == "X"]
    assert names in [[f"k{n}"] * 1000 * n for n in range(1, 5)]


def test_reading_and_running_need_no_writable_home(fresh: Wafer) -> None:
    fresh.run("corpus", "add", "notes", save(fresh, "# Warps\n\nA warp has 32 threads.", "notes/a.md").parent)
    fresh.run("challenge", "start", "vector-add", "--lang", "torch")
    save(fresh, "def custom_kernel(data): return data[0] + data[1]", "vector-add/kernel.py")
    pipeline = save(fresh, {"version": 1, "steps": [{"run": "true"}]}, "a.yaml")
    with read_only_home(fresh):
        assert fresh.json("trace", "report", save(fresh, training_step()))["exit"] == 0
        assert len(fresh.json("corpus", "search", "notes", "warp")["results"]) == 1
        ran, judged = fresh.json("pipeline", "run", pipeline), fresh.json("challenge", "submit", "vector-add")
    assert (ran["exit"], "cannot be resumed" in ran["warnings"][0]) == (0, True)
    assert judged["exit"] == 0, judged
    assert all(f"the {lost} was not saved" in str(judged["warnings"]) for lost in ("run", "best"))


def test_two_submissions_at_once_keep_both_bests(wafer: Wafer) -> None:
    wafer.run("challenge", "start", "grayscale", "--lang", "torch")
    save(wafer, "from reference import ref_kernel as custom_kernel", "grayscale/kernel.py")
    folder = wafer.home / "state/challenges"
    folder.mkdir(parents=True, exist_ok=True)
    other = os.open(folder, os.O_RDONLY)
    fcntl.flock(other, fcntl.LOCK_EX)
    with wafer.start("challenge", "submit", "grayscale") as process:
        try:
            wait_for(lambda: process.poll() is not None or f" WRITE {process.pid} " in Path("/proc/locks").read_text())
            best = {"device": "other", "kernel_ns": 1}
            (folder / "grayscale.json").write_text(json.dumps({"version": 1, "bests": [best]}))
        finally:
            os.close(other)
        process.communicate()
    kept = json.loads((folder / "grayscale.json").read_text())["bests"]
    assert (process.returncode, len(kept), kept[0]) == (0, 2, best)


def test_an_output_never_replaces_what_is_no_ordinary_file(wafer):
    pipe = wafer.folder / "chart.svg"
    os.mkfifo(pipe)
    result = wafer.json("roofline", "--gpu", "H100", "--flops", 1e9, "--bytes", 1e9, "--plot", pipe)
    assert (result["exit"], pipe.is_fifo()) == (2, True)
