"""Odd paths and names under a decimal comma, a full disk, and a view that an earlier version saved."""

import hashlib
import shutil

from support.desktop import eventually
from support.faults import ClusterDisk, litter
from support.odd import ODD, comma_locale
from support.profiles import TIME, write_stacks
from support.program import CHECKOUT
from support.ring_trace import write_ring

NAME = "<b>a&amp %s #é"
SHOWN = ODD.replace("\udce9", "\ufffd")


def test_odd_paths_and_names_stay_text(open_window, hpcview, tmp_path):
    """Markup that does not parse makes GTK warn, which ends the program."""
    hpcview.environment.update(comma_locale(tmp_path))
    write_ring(tmp_path / "ring", work=NAME, counter=NAME)
    run = (tmp_path / "ring").rename(tmp_path / ODD)
    (run / "app.c").write_text("int found_beside_the_run;\n")
    window = open_window(run, page=None)
    window.wait_for_label(NAME)
    eventually(window.title, f"{SHOWN} – hpcview")
    window.key("alt+Next")
    tree = window.tree()
    eventually(lambda: tree.row(NAME).cells[tree.columns()[0]], "170 s, 28.3%")
    eventually(lambda: "found_beside_the_run" in window.find(name="Source text").text)
    window.key("alt+Next")
    window.find("image", "Master timeline")
    window.key("ctrl+w")
    window.press("button", f"Open {SHOWN}")
    eventually(window.title, f"{SHOWN} – hpcview")


def test_a_full_disk_is_told_and_leaves_the_earlier_export(open_window, hpcview, tmp_path, tmp_path_factory):
    target = tmp_path / "<b>a&b %s.folded"
    hpcview.run("import", write_stacks(tmp_path / "run", {("f",): 5}), "-o", tmp_path / "run.hpcdb")
    disk = ClusterDisk(tmp_path_factory)
    hpcview.environment.update(disk.environment)
    window = open_window(tmp_path / "run.hpcdb")
    window.tree()
    window.key("ctrl+e")
    window.press("menu item", "Folded Stacks…")
    with window.busy():
        window.answer_chooser("Export", target)
        disk.hold()
        target.write_text("earlier")
        disk.release(full=True)
    window.wait_for_label("<b>a&b %s.folded: cannot write: No space left on device")
    assert target.read_text() == "earlier" and not litter(tmp_path)


def test_a_view_of_version_1_comes_back(open_window, hpcview, worked_example):
    name = hashlib.sha256(bytes(worked_example / "experiment.xml")).hexdigest()[:32]
    saved = hpcview.home / f"xdg_state_home/hpcview/runs/{name}.ini"
    saved.parent.mkdir(parents=True)
    shutil.copy(CHECKOUT / "tests/versions/1/view.ini", saved)
    tree = open_window(worked_example, page=None).tree("Bottom-up")
    eventually(lambda: tree.row("main").cells[f"{TIME} inclusive"], "63.0 s, 100.0%")
    eventually(lambda: "twice inclusive" in tree.columns())
