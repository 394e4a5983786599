"""What each kind of OTF2 record becomes in the database."""

import resource

import pytest
from support.otf2_fixture import BIG, NONE, Imported, Trace, otf2
from support.program import CHECKOUT

MESSAGES = "SELECT sender, receiver, bytes FROM messages ORDER BY bytes"
MARKERS = "SELECT location_id, time_ns / 1e9, name, text, value FROM markers ORDER BY location_id, time_ns, name"


@pytest.fixture
def trace(tmp_path):
    return Trace(tmp_path / "run")


@pytest.fixture
def load(hpcview, trace):
    return lambda *options: Imported(hpcview, trace.write(), *options)


def test_calls_give_slices_time_and_visits(trace, load):
    trace.threads(1)[0].play("0 +main, 1 +f, 3 +f, 4 -f, 5 -f, 5 +g, 5 -g, 6 +f, 8 -f, 9 -main")
    run = load()
    assert run.costs() == {"main": 3, "main/f": 5, "main/f/f": 1}
    assert run.costs("visits") == {"main": 1, "main/f": 2, "main/f/f": 1, "main/g": 1}
    assert run.slices() == [("main", 0, 9), ("f", 1, 5), ("f", 3, 4), ("g", 5, 5), ("f", 6, 8)]
    assert run.notes() == {} and run.stderr == ""


@pytest.mark.parametrize(("script", "slices", "notes"), [
    ("0 +a, 1 +b, 2 -a", [("a", 0, 2), ("b", 1, 2)], {"call_closed_early": 1}),
    ("0 +m, 1 +a, 2 +b, 3 -a, 4 -b, 5 -m", [("m", 0, 5), ("a", 1, 3), ("b", 2, 3)],
     {"call_closed_early": 1, "stray_leave": 1}),
    ("0 +m, 1 +a, 2 -renamed, 3 -m", [("m", 0, 3), ("a", 1, 2)], {"mismatched_leave": 1}),
    ("0 -a, 1 +b, 2 -b", [("b", 1, 2)], {"stray_leave": 1}),
    ("0 +m, 1 +a, 2 +b, 4 -b", [("m", 0, 4), ("a", 1, 4), ("b", 2, 4)], {"call_never_left": 2}),
])
def test_unbalanced_calls_are_repaired_and_counted(trace, load, script, slices, notes):
    trace.threads(1)[0].play(script)
    run = load()
    assert (run.slices(), run.notes()) == (slices, notes)


def test_deep_stack(trace, load):
    trace.threads(1)[0].play(",".join([f"{t} +f" for t in range(10000)] + [f"{10000 + t} -f" for t in range(10000)]))
    assert load().rows("SELECT max(depth), count(*) FROM contexts") == [(10000, 10001)]


def test_mappings_clock_offsets_and_sparse_ids_apply(trace, load):
    (thread,) = trace.threads(1)
    thread.mappings[otf2.MAPPING_REGION] = [trace.region("far", number=2_000_000_000), trace.region("near", number=3)]
    thread.clock_offsets = [(-100, 100), (0, 100)]
    thread.Enter(-99, 0), thread.Enter(-98, 1), thread.Leave(-97, 1), thread.Leave(-95, 0)
    run = load()
    assert (run.slices(), run.notes()) == ([("far", 1, 5), ("near", 2, 3)], {})


def test_events_before_the_declared_start_keep_their_time(trace, load):
    early, late = trace.threads(2)
    trace.start = 10
    early.play("4 +a, 12 -a"), late.play("10 +b, 11 -b")
    run = load()
    assert (run.slices(), run.notes()) == ([("a", 0, 8), ("b", 6, 7)], {"start_moved": 1})


def test_a_small_step_back_is_repaired(trace, load):
    trace.ticks_per_second = 1000
    thread = trace.threads(1)[0].play("0 +a, 100 +b, 110 -b, 200 -a")
    thread.clock_offsets = [(0, 0), (100, 0), (110, -15), (200, -15)]
    run = load()
    assert (run.slices(), run.notes()) == ([("a", 0, 0.185), ("b", 0.1, 0.1)], {"time_reversed": 1})


