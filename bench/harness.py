"""What the benchmarks share: running and timing programs, checking answers, and printing ratios."""

import argparse
import json
import math
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol


class BenchError(Exception):
    """A program failed or gave a wrong answer. A missed target is only printed, as it depends on the machine."""


@dataclass(frozen=True)
class Usage:
    output: str
    wall: float
    cpu: float
    peak_bytes: int


@dataclass(frozen=True)
class Bench:
    build: Path
    scratch: Path

    def run(self, program: str, *arguments: object) -> Usage:
        """Runs a program of the build, such as "cli/hpcview"."""
        command = [str(self.build / program), *map(str, arguments)]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        wall = time.perf_counter() - start
        if process.returncode != 0:
            raise BenchError(f"{program} ended with status {process.returncode}")
        return Usage(output, wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)

    def query(self, database: Path, sql: str) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = json.loads(self.run("cli/hpcview", "query", database, sql, "--format", "json").output)
        return rows


class Benchmark(Protocol):
    """A module, whose docstring is its help."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None: ...

    def run(self, bench: Bench, options: argparse.Namespace) -> None: ...


def count(text: str) -> int:
    """A whole number, which may be written like 1e7."""
    return int(float(text))


def expect(what: str, found: float, expected: float) -> None:
    if not math.isclose(found, expected, rel_tol=1e-12):
        raise BenchError(f"{what} is {found}, but should be {expected}")


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def report(what: str, value: float, unit: str, at_most: float | None = None) -> None:
    verdict = "" if at_most is None else f"{'within' if value <= at_most else 'MISSES'} {at_most:g} {unit}"
    print(f"{what:<44}{value:>10.3f} {unit:<4}{verdict}".rstrip())
