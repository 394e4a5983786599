"""A small MPI trace for the displays of messages, counters and summaries. A tick is a second."""

import _otf2 as otf2

from support.otf2_fixture import Trace


def write_ring(folder, work="solve", counter="cycles", gauges=()):
    """Six ranks are in main from 0 to 100 s.

    At 10 s, rank r sends 1000 (r + 1) bytes to the next, which arrive after r + 1 seconds. From 20 s they are in `work`:
    rank 4 until 90 s, and the others until 40 s, after which they wait in MPI_Barrier. A counter gains 10 (r + 1) a second.
    `gauges` names further counters, which are read once.
    """
    trace = Trace(folder)
    trace.region("MPI_Barrier", otf2.REGION_ROLE_BARRIER, otf2.PARADIGM_MPI)
    trace.define("MetricMember", 0, counter, "", otf2.METRIC_TYPE_PAPI, otf2.METRIC_ACCUMULATED_START, otf2.TYPE_UINT64,
                 otf2.BASE_DECIMAL, 0, "#")
    trace.define("MetricClass", 0, [0], otf2.METRIC_ASYNCHRONOUS, otf2.RECORDER_KIND_CPU)
    for index, name in enumerate(gauges, 1):
        trace.define("MetricMember", index, name, "", otf2.METRIC_TYPE_OTHER, otf2.METRIC_ABSOLUTE_POINT, otf2.TYPE_UINT64,
                     otf2.BASE_DECIMAL, 0, "#")
        trace.define("MetricClass", index, [index], otf2.METRIC_ASYNCHRONOUS, otf2.RECORDER_KIND_CPU)
    for number, rank in enumerate(trace.ranks(6)):
        previous = (number - 1) % 6
        for index in range(len(gauges) + 1):
            rank.reading(0, index, index)
        rank.MpiSend(10, (number + 1) % 6, 0, number % 2, 1000 * (number + 1))
        rank.MpiRecv(11 + previous, previous, 0, previous % 2, 1000 * (previous + 1))
        rank.Enter(20, trace.region(work))
        rank.Leave(90 if number == 4 else 40, trace.region(work))
        if number != 4:
            rank.play("40 +MPI_Barrier, 90 -MPI_Barrier")
        rank.reading(100, 0, 1000 * (number + 1))
        rank.play("100 -main")
    return trace.write()
