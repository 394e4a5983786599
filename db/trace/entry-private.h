/* One end of a message, and the form in which it waits in the spill: eight numbers, most of them differences
 * to the entry before, after a word with the size of each in four bits. That is a third of the struct. */
#pragma once

#include "db/trace/stream.h"

#include <string.h>

typedef struct {
  gint64 begin, end; /* sent and completed, or posted and received */
  gint64 bytes;
  guint64 place : 56; /* in its ledger */
  guint64 flags : 8;  /* HvMessageFlags */
  gint32 peer;
  HvCommunicatorId communicator;
  guint32 tag;
  guint16 begin_tie, end_tie;
} HvEntry;

#define HV_ENTRY_FIELDS 8
#define HV_MAX_ENTRY_SIZE (sizeof (guint32) + HV_ENTRY_FIELDS * sizeof (guint64))

/* `out` has room for HV_MAX_ENTRY_SIZE bytes. Returns where the next one goes. */
static inline guint8 *
hv_entry_pack (const HvEntry *self, const HvEntry *before, guint8 *out)
{
  const guint64 fields[HV_ENTRY_FIELDS] = {
      (guint64) (self->begin - before->begin),
      (guint64) (self->end - self->begin),
      ((guint64) self->place - (guint64) before->place) << 8 | self->flags,
      (guint64) (self->bytes ^ before->bytes),
      (guint32) (self->peer ^ before->peer),
      self->communicator ^ before->communicator,
      self->tag ^ before->tag,
      self->begin_tie | (guint32) self->end_tie << 16,
  };
  guint8 *at = out + sizeof (guint32);
  guint32 sizes = 0;

  for (guint i = 0; i < HV_ENTRY_FIELDS; i++) {
    guint size = (71 - (guint) __builtin_clzll (fields[i] | 1)) / 8 - (fields[i] == 0);
    guint64 word = GUINT64_TO_LE (fields[i]);

    memcpy (at, &word, sizeof word);
    at += size;
    sizes |= size << 4 * i;
  }
  memcpy (out, &sizes, sizeof sizes);
  return at;
}

/* Turns the entry before into the one at `at`, and returns where the next is. It reads up to 8 bytes too far.
 */
static inline const guint8 *
hv_entry_unpack (HvEntry *self, const guint8 *at)
{
  guint64 fields[HV_ENTRY_FIELDS];
  guint32 sizes;

  memcpy (&sizes, at, sizeof sizes);
  at += sizeof sizes;
  for (guint i = 0; i < HV_ENTRY_FIELDS; i++, sizes >>= 4) {
    guint size = sizes & 15;
    guint64 word;

    memcpy (&word, at, sizeof word);
    fields[i] = GUINT64_FROM_LE (word) & ~(G_MAXUINT64 << 4 * size << 4 * size);
    at += size;
  }
  self->begin += (gint64) fields[0];
  self->end = self->begin + (gint64) fields[1];
  self->place += fields[2] >> 8;
  self->flags = (guint8) fields[2];
  self->bytes ^= (gint64) fields[3];
  self->peer ^= (gint32) fields[4];
  self->communicator ^= (guint32) fields[5];
  self->tag ^= (guint32) fields[6];
  self->begin_tie = (guint16) fields[7];
  self->end_tie = (guint16) (fields[7] >> 16);
  return at;
}
