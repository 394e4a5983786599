"""Drives the real window with real keys and clicks. A warning from GTK ends the program and fails the test.

    def test_zoom(open_window, worked_example):
        window = open_window(worked_example)
        tree = window.tree()
        window.key("z")
        eventually(tree.outline, ["h"])
"""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support.desktop import TIMEOUT, Widget, eventually, read_children, read_texts

PEER = Path(__file__).with_name("peer.py")


@dataclass
class Row:
    widget: Widget
    position: int
    level: int
    name: str
    cells: dict  # a column's title to its text, such as "112 s, 88.2%"
    facts: list  # its kind; "folded" or "unfolded"; "hot"; "selected"; the grey text after its name


class Tree:
    """The rows are those on the screen and about a screenful on either side."""

    def __init__(self, widget):
        self.widget = widget
        self.list = widget.find("list")

    def rows(self):
        rows = []
        widgets = read_children(self.list.children)
        for widget, label, description in zip(widgets, read_texts(widgets), read_texts(widgets, "Description")):
            if label and description:
                position, level, *facts = description.split("; ")
                name, *cells = label.split("; ")
                rows.append(Row(widget, int(position.split()[1]) - 1, int(level.split()[1]), name,
                                dict(cell.rsplit(": ", 1) for cell in cells), facts))
        return sorted(rows, key=lambda row: row.position)

    def outline(self, column=None):
        """A line for each row: a blank for each level, its name and, with `column`, its text there."""
        return [" " * row.level + row.name + (f" | {row.cells[column]}" if column else "") for row in self.rows()]

    def row(self, name):
        return eventually(lambda: [row for row in self.rows() if row.name == name])[0]

    def selected(self):
        """The selected row's name, or None."""
        return next((row.name for row in self.rows() if "selected" in row.facts), None)

    def headers(self):
        return self.widget.children[0].children

    def header(self, title):
        return eventually(lambda: dict(zip(read_texts(headers := self.headers()), headers))[title])

    def columns(self):
        return read_texts(self.headers()[1:])

    def order(self):
        """Like "time inclusive sorted descending"."""
        headers = self.headers()
        return next((f"{name} {order}" for name, order in zip(read_texts(headers), read_texts(headers, "Description"))
                     if order), None)


class Window:
    def __init__(self, desktop, hpcview, *arguments):
        self.desktop = desktop
        self.log = tempfile.TemporaryFile("w+")
        self.process = hpcview.start(*arguments, env=desktop.environment, stdout=self.log, stderr=self.log)
        self.closed = False

    def attach(self):
        def find():
            assert self.process.poll() is None, "the program ended"
            return self.desktop.find_window("hpcview$")

        self.id = eventually(find)
        self.application = eventually(lambda: self.desktop.find_application(self.process.pid))
        self.frame = eventually(lambda: self.application.children[0])
        self.desktop.xdotool("mousemove", 0, 0)
        self.focus()
        return self

    def close(self):
        """Ends the program in good order; it must have printed nothing."""
        if self.closed:
            return
        self.closed = True
        self.process.terminate()
        try:
            status = self.process.wait(TIMEOUT)
        finally:
            self.process.kill()
        with self.log:
            self.log.seek(0)
            printed = self.log.read()
        assert (status, printed) == (0, ""), printed

    def find(self, role=None, name=None):
        return self.frame.find(role, name)

    def title(self):
        return self.frame.name

    def labels(self):
        return self.frame.labels()

    def wait_for_label(self, pattern):
        """The first label that the regular expression is found in."""
        _, text = eventually(lambda: self.frame.search("label", re.compile(pattern).search))
        return text

    def tree(self, title="Top-down"):
        """Waits until that tree shows and has rows."""
        tree = Tree(self.find("tree grid", title))
        eventually(tree.rows)
        return tree

    def focus(self, window=None):
        """There is no window manager to do it."""
        self.desktop.xdotool("windowfocus", "--sync", window or self.id)

    def key(self, *keys):
        self.desktop.xdotool("key", *keys)

    def type(self, text):
        self.desktop.xdotool("type", "--delay", 2, "--", text)

    def locate(self, widget, across=0.5, down=0.5):
        """A point of a widget on the screen, as shares of its width and height."""
        x, y, width, height = eventually(lambda: (box := widget.extents)[2] > 0 and box)
        geometry = dict(line.split("=") for line in self.desktop.xdotool("getwindowgeometry", "--shell", self.id).split())
        border = (int(geometry["WIDTH"]) - self.frame.extents[2]) // 2
        return (int(geometry["X"]) + border + x + int(width * across), int(geometry["Y"]) + border + y + int(height * down))

    def click(self, widget, across=0.5, down=0.5, button=1, repeat=1):
        self.desktop.xdotool("mousemove", *self.locate(widget, across, down), "click", "--repeat", repeat, "--delay", 20,
                             button)

    def drag(self, start, end, release=True):
        steps = [(start[0] + (end[0] - start[0]) * i // 6, start[1] + (end[1] - start[1]) * i // 6) for i in range(1, 7)]
        moves = [word for step in steps for word in ("sleep", 0.03, "mousemove", *step)]
        self.desktop.xdotool("mousemove", *start, "sleep", 0.03, "mousedown", 1, *moves, "sleep", 0.03,
                             *(("mouseup", 1) if release else ()))

    def start_peer(self, *arguments):
        return subprocess.Popen([sys.executable, PEER, *arguments], stdout=subprocess.PIPE, text=True, bufsize=1,
                                env={**os.environ, **self.desktop.environment, "GTK_A11Y": "none"})

    def clipboard(self):
        """What another program gets when it pastes."""
        with self.start_peer("paste") as peer:
            return peer.communicate(timeout=TIMEOUT)[0]

    def drop(self, *paths):
        """Drags files out of another program and into the window."""
        with self.start_peer("drag", *paths) as peer:
            try:
                source = eventually(lambda: self.desktop.find_window("^drag source$"))
                self.desktop.xdotool("windowmove", "--sync", source, 900, 500)
                assert peer.stdout.readline() == "ready\n"
                self.drag((1000, 600), (600, 400), release=False)
                assert peer.stdout.readline() == "dragging\n"
                self.desktop.xdotool("mousemove", 500, 400, "sleep", 0.05, "mousemove", 490, 400)
                assert peer.stdout.readline() == "accepted\n"
                self.desktop.xdotool("mouseup", 1)
                peer.wait(TIMEOUT)
            finally:
                self.desktop.xdotool("mouseup", 1)
                peer.kill()
        self.focus()

    def answer_chooser(self, title, path):
        """Types a path into the file chooser with that title, and accepts it."""
        chooser = eventually(lambda: self.desktop.find_window(f"^{title}$"))
        self.focus(chooser)
        self.key("ctrl+l", "ctrl+a")
        self.type(path)

        def accept():  # the chooser ignores Enter until it has looked at what was typed
            # Focusing fails once it has closed, so that no Enter reaches the window behind it.
            self.desktop.xdotool("sleep", 0.2, "windowfocus", "--sync", chooser, "key", "Return", "sleep", 0.1, check=False)
            return not self.desktop.find_window(f"^{title}$")

        eventually(accept)
        self.focus()
