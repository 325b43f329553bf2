"""Hands a job to the warm process, starting one if need be.

This module runs under `python -S` before every evaluation, so it imports next to nothing.
The job itself stays unread on stdin: the three standard descriptors travel to the process that judges it.
"""

import _socket
import marshal
import os
import sys
import zlib

ACCEPTED = b"A"
DONE = b"D"

# Native libraries read these as they load, so a warm process serves only the values that it started with.
_LOAD_TIME_PREFIXES = (
    *("CUDA", "CUBLAS", "CUDNN", "NV", "NCCL", "HIP", "HSA", "ROC", "AMD", "GPU_", "MIOPEN"),
    *("TORCH", "PYTORCH", "ATEN", "C10", "TRITON", "PYTHON", "NPY", "LD_", "MALLOC", "GLIBC", "LC_", "LANG"),
    *("OMP", "GOMP", "KMP", "MKL", "OPENBLAS", "DNNL", "ONEDNN"),
)
# A scheduler owns every process of its job, and a profiler sees only the processes that it started.
_SUPERVISED_PREFIXES = (
    *("SLURM_JOB_ID", "CUDA_INJECTION", "NV_COMPUTE_PROFILER", "NV_SANITIZER", "NSYS_"),
    *("ROCP_TOOL", "ROCPROF", "HSA_TOOLS_LIB"),
)


def main(launcher: str, arguments: list[str]) -> int:
    """`run FOLDER IDLE_SECONDS`, `cold`, `compile`, `once REQUEST`, `serve ...`, `status FOLDER` or `stop FOLDER`."""
    action, *rest = arguments
    if action == "run":
        status = _run_warm(launcher, rest[0], rest[1])
        if status is not None:
            return status
        os.execv(sys.executable, [sys.executable, launcher, "cold"])
    if action in ("status", "stop"):
        from wafer_harness import warm_control

        return warm_control.main(action, rest[0])
    if action == "serve":
        from wafer_harness import warm

        return warm.main(int(rest[0]), rest[1], int(rest[2]), float(rest[3]))
    if action == "once":
        from wafer_harness.workers import once

        return once.main(rest[0])
    from wafer_harness import session

    return session.main(compile_only=action == "compile")


def identity() -> bytes:
    """All that a forked process inherits and cannot take over from its client."""
    facts: list[object] = [sys.executable, __file__, os.uname().nodename, os.getgroups(), os.nice(0)]
    facts.append(sorted(os.sched_getaffinity(0)))
    facts.append(sorted(item for item in os.environ.items() if item[0].startswith(_LOAD_TIME_PREFIXES)))
    facts.append([os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "/").split(":")])
    for name in ("cgroup", "limits", "ns/mnt", "ns/net", "ns/pid"):
        try:
            if name.startswith("ns/"):
                facts.append(os.readlink(f"/proc/self/{name}"))
            else:
                with open(f"/proc/self/{name}", "rb") as file:
                    # Each SSH login has a scope of its own, under the same limits.
                    facts.append([part for part in file.read().split(b"/") if not part.startswith(b"session-")])
        except OSError:
            facts.append(None)
    return ascii(facts).encode()


def open_private_folder(folder: str) -> str:
    """Returns a short path for the folder, since a socket's path has room for only 107 bytes."""
    os.makedirs(folder, mode=0o700, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    found = os.fstat(descriptor)
    if found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private to this user")
    return f"/proc/self/fd/{descriptor}"


def connect(path: str) -> _socket.socket:
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    connection.connect(path)
    return connection


def send(connection: _socket.socket, request: dict[str, object], descriptors: tuple[int, ...] = ()) -> None:
    payload = marshal.dumps(request)
    rights = b"".join(fd.to_bytes(4, sys.byteorder) for fd in descriptors)
    ancillary = [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)] if rights else []
    connection.sendmsg([len(payload).to_bytes(4, "little")], ancillary)
    connection.sendall(payload)


def _run_warm(launcher: str, folder: str, idle_seconds: str) -> int | None:
    """Returns the exit status, or None if the job has not been touched and must run cold."""
    if any(name.startswith(_SUPERVISED_PREFIXES) for name in os.environ):
        return None
    key = identity()
    name = f"{zlib.crc32(key):08x}.sock"
    umask = os.umask(0)
    os.umask(umask)
    request = {
        "action": "run",
        "identity": key,
        "env": dict(os.environb),
        "cwd": os.getcwd(),
        "umask": umask,
        "idle_seconds": float(idle_seconds),
    }

    for fresh in (False, True):  # a warm process that has gone stale hangs up
        try:
            short = open_private_folder(folder)
            if fresh:
                connection = _start(launcher, f"{short}/{name}", os.path.join(folder, name), idle_seconds)
            else:
                connection = connect(f"{short}/{name}")
            send(connection, request, (0, 1, 2))
            if connection.recv(1) != ACCEPTED:
                continue
        except OSError:
            continue
        return _await_judge(connection)
    return None


def _await_judge(connection: _socket.socket) -> int:
    """The judge is no child of this process. It cancels when this end closes, and then has time to clean up."""
    import _signal  # type: ignore[import-not-found]

    _signal.signal(_signal.SIGTERM, lambda number, frame: connection.shutdown(_socket.SHUT_WR))
    return 0 if connection.recv(1) == DONE else 1


def _start(launcher: str, short_path: str, path: str, idle_seconds: str) -> _socket.socket:
    """Starts a warm process and returns a connection that it will accept once it has imported PyTorch.

    Of two that start at once, the later takes the name. The other serves its one client and exits.
    """
    draft = f"{short_path}.{os.getpid()}"
    listener = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    listener.bind(draft)
    listener.listen(64)
    connection = connect(draft)
    inode = os.stat(draft).st_ino
    os.rename(draft, short_path)

    if os.fork() == 0:
        try:
            os.setsid()
            os.environ.pop("WAFER_JOB", None)  # or it would be ended with the job that started it
            null = os.open(os.devnull, os.O_RDWR)
            for fd in (0, 1, 2):
                os.dup2(null, fd)
            # A descriptor inherited from the user's shell, such as a lock or a pipe, must not be held for minutes.
            os.dup2(listener.fileno(), 3)
            os.set_inheritable(3, True)
            os.closerange(4, os.sysconf("SC_OPEN_MAX"))
            os.execv(sys.executable, [sys.executable, launcher, "serve", "3", path, str(inode), idle_seconds])
        finally:
            os._exit(1)
    listener.close()
    return connection
