"""What the rest of the harness asks of a device."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch

Timing = dict[str, Any]
"""`ns` is the call's time. `started` and `ended` are the host's monotonic clock around the measurement."""


class Device(ABC):
    place: torch.device

    @abstractmethod
    def describe(self) -> dict[str, object]:
        """`kind` ("cpu", "cuda" or "rocm"), `name`, `method` of timing, and whatever else is known."""

    @abstractmethod
    def time(self, call: Callable[[], object], strict: bool) -> tuple[object, Timing]:
        """Times one call. With `strict`, nothing at all overlaps it, at the price of counting launch time."""

    @abstractmethod
    def allocate(self, size: int) -> torch.Tensor:
        """Uninitialised bytes."""

    @abstractmethod
    def copy(self, destination: torch.Tensor, source: torch.Tensor) -> None:
        """Queues a copy into a contiguous tensor of the same shape and type."""

    @abstractmethod
    def seed(self, value: int) -> None:
        """Seeds PyTorch's default generators."""

    def stream_handle(self) -> int:
        """The main stream, as native code knows it."""
        return 0

    def prepare_timing(self) -> None:  # noqa: B027
        """Takes what `time` needs, so that a lack of memory for it is not laid at the kernel's door."""

    def synchronize(self) -> None:  # noqa: B027
        """Waits for all queued work, on every stream."""

    def release(self) -> None:  # noqa: B027
        """Gives unused memory back, for another process to use."""

    def profiling(self) -> AbstractContextManager[object]:
        """The span that a profiler around this process is to record."""
        return nullcontext()

    @contextmanager
    def tracing(self, path: str) -> Iterator[None]:
        """Writes PyTorch's trace of a span."""
        kinds = torch.profiler.ProfilerActivity
        activities = [kinds.CPU, kinds.CUDA] if self.place.type == "cuda" else [kinds.CPU]
        with torch.profiler.profile(activities=activities, record_shapes=True) as profiler:
            yield
        profiler.export_chrome_trace(path)

    def around_user_code(self, as_default: bool = False) -> AbstractContextManager[object]:
        """The context to run user code in. With `as_default`, new tensors land on this device."""
        return nullcontext()
