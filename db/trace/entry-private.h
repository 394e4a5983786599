/* One end of a message, and the form in which it waits in the spill: eight numbers, most of them differences
 * to the entry before. A series of entries starts with a word that has the size of each number in four bits.
 * An entry then takes about a third of the struct. */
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
#define HV_MAX_SERIES 255
#define HV_MAX_ENTRY_SIZE (sizeof (guint32) + HV_ENTRY_FIELDS * sizeof (guint64))

/* Packs the `n` entries that `order` names, from 1 to HV_MAX_SERIES, which follow `before`. `out` has room
 * for HV_MAX_ENTRY_SIZE bytes for each. Returns their end. */
guint8 *hv_entries_pack (const HvEntry *entries, const guint32 *order, guint n, const HvEntry *before,
                         guint8 *out);

/* Where the numbers lie in each entry of a series. */
typedef struct {
  guint64 masks[HV_ENTRY_FIELDS];
  guint8 offsets[HV_ENTRY_FIELDS + 1];
} HvEntryForm;

/* Reads the start of a series, and returns where its first entry is. */
const guint8 *hv_entry_form_read (HvEntryForm *self, const guint8 *at);

static inline guint64
hv_entry_form_get (const HvEntryForm *self, const guint8 *at, guint field)
{
  guint64 word;

  memcpy (&word, at + self->offsets[field], sizeof word);
  return GUINT64_FROM_LE (word) & self->masks[field];
}

/* Turns the entry before into the one at `at`, and returns where the next is. It reads up to 8 bytes too far.
 */
static inline const guint8 *
hv_entry_unpack (HvEntry *self, const HvEntryForm *form, const guint8 *at)
{
  guint64 place = hv_entry_form_get (form, at, 2), ties = hv_entry_form_get (form, at, 7);
  gint64 begin = self->begin + (gint64) hv_entry_form_get (form, at, 0);

  /* As a whole, or the next read of the place would wait for the store of the flags. */
  *self = (HvEntry){.begin = begin,
                    .end = begin + (gint64) hv_entry_form_get (form, at, 1),
                    .bytes = self->bytes ^ (gint64) hv_entry_form_get (form, at, 3),
                    .place = self->place + (place >> 8),
                    .flags = (guint8) place,
                    .peer = self->peer ^ (gint32) hv_entry_form_get (form, at, 4),
                    .communicator = self->communicator ^ (guint32) hv_entry_form_get (form, at, 5),
                    .tag = self->tag ^ (guint32) hv_entry_form_get (form, at, 6),
                    .begin_tie = (guint16) ties,
                    .end_tie = (guint16) (ties >> 16)};
  return at + form->offsets[HV_ENTRY_FIELDS];
}
