"""TAU's profiles: every figure of a flat row and of a call is the one in the files."""

import gzip
import random
import re

import pytest
from support.tau import measure, merged_text, packed_bytes, profile_text, write_run
from support.texts import check_variants, flat, notes, outline

MAIN = "main [{a.c} {3,1}-{9,1}]"
SOLVE = {(MAIN,): 1, (MAIN, "setup"): 2, (MAIN, "setup", "relax"): 4, (MAIN, "setup", "relax", "smooth"): 8,
         (MAIN, "cycle"): 16, (MAIN, "cycle", "relax"): 32, (MAIN, "cycle", "relax", "smooth"): 192,
         (MAIN, "cycle", "cycle"): 256, (MAIN, 'say "hi" GROUP="x"'): 512}
WORKER = {("worker",): 1000, ("worker", "relax"): 2000, ("worker", "relax", "smooth"): 4000}
THREADS = {"0.0.0": SOLVE, "0.0.1": WORKER, "10.0.0": SOLVE}
FLAT = {"main": (2046, 2), "setup": (28, 4), "relax": (6472, 2072), "smooth": (4400, 4400), "cycle": (992, 544),
        'say "hi" GROUP="x"': (1024, 1024), "worker": (7000, 1000)}


@pytest.mark.parametrize("depth, kind", [(1, "unknown"), (2, "estimated"), (100, None)])
def test_flat_figures_at_any_depth(hpcview, tmp_path, depth, kind):
    run = write_run(tmp_path / "run", THREADS, depth)
    assert flat(hpcview, run, "TIME") == FLAT
    assert hpcview.value(run, "SELECT max(value) FROM properties WHERE key = 'call_paths'") == kind
    assert outline(hpcview, run, "flat", "TIME", "--stats", column="inclusive max") == {
        "main": 1023, "setup": 14, "relax": 6000, "smooth": 4000, "cycle": 496, 'say "hi" GROUP="x"': 512, "worker": 7000}
    assert outline(hpcview, run, "bottom-up", "TIME", "--depth", 1, "--ranks", 10)["relax"] == 236
    top_down = outline(hpcview, run, "top-down", "TIME")
    assert top_down["main"] == 2046 and top_down["relax" if depth == 1 else "worker > relax"] == (6472, 6000)[depth > 1]
    assert ("estimate" in hpcview.run("report", run).stdout) == (kind == "estimated")

    hpcview.run("export", run, "--format", "callgrind", "-o", tmp_path / "callgrind.out")
    assert flat(hpcview, tmp_path / "callgrind.out", "TIME_ns") == {f: (i * 1000, e * 1000) for f, (i, e) in FLAT.items()}


def test_whole_paths_are_exact_and_cut_ones_keep_their_calls(hpcview, tmp_path):
    whole, cut = (write_run(tmp_path / str(depth), THREADS, depth, Hostname="n&1") for depth in (100, 2))
    assert outline(hpcview, whole, "top-down", "TIME")["main > setup > relax > smooth"] == 16
    callers = outline(hpcview, cut, "bottom-up", "TIME", "--depth", 2)
    assert callers == outline(hpcview, whole, "bottom-up", "TIME", "--depth", 2) and callers["relax > setup"] == 24
    assert outline(hpcview, cut, "bottom-up", "TIME", "--fold", "relax", "--depth", 1)["setup"] == 28
    assert outline(hpcview, cut, "flat", "TIME", "--drop", "smooth")["worker"] == 3000
    (whole / "profile.10.0.0").write_text(profile_text(measure(SOLVE, 100)))  # a rank on the first one's host names none
    assert "estimate" in hpcview.run("export", cut, "--format", "folded", "-o", "-").stderr
    assert hpcview.rows(whole, "SELECT node, rank, thread FROM locations") == [
        {"node": "n&1", "rank": rank, "thread": thread} for rank, thread in ((0, 0), (0, 1), (10, 0))]
    assert hpcview.rows(whole, "SELECT file, line FROM functions WHERE name = 'main' AND metric = 'visits'") == [
        {"file": "a.c", "line": 3}]


