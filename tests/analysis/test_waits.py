"""Wait states, the critical path, delay costs and clocks, on traces that are small enough to check by hand."""

import json
import sqlite3

import _otf2 as otf2
import pytest
from support.otf2_fixture import NONE, Imported, Trace

approx = pytest.approx


def call(location, name, start, end, *records):
    """A call around records like ("MpiSend", time, ...)."""
    location.play(f"{start} +{name}")
    for record, *fields in records:
        getattr(location, record)(*fields)
    location.play(f"{end} -{name}")


def send(rank, start, end, to, tag=0, name="MPI_Send"):
    call(rank, name, start, end, ("MpiSend", start, to, 0, tag, 8))


def receive(rank, start, end, source, tag=0):
    call(rank, "MPI_Recv", start, end, ("MpiRecv", end, source, 0, tag, 8))


def collective(rank, operation, start, end, root=NONE, sent=8, received=8):
    call(rank, f"MPI_{operation}", start, end, ("MpiCollectiveBegin", start),
         ("MpiCollectiveEnd", end, getattr(otf2, f"COLLECTIVE_OP_{operation.upper()}"), 0, root, sent, received))


def finish(hpcview, trace, ranks, end, *options):
    for rank in ranks:
        rank.play(f"{end} -main")
    return Imported(hpcview, trace.write(), *options)


def waits(run):
    return run.rows("SELECT location_id, pattern, start_ns / 1e9, end_ns / 1e9, cause_id FROM waits ORDER BY 3, 1")


def by_location(run, metric):
    return dict(run.rows(f"SELECT location_id, inclusive FROM location_profile WHERE metric = '{metric}' "
                         "AND context_id = 0"))


def chain(hpcview, tmp_path, *options):
    """Rank 0 solves for 5 s and holds up rank 1, which packs and holds up rank 2."""
    trace = Trace(tmp_path / "chain")
    first, second, third = ranks = trace.ranks(3)
    send(first.play("0 +solve, 5 -solve"), 5, 5, 1)
    receive(second.play("0 +solve, 2 -solve"), 2, 5, 0)
    send(second.play("5 +pack, 6 -pack"), 6, 6, 2)
    receive(third.play("0 +solve, 2 -solve"), 2, 6, 1)
    third.play("6 +output, 8 -output")
    for rank, end in zip(ranks, (5, 6, 8)):
        rank.play(f"{end} -main")
    return Imported(hpcview, trace.write(), *options)


def test_chain_of_delays(hpcview, tmp_path):
    run = chain(hpcview, tmp_path)
    assert waits(run) == [(1, "late_sender", 2, 5, 0), (2, "late_sender", 2, 6, 1)]
    assert run.rows("SELECT location_id, start_ns / 1e9, end_ns / 1e9, cause_id FROM critical_path") == [
        (0, 0, 5, None), (1, 5, 6, 0), (2, 6, 8, 1)]
    assert run.costs("critical_path") == {"main/solve": 5, "main/pack": 1, "main/output": 2}
    assert run.costs("critical_path_imbalance") == approx({"main/solve": 2, "main/pack": 2 / 3, "main/output": 4 / 3})
    assert run.costs("delay_latesender") == {"main/solve": 3, "main/pack": 1}
    assert run.costs("delay_long_term") == {"main/solve": 3}
    assert by_location(run, "delay_cost") == {0: 6, 1: 1}


def test_waits_that_end_at_one_time_pass_costs_on(hpcview, tmp_path):
    trace = Trace(tmp_path / "trace")
    ranks = trace.ranks(4)
    send(ranks[1].play("0 +solve, 5 -solve"), 5, 5, 0)
    for rank, source, to in ((0, 1, 3), (3, 0, 2), (2, 3, None)):
        receive(ranks[rank], 0, 5, source)
        if to is not None:
            send(ranks[rank], 5, 5, to)
    ranks[2].play("5 +output, 7 -output, 7 -main")
    run = finish(hpcview, trace, [ranks[0], ranks[1], ranks[3]], 5)
    assert run.costs("critical_path") == {"main/solve": 5, "main/output": 2}
    assert (run.costs("delay_short_term"), run.costs("delay_long_term")) == ({"main/solve": 5}, {"main/solve": 10})


