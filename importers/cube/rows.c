#include "importers/cube/rows.h"

#include "importers/cube/cubepl/machine.h"
#include "importers/cube/data.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The work that the formulas behind one metric may do. Score-P's take about 10 steps for a cell. */
#define BASE_STEPS 10000000
#define STEPS_PER_CELL 1000

typedef struct {
  guint32 call; /* HV_NONE: none yet */
  gboolean zero;
  double *values;
} Row;

/* A metric is given in one flavour, and the other is worked out from that. */
typedef struct {
  const HvCubeMetric *metric;
  HvCubeType type;
  HvCubeData *data;
  HvCubeMachine *machine;
  Row rows[2]; /* by flavour */
  double *scratch;
} Source;

struct _HvCubeRows {
  const HvCubeImport *import;
  guint part;
  GHashTable *sources; /* by metric */
  gint64 steps_left;
};

static void
free_source (gpointer data)
{
  Source *source = data;

  g_clear_pointer (&source->data, hv_cube_data_free);
  g_clear_pointer (&source->machine, hv_cube_machine_free);
  g_free (source->rows[0].values);
  g_free (source->rows[1].values);
  g_free (source->scratch);
  g_free (source);
}

HvCubeRows *
hv_cube_rows_new (const HvCubeImport *import, guint part)
{
  HvCubeRows *self = g_new (HvCubeRows, 1);
  double n_cells = (double) import->shares->len * import->n_columns;

  *self = (HvCubeRows){import, part, g_hash_table_new_full (NULL, NULL, NULL, free_source),
                       (gint64) MIN (BASE_STEPS + STEPS_PER_CELL * n_cells, 1e18)};
  return self;
}

void
hv_cube_rows_free (HvCubeRows *self)
{
  g_hash_table_unref (self->sources);
  g_free (self);
}

static gboolean
read_for_formula (gpointer self, guint32 metric, guint32 call, HvFlavour flavour, const double **row,
                  GError **error)
{
  return hv_cube_rows_read (self, metric, call, flavour, row, error);
}

static Source *
get_source (HvCubeRows *self, guint32 metric, GError **error)
{
  const HvCubeImport *import = self->import;
  Source *source = g_hash_table_lookup (self->sources, GUINT_TO_POINTER (metric));

  if (source != NULL)
    return source;
  source = g_new0 (Source, 1);
  g_hash_table_insert (self->sources, GUINT_TO_POINTER (metric), source);
  source->metric = hv_cube_metric (import->report, metric);
  source->scratch = g_new (double, import->n_columns);
  for (guint i = 0; i < G_N_ELEMENTS (source->rows); i++)
    source->rows[i] = (Row){HV_NONE, TRUE, g_new (double, import->n_columns)};

  if (hv_cube_metric_is_derived (source->metric)) {
    source->type.encoding = HV_CUBE_DOUBLES;
    source->machine = hv_cube_machine_new (import->script, metric, read_for_formula, self, &self->steps_left);
  } else if (hv_cube_type_parse (source->metric->dtype, &source->type) &&
             hv_cube_data_exists (import, source->metric)) {
    source->data = hv_cube_data_open (import, source->metric, &source->type, self->part, error);
    if (source->data == NULL)
      return NULL;
  }
  return source;
}

static gboolean
read_given (Source *source, guint32 call, HvFlavour flavour, Row *row, GError **error)
{
  if (source->machine != NULL)
    return hv_cube_machine_run_row (source->machine, call, flavour, row->values, &row->zero, error);
  row->zero = source->data == NULL || !hv_cube_data_has_row (source->data, call);
  return row->zero || hv_cube_data_read (source->data, call, row->values, error);
}

