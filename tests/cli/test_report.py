"""`report`, on the profile that support/profiles.py works out by hand."""

import statistics

import pytest

from support.profiles import TIME, write_chain, write_stacks

INCLUSIVE, EXCLUSIVE = f"{TIME} (inclusive)", f"{TIME} (exclusive)"


def frames(hpcview, run, *options):
    return [(row["path"], row[INCLUSIVE], row[EXCLUSIVE]) for row in hpcview.json("report", run, *options)
            if row["kind"] in ("function", "inlined")]


def test_the_table(hpcview, worked_example):
    assert hpcview.run("report", worked_example, "--min-percent", "10").stdout == """\
Top-down view of CPUTIME (sec), ranks 0-1

inclusive                 exclusive     scope               called at
────────────────────────  ────────────  ──────────────────  ─────────
 127 s 100.0% ██████████                Whole run
 127 s 100.0% ██████████  7.00 s  5.5%  └ main
 112 s  88.2% ████████▉   16.0 s 12.6%    ├ g               w.c:29
96.0 s  75.6% ███████▌    32.0 s 25.2%    │ ├ g             w.c:12
64.0 s  50.4% █████       64.0 s 50.4%    │ │ ├ h           w.c:13
64.0 s  50.4% █████       64.0 s 50.4%    │ │ │ └ w.c:6
32.0 s  25.2% ██▌         32.0 s 25.2%    │ │ └ w.c:11
16.0 s  12.6% █▎          16.0 s 12.6%    │ └ w.c:11
14.0 s  11.0% █▏          2.00 s  1.6%    └ loop at w.c:22

Rows below 10% of CPUTIME (sec) are left out; --min-percent 0 shows all.
"""


def test_the_flat_table_stops_at_functions_unless_told(hpcview, worked_example):
    table = hpcview.run("report", worked_example, "--view", "flat").stdout
    assert "└ main" in table and "loop at" not in table
    assert "loop at w.c:24" in hpcview.run("report", worked_example, "--view", "flat", "--depth", "3").stdout


def test_top_down_is_sorted_by_cost(hpcview, worked_example):
    assert frames(hpcview, worked_example) == [
        ("main", 127, 7), ("main > g", 112, 16), ("main > g > g", 96, 32), ("main > g > g > h", 64, 64),
        ("main > loop at w.c:22 > loop at w.c:24 > sq", 8, 8)]


def test_bottom_up_names_the_call_sites(hpcview, worked_example):
    rows = [(row["path"], row["line"], row[INCLUSIVE], row[EXCLUSIVE])
            for row in hpcview.json("report", worked_example, "--view", "bottom-up") if (row["path"] or "")[:1] == "g"]
    assert rows == [("g", 10, 112, 48), ("g > g", 12, 96, 32), ("g > g > main", 29, 96, 32), ("g > main", 29, 112, 16)]


def test_flat_lists_functions_or_groups_them(hpcview, worked_example):
    assert frames(hpcview, worked_example, "--view", "flat", "--depth", "1") == [
        ("h", 64, 64), ("g", 112, 48), ("sq", 8, 8), ("main", 127, 7)]
    rows = hpcview.json("report", worked_example, "--view", "flat", "--group-by", "file", "--depth", "1")
    assert [(row["kind"], row["file"], row[EXCLUSIVE]) for row in rows[1:]] == [("file", "w.c", 119), ("file", "w.h", 8)]


@pytest.mark.parametrize("order, names", [
    ("inclusive", "main g h sq"), ("exclusive", "h g sq main"), ("name", "g h main sq"), ("max", "h g sq main")])
def test_sort(hpcview, worked_example, order, names):
    rows = frames(hpcview, worked_example, "--view", "flat", "--depth", "1", "--sort", order)
    assert [row[0] for row in rows] == names.split()


@pytest.mark.parametrize("options, total", [
    (["--ranks", "1"], 52), (["--threads", "1"], 45), (["--ranks", "0", "--threads", "0"], 30), (["--ranks=0-1"], 127)])
