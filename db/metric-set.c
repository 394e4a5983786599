#include "db/metric-set.h"

#include "base/error.h"
#include "db/formula.h"

#include <math.h>
#include <string.h>

/* Formulas that name formulas are expanded when they are evaluated; these bound the stack and the time. */
#define MAX_DEPTH 64
#define MAX_EXPANSION 20000
/* A parent less its children is 0 when the rest is this small a part of it: that is rounding. */
#define RESIDUE 1e-11

typedef struct {
  HvFormula *formula;
  HvMetricId *operands;
  guint depth; /* 0 for a stored metric */
  guint expansion;
  gboolean resolved;
} Compiled;

struct _HvMetricSet {
  guint32 n;
  HvMetric *metrics;
  Compiled *compiled;
  GStringChunk *text;
  GHashTable *by_name; /* to the HvMetric */
};

typedef struct {
  const HvMetricSet *set;
  gsize n;
  HvStoredFunc func;
  gpointer data;
} Evaluation;

const HvMetric *
hv_metric_set_get_metrics (const HvMetricSet *self, guint32 *n)
{
  if (n != NULL)
    *n = self->n;
  return self->metrics;
}

static HvMetricId
find_alike (const HvMetricSet *self, const char *name)
{
  HvMetricId found = HV_NONE;

  for (HvMetricId m = 0; m < self->n; m++) {
    if (g_ascii_strcasecmp (self->metrics[m].name, name) != 0 &&
        g_ascii_strcasecmp (self->metrics[m].title, name) != 0)
      continue;
    if (found != HV_NONE)
      return HV_NONE;
    found = m;
  }
  return found;
}

static char *
list_names (const HvMetricSet *self)
{
  GString *list = g_string_new (NULL);
  guint n_listed = 0;

  for (HvMetricId m = 0; m < self->n; m++) {
    if (self->metrics[m].hidden || (self->metrics[m].empty && !self->metrics[m].pending) ||
        self->metrics[m].origin == HV_ORIGIN_USER)
      continue;
    if (n_listed++ == 12) {
      g_string_append (list, " and more");
      break;
    }
    g_string_append_printf (list, "%s%s", n_listed > 1 ? ", " : "", self->metrics[m].name);
  }
  return g_string_free (n_listed > 0 ? list : g_string_append (list, "none"), FALSE);
}

HvMetricId
hv_metric_set_find (const HvMetricSet *self, const char *name, GError **error)
{
  const HvMetric *exact = g_hash_table_lookup (self->by_name, name);
  HvMetricId found = exact != NULL ? (HvMetricId) (exact - self->metrics) : find_alike (self, name);

  if (found == HV_NONE && error != NULL) {
    g_autofree char *names = list_names (self);

    hv_fail (error, HV_ERROR_INVALID, "there is no metric '%s'; the run has %s", name, names);
  }
  return found;
}

/* hpcview's own formulas that add up are sums of costs, or a whole less its parts. */
static void
clear_residue (const HvMetric *metric, const double *whole, gsize n, double *out)
{
  if (metric->origin == HV_ORIGIN_ANALYSIS && metric->aggregation == HV_AGGREGATE_SUM)
    for (gsize i = 0; i < n; i++)
      out[i] = fabs (out[i]) <= RESIDUE * fabs (whole[i]) ? 0 : out[i];
}

/* The recursion below is bounded by MAX_DEPTH. */
/* NOLINTBEGIN(misc-no-recursion) */
static gboolean
evaluate (const Evaluation *job, HvMetricId metric, HvFlavour flavour, double *out, GError **error)
{
  const Compiled *compiled = &job->set->compiled[metric];
  guint n_operands;

  if (compiled->formula == NULL)
    return job->func (metric, flavour, out, job->data, error);

  const HvOperand *operands = hv_formula_get_operands (compiled->formula, &n_operands);
  g_autoptr (GPtrArray) columns = g_ptr_array_new_with_free_func (g_free);

  for (guint k = 0; k < n_operands; k++) {
    double *column = g_new (double, job->n);
    HvFlavour fixed = operands[k].use == HV_OPERAND_INCLUSIVE ? HV_INCLUSIVE : HV_EXCLUSIVE;

    g_ptr_array_add (columns, column);
    if (operands[k].use == HV_OPERAND_TOTAL)
      for (gsize i = 0; i < job->n; i++)
        column[i] = job->set->metrics[compiled->operands[k]].total;
    else if (!evaluate (job, compiled->operands[k], operands[k].use == HV_OPERAND_FOLLOWS ? flavour : fixed,
                        column, error))
      return FALSE;
  }
  hv_formula_apply (compiled->formula, job->n, (const double *const *) columns->pdata, out);
  if (n_operands > 0)
    clear_residue (&job->set->metrics[metric], columns->pdata[0], job->n, out);
  return TRUE;
}

static gboolean
read_root (HvMetricId metric, HvFlavour flavour, double *out, gpointer data, GError **error G_GNUC_UNUSED)
{
  const HvMetricSet *self = data;

  *out = flavour == HV_INCLUSIVE ? self->metrics[metric].total : 0;
  return TRUE;
}

