"""Work a large profile in the real window, under Xvfb, with real keys.

Each step is checked against what the window then shows, and starts once the window has been idle for a moment,
so the other trees have had time to prepare."""

import argparse
import json
import os
import statistics
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Bench, BenchError, count, expect, report

Scene = dict[str, Any]  # as window-scene.c describes it
Timing = dict[str, float]


@dataclass
class Step:
    keys: str  # for xdotool
    name: str = ""  # a step without one only prepares the next
    worked: Callable[[Scene, Scene], object] = lambda before, after: True


def is_sorted(scene: Scene, column: str) -> bool:
    siblings: dict[int, list[float]] = {}
    for row in scene["rows"]:
        siblings.setdefault(row["parent"], []).append(row["value"])
    return (scene["order"] == column and any(len(set(values)) > 1 for values in siblings.values())
            and all(values == sorted(values, reverse=True) for values in siblings.values()))


def sort(keys: str, name: str, column: str) -> Step:
    return Step(keys, name, lambda before, after: before["order"] != column and is_sorted(after, column))


def change(keys: str, name: str, view: str) -> Step:
    return Step(keys, name, lambda before, after: before["view"] != after["view"] == view)


def found_hot_path(before: Scene, after: Scene) -> bool:
    return before["selected"] != after["selected"] and any(row["hot"] for row in after["rows"])


UNFOLD_DISPATCH = [
    Step("Home"), Step("ctrl+f"),
    Step("d", "search", lambda before, after: before["selected"] != after["selected"] and "d" in after["selected"]),
    Step("i s p a t c h", worked=lambda before, after: after["selected"] == "dispatch"), Step("Escape"),
    Step("Right", "expand 100,000 children", lambda before, after: after["n_rows"] == before["n_rows"] + 100_000),
]
STEPS = [
    *UNFOLD_DISPATCH,
    sort("bracketright", "sort by the next column", "time exclusive"),
    sort("bracketright", "sort by another metric", "counter1 inclusive"),
    Step("Home"), Step("h", "hot path", found_hot_path),
    change("ctrl+2", "change to bottom-up", "bottom-up"),
    sort("bracketleft", "sort all functions", "time exclusive"), Step("Home"),
    Step("Down", "select the costliest function", lambda before, after: before["selected"] != after["selected"]),
    change("ctrl+3", "change to flat", "flat"),
    change("ctrl+4", "change to the flame graph", "flame"),
    change("ctrl+5", "change to the call graph", "call-graph"),
    change("ctrl+1", "change back to top-down", "top-down"),
]
STATISTIC_STATE = "[columns]\nshown=[('time', false, false, '', 0), ('time', false, false, 'max', 0)]\n"
STATISTIC_STEPS = [
    *(Step(step.keys, worked=step.worked) for step in UNFOLD_DISPATCH),
    sort("bracketright", "sort 100,000 children by a statistic", "time incl. max"), Step("bracketleft"),
    change("ctrl+2", "change to bottom-up with a statistic", "bottom-up"),
    sort("bracketright", "sort all functions by a statistic", "time incl. max"),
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


def work(bench: Bench, path: Path, steps: list[Step], environment: dict[str, str], state: str = "",
         page: str = "profile") -> dict[str, Timing]:
    for saved in Path(environment["XDG_STATE_HOME"]).glob("hpcview/runs/*"):
        saved.write_text(f"[hpcview]\nversion=1\n{state}")
    with running([str(bench.build / "bench/window-probe"), "--page", page, str(path)], environment) as window:
        timings = {"open": json.loads(read_line(window))}
        scene = timings["open"].pop("scene")
        if not scene.get("rows") and not scene.get("shown"):
            raise BenchError(f"{path} did not open")
        subprocess.run(["xdotool", "search", "--onlyvisible", "--name", "hpcview$", "windowfocus", "--sync"],
                       env=environment, check=True)
        for step in steps:
            subprocess.run(["xdotool", "sleep", "0.3", "key", "--delay", "0", *step.keys.split()], env=environment, check=True)
            timings[step.name] = json.loads(read_line(window))
            before, scene = scene, timings[step.name].pop("scene")
            if not scene or not step.worked(before, scene):
                raise BenchError(f"the step {step.name or step.keys!r} did not do what it should: {scene}")
    timings.pop("", None)
    return timings


def generate(bench: Bench, contexts: int) -> Path:
    database = bench.scratch / "large.hpcdb"
    answers = json.loads(bench.run("bench/generate-profile", database, f"--contexts={contexts}").output)
    rows = bench.query(database, "SELECT inclusive FROM profile WHERE context_id = 0")
    for row, total in zip(rows, answers["totals"], strict=True):
        expect("a metric's total", row["inclusive"], total)
    print(f"{answers['contexts']:,} contexts, {len(rows)} metrics, {answers['locations']:,} locations: answers right")
    return database


def take_medians(runs: list[dict[str, Timing]]) -> dict[str, Timing]:
    return {step: {figure: statistics.median(timings[step][figure] for timings in runs) for figure in timing}
            for step, timing in runs[0].items()}


def run(bench: Bench, options: argparse.Namespace) -> None:
    database = options.database or generate(bench, options.contexts)
    example = bench.scratch / "example.hpcdb"
    bench.run("cli/hpcview", "import", Path(__file__).resolve().parents[1] / "data/example", "-o", example)
    environment = {**os.environ, "GTK_A11Y": "none", "GSETTINGS_BACKEND": "memory", "GDK_BACKEND": "x11",
                   "XDG_STATE_HOME": str(bench.scratch / "state"), "XDG_CACHE_HOME": str(bench.scratch / "cache")}
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"]
    with running(screen, environment) as server:
        environment["DISPLAY"] = f":{read_line(server).strip()}"
        small = [work(bench, example, [], environment) for _ in range(options.repeat)]
        large = [work(bench, database, STEPS, environment) for _ in range(options.repeat)]
        spread = [work(bench, database, STATISTIC_STEPS, environment, STATISTIC_STATE) for _ in range(options.repeat)]

    steps = take_medians(spread) | take_medians(large)
    start = steps.pop("open")
    report("start to the first frame with the tree", start["view"], "s", at_most=0.5)
    report("  until every pane has answered", start["all"], "s")
    report("  against the example run's 30 contexts", start["all"] / take_medians(small)["open"]["all"], "x")
    for name in [step.name for step in STEPS + STATISTIC_STEPS if step.name]:
        report(name, 1000 * steps[name]["view"], "ms", at_most=100)
        if steps[name]["all"] > steps[name]["view"]:
            report("  until every pane has answered", 1000 * steps[name]["all"], "ms", at_most=100)
    report("longest stall, with drawing", 1000 * max(timing["stall"] for timing in steps.values()), "ms")
    report("longest stall, without drawing", 1000 * max(timing["work"] for timing in steps.values()), "ms")
    report("longest stall while starting", 1000 * start["stall"], "ms")
