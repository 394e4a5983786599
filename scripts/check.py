"""Builds hpcview with -Werror and runs its tests and checks: the parts named, or all but `package`.

The last line counts test cases. A build or a linter that fails counts as one failure.
"""

import argparse
import functools
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import layers
import tidy

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("HPCVIEW_SHARED", ROOT.parent / "shared")).resolve()
N_JOBS = min(len(os.sched_getaffinity(0)), 8)
SEED = "R02S9726f91a406610d18c36720bd9b42644"  # of the C tests, in the form that GLib prints

RELEASE = ROOT / "build-check"
SANITIZED = ROOT / "build-sanitize"
PACKAGES = ROOT / "build-package"
BUILD_OPTIONS = {
    RELEASE: ["-Dbuildtype=release"],
    SANITIZED: ["-Dgui=false", "-Dmpi=disabled", "-Doptimization=1", "-Ddebug=true", "-Db_sanitize=address,undefined",
                "-Dc_args=-fno-sanitize-recover=all -fsanitize=float-cast-overflow -g1"],
}
TEST_ENVIRONMENT = {
    "ASAN_OPTIONS": "detect_leaks=1",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
    "G_SLICE": "always-malloc",
}

Outcome = tuple[str, bool]  # a name, and whether it passed


class BuildFailed(Exception):
    pass


def run(*command: str | Path, **environment: str) -> bool:
    sys.stdout.flush()
    return subprocess.run(command, cwd=ROOT, env={**os.environ, **environment}, check=False).returncode == 0


def capture(*command: str | Path) -> tuple[bool, str]:
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8",
                          errors="replace", check=False)
    return done.returncode == 0, done.stdout


def run_quietly(*command: str | Path) -> bool:
    passed, output = capture(*command)
    if not passed:
        print(output, flush=True)
    return passed


def list_programs(folder: Path) -> list[str]:
    """The C tests are built with the sanitizers, and the benchmarks and all that is installed without."""
    targets = json.loads((folder / "meson-info/intro-targets.json").read_text(encoding="utf-8"))
    paths = [Path(target["filename"][0]).relative_to(folder) for target in targets
             if target["type"] == "executable"]
    if folder == RELEASE:
        paths += [Path(file).relative_to(folder) for target in targets
                  if target["installed"] and target["type"] != "executable" for file in target["filename"]]
    return [str(path) for path in paths
            if not (path.name.startswith("test-") if folder == RELEASE else path.parts[0] == "bench")]


@functools.cache
def try_build(folder: Path) -> bool:
    again = ["--reconfigure"] if (folder / "build.ninja").exists() else []
    return (run_quietly("meson", "setup", *again, "-Dwerror=true", *BUILD_OPTIONS[folder], folder)
            and run("ninja", "--quiet", "-C", folder, *list_programs(folder)))


def build(folder: Path) -> Path:
    if not try_build(folder):
        raise BuildFailed(folder.name)
    return folder / "cli/hpcview"


def run_reporting(title: str, report: Path, *command: str | Path, **environment: str) -> Iterator[Outcome]:
    """The cases in the JUnit file that the command writes, and a failure of its own if no case explains one."""
    report.unlink(missing_ok=True)
    passed = run(*command, **TEST_ENVIRONMENT, **environment)
    cases = ElementTree.parse(report).iter("testcase") if report.exists() else iter(())
    outcomes = [(f"{case.get('classname')} {case.get('name')}", all(case.find(tag) is None for tag in ("failure", "error")))
                for case in cases if case.find("skipped") is None]
    yield from outcomes
    if not outcomes or (not passed and all(good for _, good in outcomes)):
        yield title, False


def run_c_tests(folder: Path) -> Iterator[Outcome]:
    build(folder)
    yield from run_reporting(f"C tests in {folder.name}", folder / "meson-logs/testlog.junit.xml",
                             "meson", "test", "-C", folder, "--no-rebuild", "--quiet", "--print-errorlogs",
                             f"--test-args=--seed={SEED}")


def run_pytest(folder: Path, selection: str, *options: str) -> Iterator[Outcome]:
    report = folder / f"pytest-{''.join(filter(str.isalpha, selection))}.xml"
    yield from run_reporting(f"pytest -m '{selection}' in {folder.name}", report, sys.executable, "-m", "pytest", "-q",
                             "-m", selection, f"--junitxml={report}", *options, HPCVIEW=str(build(folder)))


def tests() -> Iterator[Outcome]:
    """the tests through the command line, but for those of `sanitize`"""
    yield from run_pytest(RELEASE, "not window and not install and (corpus or not importer)", f"-n{N_JOBS}")


def window() -> Iterator[Outcome]:
    """the tests that drive the window"""
    yield from run_pytest(RELEASE, "window and not install")


