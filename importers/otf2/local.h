/* What a location's own definitions say about its events: the global ids that its ids stand for, and how far
 * its clock is off. */
#pragma once

#include <glib.h>
#include <math.h>
#include <otf2/otf2.h>

typedef struct {
  guint64 n;
  guint64 *global;
  guint64 *local; /* ascending; NULL when they are 0 to n - 1 */
} HvOtf2Mapping;

typedef struct {
  guint64 time;
  gint64 offset;
  double slope; /* up to the next */
} HvOtf2ClockOffset;

/* Starts as zeros. */
typedef struct {
  HvOtf2Mapping mappings[OTF2_MAPPING_LOCATION_GROUP + 1];
  GArray *offsets; /* NULL while there is none */
  guint interval;  /* the offset that the last correction started from */
} HvOtf2Local;

/* From a little-endian file. */
gboolean hv_otf2_local_read (HvOtf2Local *self, const char *path, guint64 chunk_size, GError **error);
void hv_otf2_local_clear (HvOtf2Local *self);
/* FALSE when it is not later than the one before. */
gboolean hv_otf2_local_add_offset (HvOtf2Local *self, guint64 time, gint64 offset);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvOtf2Local, hv_otf2_local_clear)

guint64 hv_otf2_mapping_search (const HvOtf2Mapping *self, guint64 id);

/* An id that is not listed stays as it is. */
static inline guint64
hv_otf2_mapping_apply (const HvOtf2Mapping *self, guint64 id)
{
  if (self->local != NULL)
    return hv_otf2_mapping_search (self, id);
  return id < self->n ? self->global[id] : id;
}

static inline guint64
hv_otf2_local_map (const HvOtf2Local *self, OTF2_MappingType type, guint64 id)
{
  return hv_otf2_mapping_apply (&self->mappings[type], id);
}

/* Interpolates between offsets, and ignores a lone one. Like libotf2, whose result it gives to the tick, it
 * never goes back to an earlier interval. */
static inline guint64
hv_otf2_local_correct (HvOtf2Local *self, guint64 time)
{
  if (self->offsets == NULL || self->offsets->len < 2)
    return time;

  const HvOtf2ClockOffset *from = &g_array_index (self->offsets, HvOtf2ClockOffset, self->interval);
  for (; self->interval + 2 < self->offsets->len && time > from[1].time; from++)
    self->interval++;

  double distance = time >= from->time ? (double) (time - from->time) : -(double) (from->time - time);
  double drift = CLAMP (from->slope * distance, -0x1p62, 0x1p62);
  return time + (guint64) from->offset + (guint64) llrint (drift);
}
