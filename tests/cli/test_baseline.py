"""`wafer baseline`, on the CPU and on the kernels of real traces."""

import pytest

from traces import DATA, needs_samples, save, training_step

QUICK = ("--runs", 2, "--warmup", 0)


def baseline(wafer, operation, shapes, *words, **options):
    named = [word for shape in shapes.split() for word in ("--shape", shape)]
    return wafer.json("baseline", "run", operation, *named, *words, **options)


def counted(wafer, operation, shapes):
    found = baseline(wafer, operation, shapes, "-d", "fp32", "--no-kernels", *QUICK)
    assert found["exit"] == 0, found
    return found


def test_the_manuals_product_gives_a_lower_bound_and_no_share_of_a_gpu(wafer):
    shapes = "A=1024,1024 B=1024,1024"
    found = baseline(
        wafer, "torch.matmul(A, B)", shapes, "--hardware", "H100", "--no-kernels", "--runs", 1, "--warmup", 0
    )
    assert (found["device"], found["dtype"], found["flops"]) == ("cpu", "float16", 2_147_483_648)
    assert found["bytes"] == {"input": 4_194_304, "output": 2_097_152, "total": 6_291_456}
    roofline = found["roofline"]
    assert round(roofline["arithmetic_intensity"], 1) == 341.3
    assert roofline["lower_bound_ms"] == pytest.approx(2_147_483_648 / 989.4e9)
    assert [roofline[key] for key in ("achieved_tflops", "compute_pct_of_peak", "pct_of_roofline")] == [None] * 3


def test_a_cpu_gives_the_chain_of_operators(wafer):
    found = baseline(wafer, "torch.matmul(A, A)", "A=8,8")
    assert (found["timing"]["runs"], found["roofline"]["hardware"]) == (100, None)
    assert [(op["name"], op["depth"]) for op in found["operators"]] == [("aten::matmul", 0), ("aten::mm", 1)]
    assert found["timing"]["min_ms"] <= found["timing"]["median_ms"] <= found["timing"]["max_ms"]


@pytest.mark.parametrize(
    ("operation", "shapes", "flops"),
    [
        ("A @ B", "A=3,5,7 B=7,11", 2 * 3 * 5 * 7 * 11),
        ("A @ x", "A=5,7 x=7", 70),
        ("F.linear(x, W, b)", "x=5,7 W=11,7 b=11", 2 * 5 * 7 * 11 + 55),
        ("torch.einsum('bhqd,bhkd->bhqk', query, key)", "query=2,3,5,7 key=2,3,11,7", 2 * 6 * 5 * 11 * 7),
        ("F.conv2d(X, W, stride=2, padding=1, groups=2)", "X=2,4,9,9 W=6,2,3,3", 2 * 2 * 6 * 25 * 18),
        ("F.conv_transpose1d(X, W, stride=2)", "X=2,4,9 W=4,6,3", 2 * 2 * 4 * 9 * 18),
        ("F.scaled_dot_product_attention(q, k, k)", "q=2,3,16,8 k=2,3,32,8", 4 * 6 * 16 * 32 * 8),
        ("F.scaled_dot_product_attention(q, q, q, is_causal=True)", "q=2,3,16,8", 2 * 6 * 16 * 16 * 8),
        ("F.scaled_dot_product_attention(q, k, k, is_causal=True)", "q=1,1,4,8 k=1,1,128,8", 4 * 8 * 8),
        ("F.max_pool2d(X, 2)", "X=1,3,8,8", 192),
        ("F.cross_entropy(X, y)", "X=5,7 y=5:int64", 180),
        ("torch.relu(A + b)", "A=5,1 b=7", 70),
        ("A.sum(0)", "A=5,7", 35),
        ("torch.softmax(X, dim=-1)", "X=5,7", 175),
        ("F.layer_norm(X, [7], w, w)", "X=5,7 w=7", 7 * 35),
        ("A.T.contiguous()", "A=5,7", 0),
    ],
)
def test_flops_are_counted(wafer, operation, shapes, flops):
    assert counted(wafer, operation, shapes)["flops"] == flops


def test_what_has_no_formula_is_unknown_until_the_user_gives_one(fresh):
    found = counted(fresh, "A.sort().values + 1", "A=8")
    assert (found["flops"], found["uncounted_operators"]) == (None, ["aten::sort"])
    assert found["roofline"]["arithmetic_intensity"] is None
    (fresh.home / "config").mkdir(exist_ok=True)
    (fresh.home / "config/flops.yaml").write_text("version: 1\nformulas:\n- {flops: 3 * numel(0), of: [sort]}")
    assert counted(fresh, "A.sort().values + 1", "A=8")["flops"] == 32


def test_an_index_is_valid_and_reads_only_its_rows(wafer):
    found = counted(wafer, "W[idx]", "W=1000,16 idx=4:int64")
    assert (found["bytes"]["input"], found["bytes"]["output"]) == (4 * 16 * 4 + 4 * 8, 4 * 16 * 4)


def test_an_update_in_place_moves_only_its_rows_and_the_peak_is_that_of_the_arithmetic(wafer):
    found = counted(wafer, "cache.index_copy_(0, i, v)", "cache=1000,16 i=4:int64 v=4,16")
    assert (found["bytes"]["input"], found["bytes"]["output"]) == (4 * 16 * 4 + 4 * 8, 4 * 16 * 4)
    assert "'i' is drawn below 4" in found["warnings"][0]
    found = baseline(wafer, "x @ W.float()", "x=2,64:fp32 W=64,64:int8", "--hardware", "H100", *QUICK)
    assert found["roofline"]["dtype"] == "fp32"


