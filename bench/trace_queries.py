"""Ask a large trace's database everything, at all zooms; `billion` and `many-ranks` do this with theirs."""

import argparse
import json
import statistics
from pathlib import Path

from harness import Bench, expect, report
from profile_window import Scene, Step, work
from timeline import time_pictures, virtual_screen

QUESTIONS = ("timeline", "scrolled timeline", "summary timeline, draft", "matrix", "function summary", "process summary",
             "message summary", "slowest transfers", "stacks and messages in flight")
REPEAT = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("database", type=Path, help="an imported trace with messages, as from generate-trace")
    parser.add_argument("--many-locations", action="store_true", help="time scrolling in the window instead")


def check_ranges(bench: Bench, database: Path) -> None:
    """Three ranges, which are read from summaries and the chunks at their ends, must add up to the whole run."""
    (trace,) = bench.query(database, "SELECT end_ns, slices, messages + unmatched_sends AS sent FROM trace")
    cuts = [0, trace["end_ns"] // 7, trace["end_ns"] * 2 // 3, trace["end_ns"] + 1]

    def add_up(view: str, column: str) -> float:
        outputs = [bench.run("cli/hpcview", "report", database, "--view", view, "--from", f"{start}ns", "--to", f"{end}ns",
                             "--format", "json").output for start, end in zip(cuts, cuts[1:])]
        return float(sum(row[column] for output in outputs for row in json.loads(output)))

    expect("the calls of all ranges", add_up("functions", "calls"), trace["slices"])
    expect("the messages of all ranges", add_up("messages", "count"), trace["sent"])


def has_window(bench: Bench) -> bool:
    return (bench.build / "bench/window-probe").exists()


def report_queries(bench: Bench, database: Path) -> None:
    check_ranges(bench, database)
    if has_window(bench):
        with virtual_screen(bench) as environment:
            for page in ("profile", "timeline"):
                starts = [work(bench, database, [], environment, page=page)["open"] for _ in range(REPEAT)]
                report(f"reopen to the first frame of the {page}", statistics.median(start["view"] for start in starts), "s",
                       at_most=0.5)
    print("after the first picture, at the slowest zoom:")
    for question, (wall, cpu) in time_pictures(bench, database, QUESTIONS, "warm").items():
        report(question, wall * 1e3, "ms", at_most=100)
        report("  CPU time", cpu * 1e3, "ms")


def has_changed(before: Scene, after: Scene) -> bool:
    return before.get("shown") != after.get("shown")


def repeat(name: str, actions: str) -> list[Step]:
    return [Step(actions, f"{name} {i}", has_changed) for i in range(REPEAT)]


def report_fluidity(bench: Bench, database: Path) -> None:
    """Real keys, clicks and turns of the wheel in a window of 1920x1080. A step's keys may lead on to other commands."""
    check_ranges(bench, database)
    if not has_window(bench):
        return
    pages = {
        "profile": {"scroll the system tree": "shift mousemove 1800 600 click 5"},
        "timeline": {"zoom the timeline of all locations": "w"},
        "messages": {"zoom the matrix": "shift mousemove 400 300 mousedown 1 mousemove 700 600 sleep 0.1 mousemove 1000 900 mouseup 1"},
    }
    with virtual_screen(bench) as environment:
        for page, moves in pages.items():
            steps = [step for name, actions in moves.items() for step in repeat(name, actions)]
            if page == "timeline":
                steps += [Step("plus " * 50), *repeat("scroll the timeline", "shift mousemove 40 600 click 5")]
            timings = work(bench, database, steps, environment, page=page)
            report(f"open on the {page} page", timings.pop("open")["view"], "s")
            for name in dict.fromkeys(step.name[:-2] for step in steps if step.name):
                view, complete, stall = (1e3 * statistics.median(timings[f"{name} {i}"][figure] for i in range(REPEAT))
                                         for figure in ("view", "all", "stall"))
                report(name, view, "ms", at_most=100)
                report("  until every pane is complete", complete, "ms")
                report("  main thread, longest frame", stall, "ms")


def run(bench: Bench, options: argparse.Namespace) -> None:
    (report_fluidity if options.many_locations else report_queries)(bench, options.database)
