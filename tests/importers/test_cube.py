"""The Cube importer, on reports that the tests write."""

import gzip
import json
import random
import struct
import sys

import pytest
from support.cube import (Call, Metric, Report, cells, group, location, machine, metrics, node, notes, tar,
                          tar_member)

TIME = Metric("time", "INCLUSIVE")
VISITS = Metric("visits", dtype="UINT64", unit="occ")
OWN = {"main": [1, 2], "a": [3, 0], "aa": [4, 5], "aaa": [6, 7], "b": [8, 9], "bb": [10, 11], "other": [12, 13],
       "child": [0, 14]}


def call(name, *children):
    return Call(name, *children, time=OWN[name], visits=OWN[name])


def sample():
    """Deep enough that the order of inclusive rows is neither preorder nor breadth-first."""
    return Report([TIME, VISITS], call("main", call("a", call("aa", call("aaa"))), call("b", call("bb")), Call("unused")),
                  call("other", call("child")), attributes={"Creator": "Score-P 8.4"})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "profile.cubex"


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("compress", [False, True])
def test_every_layout_gives_the_same_costs(hpcview, path, order, dense, compress):
    sample().write(path, order=order, dense=dense, compress=compress)
    assert cells(hpcview, path, "time") == cells(hpcview, path, "visits") == OWN


@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
def test_cube_3(hpcview, tmp_path, wrap):
    path = tmp_path / "any-name"
    path.write_bytes(wrap(sample().cube3()))
    assert cells(hpcview, path, "time") == OWN
    assert hpcview.value(path, "SELECT value FROM properties WHERE key = 'format'") == "Cube 3.0"


def test_cube_3_without_values(hpcview, tmp_path):
    path = tmp_path / "empty.cube"
    path.write_bytes(Report([TIME], Call("main", time=[0.0])).cube3())
    assert metrics(hpcview, path)["time"]["total"] == 0


def test_cube_3_takes_the_paradigm_from_the_description(hpcview, tmp_path):
    path = tmp_path / "epitome.cube"
    path.write_bytes(Report([TIME], Call("MPI_Barrier", paradigm="MPI", time=[1, 2])).cube3())
    assert cells(hpcview, path, "mpi_sync_collective") == {"MPI_Barrier": [1, 2]}


