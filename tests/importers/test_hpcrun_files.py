"""Finding, merging and caching hpcrun measurements, and what is wrong with their files."""

import random

import pytest

from support.hpcrun import APP, MAIN, ROOT, Epoch, Node, app_structure, stack, write_profile, write_small, write_structure, write_trace
from support.hpctoolkit_checks import assert_refused, notes, samples, thread_totals, totals
from support.profiles import write_worked_example

NOW = 1_700_000_000 * 10**9
LEAF = "SELECT name FROM contexts WHERE depth = 2"


def test_a_folder_is_one_run_from_any_of_its_files(hpcview, tmp_path):
    run = tmp_path / "job/m"
    profiles = [write_small(run, thread=thread) for thread in range(300)]
    trace = write_trace(profiles[-1], [(NOW, 7)])
    log = profiles[0].with_suffix(".log")
    log.write_text("SUMMARY: samples: 5\n")
    for path in (run, f"{run}/.", tmp_path, profiles[-1], trace, log, run / "structs", run / "structs/app.hpcstruct"):
        done = hpcview.run("query", path, "SELECT count(*) AS n FROM locations", "--format", "csv")
        assert (done.stdout.split(), done.stderr) == (["n", "300"], "")
    assert len(list(hpcview.cache.glob("*.hpcdb"))) == 1
    assert hpcview.run("export", run, "-o", profiles[3], status=1).stderr.endswith("never written to\n")


def test_a_renamed_profile_is_read_but_a_backup_is_not_counted(hpcview, tmp_path):
    profile = write_small(tmp_path / "m")
    (tmp_path / "m/copy.bak").write_bytes(profile.read_bytes())
    assert totals(hpcview, tmp_path / "m") == {"T": 5}
    profile.unlink()
    assert totals(hpcview, tmp_path / "m/copy.bak") == {"T": 5}


def test_a_database_beside_it_is_the_richer_run(hpcview, tmp_path):
    write_small(tmp_path / "a-measurements")
    write_worked_example(tmp_path / "b-database")
    done = hpcview.run("info", tmp_path, "--format", "json")
    assert "hpcprof" in done.stdout and "2 runs" in done.stderr and "a-measurements" in done.stderr


def test_folders_merge(hpcview, tmp_path, worked_example):
    first, output = write_small(tmp_path / "a"), tmp_path / "out.hpcdb"
    write_small(tmp_path / "b", structure=False, version=3)
    write_small(tmp_path / "c", program="other")
    assert hpcview.run("import", tmp_path / "a", tmp_path / "b", first, "-o", output).stderr == ""
    assert thread_totals(hpcview, output, "T") == [(0, 0, 5), (0, 0, 5)]
    assert hpcview.value(output, "SELECT count(*) FROM contexts WHERE name = 'work'") == 1
    assert "c (other, not app)" in hpcview.run("import", tmp_path / "a", tmp_path / "c", "-o", output).stderr
    assert "cannot be merged" in hpcview.run("import", tmp_path / "a", worked_example, "-o", output, status=1).stderr


def test_the_cache_follows_profiles_and_structure_files(hpcview, tmp_path):
    run, given = tmp_path / "m", tmp_path / "elsewhere/given.xml"
    write_small(run, structure=False)
    assert hpcview.value(run, LEAF) == "app@0x10f"
    for name in ("one", "other"):
        write_structure(tmp_path / "app.hpcstruct", {APP: app_structure(main=name)})
        write_structure(given, {APP: app_structure(main=name.upper())})
        assert (hpcview.value(run, LEAF), hpcview.value(run, LEAF, "-S", given)) == (name, name.upper())
    write_small(run, structure=False, thread=1)
    assert totals(hpcview, run) == {"T": 10}


