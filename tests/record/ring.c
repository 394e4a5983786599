/* Passes a message twice round the ranks, of which the last works a while first. */
#include <mpi.h>
#include <time.h>

static __attribute__ ((noinline)) void
straggle (void)
{
  volatile double x = 1;

  for (clock_t end = clock () + CLOCKS_PER_SEC / 25; clock () < end;)
    for (int i = 0; i < 200000; i++)
      x = x * 0.999 + 1;
}

int
main (int argc, char **argv)
{
  char message[100] = {0};
  int rank, n;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Comm_size (MPI_COMM_WORLD, &n);
  if (rank == n - 1)
    straggle ();
  for (int round = 0; round < 2; round++) {
    if (rank == 0)
      MPI_Send (message, sizeof message, MPI_CHAR, 1, round, MPI_COMM_WORLD);
    MPI_Recv (message, sizeof message, MPI_CHAR, (rank + n - 1) % n, round, MPI_COMM_WORLD,
              MPI_STATUS_IGNORE);
    if (rank != 0)
      MPI_Send (message, sizeof message, MPI_CHAR, (rank + 1) % n, round, MPI_COMM_WORLD);
  }
  MPI_Finalize ();
  return 0;
}