@pytest.mark.parametrize("sizes", ["3x5", "3, 5", "[3,5]", "(3, 5)", "3 5", "3×5", "torch.Size([3, 5])", "3X5"])
def test_shapes_are_taken_as_typed(wafer, sizes):
    found = wafer.json("baseline", "run", "A + 1", "-s", f"A={sizes}", *QUICK)
    assert found["shapes"] == {"A": [3, 5]}


def test_several_types_give_one_table(wafer):
    words = (
        "baseline",
        "run",
        "A + 1",
        "-s",
        "A=100",
        "-d",
        "torch.float16",
        "-d",
        "FP32,half",
        "-d",
        "double",
        *QUICK,
    )
    found = [(variant["dtype"], variant["bytes"]["total"]) for variant in wafer.json(*words)["variants"]]
    assert found == [("float16", 400), ("float32", 800), ("float64", 1600)]
    table = wafer.run(*words).stdout.split("\n\n")[1].splitlines()
    assert [line.split()[0] for line in table] == ["Type", "float16", "float32", "float64"]


@pytest.mark.big
def test_torch_compile_is_timed_beside_eager(wafer):
    eager, compiled = baseline(wafer, "(A + 1).relu()", "A=100", "-d", "fp32", "--compile", *QUICK)["variants"]
    assert (eager["mode"], compiled["mode"], compiled["flops"]) == ("eager", "compiled", 200)
    assert ["aten::relu" in str(variant["operators"]) for variant in (eager, compiled)] == [True, False]


@pytest.mark.parametrize(
    ("operation", "shapes", "status", "message"),
    [
        ("A @ B", "A=4,4", 2, "uses 'B', which is not defined"),
        ("A @ B", "A=4,5 B=4,5", 2, "cannot be multiplied"),
        ("A.softmax", "A=4", 2, "does not call it"),
        ("A +", "A=4", 2, "not one Python expression"),
        ("A", "A=1,024", 2, "'024' where a size"),
        ("A", "A=4 A=5", 2, "twice"),
        ("A", "A=4:fp17", 2, "fp17"),
        ("A", "A;x=4", 2, "NAME=SIZES"),
        ("A + 1", "A=1000000,1000000,1000", 3, "do not fit"),
    ],
)
def test_a_mistake_gets_one_line(wafer, operation, shapes, status, message):
    found = baseline(wafer, operation, shapes)
    said = found["error"]["message"]
    assert (found["exit"], message in said, "\n" in said) == (status, True, False), said


def test_a_call_that_hangs_is_ended(wafer):
    found = baseline(wafer, "__import__('time').sleep(600)", "A=1", "--timeout", 1)
    assert "did not return within 1 s (--timeout)" in found["error"]["message"]


def test_an_answer_is_cached_until_something_changes(fresh):
    def run(*words, shapes="A=8", **options):
        return baseline(fresh, "A + 1", shapes, *QUICK, *words, **options)

    first, again = run(), run("--hardware", "L4")
    assert (first["cached"], again["cached"], again["timing"]) == (False, True, first["timing"])
    assert fresh.run("baseline", "run", "A + 1", "-s", "A=8", *QUICK).stdout.startswith("CACHED")
    assert run(env={"PYTHONPATH": "/elsewhere"})["cached"], "the harness finds the same device and PyTorch"
    assert not any(found["cached"] for found in (run("--no-cache"), run("-d", "bf16"), run(shapes="A=9")))

    for file in (fresh.home / "cache/baseline").iterdir():
        file.write_text(file.read_text().replace(first["environment"]["torch"], "1.0"))
    assert not run()["cached"]
    for file in (fresh.home / "cache/baseline").iterdir():
        file.write_text("{")
    assert (run()["cached"], run()["cached"]) == (False, True)


def test_a_made_problem_passes_and_is_not_overwritten(wafer):
    words = ("W[idx].softmax(-1)", "W=50,16 idx=9:int64", "--make-problem", "made", *QUICK)
    assert baseline(wafer, *words)["exit"] == 0
    (case,) = wafer.json("evaluate", "made", "--benchmark", "--benchmark-seconds", 0.2, "--hardware", "H100")["cases"]
    assert (case["passed"], case["roofline"]["flops"], case["roofline"]["pct_of_roofline"]) == (True, 720, None)

    (wafer.folder / "made/kernel.py").write_text("mine")
    assert (baseline(wafer, *words)["exit"], (wafer.folder / "made/kernel.py").read_text()) == (2, "mine")


def test_the_kernels_of_an_operator_are_grouped_by_their_launch(wafer):
    path = save(wafer, training_step())
    found = wafer.json("baseline", "kernels", path, "aten::linear")["kernels"]
    assert [(k["name"], k["duration_us"], k["grid"]) for k in found] == [
        ("gemm", 10.5, [16, 1, 1]),
        ("gemm", 9, [24, 1, 1]),
    ]
    assert wafer.json("baseline", "kernels", path, "x' OR 1 --")["exit"] == 2


@needs_samples
@pytest.mark.parametrize(
    ("gpu", "library", "total_us"), [("h100", "cuBLAS", 6668.68), ("mi300x", "hipBLASLt or rocBLAS", 8663.62)]
)
def test_the_kernels_of_real_products(wafer, gpu, library, total_us):
    found = wafer.json("baseline", "kernels", DATA / f"traces/qwen0.5b_{gpu}.json.gz", "aten::mm")
    first = found["kernels"][0]
    assert (found["calls"], first["library"]) == (96, library)
    assert 96 * sum(kernel["duration_us"] for kernel in found["kernels"]) == pytest.approx(total_us, abs=0.01)
    assert sum(kernel["share_pct"] for kernel in found["kernels"]) == pytest.approx(100)
    if gpu == "h100":
        assert (first["block"], first["registers_per_thread"]) == ([384, 1, 1], 168)
