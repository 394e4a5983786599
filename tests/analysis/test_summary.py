"""`hpcview analyze`: planted faults must come first among the findings, and a healthy run must have none."""

import csv
import io

import _otf2 as otf2
import pytest
from support import tau
from support.cube import Call, Metric, Report, group, location, machine, node
from support.otf2_fixture import NONE, Trace
from support.profiles import write_worked_example
from support.program import CHECKOUT


class Program:
    """Plays an MPI program on four ranks, each with its own clock. A tick is a millisecond."""

    def __init__(self, folder):
        self.trace = Trace(folder, ticks_per_second=1000)
        self.ranks = self.trace.ranks(4)
        self.now = [0] * 4
        self.sent = {}

    def call(self, rank, name, end, *records, **region):
        number = self.trace.region(name, **region)
        self.ranks[rank].Enter(self.now[rank], number)
        for record, *fields in records:
            getattr(self.ranks[rank], record)(*fields)
        self.ranks[rank].Leave(end, number)
        self.now[rank] = end

    def mpi(self, rank, name, end, *records):
        self.call(rank, name, end, *records, paradigm=otf2.PARADIGM_MPI, file="MPI", line=0)

    def work(self, name, *times, **region):
        for rank, time in enumerate(times):
            if time:
                self.call(rank, name, self.now[rank] + time, **{"line": 42, **region})

    def send(self, rank, to, tag=0, until=0):
        self.sent[rank, to, tag] = self.now[rank]
        self.mpi(rank, "MPI_Send", max(self.now[rank], until) + 1, ("MpiSend", self.now[rank], to, 0, tag, 800))

    def receive(self, rank, sender, tag=0, transfer=1):
        end = max(self.now[rank], self.sent[sender, rank, tag]) + transfer
        self.mpi(rank, "MPI_Recv", end, ("MpiRecv", end, sender, 0, tag, 800))

    def collective(self, name, operation, root=NONE):
        last = max(self.now) if root == NONE else self.now[root]
        for rank in range(4):
            end = max(self.now[rank], last) + 1
            self.mpi(rank, name, end, ("MpiCollectiveBegin", self.now[rank]),
                     ("MpiCollectiveEnd", end, operation, 0, root, 8, 8))

    def allreduce(self):
        self.collective("MPI_Allreduce", otf2.COLLECTIVE_OP_ALLREDUCE)

    def ring(self, transfer=1):
        for rank in range(4):
            self.send(rank, (rank + 1) % 4)
        for rank in range(4):
            self.receive(rank, (rank - 1) % 4, transfer=transfer)

    def play(self, fault):
        for step in range(4):
            self.work("solve", 100, 101, 99, 100)
            self.ring()
            fault(self, step)
            self.allreduce()
        for rank, end in zip(self.ranks, self.now):
            rank.play(f"{end} -main")
        return self.trace.write()


def overloaded(program, _):
    program.work("chemistry", 0, 0, 80, 0)


def late_sender(program, _):
    program.work("pack", 0, 60, 0, 0)
    program.ring()


def late_receiver(program, _):
    program.work("unpack", 0, 0, 0, 70)
    for rank in range(3):
        program.send(rank, 3, until=program.now[3])
        program.receive(3, rank)


def late_root(program, _):
    program.work("read_input", 90, 0, 0, 0)
    program.collective("MPI_Bcast", otf2.COLLECTIVE_OP_BCAST, root=0)


def wandering(program, step):
    program.work("refine", *(80 * (rank == step) for rank in range(4)))


def pipeline(program, _):
    for rank in range(4):
        if rank > 0:
            program.receive(rank, rank - 1, tag=1)
        program.work("sweep", *(50 * (other == rank) for other in range(4)))
        if rank < 3:
            program.send(rank, rank + 1, tag=1)


def wrong_order(program, _):
    for sender, receiver in ((0, 1), (2, 3)):
        program.send(sender, receiver, tag=1)
        program.work("prepare", *(60 * (rank == sender) for rank in range(4)))
        program.send(sender, receiver, tag=2)
        program.receive(receiver, sender, tag=2)
        program.receive(receiver, sender, tag=1)


def slow_network(program, _):
    program.ring(transfer=60)


def output(program, _):
    program.work("fwrite", 60, 60, 60, 60, role=otf2.REGION_ROLE_FILE_IO)


def brief(summary):
    return [(finding["kind"], finding["function"], finding["ranks"]) for finding in summary["findings"]]


