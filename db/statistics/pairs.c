#include "db/statistics/pairs-private.h"

#include "db/store/cache.h"
#include "db/trace/hooks-private.h"
#include "db/trace/parallel.h"

#define MAX_KEPT_BYTES ((gsize) 96 << 20)

typedef struct {
  guint32 first, end; /* `end` is 0 for a sender that was not read */
} Span;

typedef struct {
  HvTimeRange range;
  Span *of_sender;
  GArray *traffic; /* HvTraffic, from 1 */
} Pairs;

typedef struct {
  HvDb *db;
  HvTimeRange range;
  const HvLocationId *senders;
  HvPairsFunc func;
  gpointer data;
  Pairs *kept; /* or NULL */
} Walk;

static void
pairs_clear (gpointer data)
{
  Pairs *self = data;

  g_free (self->of_sender);
  g_array_unref (self->traffic);
}

static void
pairs_unref (gpointer self)
{
  g_atomic_rc_box_release_full (self, pairs_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Pairs, pairs_unref)

static Pairs *
pairs_new (HvTimeRange range, guint32 n_locations)
{
  Pairs *self = g_atomic_rc_box_new (Pairs);

  *self = (Pairs){range, g_new0 (Span, n_locations),
                  g_array_set_size (g_array_new (FALSE, FALSE, sizeof (HvTraffic)), 1)};
  return self;
}

static guint64
get_cache_key (HvTimeRange range)
{
  return hv_chunk_cache_key (
      HV_CACHED_PAIRS,
      ((guint64) range.from * 31 + (guint64) range.to) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> 3);
}

static gboolean
answers (const Pairs *self, HvTimeRange range, const HvLocationId *senders, guint32 n)
{
  for (guint32 i = 0; i < n; i++)
    if (self->of_sender[senders[i]].end == 0)
      return FALSE;
  return self->range.from == range.from && self->range.to == range.to;
}

static GArray *
read_sender (gsize index, gconstpointer data, GError **error)
{
  const Walk *self = data;

  return hv_trace_sum_traffic (self->db, self->senders[index], self->range.from, self->range.to, error);
}

static void
take_sender (gsize index, const GArray *traffic, gpointer data)
{
  Walk *self = data;

  self->func (self->senders[index], (gconstpointer) traffic->data, traffic->len, self->data);
  if (self->kept == NULL)
    return;

  GArray *all = self->kept->traffic;
  self->kept->of_sender[self->senders[index]] = (Span){all->len, all->len + traffic->len};
  g_array_append_vals (all, traffic->data, traffic->len);
  if (all->len * sizeof (HvTraffic) > MAX_KEPT_BYTES)
    g_clear_pointer (&self->kept, pairs_unref);
}

gboolean
hv_walk_pairs (HvDb *db, HvTimeRange range, const HvLocationId *senders, guint32 n, gboolean are_all,
               HvPairsFunc func, gpointer data, GCancellable *cancellable, GError **error)
{
  HvCache *cache = hv_db_get_chunk_cache (db);
  g_autoptr (Pairs) known = hv_cache_lookup (cache, get_cache_key (range));
  guint32 n_locations;

  if (known != NULL && answers (known, range, senders, n)) {
    for (guint32 i = 0; i < n; i++) {
      Span span = known->of_sender[senders[i]];

      func (senders[i], &g_array_index (known->traffic, HvTraffic, span.first), span.end - span.first, data);
    }
    return TRUE;
  }

  hv_db_get_locations (db, &n_locations);

  Walk walk = {db, range, senders, func, data, are_all ? pairs_new (range, n_locations) : NULL};
  gboolean ok = hv_trace_gather (n, read_sender, take_sender, &walk, cancellable, error);
  g_autoptr (Pairs) kept = walk.kept;

  if (ok && kept != NULL)
    hv_cache_insert (cache, get_cache_key (range), kept,
                     n_locations * sizeof (Span) + kept->traffic->len * sizeof (HvTraffic), pairs_unref);
  return ok;
}
