"""Checks that each C file includes only what its layer may use, as docs/architecture.md lists them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

WRITER = ("db/writer.h", "db/model.h", "db/formula.h", "db/given.h", "db/labels.h", "db/scratch.h", "db/sharing.h",
          "db/graph/", "db/trace/stream.h")
# For each folder, how the paths of the headers start that it may include beside its own and those of base/.
MAY_USE: dict[str, tuple[str, ...]] = {
    "base": (),
    "db": (),
    "importers": WRITER,
    "analysis": ("db/",),
    "loader": ("db/", "importers/", "analysis/"),
    "record": ("importers/",),
    "exporters": ("db/", "loader/"),
    "remote": ("db/", "loader/", "exporters/"),
    "views": ("db/", "analysis/", "loader/", "remote/"),
    "cli": ("db/", "importers/", "analysis/", "loader/", "record/", "exporters/", "remote/", "views/"),
    "mpi": ("loader/", "cli/"),
    "extension": ("db/", "loader/"),
    "app": ("db/", "analysis/", "loader/", "remote/", "views/"),
}
# The folders of views/ that all displays may use, and those that are a part of another display.
SHARED_BY_VIEWS = ("chart", "common")
PART_OF_VIEW = {"strips": "timeline"}
MAY_USE_ALL = ("tests", "bench")
# Libraries that only some folders may include, by how the paths of their headers start.
CONFINED = {("gtk", "gdk", "adwaita"): ("views", "app"), ("sqlite3",): ("db", "extension"),
            ("mpi.h",): ("mpi",)}

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def judge_own_header(layer: str, header: str) -> str | None:
    owner, slash, _ = header.partition("/")
    if not slash or owner == layer:  # a header without a folder is generated
        return None
    if header.endswith("-private.h") or header.startswith("db/store/"):
        return f"{header} is private to {owner}/"
    return None if header.startswith(("base/", *MAY_USE[layer])) else f"{layer}/ may not use {header}"


def find_view(path: Path) -> str | None:
    """The folder of views/ that a file belongs to."""
    return PART_OF_VIEW.get(path.parts[1], path.parts[1]) if path.parts[0] == "views" and len(path.parts) > 2 else None


def judge_view(path: Path, header: str) -> str | None:
    user, owner = find_view(path), find_view(Path(header))
    if user is None or owner in (None, user, *SHARED_BY_VIEWS):
        return None
    return f"views/{user}/ may not know the display of {header}"


def judge_library(layer: str, header: str) -> str | None:
    for starts, users in CONFINED.items():
        if header.startswith(starts) and layer not in users:
            return f"<{header}> is for {' and '.join(f'{user}/' for user in users)} only"
    return None


def find_faults(root: Path, sources: Iterable[Path]) -> Iterator[str]:
    """`sources` are relative to `root`."""
    for path in sources:
        layer = path.parts[0]
        if layer in MAY_USE_ALL:
            continue
        if layer not in MAY_USE:
            yield f"{path}: {layer}/ is not among the layers of scripts/layers.py"
            continue
        for number, line in enumerate((root / path).read_text(encoding="utf-8").splitlines(), 1):
            found = INCLUDE.match(line)
            fault = found and ((judge_own_header(layer, found[2]) or judge_view(path, found[2])) if found[1] == '"'
                               else judge_library(layer, found[2]))
            if fault:
                yield f"{path}:{number}: {fault}"
