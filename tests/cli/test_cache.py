"""The import cache."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from support.faults import flip_bit, heed_permissions, make_entry_large, make_read_only
from support.profiles import write_stacks
from support.program import CHECKOUT
from support.ring_trace import write_ring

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


@pytest.mark.parametrize("is_large", [False, True])
def test_one_wrong_bit_in_a_name_is_noticed(hpcview, tmp_path, is_large):
    run = write_ring(tmp_path / "ring", work="integrate")
    options = make_entry_large(tmp_path) if is_large else ()
    hpcview.run("info", run, *options)
    (entry,) = entries(hpcview)
    assert (entry.stat().st_size > 8 << 20) == is_large
    flip_bit(entry, entry.read_bytes().index(b"integrate"))
    assert hpcview.value(run, "SELECT DISTINCT name FROM functions WHERE name LIKE '%ntegrate'", *options) == "integrate"


def test_the_last_page_of_a_large_entry_is_checked_too(hpcview, tmp_path):
    question = ("info", write_ring(tmp_path / "ring"), *make_entry_large(tmp_path))
    hpcview.run(*question)
    (entry,) = first = entries(hpcview)
    hpcview.run(*question)
    assert entries(hpcview) == first
    flip_bit(entry, entry.stat().st_size - 1)
    hpcview.run(*question)
    assert entries(hpcview) != first


def rot_a_large_entry(hpcview, folder):
    """A chunk of messages fails its checksum."""
    run = write_ring(folder / "ring")
    hpcview.run("info", run, *make_entry_large(folder))
    (entry,) = entries(hpcview)
    with closing(sqlite3.connect(entry)) as connection:
        (start,) = connection.execute("SELECT heap_offset FROM trace_tracks WHERE kind = 2 LIMIT 1").fetchone()
        (row,) = connection.execute("SELECT data FROM heap WHERE id = ?", (start // 8150,)).fetchone()
    assert entry.stat().st_size > 8 << 20
    flip_bit(entry, entry.read_bytes().index(row) + start % 8150)
    return run


@pytest.mark.parametrize("read_only", [False, True])
def test_damage_deep_in_a_large_entry_is_mended_by_the_command_that_meets_it(hpcview, tmp_path, read_only):
    run = rot_a_large_entry(hpcview, tmp_path)
    if read_only:
        make_read_only(hpcview.cache)
    for is_met in (True, read_only):
        done = hpcview.run("query", run, "-I", tmp_path, "SELECT sum(bytes) AS n FROM messages", "--format", "csv",
                           preexec_fn=heed_permissions)
        assert done.stdout.split() == ["n", "21000"] and ("cache was damaged" in done.stderr) == is_met


def test_damage_that_is_met_while_printing_is_mended_by_the_next_command(hpcview, tmp_path):
    run = rot_a_large_entry(hpcview, tmp_path)
    question = ("query", run, "-I", tmp_path, "--format", "csv",
                "SELECT hex(zeroblob(50000)) AS n UNION ALL SELECT 1 UNION ALL SELECT sum(bytes) FROM messages")
    done = hpcview.run(*question, status=1)
    assert done.stdout.count("n") == 1 and "fails its checksum; this is only the cache, which is rebuilt" in done.stderr
    assert hpcview.run(*question).stdout.split()[-1] == "21000"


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


@pytest.mark.parametrize("cache", ["missing", "empty", "filled"])
def test_a_read_only_input_and_cache(hpcview, tmp_path, cache):
    ring = write_ring(tmp_path / "input/ring")
    archive = shutil.make_archive(tmp_path / "input/packed", "zip", ring.parent)
    hpcview.run("import", ring, "-o", tmp_path / "input/ring.hpcdb")
    if cache != "missing":
        hpcview.run("info", ring) if cache == "filled" else hpcview.cache.mkdir(parents=True)
    make_read_only(tmp_path / "input"), make_read_only(hpcview.home)
    (tmp_path / "tmp").mkdir()
    for run in (ring, archive, tmp_path / "input/ring.hpcdb"):
        done = hpcview.run("analyze", run, "--format", "json", env={"TMPDIR": str(tmp_path / "tmp")}, preexec_fn=heed_permissions)
        assert json.loads(done.stdout)["critical_path_seconds"] == 100
    assert len(entries(hpcview)) == (cache == "filled") and not os.listdir(tmp_path / "tmp")
    cleared = hpcview.run("cache", "--clear", status=int(cache == "filled"), preexec_fn=heed_permissions)
    assert ("cannot remove: Permission denied" in cleared.stderr) == (cache == "filled")


def test_the_entries_are_listed(hpcview, tmp_path, worked_example):
    assert hpcview.json("cache") == [] and hpcview.run("cache").stdout.startswith("0 entries") and not hpcview.cache.exists()
    ring = write_ring(tmp_path / "ring")
    hpcview.run("info", worked_example)
    (profile,) = entries(hpcview)
    os.utime(profile.with_suffix(".stamp"), (1e9, 1e9))
    hpcview.run("analyze", ring)
    hpcview.environment["TZ"] = "UTC"
    *newer, oldest = hpcview.json("cache")
    assert sorted((row["format"].split()[0], row["input"]) for row in newer) == [("OTF2", str(ring)), ("Trace", str(ring))]
    assert oldest == {"input": str(worked_example / "experiment.xml"), "format": hpcview.json("info", worked_example)["format"],
                      "bytes": profile.stat().st_size, "last_used": "2001-09-09T01:46:40Z", "file": str(profile)}
    profile.write_bytes(b"")
    table = hpcview.run("cache").stdout
    assert "damaged" in table and table.count(str(ring)) == 2 and "3 entries" in table


def test_clearing_removes_the_entries_and_nothing_else(hpcview, tmp_path, worked_example):
    hpcview.run("info", worked_example)
    (entry,) = entries(hpcview)
    mine = shutil.copy(entry, hpcview.cache / "mine.hpcdb")
    (hpcview.cache / f"{'a' * 32}.hpcdb").write_text("no database")
    (hpcview.cache / f"{'b' * 32}.hpcdb").symlink_to(mine)
    (hpcview.cache / f"{'c' * 32}.stamp").mkdir()
    (hpcview.cache / ".notes").touch()
    os.utime(hpcview.cache / ".notes", (1e9, 1e9))
    others = set(hpcview.cache.iterdir()) - {entry, entry.with_suffix(".stamp")}
    hpcview.run("info", write_stacks(tmp_path / "other", {("f",): 5}))
    assert hpcview.run("cache", "--clear").stdout.startswith("Removed 2 entries")
    assert set(hpcview.cache.iterdir()) == others and hpcview.json("cache") == []
    assert hpcview.value(worked_example, TOTAL) == 127
    assert [row["file"] for row in hpcview.json("cache", "--clear")] == [str(entry)]


def test_imports_at_once_all_succeed(hpcview, worked_example):
    processes = [hpcview.start("query", worked_example, TOTAL, "--format", "csv") for _ in range(6)]
    assert [process.communicate()[0].splitlines()[1:] for process in processes] == [["127"]] * 6
    assert [process.returncode for process in processes] == [0] * 6
    assert sorted(path.suffix for path in hpcview.cache.iterdir()) == [".hpcdb", ".stamp"]
