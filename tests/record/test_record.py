"""`hpcview record` and perf.data, with the real perf, Open MPI and EZTrace."""

import os
import re
import shutil
import signal
import subprocess

import pytest

from support.odd import ODD
from support.recording import PROGRAMS, build, need_perf

MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca", "pml", "ob1", "--mca",
          "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo", "--mca", "mpi_yield_when_idle", "1", "-np", "3"]
CLOCK = "metric LIKE 'cpu-clock%'"


@pytest.fixture(scope="module")
def hotspot(tmp_path_factory):
    return build(tmp_path_factory.mktemp("programs"), "hotspot")


@pytest.fixture(scope="module")
def ring(tmp_path_factory):
    return build(tmp_path_factory.mktemp("programs"), "ring", "mpicc.openmpi")


def check_hotspot(hpcview, run):
    total = hpcview.value(run, f"SELECT inclusive FROM profile WHERE context_id = 0 AND {CLOCK}")
    (top,) = hpcview.rows(run, f"SELECT * FROM lines WHERE {CLOCK} ORDER BY exclusive DESC LIMIT 1")
    assert "@line" in (PROGRAMS / "hotspot.c").read_text().splitlines()[top["line"] - 1] and top["exclusive"] > total / 3
    path = hpcview.rows(run, "SELECT kind, name FROM contexts JOIN profile ON context_id = id "
                             f"WHERE {CLOCK} AND inclusive > {total / 3} ORDER BY id")
    assert [row["name"] if row["kind"] != "loop" else "loop" for row in path if row["kind"] != "line"][-5:] == [
        "work", "loop", "hotspot", "loop", "refine"]
    assert hpcview.value(run, "SELECT count(DISTINCT location_id) FROM samples JOIN contexts ON id = context_id "
                              "WHERE name = 'refine'") == 2


def test_a_threaded_program(hpcview, hotspot, tmp_path):
    need_perf()
    done = hpcview.run("record", "-e", "CPUTIME@1000", "-e", "page-faults@10", "env", hotspot, "-o", "two words", status=2,
                       cwd=tmp_path)
    assert done.stdout == "two words\n" and os.listdir(tmp_path) == ["env.hpcdb"]
    run = tmp_path / "env.hpcdb"
    assert hpcview.value(run, "SELECT count(*) FROM contexts WHERE name = 'work' AND depth < 3") == 0
    check_hotspot(hpcview, run)
    assert hpcview.value(run, "SELECT inclusive FROM profile WHERE context_id = 0 AND metric LIKE 'page-faults%'") % 10 == 0
    assert hpcview.value(run, "SELECT count(*) FROM sources JOIN strings ON id = file_id WHERE text LIKE '%/hotspot.c'") == 1


def test_perf_data_and_its_text(hpcview, hotspot, tmp_path):
    need_perf()
    data = tmp_path / "perf.data"
    subprocess.run(["perf", "record", "-qN", "--no-bpf-event", "-e", "cpu-clock:u", "-F", "500", "--call-graph", "dwarf",
                    "-o", data, hotspot], stdout=subprocess.DEVNULL, check=True)
    check_hotspot(hpcview, tmp_path)
    with open(tmp_path / "text", "w") as text:
        subprocess.run(["perf", "script", "-i", data], stdout=text, check=True)
    check_hotspot(hpcview, tmp_path / "text")

    assert "needs perf" in hpcview.run("import", data, "-o", tmp_path / "x", status=1, env={"PATH": "/none"}).stderr
    data.write_bytes(data.read_bytes()[:2000])
    assert f"{data}: truncated" in hpcview.refusal(data)


