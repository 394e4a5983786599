"""Import an hpcrun measurement and a tenth of it, beside `zstd -1` on the same bytes."""

import argparse
import json
import shutil
from dataclasses import dataclass

from harness import Bench, BenchError, Usage, count, expect, report, size_of


@dataclass(frozen=True)
class Figures:
    size: int
    floor: Usage
    imported: Usage


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--profiles", type=count, default=4096)
    parser.add_argument("--nodes", type=count, default=10_000, help="in each profile")
    parser.add_argument("-j", "--jobs", type=int, default=2)
    parser.add_argument("--repeat", type=int, default=3, help="the fastest of this many runs counts")


def measure(bench: Bench, options: argparse.Namespace, profiles: int) -> Figures:
    folder, database = bench.scratch / "measurement", bench.scratch / "run.hpcdb"
    zstd = shutil.which("zstd")
    if zstd is None:
        raise BenchError("the zstd program is needed")
    totals = json.loads(bench.run("bench/generate-measurement", folder, profiles, options.nodes).output)
    floors, imports = [], []
    for _ in range(max(options.repeat, 1)):
        floors.append(bench.run(zstd, "-1", "-q", "-f", "-r", folder, "-o", "/dev/null"))
        imports.append(bench.run("cli/hpcview", "import", folder, "-o", database, "-j", options.jobs))

    found = {row["metric"]: row["inclusive"] for row in bench.query(database, "SELECT * FROM profile WHERE context_id = 0")}
    for metric, total in totals.items():
        expect(f"the total of {metric}", found.get(metric, 0), total)
    expect("the number of locations", len(bench.query(database, "SELECT id FROM locations")), profiles)
    figures = Figures(size_of(folder), min(floors, key=lambda usage: usage.wall), min(imports, key=lambda usage: usage.wall))
    shutil.rmtree(folder)

    print(f"{profiles:,} profiles of {options.nodes:,} nodes, {figures.size / 1e6:,.0f} MB: answers right")
    report("zstd -1, wall time", figures.floor.wall, "s")
    report(f"import on {options.jobs} threads, wall time", figures.imported.wall, "s")
    report("import / zstd, wall time", figures.imported.wall / figures.floor.wall, "x", at_most=3)
    report("import / zstd, CPU time", figures.imported.cpu / figures.floor.cpu, "x")
    report("peak memory", max(usage.peak_bytes for usage in imports) / 1e6, "MB", at_most=512)
    return figures


def run(bench: Bench, options: argparse.Namespace) -> None:
    tenth = measure(bench, options, max(options.profiles // 10, 1))
    whole = measure(bench, options, options.profiles)
    report("CPU time per byte, whole / tenth", whole.imported.cpu / whole.size / (tenth.imported.cpu / tenth.size), "x",
           at_most=1.25)