def test_functions_get_paradigm_role_and_group(trace, load):
    trace.region("MPI_Send", file="libezt.c")
    trace.region("wait", otf2.REGION_ROLE_IMPLICIT_BARRIER, otf2.PARADIGM_OPENMP, "OMP", 0)
    trace.region("new", otf2.RegionRole(200), otf2.Paradigm(200))
    trace.threads(1)[0].play("0 +MPI_Send, 1 +wait, 2 +new, 3 -new, 4 -wait, 5 -MPI_Send")
    text = "(SELECT text FROM strings WHERE id = {}_id)".format
    columns = ", ".join(map(text, ("name", "file", "module", "paradigm", "role")))
    rows = load().rows(f"SELECT {columns}, lower(function_group) FROM function_defs WHERE line > 0 OR module_id > 0")
    assert rows == [("MPI_Send", "libezt.c", None, "mpi", "function", "mpi"),
                    ("wait", None, "OMP", "openmp", "implicit barrier", "openmp"),
                    ("new", "app.c", None, "unknown", "unknown", "application")]


def test_samples_and_calling_contexts(trace, load):
    (thread,) = trace.threads(1)
    trace.define("InterruptGenerator", 0, "timer", otf2.INTERRUPT_GENERATOR_MODE_TIME, otf2.BASE_DECIMAL, -1, 5)
    trace.define("SourceCodeLocation", 0, "app.c", 42)
    for number, name, source, parent in [(3, "poll", NONE, 2), (2, "MPI_Wait", NONE, 0), (1, "work", NONE, 0),
                                         (0, "main", 0, NONE)]:
        trace.define("CallingContext", number, trace.region(name), source, parent)
    thread.CallingContextSample(0, 1, 3, 0)
    thread.CallingContextEnter(2, 2, 2)
    thread.CallingContextSample(3, 3, 2, 0)
    thread.CallingContextLeave(7, 2)
    thread.CallingContextSample(8, NONE, 0, 0)
    thread.CallingContextSample(9, 1, 3, 0)
    run = load()
    assert run.costs() == {"main": 1, "main/work": 2, "main/MPI_Wait": 5}
    assert run.costs("samples") == {"main/work": 2, "main/MPI_Wait/poll": 1}
    assert run.costs("timer") == {"main/work": 1, "main/MPI_Wait/poll": 0.5}
    assert run.slices() == [("MPI_Wait", 2, 7)]
    assert run.rows("SELECT count(*), count(context_id) FROM samples") == [(4, 3)]
    assert run.rows("SELECT DISTINCT line FROM context_defs WHERE depth = 2") == [(42,)]


def test_peers_become_world_ranks(trace, load):
    ranks = trace.ranks(4)
    reverse = trace.comm(1, [3, 1])
    alone = trace.comm(2, [], kind=otf2.GROUP_TYPE_COMM_SELF)
    global_members = trace.comm(3, [2, 3], flags=otf2.GROUP_FLAG_GLOBAL_MEMBERS)
    inter = trace.define("InterComm", 4, "bridge", trace.group(8, [0, 1]), trace.group(9, [3, 2]), 0,
                         otf2.COMM_FLAG_NONE)
    for size, (comm, sender, to, receiver, source) in enumerate([
            (0, 0, 2, 2, 0), (reverse, 1, 0, 3, 1), (alone, 2, 0, 2, 0), (global_members, 2, 3, 3, 2),
            (inter, 1, 1, 2, 1), (inter, 3, 0, 0, 0)]):
        ranks[sender].MpiSend(2 * size, to, comm, 7, size)
        ranks[receiver].MpiRecv(2 * size + 1, source, comm, 7, size)
    ranks[0].MpiSend(20, NONE - 1, 0, 7, 99)  # MPI_PROC_NULL
    ranks[0].MpiSend(20, 4, 0, 7, 99)
    run = load()
    assert run.rows(MESSAGES) == [(0, 2, 0), (1, 3, 1), (2, 2, 2), (2, 3, 3), (1, 2, 4), (3, 0, 5)]
    assert run.rows("SELECT count(*) FROM unmatched_messages") == [(0,)]
    assert run.notes()["peer_out_of_range"] == 1