def test_damaged_profiles_are_skipped_whole_and_named(hpcview, tmp_path):
    run = tmp_path / "m"
    write_small(run)
    late_fault = Node(ROOT, Node(MAIN, Node(("/build/lost.so", 1), cost=9), Node((40, 1))))
    damaged = [write_profile(run, late_fault, thread=1)] + [write_small(run, thread=thread) for thread in range(2, 24)]
    for size, path in enumerate(damaged[1:]):
        path.write_bytes(path.read_bytes()[:size * 20])
    write_trace(damaged[1], [(NOW, 7)])
    warning = hpcview.run("import", run, "-o", tmp_path / "out.hpcdb").stderr
    assert all(str(path) in warning for path in damaged[:20]) and "and 3 more" in warning
    assert notes(hpcview, run) == {"damaged_profile": 23}
    assert totals(hpcview, run) == {"T": 5} and samples(hpcview, run) == []


@pytest.mark.parametrize("version, change, cause", [
    (4, lambda data: b"", "empty"),
    (4, lambda data: data[:-1], "truncated"),
    (3, lambda data: data[:-1], "truncated"),
    (2, lambda data: data + b"EPOCH___", "truncated"),
    (3, lambda data: data[:data.index(b"EPOCH___")], "truncated"),
    (4, lambda data: b"junk" + data[4:], "does not start like"),
    (4, lambda data: data.replace(b"04.00", b"05.00"), "version 05.00"),
    (4, lambda data: data.replace(b"\0\0\0\7\0\0\3\xec", b"\0\0\0\7\0\0\0\7"), "does not follow its parent"),
    (3, lambda data: data.replace(b"\xff\xf9\0\0\3\xec", b"\xff\xf9\0\0\0\7"), "does not follow its parent"),
    (4, lambda data: data.replace(b"\5\0\0\0\0\0\7", b"\5\0\0\0\0\0\11"), "not in the tree"),
    (4, lambda data: data.replace(b"\5\0\0\0\0\0\7", b"\5\0\1\0\0\0\7"), "unknown metric"),
    (4, lambda data: data.replace(b"end!" + bytes(7) + b"\1", b"end!" + bytes(8)), "index of its values"),
])
def test_no_readable_profile_is_an_error(hpcview, tmp_path, version, change, cause):
    profile = write_small(tmp_path / "m", version=version)
    profile.write_bytes(change(profile.read_bytes()))
    assert_refused(hpcview, tmp_path / "m", profile, cause)


def test_logical_unwinding_is_refused(hpcview, tmp_path):
    profile = write_profile(tmp_path / "m", Epoch(stack(ROOT, MAIN, cost=1), flags=1), version=3)
    assert_refused(hpcview, profile, profile, "logical unwinding")


def test_a_damaged_trace_leaves_the_others_and_its_profile(hpcview, tmp_path):
    run = tmp_path / "m"
    traces = [write_trace(write_small(run, thread=thread), [(NOW, 7), (NOW + 1 if thread != 1 else 0, 7)]) for thread in range(6)]
    traces[2].write_bytes(traces[2].read_bytes()[:-1])
    traces[3].write_bytes(bytes(56))
    traces[4].with_suffix(".hpcrun").unlink()
    message = hpcview.value(run, "SELECT message FROM notes WHERE name = 'damaged_trace'")
    assert [trace.name in message for trace in traces] == [False, True, True, True, True, False]
    assert [location for location, *_ in samples(hpcview, run)] == [0, 0, 4, 4]
    assert totals(hpcview, run)["T"] == 25


@pytest.mark.parametrize("version", [2, 3, 4])
def test_cuts_and_changed_bytes(hpcview, tmp_path, version):
    run, chance = tmp_path / "m", random.Random(version)
    for thread in range(400):
        profile = write_small(run, structure=thread == 0, version=version, trailer=version > 2, thread=thread)
        trace = write_trace(profile, [(NOW, 7), (NOW + 1, 1002)])
        victim = trace if thread % 10 == 9 else profile
        data = bytearray(victim.read_bytes())
        for _ in range(2):
            data[chance.randrange(len(data))] = chance.choice([0, 1, 0x7F, 0xFF, chance.randrange(256)])
        victim.write_bytes(data[:chance.randrange(len(data))] if thread % 4 == 0 else data)
    hpcview.run("import", run, "-o", tmp_path / "out.hpcdb")
    assert 100 <= notes(hpcview, tmp_path / "out.hpcdb")["damaged_profile"] < 400
