"""CSV, folded stacks, and how an export treats files."""

import csv
import io
import os
import resource
import shutil

import pytest

from support.profiles import TIME, write_chain, write_stacks
from support.program import CHECKOUT

FIXED = ["id", "parent_id", "depth", "path", "kind", "name", "file", "line", "module"]


def export(hpcview, run, *options):
    return hpcview.run("export", run, "-o", "-", *options).stdout


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_the_default_has_every_context_and_metric(hpcview, worked_example):
    rows = read_csv(export(hpcview, worked_example))
    assert list(rows[0]) == FIXED + [f"{name} ({flavour})" for name in (TIME, "CYCLES")
                                     for flavour in ("inclusive", "exclusive")]
    contexts = read_csv(hpcview.run("query", worked_example, "SELECT * FROM contexts ORDER BY id", "--format", "csv").stdout)
    shared = [key for key in FIXED if key != "path"]
    assert [[row[key] for key in shared] for row in rows] == [[row[key] for key in shared] for row in contexts]


def test_values_are_exact(hpcview):
    trace = CHECKOUT / "data/example"
    exported = {int(row["id"]): float(row["time (inclusive)"]) for row in read_csv(export(hpcview, trace))}
    stored = hpcview.rows(trace, "SELECT context_id, inclusive FROM profile WHERE metric = 'time'")
    assert stored and all(exported[row["context_id"]] == row["inclusive"] for row in stored)


@pytest.mark.parametrize("view", ["top-down", "bottom-up", "flat"])
def test_any_view_is_that_of_report(hpcview, worked_example, view):
    options = ["--view", view, "--sort", "exclusive", "-m", TIME, "--ranks", "0", "--fold", "sq", "--format", "csv"]
    text = export(hpcview, worked_example, *options)
    assert text == hpcview.run("report", worked_example, *options).stdout
    depths = {"": -1}
    for row in read_csv(text):
        assert row["id"] not in depths and int(row["depth"]) == depths[row["parent_id"]] + 1
        depths[row["id"]] = int(row["depth"])


def test_names_stay_text_in_a_spreadsheet(hpcview, tmp_path):
    names = ["=cmd()", "+x", "-[A b]", "@y"]
    rows = read_csv(export(hpcview, write_stacks(tmp_path / "run", {(name,): -2 for name in names})))
    assert [(row["name"], row["path"], row[f"{TIME} (inclusive)"]) for row in rows if row["kind"] == "function"] == [
        (f"'{name}", f"'{name}", "-2") for name in names]


def test_folded_stacks(hpcview, worked_example):
    assert export(hpcview, worked_example, "--format", "folded").splitlines() == [
        "main 7000000000", "main;sq 8000000000", "main;g 16000000000", "main;g;g 32000000000", "main;g;g;h 64000000000"]
    assert export(hpcview, worked_example, "--format", "folded", "-m", "CYCLES", "--fold", "g") == "main 1000\nmain;h 3000\n"


def test_folded_names_cannot_break_a_line(hpcview, tmp_path):
    run = write_stacks(tmp_path / "run", {("a;b", "c\nd"): 2}, ["n"])
    assert export(hpcview, run, "--format", "folded") == "a:b;c d 2\n"


def test_a_deep_folded_stack(hpcview, tmp_path):
    assert export(hpcview, write_chain(tmp_path / "run", 10_000), "--format", "folded") == "f;" * 9999 + "f 1000000000\n"


@pytest.mark.parametrize("options, cause", [
    (["-m", TIME, "-m", "CYCLES"], "one metric"), (["--derive", "r=1/CYCLES", "-m", "r"], "do not add up")])
def test_folded_needs_one_metric_that_adds_up(hpcview, worked_example, tmp_path, options, cause):
    done = hpcview.run("export", worked_example, "--format", "folded", "-o", tmp_path / "out", *options, status=1)
    assert cause in done.stderr and not (tmp_path / "out").exists()


def test_an_earlier_export_is_replaced_through_its_link(hpcview, worked_example, tmp_path):
    (tmp_path / "out.csv").write_text("old")
    (tmp_path / "out.csv").chmod(0o600)
    os.symlink("out.csv", tmp_path / "link.csv")
    hpcview.run("export", worked_example, "-o", "link.csv", cwd=tmp_path)
    assert (tmp_path / "out.csv").read_text() == export(hpcview, worked_example)
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600
    assert sorted(os.listdir(tmp_path)) == ["example", "link.csv", "out.csv"]


@pytest.mark.parametrize("name", ["run/traces.otf2", "run/traces/0.evt", "run.hpcdb"])
@pytest.mark.parametrize("source", ["run", "run.hpcdb"])
def test_inputs_and_databases_are_never_replaced(hpcview, tmp_path, source, name):
    shutil.copytree(CHECKOUT / "data/example", tmp_path / "run")
    hpcview.run("import", "run", "-o", "run.hpcdb", cwd=tmp_path)
    before = (tmp_path / name).read_bytes()
    assert name in hpcview.run("export", source, "-o", name, cwd=tmp_path, status=1).stderr
    assert (tmp_path / name).read_bytes() == before


def test_a_full_disk_leaves_the_earlier_file(hpcview, worked_example, tmp_path):
    hpcview.run("info", worked_example)
    (tmp_path / "out.csv").write_text("old")
    done = hpcview.run("export", worked_example, "-o", tmp_path / "out.csv", status=1,
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert "out.csv: cannot write" in done.stderr
    assert (tmp_path / "out.csv").read_text() == "old" and sorted(os.listdir(tmp_path)) == ["example", "out.csv"]