def test_delay_and_duration(hpcview, hotspot, tmp_path):
    need_perf()
    for option in (("--delay", "1000"), ("--duration", "1ms")):
        done = hpcview.run("record", "-o", tmp_path / "run.hpcdb", "-e", "page-faults@1", "--call-graph", "none", *option,
                           "--", "sh", "-c", f"sleep 0.4; {hotspot} done", status=1)
        assert done.stdout == "done\n"
        assert hpcview.value(tmp_path / "run.hpcdb", "SELECT count(*) FROM locations WHERE name LIKE 'hotspot%'") == 0


def test_a_signal_goes_to_the_program_and_the_run_is_kept(hpcview, tmp_path):
    need_perf()
    with hpcview.start("record", "-o", tmp_path / "run.hpcdb", "--", "sh", "-c", "echo; exec sleep 100") as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(timeout=60) == 128 + signal.SIGTERM
    assert "hpcview record" in hpcview.run("info", tmp_path / "run.hpcdb").stdout
    assert hpcview.rows(tmp_path / "run.hpcdb", "SELECT * FROM properties WHERE key = 'input'") == []


def test_ranks_share_a_folder(hpcview, ring, tmp_path):
    need_perf()
    folder = tmp_path / "ranks"
    folder.mkdir()
    (folder / "rank-000007.perf.gz").write_text("of an earlier, larger run")
    subprocess.run([*MPIRUN, hpcview.program, "record", "-o", folder, "--call-graph", "fp", "--", ring],
                   env=hpcview.environment, check=True)
    assert hpcview.value(folder, "SELECT group_concat(DISTINCT rank) FROM locations") == "0,1,2"
    assert hpcview.value(folder, "SELECT group_concat(DISTINCT rank) FROM samples JOIN contexts c ON c.id = context_id "
                                 "JOIN locations l ON l.id = location_id WHERE c.name = 'straggle'") == "2"
    (folder / "rank-000001.perf.gz").unlink()
    assert "first rank 1 (missing_rank: 1)" in hpcview.run("query", folder, "SELECT 1").stderr


def test_mpi_calls_are_traced(hpcview, ring, tmp_path):
    hpcview.run("record", "--mpi", "-o", tmp_path / "run.hpcdb", "--", *MPIRUN, ring)
    assert [tuple(row.values()) for row in hpcview.rows(
        tmp_path / "run.hpcdb", "SELECT s.rank AS a, r.rank AS b, count(*), sum(bytes) FROM messages JOIN locations s "
        "ON s.id = sender JOIN locations r ON r.id = receiver GROUP BY 1, 2")] == [(0, 1, 2, 200), (1, 2, 2, 200), (2, 0, 2, 200)]


@pytest.fixture
def odd_folder(hpcview, tmp_path):
    (tmp_path / ODD).mkdir()
    hpcview.environment["TMPDIR"] = str(tmp_path / ODD)
    return tmp_path / ODD


@pytest.mark.parametrize("output", [f"{ODD}.hpcdb", f"{ODD}.ranks/"], ids=["database", "folder"])
def test_odd_paths(hpcview, hotspot, odd_folder, output):
    need_perf()
    program = shutil.copy(hotspot, odd_folder / ODD)
    hpcview.run("record", "-e", "CPUTIME@1000", "-o", f"{odd_folder}/{output}", "--", program, cwd=odd_folder, errors="replace")
    check_hotspot(hpcview, odd_folder / output)
    assert sorted(os.listdir(odd_folder)) == [ODD, output.rstrip("/")]


@pytest.mark.parametrize("kind", ["odd", "link", "script"])
def test_mpi_calls_are_traced_whatever_the_path(hpcview, ring, odd_folder, kind):
    program = odd_folder / f"{ODD}$(touch ran)" if kind == "odd" else odd_folder.with_name(kind)
    if kind == "odd":
        shutil.copy(ring, program)
    elif kind == "link":
        program.symlink_to(ring)
    else:
        program.write_text(f"#!/bin/sh\nexec '{ring}'\n")
        program.chmod(0o755)
    run = odd_folder / f"{ODD}.hpcdb"
    done = hpcview.run("record", "--mpi", "-o", run, "--", *MPIRUN, program, cwd=odd_folder, errors="replace")
    assert "Unable to run" not in done.stdout + done.stderr and not (odd_folder / "ran").exists()
    assert hpcview.value(run, "SELECT sum(bytes) FROM messages") == 600


