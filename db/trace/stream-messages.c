/* Follows a stream's requests from their beginning to their end, and enters its sends and receives in
 * ledgers. */
#include "db/trace/ledger-private.h"
#include "db/trace/stream-private.h"

/* Some tracers never record a request's end. Past this many open ones, the older half is given up. */
#define MAX_REQUESTS (1 << 18)

typedef struct {
  HvEntry entry;
  guint64 age; /* requests begun before it */
} Request;

struct _HvPost {
  HvBench *bench;
  HvLedger sends, receives;
  HvMap by_id;       /* the open requests' slots */
  Request *requests; /* by slot */
  guint32 *slots;    /* after the first by_id.n come the free ones */
  guint32 n_slots;
  guint64 n_begun;
};

G_GNUC_NO_INLINE static HvPost *
post_new (const HvStream *stream)
{
  HvPost *self = g_new0 (HvPost, 1);

  self->bench = stream->bench;
  hv_ledger_init (&self->sends, stream->bench, stream->location, FALSE);
  hv_ledger_init (&self->receives, stream->bench, stream->location, TRUE);
  hv_map_init (&self->by_id);
  return self;
}

static inline HvPost *
get_post (HvStream *stream)
{
  if (G_UNLIKELY (stream->post == NULL))
    stream->post = post_new (stream);
  return stream->post;
}

void
hv_post_free (HvPost *self)
{
  hv_ledger_clear (&self->sends);
  hv_ledger_clear (&self->receives);
  hv_map_clear (&self->by_id);
  g_free (self->requests);
  g_free (self->slots);
  g_free (self);
}

/* Closes a request. Its entry is valid until the next one begins; NULL when it is not open. */
static HvEntry *
take_request (HvPost *self, guint64 id)
{
  guint32 slot = hv_map_take (&self->by_id, id);

  if (slot == HV_NONE)
    return NULL;
  self->slots[self->by_id.n] = slot;
  return &self->requests[slot].entry;
}

/* Returns its copy in the ledger. */
static inline HvEntry *
enter_request (HvLedger *ledger, const HvEntry *entry)
{
  return memcpy (hv_ledger_claim (ledger, entry->place), entry, sizeof *entry);
}

/* A send that is not seen to end was still sent. Of such a receive not even the sender is known. */
static void
give_up (HvPost *self, const HvEntry *entry)
{
  if (entry == NULL)
    return;
  if (entry->flags & HV_MESSAGE_SEND_BEGUN)
    enter_request (&self->sends, entry);
  else
    self->bench->tally.n_incomplete++;
}

/* Gives up the open requests but for those among the last `n_kept` to begin. */
static void
give_up_old (HvPost *self, guint64 n_kept)
{
  g_autofree guint64 *ids = g_new (guint64, self->by_id.n);
  gsize n = 0;

  for (gsize i = 0; i <= self->by_id.mask; i++) {
    const HvMapSlot *slot = &self->by_id.slots[i];

    if (slot->value != HV_NONE && self->requests[slot->value].age + n_kept < self->n_begun)
      ids[n++] = slot->key;
  }
  for (gsize i = 0; i < n; i++)
    give_up (self, take_request (self, ids[i]));
}

static void
make_room (HvPost *self)
{
  guint32 n_before = self->n_slots;

  if (n_before == MAX_REQUESTS) {
    give_up_old (self, MAX_REQUESTS / 2);
    return;
  }
  self->n_slots = MAX (16, n_before * 2);
  self->requests = g_renew (Request, self->requests, self->n_slots);
  self->slots = g_renew (guint32, self->slots, self->n_slots);
  for (guint32 slot = n_before; slot < self->n_slots; slot++)
    self->slots[slot] = slot;
}

static HvEntry *
open_request (HvPost *self, guint64 id)
{
  guint32 slot;

  give_up (self, take_request (self, id));
  if (self->by_id.n == self->n_slots)
    make_room (self);
  slot = self->slots[self->by_id.n];
  hv_map_insert (&self->by_id, id, slot);
  self->requests[slot].age = self->n_begun++;
  return &self->requests[slot].entry;
}

