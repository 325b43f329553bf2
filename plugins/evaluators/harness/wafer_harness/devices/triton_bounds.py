"""Keeps Triton's interpreter within the tensors that a launch was given.

Left alone it uses raw addresses, so a store that lacks its mask passes, or corrupts the heap.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import torch


class OutOfBounds(Exception):
    pass


class GuardedMemory:
    """Takes the place of the interpreter's native module, whose functions take NumPy arrays of addresses."""

    def __init__(self, interpreter: Any, is_active: Callable[[], bool]) -> None:
        self._native = interpreter._interpreter
        self._numpy = interpreter.np
        self._is_active = is_active
        self._storages: list[tuple[str, int, int]] = []
        to_host = interpreter.GridExecutor._init_args_hst

        def note_arguments(launch: Any, *given: Any) -> Any:
            positional, named = on_host = to_host(launch, *given)
            arguments = [*zip(launch.arg_names, positional, strict=False), *named.items()]
            self._storages = [(name, *span) for name, value in arguments for span in _spans(value)]
            return on_host

        interpreter.GridExecutor._init_args_hst = note_arguments
        interpreter._interpreter = self

    def __getattr__(self, name: str) -> Any:
        return getattr(self._native, name)

    def load(self, addresses: Any, mask: Any, other: Any, dtype: Any) -> Any:
        """A read beyond every tensor gives all ones, which as a float is NaN."""
        if (stray := self._stray(addresses, mask)) is not None:
            ones = self._numpy.frombuffer(b"\xff" * other.itemsize, other.dtype)[0]
            mask, other = self._numpy.logical_and(mask, ~stray), self._numpy.where(stray, ones, other)
        return self._native.load(addresses, mask, other, dtype)

    def store(self, addresses: Any, values: Any, mask: Any) -> Any:
        self._check_write(addresses, mask, values.itemsize)
        return self._native.store(addresses, values, mask)

    def atomic_rmw(self, operation: Any, addresses: Any, values: Any, mask: Any, *rest: Any) -> Any:
        self._check_write(addresses, mask, values.itemsize)
        return self._native.atomic_rmw(operation, addresses, values, mask, *rest)

    def _stray(self, addresses: Any, mask: Any) -> Any:
        """Which of the unmasked addresses lie in no tensor, or None if none does."""
        if not self._is_active():
            return None
        stray = self._numpy.broadcast_to(mask, addresses.shape).astype(bool)
        for _, start, end in self._storages:
            stray &= (addresses < start) | (addresses >= end)
        return stray if stray.any() else None

    def _check_write(self, addresses: Any, mask: Any, width: int) -> None:
        if (stray := self._stray(addresses, mask)) is None:
            return
        address = int(addresses[stray][0])
        for name, start, end in sorted(self._storages, key=lambda each: min(abs(address - edge) for edge in each[1:]))[
            :1
        ]:
            count, index = (end - start) // width, (address - start) // width
            raise OutOfBounds(f"wrote element {index} of {name}, which has {count}; check the mask")
        raise OutOfBounds("wrote to an address that is in none of its arguments")


def _spans(value: object) -> Iterator[tuple[int, int]]:
    if isinstance(value, torch.Tensor):
        storage = value.untyped_storage()
        yield storage.data_ptr(), storage.data_ptr() + storage.nbytes()
    elif isinstance(value, (tuple, list)):
        for item in value:
            yield from _spans(item)
    elif hasattr(value, "base"):  # a descriptor, or a reinterpreted tensor
        yield from _spans(value.base)
