"""Import large Cube and HPCToolkit profiles, beside `zstd -1` or `xmllint --stream` on the same bytes."""

import argparse
import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from harness import Bench, BenchError, expect, report, size_of


@dataclass(frozen=True)
class Case:
    title: str
    size: float
    floor: list[str]  # a command, to which the input's files are added
    at_most: float


ZSTD = ["zstd", "-1", "-q", "-f", "-o", "/dev/null"]
CASES = {
    "cube": Case("Cube", 1.05e9, ZSTD, 3),
    "v4": Case("HPCToolkit 4", 1.05e9, ZSTD, 3),
    "xml": Case("experiment.xml", 2.05e8, ["xmllint", "--stream", "--noout"], 2.5),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=CASES, action="append", help="only this one; may be repeated")
    parser.add_argument("--scale", type=float, default=1, help="of the inputs' sizes")
    parser.add_argument("--repeat", type=int, default=2, help="the fastest of this many runs counts")


def measure(bench: Bench, name: str, options: argparse.Namespace) -> None:
    case, folder, database = CASES[name], bench.scratch / name, bench.scratch / "run.hpcdb"
    peer = shutil.which(case.floor[0])
    if peer is None:
        raise BenchError(f"the {case.floor[0]} program is needed")
    folder.mkdir()
    generator = [sys.executable, "-m", "tests.support.large_inputs", name, str(folder), str(int(case.size * options.scale))]
    totals = json.loads(subprocess.check_output(generator, cwd=Path(__file__).resolve().parents[1]))
    floors, imports = [], []
    for _ in range(max(options.repeat, 1)):
        floors.append(bench.run(peer, *case.floor[1:], *folder.iterdir()).wall)
        imports.append(bench.run("cli/hpcview", "import", folder, "-o", database, "-j", 2))

    found = {row["metric"]: row["inclusive"] for row in bench.query(database, "SELECT * FROM profile WHERE context_id = 0")}
    for metric, total in totals.items():
        expect(f"the total of {metric}", found.get(metric, 0), total)
    print(f"{case.title}, {size_of(folder) / 1e6:,.0f} MB: answers right")
    shutil.rmtree(folder)

    wall = min(usage.wall for usage in imports)
    report("import on 2 threads, wall time", wall, "s")
    report(f"import / {case.floor[0]}, wall time", wall / min(floors), "x", at_most=case.at_most)
    report("peak memory", max(usage.peak_bytes for usage in imports) / 1e6, "MB", at_most=512)


def run(bench: Bench, options: argparse.Namespace) -> None:
    for name in options.format or CASES:
        measure(bench, name, options)
