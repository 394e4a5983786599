"""Runs to damage: what the corpus lacks, and what libraries read. Each writer returns the path to open."""

import json
import shutil
import tarfile

import _otf2 as otf2
from support import cube, tau
from support.big_endian import make_big_endian
from support.binaries import AARCH64, LIBRARY, compile_program, instructions, tool
from support.hpcrun import MAIN, ROOT, Node, write_profile, write_small, write_trace
from support.otf2_fixture import Trace
from support.profiles import write_worked_example
from support.program import CHECKOUT
from support.ring_trace import write_ring

EXAMPLE = CHECKOUT / "data/example"


def write_text(path, text):
    path.write_text(text)
    return path


def write_markers(folder):
    trace = Trace(folder / "run")
    for rank in trace.ranks(2):
        rank.play("1 +f, 2 -f, 9 -main")
        rank.clock_offsets = [(0, 0), (9, 1)]
        rank.mappings = {otf2.MAPPING_REGION: {0: 0, 1: 1}}
    trace.markers = [(time, 1, otf2.MARKER_SCOPE_GLOBAL, 0, "here") for time in range(5)]
    return trace.write()


def write_binary(folder, command, source):
    """A measurement that carries a binary, with samples all over it."""
    (folder / "m/vdso").mkdir(parents=True)
    binary = compile_program(folder / "m/vdso", command, source)
    samples = [Node(("vdso/program", address), cost=1) for address in list(instructions(binary))[::3]]
    write_profile(folder / "m", Node(ROOT, Node(MAIN, *samples)))
    return folder / "m"


def write_measurement(folder):
    write_trace(write_small(folder / "m"), [(1000 * time, 7) for time in range(1, 20)])
    return folder / "m"


def write_cube(folder):
    calls = cube.Call("main", cube.Call("f", time=[1, 2]), time=[3, 4])
    return cube.Report([cube.Metric("time", "INCLUSIVE")], calls).write(folder / "profile.cubex", compress=True)


def write_chrome(folder):
    events = [{"ph": phase, "ts": time, "dur": 2.5, "pid": time % 2, "tid": 1, "id": time // 4, "cat": "c", "name": "f",
               "args": {"n": time}} for time, phase in enumerate("BBsfXXCiEEbe" * 4)]
    return write_text(folder / "trace.json", json.dumps({"traceEvents": events}))


def write_hpm(folder):
    sections = "".join(f" Instrumented section: {n} - Label: calc{n} - process: 0\n file: swim.f, lines: 50 <--> 60\n"
                       f"  Count: 10\n  Wall Clock Time: {n}.5 seconds\n  PM_CYC (Cycles) : 900\n\n" for n in (1, 2))
    return write_text(folder / "perfhpm0000.17", f" libhpm (Version 2.4.2) summary - running on POWER3-II\n\n{sections}")


def write_stat(folder):
    nodes = "".join(f'\t{n} [pos="0,0", label="{name}", fillcolor="#AAAAAA"];\n'
                    for n, name in enumerate(["/", "main@a.c:9", "MPI_Barrier@a.c:1"]))
    return write_text(folder / "00_a.2D.dot", "digraph G {\n\tnode [shape=record,style=filled,labeljust=c,height=0.2];\n"
                      f'{nodes}\t0 -> 1 [label="[0-3,8]"]\n\t1 -> 2 [label="[0,2-3]"]\n}}\n')


def make_plain(member):
    member.mtime, member.uid, member.gid, member.uname, member.gname = 1, 0, 0, "", ""
    return member


def write_tar(folder, compression):
    with tarfile.open(folder / "run.tar", f"w:{compression}") as archive:
        archive.add(EXAMPLE, "run", filter=make_plain)
    return folder / "run.tar"


def write_zstd(folder):
    tool("zstd", "-q", "--rm", write_tar(folder, ""))
    return folder / "run.tar.zst"


WRITERS = {
    "otf2": lambda folder: shutil.copytree(EXAMPLE, folder / "run") / "traces.otf2",
    "otf2-markers": write_markers,
    "otf2-big-endian": lambda folder: make_big_endian(write_ring(folder / "run")),
    "binary-c": lambda folder: write_binary(folder, f"gcc {LIBRARY}", "loops.c"),
    "binary-c++": lambda folder: write_binary(folder, "g++ -gz", "shapes.cpp"),
    "binary-aarch64": lambda folder: write_binary(folder, f"{AARCH64} -gdwarf-4", "loops.c"),
    "hpcrun": write_measurement,
    "hpctoolkit-xml": lambda folder: write_worked_example(folder / "run"),
    "cube": write_cube,
    "tau": lambda folder: tau.write_run(folder / "run", {"0.0.0": {("main",): 1, ("main", "f"): 2}}, 2),
    "chrome": write_chrome,
    "folded": lambda folder: write_text(folder / "stacks.folded", "main;f;g 10\nmain;f 5\nmain;h 1\n"),
    "hpm": write_hpm,
    "stat": write_stat,
    "archive-tar": lambda folder: write_tar(folder, ""),
    "archive-gzip": lambda folder: write_tar(folder, "gz"),
    "archive-xz": lambda folder: write_tar(folder, "xz"),
    "archive-bzip2": lambda folder: write_tar(folder, "bz2"),
    "archive-zstd": write_zstd,
    "archive-zip": lambda folder: folder / shutil.make_archive(folder / "run", "zip", EXAMPLE),
    "database": None,
}
SLOW = {"binary-c++", "binary-aarch64", "archive-xz", "archive-bzip2"}  # to write, so the suite leaves them out


def write(hpcview, name):
    """The run's folder, and the path to open in it."""
    folder = hpcview.home / name
    folder.mkdir()
    if name == "database":
        hpcview.run("import", EXAMPLE, "--analyze", "-o", folder / "run.hpcdb")
        return folder, "run.hpcdb"
    return folder, WRITERS[name](folder).relative_to(folder)
