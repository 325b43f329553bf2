"""`wafer roofline` and the table of GPUs, neither of which needs Python."""

from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

MATMUL = ("--flops", 2 * 1024**3, "--bytes", 6 * 1024**2)


def roofline(wafer, *words, gpu="H100"):
    found = wafer.json("roofline", "--gpu", gpu, *words, env={"WAFER_PYTHON": "/no/python"})
    assert found["exit"] == 0, found
    return found


def own_table(wafer, text):
    (wafer.home / "config").mkdir(parents=True, exist_ok=True)
    (wafer.home / "config/gpus.yaml").write_text(text)


def test_the_manuals_product_is_above_the_ridge_and_far_from_it(wafer):
    found = roofline(wafer, *MATMUL, "--time-ms", 0.142)
    figures = ("arithmetic_intensity", "ridge_point", "achieved_tflops", "compute_pct_of_peak")
    assert [round(found[key], 1) for key in figures] == [341.3, 295.3, 15.1, 1.5]
    assert (found["bound"], found["bottleneck"], found["warnings"]) == ("compute", "latency", [])


@pytest.mark.parametrize(
    ("flops", "size", "ms", "bottleneck"),
    [
        (1.7e8, 1.34e8, 0.06, "memory"),
        (1e12, 1e8, 1.5, "compute"),
        (0, 1e9, 0.4, "memory"),
        (1e3, 4e6, 0.005, "latency"),
    ],
)
def test_the_bottleneck_is_named(wafer, flops, size, ms, bottleneck):
    words = ("--flops", flops, "--bytes", size, "--time-ms", ms)
    assert roofline(wafer, *words)["bottleneck"] == bottleneck
    assert wafer.run("roofline", "-g", "h100", *words).stdout.startswith(f"{bottleneck.upper()} BOUND")


def test_with_no_time_there_is_a_lower_bound_and_no_share(wafer):
    found = roofline(wafer, "--flops", 1, "--bytes", 3.35e9)
    assert (found["lower_bound_ms"], found["achieved_tflops"]) == (pytest.approx(1), None)


@settings(max_examples=40)
@given(flops=st.floats(1, 1e18), size=st.floats(1, 1e15), ms=st.floats(1e-4, 1e5))
def test_the_figures_agree_with_one_another(wafer, flops, size, ms):
    found = roofline(wafer, "--flops", flops, "--bytes", size, "--time-ms", ms, "--dtype", "bf16", gpu="MI300X")
    shares = (100 * flops / ms / 1307.4e9, 100 * size / ms / 5.3e9)
    assert (found["compute_pct_of_peak"], found["memory_bw_pct_of_peak"]) == pytest.approx(shares)
    assert (found["pct_of_roofline"], 100 * found["lower_bound_ms"] / ms) == pytest.approx([max(shares)] * 2)
    assert found["bound"] == ("compute" if flops / size > found["ridge_point"] else "memory")
    assert bool(found["warnings"]) == (max(shares) > 100.05)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--gpu H1000 -f 1 -b 1", "no GPU 'H1000'"),
        ("--gpu T4 -f 1 -b 1 -d bf16", "T4 has no peak for bf16"),
        ("--gpu T4 -f 1", "needs --bytes"),
        ("--gpu T4 -f 1 -b 1 -t 0", "--time-ms"),
        ("--gpu T4 -f nan -b 1", "--flops"),
        ("--gpu T4 -f 1e300 -b 1", "--flops"),
        ("--gpu T4 --plot chart.png", ".svg"),
    ],
)
def test_bad_figures_are_refused(wafer, words, message):
    found = wafer.json("roofline", *words.split())
    assert (found["exit"], message in found["error"]["message"]) == (2, True), found


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("NVIDIA H100 80GB HBM3", "H100"),
        ("NVIDIA H100 PCIe", "H100-PCIe"),
        ("h100 nvl", "H100-NVL"),
        ("NVIDIA A100-SXM4-40GB", "A100-40GB"),
        ("NVIDIA A100 80GB PCIe", "A100-PCIe"),
        ("Tesla T4", "T4"),
        ("NVIDIA L4", "L4"),
        ("NVIDIA GeForce RTX 4090", "RTX-4090"),
        ("rtx5090", "RTX-5090"),
        ("AMD Instinct MI300X VF", "MI300X"),
        ("AMD Instinct MI250X/MI250", "MI250X-GCD"),
        ("NVIDIA GeForce RTX 4090 Laptop GPU", None),
    ],
)
def test_names_match_as_drivers_give_them(wafer, name, row):
    assert wafer.json("gpus", "show", name).get("id") == row


def test_every_row_has_its_figures_and_a_source(wafer):
    gpus = wafer.json("baseline", "hardware")["gpus"]
    wanted = "H100 H100-PCIe H100-NVL H200 A100 B200 L40S L4 T4 RTX-4090 RTX-5090 MI100 MI210 MI250 MI250X MI300A"
    assert {gpu["id"] for gpu in gpus} >= {*wanted.split(), "MI300X", "MI325X", "MI355X"}
    for gpu in gpus:
        assert gpu["source"]
        assert gpu["peaks"]["fp16"] > gpu["peaks"]["fp32"] > 0
        assert min(gpu["bandwidth"], gpu["l2_mib"], gpu["units"], gpu["limits"]["max_warps"]) > 0


def test_a_user_adds_a_gpu_and_changes_one(fresh):
    own_table(fresh, "version: 1\ngpus:\n  Mine: {like: L4, peaks: {half: 100}}\n  h100: {bandwidth: 3000}\n")
    mine, changed = (roofline(fresh, *MATMUL, gpu=gpu) for gpu in ("mine", "H100"))
    assert (mine["peak_tflops"], mine["peak_memory_bw_tbps"]) == (100, 0.3)
    assert (changed["peak_tflops"], changed["peak_memory_bw_tbps"]) == (989.4, 3)


@pytest.mark.parametrize(
    ("row", "message"),
    [("{bandwith: 3}", "no key 'bandwith'"), ("{like: L4, bandwidth: -3}", "above 0"), ("{bandwidth: 3}", "'peaks'")],
)
def test_a_bad_row_is_named(fresh, row, message):
    own_table(fresh, f"version: 1\ngpus:\n  Mine: {row}\n")
    error = fresh.json("gpus", "list")["error"]["message"]
    assert ("gpus.yaml: the GPU 'Mine'" in error, message in error) == (True, True), error


def test_the_chart_has_the_kernel_under_the_roof_and_a_name_stays_text(fresh):
    own_table(fresh, "version: 1\ngpus:\n  <b>&x: {like: H100}\n")
    roofline(fresh, *MATMUL, "--time-ms", 0.142, "--plot", "out/chart.svg", gpu="<b>&x")
    chart = ElementTree.parse(fresh.folder / "out/chart.svg").getroot()
    flat = [line for line in chart.iterfind("{*}line") if line.get("stroke-width")][-1]
    point = chart.find("{*}circle")
    assert float(point.get("cy")) > float(flat.get("y1"))
    assert float(point.get("cx")) > float(flat.get("x1"))
    assert "Roofline of <b>&x, fp16" in chart.itertext()


def test_a_machines_own_ceilings_are_measured(wafer):
    found = wafer.json("roofline", "--measure", *MATMUL, "--gpu", "H100")
    assert (found["ceilings"], found["dtype"], found["gpu"][:11]) == ("measured", "fp32", "one core of")
    assert found["ridge_point"] == pytest.approx(found["peak_tflops"] / found["peak_memory_bw_tbps"])
    assert "--gpu H100 is not used" in found["warnings"][0]