/* What a formula's metric takes from its operands. */
static void
describe_formula (HvMetricSet *self, HvMetricId id, guint n_operands)
{
  HvMetric *metric = &self->metrics[id];
  const Compiled *compiled = &self->compiled[id];
  gboolean adds_up = hv_formula_is_linear (compiled->formula);

  metric->empty = n_operands > 0;
  metric->by_location = TRUE;
  metric->pending = FALSE;
  for (guint k = 0; k < n_operands; k++) {
    const HvMetric *operand = &self->metrics[compiled->operands[k]];

    adds_up &= operand->aggregation == HV_AGGREGATE_SUM;
    metric->empty &= operand->empty;
    metric->pending |= operand->pending;
    metric->by_location &= operand->by_location;
  }
  metric->aggregation = adds_up ? HV_AGGREGATE_SUM : HV_AGGREGATE_FORMULA;
  evaluate (&(Evaluation){self, 1, read_root, self}, id, HV_INCLUSIVE, &metric->total, NULL);
  metric->empty |= n_operands == 0 && metric->total == 0;
}

static gboolean
resolve (HvMetricSet *self, HvMetricId id, guint depth, GError **error)
{
  HvMetric *metric = &self->metrics[id];
  Compiled *compiled = &self->compiled[id];
  guint n_operands;

  if (metric->formula == NULL || compiled->resolved)
    return TRUE;
  if (compiled->formula != NULL)
    return hv_fail (error, HV_ERROR_INVALID, "'%s' depends on itself", metric->name);
  if ((compiled->formula = hv_formula_parse (metric->formula, error)) == NULL)
    return FALSE;

  const HvOperand *operands = hv_formula_get_operands (compiled->formula, &n_operands);
  compiled->operands = g_new (HvMetricId, n_operands);
  for (guint k = 0; k < n_operands; k++) {
    HvMetricId operand = hv_metric_set_find (self, operands[k].name, error);

    if (operand == HV_NONE || (depth < MAX_DEPTH && !resolve (self, operand, depth + 1, error)))
      return FALSE;
    compiled->operands[k] = operand;
    compiled->depth = MAX (compiled->depth, self->compiled[operand].depth + 1);
    compiled->expansion += self->compiled[operand].expansion + 1;
    if (depth >= MAX_DEPTH || compiled->depth > MAX_DEPTH || compiled->expansion > MAX_EXPANSION)
      return hv_fail (error, HV_ERROR_INVALID, "'%s' is built on too many other formulas", metric->name);
  }
  describe_formula (self, id, n_operands);
  compiled->resolved = TRUE;
  return TRUE;
}
/* NOLINTEND(misc-no-recursion) */

static const char *
copy_text (HvMetricSet *self, const char *text)
{
  return g_string_chunk_insert (self->text, text != NULL ? text : "");
}

HvMetricSet *
hv_metric_set_new (const HvMetric *metrics, guint32 n, GError **error)
{
  g_autoptr (HvMetricSet) self = g_new0 (HvMetricSet, 1);

  self->n = n;
  self->metrics = g_new (HvMetric, (gsize) n + 1); /* never NULL */
  self->compiled = g_new0 (Compiled, n);
  self->text = g_string_chunk_new (4096);
  self->by_name = g_hash_table_new (g_str_hash, g_str_equal);
  for (HvMetricId m = 0; m < n; m++) {
    HvMetric *copy = &self->metrics[m];

    *copy = metrics[m];
    copy->name = copy_text (self, copy->name);
    copy->title = copy->title != NULL && *copy->title != '\0' ? copy_text (self, copy->title) : copy->name;
    copy->unit = copy_text (self, copy->unit);
    copy->description = copy_text (self, copy->description);
    copy->formula = copy->formula != NULL ? copy_text (self, copy->formula) : NULL;
    g_hash_table_insert (self->by_name, (gpointer) copy->name, copy);
  }
  for (HvMetricId m = 0; m < n; m++)
    if (!resolve (self, m, 0, error)) {
      if (metrics[m].origin != HV_ORIGIN_USER)
        g_prefix_error (error, "the formula of '%s': ", self->metrics[m].name);
      return NULL;
    }
  return g_steal_pointer (&self);
}

void
hv_metric_set_free (HvMetricSet *self)
{
  for (HvMetricId m = 0; m < self->n; m++) {
    g_clear_pointer (&self->compiled[m].formula, hv_formula_free);
    g_free (self->compiled[m].operands);
  }
  g_hash_table_unref (self->by_name);
  g_string_chunk_free (self->text);
  g_free (self->compiled);
  g_free (self->metrics);
  g_free (self);
}

static gboolean
subtract_children (const Evaluation *job, HvMeasure measure, double *out, GError **error)
{
  const HvMetricSet *self = job->set;
  g_autofree double *sum = g_new0 (double, job->n);
  g_autofree double *part = g_new (double, job->n);

  for (HvMetricId m = measure.metric + 1; m < self->n; m++) {
    const HvMetric *child = &self->metrics[m];

    if (child->parent != measure.metric || child->aggregation != HV_AGGREGATE_SUM || child->empty)
      continue;
    if (!evaluate (job, m, measure.flavour, part, error))
      return FALSE;
    for (gsize i = 0; i < job->n; i++)
      sum[i] += part[i];
  }
  for (gsize i = 0; i < job->n; i++)
    out[i] = fabs (out[i] - sum[i]) <= RESIDUE * fabs (out[i]) ? 0 : out[i] - sum[i];
  return TRUE;
}

gboolean
hv_metric_set_evaluate (const HvMetricSet *self, HvMeasure measure, gsize n, HvStoredFunc func, gpointer data,
                        double *out, GError **error)
{
  Evaluation job = {self, n, func, data};

  g_return_val_if_fail (measure.metric < self->n, FALSE);
  if (n == 0)
    return TRUE;
  if (!evaluate (&job, measure.metric, measure.flavour, out, error))
    return FALSE;
  if (!measure.own || self->metrics[measure.metric].aggregation != HV_AGGREGATE_SUM)
    return TRUE;
  return subtract_children (&job, measure, out, error);
}
