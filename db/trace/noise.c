#include "db/trace/noise-private.h"

/* The most bits that one unaligned 64-bit access is sure to reach. */
#define MAX_RUN 56
#define MIN_CLASS_SIZE 4
/* A number takes at most 65 + 63 bits; the rest lets the last access run over. */
#define MAX_BYTES (HV_CHUNK_SIZE * 16)
#define PADDING 64

typedef struct {
  gint64 min, max;
  guint32 count;
  guint32 total_bits; /* the sum of the bit lengths above the minimum */
  guint8 width;
  guint8 golomb; /* 0 or 1 */
} Class;

struct _HvNoise {
  Class classes[HV_MAX_CLASSES];
  guint8 bytes[MAX_BYTES + PADDING];
};

HvNoise *
hv_noise_new (void)
{
  return g_new (HvNoise, 1);
}

void
hv_noise_free (HvNoise *self)
{
  g_free (self);
}

static inline guint
bit_length (guint64 value)
{
  return 64 - (guint) __builtin_clzll (value | 1) - (value == 0);
}

static inline guint64
low_bits (guint64 value, guint n)
{
  return value & ((G_GUINT64_CONSTANT (1) << n) - 1);
}

static inline gboolean
is_shared (const HvNoise *self, guint class)
{
  return class > 0 && self->classes[class].count < MIN_CLASS_SIZE;
}

/* A coarse clock makes all times multiples of its tick. Otherwise this ends after a few numbers. */
static guint64
find_common_factor (const gint64 *values, gsize n)
{
  guint64 factor = 0;

  for (gsize i = 0; i < n && factor != 1; i++) {
    guint64 other = values[i] < 0 ? 0 - (guint64) values[i] : (guint64) values[i];

    while (factor != 0) {
      guint64 rest = other % factor;

      other = factor;
      factor = rest;
    }
    factor = other;
  }
  return factor == 0 || factor > G_MAXINT64 ? 1 : factor;
}

static void
find_ranges (HvNoise *self, const gint64 *values, const guint16 *classes, gsize n, guint n_classes)
{
  Class *shared = &self->classes[0];

  for (guint c = 0; c < n_classes; c++)
    self->classes[c] = (Class){.min = G_MAXINT64, .max = G_MININT64};
  for (gsize i = 0; i < n; i++) {
    Class *class = &self->classes[classes[i]];

    class->min = MIN (class->min, values[i]);
    class->max = MAX (class->max, values[i]);
    class->count++;
  }
  for (guint c = 1; c < n_classes; c++)
    if (is_shared (self, c)) {
      shared->min = MIN (shared->min, self->classes[c].min);
      shared->max = MAX (shared->max, self->classes[c].max);
      shared->count += self->classes[c].count;
    }
  if (shared->count == 0)
    shared->min = shared->max = 0;
  for (guint c = 1; c < n_classes; c++)
    if (is_shared (self, c))
      self->classes[c].min = shared->min;
}

static void
subtract_minimums (HvNoise *self, gint64 *values, const guint16 *classes, gsize n, guint n_classes)
{
  for (gsize i = 0; i < n; i++) {
    Class *class = &self->classes[classes[i]];
    guint64 excess = (guint64) values[i] - (guint64) class->min;

    class->total_bits += bit_length (excess);
    values[i] = (gint64) excess;
  }
  for (guint c = 1; c < n_classes; c++)
    if (is_shared (self, c))
      self->classes[0].total_bits += self->classes[c].total_bits;
}

static void
choose_code (Class *class)
{
  guint full = bit_length ((guint64) class->max - (guint64) class->min);

  /* The Golomb code takes about two bits more than a number's own length. */
  class->golomb = full > MAX_RUN || full * class->count > class->total_bits + 2 * class->count;
  class->width = class->golomb ? MIN ((class->total_bits + class->count / 2) / class->count, MAX_RUN) : full;
}

static void
pack_classes (HvNoise *self, HvPacker *packer, guint n_classes)
{
  for (guint c = 0; c < n_classes; c++) {
    Class *class = &self->classes[c];

    if (is_shared (self, c)) {
      class->width = self->classes[0].width;
      class->golomb = self->classes[0].golomb;
    } else {
      choose_code (class);
      hv_packer_add_varint (packer, class->width * 2U + class->golomb);
      hv_packer_add_varint (packer, hv_zigzag (class->min));
    }
  }
}

typedef struct {
  guint8 *out;
  guint64 pending;
  guint n_pending; /* below 8 */
} BitWriter;

static inline void
put_bits (BitWriter *self, guint64 bits, guint n)
{
  guint64 word;

  self->pending |= bits << self->n_pending;
  self->n_pending += n;
  word = GUINT64_TO_LE (self->pending);
  memcpy (self->out, &word, sizeof word);
  self->out += self->n_pending / 8;
  self->pending >>= self->n_pending & ~7U;
  self->n_pending %= 8;
}

static inline void
put_many_bits (BitWriter *self, guint64 bits, guint n)
{
  guint first = MIN (n, 32);

  put_bits (self, low_bits (bits, first), first);
  put_bits (self, low_bits (bits >> first, n - first), n - first);
}