def test_receives_match_in_the_order_of_posting(trace, load):
    sender, receiver = trace.ranks(2)
    sender.MpiIsend(0, 1, 0, 0, 50, 9), sender.MpiRequestCancelled(0, 9)
    sender.MpiIsend(1, 1, 0, 0, 100, 9), sender.MpiSend(2, 1, 0, 0, 200), sender.MpiIsendComplete(3, 9)
    receiver.MpiIrecvRequest(0, 1), receiver.MpiIrecvRequest(1, 2)
    receiver.MpiIrecv(5, 0, 0, 0, 200, 2), receiver.MpiIrecv(6, 0, 0, 0, 100, 1)
    assert load().rows("SELECT bytes, send_ns / 1e9, recv_ns / 1e9 FROM messages ORDER BY 1") == [
        (100, 1, 6), (200, 2, 5)]


def test_collectives(trace, load):
    rank = trace.ranks(3)[0]
    comm = trace.comm(1, [2, 0])
    rank.NonBlockingCollectiveRequest(1, 5)
    rank.MpiCollectiveBegin(2), rank.MpiCollectiveEnd(3, otf2.COLLECTIVE_OP_BCAST, comm, 0, 0, 8)
    rank.NonBlockingCollectiveComplete(4, otf2.COLLECTIVE_OP_ALLREDUCE, 0, NONE, 16, 24, 5)
    assert load().rows("SELECT operation, start_ns / 1e9, end_ns / 1e9, root_rank, bytes_sent, bytes_received "
                       "FROM collectives ORDER BY end_ns") == [("bcast", 2, 3, 2, 0, 8),
                                                               ("iallreduce", 1, 4, None, 16, 24)]


def define_metric(trace, number, name, mode, occurrence, exponent=0):
    trace.define("MetricMember", number, name, "", otf2.METRIC_TYPE_OTHER, mode, otf2.TYPE_UINT64, otf2.BASE_BINARY,
                 exponent, "bytes")
    return trace.define("MetricClass", number, [number], occurrence, otf2.RECORDER_KIND_CPU)


def test_synchronous_accumulated_counters_are_costs(trace, load):
    (thread,) = trace.threads(1)
    total = define_metric(trace, 0, "total", otf2.METRIC_ACCUMULATED_START, otf2.METRIC_SYNCHRONOUS_STRICT, 10)
    step = define_metric(trace, 1, "step", otf2.METRIC_ACCUMULATED_LAST, otf2.METRIC_SYNCHRONOUS)
    level = define_metric(trace, 2, "level", otf2.METRIC_ABSOLUTE_POINT, otf2.METRIC_SYNCHRONOUS_STRICT)
    for time, (action, count) in enumerate([("+main", 1), ("+f", 3), ("-f", 8), ("+g", 9), ("-g", 2), ("-main", 2)]):
        thread.reading(time, total, 2**60 + count)
        thread.reading(time, step, count), thread.reading(time, level, count)
        thread.play(f"{time} {action}")
    run = load()
    assert run.costs("total") == {"main": 3 * 1024, "main/f": 5 * 1024}
    assert run.costs("step") == {"main": 14, "main/f": 8, "main/g": 2}
    assert run.costs("level") == {}
    assert run.rows("SELECT metric, count(*) FROM counters GROUP BY 1") == [("level", 6), ("step", 6), ("total", 6)]
    assert run.notes() == {"counter_fell": 1}


@pytest.mark.parametrize("times", [range(6), [0, 1, 1, 1, 2, 2]], ids=["apart", "ties"])
@pytest.mark.parametrize("follows", [False, True])
def test_a_reading_may_precede_or_follow_its_call(trace, load, times, follows):
    (thread,) = trace.threads(1)
    total = define_metric(trace, 0, "total", otf2.METRIC_ACCUMULATED_START, otf2.METRIC_SYNCHRONOUS)
    for time, action, count in zip(times, ["+main", "+f", "-f", "+g", "-g", "-main"], [0, 1, 3, 7, 15, 31]):
        if not follows:
            thread.reading(time, total, count)
        thread.play(f"{time} {action}")
        if follows:
            thread.reading(time, total, count)
    assert load().costs("total") == {"main": 1 + 4 + 16, "main/f": 2, "main/g": 8}


