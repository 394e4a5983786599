"""meta.db, profile.db and trace.db."""

import struct

import pytest

from support.hpctoolkit_checks import (assert_refused, assert_same_for_any_threads, assert_survives_damage, notes,
                                       outline, samples, table, thread_totals, totals)
from support.hpctoolkit_v4 import CALL, INLINED, INSIDE, Database, Thread, entry, function, instruction, line, loop

TIME = "CPUTIME (sec)"
EPOCH = 1_600_000_000_000_000_000
TAXONOMY = """\
version: 0
inputs:
  - &sum
    metric: REG_ACUMU (B)
    scope: execution
    formula: $$
    combine: sum
  - &count
    metric: "K: COUNT"
    combine: sum
  - &least
    metric: "K: COUNT"
    combine: min
roots:
  - name: REG (B)
    description: "Registers: \\"mean\\""
    variants:
      "":
        formula:
          exclusive:
            custom: {min: [100, {"*": [2, {/: [*sum, *count]}]}]}
            standard: {min: [100, {"*": [2, {/: [*sum, *count]}]}]}
  - name: ODD
    variants:
      "":
        formula:
          exclusive: {/: [*sum, *least]}
  - name: Launches
    description: Kernel launches
    variants:
      Sum:
        formula:
          inclusive:
            standard: *count"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "run"


def write_example(folder, **options):
    """Returns `main`. Costs sit on instructions that meta.db does not list, as in real databases."""
    hit = [instruction(address, relation=INSIDE, listed=False) for address in range(5)]
    square = function("sq", line(3, hit[0], file="w.h"), file="w.h", relation=INLINED)
    stand_in = line(10)
    callee = function("g", stand_in, line(11, hit[1]), line(11, hit[2]))
    main = function("main", line(21, hit[3], callee), loop(22, loop(24, line(25, hit[4]), line(26, square))))
    Database([entry("main thread", main)], **options).write(folder, [
        Thread({"NODE": 0xA1, "RANK": 1, "THREAD": 0}, {(hit[0], TIME): 0.1, (hit[4], TIME): 0.2, (hit[3], TIME): 0.7},
               [(EPOCH + 4, square), (EPOCH + 9, 0)]),
        Thread({"NODE": 0xA0, "CORE": 3, "RANK": 0, "THREAD": 2}, {(hit[1], TIME): 2, (hit[2], TIME): 4},
               [(EPOCH + 6, stand_in), (EPOCH + 8, main)]),
        Thread({"NODE": 0xA0, "RANK": 0, "THREAD": 0}, {(main, TIME): 8}),
    ])
    return main


def patch(path, offset, layout, *fields):
    data = bytearray(path.read_bytes())
    struct.pack_into(layout, data, offset, *fields)
    path.write_bytes(data)


def pointer(path, offset):
    return struct.unpack_from("<Q", path.read_bytes(), offset)[0]


def main_array(path):
    return pointer(path, pointer(path, 0x18))


@pytest.mark.parametrize("options", [
    {}, {"padding": 16}, {"scopes": ("execution", "function", "point")}, {"scopes": ("execution",)}, {"draft": True},
], ids=["usual", "longer records", "no lex_aware", "only execution", "draft"])
def test_example(hpcview, folder, options):
    write_example(folder, **options)
    assert outline(hpcview, folder, TIME) == f"""\
{"function" if "draft" in options else "other"} main thread 15/0
  function main 15/8.9
    function g 6/6
      line w.c:11 6/6
    line w.c:21 0.7/0.7
    loop w.c:22 0.3/0
      loop w.c:24 0.3/0.2
        line w.c:25 0.2/0.2
        inlined sq 0.1/0.1
          line w.h:3 0.1/0.1"""
    assert thread_totals(hpcview, folder, TIME) == [(0, 0, 8), (0, 2, 6), (1, 0, pytest.approx(1))]
    assert samples(hpcview, folder) == [(1, 2, "g"), (1, 4, "main"), (2, 0, "sq"), (2, 5, None)]
    assert table(hpcview, folder, "SELECT name, unit FROM metrics") == [(TIME, "sec"), ("trace time", "sec")]
    assert table(hpcview, folder, "SELECT node FROM locations") == [("host 000000a0",)] * 2 + [("host 000000a1",)]
    assert not notes(hpcview, folder)


def test_frames_without_a_function(hpcview, folder):
    inner = instruction(0x1160)
    nameless, unknown = function(""), function(None)
    called_line = line(7, relation=CALL)
    listed = instruction(0x99, relation=INSIDE)
    top = entry("unknown entry", instruction(0x11A6, inner), nameless, unknown, called_line, function("f", line(5, listed)))
    costs = {(context, TIME): 2**n for n, context in enumerate([listed, called_line, unknown, nameless, inner])}
    Database([top]).write(folder, [Thread({"THREAD": 0}, costs)])
    assert outline(hpcview, folder, TIME) == """\
