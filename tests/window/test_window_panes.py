"""The source pane, the metric tree, the SQL page and the export menu, by key and pointer."""

import csv
import re

from PIL import Image
from support.desktop import eventually
from support.program import CHECKOUT

EXAMPLE = CHECKOUT / "data/example"


def write_source(folder):
    folder.mkdir(parents=True)
    (folder / "w.c").write_text("".join(f"/* line {number} <b> & */\n" for number in range(1, 41)))
    return folder


def metric_rows(window):
    return [row.name for row in window.find("list", "Metrics").children]


def result_rows(window):
    return [row.name for row in window.frame.find_all("row")]


def test_source_is_located_once_and_follows_the_selection(open_window, worked_example, tmp_path):
    write_source(tmp_path / "elsewhere/deep/down")
    window = open_window(worked_example)
    window.wait_for_label("^w.c was not found$")
    tree = window.tree()
    height = tree.widget.extents[3]
    assert height > 0.7 * window.frame.extents[3], "without a file the pane is only a bar"
    window.click(window.find("button", "Choose Source Folder…"))
    window.answer_chooser("Source Folder", f"{tmp_path}/elsewhere")
    window.wait_for_label(r"inclusive: 64.0 s \(50.4%\)$")
    assert "/* line 6 <b> & */" in window.find(name="Source text").text
    eventually(lambda: tree.widget.extents[3] < height - 100)

    window.click(tree.row("h").widget, across=0.3)
    window.wait_for_label("^w.c:5$")
    window.click(window.find(name="Call Site"))
    window.wait_for_label("^w.c:13$")
    window.close()

    window = open_window(worked_example)
    window.wait_for_label(r"inclusive: 64.0 s \(50.4%\)$")
    assert window.find(name="Call Site").has_state("pressed")


def test_source_finds_text_and_a_line_selects_its_row(open_window, worked_example, tmp_path):
    window = open_window("-I", write_source(tmp_path / "elsewhere/down"), worked_example)
    tree = window.tree()
    window.wait_for_label("inclusive: ")
    window.key("ctrl+shift+f")
    eventually(lambda: window.find(name="Find in this file"))
    window.type("line 2")
    window.wait_for_label("^2 of 11$")
    window.key("Return", "Return", "Return", "Return", "Return")
    window.wait_for_label("^7 of 11$")
    window.key("Escape", "Home", "Return")
    eventually(tree.selected, "w.c:25")
    window.wait_for_label(r"inclusive: 4.00 s \(3.1%\)$")

    window.click(window.find(name="Source text"), down=0.5)
    clicked = eventually(lambda: tree.selected() != "w.c:25" and tree.selected())
    assert clicked in ("main", "g", "w.c:21", "loop at w.c:22", "w.c:23", "loop at w.c:24", "sq")


def test_the_example_shows_its_source_and_what_a_metrics_parts_leave(open_window):
    window = open_window(EXAMPLE)
    tree = window.tree()
    eventually(lambda: metric_rows(window)[:2], ["Time, 8.05 s", "Visits, 4432"])
    window.wait_for_label(r"^heat.c:138 \(caller\)$")
    source = window.find(name="Source text")
    window.click(source)
    eventually(tree.selected, "main")  # so the pane has scrolled to there

    window.click(window.find("list", "Metrics").children[0])
    window.key("Right", "Right")
    eventually(lambda: metric_rows(window)[:2], ["Time, 0 s, 0.0%", "Execution, 0 s, 0.0%"])
    eventually(lambda: [re.sub(",.*", "", row) for row in metric_rows(window)[2:4]], ["Computation", "MPI"])
    eventually(tree.order, "MPI inclusive sorted descending")
    window.key("Left", "Left")
    eventually(lambda: metric_rows(window)[1], "Execution, 8.05 s, 100.0%")
    window.click(window.find("list", "Metrics").children[0])
    window.wait_for_label(r"^Time \(own part\), inclusive")


