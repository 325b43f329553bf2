"""Nsight Systems' exports and ROCm's files, of our own making."""

import gzip
import json

import pytest

from traces import API_CSV, CSV_KERNELS, KERNEL_CSV, database, nsys_export, refusal, rows, save, summary, sums, timings


def test_nsys_joins_a_kernel_to_the_launch_of_its_own_process(wafer):
    path = nsys_export(wafer.folder / "odd ?#% name")
    sql = "SELECT name, dur, launch_name, extract_arg(arg_set_id, 'args.grid[0]') FROM gpu_kernel"
    expected = [("fill(int*)", 300, "cuLaunchKernel", 4), ("scale(float*)", 200, "cudaLaunchKernel", 4)]
    assert rows(wafer, path, sql) == expected
    assert list(wafer.folder.iterdir()) == [path]
    assert rows(wafer, save(wafer, gzip.compress(path.read_bytes())), sql) == expected


def test_nothing_shows_the_captured_environment(wafer):
    path = nsys_export(wafer.folder / "run.sqlite")
    wafer.run("trace", "export", path, "-o", "out.json")
    seen = [summary(wafer, path), (wafer.folder / "out.json").read_text()]
    seen += [
        rows(wafer, path, f"SELECT * FROM {table['name']}") for table in wafer.json("trace", "tables", path)["tables"]
    ]
    assert "scale(float*)" in str(seen)
    assert "hunter2" not in str(seen)


def test_nsys_ranges_graphs_and_unread_tables(wafer):
    thread = {"globalTid": 100 << 24 | 100, "domainId": 0}
    nvtx = [
        {"start": 0, "eventType": 75, "text": "NCCL"} | thread | {"domainId": 1},
        {"start": 100, "end": 170, "eventType": 59, "text": "reduce"} | thread | {"domainId": 1},
        {"start": 5, "eventType": 59, "text": "open"} | thread,
        {"start": 150, "end": 400, "eventType": 60, "textId": 2} | thread,
        {"start": 20, "eventType": 34, "text": "mark"} | thread,
    ]
    graphs = [{"start": 2000, "end": 2600, "deviceId": 0, "streamId": 7, "graphId": 3}]
    gpus = {
        "TARGET_INFO_GPU": [{"id": 0, "name": "hidden"}, {"id": 5, "name": "visible"}],
        "TARGET_INFO_CUDA_DEVICE": [{"gpuId": 5, "cudaId": 0}],
    }
    path = nsys_export(
        wafer.folder / "a",
        NVTX_EVENTS=nvtx,
        CUPTI_ACTIVITY_KIND_GRAPH_TRACE=graphs,
        SCHED_EVENTS=[{"start": 1}],
        **gpus,
    )
    found = wafer.json("nvidia", "nsys", "analyze", path, "-o", "saved")
    assert sums(found["ranges"]) == [("open", 1, 395), ("fill(int*)", 1, 250), ("NCCL:reduce", 1, 70)]
    assert sums(found["graphs"]) == [("Graph 3", 1, 600)]
    assert any("--cuda-graph-trace=node" in warning for warning in found["warnings"])
    assert (found["stats"]["nsys_rows_not_read.SCHED_EVENTS"], found["devices"][0]["name"]) == (1, "visible")
    assert json.loads((wafer.folder / "saved/a.summary.json").read_text())["kernels"] == found["kernels"]
    assert rows(wafer, path, "SELECT annotation_name FROM gpu_kernel") == [(None,), ("NCCL:reduce",)]


def test_other_and_broken_databases_are_refused(wafer):
    assert "not a trace of a known format" in refusal(wafer, database(wafer.folder / "other.db", t=[{"a": 1}]))
    whole = nsys_export(wafer.folder / "run.sqlite").read_bytes()
    assert "malformed" in refusal(wafer, save(wafer, whole[:6000]))


