#include "importers/cube/cubepl/script.h"

#include "base/error.h"
#include "importers/cube/cubepl/machine.h"
#include "importers/cube/rows.h"
#include "importers/cube/value-type.h"

/* How long a chain of metrics, each derived from the next, may be. Evaluation recurses along it. */
#define MAX_CHAIN 24
/* For all init blocks together. Score-P's takes up to 1,000 steps for a call path. */
#define BASE_INIT_STEPS 10000000
#define INIT_STEPS_PER_ITEM 5000

/* A formula's fault becomes its metric's problem; any other error ends the import. */
static gboolean
blame (char **problem, GError *cause, GError **error)
{
  if (!g_error_matches (cause, HV_ERROR, HV_ERROR_INVALID)) {
    g_propagate_error (error, cause);
    return FALSE;
  }
  if (*problem == NULL)
    *problem = g_strdup (cause->message);
  g_error_free (cause);
  return TRUE;
}

static char *
find_problem_of_definition (const HvCubeImport *import, const HvCubeMetric *metric)
{
  HvCubeType type;

  if (metric->kind == HV_CUBE_UNKNOWN_KIND)
    return g_strdup ("its kind is unknown");
  if (hv_cube_metric_is_derived (metric) && import->archive == NULL)
    return g_strdup ("it is derived, but the report is not a .cubex");
  if (hv_cube_metric_is_derived (metric))
    return metric->aggregation != NULL ? g_strdup ("it has a rule of its own for adding values") : NULL;
  if (!hv_cube_type_parse (metric->dtype, &type) || (import->archive == NULL && hv_cube_type_is_pair (&type)))
    return g_strdup_printf ("values of the type %s are not supported", metric->dtype);
  return NULL;
}

static void
free_program (gpointer program)
{
  if (program != NULL)
    hv_cube_program_free (program);
}

/* Returns each metric's init block, or NULL. */
static GPtrArray *
parse_all (HvCubeScript *self, char **init_problem)
{
  const HvCubeReport *report = self->import->report;
  g_autoptr (GHashTable) variables = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *inits = g_ptr_array_new_with_free_func (free_program);

  for (guint32 i = 0; i < report->metrics->len; i++) {
    const HvCubeMetric *metric = hv_cube_metric (report, i);
    HvCubeDerivation *derivation = &self->metrics[i];
    GError *cause = NULL;

    g_ptr_array_add (
        inits, metric->init != NULL ? hv_cube_program_parse (metric->init, report, variables, &cause) : NULL);
    if (cause != NULL)
      blame (init_problem, g_steal_pointer (&cause), NULL);

    derivation->problem = find_problem_of_definition (self->import, metric);
    if (derivation->problem == NULL && hv_cube_metric_is_derived (metric))
      derivation->program =
          hv_cube_program_parse (metric->formula != NULL ? metric->formula : "", report, variables, &cause);
    if (cause != NULL)
      blame (&derivation->problem, cause, NULL);
  }
  self->n_variables = g_hash_table_size (variables);
  self->variables = g_new0 (HvCubeVariable, self->n_variables);
  return inits;
}

static gboolean
run_inits (HvCubeScript *self, GPtrArray *inits, char **problem, GError **error)
{
  const HvCubeReport *report = self->import->report;
  gint64 n_items = (gint64) report->calls->len + report->regions->len + report->places->len;
  gint64 steps_left = BASE_INIT_STEPS + INIT_STEPS_PER_ITEM * n_items;

  for (guint32 i = 0; i < inits->len && *problem == NULL; i++) {
    if (inits->pdata[i] == NULL)
      continue;

    g_autoptr (HvCubeMachine) machine = hv_cube_machine_new (self, i, NULL, NULL, &steps_left);
    GError *cause = NULL;

    if (!hv_cube_machine_run_init (machine, inits->pdata[i], &cause))
      return blame (problem, cause, error);
  }
  return TRUE;
}

