/* Each rank gets one offset. The first guess makes the ends of operations over all ranks coincide. Offsets
 * are then raised until no message arrives before it is sent and nobody leaves such an operation before all
 * have entered it; clocks that drift have no such offsets, and keep the guess. */
#include "analysis/trace/clocks.h"

#include "analysis/trace/roles.h"
#include "db/trace/offsets.h"
#include "db/trace/trace.h"
#include "db/waits/exchanges.h"

/* A smaller disagreement is left alone, and counted as violations. */
#define TOLERANCE 100000
#define N_PROBED 24
#define MAX_OPERATIONS 64
#define MAX_SKIPPED 2048
#define MAX_ROUNDS 256

typedef struct {
  HvLocationId first, end;
  gint64 offset;
  guint n_operations;
  HvTimeRange operations[MAX_OPERATIONS];
} Rank;

/* The receiver's offset must be at least the sender's plus `lag`. */
typedef struct {
  guint32 sender, receiver;
  gint64 lag;
} Link;

typedef struct {
  HvDb *db;
  HvCommunicators *communicators;
  guint32 *of_location;
  guint32 n_all;
  GArray *ranks; /* those that were read */
  GArray *links;
  guint n_operations;      /* that all of them have */
  gboolean runs_backwards; /* the messages of some pair, on average */
} Clocks;

static void
clocks_clear (Clocks *self)
{
  g_clear_pointer (&self->communicators, hv_communicators_free);
  g_free (self->of_location);
  g_array_unref (self->ranks);
  g_array_unref (self->links);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Clocks, clocks_clear)

static gboolean
holds_all (const Clocks *self, const HvExchangedCollective *record)
{
  HvOperation operation = hv_find_operation (hv_db_get_string (self->db, record->operation));

  return (operation == HV_OPERATION_BARRIER ||
          (operation == HV_OPERATION_ALL_TO_ALL && record->sends && record->receives &&
           !g_str_has_prefix (hv_db_get_string (self->db, record->operation), "alltoall"))) &&
         hv_communicators_get_size (self->communicators, record->communicator) >= self->n_all &&
         hv_communicators_get_split (self->communicators, record->communicator) == 0;
}

static gboolean
read_operations (Clocks *self, Rank *rank, GError **error)
{
  g_autoptr (HvExchanges) records = hv_exchanges_new (self->db, rank->first);
  HvExchangedCollective record;

  for (guint i = 0; i < MAX_SKIPPED && rank->n_operations < MAX_OPERATIONS &&
                    hv_exchanges_next_collective (records, G_MAXINT64, &record);
       i++)
    if (holds_all (self, &record))
      rank->operations[rank->n_operations++] = (HvTimeRange){record.begin, record.end.time};
  self->n_operations = MIN (self->n_operations, rank->n_operations);
  return hv_exchanges_check (records, error);
}

static gboolean
read_links (Clocks *self, HvLocationId sender, GError **error)
{
  g_autoptr (GArray) traffic = hv_trace_sum_traffic (self->db, sender, 0, G_MAXINT64, error);

  for (guint i = 0; traffic != NULL && i < traffic->len; i++) {
    const HvTraffic *pair = &g_array_index (traffic, HvTraffic, i);

    if (pair->n_matched == 0 || pair->receiver == HV_NONE)
      continue;
    self->runs_backwards |=
        pair->n_matched > 1 && pair->max_time < -TOLERANCE / 2 && pair->min_time < -TOLERANCE;
    g_array_append_vals (
        self->links, &(Link){self->of_location[sender], self->of_location[pair->receiver], -pair->min_time},
        1);
  }
  return traffic != NULL;
}

/* Every `step`-th rank. */
static gboolean
read_ranks (Clocks *self, guint32 step, GError **error)
{
  guint32 n;

  hv_db_get_locations (self->db, &n);
  g_array_set_size (self->ranks, 0);
  g_array_set_size (self->links, 0);
  self->n_operations = MAX_OPERATIONS;
  for (HvLocationId first = 0, end = 0; first < n; first = end) {
    while (end < n && self->of_location[end] == self->of_location[first])
      end++;
    if (self->of_location[first] == HV_NONE || self->of_location[first] % step != 0)
      continue;

    Rank rank = {first, end};
    if (!read_operations (self, &rank, error))
      return FALSE;
    for (HvLocationId l = first; l < end; l++)
      if (!read_links (self, l, error))
        return FALSE;
    g_array_append_val (self->ranks, rank);
  }
  return TRUE;
}

/* The last begin and the first end of an operation, with the offsets. */
static HvTimeRange
find_overlap (const Clocks *self, guint operation)
{
  HvTimeRange overlap = {G_MININT64, G_MAXINT64};

  for (guint r = 0; r < self->ranks->len; r++) {
    const Rank *rank = &g_array_index (self->ranks, Rank, r);

    overlap.from = MAX (overlap.from, rank->operations[operation].from + rank->offset);
    overlap.to = MIN (overlap.to, rank->operations[operation].to + rank->offset);
  }
  return overlap;
}

