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
/* Codes are made in batches that stay in the processor's first cache. */
#define BATCH 256

/* Array by array, so that the processor goes through many classes at a time. */
typedef struct {
  gint64 min[HV_MAX_CLASSES];
  guint32 count[HV_MAX_CLASSES];
  guint64 bits[HV_MAX_CLASSES];       /* that any excess over the minimum has */
  guint32 total_bits[HV_MAX_CLASSES]; /* the sum of their lengths */
  guint8 code[HV_MAX_CLASSES];        /* twice the width, plus one for a Golomb code */
  guint n;
  guint16 own[HV_MAX_CLASSES]; /* those that are not shared, from class 0 on */
  guint n_own;
} Classes;

struct _HvNoise {
  Classes classes;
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
  return (63 ^ (guint) __builtin_clzll (value | 1)) + (value != 0);
}

static inline guint64
low_bits (guint64 value, guint n)
{
  return value & ((G_GUINT64_CONSTANT (1) << n) - 1);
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
find_minimums (Classes *restrict self, const gint64 *values, const guint16 *classes, gsize n)
{
  for (gsize c = 0; c < self->n; c++) {
    self->min[c] = G_MAXINT64;
    self->count[c] = self->bits[c] = self->total_bits[c] = 0;
  }
#pragma GCC unroll 4
  for (gsize i = 0; i < n; i++) {
    self->min[classes[i]] = MIN (self->min[classes[i]], values[i]);
    self->count[classes[i]]++;
  }
}

/* All ones for a class that shares class 0. */
static inline gint64
get_shared_mask (const Classes *self, gsize c)
{
  return -(gint64) (self->count[c] < MIN_CLASS_SIZE);
}

static void
share_small_classes (Classes *self)
{
  gint64 min = self->min[0];
  guint32 count = self->count[0];
  gsize n_own = 1;

  for (gsize c = 1; c < self->n; c++) {
    gint64 shared = get_shared_mask (self, c), own_min = (self->min[c] & shared) | (G_MAXINT64 & ~shared);

    min = MIN (min, own_min);
    count += self->count[c] & (guint32) shared;
  }
  self->min[0] = min = count > 0 ? min : 0;
  self->count[0] = count;
  for (gsize c = 1; c < self->n; c++)
    self->min[c] ^= (self->min[c] ^ min) & get_shared_mask (self, c);
  for (gsize c = 1; c < self->n; c++) {
    self->own[n_own] = (guint16) c;
    n_own += self->count[c] >= MIN_CLASS_SIZE;
  }
  self->n_own = (guint) n_own;
}

static void
subtract_minimums (Classes *restrict self, gint64 *restrict values, const guint16 *classes, gsize n,
                   guint8 *restrict lengths)
{
  guint64 bits = 0;
  guint32 total_bits = 0;

#pragma GCC unroll 4
  for (gsize i = 0; i < n; i++) {
    guint64 excess = (guint64) values[i] - (guint64) self->min[classes[i]];

    self->bits[classes[i]] |= excess;
    self->total_bits[classes[i]] += lengths[i] = bit_length (excess);
    values[i] = (gint64) excess;
  }
  for (gsize c = 1; c < self->n; c++) {
    bits |= self->bits[c] & (guint64) get_shared_mask (self, c);
    total_bits += self->total_bits[c] & (guint32) get_shared_mask (self, c);
  }
  self->bits[0] |= bits;
  self->total_bits[0] += total_bits;
}

static inline guint
choose_code (const Classes *self, guint c)
{
  guint full = bit_length (self->bits[c]), total_bits = self->total_bits[c];
  guint others = MAX (self->count[c], 2) - 1; /* the minimum's length of 0 says nothing of theirs */
  /* The Golomb code takes about two bits more than a number's own length. */
  gboolean golomb = (full > MAX_RUN) | (full * others > total_bits + 2 * others);
  guint usual = MIN ((total_bits + others / 2) / others, MAX_RUN);

  return golomb ? 2 * usual + 1 : 2 * full;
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
typedef struct {
  guint32 zeros, golomb, tail;
} Form;

static inline Form
get_form (guint32 length, guint32 code)
{
  guint32 width = code / 2, longest = MAX (length, width), zeros = longest - width;

  return (Form){zeros, code % 2, longest - MIN (zeros, 1)};
}

static inline guint32
get_size (Form form)
{
  return form.zeros + form.golomb + form.tail;
}

/* Of a form of at most MAX_RUN bits. */
static inline guint64
get_bits (Form form, guint64 value)
{
  guint64 zeros = form.zeros % 64, golomb = form.golomb, tail = form.tail % 64;

  return ((value - (value >> tail << tail)) << golomb | golomb) << zeros;
}

static inline void
put_code (BitWriter *self, guint64 value, Form form)
{
  if (G_LIKELY (get_size (form) <= MAX_RUN)) {
    put_bits (self, get_bits (form, value), get_size (form));
  } else {
    put_many_bits (self, 0, form.zeros);
    put_bits (self, 1, 1);
    put_many_bits (self, value, form.tail);
  }
}

/* A byte for each class's code; the minimums lead the bits. */
static BitWriter
pack_classes (HvNoise *self, HvPacker *packer)
{
  Classes *classes = &self->classes;
  guint8 *listed = memset (hv_packer_reserve (packer, classes->n), SHARED, classes->n);
  BitWriter writer = {.out = self->bytes};

  memset (classes->code, (int) choose_code (classes, 0), classes->n);
  for (guint i = 0, n = classes->n_own; i < n; i++) {
    guint c = classes->own[i], code = choose_code (classes, c);
    guint64 min = hv_zigzag (classes->min[c]);

    classes->code[c] = code;
    listed[c] = 1 + code;
    put_code (&writer, min, get_form (bit_length (min), 2 * MIN (code / 2 + 2, MAX_RUN) + 1));
  }
  return writer;
}

/* Up to BATCH numbers. Their codes are made first, which the processor does many at a time. */
static inline void
write_batch (BitWriter *writer, const guint64 *values, const guint8 *lengths, const guint8 *codes, gsize n)
{
  guint64 bits[BATCH];
  guint32 sizes[BATCH], largest = 0;

  for (gsize i = 0; i < n; i++) {
    Form form = get_form (lengths[i], codes[i]);

    bits[i] = get_bits (form, values[i]);
    sizes[i] = get_size (form);
    largest = MAX (largest, sizes[i]);
  }
  if (G_UNLIKELY (largest > MAX_RUN)) {
    for (gsize i = 0; i < n; i++)
      put_code (writer, values[i], get_form (lengths[i], codes[i]));
    return;
  }
#pragma GCC unroll 4
  for (gsize i = 0; i < n; i++)
    put_bits (writer, bits[i], sizes[i]);
}

static gsize
write_codes (const HvNoise *self, BitWriter writer, const gint64 *values, const guint16 *classes, gsize n)
{
  for (gsize first = 0; first < n; first += BATCH) {
    gsize length = MIN (BATCH, n - first);
    guint8 codes[BATCH];

#pragma GCC unroll 4
    for (gsize i = 0; i < length; i++)
      codes[i] = self->classes.code[classes[first + i]];
    write_batch (&writer, (const guint64 *) values + first, self->lengths + first, codes, length);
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

  self->classes.n = n_classes;
  find_minimums (&self->classes, values, classes, n);
  share_small_classes (&self->classes);
  subtract_minimums (&self->classes, values, classes, n, self->lengths);

  size = write_codes (self, pack_classes (self, packer), values, classes, n);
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

HV_BIT_HEAVY HvNoiseReader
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
