"""Writes large profiles for bench/: `python3 -m tests.support.large_inputs FORMAT FOLDER BYTES` prints their totals."""

import json
import operator
import random
import struct
import sys
from array import array
from pathlib import Path

from . import cube, hpctoolkit_v4 as v4, hpctoolkit_xml as xml

FAN_OUT = 4


def grow(n, make):
    """The root of a tree of `n` nodes, each made from its number and its children."""
    nodes = [None] * n
    for i in reversed(range(n)):
        nodes[i] = make(i, nodes[FAN_OUT * i + 1:FAN_OUT * (i + 1) + 1])
    return nodes[0]


def write_cube(folder, size, width=4096):
    """Dense rows of noisy values. They are cut from a pool that is larger than any compressor's window."""
    metrics = [cube.Metric("time", "INCLUSIVE"),
               *(cube.Metric(name, dtype="UINT64", unit="occ") for name in ("visits", "bytes_sent", "bytes_received"))]
    root = grow(size // (8 * width * len(metrics)) + 1, lambda i, children: cube.Call(f"region_{i % 2000}", *children))
    report = cube.Report(metrics, root, system=cube.machine(width // 4, 4))
    pools = {"d": array("d", (random.random() for _ in range(1 << 20))),
             "Q": array("Q", (random.randrange(1, 100_000) for _ in range(1 << 20)))}
    totals = {}
    with (folder / "profile.cubex").open("wb") as file:
        for number, metric in report.metrics.items():
            pool = pools[cube.FORMATS[metric.dtype]]
            rows = {call: pool[(start := random.randrange(len(pool) - width)):start + width] for call in report.calls}
            totals[metric.name] = sum(map(sum, rows.values()))
            order = report.calls
            if metric.kind == "INCLUSIVE":
                for call in reversed(report.calls):
                    for child in call.children:
                        rows[call] = array("d", map(operator.add, rows[call], rows[child]))
                order = [root, *(child for call in report.calls for child in call.children)]
            file.write(cube.tar_member(f"{number}.data", b"".join([b"CUBEX.DATA", *(rows[call] for call in order)])))
            file.write(cube.tar_member(f"{number}.index", b"CUBEX.INDEX" + struct.pack("<IHB", 1, 0, 3)))
        file.write(cube.tar({"anchor.xml": report.xml()}))
    return totals


class RepeatingDatabase(v4.Database):
    packed = {}

    def pack_costs(self, costs):
        if id(costs) not in self.packed:
            self.packed[id(costs)] = super().pack_costs(costs)
        return self.packed[id(costs)]


def write_v4(folder, size, n_functions=10_000, n_kinds=8):
    """Threads of a few kinds take turns, each with a megabyte of values on half of the lines."""
    lines = [[v4.line(10 + k) for k in range(3)] for _ in range(n_functions)]
    root = grow(n_functions, lambda i, children: v4.function(f"step_{i % 2000}", *lines[i], v4.line(20, *children)))
    database = RepeatingDatabase([v4.entry("main thread", root)])
    metric = database.metrics[0]
    kinds = [{(line, metric): random.randrange(1, 1000) / 256 for own in lines for line in own if random.random() < 0.5}
             for _ in range(n_kinds)]
    threads = [v4.Thread({"RANK": i // 4, "THREAD": i % 4}, kinds[i % n_kinds])
               for i in range(size // sum(map(len, database.pack_costs(kinds[0]))) + 1)]
    database.write(folder, threads)
    return {metric: sum(sum(thread.costs.values()) for thread in threads)}


def write_xml(folder, size, metrics=("WALLCLOCK (us)", "PAPI_TOT_CYC")):
    """Summary metrics, with their values on every element."""
    experiment = xml.Experiment(xml.tag("MetricTable", *(xml.summary_metric(2 * i, name) for i, name in enumerate(metrics))))

    def make(i, children):
        costs = [random.randrange(1, 10_000) for _ in range(3)]
        inclusive = sum(costs) + sum(cost for _, cost in children)
        statements = [experiment.statement(10 + k, dict.fromkeys(range(4), cost), i=8 * i + k, s=k) for k, cost in enumerate(costs)]
        calls = [experiment.call(20 + k, xml.values({0: cost, 2: cost}), text) for k, (text, cost) in enumerate(children)]
        sums = xml.values({0: inclusive, 1: sum(costs), 2: inclusive, 3: sum(costs)})
        return experiment.frame(f"step_{i % 2000}", sums, *statements, *calls, file=f"part{i % 2000 // 25}.c"), inclusive

    text, total = grow(size // 530 + 1, make)
    experiment.write(folder, text)
    return dict.fromkeys(metrics, total)


if __name__ == "__main__":
    random.seed(1)
    write = {"cube": write_cube, "v4": write_v4, "xml": write_xml}[sys.argv[1]]
    print(json.dumps(write(Path(sys.argv[2]), int(sys.argv[3]))))
