#include "base/error.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/procedures.h"
#include "loader/child.h"
#include "remote/server.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib-unix.h>
#include <unistd.h>

#define THIS_PROGRAM "/proc/self/exe"

/* Whatever a library prints from now on goes to stderr, and cannot get into the stream. */
static GIOStream *
take_stdio (GError **error)
{
  int output = fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

  if (output < 0 || dup2 (STDERR_FILENO, STDOUT_FILENO) < 0) {
    hv_fail_errno (error, "standard output", "write");
    return NULL;
  }

  g_autoptr (GInputStream) in = g_unix_input_stream_new (STDIN_FILENO, FALSE);
  g_autoptr (GOutputStream) out = g_unix_output_stream_new (output, TRUE);
  /* A write that waited would keep cancellations from being read. */
  return g_unix_set_fd_nonblocking (output, TRUE, error) ? g_simple_io_stream_new (in, out) : NULL;
}

static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  gboolean on_stdio = FALSE;
  const char *output = NULL;
  const HvOption options[] = {
      {"stdio", 0, NULL, hv_option_flag, &on_stdio, "talk on standard input and output (required)"},
      {HV_CHILD_OPTION, 0, "FILE", hv_option_text, &output, "only import, as the window's child process"},
      {NULL},
  };

  hv_parser_add (parser, options);
  g_autoptr (HvInput) input = hv_input_new (parser, HV_INPUT_PLAIN, cancellable);
  const char *const *operands = hv_parser_run (parser, error);
  if (operands == NULL)
    return FALSE;
  if (!on_stdio || isatty (STDOUT_FILENO))
    return hv_fail_usage (error,
                          "'hpcview ssh://HOST/PATH' runs this on the host, with --stdio; it opens no port");

  HvRemoteOptions given = hv_input_get_options (input);
  if (output != NULL) {
    g_autoptr (HvJob) job = hv_job_new (given.n_threads, cancellable);

    return hv_child_answer (operands[0], output, &given.load, job, error);
  }

  g_autoptr (GIOStream) stream = take_stdio (error);
  given.load.child_program = access (THIS_PROGRAM, X_OK) == 0 ? THIS_PROGRAM : NULL;
  return stream != NULL && hv_serve (stream, &(HvServerSetup){operands[0], given.load, given.n_threads},
                                     hv_procedures, cancellable, error);
}

const HvCommand hv_serve_command = {"serve", "PATH", "Answer a window on another computer, through ssh", run};