/* A Golomb code is one zero for each bit by which the number is longer than the width, a one, and then the
 * number without the top bit that those zeros imply. A fixed code is the same with no zeros and no one. */
static gsize
write_codes (HvNoise *self, const gint64 *values, const guint16 *classes, gsize n)
{
  BitWriter writer = {.out = self->bytes};

  for (gsize i = 0; i < n; i++) {
    const Class *class = &self->classes[classes[i]];
    guint64 value = (guint64) values[i];
    guint zeros = bit_length (value >> class->width);
    guint head = zeros + class->golomb;
    guint tail = class->width + zeros - (zeros > 0);

    if (G_LIKELY (head + tail <= MAX_RUN)) {
      put_bits (&writer, low_bits (value, tail) << head | (guint64) class->golomb << zeros, head + tail);
    } else {
      put_many_bits (&writer, 0, zeros);
      put_bits (&writer, 1, 1);
      put_many_bits (&writer, value, tail);
    }
  }
  return (gsize) (writer.out - self->bytes) + (writer.n_pending > 0);
}

void
hv_noise_pack (HvNoise *self, HvPacker *packer, gint64 *values, const guint16 *classes, gsize n,
               guint n_classes)
{
  guint64 factor = find_common_factor (values, n);
  gsize size;

  if (factor > 1)
    for (gsize i = 0; i < n; i++)
      values[i] /= (gint64) factor;
  hv_packer_add_varint (packer, factor);

  find_ranges (self, values, classes, n, n_classes);
  subtract_minimums (self, values, classes, n, n_classes);
  pack_classes (self, packer, n_classes);

  size = write_codes (self, values, classes, n);
  hv_packer_add_varint (packer, size);
  if (size > 0)
    memcpy (hv_packer_reserve_noise (packer, size), self->bytes, size);
}

static void
unpack_classes (HvNoise *self, HvUnpacker *unpacker, const guint16 *classes, gsize n, guint n_classes)
{
  for (guint c = 0; c < n_classes; c++)
    self->classes[c].count = 0;
  for (gsize i = 0; i < n; i++)
    self->classes[classes[i]].count++;

  for (guint c = 0; c < n_classes; c++) {
    Class *class = &self->classes[c];

    if (is_shared (self, c)) {
      *class = self->classes[0];
    } else {
      gsize code = hv_unpacker_read_count (unpacker, MAX_RUN * 2 + 1);

      class->width = code / 2;
      class->golomb = code % 2;
      class->min = hv_unzigzag (hv_unpacker_read_varint (unpacker));
    }
  }
}

/* At least MAX_RUN bits. */
static inline guint64
peek_bits (const guint8 *bytes, gsize position)
{
  guint64 word;

  memcpy (&word, bytes + position / 8, sizeof word);
  return GUINT64_FROM_LE (word) >> position % 8;
}

static inline guint64
peek_64_bits (const guint8 *bytes, gsize position)
{
  return low_bits (peek_bits (bytes, position), 32) | peek_bits (bytes, position + 32) << 32;
}

static gboolean
read_codes (const HvNoise *self, gsize size, gint64 *values, const guint16 *classes, gsize n, guint64 factor)
{
  gsize position = 0;

  for (gsize i = 0; i < n; i++) {
    const Class *class = &self->classes[classes[i]];
    guint64 word = peek_bits (self->bytes, position);
    guint zeros = (guint) __builtin_ctzll (word | !class->golomb | G_GUINT64_CONSTANT (1) << MAX_RUN);
    guint head = zeros + class->golomb;
    guint tail = class->width + zeros - (zeros > 0);

    if (G_LIKELY (head + tail <= MAX_RUN)) {
      word >>= head;
    } else {
      word = peek_64_bits (self->bytes, position);
      zeros = word == 0 ? 64 : (guint) __builtin_ctzll (word);
      head = zeros + 1;
      tail = class->width + zeros - (zeros > 0);
      if (tail > 63)
        return FALSE;
      word = peek_64_bits (self->bytes, position + head);
    }
    position += head + tail;
    if (position > size * 8)
      return FALSE;
    values[i] =
        (gint64) (((low_bits (word, tail) | (guint64) (zeros > 0) << tail) + (guint64) class->min) * factor);
  }
  return TRUE;
}

void
hv_noise_unpack (HvNoise *self, HvUnpacker *unpacker, gint64 *values, const guint16 *classes, gsize n,
                 guint n_classes)
{
  guint64 factor = hv_unpacker_read_varint (unpacker);
  gsize size;

  unpack_classes (self, unpacker, classes, n, n_classes);
  size = hv_unpacker_read_count (unpacker, (gsize) MAX_BYTES);
  if (size > 0)
    hv_cursor_copy (hv_unpacker_get_noise (unpacker), self->bytes, size);
  memset (self->bytes + size, 0, PADDING);

  if (!read_codes (self, size, values, classes, n, factor)) {
    memset (values, 0, n * sizeof *values);
    hv_unpacker_get_cursor (unpacker)->overrun = TRUE;
  }
}
