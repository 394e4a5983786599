"""The Timeline page, by real clicks and keys. The master timeline tells a screen reader its range and rows."""

import re

from support.desktop import eventually
from support.timelines import write_exchange
from support.window import says

LABELS, MARGIN, ROW = 104, 14, 64


class Page:
    def __init__(self, window):
        self.window = window
        self.master = window.find("image", "Master timeline")
        self.says("Rows: 4.")

    def says(self, part):
        says(self.master, part)

    def length(self):
        """Of the range, in milliseconds."""
        start, end = re.match(r"([\d.]+) ms – ([\d.]+) ms", self.master.description).groups()
        return float(end) - float(start)

    def point(self, share, row, widget=None):
        """`share` is of the plot's width; a negative one is on the labels."""
        x, y = self.window.locate(widget or self.master, 0, 0)
        width = self.master.extents[2] - LABELS - MARGIN
        return x + LABELS + int(share * width), y + int((row + 0.5) * ROW)

    def click(self, share, row, button=1):
        self.window.click_at(self.point(share, row), button)

    def context(self, *expected):
        """Waits until the context pane has these texts, each run of them in a row."""
        pane = self.window.find(None, "Context")

        def read():
            texts = "|".join(pane.labels())
            return all(part in texts for part in expected) or texts
        eventually(read, True)


def open_page(open_window, path):
    window = open_window(path)
    window.tree()
    window.key("alt+Next")
    return window


def test_clicks_and_zooms(open_window, tmp_path):
    window = open_page(open_window, write_exchange(tmp_path))
    page = Page(window)
    page.says("0 ms – 100 ms. Rows: 4. Locations: 4. Messages: 1 as arrows, 0 in bursts.")

    page.click(0.6, 0.47)
    page.context("Message", "From|Rank 0|To|Rank 1|Sent|50 ms|Received|70 ms", "Size|4.00 kB|Rate|200 kB/s|Tag|7",
                 "Sent in|MPI_Send|Received in|MPI_Recv")
    page.click(0.3, 2)
    page.context("solve", "Group|Application|Location|Rank 2|Begin|10 ms|End|48 ms|Duration|38.0 ms",
                 "Source|solver.c:12", "iteration|42", "■ solve|■ main")
    window.key("Up", "Right")
    page.context("Location|Rank 1|Begin|0 ns|End|100 ms")
    window.key("Right")
    page.context("MPI_Recv", "Group|MPI")
    window.key("f")
    page.says("38.8 ms – 76.3 ms")
    window.key("ctrl+z")
    page.says("0 ms – 100 ms")
    window.key("ctrl+shift+z")
    page.says("38.8 ms – 76.3 ms")
    window.key("Home", "Escape")
    page.context("Click a call")

    window.drag(page.point(0.1, 3), page.point(0.3, 3))
    eventually(lambda: round(page.length()), 20)
    page.says("Locations: 4.")
    assert "Messages" not in page.master.description
    window.key("w")
    eventually(lambda: round(page.length()), 16)
    window.send("click", 5)
    eventually(lambda: round(page.length()), 21)
    window.key_ahead(*["d"] * 15)
    page.says("Messages: 1 as arrows")

    page.click(0.5, 1)
    page.context("MPI_Recv")
    window.key("alt+Prior")
    eventually(window.tree().selected, "MPI_Recv")


def test_framing_waits_for_the_facts_of_a_new_pick(open_window, tmp_path):
    window = open_page(open_window, write_exchange(tmp_path))
    page = Page(window)

    page.click(0.3, 2)
    page.context("Begin|10 ms|End|48 ms")
    window.click_at(page.point(0.47, 1), repeat=2)
    page.says("38.8 ms – 76.3 ms")

    window.key("Home")
    page.says("0 ms – 100 ms")
    page.click(0.3, 2)
    page.context("Begin|10 ms|End|48 ms")
    window.key("Up", "Right")
    page.context("Location|Rank 1|Begin|0 ns|End|100 ms")
    window.key_ahead("Right", "f")
    page.says("38.8 ms – 76.3 ms")


def test_search_rows_and_groups(open_window, tmp_path):
    path = write_exchange(tmp_path)
    window = open_page(open_window, path)
    page = Page(window)

    window.key("ctrl+f")
    window.type("solve")
    window.wait_for_label("^4 matches$")
    for key, rank in (("Return", 0), ("Return", 1), ("shift+Return", 0), ("shift+Return", 3)):
        window.key(key)
        page.context("solve", f"Location|Rank {rank}|")
    window.press("button", "Longest Call")
    page.context("Location|Rank 2|Begin|10 ms|End|48 ms")
    page.says("0.5 ms – 57.5 ms")
    window.key("ctrl+a")
    window.type("tiny")
    window.wait_for_label("^1 match$")
    window.key("Return")
    page.context("tiny", "Duration|1 ns")
    window.key("Escape")

    window.drag(page.point(-0.05, 3), page.point(-0.05, -0.3))
    window.key("Home")
    page.says("0 ms – 100 ms")
    page.click(0.2, 0)
    page.context("solve", "Location|Rank 3|")
    window.key("p")
    page.says("Pinned: 1.")
    window.click(window.find(None, "Filter rows"))
    window.type("1-2")
    page.says("Rows: 3.")

    window.click(window.find(None, "Pattern"))
    window.type("sol*\tSolver")
    window.key("Return")
    window.find(None, "Colour of Solver")
    window.close()

    window = open_window(path)
    window.wait_for_label(r"^sol\* → Solver$")
    page = Page(window)
    page.click(0.2, 0)
    page.context("Group|Solver")


def test_matches_are_counted_on_the_chosen_ranks(open_window, tmp_path):
    window = open_page(open_window, write_exchange(tmp_path))
    page = Page(window)

    window.key("ctrl+f")
    window.type("solve")
    window.wait_for_label("^4 matches$")
    window.key("alt+f")
    ranks = window.find("text box", "Ranks")
    window.key("Tab", "Tab", "Tab")
    eventually(lambda: ranks.has_state("focused"))
    window.type("1-2")
    window.key("Return")
    page.says("Rows: 2.")
    window.wait_for_label("^2 matches$")


def test_a_tooltip_tells_a_call_and_its_wait(open_window, tmp_path):
    window = open_page(open_window, write_exchange(tmp_path))
    page = Page(window)

    window.key("n")
    page.says("Waits are marked.")
    window.key("Home")
    page.says("0 ms – 100 ms")
    window.send("mousemove", *page.point(0.47, 1))
    tooltip = re.compile(r"^MPI_Recv\n.*Duration: 25.0 ms\n.*Late sender", re.DOTALL)
    eventually(lambda: window.application.search("label", tooltip.search))


def test_a_profile_says_what_to_measure(open_window, worked_example):
    open_page(open_window, worked_example).wait_for_label("SCOREP_ENABLE_TRACING")
