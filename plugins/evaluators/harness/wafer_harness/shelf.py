"""A cache with a folder for each key, which drops the entries that were used longest ago."""

from __future__ import annotations

import contextlib
import hashlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path


def open_entry(shelf: str, key: str, kept: int) -> str:
    """The key's folder, made if need be."""
    entry = os.path.join(shelf, hashlib.sha256(os.fsencode(key)).hexdigest()[:24])
    if os.path.isdir(entry):
        os.utime(entry)
    else:
        os.makedirs(entry, exist_ok=True)
        keep_newest(Path(shelf).iterdir(), kept)
    return entry


def keep_newest(paths: Iterable[Path], kept: int) -> None:
    with contextlib.suppress(OSError):  # another process is doing the same
        for path in sorted(paths, key=lambda path: path.stat().st_mtime_ns)[:-kept]:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
