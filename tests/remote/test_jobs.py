"""Detached jobs."""

import os
import shutil
import signal

from problems import ROOT, is_alive, wait_for


def detach(wafer, *words):
    started = wafer.json("run", "--detach", *words)
    assert started["exit"] == 0, started
    return started


def test_a_job_outlives_the_command_and_keeps_its_status_and_log(anywhere, tmp_path):
    anywhere.write({"a": "synced"})
    job = detach(
        anywhere, f"cat a; echo ' '$A >&2; until [ -e {tmp_path}/go ]; do sleep 0.05; done; exit 7", "-e", "A=x"
    )
    wait_for(lambda: anywhere.run("jobs", "logs", job["id"][:6]).stdout == "synced x\n")
    assert [(found["id"], found["state"]) for found in anywhere.json("jobs", "list")["jobs"]] == [
        (job["id"], "running")
    ]
    assert anywhere.run("jobs", "wait", "--timeout", "0.2").returncode == 124

    (tmp_path / "go").touch()
    waited = anywhere.json("jobs", "wait", job["id"])
    assert (waited["exit"], waited["state"], waited["exit_code"]) == (7, "finished", 7)
    assert "exited with status 7" in anywhere.run("jobs", "list").stdout
    assert anywhere.json("jobs", "cancel", job["id"])["state"] == "finished"


def test_following_gives_each_byte_once(anywhere):
    detach(anywhere, "for i in 1 2 3 4; do echo $i; sleep 0.2; done")
    assert anywhere.run("jobs", "logs", "--follow").stdout == "1\n2\n3\n4\n"


def test_cancel_ends_it_all_but_ctrl_c_in_a_follower_does_not(anywhere):
    detach(anywhere, "setsid sleep 600 & echo $$ $!; wait")
    follower = anywhere.start("jobs", "logs", "-f")
    pids = [int(pid) for pid in follower.stdout.readline().split()]
    follower.send_signal(signal.SIGINT)
    follower.communicate()
    assert list(map(is_alive, pids)) == [True, True]
    assert anywhere.json("jobs", "cancel", "last")["state"] == "cancelled"
    assert not any(map(is_alive, pids))
    assert anywhere.run("jobs", "wait").returncode == 143


def test_a_timeout_holds_with_nobody_watching(anywhere):
    detach(anywhere, "sleep 600", "--timeout", "0.3")
    waited = anywhere.json("jobs", "wait")
    assert (waited["exit"], waited["timed_out"]) == (124, True)


def test_a_job_that_vanishes_is_lost(remote):
    job = detach(remote, "echo up; sleep 600")
    wait_for(lambda: remote.run("jobs", "logs").stdout)
    os.killpg(int(job["handle"]), signal.SIGKILL)
    assert "lost" in remote.json("jobs", "wait")["error"]["message"]


def test_a_job_survives_a_cut_link_and_the_removal_of_its_target(laptop, link, tmp_path):
    detach(laptop, f"echo up; until [ -e {tmp_path}/go ]; do sleep 0.05; done; echo done")
    follower = laptop.start("jobs", "logs", "-f")
    follower.stdout.readline()
    link.cut()
    (tmp_path / "go").touch()
    follower.communicate()
    laptop.run("config", "targets", "remove", "box")
    assert laptop.run("jobs", "wait").returncode == 0
    assert laptop.run("jobs", "logs").stdout == "up\ndone\n"


def test_unknown_ids_and_damaged_records(laptop):
    assert laptop.json("jobs", "logs", "zz")["exit"] == 2
    detach(laptop, "true")
    (laptop.home / "state/jobs/bad.json").write_text("{")
    found = laptop.json("jobs", "list")
    assert (len(found["jobs"]), len(found["warnings"])) == (1, 1)


def test_records_of_version_1_open(laptop):
    shutil.copytree(ROOT / "tests/fixtures/state_v1", laptop.home / "state")
    (job,) = laptop.json("jobs", "list")["jobs"]
    assert (job["command"], job["target"], job["state"], job["exit_code"]) == (
        "python train.py",
        "local",
        "finished",
        3,
    )
    assert laptop.json("config", "targets", "list")["targets"][0]["gpu_names"] == ["NVIDIA H100 80GB HBM3"]
