"""Messages between the judge and a worker: JSON, never pickle, because a worker runs the user's code."""

import os
from json import dumps, loads
from typing import Any

Message = dict[str, Any]

# Tensors travel apart, so only a source file makes a message long.
_MAX_BYTES = 64 << 20


def send(fd: int, message: Message) -> None:
    payload = dumps(message).encode()
    pending = memoryview(len(payload).to_bytes(4, "little") + payload)
    while pending:
        pending = pending[os.write(fd, pending) :]


class Reader:
    """Cuts the bytes of a stream into messages, without ever waiting for the rest of one."""

    def __init__(self, fd: int) -> None:
        self._fd = fd
        self._buffer = bytearray()

    def fill(self) -> bool:
        """Reads once. Returns False at the end of the stream."""
        try:
            data = os.read(self._fd, 1 << 16)
        except ConnectionResetError:
            return False
        self._buffer += data
        return bool(data)

    def take(self) -> Message | None:
        """The next whole message, if there is one. Raises ValueError for bytes that are no message."""
        if len(self._buffer) < 4:
            return None
        end = 4 + int.from_bytes(self._buffer[:4], "little")
        if end > _MAX_BYTES:
            raise ValueError("a message is too long")
        if len(self._buffer) < end:
            return None
        message = loads(self._buffer[4:end].decode())
        del self._buffer[:end]
        if not isinstance(message, dict):
            raise ValueError("a message is not an object")
        return message
