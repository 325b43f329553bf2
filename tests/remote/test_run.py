"""`wafer run`, on this machine and through a real SSH server."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from problems import is_alive, wait_for
from ssh_server import SshServer

AWKWARD = ["a b", "it's", '"q"', "$HOME", "`id`", "a\\b", "", "*", "two\nlines", "é漢", "-n", "!x", "%s"]
# A child, a child in a session of its own, and one that has cleared its environment.
FAMILY = "sleep 600 & a=$!; setsid sleep 600 & b=$!; env -i sleep 600 & echo $$ $a $b $!; wait"


def start_family(wafer, *words):
    process = wafer.start("run", FAMILY, *words)
    return process, [int(pid) for pid in process.stdout.readline().split()]


def test_streams_and_the_status_arrive_apart(anywhere):
    finished = anywhere.run("run", "printf out; printf err >&2; exit 255")
    assert (finished.returncode, finished.stdout) == (255, "out")
    assert finished.stderr.endswith("err")


def test_arguments_and_variables_arrive_unchanged(anywhere):
    program = "import json, os, sys; print(json.dumps([sys.argv[1:], os.environ['A'], os.environ['B']]))"
    value = "=".join(AWKWARD)
    found = anywhere.json("run", "-e", f"A={value}", "-e", "B", "--dry-run", "x", env={"B": "b"})
    assert found["arguments"]["env"] == [f"A={value}", "B"]
    finished = anywhere.run(
        "run", "-e", f"A={value}", "-e", "B", "--", "python", "-c", program, *AWKWARD, env={"B": "b"}
    )
    assert json.loads(finished.stdout) == [AWKWARD, value, "b"]


@pytest.mark.parametrize("word", ["1A=x", "A-B=x", "=x", "NOT_SET_HERE"])
def test_a_bad_variable_is_refused(laptop, word):
    assert laptop.json("run", "--env", word, "true")["exit"] == 2


def test_binary_input_and_output_pass_whole(anywhere):
    data = os.urandom(5 << 20) + b"\x1e"
    (anywhere.home.parent / "in").write_bytes(data)
    with open(anywhere.home.parent / "in", "rb") as source, open(anywhere.home.parent / "out", "wb") as sink:
        assert anywhere.run("run", "cat", stdin=source, stdout=sink).returncode == 0
    assert (anywhere.home.parent / "out").read_bytes() == data


def test_a_prompt_shows_before_its_answer_is_read(anywhere):
    with anywhere.start("run", "--", "python", "-c", "print(input('name? ') * 2)", stdin=subprocess.PIPE) as process:
        assert process.stdout.read(6) == "name? "
        assert process.communicate("ab\n")[0] == "abab\n"


def test_a_signal_is_told_from_an_exit_with_the_same_status(anywhere):
    killed, exited = anywhere.json("run", "kill -SEGV $$"), anywhere.json("run", "exit 139")
    assert (killed["exit"], killed["exit_code"], killed["signal"], killed["status"]) == (139, 139, 11, "failure")
    assert (exited["exit"], exited["signal"]) == (139, None)
    assert "SIGKILL" in anywhere.run("run", "kill -9 $$").stderr


def test_json_holds_the_output_and_stays_one_document(anywhere):
    found = anywhere.json("run", "echo out; echo err >&2; printf '\\xff'")
    assert (found["stdout"], found["stderr"], found["status"]) == ("out\n\ufffd", "err\n", "success")


def test_a_missing_program_gives_127(anywhere):
    finished = anywhere.run("run", "--", "no-such-program", "x")
    assert finished.returncode == 127
    assert "no-such-program" in finished.stderr


def test_a_timeout_ends_all_that_the_job_started(anywhere):
    process, pids = start_family(anywhere, "--timeout", "1")
    assert "timed out" in process.communicate()[1]
    assert process.returncode == 124
    wait_for(lambda: not any(map(is_alive, pids)))


@pytest.mark.parametrize("first", ["", "trap '' TERM; "])
def test_a_timeout_kills_a_stubborn_child_in_a_session_of_its_own(anywhere, first):
    found = anywhere.json(
        "run", first + "(trap '' TERM; exec setsid sleep 100) >&- 2>&- & echo $!; wait", "--timeout", "1"
    )
    assert found["exit"] == 124
    wait_for(lambda: not is_alive(int(found["stdout"])))


def test_a_job_that_ignores_its_timeout_is_killed(remote):
    found = remote.json("run", "trap '' TERM; echo $$; sleep 600", "--timeout", "0.5")
    assert (found["exit"], found["timed_out"], found["signal"]) == (124, True, 9)
    wait_for(lambda: not is_alive(int(found["stdout"])))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_job_ends_with_wafer(anywhere, number):
    process, pids = start_family(anywhere)
    os.killpg(process.pid, number)
    process.communicate()
    assert process.returncode == (130 if number == signal.SIGINT else -9)
    wait_for(lambda: not any(map(is_alive, pids)))


def test_a_job_may_clean_up_after_ctrl_c(anywhere, tmp_path):
    process = anywhere.start("run", f"trap 'sleep 0.3; touch {tmp_path}/clean; exit' TERM; echo; sleep 600 & wait")
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert (tmp_path / "clean").exists()


def test_it_does_not_wait_for_what_the_job_left_running(anywhere):
    pid = int(anywhere.run("run", "sleep 600 & echo $!").stdout)
    wait_for(lambda: not is_alive(pid))


def test_a_cut_link_is_no_exit_status_and_ends_the_job(laptop, link):
    process = laptop.start("run", f"{{ {FAMILY}; }} >&2", "--json")
    pids = [int(pid) for pid in process.stderr.readline().split()]
    link.cut()
    found = json.loads(process.communicate()[0])
    assert (process.returncode, found["error"]["type"]) == (3, "connection")
    wait_for(lambda: not any(map(is_alive, pids)))


def test_both_ends_give_up_on_a_silent_link(laptop, link):
    laptop.run("config", "set", "ssh.silence_seconds", "3")
    process, pids = start_family(laptop)
    link.silent = True
    assert "lost the connection" in process.communicate()[1]
    wait_for(lambda: not any(map(is_alive, pids)))


def test_a_quiet_job_and_a_slow_reader_are_no_silent_link(remote):
    remote.run("config", "set", "ssh.silence_seconds", "3")
    process = remote.start("run", "head -c 9000000 /dev/zero; sleep 4; echo done")
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(5)
    assert len(process.communicate()[0]) == 9000005
    assert process.returncode == 0


def test_a_command_takes_one_connection(remote, server):
    remote.write({"a.txt": "a"})
    before = server.logins()
    assert remote.run("run", "cat a.txt").stdout == "a"
    assert server.logins() == before + 1


def test_it_starts_in_a_fresh_copy_of_the_folder(remote, server):
    remote.write({"train.py": "import lib.x", "lib/x.py": "print(1)", ".gitignore": "*.bin", "big.bin": ""})
    assert remote.run("run", "python train.py").stdout == "1\n"
    remote.write({"lib/x.py": "print(2)"})
    assert remote.run("run", "cat lib/x.py", "--no-sync").stdout == "print(1)"
    found = remote.json("run", "cat lib/x.py; ls *.bin")
    assert found["stdout"] == "print(2)"
    assert Path(found["folder"]).is_relative_to(server.home)


def test_the_copy_loses_what_was_deleted_and_keeps_what_the_job_wrote(remote):
    remote.write({"old/gone.py": "", "results.csv": "old", "turns": ""})
    remote.run("run", "echo new >results.csv; touch model.pt")
    subprocess.run("rm -r old turns; mkdir turns; touch turns/into", shell=True, cwd=remote.folder, check=True)
    found = remote.run("run", "find . -mindepth 1 | sort; cat results.csv").stdout
    assert found.split() == ["./model.pt", "./results.csv", "./turns", "./turns/into", "new"]


def test_upload_sends_what_is_ignored_or_elsewhere(remote, tmp_path):
    remote.write({".gitignore": "data", "data/a.bin": "a"})
    (tmp_path / "b c.bin").write_text("b")
    words = ["--upload", "data", "--upload", tmp_path / "b c.bin"]
    assert remote.run("run", "cat data/a.bin 'b c.bin'", *words).stdout == "ab"
    assert remote.run("run", "cat data/a.bin 'b c.bin'").stdout == "ab"
    assert remote.json("run", "true", "--upload", "absent")["exit"] == 2


def test_a_home_folder_or_a_huge_one_is_not_sent_unasked(remote):
    found = remote.json("run", "ls -A", cwd=remote.user_home)
    assert (found["stdout"], "not synced" in found["warnings"][-1]) == ("", True)
    remote.write({"weights.pt": "x" * 20000})
    remote.run("config", "set", "sync.limit_mib", "0.01")
    assert "weights.pt" in remote.json("run", "true")["error"]["hint"]
    assert remote.run("config", "targets", "sync", "box").returncode == 0
    assert remote.run("run", "wc -c <weights.pt").stdout == "20000\n"


def test_exec_runs_at_home(remote, server):
    assert remote.run("targets", "exec", "box", "--", "pwd", "-P").stdout == f"{server.home}\n"


def test_settings_shape_the_job(laptop, server, tmp_path):
    laptop.add(server, "--gpu-ids", "2, 3", "--setup", "echo noise; export A=set", "--folder", tmp_path / "it's $big")
    found = laptop.json("run", "echo $A $CUDA_VISIBLE_DEVICES $HIP_VISIBLE_DEVICES")
    assert (found["stdout"], found["stderr"]) == ("set 2,3 2,3\n", "")
    assert found["folder"].startswith(f"{tmp_path}/it's $big/copies/")
    laptop.add(server, "--setup", "echo no such module; false")
    assert "no such module" in laptop.json("run", "true")["error"]["hint"]


def test_cuda_and_rocm_are_found_off_the_path(laptop, tmp_path):
    for tool in ("cuda/bin/nvcc", "rocm/bin/hipcc"):
        (tmp_path / tool).parent.mkdir(parents=True)
        (tmp_path / tool).symlink_to("/bin/true")
    places = {"CUDA_HOME": tmp_path / "cuda", "ROCM_PATH": tmp_path / "rocm"}
    with SshServer(tmp_path / "server", variables=places) as server:
        assert laptop.add(server).run("run", "nvcc && hipcc").returncode == 0


def test_a_chatty_login_script_stays_out_of_the_output(laptop, tmp_path):
    noisy = 'ForceCommand echo hello; echo hello >&2; eval "$SSH_ORIGINAL_COMMAND"'
    with SshServer(tmp_path / "server", noisy) as server:
        laptop.add(server).write({"a": "a"})
        found = laptop.json("run", "cat a")
        assert (found["stdout"], found["stderr"]) == ("a", "")


def test_a_host_that_allows_one_session_works(laptop, tmp_path):
    with SshServer(tmp_path / "server", "MaxSessions 1") as server:
        process, pids = start_family(laptop.add(server))
        process.send_signal(signal.SIGINT)
        process.communicate()
        wait_for(lambda: len(pids) == 4 and not any(map(is_alive, pids)))


def test_a_host_that_runs_no_commands_says_why(laptop, tmp_path):
    with SshServer(tmp_path / "server", "ForceCommand echo This account is for git only") as server:
        assert "git only" in laptop.add(server).json("run", "true")["error"]["hint"]


def test_docker_through_a_stand_in(laptop, server, tmp_path):
    docker = tmp_path / "bin/docker"
    docker.parent.mkdir()
    docker.write_text(
        f'#!/bin/sh\necho "$@" >{tmp_path}/words\nwhile [ "$1" != my/image ]; do shift; done; shift; exec "$@"'
    )
    docker.chmod(0o755)
    laptop.add(server, "--docker-image", "my/image", "--setup", f"PATH={docker.parent}:$PATH").write({"a": "a"})
    found = laptop.json("run", "--env", "TOKEN=secret", "cat a; echo $TOKEN")
    words = (tmp_path / "words").read_text()
    assert found["stdout"] == "asecret\n"
    assert f"--workdir {found['folder']} " in words
    assert ("--env TOKEN " in words, "secret" in words) == (True, False)
