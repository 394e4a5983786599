"""The callgrind export, read back by valgrind's callgrind_annotate."""

import collections
import json
import random
import re
import subprocess

import pytest

from support.profiles import TIME, write_stacks
from support.program import CHECKOUT

SECOND = 10**9
NAME_LINE = r"(ob|fl|fi|fe|fn|cob|cfi|cfn)=\((\d+)\)(?: (\S.*))?"


def check_strictly(text):
    """What KCachegrind needs and callgrind_annotate lets pass."""
    head, body = text.split("\n\n", 1)
    *_, events, summary = head.split("\n")
    names = events.removeprefix("events: ").split(" ")
    assert head.startswith("# callgrind format\n") and len(set(names)) == len(names) <= 200
    assert all(re.fullmatch(r"[A-Za-z]\w*", name, re.A) and f"\nevent: {name} : " in head for name in names)
    *lines, totals = filter(None, body.split("\n"))
    defined, sums = set(), [0] * len(names)
    for i, line in enumerate(lines):
        if match := re.fullmatch(NAME_LINE, line):
            key = ({"ob": "o", "fn": "n"}.get(match[1][-2:], "f"), match[2])
            assert (key in defined) == (match[3] is None)
            defined.add(key)
        elif line.startswith("calls="):
            assert re.fullmatch(r"calls=[1-9]\d* \d+", line)
            assert [earlier[:3] for earlier in lines[i - 3:i]] == ["cob", "cfi", "cfn"]
        else:
            assert re.fullmatch(r"\d+( \d+)+", line)
            for column, cost in enumerate(line.split()[1:]):
                sums[column] += 0 if lines[i - 1].startswith("calls=") else int(cost)
    assert summary.split() == ["summary:", *map(str, sums)] and totals.split() == ["totals:", *map(str, sums)]


def export(hpcview, run, *options):
    path = hpcview.home / "callgrind.out"
    hpcview.run("export", run, "--format", "callgrind", "-o", path, *options)
    check_strictly(path.read_text())
    return path


def annotate(path, inclusive):
    """The total and each function's cost in the first event; a function has a row for each file it has lines in."""
    event = re.search(r"^events: (\w+)", path.read_text(), re.M)[1]
    done = subprocess.run(["callgrind_annotate", "--threshold=100", "--auto=no", "--show-percs=no", f"--show={event}",
                           f"--inclusive={'yes' if inclusive else 'no'}", path],
                          capture_output=True, text=True, check=True)
    assert done.stderr == ""
    total = re.search(r"^ *([\d,]+) +PROGRAM TOTALS", done.stdout, re.M)[1]
    rows = re.findall(r"^ *([\d,]+) +([^:\n]*):(.*?)(?: \[[^[\n]*\])?$", done.stdout.split("file:function")[1], re.M)
    costs = collections.Counter()
    for cost, _, name in rows:
        costs[name] += int(cost.replace(",", ""))
    return int(total.replace(",", "")), dict(+costs)


def test_the_worked_example(hpcview, worked_example):
    path = export(hpcview, worked_example)
    assert annotate(path, False) == (127 * SECOND, {"main": 7 * SECOND, "sq": 8 * SECOND, "g": 48 * SECOND, "h": 64 * SECOND})
    assert annotate(path, True)[1] == {
        name: cost * SECOND for name, cost in {"<all>": 127, "main": 127, "sq": 8, "g": 112, "h": 64}.items()}
    text = path.read_text()
    assert "events: CPUTIME_ns CYCLES\n" in text and "each call site counts as 1" in text
    assert "\n11 48000000000\n" in text and "\n6 64000000000 3000\n" in text


@pytest.mark.parametrize("seed", range(4))
def test_recursion_of_any_shape_counts_once(hpcview, tmp_path, seed):
    chance = random.Random(seed)
    stacks = {tuple(chance.choices("abcde", k=chance.randint(1, 8))): chance.randint(1, 999) for _ in range(60)}
    path = export(hpcview, write_stacks(tmp_path / "run", stacks, ["n"]))
    total = sum(stacks.values())
    assert annotate(path, False) == (
        total, {name: sum(cost for stack, cost in stacks.items() if stack[-1] == name) for name in "abcde"})
    assert annotate(path, True) == (
        total, {"<all>": total, **{name: sum(cost for stack, cost in stacks.items() if name in stack) for name in "abcde"}})


def test_a_trace_has_its_measured_calls(hpcview):
    trace = CHECKOUT / "data/example"
    calls = re.findall(r"^calls=(\d+)", export(hpcview, trace).read_text(), re.M)
    assert sum(map(int, calls)) == hpcview.value(trace, "SELECT count(*) FROM slices")


def test_odd_names_and_metrics(hpcview, tmp_path):
    run = write_stacks(tmp_path / "run", {("(7) x", "two\nlines"): 0.25}, ["a-b", "a::b", "2nd", "é"])
    path = export(hpcview, run, "--derive", 'ratio=1/"2nd"', "--derive", 'twice=2*"2nd"')
    assert "events: a_b_x1e12 a_b_x1e12_2 m2nd_x1e12 m_x1e12 twice_x1e12\n" in path.read_text()
    assert annotate(path, True)[1] == dict.fromkeys(["<all>", "(7) x", "two lines"], 250 * 10**9)


def test_a_huge_time_gets_a_coarser_unit(hpcview, tmp_path):
    text = export(hpcview, write_stacks(tmp_path / "run", {("f",): 1e11})).read_text()
    assert f"events: CPUTIME_us\nsummary: {10**17}\n" in text


def test_what_the_format_cannot_hold_is_said(hpcview, tmp_path):
    run = write_stacks(tmp_path / "run", {("f",): 5, ("g",): -2}, [f"m{i}" for i in range(205)])
    done = hpcview.run("export", run, "--format", "callgrind", "-o", "-")
    check_strictly(done.stdout)
    assert "'m0' has negative costs" in done.stderr and "first 200 of 205" in done.stderr


def test_the_scope_applies(hpcview, worked_example):
    path = export(hpcview, worked_example, "--ranks", "1", "--drop", "h", "-m", TIME)
    assert annotate(path, False) == (12 * SECOND, {"main": 2 * SECOND, "g": 10 * SECOND})


@pytest.mark.parametrize("case", ["hpctoolkit/v4-small", "hpctoolkit/xml21-allgather", "hpctoolkit/v4-openmp-traces",
                                  "cube/btmz-hybrid", "otf2/scorep6-omp-tasks-io"])
def test_real_runs_agree_with_the_flat_view(hpcview, corpus, case):
    run = corpus / case / json.loads((corpus / case / "expected.json").read_text())["input"]
    metric = hpcview.rows(run, "SELECT name, unit FROM metrics ORDER BY name != 'time', id LIMIT 1")[0]
    factor = {"s": 1e9, "sec": 1e9, "us": 1e3, "usec": 1e3}[metric["unit"]]
    expected = hpcview.rows(run, f"""SELECT name, sum(exclusive) AS cost FROM functions WHERE metric = '{metric["name"]}'
                                     GROUP BY name HAVING cost > 0""")
    total, found = annotate(export(hpcview, run), False)
    assert total == pytest.approx(factor * sum(row["cost"] for row in expected), rel=1e-6)
    for row in expected:
        assert found.get(row["name"], 0) == pytest.approx(factor * row["cost"], abs=1000), row["name"]
