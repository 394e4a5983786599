"""The three trees, by key and pointer. The figures are those of write_worked_example()."""

import pytest
from support.desktop import eventually
from support.profiles import write_chain, write_stacks

INCLUSIVE, EXCLUSIVE = "CPUTIME (sec) inclusive", "CPUTIME (sec) exclusive"


@pytest.fixture
def window(open_window, worked_example):
    return open_window(worked_example)


def test_keys_fold_unfold_zoom_and_copy(window):
    tree = window.tree()
    window.key_ahead("Home", "Down", "Down", "Left", "Down", "asterisk")
    eventually(tree.outline, ["Whole run", " main", "  g", "  loop at w.c:22", "   loop at w.c:24", "    sq",
                              "     w.h:3", "    w.c:25", "   w.c:23", "  w.c:21"])
    assert "inlined · at w.c:26" in tree.row("sq").facts

    window.key("Right", "z")
    eventually(tree.outline, ["loop at w.c:24", " sq", "  w.h:3", " w.c:25"])
    window.key("ctrl+shift+c")
    window.wait_for_label("Copied 4 rows")
    heading, *lines = (line.split("\t") for line in window.clipboard().splitlines())
    assert heading[1].startswith(INCLUSIVE)
    assert [line[:3] for line in lines] == [["loop at w.c:24", "12", "4"], ["  sq", "8", "8"], ["    w.h:3", "8", "8"],
                                            ["  w.c:25", "4", "4"]]

    window.key("BackSpace", "Left", "Left")
    eventually(tree.selected, "loop at w.c:22")
    window.key("Home", "h")
    eventually(tree.selected, "w.c:6")


def test_pointer_selects_unfolds_and_has_a_menu(window):
    tree = window.tree()
    window.click(tree.row("loop at w.c:22").widget, across=0.3, repeat=2)
    window.click(tree.row("loop at w.c:24").widget, across=0.3)
    eventually(tree.selected, "loop at w.c:24")

    window.click(tree.row("h").widget, across=0.3, button=3)
    window.press("menu item", "Drop With Its Cost")
    eventually(lambda: tree.row("main").cells[INCLUSIVE], "63.0 s, 100.0%")
    assert "loop at w.c:24" in [row.name for row in tree.rows()], "a filter keeps what was unfolded"
    window.click(window.find("button", "Remove Drop h"))
    eventually(lambda: tree.row("main").cells[INCLUSIVE], "127 s, 100.0%")


def test_bottom_up_flat_and_jumps_between_them(window):
    window.tree()
    window.key("Up", "b")
    callers = window.tree("Bottom-up")
    eventually(callers.selected, "h")
    window.key("Right")
    eventually(lambda: callers.outline(INCLUSIVE)[1:], [" main | 127 s, 100.0%", " g | 112 s, 88.2%", " h | 64.0 s, 50.4%",
                                                        "  g | 64.0 s, 50.4%", " sq | 8.00 s, 6.3%"])
    window.key("End", "t")
    eventually(window.tree().selected, "sq")

    window.key("ctrl+3")
    flat = window.tree("Flat")

    def first_level():
        return [row.facts[0] for row in flat.rows() if row.level == 1]

    eventually(lambda: set(first_level()), {"module"})
    assert flat.outline()[2:] == ["  w.c", "   main", "   g", "   h", "  w.h", "   sq"], "so few rows are unfolded"
    window.key("f", "f")
    eventually(lambda: [row.name for row in flat.rows() if row.level == 1][:3], ["main", "g", "h"])
    assert flat.row("g").cells[EXCLUSIVE] == "48.0 s, 37.8%"
    window.key("shift+f")
    eventually(lambda: set(first_level()), {"file"})


def test_search_steps_through_folded_rows(window):
    tree = window.tree()
    window.key("ctrl+f")
    window.type("LOOP")
    window.wait_for_label("^1 of 2$")
    window.key("Return")
    window.wait_for_label("^2 of 2$")
    eventually(tree.selected, "loop at w.c:24")
    window.key("shift+Return")
    eventually(tree.selected, "loop at w.c:22")
    window.type("x")
    window.wait_for_label("No matches")
    window.key("Escape", "Home")
    eventually(tree.selected, "Whole run")


def test_filter_editor_sets_the_scope(window):
    tree = window.tree()

    def edit(*keys):
        window.key("alt+f")
        pattern = window.find(name="Pattern")
        eventually(lambda: pattern.has_state("focused"))
        window.key(*keys)

    edit("h", "Return")
    window.find("button", "Remove Fold h")
    eventually(lambda: [row.cells[EXCLUSIVE] for row in tree.rows() if row.name == "g"], ["16.0 s, 12.6%", "96.0 s, 75.6%"])

    edit("Tab", "Tab", "space", "Tab", "7", "Return")
    window.find("button", "Remove Fold recursion")
    window.key("BackSpace", "1", "Return")
    window.find("button", "Remove rank 1")
    eventually(lambda: [row.cells[EXCLUSIVE] for row in tree.rows() if row.name == "g"], ["50.0 s, 96.2%"])
    window.key("Home")
    eventually(tree.selected, "Whole run")


