"""Compare two large profiles whose trees differ, and check each function's cost against its own run."""

import argparse
import json
from pathlib import Path

from harness import Bench, count, expect, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--contexts", type=count, default=1_000_000)


def generate(bench: Bench, name: str, contexts: int) -> Path:
    bench.run("bench/generate-profile", bench.scratch / name, f"--contexts={contexts}", f"--siblings={contexts // 10}",
              "--metrics=4", "--locations=16")
    return bench.scratch / name


def read_functions(bench: Bench, database: Path, metric: str) -> dict[str, float]:
    rows = bench.query(database, f"SELECT name, inclusive FROM functions WHERE metric = '{metric}' AND inclusive != 0")
    return {row["name"]: row["inclusive"] for row in rows}


def run(bench: Bench, options: argparse.Namespace) -> None:
    runs = {"A": generate(bench, "a.hpcdb", options.contexts), "B": generate(bench, "b.hpcdb", options.contexts * 9 // 10)}
    kept = bench.scratch / "comparison.hpcdb"
    flat = ("--view", "flat", "--depth", 1, "--format", "json")
    alone = sum(bench.run("cli/hpcview", "report", database, *flat).wall for database in runs.values())
    one = bench.run("cli/hpcview", "diff", *runs.values(), *flat)
    whole = bench.run("cli/hpcview", "diff", *runs.values(), *flat, "-o", kept)
    reading = bench.run("cli/hpcview", "report", kept, "--view", "flat")

    for letter, database in runs.items():
        own, compared = read_functions(bench, database, "time"), read_functions(bench, kept, f"time {letter}")
        expect(f"the number of functions in {letter}", len(compared), len(own))
        for name, cost in own.items():
            expect(f"{name} in {letter}", compared[name], cost)
        expect(f"the total of {letter}", json.loads(one.output)[0][f"time {letter} (inclusive)"], own["main"])

    (merged,) = bench.query(kept, "SELECT count(*) AS n FROM contexts")
    print(f"{options.contexts:,} and {options.contexts * 9 // 10:,} contexts, merged into {merged['n']:,}: answers right")
    report("diff of one metric", one.wall, "s")
    report("  against a report of each run", one.wall / alone, "x")
    report("  memory", one.peak_bytes / 1e6, "MB")
    report("diff of all 4 metrics into a database", whole.wall, "s")
    report("the flat view of that database", reading.wall, "s")