def test_a_derived_metric_is_checked_as_it_is_typed(open_window, worked_example):
    window = open_window(worked_example)
    tree = window.tree()
    window.key("ctrl+d")
    window.focus_dialog("Derived Metric")
    dialog = window.application.find(name="Derived Metric")
    window.type("rate\tCYCLES /")
    eventually(lambda: "A metric or a number is expected at the end" in dialog.labels())
    assert not dialog.find("button", "Add").has_state("sensitive")
    window.type(' "CPUTIME (sec)"')
    eventually(lambda: "Whole run: 31.5" in dialog.labels())
    window.key("Return")
    eventually(lambda: metric_rows(window)[-1], "rate, 31.5")
    eventually(lambda: tree.row("g").cells["rate inclusive"], "26.8")
    assert tree.selected() == "w.c:6", "the hot path does not follow a ratio"
    window.close()

    window = open_window(worked_example)
    eventually(lambda: metric_rows(window)[-1], "rate, 31.5")
    window.click(window.find("button", "Remove Derived Metric"))
    eventually(lambda: metric_rows(window), ["CPUTIME (sec), 127 s", "CYCLES, 4000"])
    window.key("ctrl+d")
    eventually(lambda: window.desktop.find_window("^Derived Metric$"))  # and the program quits with it open


def export(window, entry, path):
    window.key("ctrl+e")
    window.press("menu item", entry)
    window.answer_chooser("Export", path)
    window.wait_for_label(f"^Exported {path.name}")


def test_sql_runs_fails_is_cancelled_and_exported(open_window, worked_example, tmp_path):
    def run(sql):
        window.click(editor)
        window.key("ctrl+a")
        window.type(sql)
        window.key("ctrl+Return")

    window = open_window(worked_example)
    window.tree()
    window.key("alt+Page_Up")  # to the Summary, and from there round to the last page
    window.key("alt+Page_Up")
    editor = window.find(name="Query")
    eventually(lambda: result_rows(window)[:2], ["name, file, exclusive, inclusive", "h, w.c, 64, 64"])
    run("select x")
    window.wait_for_label("no such column: x")
    run("select '=1+1' as a, -2 as b, char(9) || '@x' || char(10) || 'y' as c")
    window.wait_for_label("^1 row in")
    window.click(window.frame.find_all("row")[1], across=0.05)
    window.key("ctrl+c")
    assert window.clipboard().splitlines()[0] == "'=1+1\t-2\t' @x y"
    endless = "with r(n) as (select 1 union all select n from r) select max(n) from r"
    with window.busy():
        run(endless)
        window.wait_for_label("^Running")
    window.key("Escape")
    window.wait_for_label("^The query was cancelled$")
    run("with r(n) as (select 1 union all select n+1 from r) select n from r limit 12000")
    window.wait_for_label("^First 10000 rows")
    export(window, "Query result as CSV…", tmp_path / "all.csv")
    assert (tmp_path / "all.csv").read_text().split() == ["n", *map(str, range(1, 12001))]

    with window.busy():
        run(endless)
        window.wait_for_label("^Running")
    window.key("ctrl+w")
    window.find("button", "Try the Example")  # the program could not quit if the query still ran


def test_the_menu_exports_trees_charts_and_callgrind(open_window, worked_example, tmp_path):
    window = open_window(worked_example)
    tree = window.tree()
    window.key("r")
    eventually(tree.order, "CPUTIME (sec) inclusive sorted ascending")
    export(window, "Top-down as CSV…", tmp_path / "tree.csv")
    with open(tmp_path / "tree.csv", newline="") as text:
        rows = {row["name"]: row for row in csv.DictReader(text)}
    assert rows["sq"]["CPUTIME (sec) (inclusive)"] == "8"  # it is folded away on the screen
    assert list(rows)[1:4] == ["main", "w.c:21", "loop at w.c:22"]

    export(window, "Profile for KCachegrind…", tmp_path / "callgrind.out")
    assert "totals: 127000000000 4000" in (tmp_path / "callgrind.out").read_text()

    window.key("ctrl+4")
    flame = window.find("image", "Flame graph")
    eventually(lambda: flame.description)
    export(window, "Flame graph as PNG…", tmp_path / "flame.png")
    with Image.open(tmp_path / "flame.png") as picture:
        assert picture.width > 500 and len(picture.getcolors(1 << 24)) > 20


def test_keys_fold_the_panes_of_the_page_that_shows(open_window):
    window = open_window(CHECKOUT / "data/example")

    def unfolded(*names):
        return [window.find("button", f"{name} Pane").has_state("pressed") for name in names]

    window.find(name="Source text")
    window.key("alt+Page_Down")
    eventually(lambda: unfolded("Source", "Side"), [False, True])
    window.key("shift+F9", "ctrl+F9", "F9")
    eventually(lambda: unfolded("Source", "Side"), [True, False])
    window.key("alt+Page_Up")
    eventually(lambda: unfolded("Metrics", "Source", "System"), [True, True, True])
    window.key("shift+F9", "ctrl+F9", "F9")
    eventually(lambda: unfolded("Metrics", "Source", "System"), [False, False, False])
