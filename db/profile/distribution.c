/* A row's value on each location: the sum of the own costs of the database's contexts that it stands for. */
#include "db/profile/profile-private.h"

#include "base/order.h"
#include "db/hosts.h"
#include "db/profile/cells.h"
#include "db/profile/given.h"

#include <math.h>

typedef struct {
  HvContextId first;
  HvContextId end;
} Range;

typedef struct {
  HvProfile *profile;
  const HvInstances *instances;
  GCancellable *cancellable;
} Request;

static void
add_range (GArray *ranges, HvContextId first, HvContextId end)
{
  Range range = {first, end};

  if (ranges->len > 0 && g_array_index (ranges, Range, ranges->len - 1).end == first)
    g_array_index (ranges, Range, ranges->len - 1).end = end;
  else
    g_array_append_val (ranges, range);
}

/* The contexts whose own costs make up the exclusive cost of `context`. */
static void
add_exclusive (GArray *ranges, const HvTree *tree, HvContextId context)
{
  add_range (ranges, context, context + 1);
  for (HvContextId c = context + 1; c < tree->end[context];) {
    gboolean counts = hv_tree_adds_to_exclusive (tree, context, c);

    if (counts)
      add_range (ranges, c, c + 1);
    c = counts ? c + 1 : tree->end[c];
  }
}

/* Sorted and joined, so that whole chunks are found and each is read once. */
static GArray *
tidy_ranges (GArray *ranges)
{
  GArray *tidy = g_array_new (FALSE, FALSE, sizeof (Range));

  g_array_sort (ranges, hv_compare_u32);
  for (guint i = 0; i < ranges->len; i++)
    add_range (tidy, g_array_index (ranges, Range, i).first, g_array_index (ranges, Range, i).end);
  return tidy;
}

static GArray *
list_ranges (const Request *request, HvFlavour flavour)
{
  const HvTree *tree = request->profile->tree;
  const HvFiltered *filtered = request->profile->filtered;
  const HvInstances *instances = request->instances;
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (Range));

  for (gsize i = 0; flavour == HV_INCLUSIVE && i < instances->n_outermost; i++)
    add_range (ranges, instances->outermost[i], tree->end[instances->outermost[i]]);
  for (gsize i = 0; flavour == HV_EXCLUSIVE && i < instances->n_all; i++)
    add_exclusive (ranges, tree, instances->all[i]);
  if (filtered == NULL)
    return tidy_ranges (ranges);

  g_autoptr (GArray) sources = g_array_new (FALSE, FALSE, sizeof (Range));
  for (guint i = 0; i < ranges->len; i++) {
    Range range = g_array_index (ranges, Range, i);

    for (guint32 k = filtered->first_source[range.first]; k < filtered->first_source[range.end]; k++)
      add_range (sources, filtered->sources[k], filtered->sources[k] + 1);
  }
  return tidy_ranges (sources);
}

static gboolean
sum_ranges (const Request *request, HvMetricId metric, HvFlavour flavour, double *sums, GError **error)
{
  g_autoptr (HvCells) cells = hv_profile_open_cells (request->profile, metric, request->cancellable, error);
  if (cells == NULL)
    return FALSE;

  g_autoptr (GArray) ranges = list_ranges (request, flavour);
  for (guint i = 0; i < ranges->len; i++) {
    Range range = g_array_index (ranges, Range, i);

    if (g_cancellable_set_error_if_cancelled (request->cancellable, error) ||
        !hv_cells_add_range (cells, range.first, range.end, sums, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_stored (HvMetricId metric, HvFlavour flavour, double *out, gpointer data, GError **error)
{
  const Request *request = data;
  HvProfile *profile = request->profile;
  gboolean known = hv_profile_has_cells (profile, metric);
  guint32 n_locations;

  hv_db_get_locations (profile->db, &n_locations);

  g_autofree double *sums = g_new0 (double, n_locations);
  if (flavour == HV_INCLUSIVE && hv_profile_gives_instances (profile, metric, request->instances)
          ? !hv_profile_read_given_distribution (profile, metric, request->instances, sums, error)
          : !sum_ranges (request, metric, flavour, sums, error))
    return FALSE;
  for (guint32 i = 0; i < profile->locations->n; i++)
    out[i] = known ? sums[profile->locations->ids[i]] : NAN;
  return TRUE;
}

gboolean
hv_profile_read_distribution (HvProfile *self, HvMeasure measure, const HvInstances *instances, double *out,
                              GCancellable *cancellable, GError **error)
{
  Request request = {self, instances, cancellable};

  return hv_db_evaluate (self->db, measure, self->locations->n, read_stored, &request, out, error);
}
