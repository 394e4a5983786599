#include "db/trace/ledger-private.h"

#include "base/error.h"

/* A window grows while it holds so many senders that their pieces are short. */
#define MIN_WINDOW 4096
#define MAX_WINDOW (1 << 18)
#define SHORT_PIECE 32
#define MAX_PIECE 256
#define MAX_LATE 65536
#define EMPTY 0xff /* as flags */

struct _HvLedger {
  HvBench *bench;
  HvLocationId location;
  gboolean receives;

  HvEntry *window;
  guint n, capacity, window_size;
  guint64 first_place; /* of the window */
  GArray *pieces;
  GArray *late;
};

HvLedger *
hv_ledger_new (HvBench *bench, HvLocationId location, gboolean receives)
{
  HvLedger *self = g_new0 (HvLedger, 1);

  self->bench = bench;
  self->location = location;
  self->receives = receives;
  self->window_size = MIN_WINDOW;
  self->pieces = g_array_new (FALSE, FALSE, sizeof (HvPiece));
  self->late = g_array_new (FALSE, FALSE, sizeof (HvEntry));
  return self;
}

void
hv_ledger_free (HvLedger *self)
{
  g_array_unref (self->late);
  g_array_unref (self->pieces);
  g_free (self->window);
  g_free (self);
}

static guint32
find_sender (const HvLedger *self, const HvEntry *entry)
{
  const HvProcesses *processes = &self->bench->trace->processes;

  return self->receives ? hv_processes_find (processes, entry->peer) : processes->of_location[self->location];
}

typedef struct {
  guint32 sender;
  guint32 end;
} Group;

