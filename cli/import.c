#include "cli/commands.h"
#include "cli/input.h"

static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  const char *output = NULL;
  const HvOption options[] = {
      {"output", 'o', "FILE.hpcdb", hv_option_text, &output, "the database to write (required)"},
      {NULL},
  };

  hv_parser_add (parser, options);
  g_autoptr (HvInput) input = hv_input_new (parser, HV_INPUT_PLAIN, cancellable);
  const char *const *paths = hv_parser_run (parser, error);
  if (paths == NULL)
    return FALSE;
  if (output == NULL || g_str_equal (output, "-"))
    return hv_fail_usage (error, "name the database to write: -o FILE.hpcdb");
  return hv_input_import (input, paths, output, error);
}

const HvCommand hv_import_command = {"import", "PATH...", "Convert a run into a database file", run};
