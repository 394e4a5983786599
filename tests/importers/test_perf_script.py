"""The importer of `perf script` text. What needs perf itself is in tests/record/."""

import subprocess

import pytest

MANY = "std::map<int, void (*)(int)>::at(int const&) const"
# thread, seconds, period, stack from the innermost frame
SAMPLES = [(101, "10.000000", 1000000, [MANY, "main"]), (102, "10.000500", 1000000, ["add", "main"]),
           (101, "10.001000", 1000000, ["main"]), (101, "10.009000", 2000000, [MANY, "main"])]
BY_PERIOD = {MANY: (3e6, 3e6), "add": (1e6, 1e6), "main": (5e6, 1e6)}
BY_COUNT = {MANY: (2, 2), "add": (1, 1), "main": (4, 1)}


def script(heading, frame="\t{address:16x} {symbol}+0x10 (/no/such dir/a.out (deleted))", stacks=True):
    text = ""
    for tid, time, period, stack in SAMPLES:
        frames = [frame.format(address=0x401000 + len(symbol), symbol=symbol) for symbol in stack]
        text += heading.format(tid=tid, time=time, period=period)
        text += "\n" + "\n".join(frames) + "\n\n" if stacks else frames[0].replace("\t", " ") + "\n"
    return text


def write(tmp_path, text):
    (tmp_path / "out").write_bytes(text.encode())
    return tmp_path / "out"


def table(hpcview, path, sql):
    return [tuple(row.values()) for row in hpcview.rows(path, sql)]


def flat(hpcview, path, metric):
    return {name: costs for name, *both in table(
        hpcview, path, f"SELECT name, inclusive, exclusive FROM functions WHERE metric = '{metric}'") for costs in [tuple(both)]}