@pytest.mark.parametrize("depth", (2, 3, 5))
def test_random_recursion(hpcview, tmp_path, depth):
    rng = random.Random(depth)
    threads, expected = {}, {}
    for thread in range(3):
        stacks = threads[f"0.0.{thread}"] = {("top",): 1}
        for _ in range(80):
            stacks[(*rng.choice(list(stacks)), rng.choice("abcdefg"))] = rng.randrange(1000)
        for name, (_, own, whole) in measure(stacks, 1).items():
            expected[name] = tuple(map(sum, zip(expected.get(name, (0, 0)), (whole, own))))
    run = write_run(tmp_path, threads, depth)
    assert flat(hpcview, run, "TIME") == expected
    assert hpcview.value(run, "SELECT total FROM metrics WHERE name = 'visits'") == sum(map(len, threads.values()))


def test_metric_folders_are_one_run_by_any_path(hpcview, tmp_path):
    for metric in ("PAPI_TOT_CYC", "P_WALL_CLOCK_TIME"):
        write_run(tmp_path / f"MULTI__{metric}", THREADS, 2, metric)
    for path in (tmp_path, tmp_path / "MULTI__PAPI_TOT_CYC", tmp_path / "MULTI__P_WALL_CLOCK_TIME/profile.0.0.1"):
        done = hpcview.run("query", path, "SELECT name, unit, total FROM metrics", "--format", "csv")
        assert done.stdout.split()[1:] == ["P_WALL_CLOCK_TIME,us,9046", 'PAPI_TOT_CYC,"",9046', 'visits,"",21']
        assert "MULTI__" not in done.stderr


def test_merged_file(hpcview, tmp_path):
    check_variants(hpcview, tmp_path, "tauprofile.xml", merged_text(THREADS, 100))
    path = tmp_path / "plain/tauprofile.xml"
    assert flat(hpcview, path, "TIME") == FLAT and flat(hpcview, path, "CYCLES")["cycle"] == (1984, 1088)
    path.write_text(merged_text(THREADS, 100)[:-400])
    assert re.search(r"tauprofile.xml: line \d+: truncated", hpcview.refusal(path))


@pytest.mark.parametrize("name, pack", [("run.ppk", gzip.compress), ("renamed", gzip.compress), ("unzipped", bytes)])
def test_packed_file(hpcview, tmp_path, name, pack):
    path = tmp_path / name
    path.write_bytes(pack(packed_bytes({thread: measure(stacks, 100) for thread, stacks in THREADS.items()},
                                       ("TIME", "CYCLES"), [("size", [2, 4, 12])], TAU_CALLPATH_DEPTH=100,
                                       Hostname="other", Long="x" * 65535)))  # that crosses a block
    assert flat(hpcview, path, "TIME") == FLAT and flat(hpcview, path, "CYCLES")["cycle"] == (1984, 1088)
    assert outline(hpcview, path, "top-down", "TIME")["main > setup > relax > smooth"] == 16
    assert hpcview.rows(path, "SELECT node, rank, thread FROM locations ORDER BY rank, thread") == [
        {"node": node, "rank": rank, "thread": thread}
        for node, rank, thread in (("first", 0, 0), ("first", 0, 1), ("other", 10, 0))]
    events = hpcview.rows(path, "SELECT metric, exclusive FROM functions WHERE name = 'size'")
    assert {row["metric"]: row["exclusive"] for row in events}.items() >= {
        "event_count": 9, "event_sum": 54, "event_min": 2, "event_max": 12}.items()
    assert notes(hpcview, path) == set()


def test_packed_file_of_version_1_yields_to_profiles(hpcview, tmp_path):
    (tmp_path / "a.ppk").write_bytes(gzip.compress(packed_bytes({"0.0.0": {"f": [1, 5, 5]}}, ("Time", "A / B"), version=1)))
    assert flat(hpcview, tmp_path, "Time") == {"f": (5, 5)}
    assert notes(hpcview, tmp_path) == {"derived_metric_summed"}
    write_run(tmp_path, THREADS, 1)
    assert flat(hpcview, tmp_path, "TIME") == FLAT


