import os
import statistics
import sys
import time


def median_seconds(wafer, commands, repeats, before=None):
    """The median wall time of each command. They take turns, so that all see the same machine.

    `before` is called, untimed, ahead of each.
    """
    env = {name: value for name, value in wafer.env.items() if value is not None}
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    commands = [list(map(str, command)) for command in commands]
    times = [[] for _ in commands]
    for _ in range(repeats + 1):
        for command, samples in zip(commands, times, strict=True):
            if before:
                before()
            started = time.perf_counter()
            _, status = os.waitpid(os.posix_spawn(command[0], command, env, file_actions=quiet), 0)
            samples.append(time.perf_counter() - started)
            if status != 0:
                sys.exit(f"failed: {command}")
    return [statistics.median(samples[1:]) for samples in times]
