"""The real nvcc and a real HIP compiler, which `./dev test --all` installs. Nothing here needs a GPU."""

import pytest

from problems import ADD, RIGHT_SOLVE, ROOT

pytestmark = pytest.mark.big

EACH = pytest.mark.parametrize(("language", "suffix", "arch"), [("cuda", "cu", "sm_90"), ("hip", "hip", "gfx942")])
INCLUDE = "#ifdef __HIP__\n#include <hip/hip_runtime.h>\n#endif\n"
HUNGRY = """
namespace deep {
template <int N>
__global__ void __launch_bounds__(1024) hungry(float* x) {
  float kept[N];
#pragma unroll
  for (int i = 0; i < N; ++i) kept[i] = ((volatile float*)x)[threadIdx.x + i];
#pragma unroll
  for (int i = 0; i < N; ++i) ((volatile float*)x)[threadIdx.x + i] = kept[N - 1 - i];
}
template __global__ void hungry<200>(float*);
}
extern "C" __global__ void modest(float* x) {
  __shared__ float tile[SIZE];
  tile[threadIdx.x] = x[0];
  __syncthreads();
  x[threadIdx.x] = tile[int(x[1])];
}
"""


def compile_only(wafer, path, arch, *words):
    return wafer.json("evaluate", path, "--compile-only", "--arch", arch, *words)


@EACH
def test_the_template_builds_and_its_assembly_is_kept(wafer, language, suffix, arch):
    wafer.run("evaluate", "make-template", "it's $odd, é", "--lang", language)
    result = compile_only(wafer, "it's $odd, é", arch, "--keep", "out")
    assert (result["status"], result["warnings"], result["builds"][0]["log"]) == ("success", [], "")
    (kernel,) = result["kernels"]
    assert (kernel["name"], kernel["arch"], kernel["spill_bytes"], kernel["shared_bytes"]) == (
        "softmax_rows",
        arch,
        0,
        2048,
    )
    (kept,) = (wafer.folder / "out").iterdir()
    assert (kernel["mangled_name"] in kept.read_text(), arch in kept.read_text()) == (True, True)
    again = compile_only(wafer, "it's $odd, é", arch)
    assert (again["builds"][0]["cached"], again["kernels"]) == (True, result["kernels"])


@EACH
def test_every_starter_builds(wafer, language, suffix, arch):
    for challenge in wafer.json("challenge", "list")["challenges"]:
        wafer.run("challenge", "start", challenge["name"], "--lang", language)
        result = compile_only(wafer, challenge["name"], arch)
        assert (result["failure"], result["warnings"], len(result["kernels"])) == (None, [], 1), challenge["name"]


@EACH
def test_spills_and_shared_memory(wafer, language, suffix, arch):
    (wafer.folder / f"k.{suffix}").write_text(INCLUDE + HUNGRY)
    hungry, modest = compile_only(wafer, f"k.{suffix}", arch, "-DSIZE=300")["kernels"]
    assert (hungry["name"], hungry["spill_bytes"] > 100, 32 < hungry["registers"] <= 128) == (
        "deep::hungry<200>",
        True,
        True,
    )
    assert (modest["name"], modest["spill_bytes"], modest["shared_bytes"], hungry["shared_bytes"]) == (
        "modest",
        0,
        1200,
        0,
    )


@EACH
def test_errors_are_at_the_users_lines(wafer, language, suffix, arch):
    (wafer.folder / f"k.{suffix}").write_text(INCLUDE + HUNGRY)
    result = compile_only(wafer, f"k.{suffix}", arch)
    assert (result["exit"], result["failure"]["kind"], result["failure"]["code"]) == (
        1,
        "compile",
        "__shared__ float tile[SIZE];",
    )
    assert compile_only(wafer, f"k.{suffix}", arch + "999")["exit"] == 3
    assert compile_only(wafer, f"k.{suffix}", "gfx942" if language == "cuda" else "sm_90")["exit"] == 2


def test_hopper_gets_its_own_instructions(wafer):
    (wafer.folder / "k.cu").write_text('__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); }')
    result = compile_only(wafer, "k.cu", "sm_90,sm_80")
    assert ([kernel["arch"] for kernel in result["kernels"]], result["failure"]["arch"]) == (["sm_90"], "sm_80")
    assert "wgmma" in result["failure"]["message"]


@EACH
def test_a_library_loads_and_its_launch_error_is_reported(wafer, language, suffix, arch):
    """The GPU is simulated, but the runtime is real. The launch fails whether or not it finds a driver."""
    source = INCLUDE + "__global__ void k() {}\n" + RIGHT_SOLVE.replace("{\n", "{\nk<<<1, 99999>>>();\n")
    env = {"WAFER_GPU_RUNTIME": "simulated_gpu", "PYTHONPATH": ROOT / "tests/support", "SIMULATED_FOLDER": wafer.folder}
    env |= {"WAFER_LOCK_FOLDER": wafer.folder, "CUDA_VISIBLE_DEVICES": "0", "SIMULATED_ARCH": arch}
    failure = wafer.json("evaluate", wafer.native(ADD, source, name=f"kernel.{suffix}"), env=env)["failure"]
    assert (failure["kind"], "a launch" in failure["message"]) == ("crash", True)