def test_srun_gives_the_rank(hpcview, tmp_path):
    need_perf()
    step = {"SLURM_JOB_ID": "1", "SLURM_PROCID": "4", "SLURM_STEP_NUM_TASKS": "5"}
    hpcview.run("record", "true", env=step, cwd=tmp_path)
    assert os.listdir(tmp_path / "true.recording") == ["rank-000004.perf.gz"]
    assert "-o DIR" in hpcview.run("record", "-o", "run.hpcdb", "true", env=step, cwd=tmp_path, status=2).stderr


def test_what_is_wrong_is_said_before_the_program_runs(hpcview, tmp_path):
    def refusal(*options, status=1, **env):
        done = hpcview.run("record", *options, "--", shutil.which("echo"), "ran", status=status, env=env, cwd=tmp_path)
        assert done.stdout == "" and os.listdir(tmp_path) == ["tools"]
        return done.stderr

    perf = tmp_path / "tools/perf"
    perf.parent.mkdir()
    assert "linux-perf" in refusal(PATH=str(perf.parent))
    assert "package is eztrace" in refusal("--mpi", PATH=str(perf.parent))
    perf.write_text("#!/bin/sh\necho 'Consider adjusting /proc/sys/kernel/perf_event_paranoid setting' >&2; exit 255\n")
    perf.chmod(0o755)
    assert "sysctl kernel.perf_event_paranoid=" in refusal(PATH=str(perf.parent))
    assert "-L' lists the events" in refusal("-e", "nonsense")
    assert "the same event" in refusal("-e", "CPUTIME", "-e", "cpu-clock@f200", status=2)
    assert "a period like" in refusal("-e", "cycles@soon", status=2)
    assert "is not an hpcview database" in refusal("-o", perf)
    assert "no-such-program: cannot run" in hpcview.run("record", "no-such-program", status=1, cwd=tmp_path).stderr


def test_events_are_listed(hpcview):
    assert "CPUTIME" in hpcview.run("record", "-L").stdout


@pytest.mark.parametrize("line", [
    "mpirun -np 1 --oversubscribe ^ sh solver", "srun -J solver -n 4 ^ ./solver", "srun -lu -n4 --mpi=pmix ^ sh solver",
    "mpiexec -genv A solver -env B=1 --new 2 ^ solver : -n 1 ^ sh solver", "mpirun --new solver sh", "srun -n 2 none solver"])
def test_the_program_is_found_among_a_launchers_words(hpcview, tmp_path, line):
    launcher, *words = line.replace("^ ", "").split()
    for name in (launcher, "solver"):
        (tmp_path / name).write_text('#!/bin/sh\necho "$@"\n')
        (tmp_path / name).chmod(0o755)
    done = hpcview.run("record", "-o", "out/", "--", tmp_path / launcher, *words, cwd=tmp_path, status=int("^" not in line))
    if "^" in line:
        assert re.sub(r"\S+ record -o \S+ --", "^", done.stdout).split() == line.split()[1:]
    else:
        assert done.stdout == "" and "... hpcview record -o DIR -- PROGRAM" in done.stderr


def test_the_folder_of_perf_record_with_threads(hpcview, hotspot, tmp_path):
    need_perf()
    subprocess.run(["perf", "record", "-qN", "--no-bpf-event", "--threads", "-e", "cpu-clock:u", "-F", "500", "-o",
                    tmp_path / "perf.data", hotspot], stdout=subprocess.DEVNULL, check=True)
    assert hpcview.value(tmp_path / "perf.data", f"SELECT inclusive FROM functions WHERE name = 'hotspot' AND {CLOCK}") > 0
