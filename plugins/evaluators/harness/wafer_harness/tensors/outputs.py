"""What a call returned, as plain data. Nothing that the kernel defined is run or sent to another process."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Callable, Iterator
from json import dumps, loads
from typing import Any

import torch

from wafer_harness.devices.device import Device
from wafer_harness.errors import Fault
from wafer_harness.tensors.mailbox import Mailbox, room_for

_MAX_DEPTH = 32
_PLAIN_TENSORS = (torch.Tensor, torch.nn.Parameter)
_SCALARS = (type(None), bool, int, float, str)


class Outputs:
    """A JSON tree with a list of dense tensors. Tuples and lists are alike, and so are dicts and dataclasses."""

    def __init__(self, tree: Any, tensors: list[torch.Tensor]) -> None:
        self.tree = tree
        self.tensors = tensors

    @staticmethod
    def capture(value: object) -> Outputs:
        """Takes `value` apart without copying. Raises a Fault for what is not plain data."""
        tensors: list[torch.Tensor] = []
        return Outputs(_describe(value, tensors, 0), tensors)

    @staticmethod
    def receive(mailbox: Mailbox) -> Outputs:
        """The outputs in a mailbox, still in its memory."""
        tree, kinds = loads(mailbox.open())
        return Outputs(tree, [mailbox.next_tensor(getattr(torch, dtype), shape) for dtype, shape in kinds])

    def send(self, mailbox: Mailbox) -> None:
        kinds = [(dtype_name(tensor.dtype), tensor.shape) for tensor in self.tensors]
        mailbox.put(dumps([self.tree, kinds]).encode(), self.tensors)

    def room(self) -> int:
        return room_for(tensor.nbytes for tensor in self.tensors)

    def map(self, convert: Callable[[torch.Tensor], torch.Tensor]) -> Outputs:
        return Outputs(self.tree, [convert(tensor) for tensor in self.tensors])

    def snapshot(self, device: Device) -> Outputs:
        """Queues a copy of each tensor into new memory on the device."""

        def copied(tensor: torch.Tensor) -> torch.Tensor:
            if tensor.numel() == 0:
                return tensor
            copy = device.allocate(tensor.nbytes).view(tensor.dtype).view(tensor.shape)
            device.copy(copy, tensor)
            return copy

        return self.map(copied)

    def build(self, place: torch.device | None = None) -> object:
        """The value again. With `place`, the tensors that came from the device go back there."""

        def rebuild(node: Any) -> object:
            if not isinstance(node, dict):
                return node
            if "items" in node:
                return tuple(map(rebuild, node["items"]))
            if "entries" in node:
                return {key: rebuild(item) for key, item in node["entries"]}
            tensor = self.tensors[node["tensor"]]
            return tensor if place is None else tensor.to("cpu" if node["on_host"] else place)

        return rebuild(self.tree)

    def leaves(self) -> dict[str, Any]:
        """Each tensor or scalar by its path, such as "output[1]". A Python float counts as a float32."""
        return dict(_walk(self.build(), "output"))


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def _walk(value: object, path: str) -> Iterator[tuple[str, object]]:
    if isinstance(value, (tuple, dict)) and value:
        for key, item in enumerate(value) if isinstance(value, tuple) else value.items():
            yield from _walk(item, f"{path}[{key!r}]")
    else:
        yield (path, torch.tensor(value, dtype=torch.float32, device="cpu") if isinstance(value, float) else value)


def _describe(value: Any, tensors: list[torch.Tensor], depth: int) -> object:
    kind = type(value)
    if kind in _PLAIN_TENSORS:
        if value.is_meta or value.is_nested:
            raise Fault("mismatch", "returned a meta or nested tensor, whose values cannot be compared")
        if any(hasattr(kind, name) for name in vars(value)):
            raise Fault("unfair", "returned a tensor with methods of its own, which could do its work later")
        tensors.append(_dense(value))
        return {"tensor": len(tensors) - 1, "on_host": value.is_cpu}
    if kind in _SCALARS:
        return value
    if issubclass(kind, torch.Tensor):
        raise Fault(
            "unfair",
            f"returned a {kind.__name__}, a subclass of Tensor that could do its work after the timer has stopped",
            hint="Return a plain torch.Tensor.",
        )
    if depth == _MAX_DEPTH:
        raise Fault("mismatch", f"returned a value nested deeper than {_MAX_DEPTH} levels")

    # The built-in methods, because those of a subclass could compute what they yield.
    for sequence in (tuple, list):
        if issubclass(kind, sequence):
            return {"items": [_describe(item, tensors, depth + 1) for item in sequence.__iter__(value)]}
    if dataclasses.is_dataclass(kind) and kind.__getattribute__ is object.__getattribute__:
        value = getattr(value, "__dict__", value)
    if issubclass(type(value), dict) and all(type(key) in _SCALARS for key in dict.keys(value)):
        return {"entries": [(key, _describe(item, tensors, depth + 1)) for key, item in dict.items(value)]}
    numpy = sys.modules.get("numpy")
    if numpy and (kind is numpy.ndarray or issubclass(kind, numpy.generic)) and value.dtype.kind in "biufc":
        is_number = kind is not numpy.ndarray and value.dtype.kind != "c"
        return _describe(value.item() if is_number else torch.from_numpy(numpy.array(value)), tensors, depth)
    raise Fault(
        "mismatch", f"returned a {kind.__name__}, where tensors, numbers, tuples, lists and dicts can be compared"
    )


def _dense(tensor: torch.Tensor) -> torch.Tensor:
    if tensor.requires_grad:
        tensor = tensor.detach()
    if tensor.is_quantized:
        return tensor.dequantize()
    if tensor.layout != torch.strided:
        return tensor.to_dense()
    return tensor.resolve_conj().resolve_neg() if tensor.is_conj() or tensor.is_neg() else tensor
