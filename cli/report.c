#include "base/error.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/report-table.h"
#include "cli/statistics.h"
#include "cli/terminal.h"
#include "cli/text-table.h"

#define DEFAULT_MIN_PERCENT 0.5

typedef struct {
  HvFormat format;
  gboolean hot_path;
  double min_percent;
  HvViewOptions *view;
  HvDb *db;
  HvProfile *profile;
  HvOutput *output;
  GCancellable *cancellable;
} Report;

static gboolean
adds_up (const Report *self, HvMetricId metric)
{
  return metric != HV_NONE && hv_db_get_metrics (self->db, NULL)[metric].aggregation == HV_AGGREGATE_SUM &&
         hv_profile_resolves (self->profile, metric);
}

/* In the flat view, below modules and files. */
static guint
get_function_depth (const Report *self)
{
  return 3 - self->view->group_by;
}

/* The columns that say which rows matter. A ratio or a maximum has no shares, so the default metric stands
 * in. */
static GArray *
choose_weights (const Report *self)
{
  GArray *weights = g_array_new (FALSE, FALSE, sizeof (HvColumn));
  /* A row's exclusive cost bounds that of the rows below it, unless those are callees or inner loops. */
  gboolean bounds = self->view->view == HV_VIEW_BOTTOM_UP ||
                    (self->view->view == HV_VIEW_FLAT && self->view->depth <= get_function_depth (self));
  HvColumn column = {.measure.flavour = bounds ? self->view->flavour : HV_INCLUSIVE};

  for (guint i = 0; i < self->view->metrics->len; i++) {
    column.measure.metric = g_array_index (self->view->metrics, HvMetricId, i);
    if (adds_up (self, column.measure.metric))
      g_array_append_val (weights, column);
  }
  column.measure.metric = hv_profile_get_default_metric (self->profile);
  if (weights->len == 0 && adds_up (self, column.measure.metric))
    g_array_append_val (weights, column);
  return weights;
}

static HvExcerpt *
make_excerpt (const Report *self, HvOutline *outline, const GArray *weights, GError **error)
{
  const HvColumn *columns = (const HvColumn *) weights->data;
  guint depth = self->view->depth;

  if (!self->hot_path)
    return hv_excerpt_new_by_share (outline, depth, columns, self->min_percent > 0 ? weights->len : 0,
                                    self->min_percent / 100, self->cancellable, error);
  if (weights->len > 0)
    return hv_excerpt_new_hot_path (outline, depth, columns[0].measure, self->cancellable, error);
  hv_fail (error, HV_ERROR_INVALID, "a hot path needs a metric whose values add up");
  return NULL;
}

static void
print_heading (const Report *self)
{
  static const char *const views[] = {"Top-down", "Bottom-up", "Flat"};
  g_autoptr (GString) text = g_string_new (views[self->view->view]);

  g_string_append (text, self->hot_path ? " hot path" : " view");
  if (self->view->metrics->len == 1)
    g_string_append_printf (
        text, " of %s",
        hv_db_get_metrics (self->db, NULL)[g_array_index (self->view->metrics, HvMetricId, 0)].name);
  hv_print_scope_heading (self->output, text->str, self->profile);
}

static void
print_footnote (const Report *self, const GArray *weights)
{
  const HvMeasure *first = &g_array_index (weights, HvColumn, 0).measure;
  g_autofree char *text = g_strdup_printf (
      "Rows below %s%% of %s%s are left out; --min-percent 0 shows all.",
      hv_format_exact (self->min_percent).text,
      weights->len > 1 ? "every metric" : hv_db_get_metrics (self->db, NULL)[first->metric].name,
      first->flavour == HV_EXCLUSIVE ? " (exclusive)" : "");

  hv_append_paragraph (g_string_append_c (hv_output_get_buffer (self->output), '\n'), text);
}

static gboolean
print_excerpt (const Report *self, GError **error)
{
  const HvViewSpec *spec = &self->view->spec;
  g_autoptr (GArray) weights = choose_weights (self);
  g_autoptr (HvOutline) outline = hv_view_spec_make_outline (spec, self->profile, self->cancellable, error);
  g_autoptr (HvExcerpt) excerpt = outline != NULL ? make_excerpt (self, outline, weights, error) : NULL;
  if (excerpt == NULL)
    return FALSE;

  if (self->format != HV_FORMAT_TABLE) {
    g_autoptr (HvViewWriter) writer =
        hv_view_writer_new (self->db, spec, hv_format_to_records (self->format), self->output);

    if (!hv_excerpt_walk (excerpt, outline, spec->columns, spec->n_columns, hv_view_writer_add_page, writer,
                          self->cancellable, error))
      return FALSE;
    hv_view_writer_end (writer);
    return TRUE;
  }

  print_heading (self);
  if (!hv_print_report_table (self->db, self->view, outline, excerpt, self->output, self->cancellable, error))
    return FALSE;
  if (excerpt->has_left_out && !self->hot_path)
    print_footnote (self, weights);
  return TRUE;
}

static gboolean
print_report (Report *self, GError **error)
{
  if (!hv_view_options_resolve (self->view, self->profile, HV_DEFAULTS_OF_REPORT, error))
    return FALSE;
  hv_view_options_warn_of_blanks (self->view, self->profile);
  if (self->min_percent < 0)
    self->min_percent = self->format == HV_FORMAT_TABLE ? DEFAULT_MIN_PERCENT : 0;
  /* The lines of the costliest function would push the second one off the screen. */
  if (self->format == HV_FORMAT_TABLE && self->view->view == HV_VIEW_FLAT && !self->hot_path &&
      self->view->depth == G_MAXUINT)
    self->view->depth = get_function_depth (self);
  if (self->format == HV_FORMAT_TABLE || self->hot_path || self->min_percent > 0)
    return print_excerpt (self, error);
  return hv_export_view (self->profile, &self->view->spec, hv_format_to_records (self->format), self->output,
                         self->cancellable, error);
}

static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvViewOptions) view = hv_view_options_new (parser, HV_TREE_VIEWS "|" HV_STATISTICS_VIEWS);
  g_autoptr (HvOutput) output = hv_output_new_stdout (cancellable);
  Report self = {.min_percent = -1, .view = view, .output = output, .cancellable = cancellable};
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

  self.db = db;
  self.profile = statistics->profile = profile;
  statistics->format = self.format;
  statistics->output = output;
  statistics->cancellable = cancellable;
  return profile != NULL &&
         (is_tree ? print_report (&self, error) : hv_statistics_print (statistics, view, error)) &&
         hv_output_finish (output, error);
}

const HvCommand hv_report_command = {"report", "PATH", "Print a tree of costs, or a summary of a run", run};
