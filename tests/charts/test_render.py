"""`hpcview render`: valid pictures of every view, with no display, and plain refusals."""

import os
import struct
import xml.etree.ElementTree as ElementTree

import pytest
from support.cube import Call, Metric, Report, machine
from support.profiles import write_chain

VIEWS = ("flame", "call-graph", "system", "plot", "sorted-plot", "histogram", "box-plot", "topology")
HOSTILE = ("</svg><script>alert(1)</script>", "<b>&amp;</b> %s%n", "line\nbreak\ttab", "\u202eback\ufdd0wards", "名前 🔥",
           ") Tj endstream", "ns::" * 5000 + "f", "")
GRID = ('<cart name="ring" ndims="1"><dim name="place" size="4" periodic="true"/>'
        + "".join(f'<coord locId="{i}">{3 - i}</coord>' for i in range(4)) + "</cart>")


@pytest.fixture
def run(tmp_path):
    solve = Call("solve", Call("MPI_Send", paradigm="mpi", time=[4, 3, 2, 1]), time=[1, 2, 4, 8], peak=[1, 2, 3, 4])
    main = Call("main", solve, Call("setup", time=[1, 0, 1, 0]), time=[1, 1, 1, 1])
    report = Report([Metric("time"), Metric("peak", dtype="MAXDOUBLE")], main, system=machine(2, 2), topologies=GRID)
    return report.write(tmp_path / "profile.cubex")


@pytest.fixture
def render(hpcview, tmp_path):
    """Returns the bytes of the picture."""
    def call(path, *options, name="out.png"):
        hpcview.run("render", path, "-o", tmp_path / name, *options, env={"DISPLAY": "", "WAYLAND_DISPLAY": ""})
        return (tmp_path / name).read_bytes()
    return call


def png_size(data):
    assert data.startswith(b"\x89PNG\r\n\x1a\n") and data.endswith(b"IEND\xaeB`\x82")
    return struct.unpack(">II", data[16:24])


@pytest.mark.parametrize("view", VIEWS)
def test_hostile_names_give_valid_files(render, tmp_path, view):
    calls = [Call(name, time=[i + 1, -0.5]) for i, name in enumerate(HOSTILE)]
    system = machine(2).replace("node n1", "&lt;script&gt;")
    path = Report([Metric("time", unit="<i>&")], Call(HOSTILE[0] + "!", *calls), system=system).write(tmp_path / "p.cubex")
    options = ("--view", view, "--size", "900x640", "--function", HOSTILE[0] + "!")

    assert png_size(render(path, *options)) == (900, 640)

    svg = ElementTree.fromstring(render(path, *options, name="out.svg"))
    tags = [element.tag.rpartition("}")[2] for element in svg.iter()]
    assert svg.get("viewBox") == "0 0 900 640"
    assert tags.count("use") > 20 and "script" not in tags

    pdf = render(path, *options, name="OUT.PDF")
    assert pdf.startswith(b"%PDF-1.") and pdf.rstrip().endswith(b"%%EOF")


@pytest.mark.parametrize("view", VIEWS)
def test_odd_values_in_a_tiny_picture(render, tmp_path, view):
    values = {"huge": [1e308, -1e308], "tiny": [5e-324, 1e-320], "same": [7, 7]}
    path = Report([Metric(name) for name in values], Call("main", Call("f", **values))).write(tmp_path / "p.cubex")
    for metric in values if view not in ("flame", "call-graph") else ("tiny", "same"):
        assert png_size(render(path, "--view", view, "--size", "64x64", "--metric", metric)) == (64, 64)


@pytest.mark.parametrize(("view", "choices"), [
    ("flame", ["--inverted", "--dark", "--function solve", "--search send", "--ranks 1", "--drop setup"]),
    ("call-graph", ["--function setup", "--threads 0", "--fold solve"]),
    ("system", ["--function solve", "--function solve --exclusive", "--mode root-percent", "--mode peer-percent",
                "--metric peak", "--derive x=time/peak --metric x"]),
    ("topology", ["--topology ranks"]),
])
def test_options_change_the_picture(render, run, view, choices):
    pictures = [render(run, "--view", view, *choice.split()) for choice in ["", *choices]]
    assert len(set(pictures)) == len(pictures)
    assert render(run, "--view", view) == pictures[0]


def test_a_topology_by_name_or_number(render, run):
    assert len({render(run, "--view", "topology", *choice) for choice in ([], ["--topology=ring"], ["--topology=1"])}) == 1


def test_a_deep_flame_graph_gets_its_height(hpcview, render, tmp_path):
    path = write_chain(tmp_path / "deep", 100)
    for options in ([], ["--inverted"]):
        assert png_size(render(path, *options)) == (1200, 32 + 101 * 20 + 10)
    assert "cuts off" in hpcview.run("render", path, "-o", tmp_path / "cut.png", "--size", "600x300").stderr


@pytest.mark.parametrize(("options", "status", "message"), [
    ("--metric peak", 1, '"Peak" is not a sum, so it has no flame graph'),
    ("--metric peak --view call-graph", 1, "is not a sum, so it has no call graph"),
    ("--metric peak --view plot --mode root-percent", 1, "has no shares"),
    ("--metric nothing", 1, "nothing"),
    ("--function nowhere", 1, 'there is no function "nowhere"'),
    ("--view topology --topology torus", 1, '1 "ring"'),
    ("--size 10x10", 2, "--size takes"),
    ("--size 99999x100", 2, "--size takes"),
    ("--size 640", 2, "--size takes"),
    ("--view plot --inverted", 2, "for --view flame"),
    ("--mode peer-percent", 2, "for the views of the system"),
    ("--view pie", 2, "pie"),
])
def test_a_refusal_leaves_the_old_picture(hpcview, run, tmp_path, options, status, message):
    (tmp_path / "out.png").write_text("old")
    assert message in hpcview.run("render", run, "-o", tmp_path / "out.png", *options.split(), status=status).stderr
    assert (tmp_path / "out.png").read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["out.png", "profile.cubex"]


def test_bad_outputs(hpcview, run, tmp_path):
    os.mkfifo(tmp_path / "pipe.png")
    assert "-o must name" in hpcview.run("render", run, status=2).stderr
    assert ".png, .svg or .pdf" in hpcview.run("render", run, "-o", run, status=2).stderr
    assert "not a regular file" in hpcview.run("render", run, "-o", tmp_path / "pipe.png", status=1).stderr
    assert "cannot write" in hpcview.run("render", run, "-o", tmp_path / "no/out.png", status=1).stderr
