"""`wafer trace extract`."""

import ast
import json
import runpy

import pytest
import torch
import torch.nn.functional as F

from runs import Run, answer, shapes
from traces import DATA, kernel, needs_samples, save, x


def extract(wafer, path, *words):
    return answer(wafer, "trace", "extract", path, "-o", "out", *words)


def load(wafer, problem):
    """The inputs of a problem's first case, and its reference."""
    folder = wafer.folder / problem["folder"]
    module = runpy.run_path(folder / "reference.py")
    case = json.loads((folder / "test_cases.json").read_text())["tests"][0]
    return module["generate_input"](**{key: case[key] for key in case if key != "name"}), module["ref_kernel"]


def rand(*shape):
    return torch.rand(shape) + 0.5


A, IMAGE, HEADS, INDEX = rand(4, 6), rand(2, 4, 8, 8), rand(2, 4, 8, 16), torch.tensor([[3, 0, 1]])
aten = torch.ops.aten
CALLS = {
    "mm": (torch.mm, A, rand(5, 6).T),
    "addmm": (lambda *t: torch.addmm(*t, beta=2, alpha=0.5), rand(5), A, rand(6, 5)),
    "add_": (lambda a, b: a.add_(b, alpha=3), A.clone(), rand(6).expand(4, 6)),
    "div": (torch.div, A.bfloat16(), A.bfloat16()),
    "pow": (lambda a: a**2.5, A),
    "clamp": (lambda a: a.clamp(max=1), A),
    "where": (torch.where, A > 1, A, A),
    "masked_fill_": (lambda a, m: a.masked_fill_(m, -torch.inf), A.clone(), A > 1),
    "addcdiv": (lambda *t: torch.addcdiv(*t, value=2), A, A, A),
    "leaky_relu": (lambda a: F.leaky_relu(a, 0.25), A),
    "gelu": (F.gelu, A),
    "threshold_backward": (lambda a, b: aten.threshold_backward(a, b, 1), A, A),
    "copy_": (torch.Tensor.copy_, A.half(), A[:, :1]),
    "mean": (lambda a: a.mean(-1, keepdim=True), A),
    "sum": (torch.sum, A),
    "argmax": (lambda a: a.argmax(1), A),
    "cumsum": (lambda a: a.cumsum(1), A),
    "_softmax": (lambda a: a.softmax(0), A),
    "_softmax_backward_data": (lambda a, b: aten._softmax_backward_data(a, b, 1, torch.float32), A, A),
    "native_layer_norm": (lambda a, w: F.layer_norm(a, [6], w), A, rand(6)),
    "native_group_norm": (lambda a, w: F.group_norm(a, 2, w), IMAGE, rand(4)),
    "native_batch_norm": (F.batch_norm, IMAGE, rand(4), rand(4)),
    "convolution": (lambda a, w: F.conv2d(a, w, stride=2, padding=1, groups=2), IMAGE, rand(6, 2, 3, 3)),
    "convolution_backward": (
        lambda *t: aten.convolution_backward(*t, [0], [1, 1], [0, 0], [1, 1], False, [0, 0], 1, [False, True, False])[
            1
        ],
        *(IMAGE, IMAGE, rand(4, 4, 1, 1)),
    ),
    "max_pool2d_with_indices": (lambda a: F.max_pool2d(a, 3, 2, 1, return_indices=True)[0], IMAGE),
    "scaled_dot_product_attention": (lambda *t: F.scaled_dot_product_attention(*t, is_causal=True), *[HEADS] * 3),
    "index_select": (lambda a, i: a.index_select(0, i), A, INDEX[0]),
    "gather": (lambda a, i: a.gather(1, i), A, INDEX),
}


@pytest.mark.parametrize("name", CALLS)
def test_what_pytorch_records_is_rebuilt_as_the_same_call(wafer, name):
    """The operator is real, from the CPU's profiler. Its launch and its kernel are stand-ins."""
    function, *tensors = CALLS[name]
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], record_shapes=True) as profiler:
        function(*tensors)
    profiler.export_chrome_trace(str(wafer.folder / "real.json"))
    recorded = json.loads((wafer.folder / "real.json").read_text())["traceEvents"]
    names = ("aten::batch_norm", f"aten::{name}")
    found = [next((event for event in recorded if event["name"] == wanted), None) for wanted in names]
    events = [event | {"ts": i, "dur": 10 - 2 * i, "pid": 1, "tid": 1} for i, event in enumerate(found) if event]
    events += [x("cudaLaunchKernel", 4, 1, "cuda_runtime", correlation=1), kernel("k", 9, 1, correlation=1)]

    (problem,) = extract(wafer, save(wafer, events))["problems"]
    data, reference = load(wafer, problem)
    assert sorted((t.shape, t.stride(), str(t.dtype)) for t in data) == sorted(
        (t.shape, t.stride(), str(t.dtype)) for t in tensors
    )
    mine = reference([t.clone() for t in data])
    assert not (mine := mine[0] if isinstance(mine, list) else mine).isnan().any()
    torch.testing.assert_close(mine, function(*data))


