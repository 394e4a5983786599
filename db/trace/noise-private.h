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
void hv_noise_unpack (HvNoise *self, HvUnpacker *unpacker, gint64 *values, const guint16 *classes, gsize n,
                      guint n_classes);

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
