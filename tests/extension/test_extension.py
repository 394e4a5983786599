"""The SQLite extension gives other programs the answers of `hpcview query`."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from support.program import CHECKOUT, Hpcview
from support.ring_trace import write_ring

WAITING = "SELECT sum(waited_ns) FROM waits"
DUMP = """
import json, sqlite3, sys
connection = sqlite3.connect(sys.argv[1])
connection.enable_load_extension(True)
connection.load_extension(sys.argv[2])
connection.row_factory = sqlite3.Row
json.dump([[dict(row) for row in connection.execute(query)] for query in sys.argv[3:]], sys.stdout)
"""


@pytest.fixture(scope="module")
def extension(tmp_path_factory):
    return Hpcview(tmp_path_factory.mktemp("home")).run("--sqlite-extension").stdout.removesuffix("\n")


@pytest.fixture(scope="module")
def ring(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ring")
    path = tmp_path_factory.mktemp("a 'b' %41 #?é") / "run.hpcdb"
    Hpcview(folder).run("import", write_ring(folder / "trace"), "-o", path)
    return path


@pytest.fixture
def run(hpcview):
    """Another program, with the same cache as `hpcview`."""
    def run(*command, status=0, **environment):
        done = subprocess.run(command, env={**hpcview.environment, **environment}, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout if status == 0 else done.stderr

    return run


def connect(path, extension):
    connection = sqlite3.connect(path)
    connection.enable_load_extension(True)
    connection.load_extension(extension)
    return closing(connection)


@pytest.mark.parametrize("kind", ["trace", "profile"])
def test_python_reads_every_table_and_leaves_the_file_alone(hpcview, run, extension, ring, worked_example, tmp_path, kind):
    path = ring if kind == "trace" else tmp_path / "kept/run.hpcdb"
    if kind == "profile":
        path.parent.mkdir()
        hpcview.run("import", worked_example, "-o", path)
    before = path.read_bytes(), path.stat().st_mtime_ns
    tables = [row["name"] for row in hpcview.rows(path, "SELECT name FROM temp.sqlite_schema")]
    queries = [f"SELECT * FROM {table}" for table in [*tables, "contexts", "locations"]]
    answers = dict(zip(tables, found := json.loads(run(sys.executable, "-c", DUMP, path, extension, *queries))))

    assert found == [hpcview.rows(path, query) for query in queries]
    assert all(answers[table] for table in ("profile", "location_profile", "functions",
                                            *(("slices", "messages", "counters") if kind == "trace" else ("lines",))))
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before and list(path.parent.iterdir()) == [path]


def test_the_shell_and_a_program_with_its_own_sqlite_analyse_a_trace(hpcview, run, extension, tmp_path):
    path, host = tmp_path / "heat.hpcdb", tmp_path / "host"
    hpcview.run("import", CHECKOUT / "data/example", "-o", path)
    run("cc", Path(__file__).with_name("static-host.c"), "-o", host, "-l:libsqlite3.a", "-lm")
    own = int(run(host, path, extension, WAITING, XDG_CACHE_HOME=str(tmp_path / "own")))
    # Where the cache cannot be made, a temporary file serves.
    shell = int(run("sqlite3", "-readonly", path, f".load '{extension}'", WAITING, XDG_CACHE_HOME=str(path)))
    assert own == shell == hpcview.value(path, WAITING) > 0


def test_it_exports_its_entry_point_alone_and_links_no_sqlite(run, extension):
    assert run("nm", "--dynamic", "--defined-only", "--just-symbols", extension).split() == ["sqlite3_hpcview_init"]
    needed = run("nm", "--dynamic", "--undefined-only", "--just-symbols", extension).split()
    assert not [name for name in needed if name.startswith("sqlite3")], "extension/host.c must forward these"
    assert not [name for name in needed if name.startswith(("OTF2_", "xml", "hv_"))], "it links the importers"


def test_the_tables_cannot_be_written_to(extension, ring):
    with connect(ring, extension) as connection, pytest.raises(sqlite3.OperationalError, match="may not be modified"):
        connection.execute("DELETE FROM slices")


def test_loading_twice_and_two_connections(extension, ring):
    query = "SELECT sum(bytes) FROM messages"
    with connect(ring, extension) as first:
        with connect(ring, extension) as second:
            second.execute("SELECT load_extension(?)", [extension]).fetchall()
            assert second.execute(query).fetchall() == [(21000,)]
        assert first.execute(query).fetchall() == [(21000,)]


def test_closing_lets_go_of_the_file(extension, ring, tmp_path):
    path = shutil.copy(ring, tmp_path.resolve())

    def is_open():
        return path in [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]

    with connect(path, extension) as connection:
        assert connection.execute("SELECT count(*) FROM slices").fetchone()[0] and is_open()
    assert not is_open()


@pytest.mark.parametrize("change, cause", [
    (lambda data: b"no database", "not an hpcview database; 'hpcview import"),
    (lambda data: data[:68] + bytes(4) + data[72:], "not an hpcview database"),
    (lambda data: data[:60] + (999).to_bytes(4, "big") + data[64:], "written by a newer hpcview"),
    (lambda data: data[:-100], "damaged database"),
], ids=["text", "other SQLite file", "newer", "cut"])
def test_other_files_are_refused_by_name(run, extension, ring, tmp_path, change, cause):
    path = tmp_path / "other.hpcdb"
    path.write_bytes(change(ring.read_bytes()))
    assert f"other.hpcdb: {cause}" in run("sqlite3", "-readonly", path, f".load '{extension}'", status=1)


def test_it_needs_a_file(extension):
    with pytest.raises(sqlite3.OperationalError, match="open a .hpcdb first"):
        connect(":memory:", extension)
