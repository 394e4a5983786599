#include "cli/signals.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Work that is stuck, as in a write that nobody reads, gets this long to notice. */
#define GRACE_SECONDS 5

static sigset_t watched;
static GCancellable *cancellable;
static int caught;
static int child;

static void
end_by_caught_signal (void)
{
  int number = g_atomic_int_get (&caught);

  if (number != 0) {
    pthread_sigmask (SIG_UNBLOCK, &watched, NULL);
    raise (number);
  }
}

void
hv_signals_forward (GPid pid)
{
  g_atomic_int_set (&child, pid);
}

/* The next that is meant for us. What comes from the terminal has reached the child too. */
static int
take_signal (void)
{
  for (;;) {
    siginfo_t info;

    if (sigwaitinfo (&watched, &info) < 0)
      continue;

    GPid pid = g_atomic_int_get (&child);
    if (pid == 0)
      return info.si_signo;
    if (info.si_code != SI_KERNEL)
      kill (pid, info.si_signo);
  }
}

static gpointer
wait_for_signal (G_GNUC_UNUSED gpointer data)
{
  int number = take_signal ();

  g_atomic_int_set (&caught, number);
  g_cancellable_cancel (cancellable);
  /* Programs like timeout(1) send one request twice, to the process and to its group. */
  g_usleep (G_USEC_PER_SEC / 2);
  sigtimedwait (&watched, NULL, &(struct timespec){0});
  sigtimedwait (&watched, NULL, &(struct timespec){.tv_sec = GRACE_SECONDS});
  end_by_caught_signal ();
  return NULL;
}

GCancellable *
hv_signals_watch (void)
{
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};

  /* These two become errors of the write that caused them. */
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);

  sigemptyset (&watched);
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++) {
    struct sigaction inherited;

    if (sigaction (numbers[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
      sigaddset (&watched, numbers[i]);
  }
  pthread_sigmask (SIG_BLOCK, &watched, NULL);
  cancellable = g_cancellable_new ();
  /* Registered first, so it runs after those that remove temporary files. */
  atexit (end_by_caught_signal);
  g_thread_unref (g_thread_new ("signals", wait_for_signal, NULL));
  return cancellable;
}
