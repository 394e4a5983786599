"""Files that were made to do harm: databases, XML and archives."""

import gzip
import os
import re
import shutil
import sqlite3
import struct
import subprocess
import zlib
from contextlib import closing

import pytest
from damage.runs import EXAMPLE
from support.cube import Call, Metric, Report, tar
from support.program import Hpcview

ENDLESS = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r"
PAGE, HEAP_ROW = 8192, 8150


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    hpcview = Hpcview(tmp_path_factory.mktemp("original"))
    hpcview.run("import", EXAMPLE, "-o", hpcview.home / "run.hpcdb")
    return hpcview.home / "run.hpcdb"


@pytest.fixture
def database(original, tmp_path):
    shutil.copy(original, tmp_path / "run.hpcdb")
    return tmp_path / "run.hpcdb"


def change(database, sql, *values):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("PRAGMA synchronous = OFF")
        return connection.execute(sql, values).fetchall() if ";" not in sql else connection.executescript(sql) and None


def assert_refused(hpcview, path, cause):
    message = hpcview.run("info", path, status=1).stderr
    assert message.startswith(f"hpcview: {path}: ") and cause in message


@pytest.mark.parametrize("sql, cause", [
    ("PRAGMA user_version = 99", "newer hpcview: it has format version 99"),
    (f"DROP TABLE heap; CREATE VIEW heap AS SELECT ({ENDLESS}) AS id, x'' AS data", "damaged database"),
    (f"DROP TABLE strings; CREATE VIEW strings AS SELECT ({ENDLESS}) AS id, '' AS text", "strings"),
    ("DROP TABLE notes; CREATE VIRTUAL TABLE notes USING fts5(severity, name, count, message)", "'notes' is computed"),
    ("ALTER TABLE notes ADD COLUMN more/**/aS(printf('%.*c', 1e9, 'x'))", "'notes' is computed"),
    ("DROP TABLE notes; CREATE TABLE notes (severity, name, count); WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 "
     f"FROM r LIMIT 9999) INSERT INTO notes SELECT '', '', n FROM r; ALTER TABLE notes ADD message DEFAULT '{'x' * 99999}'",
     "more than the file has room for"),
], ids=["newer", "heap view", "view", "virtual table", "generated column", "default"])
def test_tables_that_are_not_ours(hpcview, database, sql, cause):
    change(database, sql)
    assert_refused(hpcview, database, cause)


def test_pages_that_are_used_many_times(hpcview, database):
    """Each of four pages points 500 times to the next, which makes 62 billion times the rows of the last."""
    change(database, "INSERT INTO notes VALUES ('info', 'a', 1, 'b'); CREATE TABLE a (x); CREATE TABLE b (x);"
                     "CREATE TABLE c (x); CREATE TABLE d (x)")
    roots = dict(change(database, "SELECT name, rootpage FROM sqlite_schema"))
    data = bytearray(database.read_bytes())
    chain = [(roots[name] - 1) * PAGE for name in ("notes", "a", "b", "c", "d")]
    data[chain[-1]:chain[-1] + PAGE] = data[chain[0]:chain[0] + PAGE]
    for start, below in zip(chain, chain[1:]):
        child = below // PAGE + 1
        header = struct.pack(">BHHHBI500H", 5, 0, 499, PAGE - 8, 0, child, *[PAGE - 8] * 500)
        data[start:start + PAGE] = header.ljust(PAGE - 8, b"\0") + struct.pack(">IB3x", child, 1)
    database.write_bytes(data)
    assert_refused(hpcview, database, "more than the file has room for")


def test_a_query_runs_no_view_and_no_trigger_of_the_file(hpcview, original, database):
    names = ("contexts", "locations", "communicator_members")
    change(database, "".join(f"DROP VIEW {name}; CREATE VIEW {name} AS {ENDLESS};" for name in names)
           + f"CREATE VIEW more AS SELECT 1; CREATE TRIGGER t BEFORE DELETE ON notes BEGIN {ENDLESS}; END")
    counts = "SELECT " + ", ".join(f"(SELECT count(*) FROM {name}) AS {name}" for name in names)
    assert hpcview.rows(database, counts) == hpcview.rows(original, counts)
    assert "prohibited" in hpcview.run("query", database, "SELECT * FROM more", status=1).stderr
    assert "only read" in hpcview.run("query", database, "DELETE FROM notes", status=1).stderr


@pytest.mark.parametrize("sql", ["VACUUM INTO '{}'", "ATTACH '{}' AS other", "ATTACH 'file:{}?mode=rwc' AS other",
                                 "PRAGMA journal_mode = WAL", "PRAGMA writable_schema = ON", "ANALYZE",
                                 "SELECT load_extension('{}')", "CREATE VIRTUAL TABLE temp.t USING dbstat",
                                 "WITH r AS (SELECT 1) INSERT INTO notes SELECT 1, 2, 3, 4 FROM r"])
def test_a_query_writes_nothing(hpcview, original, database, tmp_path, sql):
    assert "SQL: " in hpcview.run("query", database, sql.format(tmp_path / "new"), status=1).stderr
    assert os.listdir(tmp_path) == [database.name] and database.read_bytes() == original.read_bytes()


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def zstd_zeros(size, head=b""):
    """A frame of `head` and then `size` zeros, a multiple of 128 KiB."""
    def block(kind, length, last=0):
        return (length << 3 | kind << 1 | last).to_bytes(3, "little")

    return (b"\x28\xb5\x2f\xfd\xc0\x38" + struct.pack("<Q", len(head) + size) + block(0, len(head)) + head
            + (block(1, 1 << 17) + b"\0") * (size >> 17) + block(0, 0, last=1))


