"""Import a trace and a measurement on several MPI ranks, and work out the share that rank 0 does alone."""

import argparse
import json
import os
import shlex
import shutil
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

from harness import Bench, BenchError, count, expect, report
from trace_import import check_answers, make_trace

# Runs a rank, and leaves its CPU seconds in a file named after it. Ranks sleep while they wait, so these count work,
# also where there are fewer cores than ranks.
TIMER = """
import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[2], sys.argv[2:]), 0)
with open(os.path.join(sys.argv[1], os.environ.get("PMI_RANK") or os.environ["PMIX_RANK"]), "w") as file:
    print(usage.ru_utime + usage.ru_stime, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""
OPEN_MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_rmaps_base_oversubscribe": "1",
            "OMPI_MCA_hwloc_base_binding_policy": "none", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader",
            "OMPI_MCA_oob_tcp_if_include": "lo"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--events", type=count, default=100_000_000, help="on 64 ranks")
    parser.add_argument("--profiles", type=count, default=2048, help="of 10,000 nodes each")
    parser.add_argument("--ranks", type=count, default=16, help="the more, the less noise hides the serial share")
    parser.add_argument("--mpirun", default="mpirun", help="with any options; it must start all ranks on this machine")
    parser.add_argument("--program", default="mpi/hpcview-mpi", help="in the build")


def time_ranks(bench: Bench, options: argparse.Namespace, n_ranks: int, *arguments: object) -> tuple[float, list[float]]:
    """The wall time, and each rank's CPU time."""
    launcher, *flags = shlex.split(options.mpirun)
    folder = bench.scratch / "times"
    folder.mkdir(exist_ok=True)
    if (path := shutil.which(launcher)) is None:
        raise BenchError(f"there is no {launcher}")
    usage = bench.run(path, *flags, "-n", n_ranks, sys.executable, "-c", TIMER, folder, bench.build / options.program,
                      *arguments)
    return usage.wall, [float((folder / str(rank)).read_text()) for rank in range(n_ranks)]


def measure(bench: Bench, options: argparse.Namespace, source: Path, check: Callable[[Path], None]) -> None:
    database = bench.scratch / "run.hpcdb"
    arguments = ("import", source, "-o", database, "-j1")
    serial = bench.run("cli/hpcview", *arguments)
    report("hpcview on 1 thread, CPU time", serial.cpu, "s")
    for n_ranks in (2, options.ranks):
        start_wall, start_cpu = time_ranks(bench, options, n_ranks, "--version")
        database.unlink()
        wall, cpu = time_ranks(bench, options, n_ranks, *arguments)
        check(database)
        work = [seconds - statistics.median(start_cpu) for seconds in cpu]
        usual = statistics.median(work[1:])
        report(f"{n_ranks} ranks: speed-up, without MPI's start", serial.wall / (wall - start_wall), "x")
        report("  CPU time of all / serial", sum(work) / serial.cpu, "x")
        report("  rank 0 above the median helper / serial", (work[0] - usual) / serial.cpu * 100, "%")
        report("  busiest helper above the median / serial", (max(work[1:]) - usual) / serial.cpu * 100, "%")


def run(bench: Bench, options: argparse.Namespace) -> None:
    os.environ.update({**OPEN_MPI, **os.environ})
    trace = make_trace(bench, "trace", options.events, 64)
    print(f"{trace.answers['events']:,} events, on {len(os.sched_getaffinity(0))} cores")
    measure(bench, options, trace.folder, lambda database: check_answers(bench, database, trace.answers))
    shutil.rmtree(trace.folder)

    measurement = bench.scratch / "measurement"
    totals = json.loads(bench.run("bench/generate-measurement", measurement, options.profiles, 10_000).output)

    def check_totals(database: Path) -> None:
        found = {row["name"]: row["total"] for row in bench.query(database, "SELECT name, total FROM metrics")}
        for metric, total in totals.items():
            expect(f"the total of {metric}", found.get(metric, 0), total)

    os.sync()
    print(f"{options.profiles:,} hpcrun profiles")
    measure(bench, options, measurement, check_totals)
