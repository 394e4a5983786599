"""Callgrind and cachegrind: functions, lines and calls are exact, whatever becomes of the tree."""

import collections
import gzip
import random
import subprocess

import pytest
from support.profiles import TIME
from support.texts import check_variants, flat, notes, outline

HEAD = "# callgrind format\nversion: 1\ncreator: callgrind-3.19.0\npid: 7\npart: {part}\n{thread}events: Ir\n"
# ping and pong call each other twice. Valgrind's lines after a call are relative to the last own cost.
RECURSION = HEAD.format(part=1, thread="") + """
ob=(1) /bin/a
fl=(1) a.c
fn=(1) (below main)
10 1
cfn=(2) ping
calls=1 20
+5 126
+1 1
fn=(2)
20 2
fi=(2) k.h
4 4
fe=(1)
cfn=(3) pong
calls=1 30
21 120
fn=(3)
30 8
cfn=(4) ping'2
calls=1 20
* 112
fn=(4)
20 16
cob=(2) /lib/libc.so.6
cfi=(3) ???
cfn=(5) leaf
calls=3 0
+2 96
ob=(2)
fl=(3)
fn=(5)
0 96
totals: 128
"""


def write(folder, text, name="callgrind.out"):
    (folder / name).write_text(text)
    return folder / name


def lines(hpcview, path, metric="Ir"):
    rows = hpcview.rows(path, f"SELECT file, line, exclusive FROM lines WHERE metric = '{metric}'")
    return {f"{row['file']}:{row['line']}": row["exclusive"] for row in rows}


def test_recursion_counts_once(hpcview, tmp_path):
    check_variants(hpcview, tmp_path, "out", RECURSION)
    path = tmp_path / "plain/out"
    assert flat(hpcview, path, "Ir") == {"(below main)": (128, 2), "ping": (126, 22), "pong": (120, 8), "leaf": (96, 96)}
    for column in ("inclusive", "inclusive max"):
        callers = outline(hpcview, path, "bottom-up", "Ir", "--stats", column=column)
        assert (callers["ping"], callers["ping > (below main)"], callers["ping > pong"]) == (126, 126, 112)
    assert lines(hpcview, path) == {"a.c:10": 1, "a.c:11": 1, "a.c:20": 18, "k.h:4": 4, "a.c:30": 8}
    assert hpcview.rows(path, "SELECT exclusive, module, file FROM functions WHERE name = 'leaf' AND metric = 'visits'") == [
        {"exclusive": 3, "module": "/lib/libc.so.6", "file": None}]


def write_graph(folder, own, calls):
    text = "events: Ir\nfl=a.c\n"
    for line, name in enumerate(own, 1):
        text += f"fn={name}\n{line} {own[name]}\n"
        text += "".join(f"cfn={callee}\ncalls=1 1\n{line} {cost}\n" for callee, cost in calls[name].items())
    return write(folder, text)


def test_a_dense_graph_is_bounded_and_exact(hpcview, tmp_path):
    """Each of 60 functions calls every later one, which makes 2^58 paths."""
    rng = random.Random(1)
    names = [f"f{i}" for i in range(60)]
    own, calls, whole = {name: rng.randrange(1, 10**6) for name in names}, collections.defaultdict(dict), {}
    for i, name in reversed(list(enumerate(names))):
        whole[name] = own[name] + sum(calls[name].values())
        cuts = [0, *sorted(rng.randrange(whole[name]) for _ in range(i - 1)), whole[name]]
        for caller, low, high in zip(names[:i], cuts, cuts[1:]):
            calls[caller][name] = high - low
    path = write_graph(tmp_path, own, calls)
    assert flat(hpcview, path, "Ir") == {name: (whole[name], own[name]) for name in names}
    assert lines(hpcview, path) == {f"a.c:{line}": own[name] for line, name in enumerate(names, 1)}
    callers = outline(hpcview, path, "bottom-up", "Ir", "--depth", 2)
    assert all(callers.get(f"{callee} > {name}", 0) == cost for name in names for callee, cost in calls[name].items())
    assert hpcview.value(path, "SELECT count(*) FROM contexts") < 110000 and "paths_estimated" in notes(hpcview, path)


def test_cycles_without_levels_cost_no_more_than_they_have(hpcview, tmp_path):
    names = [f"f{i}" for i in range(12)]
    calls = {"main": {"f0": 120}, "island": {"isle": 50}, "isle": {"island": 45},
             **{name: dict.fromkeys(names, 100) for name in names}}
    found = flat(hpcview, write_graph(tmp_path, {"main": 900, "island": 5, "isle": 5, **dict.fromkeys(names, 10)}, calls), "Ir")
    assert found == {"main": (1020, 900), "island": (10, 5), "isle": (10, 5), **dict.fromkeys(names, (120, 10))}


