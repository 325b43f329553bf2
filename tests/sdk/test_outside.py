"""Plugins built outside the tree, against an installation. The host is built by GCC, and most of these by Clang."""

import gzip
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from driver import Wafer
from outside import build, must
from problems import BUILD, is_alive, wait_for

pytestmark = pytest.mark.big

SDK = Path(__file__).parent
KINDS = sorted(path.name for path in (SDK.parents[1] / "sdk/kinds").iterdir())
CLANG = ("-DCMAKE_CXX_COMPILER=clang++-22", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror")
BANDWIDTH = ("my-command", "--bytes", "3e9", "--time-ms", "2")
VARIABLES = {"WAFER_PYTHON": os.environ.get("WAFER_PYTHON", sys.executable), "CUDA_VISIBLE_DEVICES": "-1"}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdk")
    must("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved é here")


@pytest.fixture
def wafer(prefix, tmp_path):
    return Wafer(tmp_path / "home", tmp_path, prefix / "bin/wafer", **VARIABLES)


@pytest.fixture(scope="module")
def built(prefix):
    """Gives the folder of the plugin my-KIND, which Clang builds once."""

    def folder_of(kind):
        folder = prefix.parent / f"my-{kind}"
        if not folder.exists():
            must(prefix / "bin/wafer", "plugins", "new", folder.name, "--kind", kind, cwd=folder.parent)
            assert "boost_json.cpp" not in build(folder, prefix, *CLANG)
        return folder

    return folder_of


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_passes_its_own_tests_and_every_check(wafer, built, kind):
    folder = built(kind) / "build"
    assert "clang version" in must("readelf", "-p", ".comment", folder / "plugin/plugin.so")
    assert must("nm", "-D", "--defined-only", "-j", folder / "plugin/plugin.so").split() == ["wafer_plugin_entry"]
    assert (
        must("ctest", "--test-dir", folder, "--output-on-failure", env={**os.environ, **VARIABLES}).count("Passed") == 2
    )
    assert {check["status"] for check in wafer.json("plugins", "check", folder)["plugins"][0]["checks"]} == {"pass"}


@pytest.mark.parametrize("kind", KINDS)
def test_what_new_says_to_try_works(wafer, built, prefix, kind):
    steps = wafer.json("plugins", "new", f"my-{kind}", "--kind", kind)["next"].splitlines()
    assert steps[0] == f"cmake -S my-{kind} -B my-{kind}/build -DCMAKE_PREFIX_PATH='{prefix}'"
    (wafer.folder / f"my-{kind}/build").symlink_to(built(kind) / "build")
    try:
        shell(wafer, "\n".join(steps[3:]))
    finally:
        wafer.run("warm", "stop")


def shell(wafer, script):
    variables = {name: str(value) for name, value in wafer.env.items() if value is not None}
    variables["PATH"] = f"{wafer.program.parent}:{variables['PATH']}"
    return must("sh", "-ec", script, cwd=wafer.folder, env=variables)


def test_its_command_is_in_help_and_in_every_format(wafer, built):
    wafer.env["WAFER_PLUGIN_PATH"] = built("command") / "build"
    assert re.search(r"my-command +Turn bytes and a time into a bandwidth", wafer.run("--help").stdout)
    assert "--time-ms" in wafer.run("my-command", "--help").stdout
    expected = {
        "text": "Bandwidth  1500 GB/s",
        "json": '"gb_per_s": 1500',
        "csv": "Bandwidth,1500,GB/s",
        "markdown": "- **Bandwidth:** 1500 GB/s",
        "html": '"1500 GB/s"',
    }
    offered = re.search(r"How to print the result: (.*)", wafer.run("--help").stdout)[1]
    assert offered.split(", ") == list(expected)
    for name, line in expected.items():
        assert line in wafer.run(*BANDWIDTH, "--format", name).stdout


def test_its_command_is_a_pipeline_step(wafer, built):
    wafer.env["WAFER_PLUGIN_PATH"] = built("command") / "build"
    step = {
        "id": "rate",
        "uses": "my-command",
        "matrix": {"ms": [2, 3]},
        "with": {"bytes": 3e9, "time-ms": "${{ matrix.ms }}"},
        "assert": "result.gb_per_s > 900",
    }
    (wafer.folder / "rate.yaml").write_text(json.dumps({"version": 1, "steps": [step]}))
    result = wafer.json("pipeline", "run", "rate.yaml")
    assert result["exit"] == 0, result
    assert [step["result"]["gb_per_s"] for step in result["steps"]] == [1500, 1000]


def test_its_reader_takes_a_file_however_it_was_saved(wafer, built):
    wafer.env["WAFER_PLUGIN_PATH"] = built("profiler") / "build"
    sample = (built("profiler") / "sample.log").read_text() + "".join(
        f"{130_000 + i} 1 7 tiny\n" for i in range(40_000)
    )
    windows = sample.replace("\n", "\r\n")
    packed = gzip.compress(sample.encode())
    expected = [("gemm_128x64", 103000), ("tiny", 40_000), ("softmax", 8000), ("scale<float, 4>", 3000)]
    for content in (sample.encode(), windows.encode("utf-8-sig"), windows.encode("utf-16"), packed):
        (wafer.folder / "trace").write_bytes(content)
        summary = wafer.json("trace", "summary", "trace")
        assert [(kernel["name"], kernel["total_ns"]) for kernel in summary["kernels"]] == expected
        assert summary["warnings"] == []
    (wafer.folder / "trace").write_bytes(packed[:-200])
    assert any("cut off" in warning for warning in wafer.json("trace", "summary", "trace")["warnings"])


def test_its_target_does_all_that_a_built_in_one_does(wafer, built):
    wafer.env["WAFER_PLUGIN_PATH"] = built("target") / "build"
    far = wafer.folder / "far"
    via = f"env WAFER_HOME={far}"
    init = ("config", "targets", "init", "my-target", "--via", via, "--python", VARIABLES["WAFER_PYTHON"], "--default")
    assert wafer.json(*init)["exit"] == 0
    work = wafer.folder / "work"
    work.mkdir()
    ran = wafer.run("run", "pwd; exit 5", cwd=work)
    assert (ran.returncode, ran.stdout.startswith(str(far))) == (5, True)

    job = wafer.json("run", "--detach", "echo detached", cwd=work)["id"]
    wait_for(lambda: "detached" in wafer.run("jobs", "logs", job).stdout)

    with wafer.start("run", "echo $$; exec sleep 600", cwd=work, stdin=subprocess.DEVNULL) as process:
        pid = int(process.stdout.readline())
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=120) == 130
    wait_for(lambda: not is_alive(pid))

    wafer.run("evaluate", "make-template", work)
    assert wafer.json("evaluate", "--no-warm", cwd=work)["target"] == "my-target"


