"""The secret seed, and the seed of each round's inputs.

The secret lies in an anonymous file that only the oracle reads while a kernel lives. The judge, from which
every runner is forked, passes it on unread.
"""

from __future__ import annotations

import hashlib
import os

from wafer_harness import memory_file

# Short enough for any JSON parser to keep it exact.
_SECRET_BYTES = 6


def create_store(seed: int | None) -> int:
    store = memory_file.create("wafer-seed")
    if seed is not None:
        os.write(store, str(seed).encode())
    return store


def read_secret(store: int) -> int:
    """The secret, drawn now if there is none yet."""
    if os.fstat(store).st_size == 0:
        os.write(store, str(int.from_bytes(os.urandom(_SECRET_BYTES), "little")).encode())
    return int(os.pread(store, 32, 0))


def derive(secret: int, case: str, purpose: str, number: int) -> int:
    """The seed of one draw. Knowing some says nothing of the others.

    Some problems use the seed as a value, where a large one drowns the signal, so the first two are as small
    as those that people write. The others are too many to tabulate, and leave room for `seed + i` in 31 bits.
    """
    digest = hashlib.blake2b(ascii((secret, case, purpose, number)).encode(), digest_size=8).digest()
    value = int.from_bytes(digest, "little")
    return 1000 + value % 4000 * 2 + number if number < 2 else value % (1 << 30)
