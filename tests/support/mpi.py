"""How the tests start MPI programs."""

import shutil

import pytest

from support.program import PROGRAM

# All on this machine, in shared memory, and on fewer cores than ranks.
LAUNCHERS = {
    "openmpi": "--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader --mca osc sm "
               "--mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 --mca odls_base_sigkill_timeout 0 --quiet",
    "mpich": "-launcher fork -hosts 127.0.0.1 -genv UCX_TLS self,sm",
}


def find_launcher(mpi):
    mpirun, program = shutil.which(f"mpirun.{mpi}"), PROGRAM.parents[1] / f"mpi/hpcview-mpi-{mpi}"
    if mpirun is None or not program.exists():
        pytest.skip(f"hpcview-mpi is not built for {mpi}")
    return [mpirun, *LAUNCHERS[mpi].split()], program
