"""Odd paths, odd names and a decimal comma change no result."""

import csv
import io
import json
import shutil
from xml.etree import ElementTree

import pytest

from support.every_format import FORMATS, write_run
from support.odd import LATIN_NAMES, MARKUP_NAMES, ODD, comma_locale
from support.program import Hpcview
from support.remote import reach
from support.ring_trace import write_ring

COSTS = "SELECT name, metric, inclusive, exclusive FROM functions"
NAME = "<b>a&amp %s #é 'x' \"y\""


@pytest.fixture(scope="module")
def comma(tmp_path_factory):
    return comma_locale(tmp_path_factory.mktemp("locale"))


@pytest.fixture
def odd(tmp_path, comma):
    """The program, with an odd home in which all that it reads and writes lies."""
    (tmp_path / ODD).mkdir()
    program = Hpcview(tmp_path / ODD)
    program.environment.update(comma, TMPDIR=str(program.home))
    return program


def costs(hpcview, run, renamed=()):
    return sorted((dict(renamed).get(name, name), *rest) for name, *rest in (row.values() for row in hpcview.rows(run, COSTS)))


@pytest.mark.parametrize("kind", FORMATS)
def test_each_importer(hpcview, odd, tmp_path, kind):
    plain = write_run(kind, tmp_path / "plain")
    assert any(name == "first" and inclusive for name, _, inclusive, _ in costs(hpcview, plain))
    for names, encoding in [(MARKUP_NAMES, "utf-8"), (LATIN_NAMES, "latin-1")]:
        renamed = {"first": names[0].decode(encoding), "second": names[1].decode(encoding)}
        run = write_run(kind, tmp_path / encoding, names).rename(odd.home / f"{ODD} {encoding}")
        assert costs(odd, run) == costs(hpcview, plain, renamed)


def answer(hpcview, *arguments):
    """What a command prints and writes, but for the paths in that. It runs in the home folder."""
    text = hpcview.run(*arguments, cwd=hpcview.home).stdout.encode()
    if "-o" in arguments:
        text += (hpcview.home / arguments[arguments.index("-o") + 1]).read_bytes()
    return [line for line in text.splitlines() if b"/run" not in line]


@pytest.mark.parametrize("command", [
    "info RUN", "report RUN --stats --from 10.5s", "report RUN --view matrix --format csv", "analyze RUN", "score RUN",
    "report RUN --derive x=time*0.5 --min-percent 0.5 --format json", "diff RUN RUN --format csv --fail-above 0.5",
    "export RUN -o OUT.csv", "export RUN --format callgrind -o OUT", "export RUN --format folded -o OUT",
    "export RUN --format chrome -o OUT", "render RUN --view timeline --size 400x300 -o OUT.png"])
def test_each_command(hpcview, odd, tmp_path, command):
    def run(program, name):
        shutil.copytree(ring, program.home / name)
        return answer(program, *(word.replace("RUN", f"./{name}").replace("OUT", f"./{name} out")
                                 for word in command.split()))

    ring = write_ring(tmp_path / "ring").parent
    assert run(odd, f"run{ODD}") == run(hpcview, "run") != []


def test_a_database_an_archive_and_an_address(hpcview, odd, tmp_path):
    run = write_run("tau", odd.home / "packed" / ODD)
    write_run("folded", odd.home / "packed" / f"{ODD} too")
    expected = hpcview.run("export", write_run("tau", tmp_path / "plain"), "-o", "-").stdout
    odd.run("import", run, "-o", odd.home / f"{ODD}.hpcdb")
    archive = shutil.make_archive(odd.home / ODD, "gztar", run.parent)
    for path in (odd.home / f"{ODD}.hpcdb", f"{archive}/{ODD}", f"ssh://host{run}", f"ssh://host{archive}/{ODD}"):
        assert odd.run("export", path, "-o", "-", *reach()).stdout == expected
    first, second = (odd.run("info", archive, "--format", "json") for _ in range(2))
    assert "holds 2 runs" in first.stderr and second.stderr == first.stderr
    assert json.loads(first.stdout)["input"].startswith(archive.replace("\udce9", "\ufffd"))
    assert len(odd.json("cache")) == 3 == len(odd.json("cache", "--clear")) and not list(odd.cache.iterdir())


def test_an_input_with_an_odd_path_is_never_written_to(odd):
    stacks = write_run("folded", odd.home / ODD) / "stacks"
    archive = shutil.make_archive(odd.home / ODD, "gztar", stacks.parent)
    for path in (stacks, archive):
        assert "is a file of the input" in odd.run("export", path, "-o", path, status=1).stderr
        assert "is a file of the input" in odd.run("export", f"{stacks} ⇄ {archive}", "-o", path, status=1).stderr


def test_a_name_stays_text_in_every_output(hpcview, tmp_path):
    ring = write_ring(tmp_path / "ring", work=NAME, counter=NAME)

    def export(*options):
        return hpcview.run("export", ring, *options, "-o", "-").stdout

    assert NAME in [row["name"] for row in csv.DictReader(io.StringIO(export()))]
    assert NAME in [event.get("name") for event in json.loads(export("--format", "chrome"))["traceEvents"]]
    assert f"main;{NAME} " in export("--format", "folded") and f" {NAME}\n" in export("--format", "callgrind")
    assert NAME in hpcview.run("report", ring).stdout and NAME in hpcview.run("analyze", ring, env={"COLUMNS": "999"}).stdout
    for view in ("flame", "counter"):
        hpcview.run("render", ring, "--view", view, "-o", tmp_path / "chart.svg")
        assert ElementTree.parse(tmp_path / "chart.svg").getroot().tag.endswith("svg")
