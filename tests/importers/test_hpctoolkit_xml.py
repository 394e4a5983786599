"""experiment.xml and its side files."""

import gzip
import os
import sqlite3
from contextlib import closing

import pytest

from support.hpctoolkit_checks import (assert_refused, assert_same_for_any_threads, assert_survives_damage, notes,
                                       outline, samples, table, thread_totals, totals)
from support.hpctoolkit_xml import (Experiment, merged_bytes, metric_db, metric_db_bytes, raw_metric, side_name,
                                    summary_metric, tag, trace_bytes, trace_db, values)

TIME = "CPUTIME (sec)"
EPOCH = 1_600_000_000_000_000_000
THREAD_VALUES = {(0, 0): {4: 1.25}, (0, 1): {4: 0.75, 7: 1}, (1, 0): {7: 4}}
TRACES = {(0, 0): [(EPOCH + 5, 40), (EPOCH + 9, 70)], (1, 0): [(EPOCH + 2, 70), (EPOCH + 20, 19)]}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "run"


def simple():
    return Experiment(raw_metric(0, f"{TIME}.[0,0]"))


def write_summary(folder, ticks_per_second=10**9):
    x = Experiment(summary_metric(2, TIME), metric_db(TIME), trace_db(ticks_per_second))
    callee = x.frame("f", values({2: 5, 3: 5}), x.statement(9, {2: 5, 3: 5}, i=7), x.statement(1, i=8, it=70))
    return x.write(folder, values({2: 7}), x.frame("<no activity>", x.statement(0, i=2, it=19)),
                   x.frame("main", values({2: 7, 3: 2}), x.statement(3, {2: 2, 3: 2}, i=4, it=40),
                           x.call(4, values({2: 5}), callee)))


def write_side_files(folder, merged=()):
    for extension, merged_name, parts in [
        ("metric-db", "experiment-1.mdb", {key: metric_db_bytes(8, by_id) for key, by_id in THREAD_VALUES.items()}),
        ("hpctrace", "experiment.mt", {key: trace_bytes(line) for key, line in TRACES.items()}),
    ]:
        if extension in merged:
            (folder / merged_name).write_bytes(merged_bytes(parts))
        else:
            for (rank, thread), data in parts.items():
                (folder / side_name(rank, thread, extension, host=f"c0a8000{rank}")).write_bytes(data)


def test_frames_loops_inlined_calls_and_lines(hpcview, folder):
    x = simple()
    inlined = x.alien("", x.alien("sq", x.statement(3, {0: 8}), file="w.h"), file="w.c", line=26)
    loops = x.loop(22, x.statement(23, {0: 2}), x.loop(24, x.statement(25, {0: 4}), inlined))
    inner = x.frame("g", x.statement(11, {0: 32}), x.call(13, x.frame("h", x.statement(6, {0: 64}))))
    main = x.frame("main", x.statement(21, {0: 1}), x.statement(28), loops,
                   x.call(29, x.frame("g", x.statement(11, {0: 10}), x.statement(11, {0: 6}), x.call(12, inner))))
    x.write(folder, x.frame("<program root>", x.call(0, main)))
    assert outline(hpcview, folder, TIME) == """\
other <program root> 127/0
  function main 127/7
    function g 112/16
      function g 96/32
        function h 64/64
          line w.c:6 64/64
        line w.c:11 32/32
      line w.c:11 16/16
    loop w.c:22 14/2
      loop w.c:24 12/4
        inlined sq 8/8
          line w.h:3 8/8
        line w.c:25 4/4
      line w.c:23 2/2
    line w.c:21 1/1"""
    assert table(hpcview, folder, "SELECT inclusive, exclusive FROM functions WHERE name = 'g'") == [(112, 48)]


