"""The user's reference for one case: how to draw its inputs, run it, and ask its own check."""

from __future__ import annotations

import contextlib
import inspect
import pickle
import random
import sys
from collections.abc import Iterator

import torch

from wafer_harness.check.float64 import WIDENED, Float64
from wafer_harness.devices.cpu import Cpu
from wafer_harness.devices.device import Device
from wafer_harness.errors import Fault, Refusal
from wafer_harness.job import Case, Problem
from wafer_harness.native import arguments
from wafer_harness.native.arguments import Outline
from wafer_harness.tensors.inputs import Inputs
from wafer_harness.tensors.outputs import Outputs
from wafer_harness.workers import seeds, work
from wafer_harness.workers.memory import is_out_of_memory
from wafer_harness.workers.tasks import Task
from wafer_harness.workers.user_code import Gate, UserCodeError

CALL_SEED = 0
"""Seeds the default generators before each call of either side, so that both draw the same numbers."""

_MAX_COMPLAINT = 1000


class Reference:
    def __init__(self, task: Task, problem: Problem, case: Case, secret: int, device: Device, gate: Gate) -> None:
        self._task = task
        self._outline: Outline | None = None
        self._case = case
        self._secret = secret
        self._device = device
        self._gate = gate
        self._poisons = True
        self.may_use_tf32 = not isinstance(device, Cpu)
        self.has_own_check = task.check is not None
        self._takes_seed = _check_parameters(inspect.signature(task.generate), problem, case)

    def round_inputs(self, number: int) -> Inputs:
        return self._draw(seeds.derive(self._secret, self._case.name, "round", number))

    def spare_inputs(self, number: int) -> Inputs:
        return self._draw(seeds.derive(self._secret, self._case.name, "spare", number))

    def expected(self, inputs: Inputs, as_written: bool = False) -> Outputs:
        """Runs the reference on a copy of the inputs: at full precision, or `as_written`, as its own check does."""
        with contextlib.nullcontext() if as_written else _without_tf32(self._device):
            return self._run(self._prepare(inputs).build(), not inputs.layout.names_device)

    def count_work(self) -> dict[str, object]:
        inputs = self.spare_inputs(0)
        data = self._prepare(inputs).build()
        with self._gate(not inputs.layout.names_device):
            return work.record(lambda: self._task.run(data))

    def for_native(self, inputs: Inputs) -> Inputs:
        """The same inputs as `solve` takes them."""
        parts = self._task.name_parts(inputs.build())
        sizes = self._case.params | {
            key: value for key, value in self._task.sizes.items() if key not in self._case.params
        }
        return Inputs.capture(arguments.arguments_of(parts, sizes, self.outline()))

    def outline(self) -> Outline:
        if self._outline is None:
            first, second = (self._find_outline(self.spare_inputs(number)) for number in range(2))
            if [output.shape for output in first.outputs] != [output.shape for output in second.outputs]:
                raise Refusal.input(
                    f"the shape of the output in case '{self._case.name}' changes with the seed, "
                    "so it cannot be allocated for a native kernel",
                    "Pad it to a fixed size in the reference, and return the count as a second tensor.",
                )
            self._outline = first
        return self._outline

    def exact(self, inputs: Inputs, like: Outputs, nudge: int | None = None) -> Outputs | None:
        working_types = {view.dtype for view in inputs.layout.views} | {tensor.dtype for tensor in like.tensors}
        try:
            copy = self._prepare(inputs)
            self._device.seed(nudge or 0)
            data = copy.build(lambda tensor: _to_float64(tensor, nudged=nudge is not None))
            self._device.seed(CALL_SEED)
            with self._gate(not inputs.layout.names_device), Float64(working_types):
                output = self._task.run_wide(data)
            return Outputs.capture(output)
        except (UserCodeError, Fault) as error:
            if is_out_of_memory(error):
                raise  # without this run there can be no verdict
            return None

    def own_check(self, inputs: Inputs, got: Outputs, strict: bool = False) -> str | None:
        """The complaint of the problem's check, or None. Unless `strict`, an exception is a complaint too."""
        assert self._task.check is not None
        data = self._prepare(inputs).build()
        output = got.build(self._device.place)
        try:
            with self._gate(not inputs.layout.names_device):
                complaint = _read_answer(self._task.check(data, output))
        except UserCodeError as error:
            if strict or is_out_of_memory(error):
                raise
            complaint = str(error)
        return complaint and complaint[:_MAX_COMPLAINT]

    def _run(self, data: object, as_default: bool) -> Outputs:
        with self._gate(as_default):
            output = self._task.run(data)
        try:
            return Outputs.capture(output)
        except Fault as fault:
            raise Refusal.reference(f"the reference {fault.message}") from None

    def _find_outline(self, inputs: Inputs) -> Outline:
        data = self._prepare(inputs).build()
        tensors = arguments.tensors_in(self._task.name_parts(data))
        blanks = arguments.blank_inputs(tensors)
        return arguments.outline_of(
            self._run(data, not inputs.layout.names_device), tensors, blanks, self.has_own_check
        )

    def _prepare(self, inputs: Inputs) -> Inputs:
        copy = inputs.clone(self._device)
        self._device.seed(CALL_SEED)
        self._device.synchronize()
        return copy

    def _generate_from(self, seed: int) -> object:
        params = {key: value for key, value in self._case.params.items() if key != "seed"}
        if self._takes_seed:
            params["seed"] = seed
        self._device.seed(seed)
        random.seed(seed)
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed(seed)
        with _poisoning_empty_tensors() if self._poisons else contextlib.nullcontext(), self._gate():
            return self._task.generate(**params)

    def _draw(self, seed: int) -> Inputs:
        try:
            data = self._generate_from(seed)
        except UserCodeError as error:
            # PyTorch has no NaN to fill some narrow types with, such as FP4.
            if not (self._poisons and "fill" in str(error) and "not implemented" in str(error)):
                raise
            self._poisons = False
            data = self._generate_from(seed)
        try:
            return Inputs.capture(data)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise Refusal.reference(
                f"the inputs cannot be copied to the kernel's process: {error}",
                "They may hold tensors and anything that pickle can save.",
            ) from None


