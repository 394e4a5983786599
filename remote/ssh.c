#include "remote/ssh.h"

#include "base/error.h"
#include "remote/protocol.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_NOISE 65536
#define MAX_QUOTED_LENGTH 160
#define MAX_QUOTED_LINES 3
#define EXIT_WAIT_MS 1000
/* How a shell says that a command cannot be run, and that there is none. */
#define STATUS_NOT_EXECUTABLE 126
#define STATUS_NOT_FOUND 127

struct _HvSsh {
  GSubprocess *process;
  GSocketConnection *stream;
  int log; /* its standard error: a file, which never fills up and needs no reader */
  char *noise;
};

void
hv_ssh_free (HvSsh *self)
{
  if (self->stream != NULL)
    g_socket_shutdown (g_socket_connection_get_socket (self->stream), TRUE, TRUE, NULL);
  if (self->process != NULL)
    g_subprocess_send_signal (self->process, SIGTERM);
  if (self->log >= 0)
    close (self->log);
  g_clear_object (&self->stream);
  g_clear_object (&self->process);
  g_free (self->noise);
  g_free (self);
}

GIOStream *
hv_ssh_get_stream (HvSsh *self)
{
  return G_IO_STREAM (self->stream);
}

const char *
hv_ssh_get_noise (HvSsh *self)
{
  return self->noise;
}

/* Text from the host, fit for a message and for a terminal. */
static char *
dup_quotable (const char *line)
{
  g_autofree char *valid = g_utf8_make_valid (line, -1);

  for (char *at = valid; *at != '\0'; at++)
    *at = g_ascii_iscntrl (*at) ? ' ' : *at;
  g_strstrip (valid);
  return g_utf8_substring (valid, 0, MIN (g_utf8_strlen (valid, -1), MAX_QUOTED_LENGTH));
}

static char *
dup_last_words (HvSsh *self)
{
  char tail[2048] = "";
  struct stat status;
  GString *words = g_string_new (NULL);

  if (fstat (self->log, &status) != 0 ||
      pread (self->log, tail, sizeof tail - 1, MAX (status.st_size - (off_t) (sizeof tail - 1), 0)) < 0)
    return g_string_free (words, FALSE);

  g_auto (GStrv) lines = g_strsplit (tail, "\n", -1);
  for (guint i = g_strv_length (lines), n = 0; i-- > 0 && n < MAX_QUOTED_LINES;) {
    g_autofree char *line = dup_quotable (lines[i]);

    if (*line != '\0')
      g_string_prepend (g_string_prepend (words, n++ > 0 ? " " : ""), line);
  }
  return g_string_free (words, FALSE);
}

/* Its exit status; -1 when it goes on, or was killed. */
static int
wait_for_exit (HvSsh *self)
{
  for (guint waited = 0; g_subprocess_get_identifier (self->process) != NULL; waited += 10) {
    if (waited >= EXIT_WAIT_MS)
      return -1;
    g_usleep (10 * G_TIME_SPAN_MILLISECOND);
  }
  return g_subprocess_get_if_exited (self->process) ? g_subprocess_get_exit_status (self->process) : -1;
}

/* While ssh lives, the stream can only have failed by what was in it. */
char *
hv_ssh_dup_cause (HvSsh *self)
{
  wait_for_exit (self);
  if (g_subprocess_get_identifier (self->process) != NULL)
    return g_strdup (
        "another program, such as one that a login script started, printed into hpcview's stream");

  g_autofree char *words = dup_last_words (self);
  return *words != '\0' ? g_steal_pointer (&words) : g_strdup ("ssh or the remote hpcview has ended");
}

