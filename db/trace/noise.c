#include "db/trace/noise-private.h"

#include "base/clones.h"

/* The most bits that one unaligned 64-bit access is sure to reach. */
#define MAX_RUN 56
#define MIN_CLASS_SIZE 4
/* A number, or a class's minimum, takes at most 65 + 63 bits. */
#define MAX_BYTES ((gsize) (HV_CHUNK_SIZE + HV_MAX_CLASSES) * 16)
/* Numbers of one run of bits are read with no look at the end. */
#define PADDING ((gsize) HV_CHUNK_SIZE * 8 + 64)
/* In the list of codes: the class has that of class 0. */
#define SHARED 0

typedef struct {
  gint64 min, max;
  guint32 count;
  guint32 total_bits; /* the sum of the bit lengths above the minimum */
  guint8 width;
  guint8 golomb; /* 0 or 1 */
} Class;

struct _HvNoise {
  Class classes[HV_MAX_CLASSES];
  HvCode codes[HV_MAX_CLASSES];
  guint8 lengths[HV_CHUNK_SIZE]; /* in bits, of the numbers being written */
  guint8 bytes[MAX_BYTES + PADDING];
};

HvNoise *
hv_noise_new (void)
{
  return g_new0 (HvNoise, 1);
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
    gint64 value = values[i];

    class->min = MIN (class->min, value);
    class->max = MAX (class->max, value);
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
    guint length = bit_length (excess);

    class->total_bits += length;
    self->lengths[i] = length;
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
  guint others = MAX (class->count, 2) - 1; /* the minimum's length of 0 says nothing of theirs */

  /* The Golomb code takes about two bits more than a number's own length. */
  class->golomb = full > MAX_RUN || full * others > class->total_bits + 2 * others;
  class->width = class->golomb ? MIN ((class->total_bits + others / 2) / others, MAX_RUN) : full;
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
 * number without the top bit that those zeros imply. With `golomb` 0 the number fits, and has no one before
 * it. A branch on that would be mispredicted. */
static inline void
put_code (BitWriter *self, guint64 value, guint length, guint width, guint golomb)
{
  guint longest = MAX (length, width), zeros = longest - width, tail = longest - (zeros > 0);

  if (G_LIKELY (zeros + golomb + tail <= MAX_RUN)) {
    put_bits (self, (low_bits (value, tail) << golomb | golomb) << zeros, zeros + golomb + tail);
  } else {
    put_many_bits (self, 0, zeros);
    put_bits (self, 1, 1);
    put_many_bits (self, value, tail);
  }
}

/* A byte for each class's code; the minimums lead the bits. */
static BitWriter
pack_classes (HvNoise *self, HvPacker *packer, guint n_classes)
{
  guint8 *codes = hv_packer_reserve (packer, n_classes);
  BitWriter writer = {.out = self->bytes};

  for (guint c = 0; c < n_classes; c++) {
    Class *class = &self->classes[c];

    if (is_shared (self, c)) {
      class->width = self->classes[0].width;
      class->golomb = self->classes[0].golomb;
      codes[c] = SHARED;
    } else {
      guint64 min = hv_zigzag (class->min);

      choose_code (class);
      codes[c] = 1 + class->width * 2U + class->golomb;
      put_code (&writer, min, bit_length (min), MIN (class->width + 2, MAX_RUN), 1);
    }
  }
  return writer;
}

static gsize
write_codes (const HvNoise *self, BitWriter writer, const gint64 *values, const guint16 *classes, gsize n)
{
  for (gsize i = 0; i < n; i++) {
    const Class *class = &self->classes[classes[i]];

    put_code (&writer, (guint64) values[i], self->lengths[i], class->width, class->golomb);
  }
  return (gsize) (writer.out - self->bytes) + (writer.n_pending > 0);
}

HV_BIT_HEAVY void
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

  size = write_codes (self, pack_classes (self, packer, n_classes), values, classes, n);
  hv_packer_add_varint (packer, size);
  if (size > 0)
    memcpy (hv_packer_reserve_noise (packer, size), self->bytes, size);
}

static inline guint64
peek_64_bits (const guint8 *bytes, gsize position)
{
  return low_bits (hv_bits_peek (bytes, position), 32) | hv_bits_peek (bytes, position + 32) << 32;
}

static inline HvBitsRead
read_golomb (const guint8 *bytes, gsize position, gsize end, guint width)
{
  guint64 word = hv_bits_peek (bytes, position);
  guint zeros = (guint) __builtin_ctzll (word | G_GUINT64_CONSTANT (1) << MAX_RUN);
  guint tail = width + zeros - (zeros > 0);

  if (G_LIKELY (zeros + 1 + tail <= MAX_RUN)) {
    word >>= zeros + 1;
  } else {
    word = peek_64_bits (bytes, position);
    zeros = word == 0 ? 64 : (guint) __builtin_ctzll (word);
    tail = width + zeros - (zeros > 0);
    if (tail > 63 || position > end)
      return (HvBitsRead){0, end + 1};
    word = peek_64_bits (bytes, position + zeros + 1);
  }
  return (HvBitsRead){low_bits (word, tail) | (guint64) (zeros > 0) << tail,
                      MIN (position + zeros + 1 + tail, end + 1)};
}

HvBitsRead
hv_bits_read_golomb (const guint8 *bytes, gsize position, gsize end, guint width)
{
  return read_golomb (bytes, position, end, width);
}

void
hv_noise_skip (HvUnpacker *unpacker, guint n_classes)
{
  hv_unpacker_read_varint (unpacker);
  hv_cursor_take (hv_unpacker_get_cursor (unpacker), n_classes);
  hv_cursor_take (hv_unpacker_get_noise (unpacker), hv_unpacker_read_count (unpacker, MAX_BYTES));
}

HvNoiseReader
hv_noise_begin (HvNoise *self, HvUnpacker *unpacker, guint n_classes)
{
  guint64 factor = hv_unpacker_read_varint (unpacker);
  const guint8 *codes = hv_cursor_take (hv_unpacker_get_cursor (unpacker), n_classes);
  gsize size = hv_unpacker_read_count (unpacker, MAX_BYTES), position = 0;

  if (size > 0)
    hv_cursor_copy (hv_unpacker_get_noise (unpacker), self->bytes, size);
  self->codes[0] = (HvCode){0};
  for (guint c = 0; c < n_classes; c++) {
    if (codes == NULL || codes[c] == SHARED) {
      self->codes[c] = self->codes[0];
      continue;
    }

    guint width = MIN ((codes[c] - 1U) / 2, MAX_RUN), golomb = (codes[c] - 1U) % 2;
    HvBitsRead min = read_golomb (self->bytes, position, size * 8, MIN (width + 2, MAX_RUN));

    self->codes[c] = (HvCode){(guint64) hv_unzigzag (min.value), low_bits (G_MAXUINT64, width),
                              width + golomb, golomb, width};
    position = min.position;
  }
  return (HvNoiseReader){self->bytes, position, size * 8, factor, self->codes};
}
