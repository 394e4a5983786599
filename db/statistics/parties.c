#include "db/statistics/parties.h"

#include <stdlib.h>

struct _HvParties {
  HvDb *db;
  HvPartyLevel level;
  guint32 n, n_locations;
  guint32 *of_location;
  HvLocationId *members;
  guint32 *starts; /* of each party's members, and their end */
};

typedef struct {
  gint64 key;
  HvLocationId location;
} Keyed;

static int
compare_keyed (const void *first, const void *second)
{
  const Keyed *a = first, *b = second;

  if (a->key != b->key)
    return a->key < b->key ? -1 : 1;
  return (a->location > b->location) - (a->location < b->location);
}

/* The host above a location; where the input names none, whatever holds its process. */
static HvNodeId
find_host (HvDb *db, HvLocationId location)
{
  const HvNode *nodes = hv_db_get_nodes (db, NULL);
  HvNodeId process = hv_db_get_locations (db, NULL)[location].parent;

  for (HvNodeId node = process; node != HV_NONE; node = nodes[node].parent)
    if (nodes[node].kind == HV_NODE_HOST)
      return node;
  return process != HV_NONE && nodes[process].parent != HV_NONE ? nodes[process].parent : process;
}

/* `keyed` is in the order of ranks, and gets the hosts' places in that as its keys. */
static void
order_by_host (HvDb *db, Keyed *keyed, guint32 n)
{
  guint32 n_nodes, n_hosts = 0;

  hv_db_get_nodes (db, &n_nodes);

  g_autofree guint32 *places = g_new0 (guint32, (gsize) n_nodes + 1);
  for (guint32 i = 0; i < n; i++) {
    HvNodeId host = MIN (find_host (db, keyed[i].location), n_nodes);

    if (places[host] == 0)
      places[host] = ++n_hosts;
    keyed[i].key = places[host];
  }
  qsort (keyed, n, sizeof *keyed, compare_keyed);
}

HvParties *
hv_parties_new (HvDb *db, const HvLocationSet *locations, HvPartyLevel level)
{
  HvParties *self = g_atomic_rc_box_new0 (HvParties);
  const HvLocation *all = hv_db_get_locations (db, &self->n_locations);
  g_autofree Keyed *keyed = g_new (Keyed, (gsize) self->n_locations + 1);
  guint32 n = 0;

  self->db = hv_db_ref (db);
  self->level = level;
  self->of_location = g_new (guint32, self->n_locations);
  for (HvLocationId id = 0; id < self->n_locations; id++) {
    self->of_location[id] = HV_NONE;
    if (all[id].kind != HV_LOCATION_SENSOR && (locations == NULL || hv_location_set_contains (locations, id)))
      keyed[n++] = (Keyed){all[id].rank, id};
  }
  qsort (keyed, n, sizeof *keyed, compare_keyed);
  if (level == HV_BY_NODE)
    order_by_host (db, keyed, n);

  self->members = g_new (HvLocationId, (gsize) n + 1);
  self->starts = g_new (guint32, (gsize) n + 1);
  for (guint32 i = 0; i < n; i++) {
    if (i == 0 || level == HV_BY_THREAD || keyed[i].key != keyed[i - 1].key)
      self->starts[self->n++] = i;
    self->members[i] = keyed[i].location;
    self->of_location[keyed[i].location] = self->n - 1;
  }
  self->starts[self->n] = n;
  return self;
}

HvParties *
hv_parties_ref (HvParties *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
parties_clear (gpointer data)
{
  HvParties *self = data;

  hv_db_unref (self->db);
  g_free (self->of_location);
  g_free (self->members);
  g_free (self->starts);
}

void
hv_parties_unref (HvParties *self)
{
  g_atomic_rc_box_release_full (self, parties_clear);
}

HvPartyLevel
hv_parties_get_level (HvParties *self)
{
  return self->level;
}

guint32
hv_parties_get_n (HvParties *self)
{
  return self->n;
}

guint32
hv_parties_find (HvParties *self, HvLocationId location)
{
  return location < self->n_locations ? self->of_location[location] : HV_NONE;
}

const HvLocationId *
hv_parties_get_members (HvParties *self, guint32 first, guint32 end, guint32 *n)
{
  end = MIN (end, self->n);
  first = MIN (first, end);
  *n = self->starts[end] - self->starts[first];
  return self->members + self->starts[first];
}

HvLocationSet *
hv_parties_dup_locations (HvParties *self, guint32 first, guint32 end)
{
  guint32 n;
  const HvLocationId *members = hv_parties_get_members (self, first, end, &n);

  return hv_location_set_new (members, n);
}

char *
hv_parties_dup_name (HvParties *self, guint32 party)
{
  HvLocationId id = self->members[self->starts[party]];
  const HvLocation *location = &hv_db_get_locations (self->db, NULL)[id];

  if (self->level == HV_BY_NODE) {
    HvNodeId host = find_host (self->db, id);

    return g_strdup (host != HV_NONE ? hv_db_get_nodes (self->db, NULL)[host].name : "");
  }
  if (self->level == HV_BY_RANK)
    return g_strdup_printf ("%d", location->rank);
  if (location->thread < 0 || location->kind != HV_LOCATION_THREAD)
    return g_strdup_printf ("%d.%s", location->rank, location->name);
  return g_strdup_printf ("%d.%d", location->rank, location->thread);
}

char *
hv_dup_rank_list (HvDb *db, const HvLocationId *locations, guint32 n, gsize max_length)
{
  const HvLocation *all = hv_db_get_locations (db, NULL);
  g_autofree Keyed *ranks = g_new (Keyed, (gsize) n + 1);
  GString *list = g_string_new (NULL);

  for (guint32 i = 0; i < n; i++)
    ranks[i] = (Keyed){all[locations[i]].rank};
  qsort (ranks, n, sizeof *ranks, compare_keyed);
  for (guint32 first = 0, last = 0; first < n; first = ++last) {
    if (first > 0)
      g_string_append_c (list, ',');
    if (max_length > 0 && list->len > max_length) {
      g_string_append (list, "…");
      break;
    }
    while (last + 1 < n && ranks[last + 1].key <= ranks[last].key + 1)
      last++;
    g_string_append_printf (list, "%" G_GINT64_FORMAT, ranks[first].key);
    if (ranks[last].key > ranks[first].key)
      g_string_append_printf (list, "-%" G_GINT64_FORMAT, ranks[last].key);
  }
  return g_string_free (list, FALSE);
}

char *
hv_parties_dup_list (HvParties *self, const guint32 *parties, guint32 n, gsize max_length)
{
  if (self->level == HV_BY_RANK) {
    g_autofree HvLocationId *locations = g_new (HvLocationId, n);

    for (guint32 i = 0; i < n; i++)
      locations[i] = self->members[self->starts[parties[i]]];
    return hv_dup_rank_list (self->db, locations, n, max_length);
  }

  GString *list = g_string_new (NULL);
  for (guint32 first = 0, last = 0; first < n; first = ++last) {
    if (first > 0)
      g_string_append_c (list, ',');
    if (max_length > 0 && list->len > max_length) {
      g_string_append (list, "…");
      break;
    }
    while (last + 1 < n && parties[last + 1] == parties[last] + 1)
      last++;

    g_autofree char *from = hv_parties_dup_name (self, parties[first]);
    g_autofree char *to = last > first ? hv_parties_dup_name (self, parties[last]) : NULL;
    g_string_append_printf (list, "%s%s%s", from, to != NULL ? "–" : "", to != NULL ? to : "");
  }
  return g_string_free (list, FALSE);
}