@pytest.mark.parametrize("listed", [[0, 0, 0], [0, 1, 2], [0, 10, 99]])
def test_a_list_of_ranks_that_misses_processes(trace, load, listed):
    processes = [trace.process(rank) for rank in range(3)]
    threads = [trace.location(10 * rank + thread, processes[rank]).play("0 +main") for rank in range(3) for thread in (0, 1)]
    trace.group(0, listed, otf2.GROUP_TYPE_COMM_LOCATIONS)
    trace.comm(0, range(3))
    threads[2].MpiSend(1, 2, 0, 0, 8), threads[4].MpiRecv(2, 1, 0, 0, 8)
    run = load()
    assert run.rows("SELECT s.rank, r.rank FROM messages JOIN locations s ON s.id = sender "
                    "JOIN locations r ON r.id = receiver") == [(1, 2)]
    assert "ranks_by_order" in run.notes()


def test_system_tree_with_gpu_streams_and_sensors(trace, load):
    trace.define("SystemTreeNode", 3, "0", "device", 2)
    trace.define("SystemTreeNode", 2, "n2", "blade", 0)
    trace.define("LocationGroup", 0, "context", otf2.LOCATION_GROUP_TYPE_ACCELERATOR, 3, 2)
    trace.location(0, 0, otf2.LOCATION_TYPE_ACCELERATOR_STREAM, "stream").play("1 +kernel, 2 -kernel")
    trace.location(9, trace.process(1)).play("0 +main, 3 -main")
    trace.location(5, trace.process(2, node=2)).play("0 +main, 3 -main")
    sensor = trace.location(1, 2, otf2.LOCATION_TYPE_METRIC, "")
    power = define_metric(trace, 0, "power", otf2.METRIC_ABSOLUTE_POINT, otf2.METRIC_ASYNCHRONOUS, -1)
    for node in (2, 3):
        sensor.reading(node, trace.define("MetricInstance", node, power, 1, otf2.SCOPE_SYSTEM_TREE_NODE, node), 5.0)
    run = load()
    assert run.rows("SELECT name, node, rank, thread, kind FROM locations") == [
        ("thread", "n1", 0, 0, "thread"), ("thread", "n2", 1, 0, "thread"), ("stream", "n2", 1, 1, "gpu")]
    assert run.rows("SELECT name, kind FROM location_defs WHERE id = 3") == [("power", "sensor")]
    assert run.rows("SELECT location_id, metric, value FROM counters ORDER BY 2") == [
        (3, "power (node 2)", 2.5), (3, "power (node 3)", 2.5)]


def in_team(thread, team, start, end, inner=lambda: None):
    thread.ThreadTeamBegin(start, team), thread.play(f"{start} +parallel")
    inner()
    thread.play(f"{end} -parallel"), thread.ThreadTeamEnd(end, team)


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_workers_hang_under_the_forking_call_path(trace, load, jobs):
    master, worker, nested = threads = trace.threads(3)
    outer, inner = trace.teams(threads, [0, 1], [1, 2])
    master.play("0 +main")
    for start, caller in [(1, "a"), (11, "a"), (21, "b")]:
        master.play(f"{start} +{caller}"), in_team(master, outer, start + 1, start + 6)
        master.play(f"{start + 7} -{caller}")
    master.play("30 -main")
    in_team(worker, outer, 3, 5), in_team(worker, outer, 13, 15)
    in_team(worker, outer, 22, 27, lambda: in_team(worker, inner, 23, 26))
    in_team(nested, inner, 24, 25)
    run = load("-j", jobs)
    assert run.costs(location=1) == {"main/a/parallel": 4, "main/b/parallel": 2, "main/b/parallel/parallel": 3}
    assert run.costs(location=2) == {"main/b/parallel/parallel": 1}
    assert run.costs("visits", location=1) == {"main/a/parallel": 2, "main/b/parallel": 1,
                                               "main/b/parallel/parallel": 1}
    assert run.notes() == {}


