#include "views/timeline/lanes.h"

#include "db/labels.h"

#include <stdlib.h>
#include <string.h>

/* The labels' widths are judged without a font, since the main thread needs them. */
#define LETTER_WIDTH 7
#define COLUMN_PADDING 14
#define ARROW_WIDTH 12
#define MAX_COLUMN_WIDTH 124
#define MIN_LABEL_WIDTH 104

/* For each node, the host that it is or lies in; failing that, the top of its tree. */
static HvNodeId *
dup_hosts (HvDb *db)
{
  guint32 n;
  const HvNode *nodes = hv_db_get_nodes (db, &n);
  HvNodeId *hosts = g_new (HvNodeId, n + 1);

  for (HvNodeId i = 0; i < n; i++)
    hosts[i] = nodes[i].kind == HV_NODE_HOST || nodes[i].parent == HV_NONE ? i : hosts[nodes[i].parent];
  return hosts;
}

typedef struct {
  guint32 keys[6];
  HvLocationId id;
} Place;

static int
compare_places (const void *a, const void *b)
{
  const Place *left = a, *right = b;

  for (gsize i = 0; i < G_N_ELEMENTS (left->keys); i++)
    if (left->keys[i] != right->keys[i])
      return left->keys[i] < right->keys[i] ? -1 : 1;
  return (left->id > right->id) - (left->id < right->id);
}

HvLocationId *
hv_lanes_dup_default_order (HvDb *db)
{
  guint32 n, n_nodes;
  const HvLocation *locations = hv_db_get_locations (db, &n);
  g_autofree HvNodeId *hosts = dup_hosts (db);
  g_autofree Place *places = g_new (Place, n + 1);
  HvLocationId *order = g_new (HvLocationId, n + 1);

  hv_db_get_nodes (db, &n_nodes);
  g_autofree guint32 *lowest_rank = g_new (guint32, n_nodes + 1);
  memset (lowest_rank, 0xff, n_nodes * sizeof *lowest_rank);
  for (HvLocationId i = 0; i < n; i++) {
    guint32 *lowest = &lowest_rank[hosts[locations[i].parent]];

    *lowest = MIN (*lowest, (guint32) locations[i].rank);
  }
  for (HvLocationId i = 0; i < n; i++) {
    const HvLocation *location = &locations[i];
    HvNodeId host = hosts[location->parent];

    places[i] = (Place){{lowest_rank[host], host, (guint32) location->rank, location->parent, location->kind,
                         (guint32) location->thread},
                        i};
  }
  /* Most runs list them in this order. */
  for (guint32 i = 1; i < n; i++)
    if (compare_places (&places[i - 1], &places[i]) > 0) {
      qsort (places, n, sizeof *places, compare_places);
      break;
    }
  for (guint32 i = 0; i < n; i++)
    order[i] = places[i].id;
  return order;
}

/* For each location, whether it is chosen and passes the filter. */
static guint8 *
dup_wanted (HvDb *db, const HvLocationSet *chosen, const char *filter, const HvNodeId *hosts)
{
  guint32 n;
  const HvLocation *locations = hv_db_get_locations (db, &n);
  const HvNode *nodes = hv_db_get_nodes (db, NULL);
  guint8 *wanted = g_new0 (guint8, n + 1);
  g_autofree char *text = g_strstrip (g_strdup (filter != NULL ? filter : ""));
  gboolean is_list = g_ascii_isdigit (*text) && text[strspn (text, "0123456789,-")] == '\0';

  /* A list that is still being typed may end in a dash or a comma. */
  for (gsize end = strlen (text); is_list && !g_ascii_isdigit (text[end - 1]);)
    text[--end] = '\0';

  g_autoptr (HvLocationSet) ranks = is_list ? hv_location_set_parse (db, text, NULL, NULL) : NULL;
  for (guint32 i = 0; i < chosen->n; i++) {
    HvLocationId id = chosen->ids[i];
    HvNodeId process = locations[id].parent;

    if (is_list)
      wanted[id] = ranks != NULL && hv_location_set_contains (ranks, id);
    else
      wanted[id] = *text == '\0' || strcasestr (locations[id].name, text) != NULL ||
                   strcasestr (nodes[process].name, text) != NULL ||
                   strcasestr (nodes[hosts[process]].name, text) != NULL;
    wanted[id] &= locations[id].kind != HV_LOCATION_SENSOR;
  }
  return wanted;
}