def _check_parameters(signature: inspect.Signature, problem: Problem, case: Case) -> bool:
    """Refuses a case that does not fit the generator. Returns whether the generator takes a seed."""
    parameters = signature.parameters.values()
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    takes_seed = "seed" in signature.parameters or (takes_any and "seed" in case.params)
    unknown = [key for key in case.params if key not in signature.parameters and key != "seed" and not takes_any]
    named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL) and p.name != "seed"]
    missing = [p.name for p in named if p.default is p.empty and p.name not in case.params]
    function = f"{problem.input_function}({', '.join(signature.parameters)})"
    if unknown:
        raise Refusal.input(f"the case '{case.name}' has '{unknown[0]}', which {function} does not take")
    if missing and case.params:
        raise Refusal.input(f"the case '{case.name}' lacks '{missing[0]}', which {function} needs")
    if missing:
        example = ", ".join(f'"{name}": 128' for name in missing)
        raise Refusal.input(
            f"there are no test cases, and {function} has no default for {', '.join(missing)}",
            f'Write test_cases.json beside the reference, with your own values:\n[{{"name": "small", {example}}}]',
        )
    return takes_seed


def _read_answer(answer: object) -> str | None:
    """A check gives (ok, message), a boolean, a list of complaints, or a text that is empty for success."""
    message: object = None
    if isinstance(answer, (tuple, list)) and len(answer) == 2 and not isinstance(answer[0], str):
        answer, message = answer
    if answer is None or isinstance(answer, (str, list)):
        return (answer if isinstance(answer, str) else " ".join(map(str, answer or ()))) or None
    return None if answer else str(message or "it returned False")


def _to_float64(tensor: torch.Tensor, nudged: bool) -> torch.Tensor:
    if tensor.dtype not in WIDENED:
        return tensor
    wide = tensor.detach().double()
    if nudged:
        wide.mul_(torch.empty_like(wide).uniform_(1 - 2**-24, 1 + 2**-24))
    return wide.requires_grad_(tensor.requires_grad)


@contextlib.contextmanager
def _without_tf32(device: Device) -> Iterator[None]:
    """cuDNN uses TF32 by default. Matrix products do only where the problem itself has asked for it."""
    if isinstance(device, Cpu):
        yield
        return
    # PyTorch has an old switch and a new one, and the old refuses to be read once the new has been used.
    # Problems read the old one, so it is preferred.
    owner: object = torch.backends.cudnn
    name, exact = "allow_tf32", False
    try:
        before = getattr(owner, name)
    except (RuntimeError, AttributeError):
        owner, name, exact = torch.backends.cudnn.conv, "fp32_precision", "ieee"  # type: ignore
        before = getattr(owner, name)
    setattr(owner, name, exact)
    try:
        yield
    finally:
        setattr(owner, name, before)


@contextlib.contextmanager
def _poisoning_empty_tensors() -> Iterator[None]:
    """Makes torch.empty fill with NaN, so that an output buffer among the inputs holds no earlier answer."""
    before = (torch.are_deterministic_algorithms_enabled(), torch.is_deterministic_algorithms_warn_only_enabled())
    torch._C._set_deterministic_algorithms(True, warn_only=True)  # the public function imports the compiler
    try:
        yield
    finally:
        torch._C._set_deterministic_algorithms(before[0], warn_only=before[1])
