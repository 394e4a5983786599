"""How `query` and `info` print."""

import csv
import io

import pytest

from support.profiles import TIME
from support.program import CHECKOUT


def test_json_is_valid_whatever_the_values(hpcview, worked_example):
    sql = """SELECT 9007199254740993 AS big, 0.1 + 0.2 AS real, 9e999 AS infinite, NULL AS none,
             'a"b\\' || char(10, 27, 233) AS text, CAST(x'61ff' AS TEXT) AS bytes, 1 AS twice, 2 AS twice"""
    assert hpcview.rows(worked_example, sql) == [{
        "big": 9007199254740993, "real": 0.1 + 0.2, "infinite": None, "none": None, "text": 'a"b\\\n\x1bé',
        "bytes": "a\ufffd", "twice": 1, "twice:2": 2}]
    assert hpcview.rows(worked_example, "SELECT 1 WHERE 0") == []


def test_csv_keeps_text_as_text_and_numbers_as_numbers(hpcview, worked_example):
    sql = """SELECT -1.5 AS "=a", -3, '-3', '=1+1', '+x', '@x', ' =x', 'a,"b"' || char(10), NULL, 0.1 + 0.2"""
    head, row = csv.reader(io.StringIO(hpcview.run("query", worked_example, sql, "--format", "csv").stdout))
    assert head[0] == "'=a"
    assert row == ["-1.5", "-3", "'-3", "'=1+1", "'+x", "'@x", "' =x", 'a,"b"\n', "", "0.30000000000000004"]


def test_a_csv_row_is_never_an_empty_line(hpcview, worked_example):
    assert hpcview.run("query", worked_example, "SELECT NULL AS a", "--format", "csv").stdout == 'a\n""\n'


def test_a_table_is_aligned_by_display_width_and_harmless(hpcview, worked_example):
    sql = "SELECT '行列' AS name, 1 AS n UNION ALL SELECT 'e' || char(769, 27, 155, 10) || 'xy', 1234.5"
    assert hpcview.run("query", worked_example, sql).stdout.splitlines() == [
        "name         n",
        "──────  ──────",
        "行列         1",
        "e\u0301\ufffd\ufffd xy  1234.5"]


def test_a_table_is_cut_only_to_fit_a_terminal(hpcview, worked_example):
    sql = f"SELECT '{'x' * 200}' AS long, 123456789 AS n"
    assert "x" * 200 in hpcview.run("query", worked_example, sql).stdout
    assert hpcview.run("query", worked_example, sql, env={"COLUMNS": "30"}).stdout.splitlines()[2] == (
        "x" * 18 + "…  123456789")


@pytest.mark.parametrize("sql", ["SELEC 1", "SELECT * FROM nothing_here", "DELETE FROM notes", ""])
def test_bad_sql_is_status_1(hpcview, worked_example, sql):
    done = hpcview.run("query", worked_example, sql, "--format", "json", status=1)
    assert done.stdout == "" and len(done.stderr.splitlines()) == 1


def test_derived_metrics_are_in_the_tables(hpcview, worked_example):
    sql = "SELECT inclusive FROM functions WHERE name = 'h' AND metric = 'b'"
    assert hpcview.value(worked_example, sql, "--derive", f'a="{TIME}" * 2', "--derive", "b = a + 1") == 129
    assert "--derive a=nope" in hpcview.run("query", worked_example, sql, "--derive", "a=nope", status=1).stderr


def test_info_describes_a_profile(hpcview, worked_example):
    info = hpcview.json("info", worked_example)
    assert info["format"].startswith("HPCToolkit") and info["duration"] is None
    assert (info["ranks"], info["locations"], info["functions"]) == (2, 3, 4)
    assert {metric["name"]: metric["total"] for metric in info["metrics"]} == {TIME: 127, "CYCLES": 4000}
    lines = [line.split() for line in hpcview.run("info", worked_example).stdout.splitlines()]
    assert ["locations", "3"] in lines and ["CPUTIME", "(sec)", "127", "s"] in [line[:4] for line in lines]
    rows = csv.DictReader(io.StringIO(hpcview.run("info", worked_example, "--format", "csv").stdout))
    assert [row["total"] for row in rows] == ["127", "4000"]


def test_info_agrees_with_the_tables_of_a_trace(hpcview):
    trace = CHECKOUT / "data/example"
    info = hpcview.json("info", trace)
    assert info["calls"] == hpcview.value(trace, "SELECT count(*) FROM slices") > 0
    assert info["messages"] == hpcview.value(trace, "SELECT count(*) FROM messages") > 0
    assert info["duration"] == pytest.approx(hpcview.value(trace, "SELECT max(end_ns) * 1e-9 FROM slices"), rel=0.01)
    assert info["notes"] == hpcview.rows(trace, "SELECT severity, name, count, message FROM notes")


def test_sql_may_start_with_a_comment(hpcview, worked_example):
    assert hpcview.value(worked_example, "-- a = b\nSELECT 7") == 7
