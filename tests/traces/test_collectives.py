"""Collectives across ranks."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runs import answer
from traces import DATA, kernel, needs_samples, save


def write_rank(wafer, rank, spans, size=4, kind="allreduce", group="0", folder="ranks", **top):
    facts = {"Collective name": kind, "In msg nelems": 10**6, "Out msg nelems": 10**6, "dtype": "Float"}
    facts |= {"Group size": size, "Process Group Name": group}
    events = [kernel("ncclDevKernel_Generic", start, end - start, **facts) for start, end in spans]
    info = {"rank": rank, "world_size": size}
    save(wafer, {"distributedInfo": info, "traceEvents": events, **top}, f"{folder}/worker-{rank}.json")


def waits(found):
    return {row["rank"]: (row["wait_ns"] / 1000, row["wait_caused_ns"] / 1000) for row in found["stragglers"]}


@pytest.mark.parametrize(("kind", "factor"), [("allreduce", 1.5), ("_allgather_base", 0.75), ("broadcast", 1)])
def test_the_late_rank_is_named_and_the_bandwidth_leaves_out_the_waiting(wafer, kind, factor):
    for rank in range(4):
        write_rank(wafer, rank, [(t + 300 * (rank == 2), t + 400) for t in (1000, 2000)], kind=kind)
    found = answer(wafer, "nvidia", "tracelens", "collective", "ranks", "-w", 4)
    (row,) = found["collectives"]
    assert (row["count"], row["bytes"], row["latency_ns"], row["bus_gbps"]) == (2, 4e6, 100_000, 40 * factor)
    assert (waits(found), found["warnings"]) == ({"2": (0, 1800), "0": (600, 0), "1": (600, 0), "3": (600, 0)}, [])
    whole = answer(wafer, "trace", "report", "ranks")
    assert [device["rank"] for device in whole["devices"]] == ["0", "1", "2", "3"]
    assert "the others wait for rank 2" in [finding["title"] for finding in whole["findings"]]


@settings(max_examples=25)
@given(st.lists(st.tuples(*[st.integers(0, 800)] * 3), min_size=1, max_size=6), st.sampled_from([0, 5_000, 10**9]))
def test_waits_are_the_same_whatever_the_clocks_say(wafer, lateness, skew):
    for rank in range(3):
        spans = [
            (2000 * i**2 + late[rank] + skew * rank, 2000 * i**2 + 900 + skew * rank) for i, late in enumerate(lateness)
        ]
        write_rank(wafer, rank, spans, 3)
    found = {rank: wait for rank, (wait, _) in waits(answer(wafer, "trace", "collectives", "ranks")).items()}
    assert found == {str(rank): sum(max(late) - late[rank] for late in lateness) for rank in range(3)}


def test_a_small_offset_of_a_clock_makes_no_straggler(wafer):
    for rank in range(2):
        write_rank(wafer, rank, [(t + 600 * rank, t + 3000 + 600 * rank) for t in (0, 5000, 10_000)], 2)
    assert waits(answer(wafer, "trace", "collectives", "ranks")) == {"0": (0, 0), "1": (0, 0)}


def test_each_files_base_time_is_added(wafer):
    write_rank(wafer, 0, [(5000, 5400)], 2, baseTimeNanoseconds=10**18)
    write_rank(wafer, 1, [(100, 420)], 2, baseTimeNanoseconds=10**18 + 5_000_000)
    assert waits(answer(wafer, "trace", "collectives", "ranks")) == {"1": (0, 100), "0": (100, 0)}


def test_a_lost_collective_shifts_no_other(wafer):
    write_rank(wafer, 0, [(0, 400), (1000, 1400), (2500, 2900)], 2)
    write_rank(wafer, 1, [(1010, 1400), (2520, 2900)], 2)
    found = answer(wafer, "trace", "collectives", "ranks")
    assert (waits(found)["0"], "1 of 3 collectives are missing" in found["warnings"][0]) == ((30, 0), True)


def test_groups_are_kept_apart(wafer):
    for rank in range(4):
        write_rank(wafer, rank, [(100 * rank, 900)], 2, group=str(rank // 2))
    assert [wait for _, (wait, _) in sorted(waits(answer(wafer, "trace", "collectives", "ranks")).items())] == [
        100,
        0,
    ] * 2


@needs_samples
def test_real_ranks_that_each_lack_some_collectives(wafer):
    found = answer(wafer, "trace", "report", DATA / "traces/multirank")
    assert found["gpu_timeline_ns"]["exposed_comm_time"] == 336_981_000 + 303_520_000
    # The five pairs that end within 2 ms of each other.
    assert waits(found)["0"] == (4859 + 3302 + 84 + 22_328 + 1292, 0)
    (gather,) = (row for row in found["collectives"] if row["name"] == "all-gather")
    assert (gather["bytes"], gather["group_size"]) == (1 << 30, 64)


@needs_samples
@pytest.mark.parametrize(("file", "size", "count"), [("ddp_nccl_a100", 2, 21), ("resnet_rccl_mi300x", 8, 12)])
def test_sizes_are_found_on_the_kernel_or_its_operator(wafer, file, size, count):
    rows = answer(wafer, "trace", "collectives", DATA / f"traces/{file}.json.gz")["collectives"]
    assert sum(row["count"] for row in rows) == count
    assert {(row["group_size"], row["bus_gbps"] > 0, row["wait_ns"]) for row in rows} == {(size, True, None)}
