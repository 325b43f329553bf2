"""Memory for a native kernel: poisoned inside, and with a guard zone on either side."""

from __future__ import annotations

import functools
import math
import random

import torch

from wafer_harness.check.tolerance import as_real, is_inexact
from wafer_harness.devices.device import Device
from wafer_harness.errors import Fault

GUARD_BYTES = 16 << 10
"""A multiple of 256, so that the allocator's alignment holds."""

# All ones is a NaN in every floating type but the "fnuz" ones. As an integer it would be -1, a likely answer.
_FLOAT_POISON = 0xFF
_INTEGER_POISON = 0xA5
_PATTERNS = 16
_PATTERN_STEP = 256


@functools.cache
def _noise() -> torch.Tensor:
    data = random.Random(0).randbytes(GUARD_BYTES + _PATTERNS * _PATTERN_STEP)
    return torch.frombuffer(bytearray(data), dtype=torch.uint8)


def _poison_of(dtype: torch.dtype) -> int:
    return _FLOAT_POISON if dtype.is_floating_point or dtype.is_complex else _INTEGER_POISON


class Buffer:
    """A contiguous tensor between two guards.

    What the kernel only reads has guards of NaN, so that a read beyond it shows in the output. The rest has noise, of
    another pattern for each `number`, so that no value copied from a neighbour's guard can look untouched.
    """

    def __init__(
        self, device: Device, dtype: torch.dtype, shape: tuple[int, ...], number: int, written: bool, guard: int
    ) -> None:
        size = math.prod(shape) * dtype.itemsize
        self._whole = device.allocate(size + 2 * guard)
        self._bytes = self._whole[guard : guard + size]
        self._guards = self._whole[:guard], self._whole[guard + size :]
        self.tensor = self._bytes.view(dtype).view(shape)
        self.address = self._whole.data_ptr() + guard

        start = number % _PATTERNS * _PATTERN_STEP
        self._pattern = _noise()[start : start + guard]
        if not written and _poison_of(dtype) == _FLOAT_POISON:
            self._pattern = torch.full_like(self._pattern, _FLOAT_POISON)
        for zone in self._guards:
            device.copy(zone, self._pattern)

    def poison(self) -> None:
        self._bytes.fill_(_poison_of(self.tensor.dtype))

    def check(self, name: str) -> None:
        """Raises a Fault if a guard has been written."""
        width, count = self.tensor.element_size(), self.tensor.numel()
        for zone, where in zip(self._guards, ("before the start", "past the end"), strict=True):
            if torch.equal(found := zone.cpu(), self._pattern):
                continue
            changed = (found != self._pattern).nonzero().flatten()
            base = count if zone is self._guards[1] else -zone.numel() // width
            first, last = (base + int(changed[end]) // width for end in (0, -1))
            span = f"{name}[{first}]" + (f" to {name}[{last}]" if last > first else "")
            raise Fault(
                "crash",
                f"wrote out of bounds, {where} of {name}, which has {count:,} elements: {span}",
                hint="Check the limit of each index. --sanitize finds the line.",
            )


def explain_poison(fault: Fault, leaves: dict[str, object]) -> None:
    """Says so if the worst value of a mismatch is the poison, or has been added to it."""
    mismatch = fault.details.get("mismatch")
    if not isinstance(mismatch, dict) or not isinstance(tensor := leaves.get(mismatch["output"]), torch.Tensor):
        return
    tensor = as_real(tensor)
    width = tensor.element_size()
    advice = "Write every element, and zero those that you add to."
    if not is_inexact(tensor.dtype):
        # A buffer that is among the inputs holds the largest integer.
        poisons = (int.from_bytes(bytes([_INTEGER_POISON] * width), "little"), 2 ** (8 * width - 1) - 1)
        values = (mismatch["got"], mismatch["got"] - mismatch["expected"])
        if width > 1 and any((value - poison) % 256**width == 0 for value in values for poison in poisons):
            fault.details["hint"] = f"Outputs arrive poisoned, and that shows through. {advice}"
    elif mismatch["got"] == "nan":
        fault.details["hint"] = (
            f"Outputs arrive poisoned with NaN, which may be showing through. {advice} "
            "A read out of bounds gives NaN too, and so do 0 / 0 and inf - inf."
        )
