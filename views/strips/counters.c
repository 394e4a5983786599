#include "views/strips/counters.h"

#include "base/error.h"
#include "remote/wire-model.h"

gboolean
hv_counter_has_data (HvDb *db G_GNUC_UNUSED, const HvTraceInfo *trace)
{
  return trace->n_counter_readings > 0;
}

GStrv
hv_counter_dup_readings (HvDb *db G_GNUC_UNUSED)
{
  return g_strsplit ("Automatic|Value|Rate", "|", -1);
}

static void
choose_unit (HvCounterChoice *self, const char *unit)
{
  HvUnit parsed = hv_unit_parse (unit);
  const char *base = parsed.quantity == HV_QUANTITY_BYTES   ? "B"
                     : parsed.quantity == HV_QUANTITY_TIME  ? "s"
                     : parsed.quantity == HV_QUANTITY_OTHER ? unit
                                                            : "";

  self->factor = parsed.factor;
  self->unit = g_strconcat (base, self->spec.as_rate ? "/s" : "", NULL);
}

/* A sensor that records only counters may be in no set of locations, so it goes with the choice of all. */
static HvLocationSet *
keep_chosen (const HvStripQuestion *question, const HvLocationSet *measured)
{
  g_autoptr (HvLocationSet) all = hv_location_set_new_all (question->db);
  g_autofree HvLocationId *ids = g_new (HvLocationId, measured->n + 1);
  guint32 n = 0;

  for (guint32 i = 0; i < measured->n; i++)
    if (all->n == question->locations->n || hv_location_set_contains (question->locations, measured->ids[i]))
      ids[n++] = measured->ids[i];
  return hv_location_set_new (ids, n);
}

gboolean
hv_counter_choice_init (HvCounterChoice *self, const HvStripQuestion *question, GError **error)
{
  g_autoptr (GArray) counters = hv_trace_list_counters (question->db, error);
  HvCounterReading reading = question->choices[1];

  if (counters == NULL)
    return FALSE;
  if (question->choices[0] >= counters->len)
    return hv_fail (
        error, HV_ERROR_INVALID,
        "this trace has no counters; measure with Score-P and SCOREP_METRIC_PAPI, SCOREP_METRIC_PERF "
        "or SCOREP_METRIC_RUSAGE");

  const HvCounterInfo *counter = &g_array_index (counters, HvCounterInfo, question->choices[0]);
  g_autoptr (HvLocationSet) measured = hv_trace_find_counter_locations (question->db, counter->id, error);
  gboolean grows = FALSE;
  if (measured == NULL ||
      (counter->accumulates && measured->n > 0 &&
       !hv_trace_check_counter_grows (question->db, measured->ids[0], counter->id, &grows, error)))
    return FALSE;
  self->spec =
      (HvCurveSpec){counter->id, grows, reading == HV_READ_AUTOMATIC ? grows : reading == HV_READ_RATE};
  self->title = g_strconcat (counter->name, self->spec.as_rate ? " per second" : "", NULL);
  self->locations = keep_chosen (question, measured);
  choose_unit (self, counter->unit);
  return self->locations->n > 0 ||
         hv_fail (error, HV_ERROR_INVALID, "none of these locations has readings of %s", counter->name);
}

void
hv_counter_choice_clear (HvCounterChoice *self)
{
  g_free (self->title);
  g_free (self->unit);
  g_clear_pointer (&self->locations, hv_location_set_unref);
}

void
hv_wire_counter_choice (HvWire *wire, HvCounterChoice *self)
{
  hv_wire_boolean (wire, &self->spec.as_rate);
  hv_wire_text (wire, &self->title);
  hv_wire_text (wire, &self->unit);
  hv_wire_locations (wire, &self->locations);
  hv_wire_require (wire, self->locations != NULL && self->locations->n > 0);
}

gboolean
hv_counter_choice_sample (const HvCounterChoice *self, const HvStrip *strip, HvLocationId location,
                          HvCurvePoint *points, GError **error)
{
  HvPixels bins = hv_strip_get_bins (strip);

  if (!hv_trace_sample_curve (strip->question.db, location, self->spec, &bins, points, error))
    return FALSE;
  for (guint i = 0; i < bins.n && self->factor != 1; i++)
    points[i] = (HvCurvePoint){points[i].min * self->factor, points[i].mean * self->factor,
                               points[i].max * self->factor};
  return TRUE;
}

char *
hv_counter_dup_location_name (const HvCounterChoice *choice, HvDb *db, HvLocationId location)
{
  const HvLocation *self = &hv_db_get_locations (db, NULL)[location];

  if (self->kind != HV_LOCATION_SENSOR)
    return hv_strip_dup_location_name (db, location);

  const char *node = hv_db_get_nodes (db, NULL)[self->parent].name;
  return !g_str_has_prefix (choice->title, self->name) ? g_strdup_printf ("%s, %s", node, self->name)
                                                       : g_strdup (node);
}