def test_with_another_version_of_boost_its_json_is_compiled(wafer, prefix):
    # A stand-in: this machine's Boost, under another number.
    boost = wafer.folder / "other-boost/include/boost"
    boost.mkdir(parents=True)
    shutil.copy("/usr/include/boost/json.hpp", boost)
    version = Path("/usr/include/boost/version.hpp").read_text()
    (boost / "version.hpp").write_text(re.sub(r'(#define BOOST_LIB_VERSION) ".*"', r'\1 "1_999"', version))
    wafer.run("plugins", "new", "my-command")
    said = build(wafer.folder / "my-command", prefix, *CLANG, f"-DBoost_ROOT={boost.parents[1]}")
    assert "boost_json.cpp" in said
    assert wafer.json(*BANDWIDTH, env={"WAFER_PLUGIN_PATH": "my-command/build"})["gb_per_s"] == 1500


def test_c_needs_no_boost_and_cpp_says_that_it_does(wafer, prefix):
    source = shutil.copytree(SDK / "frozen-1.0", wafer.folder / "frozen", ignore=shutil.ignore_patterns("wafer"))
    lists = (
        "cmake_minimum_required(VERSION 3.22)\nproject(frozen {})\nfind_package(Wafer REQUIRED)\n"
        "wafer_add_plugin(frozen SOURCES plugin.c FILES sample.frozen INSTALL frozen)\n"
    )
    no_boost = (f"-DCMAKE_FIND_ROOT_PATH={source}", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY")
    (source / "CMakeLists.txt").write_text(lists.format("C CXX"))
    with pytest.raises(AssertionError, match=r"needs\s+the\s+headers\s+of\s+Boost"):
        build(source, prefix, *no_boost)
    (source / "CMakeLists.txt").write_text(lists.format("C"))
    build(source, BUILD, *no_boost, "--fresh")
    must("cmake", "--install", source / "build", "--prefix", wafer.folder / "plugins")
    assert wafer.json("plugins", "check", "plugins/frozen")["exit"] == 0


def test_the_guide_leads_from_nothing_to_a_trace_reader(wafer, prefix):
    guide = (prefix / "share/doc/wafer/docs/plugins.md").read_text()
    files = re.findall(r"^`(klog/\S+)`:\n\n```\w+\n(.*?)^```", guide, re.M | re.S)
    assert len(files) == 4
    (wafer.folder / "klog").mkdir()
    for name, content in files:
        (wafer.folder / name).write_text(content)

    session = "".join(re.findall(r"^```console\n(.*?)^```", guide, re.M | re.S)).splitlines()
    printed = shell(wafer, "\n".join(line[2:] for line in session if line.startswith("$ "))).splitlines()
    shown = [line for line in session if not line.startswith("$ ")]
    assert len(shown) >= 5
    assert [line for line in printed if line in shown] == shown

    for command in ("trace summary", "trace report", "trace export -o out.json", "analyze"):
        assert wafer.json(*command.split(), "klog/step.klog")["exit"] == 0
    kernels = wafer.json("trace", "query", "klog/step.klog", "SELECT count(*) AS n FROM slice WHERE cat = 'kernel'")
    assert kernels["results"] == [{"n": 3}]
    with open(wafer.folder / "klog/step.klog", "a") as log:
        log.write("kernel 4 soon\n")
    assert wafer.json("trace", "summary", "klog/step.klog")["warnings"] == [
        "flawed records were left out: 1 (at line 8)"
    ]
