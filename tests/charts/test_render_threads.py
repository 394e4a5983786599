"""`hpcview render` for functions by thread."""

import struct

from support.program import CHECKOUT
from support.tau import write_run


def test_pictures_and_refusals(hpcview, tmp_path):
    threads = {f"{rank}.0.0": {("main",): 1, ("main", "<b>&f"): rank + 1} for rank in range(40)}
    run, out = write_run(tmp_path / "run", threads, 2), tmp_path / "out.png"

    def render(*options, status=0):
        done = hpcview.run("render", run, "-o", out, *options, status=status)
        return out.read_bytes() if status == 0 else done.stderr

    bars = render("--view", "threads")
    assert struct.unpack(">I", bars[20:24])[0] > 44 * 20 and bars != render("--view", "threads", "--normalise")
    assert len({render("--view", "thread-map", *more) for more in ((), ("--size-metric", "visits"), ("--color-metric", "visits"))}) == 3
    assert "are for --view thread-map" in render("--view", "threads", "--size-metric", "visits", status=2)
    assert "there is no metric 'x'" in render("--view", "thread-map", "--color-metric", "x", status=1)


def test_a_second_metric_may_need_the_analysis(hpcview, tmp_path):
    example, analysed, out = CHECKOUT / "data/example", tmp_path / "analysed.hpcdb", tmp_path / "out.png"
    options = ("-o", out, "--view", "thread-map", "--size-metric", "late_sender")
    hpcview.run("render", example, *options)
    picture = out.read_bytes()
    hpcview.run("import", example, "--analyze", "-o", analysed)
    hpcview.run("render", analysed, *options)
    assert picture == out.read_bytes()
