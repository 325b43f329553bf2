"""Saved runs."""

import json
import shutil

from problems import DOUBLE, RIGHT, ROOT, WRONG


def test_a_run_keeps_its_result_sources_and_environment_but_no_secret(wafer):
    folder = wafer.problem(DOUBLE, "from helper import custom_kernel", helper=WRONG)
    result = wafer.json("evaluate", folder, env={"MY_API_KEY": "hunter2"})
    shutil.rmtree(folder)

    shown = wafer.json("runs", "show", result["run_id"])
    assert {key: shown[key] for key in result} == {**result, "exit": 0}
    sources = {source["path"].rpartition("/")[2]: source["text"] for source in shown["sources"]}
    assert sorted(sources) == ["helper.py", "kernel.py", "reference.py", "test_cases.json"]
    assert sources["helper.py"].endswith(WRONG)
    assert "hunter2" not in json.dumps(shown)
    assert wafer.json("runs", "last") == wafer.json("runs", "show", "last") == shown
    assert WRONG in wafer.run("runs", "show", result["run_id"][-6:], "--sources").stdout


def test_a_result_is_saved_as_a_file_but_never_over_its_cases(wafer):
    folder = wafer.problem(DOUBLE, WRONG)
    result = wafer.json("evaluate", folder, "-o", "out/result.json")
    assert (result["exit"], result["written"]) == (1, ["out/result.json"])
    assert wafer.json("runs", "show", "out/result.json")["failure"] == result["failure"]

    cases = (folder / "test_cases.json").read_text()
    for name, cause in [(folder / "test_cases.json", "is what is being read"), ("result.xls", "cannot write")]:
        assert cause in wafer.json("evaluate", folder, "-o", name)["error"]["message"]
    assert (folder / "test_cases.json").read_text() == cases
    assert wafer.json("runs", "last")["run_id"] == result["run_id"]


def test_runs_are_listed_newest_first(wafer):
    ids = [wafer.json("evaluate", wafer.problem(DOUBLE, kernel))["run_id"] for kernel in (RIGHT, WRONG)]
    listed = wafer.json("runs", "list", "--limit", 2)["runs"]
    assert [(run["id"], run["status"]) for run in listed] == [(ids[1], "failure"), (ids[0], "success")]


def test_a_run_of_version_1_opens_beside_damaged_and_later_ones(fresh):
    assert fresh.json("runs", "last")["exit"] == 2
    runs = fresh.home / "state/runs"
    shutil.copytree(ROOT / "tests/fixtures/runs_v1", runs)
    (runs / "20990101-000000-000001.json").write_text('{"version": 1, "res')
    (runs / "20990101-000000-000002.json").write_text('{"version": 2}')

    listed = fresh.json("runs", "list")
    assert [run["status"] for run in listed["runs"]] == ["failure", "success"]
    assert ["version 2" in text for text in listed["warnings"]] == [True, False]
    failed, passed = (fresh.run("runs", "show", run["id"], "--sources").stdout for run in listed["runs"])
    assert "only the tail is wrong" in failed
    assert "FASTER" in passed
    assert "def custom_kernel" in passed
    assert fresh.json("runs", "show", "20990101")["error"]["message"] == "2 runs match '20990101'"
    assert fresh.json("runs", "show", "../x")["exit"] == 2


def test_a_verdict_survives_a_home_that_cannot_be_written(fresh):
    fresh.home.write_text("not a folder")
    result = fresh.json("evaluate", fresh.problem(DOUBLE, RIGHT))
    assert (result["exit"], result["run_id"]) == (0, None)
    assert "the run was not saved" in result["warnings"][0]


def test_a_result_with_a_missing_figure_is_damaged(wafer):
    result = json.loads((ROOT / "tests/fixtures/runs_v1/20261225-074155-60053b.json").read_text())["result"]
    for wrong in (None, "2.1"):
        result["benchmark"]["speedup"] = wrong
        (wafer.folder / "result.json").write_text(json.dumps(result))
        assert wafer.json("runs", "show", "result.json")["error"]["message"] == "the run result.json is damaged"
