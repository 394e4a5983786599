"""hpcview-mpi, on each MPI that is installed, writes the database that hpcview does."""

import random
import sqlite3
import subprocess
from contextlib import closing

import pytest
from support.hpcrun import (APP, MAIN, ROOT, Epoch, Metric, Node, app_structure, stack, write_profile, write_structure,
                            write_trace)
from support.mpi import LAUNCHERS, find_launcher
from support.odd import ODD
from support.otf2_fixture import NONE, Trace, otf2
from support.program import PROGRAM

VIRTUAL_TABLES = ("location_profile", "slices", "samples", "messages", "unmatched_messages", "collectives", "counters",
                  "io", "transfers", "markers", "attributes")


def mpirun(hpcview, mpi, n_ranks, *arguments):
    launcher, program = find_launcher(mpi)
    return subprocess.run([*launcher, "-n", str(n_ranks), program, *arguments], env=hpcview.environment, cwd=hpcview.home,
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=240)


def read_all(hpcview, database):
    """All but where things lie in the heap, which also differs from one serial import to the next."""
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        contents = {}
        for (table,) in connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'heap'"):
            columns = [name for _, name, *_ in connection.execute(f"PRAGMA table_info({table})")
                       if not name.endswith(("offset", "heap_size", "cells_size"))]
            contents[table] = connection.execute(f"SELECT {', '.join(columns)} FROM {table}").fetchall()
    for table in VIRTUAL_TABLES:
        contents[table] = hpcview.run("query", database, f"SELECT * FROM {table}", "--format", "csv").stdout
    if contents["trace"]:
        start, end, *_ = contents["trace"][0]
        contents["summaries"] = hpcview.json("report", database, "--view", "flat", "--from", f"{(2 * start + end) // 3}ns")
    return contents


def assert_same_as_serial(hpcview, path, jobs, *options):
    serial, parallel = hpcview.home / "serial.hpcdb", hpcview.home / "parallel.hpcdb"
    warnings = hpcview.run("import", path, "-o", serial).stderr
    expected = read_all(hpcview, serial)
    for mpi, n_ranks in jobs:
        parallel.unlink(missing_ok=True)
        done = mpirun(hpcview, mpi, n_ranks, "import", path, "-o", parallel, *options)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", warnings)
        assert read_all(hpcview, parallel) == expected, (path, mpi, n_ranks)
    return expected


def play_process(rng, trace, rank, master, worker, team):
    """Each has call paths of its own, forks a team, and talks to all others; a few messages lack one end."""
    master.play(f"1 +own{rank % 3}, 2 +{rng.choice('abc')}")
    master.ThreadTeamBegin(3, team), worker.ThreadTeamBegin(3, team)
    worker.play("4 +parallel"), worker.MpiSend(5, 0, 0, 7, rank), worker.play("6 -parallel")
    master.ThreadTeamEnd(7, team), worker.ThreadTeamEnd(7, team)
    master.MpiIrecvRequest(8, 1), master.MeasurementOnOff(8, otf2.MEASUREMENT_OFF)
    master.MeasurementOnOff(9, otf2.MEASUREMENT_ON)
    for time in range(10, 1510 if rank == 1 else 100):
        master.play(f"{time} +call{rng.randrange(3)}")
        (master.MpiRecv if rank == 5 or rng.random() < 0.5 else master.MpiSend)(time, rng.randrange(6), 0,
                                                                               rng.randrange(2), time)
        master.Leave(time + 1, master.events[-2][2][0])
    master.MpiIrecv(2000, (rank + 1) % 6, 0, 7, 8, 1)
    master.MpiCollectiveBegin(2001), master.MpiCollectiveEnd(2002, otf2.COLLECTIVE_OP_BARRIER, 0, NONE, 0, 0)


@pytest.fixture
def trace(tmp_path):
    rng = random.Random(1)
    trace = Trace(tmp_path / "run", ticks_per_second=1000)
    masters = trace.ranks(6)
    workers = [trace.location(master.id + 1, 6 - rank) for rank, master in enumerate(masters)]
    teams = trace.teams(masters + workers, *([rank, 6 + rank] for rank in range(6)))
    for rank in range(6):
        play_process(rng, trace, rank, masters[rank], workers[rank], teams[rank])
    trace.define("Location", 7, "idle", otf2.LOCATION_TYPE_CPU_THREAD, 0, 1)
    trace.write()
    return trace


@pytest.fixture
def measurement(tmp_path):
    folder = tmp_path / "measurement"
    write_structure(folder / "structs/x.hpcstruct", {APP: app_structure()})
    for rank in range(7):
        tree = Node(ROOT, stack(MAIN, 0x10F, 0x210 + 8 * rank, cost=(rank + 0.1, 2), id=5),
                    stack(MAIN, (f"/lib/{6 - rank}.so", 8), cost=(1 / 3, rank), id=7))
        metrics = [Metric("T", real=True), Metric("U" if rank < 5 else "V")]
        profile = write_profile(folder, Epoch(tree, metrics), rank=rank, pid=100 + rank)
        write_trace(profile, [(10**18 + 10 * time - rank, node) for time, node in enumerate([5, 7, 5, 99])])
        if rank in (2, 4):
            damaged = profile if rank == 2 else profile.with_suffix(".hpctrace")
            damaged.write_bytes(damaged.read_bytes()[:45])
    return folder


