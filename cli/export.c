#include "cli/commands.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "cli/view-options.h"
#include "remote/exports.h"

static gboolean
write_export (HvProfile *profile, HvExportFormat format, HvViewOptions *view, const char *path,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);

  if (!hv_view_options_resolve (view, profile, HV_DEFAULTS_OF_EXPORT, error))
    return FALSE;
  if (format == HV_EXPORT_CSV)
    hv_view_options_warn_of_blanks (view, profile);

  HvExportSpec spec = {.format = format,
                       .metrics = (const HvMetricId *) view->metrics->data,
                       .n_metrics = view->metric_names != NULL ? view->metrics->len : 0,
                       .view = view->spec};
  if (!hv_fetch_export (profile, &spec, path, warnings, cancellable, error))
    return FALSE;
  for (guint i = 0; i < warnings->len; i++)
    hv_say ("warning: %s", (const char *) warnings->pdata[i]);
  return TRUE;
}

static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  guint format = G_MAXUINT;
  const char *path = NULL;
  const HvOption options[] = {
      {"output", 'o', "FILE", hv_option_text, &path, "the file to write, or - for stdout (required)"},
      {"format", 0, "csv|callgrind|folded|chrome", hv_option_choice, &format,
       "what to write (default: csv; for a .json file, chrome)"},
      {NULL},
  };

  hv_parser_add (parser, options);
  g_autoptr (HvViewOptions) view = hv_view_options_new (parser, HV_TREE_VIEWS);
  g_autoptr (HvInput) input = hv_input_new (parser, HV_INPUT_ALL | HV_INPUT_REMOTE, cancellable);
  const char *const *operands = hv_parser_run (parser, error);
  if (operands == NULL)
    return FALSE;
  if (path == NULL)
    return hv_fail_usage (error, "name the file to write: -o FILE, or -o - for stdout");
  if (format == G_MAXUINT)
    format = g_str_has_suffix (path, ".json") ? HV_EXPORT_CHROME : HV_EXPORT_CSV;
  if (format != HV_EXPORT_CSV && hv_view_options_shape_rows (view))
    return hv_fail_usage (error, "--view, --depth, --group-by, --stats and --sort are for --format csv");
  if (format == HV_EXPORT_CHROME && view->metric_names != NULL)
    return hv_fail_usage (error, "--format chrome takes no --metric");

  gboolean wants_all =
      view->metric_names == NULL && (format == HV_EXPORT_CSV || format == HV_EXPORT_CALLGRIND);
  g_autoptr (HvDb) db = (wants_all ? hv_input_open_analysed : hv_input_open) (input, operands[0], error);
  g_autoptr (HvProfile) profile = db != NULL ? hv_input_make_profile (input, db, error) : NULL;
  return profile != NULL && write_export (profile, format, view, path, cancellable, error);
}

const HvCommand hv_export_command = {"export", "PATH",
                                     "Write CSV, callgrind, folded stacks or a Chrome trace", run};
