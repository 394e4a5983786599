"""Cuts or overwrites a copy of one file of a run at a random place, and has `hpcview analyze` read the run.

    cd tests && python3 -m damage.trials --trials 3000

A trial passes when it ends within 10 s of CPU and 4 GB: in a result, or in exit 1 with a file of the run and a cause. The
runs are those of runs.py and the corpus, where that is there. A trial depends only on its run and its number."""

import argparse
import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from damage import runs
from support.program import CHECKOUT, OWN_FAULT, Hpcview

SECONDS = 10
BYTES = 4 * 10**9
STUCK_SECONDS = 240  # on the clock, for a wait that uses no CPU
NOT_INPUT = {"expected.json", "scout.cubex"}
SOURCES = {".c", ".cpp", ".h", ".py", ".f90", ".f", ".F90"}


class Outcome(NamedTuple):
    kind: str  # "result", "refused", "library" (refused after a library's crash or runaway) or "FAULT"
    damage: str
    message: str
    seconds: float
    size: int


def list_corpus(corpus):
    """{name: (folder, the path to open in it)}"""
    return {str(case.parent.relative_to(corpus)): (case.parent, json.loads(case.read_text())["input"])
            for case in sorted(corpus.glob("*/*/expected.json"))}


def choose_file(folder, target, generator):
    """Each kind of file is as likely as any other, though a run has one anchor and many event files."""
    kinds = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        is_input = path == target or (path.name not in NOT_INPUT and path.suffix not in SOURCES)
        if is_input and path.is_file() and path.stat().st_size > 0:
            kinds[re.sub(r"^.*\.(hpcrun|hpctrace|metric-db|log|hpcstruct)$|\d+", r"\1", path.name)].append(path)
    return generator.choice(generator.choice(list(kinds.values())))


def spoil(content, generator):
    """The damaged content, and what was done. Headers and footers hold the counts, so they are hit more often."""
    near = generator.randrange(min(len(content), 512))
    at = generator.choice([near, len(content) - 1 - near, *(generator.randrange(len(content)) for _ in range(4))])
    if generator.random() < 0.15:
        return content[:at], f"cut at {at}"
    size = min(generator.choice([1, 1, 1, 2, 4, 4, 8, 8, 64, 4096]), len(content) - at)
    elsewhere = generator.randrange(len(content) - size + 1)
    patch = generator.choice([generator.randbytes(size), generator.randbytes(size), bytes(size), b"\xff" * size,
                              b"\x7f" * size, b"9" * size, content[elsewhere:elsewhere + size]])
    return content[:at] + patch + content[at + size:], f"{size} bytes at {at} overwritten by {patch[:8].hex()}"


def measure(hpcview, *arguments):
    """The exit status, the last message, CPU seconds and the peak of memory."""
    with tempfile.TemporaryFile() as errors:
        process = hpcview.start(*arguments, stdout=subprocess.DEVNULL, stderr=errors)
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (2 * SECONDS, 2 * SECONDS))
        alarm = threading.Timer(STUCK_SECONDS, process.kill)
        alarm.start()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        alarm.cancel()
        errors.seek(0)
        lines = re.split(r"(?m)^hpcview: ", errors.read().decode(errors="replace"))
    return process.returncode, lines[-1].strip(), usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def judge(status, message, folder):
    if status == 0:
        return "result"
    if status != 1 or OWN_FAULT in message or not re.match(rf"(?s){re.escape(str(folder))}.*?: \S+ \S", message):
        return "FAULT"
    return "library" if re.search(r"while \S+ read it", message) else "refused"


def run_trials(hpcview, name, original, opened, numbers, keep=None):
    """Yields each trial's Outcome. The folder `keep` gets a copy of each run that was not plainly read or refused."""
    folder = hpcview.home / "damaged"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(original, folder, copy_function=shutil.copyfile)
    subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    for number in numbers:
        generator = random.Random(f"{name} {number}")
        path = choose_file(folder, folder / opened, generator)
        whole = path.read_bytes()
        damaged, damage = spoil(whole, generator)
        path.write_bytes(damaged)
        status, message, seconds, size = measure(hpcview, "analyze", folder / opened)
        kind = judge(status, message, folder) if seconds <= SECONDS and size <= BYTES else "FAULT"
        if keep and kind in ("FAULT", "library"):
            shutil.copytree(folder, keep / f"{name.replace('/', '-')}-{number}", dirs_exist_ok=True)
        path.write_bytes(whole)
        shutil.rmtree(hpcview.cache, ignore_errors=True)
        yield Outcome(kind, f"{name} {number}: {path.relative_to(folder)}: {damage}", f"exit {status}: {message}", seconds, size)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="", help="only the runs whose names match this")
    parser.add_argument("--trials", type=int, default=3000, help="in all, shared among the runs")
    parser.add_argument("--first", type=int, default=0, help="the number of each run's first trial")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the runs that showed a fault")
    parser.add_argument("--verbose", action="store_true", help="print every trial")
    options = parser.parse_args()
    tally, seconds, size = Counter(), 0, 0
    with tempfile.TemporaryDirectory() as home:
        hpcview = Hpcview(Path(home).resolve())
        found = list_corpus(Path(os.environ.get("HPCVIEW_SHARED", CHECKOUT.parent / "shared")) / "corpus")
        chosen = [name for name in [*runs.WRITERS, *found] if re.search(options.pattern, name)]
        for name in chosen:
            numbers = range(options.first, options.first + max(options.trials // len(chosen), 1))
            for outcome in run_trials(hpcview, name, *(found.get(name) or runs.write(hpcview, name)), numbers, options.keep):
                tally[outcome.kind] += 1
                seconds, size = max(seconds, outcome.seconds), max(size, outcome.size)
                if options.verbose or outcome.kind in ("FAULT", "library"):
                    print(f"{outcome.kind} ({outcome.seconds:.1f} s, {outcome.size / 1e6:.0f} MB) {outcome.damage}: "
                          f"{outcome.message!r}", flush=True)
    print(f"{dict(tally)}; at most {seconds:.1f} s and {size / 1e6:.0f} MB")
    return 1 if tally["FAULT"] or not tally else 0


if __name__ == "__main__":
    sys.exit(main())
