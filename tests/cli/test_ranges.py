"""--from and --to, the summaries of `report`, and the Chrome export."""

import json
from collections import Counter

import pytest
from support.otf2_fixture import Imported, Trace


@pytest.fixture
def run(tmp_path):
    """Ranks 0 and 1 wait for rank 2, which is late; its second message is never received."""
    trace = Trace(tmp_path / "trace")
    first, second, late = trace.ranks(3)
    for rank, arrival in ((first, 7), (second, 9)):
        rank.play("1 +work, 2 -work, 2 +MPI_Recv")
        rank.MpiRecv(arrival, 2, 0, 5, 1000)
        rank.play(f"{arrival} -MPI_Recv, 10 -main")
    late.play('1 +work, 2 +work, 4 -work, 5 -work, 5 +say "x"')
    late.MpiSend(6, 0, 0, 5, 1000), late.MpiSend(6, 0, 0, 6, 16), late.MpiSend(7, 1, 0, 5, 1000)
    late.play('8 -say "x", 10 -main')
    return trace.write()


def report(hpcview, run, options, *columns):
    return [tuple(row[column] for column in columns) for row in hpcview.json("report", run, *options.split())]


def test_trees_and_functions_of_a_range(hpcview, run):
    assert report(hpcview, run, "--from 1.5s --to 3s --ranks 2", "path", "time (exclusive)")[2:4] == [
        ("main > work", 0.5), ("main > work > work", 1)]
    assert report(hpcview, run, "--view functions --from 2s --to 6s", "name", "exclusive", "inclusive", "calls") == [
        ("MPI_Recv", 8, 8, 2), ("work", 3, 3, 1), ('say "x"', 1, 1, 1), ("main", 0, 12, 0)]
    assert ("hot", 5 + 1) in report(hpcview, run, "--view functions --by group --group hot=w*", "name", "inclusive")
    assert "ranks 0-2, 2 s – 6 s" in hpcview.run("report", run, "--from", "2s", "--to", "6s").stdout


def test_functions_and_processes_of_a_profile(hpcview, worked_example):
    assert report(hpcview, worked_example, "--view functions", "name", "exclusive", "calls")[0] == ("h", 64, None)
    assert sum(cost for (cost,) in report(hpcview, worked_example, "--view processes", "exclusive")) == 127


def test_similar_processes_share_a_row(hpcview, run):
    rows = report(hpcview, run, "--view processes --by function --limit 2", "members", "count", "name", "exclusive")
    assert ("0-1", 2, "MPI_Recv", 6) in rows and ("2", 1, "work", 4) in rows


def test_messages(hpcview, run):
    assert report(hpcview, run, "--view matrix", "sender", "receiver", "count", "bytes", "received",
                  "bytes_per_second") == [(2, 0, 2, 1016, 1, 1000), (2, 1, 1, 1000, 1, 500)]
    assert report(hpcview, run, "--view matrix --per node --to 7s", "sender", "count") == [("n1", 2)]
    assert report(hpcview, run, "--view messages", "size", "count") == [(16, 1), (512, 2)]
    assert "512 B to <1 KiB" in hpcview.run("report", run, "--view", "messages").stdout
    assert report(hpcview, run, "--view messages", "name")[1] == ("512 B to <1.02 kB",)
    assert report(hpcview, run, "--view messages --by communicator", "name", "count") == [("comm 0", 3)]
    assert report(hpcview, run, "--view messages --list slowest", "receiver", "seconds") == [(1, 2), (0, 1)]
    assert report(hpcview, run, "--view messages --at 8s", "tag", "state") == [(6, "no receive recorded"), (5, "delivered")]


def test_stacks(hpcview, run):
    assert report(hpcview, run, "--view stacks --at 3s", "depth", "name", "count", "ranks")[1:] == [
        (1, "main", 3, "0-2"), (2, "MPI_Recv", 2, "0-1"), (2, "work", 1, "2"), (3, "work", 1, "2")]
    for options, moment in (("--from 3s --to 9s", "3s"), ("--from 1s --at 3s", "3s"), ("", "5s")):
        assert (report(hpcview, run, f"--view stacks {options}", "name", "ranks")
                == report(hpcview, run, f"--view stacks --at {moment}", "name", "ranks"))
    assert "2: [0-1]" in hpcview.run("report", run, "--view", "stacks", "--at", "3s").stdout


