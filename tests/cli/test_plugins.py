"""Loading plugins, good and bad, and the calls between them."""

import shutil
import subprocess

import pytest

from problems import BUILD, DOUBLE, RIGHT

MANIFEST = 'version: 1\nname: {name}\nabi: "{abi}"\ncommands: [{{name: {command}, summary: From C, effect: reads}}]\n'


def install(wafer, library="c_sound", name="extra", abi="1.0", command="extra", manifest=None):
    folder = wafer.folder / "plugins/extra"
    folder.mkdir(parents=True)
    (folder / "plugin.yaml").write_text(manifest or MANIFEST.format(name=name, abi=abi, command=command))
    if isinstance(library, bytes):
        (folder / "plugin.so").write_bytes(library)
    elif library:
        shutil.copy(BUILD / f"tests/{library}.so", folder / "plugin.so")
    wafer.env["WAFER_PLUGIN_PATH"] = folder.parent
    return folder


@pytest.fixture
def probed(fresh):
    fresh.env["WAFER_PLUGIN_PATH"] = f"{BUILD}/tests/fixtures/probe_plugin/probe::{BUILD}/tests/example"
    return fresh


def test_a_plugin_in_plain_c_works(fresh):
    install(fresh)
    assert "From C" in fresh.run("--help").stdout
    assert fresh.json("extra")["from"] == "C"


def test_the_example_gets_every_surface(probed):
    words = ("bandwidth", "--bytes", "3e9", "--time-ms", "2")
    assert probed.json(*words)["gb_per_s"] == 1500
    assert "Bandwidth  1500 GB/s" in probed.run(*words).stdout
    assert "Time,2e+06,ns" in probed.run(*words, "--format", "csv").stdout
    assert "- **Moved:** 3.00 GB" in probed.run(*words, "--format", "markdown").stdout


@pytest.mark.parametrize(
    ("defect", "reason"),
    [
        ({"abi": "2.0"}, "built for ABI 2.0"),
        ({"abi": "1.99"}, "built for ABI 1.99"),
        ({"abi": "0.1"}, "built for ABI 0.1"),
        ({"library": "c_future"}, "built for ABI 1.1"),
        ({"library": None}, "is missing"),
        ({"library": b"not a library" * 9}, "invalid ELF header"),
        ({"library": "c_no_entry"}, "does not export wafer_plugin_entry"),
        ({"name": "local"}, "duplicates the plugin in"),
        ({"command": "doctor"}, "'doctor' already belongs to the plugin 'doctor'"),
        ({"manifest": "name: [oops"}, "not valid YAML"),
        ({"manifest": "version: 2"}, "has version 2"),
        ({"command": "extra, options: [{name: n, type: colour}]"}, "'n' has the unknown type 'colour'"),
        ({"manifest": "version: 1\nname: extra\nabi: '1.0'\ncommands: 3"}, "wrong type"),
    ],
)
def test_a_bad_plugin_is_named_and_the_rest_work(fresh, defect, reason):
    folder = install(fresh, **defect)
    listed = fresh.json("plugins", "list")
    (bad,) = [plugin for plugin in listed["plugins"] if plugin["status"] != "ok"]
    assert (listed["exit"], bad["folder"]) == (0, str(folder))
    assert reason in bad["problem"]
    assert fresh.json("config", "get", "warm.enabled")["value"] is True
    assert reason in fresh.run("extra").stderr


def test_a_bad_plugin_goes_by_its_own_name_and_not_its_folders(fresh):
    install(fresh, name="mine", abi="2.0")
    assert [plugin["name"] for plugin in fresh.json("plugins", "list")["plugins"] if plugin["problem"]] == ["mine"]


def test_a_cut_off_library_does_not_crash_the_host(fresh):
    install(fresh, library=(BUILD / "tests/c_sound.so").read_bytes()[:3000])
    assert "is cut off" in fresh.json("extra")["error"]["message"]


def test_a_broken_evaluator_does_not_stop_an_evaluation(wafer):
    install(wafer, b"junk", manifest="version: 1\nname: extra\nabi: '1.0'\ninterfaces: [wafer.evaluator/1]")
    assert wafer.json("evaluate", wafer.problem(DOUBLE, RIGHT))["exit"] == 0


def test_a_garbled_answer_names_its_plugin(fresh):
    install(fresh)
    fresh.env["DEFECT"] = "garbles"
    assert "'extra' answered 'extra' with malformed JSON" in fresh.json("extra")["error"]["message"]


def test_only_the_libraries_in_use_are_loaded(fresh):
    def loaded(*words):
        lines = fresh.run(*words, env={"LD_DEBUG": "files"}).stderr.splitlines()
        return [line.split("/")[-2] for line in lines if "calling init" in line and line.endswith("plugin.so")]

    assert loaded("--help") == loaded("--dry-run", "evaluate") == []
    assert loaded("config", "show") == ["config"]


def test_the_working_folder_is_never_searched(fresh):
    folder = install(fresh)
    shutil.copytree(folder, fresh.folder / ".local/share/wafer/plugins/extra")
    elsewhere = BUILD / "tests/example"
    for cwd in (folder, folder.parent, fresh.folder):
        for path in (None, "", ":", f":{elsewhere}", f"{elsewhere}:", f"{elsewhere}::{elsewhere}"):
            assert fresh.json("extra", cwd=cwd, env={"WAFER_PLUGIN_PATH": path})["exit"] == 2
    relative = {"WAFER_PLUGIN_PATH": None, "WAFER_HOME": None, "HOME": ".", "XDG_DATA_HOME": ".local/share"}
    assert fresh.json("--dry-run", "extra", env=relative)["exit"] == 2
    assert fresh.json("--dry-run", "extra", env={**relative, "HOME": fresh.folder})["exit"] == 0
    assert fresh.json("extra", cwd=folder, env={"WAFER_PLUGIN_PATH": "."})["exit"] == 0


def test_each_plugin_exports_one_symbol():
    libraries = list(BUILD.glob("lib/wafer/plugins/*/plugin.so"))
    assert len(libraries) >= 7
    for library in libraries:
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", library], text=True)
        assert symbols.split() == ["wafer_plugin_entry"]


def test_arguments_arrive_typed_and_whole(probed):
    finished = probed.run("--json", "probe", "echo", "--format", "own", "a b", "--", "--size", "$x")
    assert '"words": [\n    "a b",\n    "--size",\n    "$x"\n  ],\n  "size": 7,\n  "format": "own"' in finished.stdout


def test_a_call_between_plugins_is_checked_like_a_command_line(probed):
    assert probed.json("probe", "relay", "--option", "size")["size"] == 12
    assert probed.json("probe", "relay", "--option", "sise")["error"]["hint"] == "Did you mean 'size'?"


@pytest.mark.parametrize(
    ("command", "words"), [("circle", "in a circle"), ("throw", "off the end"), ("absent", "has no 'probe absent'")]
)
def test_a_plugins_mistake_is_an_error_and_no_crash(probed, command, words):
    result = probed.json("probe", command)
    assert result["exit"] == 3
    assert words in result["error"]["message"]
    assert command != "throw" or "The plugin 'probe' let this exception escape" in result["error"]["hint"]