def sanitize() -> Iterator[Outcome]:
    """the C tests and those of the importers, under ASan and UBSan, built without the window"""
    yield from run_c_tests(SANITIZED)
    yield from run_pytest(SANITIZED, "importer and not corpus", f"-n{N_JOBS}")


def install() -> Iterator[Outcome]:
    """an installed copy, moved to another prefix, with its manual pages, completions and desktop files"""
    yield from run_pytest(RELEASE, "install")


def package() -> Iterator[Outcome]:
    """the Debian packages of the last commit, built in build-package, installed, run and purged; takes root or sudo"""
    if not run(ROOT / "scripts/install-packages", "package"):
        raise BuildFailed("the packages")
    PACKAGES.mkdir(exist_ok=True)
    report = PACKAGES / "pytest.xml"
    yield from run_reporting("the Debian packages", report, sys.executable, "-m", "pytest", "-q",
                             f"--junitxml={report}", "tests/install/debian_packages.py")


def find_sources(*suffixes: str) -> list[Path]:
    folders = [path for path in ROOT.iterdir() if path.is_dir() and not path.name.startswith((".", "build"))]
    return sorted(path.relative_to(ROOT) for folder in folders for path in folder.rglob("*")
                  if path.suffix in suffixes and ROOT / "data/example" not in path.parents)


def lint() -> Iterator[Outcome]:
    """the layers, clang-format, mypy and clang-tidy"""
    faults = list(layers.find_faults(ROOT, find_sources(".c", ".h")))
    if faults:
        print("\n".join(faults), flush=True)
        yield "layers", False
    if not run("clang-format", "--dry-run", "--Werror", *find_sources(".c", ".h")):
        yield "clang-format", False
    scripts = [path for path in find_sources(".py") if path.parts[0] != "tests"]
    if not run_quietly(sys.executable, "-m", "mypy", "--strict", *scripts):
        yield "mypy", False
    build(RELEASE)
    if not tidy.check(RELEASE, find_sources(".c"), N_JOBS):
        yield "clang-tidy", False


def corpus() -> Iterator[Outcome]:
    """real runs against independent answers, if they are in ../shared or $HPCVIEW_SHARED"""
    if not (SHARED / "check-corpus").exists():
        print(f"skipped: there is no {SHARED / 'check-corpus'}")
        return
    passed, output = capture(sys.executable, SHARED / "check-corpus", build(RELEASE))
    lines = output.splitlines()
    outcomes = [(f"corpus {line[5:]}", line.startswith("ok")) for line in lines if line.startswith(("ok ", "FAIL "))]
    print("\n".join(line for line in lines if not line.startswith("ok ")))
    yield from outcomes
    if not passed and all(good for _, good in outcomes):
        yield "check-corpus", False


PARTS: dict[str, Callable[[], Iterator[Outcome]]] = {
    part.__name__: part for part in (tests, window, corpus, install, sanitize, lint, package)}


def parse_parts() -> list[str]:
    parser = argparse.ArgumentParser(
        prog="./check", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="parts:\n" + "\n".join(f"  {name:10}{part.__doc__}" for name, part in PARTS.items()))
    parser.add_argument("parts", nargs="*", metavar="PART")
    names: list[str] = parser.parse_args().parts
    for name in names:
        if name not in PARTS:
            parser.error(f"there is no part '{name}'; there are {', '.join(PARTS)}")
    return names or [name for name in PARTS if name != "package"]


def run_part(name: str) -> list[Outcome]:
    print(f"== {name}: {PARTS[name].__doc__}", flush=True)
    start = time.monotonic()
    try:
        outcomes = list(PARTS[name]())
    except BuildFailed as failure:
        outcomes = [(f"building {failure}", False)]
    print(f"== {name} took {time.monotonic() - start:.0f} s\n", flush=True)
    return outcomes


def run_parts(names: list[str]) -> Iterator[Outcome]:
    """The window's tests mostly wait, so the other parts run beside them, at a lower priority."""
    def run_others() -> list[Outcome]:
        os.nice(10)  # on Linux, for this thread and what it starts
        return [outcome for name in names if name != "window" for outcome in run_part(name)]

    if "window" in names:
        try_build(RELEASE)
    with ThreadPoolExecutor() as pool:
        others = pool.submit(run_others)
        if "window" in names:
            yield from run_part("window")
        yield from others.result()


def main() -> int:
    if shutil.which("ld.lld"):
        os.environ.setdefault("CC_LD", "lld")
    os.environ.setdefault("CCACHE_SLOPPINESS", "pch_defines,time_macros")  # or precompiled headers bypass ccache
    results: dict[str, bool] = {}
    for case, passed in run_parts(parse_parts()):
        results[case] = results.get(case, True) and passed

    failed = [case for case, passed in results.items() if not passed]
    for case in failed:
        print("FAILED", case)
    print(f"{len(results) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
