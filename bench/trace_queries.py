"""Ask a small and a large trace the questions behind the timeline displays, at all zooms."""

import argparse
import json
import shutil

from harness import Bench, count, report
from trace_import import check_answers, generate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--small", type=count, default=1_000_000, help="events")
    parser.add_argument("--large", type=count, default=100_000_000, help="events")
    parser.add_argument("--ranks", type=count, default=64)


def slowest_zooms(bench: Bench, events: int, ranks: int) -> dict[str, float]:
    trace, database = bench.scratch / "trace", bench.scratch / "run.hpcdb"
    answers = generate(bench, trace, events, ranks)
    bench.run("cli/hpcview", "import", trace, "-o", database)
    shutil.rmtree(trace)
    check_answers(bench, database, answers)
    times = json.loads(bench.run("bench/trace-queries", database).output)
    return {question: max(seconds) for question, seconds in times.items()}


def run(bench: Bench, options: argparse.Namespace) -> None:
    small = slowest_zooms(bench, options.small, options.ranks)
    large = slowest_zooms(bench, options.large, options.ranks)
    print(f"{options.large:,} and {options.small:,} events, {options.ranks} ranks: CPU time of the slowest zoom")
    for question, seconds in large.items():
        report(f"{question}, large", seconds * 1e3, "ms")
        report(f"{question}, large / small", seconds / small[question], "x")
