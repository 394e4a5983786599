"""Our decoder of event files gives the database that libotf2's gives, byte for byte."""

import random

import pytest
from support.otf2_fixture import CHUNK, NONE, Imported, Trace, otf2

LIBRARY = {"HPCVIEW_OTF2_DECODER": "libotf2"}
N_IDS = 4
ATTRIBUTES = {
    "Uint8": 200, "Uint16": 60000, "Uint32": NONE, "Uint64": 2**64 - 1, "Int8": -3, "Int16": -300, "Int32": -70000,
    "Int64": -2**40, "Float": 1.5, "Double": -1e300,
    **{f"{kind}Ref": 1 for kind in ("String", "Attribute", "Location", "Region", "Group", "Metric", "Comm", "Parameter",
                                    "RmaWin", "SourceCodeLocation", "CallingContext", "InterruptGenerator", "IoFile",
                                    "IoHandle", "LocationGroup")},
}
# Every record that libotf2 writes, but for the two with lists. Fields: i an id, r a rank, u and U numbers of
# 32 and 64 bits, n one that other records repeat, s a signed one; a capital word is the type of an enumeration.
RECORDS = """
    BufferFlush U, MeasurementOnOff MeasurementMode, Enter i, Leave i, MpiSend r i n U, MpiIsend r i n U n,
    MpiIsendComplete n, MpiIrecvRequest n, MpiRecv r i n U, MpiIrecv r i n U n, MpiRequestTest U, MpiRequestCancelled n,
    MpiCollectiveBegin, MpiCollectiveEnd CollectiveOp i r U U, OmpFork u, OmpJoin, OmpAcquireLock u u, OmpReleaseLock u u,
    OmpTaskCreate U, OmpTaskSwitch U, OmpTaskComplete U, ParameterString i i, ParameterInt i s, ParameterUnsignedInt i U,
    RmaWinCreate i, RmaWinDestroy i, RmaCollectiveBegin, RmaCollectiveEnd CollectiveOp RmaSyncLevel i u U U,
    RmaGroupSync RmaSyncLevel i i, RmaRequestLock i u U LockType, RmaAcquireLock i u U LockType,
    RmaTryLock i u U LockType, RmaReleaseLock i u U, RmaSync i u RmaSyncType, RmaWaitChange i, RmaPut i r U n,
    RmaGet i r U n, RmaAtomic i r RmaAtomicType U U n, RmaOpCompleteBlocking i n, RmaOpCompleteNonBlocking i n,
    RmaOpTest i n, RmaOpCompleteRemote i n, ThreadFork Paradigm u, ThreadJoin Paradigm, ThreadTeamBegin i,
    ThreadTeamEnd i, ThreadAcquireLock Paradigm u u, ThreadReleaseLock Paradigm u u, ThreadTaskCreate i u u,
    ThreadTaskSwitch i n n, ThreadTaskComplete i n n, ThreadCreate i U, ThreadBegin i U, ThreadWait i U, ThreadEnd i U,
    CallingContextEnter i u, CallingContextLeave i, CallingContextSample i u i,
    IoCreateHandle i IoAccessMode IoCreationFlag IoStatusFlag, IoDestroyHandle i, IoDuplicateHandle i i IoStatusFlag,
    IoSeek i s IoSeekOption U, IoChangeStatusFlags i IoStatusFlag, IoDeleteFile n i,
    IoOperationBegin i IoOperationMode IoOperationFlag U n, IoOperationTest i n, IoOperationIssued i n,
    IoOperationComplete i U n, IoOperationCancelled i n, IoAcquireLock i LockType, IoReleaseLock i LockType,
    IoTryLock i LockType, ProgramEnd s, NonBlockingCollectiveRequest n,
    NonBlockingCollectiveComplete CollectiveOp i r U U n, CommCreate i, CommDestroy i"""


