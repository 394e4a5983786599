"""The formula metrics that appear when a run has their counters."""

import pytest
from support.cube import Call, Metric, Report, machine, metrics


@pytest.fixture
def added(hpcview, tmp_path):
    def added(counters, time_unit="sec"):
        """`counters` are totals, which lie unevenly on two locations."""
        definitions = [Metric(name, unit=time_unit if "time" in name.lower() else "#") for name in counters]
        values = {name: [1, total - 1] for name, total in counters.items() if total}
        path = Report(definitions, Call("main", paradigm="", **values), system=machine(2)).write(tmp_path / "run.cubex")
        return {name: metric for name, metric in metrics(hpcview, path).items() if name not in counters}
    return added


def totals(found):
    return pytest.approx({name: metric["total"] for name, metric in found.items()})


@pytest.mark.parametrize("instructions, cycles", [
    ("PAPI_TOT_INS", "PAPI_TOT_CYC"), ("instructions:u", "cpu-cycles:u"), ("perf::INSTRUCTIONS", "CYCLES@f300"),
    ("perf::PERF_COUNT_HW_INSTRUCTIONS", "perf::PERF_COUNT_HW_CPU_CYCLES"), ("INST_RETIRED:ANY_P", "icx::UNHALTED_CORE_CYCLES"),
])
def test_spellings(added, instructions, cycles):
    found = added({instructions: 80, cycles: 20})
    assert totals(found) == {"IPC": 4, "CPI": 0.25}
    assert found["IPC"]["formula"] in found["IPC"]["description"] and found["IPC"]["origin"] == "analysis"


@pytest.mark.parametrize("name, unit, value", [("time", "sec", 2), ("CPUTIME (usec)", "usec", 2e6), ("TIME", "ms", 2e3)])
def test_rates_are_per_second(added, name, unit, value):
    assert totals(added({name: value, "PAPI_TOT_INS": 8e6, "PAPI_DP_OPS": 2e6, "PAPI_SP_OPS": 4e6}, unit)) == {
        "MIPS": 4, "MFLOPS": 3}


def test_ratios_and_mix(added):
    assert totals(added({
        "PAPI_TOT_INS": 1000, "PAPI_LD_INS": 300, "PAPI_SR_INS": 100, "PAPI_BR_INS": 50, "PAPI_BR_MSP": 5, "PAPI_FP_INS": 200,
        "PAPI_FMA_INS": 150, "PAPI_FP_OPS": 800, "PAPI_L1_DCM": 40, "PAPI_L2_DCM": 10, "cache-misses": 3,
        "cache-references": 6, "PAPI_TLB_DM": 4})) == {
        "FMA_share": 0.75, "computational_intensity": 2, "L1_miss_ratio": 0.1, "L2_miss_ratio": 0.25, "L3_miss_ratio": 0.5,
        "DTLB_miss_ratio": 0.01, "branch_miss_ratio": 0.1, "load_share": 0.3, "store_share": 0.1, "branch_share": 0.05,
        "FP_share": 0.2}


@pytest.mark.parametrize("counters", [
    {"topdown-retiring": 100, "topdown-bad-spec": 40, "topdown-fe-bound": 60, "topdown-be-bound": 200},
    {"cycles": 100, "UOPS_RETIRED:RETIRE_SLOTS": 100, "UOPS_ISSUED:ANY": 120, "INT_MISC:RECOVERY_CYCLES": 5,
     "IDQ_UOPS_NOT_DELIVERED:CORE": 60}])
def test_top_down(added, counters):
    assert totals(added(counters)) == {"retiring": 0.25, "bad_speculation": 0.1, "front_end_bound": 0.15,
                                       "back_end_bound": 0.5}
    assert not added({"cycles": 100, "topdown-retiring": 100})


def test_valgrinds_events(added):
    assert totals(added({"Ir": 1000, "Dr": 300, "Dw": 100, "D1mr": 30, "D1mw": 10, "DLmr": 6, "DLmw": 4, "Bc": 90,
                         "Bi": 10, "Bcm": 3, "Bim": 2})) == {
        "L1_miss_ratio": 0.1, "L3_miss_ratio": 0.25, "branch_miss_ratio": 0.05, "load_share": 0.3, "store_share": 0.1,
        "branch_share": 0.1}


def test_memory_bandwidth(added):
    assert totals(added({"time": 2, "PAPI_L3_TCM": 1e6})) == {"memory_bandwidth": 32}


def test_empty_counters_and_taken_names_add_nothing(added):
    assert not added({"PAPI_TOT_INS": 80, "PAPI_TOT_CYC": 0})
    assert list(added({"PAPI_TOT_INS": 80, "PAPI_TOT_CYC": 20, "IPC": 3})) == ["CPI"]