/* Lists the entries by sender, and otherwise in order. Returns the number of groups. */
static guint
group_by_sender (HvLedger *self, const HvEntry *entries, guint n, guint32 *order, Group *groups)
{
  guint32 *cursor = self->bench->per_process;
  g_autofree guint32 *senders = g_new (guint32, n);
  guint n_groups = 0;

  for (guint i = 0; i < n; i++) {
    senders[i] = entries[i].flags == EMPTY ? HV_NONE : find_sender (self, &entries[i]);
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
spill_entries (HvLedger *self, const HvEntry *entries, guint n, GArray *pieces)
{
  g_autofree guint32 *order = g_new (guint32, n);
  g_autofree Group *groups = g_new (Group, n);
  g_autofree guint8 *bytes = g_malloc ((gsize) n * HV_MAX_ENTRY_SIZE);
  guint n_groups = group_by_sender (self, entries, n, order, groups);
  guint first_piece = pieces->len;
  guint8 *out = bytes;

  for (guint group = 0, i = 0; group < n_groups; group += i == groups[group].end) {
    HvPiece piece = {(guint64) (out - bytes), 0, groups[group].sender};
    const HvEntry *before = &(HvEntry){0};

    for (guint end = MIN (groups[group].end, i + MAX_PIECE); i < end; before = &entries[order[i++]])
      out = hv_entry_pack (&entries[order[i]], before, out);
    piece.size = (guint32) (out - bytes - piece.offset);
    g_array_append_val (pieces, piece);
  }

  guint64 offset = hv_spill_append (self->bench->trace->spill, bytes, (gsize) (out - bytes));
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
  offset = hv_spill_append (trace->spill, all, pieces->len * sizeof (HvPiece));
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
spill_late (HvLedger *self)
{
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (HvPiece));

  g_array_sort (self->late, compare_places);
  spill_entries (self, &g_array_index (self->late, HvEntry, 0), self->late->len, pieces);
  add_runs (self, pieces);
  g_array_set_size (self->late, 0);
}

static void
spill_window (HvLedger *self)
{
  if (spill_entries (self, self->window, self->n, self->pieces) * SHORT_PIECE > self->n)
    self->window_size = MIN (self->window_size * 8, MAX_WINDOW);
  self->first_place += self->n;
  self->n = 0;
}

guint64
hv_ledger_reserve (HvLedger *self)
{
  if (G_UNLIKELY (self->n == self->window_size)) {
    spill_window (self);
  } else if (G_UNLIKELY (self->n == self->capacity)) {
    self->capacity = MAX (64, self->capacity * 8);
    self->window = g_renew (HvEntry, self->window, self->capacity);
  }
  self->window[self->n].flags = EMPTY;
  return self->first_place + self->n++;
}

void
hv_ledger_put (HvLedger *self, const HvEntry *entry)
{
  if (G_LIKELY (entry->place >= self->first_place)) {
    self->window[entry->place - self->first_place] = *entry;
    return;
  }
  g_array_append_vals (self->late, entry, 1);
  if (self->late->len == MAX_LATE)
    spill_late (self);
}

void
hv_ledger_finish (HvLedger *self)
{
  spill_window (self);
  if (self->pieces->len > 0)
    add_runs (self, self->pieces);
  if (self->late->len > 0)
    spill_late (self);
}

typedef struct {
  HvEntry entry;
  HvLocationId location;
  const guint8 *at, *end; /* the rest of the piece */
  guint8 *buffer;
  guint32 capacity;
  guint64 pieces;   /* where the others are listed */
  guint32 n_pieces; /* and how many they are */
} Reader;

struct _HvMerge {
  HvSpill *spill;
  Reader *readers;
  gsize n_readers;
  Reader **heap; /* those that have entries left */
  gsize n;
  gboolean started;
  GError *error;
};

static gboolean
read_piece (HvMerge *self, Reader *reader)
{
  HvPiece piece;

  if (self->error != NULL || reader->n_pieces == 0 ||
      !hv_spill_read (self->spill, reader->pieces, &piece, sizeof piece, &self->error))
    return FALSE;
  reader->pieces += sizeof piece;
  reader->n_pieces--;
  if (piece.size > reader->capacity) {
    reader->capacity = piece.size;
    reader->buffer = g_realloc (reader->buffer, piece.size + sizeof (guint64));
  }
  reader->entry = (HvEntry){0};
  reader->at = reader->buffer;
  reader->end = reader->buffer + piece.size;
  return hv_spill_read (self->spill, piece.offset, reader->buffer, piece.size, &self->error);
}

/* FALSE at the run's end. */
static inline gboolean
read_entry (HvMerge *self, Reader *reader)
{
  if (reader->at == reader->end && !read_piece (self, reader))
    return FALSE;
  reader->at = hv_entry_unpack (&reader->entry, reader->at);
  return TRUE;
}

static inline gboolean
comes_before (const Reader *a, const Reader *b)
{
  if (a->entry.begin != b->entry.begin)
    return a->entry.begin < b->entry.begin;
  if (a->location != b->location)
    return a->location < b->location;
  return a->entry.place < b->entry.place;
}

static inline void
sift_down (HvMerge *self, gsize i)
{
  for (gsize child = 2 * i + 1; child < self->n; i = child, child = 2 * i + 1) {
    Reader *parent = self->heap[i];

    if (child + 1 < self->n && comes_before (self->heap[child + 1], self->heap[child]))
      child++;
    if (!comes_before (self->heap[child], parent))
      return;
    self->heap[i] = self->heap[child];
    self->heap[child] = parent;
  }
}

HvMerge *
hv_merge_new (HvSpill *spill, const HvEntryRun *runs, gsize n_runs)
{
  HvMerge *self = g_new0 (HvMerge, 1);

  self->spill = spill;
  self->readers = g_new (Reader, n_runs);
  self->n_readers = n_runs;
  self->heap = g_new (Reader *, n_runs);
  for (gsize i = 0; i < n_runs; i++) {
    self->readers[i] =
        (Reader){.location = runs[i].location, .pieces = runs[i].pieces, .n_pieces = runs[i].n_pieces};
    if (read_entry (self, &self->readers[i]))
      self->heap[self->n++] = &self->readers[i];
  }
  for (gsize i = self->n / 2; i > 0; i--)
    sift_down (self, i - 1);
  return self;
}

void
hv_merge_free (HvMerge *self)
{
  for (gsize i = 0; i < self->n_readers; i++)
    g_free (self->readers[i].buffer);
  g_free (self->readers);
  g_free (self->heap);
  g_clear_error (&self->error);
  g_free (self);
}

const HvEntry *
hv_merge_next (HvMerge *self, HvLocationId *location)
{
  if (self->started && self->n > 0) {
    Reader *reader = self->heap[0];

    if (!read_entry (self, reader))
      self->heap[0] = self->heap[--self->n];
    sift_down (self, 0);
  }
  self->started = TRUE;
  if (self->n == 0)
    return NULL;
  *location = self->heap[0]->location;
  return &self->heap[0]->entry;
}

gboolean
hv_merge_check (HvMerge *self, GError **error)
{
  return hv_check_kept (self->error, error);
}
