#include "db/trace/ledger-private.h"

#define WINDOW_SIZE 4096
#define MAX_LATE 65536
#define EMPTY 0xff /* as flags */
/* Entries read at a time, for each run of a merge. */
#define READ_SIZE 256

/* Entries that lie together in the spill. */
typedef struct {
  guint64 offset;
  guint32 n;
  guint32 sender;
} Piece;

struct _HvLedger {
  HvBench *bench;
  HvLocationId location;
  gboolean receives;

  HvEntry *window;
  guint n, capacity;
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
  self->pieces = g_array_new (FALSE, FALSE, sizeof (Piece));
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

/* Spills the entries, sorted by sender but otherwise in order, and adds a piece for each sender. */
static void
spill_entries (HvLedger *self, const HvEntry *entries, guint n, GArray *pieces)
{
  guint32 *cursor = self->bench->per_process;
  g_autofree guint32 *senders = g_new (guint32, n);
  g_autofree HvEntry *sorted = g_new (HvEntry, n);
  guint first_piece = pieces->len, n_sorted = 0;
  guint64 offset;

  for (guint i = 0; i < n; i++) {
    senders[i] = entries[i].flags == EMPTY ? HV_NONE : find_sender (self, &entries[i]);
    if (senders[i] != HV_NONE && cursor[senders[i]]++ == 0)
      g_array_append_vals (pieces, &(Piece){.sender = senders[i]}, 1);
  }
  for (guint i = first_piece; i < pieces->len; i++) {
    Piece *piece = &g_array_index (pieces, Piece, i);

    piece->n = cursor[piece->sender];
    piece->offset = n_sorted * sizeof (HvEntry);
    cursor[piece->sender] = n_sorted;
    n_sorted += piece->n;
  }
  if (n_sorted == 0)
    return;
  for (guint i = 0; i < n; i++)
    if (senders[i] != HV_NONE)
      sorted[cursor[senders[i]]++] = entries[i];

  offset = hv_spill_append (self->bench->trace->spill, sorted, n_sorted * sizeof (HvEntry));
  for (guint i = first_piece; i < pieces->len; i++) {
    Piece *piece = &g_array_index (pieces, Piece, i);

    piece->offset += offset;
    cursor[piece->sender] = 0;
  }
}

static int
compare_senders (gconstpointer a, gconstpointer b)
{
  const Piece *left = a, *right = b;

  return (left->sender > right->sender) - (left->sender < right->sender);
}

static void
add_runs (HvLedger *self, GArray *pieces)
{
  HvTraceWriter *trace = self->bench->trace;
  guint32 receiver = self->receives ? trace->processes.of_location[self->location] : HV_NONE;
  const Piece *all = &g_array_index (pieces, Piece, 0);
  guint64 offset;

  g_array_sort (pieces, compare_senders); /* which is stable */
  offset = hv_spill_append (trace->spill, all, pieces->len * sizeof (Piece));
  for (guint first = 0, end; first < pieces->len; first = end) {
    HvRun run = {all[first].sender, receiver, self->location, 0, offset + first * sizeof (Piece)};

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
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (Piece));

  g_array_sort (self->late, compare_places);
  spill_entries (self, &g_array_index (self->late, HvEntry, 0), self->late->len, pieces);
  add_runs (self, pieces);
  g_array_set_size (self->late, 0);
}

static void
spill_window (HvLedger *self)
{
  spill_entries (self, self->window, self->n, self->pieces);
  self->first_place += self->n;
  self->n = 0;
}

guint64
hv_ledger_reserve (HvLedger *self)
{
  if (G_UNLIKELY (self->n == WINDOW_SIZE)) {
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
  const HvEntry *next, *end;
  HvLocationId location;
  HvEntry *buffer;
  guint32 capacity;
  Piece piece;      /* what is left of the current one */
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

/* FALSE at the run's end. */
static gboolean
refill (HvMerge *self, Reader *reader)
{
  guint32 n;

  if (self->error != NULL)
    return FALSE;
  if (reader->piece.n == 0) {
    if (reader->n_pieces == 0 ||
        !hv_spill_read (self->spill, reader->pieces, &reader->piece, sizeof (Piece), &self->error))
      return FALSE;
    reader->pieces += sizeof (Piece);
    reader->n_pieces--;
  }
  n = MIN (reader->piece.n, READ_SIZE);
  if (n > reader->capacity) {
    reader->capacity = n;
    reader->buffer = g_renew (HvEntry, reader->buffer, n);
  }
  if (!hv_spill_read (self->spill, reader->piece.offset, reader->buffer, n * sizeof (HvEntry), &self->error))
    return FALSE;
  reader->piece.offset += n * sizeof (HvEntry);
  reader->piece.n -= n;
  reader->next = reader->buffer;
  reader->end = reader->buffer + n;
  return TRUE;
}

static inline gboolean
comes_before (const Reader *a, const Reader *b)
{
  if (a->next->begin != b->next->begin)
    return a->next->begin < b->next->begin;
  if (a->location != b->location)
    return a->location < b->location;
  return a->next->place < b->next->place;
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
hv_merge_new (HvSpill *spill, const HvRun *runs, gsize n_runs)
{
  HvMerge *self = g_new0 (HvMerge, 1);

  self->spill = spill;
  self->readers = g_new (Reader, n_runs);
  self->n_readers = n_runs;
  self->heap = g_new (Reader *, n_runs);
  for (gsize i = 0; i < n_runs; i++) {
    self->readers[i] =
        (Reader){.location = runs[i].location, .pieces = runs[i].pieces, .n_pieces = runs[i].n_pieces};
    if (refill (self, &self->readers[i]))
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

    if (++reader->next == reader->end && !refill (self, reader))
      self->heap[0] = self->heap[--self->n];
    sift_down (self, 0);
  }
  self->started = TRUE;
  if (self->n == 0)
    return NULL;
  *location = self->heap[0]->location;
  return self->heap[0]->next;
}

gboolean
hv_merge_check (HvMerge *self, GError **error)
{
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_error_copy (self->error));
  return FALSE;
}
