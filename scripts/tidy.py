"""Runs clang-tidy on a build's files.

Most of its time would go into GLib's and GTK's headers, so they are compiled once for each set of flags."""

import json
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

VERSION = "-22" if shutil.which("clang-tidy-22") and shutil.which("clang-22") else ""  # see install-packages
# Clang 14 takes a variable that is there for its cleanup, such as a locker, for unused. GCC checks this.
EXTRA_FLAGS = ("-Wno-unused-variable", "-Wno-unknown-warning-option")
OUTPUT_FLAGS = ("-o", "-c", "-MQ", "-MF", "-include")  # each with a value
BATCH = 10  # files for one process, whose start takes a fifth of a small file's time

Flags = tuple[str, ...]


def read_flags(command: str) -> Flags:
    words = shlex.split(command)
    words = words[next(i for i, word in enumerate(words) if word.startswith("-")):]
    return (*(word for before, word in zip(["", *words], words)
              if word not in (*OUTPUT_FLAGS, "-MD", "-fpch-preprocess") and before not in OUTPUT_FLAGS), *EXTRA_FLAGS)


def without_own_folders(flags: Flags) -> Flags:
    return tuple(flag for flag in flags if not flag.startswith("-I"))


def run(folder: Path, *command: str | Path) -> bool:
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8",
                          errors="replace", check=False)
    if done.returncode != 0:
        print(done.stdout, flush=True)
    return done.returncode == 0


def precompile(build: Path, number: int, flags: Flags) -> Flags:
    """The flags that use the result."""
    text = " ".join(flags)
    header = build / f"tidy-{number}.h"
    if "glib-2.0" not in text:
        return ()
    header.write_text(f"#include <{'adwaita.h' if 'libadwaita' in text else 'gio/gio.h'}>\n", encoding="utf-8")
    made = run(build, f"clang{VERSION}", *flags, "-x", "c-header", header, "-o", f"{header}.pch")
    return ("-include-pch", f"{header}.pch") if made else ()


def check(build: Path, sources: list[Path], n_jobs: int) -> bool:
    commands = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    flags = {(build / command["file"]).resolve(): read_flags(command["command"]) for command in commands}
    kinds = list({without_own_folders(flags[path.resolve()]) for path in sources if path.resolve() in flags})
    # For the files that this build leaves out, such as the MPI program that a test compiles.
    plain = tuple(dict.fromkeys(flag for own in flags.values() for flag in own if flag.startswith(("-isystem", "-I..", "-D_GNU"))))

    def check_batch(batch: tuple[Flags | None, list[Path]]) -> bool:
        own, paths = batch
        chosen = plain if own is None else (*own, *headers[without_own_folders(own)])
        return run(build, f"clang-tidy{VERSION}", "--quiet", *paths, "--", *chosen)

    alike: dict[Flags | None, list[Path]] = {}
    for path in sources:
        alike.setdefault(flags.get(path.resolve()), []).append(path.resolve())
    batches = [(own, paths[i:i + BATCH]) for own, paths in alike.items() for i in range(0, len(paths), BATCH)]
    with ThreadPoolExecutor(n_jobs) as pool:
        headers = dict(zip(kinds, pool.map(precompile, [build] * len(kinds), range(len(kinds)), kinds)))
        return all(list(pool.map(check_batch, batches)))
