"""One job: a line of JSON on stdin, and events as lines of JSON on stdout.

The events are {"event": "progress" or "notice", "message"}, then one {"event": "result", "result"} or
{"event": "error", "status", "type", "message", "hint"}. The end of stdin cancels the job.
"""

import contextlib
import gc
import importlib
import json
import re
import signal
import sys
import traceback
from functools import partial
from types import FrameType

from wafer_harness.errors import Cancelled, Refusal
from wafer_harness.job import Job

_OLDEST_TORCH = (2, 1)


def preload() -> None:
    """Imports PyTorch and all of the harness, before anything forks."""
    version = str(importlib.import_module("torch").__version__)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_TORCH:
        raise ImportError("it is version {}, and Wafer needs {}.{} or later".format(version, *_OLDEST_TORCH))
    importlib.import_module("wafer_harness.judge.evaluation")
    importlib.import_module("wafer_harness.workers.tamper").remember_harness()
    with contextlib.suppress(ImportError):
        importlib.import_module("numpy.random")


def main(warm: bool = False, compile_only: bool = False) -> int:
    try:
        line = sys.stdin.buffer.readline()
        if not line:
            raise Cancelled
        job = Job.from_json(json.loads(line.decode(errors="surrogateescape")))
        _emit(event="result", result=_compile(job) if compile_only else _evaluate(job, warm))
    except Refusal as refusal:
        _emit(event="error", **refusal.to_json())
    except Cancelled:
        return 130
    except Exception:
        _emit(event="error", **Refusal.internal(traceback.format_exc()).to_json())
    return 0


def _compile(job: Job) -> dict[str, object]:
    from wafer_harness.native.compile_only import compile_only

    _cancel_on_signals()
    return compile_only(job, partial(_say, "progress"))


def _evaluate(job: Job, warm: bool) -> dict[str, object]:
    try:
        preload()
    except (ImportError, OSError) as error:
        raise Refusal.environment(
            f"{sys.executable} cannot import PyTorch: {error}",
            f"Install it with '{sys.executable} -m pip install -U torch', or name another Python in WAFER_PYTHON.",
        ) from error
    gc.freeze()
    _cancel_on_signals()

    from wafer_harness.judge.evaluation import evaluate

    return evaluate(job, partial(_say, "progress"), partial(_say, "notice"), warm)


def _say(event: str, message: str) -> None:
    _emit(event=event, message=message)


def _cancel_on_signals() -> None:
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, _cancel)


def _cancel(number: int, frame: FrameType | None) -> None:
    signal.signal(number, signal.SIG_IGN)  # a second one must not break off the cleaning up
    raise Cancelled


def _emit(**event: object) -> None:
    line = json.dumps(event, ensure_ascii=False, allow_nan=False) + "\n"
    try:
        data = line.encode(errors="surrogateescape")  # a file name that is no UTF-8 goes back as it came
    except UnicodeEncodeError:
        data = line.encode(errors="replace")
    with contextlib.suppress(BrokenPipeError), open(1, "wb", closefd=False) as stdout:
        stdout.write(data)