@pytest.mark.parametrize("name", ["<inline>", "main", "other"])
def test_an_alien_without_a_call_site_only_switches_the_file(hpcview, folder, name):
    x = simple()
    x.write(folder, x.frame("main", x.alien(name, x.loop(5, x.statement(6, {0: 3})), file="w.h")))
    assert outline(hpcview, folder, TIME) == "function main 3/3\n  loop w.h:5 3/3\n    line w.h:6 3/3"


def test_one_procedure_hit_on_two_lines_is_one_function(hpcview, folder):
    x = simple()
    x.write(folder, x.frame("f", x.call(3, x.frame("f", x.statement(9, {0: 2}), line=9), x.frame("g")), line=3))
    assert table(hpcview, folder, "SELECT inclusive FROM functions WHERE name = 'f'") == [(2,)]
    assert hpcview.value(folder, "SELECT count(*) FROM contexts WHERE depth = 2") == 2


def test_cost_outside_any_frame_is_kept(hpcview, folder):
    x = simple()
    x.write(folder, x.statement(0, {0: 1}), x.frame("<no activity>", x.statement(0, {0: 2})))
    assert outline(hpcview, folder, TIME) == "other <no activity> 2/2\nother <unattributed> 1/1"


def test_raw_columns_merge_by_thread_but_not_by_repeat(hpcview, folder):
    names = ["A:Max.[1,0]", "A:Max.[0,1]", "A:Max.[0,0]", "A:Max.[0,0].1", "B (usec).[2]", "C"]
    x = Experiment(*(raw_metric(column, name) for column, name in enumerate(names)))
    x.write(folder, x.frame("main", x.statement(1, {column: 2**column for column in range(6)})))
    assert totals(hpcview, folder) == {"A:Max": 7, "A:Max.1": 8, "B (usec)": 16, "C": 32}
    assert thread_totals(hpcview, folder, "A:Max") == [(0, 0, 4), (0, 1, 2), (1, 0, 1)]
    assert thread_totals(hpcview, folder, "B (usec)") == [(2, 0, 16)]
    assert hpcview.value(folder, "SELECT unit FROM metrics WHERE name LIKE 'B%'") == "usec"


def test_thread_columns_beside_the_sums_are_not_counted_twice(hpcview, folder):
    columns = [tag("Metric", i=2 * thread + (flavour == "E"), n=f"T.[0,{thread}] ({flavour})", v="final")
               for thread in (0, 1) for flavour in "IE"]
    x = Experiment(*columns, summary_metric(4, "T"))
    stored = dict(enumerate([1, 1, 2, 2, 3, 3]))
    x.write(folder, x.frame("main", values(stored), x.statement(1, stored)))
    assert totals(hpcview, folder) == {"T": 3}
    assert thread_totals(hpcview, folder, "T") == [(0, 0, 1), (0, 1, 2)]


