#!/usr/bin/python3
"""Fuzzes the parsers with libFuzzer under ASan and UBSan, starting from the inputs that the tests write.

What it learns and finds is kept in build-fuzz/targets/TARGET/, and a later run goes on from there. The first run needs
a built hpcview, in build/ or $HPCVIEW. Once a fault is mended, its input goes into tests/fuzz/inputs/TARGET/."""

import argparse
import math
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build-fuzz"
FUZZER = BUILD / "tests/fuzz/fuzzer"
# Each target, and the sources whose short strings make its dictionary.
TARGETS: dict[str, list[str]] = {
    "archives": ["loader/archive*.c"],
    "binary": ["importers/binary/*.c"],
    "callgrind": ["importers/callgrind/*.c"],
    "chrome": ["importers/chrome/*.c"],
    "cube": ["importers/cube/*.c"],
    "cubepl": ["importers/cube/cubepl/*.c"],
    "database": [],
    "filters": ["analysis/score/filter.c"],
    "folded": ["importers/folded/*.c"],
    "formulas": ["db/formula.c"],
    "heap-pages": [],
    "hpcrun": ["importers/hpcrun/*.c"],
    "hpctoolkit-v4": ["importers/hpctoolkit/*.c", "importers/hpctoolkit/v4/*.c"],
    "hpctoolkit-xml": ["importers/hpctoolkit/*.c", "importers/hpctoolkit/xml/*.c"],
    "hpm": ["importers/hpm/*.c"],
    "otf2": ["importers/otf2/*.c"],
    "perf": ["importers/perf/*.c"],
    "remote": ["db/formula.c", "db/sql/*.c", "db/trace/table*.c"],
    "stat": ["importers/stat/*.c"],
    "tau": ["importers/tau/*.c"],
    "words": ["analysis/compare/spelling.c", "base/units.c", "base/names.c"],
}
MAX_LENGTHS = {"database": 42, "filters": 1000, "formulas": 1000, "heap-pages": 80, "hpm": 3000, "words": 1000}
# Weighing inputs by entropy, and looking for leaks after each, take longer than the inputs. Leaks are reported at the end.
OPTIONS = ["-timeout=30", "-rss_limit_mb=4096", "-entropic=0", "-detect_leaks=0", "-len_control=20", "-mutate_depth=3",
           "-close_fd_mask=3", "-print_final_stats=1", "-report_slow_units=100"]
SETTINGS = {
    "ASAN_OPTIONS": "malloc_context_size=2:quarantine_size_mb=16:allocator_release_to_os_interval_ms=-1:handle_abort=1"
                    ":handle_sigtrap=1:allocator_may_return_null=1:max_allocation_size_mb=3000",
    "LSAN_OPTIONS": f"suppressions='{ROOT}/tests/fuzz/leaks.txt'",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "G_SLICE": "always-malloc",
}
FAULTS = ("crash-", "oom-", "timeout-", "undefined-")


def build() -> None:
    if not (BUILD / "build.ninja").exists():
        subprocess.run(["meson", "setup", BUILD, "-Dgui=false", "-Dfuzzer=true", "-Doptimization=1", "-Db_lundef=false",
                        "-Db_sanitize=address,undefined",
                        "-Dc_args=-g1 -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth,indirect-calls"
                        " -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"
                        " -D__SANITIZE_ADDRESS__"],  # as GCC does
                       cwd=ROOT, env={**os.environ, "CC": "clang"}, check=True)
    subprocess.run(["ninja", "-C", BUILD, "tests/fuzz/fuzzer"], check=True)


def write_seeds(target: str, corpus: Path) -> None:
    corpus.mkdir(parents=True)
    if target == "remote":
        subprocess.run([FUZZER, target, "--seeds", f"{corpus}/"], env={**os.environ, **SETTINGS}, check=True)
    else:
        subprocess.run([sys.executable, "-m", "fuzz.seeds", target, corpus], cwd=ROOT,
                       env={**os.environ, "PYTHONPATH": "tests"}, check=True)


def write_dictionary(target: str, path: Path) -> None:
    code = "".join(source.read_text() for pattern in TARGETS[target] for source in ROOT.glob(pattern))
    words = {word for word in re.findall(r'"(?:[^"\\\n]|\\.)*"', code) if re.fullmatch(r'"[ -$&-\[\]-~]{1,32}"', word)}
    path.write_text("".join(f"{word}\n" for word in sorted(words | {'"0"'}) if not word.endswith('.h"')))


def get_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_for(target: str, seconds: int, folder: Path) -> bool:
    """Starts again after each fault. It runs a copy, so that the fuzzer may be rebuilt meanwhile."""
    passed, end = True, time.monotonic() + seconds
    while (left := math.ceil(end - time.monotonic())) > 0:
        if os.access(FUZZER, os.X_OK):  # not while it is being linked
            shutil.copy(FUZZER, folder)
        with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch, (folder / "log").open("a") as log:
            command = [str(folder / FUZZER.name), target, *OPTIONS, f"-max_total_time={left}",
                       f"-max_len={MAX_LENGTHS.get(target, 24000)}",
                       f"-dict={folder}/dictionary", f"-artifact_prefix={folder}/", str(folder / "corpus")]
            settings = {**SETTINGS, "TMPDIR": scratch, "HPCVIEW_UNDEFINED": f"{folder}/undefined-"}
            passed &= subprocess.run(command, stderr=log, env={**os.environ, **settings}, check=False).returncode == 0
        set_faults_aside(folder)
    (folder / FUZZER.name).unlink(missing_ok=True)
    return passed


def list_faults(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.name.startswith(FAULTS)]


def set_faults_aside(folder: Path) -> None:
    """A seed that crashes would end every run."""
    for fault in list_faults(folder):
        if not fault.name.startswith("undefined-"):
            (folder / "corpus" / fault.name.partition("-")[2]).unlink(missing_ok=True)


def fuzz(target: str, seconds: int) -> bool:
    folder = BUILD / "targets" / target
    if not (folder / "corpus").exists():
        write_seeds(target, folder / "corpus")
    write_dictionary(target, folder / "dictionary")
    (folder / "log").write_text("")
    start, cpu_before = time.monotonic(), get_cpu_seconds()
    passed = run_for(target, seconds, folder) and not list_faults(folder)

    log = (folder / "log").read_text(errors="replace")
    n_runs = sum(map(int, re.findall(r"INFO: Seed:.*?number_of_executed_units: (\d+)", log, re.DOTALL)))
    n_edges = max(map(int, re.findall(r" cov: (\d+)", log)), default=0)
    print(f"{target}: {time.monotonic() - start:.0f} s, {get_cpu_seconds() - cpu_before:.0f} s of CPU, {n_runs} inputs, "
          f"{n_edges} edges, {'nothing found' if passed else f'FAULTS: see {folder}/log'}", flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"{', '.join(TARGETS)} (default: all)")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--no-build", action="store_true", help="take the fuzzer as it is")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {unknown.pop()}")
    if not options.no_build:
        build()
    return 0 if all([fuzz(target, options.seconds) for target in options.targets or TARGETS]) else 1


if __name__ == "__main__":
    sys.exit(main())
