"""STAT. The files here follow the published layout; none was written by the tool."""

import json

import pytest

from support.texts import check_variants, flat, notes, outline


def stat_text(edges, old=False):
    """`edges` are (caller's number, number, frame, line, tasks)."""
    text = "digraph G {\n" + ("" if old else '\tgraph [type="stat_4_2"];\n')
    text += '\tnode [shape=record,style=filled,labeljust=c,height=0.2];\n\t0 [pos="0,0", label="/", fillcolor="#AAAAAA"];\n'
    for _, node, name, line, _ in edges:
        frame = f'label="{name}@a.c:{line}"' if old else f'label="", function="{name}", source="a.c", line="{line}", pc="(null)"'
        text += f'\t{node} [pos="0,0", {frame}, fillcolor="#AAAAAA"];\n'
    for caller, node, _, _, tasks in edges:
        count, _, ranks = tasks.rpartition(":")
        said = (f'label="{tasks}"' if old else f'label="", bv="(null)", count="{count}", rep="{ranks[1:-1]}"' if count
                else f'label="", bv="{ranks}", count="(null)"')
        text += f"\t{caller} -> {node} [{said}]\n"
    return text + "}\n"


HANG = [(0, -5, "main", 9, "[0-3,8]"), (-5, 7, "MPI_Barrier", 1, "[0,2-3]"), (-5, 2, "spin\\<int\\>", 4, "[1]")]
TASKS = {"main": 5, "main > MPI_Barrier": 3, "main > spin<int>": 1}


def test_stat_tasks_by_rank(hpcview, tmp_path):
    check_variants(hpcview, tmp_path, "00_a.2D.dot", stat_text(HANG))
    path = tmp_path / "plain/00_a.2D.dot"
    for old in (False, True):
        path.write_text(stat_text(HANG, old))
        assert outline(hpcview, path, "top-down", "tasks") == TASKS
        assert hpcview.rows(path, "SELECT parameters, call_line FROM contexts WHERE name = 'MPI_Barrier'") == [
            {"parameters": "ranks 0,2-3", "call_line": 9}]
    assert outline(hpcview, path, "top-down", "tasks", "--ranks", "1,8") == {"main": 2, "main > spin<int>": 1}


def test_stat_counts_and_moving_tasks(hpcview, tmp_path):
    counted, moving = tmp_path / "a.2D.dot", tmp_path / "a.3D.dot"
    counted.write_text(stat_text([(*edge[:4], tasks) for edge, tasks in zip(HANG, ("5:[0]", "3:[0]", "1:[1]"))]))
    assert outline(hpcview, counted, "top-down", "tasks") == TASKS and notes(hpcview, counted) == {"ranks_missing"}
    moving.write_text(stat_text([*HANG, (-5, 3, "work", 6, "[0-3]")]))
    assert outline(hpcview, moving, "top-down", "tasks") == {**TASKS, "main > work": 4}
    assert hpcview.value(moving, "SELECT total FROM metrics") == 5


def test_stat_counts_a_task_once_in_a_function(hpcview, tmp_path):
    path = tmp_path / "a.3D.dot"
    path.write_text(stat_text([(0, 1, "main", 1, "[0-9]"), (1, 2, "a", 1, "[0-2]"), (1, 3, "b", 1, "[1-3]"),
                               (2, 4, "wait", 1, "[0-2]"), (3, 5, "wait", 1, "[1-3]")]))
    assert hpcview.value(path, "SELECT inclusive FROM functions WHERE name = 'wait'") == pytest.approx(4)
    for options, tasks in (([], 4), (["--ranks", "2-5"], 2)):
        for view in ("flat", "bottom-up"):
            rows = json.loads(hpcview.run("report", path, "--view", view, *options, "--format", "json").stdout)
            assert [row["tasks (inclusive)"] for row in rows if row["name"] == "wait"][0] == pytest.approx(tasks)
    assert "tasks_repeated" in hpcview.run("diff", path, path).stderr
    still = tmp_path / "b.2D.dot"
    still.write_text(stat_text([(0, 1, "main", 1, "[0-9]"), (1, 2, "a", 1, "[0-2]")]))
    warnings = hpcview.run("diff", path, still).stderr
    assert "tasks_divided" in warnings and "tasks_repeated" not in warnings


def test_stat_statistics_of_a_deep_recursion(hpcview, tmp_path):
    """Rank r was seen in `leaf` at each of the first 40 (r + 1) levels. A row has the tasks that get as deep as it is."""
    edges = [(0, 1, "main", 1, "[0-3]")]
    for level in range(160):
        ranks = f"[{level // 40}-3]".replace("3-3", "3")
        edges += [(max(2 * level, 1), 2 * level + 2, "f", 1, ranks), (2 * level + 2, 2 * level + 3, "leaf", 1, ranks)]
    (tmp_path / "a.3D.dot").write_text(stat_text(edges))
    done = hpcview.run("report", tmp_path / "a.3D.dot", "--view", "bottom-up", "--stats", "--sort", "inclusive",
                       "--min-percent", "0", "--format", "json")
    rows = [row for row in json.loads(done.stdout) if row["name"] == "f" and row["depth"] > 0]
    assert len(rows) == 320
    for row in rows:
        tasks = 4 - (row["path"].split(" > ").count("f") - 1) // 40
        assert [row[f"tasks (inclusive{figure})"] for figure in ("", " min", " mean", " max")] == pytest.approx(
            [tasks, tasks // 4, tasks / 4, 1])


def test_stat_damage(hpcview, tmp_path):
    for text, message in ((stat_text(HANG)[:-2], "truncated"), (stat_text(HANG).replace("2-3", "3-2"), "line 9: expected ascending"),
                          (stat_text([*HANG, (2, 7, "f", 1, "[1]")]), "two callers"),
                          (stat_text([*HANG, (8, 9, "f", 1, "[1]"), (9, 8, "g", 1, "[1]")]), "form a cycle")):
        (tmp_path / "a.dot").write_text(text)
        assert message in hpcview.refusal(tmp_path / "a.dot")


def test_stat_only_counts_millions_of_ranks(hpcview, tmp_path):
    (tmp_path / "a.dot").write_text(stat_text([(0, 1, "main", 9, "[0-16777215]")]))
    assert flat(hpcview, tmp_path / "a.dot", "tasks") == {"main": (1 << 24, 1 << 24)}
    assert "ranks_missing" in notes(hpcview, tmp_path / "a.dot")


def test_stat_quotes_in_a_name(hpcview, tmp_path):
    name = 'say("a" ' + '" ' * 1000 + ")"
    (tmp_path / "a.dot").write_text(stat_text(HANG).replace('label="", function="main", source="a.c", line="9", pc="(null)", '
                                                            'fillcolor="#AAAAAA"', f'label="" function="{name}" '))
    assert flat(hpcview, tmp_path / "a.dot", "tasks")[name] == (5, 1)
