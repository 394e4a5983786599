"""Draw the timeline of a small and a large trace at all zooms, pan it in the window, and race ViTE."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from harness import Bench, BenchError, count, report
from profile_window import Scene, Step, read_line, running, work
from trace_import import check_answers, generate

# For each question, the wall and CPU seconds of its slowest zoom.
Slowest = dict[str, tuple[float, float]]

PICTURES = ("timeline", "function summary", "matrix")
PARTS = ("function summary, figures alone", "matrix, figures alone")  # without the picture
RACES = 2  # the fastest counts, for each program
MOVES = [("zoom in", "w"), ("pan", "d"), ("zoom out", "s")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--small", type=count, default=1_000_000, help="events")
    parser.add_argument("--large", type=count, default=100_000_000, help="events")
    parser.add_argument("--race", type=count, nargs="*", default=[1_000_000, 10_000_000],
                        help="events of the traces that ViTE gets too")
    parser.add_argument("--ranks", type=count, default=64)


def make_database(bench: Bench, events: int, ranks: int) -> Path:
    trace, database = bench.scratch / "trace", bench.scratch / f"{events}.hpcdb"
    answers = generate(bench, trace, events, ranks)
    bench.run("cli/hpcview", "import", trace, "-o", database)
    shutil.rmtree(trace)
    check_answers(bench, database, answers)
    return database


def time_pictures(bench: Bench, database: Path, questions: Sequence[str] = PICTURES + PARTS, state: str = "cold") -> Slowest:
    times = json.loads(bench.run("bench/timeline-pictures", database, state, 3, *questions).output)
    return {question: (max(wall for wall, _ in zooms), max(cpu for _, cpu in zooms)) for question, zooms in times.items()}


def report_pictures(small: Slowest, large: Slowest) -> None:
    for question, (wall, cpu) in large.items():
        report(f"{question}, large", wall * 1e3, "ms", at_most=50)
        report("  CPU time", cpu * 1e3, "ms")
        report("  large / small", wall / small[question][0], "x", at_most=2 if question in PICTURES else None)


def has_moved(before: Scene, after: Scene) -> object:
    return before["from"] != after["from"]


@contextmanager
def virtual_screen(bench: Bench) -> Iterator[dict[str, str]]:
    """Yields the environment for a window that fills it."""
    environment = {**os.environ, "GTK_A11Y": "none", "GSETTINGS_BACKEND": "memory", "GDK_BACKEND": "x11",
                   "XDG_STATE_HOME": str(bench.scratch / "state"), "XDG_CACHE_HOME": str(bench.scratch / "cache")}
    (bench.scratch / "state/hpcview").mkdir(parents=True, exist_ok=True)
    (bench.scratch / "state/hpcview/window.ini").write_text("[hpcview]\nversion=1\n[window]\nwidth=1920\nheight=1080\n")
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"]
    with running(screen, environment) as server:
        yield {**environment, "DISPLAY": f":{read_line(server).strip()}"}


def report_window(bench: Bench, database: Path) -> None:
    """The probe counts a frame's drawing, which under Xvfb is done in software."""
    steps = [Step("w w w w w w", worked=has_moved),
             *(Step(key, f"{name} {i}", has_moved) for i in range(5) for name, key in MOVES)]
    with virtual_screen(bench) as environment:
        timings = work(bench, database, steps, environment, page="timeline")
    for name, _ in MOVES:
        def median(figure: str, move: str = name) -> float:
            return 1e3 * statistics.median(timings[f"{move} {i}"][figure] for i in range(5))

        report(f"{name}: main thread, longest frame", median("stall"), "ms", at_most=16.7)
        report("  without drawing", median("work"), "ms")
        report("  CPU time", median("cpu"), "ms")


def time_command(command: list[str | Path], environment: dict[str, str], picture: Path) -> float:
    start = time.perf_counter()
    status = subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                            check=False).returncode
    seconds = time.perf_counter() - start
    if status != 0 or not picture.exists():
        raise BenchError(f"{command[0]} ended with status {status} and drew no picture")
    picture.unlink()
    return seconds


def report_race(bench: Bench, events: int, ranks: int) -> None:
    """From the OTF2 files, with nothing cached, to an SVG file: the one picture that ViTE's command line makes."""
    if shutil.which("vite") is None:
        print("ViTE is not installed, so there is no race")
        return
    anchor, picture = bench.scratch / f"race{events}/traces.otf2", bench.scratch / "race.svg"
    generate(bench, anchor.parent, events, ranks)
    environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen", "HOME": str(bench.scratch),
                   "XDG_RUNTIME_DIR": str(bench.scratch), "XDG_CACHE_HOME": str(bench.scratch / "cache")}
    ours = min(time_command([bench.build / "cli/hpcview", "render", anchor, "--view", "timeline", "--size", "1920x1080",
                             "-o", picture], {**environment, "XDG_CACHE_HOME": str(bench.scratch / f"cache{events}-{i}")}, picture)
               for i in range(RACES))
    theirs = min(time_command(["vite", "-f", anchor, "-e", picture], environment, picture) for _ in range(RACES))
    report(f"load and picture of {events:,} events", ours, "s")
    report("  ViTE", theirs, "s")
    report("  ViTE / hpcview (the aim is 30)", theirs / ours, "x")


def run(bench: Bench, options: argparse.Namespace) -> None:
    small, large = (make_database(bench, events, options.ranks) for events in (options.small, options.large))
    print(f"{options.large:,} and {options.small:,} events, {options.ranks} ranks: the slowest zoom, nothing cached")
    report_pictures(time_pictures(bench, small), time_pictures(bench, large))
    if (bench.build / "bench/window-probe").exists():
        report_window(bench, large)
    for events in options.race:
        report_race(bench, events, options.ranks)
