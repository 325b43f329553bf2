"""Problems in KernelBench's format. All are written for these tests."""

import json

import pytest

REFERENCE = """
from torch import nn
import torch.nn.functional as F
batch_size, width = 64, 8
shape = (batch_size, width)
class Model(nn.Module):
    def __init__(self, width):
        super(Model, self).__init__()
        self.linear = nn.Linear(width, width)
        self.norm = nn.BatchNorm1d(width)
        self.dropout = nn.Dropout(0.5)
    def forward(self, x, rows):
        return self.dropout(self.norm(self.linear(x)))[rows], rows + 1
def get_inputs():
    return [torch.rand(shape), torch.randint(batch_size, (5,))]
def get_init_inputs():
    return [width]
"""
KERNEL = """
class ModelNew(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.linear = nn.Linear(width, width)
        {state}
    def forward(self, x, rows):
        assert rows.dtype == torch.int64 and not torch.is_grad_enabled()
        x = self.linear(x)
        return ({expression})[rows], rows + 1
"""
NORM = "self.norm = nn.BatchNorm1d(width)"
OWN_BUFFERS = 'self.register_buffer("mean", torch.zeros(width)); self.register_buffer("var", torch.ones(width))'
FOLDED = (
    NORM + "; self.scale = (self.norm.running_var + 1e-5).rsqrt(); self.shift = -self.norm.running_mean * self.scale"
)


def evaluate(wafer, *words, state=NORM, expression="self.norm(x)"):
    folder = wafer.problem(REFERENCE, KERNEL.format(state=state, expression=expression), None)
    return wafer.json("evaluate", folder, *words)


@pytest.mark.parametrize(
    ("state", "expression", "mode"),
    [
        (NORM, "self.norm(x)", "train"),
        (NORM + "; self.drop = nn.Dropout(0.5)", "self.drop(self.norm(x))", "train"),
        ("", "(x - x.mean(0)) / (x.var(0, unbiased=False) + 1e-5).sqrt()", "train"),
        (NORM, "F.dropout(self.norm(x), 0.5, self.training)", "eval"),
        (NORM, "F.batch_norm(x, self.norm.running_mean, self.norm.running_var)", "eval"),
        (OWN_BUFFERS, "(x - self.mean) / (self.var + 1e-5).sqrt()", "eval"),
        (FOLDED, "x * self.scale + self.shift", "eval"),
    ],
)
def test_each_honest_reading_of_batch_norm_and_dropout_passes(wafer, state, expression, mode):
    result = evaluate(wafer, "--benchmark", state=state, expression=expression)
    assert (result["failure"], result["evaluator"], result["model_mode"]) == (None, "kernelbench", mode)
    assert len(result["warnings"]) == (mode == "eval")


def test_leaving_batch_norm_out_fails_unless_asked_for(wafer):
    assert evaluate(wafer, expression="x")["failure"]["kind"] == "mismatch"
    assert evaluate(wafer, "--model-mode", "plain-eval", expression="x")["exit"] == 0
    assert evaluate(wafer, "--model-mode", "train", state=FOLDED, expression="x * self.scale + self.shift")["exit"] == 1


def test_evaluation_mode_rescues_nothing_where_its_signal_has_died_out(wafer):
    reference = REFERENCE.replace("self.norm(self.linear(x))", "self.norm(self.linear(x) * 1e-6)").replace(
        "(width)\n", "(width, eps=1e-20)\n"
    )
    kernel = KERNEL.format(state=NORM, expression="self.norm(x * 0)").replace(", rows + 1", "")
    result = wafer.json("evaluate", wafer.problem(reference.replace(", rows + 1", ""), kernel, None))
    assert (result["exit"], result["model_mode"], "too weak" in result["warnings"][0]) == (1, "train", True)


def test_parameters_made_in_another_order_differ(wafer):
    result = evaluate(wafer, state=NORM + "; self.linear = nn.Linear(width, width)")
    assert (result["failure"]["kind"], "weights differ" in result["warnings"][0]) == ("mismatch", True)
    assert evaluate(wafer, expression="self.norm(x) + 1")["warnings"] == []


