/* Pairs sends with receives. Each sending process is a job of its own: it goes through its sends in order of
 * time, and reads each receiver's receives from it in order of posting, only as far ahead as it must. */
#include "db/trace/ledger-private.h"
#include "db/trace/track-writer-private.h"

/* A send that has no receive would make us read, and hold, all the rest. Once this many wait, the receives
 * that are still to come are counted by channel, so that such a send is known at once. */
#define MAX_BLIND_WAITING 4096
#define STRETCHES_PER_CHECK 1024

/* A receive that was read before its send came. */
typedef struct {
  HvEntry entry;
  HvLocationId location;
  guint32 next;  /* in its channel, whose last leads back to its first; or in the list of free ones */
  guint64 order; /* G_MAXUINT64 in a free one */
} Waiting;

/* What one process received from the sender. */
typedef struct {
  const HvEntryRun *runs;
  gsize n_runs;
  HvMerge *merge;
  guint64 n_read;

  HvMap channels; /* the last waiting receive of each communicator and tag */
  GArray *waiting;
  guint32 n_waiting, first_free;
  HvMap to_come; /* with no slots until they are counted */
} Inbox;

typedef struct {
  HvTraceWriter *trace;
  HvBench *bench;
  guint32 process;
  GArray *inboxes; /* the bench has each process's index, plus one */
  HvMap track_by_location;
  GPtrArray *tracks;
} Sender;

static inline guint64
get_channel (const HvEntry *entry)
{
  return (guint64) entry->communicator << 32 | entry->tag;
}

static void
inbox_clear (gpointer data)
{
  Inbox *self = data;

  hv_merge_free (self->merge);
  hv_map_clear (&self->channels);
  hv_map_clear (&self->to_come);
  g_clear_pointer (&self->waiting, g_array_unref);
}

static Waiting *
get_waiting (const Inbox *self, guint32 i)
{
  return &g_array_index (self->waiting, Waiting, i);
}

static void
put_aside (Inbox *self, const HvEntry *entry, HvLocationId location)
{
  guint32 i = self->first_free;
  HvMapSlot *last;

  if (self->waiting == NULL) {
    self->waiting = g_array_new (FALSE, FALSE, sizeof (Waiting));
    hv_map_init (&self->channels);
  }
  if (i != HV_NONE) {
    self->first_free = get_waiting (self, i)->next;
  } else {
    i = self->waiting->len;
    g_array_set_size (self->waiting, i + 1);
  }
  *get_waiting (self, i) = (Waiting){*entry, location, i, self->n_read};
  self->n_waiting++;

  last = hv_map_find (&self->channels, get_channel (entry));
  if (last->value == HV_NONE) {
    hv_map_insert (&self->channels, get_channel (entry), i);
  } else {
    get_waiting (self, i)->next = get_waiting (self, last->value)->next;
    get_waiting (self, last->value)->next = i;
    last->value = i;
  }
}

static const HvEntry *
take_waiting (Inbox *self, guint64 channel, HvLocationId *location)
{
  guint32 last = hv_map_lookup (&self->channels, channel);
  guint32 i;
  Waiting *first;

  if (last == HV_NONE)
    return NULL;
  i = get_waiting (self, last)->next;
  first = get_waiting (self, i);
  if (i == last)
    hv_map_take (&self->channels, channel);
  else
    get_waiting (self, last)->next = first->next;

  first->next = self->first_free;
  first->order = G_MAXUINT64;
  self->first_free = i;
  self->n_waiting--;
  *location = first->location;
  return &first->entry;
}

/* Counts stick at this, which only means reading on as if they were not known. */
#define MANY (HV_NONE - 1)

static void
count_to_come (Inbox *self, HvTraceWriter *trace)
{
  g_autoptr (HvMerge) merge = hv_merge_new (trace->stash, self->runs, self->n_runs);
  const HvEntry *entry;
  GError *error = NULL;

  hv_map_init (&self->to_come);
  for (guint64 i = 0; (entry = hv_merge_next (merge)) != NULL; i++) {
    HvMapSlot *count = hv_map_find (&self->to_come, get_channel (entry));

    if (i < self->n_read)
      continue;
    if (count->value == HV_NONE)
      hv_map_insert (&self->to_come, get_channel (entry), 1);
    else
      count->value += count->value < MANY;
  }
  if (!hv_merge_check (merge, &error))
    hv_store_keep_error (trace->store, error);
}

