"""The importer of Chrome's trace event format."""

import gzip
import json
import random

import pytest

from support.program import CHECKOUT

SLICES = ("SELECT l.name AS row, s.name, depth, start_ns / 1000.0 AS start, end_ns / 1000.0 AS end FROM slices s "
          "JOIN locations l ON l.id = location_id ORDER BY location_id, start_ns, depth")


def event(phase, ts, name=None, pid=1, tid=1, **more):
    return {"ph": phase, "ts": ts, "pid": pid, "tid": tid, **({"name": name} if name else {}), **more}


def write(tmp_path, events):
    path = tmp_path / "trace.json"
    path.write_text(json.dumps(events))
    return path


def table(hpcview, path, sql):
    return [tuple(row.values()) for row in hpcview.rows(path, sql)]


def notes(hpcview, path):
    return dict(table(hpcview, path, "SELECT name, count FROM notes"))


NESTED = [event("X", 2.5, "é😀\"", dur=1.25), event("E", 10), event("B", 0, "main"), event("X", 2.5, "f", dur=5),
          event("M", 0, "thread_name", args={"name": "first"})]
LINES = ",\n".join(map(json.dumps, NESTED))
FORMS = {
    "array": f"[{LINES}]".encode(),
    "object": f'{{"devices": ["{"x" * 5000}"], "traceEvents": [{LINES}], "more": {{}}}}'.encode(),
    "unterminated": f"[{LINES},\n".encode(),
    "no commas": ("[\n" + LINES.replace(",\n", "\n")).encode(),
    "gzip": gzip.compress(f"[{LINES}, {{}}]".encode()),
    "windows": ("\ufeff" + f"[{LINES}]\n\n\n".replace("\n", "\r\n")).encode(),
    "decimal comma": f"[{LINES}]".replace(".", ",").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_slices(hpcview, tmp_path, form):
    (tmp_path / "any").write_bytes(FORMS[form])
    assert table(hpcview, tmp_path / "any", SLICES) == [
        ("first", "main", 0, 0, 10), ("first", "f", 1, 2.5, 7.5), ("first", "é😀\"", 2, 2.5, 3.75)]
    assert notes(hpcview, tmp_path / "any") == {}


def test_cut_and_damaged_files(hpcview, tmp_path):
    path = tmp_path / "trace.json"
    path.write_text(f'{{"traceEvents": [{LINES}, {{"ph": "X", "ts": 11, "dur": 12')
    assert hpcview.value(path, "SELECT count(*) FROM slices") == 3
    assert notes(hpcview, path) == {"truncated": 1}
    path.write_text(f"[{LINES},\n{{oops}}]")
    assert f"{path}: line 6: damaged JSON" in hpcview.refusal(path)
    path.write_text('{"traceEvents": []}')
    assert "has no slices" in hpcview.refusal(path)


def test_times_since_1970_keep_their_nanoseconds(hpcview, tmp_path):
    path = tmp_path / "trace.json"
    path.write_text('[{"ph":"X","name":"a","ts":1700000000000000.001,"dur":1e3},'
                    '{"ph":"X","name":"b","ts":"1700000000000000.004","dur":0.002}]')
    assert table(hpcview, path, "SELECT start_ns, end_ns FROM slices ORDER BY 1") == [(0, 1000000), (3, 5)]


def test_unbalanced_and_overlapping_slices(hpcview, tmp_path):
    path = write(tmp_path, [
        event("E", 0), event("B", 10, "main"), event("B", 20, "open"), event("E", 30, "main"),
        event("B", 40, "a"), event("B", 50, "b"), event("E", 50, "a"), event("E", 60, "b"),
        event("X", 100, "long", dur=20), event("X", 110, "across", dur=20), event("X", 111, "in", dur=2),
        event("X", 200, "parent", dur=10), event("X", 205, "rounded", dur=6), event("X", "soon", "bad", dur=1)])
    assert table(hpcview, path, SLICES) == [
        ("thread 1", "main", 0, 10, 30), ("thread 1", "open", 1, 20, 30), ("thread 1", "a", 0, 40, 50),
        ("thread 1", "b", 0, 50, 60), ("thread 1", "long", 0, 100, 120), ("thread 1", "parent", 0, 200, 210),
        ("thread 1", "rounded", 1, 205, 210), ("thread 1 (row 2)", "across", 0, 110, 130),
        ("thread 1 (row 2)", "in", 1, 111, 113)]
    assert notes(hpcview, path) == {"end_without_begin": 1, "unfinished_slice": 1, "slice_overlaps": 2,
                                    "slice_trimmed": 1, "unusable_event": 1}


def test_the_other_kinds_of_event(hpcview, tmp_path):
    path = write(tmp_path, [
        event("M", 0, "process_name", pid=1, args={"name": "Rank 5"}),
        event("M", 0, "process_name", pid="gpu", args={"name": "rank 2"}),
        event("X", 0, "launch", dur=50, args={"n": -3, "shape": [1, {"k": "v"}]}),
        event("X", 20, "saxpy", pid="gpu", dur=30, cat="kernel"),
        event("s", 1, "go", id=1), event("s", 2, "go", id=2), event("s", 3, "go", id=3),
        event("f", 30, "go", pid="gpu", id=1), event("f", 25, "go", pid="gpu", id=2),
        event("i", 5, "tick", args={"step": 1}), event("C", 6, "memory", args={"heap": 7.5, "value": 2}),
        event("b", 10, "load", id=1), event("b", 11, "load", id=2), event("b", 12, "parse", id=1),
        event("e", 13, "parse", id=1, tid=9), event("e", 14, "load", id=2), event("e", 15, "load", id=1)])
    assert table(hpcview, path, "SELECT rank, name, kind FROM locations") == [
        (2, "thread 1", "gpu"), (5, "thread 1", "thread"), (5, "async", "thread"), (5, "async (row 2)", "thread")]
    assert table(hpcview, path, SLICES)[2:] == [
        ("async", "load", 0, 10, 15), ("async", "parse", 1, 12, 13), ("async (row 2)", "load", 0, 11, 14)]
    assert table(hpcview, path, "SELECT sender, receiver, send_ns, recv_ns FROM messages ORDER BY 3") == [
        (1, 0, 1000, 30000), (1, 0, 2000, 25000)]
    assert table(hpcview, path, "SELECT metric, value FROM counters ORDER BY 1") == [("memory", 2), ("memory heap", 7.5)]
    assert table(hpcview, path, "SELECT name, text, time_ns FROM markers") == [("tick", "step=1", 5000)]
    assert table(hpcview, path, "SELECT name, value FROM attributes") == [("n", -3), ("shape", '[1,{"k":"v"}]')]
    assert notes(hpcview, path) == {"loose_flow": 1}


def test_nested_arguments_stay_json(hpcview, tmp_path):
    nested = {'a "key"': ['say "é"', "C:\\new", "two\nlines"]}
    path = write(tmp_path, [event("X", 0, "f", dur=1, args={"data": nested})])
    assert json.loads(hpcview.value(path, "SELECT value FROM attributes")) == nested


def test_kernels_with_a_begin_and_an_end_make_a_gpu_stream(hpcview, tmp_path):
    path = write(tmp_path, [event("B", 0, "saxpy", cat="kernel"), event("E", 5)])
    assert hpcview.value(path, "SELECT kind FROM locations") == "gpu"


def test_more_unsorted_events_than_are_sorted_at_once(hpcview, tmp_path):
    starts = list(range(0, 130_000 * 4, 4))
    random.Random(1).shuffle(starts)
    path = tmp_path / "trace.json"
    path.write_text("[" + "".join(f'{{"ph":"X","name":"f","ts":{start},"dur":3}},' for start in starts))
    assert table(hpcview, path, "SELECT count(*), sum(end_ns - start_ns), max(depth), max(location_id) FROM slices") == [
        (130_000, 130_000 * 3000, 0, 0)]


def test_our_own_export_reads_back(hpcview, tmp_path):
    original, copy = CHECKOUT / "data/example", tmp_path / "copy.json"
    hpcview.run("export", original, "--format", "chrome", "-o", copy)
    for sql in ("SELECT name, rank, thread FROM locations",
                "SELECT location_id, name, depth, start_ns, end_ns FROM slices ORDER BY 1, 4, 3",
                "SELECT sender, receiver, send_ns, recv_ns, bytes, tag FROM messages ORDER BY 1, 3",
                "SELECT * FROM counters ORDER BY 1, 2, 3"):
        assert hpcview.rows(copy, sql) == hpcview.rows(original, sql)


def test_clangs_totals_are_no_slices(hpcview, tmp_path):
    path = write(tmp_path, [event("X", 0, "Total recall", dur=5),
                            event("X", 0, "Total Frontend", tid=2, dur=5, args={"count": 1, "avg ms": 0})])
    assert table(hpcview, path, "SELECT name FROM slices") == [("Total recall",)]
    assert notes(hpcview, path) == {"summary_event": 1}
