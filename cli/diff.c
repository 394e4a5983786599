#include "base/error.h"
#include "cli/commands.h"
#include "cli/diff-scaling.h"
#include "cli/input.h"
#include "cli/report-tree.h"
#include "cli/terminal.h"

#include <math.h>

/* A run that is worse by exactly the limit passes, whatever the rounding. */
#define TOLERANCE 1e-9

/* The values of --view after those of HvTreeView. */
#define VIEWS HV_TREE_VIEWS "|strong-scaling|weak-scaling"
#define FIRST_SCALING_VIEW (HV_VIEW_FLAT + 1)

typedef struct {
  HvViewOptions *view;
  HvFormat format;
  double min_percent, limit; /* negative when not given */
  const char *output_path;
  const char *sizes_text;
  guint32 sizes[HV_MAX_COMPARED_RUNS];

  HvDb *db;
  HvProfile *profile;
  GArray *changes; /* HvChange: each metric that was asked for, in each run after A */
  HvOutput *output;
  GCancellable *cancellable;
} Diff;

static gboolean
is_scaling (const Diff *self)
{
  return self->view->view >= FIRST_SCALING_VIEW;
}

static const HvMetric *
get_metric (const Diff *self, HvMetricId metric)
{
  return &hv_db_get_metrics (self->db, NULL)[metric];
}

static gboolean
store_limit (const HvOption *option, const char *value, GError **error)
{
  char *end;
  double percent = g_ascii_strtod (value, &end);

  if (end == value || end[*end == '%'] != '\0' || !(percent >= 0 && isfinite (percent)))
    return hv_fail_usage (error, "--%s takes a percentage like 5 or 2.5, not '%s'", option->name, value);
  *(double *) option->target = percent;
  return TRUE;
}

static gboolean
parse_sizes (Diff *self, guint n_runs, GError **error)
{
  g_auto (GStrv) words = g_strsplit (self->sizes_text, ",", -1);
  gboolean is_sound = g_strv_length (words) == n_runs;

  for (guint run = 0; is_sound && run < n_runs; run++) {
    guint64 size = 0;

    is_sound = g_ascii_string_to_unsigned (g_strstrip (words[run]), 10, 1, G_MAXUINT32, &size, NULL);
    self->sizes[run] = (guint32) size;
  }
  return is_sound ||
         hv_fail_usage (error, "--sizes takes a number for each of the %u runs, like 4,16, not '%s'", n_runs,
                        self->sizes_text);
}

static gboolean
check_options (Diff *self, guint n_runs, GError **error)
{
  const HvViewOptions *view = self->view;

  if (n_runs > HV_MAX_COMPARED_RUNS)
    return hv_fail_usage (error, "at most %d runs can be compared", HV_MAX_COMPARED_RUNS);
  if (view->statistics || (view->sort >= HV_SORT_OPTION_MIN && view->sort != HV_SORT_OPTION_UNSET))
    return hv_fail_usage (error, "a comparison has only sums over the threads, and so no statistics of them");
  if (g_strcmp0 (self->output_path, "-") == 0)
    return hv_fail_usage (error, "-o must name the database to write");
  if (!is_scaling (self))
    return self->sizes_text == NULL ||
           hv_fail_usage (error, "--sizes is for --view strong-scaling and weak-scaling");
  if (view->metric_names != NULL && view->metric_names[1] != NULL)
    return hv_fail_usage (error, "a table of scaling takes one --metric");
  if (view->depth != G_MAXUINT || view->sort == HV_SORT_OPTION_NAME || view->sort == HV_SORT_OPTION_NONE)
    return hv_fail_usage (error,
                          "a table of scaling has no --depth, and --sort is inclusive or exclusive there");
  return self->sizes_text == NULL || parse_sizes (self, n_runs, error);
}

/* The metrics that were asked for come first in the database. */
static GArray *
list_changes (const Diff *self)
{
  GArray *changes = g_array_new (FALSE, FALSE, sizeof (HvChange));
  guint n_asked = self->view->metric_names != NULL ? g_strv_length (self->view->metric_names) : 1;
  guint32 n;

  hv_db_get_metrics (self->db, &n);
  for (HvMetricId m = 0; m < n && changes->len < n_asked * (hv_db_count_compared_runs (self->db) - 1); m++) {
    HvChange change = hv_db_get_change (self->db, m);

    if (change.role == HV_ROLE_DIFFERENCE)
      g_array_append_val (changes, change);
  }
  return changes;
}

