"""Work a large profile in the real window, under Xvfb, with real keys."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import Bench, BenchError, count, expect, report

Timing = dict[str, float]

# What is timed, and its keys for xdotool. Steps without a name only prepare the next.
STEPS: list[tuple[str, str]] = [
    ("", "Home"), ("", "ctrl+f"), ("", "d i s p a t c"), ("search", "h"), ("", "Escape"), ("", "Left"),
    ("expand 100,000 children", "Right"), ("sort by the next column", "bracketright"), ("", "Home"),
    ("hot path", "h"), ("change to bottom-up", "ctrl+2"), ("change to flat", "ctrl+3"),
    ("change to the flame graph", "ctrl+4"), ("change to the call graph", "ctrl+5"),
    ("change back to top-down", "ctrl+1"),
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--contexts", type=count, default=1_000_000)
    parser.add_argument("--repeat", type=int, default=5, help="the median of this many runs counts")
    parser.add_argument("--database", type=Path, help="use this one, made by generate-profile")


@contextmanager
def running(command: list[str], environment: dict[str, str]) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def read_line(process: "subprocess.Popen[str]") -> str:
    line = process.stdout.readline() if process.stdout is not None else ""
    if not line:
        raise BenchError(f"{process.args!r} ended early")
    return line


def work(bench: Bench, path: Path, steps: list[tuple[str, str]], environment: dict[str, str]) -> dict[str, Timing]:
    shutil.rmtree(environment["XDG_STATE_HOME"], ignore_errors=True)
    with running([str(bench.build / "bench/window-probe"), str(path)], environment) as window:
        timings = {"open": json.loads(read_line(window))}
        subprocess.run(["xdotool", "search", "--onlyvisible", "--name", "hpcview$", "windowfocus", "--sync"],
                       env=environment, check=True)
        for name, keys in steps:
            subprocess.run(["xdotool", "sleep", "0.5", "key", "--delay", "0", *keys.split()], env=environment, check=True)
            timings[name] = json.loads(read_line(window))
    return timings


def generate(bench: Bench, contexts: int) -> Path:
    database = bench.scratch / "large.hpcdb"
    answers = json.loads(bench.run("bench/generate-profile", database, f"--contexts={contexts}").output)
    rows = bench.query(database, "SELECT inclusive FROM profile WHERE context_id = 0")
    for row, total in zip(rows, answers["totals"], strict=True):
        expect("a metric's total", row["inclusive"], total)
    print(f"{answers['contexts']:,} contexts, {len(rows)} metrics, {answers['locations']:,} locations: answers right")
    return database


def run(bench: Bench, options: argparse.Namespace) -> None:
    database = options.database or generate(bench, options.contexts)
    example = bench.scratch / "example.hpcdb"
    bench.run("cli/hpcview", "import", Path(__file__).resolve().parents[1] / "data/example", "-o", example)
    environment = {**os.environ, "GTK_A11Y": "none", "GSETTINGS_BACKEND": "memory", "GDK_BACKEND": "x11",
                   "XDG_STATE_HOME": str(bench.scratch / "state")}
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"]
    with running(screen, environment) as server:
        environment["DISPLAY"] = f":{read_line(server).strip()}"
        small = [work(bench, example, [], environment) for _ in range(options.repeat)]
        large = [work(bench, database, STEPS, environment) for _ in range(options.repeat)]

    def median(runs: list[dict[str, Timing]], step: str, figure: str) -> float:
        return statistics.median(timings[step][figure] for timings in runs)

    report("start to the full first picture", median(large, "open", "shown"), "s", at_most=0.5)
    report("  against the example run's 30 contexts", median(large, "open", "shown") / median(small, "open", "shown"), "x")
    names = [name for name, _ in STEPS if name]
    for name in names:
        report(name, 1000 * median(large, name, "shown"), "ms", at_most=100)
    report("longest stall, with drawing", 1000 * max(median(large, name, "stall") for name in names), "ms")
    report("longest stall, without drawing", 1000 * max(median(large, name, "work") for name in names), "ms")