def test_damaged_packed_files(hpcview, tmp_path):
    rows = {"f": [1, 5, 5]}
    sound = packed_bytes({"0.0.0": rows})
    zipped = gzip.compress(sound)
    cases = [(sound[:size], "truncated") for size in range(0, len(sound), 13)] + [
        (zipped[:-20], "truncated"), (zipped[:-8] + bytes(4) + zipped[-4:], "damaged"), (bytes(40), "not a packed profile"),
        (sound + b"x", "data follows"), (sound[:-4] + b"\xff" * 4, "a count is negative"),
        (sound[:-40] + b"\0\0\0\1" + sound[-36:], "timer or event that is not defined"),
        (sound.replace(b"f\0\0\0\1\0\0\0\0", b"f\0\0\0\1\0\0\0\1"), "group that is not defined"),
        (packed_bytes({"-2.0.0": rows}), "id is negative"), (packed_bytes({"0.0.0": rows}, oldest=3), "version 3"),
        (packed_bytes({"0.0.0": rows}, ["m"] * 1001), "limit of 1000"), (packed_bytes({}), "no thread")]
    for i, (data, cause) in enumerate(cases):
        (tmp_path / f"{i}.ppk").write_bytes(data)
        assert re.search(rf"{i}\.ppk: .*{cause}", hpcview.refusal(tmp_path / f"{i}.ppk"))


def test_paths_that_paraprof_derived_add_nothing(hpcview, tmp_path):
    sample = "g => [CONTEXT] g => [SAMPLE] g [{k.c} {7}]"
    derived = {"f => g": [1, 4, 4], f"f => {sample}": [2, 3, 3], sample: [2, 3, 3]}
    rows = {**measure({("main",): 1, ("main", "f"): 2, ("main", "f", "g"): 4}, 100), f"main => f => {sample}": [2, 3, 3],
            **derived}
    groups = dict.fromkeys(derived, "TAU_CALLPATH | TAU_CALLPATH_DERIVED")
    (tmp_path / "profile.0.0.0").write_text(profile_text(rows, groups=groups))
    (tmp_path / "run.ppk").write_bytes(gzip.compress(packed_bytes({"0.0.0": rows}, groups=groups)))
    for path in (tmp_path / "profile.0.0.0", tmp_path / "run.ppk"):
        assert outline(hpcview, path, "top-down", "TIME") == {"main": 7, "main > f": 6, "main > f > g": 4}
        assert hpcview.value(path, "SELECT total FROM metrics WHERE name = 'samples'") == 2


def test_samples_and_repeated_rows_add_nothing_to_timers(hpcview, tmp_path):
    context = "main => f [THROTTLED] => [CONTEXT] f"
    unwind = f"{context} => [UNWIND] k.c.7 [@] outer [{{k.c}} {{20}}]"
    rows = {**measure({("main",): 10, ("main", "f [THROTTLED]"): 90}, 100), "f [ <n> = <3> ]": [1, 90, 90],
            "[CONTEXT] f": [8, 0, 80], context: [8, 0, 80], unwind: [5, 0, 50], "[CALLSITE] f [@] main": [1, 90, 90],
            f"{unwind} => [SAMPLE] inner [{{k.c}} {{7}}]": [5, 50, 50], "[SAMPLE] inner [{k.c} {7}]": [5, 50, 50],
            f"{context} => [SAMPLE] outer [{{k.c}} {{21}}]": [3, 30, 30], "[SAMPLE] outer [{k.c} {21}]": [3, 30, 30]}
    (tmp_path / "profile.0.0.0").write_text(profile_text(rows, groups={"f [ <n> = <3> ]": "TAU_PARAM | TAU_USER"}))
    assert flat(hpcview, tmp_path, "TIME") == {"main": (100, 10), "f": (90, 90)}
    assert outline(hpcview, tmp_path, "top-down", "samples") == {
        "main": 8, "main > f": 8, "main > f > outer": 8, "main > f > outer > inner": 5}
    assert hpcview.rows(tmp_path, "SELECT line, exclusive FROM lines WHERE metric = 'sampled_TIME'") == [
        {"line": 7, "exclusive": 50}, {"line": 21, "exclusive": 30}]
    assert notes(hpcview, tmp_path) == {"throttled", "parameter_rows", "call_site_rows"}


