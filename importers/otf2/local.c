#include "importers/otf2/local.h"

#include "importers/otf2/chunks.h"

enum {
  MAPPING_TABLE = 5,
  CLOCK_OFFSET = 6,
};

void
hv_otf2_local_clear (HvOtf2Local *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (self->mappings); i++) {
    g_free (self->mappings[i].global);
    g_free (self->mappings[i].local);
  }
  g_clear_pointer (&self->offsets, g_array_unref);
}

guint64
hv_otf2_mapping_search (const HvOtf2Mapping *self, guint64 id)
{
  const guint64 *last = self->local; /* that is not above `id`, or the first */

  for (guint64 n = self->n; n > 1; n -= n / 2)
    last += last[n / 2] <= id ? n / 2 : 0;
  return *last == id ? self->global[last - self->local] : id;
}

gboolean
hv_otf2_local_add_offset (HvOtf2Local *self, guint64 time, gint64 offset)
{
  if (self->offsets == NULL) {
    self->offsets = g_array_new (FALSE, FALSE, sizeof (HvOtf2ClockOffset));
  } else {
    HvOtf2ClockOffset *last = &g_array_index (self->offsets, HvOtf2ClockOffset, self->offsets->len - 1);

    if (time <= last->time)
      return FALSE;
    last->slope =
        (double) (gint64) ((guint64) offset - (guint64) last->offset) / (double) (time - last->time);
  }
  g_array_append_vals (self->offsets, &(HvOtf2ClockOffset){time, offset}, 1);
  return TRUE;
}

/* Writers keep the pairs of a sparse map in order. */
static gboolean
read_mapping (HvOtf2Local *self, HvOtf2Bytes record)
{
  guint64 type = hv_otf2_read_fixed (&record, 1);
  guint64 n = hv_otf2_read_packed (&record, 8);
  guint64 mode = hv_otf2_read_fixed (&record, 1);

  if (!hv_otf2_bytes_are_sound (&record) || n == 0 || n > (guint64) (record.end - record.at) ||
      mode > OTF2_ID_MAP_SPARSE)
    return FALSE;
  if (type >= G_N_ELEMENTS (self->mappings))
    return TRUE;

  HvOtf2Mapping *mapping = &self->mappings[type];
  if (mapping->n > 0)
    return FALSE;
  *mapping = (HvOtf2Mapping){n, g_new (guint64, n), mode == OTF2_ID_MAP_SPARSE ? g_new (guint64, n) : NULL};
  for (guint64 i = 0; i < n && hv_otf2_bytes_are_sound (&record); i++) {
    if (mapping->local != NULL) {
      mapping->local[i] = hv_otf2_read_packed (&record, 8);
      record.is_wrong |= i > 0 && mapping->local[i] < mapping->local[i - 1];
    }
    mapping->global[i] = hv_otf2_read_packed (&record, 8);
  }
  return hv_otf2_bytes_are_sound (&record);
}

static gboolean
read_offset (HvOtf2Local *self, HvOtf2Bytes record)
{
  guint64 time = hv_otf2_read_fixed (&record, 8);
  gint64 offset = (gint64) hv_otf2_read_packed (&record, 8);

  return hv_otf2_bytes_are_sound (&record) && hv_otf2_local_add_offset (self, time, offset);
}

gboolean
hv_otf2_local_read (HvOtf2Local *self, const char *path, guint64 chunk_size, GError **error)
{
  g_auto (HvOtf2Chunks) chunks;
  HvOtf2Bytes bytes;

  if (!hv_otf2_chunks_open (&chunks, path, chunk_size, FALSE, error) ||
      !hv_otf2_chunks_read (&chunks, &bytes, error))
    return FALSE;
  while (*bytes.at != HV_OTF2_END_OF_FILE) {
    const guint8 *start = bytes.at++;

    if (*start == HV_OTF2_END_OF_CHUNK) {
      if (!hv_otf2_chunks_read (&chunks, &bytes, error))
        return FALSE;
      continue;
    }

    HvOtf2Bytes record = hv_otf2_read_record (&bytes);
    if (record.is_wrong || (*start == MAPPING_TABLE && !read_mapping (self, record)) ||
        (*start == CLOCK_OFFSET && !read_offset (self, record)))
      return hv_otf2_chunks_fail (&chunks, start, error);
  }
  return TRUE;
}
