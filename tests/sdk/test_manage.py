"""`plugins new`, `install`, `remove` and `info`, with nothing to compile."""

import shutil

import pytest

from driver import Wafer
from outside import EXTRA, c_plugin
from problems import BUILD


def installed(wafer):
    return {p["name"]: p["status"] for p in wafer.json("plugins", "list")["plugins"] if p["origin"] == "installed"}


def refusal(wafer, *words, **options):
    result = wafer.json("plugins", *words, **options)
    assert result["exit"] == 2
    return f"{result['error']['message']} | {result['error']['hint']}"


@pytest.mark.parametrize("named", ["source", "source/build", "source/build/plugin"])
def test_an_installed_plugin_needs_neither_a_path_nor_its_build(fresh, named):
    folder = c_plugin(fresh.folder / "source/build/plugin")
    (folder / "data").mkdir()
    (folder / "data/tool").symlink_to(shutil.which("true"))
    assert fresh.json("plugins", "install", named)["folder"] == str(fresh.home / "data/plugins/extra")
    shutil.rmtree(fresh.folder / "source")
    assert fresh.json("extra")["from"] == "C"
    tool = fresh.home / "data/plugins/extra/data/tool"
    assert (tool.is_symlink(), tool.stat().st_mode & 0o100) == (False, 0o100)
    assert installed(fresh) == {"extra": "ok"}

    assert fresh.json("plugins", "remove", "extra")["exit"] == 0
    assert fresh.json("extra")["exit"] == 2
    assert [path.name for path in (fresh.home / "data").rglob("*")] == ["plugins"]


def test_replacing_takes_force_and_a_failure_keeps_the_old_one(fresh):
    fresh.run("plugins", "install", c_plugin(fresh.folder / "old", summary="Old"))
    new = c_plugin(fresh.folder / "new", summary="New")
    assert "installed already | Replace it with --force" in refusal(fresh, "install", new)
    assert "was not installed: it crashed" in refusal(fresh, "install", new, "--force", env={"DEFECT": "crashes"})
    assert fresh.json("plugins", "info", "extra")["summary"] == "Old"
    assert fresh.json("plugins", "install", new, "--force")["replaced"]
    assert fresh.json("plugins", "info", "extra")["summary"] == "New"
    assert fresh.json("plugins", "install", fresh.home / "data/plugins/extra", "--force")["exit"] == 0
    assert fresh.json("extra")["from"] == "C"


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        ({"name": "../../escape"}, "not a valid plugin name"),
        ({"name": "ssh"}, "duplicates the plugin"),
        ({"name": "second"}, "its command 'extra' already belongs to the plugin 'extra'"),
        ({"name": "second", "commands": [], "abi": "2.0"}, "built for ABI 2.0"),
    ],
)
def test_what_the_host_would_turn_down_is_never_installed(fresh, manifest, words):
    fresh.run("plugins", "install", c_plugin(fresh.folder / "first"))
    assert words in refusal(fresh, "install", c_plugin(fresh.folder / "second", **manifest), "--no-check")
    assert installed(fresh) == {"extra": "ok"}


def test_install_says_which_folder_it_wants(fresh):
    assert "absent is not a folder" in refusal(fresh, "install", "absent")
    fresh.run("plugins", "new", "unbuilt")
    assert "Build it first" in refusal(fresh, "install", "unbuilt")
    for name in "ab":
        c_plugin(fresh.folder / "many" / name)
    assert "Name one of them: many/a, many/b" in refusal(fresh, "install", "many")
    assert "because of its colon" in refusal(fresh, "install", c_plugin(fresh.folder / "a:b"))


def test_an_authors_build_takes_the_place_of_its_installed_copy(fresh):
    fresh.env["WAFER_PLUGIN_PATH"] = build = c_plugin(fresh.folder / "build")
    assert "is used in its place" in fresh.json("plugins", "install", build)["warnings"][0]
    assert fresh.json("extra")["warnings"] == []
    assert fresh.json("plugins", "info", "extra")["folder"] == str(build)
    assert fresh.json("plugins", "remove", "extra")["exit"] == 0
    assert "Take that off WAFER_PLUGIN_PATH" in refusal(fresh, "remove", "extra")
    assert (build / "plugin.so").exists()