def test_user_events(hpcview, tmp_path):
    events = ([("size", [0, 8, 16]), ("size : main => f [{a.c} {1,0}]", [8, 16]), ("[GROUP=MAX_MARKER] size", [16])],
              [("size", [4, 12])])
    for rank, reported in enumerate(events):
        (tmp_path / f"profile.{rank}.0.0").write_text(profile_text({"main": [1, 5, 5]}, events=reported))
    rows = hpcview.rows(tmp_path, "SELECT metric, exclusive FROM functions WHERE name = 'size' AND metric IN "
                                  "(SELECT name FROM metrics WHERE NOT hidden)")
    assert {row["metric"]: row["exclusive"] for row in rows} == pytest.approx({
        "TIME": 0, "visits": 0, "event_count": 5, "event_sum": 40, "event_min": 0, "event_mean": 8, "event_max": 16,
        "event_stddev": 32 ** 0.5}, abs=0, rel=1e-12)
    assert hpcview.value(tmp_path, "SELECT exclusive FROM profile JOIN contexts ON id = context_id "
                                   "WHERE parameters = 'main => f' AND metric = 'event_sum'") == 24


def test_other_spellings_of_one_file(hpcview, tmp_path):
    text = profile_text(measure({("main",): 1.25, ("main", "f"): 1.5e17}, 2), events=[("size", [1, 2])], Note="x" * 300000)
    check_variants(hpcview, tmp_path, "profile.0.0.0", text)
    (tmp_path / "bom/profile.0.0.0").write_text(re.sub(r"(\d)\.(\d)", r"\1,\2", text))
    assert flat(hpcview, tmp_path / "bom", "TIME") == {"main": (1.5e17, 1.25), "f": (1.5e17, 1.5e17)}
    assert flat(hpcview, tmp_path / "bom", "event_sum")["size"] == (3, 3)


@pytest.mark.parametrize("damage, message", [
    (lambda text: "", "truncated: it ends before its first line"),
    (lambda text: text[:text.index('"f')], "truncated: it ends before its last timer"),
    (lambda text: text[:text.index(" 0 GROUP")], "line 3: truncated"),
    (lambda text: text.replace("2 templ", "1 templ"), 'line 4: expected "0 aggregates"'),
    (lambda text: text.replace("GROUP", "GR\0UP"), "line 3: damaged, or not text")])
def test_damage_is_refused(hpcview, tmp_path, damage, message):
    text = profile_text({"main": [1, 1, 2], "f": [1, 1, 1]})
    (tmp_path / "profile.0.0.0").write_text(text)
    (tmp_path / "profile.1.0.0").write_text(damage(text))
    assert f"profile.1.0.0: {message}" in hpcview.refusal(tmp_path)


def test_phases_and_call_sites_are_told_of(hpcview, tmp_path):
    rows = {"main": (1, 1, 7), "f": (1, 2, 6), "g": (1, 4, 4), "main => f": (1, 2, 6), "main => g": (1, 4, 4),
            "[CALLSITE] g [@] [f]": (1, 4, 4)}
    (tmp_path / "profile.0.0.0").write_text(profile_text(rows, groups={"main": "TAU_USER | TAU_PHASE"}))
    assert flat(hpcview, tmp_path, "TIME") == {"main": (7, 1), "f": (6, 2), "g": (4, 4)}
    assert notes(hpcview, tmp_path) == {"phases", "paths_estimated", "call_site_rows"}
