#include "db/formula.h"
#include "importers/cube/cubepl/script.h"
#include "importers/cube/data.h"

static void
add_output (HvCubeImport *self, HvMetricId id, guint32 metric, guint part, HvAggregation aggregation)
{
  const HvCubeMetric *source = hv_cube_metric (self->report, metric);

  if (self->archive == NULL || hv_cube_metric_is_derived (source) || hv_cube_data_exists (self, source))
    g_array_append_vals (self->outputs, &(HvCubeOutput){id, metric, part, aggregation}, 1);
}

/* Rates and complex numbers add up part by part, so the parts are stored and the value is a formula. */
static char *
add_parts (HvCubeImport *self, guint32 index, HvCubeEncoding encoding)
{
  const char *suffixes[2] = {"amount", "duration"};
  g_autoptr (GPtrArray) quoted = g_ptr_array_new_with_free_func (g_free);

  if (encoding == HV_CUBE_COMPLEX) {
    suffixes[0] = "real";
    suffixes[1] = "imaginary";
  }
  for (guint part = 0; part < 2; part++) {
    g_autofree char *name =
        g_strconcat (hv_cube_metric (self->report, index)->name, ".", suffixes[part], NULL);
    HvMetricId id =
        hv_writer_add_metric (self->writer, &(HvMetric){.name = name, .parent = HV_NONE, .hidden = TRUE});

    add_output (self, id, index, part, HV_AGGREGATE_SUM);
    g_ptr_array_add (quoted, hv_formula_quote (name));
  }
  return g_strdup_printf (encoding == HV_CUBE_RATE ? "%s / %s" : "sqrt(%s ^ 2 + %s ^ 2)",
                          (char *) quoted->pdata[0], (char *) quoted->pdata[1]);
}

static HvMetricId
add_metric (HvCubeImport *self, guint32 index, HvMetricId parent)
{
  const HvCubeMetric *source = hv_cube_metric (self->report, index);
  HvCubeType type = {HV_CUBE_DOUBLES};
  g_autofree char *formula = g_strdup (self->script->metrics[index].formula);
  gboolean has_values = formula == NULL;

  if (hv_cube_metric_is_derived (source))
    has_values = has_values && !hv_cube_metric_is_void (source);
  else
    hv_cube_type_parse (source->dtype, &type);
  if (hv_cube_type_is_pair (&type)) {
    formula = add_parts (self, index, type.encoding);
    has_values = FALSE;
  }

  HvMetric metric = {
      .name = source->name,
      .title = source->title,
      .unit = source->unit,
      .description = source->description,
      /* A sum of metrics that are all absent is an empty metric, not a constant. */
      .formula = g_strcmp0 (formula, "0") != 0 ? formula : NULL,
      .parent = parent,
      .aggregation = type.aggregation,
      .hidden = source->ghost || hv_cube_metric_is_void (source),
  };
  HvMetricId id = hv_writer_add_metric (self->writer, &metric);

  if (has_values)
    add_output (self, id, index, 0, type.aggregation);
  return id;
}

gboolean
hv_cube_define_metrics (HvCubeImport *self, GError **error)
{
  g_autofree HvMetricId *ids = g_new (HvMetricId, self->report->metrics->len);

  if (!hv_cube_script_prepare (self, error))
    return FALSE;
  for (guint32 i = 0; i < self->report->metrics->len; i++) {
    const HvCubeMetric *metric = hv_cube_metric (self->report, i);
    const char *problem = self->script->metrics[i].problem;
    HvMetricId parent = metric->parent == HV_NONE ? HV_NONE : ids[metric->parent];

    /* The children of a skipped metric move up. */
    ids[i] = problem == NULL ? add_metric (self, i, parent) : parent;
    if (problem != NULL)
      hv_writer_note (self->writer, HV_SEVERITY_WARNING,
                      hv_cube_metric_is_derived (metric) ? "derived_metric_skipped" : "metric_skipped", 1,
                      "The metric %s is left out: %s.", metric->name, problem);
  }
  return TRUE;
}