/* FALSE while a metric that this one uses is not yet settled. */
static gboolean
check_uses (HvCubeScript *self, guint32 index, const guint *settled_in, guint round, const char *init_problem)
{
  HvCubeDerivation *derivation = &self->metrics[index];

  for (guint i = 0; i < derivation->program->nodes->len && derivation->problem == NULL; i++) {
    const HvCubeNode *node = derivation->program->nodes->pdata[i];
    HvCubeType type;

    if ((node->op == HV_PL_VARIABLE || node->op == HV_PL_SIZEOF) && init_problem != NULL)
      derivation->problem = g_strdup_printf ("an init block failed: %s", init_problem);
    if (node->op != HV_PL_METRIC || node->index == HV_NONE)
      continue;

    const HvCubeMetric *used = hv_cube_metric (self->import->report, node->index);
    if (hv_cube_metric_is_void (used))
      continue;
    if (settled_in[node->index] >= round)
      return FALSE;
    if (self->metrics[node->index].problem != NULL ||
        (hv_cube_type_parse (used->dtype, &type) && hv_cube_type_is_pair (&type)))
      derivation->problem = g_strdup_printf ("it needs the metric %s", used->name);
  }
  return TRUE;
}

/* A metric cannot be taken back from the writer, so it must be known beforehand that every cell has a value.
 */
static gboolean
rehearse (HvCubeScript *self, guint32 metric, GError **error)
{
  const HvCubeImport *import = self->import;
  g_autoptr (HvCubeRows) rows = hv_cube_rows_new (import, 0);
  const double *row;

  for (guint i = 0; i < import->shares->len; i++)
    if (!hv_cube_rows_read (rows, metric, g_array_index (import->shares, HvCubeShare, i).call, HV_EXCLUSIVE,
                            &row, error))
      return FALSE;
  return hv_job_check (import->job, error);
}

static gboolean
try_metric (HvCubeScript *self, guint32 index, GError **error)
{
  HvCubeDerivation *derivation = &self->metrics[index];
  GError *cause = NULL;

  if (hv_cube_metric (self->import->report, index)->kind == HV_CUBE_POSTDERIVED)
    derivation->formula = hv_cube_script_translate (self, index, &cause);
  else
    rehearse (self, index, &cause);
  return cause == NULL || blame (&derivation->problem, cause, error);
}

/* Each round settles the metrics that use only those of earlier rounds. */
static gboolean
settle_all (HvCubeScript *self, const char *init_problem, GError **error)
{
  const HvCubeReport *report = self->import->report;
  g_autofree guint *settled_in = g_new0 (guint, report->metrics->len);

  for (guint32 i = 0; i < report->metrics->len; i++)
    if (self->metrics[i].program != NULL && !hv_cube_metric_is_void (hv_cube_metric (report, i)))
      settled_in[i] = G_MAXUINT;

  for (guint round = 1; round <= MAX_CHAIN; round++) {
    for (guint32 i = 0; i < report->metrics->len; i++) {
      if (settled_in[i] != G_MAXUINT || !check_uses (self, i, settled_in, round, init_problem))
        continue;
      settled_in[i] = round;
      if (self->metrics[i].problem == NULL && !try_metric (self, i, error))
        return FALSE;
    }
  }
  for (guint32 i = 0; i < report->metrics->len; i++)
    if (settled_in[i] == G_MAXUINT)
      self->metrics[i].problem = g_strdup ("it is derived in a circle, or through too many other metrics");
  return TRUE;
}

gboolean
hv_cube_script_prepare (HvCubeImport *import, GError **error)
{
  HvCubeScript *self = import->script = g_new0 (HvCubeScript, 1);
  g_autofree char *init_problem = NULL;

  self->import = import;
  self->metrics = g_new0 (HvCubeDerivation, import->report->metrics->len);

  g_autoptr (GPtrArray) inits = parse_all (self, &init_problem);
  return run_inits (self, inits, &init_problem, error) && settle_all (self, init_problem, error);
}

void
hv_cube_script_free (HvCubeScript *self)
{
  for (guint32 i = 0; i < self->import->report->metrics->len; i++) {
    free_program (self->metrics[i].program);
    g_free (self->metrics[i].formula);
    g_free (self->metrics[i].problem);
  }
  for (guint32 i = 0; i < self->n_variables; i++)
    hv_cube_variable_clear (&self->variables[i]);
  g_free (self->variables);
  g_free (self->metrics);
  g_free (self);
}
