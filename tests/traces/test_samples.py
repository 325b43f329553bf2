"""Real traces, against what other tools and an independent script found in them."""

import gzip
import json
from decimal import Decimal

import pytest

from traces import DATA, needs_samples, overlaps_in, rows, summary, sums

pytestmark = needs_samples

TRACES = DATA / "traces"
EXACT = [
    expected
    for expected in (json.loads(path.read_text()) for path in sorted(TRACES.glob("expected/*.json")))
    if "exact" in expected
]


@pytest.mark.parametrize("expected", EXACT, ids=lambda expected: expected["file"])
def test_a_json_trace_gives_the_exact_counts_and_sums(wafer, expected):
    path, exact = TRACES / expected["file"], expected["exact"]
    found = summary(wafer, path)
    assert found["slices"] == exact["slice_count"]
    assert found["kernel_count"] == exact["kernel_count"]
    assert sum(row["total_ns"] for row in found["kernels"]) == exact["total_kernel_ns"]
    assert sums(found["kernels"][:5]) == sums(exact["top5_kernels"])
    assert [device["device"] for device in found["devices"]] == exact.get("gpu_pids", [])
    if timeline := exact.get("gpu_timeline_ns"):
        assert [(d["busy_ns"], d["span_ns"]) for d in found["devices"]] == [
            (timeline["busy_time"], timeline["total_time"])
        ]

    stats = found["stats"]
    assert (stats["json_bytes"], stats["json_events"]) == (exact["json_bytes"], exact["events"])
    assert {phase: stats["json_phase_" + phase.strip("()")] for phase in exact["events_by_ph"]} == exact["events_by_ph"]
    assert stats.get("negative_duration", 0) == exact["negative_dur"]
    assert not rows(wafer, path, "SELECT * FROM stats WHERE severity != 'info'")

    by_category = "SELECT ifnull(cat, '(none)'), count(*) FROM slice WHERE {} GROUP BY 1"
    counted = dict(rows(wafer, path, by_category.format("1")))
    assert counted.items() >= exact["x_events_by_cat"].items()
    assert dict(rows(wafer, path, by_category.format("overlaps"))) == exact["partly_overlapping_x_by_cat"]
    unlaunched = rows(wafer, path, "SELECT count(*) FROM gpu_kernel WHERE launch_id IS NULL")
    assert unlaunched == [(exact["kernels_without_launch"],)]
    if not expected["trace_processor"]["error_stats"]:
        assert rows(wafer, path, "SELECT count(*) FROM flow") == [(expected["trace_processor"]["flow_count"],)]


def test_an_operator_has_the_time_that_tracelens_gives_it(wafer):
    sql = "SELECT sum(dur) FROM gpu_work WHERE op_name = 'aten::convolution_backward'"
    assert rows(wafer, TRACES / "ddp_nccl_a100.json.gz", sql)[0][0] == pytest.approx(39_529_077, rel=1e-4)


def test_the_protobuf_trace_agrees_with_perfetto(wafer):
    expected = json.loads((TRACES / "expected/nested_tracks.expected.json").read_text())["trace_processor"]
    path = TRACES / "nested_tracks.perfetto-trace"
    counts = rows(wafer, path, "SELECT (SELECT count(*) FROM slice), (SELECT count(*) FROM flow)")
    assert counts == [(expected["slice_count"], expected["flow_count"])]
    assert sums(summary(wafer, path)["other_slices"][:5]) == sums(expected["top5_slices"])


@pytest.mark.parametrize("path", sorted(DATA.glob("nvidia/nsys/*.sqlite")), ids=lambda path: path.stem)
def test_an_export_gives_the_totals_of_nsys_stats(wafer, path):
    expected = json.loads(path.with_suffix(".expected.json").read_text())
    found = wafer.json("nvidia", "nsys", "analyze", path)

    def theirs(report, name, count, total="Total Time (ns)"):
        return sorted((row[name], row[count], row[total]) for row in expected["reports"][report] or [])

    assert sorted(sums(found["kernels"])) == theirs("cuda_gpu_kern_sum", "Name", "Instances")
    assert sorted(sums(found["api_calls"])) == theirs("cuda_api_sum", "Name", "Num Calls")
    assert sorted(sums(found["copies"])) == theirs("cuda_gpu_mem_time_sum", "Operation", "Count")
    sizes = sorted((row["name"], row["count"], row["bytes"]) for row in found["copies"])
    assert sizes == theirs("cuda_gpu_mem_size_sum", "Operation", "Count", "Total (B)")
    assert len(found["ranges"]) == expected["row_counts"]["nvtx_sum"]
    ranges = {(name.removeprefix(":"), *rest) for name, *rest in theirs("nvtx_sum", "Range", "Instances")}
    assert ranges <= set(sums(found["ranges"]))
    assert any("graph launches" in warning for warning in found["warnings"]) == ("graph" in path.name)