static gboolean
fail_without_greeting (HvSsh *self, const char *host, GError **error)
{
  int status = wait_for_exit (self);
  g_autofree char *words = dup_last_words (self);

  if (status == STATUS_NOT_FOUND || status == STATUS_NOT_EXECUTABLE)
    return hv_fail (
        error, HV_ERROR_IO,
        "%s: cannot start hpcview there; give its path with --remote-program, or in Open Remote (%s)", host,
        words);
  if (*words != '\0')
    return hv_fail (error, HV_ERROR_IO, "%s: cannot connect: %s", host, words);
  if (self->noise != NULL)
    return hv_fail (error, HV_ERROR_IO,
                    "%s: hpcview did not start; a login script or another program printed “%s”", host,
                    self->noise);
  return hv_fail (error, HV_ERROR_IO, "%s: cannot connect: ssh ended without a word", host);
}

static gboolean
check_version (const char *theirs, const char *host, GError **error)
{
  g_autofree char *version = dup_quotable (theirs);

  return g_str_equal (version, HV_REMOTE_VERSION) ||
         hv_fail (error, HV_ERROR_UNSUPPORTED,
                  "%s: hpcview there is version %s, and this one is %s; both must be the same", host, version,
                  HV_REMOTE_VERSION);
}

static void
keep_noise (HvSsh *self, const char *line)
{
  g_autofree char *text = dup_quotable (line);

  if (self->noise == NULL && *text != '\0')
    self->noise = g_steal_pointer (&text);
}

/* Byte by byte, since what follows it is D-Bus's. Noise need not end its last line. */
static gboolean
read_greeting (HvSsh *self, const char *host, GCancellable *cancellable, GError **error)
{
  GInputStream *input = g_io_stream_get_input_stream (G_IO_STREAM (self->stream));
  g_autoptr (GString) line = g_string_new (NULL);
  char byte;

  for (guint n = 0; n < MAX_NOISE && g_input_stream_read (input, &byte, 1, cancellable, NULL) == 1; n++) {
    if (byte != '\n') {
      g_string_append_c (line, byte != '\0' ? byte : ' ');
      continue;
    }

    char *greeting = strstr (line->str, HV_GREETING);
    if (greeting != NULL)
      *greeting = '\0';
    keep_noise (self, line->str);
    if (greeting != NULL)
      return check_version (greeting + strlen (HV_GREETING), host, error);
    g_string_truncate (line, 0);
  }
  keep_noise (self, line->str);
  return !g_cancellable_set_error_if_cancelled (cancellable, error) &&
         fail_without_greeting (self, host, error);
}

/* A subcommand blocks the signals that end it. ssh would inherit that, and outlive us at a prompt. */
static void
unblock_signals (G_GNUC_UNUSED gpointer data)
{
  sigset_t none;

  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
}

/* On a socket pair, unlike a pipe, writing to a process that has gone raises no signal. */
static gboolean
spawn (HvSsh *self, const char *const *command, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  int ends[2];

  if (self->log < 0 || socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return hv_fail_errno (error, command[0], "run");
  g_subprocess_launcher_set_child_setup (launcher, unblock_signals, NULL, NULL);
  g_subprocess_launcher_take_stdin_fd (launcher, ends[1]);
  g_subprocess_launcher_take_stdout_fd (launcher, fcntl (ends[1], F_DUPFD_CLOEXEC, 0));
  g_subprocess_launcher_take_stderr_fd (launcher, fcntl (self->log, F_DUPFD_CLOEXEC, 0));

  g_autoptr (GSocket) socket = g_socket_new_from_fd (ends[0], error);
  if (socket == NULL)
    return FALSE;
  self->stream = g_socket_connection_factory_create_connection (socket);
  self->process = g_subprocess_launcher_spawnv (launcher, command, error);
  return self->process != NULL;
}

HvSsh *
hv_ssh_start (const char *const *command, const char *host, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvSsh) self = g_new0 (HvSsh, 1);

  self->log = memfd_create ("ssh-log", MFD_CLOEXEC);
  return spawn (self, command, error) && read_greeting (self, host, cancellable, error)
             ? g_steal_pointer (&self)
             : NULL;
}
