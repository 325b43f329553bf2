"""The conformance suite: it passes what is sound, and names each defect."""

import json
import shutil
import signal
from pathlib import Path

import pytest

from outside import EXTRA, c_plugin, must
from problems import BUILD, wait_for

READER = {"interfaces": ["wafer.trace_reader/1"], "samples": ["sample.txt"]}
MARK = {"name": "mark", "summary": "Leave a mark", "effect": "writes", "examples": ["wafer mark"]}


def verdicts(wafer, folder, *words, **options):
    """The exit status, and the checks that did not simply pass."""
    result = wafer.json("plugins", "check", folder, *words, **options)
    (plugin,) = result["plugins"]
    others = {check["name"]: f"{check['status']}: {check['detail']}" for check in plugin["checks"]}
    return result["exit"], {name: said for name, said in others.items() if not said.startswith("pass")}


def failures(wafer, folder, *words, **options):
    status, others = verdicts(wafer, folder, *words, **options)
    failed = {name: said for name, said in others.items() if said.startswith("fail")}
    assert status == (1 if failed else 0)
    return failed


@pytest.fixture
def extra(fresh):
    fresh.env["MARK"] = fresh.folder / "mark"
    return c_plugin(fresh.folder / "extra", commands=[EXTRA, MARK], **READER)


def test_every_built_in_plugin_passes(fresh):
    result = fresh.json("plugins", "check")
    assert {plugin["name"] for plugin in result["plugins"]} == {path.name for path in BUILD.glob("lib/wafer/plugins/*")}
    for plugin in result["plugins"]:
        assert [check for check in plugin["checks"] if check["status"] == "fail"] == [], plugin["name"]
        passed = {check["name"] for check in plugin["checks"] if check["status"] in ("pass", "warn")}
        assert passed >= {"manifest", "loads", "one export", "unknown methods", "declared methods"}
    assert result["exit"] == 0
    assert list(fresh.folder.iterdir()) == []


def test_a_sound_plugin_passes_and_what_writes_is_not_run(fresh, extra):
    finished = fresh.run("plugins", "check", "extra", env={"TMPDIR": fresh.folder})
    assert finished.stdout.startswith("PASS  the plugin 'extra' passes 9 of 9 checks")
    assert list(fresh.folder.iterdir()) == [extra]
    assert fresh.run("mark", env={"WAFER_PLUGIN_PATH": extra}).returncode == 0
    assert (fresh.folder / "mark").exists()


@pytest.mark.parametrize(
    ("defect", "check", "words"),
    [
        ("crashes on loading", "loads", "it crashed (Aborted)"),
        ("crashes", "command extra", "it crashed (Aborted): out of wits"),
        ("exits", "command extra", "ended the process, with status 0"),
        ("crashes at exit", "exits", "it crashed"),
        ("prints", "leaves stdout alone", "it printed 'debugging'"),
        ("answers anything", "unknown methods", "'unimplemented'"),
        ("is silent", "command extra", "replied 0 times"),
        ("replies twice", "command extra", "replied 2 times"),
        ("garbles", "command extra", "malformed JSON"),
        ("invents a status", "command extra", "returned 1, which is no wafer_status"),
        ("says nothing of its error", "command extra", "without a type and a message"),
        ("has no data", "command extra", "no object 'data'"),
        ("has a short row", "command extra", "a cell for each column"),
        ("has a number for a text", "command extra", "cannot be shown as text"),
        ("invokes a writer", "command extra", "may not call 'mark'"),
        (
            "measures a roofline",
            "command extra",
            "may not call 'roofline' of wafer.command/1, which does more than read",
        ),
        ("claims everything", "reader declines junk", "a score of 100 to the file 'empty'"),
        ("disowns its sample", "reader reads sample.txt", "a score of 0"),
        ("sends no batch", "reader reads sample.txt", "no batch"),
        ("trusts the file", "reader survives sample.txt cut short", "it crashed"),
    ],
)
def test_a_defect_fails_its_own_check(fresh, extra, defect, check, words):
    failed = failures(fresh, extra, env={"DEFECT": defect})
    assert list(failed) == [check]
    assert words in failed[check]
    assert not (fresh.folder / "mark").exists()


