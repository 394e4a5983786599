#!/usr/bin/python3
"""Fuzzes the parsers with libFuzzer under ASan and UBSan, starting from the inputs that the tests write.

What it learns and finds is kept in build-fuzz/TARGET/. Once a fault is mended, its input goes into
tests/fuzz/inputs/TARGET/."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build-fuzz"
# For each format, the tests whose inputs are its seeds.
FORMATS = {
    "callgrind": "test_callgrind*.py",
    "chrome": "test_chrome*.py",
    "cube": "test_cube.py",
    "cubepl": "test_cubepl.py",
    "folded": "test_folded.py",
    "hpcrun": "test_hpcrun*.py",
    "hpctoolkit-v4": "test_hpctoolkit_v4.py",
    "hpctoolkit-xml": "test_hpctoolkit_xml.py",
    "hpm-stat": "test_hpm_and_stat.py",
    "otf2": "test_otf2*.py",
    "perf": "test_perf_script.py",
    "tau": "test_tau.py",
}
OTHER_SEEDS = {
    "database": [bytes([sample, command, 0, 0, 0, 0, 0]) for sample in range(5) for command in range(32)],
    "filters": [b"0-3,8", b"1.5ms", b"void a::b<c, d>::operator()(int) const",
                b"m*n\nSCOREP_REGION_NAMES_BEGIN EXCLUDE MANGLED a* [b-d]? INCLUDE x\\ y # z\nSCOREP_REGION_NAMES_END\n"
                b"SCOREP_FILE_NAMES_BEGIN EXCLUDE *.c SCOREP_FILE_NAMES_END"],
    "formula": [b"time / visits", b'100 * excl("time") / total(time)', b"if(visits >= 2, max(1e3, -time ^ 2), sqrt(2))"],
}
LIMITS = ["-timeout=10", "-rss_limit_mb=4096", "-max_len=24000"]


def build() -> None:
    if not (BUILD / "build.ninja").exists():
        subprocess.run(["meson", "setup", BUILD, "-Dgui=false", "-Dfuzzer=true", "-Doptimization=1", "-Db_lundef=false",
                        "-Db_sanitize=address,undefined", "-Dc_args=-g1 -fno-sanitize-recover=all -fsanitize=fuzzer-no-link"
                        " -D__SANITIZE_ADDRESS__"],  # as GCC does
                       cwd=ROOT, env={**os.environ, "CC": "clang"}, check=True)
    subprocess.run(["ninja", "-C", BUILD, "tests/fuzz/fuzzer"], check=True)


def write_seeds(target: str, folder: Path) -> None:
    folder.mkdir(parents=True)
    for number, seed in enumerate(OTHER_SEEDS.get(target, [])):
        (folder / str(number)).write_bytes(seed)
    if target in FORMATS:
        tests = sorted((ROOT / "tests").rglob(FORMATS[target]))
        subprocess.run([sys.executable, "-m", "pytest", "-q", "-p", "fuzz.seeds", "-m", "not corpus and not window", *tests],
                       cwd=ROOT, env={**os.environ, "HPCVIEW_SEEDS": str(folder), "PYTHONPATH": "tests"}, check=False)


def fuzz(target: str, seconds: int) -> bool:
    folder = BUILD / target
    if not (folder / "corpus").exists():
        write_seeds(target, folder / "corpus")
    command = [str(BUILD / "tests/fuzz/fuzzer"), target, *LIMITS, f"-max_total_time={seconds}", "-close_fd_mask=3",
               "-print_final_stats=1", f"-artifact_prefix={folder}/", str(folder / "corpus")]
    with (folder / "log").open("w") as log:
        passed = subprocess.run(command, stderr=log, env={"TMPDIR": "/dev/shm", **os.environ, "G_SLICE": "always-malloc"},
                                check=False).returncode == 0
    print(f"{target}: {'nothing found' if passed else 'FAULT'}; see {folder / 'log'}", flush=True)
    return passed


def main() -> int:
    targets = [*FORMATS, *OTHER_SEEDS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"{', '.join(targets)} (default: all)")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(targets):
        parser.error(f"there is no target {unknown.pop()}")
    build()
    return 0 if all([fuzz(target, options.seconds) for target in options.targets or targets]) else 1


if __name__ == "__main__":
    sys.exit(main())
