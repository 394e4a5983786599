"""The manual's examples work.

The commands of a page run in order, in a folder of their own. A run that they name is the example, unless the page has
other inputs in INPUTS. A command after `$`, and Python, must print what the page shows. Of a command that needs a
display, another host or a program to measure, and of a synopsis, only the options are checked."""

import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import textwrap

import pytest

from support import hpcrun, tau
from support.cube import Call, Metric, Report
from support.profiles import write_stacks
from support.program import CHECKOUT, PROGRAM, Hpcview
from support.ring_trace import write_ring

EXAMPLE = CHECKOUT / "data/example"
PAGES = {str(path.relative_to(CHECKOUT)): path.read_text()
         for path in [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"(\$ )?((?:(?:srun|mpirun) .*?)?(?:hpcview|hpcview-mpi|sqlite3)(?: (?:\"[^\"]*\"|'[^']*'|\S)+)*)(?:  .*)?")


def fenced(text, language):
    return [code for kind, code in FENCE.findall(text) if kind == language]


def indented(text):
    return [textwrap.dedent(block).strip() for block in re.findall(r"(?<=\n\n)(?: {4}.*\n+)+", FENCE.sub("", text))]


def queries(text):
    return fenced(text, "sql") + [block for block in indented(text) if block.startswith(("SELECT ", "WITH "))]


def commands(text):
    """Each command, whether it is part of a synopsis, and the output that is shown for it or None."""
    found = []
    for block in indented(text) + fenced(text, "sh"):
        for part in re.split(r"^(?=\$ )", block, flags=re.M) if block.startswith("$ ") else block.splitlines():
            line, _, shown = part.partition("\n")
            if match := COMMAND.fullmatch(line):
                found.append((match[2], "...]" in block, shown if match[1] else None))
    return found


def pages_with(find):
    pages = [name for name, text in PAGES.items() if find(text)]
    assert pages
    return pytest.mark.parametrize("page", pages)


def write_scaling_runs(folder):
    for n in (4, 16, 64):
        tau.write_run(folder / f"np{n}", {f"{rank}.0.0": {("main", "solve"): 64 / n, ("main", "io"): 1} for rank in range(n)}, 2)


def write_measurements(folder):
    for number, name in enumerate(("hpctoolkit-app-measurements", "measurements-cycles", "measurements-misses")):
        hpcrun.write_small(folder / name, pid=100 + number)
    hpcrun.write_structure(folder / "app.hpcstruct", {hpcrun.APP: hpcrun.app_structure()})
    (folder / "src").mkdir()


def write_archive(folder):
    with tarfile.open(folder / "runs.tar.gz", "w:gz") as archive:
        archive.add(EXAMPLE, "n8")
        archive.add(Report([Metric("time")], Call("main", time=[1, 2])).write(folder / "n64.cubex"), "n64/profile.cubex")


INPUTS = {
    "docs/compare.md": write_scaling_runs,
    "docs/formats/archives.md": write_archive,
    "docs/formats/callgrind.md": lambda folder: (folder / "callgrind.out.1234").write_text("events: Ir\nfn=main\n1 5\n"),
    "docs/formats/hpcrun.md": write_measurements,
    "docs/formats/tau.md": lambda folder: tau.write_run(folder / "profiles", {"0.0.0": {("main", "solve"): 5}}, 2),
    "docs/threads.md": lambda folder: write_stacks(folder / "run", {("main",): 2}, ("TIME", "IPC")),
    "docs/trace-displays.md": lambda folder: write_ring(folder / "run", counter="PAPI_TOT_INS"),
}


@pytest.fixture(scope="module")
def hpcview(tmp_path_factory):
    """With one cache for all pages, and on the PATH."""
    shared = Hpcview(tmp_path_factory.mktemp("home"))
    shared.environment["PATH"] = f"{PROGRAM.parent}:{shared.environment['PATH']}"
    return shared


@pytest.fixture(scope="module")
def example(hpcview):
    hpcview.run("import", EXAMPLE, "--analyze", "-o", hpcview.home / "example.hpcdb")
    return hpcview.home / "example.hpcdb"


@pytest.fixture(scope="module")
def subcommands(hpcview):
    return re.findall(r"^  (\w+)", hpcview.run("--help").stdout, re.M)


def run_in(folder, hpcview, *command):
    done = subprocess.run(command, cwd=folder, env=hpcview.environment, stdin=subprocess.DEVNULL, capture_output=True,
                          encoding="utf-8")
    assert done.returncode == 0, (command[-1], done.stderr)
    return done.stdout


def check_options(hpcview, subcommand, words):
    known = hpcview.run(*subcommand, "--help").stdout.replace(",", " ").split()
    used = re.findall(r"(?<=[ \[])--?[a-zA-Z][\w-]*", " " + " ".join(words).partition(" -- ")[0])
    assert set(used) <= {*known, "--scratch"}, words


def provide_runs(folder, words, example):
    """For the operands, which come before the options."""
    for word in words[2:3 if words[1] == "query" else None]:
        if word.startswith("-") or word in ("|", ">"):
            break
        if not list(folder.glob(word)) and not (folder / word.partition("/")[0]).is_file():
            place = folder / (word + "run.hpcdb" if word.endswith("/") else word)
            place.parent.mkdir(exist_ok=True, parents=True)
            shutil.copy(example, place)


def lines_of(text):
    return [line.rstrip() for line in text.strip().splitlines()]


@pages_with(commands)
def test_commands(hpcview, example, subcommands, tmp_path, page):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/example").symlink_to(EXAMPLE)
    INPUTS.get(page, lambda folder: None)(tmp_path)
    for line, is_synopsis, shown in commands(PAGES[page]):
        words = shlex.split(line)
        if words[0] != "sqlite3":
            ours = words[next(i for i, word in enumerate(words) if word in ("hpcview", "hpcview-mpi")) + 1:]
            subcommand = [word for word in ours[:1] if word in subcommands]
            if is_synopsis or words[0] != "hpcview" or subcommand in ([], ["record"], ["serve"]) or "ssh://" in line:
                check_options(hpcview, subcommand, ours)
                continue
            provide_runs(tmp_path, words, example)
        if "|" in words and not shutil.which(words[words.index("|") + 1]):
            line = line.partition(" | ")[0]
        printed = run_in(tmp_path, hpcview, "bash", "-o", "pipefail", "-c", line)
        assert shown is None or lines_of(printed) == lines_of(shown), line


@pages_with(queries)
def test_queries_give_rows(hpcview, example, page):
    for query in queries(PAGES[page]):
        assert hpcview.rows(example, query), query


@pages_with(lambda text: fenced(text, "python"))
def test_python(hpcview, tmp_path, page):
    hpcview.run("import", EXAMPLE, "-o", tmp_path / "heat.hpcdb")
    printed = run_in(tmp_path, hpcview, sys.executable, "-c", "".join(fenced(PAGES[page], "python")))
    assert lines_of(printed) == lines_of("".join(fenced(PAGES[page], "text")))
