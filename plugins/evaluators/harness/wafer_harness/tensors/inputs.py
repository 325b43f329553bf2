"""A kernel's argument, taken apart so that it can be copied exactly: strides, offsets and aliasing included."""

from __future__ import annotations

import io
import pickle
from collections.abc import Callable
from typing import NamedTuple

import torch

from wafer_harness.devices.device import Device
from wafer_harness.tensors.mailbox import Mailbox, room_for


class View(NamedTuple):
    """How one tensor looks at a storage."""

    storage: int
    dtype: torch.dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int
    requires_grad: bool
    is_parameter: bool


class Layout(NamedTuple):
    sizes: list[int]
    on_device: list[bool]
    views: list[View]
    names_device: bool
    """Whether the problem put a tensor on the GPU itself. If so, what it left on the host stays there."""


def _view_of(tensor: torch.Tensor, storage: int) -> View:
    offset = int(tensor.storage_offset())
    is_parameter = type(tensor) is not torch.Tensor
    return View(storage, tensor.dtype, tuple(tensor.shape), tensor.stride(), offset, tensor.requires_grad, is_parameter)


def _bytes_of(storage: torch.UntypedStorage) -> torch.Tensor:
    return torch.empty(0, dtype=torch.uint8, device=storage.device).set_(storage)


class _Separator(pickle.Pickler):
    """Pickles any object, but collects its plain tensors and leaves their numbers in their place."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.storages: list[torch.Tensor] = []
        self.views: list[View] = []
        self._storage_numbers: dict[tuple[int, int], int] = {}
        self._numbers: dict[int, tuple[int, object]] = {}

    def persistent_id(self, value: object) -> int | None:
        if not isinstance(value, torch.Tensor) or type(value) not in (torch.Tensor, torch.nn.Parameter):
            return None
        if value.layout != torch.strided or value.is_quantized or value.is_nested:
            return None
        if id(value) not in self._numbers:
            self._numbers[id(value)] = (len(self.views), value)  # keeps it alive, so that its id stays its own
            tensor = value.resolve_conj().resolve_neg()
            storage = tensor.untyped_storage()
            number = self._storage_numbers.setdefault((storage.data_ptr(), storage.nbytes()), len(self.storages))
            if number == len(self.storages):
                self.storages.append(_bytes_of(storage))
            self.views.append(_view_of(tensor, number))
        return self._numbers[id(value)][0]


class _Joiner(pickle.Unpickler):
    def __init__(self, skeleton: bytes, tensors: list[torch.Tensor]) -> None:
        super().__init__(io.BytesIO(skeleton))
        self._tensors = tensors

    def persistent_load(self, number: int) -> torch.Tensor:
        return self._tensors[number]


class Inputs:
    """A pickled skeleton, the bytes of each storage, and the views that the tensors have of them."""

    def __init__(self, skeleton: bytes, layout: Layout, storages: list[torch.Tensor]) -> None:
        self.layout = layout
        self._skeleton = skeleton
        self._storages = storages
        self._tensors: list[torch.Tensor] | None = None

    @staticmethod
    def capture(data: object) -> Inputs:
        """Takes `data` apart without copying its tensors."""
        file = io.BytesIO()
        separator = _Separator(file)
        separator.dump(data)
        storages = separator.storages
        names_device = not all(storage.is_cpu for storage in storages)
        on_device = [not (names_device and storage.is_cpu) for storage in storages]
        layout = Layout([storage.numel() for storage in storages], on_device, separator.views, names_device)
        return Inputs(file.getvalue(), layout, storages)

    @staticmethod
    def receive(mailbox: Mailbox) -> Inputs:
        """The inputs in a mailbox, still in its memory."""
        skeleton, layout = pickle.loads(mailbox.open())
        return Inputs(skeleton, layout, [mailbox.next_tensor(torch.uint8, (size,)) for size in layout.sizes])

    def send(self, mailbox: Mailbox) -> None:
        mailbox.put(pickle.dumps((self._skeleton, self.layout), pickle.HIGHEST_PROTOCOL), self._storages)

    def room(self) -> int:
        return room_for(self.layout.sizes)

    def clone(self, device: Device) -> Inputs:
        """Queues a copy into new memory, each storage where it belongs."""
        storages = [
            device.allocate(size) if on_device else torch.empty(size, dtype=torch.uint8, device="cpu")
            for size, on_device in zip(self.layout.sizes, self.layout.on_device, strict=True)
        ]
        for destination, source in zip(storages, self._storages, strict=True):
            device.copy(destination, source)
        return Inputs(self._skeleton, self.layout, storages)

    def can_take(self, other: Inputs) -> bool:
        """Whether `other` has the same layout, and no user code has reshaped or resized these tensors."""
        return self.layout == other.layout and all(
            _view_of(tensor, view.storage) == view
            and tensor.untyped_storage().data_ptr() == self._storages[view.storage].untyped_storage().data_ptr()
            and tensor.untyped_storage().nbytes() == self.layout.sizes[view.storage]
            and not view.requires_grad
            for tensor, view in zip(self._tensors or (), self.layout.views, strict=False)
        )

    def refill(self, other: Inputs, device: Device) -> None:
        """Queues a copy of `other` into the very same tensors."""
        self._skeleton = other._skeleton
        for destination, source in zip(self._storages, other._storages, strict=True):
            device.copy(destination, source)
        for tensor in self._tensors or ():
            torch.autograd.graph.increment_version(tensor)  # as any in-place write does; honest caches look

    def build(self, convert: Callable[[torch.Tensor], torch.Tensor] | None = None) -> object:
        """The argument itself, with each tensor passed through `convert`. It shares this object's memory."""
        if self._tensors is None:
            self._tensors = [self._make_tensor(view) for view in self.layout.views]
        return _Joiner(self._skeleton, list(map(convert, self._tensors)) if convert else self._tensors).load()

    def _make_tensor(self, view: View) -> torch.Tensor:
        storage = self._storages[view.storage]
        tensor = torch.empty(0, dtype=view.dtype, device=storage.device)
        offset = view.offset + int(storage.storage_offset()) // view.dtype.itemsize  # a mailbox may hold several
        tensor.set_(storage.untyped_storage(), offset, view.shape, view.strides)
        if view.is_parameter:
            return torch.nn.Parameter(tensor, view.requires_grad)
        return tensor.requires_grad_() if view.requires_grad else tensor
