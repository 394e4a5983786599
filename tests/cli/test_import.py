"""Finding the run that a path means, and `import -o`."""

import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest

from support.profiles import write_chain, write_stacks
from support.program import CHECKOUT

TRACE = CHECKOUT / "data/example"
TOTAL = "SELECT total FROM (SELECT max(inclusive) AS total FROM profile WHERE metric = 'CPUTIME (sec)')"


@pytest.mark.parametrize("part", [".", "traces.otf2", "traces.def", "traces", "traces/3.evt"])
def test_any_part_of_a_run_opens_it(hpcview, part):
    assert hpcview.json("info", TRACE / part)["input"] == str(TRACE / "traces.otf2")


def test_the_format_comes_from_the_content(hpcview, worked_example):
    odd = worked_example / "a 'b\" %20 #é?.txt"
    (worked_example / "experiment.xml").rename(odd)
    assert hpcview.value(odd, TOTAL) == hpcview.value(worked_example, TOTAL) == 127


def test_the_richest_run_is_taken_and_the_others_are_named(hpcview, tmp_path, worked_example):
    shutil.copytree(TRACE, tmp_path / "jobs/17")
    os.symlink(tmp_path, tmp_path / "jobs/circle")
    done = hpcview.run("info", tmp_path)
    assert "OTF2" in done.stdout
    assert "holds 2 runs" in done.stderr and str(worked_example / "experiment.xml") in done.stderr


def test_a_main_file_is_found_among_many_files(hpcview, worked_example):
    for i in range(21000):
        (worked_example / f"a-{i}.log").touch()
    assert hpcview.value(worked_example, TOTAL) == 127


def test_a_folder_with_only_a_database_opens_it(hpcview, tmp_path, worked_example):
    (tmp_path / "kept").mkdir()
    hpcview.run("import", worked_example, "-o", tmp_path / "kept/run.hpcdb")
    assert hpcview.value(tmp_path / "kept", TOTAL) == 127
    assert not hpcview.cache.exists()


def make_foreign_database(path):
    with sqlite3.connect(path) as connection:
        connection.execute("CREATE TABLE t (x)")


def make_folder_with_pipe(path):
    path.mkdir()
    os.mkfifo(path / "pipe")


@pytest.mark.parametrize("make, cause", [
    (lambda path: None, "No such file"),
    (lambda path: path.touch(), "empty"),
    (lambda path: path.mkdir(), "empty"),
    (lambda path: path.write_text("hello\n"), "unknown format"),
    (make_foreign_database, "unknown format"),
    (os.mkfifo, "not a regular file"),
    (make_folder_with_pipe, "no run"),
])
def test_what_is_no_run_gets_one_message(hpcview, tmp_path, make, cause):
    make(tmp_path / "x")
    (message,) = hpcview.refusal(tmp_path / "x").splitlines()
    assert cause in message.removeprefix(f"hpcview: {tmp_path / 'x'}: ") and str(tmp_path / "x") in message


def test_a_path_cannot_steer_the_terminal(hpcview, tmp_path):
    assert "\x1b" not in hpcview.refusal(tmp_path / "\x1b[2J\udcff")


def test_an_earlier_database_is_replaced_but_only_by_a_whole_one(hpcview, tmp_path, worked_example):
    output = tmp_path / "run.hpcdb"
    hpcview.run("import", write_stacks(tmp_path / "old", {("f",): 5}), "-o", output)
    done = hpcview.run("import", worked_example, "-j2", "-o", output)
    assert done.stdout == done.stderr == ""
    os.truncate(worked_example / "experiment.xml", 900)
    hpcview.run("import", worked_example, "-o", output, status=1)
    assert hpcview.value(output, TOTAL) == 127


def test_no_other_file_is_replaced(hpcview, tmp_path, worked_example):
    (tmp_path / "notes.hpcdb").write_text("mine")
    hpcview.run("import", worked_example, "-o", tmp_path / "run.hpcdb")
    os.link(tmp_path / "run.hpcdb", tmp_path / "same.hpcdb")
    for source, output in [(worked_example, tmp_path / "notes.hpcdb"), (worked_example, worked_example / "experiment.xml"),
                           (tmp_path / "run.hpcdb", tmp_path / "same.hpcdb")]:
        before = output.read_bytes()
        assert str(output) in hpcview.run("import", source, "-o", output, status=1).stderr
        assert output.read_bytes() == before
    assert "cannot write" in hpcview.run("import", worked_example, "-o", tmp_path / "no/run.hpcdb", status=1).stderr


def test_a_database_is_copied(hpcview, tmp_path, worked_example):
    hpcview.run("import", worked_example, "-o", tmp_path / "a.hpcdb")
    hpcview.run("import", tmp_path / "a.hpcdb", "-o", tmp_path / "b.hpcdb")
    assert (tmp_path / "a.hpcdb").read_bytes() == (tmp_path / "b.hpcdb").read_bytes()


def test_several_paths_must_be_one_run(hpcview, tmp_path, worked_example):
    output = tmp_path / "run.hpcdb"
    assert "cannot be merged" in hpcview.run("import", worked_example, TRACE, "-o", output, status=1).stderr
    assert not output.exists()
    hpcview.run("import", worked_example, worked_example / "experiment.xml", "-o", output)
    assert hpcview.value(output, TOTAL) == 127


