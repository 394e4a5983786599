"""How hpcrun's addresses get their functions and lines, and how the sources are found."""

import lzma
import os
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.binaries import LIBRARY, compile_program, instructions, resolve
from support.hpcrun import APP, MAIN, ROOT, Node, app_structure, stack, write_profile, write_small, write_structure
from support.hpctoolkit_checks import notes, outline, table

NAMES = "SELECT name FROM contexts WHERE depth > 1 AND kind IN ('function', 'inlined') ORDER BY id"
UNRESOLVED = ["app@0x10f", "app@0x210"]


def names(hpcview, run, *options):
    return [row["name"] for row in hpcview.rows(run, NAMES, *options)]


def message(hpcview, run, name):
    return hpcview.value(run, f"SELECT message FROM notes WHERE name = '{name}'")


@pytest.fixture
def run(tmp_path):
    return write_small(tmp_path / "m", structure=False).parent


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return compile_program(tmp_path_factory.mktemp("library"), f"gcc {LIBRARY}", "loops.c")


def test_old_structure_overlaps_and_gaps(hpcview, tmp_path):
    write_structure(tmp_path / "app.hpcstruct", {APP: """<F n="a.c">
      <P n="f" ln="f(int)" l="3-9" v="{[0x0-0x900)}"><S l="4" v="{[0x30-0x40) [0x10-0x20)}"/><S l="8" v="{}"/>
        <A n="f(int)" f="b.h" l="5-6"><S l="5" v="{[0x40-0x50)}"/></A>
        <A n="" f="a.c" l="7"><A n="&lt;inline&gt;" f="c.h" l="1"><S l="2" v="{[0x50-0x60)}"/></A></A></P>
      <P n="g" l="20"><S l="21" v="{[0x18-0x28)}"/></P></F>"""}, "4.6")
    costs = {0x18: 16, 0x40: 8, 0x50: 4, 0x20: 2, 0x28: 1}
    write_profile(tmp_path / "m", Node((0, 0), *(Node(address, cost=cost) for address, cost in costs.items())), version=2)
    assert outline(hpcview, tmp_path / "m", "T") == """\
function f 28/28
  line a.c:4 16/16
  line b.h:5 8/8
  line c.h:2 4/4
function g 2/2
  line a.c:21 2/2
function app@0x28 1/1"""


@pytest.mark.parametrize("place, module, found", [
    ("m/structs/any.hpcstruct", APP, True), ("m/any.hpcstruct", APP, True), ("any.hpcstruct", APP, True),
    ("m/structs/any.hpcstruct", "/moved/app", True), ("any.hpcstruct", "./app", True),
    ("app.hpcstruct", "/other-build/app", False), ("m/structs/app.hpcstruct", "/build/other", False)])
def test_structure_files_are_matched_by_their_module(hpcview, run, place, module, found):
    write_structure(run.parent / place, {module: app_structure()})
    assert names(hpcview, run) == (["main", "work"] if found else UNRESOLVED)


def test_given_structure_files_come_first(hpcview, run, worked_example):
    write_structure(run / "structs/app.hpcstruct", {APP: app_structure()})
    given = write_structure(run.parent / "s/both", {"/build/x.so": app_structure(), "/moved/app": app_structure(main="given")})
    idle = write_structure(run.parent / "s/idle", {"/build/y.so": ""})
    assert names(hpcview, run, "-S", given, "-S", idle) == ["given", "work"]
    assert f"{idle} (unused_structure: 1)" in hpcview.run("query", run, NAMES, "-S", given, "-S", idle).stderr
    assert "-S has no effect" in hpcview.run("query", worked_example, NAMES, "-S", given).stderr


@pytest.mark.parametrize("change", [lambda text: text[:-30], lambda text: text.replace("0x240-", "0x240+"), lambda text: "<html/>"])
def test_a_damaged_structure_file_is_skipped_unless_it_was_given(hpcview, run, change):
    path = write_structure(run / "structs/app.hpcstruct", {APP: app_structure()})
    path.write_text(change(path.read_text()))
    assert names(hpcview, run) == UNRESOLVED and str(path) in message(hpcview, run, "damaged_structure")
    assert str(path) in hpcview.run("info", run, "-S", path, status=1).stderr


def test_structure_that_is_not_needed_is_not_read(hpcview, run):
    write_structure(run / "structs/app.hpcstruct", {APP: app_structure()})
    write_structure(run / "structs/unused.hpcstruct", {"/build/unused.so": "<F><broken"})
    assert notes(hpcview, run) == {}


@pytest.mark.parametrize("module, pack", [("<vmlinux.a1>", bytes), ("kernel_symbols/vmlinux.a1", lzma.compress)])
def test_kernel_symbols(hpcview, tmp_path, module, pack):
    run, base = tmp_path / "m", 0xFFFFFFFF81000000
    write_profile(run, stack(ROOT, MAIN, *((module, base + offset) for offset in (1, 0x100, 0x1F0, 0x305)), cost=1))
    path = run / "kernel_symbols/vmlinux.a1"
    path.parent.mkdir()
    path.write_bytes(pack(f"0 T hidden\n{base + 0x300:x} t probe\t[dca]\n{base + 0x100:x} T schedule\n{base + 0x180:x} d data\n".encode()))
    assert names(hpcview, run)[1:] == ["schedule [vmlinux]", "schedule [vmlinux]", "probe [dca]"]
    assert names(hpcview, run)[0].endswith("@0xffffffff81000001")
    path.write_bytes(lzma.compress(b"1 T x\n")[:-9])
    assert str(path) in message(hpcview, run, "unreadable_binary")


