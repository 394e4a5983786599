"""The flame graph, the call graph and the system pane, by real clicks and keys. A chart tells a screen reader its
summary, and then the item under its cursor."""

import pytest
from support.cube import Call, Metric, Report, machine
from support.desktop import eventually
from support.profiles import write_chain
from support.window import says

FLAME_TOP, FLAME_ROW = 32, 20
SYSTEM_TOP, SYSTEM_ROW = 48, 24


@pytest.fixture
def run(tmp_path):
    """Two ranks of two threads. Inclusive: main 40, solve 30, MPI_Send 10 under solve and 2 under setup, setup 6."""
    solve = Call("solve", Call("MPI_Send", paradigm="mpi", time=[4, 3, 2, 1]), time=[2, 4, 6, 8])
    setup = Call("setup", Call("MPI_Send", paradigm="mpi", time=[1, 0, 1, 0]), time=[2, 0, 2, 0])
    main = Call("main", solve, setup, time=[1, 1, 1, 1], peak=[1, 2, 3, 4])
    report = Report([Metric("time"), Metric("peak", dtype="MAXDOUBLE")], main, system=machine(2, 2))
    return report.write(tmp_path / "profile.cubex")


def open_tab(window, title):
    window.tree()
    window.click(window.find("button", title))
    return window.find("image", title)


def point(window, chart, across, y):
    x, top = window.locate(chart, across, 0)
    return x, top + y


def click_at(window, chart, across, y):
    window.click_at(point(window, chart, across, y))


def click_box(window, flame, across, level):
    click_at(window, flame, across, FLAME_TOP + level * FLAME_ROW + 10)


def test_flame_zooms_and_selects(open_window, run):
    window = open_window(run)
    flame, system = open_tab(window, "Flame graph"), window.find("image", "System tree")
    says(flame, "Time: 40.0 s")

    click_box(window, flame, 0.8, 2)
    says(flame, "\nsetup\nInclusive: 6.00 s (15.0%)")
    says(system, "setup; Time, inclusive; Min 0 s; Mean 1.50 s; Max 3.00 s")

    click_box(window, flame, 0.1, 2)
    says(flame, "\nsetup")  # it now has the whole width
    window.key("BackSpace")
    click_box(window, flame, 0.1, 2)
    says(flame, "\nsolve")
    window.key("Down")
    says(flame, "\nMPI_Send\nInclusive: 10.0 s")
    window.key("Return")
    says(system, "MPI_Send; Time, inclusive; Min 1.00 s; Mean 2.50 s")


def test_flame_inverts_and_searches(open_window, run):
    window = open_window(run)
    flame = open_tab(window, "Flame graph")
    window.click(window.find("button", "Inverted"))
    says(flame, "inverted")
    click_box(window, flame, 0.6, 1)
    says(flame, "\nMPI_Send\nExclusive: 12.0 s (30.0%)")
    window.key("ctrl+f")
    window.type("mpi_")
    says(flame, "“mpi_” matches 12.0 s (30.0%)")


def test_a_deep_flame_scrolls(open_window, tmp_path):
    window = open_window(write_chain(tmp_path / "deep", 60))
    flame = open_tab(window, "Flame graph")
    says(flame, "1.00 s")
    click_box(window, flame, 0.5, 0)
    says(flame, "\nWhole run")

    def reaches_the_leaf():
        window.key_ahead(*["Down"] * 20)
        return "Exclusive: 1.00 s" in flame.description

    eventually(reaches_the_leaf)


def test_call_graph_moves_on_and_back(open_window, run):
    window = open_window(run)
    tree = window.tree()
    window.click(tree.row("setup").widget, across=0.3)
    graph = open_tab(window, "Call graph")
    says(graph, "Time: 6.00 s (15.0%) in setup")

    window.click(graph, across=0.85, down=0.55)
    says(graph, "Time: 12.0 s (30.0%) in MPI_Send")
    window.key("Down", "Left")
    says(graph, "\nsolve\nThrough here: 10.0 s (25.0%)\n83.3% of MPI_Send")
    window.key("Return")
    says(graph, "in solve")
    window.key("BackSpace", "BackSpace")
    says(graph, "in setup")


def test_a_metric_that_is_no_sum(open_window, run):
    window = open_window(run)
    flame = open_tab(window, "Flame graph")
    window.click(window.find("label", "Peak"))
    says(flame, '"Peak" is not a sum, so it has no flame graph')


def test_choosing_in_the_system_tree(open_window, run):
    window = open_window(run)
    flame, system = open_tab(window, "Flame graph"), window.find("image", "System tree")
    says(system, "Locations 4")

    click_at(window, system, 0.5, SYSTEM_TOP + 5 * SYSTEM_ROW + 10)
    says(system, "Locations 2 of 4", "\nRank 1\n")
    says(flame, "Time: 22.0 s")
    window.key("Up", "ctrl+Return")
    says(flame, "Time: 30.0 s")
    window.key("Escape")
    says(flame, "Time: 40.0 s")
    window.key_ahead(*["Up"] * 8, "Down", "Down")
    window.key("Left", "Down")  # past the threads, which are now folded away
    says(system, "\nRank 1\n")


def test_typing_ranks_and_threads(open_window, run):
    window = open_window(run)
    flame, ranks = open_tab(window, "Flame graph"), window.find("text box", "Ranks")
    window.click(ranks)
    window.type("0")
    window.key("Return")
    says(flame, "Time: 18.0 s")
    window.click(window.find("text box", "Threads"))
    window.type("1")
    window.key("Return")
    says(flame, "Time: 8.00 s")
    window.type("-x")
    window.key("Return")
    window.wait_for_label("1-x")
    says(flame, "Time: 8.00 s")


def test_dragging_in_a_plot(open_window, run):
    window = open_window(run)
    window.click(window.tree().row("solve").widget, across=0.3)
    flame = open_tab(window, "Flame graph")
    window.click(window.find("button", "Excl."))
    window.pick("Display", 2)
    plot = window.find("image", "Sorted plot")
    says(plot, "solve; Time, exclusive; Min 2.00 s; Mean 5.00 s; Max 8.00 s; Std. deviation 2.24 s; Imbalance 37.5%")

    window.pick("Value mode", 2)
    says(plot, "% of this row; Min 10.0%; Mean 25.0%; Max 40.0%")
    window.drag(point(window, plot, 0.25, 200), point(window, plot, 0.45, 200))
    says(plot, "Min 30.0%", "Locations 2 of 4")
    says(flame, "Time: 22.0 s")


def test_the_menu_exports_charts(open_window, run, tmp_path):
    window = open_window(run)
    flame = open_tab(window, "Flame graph")
    says(flame, "Time: 40.0 s")
    for title, name, start in (("Flame graph as SVG…", "flame.svg", b"<?xml"), ("System tree as PNG…", "tree.png", b"\x89PNG")):
        window.click(window.find("button", "Export"))
        window.press("menu item", title)
        window.answer_chooser("Export", tmp_path / name)
        eventually((tmp_path / name).exists)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert (tmp_path / "flame.svg").read_text().count("<use ") > 50
