/* A report is its size and a parcel: a phase and the share of it that is done, or, as the last, an empty
 * phase, an error or none, and the consulted paths. */
#include "loader/child.h"

#include "base/error.h"
#include "base/guard.h"
#include "base/parcel.h"
#include "base/replacement.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#define REPORT_MILLISECONDS 50
/* For a cancelled import to remove its files. */
#define GRACE_MILLISECONDS 5000
#define PROGRESS_STEPS 10000
#define MAX_REPORT_SIZE (1U << 30)
#define MAX_STDERR_SIZE (1 << 16)
#define MESSAGE_PREFIX "hpcview: "

typedef struct {
  HvJob *job;
  int output;
  int finished; /* becomes readable */
} Reporter;

/* Takes `parcel`. */
static gboolean
send_report (int output, GByteArray *parcel)
{
  g_autoptr (GByteArray) report = parcel;
  guint32 size = parcel->len;

  g_byte_array_prepend (report, (const guint8 *) &size, sizeof size);
  return hv_write_all (output, report->data, report->len);
}

static void
send_progress (const Reporter *self)
{
  GByteArray *parcel = g_byte_array_new ();
  const char *phase = NULL;
  double fraction = hv_job_get_progress (self->job, &phase);

  hv_parcel_put_string (parcel, phase != NULL && *phase != '\0' ? phase : "Reading");
  HV_PUT (parcel, fraction);
  send_report (self->output, parcel);
}

static gpointer
report_until_finished (gpointer data)
{
  const Reporter *self = data;
  GPollFD ends[] = {{self->finished, G_IO_IN}, {STDIN_FILENO, G_IO_IN}};

  while (g_poll (ends, G_N_ELEMENTS (ends), REPORT_MILLISECONDS) <= 0)
    send_progress (self);
  if (ends[0].revents != 0)
    return NULL;
  g_cancellable_cancel (hv_job_get_cancellable (self->job));
  for (int left = GRACE_MILLISECONDS; left > 0; left -= REPORT_MILLISECONDS)
    if (g_poll (ends, 1, REPORT_MILLISECONDS) > 0)
      return NULL;
  _exit (EXIT_FAILURE);
}

gboolean
hv_child_answer (const char *path, const char *output, const HvLoadOptions *options, HvJob *job,
                 GError **error)
{
  Reporter reporter = {job, fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), eventfd (0, EFD_CLOEXEC)};
  g_autoptr (GPtrArray) consulted = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) failure = NULL;

  /* What a library prints must not get among the reports. */
  if (reporter.output < 0 || reporter.finished < 0 || dup2 (STDERR_FILENO, STDOUT_FILENO) < 0)
    return hv_fail_errno (error, path, "import");

  GThread *thread = g_thread_new ("reporter", report_until_finished, &reporter);
  hv_guard_start (path, hv_job_get_n_threads (job));
  hv_import_unchecked (path, output, options, job, consulted, &failure);
  hv_guard_stop ();
  eventfd_write (reporter.finished, 1);
  g_thread_join (thread);

  GByteArray *parcel = g_byte_array_new ();
  hv_parcel_put_string (parcel, "");
  hv_parcel_put_error (parcel, failure);
  for (guint i = 0; i < consulted->len; i++)
    hv_parcel_put_string (parcel, consulted->pdata[i]);
  return send_report (reporter.output, parcel) || hv_fail_errno (error, "standard output", "write");
}

static void
add_options (GStrvBuilder *words, const char *option, const char *const *values)
{
  for (; values != NULL && *values != NULL; values++)
    g_strv_builder_add_many (words, option, *values, NULL);
}

static GSubprocess *
spawn (const char *path, const char *output, const HvLoadOptions *options, HvJob *job, int stderr_file,
       GError **error)
{
  /* Inheriting lets GLib spawn without copying our memory's tables. */
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_INHERIT_FDS);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *jobs = g_strdup_printf ("-j%u", hv_job_get_n_threads (job));

  g_strv_builder_add_many (words, options->child_program, "serve", "--stdio", "--" HV_CHILD_OPTION, output,
                           jobs, NULL);
  add_options (words, "-I", options->include_dirs);
  add_options (words, "-R", options->replacements);
  add_options (words, "-S", options->structure_files);
  g_strv_builder_add_many (words, "--", path, NULL);
  g_subprocess_launcher_take_stderr_fd (launcher, fcntl (stderr_file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));

  g_auto (GStrv) argv = g_strv_builder_end (words);
  return g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, error);
}

