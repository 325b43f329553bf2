"""Reads a GPU's clocks and the reasons why they are held down. A reading that fails is None."""

from __future__ import annotations

import ctypes
from pathlib import Path
from typing import Any, TypedDict

# The bits of nvmlClocksThrottleReasons that mean a slowdown which nobody asked for.
_THROTTLE_REASONS = {0x4: "power cap", 0x8: "hardware slowdown", 0x20: "heat", 0x40: "heat", 0x80: "power brake"}
_NVML_CLOCK_SM = 1
_NVML_CLOCK_MEM = 2


class Clocks(TypedDict):
    core_mhz: int | None
    memory_mhz: int | None
    throttled_by: list[str] | None


class Nvml:
    def __init__(self, uuid: str, library: str = "libnvidia-ml.so.1") -> None:
        self._library = ctypes.CDLL(library)
        self._handle = ctypes.c_void_p()
        if self._library.nvmlInitWithFlags(0) or self._library.nvmlDeviceGetHandleByUUID(
            f"GPU-{uuid}".encode(), ctypes.byref(self._handle)
        ):
            raise OSError(f"NVML does not know the GPU {uuid}")

    def driver(self) -> str | None:
        version = ctypes.create_string_buffer(96)
        return None if self._library.nvmlSystemGetDriverVersion(version, len(version)) else version.value.decode()

    def read(self) -> Clocks:
        mask = self._query("nvmlDeviceGetCurrentClocksThrottleReasons", ctypes.c_ulonglong())
        return {
            "core_mhz": self._query("nvmlDeviceGetClockInfo", ctypes.c_uint(), _NVML_CLOCK_SM),
            "memory_mhz": self._query("nvmlDeviceGetClockInfo", ctypes.c_uint(), _NVML_CLOCK_MEM),
            "throttled_by": None if mask is None else sorted({v for k, v in _THROTTLE_REASONS.items() if mask & k}),
        }

    def _query(self, name: str, answer: ctypes.c_uint | ctypes.c_ulonglong, *arguments: int) -> int | None:
        function = getattr(self._library, name, None)
        return answer.value if function and function(self._handle, *arguments, ctypes.byref(answer)) == 0 else None


class Hwmon:
    """The amdgpu driver's sensor files. They give clocks in hertz, and no reasons."""

    def __init__(self, device: Path) -> None:
        self._device = device

    def driver(self) -> str | None:
        return self._text("driver/module/version")

    def read(self) -> Clocks:
        core, memory = (self._text(f"hwmon/hwmon*/freq{number}_input") for number in (1, 2))
        return {
            "core_mhz": int(core) // 10**6 if core else None,
            "memory_mhz": int(memory) // 10**6 if memory else None,
            "throttled_by": None,
        }

    def _text(self, pattern: str) -> str | None:
        try:
            return next(self._device.glob(pattern)).read_text().strip()
        except (OSError, StopIteration):
            return None


def find(properties: Any, rocm: bool) -> Nvml | Hwmon | None:
    """The sensor of the GPU with these PyTorch properties. An older PyTorch does not say which GPU that is."""
    try:
        if not rocm:
            return Nvml(str(properties.uuid))
        address = f"{properties.pci_domain_id:04x}:{properties.pci_bus_id:02x}:{properties.pci_device_id:02x}.0"
        return Hwmon(Path("/sys/bus/pci/devices", address))
    except (OSError, AttributeError):
        return None
