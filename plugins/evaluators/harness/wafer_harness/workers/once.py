"""Calls the kernel once in a process of its own, so that a tool can wrap it. The request is JSON on stdin."""

from __future__ import annotations

import json
import os
import sys

from wafer_harness.job import Job
from wafer_harness.workers import serve
from wafer_harness.workers.role import Kit
from wafer_harness.workers.runner import Runner


def main() -> int:
    request = json.load(sys.stdin)
    job = Job.from_json(request["job"])
    unheard = os.open(os.devnull, os.O_WRONLY)
    entered = memoryview(bytearray(8)).cast("d")
    runner = Runner(
        Kit(job, unheard, entered, {request["side"]: [request["mailbox"]]}, None, False, True), job.problem.kernel
    )
    for step in ("open", "load", "call_unchecked"):
        reply = serve.answer(runner, {"step": step, "arguments": {}, "map_cuda": request["map_cuda"]})
        if "value" not in reply:
            print(json.dumps(reply), flush=True)
            return 1
    return 0
