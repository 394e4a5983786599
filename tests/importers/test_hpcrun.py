"""What hpcrun's profiles and traces mean."""

import random

import pytest

from support.hpcrun import (APP, GPU_CONTEXT, GPU_STREAM, IDLE, MAIN, NODE, PARTIAL, ROOT, THREAD, Epoch, Metric, Node,
                            app_structure, stack, write_profile, write_small, write_structure, write_trace)
from support.hpctoolkit_checks import assert_same_for_any_threads, notes, outline, samples, table, thread_totals, totals

OLD_ROOT, OLD_PARTIAL = (0, 0), (0, 1)
NOW = 1_700_000_000 * 10**9


@pytest.fixture
def run(tmp_path):
    write_structure(tmp_path / "m/structs/x.hpcstruct", {APP: app_structure()})
    return tmp_path / "m"


def test_threads_merge_into_functions_loops_inlined_calls_and_lines(hpcview, run):
    write_profile(run, Node(ROOT, Node(PARTIAL), Node(MAIN, Node(
        0x10F, Node(0x210, cost=1), Node(0x218, cost=2), Node(0x220, cost=4), Node(0x245, cost=8), Node(0x200)))))
    write_profile(run, Node(ROOT, stack(THREAD, 0x225, 0x110, cost=32), stack(MAIN, 0x105, 0x211, cost=16)), thread=1)
    assert outline(hpcview, run, "T") == """\
other application thread 32/0
  function work 32/0
    loop a.c:21 32/0
      inlined sq 32/0
        function main 32/32
          line a.c:12 32/32
other main thread 31/0
  function main 31/0
    function work 31/27
      loop a.c:21 23/19
        line a.c:22 19/19
        inlined sq 4/4
          line a.h:2 4/4
      line a.c:20 8/8"""
    assert set(table(hpcview, run, "SELECT name, call_file, call_line FROM contexts WHERE call_line > 0")) == {
        ("work", "a.c", 11), ("sq", "a.c", 23), ("main", "a.h", 2)}
    assert thread_totals(hpcview, run, "T") == [(0, 0, 15), (0, 1, 48)]
    info = hpcview.json("info", run)
    assert (info["format"], info["title"], info["notes"]) == ("hpcrun 04.00", "app", [])


@pytest.mark.parametrize("version, trailer", [(2, False), (2, True), (3, True)])
def test_an_old_caller_is_at_its_return_address_and_its_own_cost_is_not(hpcview, run, version, trailer):
    tree = Node(OLD_ROOT, Node(0x110, Node(0x210, cost=(3, 0.5)), cost=1))
    write_profile(run, Epoch(tree, [Metric("T", period=10), Metric("R", real=True)]), version=version, trailer=trailer)
    assert outline(hpcview, run, "T") == """\
function main 40/10
  function work 30/30
    loop a.c:21 30/30
      line a.c:22 30/30
  line a.c:12 10/10"""
    assert hpcview.value(run, "SELECT call_line FROM contexts WHERE name = 'work'") == 11
    assert totals(hpcview, run) == {"T": 40, "R": 0.5}


def test_a_new_caller_is_not_moved_again(hpcview, run):
    write_profile(run, stack(ROOT, MAIN, 0x110, 0x200, cost=1))
    assert hpcview.value(run, "SELECT call_line FROM contexts WHERE name = 'work'") == 12


@pytest.mark.parametrize("version, trailer", [(2, False), (3, True)])
def test_epochs_have_their_own_tables_and_add_up(hpcview, run, version, trailer):
    first = Epoch(stack(OLD_ROOT, 0x210, cost=(1, 2), id=5), [Metric("T"), Metric("U")])
    many = [Node(("/build/late.so", 8), cost=1, id=7)] + [Node(0x210, cost=(1, 1)) for _ in range(40)]
    profile = write_profile(run, first, Epoch(Node(OLD_ROOT, *many), [Metric("U", 2), Metric("T")]), version=version, trailer=trailer)
    write_trace(profile, [(NOW, 5), (NOW + 3, 7)])
    assert thread_totals(hpcview, run, "T") == [(0, 0, 41)]
    assert thread_totals(hpcview, run, "U") == [(0, 0, 84)]
    assert samples(hpcview, run) == [(0, 0, "work"), (0, 3, "late.so@0x8")]


