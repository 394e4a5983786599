"""Open and close a large profile and a large trace in the real window, and see whether the memory returns.

Each time, every page and pane is shown. The first time also loads fonts, icons and GTK's classes, which stay, so
the memory after that is what the later times are held to."""

import argparse
import json
import os
import subprocess
from pathlib import Path

from harness import Bench, BenchError, count, report
from profile_window import generate, read_line, running
from timeline import make_database

MB = 1e6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--contexts", type=count, default=1_000_000, help="of the profile")
    parser.add_argument("--events", type=count, default=10_000_000, help="of the trace")
    parser.add_argument("--times", type=int, default=20)
    parser.add_argument("--database", type=Path, help="use only this one")


def measure(bench: Bench, database: Path, times: int, environment: dict[str, str]) -> None:
    done = subprocess.run([bench.build / "bench/reopen-probe", database, str(times)], env=environment,
                          stdout=subprocess.PIPE, text=True, check=False)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    opened, closed = ([line for line in lines if line["state"] == state] for state in ("open", "closed"))
    if done.returncode != 0 or len(opened) != times or not all("HvRun" in line["objects"] for line in opened):
        raise BenchError(f"{database} was not opened {times} times")
    start, first, last = closed[0], closed[1], closed[-1]
    if last["objects"] or last["files"] > first["files"]:
        raise BenchError(f"closed runs left {last['files'] - first['files']} files open, and these alive: {last['objects']}")

    print(f"{database.name}, opened and closed {times} times: no run, widget or file is left")
    for figure, name in (("resident", "resident"), ("heap", "in use on the heap")):
        report(f"{name}, empty window", start[figure] / MB, "MB")
        report("  with the run open, at most", max(line[figure] for line in opened) / MB, "MB")
        report("  after the first closing", first[figure] / MB, "MB")
        report("  after the last", last[figure] / MB, "MB")
        report("  last / first", last[figure] / first[figure], "x", at_most=1.25)


def run(bench: Bench, options: argparse.Namespace) -> None:
    databases = [options.database] if options.database else [
        generate(bench, options.contexts), make_database(bench, options.events, 64)]
    environment = {**os.environ, "GTK_A11Y": "none", "GSETTINGS_BACKEND": "memory", "GDK_BACKEND": "x11",
                   "XDG_STATE_HOME": str(bench.scratch / "state")}
    with running(["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"],
                 environment) as server:
        environment["DISPLAY"] = f":{read_line(server).strip()}"
        for database in databases:
            measure(bench, database, options.times, environment)