@pytest.mark.parametrize("fault, first, words", [
    (overloaded, ("delay", "chemistry", "rank 2"), "all-to-all"),
    (late_sender, ("delay", "pack", "rank 1"), "240 ms on rank 1, and no time on the others"),
    (late_receiver, ("delay", "unpack", "rank 3"), "late receivers"),
    (late_root, ("delay", "read_input", "rank 0"), "root of a broadcast"),
    (wandering, ("delay", "refine", None), "80.0 ms on every rank"),
    (pipeline, ("serialisation", "sweep", None), "passed on"),
    (wrong_order, ("late_sender_wrong_order", "MPI_Recv", None), "sent earlier"),
    (slow_network, ("transfer", "MPI_Recv", None), "instant transfers"),
    (output, ("io", "fwrite", None), "16 calls of 60.0 ms"),
])
def test_a_planted_fault_is_the_first_finding(hpcview, tmp_path, fault, first, words):
    summary = hpcview.json("analyze", Program(tmp_path).play(fault))
    assert brief(summary)[0] == first and words in summary["findings"][0]["evidence"]
    assert len(summary["findings"]) == 1 or fault is wrong_order


def test_a_healthy_trace_has_no_findings(hpcview, tmp_path):
    summary = hpcview.json("analyze", Program(tmp_path).play(lambda *_: None))
    assert summary["findings"] == [] and summary["efficiency"]["parallel"] > 0.95


def test_faults_are_ranked_by_what_they_could_save(hpcview, tmp_path):
    def both(program, _):
        program.work("minor", 40, 0, 0, 0)
        program.allreduce()
        overloaded(program, _)

    path = Program(tmp_path).play(both)
    summary = hpcview.json("analyze", path)
    assert brief(summary) == [("delay", "chemistry", "rank 2"), ("delay", "minor", "rank 0")]
    # Spreading 80 ms over four ranks saves 60 ms in each of four steps.
    assert summary["findings"][0]["saving"] == pytest.approx(0.24, rel=0.02)
    assert summary["findings"][0]["place"] == "app.c:42"
    assert summary["critical_path_seconds"] == pytest.approx(summary["elapsed_seconds"])
    assert summary["mpi_calls"][0]["waiting"] == pytest.approx(summary["wait_states"]["wait_at_nxn"])
    assert summary["mpi"]["imbalance"] + summary["mpi"]["transfer"] == pytest.approx(summary["mpi"]["time"])
    assert [row["name"] for row in summary["critical_path_hotspots"][:3]] == ["solve", "chemistry", "minor"]

    text = hpcview.run("analyze", path).stdout
    assert "1. chemistry on rank 2 makes the other ranks wait" in text and "2. minor on rank 0" in text
    rows = {(row["section"], row["key"]): row for row in csv.DictReader(io.StringIO(
        hpcview.run("analyze", path, "--format", "csv").stdout))}
    assert float(rows["wait_states", "wait_at_nxn"]["value"]) == summary["wait_states"]["wait_at_nxn"]


def test_the_example_names_radiation(hpcview):
    summary = hpcview.json("analyze", CHECKOUT / "data/example")
    assert ("delay", "radiation", "rank 2") in brief(summary)
    assert [summary["efficiency"][key] for key in ("load_balance", "communication", "parallel")] == pytest.approx(
        [0.282, 0.159, 0.045], abs=0.001)
    assert len(summary["transfers"]) == len(summary["critical_path_segments"]) == 5


@pytest.fixture
def profile(hpcview, tmp_path):
    def profile(*calls, system, counters=(), **main):
        metrics = [Metric("time"), *(Metric(name, unit="#") for name in counters)]
        report = Report(metrics, Call("main", *calls, **main), system=system)
        return hpcview.json("analyze", report.write(tmp_path / "profile.cubex"))
    return profile


def mpi(name, *times):
    return Call(name, paradigm="mpi", mod="MPI", time=times)


def test_a_profile_gives_what_its_data_allows(profile):
    summary = profile(mpi("MPI_Init", 1, 1, 1), Call("solve", time=[5, 3, 4]), mpi("MPI_Recv", 5, 7, 6), system=machine(3))
    assert summary["efficiency"] == pytest.approx(
        {"parallel": 0.4, "load_balance": 0.8, "communication": 0.5, "serialisation": None, "transfer": None})
    assert summary["mpi"] == pytest.approx({"wait_rate": 0.6, "time": 18, "imbalance": 3, "transfer": 15})
    assert summary["elapsed_seconds"] == 11 and summary["critical_path_seconds"] is None
    assert set(summary["wait_states"].values()) == {None}
    assert brief(summary) == [("mpi", "MPI_Recv", None), ("imbalance", "solve", "rank 0")]


