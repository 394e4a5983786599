"""Run every view and export on a call stack 10,000 deep above 100,000 siblings, and on a quarter of each.
Then print all levels of the bottom-up view of recursions with side calls, 10,000 deep and four times that.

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
CYCLES = [1, 3]
BOTTOM_UP_OPTIONS = ["", "--stats", "--stats --sort max", "--stats --sort inclusive"]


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


def write_trace(depth: int, cycle: int) -> str:
    """`cycle` functions call each other in turn on two threads, and each first calls "leaf"."""
    steps = [("B", "main")]
    for level in range(depth):
        steps += [("B", f"f{level % cycle}"), ("B", "leaf"), ("E", "leaf")]
    steps += [("E", f"f{level % cycle}") for level in reversed(range(depth))] + [("E", "main")]
    return json.dumps({"traceEvents": [{"ph": phase, "name": name, "pid": 1, "tid": thread, "ts": time * thread}
                                       for thread in (1, 2) for time, (phase, name) in enumerate(steps)]})


def write_stacks(depth: int, cycle: int) -> str:
    """The same calls as STAT merges them. Both tasks were seen everywhere, so the costs of siblings overlap."""
    calls = [(0, 1, "main")]
    for level in range(depth):
        calls += [(max(2 * level, 1), 2 * level + 2, f"f{level % cycle}"), (2 * level + 2, 2 * level + 3, "leaf")]
    nodes = "".join(f'{node} [pos="0,0", label="{name}", fillcolor="#AAAAAA"];\n' for _, node, name in [(0, 0, "/"), *calls])
    edges = "".join(f'{caller} -> {node} [label="[0-1]"]\n' for caller, node, _ in calls)
    return f"digraph G {{\nnode [shape=record,style=filled,labeljust=c,height=0.2];\n{nodes}{edges}}}\n"


WRITERS = {"trace": write_trace, "STAT": write_stacks}


def generate_recursion(bench: Bench, kind: str, depth: int, cycle: int) -> Path:
    text = bench.scratch / "recursion"
    text.write_text(WRITERS[kind](depth, cycle))
    database = bench.scratch / f"recursion-{depth}.hpcdb"
    bench.run("cli/hpcview", "import", text, "-o", database)
    expect("the depth", bench.query(database, "SELECT max(depth) AS n FROM contexts")[0]["n"], depth + 2)
    return database


def measure_bottom_up(bench: Bench, kind: str, depth: int, cycle: int) -> None:
    databases = [generate_recursion(bench, kind, depth * times, cycle) for times in (1, 4)]
    for flags in BOTTOM_UP_OPTIONS:
        small, large = (bench.run("cli/hpcview", "report", database, "--view=bottom-up", "--min-percent=0", *flags.split())
                        for database in databases)
        expect("the growth of the output", round(large.output.count("\n") / small.output.count("\n")), 4)
        report(f"{f'{kind}, cycle of {cycle} {flags}':<44}{small.cpu:6.2f} s", large.cpu / small.cpu, "x", at_most=6)


def run(bench: Bench, options: argparse.Namespace) -> None:
    databases = [generate(bench, options.depth // part, options.siblings // part) for part in (4, 1)]
    commands = {text: text.replace("OUT", str(bench.scratch / "out")).split() for text in COMMANDS}
    commands |= {f"query {table}": ["query", f"SELECT count(*) FROM {table}"] for table in QUERIES}
    for text, (subcommand, *arguments) in commands.items():
        small, large = (bench.run("cli/hpcview", subcommand, database, *arguments).cpu for database in databases)
        report(f"{text.split(' -o ')[0][:33]:<34}{large:6.2f} s", large / small, "x", at_most=6)
    print(f"all levels of the bottom-up view: {options.depth:,} deep, and how much longer 4 times that takes")
    for kind in WRITERS:
        for cycle in CYCLES:
            measure_bottom_up(bench, kind, options.depth, cycle)