def test_columns_sort_resize_move_and_come_back(open_window, window, worked_example):
    tree = window.tree()
    window.key("F9", "ctrl+F9")
    eventually(lambda: tree.widget.extents[2] == window.frame.extents[2])
    window.click(tree.header(EXCLUSIVE), repeat=2)
    eventually(tree.order, f"{EXCLUSIVE} sorted ascending")
    eventually(lambda: [row.name for row in tree.rows() if row.level == 2], ["w.c:21", "loop at w.c:22", "g"])

    width = tree.header(INCLUSIVE).extents[2]
    x, y = window.locate(tree.header(INCLUSIVE), across=1)
    window.drag((x + 6, y), (x + 66, y))
    eventually(lambda: tree.header(INCLUSIVE).extents[2], width + 60)
    window.drag(window.locate(tree.header("CYCLES inclusive")), window.locate(tree.header(INCLUSIVE)))
    eventually(tree.columns, ["CYCLES inclusive", INCLUSIVE, EXCLUSIVE, "CYCLES exclusive"])

    window.key("c")
    maximum = window.find(name="CPUTIME (sec) incl. max")
    window.key(*["Tab"] * 7)
    eventually(lambda: maximum.has_state("focused"))
    window.key("space", "Escape")
    columns = ["CYCLES inclusive", INCLUSIVE, EXCLUSIVE, "CPUTIME (sec) incl. max", "CYCLES exclusive"]
    eventually(tree.columns, columns)
    eventually(lambda: tree.row("h").cells["CPUTIME (sec) incl. max"].split(",")[0], "40.0 s")

    window.close()
    window = open_window(worked_example)
    tree = window.tree()
    eventually(tree.columns, columns)
    eventually(lambda: tree.header(INCLUSIVE).extents[2], width + 60)
    assert not window.find("button", "Metrics Pane").has_state("pressed")


def test_the_selected_metric_sorts_the_tree(window):
    tree = window.tree()
    window.click(window.find("list item", "CYCLES, 4000"))
    eventually(tree.order, "CYCLES inclusive sorted descending")
    eventually(lambda: [(row.name, row.cells["CYCLES exclusive"]) for row in tree.rows() if row.level == 2],
               [("g", "0"), ("w.c:21", "1000, 25.0%"), ("loop at w.c:22", "0")])


def test_a_far_column_scrolls_in_under_fixed_names(open_window, tmp_path):
    window = open_window(write_stacks(tmp_path, {("main",): 5}, [f"EVENT{i:02}" for i in range(30)]))
    tree = window.tree()
    names = tree.header("Scope").extents
    assert "EVENT29 exclusive" not in tree.row("main").cells
    window.key("bracketleft", "bracketleft")
    eventually(tree.order, "EVENT29 exclusive sorted descending")
    eventually(lambda: tree.row("main").cells["EVENT29 exclusive"], "5, 100.0%")
    assert tree.header("Scope").extents == names


def test_wide_tree_is_read_a_page_at_a_time(open_window, tmp_path):
    window = open_window(write_stacks(tmp_path, {("main", f"f{i}"): i + 1 for i in range(5000)}))
    tree = window.tree()
    assert len(tree.rows()) < 200
    window.key("End")
    eventually(tree.selected, "f0")
    last, table = tree.row("f0"), tree.widget.extents
    assert last.position == 5001
    eventually(lambda: table[1] < last.widget.extents[1] < table[1] + table[3])
    window.click(tree.widget, button=4, repeat=15)
    eventually(lambda: tree.rows()[0].position < 4960)
    eventually(lambda: all(row.name == f"f{5001 - row.position}" for row in tree.rows()))


def test_deep_tree_opens_at_the_end_of_its_hot_path(open_window, tmp_path):
    tree = open_window(write_chain(tmp_path, 10000)).tree()
    eventually(lambda: [row.level for row in tree.rows() if "selected" in row.facts], [10001])


def test_names_are_short_and_stay_text(open_window, tmp_path):
    long_name = "void ns::solve<std::vector<double, std::allocator<double> >, 3>(std::vector<double> const&, int)"
    stacks = {(long_name, "main::{lambda(int)#1}::operator()(int) const"): 2, (long_name, "=<b>&"): 1,
              (long_name, "Pair::compute(int) [clone ._omp_fn.0] [libmd.so]"): 0.5}
    window = open_window(write_stacks(tmp_path, stacks))
    tree = window.tree()
    _, solve, operator, *_ = tree.rows()
    assert solve.name == "ns::solve<…>(…)"
    assert operator.facts[-1].startswith("in w.c:1")
    assert tree.row("Pair::compute(…)._omp_fn.0").facts[-1] == "at w.c:3 · [libmd.so]"

    window.click(tree.row("=<b>&").widget, across=0.4)
    window.key("ctrl+c")
    window.wait_for_label("Copied 1 row")
    assert window.clipboard().splitlines()[1] == "'=<b>&\t1\t1"
