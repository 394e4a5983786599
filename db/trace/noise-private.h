/* Codes noisy numbers, such as durations, in close to the bits that their noise takes.
 *
 * Each number has a class that writer and reader both know, such as the function that a duration belongs to.
 * A class stores its minimum and a width k. What a number exceeds the minimum by is then written either in k
 * bits, when that fits the whole class tightly, or in an exponential Golomb code of order k. Classes of few
 * numbers share class 0. The bits bypass zstd, which could gain nothing on them. */
#pragma once

#include "db/store/codec.h"

/* The most numbers in one call, and so the most changes or records in a chunk. */
#define HV_CHUNK_SIZE 4096
#define HV_MAX_CLASSES (HV_CHUNK_SIZE + 1)

/* Scratch memory, for one thread. */
typedef struct _HvNoise HvNoise;

HvNoise *hv_noise_new (void);
void hv_noise_free (HvNoise *self);

/* Uses up `values`. */
void hv_noise_pack (HvNoise *self, HvPacker *packer, gint64 *values, const guint16 *classes, gsize n,
                    guint n_classes);

/* How the numbers of a class are written. */
typedef struct {
  guint64 min;
  guint64 mask;   /* of `width` bits */
  guint32 length; /* of a number that fits the width */
  guint16 golomb; /* 0 or 1 */
  guint16 width;
} HvCode;

/* Reads numbers one by one, for a caller that learns their classes as it goes. */
typedef struct {
  const guint8 *bytes;
  gsize position, end; /* in bits */
  guint64 factor;
  const HvCode *codes; /* by class */
} HvNoiseReader;

/* It lasts until `self` is used again, and reads at most HV_CHUNK_SIZE numbers. */
HvNoiseReader hv_noise_begin (HvNoise *self, HvUnpacker *unpacker, guint n_classes);
/* Passes over the numbers instead. */
void hv_noise_skip (HvUnpacker *unpacker, guint n_classes);

/* Whether all that was read so far was there. */
static inline gboolean
hv_noise_reader_is_sound (const HvNoiseReader *self)
{
  return self->position <= self->end;
}

/* At least 57 bits. */
static inline guint64
hv_bits_peek (const guint8 *bytes, gsize position)
{
  guint64 word;

  memcpy (&word, bytes + position / 8, sizeof word);
  return GUINT64_FROM_LE (word) >> position % 8;
}

typedef struct {
  guint64 value;
  gsize position;
} HvBitsRead;

/* A Golomb code of order `width`; beyond `end` is damage. */
HvBitsRead hv_bits_read_golomb (const guint8 *bytes, gsize position, gsize end, guint width);

/* Most numbers fit their width. Branching on that lets the processor run ahead to the next. */
static inline guint64
hv_noise_reader_next (HvNoiseReader *self, guint class)
{
  const HvCode *code = &self->codes[class];
  guint64 word = hv_bits_peek (self->bytes, self->position), golomb = code->golomb;
  HvBitsRead read = {word >> golomb & code->mask, self->position + code->length};

  if (G_UNLIKELY ((~word & golomb) != 0)) {
    guint zeros = (guint) __builtin_ctzll (word | 1 << 16), tail = code->width + zeros - 1;

    /* Nearly all others are within the word too. */
    if (G_LIKELY (zeros + tail < 48 && zeros < 16))
      read = (HvBitsRead){(word >> zeros >> 1 & ((G_GUINT64_CONSTANT (1) << tail) - 1)) |
                              G_GUINT64_CONSTANT (1) << tail,
                          self->position + zeros + 1 + tail};
    else
      read = hv_bits_read_golomb (self->bytes, self->position, self->end, code->width);
  }
  self->position = read.position;
  return (read.value + code->min) * self->factor;
}

/* All that a thread needs to write chunks. */
typedef struct {
  HvStore *store;
  HvPacker *packer;
  HvNoise *noise;
} HvEncoder;

/* And to read them. */
typedef struct {
  HvUnpacker *unpacker;
  HvNoise *noise;
} HvDecoder;

static inline void
hv_decoder_set_damaged (HvDecoder *self)
{
  hv_unpacker_get_cursor (self->unpacker)->overrun = TRUE;
}