@pytest.mark.parametrize("width", [3, 700])
@pytest.mark.parametrize("compress", [False, True])
def test_short_and_long_rows_across_many_blocks(hpcview, path, width, compress):
    dice = random.Random(1)
    own = {f"f{i}": [dice.randrange(1, 1 << 40) for _ in range(width)] for i in range(12000 // width)}
    Report([Metric("n", "INCLUSIVE", "UINT64")], Call("main", *(Call(name, n=row) for name, row in own.items())),
           system=machine(width)).write(path, compress=compress)
    assert cells(hpcview, path, "n") == own


def test_deep_and_wide_trees(hpcview, path):
    deep = Call("leaf", time=[1, 1])
    for _ in range(10000):
        deep = Call("down", deep, time=[1, 0])
    Report([TIME], deep, Call("wide", *(Call("f", parameters={"i": i}, time=[0, 1]) for i in range(20000)))).write(path)
    assert cells(hpcview, path, "time") == {"down": [10000, 0], "leaf": [1, 1], "f": [0, 20000]}


def test_what_the_archive_may_hold(hpcview, path):
    members = sample().members()
    anchor, data, index = members.pop("anchor.xml"), members.pop("0.data") + bytes(16), members.pop("0.index")
    record = f" size={len(data)}\n"
    path.write_bytes(tar_member("./anchor.xml", anchor)
                     + tar_member("pax", f"{len(record) + 2}{record}".encode(), kind=b"x")
                     + tar_member("0.data", data, size_field=b"0" * 12)
                     + tar_member("0.index", index, size_field=b"\x80" + len(index).to_bytes(11, "big"))
                     + tar({**members, "remapping.spec": b"a < b"}))
    assert cells(hpcview, path, "time") == OWN


@pytest.mark.parametrize("count", [b"", bytes(4)])
def test_an_index_without_rows(hpcview, path, count):
    members = sample().members()
    path.write_bytes(tar({**members, "0.index": members["0.index"][:18] + count, "0.data": b"ZCUBEX.DATA" + bytes(8)}))
    assert not cells(hpcview, path, "time") and cells(hpcview, path, "visits") == OWN


def test_a_stand_in_for_a_report_is_not_taken_for_a_cut_one(hpcview, path):
    path.write_text("version https://git-lfs.github.com/spec/v1\n")
    assert "or no Cube report: it has only 43 bytes" in hpcview.refusal(path)


def test_an_archive_cut_between_members_is_doubted(hpcview, path):
    path.write_bytes(tar({"anchor.xml": sample().xml(), "remapping.spec": b"x"})[:-1024])
    assert "archive_unterminated" in notes(hpcview, path)


@pytest.mark.parametrize("order", "<>")
def test_value_types(hpcview, path, order):
    types = {"INT8": (-5, -5), "UINT8": (200, 200), "INT16": (-300, -300), "UINT16": (60000, 60000),
             "INT32": (-70000, -70000), "UINT32": (4 * 10**9, 4 * 10**9), "INTEGER": (-2**40, -2**40),
             "UINT64": (2**64 - 228, -228), "FLOAT": (0.1, 0.1), "TAU_ATOMIC": ((3, 1, 4, 7, 21), 7),
             "NDOUBLES(3)": ((1, 2, 4), 7), "HISTOGRAM(2)": ((-9, 99, 2, 3), 5), "RATE": ((6, 4), 1.5),
             "COMPLEX": ((3, 4), 5)}
    Report([Metric(name, dtype=name) for name in types], Call("main", **{name: [v] for name, (v, _) in types.items()}),
           system=machine(1)).write(path, order=order)
    found = metrics(hpcview, path)
    assert {name: found[name]["total"] for name in types} == {name: value for name, (_, value) in types.items()}


def test_a_rate_is_formed_from_summed_parts(hpcview, path):
    Report([Metric("r", dtype="RATE")], Call("main", r=[(10, 1), (2, 3)])).write(path)
    assert metrics(hpcview, path)["r"]["total"] == 3


@pytest.mark.parametrize("kind", ["EXCLUSIVE", "INCLUSIVE"])
def test_minima_and_maxima_are_neither_summed_nor_subtracted(hpcview, path, kind):
    Report([Metric("low", kind, "MINDOUBLE", as_stored=True), Metric("high", kind, "MAXDOUBLE", as_stored=True)],
           Call("main", Call("f", low=[0, 2], high=[0, 3]), low=[5, 6], high=[7, 8])).write(path)
    found = metrics(hpcview, path)
    assert (found["low"]["total"], found["high"]["total"]) == (2, 8)
    assert cells(hpcview, path, "high") == {"main": [7, 8], "f": [0, 3]}


@pytest.mark.parametrize("order", "<>")
def test_the_neutral_minimum_and_maximum_are_no_values(hpcview, path, order):
    Report([Metric("low", dtype="MINDOUBLE"), Metric("high", dtype="MAXDOUBLE")],
           Call("main", low=[sys.float_info.max, 2], high=[-sys.float_info.max, 3])).write(path, order=order)
    assert cells(hpcview, path, "low") == {"main": [0, 2]} and cells(hpcview, path, "high") == {"main": [0, 3]}


@pytest.mark.parametrize("inclusive, doubted", [(99.5, False), (90, True)])
def test_large_negative_costs_are_doubted(hpcview, path, inclusive, doubted):
    Report([Metric("t", "INCLUSIVE", as_stored=True)], Call("main", Call("f", t=[100, 0]), t=[inclusive, 0])).write(path)
    assert ("negative_costs" in notes(hpcview, path)) == doubted


def test_only_rounding_is_cleared_from_a_difference(hpcview, path):
    Report([Metric("t", "INCLUSIVE", as_stored=True), Metric("n", "INCLUSIVE", "UINT64", as_stored=True)],
           Call("main", Call("a", t=[0.1, 1], n=[2**52, 5]), Call("b", t=[0.2, 2**-40]), t=[0.3, 1], n=[2**52 + 1, 3])
           ).write(path)
    assert cells(hpcview, path, "t")["main"] == [0, -2**-40]
    assert cells(hpcview, path, "n")["main"] == [1, -2]


def test_the_metric_tree(hpcview, path):
    skipped = Metric("model", dtype="SCALE_FUNC", children=[Metric("below", tags={"descr": "a < b"})])
    Report([Metric("top", children=[skipped, Metric("void", tags={"val": "VOID"})]), Metric("ghost", ghost=True, unit="B")],
           Call("main", top=[5, 5], model=[1, 1], below=[1, 2], ghost=[3, 4])).write(path)
    found = metrics(hpcview, path)
    assert [(m["title"], m["parent"], m["unit"], m["hidden"], m["total"]) for m in found.values()] == [
        ("Top", None, "sec", 0, 10), ("Below", "top", "sec", 0, 3), ("Void", "top", "sec", 1, 0), ("Ghost", None, "B", 1, 7)]
    assert found["below"]["description"] == "a < b"
    assert "model" in notes(hpcview, path)["metric_skipped"]


def test_columns_follow_ids_and_locations_follow_ranks(hpcview, path):
    device = '<attr key="Creating location group" value="Rank 0"/>' + location(3, 0, "CUDA[0:7]", "accelerator stream")
    system = node("cluster", "machine", node("rack 1", "rack",
                  node("node n2", "node", group(1, location(0, 0) + location(4, 1, "idle")))
                  + node("card 7", "card", group(2, device, "accelerator") + group(0, location(1, 1) + location(2, 0)))))
    Report([VISITS], Call("main", visits=[1, 2, 3, 4, 0]), system=system).write(path)
    assert [tuple(row.values()) for row in hpcview.rows(path, "SELECT node, rank, thread, kind FROM locations")] == [
        ("card 7", 0, 0, "thread"), ("card 7", 0, 1, "thread"), ("card 7", 0, 2, "gpu"), ("n2", 1, 0, "thread"),
        ("n2", 1, 1, "thread")]
    assert cells(hpcview, path, "visits") == {"main": [3, 2, 4, 1, 0]}


def test_void_threads_and_processes_are_padding(hpcview, path):
    system = node("m", "machine", group(0, location(0, 0) + location(1, 1, "VOID") + location(2, 2, "VOID"))
                  + group(1, location(3, 0)).replace("Rank 1", "Process VOID"))
    grid = '<cart ndims="1"><dim size="4"/>' + "".join(f'<coord locId="{i}">{i}</coord>' for i in range(4)) + "</cart>"
    Report([VISITS], Call("main", visits=[4, 0, 2, 0]), system=system, topologies=grid).write(path)
    assert hpcview.rows(path, "SELECT rank, thread FROM locations") == [{"rank": 0, "thread": 0}, {"rank": 0, "thread": 2}]
    assert hpcview.json("report", path, "--stats")[1]["visits (inclusive mean)"] == 3
    hpcview.run("render", path, "--view", "topology", "-o", path.with_suffix(".png"))


def test_topologies(hpcview, path):
    grid = '<cart name="{}" ndims="2"><dim size="2" periodic="true"/><dim size="1" periodic="false"/>{}</cart>'
    Report([VISITS], Call("main"), topologies=grid.format("ring", '<coord locId="1">1 0</coord>') + grid.format(
        "bad", '<coord locId="0">2 0</coord><coord locId="9">0 0</coord><coord locId="1">0</coord>')).write(path)
    assert hpcview.value(path, "SELECT name FROM topology_defs") == "ring"
    assert hpcview.value(path, "SELECT count FROM notes WHERE name = 'topology_points_skipped'") == 3


def test_topology_coordinates_follow_location_ids(hpcview, path, tmp_path):
    def picture(ids, places):
        """Rank 0 has the only cost. `ids` are the ranks' location ids, and `places` the coordinates of ids 0 and 1."""
        system = node("m", "machine", group(0, location(ids[0], 0)) + group(1, location(ids[1], 0)))
        grid = "".join(f'<coord locId="{number}">{place}</coord>' for number, place in enumerate(places))
        Report([VISITS], Call("main", visits=[5 * (ids[0] == 0), 5 * (ids[0] == 1)]), system=system,
               topologies=f'<cart name="grid" ndims="2"><dim size="3"/><dim size="2"/>{grid}</cart>').write(path)
        hpcview.run("import", path, "-o", tmp_path / "run.hpcdb")
        hpcview.run("render", tmp_path / "run.hpcdb", "--view", "topology", "-o", tmp_path / "grid.png")
        return (tmp_path / "grid.png").read_bytes()

    assert picture([0, 1], ["2 0", "0 1"]) == picture([1, 0], ["0 1", "2 0"]) != picture([0, 1], ["0 1", "2 0"])


def test_functions_parameters_and_call_sites(hpcview, path):
    Report([VISITS], Call("main", Call("f<T>", parameters={"n": 1, "kind": "full"}, site=("main.c", 42)),
                          Call("f<T>", parameters={"n": 2}), Call("MPI_Send", paradigm="mpi", mod="MPI", site=("MPI", 21))),
           attributes={"Creator": "Score-P 8.4"}).write(path)
    rows = hpcview.rows(path, "SELECT name, file, module, parameters, call_line FROM contexts WHERE depth = 2")
    assert [tuple(row.values()) for row in rows] == [
        ("f<T>", "app.c", None, "n=1, kind=full", 42), ("f<T>", "app.c", None, "n=2", None),
        ("MPI_Send", None, "MPI", None, None)]
    properties = {row["key"]: row["value"] for row in hpcview.rows(path, "SELECT * FROM properties")}
    assert properties.items() >= {"format": "Cube 4.4", "creator": "Score-P 8.4", "defined_regions": "3"}.items()


def test_a_name_with_a_bare_ampersand(hpcview, path):
    members = Report([VISITS], Call("f(int&)", visits=[1, 2])).members()
    path.write_bytes(tar({**members, "anchor.xml": members["anchor.xml"].replace(b"&amp;", b"&")}))
    assert cells(hpcview, path, "visits") == {"f(int&)": [1, 2]}


def clustered(mapping):
    first = Call("instance=1", Call("step", time=[8, 3], high=[5, 3]))
    second = Call("instance=2", Call("step", time=[1, 10], high=[1, 6]), Call("save", time=[0, 4]))
    report = Report([TIME, Metric("high", dtype="MAXDOUBLE")], Call("loop", first, second, Call("after", time=[1, 1])))
    ids = {"1": report.ids[first], "2": report.ids[second]}
    report.attributes = {"CLUSTERING": "ON", "CLUSTER ROOT CNODE ID": report.ids[report.roots[0]],
                         "CLUSTER PROCESS NUM": 2, "CLUSTER ITERATION COUNT": 3,
                         **{f"CLUSTER MAPPING {i}": ",".join(str(ids[c]) for c in row) for i, row in enumerate(mapping)}}
    return report


def test_clusters_are_expanded_to_iterations(hpcview, path):
    clustered(["11", "12", "22"]).write(path)
    found = cells(hpcview, path, "time", "inclusive")
    assert [found[f"iteration={i}"] for i in range(3)] == [[4, 3], [4, 7], [1, 7]]
    assert (found["loop"], found["save"], found["after"]) == ([10, 18], [0, 4], [1, 1])
    assert cells(hpcview, path, "high", "inclusive")["iteration=1"] == [5, 6]
    assert hpcview.value(path, "SELECT count(*) FROM contexts WHERE name = 'step'") == 3


@pytest.mark.parametrize("mapping, note", [(["11", "12"], "clusters_not_expanded"), (["11", "12", "12"], "clusters_expanded")])
def test_a_faulty_map_of_clusters_loses_no_cost(hpcview, path, mapping, note):
    clustered(mapping).write(path)
    assert cells(hpcview, path, "time", "inclusive")["loop"] == [10, 18]
    assert note in notes(hpcview, path)


def test_too_many_iterations_stay_clustered(hpcview, path):
    instance = Call("instance=1", *(Call(f"f{i}", time=[1, 1]) for i in range(1000)))
    report = Report([TIME], Call("loop", instance))
    report.attributes = {"CLUSTERING": "ON", "CLUSTER ROOT CNODE ID": 1001, "CLUSTER PROCESS NUM": 2,
                         "CLUSTER ITERATION COUNT": 600, **{f"CLUSTER MAPPING {i}": "1000,1000" for i in range(600)}}
    assert "too many" in notes(hpcview, report.write(path))["clusters_not_expanded"]


def test_the_richest_report_of_a_folder_is_taken(hpcview, tmp_path):
    for total, name in enumerate(["profile", "summary", "scout", "trace"], 1):
        Report([VISITS], Call("main", visits=[total, 0])).write(tmp_path / f"{name}.cubex")
        assert metrics(hpcview, tmp_path)["visits"]["total"] == total


def replacing(old, new):
    return lambda data: data.replace(old, new, 1)


def patching(at, new):
    return lambda data: data[:at] + new + data[at + len(new):]


@pytest.mark.parametrize("compress, member, damage, cause", [
    (False, "anchor.xml", None, "truncated"),
    (False, "0.index", None, "0.index (metric time) is missing"),
    (False, "0.data", None, "0.data (metric time) is missing"),
    (False, "0.data", lambda data: data[:-1], "truncated"),
    (False, "0.data", patching(0, b"X"), "not Cube data"),
    (False, "0.index", patching(0, b"X"), "not a Cube index"),
    (False, "0.index", lambda data: data[:18], "truncated"),
    (False, "0.index", patching(11, b"\2"), "byte order"),
    (False, "0.index", patching(17, b"\2"), "format"),
    (False, "0.index", patching(18, struct.pack("<I", 2**32 - 1)), "truncated"),
    (False, "0.index", patching(22, struct.pack("<I", 9)), "not defined"),
    (False, "0.index", patching(26, bytes(4)), "twice"),
    (True, "0.data", patching(11, struct.pack("<q", 2**60)), "truncated"),
    (True, "0.data", patching(19, b"\3"), "damaged table"),
    (True, "0.data", patching(27, struct.pack("<q", -1)), "truncated"),
    (True, "0.data", lambda data: data[:-2] + b"XX", "damaged compressed row"),
    (False, "anchor.xml", replacing(b'calleeId="0"', b'calleeId="99"'), "region 99"),
    (False, "anchor.xml", replacing(b'<cnode id="7"', b'<cnode id="8"'), "second <cnode>"),
    (False, "anchor.xml", replacing(b'<location Id="1"', b'<location Id="0"'), "second <location>"),
    (False, "anchor.xml", replacing(b"<system>", b'<system><location Id="5"/>'), "out of place"),
    (False, "anchor.xml", replacing(b'"4.4"', b'"5.0"'), "version 5.0"),
    (False, "anchor.xml", lambda data: data[:300], "profile.cubex"),
])
def test_damage_is_refused(hpcview, path, compress, member, damage, cause):
    members = sample().members(compress=compress)
    if damage:
        members[member] = damage(members[member])
    else:
        del members[member]
    path.write_bytes(tar(members))
    message = hpcview.refusal(path)
    assert str(path) in message and cause in message


@pytest.mark.parametrize("damage, cause", [
    (replacing(b"\n1\n2<", b"\n1<"), "1 values for 2 threads"),
    (replacing(b"\n1\n2<", b"\n1 2 3<"), "more values"),
    (replacing(b"\n1\n2<", b"\n1 2x<"), "not a number"),
    (replacing(b'cnodeId="8"', b'cnodeId="80"'), "cnodeId 80"),
    (replacing(b'metricId="0"', b'metricId="1"'), "metricId 1"),
    (replacing(b"</severity>", b'</severity><metrics><metric id="9"/></metrics>'), "after the values"),
    (replacing(b'"3.0"', b'"2.0"'), "version 2.0"),
    (lambda _: sample().xml(), "open the .cubex"),
    (lambda _: b"Gaussian grid\ndensity\n 3 0.0 0.0 0.0\n", "run.cube"),
])
def test_damaged_text_is_refused(hpcview, tmp_path, damage, cause):
    path = tmp_path / "run.cube"
    path.write_bytes(damage(sample().cube3()))
    assert cause in hpcview.refusal(path)


@pytest.mark.parametrize("compress", [False, True])
def test_random_damage_never_crashes(hpcview, path, compress):
    dice = random.Random(7)
    for attempt in range(20):
        members = clustered(["11", "12", "22"]).members(compress=compress)
        name = dice.choice(list(members))
        members[name] = patching(dice.randrange(len(members[name])), dice.randbytes(1))(members[name])
        data = tar(members)
        path.write_bytes(data[:dice.randrange(len(data))] if attempt % 4 == 0 else data)
        done = hpcview.run("import", path, "-o", path.with_suffix(".hpcdb"), status=None)
        assert done.returncode == 0 or str(path) in done.stderr


def load_case(corpus, name):
    expected = json.loads((corpus / "cube" / name / "expected.json").read_text(encoding="utf-8"))
    return corpus / "cube" / name / expected["input"], expected["extra"]


def test_a_real_metric_tree_agrees_with_cube(hpcview, corpus):
    path, extra = load_case(corpus, "fdtd-summary")
    found = metrics(hpcview, path)
    for entry in extra["metric_tree"]:
        metric = found[entry["metric"]]
        own = metric["total"] - sum(child["total"] for child in found.values() if child["parent"] == entry["metric"])
        assert metric["parent"] == entry["parent"]
        assert (metric["total"], own) == pytest.approx((entry["total"], entry["own"]), abs=1e-6)


def test_real_clusters_expand_as_in_cube(hpcview, corpus):
    path, extra = load_case(corpus, "heat-clustered")
    found = cells(hpcview, path, "time", "inclusive")
    for entry in extra["expanded_call_paths"]:
        assert sum(found[entry["path"][-1]]) == pytest.approx(entry["inclusive"], rel=1e-9)
