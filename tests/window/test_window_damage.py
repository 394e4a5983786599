"""The window outlives whatever a file does to its import, and damage to the cache."""

from support.faults import flip_bit, make_entry_large
from support.program import CHECKOUT
from support.ring_trace import write_ring
from support.unruly import build_unruly


def test_a_crash_of_libotf2_is_an_error_in_its_tab(open_window, hpcview, worked_example, tmp_path):
    hpcview.environment.update(LD_PRELOAD=build_unruly(tmp_path), UNRULY="crash")
    window = open_window(CHECKOUT / "data/example")
    window.wait_for_label(r"traces.def: probably damaged: a crash \(SIGSEGV\) while libotf2 read it")
    window.key("ctrl+shift+o")
    window.answer_chooser("Open Folder", worked_example)
    window.tree().row("main")


def test_a_large_entry_with_a_damaged_name_is_rebuilt(open_window, hpcview, tmp_path):
    arguments = (*make_entry_large(tmp_path), write_ring(tmp_path / "ring", work="integrate"))
    hpcview.run("info", *arguments)
    (entry,) = hpcview.cache.glob("*.hpcdb")
    flip_bit(entry, entry.read_bytes().index(b"integrate"))
    open_window(*arguments).tree().row("integrate")
    assert b"hntegrate" not in entry.read_bytes()