static gboolean
disagree (const Clocks *self)
{
  guint n_violated = 0;

  for (guint i = 0; i < self->n_operations; i++)
    n_violated += find_overlap (self, i).from - find_overlap (self, i).to > TOLERANCE;
  return self->runs_backwards || 2 * n_violated > self->n_operations;
}

static int
compare_times (const void *a, const void *b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

static void
guess (Clocks *self)
{
  Rank *ranks = &g_array_index (self->ranks, Rank, 0);
  gint64 lags[MAX_OPERATIONS] = {0};

  for (Rank *rank = ranks; rank < ranks + self->ranks->len; rank++) {
    for (guint i = 0; i < self->n_operations; i++)
      lags[i] = ranks->operations[i].to - rank->operations[i].to;
    qsort (lags, self->n_operations, sizeof *lags, compare_times);
    rank->offset = lags[self->n_operations / 2];
  }
}

static gboolean
raise_to (Rank *rank, gint64 offset)
{
  if (offset <= rank->offset)
    return FALSE;
  rank->offset = offset;
  return TRUE;
}

/* FALSE when no offset had to be raised. */
static gboolean
relax (Clocks *self)
{
  Rank *ranks = &g_array_index (self->ranks, Rank, 0);
  gboolean raised = FALSE;

  for (guint i = 0; i < self->n_operations; i++) {
    gint64 last_begin = find_overlap (self, i).from;

    for (Rank *rank = ranks; rank < ranks + self->ranks->len; rank++)
      raised |= raise_to (rank, last_begin - rank->operations[i].to);
  }
  for (guint i = 0; i < self->links->len; i++) {
    const Link *link = &g_array_index (self->links, Link, i);

    if (link->sender != link->receiver && MAX (link->sender, link->receiver) < self->ranks->len)
      raised |= raise_to (&ranks[link->receiver], ranks[link->sender].offset + link->lag);
  }
  return raised;
}

static gboolean
store_offsets (Clocks *self, HvWriter *writer, GError **error)
{
  const Rank *ranks = &g_array_index (self->ranks, Rank, 0), *end = ranks + self->ranks->len;
  gint64 least = G_MAXINT64, largest = 0;
  HvTraceInfo trace;
  guint32 n;

  hv_db_get_locations (self->db, &n);
  if (!hv_trace_get_info (self->db, &trace, error))
    return FALSE;
  for (const Rank *rank = ranks; rank < end; rank++)
    least = MIN (least, rank->offset);

  g_autofree gint64 *offsets = g_new0 (gint64, n);
  for (const Rank *rank = ranks; rank < end; rank++)
    for (HvLocationId l = rank->first; l < rank->end; l++) {
      g_autoptr (HvTape) tape = hv_tape_new (self->db, l, NULL);

      offsets[l] = rank->offset - least;
      largest = MAX (largest, offsets[l]);
      trace.end = MAX (trace.end, hv_tape_get_extent (tape).to + offsets[l]);
    }
  if (largest == 0)
    return TRUE;
  hv_writer_note (
      writer, HV_SEVERITY_WARNING, "clocks_aligned", self->ranks->len,
      "The ranks' clocks disagree by up to %s, and are aligned for display and analysis; SQL gives "
      "the times as recorded",
      hv_format_value ((double) largest * 1e-9, "s").text);
  return hv_writer_set_offsets (writer, offsets, (HvTimeRange){trace.start, trace.end}, error);
}

static void
number_ranks (Clocks *self)
{
  guint32 n;
  const HvLocation *locations = hv_db_get_locations (self->db, &n);

  self->of_location = g_new (guint32, (gsize) n + 1);
  for (HvLocationId l = 0; l < n; l++)
    if (l > 0 && locations[l].rank == locations[l - 1].rank && self->of_location[l - 1] != HV_NONE)
      self->of_location[l] = self->of_location[l - 1];
    else
      self->of_location[l] = locations[l].kind != HV_LOCATION_SENSOR ? self->n_all++ : HV_NONE;
}

gboolean
hv_align_clocks (HvWriter *writer, HvDb *db, GError **error)
{
  g_auto (Clocks) self = {db, .ranks = g_array_new (FALSE, FALSE, sizeof (Rank)),
                          .links = g_array_new (FALSE, FALSE, sizeof (Link))};
  HvTraceInfo trace;
  guint rounds = 0;

  if (!hv_trace_get_info (db, &trace, error))
    return FALSE;
  if (trace.n_messages + trace.n_collectives == 0)
    return TRUE;
  number_ranks (&self);
  if (self.n_all < 2)
    return TRUE;
  if ((self.communicators = hv_communicators_load (db, error)) == NULL ||
      !read_ranks (&self, (self.n_all - 1) / N_PROBED + 1, error))
    return FALSE;
  if (!disagree (&self))
    return TRUE;
  if (!read_ranks (&self, 1, error))
    return FALSE;

  guess (&self);
  while (rounds < MAX_ROUNDS && relax (&self))
    rounds++;
  if (rounds == MAX_ROUNDS)
    guess (&self);
  return store_offsets (&self, writer, error);
}