other unknown entry 31/0
  function app@0x11a6 16/0
    function app@0x1160 16/16
  function <unknown procedure> app@0x40 8/8
  function <unknown procedure> 4/4
  function <unknown procedure> 2/2
    line w.c:7 2/2
  function f 1/1
    line w.c:5 1/1"""


def test_cost_above_all_contexts_is_kept(hpcview, folder):
    top = entry("main thread")
    Database([top]).write(folder, [Thread({"THREAD": 0}, {(None, TIME): 3, (top, TIME): 1})])
    assert outline(hpcview, folder, TIME) == "other <unattributed> 3/3\nother main thread 1/1"
    assert notes(hpcview, folder) == {"unattributed_cost": 1}


def test_streams_forks_summaries_and_empty_threads(hpcview, folder):
    kernel = function("<gpu kernel>")
    cost = {(kernel, TIME): 1}
    Database([entry("main thread", kernel)]).write(folder, [
        Thread({"NODE": 1, "GPUCONTEXT": 1, "GPUSTREAM": 7}, {}, [(EPOCH, kernel), (EPOCH + 5, 0)]),
        Thread({"NODE": 1, "THREAD": 0}, cost), Thread({"NODE": 1, "THREAD": 0}, cost),
        Thread({"NODE": 1, "THREAD": 1}), Thread({"NODE": 1}, cost, summary=True),
    ])
    assert table(hpcview, folder, "SELECT name, rank, thread, kind FROM locations") == [
        ("thread 0", 0, 0, "thread"), ("thread 0", 0, 0, "thread"), ("GPU context 1 stream 7", 0, None, "gpu")]
    assert totals(hpcview, folder) == {TIME: 2, "trace time": pytest.approx(5e-9)}


def test_unsorted_and_unknown_samples(hpcview, folder):
    f, g = function("f"), function("g")
    Database([entry("main thread", f, g)]).write(folder, [
        Thread({"THREAD": 0}, {}, [(EPOCH + 5, f), (EPOCH + 1, g), (EPOCH + 7, 4_000_000_000)])])
    assert samples(hpcview, folder) == [(0, 0, "g"), (0, 4, "f"), (0, 6, None)]
    assert notes(hpcview, folder) == {"unsorted_samples": 1, "unknown_sample_context": 1}


def test_taxonomy_gives_order_descriptions_and_formulas(hpcview, folder):
    f = function("f")
    costs = {"REG_ACUMU (B)": 60, "other": 1, "K: COUNT": 4}
    Database([entry("main thread", f)], list(costs)).write(
        folder, [Thread({"THREAD": 0}, {(f, name): cost for name, cost in costs.items()})])
    (folder / "metrics").mkdir()
    (folder / "metrics/default.yaml").write_text(TAXONOMY)
    assert table(hpcview, folder, "SELECT name, coalesce(description, '') FROM metrics") == [
        ("REG (B)", 'Registers: "mean"'), ("K: COUNT", "Kernel launches"), ("REG_ACUMU (B)", ""), ("other", "")]
    assert totals(hpcview, folder) == {**costs, "REG (B)": 30}
    assert notes(hpcview, folder) == {"unsupported_formula": 1}


def test_any_file_leads_to_the_database(hpcview, folder):
    write_example(folder)
    (folder / "cct.db").write_bytes(b"HPCTOOLKITctxt\4\0")
    for file in folder.iterdir():
        assert totals(hpcview, file) == {TIME: pytest.approx(15), "trace time": pytest.approx(7e-9)}


def test_deep_and_wide(hpcview, folder):
    leaf = context = function("g", *(loop(number) for number in range(100_000)))
    for _ in range(10_000):
        context = function("f", line(2, context))
    Database([entry("main thread", context)]).write(folder, [Thread({"THREAD": 0}, {(leaf, TIME): 1})])
    assert table(hpcview, folder, "SELECT count(*), max(depth) FROM contexts") == [(110_003, 10_003)]
    assert totals(hpcview, folder) == {TIME: 1}


def test_same_for_any_threads(hpcview, folder):
    lines = [line(number % 150) for number in range(200)]
    Database([entry("main thread", function("f", *lines))]).write(folder, [
        Thread({"RANK": rank}, {(hit, TIME): 0.1 * (rank + 1) for hit in lines[rank % 7::7]}, [(EPOCH + rank, lines[0])])
        for rank in range(60)])
    assert_same_for_any_threads(hpcview, folder)


@pytest.mark.parametrize("name", ["meta.db", "profile.db"])
def test_missing_file(hpcview, folder, name):
    write_example(folder)
    (folder / name).unlink()
    assert_refused(hpcview, folder, folder / name, "No such file")


@pytest.mark.parametrize("name, change, cause", [
    ("meta.db", lambda path, main: patch(path, 14, "B", 5), "version 5.0"),
    ("meta.db", lambda path, main: patch(path, 0, "B", 0), "does not start"),
    ("meta.db", lambda path, main: patch(path, main.offset, "<QQ", 40, main.offset), "circle"),
    ("meta.db", lambda path, main: patch(path, main.offset + 8, "<Q", 2**63), "context tree"),
    ("meta.db", lambda path, main: patch(path, main.offset + 32, "<Q", 8), "context tree"),
    ("meta.db", lambda path, main: patch(path, main.offset + 16, "<I", main.children[0].id), "two contexts"),
    ("meta.db", lambda path, main: patch(path, pointer(path, 0x88) + 8, "<I", 2**32 - 1), "functions"),
    ("meta.db", lambda path, main: patch(path, pointer(path, 0x38) + 12, "B", 0), "metrics"),
    ("profile.db", lambda path, main: patch(path, main_array(path) + 48, "<Q", 2**62), "do not fit"),
    ("profile.db", lambda path, main: patch(path, pointer(path, main_array(path) + 72) + 12, "<I", 0), "out of order"),
    ("profile.db", lambda path, main: patch(path, main_array(path) + 80, "<Q", 0), "whose"),
    ("trace.db", lambda path, main: patch(path, main_array(path), "<I", 0), "no thread"),
    ("trace.db", lambda path, main: patch(path, main_array(path), "<I", 2), "no thread"),
    ("trace.db", lambda path, main: patch(path, main_array(path) + 16, "<Q", 2**40), "start or end"),
])
def test_faults(hpcview, folder, name, change, cause):
    change(folder / name, write_example(folder))
    assert_refused(hpcview, folder, folder / name, cause)


def test_a_total_below_its_parts_is_reported(hpcview, folder):
    write_example(folder)
    path = folder / "profile.db"
    patch(path, pointer(path, main_array(path) + 56) + 2, "<d", 0.5)
    assert notes(hpcview, folder) == {"inconsistent_values": 1}


@pytest.mark.parametrize("name", ["meta.db", "profile.db", "trace.db"])
def test_damage(hpcview, folder, name):
    write_example(folder)
    assert_survives_damage(hpcview, folder, folder / name)
