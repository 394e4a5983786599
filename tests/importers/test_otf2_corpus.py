"""Real traces against independent answers: the facts of each expected.json that are OTF2's own."""

import json

import pytest
from support.otf2_fixture import Imported

SENDS = """
    SELECT s.rank AS source, peer, count(*), sum(bytes) FROM (
      SELECT sender, r.rank AS peer, bytes FROM messages JOIN locations r ON r.id = receiver
      UNION ALL SELECT sender, peer_rank, bytes FROM unmatched_messages WHERE side = 'send')
    JOIN locations s ON s.id = sender GROUP BY 1, 2"""


def check_sends(run, expected):
    pairs = [list(pair) for pair in run.rows(SENDS)]
    assert [sum(pair[column] for pair in pairs) for column in (2, 3)] == [expected["count"], expected["bytes"]]
    assert all(pair in pairs for pair in expected["pairs"])


def check_received_before_sent(run, expected):
    assert run.rows("SELECT count(*) FROM messages WHERE recv_ns < send_ns") == [(expected,)]


def check_metric_events(run, expected):
    """An event holds a reading of each member of its class, all at one time."""
    assert run.rows("SELECT count(*) FROM (SELECT DISTINCT location_id, time_ns FROM counters)") == [(expected,)]


def function_costs(run, name, metric):
    return run.rows(f"SELECT total(inclusive), total(exclusive) FROM functions WHERE name = '{name}' "
                    f"AND metric = '{metric}'")[0]


def check_samples(run, expected):
    assert run.rows("SELECT count(*) FROM samples") == [(expected["count"],)]
    for function in expected["functions"]:
        assert function_costs(run, function["name"], "samples") == (function["inclusive"], function["exclusive"])


def check_rma(run, expected):
    assert run.rows("SELECT operation, count(*), sum(bytes) FROM transfers GROUP BY 1") == [
        (kind, expected[f"{kind}_count"], expected[f"{kind}_bytes"]) for kind in ("get", "put")]


def check_counters(run, expected):
    for counter in expected:
        where = f"WHERE metric = '{counter['metric']}'"
        assert run.rows(f"SELECT sum(rise) FROM (SELECT max(value) - min(value) AS rise FROM counters {where} "
                        "GROUP BY location_id)") == [(counter["total"],)]
        assert run.rows(f"SELECT inclusive FROM profile {where} AND context_id = 0") == [(counter["total"],)]
        assert function_costs(run, counter["function"], counter["metric"])[0] == counter["inclusive"]


@pytest.mark.parametrize("check", [check_sends, check_received_before_sent, check_metric_events, check_samples,
                                   check_rma, check_counters])
def test_expected_facts(hpcview, corpus, check):
    key = check.__name__.removeprefix("check_")
    answers = {path.parent: json.loads(path.read_text()) for path in sorted(corpus.glob("otf2/*/expected.json"))}
    cases = [(folder / answer["input"], answer[key]) for folder, answer in answers.items() if key in answer]
    assert cases
    for path, expected in cases:
        check(Imported(hpcview, path), expected)


@pytest.mark.parametrize("case", ["scorep7-hybrid-jacobi", "scorep6-omp-tasks-io", "scorep8-thread-multiple"])
def test_no_parallel_region_is_a_root(hpcview, corpus, case):
    run = Imported(hpcview, corpus / "otf2" / case / "trace/traces.otf2")
    assert run.rows("SELECT name FROM contexts WHERE depth = 1") == [("main",)]
