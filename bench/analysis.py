"""Analyse a trace, beside importing it: wait states, critical path and delay costs."""

import argparse
import os
import shutil
from pathlib import Path

from harness import Bench, BenchError, count, expect, report

TOTALS = "SELECT name, total FROM metrics WHERE origin = 'trace'"
# What the wait at N x N is by its definition, from the recorded collectives.
WAIT_AT_NXN = """
    SELECT sum(last - start_ns) / 1e9 AS seconds FROM (
      SELECT start_ns, max(start_ns) OVER (PARTITION BY step) AS last FROM (
        SELECT start_ns, row_number() OVER (PARTITION BY location_id ORDER BY end_ns) AS step FROM collectives))"""
# Each rank's first late sender, from its calls: the generator's first receive waits for the third send.
FIRST_LATE_SENDER = """
    SELECT max(0, (SELECT max(start_ns) FROM slices WHERE location_id = m.sender AND start_ns <= m.send_ns)
                  - (SELECT max(start_ns) FROM slices WHERE location_id = m.receiver AND start_ns <= m.recv_ns))
             AS expected,
           (SELECT total(waited_ns) FROM waits WHERE location_id = m.receiver AND end_ns <= m.recv_ns) AS found
    FROM (SELECT sender, receiver, send_ns, min(recv_ns) AS recv_ns FROM messages WHERE send_ns < 1000000
          GROUP BY receiver LIMIT 16) m"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--events", type=count, default=100_000_000)
    parser.add_argument("--ranks", type=count, default=64)
    parser.add_argument("--calls", type=count, default=54, help="of kernels, for every 6 messages")
    parser.add_argument("-j", "--jobs", type=int, default=2)
    parser.add_argument("--repeat", type=int, default=3, help="the fastest of this many runs counts")


def check_answers(bench: Bench, database: Path) -> None:
    totals = {row["name"]: row["total"] for row in bench.query(database, TOTALS)}
    expect("the wait at N x N", totals["wait_at_nxn"], bench.query(database, WAIT_AT_NXN)[0]["seconds"])
    for row in bench.query(database, FIRST_LATE_SENDER):
        expect("a rank's first late sender", row["found"], row["expected"])
    # All ranks are in `main` from start to end, so the path has no gaps.
    (row,) = bench.query(database, "SELECT (end_ns - start_ns) / 1e9 AS seconds FROM trace")
    expect("the critical path", totals["critical_path"], row["seconds"])
    if not 0.9 <= totals["delay_cost"] / totals["waiting_time"] <= 1 + 1e-9:
        raise BenchError(f"delay costs of {totals['delay_cost']} s do not explain {totals['waiting_time']} s of waiting")


def run(bench: Bench, options: argparse.Namespace) -> None:
    trace, database, cache = bench.scratch / "trace", bench.scratch / "run.hpcdb", bench.scratch / "cache"
    os.environ["XDG_CACHE_HOME"] = str(cache)
    bench.run("bench/generate-trace", trace, options.events, options.ranks, 1, options.calls)
    imports, analyses = [], []
    for _ in range(max(options.repeat, 1)):
        database.unlink(missing_ok=True)
        shutil.rmtree(cache, ignore_errors=True)
        imports.append(bench.run("cli/hpcview", "import", trace, "-o", database, "-j", options.jobs))
        analyses.append(bench.run("cli/hpcview", "query", database, TOTALS, "-j", options.jobs))
    again = bench.run("cli/hpcview", "query", database, TOTALS)
    check_answers(bench, database)

    import_wall, analysis_wall = (min(usage.wall for usage in runs) for runs in (imports, analyses))
    import_cpu, analysis_cpu = (min(usage.cpu for usage in runs) for runs in (imports, analyses))
    print(f"{options.events:,} events, {options.ranks} ranks: answers right")
    report(f"import on {options.jobs} threads, wall time", import_wall, "s")
    report(f"analysis on {options.jobs} threads, wall time", analysis_wall, "s")
    report("analysis / import, wall time", analysis_wall / import_wall, "x", at_most=2)
    report("analysis / import, CPU time", analysis_cpu / import_cpu, "x")
    report("peak memory of the analysis", max(usage.peak_bytes for usage in analyses) / 1e6, "MB", at_most=512)
    report("reading it from the cache", again.wall, "s")
