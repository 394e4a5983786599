"""`hpcview score`. Sizes are those that otf2-estimator gives: 24 bytes a call, 35 more for a send."""

import csv
import io

import pytest
from support.cube import Call, Metric, Report, machine


@pytest.fixture
def profile(tmp_path):
    """Two processes of two threads."""
    def call(name, visits, seconds, *children, **more):
        return Call(name, *children, visits=visits, time=[seconds * n for n in visits], **more)

    root = call(
        "app", [1, 0, 1, 0], 0.1,
        call("main", [1, 0, 1, 0], 1,
             call("tiny", [1000, 1000, 1500, 0], 1e-7, mod="lib/tiny.c"),
             call("operator[] (int *)", [100, 0, 0, 0], 1e-7),
             call("save", [2, 0, 2, 0], 0.5, parameters={"step": 3, "kind": "full"}),
             call("swap", [10, 0, 20, 0], 1e-7,
                  call("MPI_Send", [10, 0, 20, 0], 1e-7, paradigm="mpi", mod="MPI"))),
        paradigm="measurement")
    return Report([Metric("time"), Metric("visits", dtype="UINT64", unit="occ")], root, system=machine(2, 2),
                  attributes={"Score-P::ProgramArguments::numberOfArguments": 2,
                              "Score-P::DefinitionCounters::Parameter": 6}).write(tmp_path / "profile.cubex")


def excluded(hpcview, profile, rules):
    return {row["region"] for row in hpcview.json("score", profile, "-f", rules)["regions"] if row["filtered"]}


def test_buffers_are_those_of_the_fullest_process(hpcview, profile):
    score = hpcview.json("score", profile)
    assert {row["region"]: (row["type"], row["max_buf"]) for row in score["regions"]} == {
        "tiny": ("USR", 48000), "operator[] (int *)": ("USR", 2400), "MPI_Send": ("MPI", 20 * 59),
        "swap": ("COM", 480), "save": ("USR", 2 * (24 + 22 + 18)), "app": ("SCOREP", 51), "main": ("COM", 24)}
    assert score["max_buf"] == 48000 + 2400 + 590 + 240 + 128 + 51 + 24
    assert score["trace_bytes"] == score["max_buf"] + 36000 + 1180 + 480 + 128 + 51 + 24
    assert score["total_memory"] == 3 * 2 ** 21
    rows = csv.DictReader(io.StringIO(hpcview.run("score", profile, "-c", 2, "--format", "csv").stdout))
    assert next(row["max_buf"] for row in rows if row["region"] == "main") == str(24 + 9 + 2 * 25)


@pytest.mark.parametrize("rules, regions", [
    ("SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE s* m?in # tiny\r\n EXCLUDE MANGLED sw[a-c]p SCOREP_REGION_NAMES_END",
     {"tiny", "operator[] (int *)", "swap"}),
    ("\ufeffSCOREP_FILE_NAMES_BEGIN EXCLUDE *.c INCLUDE app.c SCOREP_FILE_NAMES_END\n"
     "SCOREP_REGION_NAMES_BEGIN INCLUDE tiny EXCLUDE *\\ (int*", {"tiny", "operator[] (int *)"}),
])
def test_filter_rules(hpcview, profile, tmp_path, rules, regions):
    (tmp_path / "rules").write_text(rules)
    assert excluded(hpcview, profile, tmp_path / "rules") == regions


@pytest.mark.parametrize("rules, fault", [
    ("# nothing\nEXCLUDE a", ":2: 'EXCLUDE' is outside any block"),
    ("SCOREP_REGION_NAMES_BEGIN a", ":1: 'a' must follow"),
    ("SCOREP_FILE_NAMES_BEGIN EXCLUDE MANGLED a", ":1: 'MANGLED' is for region names"),
    ("SCOREP_FILE_NAMES_BEGIN\n\nSCOREP_REGION_NAMES_END", ":3: 'SCOREP_REGION_NAMES_END' ends a block of the other"),
    ("SCOREP_REGION_NAMES_BEGIN EXCLUDE a\\\nb", ":1: 'a\\' escapes the end of the line"),
    ("a\0b", ": not a filter file"),
])
def test_a_bad_filter_is_refused_with_its_line(hpcview, profile, tmp_path, rules, fault):
    (tmp_path / "rules").write_text(rules)
    assert f"{tmp_path / 'rules'}{fault}" in hpcview.run("score", profile, "-f", tmp_path / "rules", status=1).stderr


def test_the_proposal_adds_short_regions_to_the_given_filter(hpcview, profile, tmp_path):
    given, proposed = tmp_path / "given", tmp_path / "proposed"
    assert "without 2 short regions" in hpcview.run("score", profile, "--propose", proposed).stderr
    assert excluded(hpcview, profile, proposed) == {"tiny", "operator[] (int *)"}
    given.write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE save")
    hpcview.run("score", profile, "-f", given, "-g", proposed, "--min-buffer", 10)
    assert excluded(hpcview, profile, proposed) == {"tiny", "save"}
    hpcview.run("score", profile, "-g", profile, status=1)


def test_a_run_without_visits_is_refused(hpcview, tmp_path):
    path = Report([Metric("time")], Call("main", time=[1, 1])).write(tmp_path / "time.cubex")
    assert f"{path}: this run does not count" in hpcview.run("score", path, status=1).stderr


@pytest.mark.parametrize("case, report, rules", [
    ("fdtd-profile", "scorep.score", None), ("heat-tuple", "scorep.score", None),
    ("heat-tuple", "scorep.score_filtered", "example.filter")])
def test_the_reports_of_scorep_score(hpcview, corpus, case, report, rules):
    def lines(text):
        """Rows of equal size may come in any order, and one report has ? for blanks and ! in names."""
        return sorted(line.replace("!", " ").replace("?", " ") for line in text.splitlines()
                      if line.startswith(("Estimated", "flt", "  ", " -", " +", " *")))

    folder = corpus / "cube" / case / "data"
    printed = hpcview.run("score", folder / "profile.cubex", *(["-f", folder / rules] if rules else [])).stdout
    assert lines(printed) == lines((folder / report).read_text())
