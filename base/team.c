#include "base/team.h"

#include "base/error.h"

/* What all of a rank's letters may take before they leave, and those to one rank. */
#define MAX_MAIL (64 << 20)
#define MAX_BOX (2 << 20)

HvTeamShare
hv_team_divide (const HvTeam *self, gsize n, const guint64 *weights)
{
  HvTeamShare share = {0, 0};
  double total = 0, before = 0;

  if (self == NULL)
    return (HvTeamShare){0, n};
  for (gsize i = 0; i < n; i++)
    total += weights != NULL ? (double) weights[i] + 1 : 1;
  /* An item goes to the rank in whose part of the total its middle lies. */
  for (gsize i = 0; i < n; i++) {
    double weight = weights != NULL ? (double) weights[i] + 1 : 1;
    guint owner = MIN ((guint) ((before + weight / 2) / total * self->size), self->size - 1);

    share.first += owner < self->rank;
    share.end += owner <= self->rank;
    before += weight;
  }
  return share;
}

typedef struct {
  gsize first;
  HvJobFunc func;
  gpointer data;
} Run;

static gboolean
run_item (gsize item, guint worker, gpointer data, GError **error)
{
  const Run *run = data;

  return run->func (run->first + item, worker, run->data, error);
}

gboolean
hv_team_share_run (HvTeamShare share, HvJob *job, guint max_threads, HvJobFunc func, gpointer data,
                   GError **error)
{
  return hv_job_parallel_limited (job, max_threads, share.end - share.first, run_item,
                                  &(Run){share.first, func, data}, error);
}

static void
free_parcel (gpointer parcel)
{
  if (parcel != NULL)
    g_byte_array_unref (parcel);
}

static GPtrArray *
new_parcels (const HvTeam *self)
{
  GPtrArray *parcels = g_ptr_array_new_with_free_func (free_parcel);

  g_ptr_array_set_size (parcels, (gint) self->size);
  return parcels;
}

/* Sends the parcel to the ranks from `first` to `end` - 1, and returns what came from each rank. */
static GPtrArray *
send_parcel (HvTeam *self, GByteArray *parcel, guint first, guint end, GError **error)
{
  g_autofree GByteArray **out = g_new0 (GByteArray *, self->size);
  g_autoptr (GPtrArray) in = new_parcels (self);
  gboolean more = FALSE;

  for (guint to = first; to < MIN (end, self->size); to++)
    out[to] = to != self->rank ? parcel : NULL;
  return self->exchange (self, out, (GByteArray **) in->pdata, &more, error) ? g_steal_pointer (&in) : NULL;
}

static HvCursor
open_parcel (const GByteArray *parcel)
{
  return hv_cursor_le (parcel->data, parcel->len);
}

static gboolean
pass (HvTeam *self, guint first, guint end, HvPackFunc pack, HvUnpackFunc unpack, gpointer data,
      GError **error)
{
  g_autoptr (GByteArray) parcel = g_byte_array_new ();

  if (first != self->rank || end > first + 1)
    pack (parcel, data);

  g_autoptr (GPtrArray) in = send_parcel (self, parcel, first, end, error);
  for (guint from = 0; in != NULL && from < self->size; from++)
    if (in->pdata[from] != NULL) {
      HvCursor cursor = open_parcel (in->pdata[from]);

      unpack (&cursor, from, data);
    }
  return in != NULL;
}

gboolean
hv_team_gather (HvTeam *self, HvPackFunc pack, HvUnpackFunc unpack, gpointer data, GError **error)
{
  return self == NULL || pass (self, 0, 1, pack, unpack, data, error);
}

