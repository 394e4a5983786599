/* The profiling timer interrupts the thread that is using the CPU. So there is no thread to watch the others,
 * and waiting for a slow disk or a busy machine never counts as a hang. */
#include "base/guard.h"

#include "base/setting.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#define TICKS_PER_SECOND 50
#define LIBRARY_SECONDS 5
#define BYTES_PER_FURTHER_SECOND 1e6
#define BASE_BYTES 2e9
#define BYTES_PER_THREAD 16e6
#define BYTES_PER_INPUT_BYTE 50
#define SIGNAL_STACK_SIZE (1 << 16)

#ifdef __SANITIZE_ADDRESS__
#define IS_ENABLED FALSE
#else
#define IS_ENABLED TRUE
#endif

static const struct {
  int number;
  const char *name;
} signals[] = {
    {SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},   {SIGILL, "SIGILL"},
    {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"}, {SIGPROF, "SIGPROF"},
};

static struct {
  _Atomic (const char *) path; /* NULL while it does not stand */
  _Atomic guint64 input_size;
  double library_seconds;
  double base_bytes, bytes_per_input_byte;
  double page_size, earlier_bytes;
  int statm;
  char folder[PATH_MAX], folder_name[PATH_MAX];
  struct sigaction earlier[G_N_ELEMENTS (signals)];
} guard;

static _Thread_local volatile HvGuardScope scope;

/* From here to on_signal(), all runs in a signal handler. */

static char message[2 * PATH_MAX + 256];
static gsize message_length;

static void
add_text (const char *text)
{
  for (; *text != '\0' && message_length < sizeof message - 1; text++)
    message[message_length++] = (char) ((guchar) *text < ' ' ? '?' : *text);
}

/* The first thread that comes here has the last word. */
G_NORETURN static void
end_with (const char *first, ...)
{
  static atomic_flag is_ending = ATOMIC_FLAG_INIT;
  const char *path = scope.library != NULL ? scope.path : guard.path;
  gsize n_renamed = strlen (guard.folder);
  va_list parts;

  while (atomic_flag_test_and_set (&is_ending))
    pause ();
  /* Over the line of progress. */
  if (isatty (STDERR_FILENO))
    message[message_length++] = '\r';
  add_text ("hpcview: ");
  if (n_renamed > 0 && strncmp (path, guard.folder, n_renamed) == 0) {
    add_text (guard.folder_name);
    path += n_renamed;
  }
  add_text (path);
  add_text (": ");
  va_start (parts, first);
  for (const char *part = first; part != NULL; part = va_arg (parts, const char *))
    add_text (part);
  va_end (parts);
  message[message_length++] = '\n';
  while (write (STDERR_FILENO, message, message_length) < 0 && errno == EINTR)
    ;
  _exit (EXIT_FAILURE);
}

/* What is resident, less the pages of mapped files. */
static double
measure_memory (void)
{
  char text[128];
  gssize length = pread (guard.statm, text, sizeof text, 0);
  double pages[3] = {0};
  gsize field = 0;

  for (gssize i = 0; i < length && field < G_N_ELEMENTS (pages); i++)
    if (text[i] == ' ')
      field++;
    else
      pages[field] = pages[field] * 10 + (text[i] - '0');
  return (pages[1] - pages[2]) * guard.page_size;
}

static void
check_limits (void)
{
  const char *library = scope.library;
  double max_bytes = guard.base_bytes + guard.bytes_per_input_byte * (double) guard.input_size;
  double max_seconds = guard.library_seconds + (double) scope.input_size / BYTES_PER_FURTHER_SECOND;

  if (measure_memory () - guard.earlier_bytes > max_bytes)
    end_with ("probably damaged: memory passed the limit for its size while ",
              library != NULL ? library : "hpcview", " read it; HPCVIEW_IMPORT_MB sets another", NULL);
  if (library != NULL && (double) ++scope.n_ticks > max_seconds * TICKS_PER_SECOND)
    end_with ("probably damaged: nothing came for too long while ", library,
              " read it; HPCVIEW_LIBRARY_SECONDS sets the limit", NULL);
}

static void
on_signal (int number)
{
  int earlier_errno = errno;
  gsize i = 0;

  while (signals[i].number != number)
    i++;
  if (number == SIGPROF)
    check_limits ();
  else if (scope.library == NULL)
    end_with ("reading it ended in a crash (", signals[i].name,
              "), for want of memory or through a fault in hpcview", NULL);
  else
    end_with (number == SIGBUS ? "cut short or unreadable" : "probably damaged", ": a crash (",
              signals[i].name, ") while ", scope.library, " read it", NULL);
  errno = earlier_errno;
}

static void
free_signal_stack (gpointer stack)
{
  sigaltstack (&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  g_free (stack);
}

/* Endless recursion leaves no room on the thread's own stack. */
static void
ensure_signal_stack (void)
{
  static GPrivate stack = G_PRIVATE_INIT (free_signal_stack);

  if (g_private_get (&stack) != NULL)
    return;
  g_private_set (&stack, g_malloc (SIGNAL_STACK_SIZE));
  sigaltstack (&(stack_t){.ss_sp = g_private_get (&stack), .ss_size = SIGNAL_STACK_SIZE}, NULL);
}

static void
set_timer (suseconds_t interval)
{
  setitimer (ITIMER_PROF, &(struct itimerval){{.tv_usec = interval}, {.tv_usec = interval}}, NULL);
}

void
hv_guard_start (const char *path, guint n_threads)
{
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK | SA_RESTART};
  double megabytes = hv_get_setting ("HPCVIEW_IMPORT_MB", 0);
  double seconds = hv_get_setting ("HPCVIEW_LIBRARY_SECONDS", 0);

  if (!IS_ENABLED)
    return;
  guard.library_seconds = seconds > 0 ? seconds : LIBRARY_SECONDS;
  guard.base_bytes = megabytes > 0 ? megabytes * 1e6 : BASE_BYTES + BYTES_PER_THREAD * n_threads;
  guard.bytes_per_input_byte = megabytes > 0 ? 0 : BYTES_PER_INPUT_BYTE;
  guard.input_size = 0;
  guard.page_size = (double) sysconf (_SC_PAGESIZE);
  guard.statm = open ("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  guard.earlier_bytes = measure_memory ();
  guard.folder[0] = '\0';
  guard.path = path;

  ensure_signal_stack ();
  sigfillset (&action.sa_mask);
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    sigaction (signals[i].number, &action, &guard.earlier[i]);
  set_timer (G_USEC_PER_SEC / TICKS_PER_SECOND);
}

void
hv_guard_stop (void)
{
  if (guard.path == NULL)
    return;
  set_timer (0);
  /* This discards a tick that is still on its way. */
  signal (SIGPROF, SIG_IGN);
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    sigaction (signals[i].number, &guard.earlier[i], NULL);
  if (guard.statm >= 0)
    close (guard.statm);
  guard.path = NULL;
}

void
hv_guard_count_input (guint64 size)
{
  guard.input_size += size;
  scope.input_size += size;
}

void
hv_guard_rename_folder (const char *folder, const char *name)
{
  if (guard.path == NULL)
    return;
  g_strlcpy (guard.folder_name, name, sizeof guard.folder_name);
  g_strlcpy (guard.folder, folder, sizeof guard.folder);
}

/* A tick may come between any two of these. */
static void
set_scope (const HvGuardScope *next)
{
  scope.library = NULL;
  scope.path = next->path;
  scope.input_size = next->input_size;
  scope.n_ticks = next->n_ticks;
  scope.library = next->library;
}

HvGuardScope
hv_guard_enter (const char *library, const char *path)
{
  HvGuardScope outer = scope;

  if (guard.path != NULL)
    ensure_signal_stack ();
  set_scope (&(HvGuardScope){library, path});
  return outer;
}

void
hv_guard_leave (HvGuardScope *outer)
{
  set_scope (outer);
}

void
hv_guard_renew (void)
{
  scope.n_ticks = 0;
}
