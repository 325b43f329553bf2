"""Trace Event JSON with every flaw that has been seen, and files large enough to be cut into chunks."""

import gzip
import json
import random
import subprocess
from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from traces import kernel, refusal, rows, save, summary, sums, training_step, x

GOOD = json.dumps(kernel("good", 1, 2)).encode()
STEP_KERNELS = [("gemm", 2, 19500), ("early", 1, 4000), ("relu", 1, 2000)]


def many(count, seed=0):
    """Events whose strings and arguments look like the place between two events."""
    chance = random.Random(seed)
    trap = '},{"ph":"X","name":"no"},{"name":'
    return [
        kernel(
            trap if chance.random() < 0.3 else f"k{i % 7}", i, i % 5, correlation=i, nested=[{}, {"name": i}] * (i % 3)
        )
        for i in range(count)
    ]


def test_a_summary_has_every_table(wafer):
    found = summary(wafer, save(wafer, training_step()))
    assert sums(found["kernels"]) == STEP_KERNELS
    assert sums(found["api_calls"]) == [("cudaLaunchKernel", 3, 12000), ("cudaMemcpyAsync", 1, 3000)]
    assert (sums(found["copies"]), found["copies"][0]["bytes"]) == ([("Memcpy DtoH", 1, 2000)], 4096)
    assert sums(found["ranges"]) == [("ProfilerStep#1", 1, 90000)]
    assert found["devices"][0].items() >= {"name": "Test GPU", "busy_ns": 27500, "span_ns": 91000}.items()
    assert found["warnings"] == []
    assert "4 kernels, 1 copy and 4 API calls" in wafer.run("trace", "summary", "trace").stdout


def zstd(data, *flags):
    return subprocess.run(["zstd", "-c", *flags], input=data, capture_output=True, check=True).stdout