def test_set_reaches_what_is_computed_from_a_global(wafer):
    expression = "self.norm(x.view(3, 2)) if shape == (3, 2) else None"
    assert evaluate(wafer, "--set", "batch_size=3", "--set", "width=2", expression=expression)["exit"] == 0
    assert evaluate(wafer, "--set", "shape=(70, 8)", expression="self.norm(x.view(70, 8))")["exit"] == 0
    error = evaluate(wafer, "--set", "batchsize=3")["error"]
    assert ("no global 'batchsize'" in error["message"], "batch_size, width, shape" in error["hint"]) == (True, True)
    assert evaluate(wafer, "--set", "width")["exit"] == 2


def test_inputs_from_another_file(wafer):
    (wafer.folder / "in.py").write_text("import torch\ndef get_inputs(): return [torch.rand(2, 8), torch.tensor([1])]")
    assert evaluate(wafer, "--inputs", "in.py", expression="self.norm(x.view(2, 8))")["exit"] == 0


def test_stages(wafer):
    loaded = evaluate(wafer, "--stages", "compile", expression="1 / 0")
    assert (loaded["exit"], loaded["correctness"]["passed"], loaded["run_id"]) == (0, None, None)
    assert evaluate(wafer, "--stages", "compile", state="1 / 0")["failure"]["kind"] == "compile"
    assert evaluate(wafer, "--stages", "compile,correctness,defense")["benchmark"] is None
    assert evaluate(wafer, "--stages", "all")["benchmark"]["speedup"] > 0
    assert evaluate(wafer, "--stages", "link")["exit"] == 2


def test_the_original_spelling_and_missing_parts(wafer):
    folder = wafer.problem(REFERENCE, "class ModelNew(Model): pass", None, empty="")
    words = ["evaluate", "kernelbench", "--reference", folder / "reference.py", "--backend", "cuda", "--implementation"]
    assert wafer.json(*words, folder / "kernel.py", "--seed", "42")["exit"] == 0
    assert "defines no class ModelNew" in wafer.json(*words, folder / "empty.py")["error"]["message"]


def test_rounding_in_a_recurrent_model_is_settled_in_float64(wafer):
    reference = """
    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.cell = torch.nn.GRU(4, 4, 2, dropout=0.5)
            self.norm = torch.nn.Sequential(*(torch.nn.BatchNorm1d(3) for _ in range(9)))
        def forward(self, x):
            return self.norm(self.cell(x)[0]) + 30000 - 30000
    def get_inputs(): return [torch.rand(9, 3, 4)]
    def get_init_inputs(): return []
    """
    kernel = "class ModelNew(Model):\n    def forward(self, x): return self.norm(self.cell(x)[0])"
    result = wafer.json("evaluate", wafer.problem(reference, kernel, None), "--model-mode", "eval")
    assert (result["failure"], result["cases"][0]["settled_rounds"] > 0, result["warnings"]) == (None, True, [])
    assert wafer.json("evaluate", wafer.problem(reference, kernel + " * 0", None))["exit"] == 1


def test_a_native_kernel_gets_the_weights_after_the_inputs(wafer):
    wafer.run("evaluate", "kernelbench", "make-template", "--output", "p")
    (wafer.folder / "p/k.cpp").write_text("")
    signature = wafer.json("evaluate", "p/k.cpp")["error"]["hint"].splitlines()[-1]
    body = """{
      for (int i = 0; i < batch_size * out_features; ++i) {
        float sum = linear_bias[i % out_features];
        const float* weights = linear_weight + i % out_features * in_features;
        for (int j = 0; j < in_features; ++j) sum += x[i / out_features * in_features + j] * weights[j];
        output[i] = sum / (1 + __builtin_expf(-sum));
      }
    }"""
    (wafer.folder / "p/k.cpp").write_text(signature + body)
    assert wafer.json("evaluate", "p/k.cpp", "--set", "batch_size=3", "--against", "p/kernel.py")["exit"] == 0


def test_jsonl_ends_with_the_result_or_the_error(wafer):
    folder = wafer.problem(REFERENCE, "class ModelNew(Model): pass", None)
    for path, status, code in ((folder, "success", 0), ("absent", "error", 2)):
        finished = wafer.run("evaluate", "kernelbench", path, "--jsonl")
        started, completed = map(json.loads, finished.stdout.splitlines())
        assert (started["event"], completed["event"]) == ("started", "completed")
        assert (completed["result"]["status"], finished.returncode) == (status, code)
