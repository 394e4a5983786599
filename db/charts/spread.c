#include "db/charts/spread.h"

#include "base/error.h"

#include <math.h>

/* The system tree as lists of children. Its items are the database's nodes, then the spread's locations, and
 * last a top above all. */
typedef struct {
  guint32 n_nodes;
  guint32 top;
  guint32 *parent;
  guint32 *first_child; /* HV_NONE at the end of a list */
  guint32 *next_sibling;
} Links;

/* Locations are linked from the last, so that siblings end up in the order of their last locations. */
static Links
link_system (const HvSpread *self)
{
  Links links;
  const HvNode *nodes = hv_db_get_nodes (self->db, &links.n_nodes);
  const HvLocation *locations = hv_db_get_locations (self->db, NULL);

  links.top = links.n_nodes + self->locations->n;
  links.parent = g_new (guint32, links.top + 1);
  links.first_child = g_new (guint32, links.top + 1);
  links.next_sibling = g_new (guint32, links.top + 1);
  for (guint32 i = 0; i <= links.top; i++)
    links.parent[i] = links.first_child[i] = links.next_sibling[i] = HV_NONE;

  for (guint32 leaf = links.top; leaf-- > links.n_nodes;)
    for (guint32 i = leaf; i != links.top && links.parent[i] == HV_NONE; i = links.parent[i]) {
      HvNodeId parent =
          i == leaf ? locations[self->locations->ids[i - links.n_nodes]].parent : nodes[i].parent;

      links.parent[i] = parent == HV_NONE ? links.top : parent;
      links.next_sibling[i] = links.first_child[links.parent[i]];
      links.first_child[links.parent[i]] = i;
    }
  return links;
}

static void
list_entries (HvSpread *self)
{
  Links links = link_system (self);
  g_autofree guint32 *entry_of_item = g_new (guint32, links.top + 1);
  guint32 only = links.first_child[links.top];
  guint32 top = links.next_sibling[only] == HV_NONE ? only : links.top;
  guint32 depth = 0;

  self->entries = g_new (HvSpreadEntry, links.top + 1);
  self->by_system.indices = g_new (guint32, self->locations->n);
  for (guint32 item = top; item != HV_NONE;) {
    gboolean is_location = item >= links.n_nodes && item != links.top;

    entry_of_item[item] = self->n_entries;
    self->entries[self->n_entries++] = (HvSpreadEntry){
        .node = item < links.n_nodes ? item : HV_NONE,
        .location = is_location ? self->locations->ids[item - links.n_nodes] : HV_NONE,
        .depth = depth,
        .first = self->by_system.n,
    };
    if (!is_location) {
      item = links.first_child[item];
      depth++;
      continue;
    }
    self->by_system.indices[self->by_system.n++] = item - links.n_nodes;
    for (;; item = links.parent[item], depth--) {
      HvSpreadEntry *done = &self->entries[entry_of_item[item]];

      done->end = self->n_entries;
      done->count = self->by_system.n - done->first;
      if (item == top || links.next_sibling[item] != HV_NONE)
        break;
    }
    item = item == top ? HV_NONE : links.next_sibling[item];
  }
  g_free (links.parent);
  g_free (links.first_child);
  g_free (links.next_sibling);
}

typedef struct {
  const HvSpread *spread;
  HvProfile *profile;
  const HvInstances *instances;
  GCancellable *cancellable;
} Reader;

static gboolean
read_stored (HvMetricId metric, HvFlavour flavour, double *out, gpointer data, GError **error)
{
  const Reader *reader = data;
  const HvSpread *spread = reader->spread;
  HvAggregation how = hv_db_get_metrics (spread->db, NULL)[metric].aggregation;
  g_autofree double *values = g_new (double, spread->locations->n);

  if (!hv_profile_read_distribution (reader->profile, (HvMeasure){metric, flavour}, reader->instances, values,
                                     reader->cancellable, error))
    return FALSE;
  for (guint32 i = spread->n_entries; i-- > 0;) {
    const HvSpreadEntry *entry = &spread->entries[i];

    out[i] = entry->location != HV_NONE ? values[spread->by_system.indices[entry->first]] : 0;
    for (guint32 child = i + 1; child < entry->end; child = spread->entries[child].end)
      out[i] = hv_aggregate (how, out[i], out[child]);
  }
  return TRUE;
}

static gboolean
read_entries (HvSpread *self, Reader *reader, GError **error)
{
  HvAggregation how = hv_db_get_metrics (self->db, NULL)[self->measure.metric].aggregation;
  gboolean zero_is_none = how == HV_AGGREGATE_MIN || how == HV_AGGREGATE_MAX;
  g_autofree double *values = g_new (double, self->n_entries);

  if (!hv_db_evaluate (self->db, self->measure, self->n_entries, read_stored, reader, values, error))
    return FALSE;
  for (guint32 i = 0; i < self->n_entries; i++)
    self->entries[i].absolute = !isfinite (values[i]) || (zero_is_none && values[i] == 0) ? NAN : values[i];
  return TRUE;
}

typedef struct {
  double min, max;
} Range;

/* Nodes are peers by depth, and all locations are peers. */
static guint32
get_peer_group (const HvSpreadEntry *entry)
{
  return entry->location != HV_NONE ? 0 : entry->depth + 1;
}

static double
apply_mode (HvValueMode mode, const HvSpreadEntry *entry, Range peers, double whole)
{
  if (mode == HV_MODE_ABSOLUTE || isnan (entry->absolute))
    return entry->absolute;
  if (mode == HV_MODE_PEER_PERCENT)
    return 100 * entry->peer_share;
  if (mode == HV_MODE_PEER_DISTRIBUTION)
    return peers.max > peers.min ? 100 * ((entry->absolute - peers.min) / (peers.max - peers.min)) : 0;
  return entry->absolute == 0 ? 0 : 100 * (entry->absolute / whole);
}