def test_ranks_and_threads(hpcview, worked_example, options, total):
    (root,) = hpcview.json("report", worked_example, "--depth", "0", *options)
    assert root[INCLUSIVE] == total


@pytest.mark.parametrize("options, expected", [
    (["--fold", "g"], [("main", 127, 55), ("main > h", 64, 64)]),
    (["--fold-children", "g"], [("main", 127, 7), ("main > g", 112, 112)]),
    (["--drop", "h", "--fold", "?"], [("main", 63, 55)]),
    (["--fold-recursion"], [("main", 127, 7), ("main > g", 112, 48), ("main > g > h", 64, 64)]),
])
def test_filters(hpcview, worked_example, options, expected):
    assert [row for row in frames(hpcview, worked_example, *options) if "sq" not in row[0]] == expected


def test_statistics(hpcview, worked_example):
    (h,) = [row for row in hpcview.json("report", worked_example, "--stats") if row["name"] == "h"]
    assert [h[f"{TIME} (exclusive {name})"] for name in ("min", "mean", "max", "stddev", "imbalance")] == pytest.approx(
        [4, 64 / 3, 40, statistics.pstdev([4, 20, 40]), (40 - 64 / 3) / 40])
    (line,) = [line for line in hpcview.run("report", worked_example, "--stats").stdout.splitlines() if " h " in line]
    assert "4.00 s 21.3 s 40.0 s 14.7 s 46.7%" in " ".join(line.split())


def test_a_ratio_without_a_value_is_null(hpcview, worked_example):
    rows = hpcview.json("report", worked_example, "--derive", f'r="{TIME}"/CYCLES', "-m", "r", "-m", "CYCLES")
    by_name = {row["name"]: (row["r (exclusive)"], row["CYCLES (exclusive)"]) for row in rows}
    assert by_name["h"] == (64 / 3000, 3000) and by_name["sq"] == (None, 0) and INCLUSIVE not in rows[0]


def test_hot_path(hpcview, worked_example):
    rows = hpcview.json("report", worked_example, "--hot-path")
    assert [row["name"] for row in rows[1:]] == ["main", "g", "g", "h", "w.c:6"]
    assert len(hpcview.json("report", worked_example, "--hot-path", "--depth", "2")) == 3


@pytest.mark.parametrize("options, cause", [(["-m", "nope"], "CYCLES"), (["--ranks", "7"], "7")])
def test_what_the_run_lacks_is_status_1(hpcview, worked_example, options, cause):
    assert cause in hpcview.run("report", worked_example, *options, status=1).stderr


def test_only_a_table_leaves_out_small_rows(hpcview, tmp_path):
    run = write_stacks(tmp_path / "run", {("main", "large"): 1000, ("main", "small"): 1})
    table = hpcview.run("report", run).stdout
    assert "small" not in table and "Rows below 0.5%" in table
    table = hpcview.run("report", run, "--min-percent", "0").stdout
    assert "small" in table and "left out" not in table
    assert "small" in hpcview.run("report", run, "--format", "csv").stdout
    assert "small" not in hpcview.run("report", run, "--format", "csv", "--min-percent", "1").stdout


@pytest.mark.parametrize("width", [50, 80, 132])
def test_a_table_fits_and_shortens_names(hpcview, tmp_path, width):
    name = "void solver::multiply<std::vector<double, std::allocator<double> >, 3>(std::vector<double> const&, int)"
    run = write_stacks(tmp_path / "run", {("main", name, "x" * 300, "a\x9b2Jb"): 1})
    table = hpcview.run("report", run, env={"COLUMNS": str(width)}).stdout
    assert max(map(len, table.splitlines())) <= width
    assert "solver::mul" in table and "allocator" not in table and "\x9b" not in table
    assert name in [row["name"] for row in hpcview.json("report", run)]


def test_a_deep_stack_stays_readable(hpcview, tmp_path):
    lines = hpcview.run("report", write_chain(tmp_path / "run", 10_000), env={"COLUMNS": "100"}).stdout.splitlines()
    assert sum("└ f" in line for line in lines) == 10_000 and max(map(len, lines)) <= 100
