"""Help, wrong usage, failing output, and the way to the window."""

import os
import re
import shutil
import signal
import subprocess

import pytest

COMMANDS = ["import", "info", "query", "report", "export"]
ENDLESS = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"


def test_help_lists_the_commands(hpcview):
    assert set(COMMANDS) <= set(re.findall(r"^  (\w+)", hpcview.run("--help").stdout, re.M))


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_and_version(hpcview, command):
    assert hpcview.run(command, "--help").stdout.startswith(f"Usage: hpcview {command} PATH")
    version = hpcview.run("--version").stdout
    assert re.fullmatch(r"hpcview \d+\.\d+\.\d+\n", version)
    assert hpcview.run(command, "--version").stdout == version


@pytest.mark.parametrize("arguments, cause", [
    (["reprot", "x"], "did you mean 'report'?"),
    (["frobnicate"], "neither a command nor a file"),
    (["--frobnicate"], "unknown option '--frobnicate'"),
    (["info"], "PATH is missing"),
    (["info", "a", "b"], "unexpected argument 'b'"),
    (["info", "a", "--frobnicate"], "unknown option '--frobnicate'"),
    (["info", "a", "-z"], "unknown option '-z'"),
    (["info", "a", "--format"], "--format needs a value"),
    (["info", "a", "--format", "xml"], "table|csv|json"),
    (["info", "a", "-j", "-1"], "whole number"),
    (["query", "a"], "SQL is missing"),
    (["query", "a", "SELECT 1", "--derive", "time"], "NAME=EXPR"),
    (["import", "a"], "-o FILE.hpcdb"),
    (["report", "a", "--ranks", "zero"], "like 0-3,8"),
    (["report", "a", "--min-percent", "200"], "from 0 to 100"),
    (["report", "a", "--stats=yes"], "takes no value"),
    (["export", "a"], "-o FILE"),
    (["export", "a", "-o", "b", "--format", "folded", "--depth", "2"], "for --format csv"),
])
def test_wrong_usage_is_status_2(hpcview, tmp_path, arguments, cause):
    done = hpcview.run(*arguments, status=2, cwd=tmp_path)
    assert cause in done.stderr and "--help" in done.stderr and done.stdout == ""


@pytest.mark.parametrize("arguments", [["info"], ["report"], ["query", "SELECT 1"], ["export", "-o", "-"], ["info", "-h"]])
def test_a_failed_write_is_status_1(hpcview, worked_example, arguments):
    with open("/dev/full", "w") as full:
        done = hpcview.run(arguments[0], worked_example, *arguments[1:], stdout=full, status=1)
    assert "standard output: cannot write" in done.stderr


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_output_streams_and_ends_quietly_with_its_reader(hpcview, worked_example, form):
    with hpcview.start("query", worked_example, ENDLESS, "--format", form) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == ""
    assert process.returncode == 1


def test_a_signal_ends_a_query(hpcview, worked_example):
    with hpcview.start("query", worked_example, ENDLESS) as process:
        assert process.stdout.readline()
        process.terminate()
        assert process.communicate()[1] == ""
    assert process.returncode == -signal.SIGTERM


def test_the_program_needs_no_gtk(hpcview):
    libraries = subprocess.run(["ldd", hpcview.program], capture_output=True, text=True, check=True).stdout
    assert "libglib" in libraries and "libgtk" not in libraries


@pytest.fixture
def lone_copy(hpcview, tmp_path):
    (tmp_path / "bin").mkdir()
    hpcview.program = shutil.copy(hpcview.program, tmp_path / "bin")
    return hpcview


def test_without_the_window_it_says_so(lone_copy):
    assert re.search("without the window|window is not installed", lone_copy.run(status=1).stderr)


@pytest.mark.window
@pytest.mark.parametrize("folder", ["libexec/hpcview", "app"])
def test_paths_go_to_the_window(lone_copy, tmp_path, folder):
    window = tmp_path / folder / "hpcview-window"
    window.parent.mkdir(parents=True)
    window.write_text('#!/bin/sh\nprintf "<%s>" "$@"\n')
    window.chmod(0o755)
    os.symlink(lone_copy.program, tmp_path / "link")
    lone_copy.program = tmp_path / "link"
    assert lone_copy.run("bin", "a b/c", cwd=tmp_path).stdout == "<bin><a b/c>"
