"""Writes small traces of every format, and asks the program about them."""

import json
import os
import sqlite3
import struct
from pathlib import Path

import pytest

from problems import ROOT

DATA = Path(os.environ.get("WAFER_TEST_DATA", ROOT.parent / "shared/data"))
needs_samples = pytest.mark.skipif(not (DATA / "traces").is_dir(), reason=f"there are no sample traces in {DATA}")


def rows(wafer, path, sql):
    found = wafer.json("trace", "query", path, sql)
    assert found["exit"] == 0, found
    assert found["count"] == len(found["results"])
    return [tuple(row.values()) for row in found["results"]]


def summary(wafer, *paths):
    found = wafer.json("trace", "summary", *paths)
    assert found["exit"] == 0, found
    return found


def sums(table):
    return [(row["name"], row["count"], row["total_ns"]) for row in table]


def refusal(wafer, path):
    found = wafer.json("trace", "summary", path)
    assert found["exit"] == 2, found
    return found["error"]["message"]


def save(wafer, content, name="trace"):
    path = wafer.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, bytes | str):
        content = json.dumps(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def overlaps_in(document):
    """How many slices of an export partly overlap another of their thread."""
    stacks, count = {}, 0
    for event in sorted((e for e in document["traceEvents"] if e["ph"] == "X"), key=lambda e: (e["ts"], -e["dur"])):
        ends = stacks.setdefault((event["pid"], event["tid"]), [])
        while ends and ends[-1] <= event["ts"]:
            ends.pop()
        ends.append(event["ts"] + event["dur"])
        count += len(ends) > 1 and ends[-1] > ends[-2]
    return count


def x(name, ts, dur, cat=None, pid=1, tid=1, **args):
    event = {"ph": "X", "name": name, "pid": pid, "tid": tid, "ts": ts, "dur": dur}
    return event | ({"cat": cat} if cat else {}) | ({"args": args} if args else {})


def kernel(name, ts, dur, stream=7, **args):
    return x(name, ts, dur, "kernel", 0, stream, device=0, stream=stream, **args)


def training_step():
    """As PyTorch writes one: two operators that launch three kernels and a copy, and a kernel with no launch."""
    events = [
        {"ph": "M", "name": "process_name", "pid": 1, "tid": 0, "args": {"name": "python"}},
        {"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "main"}},
        {"ph": "M", "name": "thread_name", "pid": 0, "tid": 7, "args": {"name": "stream 7 "}},
        kernel("early", 1, 4, correlation=1),
        x("ProfilerStep#1", 10, 90, "user_annotation"),
        x("aten::linear", 11, 30, "cpu_op"),
        x("aten::mm", 12, 20, "cpu_op", **{"Input Dims": [[64, 32], [32, 16]], "Input type": ["float", "float"]}),
        x("aten::relu", 50, 20, "cpu_op"),
        x("cudaMemcpyAsync", 80, 3, "cuda_runtime", correlation=5),
        x("Memcpy DtoH", 90, 2, "gpu_memcpy", 0, 7, device=0, stream=7, correlation=5, bytes=4096),
        {"ph": "C", "name": "memory", "pid": 1, "ts": 20, "args": {"used": 512}},
    ]
    for number, (name, launched, ts, dur) in enumerate(
        [("gemm", 13, 20, 10.5), ("gemm", 20, 31, 9), ("relu", 55, 60, 2)], 2
    ):
        events += [
            x("cudaLaunchKernel", launched, 4, "cuda_runtime", correlation=number),
            kernel(name, ts, dur, correlation=number, grid=[8 * number, 1, 1], block=[128, 1, 1]),
            {"ph": "s", "id": number, "pid": 1, "tid": 1, "ts": launched, "cat": "ac2g", "name": "ac2g"},
            {"ph": "f", "id": number, "pid": 0, "tid": 7, "ts": ts, "cat": "ac2g", "name": "ac2g", "bp": "e"},
        ]
    return {"deviceProperties": [{"id": 0, "name": "Test GPU"}], "traceEvents": events, "baseTimeNanoseconds": 10**18}


def varint(number):
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def proto(*fields):
    """A protobuf message from (number, value) pairs. A tuple of one integer is a fixed64."""
    out = b""
    for number, value in fields:
        if isinstance(value, int):
            out += varint(number << 3) + varint(value)
        elif isinstance(value, float | tuple):
            out += varint(number << 3 | 1) + (
                struct.pack("<Q", *value) if type(value) is tuple else struct.pack("<d", value)
            )
        else:
            body = value.encode() if isinstance(value, str) else value
            out += varint(number << 3 | 2) + varint(len(body)) + body
    return out


def packet(*fields, sequence=1):
    return proto((1, proto((10, sequence), *fields)))


def roctracer_slice(track, name, category, begin, end, written_end=None, **args):
    """Two packets, as rocprofv3 writes a record."""
    notes = [(4, proto((10, key), (6 if isinstance(value, str) else 3, value))) for key, value in args.items()]
    notes += [(4, proto((10, "begin_ns"), (3, begin))), (4, proto((10, "end_ns"), (3, end)))]
    first = proto((9, 1), (11, track), (23, name), (22, category), *notes)
    return packet((8, begin), (11, first)) + packet((8, written_end or end), (11, proto((9, 2), (11, track))))


def database(path, **tables):
    """Each table is a list of rows, whose keys are its columns."""
    with sqlite3.connect(path) as connection:
        for name, content in tables.items():
            columns = list(dict.fromkeys(key for row in content for key in row))
            connection.execute(f"CREATE TABLE {name}({', '.join(f'[{column}]' for column in columns)})")
            marks = ", ".join("?" * len(columns))
            connection.executemany(
                f"INSERT INTO {name} VALUES ({marks})", [[row.get(c) for c in columns] for row in content]
            )
    connection.close()
    return path


def nsys_export(path, with_kernels=True, **more):
    """Two processes that both use the correlation 1, and whose launches come in the other order than their kernels."""
    strings = ["scale(float*)", "cudaLaunchKernel_v7000", "fill(int*)", "cuLaunchKernel", "SECRET_TOKEN=hunter2"]
    kernels = [
        {"start": 900 - pid, "end": 1000, "deviceId": 0, "streamId": 7, "correlationId": 1, "globalPid": pid << 24}
        | {"demangledName": name, "gridX": 4, "gridY": 1, "gridZ": 1}
        for pid, name in ((100, 0), (200, 2))
    ]
    calls = [
        {"start": 10 + pid, "end": 60 + pid, "globalTid": pid << 24 | pid, "correlationId": 1, "nameId": name}
        for pid, name in ((100, 1), (200, 3))
    ]
    tables = {
        "StringIds": [{"id": number, "value": text} for number, text in enumerate(strings)],
        "CUPTI_ACTIVITY_KIND_RUNTIME": calls,
        "META_DATA_CAPTURE": [{"name": "ENVIRONMENT_VARIABLE", "value": strings[4]}],
    }
    return database(path, **tables, **({"CUPTI_ACTIVITY_KIND_KERNEL": kernels} if with_kernels else {}), **more)


KERNEL_CSV = """"Kind","Agent_Id","Queue_Id","Stream_Id","Dispatch_Id","Kernel_Name","Correlation_Id",\
"Start_Timestamp","End_Timestamp","VGPR_Count","Workgroup_Size_X","Workgroup_Size_Y","Workgroup_Size_Z",\
"Grid_Size_X","Grid_Size_Y","Grid_Size_Z"
"KERNEL_DISPATCH","Agent 2",1,3,1,"void add<""x"", 2>(float*, int)",1,\
1550151853029637,1550151853042437,8,64,1,1,1000,2,1
"KERNEL_DISPATCH","Agent 2",1,3,2,"scale",2,1550151853050000,1550151853050500,12,256,1,1,256,1,1
"""
API_CSV = """"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp"
"HIP_RUNTIME_API","hipLaunchKernel",9,9,1,1550151853020000,1550151853021000
"HIP_RUNTIME_API","hipModuleLaunchKernel",9,9,2,1550151853030000,1550151853030700
"""
CSV_KERNELS = [('void add<"x", 2>(float*, int)', 1, 12800), ("scale", 1, 500)]


def timings(unit="sec"):
    """wall_clock.json, in the form with a list for each rank."""
    graph = [
        {"prefix": prefix, "depth": depth, "entry": {"laps": laps, "repr_data": spent}}
        for prefix, depth, laps, spent in (
            ("|0>>> main", 0, 1, 2.5),
            ("|0>>> |_step", 1, 4, 2),
            ("|0>>>   |_io", 2, 8, 0.5),
        )
    ]
    component = {"properties": {"id": "wall_clock"}, "unit_repr": unit, "ranks": [{"rank": 0, "graph": graph}]}
    return {"timemory": {"wall_clock": component}}
