"""The GPUs that this process may use, found without opening one. The judge chooses among them before it forks."""

from __future__ import annotations

import contextlib
import ctypes
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

_NVML_INSUFFICIENT_SIZE = 7


class Slot(NamedTuple):
    selector: str
    """What hides the other GPUs, as the value of the variable that chooses among them."""
    key: str
    """The same for every process on this machine, whatever it can see."""
    in_use: bool
    """Whether some process has it open, as far as the driver tells."""


class _Card(NamedTuple):
    key: str
    model: str
    in_use: bool


def nvidia(visible: str | None, library: str = "libnvidia-ml.so.1") -> list[Slot]:
    """`visible` is the value of CUDA_VISIBLE_DEVICES."""
    cards = _ask_nvml(library)
    # NVML counts by bus, and CUDA puts the fastest first.
    if len({card.model for card in cards}) > 1 and os.environ.get("CUDA_DEVICE_ORDER") != "PCI_BUS_ID":
        cards = [card._replace(in_use=False) for card in cards]
        visible = "0" if visible is None else visible
    return _select(cards, visible)


def amd(visible: str | None, root: Path = Path("/sys/class/kfd/kfd")) -> list[Slot]:
    """`visible` is the value of HIP_VISIBLE_DEVICES, which counts among those that ROCR_VISIBLE_DEVICES leaves."""
    cards = []
    for node in sorted(root.glob("topology/nodes/*"), key=lambda path: int(path.name)):
        with contextlib.suppress(OSError, ValueError, KeyError):  # a container cannot read the others' nodes
            found = dict(line.split() for line in (node / "properties").read_text().splitlines())
            if int(found["gfx_target_version"]):
                gpu = (node / "gpu_id").read_text().strip()
                in_use = any(_holds_memory(file) for file in root.glob(f"proc/*/vram_{gpu}"))
                cards.append(_Card(f"amd-{gpu}", found["gfx_target_version"], in_use))
    if (outer := os.environ.get("ROCR_VISIBLE_DEVICES")) is not None:
        cards = [_Card(slot.key, "", slot.in_use) for slot in _select(cards, outer)]
    return _select(cards, visible)


def amd_arch(root: Path = Path("/sys/class/kfd/kfd")) -> str | None:
    """The architecture of the first AMD GPU. A version such as 90402 stands for gfx942."""
    for file in sorted(root.glob("topology/nodes/*/properties")):
        with contextlib.suppress(OSError, ValueError, KeyError):
            if version := int(dict(line.split() for line in file.read_text().splitlines())["gfx_target_version"]):
                return f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}"
    return None


def _holds_memory(file: Path) -> bool:
    with contextlib.suppress(OSError, ValueError):
        return int(file.read_text()) > 0
    return False


def _select(cards: Sequence[_Card], visible: str | None) -> list[Slot]:
    """With no list given, only the first GPU's like are taken, so that a small one beside it is never timed."""
    if visible is None:
        return [Slot(str(i), card.key, card.in_use) for i, card in enumerate(cards) if card.model == cards[0].model]
    slots = []
    for word in (word.strip() for word in visible.split(",")):
        if word.isdigit() and int(word) < len(cards):
            card = cards[int(word)]
        elif word.startswith(("GPU-", "MIG-")):
            card = next((card for card in cards if card.key.startswith(word)), _Card(word, "", False))
        else:
            break  # as the vendors' libraries do
        slots.append(Slot(word, card.key, card.in_use))
    return slots


def _ask_nvml(library: str) -> list[_Card]:
    try:
        nvml = ctypes.CDLL(library)
    except OSError:
        return []
    count = ctypes.c_uint()
    if nvml.nvmlInitWithFlags(0) or nvml.nvmlDeviceGetCount_v2(ctypes.byref(count)):
        return []
    names = (f"nvmlDeviceGetComputeRunningProcesses{suffix}" for suffix in ("_v3", "_v2", ""))
    list_processes = next((getattr(nvml, name) for name in names if hasattr(nvml, name)), None)

    cards = []
    for index in range(count.value):
        handle, uuid, model = ctypes.c_void_p(), ctypes.create_string_buffer(96), ctypes.create_string_buffer(96)
        if nvml.nvmlDeviceGetHandleByIndex_v2(index, ctypes.byref(handle)) or nvml.nvmlDeviceGetUUID(handle, uuid, 96):
            continue
        nvml.nvmlDeviceGetName(handle, model, 96)
        # Given no room, it complains exactly if there is a process to list.
        status = list_processes(handle, ctypes.byref(ctypes.c_uint(0)), None) if list_processes else 0
        cards.append(_Card(uuid.value.decode(), model.value.decode(), status == _NVML_INSUFFICIENT_SIZE))
    return cards