gboolean
hv_team_reduce (HvTeam *self, HvPackFunc pack, HvUnpackFunc unpack, gpointer data, GError **error)
{
  for (guint step = 1; self != NULL && step < self->size; step *= 2) {
    guint to = self->rank % (2 * step) == step ? self->rank - step : self->rank;

    if (!pass (self, to, to + 1, pack, unpack, data, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
hv_team_swap (HvTeam *self, HvPackFunc pack, HvUnpackFunc unpack, gpointer data, GError **error)
{
  return self == NULL || pass (self, 0, self->size, pack, unpack, data, error);
}

gboolean
hv_team_unite (HvTeam *self, HvPackFunc pack, HvUnpackFunc unpack, gpointer data, GError **error)
{
  for (guint step = 1; self != NULL && step < self->size; step *= 2) {
    guint to = (self->rank + step) % self->size;

    if (!pass (self, to, to + 1, pack, unpack, data, error))
      return FALSE;
  }
  return TRUE;
}

/* Each step doubles the ranks that have it. */
gboolean
hv_team_broadcast (HvTeam *self, HvPackFunc pack, HvUnpackFunc unpack, gpointer data, GError **error)
{
  if (self == NULL)
    return TRUE;

  g_autoptr (GByteArray) parcel = self->rank == 0 ? g_byte_array_new () : NULL;
  if (self->rank == 0)
    pack (parcel, data);
  for (guint step = 1; step < self->size; step *= 2) {
    g_autoptr (GPtrArray) in = send_parcel (self, parcel, self->rank + step, self->rank + step + 1, error);

    if (in == NULL)
      return FALSE;
    if (parcel == NULL && self->rank >= step)
      parcel = g_steal_pointer (&in->pdata[self->rank - step]);
  }
  if (self->rank > 0 && parcel != NULL) {
    HvCursor cursor = open_parcel (parcel);

    unpack (&cursor, 0, data);
  }
  return TRUE;
}

typedef struct {
  guint64 own, leads;
} Numbers;

static void
pack_number (GByteArray *parcel, gpointer data)
{
  HV_PUT (parcel, ((Numbers *) data)->own);
}

static void
unpack_number (HvCursor *parcel, G_GNUC_UNUSED guint from, gpointer data)
{
  HV_TAKE (parcel, ((Numbers *) data)->leads);
}

gboolean
hv_team_check_same (HvTeam *self, guint64 number, GError **error)
{
  Numbers numbers = {number, number};

  return hv_team_broadcast (self, pack_number, unpack_number, &numbers, error) &&
         (numbers.own == numbers.leads ||
          hv_fail (error, HV_ERROR_IO,
                   "the input is not what rank 0 sees: it is changing, or not on a shared file system"));
}

typedef struct {
  HvTeamShare share;
  guint8 *items;
  gsize item_size;
} Items;

static void
pack_items (GByteArray *parcel, gpointer data)
{
  const Items *self = data;

  HV_PUT (parcel, self->share.first);
  if (self->share.end > self->share.first)
    hv_parcel_put (parcel, self->items + self->share.first * self->item_size,
                   (self->share.end - self->share.first) * self->item_size);
}

static void
unpack_items (HvCursor *parcel, G_GNUC_UNUSED guint from, gpointer data)
{
  const Items *self = data;
  gsize first;

  HV_TAKE (parcel, first);
  if (hv_cursor_get_remaining (parcel) > 0)
    hv_cursor_copy (parcel, self->items + first * self->item_size, hv_cursor_get_remaining (parcel));
}

gboolean
hv_team_swap_items (HvTeam *self, HvTeamShare share, gpointer items, gsize n, gsize item_size, GError **error)
{
  return hv_team_check_same (self, n, error) &&
         hv_team_swap (self, pack_items, unpack_items, &(Items){share, items, item_size}, error);
}

struct _HvMail {
  HvTeam *team;
  HvUnpackFunc unpack;
  gpointer data;
  GPtrArray *boxes; /* by rank */
  guint last;       /* the box of the last letter */
};

HvMail *
hv_mail_new (HvTeam *team, HvUnpackFunc unpack, gpointer data)
{
  return g_memdup2 (&(HvMail){team, unpack, data, new_parcels (team)}, sizeof (HvMail));
}

void
hv_mail_free (HvMail *self)
{
  g_ptr_array_unref (self->boxes);
  g_free (self);
}

GByteArray *
hv_mail_begin (HvMail *self, guint to)
{
  g_assert (to != self->team->rank);
  if (self->boxes->pdata[to] == NULL)
    self->boxes->pdata[to] = g_byte_array_new ();
  self->last = to;
  return self->boxes->pdata[to];
}

static gboolean
empty_boxes (HvMail *self, gboolean *more, GError **error)
{
  g_autoptr (GPtrArray) out = self->boxes;
  g_autoptr (GPtrArray) in = new_parcels (self->team);

  self->boxes = new_parcels (self->team);
  if (!self->team->exchange (self->team, (GByteArray **) out->pdata, (GByteArray **) in->pdata, more, error))
    return FALSE;
  for (guint from = 0; from < in->len; from++)
    if (in->pdata[from] != NULL)
      for (HvCursor letters = open_parcel (in->pdata[from]); hv_cursor_get_remaining (&letters) > 0;) {
        self->unpack (&letters, from, self->data);
        g_assert (!letters.overrun);
      }
  return TRUE;
}

gboolean
hv_mail_send (HvMail *self, GError **error)
{
  const GByteArray *box = self->boxes->pdata[self->last];
  gboolean more = TRUE;

  return box->len < MIN (MAX_MAIL / self->team->size, MAX_BOX) || empty_boxes (self, &more, error);
}

gboolean
hv_mail_receive (HvMail *self, gboolean *more, GError **error)
{
  *more = FALSE;
  return empty_boxes (self, more, error);
}

gboolean
hv_mail_finish (HvMail *self, GError **error)
{
  for (gboolean more = TRUE; more;)
    if (!hv_mail_receive (self, &more, error))
      return FALSE;
  return TRUE;
}
