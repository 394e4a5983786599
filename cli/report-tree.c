#include "cli/report-tree.h"

#include "base/error.h"
#include "cli/report-table.h"
#include "cli/terminal.h"
#include "db/comparison/comparison.h"
#include "db/outline/caveat.h"

static gboolean
adds_up (const HvTreeReport *self, HvMetricId metric)
{
  return metric != HV_NONE &&
         hv_db_get_metrics (hv_profile_get_db (self->profile), NULL)[metric].aggregation ==
             HV_AGGREGATE_SUM &&
         hv_profile_resolves (self->profile, metric);
}

/* In the flat view, below modules and files. */
static guint
get_function_depth (const HvTreeReport *self)
{
  return 3 - self->view->group_by;
}

/* Changes may cancel out in a row whose children have large ones, so the costs themselves count too. */
static void
add_weight (const HvTreeReport *self, HvColumn column, GArray *weights)
{
  HvChange change = hv_db_get_change (hv_profile_get_db (self->profile), column.measure.metric);

  g_array_append_val (weights, column);
  for (guint i = 0; change.role == HV_ROLE_DIFFERENCE && i < 2; i++) {
    column.measure.metric = i == 0 ? change.before : change.after;
    g_array_append_val (weights, column);
  }
}

/* The columns that say which rows matter. A ratio or a maximum has no shares, so the default metric stands
 * in. */
static GArray *
choose_weights (const HvTreeReport *self)
{
  GArray *weights = g_array_new (FALSE, FALSE, sizeof (HvColumn));
  /* A row's exclusive cost bounds that of the rows below it, unless those are callees or inner loops. */
  gboolean bounds = self->view->view == HV_VIEW_BOTTOM_UP ||
                    (self->view->view == HV_VIEW_FLAT && self->view->depth <= get_function_depth (self));
  HvColumn column = {.measure.flavour = bounds ? self->view->flavour : HV_INCLUSIVE};

  for (guint i = 0; i < self->view->metrics->len; i++) {
    column.measure.metric = g_array_index (self->view->metrics, HvMetricId, i);
    if (adds_up (self, column.measure.metric))
      add_weight (self, column, weights);
  }
  column.measure.metric = hv_profile_get_default_metric (self->profile);
  if (weights->len == 0 && adds_up (self, column.measure.metric))
    add_weight (self, column, weights);
  return weights;
}

static HvExcerpt *
make_excerpt (const HvTreeReport *self, HvOutline *outline, const GArray *weights, GError **error)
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
print_footnote (const HvTreeReport *self, const GArray *weights)
{
  HvDb *db = hv_profile_get_db (self->profile);
  const HvMeasure *first = &g_array_index (weights, HvColumn, 0).measure;
  const char *all = hv_db_count_compared_runs (db) > 0 ? "every run" : "every metric";
  g_autofree char *text =
      g_strdup_printf ("Rows below %s%% of %s%s are left out; --min-percent 0 shows all.",
                       hv_format_exact (self->min_percent).text,
                       weights->len > 1 ? all : hv_db_get_metrics (db, NULL)[first->metric].name,
                       first->flavour == HV_EXCLUSIVE ? " (exclusive)" : "");

  hv_append_paragraph (g_string_append_c (hv_output_get_buffer (self->output), '\n'), text);
}

static gboolean
print_excerpt (const HvTreeReport *self, GError **error)
{
  const HvViewSpec *spec = &self->view->spec;
  g_autoptr (GArray) weights = choose_weights (self);
  g_autoptr (HvOutline) outline = hv_view_spec_make_outline (spec, self->profile, self->cancellable, error);
  g_autoptr (HvExcerpt) excerpt = outline != NULL ? make_excerpt (self, outline, weights, error) : NULL;
  if (excerpt == NULL)
    return FALSE;

  if (self->format != HV_FORMAT_TABLE) {
    g_autoptr (HvViewWriter) writer = hv_view_writer_new (hv_profile_get_db (self->profile), spec,
                                                          hv_format_to_records (self->format), self->output);

    if (!hv_excerpt_walk (excerpt, outline, spec->columns, spec->n_columns, hv_view_writer_add_page, writer,
                          self->cancellable, error))
      return FALSE;
    hv_view_writer_end (writer);
    return TRUE;
  }

  if (!hv_print_report_table (hv_profile_get_db (self->profile), self->view, outline, excerpt, self->output,
                              self->cancellable, error))
    return FALSE;
  if (excerpt->has_left_out && !self->hot_path)
    print_footnote (self, weights);
  return TRUE;
}

/* Above a table; beside records, which must stay what they are, only an estimate is worth a warning. */
static void
print_caveat (const HvTreeReport *self)
{
  HvDb *db = hv_profile_get_db (self->profile);
  const char *caveat = hv_outline_get_caveat (db, self->view->view);

  if (caveat != NULL && self->format == HV_FORMAT_TABLE) {
    hv_append_paragraph (hv_output_get_buffer (self->output), caveat);
    g_string_append_c (hv_output_get_buffer (self->output), '\n');
  } else if (caveat != NULL && hv_db_get_call_paths (db) == HV_PATHS_ESTIMATED) {
    hv_say ("warning: %s", caveat);
  }
}

gboolean
hv_print_tree_report (HvTreeReport *self, GError **error)
{
  print_caveat (self);
  if (self->min_percent < 0)
    self->min_percent = self->format == HV_FORMAT_TABLE ? HV_DEFAULT_MIN_PERCENT : 0;
  /* The lines of the costliest function would push the second one off the screen. */
  if (self->format == HV_FORMAT_TABLE && self->view->view == HV_VIEW_FLAT && !self->hot_path &&
      self->view->depth == G_MAXUINT)
    self->view->depth = get_function_depth (self);
  if (self->format == HV_FORMAT_TABLE || self->hot_path || self->min_percent > 0)
    return print_excerpt (self, error);
  return hv_export_view (self->profile, &self->view->spec, hv_format_to_records (self->format), self->output,
                         self->cancellable, error);
}
