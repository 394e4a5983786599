"""A run behind a real sshd."""

import re

from support.desktop import eventually, read_texts
from support.program import PROGRAM
from support.remote import reach
from support.ring_trace import write_ring
from support.window import Tree

# What names the run, or tells how long something took.
DIFFERENT = re.compile(r"ring|^\d+ rows? in ")
# Images that are no charts: icons, swatches and the ruler.
SILENT = re.compile(r"^(|Gtk\w+|Red \d.*|Time ruler)$")


def read_screen(window):
    """What its labels, charts and trees say."""
    widgets = list(window.frame.walk())

    def having(*roles):
        return [widget for widget, role in widgets if role in roles]

    labels = sorted(text for text in read_texts(having("label", "list item")) if not DIFFERENT.search(text))
    charts = {name: text for name, text in zip(read_texts(having("image")), read_texts(having("image"), "Description"))
              if not SILENT.search(name)}
    return labels, charts, [[(row.name, row.cells) for row in Tree(tree).rows()] for tree in having("tree grid")]


def assert_alike(local, remote):
    def find_differences():
        (labels, charts, trees), screen = read_screen(local), read_screen(remote)
        empty = [name for name, text in charts.items() if not text] + [tree for tree in trees if not tree]
        return empty + [pair for pair in zip((labels, charts, trees), screen) if pair[0] != pair[1]]

    eventually(find_differences, [])


def test_every_page_and_tab_shows_what_it_does_for_a_local_run(open_window, sshd, tmp_path):
    """They are taken from the window, so that a new one is tested too."""
    ring = write_ring(tmp_path / "ring")
    local = open_window(ring)
    remote = open_window(*reach(sshd.command), f"ssh://cluster{ring}")

    def press(role, name, state):
        for window in (local, remote):
            window.press(role, name)
            eventually(lambda: window.find(role, name).has_state(state))
        assert_alike(local, remote)

    pages = eventually(lambda: read_texts(local.frame.find_all("tab")))
    assert {"Profile", "Timeline", "Messages", "SQL"} <= set(pages)
    for page in [*(page for page in pages if page != "Profile"), "Profile"]:
        press("tab", page, "selected")
    tabs = eventually(lambda: next(names for group in local.frame.find_all("group")
                                   if "Flat" in (names := read_texts(group.children))))
    for tab in tabs[1:]:
        press("button", tab, "pressed")


def test_open_remote_and_reconnect_with_the_tree_kept(open_window, sshd, worked_example, tmp_path):
    (worked_example / "w.c").write_text("".join(f"/* line {line} */\n" for line in range(1, 40)))
    window = open_window()
    window.key("ctrl+shift+r")
    window.focus_dialog("Open Remote")
    window.type(f"cluster\t{worked_example}\t{PROGRAM}\t{sshd.command}")
    window.key("Return")
    window.press("tab", "Profile")
    tree = window.tree()
    window.focus()
    eventually(lambda: "/* line 6 */" in window.find(name="Source text").text)
    window.click(tree.row("loop at w.c:22").widget, across=0.3, repeat=2)
    tree.row("loop at w.c:24")
    rows = tree.outline()

    sshd.relay.refuses = True
    sshd.relay.cut()
    window.wait_for_label("^The connection to cluster is lost$")
    with window.busy():
        window.key("Down")
        window.press("button", "Reconnect")
        window.wait_for_label("^cluster: cannot connect: ")
    assert (tree.outline(), tree.selected()) == (rows, "loop at w.c:22")

    sshd.relay.refuses = False
    window.key("alt+r")
    eventually(tree.selected, "loop at w.c:24")
    assert tree.outline() == rows
    eventually(lambda: "The connection to cluster is lost" not in window.labels())


def test_another_version_is_named_and_reconnect_opens_the_run_once_it_fits(open_window, worked_example, tmp_path):
    program = tmp_path / "program"
    program.write_text("#!/bin/sh\necho 'hpcview-serve 0.0.1 (protocol 0)'\n")
    program.chmod(0o755)
    window = open_window(*reach(program=program), f"ssh://here{worked_example}")
    window.wait_for_label(r"^here: hpcview there is version 0\.0\.1 \(protocol 0\)")

    program.write_text(f"#!/bin/sh\nexec '{PROGRAM}' \"$@\"\n")
    window.press("button", "Reconnect")
    window.press("tab", "Profile")
    window.tree().row("main")
