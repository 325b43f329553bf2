"""Records the operators that a call runs and the bytes that it must move. configs/flops.yaml turns them into FLOPs."""

from __future__ import annotations

import collections
import json
import math
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_flatten

from wafer_harness.channel import Message

UNSEEN = "(work outside PyTorch's operators)"

# These read only as much of their first argument as they give.
_GATHERS = ("embedding", "index", "index_select", "gather", "take")
# These replace their first argument without reading it.
_OVERWRITES = ("copy_", "fill_", "zero_", "normal_", "uniform_")
# These change only as much of their first argument as they are given.
_SCATTERS = ("scatter_", "scatter_add_", "index_put_", "_index_put_impl_", "index_copy_", "index_add_")


def record(call: Callable[[], object]) -> Message:
    """Runs a call, and gives its `operators`, its `bytes` and the `dtypes` that it reads."""
    recorder = _Recorder()
    with recorder:
        output = call()
    return recorder.summarise(output)


def _tensors(value: object) -> list[torch.Tensor]:
    return [leaf for leaf in tree_flatten(value)[0] if isinstance(leaf, torch.Tensor) and leaf.layout == torch.strided]


def _storage(tensor: torch.Tensor) -> int:
    return int(tensor.untyped_storage()._cdata)


def _bytes(tensor: torch.Tensor) -> int:
    """A broadcast dimension takes no memory."""
    sizes = [size for size, stride in zip(tensor.shape, tensor.stride(), strict=True) if stride or not size]
    return math.prod(sizes) * tensor.element_size()


def _dtype(tensor: torch.Tensor) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def _describe(value: object) -> object:
    if isinstance(value, torch.Tensor):
        return {"shape": list(value.shape), "dtype": _dtype(value)}
    if isinstance(value, (list, tuple)):
        return [_describe(item) for item in value]
    return value if isinstance(value, (bool, int)) else None


class _Recorder(TorchDispatchMode):
    """An input is whatever existed before the call and is read in it, so a model's weights count too."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._operators: collections.Counter[str] = collections.Counter()
        self._made: set[int] = set()
        self._written: set[int] = set()
        self._reads: dict[int, dict[object, int]] = collections.defaultdict(dict)
        self._inputs: dict[int, torch.Tensor] = {}
        self._patched: collections.Counter[int] = collections.Counter()

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Otherwise the first operator imports the compiler, which takes seconds."""
        return False

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        schema = func._schema
        name = schema.name.partition("::")[2]
        if any(returned.alias_info and not returned.alias_info.is_write for returned in schema.returns):
            return result  # a view

        values = [*args, *(kwargs.get(rest.name, rest.default_value) for rest in schema.arguments[len(args) :])]
        self._operators[json.dumps([schema.name, _describe(values)])] += 1
        given = {_storage(tensor) for tensor in _tensors(values)}
        results = _tensors(result)
        if name == "_unsafe_view":
            return result
        if not (name.endswith("_like") or name.startswith("new_")):
            for index, (argument, value) in enumerate(zip(schema.arguments, values, strict=True)):
                is_target = (
                    argument.kwarg_only and argument.alias_info or (index == 0 and name in _OVERWRITES + _SCATTERS)
                )
                most = sum(map(_bytes, results)) if index == 0 and name in _GATHERS else math.inf
                if index == 0 and name.startswith("_embedding_bag"):
                    most = values[1].numel() * value.shape[-1] * value.element_size()
                for tensor in [] if is_target else _tensors(value):
                    self._note_read(tensor, most)
        self._made |= {_storage(tensor) for tensor in results} - given
        if name in _SCATTERS and _storage(values[0]) not in self._made:
            given_values = values[2] if name.startswith("scatter") else _tensors(values)[-1]
            self._patched[_storage(values[0])] += given_values.numel() * values[0].element_size()
        elif "empty" not in name:
            self._written |= set(map(_storage, results))
        return result

    def _note_read(self, tensor: torch.Tensor, most: float) -> None:
        storage = _storage(tensor)
        if storage not in self._made and storage not in self._written:
            self._inputs[storage] = tensor
            self._reads[storage][tensor.storage_offset(), tensor.shape, tensor.stride()] = int(
                min(_bytes(tensor), most)
            )

    def summarise(self, output: object) -> Message:
        outputs = {(_storage(t), t.storage_offset(), t.shape): t for t in _tensors(output)}.values()
        unwritten = [tensor for tensor in outputs if _storage(tensor) in self._made - self._written]
        if unwritten:  # a Triton kernel, say, has filled an empty tensor
            self._operators[json.dumps([UNSEEN, []])] += 1
        read = {
            key: min(sum(self._reads[key].values()), t.untyped_storage().nbytes()) for key, t in self._inputs.items()
        }
        written = [tensor for tensor in outputs if _storage(tensor) in self._made | self._written]
        by_size = sorted(self._inputs, key=lambda key: -read[key])
        return {
            "operators": [
                dict(zip(("name", "arguments", "count"), (*json.loads(key), count), strict=True))
                for key, count in self._operators.items()
            ],
            "bytes": {"input": sum(read.values()), "output": sum(map(_bytes, written)) + sum(self._patched.values())},
            "is_uncalled": callable(output) and not self._operators,
            "dtypes": list(
                dict.fromkeys(
                    _dtype(tensor) for tensor in [*map(self._inputs.get, by_size), *written] if tensor is not None
                )
            ),
        }
