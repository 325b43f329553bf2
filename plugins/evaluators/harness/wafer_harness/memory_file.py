"""Anonymous files in memory. Unlike /dev/shm, which a container may cap at 64 MB, they have all of it.

conda's builds of Python have neither `os.memfd_create` nor its constants, being made for a glibc that lacks them.
"""

from __future__ import annotations

import ctypes
import fcntl
import os
from functools import partial

_MFD_CLOEXEC = 1
_MFD_ALLOW_SEALING = 2
_F_ADD_SEALS = 1033
_F_SEAL_SHRINK = 2
# glibc has the function from 2.27 on, and some clusters are older.
_SYSTEM_CALL = {"x86_64": 319, "aarch64": 279}

_libc = ctypes.CDLL(None, use_errno=True)


def create(name: str) -> int:
    call = getattr(_libc, "memfd_create", None) or partial(_libc.syscall, _SYSTEM_CALL[os.uname().machine])
    fd: int = call(name.encode(), _MFD_CLOEXEC | _MFD_ALLOW_SEALING)
    if fd < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), name)
    return fd


def forbid_shrinking(fd: int) -> None:
    fcntl.fcntl(fd, _F_ADD_SEALS, _F_SEAL_SHRINK)
