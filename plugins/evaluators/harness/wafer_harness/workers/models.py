"""Problems in KernelBench's form: a class to construct, and two functions that give its arguments and its inputs.

Weights are never copied. Each process constructs its model from the same seed.
"""

from __future__ import annotations

import contextlib
import copy
import functools
import inspect
import random
import re
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import torch
from torch import nn
from torch.nn.modules.batchnorm import _NormBase
from torch.nn.modules.dropout import _DropoutNd
from torch.utils._pytree import tree_map_only

from wafer_harness.devices.device import Device
from wafer_harness.errors import Refusal
from wafer_harness.job import Job
from wafer_harness.workers import sources
from wafer_harness.workers.role import INPUTS_MODULE, KERNEL_MODULE, REFERENCE_MODULE
from wafer_harness.workers.tamper import out_of_sight
from wafer_harness.workers.tasks import Task
from wafer_harness.workers.user_code import Gate, find_function

_WEIGHT_SEED = 42
_INIT_FUNCTION = "get_init_inputs"
# All that these do differently in training is dropout.
_DROPPING = (_DropoutNd, nn.RNNBase, nn.MultiheadAttention)


def load_task(job: Job, device: Device, gate: Gate) -> Task:
    module = gate.load(REFERENCE_MODULE)
    getters = _getters(job, gate)
    sizes = {name: value for name, value in (vars(module) | vars(getters)).items() if _is_size(name, value)}
    unknown = [name for name in job.problem.cases[0].params if name not in vars(module) | vars(getters)]
    if unknown and not job.lenient_set:
        known = f"It has {', '.join(sizes)}." if sizes else None
        raise Refusal.input(f"{getters.__file__} has no global '{unknown[0]}' for --set to replace", known)

    model = _construct(module, job.problem.reference_function, job, device, gate)
    get_inputs = find_function(getters, job.problem.input_function)
    state = model.state_dict() if job.has_native_side else {}
    weights = {name: tensor for name, tensor in state.items() if not name.endswith("num_batches_tracked")}
    names = list(inspect.signature(model.forward).parameters)

    @functools.cache
    def wide_model() -> nn.Module:
        with out_of_sight():  # it is first needed inside the mode that widens types, which would garble the copy
            return copy.deepcopy(model).double()

    def generate(**replaced: object) -> object:
        return _draw(get_inputs, device), weights

    def name_parts(data: Any) -> dict[str, object]:
        return {names[i] if i < len(names) else f"input{i}": part for i, part in enumerate(data[0])} | dict(data[1])

    modules = list(model.modules())
    normalises = any(isinstance(each, _NormBase) and each.track_running_stats for each in modules)
    drops = any(isinstance(each, _DROPPING) for each in modules) or "training" in sources.text_of(module)
    traits: dict[str, object] = {
        "batch_norm": normalises,
        "mode_matters": normalises or drops,
        "weights": fingerprint(model),
    }
    traits["unshrunk"] = 0 < len(unknown) == len(job.problem.cases[0].params)
    return Task(generate, calling(model), lambda data: wide_model()(*data[0]), None, name_parts, sizes, traits)


def load_side(is_reference: bool, job: Job, device: Device, gate: Gate) -> nn.Module:
    module = gate.load(REFERENCE_MODULE)
    if is_reference:
        return _construct(module, job.problem.reference_function, job, device, gate)
    with gate():  # KernelBench runs both files in one namespace, and solutions rely on that
        module = sources.import_with(KERNEL_MODULE, {k: v for k, v in vars(module).items() if not k.startswith("__")})
    return _construct(module, job.problem.kernel_function, job, device, gate)


def fingerprint(model: nn.Module) -> list[str]:
    """The shape and the first value of each parameter, in an order that does not depend on their names."""
    with contextlib.suppress(RuntimeError, ValueError):  # a lazy module has none yet
        return sorted(
            f"{tuple(each.shape)} {each[(0,) * each.dim()].item()}" for each in model.parameters() if each.numel()
        )
    return []


def calling(model: Callable[..., object]) -> Callable[[Any], object]:
    return lambda data: model(*data[0])


def _getters(job: Job, gate: Gate) -> ModuleType:
    return gate.load(INPUTS_MODULE if job.problem.inputs else REFERENCE_MODULE)


def _is_size(name: str, value: object) -> bool:
    return not name.startswith("_") and isinstance(value, (int, float, tuple, list))


def _seed(device: Device) -> None:
    device.seed(_WEIGHT_SEED)
    random.seed(_WEIGHT_SEED)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(_WEIGHT_SEED)


def _construct(module: ModuleType, name: str, job: Job, device: Device, gate: Gate) -> nn.Module:
    make = find_function(module, name)
    getters = _getters(job, gate)
    get_arguments = find_function(
        getters if hasattr(getters, _INIT_FUNCTION) else gate.load(REFERENCE_MODULE), _INIT_FUNCTION
    )
    torch.set_grad_enabled(False)
    with gate(), _with_trained_statistics() if job.model_mode == "eval" else contextlib.nullcontext():
        _seed(device)
        arguments = tree_map_only(torch.Tensor, lambda tensor: tensor.to(device.place), get_arguments())
        _seed(device)
        model = make(*arguments)
        if isinstance(model, nn.Module):
            model.to(device.place).train(job.model_mode in ("auto", "train"))
            for part in model.modules():
                if isinstance(part, _DROPPING):
                    part.eval()
            return model
    raise Refusal.input(f"{name} in {module.__file__} is no torch.nn.Module")


def _draw(get_inputs: Callable[[], Any], device: Device) -> tuple[object, ...]:
    """Draws on the device itself where the problem allows it, since gigabytes take seconds on a CPU."""
    try:
        with device.around_user_code(as_default=True):
            inputs = get_inputs()
    except (RuntimeError, TypeError):
        inputs = get_inputs()
    inputs = tuple(inputs) if isinstance(inputs, (tuple, list)) else (inputs,)
    return tuple(tree_map_only(torch.Tensor, lambda tensor: tensor.to(device.place), inputs))


@contextlib.contextmanager
def _with_trained_statistics() -> Iterator[None]:
    """Gives each new batch norm statistics that depend only on its size.

    With a mean of 0 and a variance of 1 it would change nothing in evaluation mode, and a kernel could leave it out.
    They are set during the constructor, which may fold them into other weights.
    """
    register, reset = nn.Module.register_buffer, _NormBase.reset_running_stats

    def vary(name: str, tensor: torch.Tensor | None) -> None:
        found = re.search("mean|var", name)
        if found and tensor is not None and tensor.is_floating_point() and bool((tensor == (found[0] == "var")).all()):
            wave = torch.arange(1, tensor.numel() + 1, device="cpu").double().view(tensor.shape)
            tensor.copy_(1 + 0.4 * wave.cos() if found[0] == "var" else 0.1 * wave.sin())

    def register_varied(self: nn.Module, name: str, tensor: torch.Tensor | None, persistent: bool = True) -> None:
        vary(name, tensor)
        register(self, name, tensor, persistent)

    def reset_varied(self: _NormBase) -> None:
        reset(self)
        vary("mean", self.running_mean)
        vary("var", self.running_var)

    nn.Module.register_buffer, _NormBase.reset_running_stats = register_varied, reset_varied  # type: ignore
    try:
        yield
    finally:
        nn.Module.register_buffer, _NormBase.reset_running_stats = register, reset  # type: ignore
