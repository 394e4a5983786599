#include "importers/perf/tool.h"

#include "base/error.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_MESSAGE_SIZE 1500

struct _HvPerfCall {
  char *subject;
  HvJob *job;
  GCancellable *cancellable;
  gulong handler;
  GPid pid; /* 0 once it has ended */
  int input, output;
  int messages; /* a file, on which it never has to wait */
};

gboolean
hv_perf_check_installed (GError **error)
{
  g_autofree char *perf = g_find_program_in_path ("perf");

  return perf != NULL ||
         hv_fail (error, HV_ERROR_UNSUPPORTED,
                  "perf is not installed, or not on the PATH; its package is linux-perf on Debian, "
                  "linux-tools-generic on Ubuntu, and perf on Red Hat and SUSE");
}

static void
set_up_child (G_GNUC_UNUSED gpointer data)
{
  sigset_t none;

  setpgid (0, 0);
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
}

static void
stop (G_GNUC_UNUSED GCancellable *cancellable, gpointer call)
{
  kill (((const HvPerfCall *) call)->pid, SIGKILL);
}

/* perf would otherwise translate, fetch debug files over the network, and load what is meant for the program.
 */
static GStrv
make_environment (void)
{
  GStrv environment = g_environ_setenv (g_get_environ (), "LC_ALL", "C", TRUE);

  return g_environ_unsetenv (g_environ_setenv (environment, "DEBUGINFOD_URLS", "", TRUE), "LD_PRELOAD");
}

static gboolean
spawn (HvPerfCall *self, const char *const *arguments, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) environment = make_environment ();
  int input[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) != 0)
    return hv_fail_errno (error, "perf", "run");
  self->input = input[0];
  g_strv_builder_add (builder, "perf");
  g_strv_builder_addv (builder, (const char **) arguments);

  g_auto (GStrv) argv = g_strv_builder_end (builder);
  gboolean ok = g_spawn_async_with_pipes_and_fds (
      NULL, (const char *const *) argv, (const char *const *) environment,
      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, set_up_child, NULL, input[1],
      -1, self->messages, NULL, NULL, 0, &self->pid, NULL, &self->output, NULL, error);
  close (input[1]);
  return ok;
}

HvPerfCall *
hv_perf_call_start (const char *const *arguments, const char *subject, HvJob *job, GError **error)
{
  g_autoptr (HvPerfCall) self = g_new (HvPerfCall, 1);

  *self = (HvPerfCall){g_strdup (subject), job,          hv_job_get_cancellable (job),
                       .input = -1,        .output = -1, .messages = memfd_create ("perf", MFD_CLOEXEC)};
  if (!hv_perf_check_installed (error) || !spawn (self, arguments, error)) {
    g_prefix_error (error, "%s: ", subject);
    return NULL;
  }
  if (self->cancellable != NULL)
    self->handler = g_cancellable_connect (self->cancellable, G_CALLBACK (stop), self, NULL);
  return g_steal_pointer (&self);
}

HvPerfCall *
hv_perf_call_start_script (const char *path, const char *fields, const char *subject, HvJob *job,
                           GError **error)
{
  const char *const arguments[] = {"script",
                                   "--force",
                                   "--header",
                                   "--ns",
                                   "--no-inline",
                                   "--no-demangle",
                                   "--max-stack=2048",
                                   "--show-lost-events",
                                   "-F",
                                   fields,
                                   "-i",
                                   path,
                                   NULL};

  return hv_perf_call_start (arguments, subject, job, error);
}

static void
close_fd (int fd)
{
  if (fd >= 0)
    close (fd);
}

/* Its id is freed only once nothing can send it a signal. */
static int
reap (HvPerfCall *self)
{
  siginfo_t info;
  int status = 0;

  while (waitid (P_PID, (id_t) self->pid, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR)
    continue;
  if (self->handler != 0)
    g_cancellable_disconnect (self->cancellable, self->handler);
  waitpid (self->pid, &status, 0);
  self->pid = 0;
  return status;
}

void
hv_perf_call_free (HvPerfCall *self)
{
  if (self->pid != 0) {
    stop (NULL, self);
    reap (self);
  }
  close_fd (self->input);
  close_fd (self->output);
  close_fd (self->messages);
  g_free (self->subject);
  g_free (self);
}

int
hv_perf_call_get_input (const HvPerfCall *self)
{
  return self->input;
}

int
hv_perf_call_get_output (const HvPerfCall *self)
{
  return self->output;
}

/* On one line, and without the usage that perf adds. */
static char *
dup_messages (const HvPerfCall *self)
{
  char text[MAX_MESSAGE_SIZE + 1] = {0};
  GString *line = g_string_new (NULL);
  char *usage = pread (self->messages, text, MAX_MESSAGE_SIZE, 0) > 0 ? strstr (text, "Usage:") : NULL;

  if (usage != NULL)
    *usage = '\0';
  for (char *rest = text, *word; (word = strsep (&rest, " \t\n")) != NULL;)
    if (*word != '\0' && !g_str_equal (word, "\\___"))
      g_string_append_printf (line, "%s%s", line->len > 0 ? " " : "", word);
  if (g_str_has_suffix (line->str, "."))
    g_string_truncate (line, line->len - 1);
  return g_string_free (line, FALSE);
}

gboolean
hv_perf_call_finish (HvPerfCall *self, GError **error)
{
  shutdown (self->input, SHUT_WR);

  int status = reap (self);
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  if (status == 0)
    return TRUE;

  g_autofree char *messages = dup_messages (self);
  return hv_fail (error, HV_ERROR_IO, "%s: perf failed: %s", self->subject,
                  *messages != '\0'      ? messages
                  : WIFSIGNALED (status) ? g_strsignal (WTERMSIG (status))
                                         : "it gave no reason");
}

gboolean
hv_perf_call_read (HvPerfCall *self, HvPerfTextFunc func, gpointer data, GError **error)
{
  g_autoptr (HvText) text = hv_text_open_pipe (self->output, self->subject, self->job, error);

  return text != NULL && func (text, data, error) && hv_perf_call_finish (self, error);
}

gboolean
hv_perf_read (const char *const *arguments, const char *subject, HvPerfTextFunc func, gpointer data,
              HvJob *job, GError **error)
{
  g_autoptr (HvPerfCall) call = hv_perf_call_start (arguments, subject, job, error);

  return call != NULL && hv_perf_call_read (call, func, data, error);
}
