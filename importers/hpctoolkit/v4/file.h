/* What meta.db, profile.db and trace.db share: the header with its sections, and the footer. */
#pragma once

#include "base/cursor.h"
#include "base/file.h"

#define HV_V4_MAGIC "HPCTOOLKIT"

typedef struct {
  const char *name;
  const char *tag;    /* 4 bytes */
  const char *footer; /* 8 bytes */
} HvV4Kind;

/* Opens the file of that kind at `path`, and checks its kind, its version and that it is whole. */
HvFile *hv_v4_open (const char *path, const HvV4Kind *kind, guint8 *minor_version, GError **error);

/* The array that the first section of profile.db and of trace.db points to. */
typedef struct {
  guint64 offset;
  guint32 n;
  guint8 stride;
} HvV4Array;

gboolean hv_v4_read_main_array (const HvFile *file, gsize min_stride, HvV4Array *array, GError **error);