def test_metrics_merge_by_name_and_formulas_work_on_sums(hpcview, run):
    metrics = [Metric("T (sec)", real=True), Metric("N", 100, real=True), Metric("ratio", formula="min(90, 100*(#0/#1))"),
               Metric("N"), Metric("X_ACUMU", show=4), Metric("lost", formula="#9"), Metric("word", formula="word+1")]
    write_profile(run, Epoch(stack(ROOT, MAIN, 0x210, cost=(1.5, 1, 99, 7, 1)), metrics))
    write_profile(run, Epoch(stack(ROOT, MAIN, 0x210, cost=(300, 2.5)), [Metric("N"), metrics[0]]), thread=1)
    assert totals(hpcview, run) == {"T (sec)": 4, "N": 400, "ratio": 1, "N.1": 7, "X_ACUMU": 1}
    assert table(hpcview, run, "SELECT unit, description FROM metrics WHERE id = 0") == [("sec", "about T (sec)")]
    assert notes(hpcview, run) == {"unsupported_formula": 2}


@pytest.mark.parametrize("version", [3, 4])
def test_ranks_are_ordered_under_their_hosts(hpcview, run, version):
    for rank in (10, 2, 0):
        for thread in (1, 0):
            write_profile(run, stack(ROOT, MAIN, 0x210, cost=1 + rank + thread), version=version, rank=rank, thread=thread,
                          host=0xA0 + rank // 8, pid=50 - rank, program="my-app")
    assert thread_totals(hpcview, run, "T") == [(rank, thread, 1 + rank + thread) for rank in (0, 2, 10) for thread in (0, 1)]
    assert table(hpcview, run, "SELECT DISTINCT rank, node FROM locations") == [
        (0, "host 000000a0"), (2, "host 000000a0"), (10, "host 000000a1")]


def test_processes_of_one_rank_stay_apart(hpcview, run):
    for pid in (9, 10):
        write_profile(run, stack(OLD_ROOT, 0x210, cost=pid), version=2, rank=-1, pid=pid)
    assert thread_totals(hpcview, run, "T") == [(0, 0, 9), (0, 0, 10)]
    assert hpcview.value(run, "SELECT count(DISTINCT parent_id) FROM locations") == 2


def test_placeholders_and_partial_unwinds(hpcview, run):
    write_profile(run, Node(ROOT, Node(IDLE), Node("OMP Idle", cost=64), Node(0x999, cost=32), stack(PARTIAL, "*Unnorm ", cost=16),
                            Node(MAIN, Node("OMPBarrW", cost=8), Node("GPUCpH2D", cost=4), Node("Whatever", cost=2)), cost=1))
    assert outline(hpcview, run, "T") == """\
other unknown entry 112/0
  function <omp idle> 64/64
  function app@0x999 32/32
  function <unknown procedure> 16/16
other main thread 14/0
  function <omp barrier wait> 8/8
  function <gpu copyin> 4/4
  function Whatever 2/2
other <unattributed> 1/1"""


def test_old_partial_unwinds_keep_their_junk_and_roots_are_renamed(hpcview, run):
    monitor = '<F n="m.c"><P n="monitor_main [libmonitor.so]" l="1"><S l="2" v="{[0x10-0x20)}"/></P></F>'
    write_structure(run / "structs/monitor.hpcstruct", {"/build/libmonitor.so": monitor}, "4.7")
    write_profile(run, Node(OLD_ROOT, stack(OLD_PARTIAL, (0, 1), (0, 0), (0, 0x7FFC10), cost=3),
                            stack(("/build/libmonitor.so", 0x15), 0x999, cost=1)), version=3)
    assert outline(hpcview, run, "T") == """\
other <partial call paths> 3/0
  function <unknown procedure> 0x1 3/0
    function <unknown procedure> 0x0 3/0
      function <unknown procedure> 0x7ffc10 3/3
other <program root> 1/0
  function app@0x999 1/1"""


def test_a_function_that_repeats_counts_once_and_deep_stacks_are_read(hpcview, run):
    write_profile(run, stack(ROOT, MAIN, *[0x105, 0x245] * 5000, cost=3))
    assert table(hpcview, run, "SELECT inclusive, exclusive FROM functions WHERE name = 'work'") == [(3, 3)]
    assert hpcview.value(run, "SELECT max(depth) FROM contexts") == 10002


def test_a_gpu_stream_has_the_trace_and_its_thread_the_cost(hpcview, run):
    metrics = [Metric("GKER", of_frame=True), Metric("GINS")]
    kernel = Node("GPUKernl", Node(0x220, cost=9), Node(0x210, cost=(0, 4), unwound=False))
    write_trace(write_profile(run, Epoch(Node(ROOT, Node(MAIN, kernel)), metrics)), [])
    stream = write_profile(run, Epoch(Node(ROOT, Node(IDLE, id=3), stack(MAIN, "GPUTrace", 0x220, id=5)), metrics), thread=500,
                           identity=[(NODE, 0xA1), (GPU_CONTEXT, 1), (GPU_STREAM, 7)])
    write_trace(stream, [(NOW, 5), (NOW + 9, 3)], flags=4)
    assert table(hpcview, run, "SELECT name, kind FROM locations") == [("thread 0", "thread"), ("GPU context 1 stream 7", "gpu")]
    assert samples(hpcview, run) == [(1, 0, "work"), (1, 9, None)]
    assert outline(hpcview, run, "GKER").splitlines()[1:3] == ["  function <gpu kernel> 9/0", "    function work 9/9"]
    assert hpcview.value(run, "SELECT count(*) FROM contexts WHERE name = '<gpu kernel>'") == 1
    assert table(hpcview, run, "SELECT line, exclusive FROM lines WHERE metric = 'GINS'") == [(22, 4)]


def test_gpu_samples_of_a_range_of_launches_keep_their_cost(hpcview, run):
    context, launches, ranges = (65531, 1), (65532, 2), (65533, 0)
    write_profile(run, Node(ROOT, stack(MAIN, "GPUKernl", 0x200, context, launches, cost=2), stack(ranges, context, launches, 0x200, cost=5)))
    assert table(hpcview, run, "SELECT inclusive FROM functions WHERE name = 'work'") == [(7,)]


@pytest.mark.parametrize("threads, kind", [((0, 500), "gpu"), ((499, 500), "thread")])
def test_an_old_stream_is_known_by_its_number(hpcview, run, threads, kind):
    for thread in threads:
        write_small(run, version=3, thread=thread)
    assert hpcview.value(run, "SELECT kind FROM locations WHERE thread = 500") == kind


def test_samples_name_nodes_without_cost_and_are_sorted(hpcview, run):
    tree = Node(ROOT, Node(IDLE, id=3), Node(MAIN, Node(0x110, id=5), stack(0x105, 0x220, id=7), Node(0x100, cost=1)))
    write_trace(write_profile(run, tree), [(NOW + 1, 3), (NOW + 9, 7), (NOW + 5, 5), (NOW + 12, 99)])
    write_trace(write_profile(run, stack(ROOT, THREAD, 0x200, id=5), thread=1), [(NOW, 5)])
    assert samples(hpcview, run) == [(0, 1, None), (0, 5, "main"), (0, 9, "sq"), (0, 12, None), (1, 0, "work")]
    assert notes(hpcview, run) == {"unsorted_samples": 1, "unknown_sample_context": 1}


@pytest.mark.parametrize("version, start, flags, step", [
    (2, NOW // 1000, None, 1000), (2, NOW // 1000, 1, 1000), (2, NOW, 0, 1), (3, NOW, 0, 1)])
def test_old_traces(hpcview, run, version, start, flags, step):
    profile = write_profile(run, Node(OLD_ROOT, Node(0x110, cost=1, id=3), Node(0x200, cost=1, id=5)), version=version)
    write_trace(profile, [(start, 3), (start + 2, 5)], flags)
    assert samples(hpcview, run) == [(0, 0, "main"), (0, 2 * step, "work")]


def test_the_result_does_not_depend_on_the_threads(hpcview, run):
    chance = random.Random(1)

    def tree(depth):
        children = [tree(depth - 1) for _ in range(3 if depth else 0)]
        return Node((chance.choice([APP, "/build/b.so", "/build/a.so"]), chance.randrange(0x1F0, 0x260, 8)), *children, cost=chance.random())

    for thread in range(24):
        metrics = [Metric(chance.choice("ABC"), real=True)]
        profile = write_profile(run, Epoch(Node(ROOT, Node(MAIN, tree(4))), metrics), thread=thread)
        write_trace(profile, [(NOW + time, 1000 + 2 * chance.randrange(100)) for time in range(20)])
    assert_same_for_any_threads(hpcview, run)
