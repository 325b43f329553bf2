"""rocprof-compute analyze, on made-up workloads whose answers are known."""

import csv
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ncu_reports import launch, report
from runs import answer
from workloads import CU_CYCLES, CUS, CYCLES, GHZ, LAYOUTS, MEMORY_GBPS, NS, dispatch, write_workload

ANALYZE = ("amd", "rocprof-compute", "analyze")
MIXED = [
    dispatch("void gemm<64, 32>(float*) [clone .kd]", 3 * NS, TCC_HIT_sum=CYCLES * 36),
    dispatch("_Z4copyPf.kd", NS // 2, waves_on_chip=400),
    dispatch("void gemm<64, 32>(float*) [clone .kd]", NS),
]


def analyze(wafer, *dispatches, words=(), **more):
    return answer(wafer, *ANALYZE, write_workload(wafer.folder / "w", *dispatches, **more), *words)


def value(found, name):
    return found["speed_of_light"][name]["value"]


def refusal(wafer, *words):
    found = wafer.json(*ANALYZE, *words)
    assert found["exit"] == 2, found
    return f"{found['error']['message']} {found['error']['hint']}"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_figures(wafer, layout):
    wide = answer(wafer, *ANALYZE, write_workload(wafer.folder / "wide", *MIXED))
    write_workload(wafer.folder / "workloads/w/MI300X_A1", *MIXED, layout=layout)
    for path in ("workloads/w", "workloads/w/MI300X_A1/"):
        found = answer(wafer, "rocprof-compute", "analyze", path)
        assert {**found, "file": None} == {**wide, "file": None}
    assert [(one["readable_name"], one["count"], one["total_ns"]) for one in wide["kernels"]] == [
        ("void gemm<64, 32>(float*)", 2, 4 * NS),
        ("copy(float*)", 1, NS // 2),
    ]
    assert (wide["dispatches"], value(wide, "Wavefront Occupancy"), wide["warnings"]) == (3, 1200, [])
    assert answer(wafer, "analyze", "workloads/w")["findings"] == wide["findings"]


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 10**7), st.integers(0, 10**12)), min_size=1, max_size=6))
def test_a_rate_is_a_ratio_of_sums_or_a_mean_of_ratios_over_the_timed_dispatches(wafer, parts):
    made = [dispatch(ns=ns, SQ_INSTS_VALU_MFMA_MOPS_F16=mops) for ns, mops in parts]
    timed = [(ns, 512 * mops) for ns, mops in parts if ns]
    sums, means = (
        value(analyze(wafer, *made, words=["--aggregate", way]), "MFMA FLOPs (F16)") for way in ("sum", "mean")
    )
    if not timed:
        assert (sums, means) == (None, None)
    else:
        assert sums == pytest.approx(sum(flops for _, flops in timed) / sum(ns for ns, _ in timed))
        assert means == pytest.approx(sum(flops / ns for ns, flops in timed) / len(timed))


@pytest.mark.parametrize(
    ("arch", "name", "rate"),
    [("gfx908", "BF16", 512), ("gfx90a", "F16", 1024), ("gfx942", "F16", 2048), ("gfx950", "F6F4", 16384)],
)
def test_matrix_peaks_are_those_of_the_data_sheets(wafer, arch, name, rate):
    assert (
        analyze(wafer, dispatch(), gpu_arch=arch)["speed_of_light"][f"MFMA FLOPs ({name})"]["peak"] == rate * CUS * GHZ
    )


@pytest.mark.parametrize("gpu", ["MI100", "MI210", "MI300X", "MI355X"])
def test_those_peaks_agree_with_the_table_of_gpus(wafer, gpu):
    arch, cus, mhz = {
        "MI100": ("gfx908", 120, 1502),
        "MI210": ("gfx90a", 104, 1700),
        "MI300X": ("gfx942", 304, 2100),
    }.get(gpu, ("gfx950", 256, 2400))
    found = analyze(wafer, dispatch(), gpu_arch=arch, gpu_model=gpu, cu_per_gpu=cus, max_sclk=mhz)
    work = ("--flops", 1e12, "--bytes", 1, "--time-ms", 1000, "--dtype", "bf16")
    tflops = 100 / answer(wafer, "roofline", "--gpu", gpu, *work)["compute_pct_of_peak"]
    assert found["speed_of_light"]["MFMA FLOPs (BF16)"]["peak"] / 1000 == pytest.approx(tflops, rel=1e-3)


