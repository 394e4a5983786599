/* Packs columns of numbers into a chunk, and unpacks them. Private to db/.
 *
 * A chunk has two parts: bytes that zstd compresses, and bytes that are noise and would only slow it down.
 * The reader asks for the same columns in the same order as the writer gave them. Each object is one thread's
 * and is used for chunk after chunk. */
#pragma once

#include "base/cursor.h"
#include "db/store/store.h"

typedef struct _HvPacker HvPacker;

HvPacker *hv_packer_new (void);
void hv_packer_free (HvPacker *self);
/* Does without Huffman codes, whose tables take longer to set up than a small chunk takes to write or read,
 * and does not look for noisy planes. */
void hv_packer_make_quick (HvPacker *self);

void hv_packer_add_varint (HvPacker *self, guint64 value);
/* Room for `size` bytes of the caller's own coding, valid until the next call. */
guint8 *hv_packer_reserve (HvPacker *self, gsize size);
guint8 *hv_packer_reserve_noise (HvPacker *self, gsize size);
/* Numbers go in planes: all lowest bytes, then all second bytes, as far as any number reaches. */
void hv_packer_add_u64 (HvPacker *self, const guint64 *values, gsize n);
void hv_packer_add_u32 (HvPacker *self, const guint32 *values, gsize n);
/* As integers when all are whole. */
void hv_packer_add_doubles (HvPacker *self, const double *values, gsize n);
/* Appends the chunk to the heap and starts the next. */
HvBlob hv_packer_store (HvPacker *self, HvStore *store);

typedef struct _HvUnpacker HvUnpacker;

HvUnpacker *hv_unpacker_new (void);
void hv_unpacker_free (HvUnpacker *self);

gboolean hv_unpacker_load (HvUnpacker *self, HvStore *store, HvBlob blob, GError **error);
/* After the reads: FALSE when any ran past the chunk's end, and so gave zeros. */
gboolean hv_unpacker_check (HvUnpacker *self, GError **error);

guint64 hv_unpacker_read_varint (HvUnpacker *self);
/* A varint that sizes an array; one above `limit` is damage and gives 0. */
gsize hv_unpacker_read_count (HvUnpacker *self, gsize limit);
/* For the caller's own coding. Setting `overrun` reports damage. */
HvCursor *hv_unpacker_get_cursor (HvUnpacker *self);
HvCursor *hv_unpacker_get_noise (HvUnpacker *self);
void hv_unpacker_read_u64 (HvUnpacker *self, guint64 *values, gsize n);
void hv_unpacker_read_u32 (HvUnpacker *self, guint32 *values, gsize n);
void hv_unpacker_read_doubles (HvUnpacker *self, double *values, gsize n);

/* Small signed numbers as small unsigned ones. */
static inline guint64
hv_zigzag (gint64 value)
{
  return ((guint64) value << 1) ^ (value < 0 ? G_MAXUINT64 : 0);
}

static inline gint64
hv_unzigzag (guint64 value)
{
  return (gint64) ((value >> 1) ^ (0 - (value & 1)));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvPacker, hv_packer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvUnpacker, hv_unpacker_free)