def test_a_command_that_runs_only_with_some_options_may_be_called_without_them(fresh, extra):
    assert verdicts(fresh, extra, env={"DEFECT": "asks for a roofline"}) == verdicts(fresh, extra)


def test_a_reader_that_finds_nothing_is_warned_of_when_checked_and_installed(fresh, extra):
    assert "reader reads sample.txt" not in verdicts(fresh, extra)[1]
    fresh.env["DEFECT"] = "reads nothing"
    assert verdicts(fresh, extra)[1]["reader reads sample.txt"].startswith("warn: it finds no event")
    (warning,) = fresh.json("plugins", "install", extra)["warnings"]
    assert "writer.finish()" in warning


def test_a_plugins_faults_are_named_outside_the_check_too(fresh, extra):
    fresh.env["WAFER_PLUGIN_PATH"] = extra
    assert "no cell for the column 'a'" in fresh.run("extra", env={"DEFECT": "has a short row"}).stderr
    words = ("trace", "summary", "extra/sample.txt")
    assert fresh.json(*words, env={"DEFECT": "refuses the file"})["error"]["message"] == "extra/sample.txt: too old"
    assert "'extra' did not recognise it" in fresh.json(*words, env={"DEFECT": "disowns its sample"})["error"]["hint"]


def test_a_score_has_a_range(fresh, extra):
    assert "but it gave 1000" in failures(fresh, extra, env={"DEFECT": "scores too high"})["reader declines junk"]


def test_a_hang_is_ended(fresh, extra):
    failed = failures(fresh, extra, "--timeout", "3", "--only", "command", env={"DEFECT": "hangs"})
    assert list(failed.values()) == ["fail: it had not finished after 3 s"]


def test_ctrl_c_ends_the_child_too(fresh, extra):
    with fresh.start("plugins", "check", extra, env={"DEFECT": "hangs", "TMPDIR": fresh.folder}) as process:
        wait_for((fresh.folder / "mark").exists)
        (child,) = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=120) == 130
    assert not Path("/proc", child).exists()
    assert not list(fresh.folder.glob("wafer-*"))


def test_one_crash_does_not_stop_the_others_or_the_list(fresh, extra):
    fresh.env.update(WAFER_PLUGIN_PATH=extra, DEFECT="crashes on loading")
    result = fresh.json("plugins", "check", "extra", "config")
    assert [plugin["passed"] for plugin in result["plugins"]] == [False, True]
    assert "extra, loads: it crashed" in fresh.run("plugins", "check", "extra", "config").stdout
    (bad,) = [plugin for plugin in fresh.json("plugins", "list")["plugins"] if plugin["status"] != "ok"]
    assert (bad["name"], bad["problem"]) == ("extra", "it crashed (Aborted)")
    assert fresh.json("plugins", "info", "extra")["summary"] == "In C"


@pytest.mark.parametrize(
    ("manifest", "check", "words"),
    [
        ({"abi": "1.7"}, "manifest", "built for ABI 1.7"),
        ({"name": "local"}, "manifest", "duplicates the plugin"),
        ({"samples": ["absent"]}, "manifest", "'absent' is no file"),
        ({"samples": ["../extra/sample.txt"]}, "manifest", "no file in the plugin's folder"),
        ({"samples": 3}, "manifest", "must be a list"),
        ({"commands": [{**MARK, "sample": {}}]}, "manifest", "on a command that only reads"),
        ({"commands": [{**EXTRA, "examples": ["wafer extra --fast"]}]}, "examples", "has no option '--fast'"),
        ({"commands": [{**EXTRA, "sample": {"fast": True}}]}, "command extra", "has no option 'fast'"),
        ({"library": "c_future"}, "loads", "built for ABI 1.1"),
        ({"interfaces": ["wafer.target/1"]}, "target checks its settings", "must propose a name"),
        ({"interfaces": ["wafer.collector/1"]}, "collector has a plan", "no such method"),
    ],
)
def test_a_manifest_that_promises_too_much_fails(fresh, manifest, check, words):
    failed = failures(fresh, c_plugin(fresh.folder / "extra", **manifest))
    assert list(failed) == [check]
    assert words in failed[check]