/* Like "from 10.0 s in A to 12.0 s in B: +2.00 s (+20.0%)". */
static char *
describe_total (const Diff *self, const HvChange *change)
{
  const HvMetric *before = get_metric (self, change->before);
  double difference = get_metric (self, change->difference)->total;
  g_autofree char *subject = hv_change_dup_subject (change, self->db);
  HvNumberText percent = hv_format_signed_percent (difference / fabs (before->total));

  return g_strdup_printf ("%s went from %s in A to %s in %c: %s%s%s%s", subject,
                          hv_format_value (before->total, before->unit).text,
                          hv_format_value (get_metric (self, change->after)->total, before->unit).text,
                          hv_run_letter (change->run), hv_format_difference (difference, before->unit).text,
                          *percent.text != '\0' ? " (" : "", percent.text, *percent.text != '\0' ? ")" : "");
}

static void
print_runs (const Diff *self)
{
  GString *out = hv_output_get_buffer (self->output);

  for (guint i = 0; i < hv_db_count_compared_runs (self->db); i++) {
    HvComparedRun run = hv_db_get_compared_run (self->db, i);
    g_autoptr (GString) line = g_string_new (NULL);

    g_string_printf (line, "%c  %s  (%s", hv_run_letter (i), run.path, run.format);
    if (run.size > 0)
      g_string_append_printf (line, ", %u thread%s", run.size, run.size == 1 ? "" : "s");
    hv_append_harmless (out, g_string_append_c (line, ')')->str);
    g_string_append_c (out, '\n');
  }
  g_string_append_c (out, '\n');
}

static void
print_heading (const Diff *self)
{
  static const char *const views[] = {"Top-down", "Bottom-up", "Flat"};
  GString *out = hv_output_get_buffer (self->output);

  print_runs (self);
  for (guint i = 0; i < self->changes->len; i++) {
    g_autofree char *line = describe_total (self, &g_array_index (self->changes, HvChange, i));

    hv_append_paragraph (out, line);
  }
  g_string_append_printf (out, "\n%s view, %s, summed over the threads\n\n", views[self->view->view],
                          self->view->flavour == HV_INCLUSIVE ? "inclusive" : "exclusive");
}

static void
choose_columns (const Diff *self)
{
  GArray *metrics = self->view->metrics;

  for (guint i = 0; i < self->changes->len; i++) {
    const HvChange *change = &g_array_index (self->changes, HvChange, i);
    const HvMetricId ids[] = {change->before, change->after, change->difference, change->ratio};
    guint first = change->run == 1 ? 0 : 1;

    g_array_append_vals (metrics, ids + first, G_N_ELEMENTS (ids) - first);
  }
  hv_view_options_settle (
      self->view,
      g_array_index (self->changes, HvChange, hv_db_count_compared_runs (self->db) - 2).difference,
      HV_DEFAULTS_OF_REPORT);
}

static gboolean
print_tree (const Diff *self, GError **error)
{
  HvTreeReport report = {self->view,   self->format,     FALSE, self->min_percent, self->profile,
                         self->output, self->cancellable};

  choose_columns (self);
  if (self->format == HV_FORMAT_TABLE)
    print_heading (self);
  return hv_print_tree_report (&report, error);
}

static gboolean
fail_limit (const Diff *self, const char *fact, GError **error)
{
  g_set_error (error, HV_USAGE_ERROR, HV_USAGE_LIMIT, "%s, which is above the limit of %s%%", fact,
               hv_format_exact (self->limit).text);
  return FALSE;
}

