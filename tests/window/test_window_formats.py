"""Each format, from its files to the rows on the screen."""

from support.cube import Call, Metric, Report
from support.desktop import eventually
from support.otf2_fixture import Trace


def test_hpctoolkit_opens_on_its_hot_path(open_window, worked_example):
    tree = open_window(worked_example).tree()
    eventually(lambda: tree.outline("CPUTIME (sec) inclusive"), [
        "Whole run | 127 s, 100.0%",
        " main | 127 s, 100.0%",
        "  g | 112 s, 88.2%",
        "   g | 96.0 s, 75.6%",
        "    h | 64.0 s, 50.4%",
        "     w.c:6 | 64.0 s, 50.4%",
        "    w.c:11 | 32.0 s, 25.2%",
        "   w.c:11 | 16.0 s, 12.6%",
        "  loop at w.c:22 | 14.0 s, 11.0%",
        "  w.c:21 | 1.00 s, 0.8%",
    ])
    assert tree.row("main").cells["CPUTIME (sec) exclusive"] == "7.00 s, 5.5%"
    assert [row.name for row in tree.rows() if "hot" in row.facts] == ["Whole run", "main", "g", "g", "h", "w.c:6"]
    assert "at w.c:29" in tree.row("g").facts
    assert tree.order() == "CPUTIME (sec) inclusive sorted descending"


def test_cube_hides_its_empty_metric(open_window, tmp_path):
    main = Call("main", Call("setup", time=[1, 1]), Call("solve", time=[2, 5]), time=[0.5, 0.5])
    Report([Metric("time"), Metric("unused")], main).write(tmp_path / "profile.cubex")
    tree = open_window(tmp_path / "profile.cubex").tree()
    inclusive, exclusive = tree.columns()[:2]
    eventually(lambda: tree.outline(inclusive)[1:],
               [" main | 10.0 s, 100.0%", "  solve | 7.00 s, 70.0%", "  setup | 2.00 s, 20.0%"])
    assert tree.row("main").cells[exclusive] == "1.00 s, 10.0%"
    assert not [title for title in tree.columns() if "unused" in title.lower()]


def test_otf2_shows_the_profile_of_its_events(open_window, tmp_path):
    trace = Trace(tmp_path / "trace")
    for thread in trace.threads(2):
        thread.play("0 +main, 1 +read, 2 -read, 2 +work, 9 -work, 10 -main")
    tree = open_window(trace.write()).tree()
    eventually(lambda: tree.outline(tree.columns()[0])[1:],
               [" main | 20.0 s, 100.0%", "  work | 14.0 s, 70.0%", "  read | 2.00 s, 10.0%"])
