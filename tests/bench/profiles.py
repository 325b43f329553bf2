"""Reading Nsight Compute's reports."""

import os
import shutil
import struct
from pathlib import Path

from timing import median_costs

SAMPLES = Path(os.environ.get("WAFER_TEST_DATA", Path(__file__).resolve().parents[3] / "shared/data"), "nvidia/ncu")


def repeated(sample, path, size):
    """The sample with all its blocks again and again. Their strings keep their first ids."""
    content = sample.read_bytes()
    start = 8 + struct.unpack_from("<I", content, 4)[0]
    with open(path, "wb") as file:
        file.write(content)
        while file.tell() < size:
            file.write(content[start:])
    return path


def bench_ncu(wafer):
    if not SAMPLES.is_dir():
        print(f"skipped: the ncu benchmark needs {SAMPLES}")
        return
    analyze = [wafer.program, "nvidia", "ncu", "analyze"]
    for path in sorted(SAMPLES.glob("*.ncu-rep*")):
        costs = median_costs(wafer, [[*analyze, path], [wafer.program, "--help"]], 100, quiet=(1, 2))
        ours, bare = (cost.wall for cost in costs)
        yield f"{path.name} / --help", ours / bare, "<=", 4, f"{ours * 1e3:.1f} ms, against {bare * 1e3:.1f} ms"

    for name in ("2021.2_a100_full_4launches", "2024.3_rtx2060_basic"):
        path = repeated(SAMPLES / f"{name}.ncu-rep", wafer.folder / "big.ncu-rep", 10**8)
        label = f"100 MB with {wafer.json(*analyze[1:], path)['launch_count']} launches"
        ours, digest = median_costs(wafer, [[*analyze, path], [shutil.which("sha256sum"), path]], 7)
        yield (
            f"{label} / sha256sum",
            ours.wall / digest.wall,
            "<=",
            3,
            f"{ours.wall:.2f} s, against {digest.wall:.2f} s",
        )
        room = path.stat().st_size + 30e6
        yield (
            f"{label}: memory / its size and 30 MB",
            ours.peak_bytes / room,
            "<=",
            1,
            f"{ours.peak_bytes / 1e6:.0f} MB",
        )
