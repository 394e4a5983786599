#include "db/trace/rows-private.h"

#include "base/clones.h"
#include "db/trace/column-private.h"

#include <math.h>

/* Up to a chunk's worth of rows, while one column after the other is coded. */
typedef struct {
  gint64 *rows;
  gsize n;
  guint width;
  guint n_classes;
  gint64 column[HV_CHUNK_SIZE];
  guint16 classes[HV_CHUNK_SIZE];
} Batch;

void
hv_rows_clear (HvRows *self)
{
  g_clear_pointer (&self->values, g_free);
  self->n = self->capacity = 0;
}

void
hv_rows_reserve (HvRows *self, gsize n)
{
  if (self->n + n <= self->capacity)
    return;
  self->capacity = MAX (self->n + n, self->capacity * 2);
  self->values = g_renew (gint64, self->values, self->capacity * self->width);
}

void
hv_rows_append (HvRows *self, const HvRows *other)
{
  if (other->n == 0)
    return;
  hv_rows_reserve (self, other->n);
  memcpy (hv_rows_get (self, self->n), other->values, other->n * other->width * sizeof (gint64));
  self->n += other->n;
}

static void
start_batch (Batch *batch, const HvRows *rows, gsize first)
{
  batch->rows = hv_rows_get (rows, first);
  batch->n = MIN (rows->n - first, HV_CHUNK_SIZE);
  batch->width = rows->width;
  batch->n_classes = 1;
  memset (batch->classes, 0, batch->n * sizeof *batch->classes);
}

static void
gather (Batch *batch, guint c)
{
  const gint64 *cell = batch->rows + c;

#pragma GCC unroll 4
  for (gsize i = 0, n = batch->n, width = batch->width; i < n; i++)
    batch->column[i] = cell[i * width];
}

/* All sums here wrap, so that any numbers come back as they were. */
static void
subtract_column (Batch *batch, guint c)
{
  const gint64 *cell = batch->rows + c;

  for (gsize i = 0, n = batch->n, width = batch->width; i < n; i++)
    batch->column[i] = (gint64) ((guint64) batch->column[i] - (guint64) cell[i * width]);
}

static gboolean
is_constant (const Batch *batch)
{
  return memcmp (batch->column, batch->column + 1, (batch->n - 1) * sizeof (gint64)) == 0;
}

/* Many columns hold one value throughout. Returns whether this one does, and so is stored. */
static gboolean
pack_constant (const Batch *batch, HvPacker *packer)
{
  gboolean constant = is_constant (batch);

  hv_packer_add_varint (packer, constant);
  if (constant)
    hv_packer_add_varint (packer, hv_zigzag (batch->column[0]));
  return constant;
}

static void
pack_steps (Batch *batch, HvEncoder *encoder)
{
  hv_packer_add_varint (encoder->packer, hv_zigzag (batch->column[0]));
  for (gsize i = batch->n - 1; i > 0; i--)
    batch->column[i] = (gint64) ((guint64) batch->column[i] - (guint64) batch->column[i - 1]);
  hv_noise_pack (encoder->noise, encoder->packer, batch->column + 1, batch->classes + 1, batch->n - 1,
                 batch->n_classes);
}

static gboolean
is_whole (gint64 bits)
{
  double value = hv_real_from_bits (bits);

  return fabs (value) < 0x1p63 && hv_real_to_bits ((double) (gint64) value) == bits;
}

/* Hardware counters are whole numbers that grow by noisy steps. */
static void
pack_reals (Batch *batch, HvEncoder *encoder)
{
  gboolean whole = TRUE;

  for (gsize i = 0; i < batch->n && whole; i++)
    whole = is_whole (batch->column[i]);
  hv_packer_add_varint (encoder->packer, whole);
  if (!whole) {
    hv_packer_add_u64 (encoder->packer, (const guint64 *) batch->column, batch->n);
    return;
  }
  for (gsize i = 0; i < batch->n; i++)
    batch->column[i] = (gint64) hv_real_from_bits (batch->column[i]);
  pack_steps (batch, encoder);
}

static void
pack_column (Batch *batch, guint c, char letter, HvEncoder *encoder)
{
  gather (batch, c);
  if (letter == 'o' || letter == 'q')
    subtract_column (batch, letter == 'o' ? 0 : c - 1);
  if (pack_constant (batch, encoder->packer))
    return;

  if (hv_column_is_plain (letter))
    hv_packer_add_u64 (encoder->packer, (const guint64 *) batch->column, batch->n);
  else if (letter == 't')
    pack_steps (batch, encoder);
  else if (letter == 'r')
    pack_reals (batch, encoder);
  else
    hv_noise_pack (encoder->noise, encoder->packer, batch->column, batch->classes, batch->n,
                   batch->n_classes);
  if (letter == 'k')
    batch->n_classes = hv_column_refine_classes (batch->column, batch->n, batch->classes);
}

HV_BIT_HEAVY HvBlob
hv_rows_store (const HvRows *self, const char *layout, HvEncoder *encoder)
{
  Batch batch;

  hv_packer_add_varint (encoder->packer, self->n);
  for (gsize first = 0; first < self->n; first += HV_CHUNK_SIZE) {
    start_batch (&batch, self, first);
    for (int plain = TRUE; plain >= FALSE; plain--)
      for (guint c = 0; c < self->width; c++)
        if (hv_column_is_plain (layout[c]) == plain)
          pack_column (&batch, c, layout[c], encoder);
  }
  return hv_packer_store (encoder->packer, encoder->store);
}
