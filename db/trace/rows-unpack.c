/* Decodes columns one by one, and then turns them into rows. All sums wrap. */
#include "base/clones.h"
#include "db/trace/column-private.h"
#include "db/trace/rows-private.h"

#define MAX_WIDTH 16
/* So many rows stay in the processor's first cache while each column is put in. */
#define BLOCK 64

/* Each number is `offset` more than in `values`. */
typedef struct {
  const gint64 *values; /* NULL: all 0 */
  guint64 offset;
} Column;

/* Up to a chunk's worth of rows. */
typedef struct {
  HvDecoder *decoder;
  gint64 first, last; /* the wanted values of the first column */
  gsize n;            /* falls to the number of rows that are not past `last` */
  gint64 *room;       /* for the columns to come */
  Column columns[MAX_WIDTH];
  guint n_classes;
  guint16 classes[HV_CHUNK_SIZE];
} Batch;

static void
check_noise (const Batch *self, const HvNoiseReader *noise)
{
  if (!hv_noise_reader_is_sound (noise))
    hv_decoder_set_damaged (self->decoder);
}

static void
read_noise (const Batch *self, const gint64 *base, gint64 *restrict out)
{
  HvNoiseReader noise = hv_noise_begin (self->decoder->noise, self->decoder->unpacker, self->n_classes);

  for (gsize i = 0, n = self->n; i < n; i++)
    out[i] = (gint64) hv_noise_reader_next (&noise, self->classes[i]);
  for (gsize i = 0, n = base != NULL ? self->n : 0; i < n; i++)
    out[i] = (gint64) ((guint64) out[i] + (guint64) base[i]);
  check_noise (self, &noise);
}

/* Stops at a number above `last`, and returns how many came before. */
static gsize
read_steps (const Batch *self, gint64 last, gint64 *restrict out)
{
  guint64 value = (guint64) hv_unzigzag (hv_unpacker_read_varint (self->decoder->unpacker));
  HvNoiseReader noise = hv_noise_begin (self->decoder->noise, self->decoder->unpacker, self->n_classes);
  gsize i = 0, n = self->n;

  while (i < n && (gint64) value <= last) {
    out[i++] = (gint64) value;
    if (i < n)
      value += hv_noise_reader_next (&noise, self->classes[i]);
  }
  check_noise (self, &noise);
  return i;
}

static void
read_reals (const Batch *self, gsize n_stored, gint64 *out)
{
  if (!hv_unpacker_read_count (self->decoder->unpacker, 1)) {
    hv_unpacker_read_u64 (self->decoder->unpacker, (guint64 *) out, n_stored);
    return;
  }
  for (gsize i = 0, n = read_steps (self, G_MAXINT64, out); i < n; i++)
    out[i] = hv_real_to_bits ((double) out[i]);
}

static Column
read_column (Batch *self, guint c, char letter, gsize n_stored)
{
  HvUnpacker *unpacker = self->decoder->unpacker;
  Column base = letter == 'o' || letter == 'O'              ? self->columns[0]
                : (letter == 'q' || letter == 'Q') && c > 0 ? self->columns[c - 1]
                                                            : (Column){0};
  gboolean is_spared = letter == 'O' || letter == 'Q';
  gint64 *out = self->room;

  if (hv_unpacker_read_count (unpacker, 1) != 0) {
    guint64 constant = (guint64) hv_unzigzag (hv_unpacker_read_varint (unpacker));

    return (Column){base.values, base.offset + (is_spared ? 0 : constant)};
  }
  if (is_spared) {
    hv_noise_skip (unpacker, self->n_classes);
    return base;
  }
  self->room += n_stored;
  if (hv_column_is_plain (letter))
    hv_unpacker_read_u64 (unpacker, (guint64 *) out, n_stored);
  else if (letter == 't')
    self->n = read_steps (self, c == 0 ? self->last : G_MAXINT64, out);
  else if (letter == 'r')
    read_reals (self, n_stored, out);
  else
    read_noise (self, base.values, out);
  if (letter == 'k')
    self->n_classes = hv_column_refine_classes (out, n_stored, self->classes);
  return (Column){out, base.offset};
}

static inline void
put_column (Column column, gsize first, gsize end, gint64 *restrict cell, gsize width)
{
  if (column.values == NULL) {
#pragma GCC unroll 4
    for (gsize i = first; i < end; i++, cell += width)
      *cell = (gint64) column.offset;
    return;
  }
#pragma GCC unroll 4
  for (gsize i = first; i < end; i++, cell += width)
    *cell = (gint64) ((guint64) column.values[i] + column.offset);
}

static void
add_rows (const Batch *self, HvRows *rows)
{
  const Column *keys = &self->columns[0];
  gsize first = 0;

  while (keys->values != NULL && first < self->n && keys->values[first] < self->first)
    first++;
  hv_rows_reserve (rows, MAX (self->n - first, 1));
  for (gsize end; first < self->n; first = end) {
    end = MIN (first + BLOCK, self->n);
    for (guint c = 0; c < rows->width; c++)
      put_column (self->columns[c], first, end, hv_rows_get (rows, rows->n) + c, rows->width);
    rows->n += end - first;
  }
}

HV_BIT_HEAVY void
hv_rows_unpack_part (HvRows *self, const char *layout, gsize n, gint64 first, gint64 last, HvDecoder *decoder)
{
  Batch batch;

  g_assert (self->width <= MAX_WIDTH);
  if (hv_unpacker_read_varint (decoder->unpacker) != n) {
    hv_decoder_set_damaged (decoder);
    return;
  }

  g_autofree gint64 *room = g_new (gint64, MIN (n, HV_CHUNK_SIZE) * self->width);
  batch.decoder = decoder;
  batch.first = first;
  batch.last = last;
  for (gsize n_stored; n > 0 && !hv_unpacker_get_cursor (decoder->unpacker)->overrun; n -= n_stored) {
    batch.n = n_stored = MIN (n, HV_CHUNK_SIZE);
    batch.room = room;
    batch.n_classes = 1;
    memset (batch.columns, 0, sizeof batch.columns);
    memset (batch.classes, 0, n_stored * sizeof *batch.classes);
    for (int plain = TRUE; plain >= FALSE; plain--)
      for (guint c = 0; c < self->width; c++)
        if (hv_column_is_plain (layout[c]) == plain)
          batch.columns[c] = read_column (&batch, c, layout[c], n_stored);
    add_rows (&batch, self);
  }
}

void
hv_rows_unpack (HvRows *self, const char *layout, gsize n, HvDecoder *decoder)
{
  hv_rows_unpack_part (self, layout, n, G_MININT64, G_MAXINT64, decoder);
}
