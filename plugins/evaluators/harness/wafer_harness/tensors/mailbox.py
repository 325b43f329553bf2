"""Memory that the oracle shares with one runner: inputs go in, and outputs come back in their place."""

from __future__ import annotations

import mmap
import os
import struct
from collections.abc import Iterable, Sequence

import torch

from wafer_harness import memory_file
from wafer_harness.devices.device import Device

# The length of the note, and whether the tensors are in the shared device buffer.
_HEADER = struct.Struct("<Q?")
_ALIGNMENT = 256


def create() -> int:
    fd = memory_file.create("wafer-mailbox")
    memory_file.forbid_shrinking(fd)  # or a kernel could crash the reader
    return fd


def room_for(sizes: Iterable[int]) -> int:
    return sum(map(_padded, sizes))


def _padded(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT


class Mailbox:
    """Holds one note and the bytes of some tensors.

    The bytes go through `device_buffer`, which both processes have mapped, if there is one and they fit.
    Otherwise they follow the note in host memory.
    """

    def __init__(self, fd: int, device: Device) -> None:
        self.device_buffer: torch.Tensor | None = None
        self._fd = fd
        self._device = device
        self._map: mmap.mmap | None = None
        self._cursor = (False, 0)

    def put(self, note: bytes, tensors: Sequence[torch.Tensor]) -> None:
        """Stores each tensor's elements in row-major order, and waits until they have arrived."""
        needed = room_for(tensor.nbytes for tensor in tensors)
        on_device = self.device_buffer is not None and needed <= self.device_buffer.numel()
        offset = _padded(_HEADER.size + len(note))
        host = self._mapped(offset + (0 if on_device else needed))
        host[: _HEADER.size + len(note)] = _HEADER.pack(len(note), on_device) + note

        self._cursor = (on_device, 0 if on_device else offset)
        for tensor in tensors:
            self._device.copy(self.next_tensor(tensor.dtype, tensor.shape), tensor)
        self._device.synchronize()

    def open(self) -> bytes:
        """Returns the note, and makes `next_tensor` start at the first tensor."""
        host = self._mapped(os.fstat(self._fd).st_size)
        length, on_device = _HEADER.unpack_from(host)
        self._cursor = (on_device, 0 if on_device else _padded(_HEADER.size + length))
        return host[_HEADER.size : _HEADER.size + length]

    def next_tensor(self, dtype: torch.dtype, shape: Sequence[int]) -> torch.Tensor:
        """A view of the next tensor, valid until the next `put` by either process."""
        on_device, offset = self._cursor
        count = torch.Size(shape).numel()
        size = count * dtype.itemsize
        self._cursor = (on_device, offset + _padded(size))
        if count == 0:
            return torch.empty(shape, dtype=dtype, device="cpu")
        if on_device and self.device_buffer is not None:
            return self.device_buffer[offset : offset + size].view(dtype).view(shape)
        flat = torch.frombuffer(self._map, dtype=dtype, count=count, offset=offset)
        return flat if len(shape) == 1 else flat.view(shape)

    def _mapped(self, size: int) -> mmap.mmap:
        if self._map is None or len(self._map) < size:
            os.posix_fallocate(self._fd, 0, size)  # an error now, and not a SIGBUS later
            self._map = mmap.mmap(self._fd, size)  # the old map lives on for as long as its views do
        return self._map
