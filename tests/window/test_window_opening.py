"""The ways into a run, what is said about it, and what is remembered."""

import gzip
import shutil
from pathlib import Path

import pytest
from support.cube import Call, Metric, Report
from support.desktop import TIMEOUT, eventually
from support.otf2_fixture import Trace
from support.profiles import write_stacks
from support.unruly import list_open_files


def state_files(hpcview):
    return sorted((hpcview.home / "xdg_state_home").rglob("*.ini"))


def test_welcome_page_opens_the_example_and_then_lists_it(open_window):
    window = open_window()
    window.click(window.find("button", "Try the Example"))
    eventually(lambda: any(row.name.startswith("MPI_") for row in window.tree().rows()))
    window.key("ctrl+w")
    window.click(window.find("button", "Open example"))
    window.tree()
    eventually(window.title, "example – hpcview")
    window.key("ctrl+question")
    window.application.find("label", "Close the run")


def test_dropped_folder_file_and_archive_open_in_tabs(open_window, tmp_path):
    folder = write_stacks(tmp_path / "café <b> run", {("first",): 1}).parent
    file = write_stacks(tmp_path / "other", {("second",): 1})
    window = open_window()
    window.find("button", "Try the Example")
    window.drop(folder, file)
    eventually(window.title, "other/experiment.xml – hpcview")
    window.tree().row("second")
    window.key("ctrl+Tab")
    eventually(window.title, "café <b> run – hpcview")
    window.tree().row("first")

    packed = write_stacks(tmp_path / "packed", {("third",): 1}).parent
    window.drop(Path(shutil.make_archive(tmp_path / "mailed", "gztar", tmp_path, packed.name)))
    eventually(lambda: "mailed.tar.gz" in window.title())
    window.tree().row("third")


def test_choosers_open_a_folder_and_a_file(open_window, tmp_path):
    window = open_window()
    window.key("ctrl+shift+o")
    window.answer_chooser("Open Folder", write_stacks(tmp_path / "one", {("first",): 1}).parent)
    window.tree().row("first")
    window.key("ctrl+o")
    window.answer_chooser("Open File", write_stacks(tmp_path / "two", {("second",): 1}))
    eventually(window.title, "two/experiment.xml – hpcview")
    window.tree().row("second")


def test_error_names_the_file_and_a_mended_one_opens(open_window, tmp_path):
    path = write_stacks(tmp_path / "a&b", {("main",): 1})
    whole = path.read_bytes()
    path.write_bytes(whole[:len(whole) - 40])
    window = open_window(path)
    window.wait_for_label("Could Not Open")
    window.wait_for_label("a&b/experiment.xml:.")
    path.write_bytes(whole)
    window.click(window.find("button", "Try Again"))
    window.tree().row("main")


def test_an_import_is_stopped_by_cancel_and_by_quitting(open_window, hpcview, tmp_path):
    def is_reading():
        return slow.resolve() in list_open_files(hpcview)

    slow = tmp_path / "slow.cube.gz"  # 16 GB of comments, which take minutes to read
    slow.write_bytes(gzip.compress(b'<cube version="3.0">') + gzip.compress(b"<!---->\n" * (1 << 20)) * 2000)
    hpcview.environment["HPCVIEW_UNPACK_MB"] = "20000"
    window = open_window("-j", 2, slow, busy=True)
    window.find("progress bar")
    eventually(is_reading)
    window.click(window.find("button", "Cancel"))
    window.find("button", "Try the Example")
    eventually(is_reading, False)

    window.key("ctrl+o")
    window.answer_chooser("Open File", slow)
    eventually(is_reading)
    window.close()
    eventually(is_reading, False)
    assert not [path for path in hpcview.cache.rglob("*") if path.is_file()]


def test_notes_and_other_runs_are_offered(open_window, tmp_path):
    trace = Trace(tmp_path / "run")
    trace.threads(1)[0].play("0 +main, 1 +never_left, 5 +work, 6 -work")
    folder = trace.write().parent
    Report([Metric("time")], Call("from_cube", time=[1, 1])).write(folder / "profile.cubex")
    window = open_window(folder)
    window.tree().row("never_left")
    window.wait_for_label(r"\d Import (Warning|Note)")
    window.click(window.find("label", "1 Other Run"))
    window.press("button", "Open profile.cubex")
    eventually(window.title, "run/profile.cubex – hpcview")
    window.tree().row("from_cube")


def test_filters_and_view_come_back_and_damaged_state_is_harmless(open_window, hpcview, worked_example):
    input_files = sorted(worked_example.parent.rglob("*"))
    window = open_window(worked_example)
    window.tree()
    window.key("Up", "shift+F10")
    window.press("menu item", "Drop With Its Cost")
    window.find("button", "Remove Drop h")
    window.key("ctrl+2")
    eventually(lambda: window.tree("Bottom-up").row("main").cells["CPUTIME (sec) inclusive"], "63.0 s, 100.0%")
    window.close()
    assert sorted(worked_example.parent.rglob("*")) == input_files

    (saved,) = [path for path in state_files(hpcview) if path.parent.name == "runs"]
    text = saved.read_text()
    derived = "derived=[('twice', '2 * CYCLES', ''), ('broken', 'gone + 1', '')]"
    assert "derived=[]" in text
    saved.write_text(text.replace("derived=[]", derived) + "[columns]\nshown=[('gone', 1)]\nname-width=-5\n")
    window = open_window(worked_example / "experiment.xml")
    window.wait_for_label("“broken” left out")
    tree = window.tree("Bottom-up")
    eventually(lambda: tree.row("main").cells["CPUTIME (sec) inclusive"], "63.0 s, 100.0%")
    eventually(lambda: "twice inclusive" in tree.columns())
    window.close()

    for path in state_files(hpcview):
        path.write_bytes(b"\xff\0[" + path.read_bytes()[:40])
    window = open_window(worked_example)
    window.wait_for_label("^Hotspots$")
    window.key("alt+Page_Down")
    eventually(lambda: window.tree().row("main").cells["CPUTIME (sec) inclusive"], "127 s, 100.0%")


def test_starts_in_silence_on_a_bare_login(desktop, hpcview, worked_example):
    """No session bus, no settings daemon and a locale that is not installed."""
    for name in ("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "GTK_A11Y", "GSK_RENDERER", "WAYLAND_DISPLAY"):
        hpcview.environment.pop(name, None)
    login = {"DISPLAY": desktop.environment["DISPLAY"], "LC_ALL": "xx_XX.UTF-8", "SSH_CONNECTION": "a 1 b 22"}
    with hpcview.start(worked_example, env=login) as process:
        try:
            eventually(lambda: any(path.name == "recent.ini" for path in state_files(hpcview)))
            window = eventually(lambda: desktop.find_window("hpcview$"))
            # Without a bus there is no asking whether it is ready for keys.
            eventually(lambda: desktop.xdotool("windowfocus", window, "key", "ctrl+q", check=False) or process.poll() is not None)
            assert process.communicate(timeout=TIMEOUT) == ("", "")
        finally:
            process.kill()
    assert process.returncode == 0


@pytest.mark.parametrize("arguments, status, cause", [((), 1, "no display"), (("-R", "old"), 2, "OLD=NEW"),
                                                      (("-j4", "-I/src", "-Ra=b"), 1, "no display"), (("-R=new",), 2, "not '=new'")])
def test_says_why_it_cannot_start(hpcview, arguments, status, cause):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        hpcview.environment.pop(name, None)
    assert cause in hpcview.run(*arguments, status=status, env={"GDK_BACKEND": "x11"}).stderr