def test_a_suspended_task_keeps_its_stack(trace, load):
    (thread,) = threads = trace.threads(1)
    (team,) = trace.teams(threads, [0])
    thread.ThreadTeamBegin(0, team), thread.play("0 +barrier")
    for time, task, script in [(1, 1, "1 +one, 2 +f"), (3, 0, ""), (4, 2, "4 +two"), (5, 0, ""),
                               (6, 1, "8 -f, 9 -one"), (9, 0, ""), (9, 2, "12 -two"), (12, 0, "13 -barrier")]:
        thread.ThreadTaskSwitch(time, team, 0, task)
        if script:
            thread.play(script)
    run = load()
    assert run.costs() == {"barrier": 4, "barrier/one": 2, "barrier/one/f": 3, "barrier/two": 4}
    assert set(run.costs("visits").values()) == {1}
    assert run.notes() == {"task_resumed": 2}


def test_an_untied_task_takes_its_stack_to_another_thread(trace, load):
    master, worker = threads = trace.threads(2)
    (team,) = trace.teams(threads, [0, 1])
    trace.region("task", otf2.REGION_ROLE_TASK_UNTIED, otf2.PARADIGM_OPENMP)

    def stretch(thread, start, script, end):
        thread.ThreadTaskSwitch(start, team, 1, 1), thread.play(script), thread.ThreadTaskSwitch(end, team, 0, 0)

    in_team(worker, team, 0, 20, lambda: (stretch(worker, 1, "1 +task, 2 +f", 3),
                                          stretch(worker, 10, "14 -g, 15 -task", 15)))
    in_team(master, team, 0, 20, lambda: stretch(master, 4, "6 -f, 7 +g", 8))
    run = load()
    assert run.costs(location=0) == {"parallel": 16, "parallel/task": 1, "parallel/task/f": 2, "parallel/task/g": 1}
    assert run.costs(location=1) == {"parallel": 13, "parallel/task": 2, "parallel/task/f": 1, "parallel/task/g": 4}
    assert run.notes() == {"task_resumed": 2}


def test_io(trace, load):
    thread = trace.threads(1)[0].play("0 +main")
    trace.define("IoRegularFile", 0, "/out.dat", 1)
    for handle, name, file in [(0, "fd 3", 0), (1, "stdout", NONE)]:
        trace.define("IoHandle", handle, name, file, 0, otf2.IO_HANDLE_FLAG_NONE, NONE, NONE)
    thread.IoCreateHandle(1, 0, otf2.IO_ACCESS_MODE_READ_WRITE, otf2.IO_CREATION_FLAG_NONE, otf2.IO_STATUS_FLAG_NONE)
    thread.IoOperationBegin(2, 0, otf2.IO_OPERATION_MODE_READ, otf2.IO_OPERATION_FLAG_NONE, 100, 7)
    thread.IoOperationBegin(3, 1, otf2.IO_OPERATION_MODE_WRITE, otf2.IO_OPERATION_FLAG_NONE, 5, 7)
    thread.IoOperationComplete(4, 1, 2**64 - 1, 7), thread.IoOperationComplete(5, 0, 60, 7)
    thread.IoDestroyHandle(6, 0)
    assert load().rows("SELECT operation, start_ns / 1e9, end_ns / 1e9, file, bytes FROM io ORDER BY 2") == [
        ("open", 1, 1, "/out.dat", 0), ("read", 2, 5, "/out.dat", 60), ("write", 3, 4, "stdout", 0),
        ("close", 6, 6, "/out.dat", 0)]


def test_one_sided_transfers(trace, load):
    rank = trace.ranks(3)[0]
    window = trace.define("RmaWin", 0, "halo", trace.comm(1, [2, 1, 0]), otf2.RMA_WIN_FLAG_NONE)
    rank.RmaPut(1, window, 0, 10, 4), rank.RmaGet(2, window, 1, 20, 4), rank.RmaOpCompleteNonBlocking(3, window, 4)
    rank.RmaAtomic(4, window, 0, otf2.RMA_ATOMIC_TYPE_SWAP, 8, 8, 5), rank.play("6 -main")
    run = load()
    assert run.rows("SELECT operation, start_ns / 1e9, end_ns / 1e9, window_name, target, bytes FROM transfers "
                    "ORDER BY 2") == [("put", 1, 3, "halo", 2, 10), ("get", 2, 3, "halo", 1, 20),
                                      ("atomic", 4, 6, "halo", 2, 16)]
    assert run.notes()["unfinished_operation"] == 1


