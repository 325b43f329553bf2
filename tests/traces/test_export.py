import gzip
import json
from decimal import Decimal

import pytest

from traces import KERNEL_CSV, kernel, nsys_export, overlaps_in, rows, save, training_step

WORK = "SELECT name, ts, dur, device, stream, bytes, launch_name, op_name FROM gpu_work"


def exported(wafer, path):
    """The document, which a strict parser must accept."""
    assert wafer.json("trace", "export", path, "-o", "new/out.json.gz")["exit"] == 0
    text = gzip.decompress((wafer.folder / "new/out.json.gz").read_bytes()).decode()
    return json.loads(text, parse_float=Decimal, parse_constant=pytest.fail)


@pytest.mark.parametrize("form", ["kineto", "nsys", "csv"])
def test_an_export_reads_back_the_same(wafer, form):
    path = (
        nsys_export(wafer.folder / "a")
        if form == "nsys"
        else save(wafer, training_step() if form == "kineto" else KERNEL_CSV)
    )
    exported(wafer, path)
    for sql in (WORK, "SELECT name, ts, value FROM counters", "SELECT * FROM gpu_device", "SELECT count(*) FROM slice"):
        assert rows(wafer, "new/out.json.gz", sql) == rows(wafer, path, sql)


def test_flawed_text_becomes_strict_json(wafer):
    path = save(
        wafer,
        b'[{"ph":"X","name":"a\x01\xff\\c","ts":1,"dur":1,"pid":"Spans","tid":9999999999,"args":{"a":[inf,1.0]}}]',
    )
    event = exported(wafer, path)["traceEvents"][-1]
    assert (event["name"], event["args"]) == ("a\x01\ufffd\\c", {"a": ["inf", Decimal("1.0")]})
    assert 0 < event["tid"] < 2**31


def test_overlapping_kernels_get_threads_on_which_they_nest(wafer):
    events = [kernel("k", ts, 10) for ts in range(0, 40, 4)]
    document = exported(wafer, save(wafer, events))
    assert (overlaps_in({"traceEvents": events}), overlaps_in(document)) == (9, 0)
    assert len({event["tid"] for event in document["traceEvents"] if event["ph"] == "X"}) == 3
    assert rows(wafer, "new/out.json.gz", "SELECT count(*), count(DISTINCT track_id) FROM gpu_kernel") == [(10, 1)]


def test_times_since_1970_are_made_small_enough_for_a_double(wafer):
    document = exported(wafer, save(wafer, '[{"ph":"X","ts":1711964646000001.123,"dur":0.001}]'))
    event = document["traceEvents"][-1]
    assert (document["baseTimeNanoseconds"], event["ts"]) == (1711964646000001000, Decimal("0.123"))


def test_an_export_never_harms_a_file(wafer):
    path = save(wafer, training_step())
    before = path.read_bytes()
    assert wafer.json("trace", "export", path, "-o", path)["exit"] == 2
    assert wafer.json("trace", "export", save(wafer, "no trace", "bad"), "-o", path)["exit"] == 2
    assert path.read_bytes() == before
    assert sorted(file.name for file in wafer.folder.iterdir()) == ["bad", "trace"]
