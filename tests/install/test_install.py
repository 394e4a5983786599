"""An installed copy needs neither its prefix nor the checkout."""

import os
import shutil
import subprocess

import pytest

from support.program import CHECKOUT

pytestmark = pytest.mark.install


def test_commands_work(hpcview, prefix, tmp_path):
    hpcview.program = prefix / "bin/hpcview"
    shutil.copytree(CHECKOUT / "data/example", tmp_path / "run")
    assert "MPI_" in hpcview.run("report", "run", cwd=tmp_path).stdout


def test_the_extension_is_found(hpcview, prefix):
    hpcview.program = prefix / "bin/hpcview"
    (extension,) = prefix.resolve().rglob("hpcview.so")
    assert hpcview.run("--sqlite-extension").stdout == f"{extension}\n"


def test_no_program_names_the_checkout_or_a_library_in_it(prefix):
    programs = [path for path in prefix.rglob("hpcview*") if path.is_file() and os.access(path, os.X_OK)]
    assert programs
    for program in programs:
        linked = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
        assert "not found" not in linked and str(CHECKOUT) not in linked
        strings = subprocess.run(["readelf", "-p", ".rodata", program], capture_output=True, check=True).stdout
        assert bytes(CHECKOUT) not in strings


@pytest.mark.window
def test_the_window_is_found(hpcview, prefix, tmp_path):
    hpcview.program = prefix / "bin/hpcview"
    # Without a display the window can only say that there is none, which shows that it ran.
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "G_DEBUG"):
        hpcview.environment.pop(name, None)
    done = hpcview.run(cwd=tmp_path, status=1, env={"GDK_BACKEND": "x11", "DBUS_SESSION_BUS_ADDRESS": "disabled:"})
    assert "display" in done.stderr.lower()
