"""The Debian packages, from a clone of the last commit. Only `./check package` runs this: it compiles all once more,
and installs on this machine."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.mpi import LAUNCHERS
from support.program import CHECKOUT

FOLDER = CHECKOUT / "build-package"
NAMES = ["hpcview", "hpcview-gui", "hpcview-mpi"]
AS_ROOT = [] if os.geteuid() == 0 else ["sudo"]
EXAMPLE = "/usr/share/hpcview/example"


def output(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert done.returncode == 0, done.stdout[-5000:]
    return done.stdout


@pytest.fixture(scope="module")
def packages():
    clone = FOLDER / "hpcview"
    shutil.rmtree(clone, ignore_errors=True)
    for old in FOLDER.glob("hpcview*_*"):
        old.unlink()
    output("git", "clone", CHECKOUT.as_uri(), clone)
    output("dpkg-buildpackage", "--build=binary", "--no-sign", cwd=clone)
    shutil.rmtree(clone)
    return {name: next(FOLDER.glob(f"{name}_*.deb")) for name in NAMES}


@contextmanager
def installed(packages, *names):
    known = subprocess.run(["dpkg-query", "--show", "--showformat=${db:Status-Status}", "hpcview"], capture_output=True)
    if known.stdout not in (b"", b"not-installed"):
        pytest.skip("an hpcview package is installed already, and stays as it is")
    try:
        output(*AS_ROOT, "apt-get", "install", "-y", "--no-install-recommends", "-o", "DPkg::Lock::Timeout=300",
               *(packages[name] for name in names))
        yield
    finally:
        output(*AS_ROOT, "apt-get", "purge", "-y", "-o", "DPkg::Lock::Timeout=300", *names)
    assert not [*Path("/usr/bin").glob("hpcview*"), *Path("/usr/share").glob("hpcview*")]


@pytest.fixture
def hpcview(hpcview, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hpcview.program = Path("/usr/bin/hpcview")
    return hpcview


def test_lintian_has_no_warning(packages):
    output("lintian", "--fail-on", "error,warning", *packages.values())


def test_the_command_line_needs_neither_gtk_nor_mpi(packages):
    needs = output("dpkg-deb", "--field", packages["hpcview"], "Depends", "Recommends")
    assert "libsqlite3" in needs and not [word for word in ("gtk", "adwaita", "mpi") if word in needs]


def test_the_command_line_alone(packages, hpcview):
    with installed(packages, "hpcview"):
        assert output("dpkg-query", "--show", "--showformat=hpcview ${Version}\n", "hpcview") == hpcview.run("--version").stdout
        assert "MPI_Allreduce" in hpcview.run("report", EXAMPLE).stdout
        assert "the window is not installed" in hpcview.run(EXAMPLE, status=1).stderr
        hpcview.run("import", EXAMPLE, "-o", "run.hpcdb")
        load = ".load " + hpcview.run("--sqlite-extension").stdout.strip()
        query = "SELECT count(*) FROM slices"
        assert int(output("sqlite3", "run.hpcdb", load, query)) == hpcview.value("run.hpcdb", query) > 0


def test_with_the_window_and_mpi(packages, hpcview, open_window):
    with installed(packages, *NAMES):
        window = open_window(EXAMPLE)
        window.tree()
        assert os.readlink(f"/proc/{window.process.pid}/exe") == "/usr/libexec/hpcview/hpcview-window"
        window.close()
        assert "application/x-hpcview=org.hpcview.Hpcview.desktop" in Path("/usr/share/applications/mimeinfo.cache").read_text()
        output("mpirun.openmpi", *LAUNCHERS["openmpi"].split(), "-n", "2", "hpcview-mpi", "import", EXAMPLE, "-o", "run.hpcdb")
        query = "SELECT count(*) FROM messages"
        assert hpcview.value("run.hpcdb", query) == hpcview.value(EXAMPLE, query) > 0
