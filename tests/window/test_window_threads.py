"""A TAU run in the window: the marks of an estimate, and the Threads tab."""

from support.program import CHECKOUT
from support.tau import write_run
from support.window import says


def stacks(cost):
    return {("main",): 1e6, ("main", "a", "work", "leaf"): cost, ("main", "b", "work", "leaf"): 1e6, ("main", "a"): 1,
            ("main", "b"): 1, ("main", "a", "work"): 1, ("main", "b", "work"): 1}


def test_estimate_is_marked_and_threads_are_compared(open_window, tmp_path):
    window = open_window(write_run(tmp_path / "run", {"0.0.0": stacks(2e6), "1.0.0": stacks(6e6)}, 2))
    window.tree()
    window.wait_for_label("This tree is an estimate.*")

    for title, text in (("Flame graph", "paths are an estimate"), ("Call graph", "outer columns are an estimate")):
        window.click(window.find("button", title))
        says(window.find("image", title), text)

    window.click(window.find("button", "Threads"))
    bars = window.find("image", "Thread bars")
    says(bars, "TIME, exclusive · 2 ranks")
    x, top = window.locate(bars, 0.3, 0)
    window.click_at((x, top + 42))
    says(bars, "leaf\nMean over 2 ranks\nTIME: 5.00 s")
    says(window.find("image", "System tree"), "leaf; TIME, inclusive; Min 3.00 s")


def test_the_second_metric_of_the_heat_map_is_remembered(open_window):
    def open_threads():
        window = open_window(CHECKOUT / "data/example")
        window.click(window.find("button", "Threads"))
        return window

    window = open_threads()
    window.pick("Thread display", 1)
    window.pick("Second metric", 2)
    window.close()

    window = open_threads()
    chart = window.find("image", "Thread heat map")
    says(chart, "Time, exclusive")
    x, top = window.locate(chart, 0.8, 0)
    window.click_at((x, top + 62))
    says(chart, "\nVisits: ")
