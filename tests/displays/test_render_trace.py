"""`hpcview render` for the matrix, the strips and the summaries."""

import struct
import xml.etree.ElementTree as ElementTree

import pytest
from support.otf2_fixture import Trace
from support.ring_trace import write_ring

# Each view with choices that must each change its picture.
VIEWS = {
    "matrix": ["--figure bytes", "--figure bytes --log", "--per node", "--from 50s", "--ranks 1-3", "--dark"],
    "messages": ["--by tag", "--by communicator", "--figure bytes_per_second", "--list first", "--list slowest",
                 "--at 12s", "--ranks 1-3"],
    "functions": ["--by group", "--sort inclusive", "--sort calls", "--metric visits", "--to 30s", "--ranks 4"],
    "processes": ["--by group", "--per node", "--from 50s", "--ranks 3-4"],
    "stacks --at 50s": ["--at 30s", "--ranks 0-3"],
    "process": ["--ranks 4", "--from 30s", "--search barrier"],
    "summary": ["--ranks 4", "--to 50s"],
    "counter": ["--reading value", "--ranks 2"],
    "counter-map": ["--reading value", "--ranks 2-3"],
}


@pytest.fixture(scope="module")
def ring(tmp_path_factory):
    return write_ring(tmp_path_factory.mktemp("ring"), work="</svg><script>&%s", counter="<b>\n%n")


@pytest.fixture
def render(hpcview, tmp_path):
    def call(path, options, name="out.png"):
        hpcview.run("render", path, "-o", tmp_path / name, "--view", *options.split(), env={"DISPLAY": ""})
        return (tmp_path / name).read_bytes()
    return call


@pytest.mark.parametrize("view", VIEWS)
def test_every_choice_gives_a_picture_of_its_own(render, ring, view):
    pictures = [render(ring, f"{view} --size 500x400 {choice}") for choice in ["", *VIEWS[view]]]
    assert len(set(pictures)) == len(pictures)
    assert {struct.unpack(">II", picture[16:24]) for picture in pictures} == {(500, 400)}

    tags = [element.tag.rpartition("}")[2] for element in ElementTree.fromstring(render(ring, view, "out.svg")).iter()]
    assert tags.count("use") > 10 and "script" not in tags
    assert render(ring, f"{view} --size 64x64", "out.pdf").startswith(b"%PDF-1.")


@pytest.mark.parametrize(("options", "status", "message"), [
    ("matrix --per tag", 2, "node"),
    ("matrix --figure speed", 2, "bytes_per_second"),
    ("messages --log", 2, "--log is not for --view messages"),
    ("matrix --group a=b", 2, "--group is not for --view matrix"),
    ("threads --group a=b", 2, "--group is not for --view threads"),
    ("processes --sort calls", 2, "--sort is not for --view processes"),
    ("summary --reading rate", 2, "--reading is for --view counter"),
    ("messages --list first --by tag", 2, "neither together nor with --by"),
    ("stacks", 2, "needs --at"),
    ("stacks --at 200s", 1, "outside the trace"),
    ("messages --from 50s", 1, "no message was sent"),
    ("counter-map --counter flops", 1, "there are: <b>"),
])
def test_refusals(hpcview, ring, tmp_path, options, status, message):
    assert message in hpcview.run("render", ring, "-o", tmp_path / "a.png", "--view", *options.split(), status=status).stderr
    assert not (tmp_path / "a.png").exists()


def test_a_run_without_the_data_is_told_what_to_measure(hpcview, render, worked_example, tmp_path):
    serial = Trace(tmp_path / "serial")
    serial.threads(1)[0].play("0 +main, 5 -main")
    anchor = serial.write()
    for path, view, advice in [(worked_example, "matrix", "SCOREP_ENABLE_TRACING"), (anchor, "messages", "p2p"),
                               (worked_example, "stacks --at 1s", "hpcrun -t"), (anchor, "counter", "SCOREP_METRIC_PAPI")]:
        assert advice in hpcview.run("render", path, "-o", tmp_path / "a.png", "--view", *view.split(), status=1).stderr
    assert render(worked_example, "functions").startswith(b"\x89PNG")