def test_point_to_point(hpcview, tmp_path):
    trace = Trace(tmp_path / "trace")
    one, two, three = ranks = trace.ranks(3)
    # A Waitall waits for its last sender.
    call(one, "MPI_Irecv", 1, 1, ("MpiIrecvRequest", 1, 1))
    call(one, "MPI_Irecv", 1, 1, ("MpiIrecvRequest", 1, 2))
    call(one, "MPI_Waitall", 2, 6, ("MpiIrecv", 6, 2, 0, 0, 8, 2), ("MpiIrecv", 6, 1, 0, 0, 8, 1))
    send(two, 4, 4, 0)
    send(three, 5, 5, 0)
    # Tag 1 is there all the while that tag 2 is waited for.
    send(two, 11, 11, 0, tag=1)
    send(two, 15, 15, 0, tag=2)
    receive(one, 12, 16, 1, tag=2)
    receive(one, 16, 17, 1, tag=1)
    # A send is stuck until its receive begins, unless it is buffered; a test never waits.
    send(two, 21, 27, 0)
    receive(one, 25, 27, 1)
    send(two, 31, 37, 0, name="MPI_Bsend")
    receive(one, 35, 37, 1)
    call(one, "MPI_Irecv", 40, 40, ("MpiIrecvRequest", 40, 3))
    call(one, "MPI_Test", 41, 45, ("MpiIrecv", 45, 2, 0, 0, 8, 3))
    send(three, 43, 43, 0)
    run = finish(hpcview, trace, ranks, 50)
    assert waits(run) == [(0, "late_sender", 2, 5, 2), (0, "wrong_order_same_source", 12, 15, 1),
                          (1, "late_receiver", 21, 25, 0)]
    assert run.costs("late_sender") == {"main/MPI_Waitall": 3, "main/MPI_Recv": 3}
    assert run.costs("late_sender_wrong_order") == {"main/MPI_Recv": 3}


def test_collectives(hpcview, tmp_path):
    trace = Trace(tmp_path / "trace")
    ranks = trace.ranks(3)
    steps = [("Barrier", NONE), ("Allreduce", NONE), ("Bcast", 1), ("Bcast", 0), ("Reduce", 0), ("Scan", NONE)]
    for rank, begin, end in zip(ranks, (1, 4, 3), (5, 5, 6)):
        for step, (operation, root) in enumerate(steps):
            collective(rank, operation, 10 * step + begin, 10 * step + end, root)
        collective(rank, "Alltoallv", 60 + begin, 60 + end, sent=0 if begin == 4 else 8)
        call(rank, "MPI_Finalize", 70 + begin, 70 + end)
    run = finish(hpcview, trace, ranks, 80)
    expected = {"wait_at_barrier": {0: 3, 2: 1}, "barrier_completion": {2: 1}, "wait_at_nxn": {0: 3 + 2, 2: 1},
                "nxn_completion": {2: 2}, "late_broadcast": {0: 3, 2: 1}, "early_reduce": {0: 2}, "early_scan": {2: 1},
                "wait_at_finalize": {0: 3, 2: 1}}
    assert {metric: by_location(run, metric) for metric in expected} == expected
    assert by_location(run, "delay_barrier") == {1: 4}
    assert sum(run.costs("critical_path").values()) == 74


@pytest.mark.parametrize("n_idle_calls", [0, 5000], ids=["short", "calls span chunks"])
def test_openmp(hpcview, tmp_path, n_idle_calls):
    def idle_calls(time):
        return f"{time} +nothing, {time} -nothing, " * n_idle_calls

    trace = Trace(tmp_path / "trace")
    threads = trace.threads(3)
    (team,) = trace.teams(threads, range(3))
    trace.region("!$omp parallel", otf2.REGION_ROLE_PARALLEL, otf2.PARADIGM_OPENMP)
    trace.region("!$omp implicit barrier", otf2.REGION_ROLE_IMPLICIT_BARRIER, otf2.PARADIGM_OPENMP)
    threads[0].play(f"0 +main, 0 +setup, {idle_calls(1)}2 -setup")
    for thread, done in zip(threads, (4, 9, 6)):
        thread.ThreadTeamBegin(2, team)
        thread.play(f"2 +!$omp parallel, 2 +loop, {idle_calls(3)}{done} -loop, {done} +!$omp implicit barrier")
        if done == 4:
            thread.play(f"5 +task, {idle_calls(6)}7 -task")
        thread.play(f"{idle_calls(9)}9 -!$omp implicit barrier, {idle_calls(9)}9 -!$omp parallel")
        thread.ThreadTeamEnd(9, team)
    run = finish(hpcview, trace, threads[:1], 10)
    assert by_location(run, "omp_barrier_wait") == {0: 3, 2: 3}
    assert by_location(run, "critical_path") == {0: 3, 1: 7}
    assert run.costs("delay_ompbarrier") == {"main/!$omp parallel/loop": 6}
    assert run.costs("delay_ompidle") == run.costs("omp_idle_threads") == {"main/setup": 4, "main": 2}


def test_metrics_in_a_range(hpcview, tmp_path):
    database = chain(hpcview, tmp_path).database
    for metric, expected in (("late_sender", 3), ("critical_path", 3)):
        rows = hpcview.json("report", database, "--metric", metric, "--from", "4s", "--to", "7s", "--depth", "1")
        assert expected in [value for value in rows[0].values() if isinstance(value, (int, float))], rows[0]
    assert "only for the whole run" in hpcview.run("report", database, "-m", "delay_cost", "--to", "3s").stderr