@pytest.mark.parametrize(("arch", "read"), [("gfx90a", 6080), ("gfx942", 7360), ("gfx950", 9920)])
def test_each_architecture_counts_reads_in_its_own_way(wafer, arch, read):
    requests = {"TCC_EA0_RDREQ_sum": 100, "TCC_EA0_RDREQ_32B_sum": 10, "TCC_BUBBLE_sum": 20}
    found = analyze(wafer, dispatch(**requests, TCC_EA0_RDREQ_64B_sum=30, TCC_EA0_RDREQ_128B_sum=60), gpu_arch=arch)
    assert (found["roofline"]["hbm_read_bytes"], found["warnings"]) == (read, [])


def test_cycles_are_shared_among_the_dies(wafer):
    made = dispatch(GRBM_GUI_ACTIVE=8 * CYCLES, SQ_VALU_MFMA_BUSY_CYCLES=2 * CU_CYCLES)
    assert value(analyze(wafer, made, num_xcd=8), "MFMA Utilization") == 50


@pytest.mark.parametrize(
    ("kind", "evidence", "changes"),
    [
        ("underused", "the VALU, at 50%", {}),
        ("at_roof", "90% busy", {"TCC_EA0_RDREQ_sum": NS * MEMORY_GBPS * 9 // 640}),
        ("near_roof", "70% busy", {"SQ_VALU_MFMA_BUSY_CYCLES": CU_CYCLES * 28 // 10}),
        ("uncoalesced", "makes 64 accesses", {"TA_TOTAL_WAVEFRONTS_sum": CU_CYCLES // 160}),
        ("bank_conflicts", "50% of", {"SQ_LDS_IDX_ACTIVE": CU_CYCLES // 2, "SQ_LDS_BANK_CONFLICT": CU_CYCLES // 4}),
        ("spills", "640 bytes", {"Scratch_Per_Workitem": 640}),
        ("divergence", "for 16 of", {"SQ_THREAD_CYCLES_VALU": CU_CYCLES * 8}),
        ("matrix_cores", "80% of", {"SQ_INSTS_VALU_FMA_F32": CU_CYCLES * 4 // 10, "SQ_INSTS_LDS": 1000}),
        ("grid", "10 of the 100 CUs", {"Grid_Size": 2560}),
        ("occupancy", "38% of the wave slots", {"Arch_VGPR": 40, "Accum_VGPR": 96, "SQ_WAVE_CYCLES": CU_CYCLES * 3}),
        ("instruction_cache", "50% of", {"SQC_ICACHE_HITS": 5, "SQC_ICACHE_MISSES": 5}),
        ("latency", "75% of", {"SQ_WAIT_ANY": CU_CYCLES * 9 // 2}),
    ],
)
def test_each_fault_leads_the_findings(wafer, kind, evidence, changes):
    found = analyze(wafer, dispatch(**changes))
    first = found["findings"][0]
    assert (first["kind"], evidence in first["evidence"], "{" in str(found["recommendations"])) == (kind, True, False)
    assert wafer.run(*ANALYZE, "w").stdout.splitlines()[2] == "What to look at next"


def test_findings_are_ranked_by_the_time_that_they_could_save(wafer):
    small = dispatch("small", NS // 10, Grid_Size=256)
    conflicts = dispatch("big", SQ_LDS_IDX_ACTIVE=CU_CYCLES // 2, SQ_LDS_BANK_CONFLICT=CU_CYCLES // 8)
    found = analyze(wafer, small, conflicts, conflicts)
    assert [found["findings"][0][key] for key in ("kernel", "kind", "launches")] == ["big", "bank_conflicts", 2]


def test_missing_counters_are_null_and_give_no_verdict_of_idleness(wafer):
    found = analyze(wafer, dispatch(TCC_EA0_RDREQ_sum=None, TCC_HIT_sum=None))
    assert (value(found, "L2 Cache Hit Rate"), found["kernels"][0]["busiest"], found["findings"]) == (None, None, [])


def test_what_cannot_be_true_is_flagged(wafer):
    ceilings = {"MFMAF16Flops": 290_000, "MFMABF16Flops": 160_000, "FP64Flops": 34_000, "HBMBw": 700, "MFMAI8Ops": 0}
    found = analyze(wafer, dispatch(SQ_ACTIVE_INST_SCA=3 * CU_CYCLES), ceilings=ceilings)
    assert [name for name, row in found["speed_of_light"].items() if row["above_peak"]] == ["SALU Utilization"]
    assert [row["name"] for row in found["roofline"]["ceilings"] if row["implausible"]] == [
        "Vector FP64",
        "Matrix BF16",
    ]
    assert re.search("SALU Utilization is at 300% .* 114% of the measured ceiling 'Memory'", str(found["warnings"]))


def test_a_bandwidth_for_one_die_is_replaced_by_the_whole_chips(wafer):
    found = analyze(wafer, dispatch(), cu_per_gpu=304, hbm_bw=665.6)
    assert (found["speed_of_light"]["L2-Fabric Read BW"]["peak"], "666 GB/s" in found["warnings"][0]) == (5300, True)


def test_explain_gives_the_formula_and_the_raw_counts(wafer):
    made = dispatch(SQ_INSTS_VALU_MFMA_MOPS_F16=1000)
    (metric,) = analyze(wafer, made, made, words=["--explain", "mfma flops (f16)"])["explanations"]
    assert (metric["formula"], metric["value"]) == ("512 * SQ_INSTS_VALU_MFMA_MOPS_F16 / ns", pytest.approx(0.512))
    inputs = {row["name"]: (row["mean"], row["sum"]) for row in metric["inputs"]}
    assert (inputs["SQ_INSTS_VALU_MFMA_MOPS_F16"], inputs["cus"]) == ((1000, 2000), (CUS, None))
    assert "executed, not those needed" in wafer.run(*ANALYZE, "w", "--explain", "mfma_f16").stdout
    assert "lds_busy (Utilization)" in refusal(wafer, "w", "--explain", "utilization")
    names = [row["id"] for row in answer(wafer, "amd", "rocprof-compute", "list-metrics")["metrics"]]
    every = answer(wafer, *ANALYZE, "w", *(word for name in names for word in ("--explain", name)))
    assert [one["id"] for one in every["explanations"]] == names


def test_choosing_kernels_dispatches_and_blocks(wafer):
    def ids(*words):
        return [row["id"] for row in analyze(wafer, *MIXED, words=["--list-stats", *words])["dispatch_list"]]

    assert [ids(), ids("-k", "<64, 32>"), ids("-k", "COPY"), ids("-k", "copy,gemm")] == [
        [0, 1, 2],
        [0, 2],
        [1],
        [0, 1, 2],
    ]
    assert [ids("-d", "1-2"), ids("-d", "0,1", "-k", "gemm"), ids("--after", "copy")] == [[1, 2], [0], [2]]
    assert "Its kernels: copy, gemm" in refusal(wafer, "w", "-k", "softmax")
    assert "from 0 to 2" in refusal(wafer, "w", "-d", "7")
    assert "SQ, SQC" in refusal(wafer, "w", "-b", "warp")
    for block, titles in {"TCC": ["L2", "Fabric"], "2": ["Speed-of-Light", "Load"], "lds,16": ["LDS", "L1"]}.items():
        assert re.findall(r"\n\n(.*)\n +Metric ", wafer.run(*ANALYZE, "w", "-b", block).stdout) == titles


@pytest.mark.parametrize("lacking", ["counters", "sysinfo", "formulas"])
def test_with_only_timings_it_gives_those(wafer, lacking):
    folder = write_workload(wafer.folder / "w", *MIXED, gpu_arch="gfx1151" if lacking == "formulas" else "gfx942")
    if lacking == "counters":
        with open(folder / "pmc_perf.csv") as whole, open(folder / "timestamps.csv", "w") as times:
            csv.writer(times).writerows(row[:12] for row in csv.reader(whole))
        (folder / "pmc_perf.csv").unlink()
    (folder / ("sysinfo.csv" if lacking == "sysinfo" else "SQ_LEVEL_WAVES.csv")).unlink()
    found = answer(wafer, *ANALYZE, folder)
    assert ([one["total_ns"] for one in found["kernels"]], found["findings"]) == ([4 * NS, NS // 2], [])
    assert "only timings" in found["warnings"][0] and "4.00 ms" in wafer.run(*ANALYZE, folder).stdout


def resave(folder, cell=str, encoding="utf-8", **dialect):
    for file in folder.iterdir():
        with open(file, newline="") as old:
            rows = list(csv.reader(old))
        with open(file, "w", newline="", encoding=encoding) as new:
            csv.writer(new, **dialect).writerows([rows[0], *([cell(one) for one in row] for row in rows[1:])])


def with_comma(cell):
    return f"{cell},0" if cell.isdigit() and len(cell) < 15 else cell


@pytest.mark.parametrize("layout", ["wide", "long passes"])
@pytest.mark.parametrize(
    "way",
    [
        {"encoding": "utf-8-sig"},
        {"encoding": "utf-16", "delimiter": "\t"},
        {"delimiter": ";", "cell": with_comma},
        {"quoting": csv.QUOTE_ALL, "lineterminator": "\r"},
    ],
    ids=["mark", "utf-16", "semicolons", "quotes"],
)
def test_a_spreadsheets_ways_of_saving_change_nothing(wafer, layout, way):
    before = analyze(wafer, *MIXED, layout=layout, ceilings={"HBMBw": 1500})
    resave(wafer.folder / "w", **way)
    assert answer(wafer, *ANALYZE, wafer.folder / "w") == before


def test_what_a_spreadsheet_lost_is_named(wafer):
    def after(cell):
        resave(write_workload(wafer.folder / "w", *MIXED), lambda text: cell(int(text)) if text.isdigit() else text)
        return wafer.json(*ANALYZE, "w")

    # Each start and its end are rounded apart, which would give a duration of 1,000 s.
    found = after(
        lambda n: (
            n
            if n < 1e15
            else "1.3386E+16"
            if n % 1_000_000_007 == 13_386_742_234_691_895 % 1_000_000_007
            else "1.3387E+16"
        )
    )
    assert (value(found, "VALU FLOPs"), found["kernels"][0]["median_ns"], value(found, "VALU Utilization")) == (
        None,
        None,
        50,
    )
    assert "a spreadsheet has rounded the timestamps" in found["warnings"][0]
    assert "only 15 digits" in after(lambda n: n if n < 1e15 else n // 100 * 100)["warnings"][0]
    assert re.search(r"sysinfo.csv:2: max_sclk is '2,000'", after(lambda n: f"{n:,}")["error"]["message"])


def test_among_semicolons_a_point_before_three_digits_is_not_guessed_at(wafer):
    before = analyze(wafer, dispatch())
    resave(wafer.folder / "w", delimiter=";")
    sysinfo = wafer.folder / "w/sysinfo.csv"
    sysinfo.write_text("sep=;\n" + sysinfo.read_text())
    assert answer(wafer, *ANALYZE, wafer.folder / "w") == before
    sysinfo.write_text(sysinfo.read_text().replace("2000", "2.000"))
    assert "max_sclk is '2.000'" in refusal(wafer, "w")


def test_bad_input_is_named_and_whole_rows_are_kept(wafer):
    folder = write_workload(wafer.folder / "w/A", *MIXED)
    whole = (folder / "pmc_perf.csv").read_text()
    (folder / "pmc_perf.csv").write_text(whole[:-40])
    found = answer(wafer, *ANALYZE, "w")
    assert (found["dispatches"], "cut off" in found["warnings"][0]) == (2, True)
    for content, cause in {
        "": "is empty",
        "a,b\n1,2\n": "no column Kernel_Name",
        whole.split("\n")[0]: "no dispatch",
    }.items():
        (folder / "pmc_perf.csv").write_text(content)
        assert cause in refusal(wafer, "w")
    write_workload(wafer.folder / "w/B", *MIXED)
    assert "Name one of them: w/A, w/B" in refusal(wafer, "w")
    assert "has no pmc_perf.csv" in refusal(wafer, ".") and "No such file" in refusal(wafer, "absent")


def test_users_add_metrics_and_findings_and_are_told_of_mistakes(fresh):
    write_workload(fresh.folder / "w", dispatch(MY_COUNTER=80_000))

    def with_file(**content):
        (fresh.home / "config").mkdir(parents=True, exist_ok=True)
        (fresh.home / "config/rocprof_compute.yaml").write_text(json.dumps({"version": 1, **content}))
        return fresh.json(*ANALYZE, "w")

    rule = {"when": "mine > 1", "gain": "10 * mine", "title": "Mine", "evidence": "It is {mine}."}
    found = with_file(panels={"own": {"mine": {"value": "MY_COUNTER", "per": "SQ_WAVES"}}}, findings={"own": rule})
    assert (found["panels"]["own"]["mine"]["value"], found["recommendations"][0].strip()) == (
        2,
        "Mine (could save about 20%). It is 2.",
    )
    for formula, warned in [("MY_COUNTER", []), ("either(NEW, MY_COUNTER)", []), ("MY_CONTER", ["MY_CONTER"])]:
        warnings = with_file(panels={"own": {"mine": {"value": formula, "per": "SQ_WAVES"}}})["warnings"]
        assert [line.rpartition(": ")[2] for line in warnings if "rocprof_compute.yaml" in line] == warned
    for content, cause in [
        ({"terms": {"cycles": "cu_cycles"}}, "terms go in a circle"),
        ({"terms": {"cycles": "2 * cycels"}}, "not cycels, at column 5"),
        ({"panels": {"own": {"mine": {"value": "ns", "pre": "ns"}}}}, "mine: 'pre' is none of"),
        ({"panels": {"own": [1]}}, "not laid out"),
        ({"findings": {"own": {"when": "1 +"}}}, "own: the formula"),
    ]:
        message = with_file(**content)["error"]["message"]
        assert cause in message and "rocprof_compute.yaml" in message


def test_two_workloads_are_compared_and_gated(wafer):
    conflicts = {"SQ_LDS_IDX_ACTIVE": CU_CYCLES // 2, "SQ_LDS_BANK_CONFLICT": CU_CYCLES // 4}
    write_workload(wafer.folder / "a", dispatch("void gemm<64>()", **conflicts), dispatch("old"), dispatch("older"))
    write_workload(wafer.folder / "b", dispatch("void gemm<128>() (.kd)", 2 * NS, Arch_VGPR=64), layout="long")
    found = wafer.json("compare", "analyze", "a", "b", "--fail-above", "50%")
    (pair,) = found["operations"]
    assert (found["exit"], found["change_pct"], found["only_in_a"]) == (1, 100, ["old", "older"])
    assert (pair["a"]["total_ns"], [one["kind"] for one in pair["findings_gone"]]) == (NS, ["bank_conflicts"])
    assert {"name": "Registers", "a": 32, "b": 64, "unit": ""} in pair["changes"]


def test_a_workload_and_a_report_of_nvidias_meet_on_the_figures_that_both_have(wafer):
    write_workload(wafer.folder / "amd", dispatch("k"))
    (wafer.folder / "nv.ncu-rep").write_bytes(report(launch("k", l2_hit_pct=75)))
    for side, pair in (("b", ["nv.ncu-rep", "amd"]), ("a", ["amd", "nv.ncu-rep"])):
        found = answer(wafer, "compare", "analyze", *pair)
        figures = {row["name"]: row[side] for row in found["operations"][0]["changes"]}
        assert (figures["L2 hit rate"], figures["Threads in each"], "Active lanes" in figures) == (25, 256, False)
        assert "each vendor defines" in str(found["warnings"])
