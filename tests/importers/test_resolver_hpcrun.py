"""A measurement of a compiled binary with no structure file, through the command line."""

import struct

from support.binaries import LIBRARY, compile_program, instructions, marks, resolve

MARKS = marks("loops.c")


def text(value):
    return struct.pack(">I", len(value.encode())) + value.encode()


def write_one_sample(folder, binary, address, count):
    """A version 03.00 profile whose only stack is `address`."""
    pairs = {"program-name": "app", "mpi-rank": "0", "thread-id": "0", "host-id": "1", "process-id": "1"}
    flags = bytes([1, 0, 1, 0, 0, 0, 1, 1]) + bytes(8)
    folder.mkdir()
    (folder / "app-000000-000-00000001-1-0.hpcrun").write_bytes(b"".join([
        b"HPCRUN-profile____03.00b", struct.pack(">I", len(pairs)), *(text(k) + text(v) for k, v in pairs.items()),
        b"EPOCH___", struct.pack(">QQII", 0, 1, 0, 0),
        struct.pack(">I", 1), text("cycles"), text(""), flags, struct.pack(">Q", 1), text(""), text(""), bytes(20),
        struct.pack(">IH", 1, 1), text(str(binary)), bytes(8),
        struct.pack(">Q", 2), struct.pack(">iIHQQ", 2, 0, 0, 0, 0), struct.pack(">iIHQQ", -4, 2, 1, address, count),
    ]))
    return folder


def test_loops_and_inlined_calls_reach_the_tree(tmp_path, hpcview):
    binary = compile_program(tmp_path, f"gcc {LIBRARY}", "loops.c")
    answers = resolve(binary, list(instructions(binary)))
    address = next(address for address, sites in answers.items() if "square" in [site.name for site in sites])
    folder = write_one_sample(tmp_path / "measurements", binary, address, 7)
    rows = hpcview.rows(folder, "SELECT kind, name, line FROM contexts JOIN profile ON id = context_id "
                                "WHERE inclusive = 7 AND kind IN ('function', 'inlined', 'loop') ORDER BY depth")
    assert [(row["kind"], row["line"] if row["kind"] == "loop" else row["name"]) for row in rows] == [
        ("function", "host"), ("loop", MARKS["row"]), ("inlined", "sum_row"), ("loop", MARKS["column"]),
        ("inlined", "square")]
    assert hpcview.rows(folder, "SELECT line, exclusive FROM lines WHERE exclusive > 0") == \
        [{"line": MARKS["square"] + 2, "exclusive": 7}]
