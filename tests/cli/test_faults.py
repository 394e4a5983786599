"""kill -9, Ctrl-C and a full disk, on a file system that has no nameless files."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress

import pytest

from support.faults import ClusterDisk, heed_interrupts, heed_permissions, litter, make_read_only
from support.mpi import find_launcher
from support.profiles import write_stacks
from support.recording import need_perf
from support.ring_trace import write_ring

TOTAL = "SELECT max(inclusive) FROM profile WHERE metric = 'CPUTIME (sec)'"
WRITERS = [("import", "run.hpcdb"), ("export", "run.csv"), ("render", "run.svg")]


@pytest.fixture
def disk(tmp_path_factory):
    disk = ClusterDisk(tmp_path_factory)
    yield disk
    disk.release()


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def kill(hpcview, disk, *arguments, **options):
    with hpcview.start(*arguments, env=disk.environment, **options) as process:
        disk.hold()
        process.kill()


@pytest.mark.parametrize("command, name", WRITERS)
@pytest.mark.parametrize("fault", ["kill", "full disk"])
def test_the_earlier_file_stays_and_the_next_run_leaves_no_litter(hpcview, disk, out, tmp_path, worked_example, command, name,
                                                                   fault):
    hpcview.run(command, write_stacks(tmp_path / "old", {("f",): 5}), "-o", out / name)
    hpcview.run("info", worked_example)
    earlier = (out / name).read_bytes()
    with hpcview.start(command, worked_example, "-o", out / name, env=disk.environment) as process:
        disk.hold()
        process.kill() if fault == "kill" else disk.release(full=True)
        _, message = process.communicate()
    assert (out / name).read_bytes() == earlier and len(litter(out)) == (fault == "kill")
    if fault != "kill":
        assert (process.returncode, message) == (1, f"hpcview: {out / name}: cannot write: No space left on device\n")
    hpcview.run(command, worked_example, "-o", out / name)
    assert os.listdir(out) == [name] and (out / name).read_bytes() != earlier


@pytest.mark.parametrize("command, name", WRITERS)
def test_ctrl_c_leaves_a_whole_file_and_no_litter(hpcview, disk, out, worked_example, command, name):
    """The signal may come too late to cancel."""
    hpcview.run(command, worked_example, "-o", out / name)
    hpcview.run("info", worked_example)
    whole = (out / name).stat().st_size
    with hpcview.start(command, worked_example, "-o", out / name, env=disk.environment, preexec_fn=heed_interrupts) as process:
        disk.hold()
        process.send_signal(signal.SIGINT)
        disk.release()
        assert process.communicate() == ("", "")
    assert process.returncode in (0, -signal.SIGINT) and os.listdir(out) == [name] and (out / name).stat().st_size == whole


def test_ctrl_c_ends_an_export_that_is_stuck_in_the_file_system(hpcview, disk, out, worked_example):
    (out / "run.csv").write_text("earlier")
    hpcview.run("info", worked_example)
    with hpcview.start("export", worked_example, "-o", out / "run.csv", env=disk.environment,
                       preexec_fn=heed_interrupts) as process:
        disk.hold()
        while process.poll() is None:
            process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
    assert process.returncode == -signal.SIGINT and (out / "run.csv").read_text() == "earlier"
    hpcview.run("export", worked_example, "-o", out / "run.csv")
    assert os.listdir(out) == ["run.csv"]


def test_an_unpacked_archive_and_an_analysis_go_with_the_next_run(hpcview, disk, tmp_path):
    archive = shutil.make_archive(tmp_path / "run", "gztar", write_ring(tmp_path / "ring").parent)
    kill(hpcview, disk, "info", archive)
    assert sorted(path.is_dir() for path in litter(hpcview.cache)) == [False, True]
    hpcview.run("info", archive)
    assert not litter(hpcview.cache)
    kill(hpcview, disk, "analyze", archive)
    assert litter(hpcview.cache)
    hpcview.run("info", archive)
    assert sorted(path.suffix for path in hpcview.cache.iterdir()) == [".hpcdb", ".stamp"]


def test_what_stood_in_for_the_cache_goes_with_the_next_run(hpcview, disk, out, worked_example):
    hpcview.environment.update(XDG_CACHE_HOME=str(worked_example / "experiment.xml/cache"), TMPDIR=str(out))
    kill(hpcview, disk, "info", worked_example)
    assert litter(out)
    assert hpcview.value(worked_example, TOTAL) == 127 and not os.listdir(out)


@pytest.mark.parametrize("into_cache", [False, True])
def test_two_imports_at_once_both_succeed_while_the_cache_is_cleared(hpcview, disk, out, worked_example, into_cache):
    arguments = ("info", worked_example) if into_cache else ("import", worked_example, "-o", out / "run.hpcdb")
    processes = []
    for _ in range(2):
        processes.append(hpcview.start(*arguments, env=disk.environment))
        disk.hold()
    hpcview.run("cache", "--clear")
    assert len(litter(out, hpcview.cache)) == 2
    disk.release()
    assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 2
    (database,) = [*out.iterdir(), *hpcview.cache.glob("*.hpcdb")]
    assert hpcview.value(database, TOTAL) == 127 and not litter(hpcview.cache)


def test_what_another_machine_left_goes_after_a_day_and_other_files_never(hpcview, out, worked_example):
    (out / "mine").mkdir()
    (out / "mine/notes").touch()
    fresh, old, link = (out / f".hpcview-{kind}-0123456789ab-1-0000000{i}" for i, kind in enumerate(["file", "folder", "folder"]))
    others = [out / name for name in (".hpcview-notes", ".hpcview-folder-backup", old.name + ".txt")]
    old.mkdir()
    (old / "link").symlink_to(out / "mine")
    link.symlink_to(out / "mine")
    for path in (fresh, *others):
        path.touch()
    for path in (old, link, *others):
        os.utime(path, (1e9, 1e9), follow_symlinks=False)
    hpcview.run("export", worked_example, "-o", out / "run.csv")
    assert litter(out) == sorted([fresh, *others]) and (out / "mine/notes").exists()


def test_a_killed_recording(hpcview, disk, out):
    need_perf()
    kill(hpcview, disk, "record", "-o", out / "run.hpcdb", "true")
    assert os.listdir(out) == [path.name for path in litter(out)] != []
    hpcview.run("record", "-o", out / "run.hpcdb", "sh", "-c", "i=0; while [ $i -lt 150000 ]; do i=$((i + 1)); done")
    assert os.listdir(out) == ["run.hpcdb"]


def test_a_killed_job_of_mpi(hpcview, disk, out, tmp_path):
    launcher, program = find_launcher("mpich")
    ring = write_ring(tmp_path / "ring")
    hpcview.run("import", write_stacks(tmp_path / "old", {("f",): 5}), "-o", out / "run.hpcdb")
    settings = [f"{name}={value}" for name, value in disk.environment.items()]
    with subprocess.Popen([*launcher, "-n", "2", "env", *settings, program, "import", ring, "-o", out / "run.hpcdb"],
                          env=hpcview.environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as job:
        os.kill(disk.hold(), signal.SIGKILL)
    assert job.returncode != 0 and len(litter(out)) == 1 and hpcview.value(out / "run.hpcdb", TOTAL) == 5
    hpcview.run("import", ring, "-o", out / "run.hpcdb")
    assert os.listdir(out) == ["run.hpcdb"]


def test_a_read_only_folder_is_named_and_keeps_its_file(hpcview, out, worked_example):
    (out / "run.csv").write_text("earlier")
    done = hpcview.run("export", worked_example, "-o", make_read_only(out) / "run.csv", status=1, preexec_fn=heed_permissions)
    assert "run.csv: cannot write: Permission denied" in done.stderr and (out / "run.csv").read_text() == "earlier"
