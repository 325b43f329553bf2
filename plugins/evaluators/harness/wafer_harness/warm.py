"""A process that has imported PyTorch and forks a judge for each job.

It only imports. One matrix product here would hang the children under GNU OpenMP, any torch.cuda call would
spoil their use of the GPU, and user code would go stale.
"""

import contextlib
import fcntl
import gc
import json
import marshal
import os
import select
import signal
import socket
import struct
import sys
import time
from collections.abc import Iterator
from typing import Any

from wafer_harness import client

# How often it looks whether it is idle, or has lost its socket.
_TICK_SECONDS = 1.0


def main(listener_fd: int, path: str, inode: int, idle_seconds: float) -> int:
    server = Server(socket.socket(fileno=listener_fd), path, inode, idle_seconds)
    try:
        server.load()
        server.serve()
    finally:
        server.retire()
    return 0


@contextlib.contextmanager
def _recording_reads(names: set[bytes]) -> Iterator[None]:
    """Notes each environment variable that Python code looks up."""
    mapping: Any = type(os.environ)
    look_up = mapping.__getitem__

    def recorded(self: object, name: str | bytes) -> object:
        names.add(os.fsencode(name))
        return look_up(self, name)

    mapping.__getitem__ = recorded
    try:
        yield
    finally:
        mapping.__getitem__ = look_up


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_ctime_ns


def _terminate_on_hangup(connection: socket.socket) -> None:
    """The client sends nothing more, so the next event on its socket is that it has gone."""
    fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(connection, fcntl.F_SETSIG, signal.SIGTERM)
    fcntl.fcntl(connection, fcntl.F_SETFL, fcntl.fcntl(connection, fcntl.F_GETFL) | os.O_ASYNC)


class Server:
    """Serves clients one at a time, each by a fork, until it is idle, stale or told to stop."""

    def __init__(self, listener: socket.socket, path: str, inode: int, idle_seconds: float) -> None:
        self._listener = listener
        self._path = path
        self._inode = inode
        self._idle_seconds = idle_seconds
        self._identity = client.identity()
        self._started = self._last_used = time.monotonic()
        self._jobs = 0

    def load(self) -> None:
        before = dict(os.environb)
        read: set[bytes] = set()
        with _recording_reads(read):
            from wafer_harness import session

            session.preload()
        self._variables_read = {name: before.get(name) for name in read}
        self._variables_set = dict(os.environb.items() - before.items())

        files = [vars(module).get("__file__") for module in list(sys.modules.values()) if module]
        folders = [path for path in sys.path if not os.path.exists(os.path.join(path, "wafer_harness"))]
        paths = [sys.executable, *folders, *(file for file in files if isinstance(file, str))]
        self._stamps = {path: _stamp(path) for path in paths if os.path.isabs(path)}

        os.chdir("/")
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        gc.collect()
        gc.freeze()  # a collection in a child would copy every page that holds an object

    def serve(self) -> None:
        self._last_used = time.monotonic()
        while True:
            if select.select([self._listener], [], [], min(_TICK_SECONDS, self._idle_seconds))[0]:
                connection = self._listener.accept()[0]
                with connection, contextlib.suppress(OSError, EOFError, ValueError):
                    if not self._answer(connection):
                        self.retire()
                        os._exit(0)
            elif not self._owns_socket() or time.monotonic() - self._last_used > self._idle_seconds:
                return

    def retire(self) -> None:
        if self._owns_socket():
            os.unlink(self._path)

    def _owns_socket(self) -> bool:
        stamp = _stamp(self._path)
        return stamp is not None and stamp[0] == self._inode

    def _answer(self, connection: socket.socket) -> bool:
        """Returns whether to keep serving."""
        _, uid, _ = struct.unpack("iIi", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        if uid != os.getuid():
            return True
        connection.settimeout(5)
        header, descriptors, _, _ = socket.recv_fds(connection, 4, 3)
        try:
            with connection.makefile("rb") as stream:
                request = marshal.loads(stream.read(int.from_bytes(header, "little")))
            if request["action"] != "run":
                connection.sendall(json.dumps(self._status()).encode())
                return bool(request["action"] != "stop")
            if self._is_stale(request):
                return False
            self._jobs += 1
            self._last_used = time.monotonic()
            self._idle_seconds = request["idle_seconds"]
            if os.fork() == 0:
                self._become_judge(connection, request, descriptors)
            return True
        finally:
            for fd in descriptors:
                os.close(fd)

    def _is_stale(self, request: dict[str, Any]) -> bool:
        return (
            request["identity"] != self._identity
            or any(request["env"].get(name) != value for name, value in self._variables_read.items())
            or any(_stamp(path) != stamp for path, stamp in self._stamps.items())
        )

    def _status(self) -> dict[str, object]:
        now = time.monotonic()
        return {
            "pid": os.getpid(),
            "python": sys.executable,
            "torch": str(sys.modules["torch"].__version__),
            "jobs": self._jobs,
            "age_seconds": round(now - self._started),
            "exits_in_seconds": max(0, round(self._last_used + self._idle_seconds - now)),
        }

    def _become_judge(self, connection: socket.socket, request: dict[str, Any], descriptors: list[int]) -> None:
        try:
            self._listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for standard, fd in enumerate(descriptors):
                os.dup2(fd, standard)
                os.close(fd)
            os.environb.clear()
            os.environb.update(request["env"] | self._variables_set)
            os.chdir(request["cwd"])
            os.umask(request["umask"])
            _terminate_on_hangup(connection)
            connection.sendall(client.ACCEPTED)

            from wafer_harness import session

            session.main(warm=True)
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            os.closerange(0, 3)  # so that nobody waits while this large process is torn down
            connection.sendall(client.DONE)
        finally:
            os._exit(0)