def add_chunk(database, size, head):
    """Its offset and size in the heap. The checksum is right."""
    frame = zstd_zeros(size, head)
    blob = varint(len(head) + size) + varint(len(frame)) + frame
    blob += struct.pack("<I", zlib.crc32(blob))
    first = change(database, "SELECT max(id) + 1 FROM heap")[0][0]
    for at in range(0, len(blob), HEAP_ROW):
        change(database, "INSERT INTO heap VALUES (?, ?)", first + at // HEAP_ROW, blob[at:at + HEAP_ROW])
    return first * HEAP_ROW, len(blob)


TREE = "UPDATE parts SET offset = ?, size = ? WHERE name = 'tree'"


@pytest.mark.parametrize("sql, size, head, cause", [
    (TREE, 1 << 30, b"", "a chunk expands past the limit"),
    (TREE, 20 << 20, varint(20 << 20), "more contexts than the limit"),
    ("INSERT INTO topology_defs VALUES (99, 't', ?, ?)", 4 << 20, varint(64) + b"\1\0\0" * 64 + varint(4 << 20), "topology"),
], ids=["bytes", "contexts", "coordinates"])
def test_chunks_that_expand(hpcview, database, sql, size, head, cause):
    change(database, sql, *add_chunk(database, size, head))
    assert_refused(hpcview, database, cause)


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize("doctype, text, status", [
    ('SYSTEM "{}"', "", 0), ('[<!ENTITY % e SYSTEM "{}"> %e;]', "", None), ('[<!ENTITY e SYSTEM "{}">]', "&e;", 1),
    (f"[{LAUGHS}]", "&e12;", 1), ("", '<x:include xmlns:x="http://www.w3.org/2001/XInclude" href="{}"/>', None),
], ids=["external subset", "parameter entity", "entity", "laughs", "include"])
def test_xml_opens_no_other_file(hpcview, worked_example, tmp_path, doctype, text, status):
    """Opening the pipe would never return."""
    os.mkfifo(tmp_path / "pipe")
    path = worked_example / "experiment.xml"
    whole = path.read_text()
    body = whole[whole.index("<HPCToolkitExperiment"):].replace("</HPCToolkitExperiment>", f"{text}</HPCToolkitExperiment>")
    path.write_text(f"<!DOCTYPE HPCToolkitExperiment {doctype}>{body}".replace("{}", str(tmp_path / "pipe")))
    done = hpcview.run("info", path, status=status)
    assert done.returncode == 0 or f"{path}: line " in done.stderr


def test_xml_that_nests_without_end(hpcview, tmp_path):
    path = tmp_path / "deep.cube.gz"
    path.write_bytes(gzip.compress(b'<cube version="3.0">') + gzip.compress(b"<a>" * 1_000_000) * 1000)
    assert_refused(hpcview, path, "deeper than the limit")


@pytest.mark.parametrize("start, filling", [(b'<cube version="3.0">', b" " * 4096), (b"main;f 1\n" * 40, b"#" * 4095 + b"\n")],
                         ids=["xml", "text"])
def test_gzip_that_expands(hpcview, tmp_path, start, filling):
    path = tmp_path / "run.gz"
    path.write_bytes(gzip.compress(start) + gzip.compress(filling * 1024) * 2000)
    message = hpcview.run("info", path, status=1).stderr
    megabytes = re.fullmatch(rf"hpcview: {path}: unpacks to more than the limit of (\d+) MB; HPCVIEW_UNPACK_MB sets another\n", message)
    assert 100 < int(megabytes[1]) < 350


def test_the_limit_on_unpacking_can_be_set_and_spares_plain_files(hpcview, tmp_path):
    text = b"main;f 1\n" * 20_000
    report = Report([Metric("time")], Call("main", time=[1, 1]))
    (tmp_path / "plain").write_bytes(text)
    hpcview.run("info", tmp_path / "plain", env={"HPCVIEW_UNPACK_MB": "0"})
    for name, data, megabytes in [
            ("stacks.gz", gzip.compress(text), 0.1), ("run.cube.gz", gzip.compress(report.cube3() + b" " * 150_000), 0.1),
            ("run.cubex", tar({**report.members(compress=True), "anchor.xml": report.xml()}), 10e-6)]:
        (tmp_path / name).write_bytes(data)
        message = hpcview.run("info", tmp_path / name, status=1, env={"HPCVIEW_UNPACK_MB": str(megabytes)}).stderr
        assert f"{name}: unpacks to more than the limit" in message
        hpcview.run("info", tmp_path / name, env={"HPCVIEW_UNPACK_MB": str(2 * megabytes)})


def test_cube_rows_that_share_one_stream(hpcview, tmp_path):
    members = Report([Metric("time")], Call("main", Call("f", time=[1, 1]), time=[1, 1])).members(compress=True)
    stream = zlib.compress(struct.pack("<2d", 1, 1))
    members["0.data"] = b"ZCUBEX.DATA" + struct.pack("<7q", 2, 0, 0, len(stream), 16, 0, len(stream)) + stream
    (tmp_path / "run.cubex").write_bytes(tar(members))
    assert_refused(hpcview, tmp_path / "run.cubex", "damaged table of compressed rows")


def test_an_archive_that_expands(hpcview, tmp_path):
    (tmp_path / "run.zst").write_bytes(zstd_zeros(30 << 30))
    subprocess.run(["zstd", "-q", "--rm", tmp_path / "run.zst", "-o", tmp_path / "twice.zst"], check=True)
    assert_refused(hpcview, tmp_path / "twice.zst", "more than the limit of 500 MB")