def test_a_csv_folder_is_read_by_headers_and_joined_by_process(wafer):
    for pid, launcher in ((9, "hipLaunchKernel"), (10, "hipExtLaunch")):
        save(wafer, KERNEL_CSV, f"out/host/{pid}_kernel_trace.csv")
        save(wafer, API_CSV.replace("hipLaunchKernel", launcher), f"out/host/{pid}_hip_api_trace.csv")
    save(wafer, '"Name","Calls","TotalDurationNs"\n"scale",1,500\n', "out/host/9_kernel_stats.csv")
    save(wafer, "Logical_Node_Id,Agent_Type,Product_Name\n2,GPU,MI300X\n", "out/host/9_agent_info.csv")
    save(wafer, "not a trace", "out/notes.txt")
    found = wafer.json("amd", "rocprof-sdk", "analyze", "out")
    assert sums(found["kernels"]) == [(name, 2, 2 * total) for name, _, total in CSV_KERNELS]
    assert (found["devices"][0]["name"], found["warnings"]) == ("MI300X", [])
    sql = (
        "SELECT launch_name, stream, extract_arg(arg_set_id, 'args.grid[0]') FROM gpu_kernel WHERE dur > 500 ORDER BY 1"
    )
    assert rows(wafer, "out", sql) == [("hipExtLaunch", 3, 16), ("hipLaunchKernel", 3, 16)]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n,,,\r\n",
        lambda text: text.replace("\n", "\r").rstrip(),
        lambda text: text.replace(", ", "\0").replace(",", ";").replace("\0", ", "),
        lambda text: text.replace("Kernel_Name", "KERNEL_NAME"),
    ],
)
def test_a_csv_file_works_however_it_was_saved(wafer, change):
    found = summary(wafer, save(wafer, change(KERNEL_CSV)))
    assert (sums(found["kernels"]), found["warnings"]) == (CSV_KERNELS, [])


def test_times_that_a_spreadsheet_has_rounded_are_reported(wafer):
    found = summary(wafer, save(wafer, KERNEL_CSV.replace("1550151853050000", "1.55015E+15")))
    assert found["stats"]["csv_rounded_times"] == 1


def test_a_cut_off_row_is_counted_and_placed(wafer):
    found = summary(wafer, save(wafer, KERNEL_CSV[:-30]))
    assert sums(found["kernels"]) == CSV_KERNELS[:1]
    assert found["warnings"][0].endswith("trace:3)")


def test_counters_without_times_give_no_time(wafer):
    table = "Dispatch_Id,Agent_Id,Kernel_Name,Counter_Name,Counter_Value\n1,2,k,A,1.5\n1,2,k,B,2\n2,2,k,A,3e0\n"
    found = summary(wafer, save(wafer, table))
    assert sums(found["kernels"]) == [("k", 2, None)]
    assert [(row["name"], row["sum"]) for row in found["counters"]] == [("A", 4.5), ("B", 2)]
    assert "not collected" in wafer.run("trace", "summary", "trace").stdout


def test_sums_alone_are_shown_but_cannot_be_exported(wafer):
    path = save(wafer, '"Name","Calls","TotalDurationNs"\n"gemm",4,900\n', "1_kernel_stats.csv")
    assert sums(summary(wafer, path)["kernels"]) == [("gemm", 4, 900)]
    assert "no timeline" in wafer.json("trace", "export", path, "-o", "out.json")["error"]["message"]


def results_json():
    def record(number, start, end, **more):
        return {
            "correlation_id": {"internal": number},
            "start_timestamp": start,
            "end_timestamp": end,
            "thread_id": 9,
        } | more

    gpu, one = {"handle": 77}, {"x": 64, "y": 1, "z": 1}
    info = {
        "agent_id": gpu,
        "queue_id": {"handle": 5},
        "kernel_id": 1,
        "dispatch_id": 1,
        "grid_size": one,
        "workgroup_size": one,
    }
    domains = [
        ("HIP_RUNTIME_API", "hipLaunchKernel"),
        ("MARKER_CORE_API", "roctxRangePushA"),
        ("MEMORY_COPY", "MEMORY_COPY_DEVICE_TO_HOST"),
    ]
    readings = [{"counter_id": {"handle": 3}, "value": value} for value in (1.0, 2.0)]
    process = {
        "metadata": {"pid": 9},
        "agents": [{"id": gpu, "type": 2, "logical_node_id": 4, "product_name": "MI300X"}],
        "counters": [{"id": {"handle": 3}, "name": "SQ_WAVES"}],
        "strings": {
            "buffer_records": [{"kind": k, "operations": [name]} for k, name in domains],
            "marker_api": [{"key": 1, "value": "step"}],
        },
        "kernel_symbols": [{"kernel_id": 1, "formatted_kernel_name": "add"}],
        "callback_records": {
            "counter_collection": [{"dispatch_data": record(2, 100, 150, dispatch_info=info), "records": readings}]
        },
        "buffer_records": {
            "kernel_dispatch": [record(2, 100, 150, dispatch_info=info)],
            "hip_api": [record(2, 10, 20, kind=0, operation=0)],
            "marker_api": [record(1, 5, 90, kind=1, operation=0)],
            "memory_copy": [record(3, 200, 260, kind=2, operation=0, src_agent_id=gpu, bytes=32)],
        },
    }
    return {"rocprofiler-sdk-tool": [process]}


