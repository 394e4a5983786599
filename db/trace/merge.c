#include "db/trace/ledger-private.h"

#include "base/error.h"

#define LISTED_PIECES 8
#define MAX_UNPACKED 64

struct _HvRunReader {
  const HvEntry *next, *end; /* unpacked, and not yet handed out */
  HvEntry *unpacked;
  guint max_unpacked;
  HvLocationId location;
  HvEntrySeries series;
  const guint8 *piece_end;
  guint8 *buffer;
  guint32 capacity;
  guint64 pieces; /* where they are listed */
  guint32 n_pieces, n_read;
  HvPiece listed[LISTED_PIECES];
};

/* And its first entry. */
static gboolean
read_piece (HvMerge *self, HvRunReader *reader)
{
  if (self->error != NULL || reader->n_read == reader->n_pieces)
    return FALSE;
  if (reader->n_read % LISTED_PIECES == 0 &&
      !hv_stash_read (self->stash, reader->pieces + reader->n_read * sizeof (HvPiece), reader->listed,
                      MIN (reader->n_pieces - reader->n_read, LISTED_PIECES) * sizeof (HvPiece),
                      &self->error))
    return FALSE;

  HvPiece piece = reader->listed[reader->n_read++ % LISTED_PIECES];
  if (piece.size > reader->capacity) {
    reader->capacity = piece.size;
    reader->buffer = g_realloc (reader->buffer, piece.size + sizeof (guint64));
    /* Short pieces get little room, since a process may have them from very many others. */
    reader->max_unpacked = CLAMP (piece.size / 32, 1, MAX_UNPACKED);
    reader->unpacked = g_renew (HvEntry, reader->unpacked, reader->max_unpacked);
  }
  if (!hv_stash_read (self->stash, piece.offset, reader->buffer, piece.size, &self->error))
    return FALSE;
  reader->piece_end = reader->buffer + piece.size;
  reader->series = hv_entry_series (reader->buffer, &(HvEntry){0});
  hv_entry_series_read (&reader->series, reader->piece_end, reader->unpacked, 1);
  if (reader->series.at < reader->piece_end)
    reader->series = hv_entry_series (reader->series.at, reader->unpacked);
  return TRUE;
}

/* FALSE at the run's end. */
static gboolean
unpack_more (HvMerge *self, HvRunReader *reader)
{
  guint n = 1;

  if (reader->series.at != reader->piece_end)
    n = hv_entry_series_read (&reader->series, reader->piece_end, reader->unpacked, reader->max_unpacked);
  else if (!read_piece (self, reader))
    return FALSE;
  reader->next = reader->unpacked;
  reader->end = reader->unpacked + n;
  return TRUE;
}

/* Whether an entry of `a` comes before the next of `b`. */
static inline gboolean
comes_before (const HvRunReader *a, const HvEntry *entry, const HvRunReader *b)
{
  if (entry->begin != b->next->begin)
    return entry->begin < b->next->begin;
  if (a->location != b->location)
    return a->location < b->location;
  return entry->place < b->next->place;
}

/* Of the two in the heap from `child` on, of which the second may not exist. */
static inline gsize
find_earlier (const HvMerge *self, gsize child)
{
  HvRunReader **pair = self->heap + child;

  return child + (child + 1 < self->n && comes_before (pair[1], pair[1]->next, pair[0]));
}

static void
sift_down (HvMerge *self, gsize i)
{
  for (gsize child; 2 * i + 1 < self->n; i = child) {
    HvRunReader *parent = self->heap[i];

    child = find_earlier (self, 2 * i + 1);
    if (comes_before (parent, parent->next, self->heap[child]))
      return;
    self->heap[i] = self->heap[child];
    self->heap[child] = parent;
  }
}

HvMerge *
hv_merge_new (HvStash *stash, const HvEntryRun *runs, gsize n_runs)
{
  HvMerge *self = g_new0 (HvMerge, 1);

  self->stash = stash;
  self->readers = g_new (HvRunReader, n_runs);
  self->n_readers = n_runs;
  self->heap = g_new (HvRunReader *, n_runs);
  for (gsize i = 0; i < n_runs; i++) {
    self->readers[i] =
        (HvRunReader){.location = runs[i].location, .pieces = runs[i].pieces, .n_pieces = runs[i].n_pieces};
    if (unpack_more (self, &self->readers[i]))
      self->heap[self->n++] = &self->readers[i];
  }
  for (gsize i = self->n / 2; i > 0; i--)
    sift_down (self, i - 1);
  return self;
}

void
hv_merge_free (HvMerge *self)
{
  for (gsize i = 0; i < self->n_readers; i++) {
    g_free (self->readers[i].buffer);
    g_free (self->readers[i].unpacked);
  }
  g_free (self->readers);
  g_free (self->heap);
  g_clear_error (&self->error);
  g_free (self);
}

/* The end of the first reader's unpacked entries that come before all others. */
static const HvEntry *
find_stretch_end (const HvMerge *self)
{
  const HvRunReader *first = self->heap[0], *second = self->n > 1 ? self->heap[find_earlier (self, 1)] : NULL;
  const HvEntry *end = first->next + 1;

  if (second == NULL || comes_before (first, first->end - 1, second))
    return first->end;
  while (end < first->end && comes_before (first, end, second))
    end++;
  return end;
}

gboolean
hv_merge_find_stretch (HvMerge *self)
{
  if (self->n > 0 && self->heap[0]->next == self->heap[0]->end && !unpack_more (self, self->heap[0]))
    self->heap[0] = self->heap[--self->n];
  if (self->n == 0)
    return FALSE;
  sift_down (self, 0);
  self->location = self->heap[0]->location;
  self->next = self->heap[0]->next;
  self->heap[0]->next = self->end = find_stretch_end (self);
  return TRUE;
}

gboolean
hv_merge_check (HvMerge *self, GError **error)
{
  return hv_check_kept (self->error, error);
}