static void
add_location (HvLanes *self, HvLane lane)
{
  HvLane *last = self->n > self->n_pinned ? &self->lanes[self->n - 1] : NULL;
  HvLocationId id = lane.ids[HV_LEVEL_LOCATION];

  if (last == NULL || last->level != lane.level || last->ids[lane.level] != lane.ids[lane.level]) {
    lane.first = self->n_locations;
    last = &self->lanes[self->n++];
    *last = lane;
  }
  self->locations[self->n_locations++] = id;
  self->lane_of[id] = self->n - 1;
  last->end = self->n_locations;
}

char *
hv_lane_dup_label (const HvLane *self, HvDb *db, HvLaneLevel level)
{
  const HvLocation *location = &hv_db_get_locations (db, NULL)[self->ids[HV_LEVEL_LOCATION]];

  if (level != HV_LEVEL_LOCATION && (level == HV_LEVEL_HOST || hv_db_labels_by_name (db)))
    return g_strdup (hv_db_get_nodes (db, NULL)[self->ids[level]].name);
  if (level == HV_LEVEL_PROCESS)
    return g_strdup_printf (location->kind == HV_LOCATION_GPU && self->level == HV_LEVEL_PROCESS ? "GPU of %d"
                                                                                                 : "Rank %d",
                            location->rank);
  if (location->kind == HV_LOCATION_THREAD && location->thread >= 0 && !hv_db_labels_by_name (db))
    return g_strdup_printf ("Thread %d", location->thread);
  return g_strdup (location->name);
}

static int
get_column_width (gsize n_letters, gboolean folds)
{
  return (int) MIN (n_letters * LETTER_WIDTH + COLUMN_PADDING + (folds ? ARROW_WIDTH : 0), MAX_COLUMN_WIDTH);
}

static gsize
count_digits (gint32 number)
{
  gsize n = 1;

  for (; number >= 10; number /= 10)
    n++;
  return n;
}

/* From the chosen locations and not the lanes, so that folding and filtering leave the plot where it is. */
static void
measure_labels (HvLanes *self, HvDb *db, const HvLocationSet *chosen, const HvNodeId *hosts)
{
  guint32 n_nodes;
  const HvLocation *locations = hv_db_get_locations (db, NULL);
  const HvNode *nodes = hv_db_get_nodes (db, &n_nodes);
  g_autofree guint8 *seen = g_new0 (guint8, n_nodes + 1);
  gsize letters[HV_N_LEVELS] = {0};
  gboolean has_hosts = FALSE, has_threads = FALSE, by_name = hv_db_labels_by_name (db);
  HvNodeId first_host = HV_NONE;

  for (guint32 i = 0; i < chosen->n; i++) {
    const HvLocation *location = &locations[chosen->ids[i]];
    HvNodeId host = hosts[location->parent];
    gboolean numbered = !by_name && location->kind == HV_LOCATION_THREAD && location->thread >= 0;
    gsize name = numbered ? strlen ("Thread ") + count_digits (location->thread) : strlen (location->name);
    gsize process =
        by_name ? strlen (nodes[location->parent].name) : strlen ("Rank ") + count_digits (location->rank);

    if (location->kind == HV_LOCATION_SENSOR)
      continue;
    first_host = first_host != HV_NONE ? first_host : host;
    has_hosts |= host != first_host;
    has_threads |= seen[location->parent] || !numbered || location->thread > 0;
    seen[location->parent] = TRUE;
    letters[HV_LEVEL_HOST] = MAX (letters[HV_LEVEL_HOST], strlen (nodes[host].name));
    letters[HV_LEVEL_PROCESS] = MAX (letters[HV_LEVEL_PROCESS], process);
    letters[HV_LEVEL_LOCATION] = MAX (letters[HV_LEVEL_LOCATION], name);
  }
  self->widths[HV_LEVEL_HOST] = has_hosts ? get_column_width (MIN (letters[HV_LEVEL_HOST], 11), TRUE) : 0;
  self->widths[HV_LEVEL_PROCESS] = get_column_width (letters[HV_LEVEL_PROCESS], has_threads);
  self->widths[HV_LEVEL_LOCATION] = has_threads ? get_column_width (letters[HV_LEVEL_LOCATION], FALSE) : 0;
  for (HvLaneLevel level = 0; level < HV_N_LEVELS; level++)
    self->label_width += self->widths[level];
  self->widths[HV_LEVEL_PROCESS] += MAX (MIN_LABEL_WIDTH - self->label_width, 0);
  self->label_width = MAX (self->label_width, MIN_LABEL_WIDTH);
}

