"""Damaged OTF2 archives are refused with the file and the cause, or read with a note."""

import os
import shutil

import pytest
from support.otf2_fixture import CHUNK, NONE, Imported, Trace, otf2

END_MARK = b"\x02\x01"
LONG_FILES = ["traces.def", "traces/1.evt", "traces/1.def"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """An archive in which each of LONG_FILES has three chunks."""
    trace = Trace(tmp_path_factory.mktemp("otf2") / "run", ticks_per_second=10**6)
    short, long = trace.threads(2)
    short.play("0 +main, 1 -main")
    for call in range(26000):
        long.play(f"{2 * call} +main, {2 * call + 1} -main")
    long.clock_offsets = [(time, 0) for time in range(30000)]
    trace.strings = {f"{number:0200}": number for number in range(3000)}
    trace.markers = [(0, 0, otf2.MARKER_SCOPE_GLOBAL, 0, "here")]
    trace.write()
    assert all((trace.folder / name).stat().st_size > 2 * CHUNK + 1000 for name in LONG_FILES)
    return trace.folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


@pytest.fixture
def trace(tmp_path):
    return Trace(tmp_path / "run")


def assert_refused(hpcview, folder, name, cause=""):
    message = hpcview.refusal(folder / "traces.otf2")
    assert f"{folder / name}: " in message and cause in message
    assert len(message.splitlines()) == 1


def patch(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def test_the_whole_archive_is_read(hpcview, folder):
    with (folder / "traces/1.evt").open("ab") as file:
        file.write(b"\n")
    assert Imported(hpcview, folder).costs("visits") == {"main": 26001}


@pytest.mark.parametrize("name", LONG_FILES)
@pytest.mark.parametrize("size", [0, 10, 500, CHUNK, 2 * CHUNK + 500])
def test_cut_files(hpcview, folder, name, size):
    os.truncate(folder / name, size)
    assert_refused(hpcview, folder, name, "truncated" if size else "empty")


@pytest.mark.parametrize("name", LONG_FILES)
def test_a_cut_that_looks_like_an_end_does_not_loop(hpcview, folder, name):
    """The cut is in the third chunk, for which libotf2 reuses the buffer of the first."""
    path = folder / name
    data = path.read_bytes()
    path.write_bytes(data[:2 * CHUNK + 18] + bytes(100) + END_MARK)
    assert_refused(hpcview, folder, name, "damaged")


@pytest.mark.parametrize("name", ["traces.otf2", "traces.marker"])
def test_cut_small_files(hpcview, folder, name):
    os.truncate(folder / name, 30)
    assert_refused(hpcview, folder, name, "truncated")


@pytest.mark.parametrize("name", ["traces.def", "traces/1.evt"])
def test_missing_files(hpcview, folder, name):
    (folder / name).unlink()
    assert_refused(hpcview, folder, name, "No such file")


@pytest.mark.parametrize("name", ["traces.def", "traces/0.evt", "traces/0.def"])
def test_a_pipe_is_not_opened(hpcview, folder, name):
    (folder / name).unlink()
    os.mkfifo(folder / name)
    assert_refused(hpcview, folder, name)


@pytest.mark.parametrize(("offset", "data", "cause"), [
    (0, b"text", "no chunk"),
    (10, b"\x09", "ends after 2 of its 9 events"),
    (17, b"\x7f", "more events than"),
    (26, b"\x7f", "decades"),
    (23, b"\x40", "backwards"),
])
def test_changed_bytes_in_events(hpcview, folder, offset, data, cause):
    patch(folder / "traces/0.evt", offset, data)
    assert_refused(hpcview, folder, "traces/0.evt", cause)


def test_an_anchor_that_is_something_else(hpcview, folder):
    (folder / "traces.otf2").write_bytes(b"x" * 100 + END_MARK)
    assert_refused(hpcview, folder, "traces.otf2", "damaged")


def test_an_anchor_that_counts_too_many_properties(hpcview, folder):
    anchor = folder / "traces.otf2"
    patch(anchor, anchor.read_bytes().index(b"a written run\0") + len(b"a written run\0"), b"\xff\xff\xff\x7f")
    assert_refused(hpcview, folder, "traces.otf2", "more properties than")


def test_a_renamed_anchor(hpcview, folder):
    assert "must end in .otf2" in hpcview.refusal((folder / "traces.otf2").rename(folder / "anchor"))


def test_local_definitions_may_be_missing_everywhere_but_not_here_and_there(hpcview, folder):
    (folder / "traces/0.def").unlink()
    assert Imported(hpcview, folder).notes() == {"no_local_definitions": 1}
    (folder / "traces/1.def").unlink()
    assert Imported(hpcview, folder).notes() == {}


def test_a_location_without_events_needs_no_file(hpcview, trace):
    trace.threads(1)[0].play("0 +main, 1 -main")
    trace.define("Location", 7, "idle", otf2.LOCATION_TYPE_CPU_THREAD, 0, 0)
    assert Imported(hpcview, trace.write()).notes() == {"no_event_file": 1}


def test_a_clock_that_does_not_tick(hpcview, trace):
    trace.threads(1)
    trace.ticks_per_second = 0
    assert_refused(hpcview, trace.write().parent, "traces.def", "clock")


@pytest.mark.parametrize(("record", "fields", "cause"), [
    ("SystemTreeNode", ("a", "node"), "own ancestor"),
    ("CallingContext", (0, NONE), "own caller"),
])
def test_circles(hpcview, trace, record, fields, cause):
    trace.threads(1)[0].play("0 +main, 1 -main")
    trace.define(record, 5, *fields, 6), trace.define(record, 6, *fields, 5)
    assert_refused(hpcview, trace.write().parent, "traces.def", cause)


def test_undefined_references_are_noted(hpcview, trace):
    thread = trace.location(0, group=77)
    trace.define("Comm", 1, "no group", 77, NONE, otf2.COMM_FLAG_NONE)
    thread.Enter(0, 77), thread.MpiSend(1, 0, 77, 0, 8), thread.MpiSend(1, 0, 1, 0, 8), thread.reading(1, 77, 1)
    thread.ThreadTeamBegin(1, 77), thread.ThreadTeamEnd(1, 1), thread.IoDestroyHandle(1, 77)
    thread.RmaPut(1, 77, 0, 8, 0), thread.RmaOpCompleteBlocking(1, 77, 0), thread.ParameterInt(1, 77, 0)
    thread.CallingContextSample(1, 77, 1, 77), thread.Leave(2, 77)
    run = Imported(hpcview, trace.write())
    assert run.costs() == {"<undefined region>": 2}
    assert run.notes() == {"undefined_reference": 2, "undefined_in_event": 9}
