"""`hpcview diff`: what is matched with what, the laws that any comparison keeps, scaling, and the limit."""

import csv
import io
import random

import pytest
from support.cube import Call, Metric, Report, machine
from support.hpctoolkit_xml import Experiment, raw_metric
from support.profiles import TIME, write_stacks, write_worked_example

ROLES = ("A", "B", "B-A", "B/A")


def stacks(folder, costs, metric="time (sec)"):
    """`costs` maps "main;f" to f's own cost."""
    return write_stacks(folder, {tuple(path.split(";")): cost for path, cost in costs.items()}, (metric,))


def cube(path, *roots, ranks=1, metrics=None):
    return Report(metrics or [Metric("time")], *roots, system=machine(ranks)).write(path)


def figures(rows, flavour="inclusive", key="path"):
    """From each row's path to its first metric in A and in B."""
    a, b = (next(name for name in rows[0] if name.endswith(f" {run} ({flavour})")) for run in "AB")
    found = {row[key]: (row[a], row[b]) for row in rows[1:]}
    assert len(found) == len(rows) - 1
    return found


def test_columns_in_all_trees_and_formats(hpcview, tmp_path):
    a = stacks(tmp_path / "a", {"main": 1, "main;f": 4, "main;f;h": 2, "main;g": 10, "main;old": 3})
    b = stacks(tmp_path / "b", {"main": 1, "main;f": 9, "main;f;h": 3, "main;g": 2, "main;new;h": 1})

    def changes(view, flavour):
        rows = hpcview.json("diff", a, b, "--view", view)
        return [(row["path"], *(row[f"time (sec) {role} ({flavour})"] for role in ROLES))
                for row in rows if row["kind"] == "function"]

    assert changes("top-down", "inclusive") == [
        ("main", 20, 16, -4, 0.8), ("main > g", 10, 2, -8, 0.2), ("main > f", 6, 12, 6, 2), ("main > f > h", 2, 3, 1, 1.5),
        ("main > old", 3, 0, -3, 0), ("main > new", 0, 1, 1, None), ("main > new > h", 0, 1, 1, None)]
    assert changes("flat", "exclusive")[:4] == [("g", 10, 2, -8, 0.2), ("f", 4, 9, 5, 2.25), ("old", 3, 0, -3, 0),
                                                ("h", 2, 4, 2, 2)]
    assert {("h > f", 2, 3, 1, 1.5), ("h > new > main", 0, 1, 1, None)} < set(changes("bottom-up", "exclusive"))

    first = next(csv.DictReader(io.StringIO(hpcview.run("diff", a, b, "--format", "csv").stdout)))
    assert first["time (sec) B-A (inclusive)"] == "-4"
    table = [" ".join(line.replace("█", "").split()) for line in hpcview.run("diff", a, b).stdout.splitlines()]
    assert "time (sec) went from 20.0 s in A to 16.0 s in B: -4.00 s (-20.0%)" in table
    assert any(line.startswith("6.00 s 12.0 s +6.00 s +30.0% 2.00× ├ f") for line in table)
    assert [(line[line.index("only in ") + 8], line.split()[-2]) for line in table if "only in" in line and "w.c:2" not in line] == [
        ("A", "old"), ("B", "new"), ("B", "h")]


def test_changes_that_cancel_out_are_shown(hpcview, tmp_path):
    a, b = stacks(tmp_path / "a", {"main;up": 1, "main;down": 5}), stacks(tmp_path / "b", {"main;up": 5, "main;down": 1})
    hpcview.run("diff", a, b, "-o", tmp_path / "d.hpcdb")
    assert "+4.00 s" in hpcview.run("report", tmp_path / "d.hpcdb").stdout


SPELLINGS = [
    ("int main(int, char**)", "main"),
    ("PMPI_Allreduce [libmpi.so.40]", "MPI_Allreduce()"), ("mpi_bcast_", "MPI_Bcast"),
    ("__grid_MOD_refine", "refine"), ("heat_mp_step_", "HEAT::STEP"), ("smooth_", "SMOOTH"), ("io.dump_", "__io_MOD_dump"),
    ("void ns::Solver::run(const std::string&) const", "ns::Solver::run(std::string const&)"),
    ("double dot<double>(double*, int)", "dot"), ("int relax(int) C", "relax.constprop.0"),
    ("fclose@@GLIBC_2.2.5 [libc.so.6]", "fclose"),
    ("void put(int)", "put(int)"), ("void put(const char*)", "put(char const*)"),
]
STRANGERS = [("Left::go()", "Right::go()"), ("f._omp_fn.0", "f._omp_fn.1"), ("libm.so@0x10", "libm.so@0x20")]


