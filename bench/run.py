#!/usr/bin/env python3
"""Runs a benchmark: generates its input, checks the known answers, and prints ratios measured in this one run."""

import argparse
import sys
import tempfile
from pathlib import Path

import analysis
import billion
import deep_wide
import diff
import hpcrun_import
import many_ranks
import mpi_import
import profile_import
import profile_window
import reopen_memory
import remote
import timeline
import trace_import
import trace_queries
from harness import Bench, BenchError, Benchmark

BENCHMARKS: dict[str, Benchmark] = {
    "analysis": analysis,
    "billion": billion,
    "deep-wide": deep_wide,
    "diff": diff,
    "hpcrun-import": hpcrun_import,
    "many-ranks": many_ranks,
    "mpi-import": mpi_import,
    "profile-import": profile_import,
    "profile-window": profile_window,
    "reopen-memory": reopen_memory,
    "remote": remote,
    "timeline": timeline,
    "trace-import": trace_import,
    "trace-queries": trace_queries,
}


def parse_arguments() -> argparse.Namespace:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build",
                        help="a release build (default: build)")
    shared.add_argument("--scratch", type=Path, help="where the inputs go, until the benchmark ends")
    parser = argparse.ArgumentParser(description=__doc__)
    subparsers = parser.add_subparsers(dest="name", required=True)
    for name, benchmark in BENCHMARKS.items():
        benchmark.add_arguments(
            subparsers.add_parser(name, parents=[shared], help=benchmark.__doc__, description=benchmark.__doc__))
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="hpcview-bench-", dir=options.scratch) as scratch:
            BENCHMARKS[options.name].run(Bench(options.build.resolve(), Path(scratch)), options)
    except (BenchError, OSError) as error:
        print(f"{options.name}: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
