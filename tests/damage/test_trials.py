"""A small share of the trials of trials.py."""

import pytest
from damage import runs
from damage.trials import judge, list_corpus, run_trials
from support.big_endian import make_big_endian
from support.otf2_fixture import Imported, Trace
from support.ring_trace import write_ring


def assert_no_fault(outcomes):
    outcomes = list(outcomes)
    assert outcomes and [outcome for outcome in outcomes if outcome.kind == "FAULT"] == []


@pytest.mark.parametrize("name", [name for name in runs.WRITERS if name not in runs.SLOW])
def test_written_runs(hpcview, name):
    folder, opened = runs.write(hpcview, name)
    hpcview.run("analyze", folder / opened)
    assert_no_fault(run_trials(hpcview, name, folder, opened, range(2)))


def test_corpus(hpcview, corpus):
    assert_no_fault(outcome for name, run in list(list_corpus(corpus).items())[::8]
                    for outcome in run_trials(hpcview, name, *run, range(1)))


@pytest.mark.parametrize("status, message", [(-11, ""), (2, "/run/a: is damaged"), (1, "/other/a: is damaged"), (1, "/run/a: "),
                                             (1, "/run/a: a crash through a fault in hpcview")])
def test_what_counts_as_a_fault(status, message):
    assert judge(status, message, "/run") == "FAULT"


def test_big_endian_events_give_the_same_results(hpcview, tmp_path):
    little, big = write_ring(tmp_path / "little"), make_big_endian(write_ring(tmp_path / "big"))
    assert (tmp_path / "big/traces/1000.evt").read_bytes() != (tmp_path / "little/traces/1000.evt").read_bytes()
    for table in ("slices", "messages", "counters"):
        assert hpcview.rows(big, f"SELECT * FROM {table}") == hpcview.rows(little, f"SELECT * FROM {table}") != []


def test_big_endian_clock_offsets(hpcview, tmp_path):
    trace = Trace(tmp_path / "run")
    trace.threads(1)[0].play("1 +main, 5 -main").clock_offsets = [(0, 300), (9, 300)]
    assert Imported(hpcview, make_big_endian(trace.write())).slices() == [("main", 301, 305)]