def test_a_binary_gives_what_the_resolver_finds(hpcview, tmp_path, library):
    address, sites = max(resolve(library, list(instructions(library))).items(),
                         key=lambda answer: (len({site.kind for site in answer[1]}), len(answer[1])))
    write_profile(tmp_path / "m", stack(ROOT, MAIN, (str(library), address), cost=1))
    assert {site.kind for site in sites} == {"function", "inlined", "loop", "line"}
    assert table(hpcview, tmp_path / "m", "SELECT kind, file, line, coalesce(call_line, 0) FROM contexts WHERE depth > 1") == [
        (site.kind, site.file, site.line, site.call_line) for site in sites]
    assert notes(hpcview, tmp_path / "m") == {}


def test_a_binary_that_is_missing_newer_or_damaged_is_named(hpcview, tmp_path, library):
    run, binary = tmp_path / "m", tmp_path / "app"
    address = min(instructions(library))
    function, unresolved = resolve(library, [address])[address][0].name, f"app@{address:#x}"
    measured = write_profile(run, stack(ROOT, MAIN, (str(binary), address), cost=1)).stat().st_mtime

    def place(content, time):
        binary.write_bytes(content)
        os.utime(binary, (time, time))
        return names(hpcview, run)[0]

    assert names(hpcview, run) == [unresolved] and str(binary) in message(hpcview, run, "missing_binary")
    assert place(library.read_bytes(), measured - 9) == function
    assert place(library.read_bytes(), measured + 9) == unresolved and str(binary) in message(hpcview, run, "changed_binary")
    assert place(b"#!/bin/sh", measured - 9) == unresolved and str(binary) in message(hpcview, run, "unreadable_binary")
    write_profile(run, stack(ROOT, MAIN, (str(binary), address), cost=1), header={"trace-max-time": int(measured - 99) * 10**9})
    assert place(library.read_bytes(), measured - 9) == unresolved and notes(hpcview, run) == {"changed_binary": 1}


@pytest.mark.parametrize("module, copy", [("vdso/x", "m/vdso/x"), ("/old/m/gpubins/x", "m/gpubins/x"), ("/old/lib/x", "new/lib/x")])
def test_copies_of_binaries(hpcview, tmp_path, library, module, copy):
    address = min(instructions(library))
    (tmp_path / copy).parent.mkdir(parents=True)
    shutil.copy2(library, tmp_path / copy)
    write_profile(tmp_path / "m", stack(ROOT, MAIN, (module, address), cost=1))
    assert names(hpcview, tmp_path / "m", "-R", f"/old={tmp_path}/new")[0] == resolve(library, [address])[address][0].name


def test_a_system_library_must_have_calls_where_the_stacks_do(hpcview, tmp_path):
    mapped = [line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()]
    library = next(path for path in mapped if "/libm.so" in path or "/libm-" in path)
    listing = list(instructions(library).items())[:5000]
    calls = [after - 1 for (_, text), (after, _) in zip(listing, listing[1:]) if text.split()[0] in ("call", "callq", "bl")][:9]
    for folder, shift in (("same", 0), ("other", 12)):
        write_profile(tmp_path / folder, stack(ROOT, MAIN, *((library, address + shift) for address in calls), cost=1))
    assert "other_library" not in notes(hpcview, tmp_path / "same")
    assert library in message(hpcview, tmp_path / "other", "other_library")


@pytest.mark.parametrize("recorded, options, stored", [
    ("{}/src/x/lib/a.c", [], True), ("{}/src/id_key", [], False), ("/old/lib/a.c", [], False), ("/old/lib/a.c", ["-I", "{}/src"], False),
    ("/old/lib/a.c", ["-I", "{}/src/x"], True), ("/old/lib/a.c", ["-I", "{}/src/+"], True), ("/old/lib/a.c", ["-R", "/old={}/src/x"], True)])
def test_sources_are_stored(hpcview, run, tmp_path, recorded, options, stored):
    for name, content in {"x/lib/a.c": "the right one", "test/a.c": random.Random(1).randbytes(500).hex(), "id_key": "a secret"}.items():
        (tmp_path / "src" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "src" / name).write_text(content)
    (tmp_path / "src/x/circle").symlink_to(tmp_path / "src")
    write_structure(run / "structs/app.hpcstruct", {APP: app_structure(recorded.format(tmp_path))})
    hpcview.run("import", run, "-o", tmp_path / "out.hpcdb", *(option.format(tmp_path) for option in options))
    with closing(sqlite3.connect(tmp_path / "out.hpcdb")) as database:
        is_the_short_one = database.execute("SELECT size < 200 FROM sources").fetchall()
    assert is_the_short_one == ([(True,)] if stored else [])
