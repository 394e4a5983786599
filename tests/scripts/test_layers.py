"""The check of the layers, which the `lint` part runs on the tree."""

import runpy
from pathlib import Path

import pytest

find_faults = runpy.run_path(str(Path(__file__).parents[2] / "scripts/layers.py"))["find_faults"]


@pytest.mark.parametrize("name, header, fault", [
    ("importers/tau/a.c", '"db/writer.h"', None),
    ("importers/tau/a.c", '"base/job.h"', None),
    ("db/sql/a.c", '"db/store/store-private.h"', None),
    ("tests/a.c", '"db/store/store-private.h"', None),
    ("app/a.c", "<adwaita.h>", None),
    ("importers/tau/a.c", '"db/db.h"', ":2: importers/ may not use db/db.h"),
    ("db/a.h", '"importers/importer.h"', ":2: db/ may not use importers/importer.h"),
    ("views/a.c", '"db/db-private.h"', ":2: db/db-private.h is private to db/"),
    ("cli/a.c", "<gtk/gtk.h>", ":2: <gtk/gtk.h> is for views/ and app/ only"),
    ("views/a.c", "<sqlite3.h>", ":2: <sqlite3.h> is for db/ and extension/ only"),
    ("views/flat/a.c", '"views/common/run.h"', None),
    ("views/strips/a.c", '"views/timeline/strip.h"', None),
    ("views/flat/a.c", '"views/sql/a.h"', ":2: views/flat/ may not know the display of views/sql/a.h"),
    ("views/common/a.c", '"views/sql/a.h"', ":2: views/common/ may not know the display of views/sql/a.h"),
    ("plugins/a.c", "<glib.h>", ": plugins/ is not among the layers of scripts/layers.py"),
])
def test_an_include_is_judged_by_its_layer(tmp_path, name, header, fault):
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).write_text(f"\n#include {header}\n")

    assert list(find_faults(tmp_path, [Path(name)])) == ([name + fault] if fault else [])
