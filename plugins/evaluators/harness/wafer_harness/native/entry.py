"""A native kernel as a runner calls it."""

from __future__ import annotations

import os
from collections.abc import Callable

import torch

from wafer_harness.channel import Message
from wafer_harness.devices.device import Device
from wafer_harness.job import Job
from wafer_harness.native import diagnostics, plan, signature, source
from wafer_harness.native.arguments import Arguments
from wafer_harness.native.buffers import GUARD_BYTES, Buffer
from wafer_harness.native.build import build
from wafer_harness.native.library import Library
from wafer_harness.native.signature import Binding, Use
from wafer_harness.tensors.inputs import Inputs
from wafer_harness.tensors.outputs import Outputs
from wafer_harness.workers.entries import Entry
from wafer_harness.workers.sources import Report
from wafer_harness.workers.user_code import Gate

# Headers are saved with the run, but not a whole library that lies beside the kernel.
_MAX_SAVED_HEADERS = 50


class NativeEntry(Entry):
    def __init__(self, path: str, job: Job, device: Device, gate: Gate, report: Report) -> None:
        text = source.read(path)
        report(path, text)
        toolchain = plan.for_device(path, text, device.describe(), job.build)
        built = build(path, text, toolchain, job)
        folders = tuple(os.path.join(folder, "") for folder in (os.path.dirname(path), *job.build.includes))
        own = sorted(
            (header for header in built.headers if header.startswith(folders)),
            key=lambda each: not each.startswith(folders[0]),
        )
        for header in own[:_MAX_SAVED_HEADERS]:
            report(header, source.read(header))
        with gate():  # its static constructors run
            self._library = Library(built, toolchain.language)

        self._notes = {
            "arch": toolchain.arch,
            "command": built.command,
            "cached": built.cached,
            "log": diagnostics.tidy(built.log),
        }
        self._path = path
        self._language = toolchain.language
        self._device = device
        self._workspace_bytes = int(job.build.workspace_mib * (1 << 20))
        # A sanitizer sees only what lies beyond the allocation.
        self._guard = 0 if job.build.sanitized else GUARD_BYTES
        self._buffers: dict[tuple[Use, str], tuple[str, Buffer]] = {}
        self._shape: object = None

    def describe(self) -> Message:
        return {"build": self._notes}

    def can_take(self, inputs: Inputs) -> bool:
        return self._shape == (inputs.layout, self._read(inputs).outline)

    def stage(self, inputs: Inputs, refill: bool) -> Callable[[], object]:
        arguments = self._read(inputs)
        bindings = signature.fit(self._path, self._library.parameters, arguments, self._language)
        if not (refill and self._shape == (inputs.layout, arguments.outline)):
            self._buffers = {
                (each.use, each.key): (each.parameter.name or each.key, self._allocate(each, number, arguments))
                for number, each in enumerate(bindings)
                if each.use not in (Use.NUMBER, Use.STREAM)
            }
            self._shape = inputs.layout, arguments.outline
        self._outline = arguments.outline
        for (use, key), (_, buffer) in self._buffers.items():
            if use is not Use.INPUT:
                buffer.poison()
            elif buffer.tensor.numel():
                self._device.copy(buffer.tensor, arguments.tensors[key].detach())
        return self._library.bind([self._value_of(binding, arguments) for binding in bindings])

    def outputs(self, returned: object) -> Outputs:
        tensors = []
        for output in self._outline.outputs:
            _, buffer = self._buffers.get((Use.OUTPUT, output.name)) or self._buffers[Use.INPUT, output.within or ""]
            tensors.append(buffer.tensor.view(output.shape))
        return Outputs(self._outline.tree, tensors)

    def inspect(self) -> None:
        self._library.check()
        for name, buffer in self._buffers.values():
            buffer.check(name)

    def release(self) -> None:
        self._buffers, self._shape = {}, None

    def _read(self, inputs: Inputs) -> Arguments:
        arguments = inputs.build()
        assert isinstance(arguments, Arguments)
        return arguments._replace(numbers={**arguments.numbers, signature.WORKSPACE_BYTES: self._workspace_bytes})

    def _allocate(self, binding: Binding, number: int, arguments: Arguments) -> Buffer:
        dtype = torch.uint8
        shape: tuple[int, ...] = (self._workspace_bytes,)
        if binding.use is Use.INPUT:
            dtype, shape = arguments.tensors[binding.key].dtype, tuple(arguments.tensors[binding.key].shape)
        elif binding.use is Use.OUTPUT:
            dtype, shape = next((out.dtype, out.shape) for out in arguments.outline.outputs if out.name == binding.key)
        return Buffer(self._device, dtype, shape, number, not binding.parameter.is_const, self._guard)

    def _value_of(self, binding: Binding, arguments: Arguments) -> float:
        if binding.use is Use.NUMBER:
            return signature.value_for(binding.parameter, arguments.numbers[binding.key])
        if binding.use is Use.STREAM:
            return self._device.stream_handle()
        return self._buffers[binding.use, binding.key][1].address