def test_only_what_needs_the_analysis_makes_it(hpcview, tmp_path):
    run = chain(hpcview, tmp_path)
    before = run.database.read_bytes()
    assert ("late_sender",) in run.rows("SELECT name FROM metrics")
    run.costs("time")
    hpcview.run("info", run.database)
    hpcview.run("report", run.database)
    hpcview.run("render", run.database, "--view", "timeline", "-o", tmp_path / "plain.png")
    assert not list(hpcview.cache.glob("*.hpcdb"))
    assert hpcview.value(run.database, "SELECT total FROM metrics WHERE name = 'twice'",
                         "--derive", "twice=2*late_sender") == 14
    assert len(list(hpcview.cache.glob("*.hpcdb"))) == 1 and run.database.read_bytes() == before

    blocked = tmp_path / "file"
    blocked.write_text("")
    done = hpcview.run("query", run.database, "SELECT count(*) FROM waits", "--format", "csv",
                       env={"XDG_CACHE_HOME": str(blocked)})
    assert done.stdout.split()[-1] == "2"


def test_import_can_store_it(hpcview, tmp_path):
    run = chain(hpcview, tmp_path, "--analyze")
    assert len(waits(run)) == 2 and run.costs("delay_long_term") == {"main/solve": 3}
    assert not list(hpcview.cache.glob("*.hpcdb"))
    assert sqlite3.connect(run.database).execute("SELECT total FROM metrics WHERE name = 'late_sender'").fetchall() == [(7,)]


def test_missing_records_are_not_zero(hpcview, tmp_path):
    trace = Trace(tmp_path / "trace")
    ranks = trace.ranks(2)
    send(ranks[0], 3, 4, 1)
    call(ranks[1], "MPI_Wait", 1, 4)
    for rank in ranks:
        collective(rank, "Barrier", 5, 6)
    run = finish(hpcview, trace, ranks, 7)
    assert not run.rows("SELECT * FROM metrics WHERE name LIKE '%late%sender%'")
    assert "not available, because the trace does not record when most messages were received" in hpcview.run(
        "report", run.database, "--metric", "late_sender", status=1).stderr


def test_clocks_are_aligned(hpcview, tmp_path):
    """Rank 1's clock is 100 s behind."""
    trace = Trace(tmp_path / "trace")
    one, two = ranks = trace.ranks(2)
    collective(one, "Barrier", 101, 105)
    collective(two, "Barrier", 4, 5)
    send(one, 110, 110, 1)
    receive(two, 7, 11, 0)
    one.play("112 -main")
    run = finish(hpcview, trace, [two], 20)
    assert "aligned" in run.stderr and run.rows("SELECT * FROM clock_offsets") == [(0, 0), (1, 100e9)]
    assert run.rows("SELECT send_ns / 1e9, recv_ns / 1e9 FROM messages") == [(110, 11)]
    assert waits(run) == [(1, "late_sender", 7, 10, 0), (0, "wait_at_barrier", 101, 104, 1)]
    assert "MPI_Recv" in hpcview.run("report", run.database, "--from", "107s", "--to", "111s").stdout


def test_overlay_is_rendered(hpcview, tmp_path):
    database = chain(hpcview, tmp_path).database
    pictures = set()
    for options in ([], ["--waits", "all"], ["--critical-path"], ["--waits", "late_sender", "--worst", "2"]):
        done = hpcview.run("render", database, "--view", "timeline", "-o", tmp_path / "picture.png", *options)
        pictures.add((tmp_path / "picture.png").read_bytes())
    assert len(pictures) == 4 and "Rank 1 waited 3" in done.stderr


def test_corpus_agrees_with_scalasca(hpcview, corpus):
    cases = [path for path in sorted(corpus.glob("otf2/*/expected.json")) if "scalasca" in json.loads(path.read_text())]
    assert cases
    for path in cases:
        expected = json.loads(path.read_text())
        totals = {row["name"]: row["total"] for row in hpcview.rows(path.parent / expected["input"],
                                                                    "SELECT name, total FROM metrics")}
        for name, seconds in expected["wait_states"].items():
            assert totals[name] == approx(seconds, abs=expected["wait_states_tolerance_seconds"]), (path, name)
        assert totals["critical_path"] == approx(expected["scalasca"]["critical_path"], rel=0.01), path
        # Where Scalasca pairs messages in an order that MPI forbids, its delays are of other waits.
        differs = "late_sender_pairing_by_completion" in expected["scalasca"]
        for name, seconds in expected["scalasca"].items():
            if name.startswith("delay") and not (differs and name.startswith(("delay_latesender", "delay_barrier"))):
                assert totals[name] == approx(seconds, rel=0.05), (path, name)
