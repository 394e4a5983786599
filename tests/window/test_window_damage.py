"""The window outlives whatever a file does to its import."""

from support.program import CHECKOUT
from support.unruly import build_unruly


def test_a_crash_of_libotf2_is_an_error_in_its_tab(open_window, hpcview, worked_example, tmp_path):
    hpcview.environment.update(LD_PRELOAD=build_unruly(tmp_path), UNRULY="crash")
    window = open_window(CHECKOUT / "data/example")
    window.wait_for_label(r"traces.def: probably damaged: a crash \(SIGSEGV\) while libotf2 read it")
    window.key("ctrl+shift+o")
    window.answer_chooser("Open Folder", worked_example)
    window.tree().row("main")
