"""`hpcview render --view timeline`."""

import base64
import re
import struct
import xml.etree.ElementTree as ElementTree
import zlib

import pytest
from support.timelines import write_exchange


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    return write_exchange(tmp_path_factory.mktemp("exchange"))


@pytest.fixture
def render(hpcview, trace, tmp_path):
    def call(*options, name="out.png"):
        hpcview.run("render", trace, "--view", "timeline", "-o", tmp_path / name, *options, env={"DISPLAY": ""})
        return (tmp_path / name).read_bytes()
    return call


def size_of(png):
    return struct.unpack(">II", png[16:24])


def test_formats_and_sizes(render):
    assert size_of(render("--size", "640x200")) == (640, 200)
    assert size_of(render("--size", "64x64")) == (64, 64)
    assert size_of(render())[1] - size_of(render("--ranks", "1-2"))[1] == 2 * 28
    assert render(name="out.pdf").startswith(b"%PDF")
    assert ElementTree.fromstring(render(name="out.svg")).tag.endswith("svg")


def test_an_svg_file_holds_the_slices_as_a_sound_png(render):
    png = base64.b64decode(re.search(rb"data:image/png;base64,([^\"]*)", render(name="out.svg"))[1])
    chunks, at = {}, 8
    while at < len(png):
        end = at + 8 + int.from_bytes(png[at:at + 4], "big")
        assert zlib.crc32(png[at + 4:end]) == int.from_bytes(png[end:end + 4], "big")
        chunks[png[at + 4:at + 8]], at = png[at + 8:end], end + 4
    (width, height), rows = size_of(png), zlib.decompress(chunks[b"IDAT"])
    assert list(chunks) == [b"IHDR", b"IDAT", b"IEND"] and len(rows) == height * (1 + 3 * width)
    red, green, blue = rows[1 + 3 * (width * 4 // 10):][:3]
    assert green > red and green > blue, "the first row is in the application"


def test_each_option_changes_the_picture(render):
    choices = ["", "--from 30ms", "--to 60ms", "--depth 1", "--color-by group", "--search tiny", "--arrows tag",
               "--arrows none", "--dark", "--group small=tiny"]
    assert len({render(*options.split()) for options in choices}) == len(choices)
    assert render() == render("--depth", "2")


@pytest.mark.parametrize(("options", "status", "message"), [
    ("--view timeline --search nowhere", 1, 'no function\'s name holds "nowhere"'),
    ("--view timeline --metric time", 2, "--metric is not for --view timeline"),
    ("--view timeline --inverted", 2, "not for timeline"),
    ("--view timeline --group tiny", 2, "--group takes NAME=PATTERN"),
    ("--view flame --group a=b", 2, "--group is not for --view flame"),
    ("--view flame --depth 2", 2, "not for flame"),
])
def test_refusals(hpcview, trace, tmp_path, options, status, message):
    assert message in hpcview.run("render", trace, "-o", tmp_path / "out.png", *options.split(), status=status).stderr
    assert not (tmp_path / "out.png").exists()


def test_a_profile_has_no_timeline(hpcview, worked_example, tmp_path):
    result = hpcview.run("render", worked_example, "--view", "timeline", "-o", tmp_path / "out.png", status=1)
    assert "the run has no trace" in result.stderr