def test_ranks_with_different_jobs_can_be_in_balance(profile):
    assert not profile(Call("ocean", time=[9, 0]), Call("air", time=[0, 9]), mpi("MPI_Recv", 0.1, 0.1),
                       system=machine(2))["findings"]


def test_unlike_times_are_given_as_a_range(profile):
    summary = profile(Call("solve", time=[1, 3, 9, 2]), mpi("MPI_Recv", 8, 6, 0, 7), system=machine(4))
    assert "9.00 s on rank 2, and 1.00 s to 3.00 s on the others" in summary["findings"][0]["evidence"]


def test_the_rank_that_works_most_is_named_without_a_finding(hpcview, tmp_path):
    def analyze(*times):
        calls = Call("solve", time=times), mpi("MPI_Recv", *(101 - time for time in times))
        report = Report([Metric("time")], Call("main", *calls), system=machine(3))
        return hpcview.run("analyze", report.write(tmp_path / f"{times[0]}.cubex")).stdout

    uneven = analyze(96, 100, 97)
    assert "rank 1 works most" in uneven and "Nothing was found" in uneven
    assert "works most" not in analyze(100, 100, 100)


def test_a_hotspot_has_its_hottest_line_over_all_call_paths(hpcview, tmp_path):
    found = {row["name"]: (row["place"].rpartition("/")[2], row["detail"])
             for row in hpcview.json("analyze", write_worked_example(tmp_path))["hotspots"]}
    assert found == {"h": ("w.c:6", "100.0% on one line"), "g": ("w.c:11", "100.0% on one line"),
                     "sq": ("w.h:3", "100.0% on one line"), "main": ("w.c:25", "57.1% on one line")}