DEFAULT = "a.out {tid:5} {time:>12}: {period:10} cpu-clock:u: "
LAYOUTS = {
    "default": (script(DEFAULT), "cpu-clock:u", BY_PERIOD),
    "windows": ("\ufeff" + script(DEFAULT).replace("\n", "\r\n") + "\r\n\r\n", "cpu-clock:u", BY_PERIOD),
    "decimal comma": (script(DEFAULT).replace("10.", "10,"), "cpu-clock:u", BY_PERIOD),
    "all fields": ("# ========\n# captured on : today\n" + "# event : name = cycles\n" * 200 + script(
        "tmux: pool 1 100/{tid:<5} [003] U     2020-07-28 15:04:34.123456 {time}123: {period:10} cycles: "), "cycles", BY_PERIOD),
    "pasted": (script(DEFAULT).replace("\t", "        "), "cpu-clock:u", BY_PERIOD),
    "no period": (script("dd {tid} [000] {time}: cycles: ", "{address:x} {symbol} ([kernel.kallsyms])"), "cycles", BY_COUNT),
    "no time": (script("cc1 {tid:5} {period:10} cycles: "), "cycles", BY_PERIOD),
    "neither": (script("Worker 1 {tid:5} cycles: "), "cycles", BY_COUNT),
    "no event": (script("a.out {tid:5} {time}: "), "samples", BY_COUNT),
    "only frames": (script("", "\t{address:16x} {symbol}"), "samples", BY_COUNT),
    "tracepoint": (script("a.out {tid} [000] {time}: sched:sched_switch: prev=a ==> next=b"), "sched:sched_switch", BY_COUNT),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_costs(hpcview, tmp_path, layout):
    text, metric, expected = LAYOUTS[layout]
    assert flat(hpcview, write(tmp_path, text), metric) == expected
    assert hpcview.value(tmp_path / "out", "SELECT count(*) FROM locations") == (1 if layout == "only frames" else 2)


@pytest.mark.parametrize("heading", ["             cc1 {tid:5} {time}: {period:10} cycles: ", ""])
def test_samples_without_stacks(hpcview, tmp_path, heading):
    path = write(tmp_path, script(heading, "\t{address:16x} {symbol}+0x1 (/a.out) ilen: 2 insn: 0f 05", stacks=False))
    own = flat(hpcview, path, "cycles" if heading else "samples")
    assert own == {name: (cost, cost) for name, (_, cost) in (BY_PERIOD if heading else BY_COUNT).items()}


def test_only_addresses_and_symbols(hpcview, tmp_path):
    path = write(tmp_path, script("{tid:5} ", "\t{address:16x} {symbol}", stacks=False))
    assert flat(hpcview, path, "samples")[MANY] == (2, 2)
    assert "unknown format" in hpcview.refusal(write(tmp_path, f"{100:17} iterations\n" * 3))


def test_timeline_and_ranges(hpcview, tmp_path):
    path = write(tmp_path, script(DEFAULT) + "a.out 103 10.002: 7 faults: \n\t 401 touch+0x1 (/a.out)\n\n")
    assert table(hpcview, path, "SELECT location_id, time_ns FROM samples ORDER BY 2") == [
        (0, 0), (1, 500000), (0, 1000000), (0, 9000000)]
    assert flat(hpcview, path, "trace time")["main"] == pytest.approx((0.005, 0.001))
    assert flat(hpcview, path, "faults")["touch"] == (7, 7)
    early = hpcview.run("export", path, "--format", "folded", "-o", "-", "--to", "1ms").stdout
    assert sorted(early.splitlines()) == ["main;add 1000000", f"main;{MANY} 1000000"]


def test_lines_and_inlined_calls_that_perf_printed(hpcview, tmp_path):
    path = write(tmp_path, "a 1 1.0: 5 cycles: \n\t 1230 kern+0x40\n  /s/k.h:5 (inlined)\n\t 1230 hot+0x40 (/a)\n  /s/a.c:7\n"
                           "\t 99 _Z5startv+0x1 (/a)\n  a[99]\n\t 77 [unknown] (/lib/x.so)\n  ??:0\n\n")
    assert table(hpcview, path, "SELECT kind, name FROM contexts WHERE id > 0") == [
        ("function", "[x.so]"), ("function", "start()"), ("function", "hot"), ("inlined", "kern"), ("line", "k.h:5")]


def test_what_is_no_sample_becomes_a_note(hpcview, tmp_path):
    path = write(tmp_path, "a 1 0.1: PERF_RECORD_COMM: a:1/1\na 1 0.2: PERF_RECORD_LOST lost 12\nWarning: what?\n"
                 + script(DEFAULT) + "a.out 101 11.0: 5 cpu-clock:u: \n\t 401 ma")
    assert flat(hpcview, path, "cpu-clock:u") == BY_PERIOD
    assert dict(table(hpcview, path, "SELECT name, count FROM notes WHERE severity = 'warning'")) == {
        "samples_lost": 12, "line_skipped": 1, "truncated": 1}
    assert "holds no samples" in hpcview.refusal(write(tmp_path, "# ========\n# captured on : today\n"))


def test_the_binary_gives_lines_only_if_it_fits(hpcview, tmp_path):
    (tmp_path / "a.c").write_text("int other (void) { return 0; }\nint main (void)\n{ return 0; }\n")
    subprocess.run(["gcc", "-g", "a.c", "-o", "a.out"], cwd=tmp_path, check=True)
    symbols = subprocess.run(["nm", tmp_path / "a.out"], capture_output=True, text=True, check=True).stdout
    start = int(symbols.split(" T main")[0][-16:], 16)
    sample = "a 1 1.0: 5 cycles: \n\t {:x} main+0x0 (/elsewhere/a.out)\n\n"
    assert table(hpcview, write(tmp_path, sample.format(0x55aa0000 + start)), "SELECT line, exclusive FROM lines "
                 "WHERE metric = 'cycles'") == [(3, 5)]
    assert table(hpcview, write(tmp_path, sample.format(start + 1)), "SELECT name FROM notes") == [("changed_binary",)]


@pytest.mark.parametrize("own, recorded, notes", [
    ("ab" * 8, "ab" * 8 + "00" * 12, []),
    ("ab" * 32, "ab" * 20, []),
    ("ab" * 32, "ab" * 19 + "cd", [("changed_binary",)])])
def test_build_ids_that_perf_pads_or_cuts(hpcview, tmp_path, own, recorded, notes):
    (tmp_path / "a.c").write_text("int main (void) { return 0; }\n")
    subprocess.run(["gcc", "-g", f"-Wl,--build-id=0x{own}", "a.c", "-o", "a.out"], cwd=tmp_path, check=True)
    text = (f"# hpcview build id : {recorded} /elsewhere/a.out\n"
            "a 1 1.0: 5 cycles: \n\t 1129 main+0x0 (/elsewhere/a.out)\n\n")
    assert table(hpcview, write(tmp_path, text), "SELECT name FROM notes") == notes
