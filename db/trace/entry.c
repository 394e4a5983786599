#include "db/trace/entry-private.h"

#include "base/bytes.h"

#include <string.h>

enum {
  BEGIN,
  END,
  BYTES,
  PLACE,
  PEER,
  TAG
};

/* Words go one by one: a copy of the whole would wait for the stores of its parts. */
static inline guint64
get_word (const HvEntry *entry, guint w)
{
  guint64 word;

  memcpy (&word, (const guint8 *) entry + w * sizeof word, sizeof word);
  return word;
}

static inline void
set_word (HvEntry *entry, guint w, guint64 word)
{
  memcpy ((guint8 *) entry + w * sizeof word, &word, sizeof word);
}

/* What grows is taken from the last entry, and the rest from the one before the series. */
static inline guint64
get_difference (const HvEntry *entry, guint w, const HvEntry *last, const HvEntry *before)
{
  if (w == BEGIN || w == PLACE)
    return get_word (entry, w) - get_word (last, w);
  return w == END ? get_word (entry, END) - get_word (entry, BEGIN)
                  : get_word (entry, w) ^ get_word (before, w);
}

static inline guint64
add_difference (const HvEntry *entry, guint w, guint64 difference, const HvEntry *last, const HvEntry *before)
{
  if (w == BEGIN || w == PLACE)
    return get_word (last, w) + difference;
  return w == END ? get_word (entry, BEGIN) + difference : get_word (before, w) ^ difference;
}

guint8 *
hv_entries_pack (const HvEntry *entries, const guint32 *order, guint n, const HvEntry *before,
                 guint8 *restrict out)
{
  guint64 bits[HV_ENTRY_WORDS] = {0};
  gsize offsets[HV_ENTRY_WORDS + 1] = {0};
  const HvEntry *last = before;
  guint32 sizes = 0;

  for (guint i = 0; i < n; last = &entries[order[i++]])
    for (guint w = 0; w < HV_ENTRY_WORDS; w++)
      bits[w] |= get_difference (&entries[order[i]], w, last, before);
  for (guint w = 0; w < HV_ENTRY_WORDS; w++) {
    guint size = bits[w] != 0 ? (71 - (guint) __builtin_clzll (bits[w])) / 8 : 0;

    sizes |= size << 4 * w;
    offsets[w + 1] = offsets[w] + size;
  }
  memcpy (out, &sizes, sizeof sizes);
  out += sizeof sizes;
  last = before;
  for (guint i = 0; i < n; last = &entries[order[i++]], out += offsets[HV_ENTRY_WORDS])
    for (guint w = 0; w < HV_ENTRY_WORDS; w++) {
      guint64 word = GUINT64_TO_LE (get_difference (&entries[order[i]], w, last, before));

      memcpy (out + offsets[w], &word, sizeof word);
    }
  return out;
}

HvEntrySeries
hv_entry_series (const guint8 *start, const HvEntry *before)
{
  HvEntrySeries self = {start + sizeof self.sizes, 0, *before, *before};

  memcpy (&self.sizes, start, sizeof self.sizes);
  return self;
}

guint
hv_entry_series_read (HvEntrySeries *self, const guint8 *end, HvEntry *restrict out, guint n)
{
  const HvEntry *last = &self->last;
  guint64 masks[HV_ENTRY_WORDS];
  gsize offsets[HV_ENTRY_WORDS + 1] = {0};
  const guint8 *at = self->at;

  for (guint w = 0; w < HV_ENTRY_WORDS; w++) {
    guint size = self->sizes >> 4 * w & 15;

    masks[w] = hv_bytes_get_mask (size);
    offsets[w + 1] = offsets[w] + size;
  }
  /* Only a first entry of all zeros takes no bytes. */
  if (offsets[HV_ENTRY_WORDS] > 0)
    n = (guint) MIN (n, (gsize) (end - at) / offsets[HV_ENTRY_WORDS]);
  for (guint i = 0; i < n; last = &out[i++], at += offsets[HV_ENTRY_WORDS])
    for (guint w = 0; w < HV_ENTRY_WORDS; w++) {
      guint64 word;

      memcpy (&word, at + offsets[w], sizeof word);
      set_word (&out[i], w,
                add_difference (&out[i], w, GUINT64_FROM_LE (word) & masks[w], last, &self->before));
    }
  self->last = *last;
  self->at = at;
  return n;
}
