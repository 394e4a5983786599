"""The Messages page, and the strips and panels of the Timeline page, by real clicks and keys. A chart tells a screen
reader its summary, and then the item under its cursor."""

import pytest
from support.desktop import eventually
from support.ring_trace import write_ring
from support.window import says

LIST_TOP, LIST_ROW, BAR_ROW = 66, 22, 28


@pytest.fixture
def ring(tmp_path):
    return write_ring(tmp_path / "ring", gauges=[f"gpu{number}:power" for number in range(11, 0, -1)] + ["Fan", "amps"])


def open_page(window, title):
    window.click(window.find(name=title))


def click_row(window, chart, row, height=LIST_ROW):
    x, top = window.locate(chart, 0.3, 0)
    window.click_at((x, top + LIST_TOP + row * height + 10))


def test_from_the_matrix_to_a_message_on_the_timeline(open_window, ring):
    window = open_window(ring)
    open_page(window, "Messages")
    matrix, summary, messages = (window.find("image", name)
                                 for name in ("Communication matrix", "Message summary", "Message list"))
    says(matrix, "Messages by pair of ranks; 6 messages, 21.0 kB")
    click_row(window, summary, 1, BAR_ROW)
    says(summary, "\nSize 1 KiB to <2 KiB\n")
    window.pick("Figure", 1)
    window.pick("Sum messages by", 1)
    says(matrix, "Volume by pair of ranks")
    says(summary, "Volume by tag; 6 messages")

    window.drag(window.locate(matrix, 0.47, 0.18), window.locate(matrix, 0.57, 0.35))
    says(matrix, "from ranks 0–1 to ranks 2–3")
    says(summary, "1 message, 2.00 kB, from ranks 0–1 to ranks 2–3")
    window.key("Escape")
    says(messages, "Slowest transfers; 6 messages")

    window.click(matrix, 0.57, 0.46)
    says(matrix, "\nFrom rank 2 to rank 3\n1 message, 3.00 kB")
    says(messages, "1 message, from rank 2 to rank 3")
    window.key("Down", "Right", "Return")
    says(messages, "1 message, from rank 3 to rank 4")

    click_row(window, messages, 0)
    says(window.find("image", "Process timeline"), "Rank 3")
    window.wait_for_label(r"9(\.0+)? s – 15(\.0+)? s")
    window.pick("Panel", 4)
    says(window.find("image", "Messages in flight"), "Messages at 10 s; 6 in flight")


def test_the_panels_follow_clicks_on_the_process_timeline(open_window, ring):
    window = open_window(ring)
    open_page(window, "Timeline")
    process = window.find("image", "Process timeline")
    says(process, "The call stack of Rank 0, up to 2 deep")

    window.pick("Panel", 3)
    stacks = window.find("image", "Call stacks")
    says(stacks, "Click in the timeline")
    x, top = window.locate(process, 0.7, 0)
    window.click_at((x, top + 36))
    window.wait_for_label("^MPI_Barrier$")
    says(stacks, "6 locations in 2 places")
    click_row(window, stacks, 2)
    says(stacks, "\nsolve\n1 location, of rank 4")
    says(process, "Rank 4")

    window.pick("Panel", 2)
    processes = window.find("image", "Process summary")
    says(processes, "Time by rank; 6 ranks")
    click_row(window, processes, 1)
    says(processes, "\nRank 1\nMPI_Barrier: 50.0 s (50.0%)")
    says(process, "Rank 1")

    window.pick("Panel", 1)
    functions = window.find("image", "Function summary")
    says(functions, "Time by function; 600 s in 3 functions")
    click_row(window, functions, 2, BAR_ROW)
    says(functions, "\nsolve\nExclusive: 170 s (28.3%)")

    window.click(window.find(name="Show"))
    window.press(None, "Counter heat map")
    heat_map = window.find("image", "Counter heat map")
    says(heat_map, "cycles per second on 6 locations, from 10 /s to 60.0 /s")
    window.key("Escape")
    window.click(heat_map, 0.5, 0.92)
    says(process, "Rank 5")
    window.pick("Value or rate", 1)
    says(heat_map, "cycles on 6 locations")

    counters = window.find("combo box", "Counter")
    window.click(counters)
    eventually(lambda: counters.find("list").labels()[:5], ["amps", "cycles", "Fan", "gpu1:power", "gpu2:power"])
    window.type("10:POW")
    eventually(lambda: counters.find("list").labels(), ["gpu10:power"])
    window.key("Return")
    says(heat_map, "gpu10:power on 6 locations")

    open_page(window, "Profile")
    window.click(window.find("button", "Flat"))
    eventually(window.tree("Flat").selected, "solve")


def test_a_profile_is_told_what_to_measure(open_window, worked_example):
    window = open_window(worked_example)
    open_page(window, "Messages")
    window.wait_for_label("SCOREP_ENABLE_TRACING")