/* Joins the given rows of the children of `call`, or of all its descendants, into `sum`. */
static gboolean
join_below (HvCubeRows *self, Source *source, guint32 call, HvFlavour given, Row *sum, guint32 *n_joined,
            GError **error)
{
  const HvCubeReport *report = self->import->report;
  guint32 n = self->import->n_columns;
  Row row = {.values = source->scratch};

  for (guint32 below = call + 1; below < hv_cube_call (report, call)->end;
       below = given == HV_INCLUSIVE ? hv_cube_call (report, below)->end : below + 1) {
    Row *target = *n_joined == 0 ? sum : &row;

    if (!read_given (source, below, given, target, error))
      return FALSE;
    *n_joined += !target->zero;
    if (target->zero || target == sum)
      continue;
    if (source->type.aggregation == HV_AGGREGATE_SUM)
      for (guint32 i = 0; i < n; i++)
        sum->values[i] += row.values[i];
    else
      for (guint32 i = 0; i < n; i++)
        sum->values[i] = hv_aggregate (source->type.aggregation, sum->values[i], row.values[i]);
  }
  return TRUE;
}

/* A difference no larger than the rounding errors of its terms is no measurement. Larger ones stay, negative
 * or not. */
static void
subtract_from (const Source *source, const double *inclusive, guint32 n_terms, guint32 n, double *children)
{
  double noise = source->type.encoding <= HV_CUBE_UNSIGNED ? 0 : 2 * DBL_EPSILON * (n_terms + 1);

  for (guint32 i = 0; i < n; i++) {
    double own = inclusive[i] - children[i];

    children[i] = fabs (own) < noise * fabs (inclusive[i]) ? 0 : own;
  }
}

static gboolean
convert (HvCubeRows *self, Source *source, guint32 call, HvFlavour given, Row *row, GError **error)
{
  guint32 n = self->import->n_columns;
  guint32 n_joined = 0;
  Row top = {.values = source->scratch};

  /* Only formulas ask for sums over subtrees, which on a deep tree are quadratic work. */
  if (given == HV_EXCLUSIVE &&
      !hv_cube_spend_steps (self->import->job, &self->steps_left,
                            (gint64) (hv_cube_call (self->import->report, call)->end - call) * n, error))
    return FALSE;
  if (!join_below (self, source, call, given, row, &n_joined, error))
    return FALSE;
  if (n_joined == 0)
    return read_given (source, call, given, row, error);
  if (!read_given (source, call, given, &top, error))
    return FALSE;
  if (top.zero)
    memset (top.values, 0, n * sizeof *top.values);
  if (given == HV_INCLUSIVE)
    subtract_from (source, top.values, n_joined, n, row->values);
  else
    for (guint32 i = 0; i < n; i++)
      row->values[i] = hv_aggregate (source->type.aggregation, row->values[i], top.values[i]);
  return TRUE;
}

static HvFlavour
get_given_flavour (const Source *source, HvFlavour wanted)
{
  HvCubeMetricKind kind = source->metric->kind;

  if (kind == HV_CUBE_POSTDERIVED)
    return wanted;
  if (kind != HV_CUBE_INCLUSIVE && kind != HV_CUBE_PREDERIVED_INCLUSIVE)
    return HV_EXCLUSIVE;
  /* Nothing can be subtracted from a minimum or a maximum. */
  return source->type.aggregation == HV_AGGREGATE_SUM ? HV_INCLUSIVE : wanted;
}

gboolean
hv_cube_rows_read (HvCubeRows *self, guint32 metric, guint32 call, HvFlavour flavour, const double **row,
                   GError **error)
{
  Source *source = get_source (self, metric, error);
  if (source == NULL)
    return FALSE;

  Row *kept = &source->rows[flavour];
  HvFlavour given = get_given_flavour (source, flavour);

  if (kept->call != call) {
    if (!(given == flavour ? read_given (source, call, flavour, kept, error)
                           : convert (self, source, call, given, kept, error)))
      return FALSE;
    kept->call = call;
  }
  *row = kept->zero ? NULL : kept->values;
  return TRUE;
}
