"""The importer of folded stacks."""

import pytest

from support.profiles import TIME
from support.texts import notes

STACKS = "# a comment\nmain;solve;dot 40\nmain;solve 1.5\nmain;operator new(unsigned long);sys_brk_[k] 2\nmain;solve;dot 2\n"
FLAT = "SELECT name, inclusive, exclusive FROM functions WHERE metric = '{}' ORDER BY name"


def flat(hpcview, path, metric="samples"):
    return {row["name"]: (row["inclusive"], row["exclusive"]) for row in hpcview.rows(path, FLAT.format(metric))}


@pytest.mark.parametrize("text", [STACKS, "\ufeff" + STACKS.replace("\n", "\r\n") + "\r\n\r\n", STACKS.replace(".", ",")],
                         ids=["plain", "windows", "decimal comma"])
def test_counts_add_up(hpcview, tmp_path, text):
    (tmp_path / "any").write_bytes(text.encode())
    assert flat(hpcview, tmp_path / "any") == {
        "main": (45.5, 0), "solve": (43.5, 1.5), "dot": (42, 42), "operator new(unsigned long)": (2, 0), "sys_brk": (2, 2)}


def test_two_counts_are_before_and_after(hpcview, tmp_path):
    (tmp_path / "diff").write_text("a;b 1 2\na 30 40\n")
    assert flat(hpcview, tmp_path / "diff")["a"] == (42, 40)
    assert flat(hpcview, tmp_path / "diff", "samples before")["a"] == (31, 30)
    assert notes(hpcview, tmp_path / "diff") == {"two_counts"}


@pytest.mark.parametrize("second", ["Thread 2", "Worker 2"])
def test_a_name_may_end_in_a_number(hpcview, tmp_path, second):
    (tmp_path / "stacks").write_text(f"main;Thread 1 5\nmain;{second} 7\n")
    assert flat(hpcview, tmp_path / "stacks") == {"main": (12, 0), "Thread 1": (5, 5), second: (7, 7)}
    assert notes(hpcview, tmp_path / "stacks") == {"one_count"}


def test_other_lines_are_told_of_and_logs_are_no_stacks(hpcview, tmp_path):
    (tmp_path / "stacks").write_text("a;b 1\na;c\na 2\n")
    assert "first line 2 (line_skipped: 1)" in hpcview.run("query", tmp_path / "stacks", "SELECT 1").stderr
    (tmp_path / "log").write_text("step 1\nstep 2; residual 0.5\n")
    assert "unknown format" in hpcview.refusal(tmp_path / "log")


def test_our_own_export_reads_back(hpcview, tmp_path, worked_example):
    hpcview.run("export", worked_example, "--format", "folded", "-o", tmp_path / "copy")
    assert flat(hpcview, tmp_path / "copy") == {
        name: (inclusive * 1e9, exclusive * 1e9) for name, (inclusive, exclusive) in flat(hpcview, worked_example, TIME).items()}