PACKINGS = {
    "gzip": gzip.compress,
    "gzip in two members, padded": lambda data: gzip.compress(data[:999]) + gzip.compress(data[999:]) + bytes(99),
    "zstd": zstd,
    "zstd in two frames": lambda data: zstd(data[:999]) + zstd(data[999:], "--long=30"),
    "a byte order mark": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "UTF-16, big-endian and gzipped": lambda data: gzip.compress(("\ufeff" + data.decode()).encode("utf-16-be")),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_file_is_told_by_content_however_it_was_saved(wafer, packing):
    events = [*many(4000), kernel("é😀", 0, 1, note="漢😀")]
    text = json.dumps({"traceEvents": events}, indent=1, ensure_ascii=False)
    path = save(wafer, PACKINGS[packing](text.encode()), "misleading.csv")
    sql = "SELECT count(*), sum(extract_arg(arg_set_id, 'args.correlation')), "
    sql += "max(name || extract_arg(arg_set_id, 'args.note'))"
    assert rows(wafer, path, sql + " FROM gpu_kernel") == [(4001, sum(range(4000)), "é😀漢😀")]
    assert not [warning for warning in summary(wafer, path)["warnings"] if "overlap" not in warning]


@pytest.mark.parametrize(
    "text",
    [
        b"[%s]",
        b"[%s",
        b"[%s,",
        b"[%s,\n]",
        b"[{},%s,{}]",
        b'\n{"a":{"traceEvents":1},"traceEvents":[%s,],"b":[{},{"ph":"X"}]}',
    ],
)
def test_these_wrappings_need_no_warning(wafer, text):
    found = summary(wafer, save(wafer, text % GOOD))
    assert (sums(found["kernels"]), found["warnings"]) == ([("good", 1, 2000)], [])


@pytest.mark.parametrize(
    ("written", "name", "stat"),
    [
        (b"a\x01b\nc", "a\x01b\nc", "json_control_character"),
        (rb"C:\code\train.py", r"C:\code\train.py", "json_bad_escape"),
        (b"C:\\out\\", "C:\\out\\", "json_bad_escape"),
        (b"a\xff\xc3b", "a\ufffd\ufffdb", "json_invalid_utf8"),
        (b'say("a", "b") "c"', 'say("a", "b") "c"', "json_stray_quote"),
        (b'{"a": "b"}', '{"a": "b"}', "json_stray_quote"),
    ],
)
@pytest.mark.parametrize("before", [0, 3000])
def test_a_flawed_string_is_kept_and_its_place_is_given(wafer, written, name, stat, before):
    head = b"[" + (GOOD + b",") * before
    path = save(wafer, head + GOOD.replace(b"good", written) + (b"," + GOOD) * 3000 + b"]")
    found = summary(wafer, path)
    assert sorted(sums(found["kernels"])) == sorted([("good", before + 3000, 2000 * (before + 3000)), (name, 1, 2000)])
    assert found["stats"][stat] == 1
    offset = int(next(warning for warning in found["warnings"] if "strings" in warning).rpartition("byte ")[2][:-1])
    assert 0 <= offset - len(head) - GOOD.index(b"good") < len(written)


def test_bare_inf_and_nan_keep_their_event(wafer):
    path = save(wafer, b'[{"ph":"X","ts":1,"dur":0,"args":{"a":inf,"b":[-Infinity],"c":NaN,"d":-nan,"e":2}}]')
    sql = "SELECT key, real_value, int_value FROM args"
    expected = [("args.a", "inf", None), ("args.b[0]", "-inf", None), ("args.c", None, None), ("args.d", None, None)]
    assert rows(wafer, path, sql) == [*expected, ("args.e", None, 2)]


@settings(max_examples=25)
@given(
    st.lists(st.decimals(-(10**15), 4 * 10**15, places=6), min_size=1, max_size=40),
    st.sampled_from(["{:f}", "{:e}", '"{:f}"']),
)
def test_times_are_exact(wafer, times, form):
    events = ",".join(f'{{"ph":"X","name":"{i}","ts":{form.format(ts)},"dur":1.001}}' for i, ts in enumerate(times))
    found = rows(wafer, save(wafer, f"[{events}]"), "SELECT ts, dur FROM slice ORDER BY name + 0")
    assert found == [(int((ts * 1000).quantize(Decimal(1), ROUND_HALF_UP)), 1001) for ts in times]


@pytest.mark.parametrize(("indent", "sort_keys"), [(None, False), (0, True), (2, False)])
def test_wrong_cuts_lose_and_add_nothing(wafer, indent, sort_keys):
    events = many(20000, indent or 0)
    events[9000]["args"]["long"] = [{"name": "x" * 50}] * 20000
    decoys = [x("decoy", 0, 1, "kernel")] * 9000
    document = {"before": decoys, "traceEvents": events, "zafter": decoys}
    path = save(wafer, json.dumps(document, indent=indent, sort_keys=sort_keys))
    sql = "SELECT name, ts, dur, correlation, extract_arg(arg_set_id, 'args.correlation') FROM gpu_kernel"
    assert rows(wafer, path, sql) == [(e["name"], i * 1000, e["dur"] * 1000, i, i) for i, e in enumerate(events)]


@settings(max_examples=30)
@given(st.floats(0.02, 0.99))
def test_a_cut_off_file_gives_its_whole_events(wafer, share):
    pieces = [json.dumps(event) for event in many(3000)]
    text = '{"traceEvents": [' + ",".join(pieces)
    kept, whole, end = int(len(text) * share), 0, len('{"traceEvents": [') - 1
    while (end := end + 1 + len(pieces[whole])) <= kept:
        whole += 1
    found = summary(wafer, save(wafer, text[:kept]))
    assert found["kernel_count"] == whole
    assert f"cut off at byte {kept}." in found["warnings"][0]


@pytest.mark.parametrize("pack", [gzip.compress, zstd])
def test_a_cut_off_archive_gives_what_lies_before_the_cut(wafer, pack):
    packed = pack(json.dumps(many(20000)).encode())
    found = summary(wafer, save(wafer, packed[: len(packed) // 2]))
    assert 5000 < found["kernel_count"] < 15000
    assert any("data is cut off after byte" in warning for warning in found["warnings"])


def test_a_wrong_checksum_is_reported(wafer):
    packed = bytearray(gzip.compress(b"[%s]" % GOOD))
    packed[-6] ^= 1
    assert "checksum" in summary(wafer, save(wafer, bytes(packed)))["warnings"][0]


def test_all_that_is_left_out_is_counted(wafer):
    bad = [
        b'{"ph":"X","ts":"soon"}',
        b'{"ph":"P","ts":1}',
        b'{"ph" 1}',
        GOOD,
        b'{"ph":"E","ts":1}',
        b'{"ph":"i","ts":9e15}',
    ]
    found = summary(wafer, save(wafer, b"[" + b",".join([GOOD, *bad]) + b"] more"))
    assert found["kernel_count"] == 2
    lost = {"json_no_timestamp": 1, "json_unsupported_event": 1, "json_malformed": 2, "end_without_begin": 1}
    assert found["stats"].items() >= (lost | {"time_out_of_range": 1}).items()
    assert len([warning for warning in found["warnings"] if "overlap" not in warning]) == 6
    assert found["warnings"][0].startswith("the last 4 bytes")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"hello\n", "not a trace of a known format"),
        (b'{"a": 1}', 'has no "traceEvents"'),
        (b"[1, 2, 3]", "holds no whole trace event"),
        (b'[{"a": 1}]', "holds no whole trace event"),
        (b'{"traceEv', 'ends before its "traceEvents"'),
        (b"[" + GOOD + b',{"args":' + b"[" * 100000, "nesting deeper than 128 levels"),
        (b'[{"ph":"i","ts":1,"args":{"a":' + b"[" * 200 + b"]" * 200 + b"}}" + (b"," + GOOD) * 3000, "nesting deeper"),
        (b'{"a":' * 100000, "nesting deeper than 128 levels"),
        (gzip.compress(b'[{"ph":"X","name":"' + b"a" * (70 << 20), 1), "a record of more than 64 MiB"),
    ],
    ids=range(10),
)
def test_what_is_no_trace_or_beyond_a_limit_is_refused(wafer, content, message):
    assert message in refusal(wafer, save(wafer, content))


def test_a_trace_in_a_folder_is_found_behind_its_metadata(wafer):
    save(wafer, {"metadata": {"packages": ["torch"] * 9000}} | training_step(), "run/a.json")
    found = summary(wafer, "run")
    assert (found["kernel_count"], found["kernels_without_launch"]) == (4, 1)
    save(wafer, training_step(), "run/b.json")
    assert refusal(wafer, "run") == "there are 2 separate traces"


def test_a_missing_file_and_a_device_are_refused(wafer):
    assert "No such file" in refusal(wafer, "absent.json")
    assert "not an ordinary file" in refusal(wafer, "/dev/null")
    assert "there is no trace in" in refusal(wafer, ".")


def test_overlapping_slices_are_all_kept(wafer):
    path = save(wafer, [kernel("a", 0, 10), kernel("b", 9, 10), kernel("c", 18, 10), kernel("inside", 19, 1)])
    assert rows(wafer, path, "SELECT name, depth, overlaps FROM slice") == [
        ("a", 0, 0),
        ("b", 0, 1),
        ("c", 0, 0),
        ("inside", 1, 0),
    ]
    found = summary(wafer, path)
    assert (found["overlapping_kernels"], found["unnested_kernels"], found["warnings"]) == (3, 1, [])
    assert (found["devices"][0]["kernel_ns"], found["devices"][0]["kernel_union_ns"]) == (31000, 28000)
    inflated = summary(wafer, save(wafer, [kernel("k", i, 100) for i in range(10)]))
    assert "trust the busy time" in inflated["warnings"][0]


def test_an_overlapping_function_does_not_hide_the_operator(wafer):
    events = [x("aten::mm", 0, 10, "cpu_op"), x("f", 2, 20, "python_function"), kernel("k", 9, 1, correlation=1)]
    path = save(wafer, [*events, x("cuLaunchKernel", 4, 1, "cuda_driver", correlation=1)])
    assert rows(wafer, path, "SELECT launch_name, op_name FROM gpu_kernel") == [("cuLaunchKernel", "aten::mm")]


def test_beginnings_and_ends_pair_up_in_any_order(wafer):
    def mark(phase, ts, name=None, **more):
        return {"ph": phase, "ts": ts, "name": name, "pid": 1, "tid": 1} | more

    events = [
        mark("B", 10, "second"),
        mark("E", 20),
        mark("B", 0, "first", args={"a": 1}),
        mark("E", 10, args={"b": 2}),
    ]
    events += [mark("B", 15, "empty"), mark("E", 15), mark("B", 30, "open"), mark("i", 31, "mark")]
    events += [mark("b", 1, "async", id="0x1"), mark("e", 12, id="0x1")]
    sql = "SELECT name, dur / 1000.0, depth, "
    sql += "extract_arg(arg_set_id, 'args.a') + extract_arg(arg_set_id, 'args.b') FROM slice"
    assert rows(wafer, save(wafer, events), sql) == [
        ("first", 10, 0, 3),
        ("async", 11, 0, None),
        ("second", 10, 0, None),
        ("empty", 0, 1, None),
        ("open", -0.001, 0, None),
        ("mark", 0, 1, None),
    ]


def test_the_categories_and_ids_of_2020(wafer):
    launch = x("cudaLaunchKernel", 1, 2, "Runtime", 5, "77", correlation=3)
    events = [x("aten::add", 0, 5, "Operator", 5, 77), launch, x("add", 4, 1, "Kernel", 2, "stream 9", correlation=3)]
    path = save(wafer, events)
    assert rows(wafer, path, "SELECT name, device, stream, op_name FROM gpu_kernel") == [("add", 2, 9, "aten::add")]
    assert rows(wafer, path, "SELECT thread_name FROM thread_slice WHERE cat = 'Kernel'") == [("stream 9",)]


def test_whole_numbers_may_have_a_point_and_a_missing_duration_is_reported(wafer):
    events = [x("launch", 1, 1, "cuda_runtime", 1.0, correlation=3), kernel("k", 4, None, 7.0, correlation=3.0)]
    path = save(wafer, events)
    assert rows(wafer, path, "SELECT k.dur, stream, pid FROM gpu_kernel k JOIN api_call l ON l.id = launch_id") == [
        (-1, 7, 1)
    ]
    assert 'no usable "dur"' in summary(wafer, path)["warnings"][0]


def test_jax_has_its_kernels_on_the_streams_of_a_device(wafer):
    names = [(1, 0, "/device:GPU:3"), (2, 0, "/host:CPU"), (1, 1, "Stream #13(Compute)"), (1, 2, "XLA Ops")]
    events = [x("fusion", 5, 2, correlation_id="8"), x("MemcpyH2D", 8, 1), x("fusion", 5, 2, tid=2)]
    events += [x("launch", 1, 1, pid=2, correlation_id="8"), x("python", 0, 9, pid=2)]
    events += [
        {"ph": "M", "pid": pid, "tid": tid, "name": "thread_name" if tid else "process_name", "args": {"name": name}}
        for pid, tid, name in names
    ]
    found = rows(wafer, save(wafer, events), "SELECT name, kind, device, stream, launch_name FROM gpu_work")
    assert found == [("fusion", "kernel", 3, 13, "launch"), ("MemcpyH2D", "memcpy", 3, 13, None)]


def test_merged_ranks_that_share_a_correlation_are_told_apart_by_flows(wafer):
    events = []
    for rank in (1, 2):
        flow = {"id": rank, "cat": "ac2g", "name": "ac2g", "tid": 1}
        events += [
            x(f"launch{rank}", rank, 1, "cuda_runtime", rank, correlation=1),
            {"ph": "s", "pid": rank, "ts": rank} | flow,
        ]
        events += [
            x(f"k{rank}", 5, 1, "kernel", 9 + rank, correlation=1),
            {"ph": "f", "pid": 9 + rank, "ts": 5, "bp": "e"} | flow,
        ]
    assert rows(wafer, save(wafer, events), "SELECT name, launch_name FROM gpu_kernel") == [
        ("k1", "launch1"),
        ("k2", "launch2"),
    ]


def test_a_trace_with_only_calls_says_that_it_has_no_gpu_work(wafer):
    path = save(
        wafer, {"metadata": {"env": {"TOKEN": "hunter2"}}, "traceEvents": [x("cudaMalloc", 0, 1, "cuda_runtime")]}
    )
    found = summary(wafer, path)
    assert (found["gpu_work"], found["kernels"]) == (False, [])
    assert "no GPU work" in found["warnings"][0]
    assert "hunter2" not in str(found) + str(rows(wafer, path, "SELECT * FROM metadata"))


def test_a_name_stays_text_and_is_whole_for_programs(wafer):
    name = "=void at::native::run<" + "float, " * 30 + "int>(int)\x1b[2J"
    path = save(wafer, [kernel(name, 0, 1)])
    shown = wafer.run("trace", "summary", path).stdout
    assert "run<float" in shown
    assert max(map(len, shown.splitlines())) <= 120
    table = wafer.run("trace", "summary", path, "--format", "csv").stdout
    assert "\"'" + name.partition("\x1b")[0] in table
    assert "\x1b" not in shown + table
