import datetime
import json
import shutil

import pytest

from problems import ROOT

SOLUTIONS = sorted((ROOT / "tests/challenges").glob("*.cpp"))


def test_every_challenge_has_a_solution_and_its_day(wafer):
    names = [challenge["name"] for challenge in wafer.json("challenge", "list")["challenges"]]
    assert (sorted(names), len(names) >= 14) == (sorted(path.stem for path in SOLUTIONS), True)
    days = [datetime.date(2027, 12, 25) + datetime.timedelta(number) for number in range(len(names))]
    assert sorted(wafer.json("challenge", "today", "--date", day)["name"] for day in days) == sorted(names)
    assert wafer.json("challenge", "today", "--date", "2027-02-30")["exit"] == 2
    assert wafer.json("challenge", "start", "nonesuch")["exit"] == 2


@pytest.mark.parametrize("solution", SOLUTIONS, ids=lambda path: path.stem)
def test_the_starter_fits_and_fails_and_the_solution_passes(wafer, solution):
    wafer.run("challenge", "start", solution.stem, "mine", "--lang", "cpp")
    assert wafer.json("evaluate", "mine")["failure"]["kind"] == "mismatch"
    shutil.copy(solution, wafer.folder / "mine/kernel.cpp")
    result = wafer.json("evaluate", "mine")
    assert (result["failure"], result["warnings"], result["correctness"]["tests_passed"]) == (None, [], 4)


def test_a_personal_best_is_kept_and_only_beaten(fresh):
    fresh.run("challenge", "start", "vector-add", "--lang", "torch")
    folder = fresh.folder / "vector-add"
    assert fresh.json("challenge", "submit", folder)["failure"]["kind"] == "crash"
    (folder / "reference.py").write_text("raise SystemExit('the copy is not what judges')")

    def submit(seconds, expression="data[0] + data[1]"):
        (folder / "kernel.py").write_text(
            f"import time\ndef custom_kernel(data): return time.sleep({seconds}) or {expression}"
        )
        return fresh.json("challenge", "submit", cwd=folder)

    first, wrong, quicker, slower = submit(0.05), submit(0, "data[0]"), submit(0), submit(0.05)
    assert [each["new_best"] for each in (first, wrong, quicker, slower)] == [True, False, True, False]
    assert (wrong["exit"], slower["best"], first["cases"][-1]["name"]) == (1, quicker["best"], "cpu_benchmark_1")
    (best,) = fresh.json("challenge", "list")["challenges"][0]["bests"]
    assert (best["run_id"], "sleep(0)" in best["source"]) == (quicker["run_id"], True)


def test_stored_bests_open_and_unreadable_ones_are_not_overwritten(fresh):
    stored = shutil.copytree(ROOT / "tests/fixtures/state_v1", fresh.home / "state") / "challenges/vector-add.json"
    assert fresh.json("challenge", "list")["challenges"][0]["bests"] == json.loads(stored.read_text())["bests"]
    for content in ('{"version": 2}', "{"):
        stored.write_text(content)
        result = fresh.json("challenge", "submit", ROOT / "tests/challenges/vector-add.cpp", "--name", "vector-add")
        assert (result["exit"], stored.read_text()) == (2, content)
