"""Metrics that a Cube report defines by CubePL formulas."""

import pytest
from support.cube import Call, Metric, Report, cells, metrics, notes

MASK = """{
    global(mask);  // 1 for MPI's sends, 2 for the rest of MPI
    ${i} = 0;
    while (${i} < ${cube::#callpaths}) {
        ${region} = ${cube::callpath::calleeid}[${i}];
        if (${cube::region::name}[${region}] =~ /^MPI_(I){0,1}[sS]end$/ and not (${i} < 0)) { ${mask}[${i}] = 1; }
        elseif (${cube::region::paradigm}[${region}] seq "MPI") { ${mask}[${i}] = 2; }
        else { ${others} = ${others} + 1; };
        ${i} = ${i} + 1;
    };
    cube::metric::set::unused("value", "VOID");
    return 0;
}"""


def derived(name, formula, kind="PREDERIVED_EXCLUSIVE", children=(), **tags):
    return Metric(name, kind, tags={"cubepl": formula, **tags}, children=list(children))


@pytest.fixture
def write(tmp_path):
    def write(*more):
        tree = Call("main", Call("MPI_Send", paradigm="mpi", t=[2, 6], n=[1, 2]),
                    Call("MPI_Recv", paradigm="mpi", t=[4, 0], n=[4, 0]), t=[1, 3], n=[1, 1])
        return Report([*more, Metric("t", "INCLUSIVE"), Metric("n", ghost=True)], tree).write(tmp_path / "run.cubex")
    return write


def test_an_init_block_fills_masks_and_voids_metrics(hpcview, write):
    path = write(derived("d", "${mask}[${calculation::callpath::id}] * (metric::t(e) - metric::absent(e))", cubeplinit=MASK),
                 derived("unused", "metric::t()"), derived("e", "${others} * metric::d() + metric::unused()", "POSTDERIVED"))
    assert cells(hpcview, path, "d") == cells(hpcview, path, "e") == {"MPI_Send": [2, 6], "MPI_Recv": [8, 0]}
    unused = metrics(hpcview, path)["unused"]
    assert (unused["hidden"], unused["total"]) == (1, 0)


def test_prederived_sums_ratios_and_postderived_divides_sums(hpcview, write):
    found = metrics(hpcview, write(derived("pre", "metric::t() / metric::n()"),
                                   derived("post", "metric::t() / metric::n()", "POSTDERIVED")))
    assert found["pre"]["total"] == 1 + 3 + 2 + 3 + 1
    assert found["post"]["total"] == pytest.approx(16 / 9)


@pytest.mark.parametrize("kind, formula, main", [
    ("PREDERIVED_EXCLUSIVE", "metric::t(i)", [7, 9]),
    ("PREDERIVED_EXCLUSIVE", "metric::n(i, e)", [6, 3]),
    ("PREDERIVED_EXCLUSIVE", "metric::fixed::t(i) * metric::t(e) / ${cube::#locations}", [8, 24]),
    ("PREDERIVED_INCLUSIVE", "metric::t() ^ 2", [49 - 4 - 16, 81 - 36]),
    ("PREDERIVED_EXCLUSIVE", "metric::sum(e) * 2", [4, 8]),
    ("PREDERIVED_EXCLUSIVE", "${calculation::sysres::id} * 5", [0, 5]),
    ("PREDERIVED_EXCLUSIVE", '{ if (uppercase(${calculation::region::name}) eq "MAIN") { return 7; }; return 1; }', [7, 7]),
    ("PREDERIVED_EXCLUSIVE", "{ ${x} = ${x} + metric::t(); ${y}[3] = 1; return ${x} + sizeof(y); }", [5, 7]),
    ("POSTDERIVED", "metric::t(i) - metric::t(e)", [6, 6]),
])
def test_flavours_and_variables(hpcview, write, kind, formula, main):
    path = write(derived("d", formula, kind), derived("sum", "metric::t() + metric::n()", "POSTDERIVED"))
    assert cells(hpcview, path, "d")["main"] == main


@pytest.mark.parametrize("formula, main", [
    ("1 + 2 * T ^ 2 - 8 / 4 / 2", [2, 18]),
    ("10 - (T - 1) - T", [9, 5]),
    ("0 - T - -2 + 0", [1, -1]),
    ("max(T, 2) + min(T, 2) + |1 - T| + pos(2 - T) + neg(2 - T)", [4, 6]),
    ("sqrt(T * T) + floor(T / 2) + ceil(T / 2) + sgn(-T) + abs(-1.5e1)", [16, 20]),
    ("{ ${a} = T; if (${a} > 2) { ${a} = ${a} * 10; } else { ${a} = 4; }; return ${a} + 1; }", [5, 31]),
    ("{ if (T == 1 or false) { return 5; } elseif (T >= 3 xor T != 3) { return 6; }; return 7; }", [5, 6]),
    ("{ if (T <= 1 and not (T < 1)) { return 2; }; }", [2, 0]),
])
def test_both_kinds_evaluate_a_cell_alike(hpcview, write, formula, main):
    formula = formula.replace("T", "metric::t()")
    path = write(derived("pre", formula), derived("post", formula, "POSTDERIVED"))
    assert cells(hpcview, path, "pre")["main"] == cells(hpcview, path, "post")["main"] == main


@pytest.mark.parametrize("metric, cause", [
    (derived("bad", "1 +"), "no supported expression"),
    (derived("bad", 'env("HOME")'), "no supported expression"),
    (derived("bad", "${cube::filename}"), "built-in variable"),
    (derived("bad", "metric::call::t(0, i)"), "another call path"),
    (derived("bad", "metric::fixed::t()"), "metric::fixed"),
    (derived("bad", '"a" =~ /(/'), "regular expression"),
    (derived("bad", f'"{"a" * 40}!" =~ /^(a|aa)+$/'), "runs too long"),
    (derived("bad", "(" * 100000), "nested too deeply"),
    (derived("bad", "1" + "+1" * 100000), "nested too deeply"),
    (derived("bad", "{ while (true) { }; return 1; }"), "runs too long"),
    (derived("bad", "{ ${a}[4e9] = 1; return 1; }"), "subscript"),
    (derived("bad", "${a}", cubeplinit="{ while (1 < 2) { ${a} = 1; }; return 0; }"), "init block"),
    (derived("bad", "${a}", cubeplinit="{ ${a} = metric::t(); return 0; }"), "init block"),
    (derived("bad", "metric::bad()"), "circle"),
    (derived("bad", "metric::t()", cubeplaggr="max(arg1, arg2)"), "rule of its own"),
    (derived("bad", "${calculation::callpath::id} * metric::t()", "POSTDERIVED"), "depend on the call path"),
    (derived("bad", "{ ${a} = metric::t(); " + "${a} = ${a} * ${a}; " * 60 + "return ${a}; }", "POSTDERIVED"), "so long"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_what_cannot_be_evaluated_is_skipped_with_its_dependants(hpcview, write, metric, cause):
    path = write(metric, derived("user", "metric::bad()", "POSTDERIVED", children=[derived("good", "metric::t()")]))
    found = metrics(hpcview, path)
    assert list(found) == ["good", "t", "n"] and found["good"]["total"] == 16
    assert cause in notes(hpcview, path)["derived_metric_skipped"]
