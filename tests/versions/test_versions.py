"""Databases that earlier versions wrote still give their answers. support/versions.py made them."""

import json
from pathlib import Path

import pytest

from support.versions import RANGES, ask, unpack

KEPT = sorted(Path(__file__).parent.glob("*/*.hpcdb.xz"))


def name_of(kept):
    return f"{kept.parent.name}/{kept.name.split('.')[0]}"


def as_it_was(now, then):
    """Later versions may add columns, and add up in another order."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_it_was(now[key], then[key]) for key in then if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(as_it_was, now, then))
    return then if isinstance(then, float) and now == pytest.approx(then, rel=1e-9, abs=1e-15) else now


def test_version_1_is_kept():
    assert {"1/trace", "1/analysed", "1/profile"} <= set(map(name_of, KEPT))


@pytest.mark.parametrize("kept", KEPT, ids=name_of)
def test_answers(hpcview, tmp_path, kept):
    database = unpack(kept, tmp_path)
    for line in kept.with_name(database.stem + ".jsonl").read_text().splitlines():
        question, answer = json.loads(line)
        assert answer and as_it_was(ask(hpcview, database, question), answer) == answer, question


@pytest.mark.parametrize("kept", [kept for kept in KEPT if kept.name.startswith("trace.")], ids=name_of)
def test_a_trace_is_drawn_at_every_zoom(hpcview, tmp_path, kept):
    """Narrow pictures read the summaries that no table does."""
    database, picture = unpack(kept, tmp_path), tmp_path / "picture.png"
    for view in ("timeline", "counter"):
        pictures = set()
        for span in RANGES:
            hpcview.run("render", database, "--view", view, "--size", "400x300", *span, "-o", picture)
            pictures.add(picture.read_bytes())
        assert len(pictures) == len(RANGES)
