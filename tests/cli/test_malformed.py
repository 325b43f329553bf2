"""Small inputs that once broke a parser. tests/fuzz looks for more."""

from driver import Wafer
from ncu_reports import launch, report
from traces import rows, save


def test_a_trace_may_describe_itself_with_a_number_that_is_not_finite(fresh: Wafer) -> None:
    trace = save(fresh, '{"loss": nan, "traceEvents": [{"ph": "X", "name": "NaN", "ts": 1, "dur": 1}]}')
    assert rows(fresh, trace, "SELECT name FROM slice") == [("NaN",)]


def test_a_case_may_not_have_a_number_that_overflows(fresh: Wafer) -> None:
    problem = fresh.problem("", "", cases=None)
    (problem / "test_cases.json").write_text('[{"n": 1e999}]')
    found = fresh.json("evaluate", problem)
    assert (found["exit"], "test_cases.json:1:8: a number beyond the limit" in found["error"]["message"]) == (2, True)


def test_a_pipeline_with_an_infinite_value_is_summarised_and_saved(fresh: Wafer) -> None:
    step = {"matrix": {"a": "${{ fromJSON('[1e999]') }}"}, "assert": "matrix.a > 1"}
    found = fresh.json("pipeline", "run", save(fresh, {"version": 1, "steps": [step]}, "a.yaml"), "-o", "out.md")
    assert (found["exit"], found["steps"][0]["status"], (fresh.folder / "out.md").exists()) == (0, "success", True)


def test_assembly_whose_last_kernel_has_no_code_and_no_end(fresh: Wafer) -> None:
    source = save(fresh, "k:\n.amdgpu_metadata\namdhsa.kernels: [{.name: k}]\n.end_amdgpu_metadata\n", "a.s")
    (found,) = fresh.json("amd", "isa", "analyze", source)["kernels"]
    assert (found["name"], found["instruction_count"]) == ("k", None)


def test_a_launch_with_a_negative_duration_has_none_and_keeps_its_findings(fresh: Wafer) -> None:
    (fresh.folder / "a.ncu-rep").write_bytes(report(launch(blocks=2, duration_ns=-5e3)))
    found = fresh.json("analyze", "a.ncu-rep")
    assert (found["exit"], found["kernels"][0]["duration_us"], found["findings"][0]["launches"]) == (0, None, 1)
