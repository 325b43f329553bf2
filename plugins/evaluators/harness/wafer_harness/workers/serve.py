"""A worker's life after the fork: answer the judge's requests until killed."""

from __future__ import annotations

import contextlib
import ctypes
import io
import os
import sys
import traceback
from collections.abc import Callable

from wafer_harness import channel
from wafer_harness.channel import Message
from wafer_harness.devices.cpu import Cpu
from wafer_harness.errors import Fault, Refusal
from wafer_harness.workers import stack_dump
from wafer_harness.workers.memory import is_device_taken, is_out_of_memory
from wafer_harness.workers.role import Role
from wafer_harness.workers.user_code import UserCodeError, summarise

_libc = ctypes.CDLL(None)


def redirect(log: int, dump: int) -> None:
    """Sends what user code prints to `log`, and its stacks at a crash, a hang or an exit to `dump`."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(log, 1)
    os.dup2(log, 2)
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(io.FileIO(fd, "w", closefd=False), "utf-8", "backslashreplace", write_through=True)
        for fd in (1, 2)
    )
    stack_dump.enable(dump)


def serve(role: Role) -> None:
    reader = channel.Reader(role.kit.channel)
    pid = os.getpid()
    while True:
        while (request := reader.take()) is None:
            if not reader.fill():
                return
        reply = answer(role, request)
        if os.getpid() != pid:  # user code forked, and its child came back here
            return
        _libc.fflush(None)
        channel.send(role.kit.channel, reply)


def answer(role: Role, request: Message) -> Message:
    try:
        reply = _with_cuda_mapping(
            role, request["map_cuda"], lambda: getattr(role, request["step"])(**request["arguments"])
        )
    except Fault as fault:
        reply = {"fault": fault.to_json()}
    except Refusal as refusal:
        reply = {"refusal": refusal.to_json()}
    except UserCodeError as error:
        if isinstance(error.error, Fault):
            return {"fault": error.error.to_json()}
        reply = {"error": {**error.to_json(), "user": True, "no_memory": is_out_of_memory(error)}}
    except Exception as error:
        lacks = {"no_memory": is_out_of_memory(error), "taken": is_device_taken(error)}
        return {"error": {"message": summarise(error), "traceback": traceback.format_exc(), "user": False, **lacks}}
    with contextlib.suppress(Exception):  # after an error the device may be absent or broken
        role.tidy()
    return reply


def _with_cuda_mapping(role: Role, requested: bool, step: Callable[[], Message]) -> Message:
    """Runs a step, and again with "cuda" mapped to the CPU if it failed for want of that."""
    device = getattr(role, "device", None)
    if not isinstance(device, Cpu):
        return {"value": step()}
    if requested:
        device.cuda.enable()
    try:
        value = step()
    except (UserCodeError, Fault):
        if device.cuda.enabled or not device.cuda.wanted:
            raise
        device.cuda.enable()
        value = step()
    return {"value": value, "map_cuda": device.cuda.enabled, "interpreted": device.triton.has_run}