static gboolean
may_come (const Inbox *self, guint64 channel)
{
  guint32 count = self->to_come.slots != NULL ? hv_map_lookup (&self->to_come, channel) : MANY;

  return count != HV_NONE && count > 0;
}

/* The channel's next receive, valid until the next call; or NULL. */
static inline const HvEntry *
take_receive (Inbox *self, HvTraceWriter *trace, guint64 channel, HvLocationId *location)
{
  const HvEntry *entry = self->n_waiting > 0 ? take_waiting (self, channel, location) : NULL;

  if (entry != NULL)
    return entry;
  while (may_come (self, channel) && (entry = hv_merge_next (self->merge)) != NULL) {
    *location = self->merge->location;
    self->n_read++;
    if (G_UNLIKELY (self->to_come.slots != NULL)) {
      HvMapSlot *count = hv_map_find (&self->to_come, get_channel (entry));

      count->value -= count->value < MANY;
    }
    if (G_LIKELY (get_channel (entry) == channel))
      return entry;
    put_aside (self, entry, *location);
    if (self->n_waiting == MAX_BLIND_WAITING && self->to_come.slots == NULL)
      count_to_come (self, trace);
  }
  return NULL;
}

static HvTrackWriter *
get_track (Sender *self, HvLocationId location, HvTrackKind kind)
{
  guint32 i = hv_map_lookup (&self->track_by_location, location);

  if (G_UNLIKELY (i == HV_NONE)) {
    i = self->tracks->len;
    hv_map_insert (&self->track_by_location, location, i);
    g_ptr_array_add (self->tracks, hv_track_writer_new (self->bench, location, kind,
                                                        kind == HV_TRACK_RECEIVES ? self->process : 0));
  }
  return self->tracks->pdata[i];
}

static void
finish_tracks (Sender *self)
{
  for (guint i = 0; i < self->tracks->len; i++) {
    HvTrackWriter *track = self->tracks->pdata[i];

    hv_track_writer_finish (track);
    hv_map_take (&self->track_by_location, track->directory.track.location);
  }
  g_ptr_array_set_size (self->tracks, 0);
}

static inline void
match_send (Sender *self, const HvEntry *send, HvMessageRow *row)
{
  guint32 process = hv_processes_find (&self->trace->processes, send->peer);
  guint32 inbox = self->bench->per_process[process];
  HvLocationId receiver = HV_NONE;
  const HvEntry *receive = inbox == 0 ? NULL
                                      : take_receive (&g_array_index (self->inboxes, Inbox, inbox - 1),
                                                      self->trace, get_channel (send), &receiver);

  row->sent = send->begin;
  row->completed = send->end;
  row->peer = (guint32) send->peer;
  row->communicator = send->communicator;
  row->tag = send->tag;
  row->bytes = send->bytes;
  row->flags = send->flags;
  row->ties = send->begin_tie | (gint64) send->end_tie << 16;
  if (G_UNLIKELY (receive == NULL)) {
    row->received = row->posted = send->begin;
    row->receiver = self->trace->processes.first[process];
    return;
  }
  row->received = receive->end;
  row->posted = receive->begin;
  row->receiver = receiver;
  row->flags |= HV_MESSAGE_MATCHED | receive->flags;
  row->ties |= (gint64) ((guint64) receive->end_tie << 32 | (guint64) receive->begin_tie << 48);
  self->bench->tally.n_matched++;
  self->bench->tally.n_early += row->received < row->sent;
}

