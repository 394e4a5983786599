"""Drives the real window with real keys and clicks. A warning from GTK ends the program and fails the test.

    def test_zoom(open_window, worked_example):
        window = open_window(worked_example)
        tree = window.tree()
        window.key("z")
        eventually(tree.outline, ["h"])

Each key, click and press returns when the program has settled: it has handled the input, answered its questions and
drawn the outcome (views/common/settle.h). So the next one meets the same window however slow the machine is.
"""

import itertools
import os
import re
import select
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gi.repository import GLib
from support.desktop import TIMEOUT, Widget, call, eventually, read_children, read_texts

PEER = Path(__file__).with_name("peer.py")
SEARCH_DELAY_MS = 150  # after which GTK's search entries report what was typed
PRESS_DELAY_MS = 250  # after which GTK clicks a button that was activated without the pointer
DOUBLE_CLICK_MS = 400  # after which GTK forgets a click; until then it takes a double click elsewhere for two single ones


def says(chart, *parts):
    """Waits until a chart's description has all these."""
    eventually(lambda: all(part in chart.description for part in parts) or chart.description, True)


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
    def __init__(self, desktop, hpcview, *arguments, busy=False):
        self.desktop = desktop
        self.is_busy = busy
        desktop.xdotool("mousemove", 9999, 9999)  # into the far corner, where no tooltip opens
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
        self.bus_name = eventually(lambda: self.desktop.find_on_session_bus(self.process.pid))
        self.focus()
        return self

    def settle(self, pause_ms=0):
        try:
            call(self.desktop.session, self.bus_name, "/org/hpcview/Hpcview", "org.hpcview.Script", "Settle",
                 GLib.Variant("(ub)", (pause_ms, not self.is_busy)))
        except GLib.Error as error:
            raise AssertionError(f"the program did not settle: {error}") from error

    @contextmanager
    def busy(self):
        """For input while the program works on something that does not end."""
        self.is_busy = True
        yield
        self.is_busy = False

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
        self.settle()

    def focus_dialog(self, title):
        """Waits for it, and returns its id."""
        dialog = eventually(lambda: self.desktop.find_window(f"^{title}$"))
        self.focus(dialog)
        return dialog

    def send(self, *commands, pause_ms=0):
        self.desktop.xdotool(*commands)
        self.settle(pause_ms)

    def key(self, *keys):
        for key in keys:
            self.key_ahead(key)

    def key_ahead(self, *keys):
        """All at once, as one who types faster than the program answers."""
        self.send("key", "--delay", 0, *keys)

    def type(self, text):
        self.send("type", "--delay", 2, "--", text, pause_ms=SEARCH_DELAY_MS)

    def press(self, role, name):
        """As a screen reader does, which reaches into popovers."""
        self.find(role, name).press()
        self.settle(PRESS_DELAY_MS)

    def pick(self, label, position):
        """Chooses from a drop-down list."""
        combo = self.find("combo box", label)
        self.click(combo)
        eventually(lambda: any(item.has_state("focused") for item in combo.find_all("list item")))
        self.key("Home", *["Down"] * position, "Return")
        eventually(lambda: not combo.find_now("list"))

    def locate(self, widget, across=0.5, down=0.5):
        """A point of a widget on the screen, as shares of its width and height."""
        self.settle()
        x, y, width, height = eventually(lambda: (box := widget.extents)[2] > 0 and box)
        geometry = dict(line.split("=") for line in self.desktop.xdotool("getwindowgeometry", "--shell", self.id).split())
        border = (int(geometry["WIDTH"]) - self.frame.extents[2]) // 2
        return (int(geometry["X"]) + border + x + int(width * across), int(geometry["Y"]) + border + y + int(height * down))

    def click(self, widget, across=0.5, down=0.5, button=1, repeat=1):
        def find_point_under_pointer():  # a timer may move the widget while the pointer is on its way
            point = self.locate(widget, across, down)
            self.desktop.xdotool("mousemove", *point)
            return self.locate(widget, across, down) == point and point

        eventually(find_point_under_pointer)
        self.click_here(button, repeat)

    def click_at(self, point, button=1, repeat=1):
        self.send("mousemove", *point)  # first, since a tooltip that lies there would take the click
        self.click_here(button, repeat)

    def click_here(self, button, repeat):
        if repeat > 1:
            self.settle(DOUBLE_CLICK_MS)
        self.send("click", "--repeat", repeat, "--delay", 0, button)

    def drag(self, start, end):
        steps = [(start[0] + (end[0] - start[0]) * i // 6, start[1] + (end[1] - start[1]) * i // 6) for i in range(1, 7)]
        self.send("mousemove", *start)
        self.send("mousedown", 1)
        for step in steps:
            self.send("mousemove", *step)
        self.send("mouseup", 1)

    def start_peer(self, *arguments):
        return subprocess.Popen([sys.executable, PEER, *arguments], stdout=subprocess.PIPE, text=True, bufsize=1,
                                env={**os.environ, **self.desktop.environment, "GTK_A11Y": "none"})

    def clipboard(self):
        """What another program gets when it pastes."""
        with self.start_peer("paste") as peer:
            return peer.communicate(timeout=TIMEOUT)[0]

    def drop(self, *paths):
        """Drags files out of another program and into the window."""
        def move_until(peer, word, x, y):  # GTK starts no drag in the first 100 ms, and looks again only at a move
            moves = itertools.cycle((x, x + 10))

            def has_spoken():
                self.desktop.xdotool("mousemove", next(moves), y)
                return select.select([peer.stdout], [], [], 0)[0]

            eventually(has_spoken)
            assert peer.stdout.readline() == f"{word}\n"

        with self.start_peer("drag", *paths) as peer:
            try:
                source = eventually(lambda: self.desktop.find_window("^drag source$"))
                self.desktop.xdotool("windowmove", "--sync", source, 900, 500)
                assert peer.stdout.readline() == "ready\n"
                self.desktop.xdotool("mousemove", 1000, 600, "mousedown", 1)
                move_until(peer, "dragging", 1050, 650)
                move_until(peer, "accepted", 500, 400)
                self.desktop.xdotool("mouseup", 1)
                peer.wait(TIMEOUT)
            finally:
                self.desktop.xdotool("mouseup", 1)
                peer.kill()
        self.focus()

    def answer_chooser(self, title, path):
        """Types a path into the file chooser with that title, and accepts it."""
        chooser = self.focus_dialog(title)
        self.key("ctrl+l", "ctrl+a")
        self.type(path)

        def accept():  # the chooser ignores Enter until it has looked at what was typed
            # Focusing fails once it has closed, so that no Enter reaches the window behind it.
            self.desktop.xdotool("windowfocus", "--sync", chooser, "key", "Return", check=False)
            self.settle(PRESS_DELAY_MS)
            return not self.desktop.find_window(f"^{title}$")

        eventually(accept)
        self.focus()
