#include "db/trace/ledger-private.h"

/* A window grows while it holds so many senders that their pieces are short. */
#define MIN_WINDOW 4096
#define MAX_WINDOW (1 << 18)
#define SHORT_PIECE 32
#define MAX_LATE 65536

gboolean
hv_entry_run_give_back (const HvEntryRun *self, HvStash *stash, GError **error)
{
  g_autofree HvPiece *pieces = g_new (HvPiece, self->n_pieces);

  if (!hv_stash_read (stash, self->pieces, pieces, self->n_pieces * sizeof *pieces, error))
    return FALSE;
  for (guint32 i = 0; i < self->n_pieces; i++)
    hv_stash_give_back (stash, pieces[i].offset, pieces[i].size);
  hv_stash_give_back (stash, self->pieces, self->n_pieces * sizeof *pieces);
  return TRUE;
}

void
hv_ledger_init (HvLedger *self, HvBench *bench, HvLocationId location, gboolean receives)
{
  *self = (HvLedger){.window_size = MIN_WINDOW, .bench = bench, .location = location, .receives = receives};
  self->pieces = g_array_new (FALSE, FALSE, sizeof (HvPiece));
  self->late = g_array_new (FALSE, FALSE, sizeof (HvEntry));
}

void
hv_ledger_clear (HvLedger *self)
{
  g_array_unref (self->late);
  g_array_unref (self->pieces);
  g_free (self->window);
}

typedef struct {
  guint32 sender;
  guint32 end;
} Group;

/* These list the entries by sender, and otherwise in order, and return the number of groups. */
static guint
group_sends (HvLedger *self, const HvEntry *entries, guint n, guint32 *order, Group *groups)
{
  const HvProcesses processes = self->bench->trace->processes;
  HvLocationId last_receiver = self->last_receiver;
  guint32 end = 0;

  for (guint i = 0; i < n; i++)
    if (entries[i].flags != HV_ENTRY_EMPTY) {
      HvLocationId last = processes.last[hv_processes_find (&processes, entries[i].peer)];

      last_receiver = MAX (last_receiver, last);
      order[end++] = i;
    }
  self->last_receiver = last_receiver;
  if (end > 0)
    groups[0] = (Group){processes.of_location[self->location], end};
  return end > 0;
}

static guint
group_receives (HvLedger *self, const HvEntry *entries, guint n, guint32 *order, Group *groups)
{
  const HvProcesses processes = self->bench->trace->processes;
  guint32 *cursor = self->bench->per_process;
  g_autofree guint32 *senders = g_new (guint32, n);
  guint n_groups = 0;

  for (guint i = 0; i < n; i++) {
    senders[i] =
        entries[i].flags == HV_ENTRY_EMPTY ? HV_NONE : hv_processes_find (&processes, entries[i].peer);
    if (senders[i] != HV_NONE && cursor[senders[i]]++ == 0)
      groups[n_groups++].sender = senders[i];
  }
  for (guint i = 0, start = 0; i < n_groups; start = groups[i++].end) {
    groups[i].end = start + cursor[groups[i].sender];
    cursor[groups[i].sender] = start;
  }
  for (guint i = 0; i < n; i++)
    if (senders[i] != HV_NONE)
      order[cursor[senders[i]]++] = i;
  for (guint i = 0; i < n_groups; i++)
    cursor[groups[i].sender] = 0;
  return n_groups;
}

/* Adds the pieces that it makes, and returns the number of senders. */
static guint
stash_entries (HvLedger *self, const HvEntry *entries, guint n, GArray *pieces)
{
  g_autofree guint32 *order = g_new (guint32, n);
  g_autofree Group *groups = g_new (Group, n);
  g_autofree guint8 *bytes = g_malloc ((gsize) n * HV_MAX_ENTRY_SIZE);
  guint n_groups = self->receives ? group_receives (self, entries, n, order, groups)
                                  : group_sends (self, entries, n, order, groups);
  guint first_piece = pieces->len;
  guint8 *out = bytes;

  for (guint group = 0, i = 0; group < n_groups; group += i == groups[group].end) {
    HvPiece piece = {(guint64) (out - bytes), 0, groups[group].sender};
    guint n_more = MIN (groups[group].end - i - 1, HV_MAX_SERIES);

    out = hv_entries_pack (entries, order + i, 1, &(HvEntry){0}, out);
    if (n_more > 0)
      out = hv_entries_pack (entries, order + i + 1, n_more, &entries[order[i]], out);
    i += 1 + n_more;
    piece.size = (guint32) (out - bytes - piece.offset);
    g_array_append_val (pieces, piece);
  }

  guint64 offset = hv_stash_append (self->bench->trace->stash, bytes, (gsize) (out - bytes));
  for (guint i = first_piece; i < pieces->len; i++)
    g_array_index (pieces, HvPiece, i).offset += offset;
  return n_groups;
}

static int
compare_senders (gconstpointer a, gconstpointer b)
{
  const HvPiece *left = a, *right = b;

  return (left->sender > right->sender) - (left->sender < right->sender);
}

static void
add_runs (HvLedger *self, GArray *pieces)
{
  HvTraceWriter *trace = self->bench->trace;
  guint32 receiver = self->receives ? trace->processes.of_location[self->location] : HV_NONE;
  const HvPiece *all = &g_array_index (pieces, HvPiece, 0);
  guint64 offset;

  g_array_sort (pieces, compare_senders); /* which is stable */
  offset = hv_stash_append (trace->stash, all, pieces->len * sizeof (HvPiece));
  for (guint first = 0, end; first < pieces->len; first = end) {
    HvEntryRun run = {all[first].sender, receiver, self->location, 0, offset + first * sizeof (HvPiece)};

    for (end = first; end < pieces->len && all[end].sender == run.sender; end++)
      run.n_pieces++;
    g_array_append_val (self->bench->runs, run);
  }
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  const HvEntry *left = a, *right = b;

  return (left->place > right->place) - (left->place < right->place);
}

static void
stash_late (HvLedger *self)
{
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (HvPiece));

  g_array_sort (self->late, compare_places);
  stash_entries (self, &g_array_index (self->late, HvEntry, 0), self->late->len, pieces);
  add_runs (self, pieces);
  g_array_set_size (self->late, 0);
}

static void
stash_window (HvLedger *self)
{
  if (stash_entries (self, self->window, self->n, self->pieces) * SHORT_PIECE > self->n)
    self->window_size = MIN (self->window_size * 8, MAX_WINDOW);
  self->first_place += self->n;
  self->n = 0;
}

void
hv_ledger_make_room (HvLedger *self)
{
  if (self->n == self->window_size) {
    stash_window (self);
  } else {
    self->capacity = MAX (64, self->capacity * 8);
    self->window = g_renew (HvEntry, self->window, self->capacity);
  }
}

HvEntry *
hv_ledger_claim_late (HvLedger *self)
{
  if (self->late->len == MAX_LATE)
    stash_late (self);
  g_array_set_size (self->late, self->late->len + 1);
  return &g_array_index (self->late, HvEntry, self->late->len - 1);
}

void
hv_ledger_finish (HvLedger *self)
{
  stash_window (self);
  if (self->pieces->len > 0)
    add_runs (self, self->pieces);
  if (self->late->len > 0)
    stash_late (self);
}
