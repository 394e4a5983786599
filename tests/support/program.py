"""Runs the program under test as a user would, with folders of its own for whatever it keeps."""

import json
import os
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("HPCVIEW", CHECKOUT / "build/cli/hpcview")).resolve()
XDG_FOLDERS = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
# A sanitizer's report must not pass for the exit status 1 of a refused input.
SANITIZER_STATUS = 86
# Nor must a crash of our own code, which an import reports with that status too.
OWN_FAULT = "a fault in hpcview"


class Hpcview:
    def __init__(self, home):
        self.program = PROGRAM
        self.home = home
        self.cache = home / "xdg_cache_home" / "hpcview"
        self.environment = {**os.environ, **{name: str(home / name.lower()) for name in XDG_FOLDERS}}
        self.environment["G_DEBUG"] = "fatal-warnings"
        self.environment.pop("COLUMNS", None)
        for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
            self.environment[name] = f"{os.environ.get(name, '')}:halt_on_error=1:exitcode={SANITIZER_STATUS}"

    def start(self, *arguments, env=None, **options):
        """The running process; `env` adds to its environment, and the rest is for Popen."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([self.program, *map(str, arguments)], env={**self.environment, **(env or {})},
                                encoding="utf-8", **options)

    def run(self, *arguments, status=0, **options):
        """The finished process, which must have ended with `status` (None: 0, 1 or 2)."""
        with self.start(*arguments, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=240)
            finally:
                process.kill()
        assert process.returncode in ((0, 1, 2) if status is None else (status,)), (process.returncode, stderr)
        assert OWN_FAULT not in (stderr or ""), stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json").stdout, parse_constant=refuse_constant)

    def rows(self, path, sql, *options):
        """The answer to a query: a dict for each row."""
        return self.json("query", path, sql, *options)

    def value(self, path, sql, *options):
        """The answer to a query that has one row and one column."""
        (row,) = self.rows(path, sql, *options)
        (value,) = row.values()
        return value

    def refusal(self, path):
        """The message with which importing `path` fails, leaving no file."""
        folder = self.home / "refused"
        folder.mkdir(exist_ok=True)
        done = self.run("import", path, "-o", folder / "run.hpcdb", status=1)
        assert done.stdout == "" and not list(folder.iterdir())
        return done.stderr


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")
