#include "cli/import.h"

#include "cli/commands.h"
#include "cli/input.h"

gboolean
hv_run_import (HvParser *parser, HvTeam *team, GCancellable *cancellable, GError **error)
{
  const char *output = NULL;
  const HvOption options[] = {
      {"output", 'o', "FILE.hpcdb", hv_option_text, &output, "the database to write (required)"},
      {NULL},
  };

  hv_parser_add (parser, options);
  g_autoptr (HvInput) input = hv_input_new (parser, HV_INPUT_PLAIN, cancellable);
  hv_input_offer_analysis (input);
  if (team != NULL)
    hv_input_set_team (input, team);

  const char *const *paths = hv_parser_run (parser, error);
  if (paths == NULL)
    return FALSE;
  if (output == NULL || g_str_equal (output, "-"))
    return hv_fail_usage (error, "name the database to write: -o FILE.hpcdb");
  return hv_input_import (input, paths, output, error);
}

static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  return hv_run_import (parser, NULL, cancellable, error);
}

const HvCommand hv_import_command = {"import", "PATH...", "Convert a run into a database file", run};
