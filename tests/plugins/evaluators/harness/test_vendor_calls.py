"""As much of the code for real GPUs as can be tried without one."""

import inspect
from types import SimpleNamespace

import pytest
import torch

import simulated_gpu
from problems import BUILD
from wafer_harness.devices import inventory, sensors
from wafer_harness.devices.runtime import Runtime
from wafer_harness.workers.reference import _without_tf32


def test_the_simulation_has_the_real_runtimes_methods():
    def methods(runtime):
        return {
            name: list(inspect.signature(getattr(runtime, name)).parameters)
            for name in vars(runtime)
            if name[0] != "_" and name != "place"
        }

    assert methods(simulated_gpu.Runtime) == methods(Runtime)


def test_nvml_through_a_stand_in():
    library = str(BUILD / "tests/libstand_in_nvml.so")
    sensor = sensors.Nvml("1234", library)
    assert (sensor.driver(), sensor.read()) == (
        "580.1",
        {"core_mhz": 1410, "memory_mhz": 2619, "throttled_by": ["heat"]},
    )
    with pytest.raises(OSError, match="does not know"):
        sensors.Nvml("other", library)


def test_amd_clocks_from_stand_in_files(tmp_path):
    (tmp_path / "hwmon/hwmon3").mkdir(parents=True)
    (tmp_path / "hwmon/hwmon3/freq1_input").write_text("2100000000\n")
    assert sensors.Hwmon(tmp_path).read() == {"core_mhz": 2100, "memory_mhz": None, "throttled_by": None}


def test_tf32_is_off_while_the_reference_is_checked_against():
    assert torch.backends.cudnn.allow_tf32
    with _without_tf32(SimpleNamespace(place=torch.device("cuda"))):
        assert not torch.backends.cudnn.allow_tf32
    assert torch.backends.cudnn.allow_tf32


def test_nvidias_inventory_through_a_stand_in(monkeypatch):
    library = str(BUILD / "tests/libstand_in_nvml.so")
    monkeypatch.delenv("CUDA_DEVICE_ORDER", raising=False)
    assert inventory.nvidia(None, library) == [("0", "GPU-00", False), ("1", "GPU-10", True), ("2", "GPU-20", False)]
    assert inventory.nvidia("2, GPU-1,7,0", library) == [("2", "GPU-20", False), ("GPU-1", "GPU-10", True)]
    assert inventory.nvidia(None, "libabsent.so") == []
    monkeypatch.setenv("STAND_IN_MIXED", "1")
    assert [slot.selector for slot in inventory.nvidia(None, library)] == ["0"]


def test_amds_inventory_through_a_stand_in(tmp_path, monkeypatch):
    files = {"proc/55/vram_702": "4096", "proc/55/vram_710": "0"}
    for node, version in {0: 0, 2: 90402, 10: 90402, 11: 110003}.items():
        files[f"topology/nodes/{node}/properties"] = f"simd_count 1\ngfx_target_version {version}\n"
        files[f"topology/nodes/{node}/gpu_id"] = f"{700 + node}\n"
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.delenv("ROCR_VISIBLE_DEVICES", raising=False)
    assert inventory.amd(None, tmp_path) == [("0", "amd-702", True), ("1", "amd-710", False)]
    monkeypatch.setenv("ROCR_VISIBLE_DEVICES", "1,0")
    assert inventory.amd("1", tmp_path) == [("1", "amd-702", True)]
