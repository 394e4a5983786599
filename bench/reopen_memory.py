"""Open and close a large profile and a large trace in the real window, and see whether the memory returns.

GTK keeps the fonts, icons, styles and classes of every page that it has once shown, whatever the run. So the window
first opens and closes the tiny example run, and that level is what the large runs are held to."""

import argparse
import json
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import Bench, BenchError, count, report
from profile_window import generate
from timeline import make_database, virtual_screen

MB = 1e6
EXAMPLE = Path(__file__).resolve().parents[1] / "data/example"
FIGURES = {"resident": "resident", "own": "without libraries, fonts and X's buffers", "heap": "in use on the heap"}

Line = dict[str, Any]  # as reopen-probe.c prints it


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--contexts", type=count, default=1_000_000, help="of the profile")
    parser.add_argument("--events", type=count, default=10_000_000, help="of the trace")
    parser.add_argument("--times", type=int, default=20)
    parser.add_argument("--database", type=Path, help="use only this one")


def reopen(bench: Bench, database: Path, times: int) -> list[Line]:
    own = Bench(bench.build, bench.scratch / f"window-{database.stem}")
    with virtual_screen(own) as environment:
        done = subprocess.run([bench.build / "bench/reopen-probe", EXAMPLE, *[database] * times], env=environment,
                              stdout=subprocess.PIPE, text=True, check=False)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    if done.returncode != 0 or sum("HvRun" in line["objects"] and line["state"] == "open" for line in lines) != times + 1:
        raise BenchError(f"{database} was not opened {times} times")
    return lines


def report_levels(database: Path, lines: list[Line]) -> None:
    empty, warm, *closed = (line for line in lines if line["state"] == "closed")
    first, last = closed[0], closed[-1]
    if last["objects"] or last["files"] > warm["files"]:
        raise BenchError(f"closed runs left {last['files'] - warm['files']} files open, and these alive: {last['objects']}")

    print(f"{database.name}, opened and closed {len(closed)} times: no run, widget or file is left")
    for figure, name in FIGURES.items():
        print(name)
        report("  empty window", empty[figure] / MB, "MB")
        report("  after the example run", warm[figure] / MB, "MB")
        report("  with the large run open, at most", max(line[figure] for line in lines) / MB, "MB")
        report("  after its first closing", first[figure] / MB, "MB")
        report("  after its last", last[figure] / MB, "MB")
        report("  last / after the example run", last[figure] / warm[figure], "x", at_most=1.25)


def run(bench: Bench, options: argparse.Namespace) -> None:
    """The windows mostly wait, so they run side by side."""
    makers: list[Callable[[], Path]] = [lambda: Path(options.database)] if options.database else [
        lambda: generate(bench, options.contexts), lambda: make_database(bench, options.events, 64)]

    def measure(index: int) -> tuple[Path, list[Line]]:
        database = makers[index]()
        return database, reopen(bench, database, options.times)

    with ThreadPoolExecutor() as pool:
        for database, lines in pool.map(measure, range(len(makers))):
            report_levels(database, lines)