@pytest.mark.parametrize("damage", ["", "plugin.json", "plugin.so"])
def test_a_broken_plugin_can_be_removed(fresh, damage):
    fresh.env["DEFECT"] = "crashes on loading"
    assert fresh.json("plugins", "install", c_plugin(fresh.folder / "extra"), "--no-check")["exit"] == 0
    if damage:
        (fresh.home / "data/plugins/extra" / damage).write_text("{")
    assert installed(fresh) == {"extra": "unusable"}
    assert fresh.json("plugins", "info", "extra")["origin"] == "installed"
    assert fresh.json("plugins", "remove", "extra")["exit"] == 0
    assert installed(fresh) == {}


def test_remove_touches_only_an_installed_plugin(fresh):
    fresh.run("plugins", "install", c_plugin(fresh.folder / "extra"))
    assert "is built in" in refusal(fresh, "remove", "ssh")
    for name in ("absent", "", ".", "..", "../plugins", "extra/plugin.so", fresh.folder / "extra"):
        assert "is installed" in refusal(fresh, "remove", name)
    assert installed(fresh) == {"extra": "ok"}


def test_info_shows_what_a_plugin_offers(fresh):
    shown = fresh.json("plugins", "info", "ssh")
    assert (shown["origin"], shown["abi"], shown["interfaces"]) == (
        "built-in",
        "1.0",
        ["wafer.target/1", "wafer.ssh/1"],
    )
    text = fresh.run("plugins", "info", "ssh").stdout
    assert "config targets init ssh  writes" in text
    assert "ssh.connect_seconds" in text
    assert fresh.json("plugins", "info", c_plugin(fresh.folder / "unused"))["commands"] == [EXTRA]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["Hello"], "but got 'Hello'"),
        (["../up"], "but got '../up'"),
        (["3d"], "led by a letter"),
        (["a" * 65], "up to 64"),
        (["ssh"], "built-in plugin 'ssh'"),
        (["run"], "a command 'wafer run'"),
        (["nvidia"], "a command 'wafer nvidia'"),
        (["help"], "a command 'wafer help'"),
        (["hello", "--kind", ".."], "--kind takes one of command, evaluator, profiler, target, template"),
    ],
)
def test_new_refuses_what_could_not_work(fresh, words, message):
    assert message in refusal(fresh, "new", *words)
    assert list(fresh.folder.iterdir()) == []


def test_new_overwrites_nothing(fresh):
    (fresh.folder / "hello").mkdir()
    assert fresh.json("plugins", "new", "hello")["exit"] == 0
    (fresh.folder / "hello/plugin.cpp").write_text("my work")
    assert "./hello already exists" in refusal(fresh, "new", "hello")
    assert (fresh.folder / "hello/plugin.cpp").read_text() == "my work"


def test_a_new_kind_is_only_a_new_folder(tmp_path):
    for part in ("bin", "share"):
        shutil.copytree(BUILD / part, tmp_path / "wafer" / part)
    (tmp_path / "wafer/lib").symlink_to(BUILD / "lib")
    kind = tmp_path / "wafer/share/wafer/kinds/oven"
    kind.mkdir()
    (kind / "plugin.yaml").write_text('name: "@NAME@"\nsummary: "@IDENTIFIER@"\n')
    wafer = Wafer(tmp_path / "home", tmp_path, tmp_path / "wafer/bin/wafer")
    assert wafer.json("plugins", "new", "my-oven", "--kind", "oven")["files"] == [str(tmp_path / "my-oven/plugin.yaml")]
    assert (tmp_path / "my-oven/plugin.yaml").read_text() == 'name: "my-oven"\nsummary: "my_oven"\n'


def test_a_name_that_hides_a_folder_says_so(fresh):
    assert fresh.json("plugins", "install", c_plugin(fresh.folder / "extra"))["exit"] == 0
    by_name, by_folder = (fresh.json("plugins", "check", which) for which in ("extra", "./extra"))
    assert by_name["plugins"][0]["folder"] != by_folder["plugins"][0]["folder"]
    assert "write ./extra" in by_name["warnings"][0] and not by_folder.get("warnings")
