"""Small profiles with known answers, for tests of what comes after an import."""

from support.hpctoolkit_xml import Experiment, raw_metric

TIME = "CPUTIME (sec)"


def write_worked_example(folder):
    """Three threads; inclusive / exclusive seconds, summed over them:

    main               127 /  7
      line 21            1 /  1
      loop 22           14 /  2
        line 23          2 /  2
        loop 24         12 /  4
          line 25        4 /  4
          sq (inlined)   8 /  8     in w.h
      g                112 / 16
        g               96 / 32
          h             64 / 64     4, 20 and 40 on the threads

    CYCLES has 1000 in line 21 and 3000 in h, on the first thread.
    """
    x = Experiment(*(raw_metric(i, f"{TIME}.[{where}]") for i, where in enumerate(("0,0", "0,1", "1,0"))),
                   raw_metric(3, "CYCLES.[0,0]"))
    sq = x.alien("", x.alien("sq", x.statement(3, {0: 5, 1: 3}), file="w.h", line=2), file="w.c", line=26)
    h = x.frame("h", x.statement(6, {0: 4, 1: 20, 2: 40, 3: 3000}), line=5)
    inner = x.frame("g", x.statement(11, {0: 12, 1: 20}), x.call(13, h), line=10)
    outer = x.frame("g", x.statement(11, {0: 6, 2: 10}), x.call(12, inner), line=10)
    loops = x.loop(22, x.statement(23, {0: 1, 2: 1}), x.loop(24, x.statement(25, {0: 1, 1: 2, 2: 1}), sq))
    return x.write(folder, x.frame("main", x.statement(21, {0: 1, 3: 1000}), loops, x.call(29, outer), line=20))


def write_stacks(folder, stacks, metrics=(TIME,)):
    """`stacks` maps a tuple of names, the outermost first, to its own cost in each metric."""
    x = Experiment(*(raw_metric(i, f"{name}.[0,0]") for i, name in enumerate(metrics)))
    top = {"children": {}}
    for names, cost in stacks.items():
        node = top
        for name in names:
            node = node["children"].setdefault(name, {"children": {}})
        node["cost"] = cost

    def frame(name, node):
        own = [x.statement(2, dict.fromkeys(range(len(metrics)), node["cost"]))] if "cost" in node else []
        return x.frame(name, *own, *(x.call(3, frame(*child)) for child in node["children"].items()))

    return x.write(folder, *(frame(*child) for child in top["children"].items()))


def write_chain(folder, depth):
    """`f` calls itself until it is `depth` deep, and costs 1 there."""
    x = Experiment(raw_metric(0, f"{TIME}.[0,0]"))
    opening, closing = x.frame("f", "|").split("|")
    return x.write(folder, opening + ('<C l="3">' + opening) * (depth - 1) + x.statement(2, {0: 1})
                   + (closing + "</C>") * (depth - 1) + closing)
