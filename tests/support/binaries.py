"""Compiles the programs of tests/importers/resolver-programs, and asks the resolver and binutils about them."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from support.program import CHECKOUT, PROGRAM, SANITIZER_STATUS

SOURCES = CHECKOUT / "tests/importers/resolver-programs"
PRINTER = PROGRAM.parents[1] / "tests/importers/resolver-print"
LIBRARY = "-shared -fPIC -nostdlib"
AARCH64 = f"clang --target=aarch64-linux-gnu -fuse-ld=lld {LIBRARY}"


class Site(NamedTuple):
    kind: str
    name: str
    link_name: str
    file: str
    line: int
    call_file: str
    call_line: int


def tool(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def compile_program(folder, command, *sources, name="program"):
    """`command` is a compiler and flags, which may override -O2 -g. Sources are paths, or names in SOURCES."""
    compiler, *flags = command.split()
    tool(compiler, "-O2", "-g", *flags, *(SOURCES / source for source in sources), "-o", name, cwd=folder)
    return Path(folder) / name


def marks(source):
    """The line of each "@name" in a source file."""
    lines = (SOURCES / source).read_text().splitlines()
    return {name: number for number, text in enumerate(lines, 1) for name in re.findall(r"@(\w+)", text)}


def instructions(binary):
    """The text of each instruction of .text, by address."""
    listing = tool("llvm-objdump", "-d", "--no-show-raw-insn", "-j", ".text", binary)
    return {int(address, 16): text for address, text in re.findall(r"^ *([0-9a-f]+):\s+(.*)", listing, re.M)}


def symbols(binary):
    rows = (line.split() for line in tool("llvm-nm", "--defined-only", binary).splitlines())
    return {row[2]: int(row[0], 16) for row in rows if len(row) == 3}


def as_input(addresses):
    return "".join(f"{address:#x}\n" for address in addresses)


def run_resolver(binary, addresses=(), **env):
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
        env[name] = f"{os.environ.get(name, '')}:halt_on_error=1:exitcode={SANITIZER_STATUS}"
    return subprocess.run([PRINTER, binary], input=as_input(addresses), capture_output=True, encoding="utf-8",
                          errors="replace", timeout=120, env={**os.environ, "G_DEBUG": "fatal-warnings", **env})


def resolve(binary, addresses, warning=None, **env):
    """The sites of each address. There must be no warning, or one that contains `warning`."""
    done = run_resolver(binary, addresses, **env)
    assert done.returncode == 0 and (warning in done.stderr if warning else done.stderr == ""), done.stderr
    answers = [[]]
    for row in done.stdout.splitlines():
        if row:
            kind, name, link_name, file, line, call_file, call_line = row.split("\t")
            answers[-1].append(Site(kind, name, link_name, file, int(line), call_file, int(call_line)))
        else:
            answers.append([])
    return dict(zip(addresses, answers[:-1], strict=True))


def addr2line(binary, addresses, program="addr2line"):
    """For each address its frames, outermost first, as (link name, file, line)."""
    answers = {}
    listing = tool(program, "-a", "-f", "-i", "-e", binary, input=as_input(addresses))
    for answer in re.split(r"^0x", listing, flags=re.M)[1:]:
        address, *rows = answer.splitlines()
        frames = []
        for name, place in zip(rows[::2], rows[1::2]):
            file, line = place.split(" (discriminator")[0].rsplit(":", 1)
            frames.insert(0, (name, file, int(line) if line.isdigit() else 0))
        answers[int(address, 16)] = frames
    return answers


def frames_of(sites):
    """Sites as addr2line has them: each function, with the file and line at which it stands."""
    functions = [site for site in sites if site.kind in ("function", "inlined")]
    places = [(site.call_file, site.call_line) for site in functions[1:]]
    places.append((sites[-1].file, sites[-1].line) if sites and sites[-1].kind == "line" else ("", 0))
    return [(function, *place) for function, place in zip(functions, places)]


def outline(sites, source_marks):
    """Such as "host > @row > sum_row": the functions by name, and the loops by the mark of their line."""
    names = {line: f"@{name}" for name, line in source_marks.items()}
    return " > ".join(names.get(site.line, f"loop {site.line}") if site.kind == "loop" else site.name
                      for site in sites if site.kind != "line")