def test_what_other_writers_do(hpcview, tmp_path):
    path = write(tmp_path, "event: cpu : CPU time (ms)\nevent: Sum = cpu + 2 mem(bytes)\nevents: cpu mem(bytes)\n"
                           "fl=(0) a.py\nfl=(1) b.py\nfn=(0) main\nfn=(1) <method 'read' of 'file'>\n"
                           "fl=(0)\nfn=(0)\n1 1,5 .\ncfn=(1)\ncfi=(1)\ncalls=2 0 0\n2 0x10 -4\nfl=(1)\nfn=(1)\n5 16 -4\n")
    assert flat(hpcview, path, "cpu") == {"main": (17.5, 1.5), "<method 'read' of 'file'>": (16, 16)}
    assert hpcview.rows(path, "SELECT name, unit, total FROM metrics") == [
        {"name": name, "unit": unit, "total": total}
        for name, unit, total in (("cpu", "ms", 17.5), ("mem(bytes)", "bytes", -4), ("Sum", "", 9.5), ("visits", "", 2))]
    assert hpcview.value(path, "SELECT DISTINCT file FROM functions WHERE name LIKE '<method%'") == "b.py"


def test_files_of_threads_and_dumps_are_one_run(hpcview, tmp_path):
    def dump(name, part, thread, cost, pid=7):
        head = HEAD.format(part=part, thread=f"thread: {thread}\n").replace("pid: 7", f"pid: {pid}")
        return write(tmp_path, f"{head}fn=(1) f\n1 {cost}\ntotals: {cost}\n", name)

    def totals(path):
        return [row["i"] for row in hpcview.rows(path, "SELECT inclusive AS i FROM location_profile WHERE context_id = 0")]

    dump("out.7.1-01", 1, 1, 1), dump("out.7.1-02", 1, 2, 2), dump("out.7-01", 2, 1, 4), dump("out.7-03", 2, 3, 16, pid=6)
    second, base = dump("out.7-02", 2, 2, 8), write(tmp_path, "", "out.7")
    assert totals(base) == totals(second) == totals(tmp_path) == [5, 10] and totals(tmp_path / "out.7.1-02") == [1, 2]
    base.unlink()
    assert totals(second) == [5, 10]
    hpcview.run("import", second, dump("out.9", 1, 1, 32, pid=9), "-o", tmp_path / "ranks.hpcdb")
    assert totals(tmp_path / "ranks.hpcdb") == [5, 10, 32]

    files = [write(tmp_path, "", "out.7"), *tmp_path.glob("out.7?*")]
    for file in files:
        (tmp_path / f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes()))
    assert totals(base) == totals(f"{base}.gz") == [5, 10]
    for file in files:
        file.unlink()
    assert totals(f"{base}.gz") == totals(f"{second}.gz") == [5, 10]


def test_damage(hpcview, tmp_path):
    cut = write(tmp_path, RECURSION[:RECURSION.index("0 96\nt") + 3], "cut")
    assert "truncated" in notes(hpcview, cut) and flat(hpcview, cut, "Ir")["leaf"] == (96, 0)
    assert "totals_differ" in notes(hpcview, write(tmp_path, RECURSION.replace("30 8", "30 9"), "edited"))
    for old, new, message in (("30 8", "30 8x", 'line 25: "8x" is not a cost'), ("30 8", "30 8 1", "line 25: there are more"),
                              ("events: Ir\n", "", "line 10: there are costs, but no"), ("30 8", "?", 'line 25: "?" is not')):
        assert f"callgrind.out: {message}" in hpcview.refusal(write(tmp_path, RECURSION.replace(old, new)))


def test_our_export_reads_back(hpcview, worked_example, tmp_path):
    hpcview.run("export", worked_example, "--format", "callgrind", "-o", tmp_path / "first")
    assert flat(hpcview, tmp_path / "first", "CPUTIME_ns") == {
        name: (whole * 1e9, own * 1e9) for name, (whole, own) in flat(hpcview, worked_example, TIME).items()}
    assert lines(hpcview, tmp_path / "first", "CYCLES") == lines(hpcview, worked_example, "CYCLES")
    source = write(tmp_path, RECURSION)
    hpcview.run("export", source, "--format", "callgrind", "-o", tmp_path / "second")
    assert flat(hpcview, tmp_path / "second", "Ir") == flat(hpcview, source, "Ir")


PROGRAM = """volatile int sum;
static void leaf (int n) { while (n--) sum++; }
static void pong (int n);
static void ping (int n) { leaf (10); if (n) pong (n); }
static void pong (int n) { leaf (100); ping (n - 1); }
int main (void) { ping (5); leaf (1000); return 0; }
"""


def test_valgrind_s_options_change_no_figure(hpcview, tmp_path):
    source = write(tmp_path, PROGRAM, "p.c")
    subprocess.run(["cc", "-g", "-static", source, "-o", tmp_path / "p"], check=True)

    def measure(name, tool, *options):
        subprocess.run(["valgrind", "-q", f"--tool={tool}", f"--{tool}-out-file={tmp_path / name}", *options, tmp_path / "p"],
                       check=True, capture_output=True)
        found = flat(hpcview, tmp_path / name, "Ir")
        return ({name: found[name] for name in ("main", "ping", "pong", "leaf")},
                {place: cost for place, cost in lines(hpcview, tmp_path / name).items() if "/p.c:" in place})

    functions, by_line = plain = measure("plain", "callgrind")
    assert functions["main"][0] == sum(own for _, own in functions.values()) == sum(by_line.values())
    assert plain == measure("many", "callgrind", "--dump-instr=yes", "--collect-jumps=yes", "--separate-callers=2",
                            "--separate-recs=4", "--dump-before=pong", "--separate-threads=yes", "--compress-strings=no")
    assert measure("cache", "cachegrind")[1] == by_line