def test_warnings_go_to_stderr(hpcview, tmp_path):
    run = write_stacks(tmp_path / "run", {("f",): 5})
    second_profile = '<SecCallPathProfile><SecCallPathProfileData/></SecCallPathProfile></HPCToolkitExperiment>'
    run.write_text(run.read_text().replace("</HPCToolkitExperiment>", second_profile))
    done = hpcview.run("import", run, "-o", tmp_path / "run.hpcdb")
    warnings = hpcview.rows(tmp_path / "run.hpcdb", "SELECT message FROM notes WHERE severity = 'warning'")
    assert warnings and all(f"warning: {row['message']}" in done.stderr for row in warnings)


@pytest.mark.parametrize("options", [["-I", "sources"], ["-R", "/build/app=sources"]])
def test_sources_that_are_pointed_to_are_carried(hpcview, tmp_path, options):
    run = write_stacks(tmp_path / "run", {("f",): 5})
    run.write_text(run.read_text().replace('"w.c"', '"/build/app/lib/w.c"'))
    (tmp_path / "sources/lib").mkdir(parents=True)
    (tmp_path / "sources/lib/w.c").write_text(os.urandom(200_000).hex())
    hpcview.run("import", run, "-o", tmp_path / "bare.hpcdb")
    hpcview.run("import", run, "-o", tmp_path / "full.hpcdb", *options, cwd=tmp_path)
    assert (tmp_path / "full.hpcdb").stat().st_size > (tmp_path / "bare.hpcdb").stat().st_size + 150_000


@pytest.mark.parametrize("options", [["-I", "sources"], ["-I", "./+"], ["-R", "/build=sources"]])
def test_a_source_whose_name_is_not_utf8_is_carried(hpcview, tmp_path, options):
    path = "né/".encode() + "wé.c".encode("latin-1")
    (tmp_path / "costs").write_bytes(b"# callgrind format\nevents: Ir\nfl=/build/" + path + b"\nfn=f\n3 5\n")
    (tmp_path / "sources/né").mkdir(parents=True)
    (tmp_path / "sources" / os.fsdecode(path)).write_text("int f;")
    hpcview.run("import", "costs", "-o", "run.hpcdb", *options, cwd=tmp_path)
    assert hpcview.value(tmp_path / "run.hpcdb", "SELECT count(*) FROM sources") == 1


@pytest.fixture(scope="module")
def slow_run(tmp_path_factory):
    return write_chain(tmp_path_factory.mktemp("slow"), 100_000)


def writes_into(process, folder):
    try:
        return any(os.readlink(link).startswith(f"{folder}/") for link in Path(f"/proc/{process.pid}/fd").iterdir())
    except OSError:  # a file was closed meanwhile
        return False


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_file(hpcview, tmp_path, slow_run, number):
    if number == signal.SIGKILL:
        try:
            os.close(os.open(tmp_path, os.O_TMPFILE | os.O_RDWR))
        except OSError:
            pytest.skip("this file system has no nameless files")
    with hpcview.start("import", slow_run, "-o", tmp_path / "run.hpcdb",
                       preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        while not writes_into(process, tmp_path.resolve()) and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(number)
        assert process.communicate() == ("", "")
    assert process.returncode == -number and not os.listdir(tmp_path)


@pytest.mark.parametrize("command, name", [("import", "run.hpcdb"), ("export", "run.csv"), ("render", "run.svg")])
def test_a_replaced_file_keeps_its_link_and_permissions(hpcview, tmp_path, worked_example, command, name):
    real, link = tmp_path / name, tmp_path / f"link-{name}"
    hpcview.run(command, worked_example, "-o", real)
    real.chmod(0o640)
    link.symlink_to(real)
    earlier = real.read_bytes()
    hpcview.run(command, TRACE, "-o", link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640 and real.read_bytes() != earlier


def test_a_full_disk_leaves_no_file(hpcview, tmp_path):
    done = hpcview.run("import", TRACE, "-o", tmp_path / "run.hpcdb", status=1,
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)))
    assert "run.hpcdb" in done.stderr and not os.listdir(tmp_path)


def test_progress_shows_on_a_terminal_only(hpcview, tmp_path, slow_run):
    assert hpcview.run("import", slow_run, "-o", tmp_path / "a.hpcdb").stderr == ""
    ours, theirs = os.openpty()
    with hpcview.start("import", slow_run, "-o", tmp_path / "b.hpcdb", stderr=theirs, stdout=subprocess.DEVNULL,
                       env={"TERM": "xterm"}) as process:
        # Held up, the import lasts long enough for its progress to show on any machine.
        while len(os.listdir(tmp_path)) < 2:
            time.sleep(0.001)
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.3)
        process.send_signal(signal.SIGCONT)
    os.write(theirs, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0 and shown.count(b"\r\x1b[K") > 1 and shown.endswith(b"\r\x1b[Kend")


def test_a_missing_source_folder_is_named(hpcview, worked_example, tmp_path):
    done = hpcview.run("import", worked_example, "-I", f"{tmp_path}/nowhere/+", "-o", tmp_path / "run.hpcdb")
    assert "nowhere/+: no such folder" in done.stderr