def test_names_and_units_of_different_tools(hpcview, tmp_path):
    (top_a, top_b), *pairs = SPELLINGS + STRANGERS
    a = stacks(tmp_path / "a", {f"<program root>;{top_a};{name}": 1e6 * i for i, (name, _) in enumerate(pairs, 1)},
               "CPUTIME (usec)")
    b = cube(tmp_path / "b.cubex", Call("a.out", Call(top_b, *(
        Call(name, time=[100 + i]) for i, (_, name) in enumerate(pairs, 1))), time=[0.5]))
    rows = hpcview.json("diff", a, b)
    found = figures(rows)
    matched, all_ = len(SPELLINGS) - 1, len(pairs)

    assert "time B-A (inclusive)" in rows[0] and found.pop("a.out") == (0, 0.5)
    assert found.pop("main") == pytest.approx((sum(range(all_ + 1)), sum(range(101, 101 + all_))))
    assert sorted((round(x, 6), y) for x, y in found.values()) == sorted(
        [(i, 100 + i) for i in range(1, matched + 1)]
        + [side for i in range(matched + 1, all_ + 1) for side in ((i, 0), (0, 100 + i))])


@pytest.mark.parametrize("a, b, expected", [
    ({"_start;libc;main;f": 1}, {"main;f": 2}, {"main": (1, 2), "main > f": (1, 2)}),
    ({"top;main;f": 1}, {"top;main;f": 2}, {"top": (1, 2), "top > main": (1, 2), "top > main > f": (1, 2)}),
    ({"Working;f": 1, "Working;g": 1}, {"x;main;f": 2, "x;main;h": 2},
     {"main": (2, 4), "main > f": (1, 2), "main > g": (1, 0), "main > h": (0, 2)}),
    ({"one": 1}, {"other": 2}, {"one": (1, 0), "other": (0, 2)}),
    ({"main;f(int)": 1, "main;f(double)": 2}, {"main;f": 4}, {"main": (3, 4), "main > f": (3, 4)}),
    ({"main;f<int>()": 1}, {"main;f<long>()": 2}, {"main": (1, 2), "main > f<int>()": (1, 0), "main > f<long>()": (0, 2)}),
    ({"main;!$omp for @w.c:10;f": 1}, {"main;!$omp for @w.c:12;f": 2},
     {"main": (1, 2), "main > !$omp for @w.c:10": (1, 2), "main > !$omp for @w.c:10 > f": (1, 2)}),
])
def test_paths(hpcview, tmp_path, a, b, expected):
    rows = hpcview.json("diff", stacks(tmp_path / "a", a), stacks(tmp_path / "b", b))
    assert figures([row for row in rows if row["kind"] != "line"]) == expected


def test_detail_that_one_tool_lacks_is_folded(hpcview, tmp_path):
    sampled = write_worked_example(tmp_path / "a")
    calls = Call("g", Call("g", Call("h", time=[1]), time=[2]), time=[4])
    assert figures(hpcview.json("diff", sampled, cube(tmp_path / "b.cubex", Call("main", calls, time=[8]))), "exclusive") == {
        "main": (15, 8), "main > g": (16, 4), "main > g > g": (32, 2), "main > g > g > h": (64, 1)}
    instrumented = cube(tmp_path / "c.cubex", Call("main", calls, Call("sq", time=[3])))
    assert figures(hpcview.json("diff", sampled, instrumented))["main > sq"] == (8, 3)


def test_loops_are_matched_only_in_code_that_has_not_moved(hpcview, tmp_path):
    def write(name, shift, cost):
        x = Experiment(raw_metric(0, f"{TIME}.[0,0]"))
        f = x.frame("f", x.loop(3, x.statement(4, {0: cost})), file=f"/{name}/f.c", line=2)
        return x.write(tmp_path / name, x.frame("main", x.loop(20 + shift, x.call(21 + shift, f)), line=10))

    assert figures(hpcview.json("diff", write("a", 0, 1), write("b", 1, 2))) == dict.fromkeys(
        ["main", "main > f", "main > f > loop at f.c:3", "main > f > loop at f.c:3 > f.c:4"], (1, 2))