def test_sizes_become_cases_and_the_problem_passes(wafer):
    run = Run().launch("k", 500, "my_ops::secret", shapes([4]))
    for rows, micros in ((8, 10), (16, 90), (8, 10)):
        run.launch("gemm", micros, "aten::mm", shapes([rows, 4], [4, 4]))
    run.launch("k", 5, "aten::relu", shapes([9]))
    found = extract(wafer, run.save(wafer), "--top", 1)
    (problem,) = found["problems"]
    assert [(case["params"]["x0_shape"], case["count"]) for case in problem["cases"]] == [([16, 4], 1), ([8, 4], 2)]
    assert [(row["name"], row["reason"]) for row in found["skipped"]] == [
        ("my_ops::secret", "calls.yaml has no call for it")
    ]
    assert answer(wafer, "evaluate", "out/01-mm")["correctness"]["tests_passed"] == 2

    (wafer.folder / "out/01-mm/kernel.py").write_text("mine")
    assert wafer.json("trace", "extract", "trace.json", "-o", "out")["exit"] == 2
    assert [path.name for path in (wafer.folder / "out").iterdir()] == ["01-mm"]
    assert (wafer.folder / "out/01-mm/kernel.py").read_text() == "mine"


def test_no_text_of_a_trace_reaches_the_code(wafer):
    evil = "0); __import__('os').system('EVIL') #"
    run = (
        Run().launch(evil, 9, f"aten::mm{evil}", shapes([2, 2], [2, 2])).launch("k", 9, "aten::../../EVIL", shapes([2]))
    )
    plain = {"Input Dims": [[2], [2], []], "Input type": ["float", "float", "Scalar"], "Concrete Inputs": ["", "", "3"]}
    for key, value in (
        ("Concrete Inputs", [evil, evil, evil]),
        ("Concrete Inputs", ["", "", '["EVIL"]']),
        ("Input type", [evil, "float", "Scalar"]),
        ("Input Dims", [[evil], [2], []]),
        ("Input Strides", [[evil], evil, []]),
    ):
        run.launch(evil, 1, "aten::add", plain | {key: value})
    found = extract(wafer, run.save(wafer), "--top", 99)
    files = [path for path in (wafer.folder / "out").rglob("*") if path.is_file()]
    assert (len(files), len(found["skipped"]) >= 3) == (3, True)
    assert not any("EVIL" in f"{path}{path.read_text()}" for path in files)
    assert ast.parse((wafer.folder / "out/01-add/reference.py").read_text())


def test_an_argument_that_the_call_would_drop_is_refused(wafer):
    typed = {"Input Dims": [[4], [], [], []], "Input type": ["float", "ScalarList", "Scalar", "Scalar"]}
    run = Run().launch("k", 5, "aten::sum", typed | {"Concrete Inputs": ["", "[0]", "False", "7"]})
    assert "no call for it with these arguments" in wafer.json("trace", "extract", run.save(wafer))["error"]["hint"]


def test_a_user_adds_a_call(fresh):
    path = Run().launch("k", 5, "my_ops::scale", shapes([4], dtype="float")).save(fresh)
    assert "calls.yaml has no call" in fresh.json("trace", "extract", path)["error"]["hint"]
    (fresh.home / "config").mkdir(parents=True, exist_ok=True)
    (fresh.home / "config/calls.yaml").write_text("version: 1\ncalls: [{call: '{0} * 3', of: ['my_ops::scale']}]")
    data, reference = load(fresh, extract(fresh, path)["problems"][0])
    assert torch.equal(reference(data), 3 * data[0])


@needs_samples
@pytest.mark.big
def test_the_problems_of_the_qwen_trace_pass(wafer):
    problems = extract(wafer, DATA / "traces/qwen0.5b_h100.json.gz", "--top", 7)["problems"]
    names = ["mm", "mul", "copy", "scaled_dot_product_attention", "add", "addmm", "cat"]
    assert [problem["folder"][7:] for problem in problems] == names
    for problem in problems:
        last = problem["cases"][-1]["name"]
        assert answer(wafer, "evaluate", problem["folder"], "--case", last, "--rounds", 1)["correctness"]["passed"]