def test_a_trace(hpcview, trace):
    contents = assert_same_as_serial(hpcview, trace.folder, [("openmpi", 1), ("mpich", 2), ("openmpi", 3), ("mpich", 4)])
    assert {name for _, name, _, _ in contents["notes"]} >= {"unmatched_send", "unmatched_receive", "measurement_off",
                                                             "no_event_file", "call_never_left"}
    assert contents["messages"].count("\n") > 100


def test_a_measurement(hpcview, measurement):
    jobs = [("mpich", 1), ("openmpi", 2), ("mpich", 3), ("openmpi", 4)]
    contents = assert_same_as_serial(hpcview, measurement, jobs, "-j2")
    assert {name for _, name, _, _ in contents["notes"]} >= {"damaged_profile", "damaged_trace", "missing_binary",
                                                             "unknown_sample_context"}


def test_a_metric_that_several_ranks_store(hpcview, tmp_path):
    """It has more values than are sorted at a time. The answer for each location comes from the chunks' own sums."""
    generator = PROGRAM.parents[1] / "bench/generate-measurement"
    subprocess.run([generator, tmp_path / "m", "330", "10000"], stdout=subprocess.DEVNULL, check=True)
    serial, parallel = hpcview.home / "serial.hpcdb", hpcview.home / "parallel.hpcdb"
    hpcview.run("import", tmp_path / "m", "-o", serial)
    assert mpirun(hpcview, "mpich", 3, "import", tmp_path / "m", "-o", parallel).returncode == 0
    for sql in ("SELECT * FROM profile", "SELECT * FROM location_profile WHERE context_id < 3"):
        assert hpcview.rows(parallel, sql) == hpcview.rows(serial, sql)


def test_more_ranks_than_locations(hpcview, tmp_path):
    trace = Trace(tmp_path / "run")
    trace.threads(1)[0].play("0 +main, 3 -main")
    assert_same_as_serial(hpcview, trace.write(), [("mpich", 3)], "--scratch", tmp_path)


def test_odd_paths(hpcview, trace, tmp_path):
    hpcview.run("import", trace.folder, "-o", tmp_path / "plain.hpcdb")
    folder = tmp_path / ODD
    folder.mkdir()
    run = trace.folder.rename(folder / ODD)
    done = mpirun(hpcview, "mpich", 2, "import", run, "-o", folder / f"{ODD}.hpcdb", "--scratch", folder)
    assert done.returncode == 0 and sorted(path.name for path in folder.iterdir()) == [ODD, f"{ODD}.hpcdb"]
    for sql in ("SELECT * FROM slices", "SELECT * FROM messages"):
        assert hpcview.rows(folder / f"{ODD}.hpcdb", sql) == hpcview.rows(tmp_path / "plain.hpcdb", sql) != []


def test_another_format_is_imported_by_rank_0(hpcview, worked_example):
    assert_same_as_serial(hpcview, worked_example, [("mpich", 2)])


def test_real_runs(hpcview, corpus):
    for case in ("otf2/scorep7-hybrid-jacobi", "otf2/scorep2-subcommunicators", "hpcrun/v4-openmp-trace"):
        assert_same_as_serial(hpcview, corpus / case, [("mpich", 3)])


def assert_fails(hpcview, mpi, *arguments, status=1):
    """Returns the one message."""
    folder = hpcview.home / "out"
    folder.mkdir(exist_ok=True)
    done = mpirun(hpcview, mpi, 3, "import", *arguments, "-o", "out/run.hpcdb")
    assert (done.returncode, done.stdout, list(folder.iterdir())) == (status, "", [])
    (message,) = done.stderr.splitlines()
    return message


@pytest.mark.parametrize("mpi", LAUNCHERS)
def test_a_failure_on_other_ranks_gives_one_message_and_no_database(hpcview, trace, mpi):
    """Only reading the events finds this damage, which is in the last rank's share."""
    path = trace.folder / "traces/1000.evt"
    path.write_bytes(path.read_bytes()[:-2] + b"\x0c\x09\x02\x01")
    message = assert_fails(hpcview, mpi, trace.folder)
    assert f"{path}: the file is damaged" in message and "(rank 2, on " in message


def test_failures_on_all_ranks_or_on_the_first_give_one_message(hpcview, trace):
    assert "nowhere/run.hpcdb: cannot write" in assert_fails(hpcview, "mpich", trace.folder, "--scratch", "nowhere")
    assert "--nonsense" in assert_fails(hpcview, "mpich", trace.folder, "--nonsense", status=2)
    for path in trace.folder.glob("traces/*.evt"):
        path.write_bytes(b"")
    assert assert_fails(hpcview, "mpich", trace.folder).endswith("6000.evt: the file is empty")


def test_plain_hpcview_links_no_mpi():
    libraries = subprocess.run(["ldd", PROGRAM], capture_output=True, text=True, check=True).stdout
    assert "libsqlite3" in libraries and "libmpi" not in libraries
