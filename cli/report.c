#include "cli/commands.h"
#include "cli/input.h"
#include "cli/report-tree.h"
#include "cli/statistics.h"

static void
print_heading (const HvTreeReport *self)
{
  static const char *const views[] = {"Top-down", "Bottom-up", "Flat"};
  g_autoptr (GString) text = g_string_new (views[self->view->view]);

  g_string_append (text, self->hot_path ? " hot path" : " view");
  if (self->view->metrics->len == 1)
    g_string_append_printf (text, " of %s",
                            hv_db_get_metrics (hv_profile_get_db (self->profile),
                                               NULL)[g_array_index (self->view->metrics, HvMetricId, 0)]
                                .name);
  hv_print_scope_heading (self->output, text->str, self->profile);
}

static gboolean
print_report (HvTreeReport *self, GError **error)
{
  if (!hv_view_options_resolve (self->view, self->profile, HV_DEFAULTS_OF_REPORT, error))
    return FALSE;
  hv_view_options_warn_of_blanks (self->view, self->profile);
  if (self->format == HV_FORMAT_TABLE)
    print_heading (self);
  return hv_print_tree_report (self, error);
}

static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvViewOptions) view = hv_view_options_new (parser, HV_TREE_VIEWS "|" HV_STATISTICS_VIEWS);
  g_autoptr (HvOutput) output = hv_output_new_stdout (cancellable);
  HvTreeReport self = {.min_percent = -1, .view = view, .output = output, .cancellable = cancellable};
  const HvOption options[] = {
      {"hot-path", 0, NULL, hv_option_flag, &self.hot_path, "only the path that most of the cost takes"},
      {"min-percent", 0, "P", hv_option_percent, &self.min_percent,
       "leave out smaller rows (in a table: 0.5)"},
      HV_FORMAT_OPTION (&self.format),
      {NULL},
  };

  hv_parser_add (parser, options);
  g_autoptr (HvStatistics) statistics = hv_statistics_new (parser);
  g_autoptr (HvInput) input = hv_input_new (parser, HV_INPUT_ALL, cancellable);
  const char *const *operands = hv_parser_run (parser, error);
  gboolean is_tree = view->view < HV_FIRST_STATISTICS_VIEW;

  if (operands == NULL || !hv_statistics_check (statistics, view, error))
    return FALSE;
  if (!is_tree && (self.hot_path || self.min_percent >= 0))
    return hv_fail_usage (error, "--hot-path and --min-percent are for --view top-down, bottom-up and flat");

  g_autoptr (HvDb) db = hv_input_open (input, operands[0], error);
  g_autoptr (HvProfile) profile = db != NULL ? hv_input_make_profile (input, db, error) : NULL;

  self.profile = statistics->profile = profile;
  statistics->format = self.format;
  statistics->output = output;
  statistics->cancellable = cancellable;
  return profile != NULL &&
         (is_tree ? print_report (&self, error) : hv_statistics_print (statistics, view, error)) &&
         hv_output_finish (output, error);
}

const HvCommand hv_report_command = {"report", "PATH", "Print a tree of costs, or a summary of a run", run};
