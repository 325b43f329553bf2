"""Figures for a target behind a loopback proxy that adds a round trip of 40 ms."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

from laptop import PYTHON, Laptop
from proxy import Proxy
from ssh_server import SshServer
from timing import median_seconds

ROUND_TRIP = 0.04


@contextlib.contextmanager
def far_away(wafer):
    folder = Path(tempfile.mkdtemp(dir=wafer.folder))
    with (
        SshServer(folder / "server", variables={"CUDA_VISIBLE_DEVICES": "-1"}) as server,
        Proxy(server.port, ROUND_TRIP) as proxy,
    ):
        laptop = Laptop(folder).add(server, "--python", PYTHON, port=proxy.port)
        laptop.run("run", "true")  # records the host's key
        yield laptop, server, proxy.port


def bench_transfer(wafer):
    with far_away(wafer) as (laptop, server, port):
        laptop.write({f"small/{i % 40}/{i}.py": os.urandom(2048).hex() for i in range(1000)} | {"large/file": ""})
        (laptop.folder / "large/file").write_bytes(os.urandom(64 << 20))
        ssh = f"ssh -F /dev/null -p {port} -i {server.key} -o UserKnownHostsFile={laptop.home}/config/known_hosts"
        there = server.home / "there"

        def empty():
            shutil.rmtree(there, ignore_errors=True)

        for name, folder, before in (
            ("1,000 files of 4 KiB", "small", empty),
            ("the same, unchanged", "small", None),
            ("one file of 64 MiB", "large", empty),
        ):
            source = laptop.folder / folder
            commands = [
                [laptop.program, "config", "targets", "sync", "box", source, there],
                [shutil.which("rsync"), "-a", "-e", ssh, f"{source}/", f"{server.user}@127.0.0.1:{there}"],
            ]
            ours, rsync = median_seconds(laptop, commands, 7, before)
            yield f"sync / rsync -a: {name}", ours / rsync, "<=", 1, f"{ours:.2f} s, against {rsync:.2f} s"


def bench_remote(wafer):
    with far_away(wafer) as (laptop, _, _):
        laptop.run("evaluate", "make-template")
        kernel = laptop.folder / "kernel.py"
        commands = [[laptop.program, "evaluate", laptop.folder, "--target", name] for name in ("box", "local")]
        try:
            for name, before in (("unchanged", None), ("after an edit", kernel.touch)):
                far, near = median_seconds(laptop, commands, 15, before)
                detail = f"{far:.2f} s, against {near:.2f} s"
                yield f"round trips added to a warm evaluate, {name}", (far - near) / ROUND_TRIP, "<=", 20, detail
        finally:
            for name in ("box", "local"):
                laptop.run("warm", "stop", "--target", name)
