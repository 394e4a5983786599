#include "db/trace/entry-private.h"

static void
find_fields (const HvEntry *self, const HvEntry *before, guint64 *fields)
{
  fields[0] = (guint64) (self->begin - before->begin);
  fields[1] = (guint64) (self->end - self->begin);
  fields[2] = ((guint64) self->place - (guint64) before->place) << 8 | self->flags;
  fields[3] = (guint64) (self->bytes ^ before->bytes);
  fields[4] = (guint32) (self->peer ^ before->peer);
  fields[5] = self->communicator ^ before->communicator;
  fields[6] = self->tag ^ before->tag;
  fields[7] = self->begin_tie | (guint32) self->end_tie << 16;
}

guint8 *
hv_entries_pack (const HvEntry *entries, const guint32 *order, guint n, const HvEntry *before, guint8 *out)
{
  guint64 fields[HV_MAX_SERIES][HV_ENTRY_FIELDS], bits[HV_ENTRY_FIELDS] = {0};
  gsize sizes[HV_ENTRY_FIELDS];
  guint32 header = 0;

  for (guint i = 0; i < n; before = &entries[order[i++]])
    find_fields (&entries[order[i]], before, fields[i]);
  for (guint i = 0; i < n; i++)
    for (guint f = 0; f < HV_ENTRY_FIELDS; f++)
      bits[f] |= fields[i][f];
  for (guint f = 0; f < HV_ENTRY_FIELDS; f++) {
    sizes[f] = bits[f] != 0 ? (71 - (guint) __builtin_clzll (bits[f])) / 8 : 0;
    header |= (guint32) sizes[f] << 4 * f;
  }
  memcpy (out, &header, sizeof header);
  out += sizeof header;
  for (guint i = 0; i < n; i++)
    for (guint f = 0; f < HV_ENTRY_FIELDS; out += sizes[f++]) {
      guint64 word = GUINT64_TO_LE (fields[i][f]);

      memcpy (out, &word, sizeof word);
    }
  return out;
}

const guint8 *
hv_entry_form_read (HvEntryForm *self, const guint8 *at)
{
  guint32 header;

  memcpy (&header, at, sizeof header);
  self->offsets[0] = 0;
  for (guint f = 0; f < HV_ENTRY_FIELDS; f++, header >>= 4) {
    guint size = header & 15;

    self->masks[f] = ~(G_MAXUINT64 << 4 * size << 4 * size);
    self->offsets[f + 1] = (guint8) (self->offsets[f] + size);
  }
  return at + sizeof header;
}