def test_samples_show_the_hotspots_within_a_timer(hpcview, tmp_path):
    rows = {"main": [1, 100, 100], "main => [CONTEXT] main": [8, 0, 80], "[CONTEXT] main": [8, 0, 80]}
    for line, cost in ((7, 20), (9, 60)):
        sample = f"[SAMPLE] solve [{{k.c}} {{{line}}}]"
        rows[sample] = rows[f"main => [CONTEXT] main => {sample}"] = [cost // 10, cost, cost]
    (tmp_path / "profile.0.0.0").write_text(tau.profile_text(rows))
    summary = hpcview.json("analyze", tmp_path)
    assert [row["name"] for row in summary["hotspots"]] == ["main"]
    assert [(row["name"], row["place"], row["detail"], row["exclusive"]) for row in summary["sampled_hotspots"]] == [
        ("solve", "k.c:9", "75.0% on one line", pytest.approx(80e-6))]


def test_joining_a_thread_is_not_useful(profile):
    summary = profile(Call("solve", time=[2, 8]), Call("pthread_join", paradigm="pthread", time=[6, 0]), system=machine(1, 2))
    assert summary["efficiency"]["parallel"] == pytest.approx(5 / 8)


def test_threads(profile):
    def omp(name, role, *inside, **values):
        return Call(f"!$omp {name}", *inside, paradigm="openmp", role=role, **values)

    summary = profile(Call("setup", time=[2, 0, 0, 0]), omp("parallel", "parallel", omp(
        "for", "loop", Call("cell", time=[4, 4, 8, 4]), omp("barrier", "implicit barrier", time=[4, 4, 0, 4]))),
        system=machine(1, 4))
    assert summary["threading"] == {"parallel": 8, "serial": 2}
    assert {key: value for key, value in summary["utilisation"].items() if value} == {
        "useful": 22, "computation": 22, "waiting": 18, "thread_barriers": 12, "idle_threads": 6}
    assert [(f["kind"], f["function"], f["saving"]) for f in summary["findings"]] == [
        ("thread_imbalance", "cell", 3), ("serial", "setup", 1.5)]
    assert "thread 2" in summary["findings"][0]["evidence"]


def test_sampled_paths_take_after_their_callers(profile):
    def frame(name, *inside, time=None):
        return Call(name, *inside, paradigm="sampling", time=time)

    summary = profile(frame("solve", frame("sin", time=[6, 6])), frame("PMPI_Wait", frame("poll_queue", frame(
        "malloc", time=[4, 4]))), system=machine(2))
    assert (summary["utilisation"]["useful"], summary["mpi_calls"][0]["name"], summary["mpi"]["time"]) == (12, "PMPI_Wait", 8)


def test_gpu(profile):
    system = node("machine", "machine", group(0, location(0, 0) + location(1, 1, kind="gpu")))
    summary = profile(Call("assemble", time=[8, 0]), Call("cudaDeviceSynchronize", paradigm="cuda", time=[2, 0]),
                      Call("saxpy", paradigm="cuda", mod="CUDA_KERNEL", time=[0, 2]), system=system)
    assert (summary["gpu"]["busy"], summary["gpu"]["idle"], summary["utilisation"]["gpu"]) == (2, 8, 2)
    assert summary["gpu_kernels"][0]["name"] == "saxpy" and brief(summary) == [("gpu_idle", "assemble", None)]


def test_counters(profile):
    counters = {"instructions": 100, "cycles": 400, "PAPI_LD_INS": 50, "PAPI_L3_TCM": 10, "PAPI_L3_TCA": 40,
                "topdown-retiring": 1, "topdown-bad-spec": 0.5, "topdown-fe-bound": 0.5, "topdown-be-bound": 8}
    summary = profile(Call("gather", time=[2, 2], **{name: [n, n] for name, n in counters.items()}),
                      system=machine(1, 2), counters=counters)
    assert (summary["processor"]["CPI"], summary["instruction_mix"], summary["caches"]) == (
        4, {"load_share": 0.5}, {"L3_miss_ratio": 0.25})
    assert summary["top_down"] == {"retiring": 0.1, "back_end_bound": 0.8, "front_end_bound": 0.05, "bad_speculation": 0.05}
    assert summary["memory_bandwidth"] == pytest.approx({"run": 640, "thread": 320})
    assert brief(summary) == [("stalls", "gather", None)]


def test_a_run_without_time_is_not_called_healthy(hpcview, tmp_path):
    path = Report([Metric("faults", unit="#")], Call("main", faults=[1, 2])).write(tmp_path / "run.cubex")
    assert "Findings need the time" in hpcview.run("analyze", path).stdout


def test_scalascas_own_results_are_read(hpcview, corpus):
    summary = hpcview.json("analyze", corpus / "cube/scout-bigendian/data/scout.cubex")
    assert summary["wait_states"]["late_sender"] == pytest.approx(3.65, abs=0.005)
    assert summary["critical_path_seconds"] == pytest.approx(30.2, abs=0.05) and not summary["findings"]


def test_a_remapped_profile_is_summarised_as_its_original(hpcview, corpus):
    raw, remapped = (hpcview.json("analyze", corpus / f"cube/fdtd-{name}/data/{name}.cubex") for name in ("profile", "summary"))
    for card in ("utilisation", "efficiency", "mpi", "threading"):
        assert remapped[card] == pytest.approx(raw[card], abs=1e-4)
    assert brief(raw)[0][0] == "instrumentation"
    assert "without idle threads" in hpcview.run("analyze", corpus / "cube/fdtd-summary").stdout


def test_a_late_master_is_not_serial_time(hpcview, corpus):
    summary = hpcview.json("analyze", corpus / "otf2/scorep6-omp-tasks-io")
    assert summary["threading"]["parallel"] == pytest.approx(0.0685, abs=0.0005)
    assert summary["utilisation"]["idle_threads"] == pytest.approx(0.046, abs=0.001)
    assert brief(summary)[0][0] == "thread_imbalance"


def test_samples_name_the_cause(hpcview, corpus):
    found = brief(hpcview.json("analyze", corpus / "otf2/scorep6-sampling"))
    assert [finding for finding in found if finding[0] == "delay"] == [("delay", "radiation", "rank 2")]


def test_time_between_calls_is_lost(hpcview, corpus):
    summary = hpcview.json("analyze", corpus / "otf2/apex-renamed-tasks")
    assert summary["efficiency"]["parallel"] == pytest.approx((130 + 209) / 2 / 551, abs=0.005)


def test_missing_records_are_not_zeros(hpcview, corpus):
    summary = hpcview.json("analyze", corpus / "otf2/eztrace-heat-4-nonblocking")
    assert summary["delay_costs"]["delay_latesender"] is None
    assert summary["mpi"]["imbalance"] >= summary["wait_states"]["wait_at_nxn"] > 0