static inline void
end_entry (HvStream *stream, HvEntry *entry, guint64 time)
{
  entry->end = hv_stream_stamp (stream, time);
  entry->end_tie = hv_stream_count_latest_ties (stream, entry->end);
}

static inline void
begin_entry (HvStream *stream, guint64 place, HvEntry *entry, guint64 time, HvMessageFlags flags)
{
  *entry = (HvEntry){.place = place, .flags = flags};
  end_entry (stream, entry, time);
  entry->begin = entry->end;
  entry->begin_tie = entry->end_tie;
}

static inline void
address_entry (HvEntry *entry, const HvEnvelope *envelope)
{
  entry->peer = envelope->peer;
  entry->communicator = envelope->communicator;
  entry->tag = envelope->tag;
  entry->bytes = (gint64) envelope->bytes;
}

static void
add_blocking (HvStream *self, HvLedger *ledger, guint64 time, const HvEnvelope *envelope,
              HvMessageFlags flags)
{
  guint64 place = hv_ledger_reserve (ledger);
  HvEntry *entry = hv_ledger_claim (ledger, place);

  begin_entry (self, place, entry, time, flags);
  address_entry (entry, envelope);
}

void
hv_stream_send (HvStream *self, guint64 time, const HvEnvelope *envelope)
{
  add_blocking (self, &get_post (self)->sends, time, envelope, HV_MESSAGE_SEND_ENDED);
}

void
hv_stream_receive (HvStream *self, guint64 time, const HvEnvelope *envelope)
{
  add_blocking (self, &get_post (self)->receives, time, envelope, 0);
}

void
hv_stream_begin_send (HvStream *self, guint64 time, const HvEnvelope *envelope, guint64 request)
{
  HvPost *post = get_post (self);
  HvEntry *entry = open_request (post, request);

  begin_entry (self, hv_ledger_reserve (&post->sends), entry, time, HV_MESSAGE_SEND_BEGUN);
  address_entry (entry, envelope);
}

/* The open request of that id and kind. One of the other kind is over, since its id was used again. */
static HvEntry *
end_request (HvPost *self, guint64 id, HvMessageFlags kind)
{
  HvEntry *entry = take_request (self, id);

  if (entry != NULL && (entry->flags & kind))
    return entry;
  give_up (self, entry);
  return NULL;
}

void
hv_stream_end_send (HvStream *self, guint64 time, guint64 request)
{
  HvPost *post = get_post (self);
  HvEntry *entry = end_request (post, request, HV_MESSAGE_SEND_BEGUN);

  if (entry == NULL)
    return;
  entry = enter_request (&post->sends, entry);
  end_entry (self, entry, time);
  entry->flags |= HV_MESSAGE_SEND_ENDED;
}

void
hv_stream_begin_receive (HvStream *self, guint64 time, guint64 request)
{
  HvPost *post = get_post (self);
  HvEntry *entry = open_request (post, request);

  begin_entry (self, hv_ledger_reserve (&post->receives), entry, time, HV_MESSAGE_RECEIVE_BEGUN);
}

void
hv_stream_end_receive (HvStream *self, guint64 time, const HvEnvelope *envelope, guint64 request)
{
  HvPost *post = get_post (self);
  HvEntry *entry = end_request (post, request, HV_MESSAGE_RECEIVE_BEGUN);

  if (entry == NULL) {
    self->bench->tally.n_unposted++;
    hv_stream_receive (self, time, envelope);
    return;
  }
  entry = enter_request (&post->receives, entry);
  end_entry (self, entry, time);
  address_entry (entry, envelope);
}

void
hv_stream_cancel_request (HvStream *self, guint64 request)
{
  take_request (get_post (self), request);
}

guint64
hv_stream_get_resolution (const HvStream *self)
{
  return self->clock.ticks_per_ns;
}

HvLocationId
hv_post_finish (HvPost *self)
{
  give_up_old (self, 0);
  hv_ledger_finish (&self->sends);
  hv_ledger_finish (&self->receives);
  return self->sends.last_receiver;
}
