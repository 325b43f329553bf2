"""Decides which device an evaluation runs on."""

from __future__ import annotations

import glob
import importlib
import os
import sys
import warnings

import torch

from wafer_harness.devices.cpu import Cpu
from wafer_harness.devices.device import Device
from wafer_harness.devices.gpu import Gpu
from wafer_harness.devices.inventory import Slot
from wafer_harness.devices.runtime import Runtime
from wafer_harness.errors import Refusal
from wafer_harness.job import Job

# On ROCm the first of these that is set decides.
_VISIBLE = ("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")
_NVIDIA_NODES = "/dev/nvidia[0-9]*"
_WSL_NODE = "/dev/dxg"
_AMD_NODES = "/dev/kfd"


def narrow_visible_gpus(device: str) -> None:
    """Hides the other GPUs, so that a hard-coded "cuda:0" means the chosen one. Call it before any GPU use."""
    index = device.partition(":")[2]
    if device != "cpu" and not index:
        return
    name = _deciding_variable()
    if index and name in os.environ:
        visible = os.environ[name].split(",")
        index = visible[int(index)] if int(index) < len(visible) else ""
    os.environ[name] = index or "-1"


def use_only(selector: str) -> None:
    os.environ[_deciding_variable()] = selector


def may_have_gpu() -> bool:
    """Whether there is a driver that this PyTorch could use, and not every GPU is hidden."""
    if os.environ.get(_deciding_variable()) in ("", "-1"):
        return False
    patterns = [_AMD_NODES] if torch.version.hip else [_NVIDIA_NODES, _WSL_NODE] if torch.version.cuda else []
    return "WAFER_GPU_RUNTIME" in os.environ or any(map(glob.glob, patterns))


def list_gpus() -> list[Slot]:
    return _runtime_class().inventory(os.environ.get(_deciding_variable()))


def unused_gpu_warning(job: Job) -> str | None:
    """Says so if the evaluation ran on the CPU only because PyTorch was built without GPU support."""
    if job.device != "auto" or not (_has_driver(_NVIDIA_NODES) or _has_driver(_AMD_NODES)):
        return None
    return f"this machine has a GPU that PyTorch {torch.__version__} cannot use; 'wafer doctor' says more"


def open_device(job: Job) -> Device:
    if job.device == "cpu":
        return Cpu()
    runtime = _runtime_class()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if runtime.count() > 0:
            return Gpu(runtime())

    nvidia_is_broken = bool(torch.version.cuda) and _has_driver(_NVIDIA_NODES)
    amd_is_broken = bool(torch.version.hip) and _has_driver(_AMD_NODES)
    if job.device == "auto" and not (job.needs_gpu or nvidia_is_broken or amd_is_broken):
        return Cpu()
    subject = (
        f"--device {job.device} needs a GPU" if job.device != "auto" else f"the target '{job.target}' should have a GPU"
    )
    cause = f": {caught[0].message}" if caught else ""
    raise Refusal.environment(
        f"{subject}, but PyTorch {torch.__version__} in {sys.executable} finds none{cause}",
        "'wafer doctor' shows what is there. Pass --device cpu to use the CPU.",
    )


def _deciding_variable() -> str:
    return _VISIBLE[0] if torch.version.hip and _VISIBLE[0] in os.environ else _VISIBLE[1]


def _has_driver(pattern: str) -> bool:
    hidden = any(os.environ.get(name) in ("", "-1") for name in _VISIBLE)
    return not hidden and bool(glob.glob(pattern))


def _runtime_class() -> type[Runtime]:
    """WAFER_GPU_RUNTIME names a module whose `Runtime` replaces PyTorch's, as the tests' simulated GPU does."""
    name = os.environ.get("WAFER_GPU_RUNTIME")
    return importlib.import_module(name).Runtime if name else Runtime
