"""Runs the program on a pseudo-terminal."""

import contextlib
import fcntl
import os
import select
import struct
import termios


def converse(wafer, words, answers=()):
    """Types each answer once its prompt has appeared. Returns the exit status and all that the screen received."""
    keyboard, line = os.openpty()
    fcntl.ioctl(line, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    ends = {"stdin": line, "stdout": line, "stderr": line, "start_new_session": True, "env": {"TERM": "xterm"}}
    process = wafer.start(*words, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0), **ends)
    os.close(line)
    screen, seen, pending = b"", 0, list(answers)
    with contextlib.suppress(OSError):  # the end of its output
        while select.select([keyboard], [], [], 120)[0]:
            screen += os.read(keyboard, 4096)
            if pending and pending[0][0].encode() in screen[seen:]:
                seen = len(screen)
                os.write(keyboard, pending.pop(0)[1].encode() + b"\n")
        process.kill()
    status = process.wait()
    os.close(keyboard)
    assert not pending, screen
    return status, screen.decode()
