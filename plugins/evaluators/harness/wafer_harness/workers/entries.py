"""How a runner gives a side its inputs and takes its output."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from wafer_harness.channel import Message
from wafer_harness.devices.device import Device
from wafer_harness.tensors.inputs import Inputs
from wafer_harness.tensors.outputs import Outputs


class Entry(ABC):
    """One side's function, with the buffers of its next call."""

    as_default = False
    """Whether the call wants the device to be the default one."""

    @abstractmethod
    def can_take(self, inputs: Inputs) -> bool:
        """Whether the present buffers would do for these inputs."""

    @abstractmethod
    def stage(self, inputs: Inputs, refill: bool) -> Callable[[], object]:
        """Queues a copy of the inputs, and returns the call. New buffers are made while the old ones still live."""

    @abstractmethod
    def outputs(self, returned: object) -> Outputs:
        """The call's output, without waiting for the device."""

    @abstractmethod
    def release(self) -> None:
        """Frees the buffers."""

    def inspect(self) -> None:  # noqa: B027
        """Raises a Fault for damage that the finished call has done."""

    def describe(self) -> Message:
        return {}


class PythonEntry(Entry):
    def __init__(self, function: Callable[[object], object], device: Device) -> None:
        self._function = function
        self._device = device
        self._live: Inputs | None = None

    def can_take(self, inputs: Inputs) -> bool:
        return self._live is not None and self._live.can_take(inputs)

    def stage(self, inputs: Inputs, refill: bool) -> Callable[[], object]:
        if refill and self._live and self._live.can_take(inputs):
            self._live.refill(inputs, self._device)
        else:
            self._live = inputs.clone(self._device)
        self.as_default = not inputs.layout.names_device
        return partial(self._function, self._live.build())

    def outputs(self, returned: object) -> Outputs:
        return Outputs.capture(returned)

    def release(self) -> None:
        self._live = None