def write_random(folder, seed):
    generator = random.Random(seed)
    return stacks(folder, {";".join(["main", *generator.choices("abcdefg", k=generator.randrange(6))]):
                           generator.randrange(1, 1000) for _ in range(80)})


def read_view(hpcview, view, *command):
    """The sums of each path's columns: rows of one path differ only in their call sites."""
    sums = {}
    for row in hpcview.json(*command, "--view", view):
        if row["kind"] in ("root", "function"):
            for name in (name for name in row if name.endswith("clusive)") and row[name]):
                sums[row["path"], name] = sums.get((row["path"], name), 0) + row[name]
    return sums


def pick(sums, role):
    return {(path, name.replace(f" {role} (", " (")): value for (path, name), value in sums.items() if f" {role} (" in name}


@pytest.mark.parametrize("seed, view", list(enumerate(["top-down", "bottom-up", "flat"] * 2)))
def test_laws_on_random_runs(hpcview, tmp_path, seed, view):
    a, b = write_random(tmp_path / "a", seed), write_random(tmp_path / "b", 100 + seed)
    forward, backward, same = (read_view(hpcview, view, "diff", *runs) for runs in ((a, b), (b, a), (a, a)))

    assert pick(forward, "A") == pick(same, "B") == read_view(hpcview, view, "report", a)
    assert pick(forward, "B") == read_view(hpcview, view, "report", b)
    assert pick(forward, "B-A") == {key: -value for key, value in pick(backward, "B-A").items()} != {}
    assert pick(same, "B-A") == {} and set(pick(same, "B/A").values()) == {1}


def test_metrics_and_the_database(hpcview, tmp_path):
    def write(name, counters, cycles, peak):
        metrics = [Metric("time"), Metric("peak", dtype="MAXDOUBLE"), *(Metric(counter, unit="#") for counter in counters)]
        values = dict(zip(counters, ([cycles], [60], [7])))
        return cube(tmp_path / name, Call("main", Call("MPI_Send", paradigm="mpi", time=[cycles]), Call("f", peak=[peak]),
                                          time=[1], **values), metrics=metrics)

    a = write("a.cubex", ["PAPI_TOT_CYC", "PAPI_TOT_INS", "mine"], 30, 5)
    b = write("b.cubex", ["cycles:u", "instructions", "yours"], 20, 0)
    kept = tmp_path / "kept.hpcdb"
    hpcview.run("diff", a, b, "-o", kept)
    metrics = {row["name"]: row for row in hpcview.rows(kept, "SELECT * FROM metrics")}

    assert [metrics[f"IPC {role}"]["total"] for role in ROLES] == [2, 3, 1, 1.5]
    assert [metrics[name]["total"] for name in ("cycles:u B-A", "mpi B-A", "peak A", "peak B-A")] == [-10, -10, 5, None]
    assert metrics["mpi B-A"]["parent_id"] == metrics["execution B-A"]["id"]
    assert "A has mine; B has yours" in hpcview.value(kept, "SELECT message FROM notes WHERE name = 'metrics_not_shared'")
    assert hpcview.value(f"{a} ⇄ {b}", "SELECT exclusive FROM functions WHERE name = 'MPI_Send' AND metric = 'time B-A'") == -10
    assert hpcview.json("diff", a, b, "-m", "mine=yours")[0]["mine B/A (inclusive)"] == 1
    assert hpcview.json("diff", a, b, "--derive", "x=2e0*excl(time)+max(time,1)", "-m", "x")[1]["x A (inclusive)"] == 33
    assert hpcview.json("diff", a, b, "--drop", "MPI_*")[0]["time B-A (inclusive)"] == 0

    for arguments, message in [((a, b, "-m", "mine"), "share no metric 'mine'"), ((a, b, "-m", "time=yours"), "units"),
                               ((a, kept), "is a comparison itself"), ((a, b, "-o", b), "is not an hpcview database"),
                               ((a, tmp_path / "missing"), "missing")]:
        assert message in hpcview.run("diff", *arguments, status=1).stderr


