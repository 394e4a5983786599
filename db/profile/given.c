#include "db/profile/given.h"

#include "db/profile/cells.h"
#include "db/profile/profile-private.h"

#include <string.h>

/* A total that is summed from shares may fall short of the given cost by this share. */
#define ROUNDING 1e-9

gboolean
hv_profile_gives_contexts (HvProfile *self)
{
  HvCallPaths paths = hv_db_get_call_paths (self->db);

  return paths == HV_PATHS_UNKNOWN || paths == HV_PATHS_OVERLAPPING;
}

/* Folding moves costs within a call, and leaves that of the call as it is. */
static gboolean
filters_keep_given (HvProfile *self)
{
  HvCallPaths paths = hv_db_get_call_paths (self->db);

  return self->filtered == NULL || paths == HV_PATHS_UNKNOWN ||
         (paths != HV_PATHS_OVERLAPPING && !hv_profile_drops_contexts (self));
}

HvMetricId
hv_profile_get_given (HvProfile *self, HvMetricId stored)
{
  HvMetricId given = hv_db_get_given (self->db, stored);

  return given != HV_NONE && filters_keep_given (self) ? given : HV_NONE;
}

/* Whether `context` of the profile is what `source` of the database was, and not merely its heir. */
static gboolean
stands_for (HvProfile *self, HvContextId context, HvContextId source)
{
  const HvTree *db_tree = hv_db_get_tree (self->db);

  return self->tree->function[context] == db_tree->function[source] &&
         self->tree->kind[context] == db_tree->kind[source];
}

double *
hv_profile_read_given (HvProfile *self, HvMetricId given, double total, GCancellable *cancellable,
                       GError **error)
{
  guint32 n = hv_db_get_tree (self->db)->n;
  g_autofree double *stored = g_new0 (double, n);

  if (!hv_cells_read_sums (self->db, given, self->restricted ? self->locations : NULL, stored, cancellable,
                           error))
    return NULL;

  double *values = g_new0 (double, self->tree->n);
  for (HvContextId c = 1; c < n; c++) {
    HvContextId context = hv_profile_map_context (self, c);

    if (context != HV_NONE && stands_for (self, context, c))
      values[context] += stored[c];
  }
  values[HV_ROOT] = total;
  return values;
}

static gboolean
are_recursive_calls (HvProfile *self, HvMetricId stored, const HvInstances *instances)
{
  g_autoptr (HvCosts) costs = hv_profile_read_costs (self, stored, NULL, NULL);

  for (gsize i = 0; costs != NULL && i < instances->n_all; i++)
    if (!hv_profile_is_recursive_call (self, costs, instances->all[i]))
      return FALSE;
  return costs != NULL;
}

gboolean
hv_profile_gives_instances (HvProfile *self, HvMetricId stored, const HvInstances *instances)
{
  return hv_profile_get_given (self, stored) != HV_NONE && instances->n_outermost > 0 &&
         instances->outermost[0] != HV_ROOT &&
         hv_context_kind_is_frame (self->tree->kind[instances->outermost[0]]) &&
         (hv_profile_gives_contexts (self) ||
          (instances->are_calls && !are_recursive_calls (self, stored, instances)));
}

static gboolean
add_context (HvProfile *self, HvCells *cells, HvContextId context, double *sums, GError **error)
{
  const HvFiltered *filtered = self->filtered;

  if (filtered == NULL)
    return hv_cells_add_range (cells, context, context + 1, sums, error);
  for (guint32 i = filtered->first_source[context]; i < filtered->first_source[context + 1]; i++) {
    HvContextId source = filtered->sources[i];

    if (stands_for (self, context, source) && !hv_cells_add_range (cells, source, source + 1, sums, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
hv_profile_add_given (HvProfile *self, HvMetricId stored, const HvContextId *contexts, gsize n, double *sums,
                      GError **error)
{
  g_autoptr (HvCells) cells = hv_cells_open (self->db, hv_db_get_given (self->db, stored), error);

  for (gsize i = 0; cells != NULL && i < n; i++)
    if (!add_context (self, cells, contexts[i], sums, error))
      return FALSE;
  return cells != NULL;
}

gboolean
hv_profile_limit_given (HvProfile *self, HvMetricId stored, double *sums, GError **error)
{
  guint32 n_locations;

  hv_db_get_locations (self->db, &n_locations);

  g_autoptr (HvCells) cells = hv_cells_open (self->db, stored, error);
  g_autofree double *totals = g_new0 (double, n_locations);
  if (cells == NULL || !hv_cells_add_range (cells, HV_ROOT, hv_db_get_tree (self->db)->n, totals, error))
    return FALSE;
  for (guint32 i = 0; i < n_locations; i++)
    if (sums[i] > totals[i] * (1 + ROUNDING))
      sums[i] = totals[i];
  return TRUE;
}

gboolean
hv_profile_read_given_distribution (HvProfile *self, HvMetricId stored, const HvInstances *instances,
                                    double *out, GError **error)
{
  guint32 n_locations;

  hv_db_get_locations (self->db, &n_locations);
  memset (out, 0, n_locations * sizeof *out);
  if (!hv_profile_gives_contexts (self))
    return hv_profile_add_given (self, stored, instances->all, instances->n_all, out, error);
  return hv_profile_add_given (self, stored, instances->outermost, instances->n_outermost, out, error) &&
         (instances->n_outermost == 1 || hv_profile_limit_given (self, stored, out, error));
}
