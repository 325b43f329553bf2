"""Real reports, against what Nsight Compute itself printed for them."""

import json
import math
from pathlib import Path

import pytest

from runs import answer
from traces import DATA

FILES = sorted(DATA.glob("nvidia/ncu/*.ncu-rep*"))
pytestmark = pytest.mark.skipif(not FILES, reason=f"there are no sample reports in {DATA}")
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)


def expected_of(path):
    return json.loads(path.with_suffix(".expected.json").read_text())


def analyze(wafer, path, *words):
    return answer(wafer, "nvidia", "ncu", "analyze", path, *words)


@each_file
def test_names_shapes_metrics_rules_and_occupancy(wafer, path):
    expected, found = expected_of(path), analyze(wafer, path, "--all-metrics")
    assert found["collected_with"] in (expected["collected_with"], "2026.1.0.0")
    assert {name: found["units"][name] for name in expected["units"]} == expected["units"]
    for ours, theirs in zip(found["kernels"], expected["launches"], strict=True):
        keys = ("id", "name", "mangled_name", "grid", "block", "gpu", "compute_capability", "stream")
        assert [ours[key] for key in keys] == [
            theirs[key] for key in ("id", "kernel", "kernel_mangled", "grid", "block", "device", "cc", "stream")
        ]
        measured = {name: value for name, value in theirs["metrics"].items() if not math.isnan(value)}
        collected = {name: value for name in expected["units"] if (value := ours["metrics"].get(name)) is not None}
        assert collected == pytest.approx(measured, abs=0.0051)

        def rules(launch):
            listed = [
                (r["rule"], r["section"], r["type"], r["speedup_type"] or "", r["speedup_pct"] or 0)
                for r in launch["rules"]
            ]
            return sorted(listed)

        for mine, stored in zip(rules(ours), rules(theirs), strict=True):
            assert mine == pytest.approx(stored, abs=0.011)
        assert all(f":{name}:" in str(theirs["nvtx"]) for name in ours["nvtx"])
        assert bool(ours["nvtx"]) == ("nvtx" in theirs)
        if ours["grid_size"]:
            assert ours["occupancy"]["theoretical_pct"] == pytest.approx(ours["theoretical_occupancy_pct"])
            assert ours["occupancy"]["block_limits"]["registers"] == measured["launch__occupancy_limit_registers"]


@each_file
@pytest.mark.parametrize("has_sass", [False, pytest.param(True, marks=pytest.mark.big)])
def test_hot_spots(wafer, path, has_sass):
    page = expected_of(path)["launches"][0].get("source_page")
    source = analyze(wafer, path, "--source", "--launch", 0, "--top", 0)["kernels"][0]["source"]
    if not page:
        assert (source["instructions"], "no samples" in source["notes"][0]) == ([], True)
        return
    assert (source["instruction_count"], source["total_samples"]) == (page["instructions"], page["total_samples"])
    assert [row["samples"] for row in source["instructions"][:5]] == [row["samples"] for row in page["hottest"]]
    by_offset = {row["offset"]: row for row in source["instructions"]}
    for theirs in page["hottest"]:
        ours = by_offset[theirs["offset"]]
        assert ours["samples"] == theirs["samples"]
        assert theirs["executed"] in (ours["executed"], None)  # ncu 2026 shows none for one report that has them
        assert sorted({f"{Path(line['file']).name}:{line['line']}" for line in ours["lines"]}) == theirs["lines"]
        if has_sass:
            # ncu gives a branch's target as an address, and nvdisasm as an offset.
            assert theirs["sass"].partition("BRA")[:2] == ours["sass"].partition("BRA")[:2]


def test_stored_source_and_ptx_are_shown_without_nvdisasm(fresh, tmp_path):
    path = DATA / "nvidia/ncu/2024.1_a100_full_nvtx_source.ncu-rep"
    fresh.env.update(
        PATH=tmp_path, XDG_DATA_HOME=tmp_path, WAFER_PYTHON=tmp_path / "python", CUDA_HOME=None, CUDA_PATH=None
    )
    source = analyze(fresh, path, "--source")["kernels"][0]["source"]
    assert (source["lines"][0]["line"], source["lines"][0]["text"]) == (556, "__syncthreads();")
    assert source["instructions"][0]["ptx"].startswith("bar.sync")
    assert source["instructions"][0]["sass"] or "pip install nvidia-cuda-nvdisasm" in source["notes"][0]


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("2020.3_rtx3070_full", ["stall"]),
        ("2022.4_a40_full_lineinfo", ["spills", "stall"]),
        ("2024.1_a100_full_nvtx_source", ["grid"]),
        ("2025.2_gh200_basic", ["at_roof"]),
    ],
)
def test_the_findings_of_real_kernels(wafer, name, kinds):
    found = answer(wafer, "analyze", DATA / f"nvidia/ncu/{name}.ncu-rep")
    assert [finding["kind"] for finding in found["findings"]] == kinds


@each_file
def test_a_report_does_not_differ_from_itself(wafer, path):
    found = answer(wafer, "compare", "analyze", path, path, "--fail-above", 0)
    assert (found["change_pct"], found["only_in_a"]) == (0, [])
    assert not any(pair["changes"] or pair["findings_new"] or pair["findings_gone"] for pair in found["operations"])


def test_a_section_has_its_labels_and_rules(wafer):
    path = DATA / "nvidia/ncu/2020.3_rtx3070_full.ncu-rep"
    text = wafer.run("nvidia", "ncu", "analyze", path, "--section", "warp state").stdout
    assert ("Warp Cycles Per Issued Instruction" in text, "WRN CPI Stall 'Barrier'" in text) == (True, True)
    assert "SpeedOfLight" in wafer.json("nvidia", "ncu", "analyze", path, "--section", "nope")["error"]["hint"]