static HvLane
make_lane (HvDb *db, HvLocationId id, const HvNodeId *hosts, const guint8 *folded)
{
  HvNodeId process = hv_db_get_locations (db, NULL)[id].parent;
  HvLane lane = {.level = HV_LEVEL_LOCATION, .ids = {hosts[process], process, id}};

  if (folded != NULL && folded[process])
    lane.level = HV_LEVEL_PROCESS;
  if (folded != NULL && folded[hosts[process]] && hosts[process] != process)
    lane.level = HV_LEVEL_HOST;
  return lane;
}

HvLanes *
hv_lanes_new (HvDb *db, const HvLocationSet *chosen, const HvArrangement *arrangement)
{
  HvLanes *self = g_atomic_rc_box_new0 (HvLanes);
  g_autofree HvNodeId *hosts = dup_hosts (db);
  g_autofree guint8 *wanted = dup_wanted (db, chosen, arrangement->filter, hosts);
  g_autofree HvLocationId *default_order =
      arrangement->order == NULL ? hv_lanes_dup_default_order (db) : NULL;
  const HvLocationId *order = arrangement->order != NULL ? arrangement->order : default_order;
  guint32 n;

  hv_db_get_locations (db, &n);
  self->lanes = g_new (HvLane, chosen->n + 1);
  self->locations = g_new (HvLocationId, chosen->n + 1);
  self->lane_of = g_new (guint32, n + 1);
  memset (self->lane_of, 0xff, n * sizeof *self->lane_of);

  for (guint i = 0; i < arrangement->n_pinned; i++) {
    HvLocationId id = arrangement->pinned[i];

    if (id < n && self->lane_of[id] == HV_NONE && hv_location_set_contains (chosen, id)) {
      add_location (self, make_lane (db, id, hosts, NULL));
      self->n_pinned++;
    }
  }
  for (guint32 i = 0; i < n; i++)
    if (wanted[order[i]] && self->lane_of[order[i]] == HV_NONE)
      add_location (self, make_lane (db, order[i], hosts, arrangement->folded));
  measure_labels (self, db, chosen, hosts);
  return self;
}

HvLanes *
hv_lanes_ref (HvLanes *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
lanes_clear (gpointer data)
{
  HvLanes *self = data;

  g_free (self->lanes);
  g_free (self->locations);
  g_free (self->lane_of);
}

void
hv_lanes_unref (HvLanes *self)
{
  g_atomic_rc_box_release_full (self, lanes_clear);
}

void
hv_lanes_find_group (const HvLanes *self, guint32 lane, HvLaneLevel level, guint32 *first, guint32 *end)
{
  guint32 id = self->lanes[lane].ids[level];

  *first = lane;
  *end = lane + 1;
  if (lane < self->n_pinned)
    return;
  while (*first > self->n_pinned && self->lanes[*first - 1].ids[level] == id)
    --*first;
  while (*end < self->n && self->lanes[*end].ids[level] == id)
    ++*end;
}

void
hv_lanes_move (const HvLanes *self, HvDb *db, guint32 first, guint32 end, guint32 before, HvLocationId *order)
{
  guint32 n, n_placed = 0;

  if (before >= first && before <= end)
    return;
  hv_db_get_locations (db, &n);

  g_autofree HvLocationId *old = g_memdup2 (order, n * sizeof *order);
  HvLocationId next = before < self->n ? self->locations[self->lanes[before].first] : HV_NONE;
  for (guint32 i = 0; i <= n; i++) {
    HvLocationId id = i < n ? old[i] : HV_NONE;

    if (id == next)
      for (guint32 k = self->lanes[first].first; k < self->lanes[end - 1].end; k++)
        order[n_placed++] = self->locations[k];
    if (i < n && (self->lane_of[id] < first || self->lane_of[id] >= end))
      order[n_placed++] = id;
  }
}