@pytest.mark.parametrize("statistics", [["Max", "Mean", "Mean:num-src", "Sum"], ["StdDev:accum2", "Min", "Mean"]])
def test_statistics_are_not_metrics(hpcview, folder, statistics):
    about = "Sum over rank/thread of inclusive 'it's time'"
    x = Experiment(*(summary_metric(2 * n, "T", name, md=about) for n, name in enumerate(statistics)))
    x.write(folder, x.frame("main", x.statement(1, {
        column: 6 if statistics[column // 2] in ("Sum", "Mean") else 2 for column in range(2 * len(statistics))})))
    assert totals(hpcview, folder) == {"T": 6}
    assert table(hpcview, folder, "SELECT name, description FROM metrics") == [("T", "it's time")]


def test_view_formulas(hpcview, folder):
    x = Experiment(summary_metric(10, "REG_ACUMU", o=0, show=4), summary_metric(12, "REG", view="#0/#2", o=1),
                   summary_metric(14, "COUNT", o=2), summary_metric(16, "SHARE", view="100*$12/@14"),
                   summary_metric(18, "ODD", view="tanh($14)"), summary_metric(20, "CIRCLE", view="$20+1"))
    x.write(folder, x.frame("f", x.statement(1, {11: 10, 15: 1})), x.frame("g", x.statement(1, {11: 50, 15: 3})))
    assert totals(hpcview, folder) == {"REG_ACUMU": 60, "REG": 15, "COUNT": 4, "SHARE": 375}
    assert notes(hpcview, folder) == {"unsupported_formula": 2}


def test_rounding_makes_no_cost(hpcview, folder):
    x = Experiment(summary_metric(0, "T"))
    x.write(folder, x.frame("main", values({0: 2.00001e6, 1: 2.00001e6}),
                            x.statement(1, {0: 1e6, 1: 1e6}), x.statement(2, {0: 1e6, 1: 1e6})))
    assert totals(hpcview, folder) == {"T": 2e6} and not notes(hpcview, folder)


def test_pruned_cost_is_kept(hpcview, folder):
    x = Experiment(summary_metric(0, "T"))
    loop = x.loop(2, values({0: 5, 1: 5}), x.statement(3, {0: 4, 1: 4}))
    x.write(folder, values({0: 21}), x.frame("main", values({0: 20, 1: 8}), loop))
    assert outline(hpcview, folder, "T") == """\
function main 20/8
  other <pruned> 12/12
  loop w.c:2 5/5
    line w.c:3 4/4
other <pruned> 1/1"""
    assert notes(hpcview, folder) == {"pruned_contexts": 2}


@pytest.mark.parametrize("merged", [(), ("metric-db",), ("hpctrace",), ("metric-db", "hpctrace")])
def test_side_files(hpcview, folder, merged):
    write_summary(folder)
    write_side_files(folder, merged)
    assert outline(hpcview, folder, TIME) == "function main 7/2\n  function f 5/5\n    line w.c:9 5/5\n  line w.c:3 2/2"
    assert thread_totals(hpcview, folder, TIME) == [(0, 0, 1.25), (0, 1, 1.75), (1, 0, 4)]
    assert samples(hpcview, folder) == [(0, 3, "main"), (0, 7, "f"), (2, 0, "f"), (2, 18, None)]
    assert not notes(hpcview, folder)


def test_hosts(hpcview, folder):
    write_summary(folder)
    write_side_files(folder, merged=["metric-db"])
    assert table(hpcview, folder, "SELECT node FROM locations") == [("host c0a80000",)] * 2 + [("host c0a80001",)]


def test_missing_and_partial_side_files_leave_the_sums(hpcview, folder):
    write_summary(folder)
    assert totals(hpcview, folder) == {TIME: 7}
    assert notes(hpcview, folder) == {"missing_thread_values": 1, "missing_trace": 1}
    (folder / side_name(1, 0, "metric-db")).write_bytes(metric_db_bytes(8, THREAD_VALUES[1, 0]))
    assert totals(hpcview, folder) == {TIME: 7}
    assert thread_totals(hpcview, folder, TIME) == [(1, 0, 4)]


def test_an_interrupted_merge_gives_way_to_the_originals(hpcview, folder):
    write_summary(folder)
    write_side_files(folder)
    (folder / "experiment.mt").write_bytes(merged_bytes({(0, 0): trace_bytes(TRACES[0, 0])})[:-20])
    assert len(samples(hpcview, folder)) == 4


def test_each_measurement_has_its_own_side_files(hpcview, folder):
    x = Experiment(summary_metric(0, "1.T"), summary_metric(2, "2.T"),
                   metric_db("1.T", "1.*.metric-db"), metric_db("2.T", "2.*.metric-db"))
    x.write(folder, x.frame("main", x.statement(1, {1: 3, 3: 5}, i=3)))
    (folder / ("1." + side_name(0, 0, "metric-db"))).write_bytes(metric_db_bytes(3, {3: 3}))
    (folder / "experiment-2.mdb").write_bytes(merged_bytes({(0, 0): metric_db_bytes(3, {3: 5})}))
    assert [thread_totals(hpcview, folder, name) for name in ("1.T", "2.T")] == [[(0, 0, 3)], [(0, 0, 5)]]


def test_gpu_streams_and_forked_processes(hpcview, folder):
    write_summary(folder)
    for thread, pid in [(0, 7), (0, 8), (500, 7), (501, 7)]:
        (folder / side_name(0, thread, "hpctrace", pid=pid)).write_bytes(trace_bytes([(EPOCH, 40)]))
    assert table(hpcview, folder, "SELECT kind, thread FROM locations") == [
        ("thread", 0), ("thread", 0), ("gpu", 500), ("gpu", 501)]


@pytest.mark.parametrize("version, flags, ticks, ns", [("01.00", 0, None, 3000), ("01.01", 1, 10**9, 3)])
def test_trace_forms(hpcview, folder, version, flags, ticks, ns):
    write_summary(folder, ticks)
    (folder / "app-000000-000-7f0101-123456.hpctrace").write_bytes(trace_bytes([(10, 40), (13, 70)], version, flags))
    assert samples(hpcview, folder) == [(0, 0, "main"), (0, ns, "f")]


def test_any_file_leads_to_the_database(hpcview, folder):
    write_summary(folder)
    write_side_files(folder, merged=["hpctrace"])
    for file in folder.iterdir():
        assert totals(hpcview, file) == {TIME: 7, "trace time": pytest.approx(22e-9)}


def test_any_name_a_dtd_and_bytes_that_are_not_utf8(hpcview, tmp_path):
    x = simple()
    text = x.text(x.frame("café & <ü>", x.statement("4-6", {0: 1}))).encode().replace("é".encode(), b"\xe9")
    path = tmp_path / "profile.txt"
    path.write_bytes(text.replace(b"\n", b'\n<!DOCTYPE HPCToolkitExperiment SYSTEM "absent.dtd">\n', 1))
    assert outline(hpcview, path, TIME) == "function café & <ü> 1/1\n  line w.c:4 1/1"


def test_characters_across_blocks_and_gzip(hpcview, tmp_path):
    x = simple()
    name = "€" * 100_000
    path = tmp_path / "experiment.xml.gz"
    packed = gzip.compress(x.text(x.frame(name, x.statement(1, {0: 1}))).encode())
    path.write_bytes(packed)
    assert hpcview.value(path, "SELECT name FROM contexts WHERE kind = 'function'") == name
    path.write_bytes(packed[:-30])
    assert_refused(hpcview, path, path, "truncated")


def test_a_bare_ampersand_is_text_in_any_block(hpcview, tmp_path):
    x = simple()
    path = tmp_path / "experiment.xml"
    path.write_text(x.text("<![CDATA[&]]>", x.frame("NAME")).replace("NAME", "f(T&&) &amp; &#65;." * 70_000))
    assert hpcview.value(path, "SELECT name FROM contexts WHERE depth = 1") == "f(T&&) & A." * 70_000


def test_entities_are_not_loaded(hpcview, tmp_path):
    (tmp_path / "other.txt").write_text("<Header n='other'/>")
    path = tmp_path / "experiment.xml"
    path.write_text(f'<!DOCTYPE HPCToolkitExperiment [<!ENTITY e SYSTEM "{tmp_path}/other.txt">]>\n'
                    '<HPCToolkitExperiment version="2.2">&e;</HPCToolkitExperiment>')
    assert_refused(hpcview, path, path, "Entity 'e' not defined")


def test_only_sources_inside_the_database_are_carried(hpcview, folder, tmp_path):
    x = simple()
    names = ["./src/a/w.c", "./src/../../outside.c", "./src/link.c", "./src/pipe.c", str(tmp_path / "outside.c")]
    x.write(folder, *(x.frame(f"f{n}", x.statement(1, {0: 1}), file=name) for n, name in enumerate(names)))
    (folder / "src/a").mkdir(parents=True)
    (folder / "src/a/w.c").write_text("int inside;\n")
    (tmp_path / "outside.c").write_text("int outside;\n")
    (folder / "src/link.c").symlink_to(tmp_path / "outside.c")
    os.mkfifo(folder / "src/pipe.c")
    hpcview.run("import", folder, "-o", tmp_path / "run.hpcdb")
    assert notes(hpcview, tmp_path / "run.hpcdb") == {"missing_source": 3}
    with closing(sqlite3.connect(tmp_path / "run.hpcdb")) as database:
        assert database.execute("SELECT count(*) FROM sources").fetchall() == [(1,)]


def test_deep_and_wide(hpcview, folder):
    x = simple()
    opening, closing_tag = x.frame("f", "|").split("|")
    lines = "".join(f'<S l="{line}"><M n="0" v="1"/></S>' for line in range(100_000))
    x.write(folder, (opening + "<C>") * 10_000 + x.frame("g", lines) + ("</C>" + closing_tag) * 10_000)
    assert table(hpcview, folder, "SELECT count(*), max(depth) FROM contexts") == [(110_002, 10_002)]


def test_no_metrics(hpcview, folder):
    x = Experiment()
    x.write(folder, x.frame("main", x.statement(1)))
    assert table(hpcview, folder, "SELECT name FROM contexts WHERE depth > 0") == [("main",)]


def test_same_for_any_threads(hpcview, folder):
    write_summary(folder)
    write_side_files(folder)
    assert_same_for_any_threads(hpcview, folder)


@pytest.mark.parametrize("old, new, cause", [
    ('version="2.2"', 'version="4.0"', "version 4.0"),
    ("SecCallPathProfileData", "SecFlatProfileData", "flat profiles"),
    ("SecCallPathProfileData", "Other", "no call path profile"),
    ('<M n="3" v="5"/>', '<M n="9" v="5"/>', 'n="9" of <M> is not declared'),
    ('<M n="3" v="5"/>', '<M n="3" v="5,5"/>', "not a number"),
    ('<M n="3" v="5"/>', '<M n="3"/>', "no attribute v"),
    ('<M n="3" v="5"/>', "<X/>", "<X> does not belong"),
    ('<PF n="10"', '<PF n="11"', 'n="11" of <PF> is not declared'),
    ('<S l="9"', '<S l="x"', "not a whole number"),
    ('<Metric i="3"', '<Metric i="2"', "two metrics"),
    ('db-id="1"', 'db-id="2"', "db-id"),
    ('u="1000000000"', 'u="0"', "ticks"),
    ("</C>", "</L>", "damaged XML"),
])
def test_faults_in_the_xml(hpcview, folder, old, new, cause):
    path = write_summary(folder)
    path.write_text(path.read_text().replace(old, new))
    assert_refused(hpcview, folder, path, cause)


@pytest.mark.parametrize("name, data, cause", [
    (side_name(0, 0, "metric-db"), metric_db_bytes(5, {}), "do not match"),
    (side_name(0, 0, "metric-db"), trace_bytes([]), "header"),
    (side_name(0, 0, "hpctrace"), trace_bytes([(1, 40), (EPOCH, 40)]), "ten years"),
    ("odd.hpctrace", trace_bytes([]), "rank"),
], ids=["rows", "magic", "times", "name"])
def test_faults_in_side_files(hpcview, folder, name, data, cause):
    write_summary(folder)
    (folder / name).write_bytes(data)
    assert_refused(hpcview, folder, folder / name, cause)


@pytest.mark.parametrize("pattern", ["*.xml", "*.metric-db", "*.hpctrace", "*.mt", "*.mdb"])
def test_damage(hpcview, folder, pattern):
    write_summary(folder)
    write_side_files(folder, ("metric-db", "hpctrace") if pattern in ("*.mt", "*.mdb") else ())
    assert_survives_damage(hpcview, folder, min(folder.glob(pattern)))
