"""A slip in the reply of an evaluator, a target or a template is put down to its plugin, and stops no other."""

import json
import subprocess

import pytest

from outside import c_plugin
from traces import save

REFERENCE = """\
import torch

def make(size, seed): return torch.ones(size)
def expected(data): return data
def exact(data, output): return torch.equal(data, output), "not bit for bit"
"""
NEARLY_RIGHT = "def solution(data): return data + 1e-6"
CASE = {"name": "small", "params": {"size": 8}}
TEMPLATE = {"name": "extra", "summary": "In C", "works_without_model": True}
EVALUATOR = ("evaluate", "kernel.py", "--evaluator", "extra")


def plug_in(wafer, interface, **replies):
    wafer.env["WAFER_PLUGIN_PATH"] = c_plugin(wafer.folder / "extra", commands=[], interfaces=[interface])
    wafer.env.update({f"REPLY_{method}": json.dumps(reply) for method, reply in replies.items()})


def problem(wafer, **changes):
    files = {"kernel": save(wafer, NEARLY_RIGHT, "kernel.py"), "reference": save(wafer, REFERENCE, "reference.py")}
    names = {"kernel_function": "solution", "reference_function": "expected", "input_function": "make"}
    return {**{key: str(path) for key, path in files.items()}, **names, "cases": [CASE], **changes}


def agent(wafer, *words):
    return wafer.json("agent", *words, stdin=subprocess.DEVNULL)


def checked(wafer):
    (plugin,) = wafer.json("plugins", "check", "./extra")["plugins"]
    return {check["name"]: (check["status"], check["detail"]) for check in plugin["checks"]}


@pytest.mark.parametrize(
    ("changes", "status", "words"),
    [
        ({"check_function": "exact"}, 1, "not bit for bit"),
        ({"check_function": "exatc"}, 2, "defines no function exatc"),
        ({"check_function": "exact", "check_is_optional": True}, 1, "not bit for bit"),
        ({"check_function": "absent", "check_is_optional": True}, 0, "small"),
        ({"check_function": None}, 0, "small"),
        ({"check_fucntion": "exact"}, 0, "unknown key 'check_fucntion' (Did you mean 'check_function'?)"),
        ({"cases": [{**CASE, "tset": False}]}, 0, "unknown key 'tset' in 'cases'"),
        ({"cases": [{**CASE, "test": False}]}, 2, "the evaluator 'extra' gives no case to test"),
        ({"cases": []}, 2, "the evaluator 'extra' gives no case to test"),
        ({"cases": [{"params": {}}]}, 3, "'extra' answered 'describe' wrongly: 'name' in 'cases' is missing"),
        ({"cases": [8]}, 3, "'cases' must be a list of objects, but is a list of other values"),
        ({"kernel_function": None}, 3, "'kernel_function' must be a string, but is null"),
    ],
)
def test_a_problem_is_judged_as_described_or_refused(wafer, changes, status, words):
    plug_in(wafer, "wafer.evaluator/1", describe=problem(wafer, **changes))
    result = wafer.json(*EVALUATOR)
    assert result["exit"] == status and words in json.dumps(result), result


def test_an_evaluator_with_a_bad_score_is_named_and_passed_over(wafer):
    plug_in(wafer, "wafer.evaluator/1", recognise={"score": True})
    wafer.run("evaluate", "make-template", "usual")
    result = wafer.json("evaluate", "usual")
    assert result["exit"] == 0
    assert "'extra' answered 'recognise' wrongly: 'score' must be a number, but is true" in str(result["warnings"][0])


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ({"run": {"exit_code": 7}}, "'extra' answered 'run' wrongly: 'status' is missing"),
        ({"run": {"status": "7"}}, "'status' must be a whole number or null, but is a string"),
        ({"describe": {"shares_files": "no"}}, "'extra' answered 'describe' wrongly: 'shares_files' must be true or"),
    ],
)
def test_a_targets_slip_is_named(fresh, replies, words):
    plug_in(fresh, "wafer.target/1", **{"describe": {"shares_files": True}, **replies})
    fresh.run("config", "set", "targets.box.type", "extra")
    result = fresh.json("run", "--target", "box", "true")
    assert result["exit"] == 3 and words in result["error"]["message"], result


def test_a_misspelt_type_of_target_gets_a_suggestion(fresh):
    fresh.run("config", "set", "targets.box.type", "slrum")
    assert fresh.json("run", "--target", "box", "true")["error"]["hint"] == "Did you mean 'slurm'?"


def test_a_target_is_removed_whole_after_its_plugin(fresh):
    kept = "version: 1\ntargets:\n  box2:\n    root: b\n"
    settings = save(fresh, kept + "  box:\n    type: extra\n    root: a\n", "home/config/settings.yaml")
    assert fresh.json("config", "targets", "remove", "box")["exit"] == 0
    assert settings.read_text().startswith(kept)
    (warning,) = fresh.json("config", "targets", "list")["warnings"]
    assert "there is no setting 'targets.box2.root'" in warning


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"arguments": {"file": {}}}, "'arguments' must be a list of objects, but is an object"),
        ({"max_turns": "4"}, "'max_turns' must be a whole number, but is a string"),
        ({"name": "ask-docs"}, "'ask_docs' has the name 'ask-docs'"),
    ],
)
def test_a_template_that_describes_itself_wrongly_is_left_out(fresh, changes, words):
    usual = agent(fresh, "--list-templates")["templates"]
    plug_in(fresh, "wafer.template/1", describe={**TEMPLATE, **changes})
    result = agent(fresh, "--list-templates")
    (warning,) = result["warnings"]
    assert result["templates"] == usual and "'extra'" in warning and words in warning
    status, detail = checked(fresh)["template describes itself"]
    assert status == "fail" and words in detail


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("hello", "it must be an object, but is a string"),
        ({"answer": "hello"}, "'data' is missing"),
        ({"data": {}, "report": "hello"}, "'report' must be a list of objects, but is a string"),
    ],
)
def test_a_template_must_answer_as_a_command_does(fresh, reply, words):
    plug_in(fresh, "wafer.template/1", describe=TEMPLATE, run=reply)
    assert (
        agent(fresh, "-t", "extra", "Why?")["error"]["message"] == f"the plugin 'extra' answered 'run' wrongly: {words}"
    )


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"tools": ["rooflin"]}, "there is no tool 'rooflin'"),
        ({"tools": "roofline"}, "the template extra called 'ask' wrongly: 'tools' must be a list of strings"),
        ({"functions": [{"name": "count"}]}, "'description' in 'functions' is missing"),
    ],
)
def test_a_bad_question_of_a_template_reaches_no_model(fresh, model, asked, words):
    plug_in(fresh, "wafer.template/1", describe=TEMPLATE)
    fresh.env["ASK"] = json.dumps({"prompt": "Why?", **asked})
    assert words in agent(fresh, "-t", "extra", "Why?")["error"]["message"]
    assert model.requests == []


def test_the_check_warns_of_a_misspelt_key_in_a_reply(fresh):
    plug_in(fresh, "wafer.template/1", describe={**TEMPLATE, "arguments": [{"name": "file", "requried": True}]})
    slip = "'describe' gives the unknown key 'requried' in 'arguments' (Did you mean 'required'?)"
    assert checked(fresh)["template describes itself"] == ("warn", slip)


@pytest.mark.parametrize("typed", ["wafer.evalutor/1", "wafer.evaluator"])
def test_the_check_warns_of_a_misspelt_interface(fresh, typed):
    plug_in(fresh, typed)
    assert checked(fresh)[typed] == ("warn", "Wafer has no such interface. Did you mean 'wafer.evaluator/1'?")
