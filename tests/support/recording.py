"""What the tests of `hpcview record` share."""

import functools
import subprocess

import pytest

from support.program import CHECKOUT

PROGRAMS = CHECKOUT / "tests/record"


@functools.cache
def find_refusal():
    done = subprocess.run(["perf", "stat", "-e", "task-clock:u", "true"], capture_output=True, text=True, check=False)
    forbidden = done.returncode != 0 and any(word in done.stderr.lower() for word in ("paranoid", "permi", "enosys"))
    return " ".join(done.stderr.split())[:200] if forbidden else None


def need_perf():
    if find_refusal() is not None:
        pytest.skip(f"the kernel forbids perf: {find_refusal()}")


def build(folder, name, compiler="gcc"):
    subprocess.run([compiler, "-O2", "-g", "-pthread", PROGRAMS / f"{name}.c", "-o", folder / name], check=True)
    return folder / name