static gboolean
receive (GInputStream *stream, void *out, gsize size, HvJob *job)
{
  gsize n_read = 0;

  return g_input_stream_read_all (stream, out, size, &n_read, hv_job_get_cancellable (job), NULL) &&
         n_read == size;
}

static void
show_progress (HvJob *job, const char *phase, HvCursor *parcel)
{
  double fraction;

  HV_TAKE (parcel, fraction);
  hv_job_begin (job, g_intern_string (phase), fraction >= 0 ? PROGRESS_STEPS : 0);
  hv_job_advance (job, fraction >= 0 ? (guint64) (fraction * PROGRESS_STEPS) : 0);
}

/* Whether the last report came. */
static gboolean
receive_reports (GInputStream *stream, HvJob *job, GPtrArray *consulted, GError **failure)
{
  for (guint32 size; receive (stream, &size, sizeof size, job) && size > 0 && size <= MAX_REPORT_SIZE;) {
    g_autofree guint8 *bytes = g_malloc (size);
    if (!receive (stream, bytes, size, job))
      break;

    HvCursor parcel = hv_cursor_le (bytes, size);
    const char *text = hv_parcel_take_string (&parcel);
    if (text != NULL && *text != '\0') {
      show_progress (job, text, &parcel);
      continue;
    }
    *failure = hv_parcel_take_error (&parcel);
    while ((text = hv_parcel_take_string (&parcel)) != NULL)
      g_ptr_array_add (consulted, g_strdup (text));
    return TRUE;
  }
  return FALSE;
}

static char *
dup_end_of_file (int fd)
{
  char *text = g_malloc0 (MAX_STDERR_SIZE + 1);
  off_t size = lseek (fd, 0, SEEK_END);

  if (pread (fd, text, MAX_STDERR_SIZE, MAX (size - MAX_STDERR_SIZE, 0)) < 0)
    *text = '\0';
  return text;
}

/* The child's last line is the guard's, unless it was killed or never started. */
static GError *
explain_end (GSubprocess *child, const char *path, char *said)
{
  const char *line_end = strrchr (g_strchomp (said), '\n');
  const char *line = line_end != NULL ? line_end + 1 : said;

  if (g_subprocess_get_if_signaled (child)) {
    int number = g_subprocess_get_term_sig (child);

    return g_error_new (HV_ERROR, HV_ERROR_IO, "%s: the import was ended by signal %d%s", path, number,
                        number == SIGKILL ? ", which the system sends when memory runs out" : "");
  }
  if (g_subprocess_get_exit_status (child) == EXIT_FAILURE && g_str_has_prefix (line, MESSAGE_PREFIX))
    return g_error_new_literal (HV_ERROR, HV_ERROR_CORRUPT, line + strlen (MESSAGE_PREFIX));
  return g_error_new (HV_ERROR, HV_ERROR_IO, "%s: the import ended with status %d: %s", path,
                      g_subprocess_get_exit_status (child), line);
}

/* NULL when all went well. */
static GError *
attend (GSubprocess *child, const char *path, HvJob *job, int stderr_file, GPtrArray *consulted)
{
  GError *failure = NULL;
  gboolean has_answered = receive_reports (g_subprocess_get_stdout_pipe (child), job, consulted, &failure);

  g_output_stream_close (g_subprocess_get_stdin_pipe (child), NULL, NULL);
  g_input_stream_close (g_subprocess_get_stdout_pipe (child), NULL, NULL);
  /* One that has answered only has to exit, and GLib reaps it. */
  if (!has_answered)
    g_subprocess_wait (child, NULL, NULL);

  g_autofree char *said = dup_end_of_file (stderr_file);
  if (has_answered)
    (void) hv_write_all (STDERR_FILENO, said, strlen (said));
  else if (hv_job_check (job, &failure))
    failure = explain_end (child, path, said);
  return failure;
}

gboolean
hv_child_import (const char *path, const char *output, const HvLoadOptions *options, HvJob *job,
                 GPtrArray *consulted, GError **error)
{
  int stderr_file = memfd_create ("stderr", MFD_CLOEXEC);
  if (stderr_file < 0)
    return hv_fail_errno (error, path, "start the import");

  GError *failure = NULL;
  g_autoptr (GSubprocess) child = spawn (path, output, options, job, stderr_file, &failure);

  if (child != NULL)
    failure = attend (child, path, job, stderr_file, consulted);
  else
    g_prefix_error (&failure, "%s: cannot start the import: ", path);
  close (stderr_file);
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}
