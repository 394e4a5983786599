"""Import an OTF2 trace, beside one thread that only decodes it."""

import argparse
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Bench, Usage, count, expect, report, size_of

USUAL_CALLS = 54


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--events", type=count, default=100_000_000)
    parser.add_argument("--ranks", type=count, default=64)
    parser.add_argument("-j", "--jobs", type=int, default=2)
    parser.add_argument("--repeat", type=int, default=3, help="the fastest of this many runs counts")


def generate(bench: Bench, folder: Path, events: int, ranks: int, threads: int = 1,
             calls: int = USUAL_CALLS) -> dict[str, Any]:
    """Writes a trace and returns what is known to be in it."""
    answers: dict[str, Any] = json.loads(bench.run("bench/generate-trace", folder, events, ranks, threads, calls).output)
    return answers


def check_profile(bench: Bench, database: Path, answers: dict[str, Any]) -> None:
    """What can be checked without reading every event again."""
    # Asking for all metrics would analyse the trace.
    found = {(row["name"], metric): row["exclusive"] for metric in ("time", "visits")
             for row in bench.query(database, f"SELECT * FROM functions WHERE metric = '{metric}'")}
    for name, function in answers["functions"].items():
        expect(f"visits of {name}", found.get((name, "visits"), 0), function["visits"])
        expect(f"time of {name}", found.get((name, "time"), 0), function["ticks"] / answers["ticks_per_second"])
    (row,) = bench.query(database, "SELECT messages, unmatched_sends + unmatched_receives AS unmatched FROM trace")
    expect("the number of matched messages", row["messages"], answers["messages"])
    expect("the number of unmatched messages", row["unmatched"], 0)


def check_answers(bench: Bench, database: Path, answers: dict[str, Any]) -> None:
    check_profile(bench, database, answers)
    (row,) = bench.query(database, "SELECT count(*) AS n FROM slices")
    expect("the number of slices", row["n"], sum(function["visits"] for function in answers["functions"].values()))
    (row,) = bench.query(database, "SELECT count(*) AS n, sum(bytes) AS bytes FROM messages WHERE recv_ns > send_ns")
    expect("the number of messages", row["n"], answers["messages"])
    expect("the bytes of all messages", row["bytes"], answers["bytes"])


@dataclass(frozen=True)
class Trace:
    folder: Path
    answers: dict[str, Any]

    @property
    def database(self) -> Path:
        return self.folder.with_suffix(".hpcdb")

    def time_import(self, bench: Bench, jobs: int) -> Usage:
        self.database.unlink(missing_ok=True)
        return bench.run("cli/hpcview", "import", self.folder / "traces.otf2", "-o", self.database, "-j", jobs)

    def describe(self, locations: str) -> None:
        print(f"{self.answers['events']:,} events, {self.answers['messages']:,} messages, {locations}: answers right")

    def report_size(self, at_most: float | None = None) -> None:
        size = size_of(self.folder)
        report("trace", size / 1e6, "MB")
        report("database / trace", self.database.stat().st_size / size, "x", at_most)


def make_trace(bench: Bench, name: str, events: int, ranks: int, threads: int = 1, calls: int = USUAL_CALLS) -> Trace:
    folder = bench.scratch / name
    trace = Trace(folder, generate(bench, folder, events, ranks, threads, calls))
    os.sync()  # or the import's own sync would wait for the trace to be written
    return trace


def run(bench: Bench, options: argparse.Namespace) -> None:
    trace = make_trace(bench, "trace", options.events, options.ranks)
    floors, imports = [], []
    for _ in range(max(options.repeat, 1)):
        floors.append(bench.run("bench/trace-floor", trace.folder / "traces.otf2"))
        imports.append(trace.time_import(bench, options.jobs))
    expect("the number of events", int(floors[0].output), trace.answers["events"])
    check_answers(bench, trace.database, trace.answers)

    floor_wall, import_wall = (min(usage.wall for usage in runs) for runs in (floors, imports))
    floor_cpu, import_cpu = (min(usage.cpu for usage in runs) for runs in (floors, imports))
    trace.describe(f"{options.ranks} ranks")
    report("floor, wall time", floor_wall, "s")
    report(f"import on {options.jobs} threads, wall time", import_wall, "s")
    report("import / floor, wall time", import_wall / floor_wall, "x", at_most=1.0)
    report("import / floor, CPU time", import_cpu / floor_cpu, "x")
    trace.report_size(at_most=0.2)
    report("peak memory", max(usage.peak_bytes for usage in imports) / 1e6, "MB", at_most=256)
