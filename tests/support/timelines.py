"""A small trace whose timeline is known by heart."""

import _otf2 as otf2
from support.otf2_fixture import Trace


def write_exchange(folder):
    """Four ranks, 100 ms. Each solves from 10 to 40 ms, but rank 2 until 48. Rank 0 sends 4 kB with tag 7 at
    50 ms, and rank 1, which waits from 45 ms, has it at 70. Rank 3 calls `tiny` for 1 ns at 80 ms."""
    ms = 1_000_000
    trace = Trace(folder, ticks_per_second=1000 * ms)
    trace.region("solve", file="solver.c", line=12)
    for name in ("MPI_Send", "MPI_Recv"):
        trace.region(name, otf2.REGION_ROLE_POINT2POINT, otf2.PARADIGM_MPI)
    ranks = trace.ranks(4)
    for number, rank in enumerate(ranks):
        rank.Enter(10 * ms, trace.region("solve"), iteration=number + 40)
        rank.play(f"{(48 if number == 2 else 40) * ms} -solve")
    ranks[0].play(f"{50 * ms} +MPI_Send").MpiSend(50 * ms, 1, 0, 7, 4000)
    ranks[0].play(f"{52 * ms} -MPI_Send")
    ranks[1].play(f"{45 * ms} +MPI_Recv").MpiRecv(70 * ms, 0, 0, 7, 4000)
    ranks[1].play(f"{70 * ms} -MPI_Recv")
    ranks[3].play(f"{80 * ms} +tiny, {80 * ms + 1} -tiny")
    for rank in ranks:
        rank.play(f"{100 * ms} -main")
    return trace.write()
