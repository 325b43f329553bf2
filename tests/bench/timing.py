import collections
import os
import statistics
import sys
import time

Cost = collections.namedtuple("Cost", "wall cpu peak_bytes")


def median_seconds(wafer, commands, repeats, before=None):
    return [cost.wall for cost in median_costs(wafer, commands, repeats, before)]


def median_costs(wafer, commands, repeats, before=None, quiet=(1,)):
    """The median costs of each command. They take turns, so that all see the same machine.

    `before` is called, untimed, ahead of each. The descriptors in `quiet` lead nowhere.
    """
    env = {name: value for name, value in wafer.env.items() if value is not None}
    actions = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_WRONLY, 0) for descriptor in quiet]
    commands = [list(map(str, command)) for command in commands]
    times = [[] for _ in commands]
    for _ in range(repeats + 1):
        for command, samples in zip(commands, times, strict=True):
            if before:
                before()
            started = time.perf_counter()
            _, status, usage = os.wait4(os.posix_spawn(command[0], command, env, file_actions=actions), 0)
            samples.append((time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024))
            if status != 0:
                sys.exit(f"failed: {command}")
    return [Cost(*map(statistics.median, zip(*samples[1:], strict=True))) for samples in times]
