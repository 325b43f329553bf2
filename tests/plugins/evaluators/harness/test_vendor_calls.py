"""As much of the code for real GPUs as can be tried without one."""

import inspect
from types import SimpleNamespace

import pytest
import torch

import simulated_gpu
from problems import BUILD
from wafer_harness.devices import sensors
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