def draw_field(rng, kind):
    if kind in "uU":
        bits = 32 if kind == "u" else 64
        return rng.choice([0, 2**bits - 1, *(rng.getrandbits(size) for size in range(8, bits + 1, 8))])
    if kind == "s":
        return rng.getrandbits(rng.randrange(1, 63)) * rng.choice([1, -1])
    number = rng.randrange(N_IDS if kind == "i" else 2)
    return number if kind in "irn" else getattr(otf2, kind)(number + 1)


def define_everything(trace):
    for number in range(N_IDS):
        trace.region(f"region {number}")
        trace.comm(number + 1, [number % 2, 1 - number % 2])
        trace.define("Parameter", number, f"parameter {number}", otf2.PARAMETER_TYPE_INT64)
        trace.define("RmaWin", number, f"window {number}", number, otf2.RMA_WIN_FLAG_NONE)
        trace.define("SourceCodeLocation", number, "app.c", number + 1)
        trace.define("CallingContext", number, number, number, number - 1 if number else NONE)
        trace.define("InterruptGenerator", number, f"timer {number}", otf2.INTERRUPT_GENERATOR_MODE_COUNT,
                     otf2.BASE_DECIMAL, 0, number + 1)
        trace.define("IoRegularFile", number, f"file {number}", 0)
        trace.define("IoHandle", number, "", number, 0, otf2.IO_HANDLE_FLAG_NONE, NONE, NONE)
        trace.define("MetricMember", number, f"counter {number}", "", otf2.METRIC_TYPE_OTHER,
                     otf2.METRIC_ABSOLUTE_POINT, otf2.TYPE_UINT64, otf2.BASE_DECIMAL, 0, "")
        trace.define("MetricClass", number, [number] * 40, otf2.METRIC_ASYNCHRONOUS, otf2.RECORDER_KIND_CPU)


def play_everything(rng, location, rounds):
    time = 0
    for turn in range(rounds):
        for name, *kinds in rng.sample([record.split() for record in RECORDS.split(",")], RECORDS.count(",") + 1):
            time += rng.choice([0, 1, 1000])
            attributes = {kind: (kind, value) for kind, value in ATTRIBUTES.items() if rng.random() < 0.01 or turn == 0}
            getattr(location, name)(time, *(draw_field(rng, kind) for kind in kinds), **attributes)
        location.ProgramBegin(time, turn % N_IDS, [0, 1, 2])
        # So long a record gives its length in 8 bytes, and a few fill a chunk.
        for _ in range(30):
            location.reading(time, turn % N_IDS, *[rng.random(), draw_field(rng, "U")] * 20)


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    rng = random.Random(1)
    trace = Trace(tmp_path_factory.mktemp("otf2") / "run", ticks_per_second=10**6)
    dense, sparse = trace.ranks(2)
    define_everything(trace)
    play_everything(rng, dense, 26), play_everything(rng, sparse, 10)
    for kind in range(15):
        dense.mappings[otf2.MappingType(kind)] = rng.sample(range(N_IDS), N_IDS)
        sparse.mappings[otf2.MappingType(kind)] = dict(zip((0, 1, 3), rng.choice([(1, 3, 0), (3, 0, 1)])))
    dense.clock_offsets = [(1000, -777), (20001, 333), (50000, 1), (90000, 4000)]
    sparse.clock_offsets = [(0, 12345)]
    trace.write()
    assert (trace.folder / f"traces/{dense.id}.evt").stat().st_size > CHUNK
    return trace.folder


def assert_same_database(hpcview, path):
    ours, theirs = hpcview.home / "ours.hpcdb", hpcview.home / "theirs.hpcdb"
    status = hpcview.run("import", path, "-o", ours, "-j1", status=None).returncode
    hpcview.run("import", path, "-o", theirs, "-j1", env=LIBRARY, status=status)
    assert status != 0 or ours.read_bytes() == theirs.read_bytes(), path
    return status


def test_every_record(hpcview, everything):
    assert assert_same_database(hpcview, everything) == 0
    (counts,) = hpcview.rows(hpcview.home / "ours.hpcdb", "SELECT * FROM trace")
    assert all(count > 0 for name, count in counts.items() if name != "start_ns")


