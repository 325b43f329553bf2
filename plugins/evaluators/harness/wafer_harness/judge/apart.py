"""Calls the kernel in a new process, which a tool can wrap."""

from __future__ import annotations

import dataclasses
import json
import os
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from wafer_harness.errors import Cancelled
from wafer_harness.job import Job
from wafer_harness.judge.blame import KERNEL

_MAX_LOG_BYTES = 1 << 20


def call_apart(
    job: Job,
    request: Mapping[str, object],
    mailbox: int,
    prefix: list[str],
    environment: Mapping[str, str],
    limit: float,
) -> tuple[int | None, str]:
    """Gives the exit status, or None after `limit` seconds, and the end of the output.

    A tool need not pass descriptors on, so the process opens the judge's own.
    """
    descriptors = f"/proc/{os.getpid()}/fd"
    request = {**request, "job": dataclasses.asdict(job), "mailbox": f"{descriptors}/{mailbox}", "side": KERNEL}
    with tempfile.TemporaryFile() as file, tempfile.TemporaryFile() as log:
        file.write(json.dumps(request).encode())
        file.flush()
        launch = [
            sys.executable,
            str(Path(__file__).parents[2] / "launch.py"),
            "once",
            f"{descriptors}/{file.fileno()}",
        ]
        process = subprocess.Popen(
            [*prefix, *launch], stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment
        )
        deadline = time.monotonic() + limit
        while process.poll() is None and time.monotonic() < deadline:
            if select.select([0], [], [], 0.05)[0] and not os.read(0, 4096):
                raise Cancelled
        log.seek(max(0, log.seek(0, os.SEEK_END) - _MAX_LOG_BYTES))
        return process.poll(), log.read().decode(errors="replace")
