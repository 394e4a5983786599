"""Run every view and export on a call stack 10,000 deep above 100,000 siblings, and on a quarter of each.

Work that is linear takes 4 times as long on the larger, and quadratic work 16 times."""

import argparse
import json
from pathlib import Path

from harness import Bench, count, expect, report

COMMANDS = [
    "report --view top-down", "report --view top-down --hot-path", "report --view top-down --stats",
    "report --view top-down --fold-recursion", "report --view top-down --fold *step*",
    "report --view bottom-up", "report --view bottom-up --hot-path", "report --view flat --stats",
    "export --view flat --group-by module -o OUT.csv", "export --format callgrind -o OUT.txt",
    "render --view flame -o OUT.png", "render --view flame --inverted -o OUT.png",
    "render --view call-graph -o OUT.png", "render --view system --function dispatch -o OUT.png",
]
QUERIES = ["contexts", "profile", "location_profile", "functions", "lines"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--depth", type=count, default=10_000)
    parser.add_argument("--siblings", type=count, default=100_000)


def generate(bench: Bench, depth: int, siblings: int) -> Path:
    database = bench.scratch / f"deep-{depth}.hpcdb"
    answers = json.loads(bench.run("bench/generate-profile", database, f"--depth={depth}", f"--siblings={siblings}",
                                   f"--contexts={2 * depth + 2 * siblings + 3}", f"--functions={siblings + 2}",
                                   "--metrics=1", "--locations=16").output)
    expect("the depth", bench.query(database, "SELECT max(depth) AS n FROM contexts")[0]["n"], depth + 4)
    expect("the total", bench.query(database, "SELECT sum(exclusive) AS n FROM functions")[0]["n"], answers["totals"][0])
    return database


def run(bench: Bench, options: argparse.Namespace) -> None:
    databases = [generate(bench, options.depth // part, options.siblings // part) for part in (4, 1)]
    commands = {text: text.replace("OUT", str(bench.scratch / "out")).split() for text in COMMANDS}
    commands |= {f"query {table}": ["query", f"SELECT count(*) FROM {table}"] for table in QUERIES}
    for text, (subcommand, *arguments) in commands.items():
        small, large = (bench.run("cli/hpcview", subcommand, database, *arguments).cpu for database in databases)
        report(f"{text.split(' -o ')[0][:33]:<34}{large:6.2f} s", large / small, "x", at_most=6)