def rocprofv3_cases():
    path = DATA / "amd/rocprofv3/expected.json"
    return json.loads(path.read_text()).items() if path.exists() else []


@pytest.mark.parametrize(("name", "expected"), rocprofv3_cases(), ids=[name for name, _ in rocprofv3_cases()])
def test_rocprofv3_output_gives_its_totals(wafer, name, expected):
    found = wafer.json("amd", "rocprof-sdk", "analyze", DATA / "amd/rocprofv3" / name)
    if "counter_sums" in expected:
        assert found["kernel_count"] == expected["dispatches"]
        assert {row["name"]: row["sum"] for row in found["counters"]} == pytest.approx(expected["counter_sums"])
    elif "top_kernels_us" in expected:
        assert found["kernel_count"] == expected["kernels"]
        top = [(k["name"], k["total_calls"], round(k["total_duration"] * 1000)) for k in expected["top_kernels_us"]]
        assert sums(found["kernels"][: len(top)]) == top
    else:
        table = found["kernels"] + found["api_calls"] + found["copies"] + found["ranges"]
        totals = (sum(row["count"] for row in table), len(table), sum(row["total_ns"] for row in table))
        assert totals == (expected["events"], expected["distinct"], expected["total_ns"])
        ours = {(row["name"], row["count"], row["total_ns"], row["min_ns"], row["max_ns"]) for row in table}
        assert {tuple(row.values()) for row in expected["top"]} <= ours


def test_the_first_rocprof_gives_its_own_totals(wafer):
    folder = DATA / "amd/rocprof_v1"
    expected = json.loads((folder / "expected.json").read_text())
    found = summary(wafer, folder)
    for ours, theirs in (("kernels", "stats"), ("api_calls", "hip_stats"), ("copies", "copy_stats")):
        assert sums(found[ours]) == [(row["Name"], row["Calls"], row["TotalDurationNs"]) for row in expected[theirs]]
    launches = rows(wafer, folder, "SELECT DISTINCT kind, launch_name FROM gpu_work ORDER BY 1")
    assert launches == [("kernel", "hipLaunchKernel"), ("memcpy", "hipMemcpyWithStream")]


def test_a_timing_tree_gives_each_node(wafer):
    sql = "SELECT count, total_ns, self_ns FROM total WHERE name GLOB '*outer-loop-0' AND rank = 0"
    assert rows(wafer, DATA / "amd/rocprof_sys", sql) == [(3, 35_638_487_535, 1_501_585_375)]


@pytest.mark.parametrize(
    "name",
    [
        "traces/eager_b200.json.gz",
        "traces/qwen0.5b_h100.json.gz",
        "traces/resnet50_2020_bare_array.json.gz",
        "nvidia/nsys/s3.25.0_h100_2gpu_trimmed.sqlite",
        "amd/rocprofv3/constructed_results.db",
        "amd/rocprof_v1/results.json",
    ],
)
def test_an_export_keeps_all_work_and_its_launches(wafer, name):
    assert wafer.json("trace", "export", DATA / name, "-o", "out.json.gz")["exit"] == 0
    sql = "SELECT ts, dur, name, kind, device, stream, launch_name, op_name, annotation_name FROM gpu_work "
    sql += "ORDER BY 1, 2, 3, 4, 5, 6"
    assert rows(wafer, "out.json.gz", sql) == rows(wafer, DATA / name, sql)
    assert (
        overlaps_in(json.loads(gzip.decompress((wafer.folder / "out.json.gz").read_bytes()), parse_float=Decimal)) == 0
    )
