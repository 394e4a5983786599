#include "record/program.h"

#include "base/error.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_MICROSECONDS 5000
#define NOT_RUN 127
#define SIGNAL_STATUS 128

struct _HvProgram {
  char *name;
  GPid pid;
  int gate; /* a byte through it releases the process, which answers with errno if it cannot start */
};

char *
hv_program_dup_path (const char *name, GError **error)
{
  char *path = strchr (name, '/') != NULL ? g_strdup (name) : g_find_program_in_path (name);

  if (path == NULL && g_file_test (name, G_FILE_TEST_IS_REGULAR))
    path = g_build_filename (".", name, NULL);
  if (path == NULL)
    hv_fail (error, HV_ERROR_IO, "%s: cannot run: there is no such program on the PATH", name);
  else if (access (path, X_OK) != 0 && !hv_fail_errno (error, name, "run"))
    g_clear_pointer (&path, g_free);
  return path;
}

static G_NORETURN void
run_child (const char *path, const char *const *command, int gate)
{
  sigset_t none;
  char go;

  signal (SIGPIPE, SIG_DFL);
  signal (SIGXFSZ, SIG_DFL);
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  if (read (gate, &go, 1) == 1) {
    execvp (path, (char *const *) command);

    int cause = errno;
    send (gate, &cause, sizeof cause, MSG_NOSIGNAL);
  }
  _exit (NOT_RUN);
}

HvProgram *
hv_program_new (const char *const *command, GError **error)
{
  g_autofree char *path = hv_program_dup_path (command[0], error);
  int gate[2];

  if (path == NULL)
    return NULL;
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) != 0) {
    hv_fail_errno (error, command[0], "run");
    return NULL;
  }

  pid_t pid = fork ();
  if (pid == 0) {
    close (gate[0]);
    run_child (path, command, gate[1]);
  }
  if (pid < 0) {
    hv_fail_errno (error, command[0], "run");
    close (gate[0]);
  }
  close (gate[1]);
  return pid > 0 ? g_memdup2 (&(HvProgram){g_strdup (command[0]), pid, gate[0]}, sizeof (HvProgram)) : NULL;
}

void
hv_program_free (HvProgram *self)
{
  close (self->gate);
  waitpid (self->pid, NULL, 0);
  g_free (self->name);
  g_free (self);
}

GPid
hv_program_get_pid (const HvProgram *self)
{
  return self->pid;
}

gboolean
hv_program_release (HvProgram *self, GError **error)
{
  int cause;

  if (send (self->gate, "", 1, MSG_NOSIGNAL) != 1)
    return hv_fail_errno (error, self->name, "run");
  if (read (self->gate, &cause, sizeof cause) != sizeof cause)
    return TRUE;
  errno = cause;
  return hv_fail_errno (error, self->name, "run");
}

static siginfo_t
look (const HvProgram *self, int options)
{
  siginfo_t info = {0};

  while (waitid (P_PID, (id_t) self->pid, &info, WEXITED | WNOWAIT | options) != 0 && errno == EINTR)
    continue;
  return info;
}

void
hv_program_wait_for (HvProgram *self, gint64 ns)
{
  gint64 deadline = g_get_monotonic_time () + ns / 1000;

  for (gint64 left; (left = deadline - g_get_monotonic_time ()) > 0 && look (self, WNOHANG).si_pid == 0;)
    g_usleep ((gulong) MIN (left, POLL_MICROSECONDS));
}

int
hv_program_wait (HvProgram *self)
{
  siginfo_t info = look (self, 0);

  return info.si_code == CLD_EXITED ? info.si_status : SIGNAL_STATUS + info.si_status;
}