static gboolean
match_sends (Sender *self, const HvEntryRun *runs, gsize n_runs, GError **error)
{
  g_autoptr (HvMerge) merge = hv_merge_new (self->trace->stash, runs, n_runs);

  for (guint64 n = 1; hv_merge_find_stretch (merge); n++) {
    HvTrackWriter *track = get_track (self, merge->location, HV_TRACK_MESSAGES);

    for (const HvEntry *send = merge->next, *end = merge->end; send < end; send++)
      match_send (self, send, hv_track_writer_add (track));
    if (n % STRETCHES_PER_CHECK == 0 && !hv_writer_check (self->trace->writer, error))
      return FALSE;
  }
  finish_tracks (self);
  return hv_merge_check (merge, error);
}

static void
add_unmatched (Sender *self, const HvEntry *receive, HvLocationId location)
{
  *(HvReceiveRow *) hv_track_writer_add (get_track (self, location, HV_TRACK_RECEIVES)) = (HvReceiveRow){
      .posted = receive->begin,
      .received = receive->end,
      .sender = self->trace->processes.first[self->process],
      .peer = (guint32) receive->peer,
      .communicator = receive->communicator,
      .tag = receive->tag,
      .bytes = receive->bytes,
  };
}

static int
compare_waiting (gconstpointer a, gconstpointer b)
{
  const Waiting *left = a, *right = b;

  return (left->order > right->order) - (left->order < right->order);
}

static gboolean
store_unmatched (Sender *self, Inbox *inbox, GError **error)
{
  const HvEntry *receive;

  if (inbox->n_waiting > 0)
    g_array_sort (inbox->waiting, compare_waiting);
  for (guint32 i = 0; i < inbox->n_waiting; i++)
    add_unmatched (self, &get_waiting (inbox, i)->entry, get_waiting (inbox, i)->location);
  while ((receive = hv_merge_next (inbox->merge)) != NULL)
    add_unmatched (self, receive, inbox->merge->location);
  finish_tracks (self);
  return hv_merge_check (inbox->merge, error);
}

/* Opens the runs of receives, and returns how many they are: the sends come after them. */
static gsize
open_inboxes (Sender *self, const HvEntryRun *runs, gsize n_runs)
{
  gsize first = 0;

  while (first < n_runs && runs[first].receiver != HV_NONE) {
    Inbox inbox = {.runs = runs + first, .first_free = HV_NONE};

    while (first < n_runs && runs[first].receiver == inbox.runs->receiver)
      first++;
    inbox.n_runs = (gsize) (runs + first - inbox.runs);
    inbox.merge = hv_merge_new (self->trace->stash, inbox.runs, inbox.n_runs);
    g_array_append_val (self->inboxes, inbox);
    self->bench->per_process[inbox.runs->receiver] = self->inboxes->len;
  }
  return first;
}

static void
free_track (gpointer track)
{
  hv_track_writer_free (track);
}

/* Sends come last. */
static int
compare_receivers (gconstpointer a, gconstpointer b)
{
  const HvEntryRun *left = a, *right = b;

  return (left->receiver > right->receiver) - (left->receiver < right->receiver);
}

gboolean
hv_match_sender (HvBench *bench, GArray *runs, GError **error)
{
  const HvEntryRun *all = &g_array_index (runs, HvEntryRun, 0);
  g_autoptr (GArray) inboxes = g_array_new (FALSE, FALSE, sizeof (Inbox));
  g_autoptr (GPtrArray) tracks = g_ptr_array_new_with_free_func (free_track);
  Sender self = {
      .trace = bench->trace, .bench = bench, .process = all->sender, .inboxes = inboxes, .tracks = tracks};
  gsize n_receive_runs;
  gboolean ok;

  g_array_sort (runs, compare_receivers);
  g_array_set_clear_func (inboxes, inbox_clear);
  hv_map_init (&self.track_by_location);
  n_receive_runs = open_inboxes (&self, all, runs->len);
  ok = match_sends (&self, all + n_receive_runs, runs->len - n_receive_runs, error);
  for (guint i = 0; ok && i < inboxes->len; i++)
    ok = store_unmatched (&self, &g_array_index (inboxes, Inbox, i), error);

  for (gsize i = 0; i < n_receive_runs; i++)
    bench->per_process[all[i].receiver] = 0;
  hv_map_clear (&self.track_by_location);
  return ok && hv_writer_check (bench->trace->writer, error);
}
