/* Delay costs. A location that waited tells its cause what it did since the two last met, and the cause
 * compares that with what it did itself: once for the short-term costs, and again for the long-term ones,
 * when backward.c has passed those on. */
#include "analysis/trace/history.h"

/* Locations only make the order of equal places the same in every run. */
#define WAITER_BITS 24

/* The key is the place of the cause's record. Pairs of a context and its time follow. */
typedef struct {
  HvSortKey key;
  gint64 enter, end;
  gint64 waiter, wait, stalled, flags, delay, context, lead;
  gint64 work[];
} BlameMail;

static HvLocationId
get_partner (gint64 flags, gint64 location)
{
  return flags & HV_SYNC_TEAM ? HV_NONE : (HvLocationId) location;
}

static gsize
list_work (const HvTally *work, gint64 *out)
{
  gsize n = 0;

  for (guint32 i = 0; i < work->n; i++)
    if (work->values[work->contexts[i]] > 0) {
      out[n++] = work->contexts[i];
      out[n++] = work->values[work->contexts[i]];
    }
  return n;
}

static HvSortKey
make_key (gint64 time, gint64 position, HvLocationId waiter)
{
  return (HvSortKey){time, position << WAITER_BITS | (waiter & ((1 << WAITER_BITS) - 1))};
}

/* It has no flags, and its interval is empty. */
void
hv_post_bystander (HvWorker *self, HvLocationId root, gint64 time, gint64 position, HvLocationId member)
{
  hv_post (self, HV_MAIL_BLAME, root,
           &(BlameMail){make_key (time, position, member), 0, time, member, .delay = HV_DELAY_BROADCAST},
           sizeof (BlameMail));
}

/* A master blames itself for the threads that it left idle before a fork. */
static void
post_blame (HvWorker *worker, HvLocationId location, HvHistory *history, BlameMail *mail)
{
  const HvSyncMail *sync = hv_history_peek (history);
  gboolean waits = (sync->flags & HV_SYNC_WAITS) != 0;
  gint64 position = waits ? sync->peer_position : sync->key.rest >> 1;
  gsize n = 0;

  *mail = (BlameMail){make_key (waits ? sync->peer_time : sync->key.time, position, location),
                      waits ? sync->peer_enter : sync->enter,
                      waits ? sync->end : sync->enter,
                      location,
                      hv_history_count_waits (history),
                      sync->stalled,
                      sync->flags,
                      sync->delay,
                      sync->context,
                      sync->flags & HV_SYNC_FORK ? sync->resume - sync->enter : 0};
  if (waits && sync->delay < HV_N_DELAYS)
    n = list_work (hv_history_look_back (history, get_partner (sync->flags, sync->peer), sync->enter)->work,
                   mail->work);
  hv_post (worker, HV_MAIL_BLAME, waits ? sync->peer : location, mail, sizeof *mail + n * sizeof (gint64));
}

gboolean
hv_step_blame (HvWorker *worker, guint32 location, GError **error)
{
  if (!hv_has_mail (worker, HV_MAIL_SYNCS, location))
    return TRUE;

  g_autoptr (HvHistory) history = hv_history_new (worker, location);
  g_autofree BlameMail *mail =
      g_malloc (sizeof *mail + 2 * sizeof (gint64) * hv_db_get_tree (worker->replay->db)->n);
  guint rounds = 0;

  for (const HvSyncMail *sync; !hv_is_stopped (worker, &rounds) && (sync = hv_history_peek (history));) {
    if (sync->flags & HV_SYNC_WAITS || (sync->flags & HV_SYNC_FORK && sync->delay == HV_DELAY_OMP_IDLE))
      post_blame (worker, location, history, mail);
    hv_history_advance (history);
  }
  return hv_history_check (history, error);
}

static void
catch_up (HvHistory *history, const BlameMail *blame)
{
  for (const HvSyncMail *sync; (sync = hv_history_peek (history)) != NULL; hv_history_advance (history))
    if (sync->key.time > blame->key.time ||
        (sync->key.time == blame->key.time && sync->key.rest >> 1 >= blame->key.rest >> WAITER_BITS))
      return;
}

/* Leaves in the worker's other tally what each context took longer here than at the waiter, and returns the
 * sum. */
static gint64
find_delays (HvWorker *worker, const HvInterval *own, const BlameMail *blame, gsize size)
{
  HvTally *delays = &worker->other;
  gint64 *values = delays->values;
  gint64 sum = 0;

  hv_tally_reset (delays);
  for (gsize i = 0, n = (size - sizeof *blame) / sizeof (gint64); i < n; i += 2)
    values[blame->work[i]] = own->work->listed[blame->work[i]] ? -blame->work[i + 1] : 0;
  for (guint32 i = 0; i < own->work->n; i++) {
    HvContextId context = own->work->contexts[i];
    gint64 delay = MAX (own->work->values[context] + values[context], 0);

    values[context] = delay;
    delays->contexts[delays->n] = context;
    delays->n += delay > 0;
    sum += delay;
  }
  return sum;
}

static void
book_delays (HvWorker *worker, guint first_result, const double *scales, guint n)
{
  const HvTally *delays = &worker->other;

  for (guint32 i = 0; i < delays->n; i++) {
    double *row = hv_book_get_row (&worker->book, delays->contexts[i]) + first_result;

    for (guint k = 0; k < n; k++)
      row[k] += scales[k] * (double) delays->values[delays->contexts[i]];
  }
}