static void
scale_entries (HvSpread *self, double whole)
{
  g_autofree Range *peers = g_new (Range, self->n_entries + 1);

  for (guint32 i = 0; i <= self->n_entries; i++)
    peers[i] = (Range){NAN, NAN};
  for (guint32 i = 0; i < self->n_entries; i++) {
    Range *range = &peers[get_peer_group (&self->entries[i])];

    *range =
        (Range){fmin (range->min, self->entries[i].absolute), fmax (range->max, self->entries[i].absolute)};
  }
  self->absolute = g_new (double, self->locations->n);
  self->values = g_new (double, self->locations->n);
  for (guint32 i = 0; i < self->n_entries; i++) {
    HvSpreadEntry *entry = &self->entries[i];
    Range range = peers[get_peer_group (entry)];
    double largest = fmax (fabs (range.min), fabs (range.max));

    entry->peer_share = largest > 0 && !isnan (entry->absolute) ? entry->absolute / largest : 0;
    entry->value = apply_mode (self->mode, entry, range, whole);
    entry->value = isfinite (entry->value) ? entry->value : NAN;
    if (entry->location != HV_NONE) {
      self->absolute[self->by_system.indices[entry->first]] = entry->absolute;
      self->values[self->by_system.indices[entry->first]] = entry->value;
    }
  }
}

static int
compare_values (gconstpointer a, gconstpointer b, gpointer data)
{
  double left = ((const double *) data)[*(const guint32 *) a];
  double right = ((const double *) data)[*(const guint32 *) b];

  return (left < right) - (left > right);
}

static void
sort_locations (HvSpread *self)
{
  self->by_id = (HvOrder){self->locations->n, g_new (guint32, self->locations->n)};
  self->by_value = (HvOrder){0, g_new (guint32, self->locations->n)};
  for (guint32 i = 0; i < self->locations->n; i++) {
    self->by_id.indices[i] = i;
    if (!isnan (self->values[i]))
      self->by_value.indices[self->by_value.n++] = i;
  }
  g_qsort_with_data (self->by_value.indices, (int) self->by_value.n, sizeof (guint32), compare_values,
                     self->values);
}

static gboolean
check_question (HvProfile *profile, const HvMetric *metric, HvValueMode mode, GError **error)
{
  if (!metric->by_location || hv_profile_get_locations (profile)->n == 0)
    return hv_fail (error, HV_ERROR_INVALID,
                    "this run has no values of \"%s\" for each rank or thread, only their totals",
                    metric->title);
  if (metric->aggregation != HV_AGGREGATE_SUM &&
      (mode == HV_MODE_ROOT_PERCENT || mode == HV_MODE_SELECTION_PERCENT))
    return hv_fail (error, HV_ERROR_INVALID,
                    "\"%s\" is not a sum, so it has no shares: choose absolute values or compare peers",
                    metric->title);
  return TRUE;
}

/* With its entries, but no values. */
static HvSpread *
spread_new (HvProfile *profile, HvMeasure measure, HvValueMode mode, GError **error)
{
  HvDb *db = hv_profile_get_db (profile);
  const HvMetric *metric = &hv_db_get_metrics (db, NULL)[measure.metric];

  if (!check_question (profile, metric, mode, error))
    return NULL;

  HvSpread *self = g_atomic_rc_box_new0 (HvSpread);
  self->db = hv_db_ref (db);
  self->measure = measure;
  self->mode = mode;
  self->unit = mode == HV_MODE_ABSOLUTE ? metric->unit : "%";
  self->locations = hv_location_set_ref (hv_profile_get_locations (profile));
  list_entries (self);
  return self;
}

HvSpread *
hv_spread_read (HvProfile *profile, HvMeasure measure, const HvInstances *instances, HvValueMode mode,
                GCancellable *cancellable, GError **error)
{
  g_autoptr (HvSpread) self = spread_new (profile, measure, mode, error);

  if (self == NULL || !read_entries (self, &(Reader){self, profile, instances, cancellable}, error))
    return NULL;
  self->whole = self->entries[0].absolute;
  if (mode == HV_MODE_ROOT_PERCENT &&
      !hv_profile_read_total (profile, measure.metric, &self->whole, cancellable, error))
    return NULL;
  scale_entries (self, self->whole);
  sort_locations (self);
  return g_steal_pointer (&self);
}

HvSpread *
hv_spread_new_from_values (HvProfile *profile, HvMeasure measure, HvValueMode mode, const double *absolute,
                           guint32 n, double whole)
{
  g_autoptr (HvSpread) self = spread_new (profile, measure, mode, NULL);

  if (self == NULL || n != self->n_entries)
    return NULL;
  for (guint32 i = 0; i < n; i++)
    self->entries[i].absolute = isfinite (absolute[i]) ? absolute[i] : NAN;
  self->whole = whole;
  scale_entries (self, whole);
  sort_locations (self);
  return g_steal_pointer (&self);
}

HvSpread *
hv_spread_ref (HvSpread *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_spread (gpointer data)
{
  HvSpread *self = data;

  hv_location_set_unref (self->locations);
  hv_db_unref (self->db);
  g_free (self->absolute);
  g_free (self->values);
  g_free (self->by_id.indices);
  g_free (self->by_system.indices);
  g_free (self->by_value.indices);
  g_free (self->entries);
}

void
hv_spread_unref (HvSpread *self)
{
  g_atomic_rc_box_release_full (self, clear_spread);
}
