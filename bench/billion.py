"""Import a billion events on 1,024 ranks, with a message for every ten, beside the trace of `trace-import`."""

import argparse
import os
import shutil
import statistics

from harness import Bench, count, report
from trace_import import Trace, check_profile, make_trace
from trace_queries import report_queries

CALLS_FOR_A_TENTH = 6
# Imports of the small trace before the large one, and again after it. Together they see as much of the machine's changing
# speed as the long import does.
N_AROUND = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--events", type=count, default=1_000_000_000, help="the trace beside it has a tenth of them")
    parser.add_argument("--ranks", type=count, default=1024)
    parser.add_argument("--calls", type=count, default=CALLS_FOR_A_TENTH, help="of kernels, for every 6 messages")
    parser.add_argument("-j", "--jobs", type=int, default=2)


def time_uncached(bench: Bench, trace: Trace, jobs: int) -> float:
    for path in trace.folder.rglob("*.evt"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return trace.time_import(bench, jobs).wall


def run(bench: Bench, options: argparse.Namespace) -> None:
    small = make_trace(bench, "small", options.events // 10, 64)
    walls = [small.time_import(bench, options.jobs).wall for _ in range(N_AROUND)]
    usual = min(walls[:2]) / small.answers["events"]
    uncached = min(time_uncached(bench, small, options.jobs) for _ in range(2)) / small.answers["events"]
    check_profile(bench, small.database, small.answers)
    shutil.rmtree(small.folder)

    large = make_trace(bench, "large", options.events, options.ranks, calls=options.calls)
    usage = large.time_import(bench, options.jobs)
    small = make_trace(bench, "small", options.events // 10, 64)
    walls += [small.time_import(bench, options.jobs).wall for _ in range(N_AROUND)]
    mean = statistics.mean(walls) / small.answers["events"]
    check_profile(bench, large.database, large.answers)
    large.describe(f"{options.ranks:,} ranks")
    report(f"import on {options.jobs} threads, wall time", usage.wall, "s")
    report("  CPU time", usage.cpu, "s")
    report("  per event", usage.wall / large.answers["events"] * 1e9, "ns")
    report(f"  per event of {small.answers['events']:,} on 64 ranks", usual * 1e9, "ns")
    report("time per event, large / small", usage.wall / large.answers["events"] / usual, "x", at_most=1.3)
    report("  when the small one comes from the disk too", usage.wall / large.answers["events"] / uncached, "x", at_most=1.3)
    report("  against the mean of the small one's imports", usage.wall / large.answers["events"] / mean, "x", at_most=1.3)
    report("peak memory", usage.peak_bytes / 1e6, "MB", at_most=512)
    large.report_size()
    shutil.rmtree(large.folder)
    report_queries(bench, large.database)