/* An edge of the record in hand, and the meeting that its interval starts with. */
typedef struct {
  HvEdgeMail edge;
  gint64 meeting;
  gint64 first_with_meeting; /* its first wait, counting the meeting's own */
} Claimant;

static Claimant
add_short_term (HvWorker *worker, HvHistory *history, const BlameMail *blame, gsize size, HvEdgeMail edge)
{
  if (blame->delay == HV_N_DELAYS)
    return (Claimant){edge};

  const HvInterval *own =
      hv_history_look_back (history, get_partner (blame->flags, blame->waiter), blame->enter);
  edge.first = own->first_wait;
  edge.excess = find_delays (worker, own, blame, size) + own->stalled;

  double scale = hv_edge_get_scale (worker->replay, &edge);
  if (scale > 0)
    book_delays (worker, HV_RESULT_SHORT_TERM + (guint) blame->delay, &scale, 1);
  return (Claimant){edge, own->meeting, own->first_wait - own->follows_wait};
}

static int
compare_claimants (gconstpointer first, gconstpointer second)
{
  const Claimant *a = first, *b = second;

  return (a->meeting > b->meeting) - (a->meeting < b->meeting);
}

/* This follows Scalasca, so that the figures agree: of the members of a collective, one that met the cause
 * more recently than another passes costs on only from the next later meeting with any member. */
static void
narrow_claims (GArray *claimants)
{
  Claimant *all = &g_array_index (claimants, Claimant, 0);

  g_array_sort (claimants, compare_claimants);
  for (guint i = 0, later = 0; i < claimants->len; i++) {
    while (later < claimants->len && all[later].meeting <= all[i].meeting)
      later++;
    if (all[i].meeting > all[0].meeting)
      all[i].edge.first = later < claimants->len ? all[later].first_with_meeting : all[i].edge.end;
  }
}

static void
post_edges (HvWorker *worker, GArray *claimants)
{
  gint64 delay = g_array_index (claimants, Claimant, 0).edge.delay;

  if (delay >= HV_DELAY_BARRIER && delay <= HV_DELAY_BROADCAST)
    narrow_claims (claimants);
  for (guint i = 0; i < claimants->len; i++)
    if (g_array_index (claimants, Claimant, i).edge.flags != 0)
      hv_post (worker, HV_MAIL_EDGES, 0, &g_array_index (claimants, Claimant, i).edge, sizeof (HvEdgeMail));
  claimants->len = 0;
}

gboolean
hv_step_short_term (HvWorker *worker, guint32 location, GError **error)
{
  if (!hv_has_mail (worker, HV_MAIL_BLAME, location))
    return TRUE;

  g_autoptr (HvHistory) history = hv_history_new (worker, location);
  g_autoptr (HvSorted) mail = hv_open_mail (worker, HV_MAIL_BLAME, location);
  g_autoptr (GArray) claimants = g_array_new (FALSE, FALSE, sizeof (Claimant));
  guint rounds = 0;
  gint64 serial = 0;

  for (const BlameMail *blame = hv_sorted_next (mail); blame != NULL && !hv_is_stopped (worker, &rounds);) {
    HvSortKey key = blame->key;

    catch_up (history, blame);

    gint64 n_waits = hv_history_count_waits (history);
    Claimant claimant = add_short_term (worker, history, blame, hv_sorted_get_size (mail),
                                        (HvEdgeMail){{-blame->end, blame->waiter},
                                                     blame->wait,
                                                     blame->stalled,
                                                     blame->flags,
                                                     blame->delay,
                                                     blame->context,
                                                     blame->lead,
                                                     location,
                                                     serial++,
                                                     n_waits,
                                                     n_waits});
    g_array_append_val (claimants, claimant);
    blame = hv_sorted_next (mail);
    if (blame == NULL || blame->key.time != key.time ||
        blame->key.rest >> WAITER_BITS != key.rest >> WAITER_BITS)
      post_edges (worker, claimants);
  }
  hv_post_book (worker, location);
  return hv_history_check (history, error);
}

gboolean
hv_step_long_term (HvWorker *worker, guint32 location, GError **error)
{
  if (!hv_has_mail (worker, HV_MAIL_SCALES, location))
    return TRUE;

  g_autoptr (HvHistory) history = hv_history_new (worker, location);
  g_autoptr (HvSorted) blames = hv_open_mail (worker, HV_MAIL_BLAME, location);
  g_autoptr (HvSorted) scales = hv_open_mail (worker, HV_MAIL_SCALES, location);
  guint rounds = 0;
  gint64 serial = 0;

  for (const HvScaleMail *costs; !hv_is_stopped (worker, &rounds) && (costs = hv_sorted_next (scales));) {
    const BlameMail *blame = hv_sorted_skip (blames, costs->key.time - serial);

    if (blame == NULL)
      break;
    serial = costs->key.time + 1;
    catch_up (history, blame);
    find_delays (worker,
                 hv_history_look_back (history, get_partner (blame->flags, blame->waiter), blame->enter),
                 blame, hv_sorted_get_size (blames));
    book_delays (worker, HV_RESULT_LONG_TERM, costs->scales, HV_N_DELAYS);
  }
  hv_post_book (worker, location);
  return hv_history_check (history, error);
}
