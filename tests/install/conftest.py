import subprocess

import pytest

from support.program import PROGRAM


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation of the build under test, which was then moved."""
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["meson", "install", "-C", PROGRAM.parents[1], "--no-rebuild", "--destdir", folder / "staged"],
                   check=True, capture_output=True)
    (program,) = (folder / "staged").rglob("bin/hpcview")
    return program.parents[1].rename(folder / "moved here")
