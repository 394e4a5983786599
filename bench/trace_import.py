"""Import an OTF2 trace, beside one thread that only decodes it."""

import argparse
import json
from pathlib import Path
from typing import Any

from harness import Bench, count, expect, report, size_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--events", type=count, default=10_000_000)
    parser.add_argument("--ranks", type=count, default=64)
    parser.add_argument("-j", "--jobs", type=int, default=2)
    parser.add_argument("--repeat", type=int, default=5, help="the fastest of this many runs counts")


def generate(bench: Bench, folder: Path, events: int, ranks: int) -> dict[str, Any]:
    """Writes a trace and returns what is known to be in it."""
    answers: dict[str, Any] = json.loads(bench.run("bench/generate-trace", folder, events, ranks).output)
    return answers


def check_answers(bench: Bench, database: Path, answers: dict[str, Any]) -> None:
    found = {(row["name"], row["metric"]): row["exclusive"] for row in bench.query(database, "SELECT * FROM functions")}
    for name, function in answers["functions"].items():
        expect(f"visits of {name}", found.get((name, "visits"), 0), function["visits"])
        expect(f"time of {name}", found.get((name, "time"), 0), function["ticks"] / answers["ticks_per_second"])

    (row,) = bench.query(database, "SELECT count(*) AS n FROM slices")
    expect("the number of slices", row["n"], sum(function["visits"] for function in answers["functions"].values()))
    (row,) = bench.query(database, "SELECT count(*) AS n, sum(bytes) AS bytes FROM messages WHERE recv_ns > send_ns")
    expect("the number of messages", row["n"], answers["messages"])
    expect("the bytes of all messages", row["bytes"], answers["bytes"])


def run(bench: Bench, options: argparse.Namespace) -> None:
    trace, database = bench.scratch / "trace", bench.scratch / "run.hpcdb"
    answers = generate(bench, trace, options.events, options.ranks)
    floors, imports = [], []
    for _ in range(max(options.repeat, 1)):
        floors.append(bench.run("bench/trace-floor", trace / "traces.otf2"))
        database.unlink(missing_ok=True)
        imports.append(bench.run("cli/hpcview", "import", trace, "-o", database, "-j", options.jobs))
    expect("the number of events", int(floors[0].output), answers["events"])
    check_answers(bench, database, answers)

    floor_wall, import_wall = (min(usage.wall for usage in runs) for runs in (floors, imports))
    floor_cpu, import_cpu = (min(usage.cpu for usage in runs) for runs in (floors, imports))
    print(f"{answers['events']:,} events, {answers['messages']:,} messages, {options.ranks} ranks: answers right")
    report("floor, wall time", floor_wall, "s")
    report(f"import on {options.jobs} threads, wall time", import_wall, "s")
    report("import / floor, wall time", import_wall / floor_wall, "x", at_most=1.5)
    report("import / floor, CPU time", import_cpu / floor_cpu, "x")
    report("trace", size_of(trace) / 1e6, "MB")
    report("database / trace", database.stat().st_size / size_of(trace), "x", at_most=0.25)
    report("peak memory", max(usage.peak_bytes for usage in imports) / 1e6, "MB", at_most=256)
