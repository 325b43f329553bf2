import collections
import os
import statistics
import sys
import tempfile
import time

Cost = collections.namedtuple("Cost", "wall cpu peak_bytes")


def median_seconds(wafer, commands, repeats, before=None):
    return [cost.wall for cost in median_costs(wafer, commands, repeats, before)]


def median_costs(wafer, commands, repeats, before=None, quiet=(1,)):
    """The median times of each command, and its peak memory in a first run. They take turns, to see the same machine.

    `before` is called, untimed, ahead of each. The descriptors in `quiet` lead nowhere.
    """
    env = {name: value for name, value in wafer.env.items() if value is not None}
    actions = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_WRONLY, 0) for descriptor in quiet]
    commands = [list(map(str, command)) for command in commands]

    def run(command):
        if before:
            before()
        started = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(command[0], command, env, file_actions=actions), 0)
        if status != 0:
            sys.exit(f"failed: {command}")
        return time.perf_counter() - started, usage.ru_utime + usage.ru_stime

    # Linux starts a child's peak at its parent's, so the parent must be small.
    def peak_bytes(command):
        with tempfile.NamedTemporaryFile("r") as kibibytes:
            run(["/usr/bin/time", "--format=%M", f"--output={kibibytes.name}", *command])
            return int(kibibytes.read()) * 1024

    peaks = [peak_bytes(command) for command in commands]
    rounds = [[run(command) for command in commands] for _ in range(repeats)]
    return [
        Cost(*map(statistics.median, zip(*samples, strict=True)), peak)
        for peak, *samples in zip(peaks, *rounds, strict=True)
    ]
