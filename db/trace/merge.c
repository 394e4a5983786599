#include "db/trace/ledger-private.h"

#include "base/error.h"

#define LISTED_PIECES 8

typedef struct {
  HvEntry entry;
  HvLocationId location;
  const guint8 *at, *end; /* the rest of the piece */
  HvEntryForm form;
  guint8 *buffer;
  guint32 capacity;
  guint64 pieces; /* where they are listed */
  guint32 n_pieces, n_read;
  HvPiece listed[LISTED_PIECES];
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

/* And its first entry. */
static gboolean
read_piece (HvMerge *self, Reader *reader)
{
  if (self->error != NULL || reader->n_read == reader->n_pieces)
    return FALSE;
  if (reader->n_read % LISTED_PIECES == 0 &&
      !hv_spill_read (self->spill, reader->pieces + reader->n_read * sizeof (HvPiece), reader->listed,
                      MIN (reader->n_pieces - reader->n_read, LISTED_PIECES) * sizeof (HvPiece),
                      &self->error))
    return FALSE;

  HvPiece piece = reader->listed[reader->n_read++ % LISTED_PIECES];
  if (piece.size > reader->capacity) {
    reader->capacity = piece.size;
    reader->buffer = g_realloc (reader->buffer, piece.size + sizeof (guint64));
  }
  if (!hv_spill_read (self->spill, piece.offset, reader->buffer, piece.size, &self->error))
    return FALSE;
  reader->entry = (HvEntry){0};
  reader->end = reader->buffer + piece.size;
  reader->at = hv_entry_form_read (&reader->form, reader->buffer);
  reader->at = hv_entry_unpack (&reader->entry, &reader->form, reader->at);
  if (reader->at < reader->end)
    reader->at = hv_entry_form_read (&reader->form, reader->at);
  return TRUE;
}

/* FALSE at the run's end. */
static inline gboolean
read_entry (HvMerge *self, Reader *reader)
{
  if (G_UNLIKELY (reader->at == reader->end))
    return read_piece (self, reader);
  reader->at = hv_entry_unpack (&reader->entry, &reader->form, reader->at);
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
