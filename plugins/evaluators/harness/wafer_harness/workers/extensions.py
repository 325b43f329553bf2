"""The surroundings in which PyTorch builds a kernel's extension, as `load_inline` does."""

from __future__ import annotations

import contextlib
import fcntl
import os
import sys
from pathlib import Path

import torch

from wafer_harness import shelf

_KEPT_KERNELS = 100


def prepare(kernel: str, state_folder: str) -> None:
    """Gives the kernel a build folder of its own, since two versions of it give their extension one name."""
    os.environ["PATH"] = os.pathsep.join([os.environ.get("PATH", os.defpath), os.path.dirname(sys.executable)])  # ninja
    if "TORCH_EXTENSIONS_DIR" in os.environ:
        return
    with contextlib.suppress(OSError):
        key = ascii([kernel, sys.executable, str(torch.__version__)])
        folder = shelf.open_entry(os.path.join(state_folder, "extensions"), key, _KEPT_KERNELS)
        os.environ["TORCH_EXTENSIONS_DIR"] = folder
        # Older versions of PyTorch wait for ever on the lock file of a build that was killed.
        in_use = os.open(folder, os.O_RDONLY)
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(in_use, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for lock in Path(folder).glob("*/lock"):
                lock.unlink()
        fcntl.flock(in_use, fcntl.LOCK_SH)
