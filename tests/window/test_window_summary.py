"""The Summary page and the Score tab."""

from support.cube import Call, Metric, Report
from support.desktop import eventually
from support.program import CHECKOUT
from support.window import says


def test_findings_lead_to_their_views(open_window, hpcview, tmp_path):
    example = CHECKOUT / "data/example"
    finding = next(f for f in hpcview.json("analyze", example)["findings"] if f["function"] == "radiation")
    number = finding["number"]
    window = open_window(example, page=None)
    window.wait_for_label("radiation on rank 2 makes the other ranks wait")
    window.key("ctrl+e")
    window.press("menu item", "Summary as Text…")
    window.answer_chooser("Export", tmp_path / "summary.txt")
    window.wait_for_label("^Exported summary.txt$")
    text = (tmp_path / "summary.txt").read_text()
    assert f"{number}. {finding['title']}\n" in text and finding["evidence"] in text
    assert "\n- MPI_Init: 5.01 s (62.3%)\n" in text

    window.press("button", f"Finding {number}: Show in Profile")
    tree = window.tree()
    eventually(tree.selected, "radiation")
    eventually(lambda: str(tree.order()).lower().startswith("delay cost"))

    window.key("alt+Page_Up", "ctrl+f")  # the Summary has nothing to search, so the tree comes back
    window.type("init_field")
    eventually(window.tree().selected, "init_field")

    window.key("Escape")
    window.click(window.find(name="Timeline"))
    master = window.find("image", "Master timeline")
    window.click(window.find(None, "Filter rows"))
    window.type("5")
    says(master, "Rows: 1.")
    window.click(window.find(name="Summary"))
    window.press("button", f"Finding {number}: Show in Timeline")
    says(master, "Rows: 8.")
    context = window.find(None, "Context")
    longest = {"radiation", "Rank 2", "5.11 ms"}  # its other calls take about 1.2 ms
    eventually(lambda: longest <= set(context.labels()) or context.labels(), True)
    says(master, "Waits are marked.")


def test_the_system_pane_leaves_the_range_that_it_was_first_shown_in(open_window, hpcview):
    example = CHECKOUT / "data/example"
    number = next(f["number"] for f in hpcview.json("analyze", example)["findings"] if f["function"] == "radiation")
    window = open_window(example, page=None)
    window.press("button", f"Finding {number}: Show in Timeline")
    says(window.find("image", "Master timeline"), "Rows: 8.")
    window.settle(200)  # for the profile of the range
    window.click(window.find(name="Summary"))
    window.press("button", f"Finding {number}: Show in Profile")
    tree = window.tree()
    eventually(tree.selected, "radiation")
    window.click(window.find("list", "Metrics").children[0])
    window.click(tree.row("main").widget, across=0.3)
    says(window.find("image", "System tree"), "main; Time, ", "Mean 1.01 s")


def test_ticked_regions_change_the_estimate_and_are_saved(open_window, hpcview, tmp_path):
    path = Report([Metric("time"), Metric("visits", unit="occ")], Call(
        "main", Call("get (int)", time=[1, 1], visits=[1e8, 1e8]), Call("step", time=[9, 9], visits=[1e6, 1e6]),
        time=[1, 1], visits=[1, 1])).write(tmp_path / "profile.cubex")
    window = open_window(path, page=None)
    window.press("button", "Finding 1: Make a Filter")
    window.wait_for_label("^2312MB$")
    window.click(window.find(None, "Filter step"))
    window.wait_for_label("^2289MB$")
    window.press("button", "Propose")
    window.wait_for_label("^25 bytes$")
    window.click(window.find(None, "Filter step"))
    window.wait_for_label("^23MB$")

    saved = tmp_path / "saved.filter"
    window.press("button", "Save Filter…")
    window.answer_chooser("Save Filter", saved)
    eventually(saved.exists)
    assert [row["region"] for row in hpcview.json("score", path, "-f", saved)["regions"] if row["filtered"]] == ["get (int)"]
