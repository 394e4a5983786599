/* `hpcview import` on all ranks of an MPI job. Rank 0 reads the arguments, speaks, and gives the exit status.
 */
#include "cli/commands.h"
#include "cli/import.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "loader/helpers.h"
#include "loader/output.h"
#include "mpi/world.h"

#include <stdlib.h>

#define EXIT_USAGE 2
#define COMMAND "mpirun -n N hpcview-mpi"

static gboolean
print_answer (const char *answer, GError **error)
{
  g_autoptr (HvOutput) output = hv_output_new_stdout (NULL);
  GString *text = g_string_append (hv_output_get_buffer (output), answer);

  g_string_replace (text, "Usage: hpcview", "Usage: " COMMAND, 1);
  return hv_output_finish (output, error);
}

static gboolean
lead (HvTeam *team, int argc, char **argv, GCancellable *cancellable, GError **error)
{
  const HvCommand *command = &hv_import_command;
  const char *word = argc > 1 ? argv[1] : "";
  g_autoptr (GError) failure = NULL;

  if (g_str_equal (word, "--help") || g_str_equal (word, "-h") || g_str_equal (word, "--version"))
    argv[0] = (char *) command->name;
  else if (g_str_equal (word, command->name))
    argc--, argv++;
  else
    return hv_fail_usage (error, "hpcview-mpi has one command: " COMMAND " import PATH... -o FILE.hpcdb");

  g_autoptr (HvParser) parser = hv_parser_new (command->operands, command->summary, argc, argv);
  if (hv_run_import (parser, team, cancellable, &failure))
    return TRUE;
  if (g_error_matches (failure, HV_USAGE_ERROR, HV_USAGE_ANSWERED))
    return print_answer (failure->message, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static int
report (const GError *error)
{
  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    hv_say ("%s", error->message);
  return error->domain == HV_USAGE_ERROR ? EXIT_USAGE : EXIT_FAILURE;
}

int
main (int argc, char **argv)
{
  /* First, so that MPI's threads leave the signals to it. */
  GCancellable *cancellable = hv_signals_watch ();
  HvTeam *team = hv_world_start (&argc, &argv, cancellable);
  g_autoptr (GError) own = NULL;

  if (!hv_team_leads (team))
    hv_help (team, cancellable, &own);
  else if (lead (team, argc, argv, cancellable, &own))
    hv_dismiss_helpers (team, &own);

  g_autoptr (GError) error = hv_world_conclude (team, own);
  int status = error != NULL && hv_team_leads (team) ? report (error) : EXIT_SUCCESS;

  hv_world_stop (team);
  return status;
}
