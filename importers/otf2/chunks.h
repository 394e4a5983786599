/* The bytes of an archive's files. Each is a series of equal chunks, the last one shorter. A chunk has a
 * header and then records, none of which crosses its end. */
#pragma once

#include "base/bytes.h"
#include "base/file.h"

#include <string.h>

/* The first byte of a record. */
enum {
  HV_OTF2_END_OF_CHUNK = 0,
  HV_OTF2_END_OF_FILE = 2,
  HV_OTF2_CHUNK_MARK = 3,
  HV_OTF2_TIMESTAMP = 5, /* among events */
};

enum {
  HV_OTF2_LITTLE_ENDIAN = 0x42,
  HV_OTF2_BIG_ENDIAN = 0x23,
  /* The mark, the byte order, and the numbers of its first and last event. */
  HV_OTF2_CHUNK_HEADER_SIZE = 18,
  HV_OTF2_EMPTY_FILE_SIZE = HV_OTF2_CHUNK_HEADER_SIZE + 2,
  /* This many bytes may be read past a chunk's end, so that a record is checked once and not field by field.
   */
  HV_OTF2_SLACK = 128,
};

/* Checks that the file has its end mark. `size` gets its size up to there. */
gboolean hv_otf2_check_whole (const char *path, guint64 *size, GError **error);

/* What the headers of a file of events say. */
typedef struct {
  guint64 n;
  guint64 size;       /* in bytes */
  guint64 first_time; /* before clock correction; G_MAXUINT64 when there is none */
  gboolean is_big_endian;
} HvOtf2Contents;

/* Checks its end mark too. */
gboolean hv_otf2_inspect_events (const char *path, guint64 chunk_size, HvOtf2Contents *contents,
                                 GError **error);

/* A place in a little-endian chunk. Whoever reads checks it at least every HV_OTF2_SLACK bytes. */
typedef struct {
  const guint8 *at;
  const guint8 *end;
  gboolean is_wrong;
} HvOtf2Bytes;

typedef struct {
  HvFile *file;
  guint64 chunk_size;
  guint64 offset; /* of the next chunk */
  guint8 *buffer;
  gboolean spares_cache; /* what has been read leaves the page cache */
} HvOtf2Chunks;

/* Clear it also when this fails. */
gboolean hv_otf2_chunks_open (HvOtf2Chunks *self, const char *path, guint64 chunk_size, gboolean spares_cache,
                              GError **error);
void hv_otf2_chunks_clear (HvOtf2Chunks *self);
/* The records of the next chunk, valid until the next call. That there is none is an error. */
gboolean hv_otf2_chunks_read (HvOtf2Chunks *self, HvOtf2Bytes *records, GError **error);
/* Says that the record at `start`, in the last chunk, is damaged. */
gboolean hv_otf2_chunks_fail (const HvOtf2Chunks *self, const guint8 *start, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvOtf2Chunks, hv_otf2_chunks_clear)

static inline gboolean
hv_otf2_bytes_are_sound (const HvOtf2Bytes *self)
{
  return !self->is_wrong && self->at <= self->end;
}

/* A number of up to 8 bytes. */
static inline guint64
hv_otf2_read_fixed (HvOtf2Bytes *self, guint size)
{
  self->at += size;
  return hv_bytes_peek (self->at - size, size);
}

/* A number of up to `max_size` bytes after a byte that counts them. A count of 255 means all bits set. */
static inline guint64
hv_otf2_read_packed (HvOtf2Bytes *self, guint max_size)
{
  guint size = *self->at++;

  if (G_LIKELY (size <= max_size))
    return hv_otf2_read_fixed (self, size);
  self->is_wrong |= size != G_MAXUINT8;
  return G_MAXUINT64 >> (64 - 8 * max_size);
}

/* Takes a record that starts with its length. Later versions may add fields at its end. */
static inline HvOtf2Bytes
hv_otf2_read_record (HvOtf2Bytes *self)
{
  guint64 length = *self->at++;

  if (G_UNLIKELY (length == G_MAXUINT8))
    length = hv_otf2_read_fixed (self, 8);
  if (G_UNLIKELY (self->at > self->end || length > (guint64) (self->end - self->at)))
    return (HvOtf2Bytes){self->at, self->at, TRUE};
  self->at += length;
  return (HvOtf2Bytes){self->at - length, self->at, FALSE};
}