def test_an_example_is_not_run_even_if_its_command_has_its_own_dry_run(fresh):
    mark = {**MARK, "options": [{"name": "dry-run", "type": "flag", "help": "Ignored"}]}
    assert failures(fresh, c_plugin(fresh.folder / "extra", commands=[mark]), env={"MARK": fresh.folder / "mark"}) == {}
    assert not (fresh.folder / "mark").exists()


def test_slips_are_warned_of_and_unknown_interfaces_skipped(fresh):
    hiding = {"name": "format", "short": "v", "type": "string", "setting": "extra.gone", "help": "Any"}
    command = {**EXTRA, "options": [{"name": "size", "type": "integer", "requried": True}]}
    commands = [command, {**MARK, "options": [hiding], "examples": ["wafer mark -v long"]}]
    status, others = verdicts(fresh, c_plugin(fresh.folder / "extra", commands=commands, interfaces=["acme.oven/3"]))
    assert status == 0
    assert others["acme.oven/3"].startswith("skip")
    assert others["manifest"].removeprefix("warn: ").split("; ") == [
        "the option 'size' of 'extra' has the unknown key 'requried' (Did you mean 'required'?)",
        "the option 'size' of 'extra' has no help",
        "the option 'format' of 'mark' cannot take its default from 'extra.gone': there is no setting 'extra.gone'",
        "the option 'format' of 'mark' hides --format, which every command has",
        "the option 'format' of 'mark' takes -v from --verbose",
    ]


def test_the_library_must_match_its_manifest(fresh):
    probe = shutil.copytree(BUILD / "tests/fixtures/probe_plugin/probe", fresh.folder / "probe")
    assert "has the command 'probe absent', and the library does not" in failures(fresh, probe)["declared methods"]

    manifest = json.loads((probe / "plugin.json").read_text())
    manifest["commands"] = [{"name": "probe throw", "effect": "reads", "sample": {}}]
    (probe / "plugin.json").write_text(json.dumps({**manifest, "interfaces": ["wafer.evaluator/1"]}))
    assert "lacks 'recognise' of wafer.evaluator/1" in failures(fresh, probe)["declared methods"]

    (probe / "plugin.json").write_text(json.dumps(manifest))
    _, others = verdicts(fresh, probe)
    assert others["declared methods"].startswith("warn: nothing can call 'probe circle'")
    assert "let an exception escape: off the end" in others["command probe throw"]


def test_a_second_export_fails(fresh, extra):
    (fresh.folder / "more.c").write_text("int helper(void) { return 1; }\n")
    sources = [Path(__file__).with_name("c_plugin.c"), fresh.folder / "more.c"]
    must("cc", "-shared", "-fPIC", "-I", BUILD / "include", *sources, "-o", extra / "plugin.so")
    assert "it exports helper besides" in failures(fresh, extra)["one export"]


def test_it_can_run_in_this_process(fresh, extra):
    words = ("plugins", "check", "extra", "--in-process")
    assert "on WAFER_PLUGIN_PATH" in fresh.json(*words)["error"]["message"]
    assert fresh.json(*words, env={"WAFER_PLUGIN_PATH": "extra"})["plugins"][0]["passed"]
    assert fresh.run(*words, env={"WAFER_PLUGIN_PATH": "extra", "DEFECT": "crashes"}).returncode == -signal.SIGABRT


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent"], "there is no plugin or folder 'absent'"),
        (["."], "there is no built plugin in ."),
        (["config", "--only", "absent"], "the start of a check's name"),
    ],
)
def test_checking_nothing_is_no_pass(fresh, words, message):
    result = fresh.json("plugins", "check", *words)
    assert result["exit"] == 2
    assert message in result["error"]["message"]
