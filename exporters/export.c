#include "exporters/export.h"

#include "base/error.h"
#include "db/outline/caveat.h"
#include "exporters/callgrind.h"
#include "exporters/chrome.h"
#include "exporters/folded.h"

/* Other tools open with the first metric, so the default one goes there. */
static void
add_summable_metrics (GArray *chosen, HvProfile *profile)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (hv_profile_get_db (profile), &n);
  HvMetricId first = hv_profile_get_default_metric (profile);

  for (HvMetricId id = 0; id < n; id++)
    if (!metrics[id].hidden && !metrics[id].empty && metrics[id].aggregation == HV_AGGREGATE_SUM &&
        hv_profile_resolves (profile, id))
      g_array_insert_val (chosen, id == first ? 0 : chosen->len, id);
}

static GArray *
choose_metrics (HvProfile *profile, const HvExportSpec *spec)
{
  GArray *chosen = g_array_new (FALSE, FALSE, sizeof (HvMetricId));
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (hv_profile_get_db (profile), &n);

  if (spec->n_metrics > 0)
    return g_array_append_vals (chosen, spec->metrics, spec->n_metrics);
  if (spec->format != HV_EXPORT_CSV) {
    add_summable_metrics (chosen, profile);
    return spec->format == HV_EXPORT_FOLDED ? g_array_set_size (chosen, MIN (chosen->len, 1)) : chosen;
  }
  for (HvMetricId id = 0; id < n; id++)
    if (!metrics[id].hidden)
      g_array_append_val (chosen, id);
  return chosen;
}

static gboolean
check_summable (HvProfile *profile, const HvMetricId *ids, guint n, GError **error)
{
  const HvMetric *metrics = hv_db_get_metrics (hv_profile_get_db (profile), NULL);

  if (n == 0)
    return hv_fail (error, HV_ERROR_INVALID,
                    "the run has no metric with values that add up, as this format needs");
  for (guint i = 0; i < n; i++)
    if (metrics[ids[i]].aggregation != HV_AGGREGATE_SUM)
      return hv_fail (error, HV_ERROR_INVALID, "the values of '%s' do not add up, as this format needs",
                      metrics[ids[i]].name);
  for (guint i = 0; i < n; i++)
    if (!hv_profile_check_metric (profile, ids[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
write_csv (HvProfile *profile, const HvExportSpec *spec, const HvMetricId *metrics, guint n_metrics,
           HvOutput *output, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) columns = hv_columns_new (metrics, n_metrics, FALSE);
  HvViewSpec view = spec->view;

  if (view.n_columns == 0) {
    view.columns = (const HvColumn *) columns->data;
    view.n_columns = columns->len;
  }
  return hv_export_view (profile, &view, HV_RECORDS_CSV, output, cancellable, error);
}

/* The callgrind format has only calls, which are exact. */
static void
warn_of_estimate (HvDb *db, const HvExportSpec *spec, GPtrArray *warnings)
{
  const char *caveat =
      hv_outline_get_caveat (db, spec->format == HV_EXPORT_CSV ? spec->view.view : HV_VIEW_TOP_DOWN);

  if (caveat != NULL && spec->format != HV_EXPORT_CALLGRIND)
    g_ptr_array_add (warnings, g_strdup (caveat));
}

gboolean
hv_export (HvProfile *profile, const HvExportSpec *spec, HvOutput *output, GPtrArray *warnings,
           GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) chosen = choose_metrics (profile, spec);
  const HvMetricId *metrics = (const HvMetricId *) chosen->data;
  gboolean written;

  if (spec->format != HV_EXPORT_CSV && spec->format != HV_EXPORT_CHROME &&
      !check_summable (profile, metrics, chosen->len, error))
    return FALSE;
  if (spec->format == HV_EXPORT_FOLDED && chosen->len > 1)
    return hv_fail (error, HV_ERROR_INVALID, "folded stacks hold one metric, not %u", chosen->len);

  if (spec->format == HV_EXPORT_CALLGRIND)
    written = hv_export_callgrind (profile, metrics, chosen->len, output, warnings, cancellable, error);
  else if (spec->format == HV_EXPORT_FOLDED)
    written = hv_export_folded (profile, metrics[0], output, warnings, cancellable, error);
  else if (spec->format == HV_EXPORT_CHROME)
    written = hv_export_chrome (profile, output, cancellable, error);
  else
    written = write_csv (profile, spec, metrics, chosen->len, output, cancellable, error);

  if (hv_db_get_call_paths (hv_profile_get_db (profile)) == HV_PATHS_ESTIMATED)
    warn_of_estimate (hv_profile_get_db (profile), spec, warnings);
  return written;
}
