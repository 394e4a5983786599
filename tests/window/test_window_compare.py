"""Comparing runs in the window: the dialog, the trees, the flame graph and the table of scaling."""

import pytest
from support.cube import Call, Metric, Report, machine
from support.desktop import eventually
from support.program import CHECKOUT
from support.window import says


def write(path, ranks, **costs):
    calls = (Call(name, time=[cost] * ranks) for name, cost in costs.items())
    return Report([Metric("time")], Call("main", *calls), system=machine(ranks)).write(path)


@pytest.mark.parametrize("host", ["", "ssh://here"])
def test_two_tabs_are_compared(hpcview, open_window, tmp_path, host):
    runs = write(tmp_path / "a.cubex", 1, work=12, talk=1, old=7), write(tmp_path / "b.cubex", 2, work=6, talk=5, new=1)
    hpcview.environment.update(HPCVIEW_SSH=str(CHECKOUT / "tests/support/local-ssh"), HPCVIEW_REMOTE_PROGRAM=str(hpcview.program))
    window = open_window(*(f"{host}{run}" for run in runs))
    eventually(lambda: "b.cubex" in window.title())
    window.key("ctrl+k")
    window.focus_dialog("Compare Runs")
    window.key("Return")
    eventually(lambda: "a.cubex ⇄ " in window.title())
    window.focus()

    tree = window.tree()
    eventually(lambda: tree.outline("B − A: Time inclusive"), [
        "Whole run | +4.00 s, +20.0%", " main | +4.00 s, +20.0%", "  talk | +9.00 s, +45.0%", "  old | -7.00 s, -35.0%",
        "  new | +2.00 s, +10.0%", "  work | 0"])
    assert [row.cells["B / A: Time inclusive"] for row in tree.rows()[2:]] == ["10.0×", "only in A", "only in B", "1.00×"]

    for tab, summary in (("Flame graph", "20.0 s in A, 24.0 s in B: +4.00 s"), ("Scaling", "from 1 to 2, exclusive: efficiency 83.3%")):
        window.click(window.find("button", tab))
        says(window.find("image", tab), summary)

    window.click(window.find("button", "Swap"))
    eventually(lambda: "b.cubex ⇄ " in window.title())
    eventually(lambda: window.tree().row("talk").cells["B − A: Time inclusive"], "-9.00 s, -37.5%")
