#include "db/comparison/scaling.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

/* A loss this small a part of the cost is rounding. */
#define RESIDUE 1e-11

typedef struct {
  HvScaling *scaling;
  HvScalingKind kind;
  guint32 n_functions;
  double *costs; /* n_runs x n_functions; the root's function has the total */
} Table;

static gboolean
order_runs (HvScaling *self, HvDb *db, const guint32 *sizes, GError **error)
{
  for (guint run = 0; run < self->n_runs; run++) {
    guint32 size = sizes != NULL ? sizes[run] : hv_db_get_compared_run (db, run).size;
    guint at = run;

    if (size == 0)
      return hv_fail (
          error, HV_ERROR_INVALID,
          "%s: has only sums over its threads, so its size is not known; give it with `hpcview diff "
          "--view scaling --sizes`",
          hv_db_get_compared_run (db, run).path);
    for (; at > 0 && self->sizes[at - 1] > size; at--) {
      self->runs[at] = self->runs[at - 1];
      self->sizes[at] = self->sizes[at - 1];
    }
    self->runs[at] = run;
    self->sizes[at] = size;
  }
  return TRUE;
}

static gboolean
read_run (HvProfile *profile, HvMeasure measure, guint run, double *costs, GCancellable *cancellable,
          GError **error)
{
  HvDb *db = hv_profile_get_db (profile);
  HvChange change = hv_db_get_change_in_run (db, measure.metric, run);

  measure.metric = run == 0 ? change.before : change.after;
  if (change.role == HV_ROLE_NONE ||
      hv_db_get_metrics (db, NULL)[measure.metric].aggregation != HV_AGGREGATE_SUM)
    return hv_fail (error, HV_ERROR_INVALID, "scaling needs a metric of all the runs whose values add up");
  return hv_profile_read_functions (profile, measure, costs, cancellable, error) &&
         hv_profile_read_contexts (profile, (HvMeasure){measure.metric, HV_INCLUSIVE, measure.own}, NULL, 1,
                                   costs, cancellable, error);
}

static double
get_cost (const Table *table, HvFunctionId function, guint column)
{
  return table->costs[(gsize) column * table->n_functions + function];
}

static double
get_excess (const Table *table, HvFunctionId function, guint column)
{
  const guint32 *sizes = table->scaling->sizes;
  double growth = table->kind == HV_SCALING_WEAK ? (double) sizes[column] / sizes[0] : 1;
  double cost = get_cost (table, function, column);
  double excess = cost - get_cost (table, function, 0) * growth;

  return fabs (excess) <= RESIDUE * fabs (cost) ? 0 : excess;
}

static int
compare_functions (gconstpointer a, gconstpointer b, gpointer data)
{
  const Table *table = data;
  double first = get_excess (table, *(const HvFunctionId *) a, table->scaling->n_runs - 1);
  double second = get_excess (table, *(const HvFunctionId *) b, table->scaling->n_runs - 1);

  return (first < second) - (first > second);
}

static void
list_functions (Table *table, guint32 first, guint32 limit)
{
  HvScaling *self = table->scaling;

  self->functions = g_new (HvFunctionId, table->n_functions);
  self->functions[0] = 0;
  for (HvFunctionId function = 1; function < table->n_functions; function++) {
    gboolean is_listed = FALSE;

    for (guint column = 0; column < self->n_runs; column++)
      is_listed |= get_cost (table, function, column) != 0;
    if (is_listed)
      self->functions[++self->n_functions] = function;
  }
  g_qsort_with_data (self->functions + 1, (gint) self->n_functions, sizeof *self->functions,
                     compare_functions, table);
  first = MIN (first, self->n_functions);
  self->n_rows = 1 + MIN (self->n_functions - first, limit);
  memmove (self->functions + 1, self->functions + 1 + first, (self->n_rows - 1) * sizeof *self->functions);
}

static void
fill_rows (const Table *table)
{
  HvScaling *self = table->scaling;

  self->means = g_new (double, (gsize) self->n_rows * self->n_runs);
  self->losses = g_new (double, (gsize) self->n_rows * self->n_runs);
  for (gsize row = 0; row < self->n_rows; row++)
    for (guint column = 0; column < self->n_runs; column++) {
      HvFunctionId function = self->functions[row];
      double total = get_cost (table, 0, column);

      self->means[row * self->n_runs + column] = get_cost (table, function, column) / self->sizes[column];
      self->losses[row * self->n_runs + column] =
          total != 0 ? get_excess (table, function, column) / total : NAN;
    }
}

HvScaling *
hv_scaling_read (HvProfile *profile, const HvScalingQuestion *question, GCancellable *cancellable,
                 GError **error)
{
  HvDb *db = hv_profile_get_db (profile);
  g_autoptr (HvScaling) self = g_new0 (HvScaling, 1);
  Table table = {self, question->kind};

  self->n_runs = hv_db_count_compared_runs (db);
  if (self->n_runs == 0) {
    hv_fail (error, HV_ERROR_INVALID, "scaling needs a comparison of two or more runs");
    return NULL;
  }
  if (!order_runs (self, db, question->sizes, error))
    return NULL;
  hv_db_get_functions (db, &table.n_functions);

  g_autofree double *costs = table.costs = g_new (double, (gsize) self->n_runs *table.n_functions);
  for (guint column = 0; column < self->n_runs; column++)
    if (!read_run (profile, question->measure, self->runs[column], costs + (gsize) column * table.n_functions,
                   cancellable, error))
      return NULL;
  list_functions (&table, question->first, question->limit > 0 ? question->limit : G_MAXUINT32);
  fill_rows (&table);
  return g_steal_pointer (&self);
}

void
hv_scaling_free (HvScaling *self)
{
  g_free (self->functions);
  g_free (self->means);
  g_free (self->losses);
  g_free (self);
}

char *
hv_scaling_dup_title (const HvScaling *self, const HvScalingQuestion *question, HvDb *db)
{
  HvChange change = hv_db_get_change (db, question->measure.metric);
  g_autofree char *subject = hv_change_dup_subject (&change, db);
  HvNumberText efficiency = hv_format_percent (1 - self->losses[self->n_runs - 1]);

  return g_strdup_printf (
      "%s scaling of %s%s from %u to %u, %s%s%s", question->kind == HV_SCALING_STRONG ? "Strong" : "Weak",
      question->measure.own ? "own " : "", subject, self->sizes[0], self->sizes[self->n_runs - 1],
      question->measure.flavour == HV_INCLUSIVE ? "inclusive" : "exclusive",
      *efficiency.text != '\0' ? ": efficiency " : "", efficiency.text);
}
