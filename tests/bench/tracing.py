"""Loading a trace and reporting on it, against a bare pass of simdjson. It needs 3.5 GB in TMPDIR."""

import json
import os
import subprocess
import sys
from pathlib import Path

from timing import median_costs

HERE = Path(__file__).resolve().parent
SAMPLE = Path(os.environ.get("WAFER_TEST_DATA", HERE.parents[2] / "shared/data"), "traces/ddp_nccl_a100.json.gz")

TOP = "SELECT name, count(*), sum(dur) FROM slice WHERE cat = 'kernel' GROUP BY name ORDER BY 3 DESC LIMIT 10"
JOINS = {
    "launch_id": "SELECT count(*) AS n, sum(k.ts - l.ts) FROM gpu_kernel k JOIN api_call l ON l.id = k.launch_id",
    "extract_arg": "SELECT count(*) AS n, sum(k.ts - l.ts) FROM slice k JOIN slice l "
    "ON extract_arg(k.arg_set_id, 'args.correlation') = extract_arg(l.arg_set_id, 'args.correlation') "
    "WHERE k.cat = 'kernel' AND l.cat = 'cuda_runtime'",
}
KERNELS_PER_TILE = 2700


def tile(path, megabytes):
    return json.loads(subprocess.check_output([sys.executable, HERE / "tile_trace.py", SAMPLE, path, str(megabytes)]))


def prepare(wafer):
    """Gives the baseline, and the facts of the trace of 300 MB by its path, plain and gzipped."""
    baseline = wafer.folder / "pass"
    flags = ["-O2", "-march=native", "-std=c++20"]
    subprocess.run(["g++", *flags, HERE / "simdjson_pass.cpp", "-lsimdjson", "-o", baseline], check=True)
    return baseline, {path: tile(path, 300) for path in (wafer.folder / "big.json", wafer.folder / "big.json.gz")}


def bench_trace(wafer):
    if not SAMPLE.exists():
        print(f"skipped: the trace benchmark needs {SAMPLE}")
        return
    baseline, made = prepare(wafer)
    plain, packed, huge = *made, wafer.folder / "huge.json"
    size = made[plain]["bytes"]

    def query(path, sql=TOP):
        return [wafer.program, "trace", "query", path, sql]

    bare, *costs = median_costs(wafer, [[baseline, plain], query(plain), query(packed)], 15)
    for name, cost, goal in zip(("300 MB", "300 MB gzipped"), costs, (0.6, 0.8), strict=True):
        yield (
            f"{name}: wall time / simdjson's",
            cost.wall / bare.wall,
            "<=",
            goal,
            f"{cost.wall:.2f} s, against {bare.wall:.2f} s",
        )
        yield (
            f"{name}: CPU time / simdjson's",
            cost.cpu / bare.cpu,
            "<=",
            1,
            f"{cost.cpu:.2f} s, against {bare.cpu:.2f} s",
        )
        yield f"{name}: peak memory / size", cost.peak_bytes / size, "<=", 0.6, f"{cost.peak_bytes / 1e6:.0f} MB"

    made[huge] = tile(huge, 3000)
    for name, sql in {"top kernels": TOP, **{f"join on {key}": sql for key, sql in JOINS.items()}}.items():
        if sql != TOP:
            for path, facts in made.items():
                assert wafer.json(*query(path, sql)[1:])["results"][0]["n"] == facts["tiles"] * KERNELS_PER_TILE
        small, large = median_costs(wafer, [query(plain, sql), query(huge, sql)], 5)
        yield (
            f"{name}: time at 3 GB / at 300 MB",
            large.wall / small.wall,
            "<=",
            15,
            f"{large.wall:.2f} s, against {small.wall:.2f} s",
        )
        yield (
            f"{name}: memory at 3 GB / at 300 MB",
            large.peak_bytes / small.peak_bytes,
            "<=",
            11,
            f"{large.peak_bytes / 1e6:.0f} MB",
        )
    huge.unlink()


def bench_report(wafer):
    if not SAMPLE.exists():
        print(f"skipped: the report benchmark needs {SAMPLE}")
        return
    baseline, (plain, packed) = prepare(wafer)
    report = [wafer.program, "trace", "report"]
    bare, *costs = median_costs(wafer, [[baseline, plain], [*report, plain], [*report, packed]], 9)
    for name, cost, goal in zip(("300 MB", "300 MB gzipped"), costs, (1.5, 1.5), strict=True):
        detail = f"{cost.cpu:.2f} s, against {bare.cpu:.2f} s; {cost.peak_bytes / 1e6:.0f} MB"
        yield f"report on {name}: CPU time / simdjson's", cost.cpu / bare.cpu, "<=", goal, detail

    first, second = wafer.folder / "first.json", wafer.folder / "second.json"
    tile(first, 1000), tile(second, 1020)
    one, both = median_costs(wafer, [[*report, first], [wafer.program, "compare", "analyze", first, second]], 5)
    detail = ", against ".join(f"{cost.wall:.2f} s and {cost.peak_bytes / 1e6:.0f} MB" for cost in (both, one))
    yield "comparing two traces of 1 GB / the report on one", both.wall / one.wall, "<=", 2.5, detail
    first.unlink(), second.unlink()

    ranks = [wafer.folder / f"ranks-{count}" for count in (2, 64)]
    for folder, count in zip(ranks, (2, 64), strict=True):
        folder.mkdir()
        for rank in range(count):
            (folder / f"{rank}.json.gz").symlink_to(SAMPLE)
    few, many = median_costs(wafer, [[*report, folder, "--top=1"] for folder in ranks], 1, quiet=(1, 2))
    detail = f"{many.peak_bytes / 1e6:.0f} MB, against {few.peak_bytes / 1e6:.0f} MB"
    yield "memory for 64 ranks / for 2", many.peak_bytes / few.peak_bytes, "<=", 1.5, detail