static gboolean
check_totals (const Diff *self, GError **error)
{
  for (guint i = 0; self->limit >= 0 && i < self->changes->len; i++) {
    const HvChange *change = &g_array_index (self->changes, HvChange, i);
    double allowed = (self->limit / 100 + TOLERANCE) * fabs (get_metric (self, change->before)->total);
    double difference = get_metric (self, change->difference)->total;
    g_autofree char *text = describe_total (self, change);

    if (isnan (difference))
      return hv_fail (error, HV_ERROR_INVALID, "'%s' has no value for the whole run, so it cannot be checked",
                      get_metric (self, change->difference)->name);
    if (difference > allowed)
      return fail_limit (self, text, error);
  }
  return TRUE;
}

static gboolean
check_losses (const Diff *self, const HvScaling *scaling, GError **error)
{
  for (guint i = 1; self->limit >= 0 && i < scaling->n_runs; i++)
    if (scaling->losses[i] > self->limit / 100 + TOLERANCE) {
      g_autofree char *text =
          g_strdup_printf ("%c has a scaling loss of %s", hv_run_letter (scaling->runs[i]),
                           hv_format_percent (scaling->losses[i]).text);

      return fail_limit (self, text, error);
    }
  return TRUE;
}

static gboolean
print_scaling (const Diff *self, GError **error)
{
  HvScalingQuestion question = {
      {g_array_index (self->changes, HvChange, 0).before,
       self->view->sort == HV_SORT_OPTION_INCLUSIVE ? HV_INCLUSIVE : HV_EXCLUSIVE},
      self->view->view - FIRST_SCALING_VIEW,
      self->sizes_text != NULL ? self->sizes : NULL,
  };
  g_autoptr (HvScaling) scaling = hv_scaling_read (self->profile, &question, self->cancellable, error);
  double min_percent = self->format == HV_FORMAT_TABLE ? HV_DEFAULT_MIN_PERCENT : 0;

  if (scaling == NULL)
    return FALSE;
  if (!hv_scaling_grows (scaling))
    hv_say ("warning: all runs have the size %u; --sizes gives others", scaling->sizes[0]);
  if (self->format == HV_FORMAT_TABLE)
    print_runs (self);
  return hv_print_scaling (self->db, &question, scaling,
                           self->min_percent >= 0 ? self->min_percent : min_percent, self->format,
                           self->output, error) &&
         hv_output_finish (self->output, error) && check_losses (self, scaling, error);
}

static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvViewOptions) view = hv_view_options_new (parser, VIEWS);
  g_autoptr (HvOutput) output = hv_output_new_stdout (cancellable);
  Diff self = {view, .min_percent = -1, .limit = -1, .output = output, .cancellable = cancellable};
  const HvOption options[] = {
      {"fail-above", 0, "PERCENT", store_limit, &self.limit,
       "exit with status 3 if a total grew by more, or the scaling loss is larger"},
      {"sizes", 0, "LIST", hv_option_text, &self.sizes_text,
       "scaling: the runs' sizes, like 4,16 (default: their threads)"},
      {"min-percent", 0, "P", hv_option_percent, &self.min_percent,
       "leave out rows that are smaller in every run (in a table: 0.5)"},
      {"output", 'o', "FILE.hpcdb", hv_option_text, &self.output_path,
       "also keep the comparison, of all metrics, as a database"},
      HV_FORMAT_OPTION (&self.format),
      {NULL},
  };

  hv_parser_add (parser, options);
  g_autoptr (HvInput) input = hv_input_new (parser, HV_INPUT_ALL, cancellable);
  const char *const *paths = hv_parser_run (parser, error);
  if (paths == NULL || !check_options (&self, g_strv_length ((GStrv) paths), error))
    return FALSE;

  g_autoptr (HvDb) db = self.db =
      hv_input_compare (input, paths, (const char *const *) view->metric_names, self.output_path, error);
  g_autoptr (HvProfile) profile = self.profile = db != NULL ? hv_profile_new (db, NULL, error) : NULL;
  g_autoptr (GArray) changes = self.changes = profile != NULL ? list_changes (&self) : NULL;

  if (changes == NULL)
    return FALSE;
  if (is_scaling (&self))
    return print_scaling (&self, error);
  return print_tree (&self, error) && hv_output_finish (output, error) && check_totals (&self, error);
}

const HvCommand hv_diff_command = {"diff", "A B...", "Compare runs: what changed, and what does not scale",
                                   run};