@pytest.mark.parametrize("options, status, message", [
    ("--from 3s --to 3s", 2, "the range is empty"),
    ("--to 0", 2, "the range is empty"),
    ("--from 3", 2, "is not a time"),
    ("--from 11s", 1, "lasts from 0 ns to 10 s"),
    ("--view stacks --to 2s --at 3s", 2, "outside the range"),
    ("--view stacks --at 11s", 1, "after the trace"),
    ("--view matrix --by tag", 2, "are for --view messages"),
    ("--view functions --depth 1", 2, "not for --view functions"),
    ("--at 1s", 2, "--at is for"),
])
def test_refusals(hpcview, run, options, status, message):
    done = hpcview.run("report", run, *options.split(), status=status)
    assert message in done.stderr and done.stdout == ""


def test_a_profile_has_no_time(hpcview, worked_example):
    for command in (["report", "--from", "1s"], ["report", "--view", "matrix"], ["export", "--format", "chrome", "-o-"]):
        assert "a trace" in hpcview.run(*command, worked_example, status=1).stderr


def export_chrome(hpcview, run, *options):
    """The slices as (process, name, begin, end) in seconds, and the other events."""
    events = json.loads(hpcview.run("export", run, "--format", "chrome", "-o", "-", *options).stdout)["traceEvents"]
    stacks, slices = {}, []
    for event in events:
        if event["ph"] == "B":
            stacks.setdefault(event["tid"], []).append(event)
        elif event["ph"] == "E":
            begin = stacks[event["tid"]].pop()
            slices.append((begin["pid"], begin["name"], begin["ts"] / 1e6, event["ts"] / 1e6))
    assert not any(stacks.values())
    return slices, [event for event in events if event["ph"] not in "BE"]


def test_chrome(hpcview, run):
    slices, others = export_chrome(hpcview, run, "--from", "3s", "--to", "7.5s", "--ranks", "0,2")
    assert slices == [(1, "MPI_Recv", 3, 7), (1, "main", 3, 7.5), (3, "work", 3, 4), (3, "work", 3, 5),
                      (3, 'say "x"', 5, 7.5), (3, "main", 3, 7.5)]
    assert [(event["ph"], event["pid"], event["ts"]) for event in others if event["ph"] in "sf"] == [
        ("s", 3, 6e6), ("f", 1, 7e6)]
    assert [event["args"]["name"] for event in others if event["name"] == "process_name"] == ["Rank 0", "Rank 2"]
    assert "work" not in [name for _, name, _, _ in export_chrome(hpcview, run, "--drop", "work")[0]]


@pytest.mark.parametrize("case, metrics", [
    ("otf2/scorep6-heat-8", ["time", "visits", "mpi", "comp", "mpi_collective"]),
    ("otf2/scorep7-pingpong-papi", ["time", "PAPI_TOT_CYC"]),
    ("otf2/scorep6-sampling", ["time", "samples"]),
    ("hpctoolkit/xml20-pop-traces", ["trace time"]),
    ("hpctoolkit/v4-openmp-traces", ["trace time"]),
])
def test_two_halves_of_a_real_run_make_the_whole(hpcview, corpus, case, metrics):
    run = Imported(hpcview, corpus / case)
    ((middle,),) = run.rows("SELECT ((start_ns + end_ns) * 3 / 4) || 'ns' FROM trace")
    options = [word for metric in metrics for word in ("-m", metric)]

    def costs(*scope):
        rows = hpcview.json("report", run.database, *options, *scope)
        return Counter({(row["id"], metric): row[f"{metric} (inclusive)"] for metric in metrics for row in rows})

    early, late, whole = costs("--to", middle), costs("--from", middle), costs()
    assert 0 < early[0, metrics[0]] < whole[0, metrics[0]]
    assert {key: early[key] + late[key] for key in whole} == pytest.approx(dict(whole), rel=1e-6, abs=1e-5)

    slices, others = export_chrome(hpcview, run.database)
    assert slices and run.rows("SELECT messages, counter_readings FROM trace") == [
        tuple(sum(event["ph"] == phase for event in others) for phase in "fC")]


def test_a_sampled_metric_is_blank_in_a_range(hpcview, corpus):
    run = corpus / "hpctoolkit/v4-openmp-traces"
    assert hpcview.json("report", run, "--from", "1ms", "--depth", "0")[0]["trace time (inclusive)"] > 0
    done = hpcview.run("report", run, "--from", "1ms", "-m", "CPUTIME (sec)", "--stats", "--format", "json")
    assert "known only for the whole run" in done.stderr
    assert {value for row in json.loads(done.stdout) for key, value in row.items() if "CPUTIME" in key} == {None}
    hpcview.run("export", run, "--from", "1ms", "-m", "CPUTIME (sec)", "--format", "folded", "-o-", status=1)


def test_a_json_file_gets_a_chrome_trace(hpcview, run, tmp_path):
    hpcview.run("export", run, "-o", tmp_path / "trace.json")
    assert "traceEvents" in (tmp_path / "trace.json").read_text()
