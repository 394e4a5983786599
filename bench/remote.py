"""Show every view of a trace and of a profile through a real sshd on loopback, with a delay added."""

import argparse
import json
import os
import statistics
from contextlib import closing
from pathlib import Path

from harness import Bench, BenchError, count, report
from loopback import Sshd
from timeline import make_database

# An answer that is larger than its budget loses detail, and then differs from the local one.
THINNED_ABOVE = {"timeline": 140_000, "timeline: summary": 15_000}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--events", type=count, default=20_000_000)
    parser.add_argument("--ranks", type=count, default=1024)
    parser.add_argument("--contexts", type=count, default=1_000_000, help="of the profile")
    parser.add_argument("--delay", type=float, default=100, help="milliseconds added to each round trip")


def measure(bench: Bench, database: Path, search: str, delay: float) -> None:
    print(f"{'':<24}{'local ms':>10}{'remote ms':>11}{'trips':>7}{'kB':>10}")
    output = bench.run("bench/remote-probe", database, f"ssh://cluster{database}", search).output
    opening, *views = (json.loads(line) for line in output.splitlines())
    for view in (opening, *(view for view in views if view["trips"] > 0)):
        print(f"{view['view']:<24}{view['local'] * 1e3:>10.0f}{view['remote'] * 1e3:>11.0f}{view['trips']:>7}"
              f"{view['bytes'] / 1e3:>10.1f}{'' if view['same'] else '  thinned'}")
        if not view["same"] and view["bytes"] <= THINNED_ABOVE.get(view["view"], view["bytes"]):
            raise BenchError(f"the remote {view['view']} differs from the local one")
    report("opening: bytes / the database's", opening["bytes"] / database.stat().st_size, "x")
    if strips := [view["bytes"] for view in views if view["view"].startswith("timeline")]:
        report("the timeline with all its strips", sum(strips) / 1e6, "MB", at_most=1)
    waits = [(view["remote"] - view["local"]) * 1e3 / delay for view in views if view["trips"] > 0]
    report("(remote - local) / delay, the median view", statistics.median(waits), "x", at_most=1.5)
    report("  the slowest", max(waits), "x")


def run(bench: Bench, options: argparse.Namespace) -> None:
    trace = make_database(bench, options.events, options.ranks)
    profile = bench.scratch / "profile.hpcdb"
    bench.run("bench/generate-profile", profile, "--contexts", options.contexts)
    with closing(Sshd(bench.scratch, {"XDG_CACHE_HOME": str(bench.scratch)}, options.delay / 1e3)) as sshd:
        os.environ.update(HPCVIEW_SSH=sshd.command, HPCVIEW_REMOTE_PROGRAM=str(bench.build / "cli/hpcview"))
        print(f"A trace of {options.events:,} events on {options.ranks} ranks, {options.delay:g} ms away, at 1920x1080")
        measure(bench, trace, "MPI_Wait", options.delay)
        print(f"\nA profile of {options.contexts:,} contexts")
        measure(bench, profile, "dispatch", options.delay)
