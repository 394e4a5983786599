"""A pytest plug-in that saves each small input that the tests give to hpcview as a bundle, in $HPCVIEW_SEEDS."""

import hashlib
import os
from pathlib import Path

from support.program import Hpcview

MAX_BYTES = 24_000
start = Hpcview.start


def bundle(path):
    folder = path if path.is_dir() else path.parent
    files = sorted(file for file in folder.rglob("*") if file.is_file() and file.suffix != ".hpcdb")
    if not path.is_dir() and (len(files) > 40 or all(file.suffix == path.suffix for file in files)):
        files = [path]
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        return b""
    return b"".join(b"\n==> %s <==\n%s" % (bytes(file.relative_to(folder)), file.read_bytes()) for file in files)


def start_and_save(self, *arguments, **options):
    if len(arguments) > 1 and isinstance(arguments[1], Path) and arguments[1].exists() and (data := bundle(arguments[1])):
        (Path(os.environ["HPCVIEW_SEEDS"]) / hashlib.sha1(data).hexdigest()).write_bytes(data)
    return start(self, *arguments, **options)


Hpcview.start = start_and_save