def test_scaling_and_the_limit(hpcview, tmp_path):
    def write(ranks):
        """`work` scales perfectly, `serial` not at all, and `talk` grows."""
        costs = {"work": 64 / ranks, "serial": 2, "talk": ranks / 2}
        return cube(tmp_path / f"{ranks}.cubex", Call("main", *(Call(name, time=[cost] * ranks) for name, cost in costs.items())),
                    ranks=ranks)

    small, middle, large = write(2), write(4), write(8)

    def losses(view, run, *options):
        return [(row["name"], row[f"loss {run}"]) for row in hpcview.json("diff", large, small, middle, "--view", view, *options)]

    assert losses("strong-scaling", "A") == [("<root>", 42 / 112), ("talk", 30 / 112), ("serial", 12 / 112), ("work", 0)]
    assert dict(losses("strong-scaling", "C", "--sort", "inclusive"))["main"] == 10 / 80
    assert losses("weak-scaling", "A")[1:] == [("talk", 3 / 14), ("serial", 0), ("work", -24 / 14)]
    assert dict(losses("weak-scaling", "A", "--sizes", "2,1,1"))["serial"] == 8 / 112
    assert "efficiency 62.5%" in hpcview.run("diff", small, large, "--view", "strong-scaling").stdout

    for limit, view, status in [(59.9, "flat", 3), (60, "flat", 0), (37, "strong-scaling", 3), (38, "strong-scaling", 0)]:
        done = hpcview.run("diff", small, large, "--view", view, "--fail-above", limit, "--format", "csv", status=status)
        assert "talk" in done.stdout and ("above the limit" in done.stderr) == (status == 3)
    hpcview.run("diff", large, small, "--fail-above", 0)
    for wrong in ([], [large, "--fail-above", "-1"], [large, "--sizes", "1,2"], [large, "--stats"],
                  [large, "--view", "weak-scaling", "--sizes", "4"]):
        hpcview.run("diff", small, *wrong, status=2)


def test_flame_graph_colours_by_change(hpcview, tmp_path):
    a, b = stacks(tmp_path / "a", {"main;gone": 5}), stacks(tmp_path / "b", {"main;new": 5})

    def count_red_and_blue(run, *options):
        """Boxes of the strongest colours, less the two of the legend."""
        hpcview.run("render", run, "--baseline", a, "-o", tmp_path / "flame.svg", *options)
        return [(tmp_path / "flame.svg").read_text().count(colour) - 1 for colour in ("rgb(96.4", "rgb(38.4")]

    assert count_red_and_blue(b) == [1, 1]
    assert count_red_and_blue(b, "--inverted") == [2, 2]
    assert count_red_and_blue(a) == [0, 0]


@pytest.mark.parametrize("a, b", [
    ("hpctoolkit/v4-small", "hpcrun/v4-small"), ("otf2/scorep6-heat-8", "otf2/eztrace-heat-8-blocking"),
    ("cube/fdtd-summary", "cube/fdtd-summary"), ("hpctoolkit/xml20-pop-traces", "cube/kripke-negative"),
    ("hpctoolkit/v4-lammps-hybrid", "hpctoolkit/v4-lammps-hybrid"),
])
def test_real_runs_keep_their_totals(hpcview, corpus, a, b):
    totals = [hpcview.json("report", corpus / run, "--depth", 0)[0] for run in (a, b)]
    totals = [next(value * (1e-6 if "(us)" in name else 1) for name, value in row.items() if name.endswith("(inclusive)"))
              for row in totals]
    rows = hpcview.json("diff", corpus / a, corpus / b, "--view", "flat", "--depth", 1)
    sums = [sum(row[name] for row in rows[1:]) for name in rows[0] if name.endswith((" A (exclusive)", " B (exclusive)"))]
    assert sums == pytest.approx(totals, rel=1e-9)


def test_idle_threads_of_a_remapped_report_are_no_change(hpcview, corpus):
    runs = corpus / "cube/fdtd-profile", corpus / "cube/fdtd-summary"
    for a, b in (runs, runs[::-1]):
        total = hpcview.json("diff", a, b, "--depth", 0, "--fail-above", 1)[0]
        assert total["time B/A (inclusive)"] == pytest.approx(1)


@pytest.mark.parametrize("a, b", [("callgrind/demo-plain", "callgrind/demo-instr"), ("tau/solver-depth2", "tau/adios-flat"),
                                  ("tau/adios-flat", "tau/adios-flat")])
def test_given_inclusive_costs_are_kept(hpcview, corpus, a, b):
    def read(suffix, *command):
        rows = hpcview.json(*command, "--view", "flat", "--depth", 1)
        column = next(name for name in rows[0] if name.endswith(suffix))
        return sorted(row[column] for row in rows if row[column] > rows[0][column] / 100)

    for letter, run in (("A", a), ("B", b)):
        own = read("(inclusive)", "report", corpus / run)
        assert read(f" {letter} (inclusive)", "diff", corpus / a, corpus / b) == pytest.approx(own)