def test_markers(trace, load):
    first, second = trace.threads(2)
    first.play("0 +main"), first.MeasurementOnOff(1, otf2.MEASUREMENT_OFF)
    first.MeasurementOnOff(4, otf2.MEASUREMENT_ON), first.BufferFlush(5, BIG + 7)
    first.ThreadFork(8, otf2.PARADIGM_OPENMP, 4), first.OmpAcquireLock(9, 3, 0), first.play("10 -main")
    second.play("0 +main, 2 -main")
    trace.markers = [(20, 0, otf2.MARKER_SCOPE_LOCATION, 1, "late"), (6, 1, otf2.MARKER_SCOPE_GLOBAL, 0, "all")]
    run = load()
    assert run.rows(MARKERS) == [
        (0, 1, "measurement off", None, 0), (0, 4, "measurement on", None, 0), (0, 5, "buffer flush", None, 2e9),
        (0, 6, "checker: race", "all", 1e9), (0, 8, "thread fork", None, 4), (0, 9, "lock acquired", None, 3),
        (1, 20, "checker: race", "late", 0)]
    assert run.costs() == {"main": 12}
    assert run.notes() == {"measurement_off": 1, "buffer_flush": 1}
    assert "off for 3" in run.rows("SELECT message FROM notes WHERE name = 'measurement_off'")[0][0]


def test_attributes_and_parameters(trace, load):
    thread = trace.threads(1)[0].play("0 +main")
    size = trace.define("Parameter", 0, "size", otf2.PARAMETER_TYPE_INT64)
    thread.Enter(1, trace.region("f"), who="me", level=-3), thread.ParameterInt(2, size, -9)
    thread.Leave(3, trace.region("f"), ratio=0.5), thread.play("4 -main")
    assert load().rows("SELECT c.name, a.name AS key, value FROM attributes a JOIN contexts c ON c.id = context_id "
                       "ORDER BY 2") == [("f", "level", -3), ("f", "ratio", 0.5), ("f", "size", -9), ("f", "who", "me")]


def test_topology_and_properties(trace, load):
    trace.ranks(2)
    trace.define("CartDimension", 0, "x", 2, otf2.CART_PERIODIC_TRUE)
    trace.define("CartTopology", 0, "ring", 0, [0])
    for rank, place in [(0, 1), (1, 0), (2, 0)]:
        trace.define("CartCoordinate", 0, rank, [place])
    run = load()
    assert run.rows("SELECT name FROM topology_defs") == [("ring",)]
    assert run.notes()["bad_coordinate"] == 1
    properties = dict(run.rows("SELECT key, value FROM properties"))
    assert properties["format"].startswith("OTF2 3.")
    assert [properties[key] for key in ("creator", "title", "defined_regions")] == ["fixture 1.0", "a written run", "1"]


def test_more_locations_than_open_files(trace, hpcview):
    for thread in trace.threads(300):
        thread.play("0 +main, 1 -main")
    database = hpcview.home / "many.hpcdb"
    hpcview.run("import", trace.write(), "-o", database, "-j", "4",
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40)))
    assert hpcview.value(database, "SELECT count(*) FROM slices") == 300


@pytest.mark.parametrize("name", ["", "traces.otf2", "traces.def", "traces/3.evt", "traces/3.def"])
def test_any_file_of_the_example_opens_it(hpcview, name):
    assert hpcview.value(CHECKOUT / "data/example" / name, "SELECT count(*) FROM messages") == 1304


def test_the_result_does_not_depend_on_threads(hpcview):
    def dump(jobs):
        run = Imported(hpcview, CHECKOUT / "data/example", "-j", jobs)
        return [run.rows(f"SELECT * FROM {table}")
                for table in ("contexts", "location_profile", "slices", "messages", "collectives", "notes")]

    assert dump("1") == dump("5")
