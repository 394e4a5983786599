"""Import traces of 16,384 ranks and of 100,000 locations, with at most 1,024 open files."""

import argparse
import resource
import shutil

from harness import Bench, count, report
from trace_import import check_answers, make_trace
from trace_queries import report_fluidity

MAX_FILES = 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ranks", type=count, default=16_384, help="of the trace with one thread in each")
    parser.add_argument("--locations", type=count, default=100_000, help="of the trace with threads")
    parser.add_argument("--threads", type=count, default=8, help="in each of its ranks")
    parser.add_argument("--events", type=count, default=1000, help="on each location")
    parser.add_argument("-j", "--jobs", type=int, default=2)


def measure(bench: Bench, options: argparse.Namespace, ranks: int, threads: int) -> None:
    trace = make_trace(bench, "trace", options.events * ranks * threads, ranks, threads)
    usage = trace.time_import(bench, options.jobs)
    check_answers(bench, trace.database, trace.answers)
    trace.describe(f"{ranks:,} ranks, {ranks * threads:,} locations")
    report(f"import on {options.jobs} threads, wall time", usage.wall, "s")
    report("  per location", usage.wall / ranks / threads * 1e3, "ms")
    report("peak memory", usage.peak_bytes / 1e6, "MB")
    trace.report_size()
    shutil.rmtree(trace.folder)
    report_fluidity(bench, trace.database)


def run(bench: Bench, options: argparse.Namespace) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (MAX_FILES, MAX_FILES))
    measure(bench, options, options.ranks, 1)
    measure(bench, options, max(options.locations // options.threads, 1), options.threads)
