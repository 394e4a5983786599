/* meta.db in memory, for meta.c and tree.c. */
#pragma once

#include "base/cursor.h"
#include "importers/hpctoolkit/v4/meta.h"

typedef enum {
  HV_V4_GENERAL,
  HV_V4_ID_NAMES,
  HV_V4_METRICS,
  HV_V4_CONTEXTS,
  HV_V4_STRINGS,
  HV_V4_MODULES,
  HV_V4_FILES,
  HV_V4_FUNCTIONS,
} HvV4Section;

typedef struct {
  const char *path;
  HvWriter *writer;
  HvCursor bytes; /* a wrong offset sets `overrun` and gives zeros, so a section is checked once */
  gboolean draft; /* the layout of spring 2022, which also calls itself 4.0 */
} HvV4Image;

static inline HvCursor *
hv_v4_at (HvV4Image *self, guint64 offset)
{
  hv_cursor_seek (&self->bytes, offset);
  return &self->bytes;
}

static inline guint64
hv_v4_pointer_at (HvV4Image *self, guint64 offset)
{
  return hv_cursor_read_u64 (hv_v4_at (self, offset));
}

/* The string that the pointer at `offset` points to; "" for none. */
static inline const char *
hv_v4_string_at (HvV4Image *self, guint64 offset)
{
  guint64 pointer = hv_v4_pointer_at (self, offset);

  return pointer != 0 ? hv_cursor_read_string (hv_v4_at (self, pointer)) : "";
}

static inline guint64
hv_v4_find_section (HvV4Image *self, HvV4Section section)
{
  return hv_v4_pointer_at (self, 0x18 + 16 * (guint64) section);
}

/* Whether an array lies in the file and has records of at least `min_stride`; if not, sets `overrun`. */
static inline gboolean
hv_v4_check_array (HvV4Image *self, guint64 offset, guint32 n, guint stride, guint min_stride)
{
  if (n > 0) {
    self->bytes.overrun |= stride < min_stride;
    hv_cursor_take (hv_v4_at (self, offset), (guint64) n * stride);
  }
  return !self->bytes.overrun;
}

gboolean hv_v4_check_section (const HvV4Image *self, const char *name, GError **error);
/* The modules, files, functions and contexts. */
gboolean hv_v4_read_tree (HvV4Image *image, HvV4Meta *meta, GError **error);
