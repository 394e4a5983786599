"""Keeps databases as this version writes them, with their answers, for later versions to open.

    cd tests && python3 -m support.versions versions/NAME
"""

import json
import lzma
import random
import sys
import tempfile
from pathlib import Path

import _otf2 as otf2

from support import cube
from support.otf2_fixture import NONE, Trace
from support.profiles import write_worked_example
from support.program import Hpcview

N_STEPS = 1500
RANGES = [(), ("--from", "1234567ns", "--to", "87654321ns"), ("--from", "50001us", "--to", "50432us")]


def play_step(trace, ranks, step, lengths):
    """A step lasts 100 us. Rank 0 makes so many calls in all that its summaries have three levels."""
    start = 100_000 * (step + 1)
    for number, rank in enumerate(ranks):
        def call(name, begin, end, *records):
            rank.Enter(start + begin, trace.region(name))
            for record, time, *fields in records:
                getattr(rank, record)(start + time, *fields)
            rank.Leave(start + end, trace.region(name))

        rank.Enter(start, trace.region("solve"))
        for i in range(90 if number == 0 else 2):
            if number == 0 and i < 24:
                rank.reading(start + 100 * i + 100, 0, 10 * (24 * step + i))
            call(("smooth", "restrict")[i % 2], 100 * i + 100, 100 * i + 150)
        rank.Leave(start + lengths[number], trace.region("solve"))
        at = lengths[number] + 100
        call("MPI_Send", at, at + 500, *(("MpiSend", at + 100 * tag, (number + 1) % 3, 0, tag, 64 << 2 * (tag + step % 2))
                                         for tag in range(3)))
        done = max(at, lengths[number - 1]) + 2000
        call("MPI_Recv", at + 600, done + 500, *(("MpiRecv", done + 100 * tag, (number - 1) % 3, 0, tag,
                                                  64 << 2 * (tag + step % 2)) for tag in range(3)))
        call("MPI_Allreduce", done + 600, 90_000, ("MpiCollectiveBegin", done + 600),
             ("MpiCollectiveEnd", 90_000, otf2.COLLECTIVE_OP_ALLREDUCE, 0, NONE, 8, 8))
        rank.reading(start + 95_000, 1, (step % 40) / 4 + number)


