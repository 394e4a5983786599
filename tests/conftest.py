"""Fixtures for the tests that go through the command line or the window."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.profiles import write_worked_example
from support.program import CHECKOUT, Hpcview
from support.remote import start_sshd

WINDOW_TESTS = CHECKOUT / "tests/window"


@pytest.fixture
def hpcview(tmp_path_factory):
    return Hpcview(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def corpus():
    """The folder of real runs, which are other people's data and not part of the tree."""
    folder = Path(os.environ.get("HPCVIEW_SHARED", CHECKOUT.parent / "shared")).resolve() / "corpus"
    if not folder.is_dir():
        pytest.skip("no corpus: there is no ../shared, and HPCVIEW_SHARED names none")
    return folder


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if WINDOW_TESTS in item.path.parents:
            item.add_marker(pytest.mark.window)
        if CHECKOUT / "tests/importers" in item.path.parents:
            item.add_marker(pytest.mark.importer)
        if "corpus" in item.fixturenames:
            item.add_marker(pytest.mark.corpus)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    """Keeps the screen of a test that has failed."""
    report = (yield).get_result()
    if call.when == "call" and report.failed and "desktop" in item.funcargs:
        picture = item.funcargs["tmp_path_factory"].mktemp("screen") / "failed.png"
        subprocess.run(["import", "-window", "root", picture], env={**os.environ, **item.funcargs["desktop"].environment})
        report.sections.append(("The screen", str(picture)))


@pytest.fixture
def worked_example(tmp_path):
    """The folder of the profile that write_worked_example() describes."""
    return write_worked_example(tmp_path / "example").parent


@pytest.fixture(scope="session")
def sshd(tmp_path_factory):
    """See bench/loopback.py."""
    started = start_sshd(tmp_path_factory.mktemp("sshd")) or pytest.skip("sshd is not installed")
    yield started
    started.close()


@pytest.fixture(scope="session")
def desktop():
    from support.desktop import Desktop  # here, since only the window's tests need PyGObject

    started = Desktop()
    yield started
    started.close()


@pytest.fixture
def open_window(desktop, hpcview):
    """A function that runs `hpcview ARGUMENTS...` and gives its Window; see support/window.py.

    The first time, a run opens on `page`, or with None on the Summary. Later it opens where it was left.
    With `busy`, input never waits for the program's work."""
    from support.window import Window

    with ExitStack() as stack:
        opened = set()

        def start(*arguments, page="profile", busy=False):
            options = ("--page", page) if page and arguments not in opened else ()
            opened.add(arguments)
            window = Window(desktop, hpcview, *options, *arguments, busy=busy)
            stack.callback(window.close)
            return window.attach()

        yield start
