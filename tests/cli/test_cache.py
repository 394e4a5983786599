"""The import cache."""

import os
import shutil

import pytest

from support.profiles import write_stacks
from support.program import CHECKOUT

TOTAL = "SELECT max(inclusive) FROM profile WHERE metric = 'CPUTIME (sec)'"


def entries(hpcview):
    return {path: path.stat().st_mtime_ns for path in hpcview.cache.glob("*.hpcdb")}


def test_a_run_is_imported_once_by_whatever_path(hpcview, worked_example):
    hpcview.run("info", worked_example)
    first = entries(hpcview)
    hpcview.run("info", "../example/experiment.xml", cwd=worked_example)
    hpcview.run("info", ".", "-j1", cwd=worked_example)
    assert len(first) == 1 and entries(hpcview) == first
    assert os.listdir(worked_example) == ["experiment.xml"]


def test_a_change_of_the_same_size_is_noticed(hpcview, tmp_path):
    run = write_stacks(tmp_path / "run", {("f",): 5})
    before = run.stat()
    assert hpcview.value(run, TOTAL) == 5
    write_stacks(tmp_path / "run", {("f",): 6})
    os.utime(run, ns=(before.st_atime_ns, before.st_mtime_ns + 1000))
    assert hpcview.value(run, TOTAL) == 6


def test_a_change_in_another_file_of_the_run_is_noticed(hpcview, tmp_path):
    run = shutil.copytree(CHECKOUT / "data/example", tmp_path / "run")
    hpcview.run("info", run)
    (run / "traces/5.evt").unlink()
    assert "5.evt" in hpcview.run("info", run, status=1).stderr


@pytest.mark.parametrize("damage", [
    lambda data: b"", lambda data: data[:len(data) // 2], lambda data: data[:-9000] + bytes(9000)])
def test_a_damaged_entry_is_rebuilt(hpcview, worked_example, damage):
    hpcview.run("info", worked_example)
    (entry,) = entries(hpcview)
    damaged = damage(entry.read_bytes())
    entry.write_bytes(damaged)
    assert hpcview.value(worked_example, TOTAL) == 127
    assert entry.read_bytes() != damaged


def test_the_least_recently_used_entry_goes_first(hpcview, tmp_path):
    runs = [write_stacks(tmp_path / name, {("f",): 5}) for name in "abc"]
    made = []
    for run in runs[:2]:
        hpcview.run("info", run)
        made += set(entries(hpcview)) - set(made)
    for age, entry in zip((2000, 1000), made):
        os.utime(entry.with_suffix(".stamp"), (1e9 - age, 1e9 - age))
    (hpcview.cache / "mine.hpcdb").write_text("not an entry")
    hpcview.run("info", runs[0])
    hpcview.run("info", runs[2], env={"HPCVIEW_CACHE_MB": str(2.5 * made[0].stat().st_size / 1e6)})
    assert [entry.exists() for entry in made] == [True, False]
    assert len(entries(hpcview)) == 3 and (hpcview.cache / "mine.hpcdb").exists()


def test_a_run_larger_than_the_cache_opens(hpcview, worked_example):
    hpcview.environment["HPCVIEW_CACHE_MB"] = "0"
    assert hpcview.value(worked_example, TOTAL) == 127


def test_without_a_cache_folder_a_temporary_file_serves(hpcview, tmp_path, worked_example):
    (tmp_path / "file").touch()
    (tmp_path / "tmp").mkdir()
    hpcview.environment.update(XDG_CACHE_HOME=str(tmp_path / "file/cache"), TMPDIR=str(tmp_path / "tmp"))
    assert hpcview.value(worked_example, TOTAL) == 127
    assert not os.listdir(tmp_path / "tmp")


def test_imports_at_once_all_succeed(hpcview, worked_example):
    processes = [hpcview.start("query", worked_example, TOTAL, "--format", "csv") for _ in range(6)]
    assert [process.communicate()[0].splitlines()[1:] for process in processes] == [["127"]] * 6
    assert [process.returncode for process in processes] == [0] * 6
    assert sorted(path.suffix for path in hpcview.cache.iterdir()) == [".hpcdb", ".stamp"]
