/* Two threads spend nearly all their time in one loop, in a call that is inlined. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>

static inline double
refine (double x)
{
  return x * 0.999 + 1 / (x + 1); /* @line */
}

static double
get_cpu_seconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return (double) now.tv_sec + (double) now.tv_nsec * 1e-9;
}

static __attribute__ ((noinline)) double
hotspot (double x)
{
  for (long i = 0; i < 200000; i++)
    x = refine (x);
  return x;
}

static void *
work (void *result)
{
  while (get_cpu_seconds () < 0.05)
    *(double *) result = hotspot (*(double *) result);
  return NULL;
}

int
main (int argc, char **argv)
{
  pthread_t threads[2];
  double results[2] = {1, 2};

  for (int i = 0; i < 2; i++)
    pthread_create (&threads[i], NULL, work, &results[i]);
  for (int i = 0; i < 2; i++)
    pthread_join (threads[i], NULL);
  printf ("%s\n", argv[argc - 1]);
  return argc - 1;
}