def play_rare_records(trace, ranks, at):
    first, second, third = ranks
    trace.define("IoRegularFile", 0, "out.dat", 1)
    trace.define("IoHandle", 0, "fd 3", 0, 0, otf2.IO_HANDLE_FLAG_NONE, NONE, NONE)
    first.IoOperationBegin(at, 0, otf2.IO_OPERATION_MODE_WRITE, otf2.IO_OPERATION_FLAG_NONE, 4096, 7)
    first.IoOperationComplete(at + 900, 0, 4096, 7)
    second.RmaPut(at, trace.define("RmaWin", 0, "halo", 0, otf2.RMA_WIN_FLAG_NONE), 2, 128, 4)
    second.RmaOpCompleteNonBlocking(at + 300, 0, 4)
    third.Enter(at, trace.region("report"), who="me", level=-3, ratio=0.5)
    third.Leave(at + 500, trace.region("report"))
    first.MpiIsend(at + 1000, 1, 0, 5, 10, 9), first.MpiIsendComplete(at + 1200, 9)
    second.MpiIrecvRequest(at + 800, 1), second.MpiIrecv(at + 1500, 0, 0, 5, 10, 1)
    first.MpiSend(at + 2000, 2, 0, 77, 1), second.MpiRecv(at + 2000, 2, 0, 78, 2)
    trace.markers = [(at, 10, otf2.MARKER_SCOPE_GLOBAL, 0, "the end")]
    trace.define("InterruptGenerator", 0, "timer", otf2.INTERRUPT_GENERATOR_MODE_TIME, otf2.BASE_DECIMAL, -6, 5)
    trace.define("CallingContext", 0, trace.region("main"), NONE, NONE)
    trace.define("CallingContext", 1, trace.region("poll"), NONE, 0)
    sampled = trace.location(1, 1)
    for i in range(100):
        sampled.CallingContextSample(5000 * i, i % 3 // 2, 2, 0)


def write_trace(folder):
    trace = Trace(folder, 10**9)
    for name, role in [("MPI_Send", otf2.REGION_ROLE_POINT2POINT), ("MPI_Recv", otf2.REGION_ROLE_POINT2POINT),
                       ("MPI_Allreduce", otf2.REGION_ROLE_COLL_ALL2ALL)]:
        trace.region(name, role, otf2.PARADIGM_MPI)
    for number, (name, mode, kind, occurrence) in enumerate([
            ("cycles", otf2.METRIC_ACCUMULATED_START, otf2.TYPE_UINT64, otf2.METRIC_SYNCHRONOUS),
            ("power", otf2.METRIC_ABSOLUTE_POINT, otf2.TYPE_DOUBLE, otf2.METRIC_ASYNCHRONOUS)]):
        trace.define("MetricMember", number, name, "", otf2.METRIC_TYPE_OTHER, mode, kind, otf2.BASE_DECIMAL, 0, "#")
        trace.define("MetricClass", number, [number], occurrence, otf2.RECORDER_KIND_CPU)
    ranks = trace.ranks(3)
    noise = random.Random(1)
    for step in range(N_STEPS):
        play_step(trace, ranks, step, [10_000 + noise.randrange(60_000) if 450 < step < 550 else 20_000 + 15_000 * number
                                       for number in range(3)])
    end = 100_000 * (N_STEPS + 1)
    play_rare_records(trace, ranks, end)
    for rank in ranks:
        rank.play(f"{end + 5000} -main")
    return trace.write()


def write_wide_profile(path):
    """Enough values for several chunks, metrics that are not sums, and a topology."""
    def call(i):
        return cube.Call(f"step_{i % 7}", site=("app.c", i + 1), time=[(i % 5 + rank % 4) / 8 for rank in range(256)],
                         visits=[i % 3 + 1] * 256, peak=[i + rank % 2 for rank in range(256)] if i < 3 else None)

    metrics = [cube.Metric("time"), cube.Metric("visits", dtype="UINT64", unit="occ"), cube.Metric("peak", dtype="MAXDOUBLE")]
    points = "".join(f'<coord locId="{i}">{i // 16} {i % 16}</coord>' for i in range(256))
    grid = f'<cart name="grid" ndims="2"><dim size="16"/><dim size="16"/>{points}</cart>'
    root = cube.Call("main", cube.Call("loop", *map(call, range(140))), call(0))
    return cube.Report(metrics, root, system=cube.machine(64, 4), topologies=grid).write(path)


def write_call_graph(path):
    path.write_text("events: Ir\nfl=a.c\nfn=main\n1 5\ncfn=f\ncalls=2 10\n2 70\ncfn=g\ncalls=1 20\n3 25\n"
                    "fn=f\n10 30\ncfn=g\ncalls=4 20\n11 40\nfn=g\n20 65\n")
    return path


def whole(*tables):
    return [["query", f"SELECT * FROM {table}"] for table in tables]


def digest(table, group, *columns):
    """Sums that change when any row does, and whatever the order of the rows."""
    mixed = " + ".join(f"{2 * i + 3} * coalesce({column}, -1)" for i, column in enumerate(columns))
    return ["query", f"SELECT {group}, count(*) AS n, sum(({mixed}) % 65521 * (({mixed}) % 65519)) AS digest "
                     f"FROM {table} GROUP BY {group}"]


PROFILE = [
    *whole("contexts", "locations", "system_nodes", "lines", "profile", "functions", "location_profile", "metrics"),
    *(["report", "--view", view, "--stats"] for view in ("top-down", "bottom-up", "flat")),
]
WIDE = [
    ["query", "SELECT name, aggregation, total FROM metrics WHERE origin = 'input'"],
    digest("location_profile WHERE metric IN ('time', 'visits', 'peak')", "metric", "context_id", "location_id",
           "CAST(8 * inclusive AS INTEGER)", "CAST(8 * exclusive AS INTEGER)"),
    ["report", "--depth", "2", "--stats", "-m", "time"],
    ["report", "--view", "flat", "--ranks", "3-9", "-m", "time", "-m", "peak"],
]
WAITS = [
    digest("waits", "pattern", "location_id", "start_ns", "end_ns", "cause_id", "context_id", "waited_ns"),
    digest("critical_path", "location_id", "start_ns", "end_ns", "cause_id"),
    ["query", "SELECT * FROM location_profile WHERE metric IN ('late_sender', 'wait_at_nxn', 'delay_latesender')"],
    ["analyze"],
]
TRACE = [
    *whole("trace", "contexts", "locations", "notes", "communicators", "communicator_members", "counter_definitions",
           "unmatched_messages", "io", "transfers", "markers", "attributes"),
    ["query", "SELECT * FROM location_profile WHERE metric IN ('time', 'visits', 'cycles')"],
    ["query", "SELECT * FROM slices WHERE start_ns <= 50000120 AND end_ns > 50000120"],
    digest("slices", "location_id", "context_id", "depth", "start_ns", "end_ns"),
    digest("samples", "location_id", "context_id", "time_ns"),
    digest("messages", "sender", "receiver", "send_ns", "recv_ns", "bytes", "tag", "send_complete_ns", "recv_post_ns"),
    digest("collectives", "operation", "location_id", "context_id", "start_ns", "end_ns", "bytes_sent"),
    digest("counters", "metric", "location_id", "time_ns", "CAST(4 * value AS INTEGER)"),
    *([*view, *span] for span in RANGES for view in (
        ["report", "-m", "time", "-m", "visits", "-m", "cycles"], ["report", "--view", "matrix"],
        ["report", "--view", "messages", "--by", "size"], ["report", "--view", "messages", "--by", "tag"])),
    ["report", "--view", "messages", "--list", "slowest", "--limit", "3"],
    ["report", "--view", "stacks", "--at", "50000120ns"],
]


def ask(hpcview, database, question):
    """A table comes as its columns. Of `analyze` only the figures count, since its advice may improve."""
    answer = hpcview.json(question[0], database, *question[1:])
    if question == ["analyze"]:
        return {key: answer[key] for key in ("wait_states", "critical_path_seconds")}
    return {column: [row[column] for row in answer] for column in answer[0]} if answer else {}


def unpack(kept, folder):
    path = folder / kept.stem
    path.write_bytes(lzma.decompress(kept.read_bytes()))
    return path


def keep(folder, scratch):
    hpcview = Hpcview(scratch)
    trace = write_trace(scratch / "trace")
    profile = write_worked_example(scratch / "profile")
    (profile.parent / "w.c").write_text("".join(f"statement_{line} ();\n" for line in range(1, 31)))
    commands = {
        "trace": (["import", trace], TRACE + WAITS),
        "analysed": (["import", trace, "--analyze"], WAITS),
        "profile": (["import", profile, "-I", profile.parent], PROFILE),
        "wide": (["import", write_wide_profile(scratch / "profile.cubex")], WIDE),
        "call-graph": (["import", write_call_graph(scratch / "callgrind.out")], [*whole("functions", "profile")]),
        "comparison": (["diff", scratch / "profile.hpcdb", scratch / "profile.hpcdb"], [*whole("functions")]),
    }
    folder.mkdir(parents=True)
    for name, (command, questions) in commands.items():
        database = scratch / f"{name}.hpcdb"
        hpcview.run(*command, "-o", database)
        (folder / f"{name}.hpcdb.xz").write_bytes(lzma.compress(database.read_bytes()))
        (folder / f"{name}.jsonl").write_text("".join(
            json.dumps([question, ask(hpcview, database, question)], separators=(",", ":")) + "\n" for question in questions))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        keep(Path(sys.argv[1]), Path(temporary))
