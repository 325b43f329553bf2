"""What passes and what fails near the edge of the tolerance, and the warnings of a weak test."""

import pytest

from problems import DOUBLE, RIGHT


def problem(wafer, inputs, reference, kernel, extra=""):
    return wafer.problem(
        f"def generate_input():\n    return {inputs}\ndef ref_kernel(x):\n    return {reference}\n{extra}",
        f"def custom_kernel(x):\n    return {kernel}",
    )


# One draw in four is moved so that its sum is nearly zero.
SOMETIMES_CENTRED = "(lambda x: x - x.mean() * (1 - 1e-4) * (torch.rand(()) < 0.25))(torch.randn(4096))"
IN_ANOTHER_ORDER = "x.flip(0).view(64, 64).sum(0).sum()"


@pytest.mark.parametrize(
    ("inputs", "reference", "kernel"),
    [
        (SOMETIMES_CENTRED, "x.sum()", IN_ANOTHER_ORDER),
        (SOMETIMES_CENTRED, "x.sum().item()", IN_ANOTHER_ORDER + ".item()"),
        (SOMETIMES_CENTRED, "x * x.sum()", "x * " + IN_ANOTHER_ORDER),
        ("torch.randn(64, 64).half()", "(x @ x).float()", "x.float() @ x.float()"),
        ("torch.rand(300, 64).bfloat16()", "sum(x)", "x.float().sum(0).bfloat16()"),
        ("torch.randn(8, 512) + 3000", "x - x.mean(1, True)", "x - x.flip(1).view(8, 8, 64).mean(2).mean(1, True)"),
    ],
)
def test_rounding_is_settled_in_the_kernels_favour(wafer, inputs, reference, kernel):
    result = wafer.json("evaluate", problem(wafer, inputs, reference, kernel), "--rounds", 60, "--seed", 1)
    assert result["failure"] is None
    assert result["cases"][0]["settled_rounds"] > 0


@pytest.mark.parametrize(
    ("inputs", "reference", "kernel"),
    [
        (SOMETIMES_CENTRED, "x.sum()", "x[1:].sum()"),
        ("torch.randn(4096)", "x.sum()", "x.bfloat16().float().sum()"),
        ("torch.randn(999)", "x.bfloat16().float()", "x"),  # rounding is the task
        ("torch.randn(999)", "x * torch.rand_like(x)", "x * 0.5"),  # float64 draws other numbers
        ("torch.randn(999)", "(x.view(torch.int32) >> 8).float()", "x"),
        ("torch.randn(64, 64)", "x.masked_fill(x < 0, -1e9)", "x.masked_fill(x < 0, -1e9) + (x > 0)"),
        ("torch.randn(999) * 1e-30", "x * 2", "x"),
        ("torch.randn(999) * 1e30", "x * 2", "x"),
        ("torch.randn(999).double()", "x / 3", "(x.float() / 3).double()"),
        ("torch.randn(999, dtype=torch.cfloat)", "x * 2", "x.conj() * 2"),
        ("torch.randn(999)", "x.to(torch.float8_e4m3fnuz)", "(x * 1.6).to(torch.float8_e4m3fnuz)"),
        ("torch.randn(999)", "x.log()", "x.abs().log()"),
        ("torch.randn(999)", "{'a': x, 'n': 3}", "{'a': x, 'n': 4}"),
    ],
)
def test_a_real_error_is_not_explained_away(wafer, inputs, reference, kernel):
    result = wafer.json("evaluate", problem(wafer, inputs, reference, kernel), "--seed", 1)
    assert result["failure"]["kind"] == "mismatch"


@pytest.mark.parametrize("dtype", ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz"])
def test_fp8_may_round_the_other_way(wafer, dtype):
    folder = problem(wafer, "torch.randn(9999)", f"x.to(torch.{dtype})", f"(x * 1.01).to(torch.{dtype})")
    assert wafer.json("evaluate", folder)["exit"] == 0


def test_tf32_is_named_and_can_be_allowed(wafer):
    tf32 = "((x.view(torch.int32) + 0x1000) & ~0x1FFF).view(torch.float32)"
    folder = problem(wafer, "torch.randn(96, 96)", "x @ x", f"{tf32} @ {tf32}")
    failure = wafer.json("evaluate", folder)["failure"]
    assert failure["mismatch"]["pattern"] == "the error looks like TF32 arithmetic"
    assert "--precision tf32" in failure["hint"]
    assert wafer.json("evaluate", folder, "--precision", "tf32")["exit"] == 0


def test_a_given_tolerance_is_final_but_integers_stay_exact(wafer):
    folder = wafer.problem(DOUBLE, "def custom_kernel(x): return x + x + 0.01")
    assert [wafer.json("evaluate", folder, "--rtol", 0, "--atol", atol)["exit"] for atol in (0.009, 0.011)] == [1, 0]
    integers = problem(wafer, "torch.randint(10**6, 10**7, (9,))", "x", "x + 1")
    assert wafer.json("evaluate", integers, "--rtol", 0.1, "--atol", 5)["exit"] == 1


LOOSE_CHECK = "def check_implementation(x, out): return torch.allclose(out, ref_kernel(x), atol=1e-2), 'differs'"


@pytest.mark.parametrize(
    ("inputs", "reference", "kernel", "extra", "words"),
    [
        ("torch.randn(99)", "x * 0", "x * 0", "", "returns zeros would pass"),
        ("torch.rand(9999)", "x.softmax(0)", "x * 0", LOOSE_CHECK, "returns zeros would pass"),
        ("torch.randn(999) * 5", "x.exp()", "x.exp() * (x > -1)", "", "so zeros there would pass"),
        ("torch.randn(99)", "x * 0 + 1", "x * 0 + 1", "", "hardly changes with the seed"),
        ("torch.manual_seed(0) and torch.randn(99)", "x", "x", "", "hardly changes with the seed"),
        ("torch.randn(64, 64)", "(x - x.mean(0)).sum(0)", "(x - x.mean(0)).flip(0).sum(0)", "", "only rounding noise"),
    ],
)
def test_a_weak_test_passes_with_a_warning(wafer, inputs, reference, kernel, extra, words):
    result = wafer.json("evaluate", problem(wafer, inputs, reference, kernel, extra), "--seed", 1)
    assert result["exit"] == 0
    assert [words in warning for warning in result["warnings"]] == [True]


def test_a_sound_test_has_no_warning(wafer):
    assert wafer.json("evaluate", wafer.problem(DOUBLE, RIGHT))["warnings"] == []
