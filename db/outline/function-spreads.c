/* The statistics of every function, which a profile keeps for all its outlines once they are prepared. */
#include "db/outline/spread.h"

#include "db/profile/profile-private.h"

/* Sets the keys apart from the others in the profile's cache. */
#define SPREADS_KEY ((guint64) 1 << 40)

static guint64
get_key (HvMeasure measure)
{
  return SPREADS_KEY | (guint64) !!measure.own << 33 | (guint64) measure.flavour << 32 | measure.metric;
}

HvRowSpread *
hv_function_spreads_lookup (HvProfile *profile, HvMeasure measure)
{
  return hv_cache_lookup (profile->costs, get_key (measure));
}

void
hv_function_spreads_unref (HvRowSpread *spreads)
{
  g_atomic_rc_box_release (spreads);
}

/* `branches` is a bottom-up view, whose first level has a row for each function. */
static gboolean
prepare (HvProfile *profile, HvBranches *branches, HvMeasure measure, GCancellable *cancellable,
         GError **error)
{
  hv_branches_make_children (branches, 0);

  guint32 n = hv_branches_get (branches, 0)->n_children, n_functions;
  g_autofree HvRowSpan *spans = g_new (HvRowSpan, n);
  g_autofree HvRowSpread *by_row = g_new (HvRowSpread, n);

  for (guint32 i = 0; i < n; i++)
    spans[i] = hv_branches_get (branches, 1 + i)->span;
  if (!hv_spreads_read (profile, measure, HV_VIEW_BOTTOM_UP, branches, spans, n, by_row, cancellable, error))
    return FALSE;

  hv_db_get_functions (profile->db, &n_functions);
  gsize size = ((gsize) n_functions + 1) * sizeof (HvRowSpread);
  HvRowSpread *by_function = g_atomic_rc_box_alloc0 (size);
  for (guint32 i = 0; i < n; i++)
    by_function[hv_branches_get (branches, 1 + i)->key.function] = by_row[i];
  hv_cache_insert (profile->costs, get_key (measure), by_function, size, g_atomic_rc_box_release);
  hv_function_spreads_unref (by_function);
  return TRUE;
}

gboolean
hv_outline_prepare_statistics (HvProfile *profile, const HvColumn *columns, guint n_columns,
                               GCancellable *cancellable, GError **error)
{
  HvBranches *branches = hv_branches_new (profile, HV_VIEW_BOTTOM_UP);
  gboolean done = TRUE;

  for (guint i = 0; done && i < n_columns; i++) {
    HvRowSpread *known = hv_function_spreads_lookup (profile, columns[i].measure);

    if (known != NULL)
      hv_function_spreads_unref (known);
    else if (columns[i].statistic != HV_STATISTIC_TOTAL)
      done = prepare (profile, branches, columns[i].measure, cancellable, error);
  }
  hv_branches_free (branches);
  return done;
}