@pytest.mark.parametrize("ticks_per_second", [10**6, 10**9, 2593992345, 10**11])
def test_runs_of_calls_and_messages(hpcview, tmp_path, ticks_per_second):
    """They are taken apart, but must keep their order where times are close, fall, or pass a marker."""
    rng = random.Random(ticks_per_second)
    trace = Trace(tmp_path / "run", ticks_per_second=ticks_per_second)
    ranks = trace.ranks(2)
    define_everything(trace)
    messages = [record.split() for record in RECORDS.split(",") if record.split()[0].startswith("Mpi")][:8]
    for location in ranks:
        time, stack = 1000, []
        for _ in range(6000):
            time += rng.choice([0, 1, 2, 3, 99, 100, 1000])
            if rng.random() < 0.4:
                name, *kinds = rng.choice(messages)
                getattr(location, name)(time, *(draw_field(rng, kind) for kind in kinds))
            elif stack and rng.random() < 0.55:
                location.Leave(time, stack.pop() if rng.random() < 0.99 else rng.randrange(N_IDS))
            else:
                stack.append(rng.randrange(N_IDS))
                location.Enter(time, stack[-1])
    ranks[0].clock_offsets = [(start + step, -2 * step) for start in range(0, 10**6, 10**5) for step in (0, 500)]
    trace.markers = [(time, 0, otf2.MARKER_SCOPE_GLOBAL, 0, "all") for time in range(5000, 10**6, 90000)]
    trace.write()
    assert assert_same_database(hpcview, trace.folder) == 0
    assert "time_reversed" in Imported(hpcview, trace.folder).notes()
    assert hpcview.rows(hpcview.home / "ours.hpcdb", "SELECT messages FROM trace")[0]["messages"] > 200


def test_the_corpus(hpcview, corpus):
    statuses = [assert_same_database(hpcview, anchor) for anchor in sorted(corpus.glob("otf2/**/*.otf2"))]
    assert statuses.count(0) > len(statuses) / 2


def two_calls(folder):
    trace = Trace(folder)
    thread = trace.threads(1)[0].play("0 +main")
    thread.ThreadFork(1, otf2.PARADIGM_OPENMP, 7)
    thread.play("2 -main")
    trace.write()
    path = folder / "traces/0.evt"
    return path, path.read_bytes(), bytes([53, 3, otf2.PARADIGM_OPENMP.value, 1, 7])


@pytest.mark.parametrize(("record", "notes"), [
    (bytes([200, 3, 1, 2, 3]), {"unknown_event": 1}),
    (bytes([53, 5, 3, 1, 7, 99, 99]), {}),
], ids=["a later record", "a later field"])
def test_what_later_versions_add_is_skipped(hpcview, tmp_path, record, notes):
    path, data, fork = two_calls(tmp_path / "run")
    path.write_bytes(data.replace(fork, record))
    assert assert_same_database(hpcview, path) == 0
    run = Imported(hpcview, path)
    assert (run.notes(), run.costs()) == (notes, {"main": 2})


@pytest.mark.parametrize("record", [
    bytes([53, 200, 3, 1, 7]), bytes([53, 255, *[255] * 8]), bytes([53, 2, 3, 1, 7]), bytes([53, 3, 3, 5, 7]),
    bytes([14, 200, 0, 0, 0, 0]), bytes([14, 3, 0, 0, 0, 0]), bytes([19, 5, 0, 0, 5, 0, 0]), bytes([16, 9]),
    bytes([12, 9]), bytes([31, 2, 0, 255]), bytes([6, 1, 255]),
])
def test_a_damaged_record_is_named(hpcview, tmp_path, record):
    path, data, fork = two_calls(tmp_path / "run")
    path.write_bytes(data.replace(fork, record))
    assert f"{path}: the file is damaged: the record at byte {data.index(fork)} is" in hpcview.refusal(path)
