"""Calls the kernel once in a process of its own, so that a tool can wrap it. The request is a JSON file."""

from __future__ import annotations

import json
import os
from pathlib import Path

from wafer_harness.job import Job
from wafer_harness.workers import serve
from wafer_harness.workers.role import Kit
from wafer_harness.workers.runner import Runner


def main(path: str) -> int:
    request = json.loads(Path(path).read_bytes())
    mailbox = os.open(request["mailbox"], os.O_RDWR)
    job = Job.from_json(request["job"])
    unheard = os.open(os.devnull, os.O_WRONLY)
    entered = memoryview(bytearray(8)).cast("d")
    runner = Runner(Kit(job, unheard, entered, {request["side"]: [mailbox]}, None, False, True), job.problem.kernel)
    last = ("call_profiled", {"trace": request["trace"]}) if request.get("profiled") else ("call_unchecked", {})
    for step, arguments in (("open", {}), ("load", {}), last):
        reply = serve.answer(runner, {"step": step, "arguments": arguments, "map_cuda": request["map_cuda"]})
        if "value" not in reply:
            print(json.dumps(reply), flush=True)
            return 1
    return 0
