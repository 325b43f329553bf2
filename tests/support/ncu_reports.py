"""Writes small reports in the container format of Nsight Compute."""

import json
import struct

from problems import BUILD
from traces import proto

METRICS = json.loads((BUILD / "share/wafer/ncu.json").read_text())["figures"]

# A well-behaved kernel on a GPU like an A100, with no unit near its roof.
USUAL = {
    **{"duration_ns": 1e6, "compute_pct": 50, "memory_pct": 55, "dram_pct": 55, "l2_hit_pct": 30, "issue_pct": 50},
    **{"registers": 32, "static_shared_bytes": 0, "dynamic_shared_bytes": 0, "reserved_shared_bytes": 1024},
    **{"sms": 100, "major": 8, "minor": 0, "sm_warps": 64, "sm_blocks": 32, "sm_registers": 65536},
    **{"sm_shared_bytes": 167_936, "waves": 10, "achieved_occupancy_pct": 95, "theoretical_occupancy_pct": 100},
    **{"instructions": 1e6, "active_threads": 32, "local_loads": 0, "local_stores": 0, "tensor_pipe_pct": 0},
    **{"global_sectors": 100, "global_sectors_ideal": 100, "shared_passes": 100, "shared_passes_ideal": 100},
    **{"fp32_add": 10, "fp32_mul": 10, "fp32_fma": 10, "fp32_peak": 6400, "fp64_pipe_pct": 0},
    **{"fp64_add": 0, "fp64_mul": 0, "fp64_fma": 0, "fp64_peak": 3200},
}


def launch(name="k", blocks=8000, threads=256, stalls=(), rules=(), raw=(), **figures):
    """`figures` replace the usual ones, and None leaves one out. `raw` has further (metric, value) pairs."""
    metrics = [(METRICS[key][0], float(value)) for key, value in (USUAL | figures).items() if value is not None]
    for reason, cycles in dict(stalls).items():
        metrics.append((f"smsp__average_warps_issue_stalled_{reason}_per_issue_active.ratio", float(cycles)))
    return {"name": name, "blocks": blocks, "threads": threads, "metrics": [*metrics, *raw], "rules": rules}


def rule(name, text, speedup, kind=2):
    item = proto((1, proto((1, text), (2, 4))), (10, proto((1, kind), (2, float(speedup)))))
    return proto((1, name), (2, name), (3, proto((1, item))))


def sized(message):
    return struct.pack("<I", len(message)) + message


def block(strings=(), results=()):
    payload = b"".join(map(sized, results))
    return sized(proto((2, len(results)), (4, proto(*((1, name) for name in strings))), (5, len(payload)))) + payload


def report(*launches, names_last=False):
    names = list(dict.fromkeys(name for one in launches for name, _ in one["metrics"]))

    def result(one):
        fields = [(5, one["name"]), (6, one["name"].split("<")[0]), (7, one["name"]), (999, "of a later version")]
        fields += [(10, proto((1, one["blocks"]), (2, 1), (3, 1))), (11, proto((1, one["threads"]), (2, 1), (3, 1)))]
        for name, value in one["metrics"]:
            typed = proto(({str: 1, float: 3, int: 5}[type(value)], value))
            fields.append((13, proto((1, names.index(name)), (2, typed))))
        return proto(*fields, *((19, stored) for stored in one["rules"]))

    blocks = [block(results=[result(one)]) for one in launches]
    blocks.insert(len(blocks) if names_last else 0, block(strings=names))
    return b"NVR\0" + sized(proto((1, 7))) + b"".join(blocks)
