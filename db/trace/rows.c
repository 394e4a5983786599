#include "db/trace/rows-private.h"

#include <math.h>

#define CLASS_BITS 6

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

static gboolean
is_plain (char letter)
{
  return letter == 'p' || letter == 'k';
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

/* Rows that agree in the columns given so far get one class. A collision only costs a few bits. */
static void
refine_classes (Batch *batch)
{
  batch->n_classes = 1 << CLASS_BITS;
  for (gsize i = 0, n = batch->n; i < n; i++)
    batch->classes[i] =
        ((guint32) batch->column[i] + batch->classes[i] * 7919U) * 0x9e3779b1U >> (32 - CLASS_BITS);
}

static void
gather (Batch *batch, guint c)
{
  const gint64 *cell = batch->rows + c;

  for (gsize i = 0, n = batch->n, width = batch->width; i < n; i++)
    batch->column[i] = cell[i * width];
}

/* Where a column goes when it is read, and the one that it is relative to. */
typedef struct {
  gint64 *cell;
  const gint64 *base; /* a single 0 where there is none */
  gsize n, width, base_width;
} Target;

static inline void
put (Target *target, guint64 value)
{
  *target->cell = (gint64) (value + (guint64) *target->base);
  target->cell += target->width;
  target->base += target->base_width;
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

static void
unpack_noise (const Batch *batch, Target target, HvDecoder *decoder)
{
  HvNoiseReader noise = hv_noise_begin (decoder->noise, decoder->unpacker, batch->n_classes);

  for (gsize i = 0; i < target.n; i++)
    put (&target, hv_noise_reader_next (&noise, batch->classes[i]));
  if (!hv_noise_reader_is_sound (&noise))
    hv_decoder_set_damaged (decoder);
}

static void
unpack_steps (const Batch *batch, Target target, HvDecoder *decoder)
{
  guint64 value = (guint64) hv_unzigzag (hv_unpacker_read_varint (decoder->unpacker));
  HvNoiseReader noise = hv_noise_begin (decoder->noise, decoder->unpacker, batch->n_classes);

  target.cell[0] = (gint64) value;
  for (gsize i = 1; i < target.n; i++)
    target.cell[i * target.width] = (gint64) (value += hv_noise_reader_next (&noise, batch->classes[i]));
  if (!hv_noise_reader_is_sound (&noise))
    hv_decoder_set_damaged (decoder);
}

static void
unpack_planes (Batch *batch, Target target, HvDecoder *decoder)
{
  hv_unpacker_read_u64 (decoder->unpacker, (guint64 *) batch->column, target.n);
  for (gsize i = 0; i < target.n; i++)
    target.cell[i * target.width] = batch->column[i];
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
unpack_reals (Batch *batch, Target target, HvDecoder *decoder)
{
  if (!hv_unpacker_read_count (decoder->unpacker, 1)) {
    unpack_planes (batch, target, decoder);
    return;
  }
  unpack_steps (batch, target, decoder);
  for (gsize i = 0; i < target.n; i++)
    target.cell[i * target.width] = hv_real_to_bits ((double) target.cell[i * target.width]);
}

static void
pack_column (Batch *batch, guint c, char letter, HvEncoder *encoder)
{
  gather (batch, c);
  if (letter == 'o' || letter == 'q')
    subtract_column (batch, letter == 'o' ? 0 : c - 1);
  if (pack_constant (batch, encoder->packer))
    return;

  if (is_plain (letter))
    hv_packer_add_u64 (encoder->packer, (const guint64 *) batch->column, batch->n);
  else if (letter == 't')
    pack_steps (batch, encoder);
  else if (letter == 'r')
    pack_reals (batch, encoder);
  else
    hv_noise_pack (encoder->noise, encoder->packer, batch->column, batch->classes, batch->n,
                   batch->n_classes);
  if (letter == 'k')
    refine_classes (batch);
}

static void
unpack_column (Batch *batch, guint c, char letter, HvDecoder *decoder)
{
  static const gint64 zero = 0;
  gboolean is_spared = g_ascii_isupper (letter);
  Target target = {batch->rows + c, &zero, batch->n, batch->width};
  gboolean is_same = hv_unpacker_read_count (decoder->unpacker, 1) != 0;

  if (strchr ("oqOQ", letter) != NULL) {
    target.base = letter == 'o' || letter == 'O' ? batch->rows : target.cell - 1;
    target.base_width = target.width;
  }
  if (is_same || is_spared) {
    guint64 value = is_same ? (guint64) hv_unzigzag (hv_unpacker_read_varint (decoder->unpacker)) : 0;

    if (!is_same)
      hv_noise_skip (decoder->unpacker, batch->n_classes);
    for (gsize i = 0; i < target.n; i++)
      put (&target, is_spared ? 0 : value);
    return;
  }
  if (is_plain (letter))
    unpack_planes (batch, target, decoder);
  else if (letter == 't')
    unpack_steps (batch, target, decoder);
  else if (letter == 'r')
    unpack_reals (batch, target, decoder);
  else
    unpack_noise (batch, target, decoder);
  if (letter == 'k')
    refine_classes (batch);
}

/* The plain columns go first, since the others' classes come from them. */
HvBlob
hv_rows_store (const HvRows *self, const char *layout, HvEncoder *encoder)
{
  Batch batch;

  hv_packer_add_varint (encoder->packer, self->n);
  for (gsize first = 0; first < self->n; first += HV_CHUNK_SIZE) {
    start_batch (&batch, self, first);
    for (int plain = TRUE; plain >= FALSE; plain--)
      for (guint c = 0; c < self->width; c++)
        if (is_plain (layout[c]) == plain)
          pack_column (&batch, c, layout[c], encoder);
  }
  return hv_packer_store (encoder->packer, encoder->store);
}

void
hv_rows_unpack (HvRows *self, const char *layout, gsize n, HvDecoder *decoder)
{
  Batch batch;

  if (hv_unpacker_read_varint (decoder->unpacker) != n) {
    hv_decoder_set_damaged (decoder);
    return;
  }
  hv_rows_reserve (self, n);
  self->n = n;
  for (gsize first = 0; first < n; first += HV_CHUNK_SIZE) {
    start_batch (&batch, self, first);
    for (int plain = TRUE; plain >= FALSE; plain--)
      for (guint c = 0; c < self->width; c++)
        if (is_plain (layout[c]) == plain)
          unpack_column (&batch, c, layout[c], decoder);
  }
}
