"""The first inputs of each fuzzing target: `python3 -m fuzz.seeds TARGET FOLDER`, with tests/ on the path.

For a format they are the small inputs that its tests give to hpcview, as bundles (see bundle.h)."""

import hashlib
import io
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest

from support.binaries import AARCH64, LIBRARY, compile_program
from support.program import CHECKOUT, Hpcview

MAX_BYTES = 24_000
TESTS = {
    "callgrind": "test_callgrind*.py",
    "chrome": "test_chrome*.py",
    "cube": "test_cube.py",
    "cubepl": "test_cubepl.py",
    "folded": "test_folded.py",
    "hpcrun": "test_hpcrun*.py",
    "hpctoolkit-v4": "test_hpctoolkit_v4.py",
    "hpctoolkit-xml": "test_hpctoolkit_xml.py",
    "hpm": "test_hpm.py",
    "otf2": "test_otf2*.py",
    "perf": "test_perf_script.py",
    "stat": "test_stat.py",
    "tau": "test_tau.py",
}
WRITTEN = {
    "database": [bytes([sample, command, 0, 0, 0, 0, 0]) for sample in range(5) for command in range(48)],
    "filters": [
        b"MPI_*", b"ma?n\n",
        b"m*n\nSCOREP_REGION_NAMES_BEGIN EXCLUDE MANGLED a* [b-d]? INCLUDE x\\ y # z\nSCOREP_REGION_NAMES_END\n"
        b"SCOREP_FILE_NAMES_BEGIN EXCLUDE *.c SCOREP_FILE_NAMES_END",
    ],
    "formulas": [b"time / visits", b'100 * excl("time") / total(time)', b"if(visits >= 2, max(1e3, -time ^ 2), sqrt(2))"],
    "heap-pages": [bytes([page, where, 0, 3, 2]) for page in range(8) for where in range(3)],
    "words": [b"0-3,8", b"1.5ms", b"void a::b<c, d>::operator()(int) const [libm.so]", b"__m_MOD_f.isra.0", b"_ZN1a1bIiEEvT_.cold",
              b"ssh://me@[::1]:22/~/run"],
}


def entry(name, data):
    """Of a Cube report, each member gets an entry."""
    if name.endswith(b".cubex") and data[257:262] == b"ustar":
        members = []
        while data[257:262] == b"ustar" and data[124:135].isdigit():
            size = int(data[124:135], 8)
            members.append(entry(name + b"|" + data[:100].rstrip(b"\0"), data[512:512 + size]))
            data = data[512 + -(-size // 512) * 512:]
        if not any(data):
            return b"".join(members)
        return b"".join(members) + b"\n==> %s <==\n%s" % (name, data)
    return b"\n==> %s <==\n%s" % (name, data)


def bundle(path):
    folder = path if path.is_dir() else path.parent
    files = sorted(file for file in folder.rglob("*") if file.is_file() and file.suffix != ".hpcdb")
    if not path.is_dir() and (len(files) > 40 or all(file.suffix == path.suffix for file in files)):
        files = [path]
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        return b""
    return b"".join(entry(bytes(file.relative_to(folder)), file.read_bytes()) for file in files)


def collect_from_tests(pattern):
    seeds, start = [], Hpcview.start

    def start_and_keep(self, *arguments, **options):
        if len(arguments) > 1 and isinstance(arguments[1], Path) and arguments[1].exists():
            seeds.append(bundle(arguments[1]))
        return start(self, *arguments, **options)

    Hpcview.start = start_and_keep
    files = [str(file) for file in sorted((CHECKOUT / "tests").rglob(pattern))]
    pytest.main(["-q", "-m", "not corpus and not window", *files])
    return seeds


def make_tar(files, mode="w", layout=tarfile.USTAR_FORMAT):
    """A text in place of a file's bytes is the target of a link: a symbolic one if it starts with a dot."""
    with io.BytesIO() as out:
        with tarfile.open(fileobj=out, mode=mode, format=layout) as archive:
            for name, data in files.items():
                member = tarfile.TarInfo(name)
                if isinstance(data, str):
                    member.linkname, member.type = data, tarfile.SYMTYPE if data[0] == "." else tarfile.LNKTYPE
                    archive.addfile(member)
                else:
                    member.size = len(data)
                    archive.addfile(member, io.BytesIO(data))
            used = archive.offset + 1024
        return out.getvalue()[:used]


def make_zip(files, method):
    with io.BytesIO() as out:
        with zipfile.ZipFile(out, "w", method) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return out.getvalue()


def make_archives():
    run = {"a/b/run.folded": b"main;solve 3\nmain 1\n"}
    linked = {**run, "a/hard": "a/b/run.folded", "a/soft": "./b/run.folded", "a/out": "../../x", "/c/../d": b"x"}
    archives = [make_tar(run), make_tar(linked), make_tar({"inner.tar": make_tar(run)}),
                *(make_tar({"é" * 60: b"x", **linked}, layout=layout) for layout in (tarfile.GNU_FORMAT, tarfile.PAX_FORMAT)),
                *(make_tar(run, f"w:{packer}") for packer in ("gz", "xz", "bz2")),
                *(make_zip({**run, "__MACOSX/x": b""}, method) for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)),
                make_tar({"inner.zip": make_zip(run, zipfile.ZIP_STORED)})]
    return [entry(b"archive", archive) for archive in archives]


def compile_binaries():
    """With their code where targets.c looks for it."""
    small = "-Wl,-Ttext=0x1000,-z,max-page-size=16,-z,norelro"
    commands = [f"gcc {LIBRARY}", f"gcc {LIBRARY} -gdwarf-4 -Os", f"clang {LIBRARY} -fno-unroll-loops -fno-vectorize",
                f"gcc {LIBRARY} -g0", f"{AARCH64} -Os"]
    with tempfile.TemporaryDirectory() as folder:
        return [compile_program(folder, f"{command} {small}", "loops.c").read_bytes() for command in commands]


def make_seeds(target):
    if target == "archives":
        return make_archives()
    if target == "binary":
        return compile_binaries()
    return WRITTEN.get(target) or collect_from_tests(TESTS[target])


if __name__ == "__main__":
    for seed in filter(None, make_seeds(sys.argv[1])):
        Path(sys.argv[2], hashlib.sha1(seed).hexdigest()).write_bytes(seed)