def rocpd(path):
    """Plain tables stand for the views."""
    both = {"guid": "g", "pid": 9, "tid": 9}
    add = {
        "name": "add",
        "start": 100,
        "end": 150,
        "stack_id": 2,
        "agent_log_index": 4,
        "queue_id": 5,
        "dispatch_id": 1,
    } | both
    regions = [
        {"name": "hipLaunchKernel", "category": "HIP_RUNTIME_API_EXT", "start": 10, "end": 20, "stack_id": 2} | both,
        {
            "name": "roctxThreadRangeA",
            "category": "MARKER_CORE_RANGE_API",
            "start": 5,
            "end": 90,
            "extdata": '{"message": "step"}',
        }
        | both,
    ]
    return database(
        path,
        rocpd_info_agent=[{"type": "GPU", "logical_index": 4, "product_name": "MI300X"}],
        kernels=[add],
        regions=regions,
        memory_copies=[
            {"name": "MEMORY_COPY_DEVICE_TO_HOST", "start": 200, "end": 260, "size": 32, "src_agent_log_index": 4}
            | both
        ],
        counters_collection=[add | {"kernel_name": "add", "counter_name": "SQ_WAVES", "value": 3}],
    )


@pytest.mark.parametrize("form", ["json", "sorted json", "rocpd"])
def test_json_and_rocpd_give_the_same_run(wafer, form):
    text = json.dumps(results_json(), sort_keys=form == "sorted json")
    path = rocpd(wafer.folder / "trace") if form == "rocpd" else save(wafer, text)
    assert rows(wafer, path, "SELECT name, dur, device, stream, bytes, launch_name, annotation_name FROM gpu_work") == [
        ("add", 50, 4, 5, None, "hipLaunchKernel", "step"),
        ("MEMORY_COPY_DEVICE_TO_HOST", 60, 4, None, 32, None, None),
    ]
    assert rows(wafer, path, "SELECT c.name, value, k.name FROM counters c JOIN gpu_kernel k USING (ts)") == [
        ("SQ_WAVES", 3, "add")
    ]
    assert summary(wafer, path)["devices"][0]["name"] == "MI300X"


def test_one_run_in_several_formats_is_counted_once(wafer):
    save(wafer, results_json(), "out/9_results.json")
    save(wafer, KERNEL_CSV, "out/9_kernel_trace.csv")
    rocpd(wafer.folder / "out/9_results.db")
    found = summary(wafer, "out")
    assert (found["files"], found["kernel_count"]) == (["out/9_results.db"], 1)
    assert found["files_not_read"] == ["out/9_kernel_trace.csv", "out/9_results.json"]
    assert "Not read  out/9_kernel_trace.csv" in wafer.run("trace", "summary", "out").stdout


def test_cut_off_results_give_their_whole_records(wafer):
    text = json.dumps(results_json())
    found = summary(wafer, save(wafer, text[: text.index('"hip_api"') + 30]))
    assert (found["kernel_count"], found["api_calls"]) == (1, [])
    assert "cut off" in found["warnings"][0]


def test_timings_give_total_and_own_time(wafer):
    found = wafer.json("amd", "rocprof-systems", "analyze", save(wafer, timings("msec")))
    expected = [("main", 1, 2_500_000, 500_000), ("step", 4, 2_000_000, 1_500_000), ("io", 8, 500_000, 500_000)]
    assert [(row["name"], row["count"], row["total_ns"], row["self_ns"]) for row in found["timers"]] == expected
    assert "other than time" in refusal(wafer, save(wafer, timings("MB")))
